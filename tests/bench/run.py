"""Times whole processes beside a bare SymPy script, and prints Markdown tables.

python tests/bench/run.py [targets] [formats] [study] [--seed N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import inputs

from pgcalc.cores import usable

HERE = Path(__file__).resolve().parent
PGCALC = [str(Path(sys.executable).with_name("pgcalc"))]
SCRIPT = [sys.executable, str(HERE / "script.py")]
STEP = ["update", "--theta", "-0.5,0,0.5", "--state", "left", "--action", "-0.3", "--alpha", "0.01", "--return", "3"]
LANE = {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3}
FORMATS = ("table", "json", "markdown", "latex")
SCALES = (1, 10, 100)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of the largest one


def once(command):
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaints = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or b"Traceback" in complaints:
        sys.exit(f"failed: {command}\n{complaints.decode()}")
    megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def saved(content, suffix=".json"):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=suffix, dir=".", delete=False) as file:
        file.write(content if isinstance(content, str) else json.dumps(content))
    return Path(file.name).name


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def solving(problem):
    return ["solve", saved(problem), "--json"]


def marking_a_class(random, students):
    return ["check", saved(LANE), saved(inputs.class_sheet(random, students), ".csv")]


def marking_a_sheet(random, steps):
    problem, lines = inputs.sheet(random, steps)
    return ["check", saved(problem), saved(lines, ".txt")]


def marking_a_quiz(random, students):
    variants, responses = (saved(text, ".csv") for text in inputs.quiz_class(random, students))
    return ["check", saved(inputs.QUIZ, ".toml"), responses, "--variants", variants]


def target_jobs(random):
    """A name, the command's words, how often to run it, and the most that it may take as a multiple of the script."""
    yield "One step, table", STEP, 7, 1.15
    yield "One step, JSON", [*STEP, "--json"], 7, 1.15
    yield "`update --help`", ["update", "--help"], 7, 0.7
    yield "One answer, full slip search", [*STEP, "--answer", "theta_new=-0.123,0,0.5"], 5, None
    yield "A 40-line sheet with one error", marking_a_sheet(random, 5), 5, 2
    for size, repeats, most in ((1000, 3, 3.5), (10000, 1, 20)):
        yield f"{size:,} problems", ["solve", saved(inputs.batch(random, size), ".jsonl")], repeats, most
    for size, repeats in ((1000, 3), (10000, 1)):
        yield f"{size:,} students", marking_a_class(random, size), repeats, None
    adrift = ["check", saved(inputs.episode(random, 3)), saved(inputs.adrift_class(random, 1000), ".csv")]
    yield "1,000 students adrift in a three-step episode", adrift, 1, 20
    for size, most in ((1000, 25), (3000, None)):
        words = [*marking_a_quiz(random, size), "--format", "csv"]
        yield f"{size:,} students, each with their own three-question quiz", words, 1, most
    # The longest rollouts are the limit on steps and, for the loss, about the most that a file can hold.
    for name, make, longest in (("GAE", inputs.gae, 20000), ("PPO loss", inputs.ppo_loss, 8192)):
        yield f"{name}, 2,048 steps of float32", solving(make(random, 2048)), 3, 4
        yield f"{name}, 2,048 steps to two places", solving(make(random, 2048, inputs.two_places)), 3, 4
        yield f"{name}, {longest:,} steps of float32", solving(make(random, longest)), 1, None
    for gamma in (0.9, 1):
        for size, repeats in ((1000, 3), (10000, 1)):
            words = solving(inputs.episode(random, size, gamma))
            yield f"{size:,}-step softmax actor-critic, γ = {gamma}", words, repeats, None
    yield "Theorem, 20 states", ["solve", saved(inputs.mdp(random, 20))], 3, None


def targets(random):
    print(f"The script: {median(once(SCRIPT) for _ in range(5)).seconds:.2f} s. Cores: {usable()}.\n")
    heading("Job", "Seconds", "× script", "Target", "CPU × script", "Peak MB")
    for name, words, repeats, most in target_jobs(random):
        # The script is run in turn with the job, so that both meet the same machine.
        pairs = [(once(PGCALC + words), once(SCRIPT)) for _ in range(repeats)]
        ours = median(job for job, _ in pairs)
        script = median([beside for _, beside in pairs] + [once(SCRIPT) for _ in range(3 - repeats)])
        ratio, cpu_ratio = ours.seconds / script.seconds, ours.cpu_seconds / script.cpu_seconds
        target = "" if most is None else f"≤ {most}" if ratio <= most else f"≤ {most}, missed"
        row(name, f"{ours.seconds:.2f}", f"{ratio:.2f}", target, f"{cpu_ratio:.2f}", f"{ours.megabytes:.0f}")


def format_jobs(random):
    """By name, a function from the scale to a command's words and the same job in Python, if the API offers it."""

    def solved(problem):
        path = saved(problem)
        return ["solve", path, "--steps", "all"], f"solve(None, load({path!r})).result"

    def step(find, make, **givens):
        return lambda scale: solved(make(random, 3 * scale) | {"find": find} | givens)

    def along(find, make=inputs.episode, **givens):
        return lambda scale: solved(make(random, 4 * scale) | {"find": find} | givens)

    def batch(scale):
        path = saved(inputs.batch(random, 10 * scale), ".jsonl")
        return ["solve", path], f"import json; [solve(None, json.loads(line)).result for line in open({path!r})]"

    return {
        "mu": step("mu", inputs.gaussian_step),
        "policy": step("policy", inputs.softmax_step),
        "sample": step("sample", inputs.gaussian_step, action=None, z=0.5),
        "grad-logpi": step("grad-logpi", inputs.softmax_step),
        "update, one step": step("update", inputs.softmax_step),
        **{name: along(name) for name in ("return", "td-error", "advantage", "update")},
        "update, typed formula": along("update", inputs.typed_formula),
        "update, traces": along("update", **{"trace": 0.8, "trace-w": 0.8}),
        "update, natural": along("update", inputs.reinforce, natural=True),
        "gradient": along("gradient", inputs.reinforce),
        "loss": along("loss", inputs.ppo_loss),
        "theorem": lambda scale: solved(inputs.mdp(random, {1: 2, 10: 20, 100: 50}[scale])),
        "solve": batch,
        "check, a sheet": lambda scale: (marking_a_sheet(random, min(2 * scale, 100)), None),
        "check, a class": lambda scale: (marking_a_class(random, 30 * scale), None),
        "check, a quiz": lambda scale: (marking_a_quiz(random, 5 * scale), None),
        "practice": lambda scale: (["practice", "--seed", "1", "--key", "--count", str(3 * scale)], None),
        "train": lambda scale: (
            ["train", "corridor", "--alpha", "2^-13", "--seed", "1", "--runs", str(2 * scale)],
            f"train('corridor', alpha='2^-13', seed=1, runs={2 * scale})",
        ),
        "derive": lambda scale: (["derive", "softmax"], "derive('softmax').to_dict()") if scale == 1 else None,
    }


def issuing(random, students):
    roster = saved("id\n" + "".join(f"s{number}\n" for number in range(students)), ".csv")
    words = ["issue", saved(inputs.QUIZ, ".toml"), "--roster", roster, "--out", f"issued-{students}"]
    return [*words, "--seed", str(random.randrange(1000))]


def formats(random):
    scripts = [once(SCRIPT) for _ in range(2)]

    def ratios(commands):
        return " / ".join(f"{once(command).seconds / median(scripts[-3:]).seconds:.1f}" for command in commands)

    heading("Command", "Table", "JSON", "Markdown", "LaTeX", "Python")
    for name, job in format_jobs(random).items():
        scripts.append(once(SCRIPT))
        sizes = list(filter(None, map(job, SCALES)))
        cells = [ratios([*PGCALC, *words, "--format", each] for words, _ in sizes) for each in FORMATS]
        row(name, *cells, ratios([sys.executable, "-c", f"from pgcalc import *; {c}"] for _, c in sizes[-1:] if c))
    row("issue", "", "", "", ratios(PGCALC + issuing(random, 5 * scale) for scale in SCALES), "")


def study(random):
    alphas = [word for power in (12, 13, 14) for word in ("--alpha", f"2^-{power}")]
    ours = once([*PGCALC, "train", "corridor", *alphas, "--runs", "100", "--seed", str(random.randrange(1000))])
    heading("Program", "Cores", "Seconds", "CPU seconds")
    row("`pgcalc train`", str(usable()), f"{ours.seconds:.1f}", f"{ours.cpu_seconds:.1f}")
    for name, way in (("A lean NumPy loop", "numpy"), ("A loop over floats, written for this one study", "floats")):
        loop = once([sys.executable, str(HERE / "numpy_study.py"), way, "100"])
        row(name, "1", f"{loop.seconds:.1f}", f"{loop.cpu_seconds:.1f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (targets, formats, study)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other inputs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.parts:
            parts[name](Random(options.seed))
            print()

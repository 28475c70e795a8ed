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

import inputs

HERE = Path(__file__).resolve().parent
PGCALC = [str(Path(sys.executable).with_name("pgcalc"))]
SCRIPT = [sys.executable, str(HERE / "script.py")]
STEP = ["update", "--theta", "-0.5,0,0.5", "--state", "left", "--action", "-0.3", "--alpha", "0.01", "--return", "3"]
FORMATS = ("table", "json", "markdown", "latex")


def once(command):
    """Seconds and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def beside_script(command, repeats):
    """Medians, with the script run in turn so that both meet the same machine."""
    pairs = [(once(command), once(SCRIPT)[0]) for _ in range(repeats)]
    seconds = statistics.median(ours[0] for ours, _ in pairs)
    return seconds, seconds / statistics.median(script for _, script in pairs), max(ours[1] for ours, _ in pairs)


def saved(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def targets(random):
    lane = saved("lane.json", {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3})
    jobs = [
        ("One step, table", STEP, 9),
        ("One step, JSON", [*STEP, "--json"], 9),
        ("`update --help`", ["update", "--help"], 9),
        ("One answer, full slip search", [*STEP, "--answer", "theta_new=-0.123,0,0.5"], 9),
        ("A 40-line sheet with one error", ["check", *map(saved, ("walk.json", "walk.txt"), inputs.sheet(random))], 9),
    ]
    for size, repeats in ((1000, 3), (10000, 1)):
        jobs += [
            (f"{size:,} problems", ["solve", saved(f"b{size}.jsonl", inputs.batch(random, size))], repeats),
            (f"{size:,} students", ["check", lane, saved(f"c{size}.csv", inputs.class_sheet(random, size))], repeats),
        ]
        variants, responses = map(saved, (f"v{size}.csv", f"r{size}.csv"), inputs.quiz_class(random, size))
        marking = ["check", saved("quiz.toml", inputs.QUIZ), responses, "--variants", variants, "--format", "csv"]
        jobs.append((f"{size:,} students, each with their own three-question quiz", marking, repeats))
        for gamma in (0.9, 1):
            path = saved(f"e{size}-{gamma}.json", inputs.episode(random, size, gamma))
            jobs.append((f"{size:,}-step softmax actor-critic, γ = {gamma}", ["solve", path, "--json"], repeats))
    adrift = [saved("three.json", inputs.episode(random, 3)), saved("adrift.csv", inputs.adrift_class(random, 1000))]
    jobs.append(("1,000 students adrift in a three-step episode", ["check", *adrift], 3))
    jobs.append(("Theorem, 20 states", ["solve", saved("mdp.json", inputs.mdp(random, 20))], 3))
    print(f"The script: {statistics.median(once(SCRIPT)[0] for _ in range(9)):.2f} s\n")
    print("| Job | Seconds | × script | Peak MB |\n|---|---|---|---|")
    for name, arguments, repeats in jobs:
        print("| {} | {:.2f} | {:.2f} | {:.0f} |".format(name, *beside_script(PGCALC + arguments, repeats)), flush=True)


def formats(random):
    def step(find, make):
        return lambda scale: make(random, 3 * scale) | {"find": find}

    def along(find):
        return lambda scale: inputs.episode(random, 4 * scale) | {"find": find}

    problems = {
        "mu": step("mu", inputs.gaussian_step),
        "policy": step("policy", inputs.softmax_step),
        "sample": lambda scale: step("sample", inputs.gaussian_step)(scale) | {"action": None, "z": 0.5},
        "grad-logpi": step("grad-logpi", inputs.softmax_step),
        "update, one step": step("update", inputs.softmax_step),
        **{name: along(name) for name in ("return", "td-error", "advantage", "update")},
        "theorem": lambda scale: inputs.mdp(random, {1: 2, 10: 20, 100: 50}[scale]),
    }
    lane = saved("lane.json", {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3})

    def solved(make):
        def job(scale):
            path = saved(f"{scale}.json", make(scale))
            return ["solve", path, "--steps", "all"], f"solve(None, load({path!r})).result"

        return job

    def batch(scale):
        path = saved(f"{scale}.jsonl", inputs.batch(random, 10 * scale))
        return ["solve", path], f"import json; [solve(None, json.loads(line)).result for line in open({path!r})]"

    # For each scale, a command line and the same job in Python, if the API offers it.
    jobs = {name: solved(make) for name, make in problems.items()} | {
        "solve": batch,
        "check": lambda scale: (["check", lane, saved(f"{scale}.csv", inputs.class_sheet(random, 30 * scale))], None),
        "practice": lambda scale: (["practice", "--seed", "1", "--key", "--count", str(3 * scale)], None),
        "train": lambda scale: (
            ["train", "corridor", "--alpha", "2^-13", "--seed", "1", "--runs", str(2 * scale)],
            f"train('corridor', alpha='2^-13', seed=1, runs={2 * scale})",
        ),
        "derive": lambda scale: (["derive", "softmax"], "derive('softmax').to_dict()") if scale == 1 else None,
    }
    print("| Command | Table | JSON | Markdown | LaTeX | Python |\n|---|---|---|---|---|---|")
    for name, job in jobs.items():
        sizes = list(filter(None, map(job, (1, 10, 100))))
        ways = [[[*PGCALC, *words, "--format", each] for words, _ in sizes] for each in FORMATS]
        ways.append([[sys.executable, "-c", f"from pgcalc import *; {code}"] for _, code in sizes if code])
        script = statistics.median(once(SCRIPT)[0] for _ in range(3))
        cells = [" / ".join(f"{once(command)[0] / script:.1f}" for command in way) for way in ways]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def study(random):
    alphas = [word for power in (12, 13, 14) for word in ("--alpha", f"2^-{power}")]
    ours = once([*PGCALC, "train", "corridor", *alphas, "--runs", "100", "--seed", str(random.randrange(1000))])[0]
    plain = once([sys.executable, str(HERE / "numpy_study.py"), "100"])[0]
    print(
        f"The corridor study: {ours:.1f} s, against {plain:.0f} s for the NumPy loop: {plain / ours:.0f} times faster"
    )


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

"""The README, the docs, the help and the examples stay true."""

import doctest
import html
import re
import shutil

import manual
import oracle
import pytest
from manual import ROOT
from oracle import close

import pgcalc
from pgcalc.cli.commands import COMMANDS
from pgcalc.problem.episodes import read_episodes
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.readers import read_given

COURSE = {
    "advantage-of-100": 100,
    "advantage-of-148": 148,
    "bands": -0.65,
    "baseline-term": [0, 0, 0],
    "good-state": [200, 100, 0, -100],
    "good-state-uniform": [150, 50, -50, -150],
    "hard-state": [120, -10, -25, -130],
    "means": [-0.5, 0, 0.5],
    "rare-draw": -0.2,
    "raw-score": 17.5,
    "score-in-left": [5, 0, 0],
    "score-in-right": [0, 0, -2.5],
    "softmax": [0.9999546021312976, 4.5397868702434395e-05],
    "two-episodes": [-0.5, 0, 0.5],
    "two-rewards": [25, 15],
    "zero-return-in-left": [-0.5, 0, 0.5],
    "zero-return-in-right": [-0.5, 0, 0.5],
    "common-action": ["5*alpha", "-5*alpha"],
    "rare-action": ["-45*alpha", "45*alpha"],
}
# Worked by hand, for the two questions that the naive implementation cannot pose.
BY_HAND = {"softmax-own-row": [0.9, 0.4], "fixed-baseline": [-0.5, -0.025, 0.475]}


def examples(folder):
    return pytest.mark.parametrize("path", sorted((ROOT / "examples" / folder).iterdir()), ids=lambda path: path.stem)


@examples("course")
def test_the_courses_numericals(path):
    solution, expected = pgcalc.solve(None, pgcalc.load(path)), COURSE[path.stem]
    if path.stem.endswith("-action"):
        assert solution.steps["theta_step"].exact == expected
    else:
        assert close(solution.result, expected)


@examples("questions")
def test_whole_questions(path):
    problem = pgcalc.load(path)
    result = pgcalc.solve(None, problem).result
    if path.stem in BY_HAND:
        assert close(result, BY_HAND[path.stem])
        return
    lane = {} if "actions" in problem else {"left": [1, 0, 0], "center": [0, 1, 0], "right": [0, 0, 1]}
    naive = {"policy": "gaussian" if lane else "softmax", "algorithm": "reinforce", "features": lane} | problem
    played = [
        [item for step in zip(each.states, each.actions, each.rewards, strict=False) for item in step]
        for each in read_episodes(problem["episode"])
    ]
    if "log_sigma_new" in result:
        del result["sigma_new"]
    theta, w = oracle.update(naive | {"critic-features": naive["features"]}, played)
    assert close(result, [theta, w if "alpha-w" in problem else []])


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_a_page_is_fresh(page, tmp_path):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\(([^)#]+)(?:#.*?)?\)", re.sub("```.*?```", "", text, flags=re.DOTALL)):
        assert (page.parent / target).exists()
    if "| jq" in text and not shutil.which("jq"):
        pytest.skip("needs jq")
    assert manual.refreshed(page, tmp_path) == text, "run python tests/manual.py"


def test_the_readmes_picture_and_first_command(tmp_path):
    def words(svg):
        return "".join(html.unescape("".join(re.findall(r"<text[^>]*>(.*?)</text>", svg))).split())

    assert words(manual.PICTURE.read_text("utf-8")) == words(manual.picture(tmp_path))
    assert f".venv/bin/{manual.PICTURED}\n" in (ROOT / "README.md").read_text("utf-8")


def test_the_python_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_the_listed_ways_of_typing_values_are_read():
    page = (ROOT / "docs" / "givens.md").read_text("utf-8")
    for kind, key in {
        "Number": "reward",
        "Vector": "w",
        "Matrix": "x",
        "Table": "values",
        "Episode": "episode",
    }.items():
        forms = re.findall("`(.*?)`", re.search(rf"^\| {kind} \|.*", page, re.MULTILINE)[0])
        assert forms and all(read_given(GIVENS[key], form) is not None for form in forms)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_opens_with_an_example_that_runs(cli, tmp_path, name):
    lines = [line.strip() for line in cli(f"{name} --help").out.splitlines() if line.strip()]
    example = [line.strip() for line in COMMANDS[name].example.splitlines() if line]
    assert lines[1 : 1 + len(example)] == example
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert manual.shell(f"set -e\n{COMMANDS[name].example}", tmp_path).strip()


@pytest.mark.parametrize("name", COMMANDS)
def test_short_help_fits_a_screen(cli, name):
    shown = cli(f"{name} -h").out
    assert len(shown.splitlines()) <= 45 and all(f"--{option}" in shown for option in COMMANDS[name].common.split())


def test_full_help_has_every_option_and_the_layouts(cli):
    shown = cli("update --help").out
    assert "--max-kl" in shown and '--theta 1,0 --x "1,2;0,1"' in shown and "--max-kl" not in cli("update -h").out


def test_help_offers_only_a_commands_own_options(cli):
    assert "--gamma" in cli("return --help").out and "--sigma" not in cli("return --help").out


# Worked by hand. The others' kinds are held against finite differences and NumPy in tests/methods.
FURTHER = {
    "direct-policy": [0.4 - 0.02 * 3 / 0.6],
    "formula-critic": [0.75, 0.8, -0.925],
    "two-dimensions": [0.25, 0, 0.46, 0.22],
    "gradient": [-4.5, 4.5, -1.5, 1.5, 0, 0, -2, 2, 3.5, 3.5],
    "for-ever": [5.6, 7],
    "traces": [-0.5, -0.025, 0.435, 0, 1.1, 0.315],
    "group-advantages": [0, -(0.5**0.5), -(0.5**0.5), 2**0.5],
    "ppo-loss": [-0.35, 1.5625, 0.6, 0.75, 0.42525],
}


@examples("further")
def test_further_examples(path):
    solution = pgcalc.solve(None, pgcalc.load(path))
    assert "no effect" not in solution.render()
    assert path.stem not in FURTHER or close(solution.result, FURTHER[path.stem])

"""The same working in each way of writing. Every number here was worked by hand.

A sheet holds «right|wrong» where its error goes. With the right text it must pass whole; with the wrong text, that
line must be the first wrong one.
"""

import re
from contextlib import suppress

import pytest

import pgcalc

# μ = 0.4, a - μ = -0.3, σ² = 0.25, score -1.2, Δθ = -0.18, θ′ = [-0.2, 0, 0.22]
LANE = {"find": "update", "theta": [-0.2, 0, 0.4], "sigma": 0.5, "state": "right", "action": 0.1, "return": 3}
LANE["alpha"] = 0.05
# h = [0.7, 0.1], π = [0.6457, 0.3543], αG = 0.4, θ′ = [[0.2417, -0.4165], [0.1583, 0.6165]]
ROWS = {"find": "update", "actions": ["wait", "go"], "theta": [[0.5, 0.1], [-0.1, 0.1]], "x": [1, 2], "action": "go"}
ROWS |= {"return": 2, "alpha": 0.2}
# G = [4.2, 4], scores 0.8 and then (0.5 - 0.536)/0.25 = -0.144, θ_left = 0.536 and then 0.4784
WALK = {"find": "update", "theta": [0.2, 0, 0], "sigma": 0.5, "episode": "left, 0.4, 1, left, 0.5, 4", "gamma": 0.8}
WALK["alpha"] = 0.1
# δ = [1.3, -1.1, 1.5], γλ = 0.45, Â = [1.10875, -0.425, 1.5]
GAE = {"find": "advantage", "rewards": [2, -1, 2.5], "values": [1.6, 1, 1], "gamma": 0.9, "lambda": 0.5}
# V = 1.1, V′ = 0.7, δ = 0.46, w′ = [0.592, 0.484], μ = 0.1, θ′ = [0.3184, -0.0632]
CRITIC = {"find": "update", "theta": [0.3, -0.1], "sigma": 1, "x": [1, 2], "next-x": [0.2, 2], "w": [0.5, 0.3]}
CRITIC |= {"action": 0.5, "reward": 1, "gamma": 0.8, "alpha": 0.1, "alpha-w": 0.2}
# The mean is 1, and the variance over n - 1 is 2.
GROUP = {"find": "advantage", "returns": [1, 0, 0, 3], "normalize": "sample"}

SHEETS = {
    "ASCII": (LANE, "mu = 0.4\nsigma^2 = «0.25|0.5»\ngrad = -0.3/«0.25 = -1.2|0.5 = -0.6»\ntheta_3 = «0.22|0.31»"),
    "a standardised group": (
        GROUP,
        "mean = 1\nstd = «1.414|1.225»\nA = [0, «-0.707, -0.707, 1.414|-0.816, -0.816, 1.633»]",
    ),
    "pgcalc's Ã": (GROUP, "Ã₁ = -0.7071\nÃ₃ = «1.4142|1»"),
    "unseen marks": (LANE, "μ = \u200e0.4\nsc\u00adore = «-\u20601.2|1.2»\nθʹ = [-0.2, 0, «0.22|0.58»]"),
    "a full stop for a dot": (LANE, "mu = theta . x = 0.4\ngrad = «-1.2|1.2»\ntheta_3 = «0.22|0.58»"),
    "Unicode": (LANE, "μ = θᵀx = 0.4\n∇θ ln π = (0.1 − 0.4)/0.5² · [0, 0, 1]ᵀ = [0, 0, «−1.2|1.2»]\nθ₃ ← «0.22|0.58»"),
    "Markdown": (LANE, "## Q2\n- **Mean:** `0.4`\n1. *Score:* «-1.2|-0.12»\n> **θ = [-0.2, 0, «0.22|0.382»]**"),
    "LaTeX": (
        LANE,
        "\\begin{align*}\n\\nabla_\\theta \\log \\pi &= \\frac{a-\\mu}{\\sigma^2} \\\\\n"
        "&= \\dfrac{0.1 «-|+» 0.4}{0.25} \\\\\n&= «-1.2|2» \\\\\n"
        "\\theta' &= \\boxed{\\begin{bmatrix} -0.2 \\\\ 0 \\\\ «0.22|0.7» \\end{bmatrix}}\n\\end{align*}",
    ),
    "code": (LANE, "mu = theta @ x  # 0.4\ngrad = (a - mu) / sigma**2  # «-1.2|-0.6»\ntheta[2] += «-0.18|-0.09»"),
    "decimal commas": (LANE, "μ = 0,4\nscore = -0,3 : 0,25 = «-1,2|-1,5»\nθ = (-0,2; 0; «0,22|0,175»)"),
    "fractions": (LANE, "μ = 2/5\nΔθ₃ = (3/20)(-6/5) = «-9/50|-9/25»\nθ₃ = «11/50|1/25»"),
    "sentences": (
        LANE,
        "The mean is 0.4, and we steered 0.3 less than that.\nDividing by the variance gives «-1.2|-0.75».\n"
        "So the new weight is 0.4 plus 0.15 times «-1.2, which is 0.22|-0.75, which is 0.2875».",
    ),
    "no names": (LANE, "0.1 - 0.4 = -0.3\n-0.3/«0.25 = -1.2|0.5 = -0.6»\n0.4 + 0.15 × «(-1.2) = 0.22|(-0.6) = 0.31»"),
    "several on a line": (LANE, "μ = 0.4; σ² = 0.25, αG = «0.15|1.5»  a - μ = -0.3\nθ_right = «0.22|-1.4»"),
    "running on": (LANE, "θ₃ = 0.4 + 0.15 × (-1.2) = «0.22|0.32»\n0.05 × 3 = 0.15 × (-1.2) = -0.18"),
    "a miscopied given": (LANE, "Given α = «0.05|0.5», G = 3\nΔθ = [0, 0, «-0.18|-1.8»]\nθ' = [-0.2, 0, «0.22|-1.4»]"),
    "row by row": (
        ROWS,
        "e^0.7 = 2.014, e^0.1 = 1.105, sum = 3.119\nπ(wait|s) = 64.6%\n∇_{θ_wait} ln π = «-|»0.646 × [1, 2]\n"
        "θ_wait = [«0.242, -0.417|0.758, 0.617»]\nθ_go = [0.158, 0.617]",
    ),
    "the other row": (ROWS, "Gradient for the other row: «-|»0.646 × [1, 2]\nθ_wait = [«0.242, -0.417|0.758, 0.617»]"),
    "the largest taken off": (ROWS, "exp = [1, «0.549|0.449»]\nπ = [«0.646, 0.354|0.690, 0.310»]"),
    "a drawn matrix": (ROWS, "θ' = | 0.24  -0.42 |\n     | «0.16|0.36»   0.62 |"),
    "raised points": (LANE, "μ = 0·4\nθ₃ = 0·4 + 0·15 × (−1·2) = «0·22|0·58» ✔"),
    "no equals signs": (LANE, "mean 0.4\nscore «-1.2|-0.6»\nnew θ -0.2, 0, «0.22|0.31»"),
    "a formula stated apart": (LANE, "∇ ln π = (a - μ)x/«σ²|σ»\nμ = 0.4\n∇ ln π = [0, 0, «-1.2|-0.6»]"),
    "symbols of their own": (
        GAE,
        "e2 = 2.5 - 1 = 1.5\ne1 = -1 + «0.9×1 - 1 = -1.1|0.9×1 - 2 = -2.1»\nA1 = «-0.425|-1.425»",
    ),
    "a matrix over lines": (ROWS, "θ' = [[0.24, -0.42],\n      [0.16, «0.62|0.26»]]"),
    "time headings": (WALK, "t = 0\nμ = 0.2\nθ₁ = 0.536\nt = 1\nμ = «0.536|0.2»\nθ₁ = «0.4784|1.016»"),
    "numbered steps": (WALK, "Step 1\nG = 4.2\nscore = 0.8\nStep 2\nG = «4|4.2»\nθ_L = «0.4784|0.4755»"),
    "time from 1": (WALK, "G_2 = 4\nG_1 = 1 + «0.8(4) = 4.2|4 = 5»"),
    "a list over time": (GAE, "δ = [1.3, «-1.1|-0.1», 1.5]\nA = [«1.109, -0.425|1.559, 0.575», 1.5]"),
    "a table": (
        GAE,
        "| t | δ | A |\n|--|--|--|\n| 2 | 1.5 | 1.5 |\n| 1 | -1.1 | «-0.425|0.25» |\n| 0 | 1.3 | «1.109|1.41» |",
    ),
    "a table on its side": (
        ROWS,
        "      wait   go\nh     0.7    0.1\nexp   2.01   «1.11|1.01»\nprob  «0.65   0.35|0.67   0.33»",
    ),
    "a table of workings": (CRITIC, "Quantity\tWorking\tResult\nTD error\t1 + 0.8 × 0.7 - 1.1\t«0.46|0.56»"),
    "actor and critic": (
        CRITIC,
        "v̂(S,w) = 1.1, v̂(S′,w) = 0.7\nδ = 1 + «0.8(0.7) - 1.1 = 0.46|0.8(1.1) - 0.7 = 1.18»\n"
        "critic: w ← [«0.592, 0.484|0.736, 0.772»]\nactor: θ ← [«0.3184, -0.0632|0.3472, -0.0056»]",
    ),
}
CHOICE = re.compile("«([^«»]*)[|]([^«»]*)»")


@pytest.mark.parametrize(("problem", "sheet"), SHEETS.values(), ids=SHEETS)
def test_right_working_passes_with_nothing_skipped(problem, sheet):
    report = pgcalc.solve(None, problem).check(CHOICE.sub(r"\1", sheet))
    assert report.passed and {line["verdict"] for line in report.lines} <= {"correct", "rounding"}


@pytest.mark.parametrize(("problem", "sheet"), SHEETS.values(), ids=SHEETS)
def test_one_error_is_charged_to_its_line(problem, sheet):
    report = pgcalc.solve(None, problem).check(CHOICE.sub(r"\2", sheet))
    wrong = [line["line"] for line in report.lines if line["verdict"] == "wrong"]
    assert not report.passed and wrong == [sheet[: sheet.index("«")].count("\n") + 1]


@pytest.mark.parametrize(("problem", "sheet"), SHEETS.values(), ids=SHEETS)
def test_right_working_that_stops_short_is_not_failed(problem, sheet):
    solution, lines = pgcalc.solve(None, problem), CHOICE.sub(r"\1", sheet).split("\n")
    for end in range(1, len(lines)):
        with suppress(pgcalc.InputError):  # nothing to check yet
            assert solution.check("\n".join(lines[:end])).passed


@pytest.mark.parametrize("problem", [LANE, ROWS, WALK, GAE, CRITIC, {"find": "policy", "preferences": [900, 898]}])
def test_pgcalcs_own_working_passes(problem):
    solution = pgcalc.solve(None, problem)
    assert solution.check(solution.render(width=200)).passed

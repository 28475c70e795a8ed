"""What a sheet's report says, what it owns up to, and what it refuses."""

import json
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgcalc
from pgcalc import InputError, limits

PROBLEM = 'find = "update"\nstate = "left"\naction = -0.3\nalpha = 0.01\nreturn = 1'
LANE = pgcalc.solve("update", state="left", action=-0.3, alpha=0.01, return_=1)
SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "output.schema.json").read_text())


def verdicts(sheet, solution=LANE, **standard):
    return {line["line"]: line["verdict"] for line in solution.check(sheet, **standard).lines}


def test_json_counts_blank_lines_and_keeps_the_marks(cli):
    sheet = "My answer\r\n\r\nσ² = 0.2² = 0.4\r\nfactor = 0.5\r\nθ' = [-0.495, 0, 0.5]\r\nluck = 7.77\r\n"
    ran = cli("check p.toml s.txt --json", files={"p.toml": PROBLEM, "s.txt": sheet})
    jsonschema.validate(ran.json, SCHEMA)
    lines = [(line["line"], line["verdict"], line["step"]) for line in ran.json["lines"]]
    assert lines == [
        (3, "wrong", "variance"),
        (4, "follow-through", "factor"),
        (5, "follow-through", "theta_new"),
        (6, "skipped", None),
    ]
    assert ran.json["lines"][0]["hint"] == "0.2² is 0.04, not 0.4."
    assert (ran.status, ran.json["first_wrong_line"], ran.json["passed"], ran.json["score"]) == (1, 3, False, 2)


def test_a_slip_is_named_on_its_line():
    assert LANE.check("μ = -0.5\nfactor = 0.2/0.2 = 1").lines[1]["slips"][0] == "sigma-not-squared"


@pytest.mark.parametrize("format", ["table", "markdown", "latex"])
def test_a_skipped_line_is_never_hidden(format):
    clean, odd = LANE.check("θ' = [-0.45, 0, 0.5]"), LANE.check("wobble = 3.21\nθ' = [-0.45, 0, 0.5]")
    assert odd.passed and "Line 1 could not be checked" in " ".join(odd.render(format).split())
    assert "Every line" in clean.render(format) and "Every line" not in odd.render(format)


def test_a_sheet_that_stops_short_says_so():
    report = LANE.check("μ = -0.5\na - μ = 0.2")
    assert report.passed and "gives all of theta_new" in report.render() and "Every line" not in report.render()


def test_true_arithmetic_that_leads_nowhere_is_not_called_correct():
    assert verdicts("μ = -0.5\n0.37 × 3 = 1.11\nThat is all.") == {1: "correct", 2: "skipped"}


def test_a_supposition_fails_nobody():
    assert LANE.check("θ' = [-0.45, 0, 0.5]\nIf G had been negative, θ' = [-0.55, 0, 0.5]").passed


def test_crossed_out_work_is_passed_over():
    assert verdicts("~~factor = 1~~\nfactor = 5") == {2: "correct"}


def test_second_thoughts_are_allowed():
    assert LANE.check("factor = 0.2/0.2 = 1\noops, σ is squared\nfactor = 5\nθ' = [-0.45, 0, 0.5]").passed


def test_a_number_near_the_result_does_not_excuse_a_wrong_one():
    density = pgcalc.solve("policy", mu=0, sigma=0.4, action=0.2)  # e^-0.125 = 0.8825, and π = 0.8802
    assert density.check("e^(-0.125) = 0.882\nthe density is 0.882/0.401 = 2.2").first_wrong_line == 2


def test_an_error_counts_though_the_result_is_right():
    assert verdicts("mu = 0.5\ntheta_new = [-0.45, 0, 0.5]") == {1: "wrong", 2: "correct"}


def test_a_teachers_standard_holds_on_a_sheet():
    solution = pgcalc.solve("policy", preferences=[1, 0])  # π = 0.7311
    assert [verdicts("pi[1] = 0.73", solution, places=places)[1] for places in (2, 4)] == ["correct", "wrong"]


def test_the_students_text_stays_text():
    report = LANE.check("[bold]x[/bold] \\input{a} <b>|100% \x1b[31m\nμ = -0.5")
    assert "[bold]x[/bold]" in report.render() and "\x1b" not in report.render()
    assert "\\input" not in report.render("latex") and "<b>" not in report.render("markdown")


@pytest.mark.parametrize(
    ("givens", "sheet", "marks"),
    [
        ({"state": "left", "action": -0.3}, "θ' = [-0.5 + 5αG, 0, 0.5]", {"theta_new": "correct"}),
        ({"state": "left", "action": -0.3}, "theta_new[1] = -0.5 + αG", {"theta_new[1]": "wrong"}),
        (LANE.to_dict()["givens"], "-0.55, 0, 0.5", {"theta_new": "wrong"}),
        (LANE.to_dict()["givens"], "Name: Ann\n# factor = 3\nMean -0.5  # was 0.5", {"mu": "correct"}),
        ({"find": "sample", "preferences": [0, 0], "actions": ["up", "down"], "u": 0.9}, "a = up", {"action": "wrong"}),
    ],
)
def test_sheets_of_bare_answers_are_still_marked(givens, sheet, marks):
    report = pgcalc.solve(givens.get("find", "update"), givens).check(sheet)
    assert {name: mark["verdict"] for name, mark in report.marks.items()} == marks


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("", "nothing on it"),
        ("I ran out of time.\nwobble = 3.21", "Line 2"),
        ("μ = -0.5\n" * (limits.SHEET_LINES + 1), "too long"),
        ("1" * (limits.SHEET_LINE_LENGTH + 1), "too long"),
    ],
    ids=["empty", "nothing known", "many lines", "a long line"],
)
def test_refusals(sheet, said):
    with pytest.raises(InputError, match=said):
        LANE.check(sheet)


SOLUTIONS = [
    LANE,
    pgcalc.solve("update", state="left", action=-0.3),
    pgcalc.solve("update", theta=[[0.1, 0.2], [0, 1]], x=[1, 2], action="a2", return_=2, alpha=0.1),
    pgcalc.solve("update", episode="left,0.1,1,center,0.2,2", w=[0, 1, 0], gamma=0.9, algorithm="a2c", alpha=0.1),
]
PIECES = r"""θ μ π σ² G_0 δ V(s') ∇ ln x e^ exp( sum theta_new[ left a1 t=1 Step is and = = = ≈ ← →
: , ; ( ) [ ] { } | + - * / ^ 0 1 2 0.5 -0.45 0,2 1e300 999 % \frac \\ $ &
\begin{bmatrix} \end{bmatrix} ** # ½ ₁ ² [1,0,0] [[1,2],[3]] α √"""


@given(st.sampled_from(SOLUTIONS), st.lists(st.sampled_from([*PIECES.split(), *" \n\t" * 6]), max_size=40))
def test_any_text_is_marked_or_refused(solution, pieces):
    with suppress(InputError):
        report = solution.check("μ = -0.5\n" + "".join(pieces))
        wrong = [line["line"] for line in report.lines if line["verdict"] == "wrong"]
        assert report.first_wrong_line == min(wrong, default=None) and "Marks" in report.render()
        assert not (wrong and report.passed)


# In turn, θ′ = [0.4990, 0.0010]. Summed, it is [0.5019, -0.0019].
PULLS = pgcalc.solve("update", theta=[0.5, 0], actions="A,B", episode="s,A,1,s,B,3", gamma=0.9, baseline=2, alpha=0.1)


def test_a_wrong_result_does_not_pass_as_the_old_parameters():
    report = PULLS.check("theta = [0.502, -0.002]")
    assert (report.first_wrong_line, list(report.marks)) == (1, ["theta_new"])
    assert "Your result is what --updates summed gives" in report.render(width=200)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(("least", "wrong_line"), [(-0.8, None), (-0.6, 4)])
def test_a_clipped_objective_counted_from_either_number(first, least, wrong_line):
    batch = pgcalc.solve("loss", old_probs=[0.2, 0.5], probs=[0.3, 0.3], advantages=[2, -1], clip=0.2)
    a, b = first, first + 1
    sheet = f"r{a} = 0.3/0.2 = 1.5\nr{b} = 0.6\nL{a} = min(1.5*2, clip(1.5, 0.8, 1.2)*2) = 2.4\n"
    report = batch.check(
        sheet + f"J{b} = min(-0.6, -0.8) = {least}\nL_CLIP = (2.4 + {least})/2 = {(2.4 + least) / 2:.2f}"
    )
    assert report.first_wrong_line == wrong_line and "skipped" not in {line["verdict"] for line in report.lines}

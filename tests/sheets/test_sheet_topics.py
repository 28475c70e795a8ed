"""Working on PPO, group advantages, GAE, λ-returns, traces, entropy, KL, typed models and the natural gradient."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

import pgcalc

HERE = Path(__file__).parent
CHOICE = re.compile("«([^«»]*)¦([^«»]*)»")
SHEETS = {
    name: ({key: value for key, value in problem.items() if key != "sheets"}, sheet)
    for problem in tomllib.loads((HERE / "topics.toml").read_text("utf-8"))["problem"]
    for name, sheet in problem["sheets"].items()
}


@pytest.mark.parametrize(("problem", "sheet"), SHEETS.values(), ids=SHEETS)
def test_right_working_passes_and_an_error_is_found_on_its_line(problem, sheet):
    solution = pgcalc.solve(None, problem)
    right, wrong = (solution.check(CHOICE.sub(choice, sheet)) for choice in (r"\1", r"\2"))
    assert right.passed and sum(line["verdict"] == "skipped" for line in right.lines) <= 1
    assert wrong.first_wrong_line == sheet[: sheet.index("«")].count("\n") + 1


def test_a_group_may_be_counted_from_1_without_reaching_its_end():
    group = pgcalc.solve("advantage", returns=[6, 0, 3, 3], baseline="mean")
    assert group.check("A_1 = 3\nA_2 = -3").passed and group.check("A_0 = 3\nA_1 = -3").passed
    assert group.check("A_1 = 3\nA_2 = 3").first_wrong_line == 2


def test_false_arithmetic_is_not_excused_by_a_right_result():
    batch = pgcalc.solve("loss", ratios=[1.5], advantages=[2], clip=0.2)
    assert batch.check("J = 1.2 × 2 = 2.6\nloss = -2.4").first_wrong_line == 1


def test_a_line_that_cannot_be_read_is_owned_up_to():
    report = pgcalc.solve("mu", theta=[0.5], x=[1]).check("θ = 0.5\nμ = 0·5")
    assert [line["verdict"] for line in report.lines] == ["correct", "skipped"]


@pytest.mark.parametrize(
    "file", sorted((HERE.parents[1] / "examples" / "further").glob("*.toml")), ids=lambda f: f.stem
)
def test_every_number_goes_by_its_own_id(file):
    solution = pgcalc.solve(None, pgcalc.load(file))
    for name, step in list(solution.working.steps.items())[-6:]:
        with suppress(TypeError):  # a vector, or a formula
            assert solution.check(f"{name} = {float(step.value):.6f}").passed
            assert not solution.check(f"{name} = {float(step.value) + 7.654321:.6f}").passed


@pytest.mark.parametrize(
    "sheet",
    [
        "h_up = 0·1 + 1·2 = 2\nh_down = 1·1 + 0·2 = 1",
        "h = [0·1 + 1·2, 1·1 + 0·2] = [2, 1]",
        "h_down = 1·1 + 0·2\n= 1",
        r"$h_{up} = 0 \cdot 1 + 1 \cdot 2 = 2$",
        r"$h_{up} = 0\cdot1 + 1\cdot2 = 2$",
        "h = [2, 1]\npi = [0·731, 0·269]",
    ],
)
def test_a_dot_is_a_decimal_point_only_on_a_sheet_that_leaves_it_in_a_finished_value(sheet):
    policy = pgcalc.solve("policy", theta=[[0, 1], [1, 0]], x=[1, 2], actions="up,down")
    assert {line["verdict"] for line in policy.check(sheet).to_dict()["lines"]} == {"correct"}


def test_products_of_whole_numbers_are_still_checked():
    returns = pgcalc.solve("return", rewards=[2, 0, 1], gamma=1)
    assert returns.check("G_2 = 1\nG_1 = 0 + 1·1 = 1\nG_0 = 2 + 1·0 + 1·1 + 0·1 = 3").passed
    assert not returns.check("G_2 = 1\nG_1 = 0 + 1·1 = 1\nG_0 = 2 + 0·1 + 1·1 = 4").passed


@pytest.mark.parametrize(
    ("sheet", "first_wrong"),
    [
        ("x = 1,2\nh = 2,1", None),
        ("h = 2,1", None),
        ("x = 1,2\nh_up = 2\nh_down = 1", None),
        ("x = 1,2\nh = 2,3", 2),
        ("h_up = 2\npi_up = 0,731", None),
        ("h_up = 2\npi_up = 0,6", 2),
    ],
)
def test_a_comma_parts_the_entries_of_a_vector_that_the_problem_has(sheet, first_wrong):
    policy = pgcalc.solve("policy", theta=[[0, 1], [1, 0]], x=[1, 2], actions="up,down")
    report = policy.check(sheet).to_dict()
    assert report["first_wrong_line"] == first_wrong
    assert "skipped" not in [line["verdict"] for line in report["lines"]]

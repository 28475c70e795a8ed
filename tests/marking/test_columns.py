"""A program's advantages and loss. Each buggy program is written out here in plain floats."""

import json
import math
import random
import statistics
import struct

import pytest

import pgcalc
from pgcalc.marking.attempt import Key


def rollout(rows):
    draw = random.Random(rows)
    values = [round(draw.uniform(-1, 1), 3) for _ in range(rows + 1)]
    dones, cuts = ([int(t % 11 == at and t < rows - 1) for t in range(rows)] for at in (3, 7))
    return {
        "find": "advantage",
        "rewards": [round(draw.uniform(-1, 1), 2) for _ in range(rows)],
        "values": values[:-1],
        "next-values": [round(draw.uniform(-1, 1), 3) if cut else a for cut, a in zip(cuts, values[1:], strict=True)],
        "dones": dones,
        "truncated": cuts,
        "gamma": 0.9,
        "lambda": 0.8,
    }


def single(a):
    return struct.unpack("f", struct.pack("f", a))[0]


def gae(problem, bug=None, number=float):
    dones, cuts = problem["dones"], problem["truncated"]
    ends = [done or cut for done, cut in zip(dones, cuts, strict=True)]
    never, late = [0] * len(dones), [0, *dones[:-1]]
    worthless, stops = {
        "dones-ignored": (never, never),
        "dones-off-by-one": (late, [done or cut for done, cut in zip(late, cuts, strict=True)]),
        "time-limit-as-terminal": (ends, ends),
        "time-limit-ignored": (dones, dones),
        "terminal-bootstrapped": (never, ends),
        "no-bootstrap": ([*dones[:-1], 1], ends),
    }.get(bug, (dones, ends))
    decay, column = 0.9 * (1 if bug == "no-lambda" else 0.8), [0.0]
    for t in reversed(range(len(dones))):
        delta = problem["rewards"][t] + 0.9 * problem["next-values"][t] * (1 - worthless[t]) - problem["values"][t]
        column.append(number(number(delta) + number(decay) * (1 - stops[t]) * column[-1]))
    return column[:0:-1]


def wrong(problem, answers, **standard):
    marks = pgcalc.solve(None, problem).check(answers, **standard).marks
    return {name: mark for name, mark in marks.items() if mark["verdict"] == "wrong"}


COLUMN_BUGS = ["dones-ignored", "dones-off-by-one", "time-limit-as-terminal", "time-limit-ignored", "no-bootstrap"]


@pytest.mark.parametrize("rows", [10, 90])
@pytest.mark.parametrize("bug", [*COLUMN_BUGS, "terminal-bootstrapped", "no-lambda"])
def test_a_bug_is_named_once_at_the_first_row_that_differs(bug, rows):
    problem = rollout(rows)
    right, theirs = gae(problem), gae(problem, bug)
    first = next(t for t in range(rows) if abs(right[t] - theirs[t]) > 1e-5)
    ((name, mark),) = wrong(problem, {"advantage": theirs}, tolerance=1e-5).items()
    assert (name, mark["slips"][0]) == (f"advantage_{first}", bug) and f"ow {first} " in mark["hint"]


@pytest.mark.parametrize("standard", [{}, {"tolerance": 1e-5}])
def test_a_right_column_passes_in_single_precision(standard):
    problem = rollout(90)
    column = gae(problem, number=single)
    assert pgcalc.solve(None, problem).check({"advantage": column}, **standard).passed


def test_a_bug_is_named_in_single_precision_with_no_tolerance():
    problem = rollout(90)
    column = gae(problem, "dones-ignored", single)
    assert [mark["slips"] for mark in wrong(problem, {"advantages": column}).values()] == [["dones-ignored"]]


def test_a_sum_that_runs_on_past_masked_values():
    problem = {"find": "advantage", "rewards": "1,2", "values": "0.5,3", "dones": "1,1", "gamma": 0.9, "lambda": 0.8}
    (mark,) = wrong(problem, {"advantages": [0.5 - 0.72, -1]}, tolerance=1e-5).values()
    assert mark["slips"][0] == "dones-ignored" and "run on" in mark["hint"]


def test_a_long_report_stays_short():
    problem = rollout(90)
    report = pgcalc.solve(None, problem).check({"advantages": [a + 1 for a in gae(problem)]}, tolerance=1e-5).render()
    assert "Row 0 is the first of 90" in report and len(report.splitlines()) < 40


def test_one_stray_row_is_found_and_blamed_on_nothing():
    problem = rollout(90)
    column = gae(problem)
    column[41] += 0.0137
    ((name, mark),) = wrong(problem, {"advantage": column}, tolerance=1e-5).items()
    assert (name, mark["slips"], mark["hint"]) == ("advantage_41", [], "Only row 41 differs.")


@pytest.mark.parametrize(
    ("asked", "spread", "bug"),
    [("sample", statistics.pstdev, "n-for-n-minus-one"), ("population", statistics.stdev, "n-minus-one-for-n")],
)
def test_the_other_divisor(asked, spread, bug):
    problem = rollout(90)
    column = gae(problem)
    theirs = [(a - statistics.mean(column)) / (spread(column) + 1e-8) for a in column]
    (mark,) = wrong(problem | {"normalize": asked}, {"normalized": theirs}, tolerance=1e-5).values()
    assert mark["slips"] == [bug]


@pytest.mark.parametrize("rows", [10, 120])
@pytest.mark.parametrize(
    "bug",
    [
        None,
        "clip-without-min",
        "no-clip",
        "max-for-min",
        "ratio-inverted",
        "entropy-sign",
        "half-value-loss",
        "dones-ignored",
    ],
)
def test_a_programs_loss(bug, rows):
    draw, problem = random.Random(1), rollout(rows)
    old, new, entropies = ([round(draw.uniform(0.6, 1.2), 3) for _ in range(rows)] for _ in range(3))
    problem |= {"find": "loss", "old-log-probs": [-a for a in old], "log-probs": [-a for a in new]}
    problem |= {"entropies": entropies, "clip": 0.2, "entropy-coef": 0.01, "value-coef": 0.5}
    signals, surrogates = gae(problem, bug), []
    for ratio, signal in zip((math.exp(a - b) for a, b in zip(old, new, strict=True)), signals, strict=True):
        ratio = 1 / ratio if bug == "ratio-inverted" else ratio
        both = ratio * signal, min(max(ratio, 0.8), 1.2) * signal
        surrogates.append(
            {"no-clip": both[0], "clip-without-min": both[1], "max-for-min": max(both)}.get(bug, min(both))
        )
    loss = -statistics.mean(surrogates)
    loss += (0.25 if bug == "half-value-loss" else 0.5) * statistics.mean(a * a for a in signals)
    loss += (0.01 if bug == "entropy-sign" else -0.01) * statistics.mean(entropies)
    found = wrong(problem, {"loss": loss}, tolerance=1e-6)
    assert [mark["slips"][0] for mark in found.values()] == ([bug] if bug else [])


@pytest.mark.parametrize("rows", [20, 120])
@pytest.mark.parametrize("bug", ["dones-ignored", "dones-off-by-one", "time-limit-ignored", "value-after-reset"])
def test_a_program_that_takes_each_next_value_from_the_next_row(bug, rows):
    problem = rollout(rows)
    theirs = problem | {"next-values": [*problem["values"][1:], problem["next-values"][-1]]}
    if bug == "dones-off-by-one":
        theirs |= {"dones": list(map(max, problem["dones"], problem["truncated"])), "truncated": [0] * rows}
    (mark,) = wrong(problem, {"advantages": gae(theirs, bug)}, tolerance=1e-5).values()
    assert mark["slips"][0] == bug


def test_a_long_rollout_is_not_solved_again_for_each_bug(monkeypatch):
    monkeypatch.delattr("pgcalc.marking.route.solve")
    problem = rollout(120)
    (mark,) = wrong(problem, {"advantages": gae(problem, "time-limit-ignored")}, tolerance=1e-5).values()
    assert mark["slips"] == ["time-limit-ignored"]


def as_csv(columns):
    return "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


DUMPS = {
    "line.txt": lambda column: f"advantages = {column}",
    "savetxt.txt": lambda column: "".join(f"{a:.18e}\n" for a in column),
    "indented.json": lambda column: json.dumps({"gamma": 0.9, "advantages": column}, indent=1),
    "pandas.csv": lambda column: as_csv({"": range(len(column)), "advantage": column}),
}


@pytest.mark.parametrize(("name", "rows"), [*((name, 50) for name in DUMPS), ("line.txt", 2048)])
def test_a_column_in_an_answer_file(cli, name, rows):
    problem = rollout(rows)
    column = gae(problem)
    column[41] += 0.0137
    files = {"p.json": json.dumps(problem), name: DUMPS[name](column)}
    said = cli(f"check p.json {name} --tolerance 1e-5", files=files).out
    assert "Only row 41 differs" in said and f"{rows - 1} of {rows}" in said


@pytest.mark.parametrize("own", ["advantages", "returns"])
def test_a_saved_rollout_is_not_taken_at_its_word(cli, own):
    problem = rollout(10)
    columns = {key: value for key, value in problem.items() if isinstance(value, list)}
    theirs = gae(problem, "time-limit-as-terminal")
    returns = [a + value for a, value in zip(theirs, problem["values"], strict=True)]
    files = {"own.csv": as_csv(columns | {own: theirs if own == "advantages" else returns})}
    files["mine.csv"] = as_csv(columns | {"advantages": theirs})
    said = cli("check own.csv mine.csv --find advantage --gamma 0.9 --lambda 0.8 --tolerance 1e-5", files=files).out
    assert "You took a time limit as terminal" in said and "Not checked" in said


def test_a_column_of_the_wrong_length():
    with pytest.raises(pgcalc.InputError, match="9 entries, but there are 10 steps"):
        wrong(rollout(10), {"advantages": [0.5] * 9})


def test_a_long_loss_that_is_off_is_not_put_down_to_rounding():
    problem = rollout(120) | {"find": "loss", "ratios": [1.1] * 120, "value-coef": 0.5}
    signals = gae(problem)
    loss = -1.1 * statistics.mean(signals) + 0.5 * statistics.mean(a * a for a in signals)
    hint = wrong(problem, {"loss": loss + 0.00373}, tolerance=1e-6)["loss"]["hint"]
    assert hint.startswith("No single slip") and "advantage" in hint and "_119" not in hint


def test_the_row_that_differs_most_is_where_the_bug_is():
    problem = rollout(90)
    (mark,) = wrong(problem, {"advantages": gae(problem, "no-bootstrap")}, tolerance=1e-5).values()
    assert "Row 85 is the first" in mark["hint"] and "Row 89 differs most" in mark["hint"]


def test_a_long_loss_is_searched_in_its_totals_and_not_in_single_rows():
    problem = rollout(120) | {"find": "loss", "ratios": [1.1] * 120, "value-coef": 0.5}
    signals = gae(problem)
    loss = -1.1 * statistics.mean(signals) + statistics.mean(a * a for a in signals)
    assert wrong(problem, {"loss": loss}, tolerance=1e-6)["loss"]["slips"]
    solution = pgcalc.solve(None, problem)
    route = Key(solution.working).route(solution.working.steps["loss"])
    assert {variant.steps[0].place.t for variant in route.searched.variants} == {None}


@pytest.mark.parametrize("text", ["[2, 2, 5]", '{"G": [2, 2, 5]}', "2\n2\n5\n", '{\n "G": [\n 2,\n 2,\n 5\n ]\n}'])
def test_a_short_column_with_no_working_is_marked_by_rows(text):
    marks = pgcalc.solve("return", rewards="1,0,4", gamma=0.5).check(text, tolerance=0.01).marks
    assert [marks[f"G_{t}"]["verdict"] for t in range(3)] == ["correct", "correct", "wrong"]


@pytest.mark.parametrize(
    ("text", "passes"),
    [("[-0.45, 0, 0.5]", True), ("Answer: [-0.5, 0, 0.5]", False), ('{"theta_new": [-0.49,0,0.5]}', False)],
)
def test_a_bare_value_is_the_result(text, passes):
    assert pgcalc.solve("update", state="left", action=-0.3, alpha=0.01, return_=1).check(text).passed is passes


def test_a_bare_value_may_have_a_decimal_comma():
    assert pgcalc.solve("mu", theta=[0.25], x=[3]).check("0,75").passed


def test_more_answers_than_a_sheet_of_working_has_lines():
    text = "\n".join(f"G_{t} = {1200 - t + (t == 1199)}" for t in range(1200))
    marks = pgcalc.solve("return", rewards=[1] * 1200, gamma=1).check(text, tolerance=0.01).marks
    assert len(marks) == 1200 and [id for id, mark in marks.items() if mark["verdict"] != "correct"] == ["G_1199"]

"""A program's advantages and loss. Each buggy program is written out here in plain floats."""

import math
import random
import statistics
import struct

import pytest

import pgcalc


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
    "bug", [None, "clip-without-min", "no-clip", "entropy-sign", "half-value-loss", "dones-ignored"]
)
def test_a_programs_loss(bug, rows):
    draw, problem = random.Random(1), rollout(rows)
    old, new, entropies = ([round(draw.uniform(0.6, 1.2), 3) for _ in range(rows)] for _ in range(3))
    problem |= {"find": "loss", "old-log-probs": [-a for a in old], "log-probs": [-a for a in new]}
    problem |= {"entropies": entropies, "clip": 0.2, "entropy-coef": 0.01, "value-coef": 0.5}
    signals, surrogates = gae(problem, bug), []
    for ratio, signal in zip((math.exp(a - b) for a, b in zip(old, new, strict=True)), signals, strict=True):
        both = ratio * signal, min(max(ratio, 0.8), 1.2) * signal
        surrogates.append({"no-clip": both[0], "clip-without-min": both[1]}.get(bug, min(both)))
    loss = -statistics.mean(surrogates)
    loss += (0.25 if bug == "half-value-loss" else 0.5) * statistics.mean(a * a for a in signals)
    loss += (0.01 if bug == "entropy-sign" else -0.01) * statistics.mean(entropies)
    found = wrong(problem, {"loss": loss}, tolerance=1e-6)
    assert [mark["slips"][0] for mark in found.values()] == ([bug] if bug else [])

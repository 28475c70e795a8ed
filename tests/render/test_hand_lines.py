"""The working as a person writes it. Every line is read back and checked."""

import math
import re
from itertools import pairwise

import numpy
import problems
import pytest
import sympy
from hypothesis import assume, given
from manual import ROOT

import pgcalc
from pgcalc import InputError
from pgcalc.problem.evaluation import evaluate
from pgcalc.problem.parser import parse
from pgcalc.problem.problem import read_problem
from pgcalc.render.blocks import Chains
from pgcalc.render.hand_lines import HandLines
from pgcalc.render.terminal import terminal_style
from pgcalc.render.working_layout import chain, lay_out
from pgcalc.solver import solve
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Quantity
from pgcalc.working.vector_terms import Outer, Softmax

STEP = {"alpha": 0.1, "return": 2, "action": "a2"}


def text(line):
    return " ".join(f"{relation} {side}" for relation, side in line.links).strip()


def chains(command, problem, digits=4):
    blocks = lay_out(solve(command, read_problem(problem)), terminal_style(digits), "all")
    return [line for block in blocks if isinstance(block, Chains) for line in block.chains]


def lines(command, problem):
    return [text(line) for line in chains(command, problem)]


def floats(value):
    return [floats(entry) for entry in value] if isinstance(value, list) else float(value.value)


def value_of(side):
    """None for a side in symbols, or with an outer product, which the grammar would take for a dot product."""
    if "ᵀ" in side or "π" in side:
        return None
    try:
        return numpy.ravel(floats(evaluate(parse(side), side)))
    except InputError:
        return None


def assert_true(line):
    sides = [(relation, value_of(side)) for relation, side in line.links]
    for (_, before), (relation, after) in pairwise(sides):
        if before is not None and after is not None:
            tolerance = 1e-13 if relation == "=" else 1e-6
            assert after == pytest.approx(before, rel=tolerance, abs=tolerance), text(line)


@given(problems.updates().map(lambda drawn: drawn[0]) | problems.lone_updates())
def test_every_line_of_an_update_is_true(problem):
    try:
        worked = chains("update", problem, digits=10)
    except InputError:
        assume(False)
    assert all(value_of(line.links[-1][1]) is not None for line in worked)
    for line in worked:
        assert_true(line)


@pytest.mark.parametrize("path", sorted((ROOT / "examples" / "questions").glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_keep_to_decimals_and_have_no_row_of_zeros(path):
    working = re.split("\nSummary|\nResult", pgcalc.solve(None, pgcalc.load(path)).render(width=400))[0]
    assert not re.search(r"(?<![\w.^])\d+/\d+(?![\d.²³])|\[\[ *0, +0\]|\[ *0, +0\]\]", working)


def test_a_summary_gives_only_the_rows_that_change():
    table = {"states": "a,b,c", "actions": "up,down", "theta": [[0, 0]] * 3, "updates": "summed"}
    solution = pgcalc.solve("update", table | {"episode": "c,up,3,a,down,1,b,up,0", "gamma": 1, "alpha": 0.1})
    rows = solution.render().partition("Summary")[2].splitlines()[2:5]
    assert [row.split("  ")[-1] for row in rows] == ["c: [0.2, -0.2]", "a: [-0.05, 0.05]", "0"]


def test_the_variance_is_worked_once_and_the_rule_is_whole():
    worked = lines("update", {"episode": "left,-0.3,1,right,0.2,1", "sigma": 0.3, "gamma": 1, "alpha": 0.07})
    assert worked.count("σ² = 0.3² = 0.09") == 1
    assert "(a - μ)/σ² = 0.2/0.09 ≈ 2.2222" in worked
    assert "θ′ = θ + α G₀ ∇ ln π ≈ [-0.5, 0, 0.5] + [0.3111, 0, 0] ≈ [-0.1889, 0, 0.5]" in worked


def test_the_exact_form_is_given_once_unless_the_question_has_fractions():
    question = {"state": "left", "action": -0.3, "sigma": 0.3, "return": 1}
    in_decimals = pgcalc.solve("update", question | {"alpha": 0.07}).render()
    assert in_decimals.count("31/90") == 1 and "Result  θ′ = [-31/90, 0, 0.5]" in in_decimals
    assert "(a - μ)/σ² = 0.2/0.09 = 20/9 ≈ 2.2222" in lines("update", question | {"alpha": "1/3"})


def test_a_softmax_by_its_exponentials_and_its_rows():
    worked = lines("update", STEP | {"theta": "0.25,0;0,0", "x": [2, 1]})
    assert worked[1:7] == [
        "e^h = [e^0.5, e^0] ≈ [1.6487, 1]",
        "Σ e^h ≈ 1.6487 + 1 ≈ 2.6487",
        "π = e^h/(Σ e^h) ≈ [1.6487, 1]/2.6487 ≈ [0.6225, 0.3775]",
        "1 - π(a2) ≈ 1 - 0.3775 ≈ 0.6225",
        "(∇ ln π)[a1] = -π(a1) x ≈ -(0.6225)[2, 1] ≈ [-1.2449, -0.6225]",
        "(∇ ln π)[a2] = (1 - π(a2)) x ≈ (0.6225)[2, 1] ≈ [1.2449, 0.6225]",
    ]


def test_the_mean_features_and_the_sigmoid():
    shared = lines("update", STEP | {"theta": [0, 0], "x": "1,0;0,3"})
    assert "Σ π x(s,·) = (0.5)[1, 0] + (0.5)[0, 3] = [0.5, 1.5]" in shared
    sigmoid = lines("policy", {"policy": "sigmoid", "theta": [0.75], "x": [1]})
    assert sigmoid[1:3] == ["e^(-h) = e^(-0.75) ≈ 0.4724", "π₁ = 1/(1 + e^(-h)) ≈ 1/(1 + 0.4724) ≈ 0.6792"]


@pytest.mark.parametrize("offset", [1000, -1000, 10**14])
def test_huge_preferences_are_shifted(offset):
    worked = lines("policy", {"preferences": [offset, offset + 1]})
    assert "e^(h - max h) = [e^(-1), e^0] ≈ [0.3679, 1]" in worked


def test_a_carried_change_is_not_called_equal_to_the_rule():
    worked = lines("update", {"state": "left", "action": -0.3, "alpha": 0.013, "return": 1, "carry": 2})
    assert any(line.startswith("θ′ = θ + α G ∇ ln π ≈ [-0.5, 0, 0.5] + [0.07, 0, 0]") for line in worked)


def test_a_temperature():
    def quantity(symbol, *entries):
        value = tuple(map(sympy.Rational, entries))
        return Quantity(symbol, symbol, value if len(value) > 1 else value[0])

    def expanded(kind, symbol, term):
        step = Step(kind, Place(), "", symbol, term, term.evaluate({}))
        return [text(chain(line, terminal_style(4))) for line in HandLines()(step)]

    tau = quantity("τ", "0.5")
    scaled, powers, *_ = expanded("pi", "π", Softmax(quantity("h", 1, 0) / tau))
    assert (scaled, powers) == ("h/τ = [1, 0]/0.5 = [2, 0]", f"e^(h/τ) = [e^2, e^0] ≈ [{math.exp(2):.4f}, 1]")
    weights = quantity("1ₐ", 0, 1) - quantity("π", "0.2", "0.8")
    assert expanded("grad_logpi", "∇ ln π", Outer(weights / tau, quantity("x", 1, 2)))[1:] == [
        "(∇ ln π)[1] = (-π(1)/τ) x = (-0.2/0.5)[1, 2] = [-0.4, -0.8]",
        "(∇ ln π)[2] = (1 - π(2))/τ · x = (0.2/0.5)[1, 2] = [0.4, 0.8]",
    ]

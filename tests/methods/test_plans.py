"""Plans and results are plain data, and the layers stay apart."""

import ast
import pickle
from dataclasses import replace
from pathlib import Path

import problems
import pytest
import sympy
from hypothesis import given

import pgcalc
from pgcalc.methods.running import run
from pgcalc.problem.problem import read_problem
from pgcalc.question.resolve import resolve
from pgcalc.working.terms import Quantity

# From the bottom up. Each may import only those before it.
LAYERS = [
    "working",
    "methods",
    "problem",
    "question",
    "tutor",
    "solver",
    "revision",
    "training",
    "marking",
    "sheets",
    "quiz",
    "render",
    "results",
    "api",
    "cli",
]
PACKAGE = Path(pgcalc.__file__).parent


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_only_point_down(layer):
    imported = {
        f"{node.module}.{name.name}".split(".")[1]
        for path in [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pgcalc")
        for name in node.names
    }
    assert imported.isdisjoint(LAYERS[LAYERS.index(layer) + 1 :])


@given(problems.updates())
def test_a_solution_survives_pickling(question):
    solution = pgcalc.solve("update", question[0])
    assert pickle.loads(pickle.dumps(solution)).to_dict() == solution.to_dict()


@pytest.mark.parametrize(
    "givens",
    [
        {"theta": "1,2", "actions": "a,b", "action": "a"},
        {"episode": ",".join(["left,0.1,1"] * 500), "gamma": 0.9, "alpha": 0.001},
    ],
)
def test_so_does_one_with_symbols_or_a_long_one_that_has_been_marked(givens):
    solution = pgcalc.solve("update", givens)
    solution.marker()
    assert pickle.loads(pickle.dumps(solution)).render() == solution.render()


def test_a_plan_runs_again_on_new_numbers():
    plan = resolve("update", read_problem({"state": "left", "action": -0.3, "alpha": 0.01, "reward": 1})).outline.plan
    again = replace(plan, batch=(replace(plan.batch[0], rewards=(Quantity("reward", "R", sympy.Integer(10)),)),))
    assert [run(each).results[0].value[0] for each in (plan, again, plan)] == [
        sympy.Rational(-9, 20),
        0,
        sympy.Rational(-9, 20),
    ]

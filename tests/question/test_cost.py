"""Work past the limits is refused before any of it is done."""

import pytest

import pgcalc
from pgcalc.problem.problem import read_problem
from pgcalc.question.resolve import resolve

WIDE = {"theta": [[0] * 100] * 100, "features": {"s": [1] * 100}}


@pytest.mark.parametrize(
    ("command", "givens", "said"),
    [
        ("update", {"theta": 1, "x": [1] * 1000, "policy": "softmax", "episode": "s,a1,1," * 400}, "The limit is"),
        ("update", WIDE | {"episode": "s,a1,1," * 40}, "The limit is"),
        ("return", {"rewards": [1] * 600, "values": [1] * 601, "n-step": 600}, "The limit is"),
        ("update", {"state": "left", "action": 1, "rewards": [1] * 2000, "gamma": None}, "Give --gamma"),
        ("update", {"episode": "left,1,1," * 5000, "updates": "summed", "alpha": None}, "Give --alpha"),
        ("theorem", {"preferences": [0] * 250, "q": [1] * 250}, "100 actions"),
    ],
)
def test_the_question_is_refused(command, givens, said):
    givens = {key: raw.rstrip(",") if isinstance(raw, str) else raw for key, raw in givens.items()}
    with pytest.raises(pgcalc.InputError, match=said):
        resolve(command, read_problem({"alpha": 0.1, "gamma": 0.9} | givens))

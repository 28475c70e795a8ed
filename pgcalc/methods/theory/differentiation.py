"""∇J by differentiating the Bellman equations. It uses no score, no q and no visit counts, so it checks the theorem."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import sympy

from pgcalc.methods.discrete import Discrete, Softmax
from pgcalc.methods.theory.bellman import Chain, backed_up, chain_row, solve_chain
from pgcalc.methods.theory.mdp import Mdp
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ZERO, Scalar, add, as_expression, evaluate, mul, sub
from pgcalc.working.terms import Quantity


@cache
def _slopes(pi: tuple[Any, ...], preferences: tuple[Any, ...]) -> list[list[Any]]:
    return [[chance.diff(h) for chance in pi] for h in preferences]


def _symbols_like(value: Value, letter: str) -> Value:
    return arrays.shaped_like(value, sympy.symbols(f"{letter}:{len(arrays.entries(value))}"))


def value_gradient(mdp: Mdp, policy: Discrete, gamma: Scalar, chain: Chain, v: Sequence[Scalar]) -> Value:
    """From v = r + M v it follows that ∂v = (∂r + ∂M v) + M ∂v: the same system, with another right side."""
    theta = policy.head.theta.start
    assert theta is not None
    unknown = Quantity("theta", "θ", _symbols_like(theta.value, "t"))
    sides = {symbol: [ZERO] * len(v) for symbol in arrays.entries(unknown.value)}
    at_theta = dict(zip(sides, arrays.entries(theta.value), strict=True))
    for row, state in enumerate(mdp.states):
        h = policy.head.forward(state, theta).evaluate({})
        if isinstance(policy, Softmax):  # the same policy, and equal preferences stay exact
            h = arrays.combine(sub, h, max(h, key=decimal))
        letters = _symbols_like(h, "h")
        at = dict(zip(arrays.entries(letters), arrays.entries(h), strict=True))
        slopes = _slopes(policy.probabilities(policy.tempered(Quantity("h", "h", letters))).evaluate({}), tuple(at))
        in_theta = map(as_expression, arrays.entries(policy.head.forward(state, unknown).evaluate({})))
        for preference, by_action in zip(in_theta, slopes, strict=True):
            weights = [evaluate(slope, at) for slope in by_action]
            effect = backed_up(*chain_row(mdp, row, weights, gamma, sum_to_one=False), v)
            for symbol in preference.free_symbols & sides.keys():
                sides[symbol][row] = add(sides[symbol][row], mul(evaluate(preference.diff(symbol), at_theta), effect))
    return arrays.shaped_like(theta.value, (dv[mdp.start] for dv in solve_chain(chain.moves, list(sides.values()))))

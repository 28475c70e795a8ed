"""The Bellman equations of a policy, as a linear system."""

from collections.abc import Sequence
from typing import NamedTuple

from pgcalc.methods.theory.mdp import Mdp, Outcome
from pgcalc.working.arrays import Value, one_hot, total
from pgcalc.working.scalars import ZERO, Scalar, add, div, mul, sub


class Chain(NamedTuple):
    """v = r + M v, where M is γ times the chance of moving from one state to another."""

    rewards: list[Scalar]
    moves: list[list[Scalar]]


def _expected(outcomes: list[Outcome], pick: int | None = None) -> Scalar:
    """The expected reward or, with `pick`, the chance of landing in that state."""
    if pick is None:
        return total(mul(outcome.probability, outcome.reward) for outcome in outcomes)
    return total(outcome.probability for outcome in outcomes if outcome.next == pick)


def _weighted(weights: Value, numbers: list[Scalar], sum_to_one: bool) -> Scalar:
    if sum_to_one and all(number == numbers[0] for number in numbers):
        return numbers[0]
    return total(map(mul, weights, numbers))


def chain_row(
    mdp: Mdp, state: int, weights: Value, gamma: Scalar, sum_to_one: bool = True
) -> tuple[Scalar, list[Scalar]]:
    """One state's r and its row of M. Both are linear in π, so with ∂π for `weights` this gives their derivatives."""
    by_action = mdp.outcomes[state]
    reached = {outcome.next for outcomes in by_action for outcome in outcomes}
    row = [
        mul(gamma, _weighted(weights, [_expected(outcomes, other) for outcomes in by_action], sum_to_one))
        if other in reached
        else ZERO
        for other in range(len(mdp.states))
    ]
    return _weighted(weights, list(map(_expected, by_action)), sum_to_one), row


def chain_of(mdp: Mdp, pi: Sequence[Value], gamma: Scalar) -> Chain:
    rewards, moves = zip(*(chain_row(mdp, state, chances, gamma) for state, chances in enumerate(pi)), strict=True)
    return Chain(list(rewards), list(moves))


def solve_chain(moves: Sequence[Sequence[Scalar]], sides: Sequence[Sequence[Scalar]]) -> list[list[Scalar]]:
    """Solves (I - M) y = side for each side.

    SymPy's solvers do not take bounds. M's rows sum to at most 1, so elimination needs no pivoting.
    """
    size = len(moves)
    rows = [[*map(sub, one_hot(i, size), moves[i]), *(side[i] for side in sides)] for i in range(size)]
    for i in range(size):
        rows[i] = pivot = [ZERO] * (i + 1) + [div(entry, rows[i][i]) for entry in rows[i][i + 1 :]]
        for k in range(i + 1, size):
            if (factor := rows[k][i]) is not ZERO:
                rows[k] = [sub(entry, mul(factor, above)) for entry, above in zip(rows[k], pivot, strict=True)]
    solutions = []
    for column in range(size, size + len(sides)):
        y = [ZERO] * size
        for i in reversed(range(size)):
            y[i] = rows[i][column]
            for k in range(i + 1, size):
                y[i] = sub(y[i], mul(rows[i][k], y[k]))
        solutions.append(y)
    return solutions


def backed_up(reward: Scalar, row: Sequence[Scalar], values: Sequence[Scalar]) -> Scalar:
    return add(reward, total(map(mul, row, values)))

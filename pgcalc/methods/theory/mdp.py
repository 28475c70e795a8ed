"""A small Markov decision process."""

from typing import NamedTuple

from pgcalc.methods.batch import State
from pgcalc.working.scalars import Scalar


class Outcome(NamedTuple):
    next: int | None  # None is the terminal state
    reward: Scalar
    probability: Scalar


class Mdp(NamedTuple):
    states: tuple[State, ...]
    start: int
    outcomes: list[list[list[Outcome]]]  # by state, then by action

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(state.name or "" for state in self.states)

"""The frozen question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pgcalc.methods.running import Plan
from pgcalc.problem.problem import Problem
from pgcalc.question.ledger import Home
from pgcalc.working.steps import Note
from pgcalc.working.terms import Quantity


class Conventions(NamedTuple):
    """The two points on which courses disagree: the γᵗ factor, and when changes are applied."""

    gamma_t: str
    updates: str | None  # None for a lone transition
    critic_learns: bool
    discounts_differ: bool  # whether γᵗ is ever other than 1
    steps: int

    def by_key(self) -> dict[str, str]:
        return {"gamma-t": self.gamma_t} | ({"updates": self.updates} if self.updates else {})


@dataclass(frozen=True)
class Outline:
    """What a command makes of the givens."""

    plan: Plan
    heading: tuple[str, ...]
    lane: bool = False
    conventions: Conventions | None = None
    rules: tuple[str, ...] = ()
    cost: int = 1  # about how many numbers it works out
    learned: Mapping[str, Home] = field(default_factory=dict)  # by parameter


@dataclass(frozen=True)
class Question:
    command: str
    outline: Outline
    givens: Problem  # with the defaults
    defaults: tuple[str, ...]
    unused: tuple[str, ...]
    overruled: Mapping[str, tuple[str, ...]]  # for each stated value, the givens that would only have worked it out
    implied: tuple[Quantity, ...]
    theta_rows: tuple[str, ...]
    notes: tuple[Note, ...]  # on how the givens were read
    symbols: bool

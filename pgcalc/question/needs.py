"""How much of a policy a command needs, and its head as far as that."""

from enum import IntEnum
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.heads import Head
from pgcalc.methods.recorder import Stated
from pgcalc.question.layouts import Layout
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import States
from pgcalc.working.arrays import Value


class Needs(IntEnum):
    """How much of the policy a command works out. Each level includes those before it."""

    PARAMETERS = 0
    OUTPUT = 1
    DISTRIBUTION = 2
    COMPARISON = 3  # with an old policy
    SCORE = 4
    EXPECTATIONS = 5  # sums over every action


def is_one_number(value: Any) -> bool:
    return type(value) is tuple and len(value) == 1


def take_theta(givens: Ledger, head: Head) -> Head:
    """Count the given that holds θ as used."""
    if head.theta.start is None:
        raise MissingGiven("theta is missing. Give --theta, such as --theta 0.5,0.25.")
    givens.take(head.theta.start.id, head.theta.start.value)
    return head


def as_far_as_known(givens: Ledger, states: States, layout: Layout) -> Head:
    known = None if "scores" in givens else givens.attempt(lambda: layout.head(states.acted_in))
    return known or layout.head()


def stated_output(
    givens: Ledger, states: States, layout: Layout, key: str, value: Value = None
) -> tuple[Stated | None, Head | None]:
    """The output as it is stated under `key`, and the head if θ and x can give it."""

    def head() -> Head:
        return take_theta(givens, layout.head(states.acted_in))

    start = layout.theta.start
    if start and start.id == key:
        return None, head()
    if key in givens and states.acted_in[0].tag == "episode":
        raise InputError(f"{key} describes one state, so it cannot stand for all of them here. Use --theta alone.")
    return givens.unless_stated(key, head, value)

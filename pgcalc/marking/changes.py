"""One change to a formula, and how common a mistake it is."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, TypeAlias

from pgcalc.working.terms import Term

SHORT = 6  # sums and vectors longer than this are not edited term by term


class Kind(Enum):
    SIGN = "sign-flipped"
    TERM = "term-dropped"
    FACTOR = "factor-dropped"
    POWER = "wrong-power"
    ORDER = "rearranged"
    BRACKET = "bracket-moved"
    QUANTITY = "wrong-quantity"
    OPERATION = "wrong-operation"
    POINT = "decimal-point"
    EXTRA = "extra-quantity"


# How often a change is made, relative to the others. The rarer it is, the more digits it must give to be named.
COMMON, USUAL, ODD, RARE, REMOTE = 30.0, 10.0, 3.0, 1.0, 0.3


class Change(NamedTuple):
    kind: Kind
    weight: float
    sentence: str  # what was done, with {0} and {1} for the terms that it is about
    about: tuple[Term, ...]
    new: Term
    role: object = None  # tells apart changes with one sentence at one node, and is alike at every time step


Changes: TypeAlias = Iterator[Change]


def instead(kind: Kind, weight: float, old: Term, new: Term, role: object = None) -> Change:
    return Change(kind, weight, "You used {1} in place of {0}.", (old, new), new, role)

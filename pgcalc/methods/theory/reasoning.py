"""What a derivation is made of: lines that are both shown and evaluated, each with its reason."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import sympy

from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.terms import Changed, Product, Quantity, Term, Typical


class Line(NamedTuple):
    move: str
    term: Term
    reason: str
    left: Term | None = None  # where it is not the derivation's own
    relation: Literal["=", "∝"] = "="


class Derivation(NamedTuple):
    title: str
    setting: str
    left: Term
    lines: list[Line]


class Gradient(Term):
    __slots__ = ("operator", "variables")

    def __init__(self, operator: str, variables: Value, body: Term) -> None:
        self.parts, self.operator, self.variables = (body,), operator, variables

    def evaluate(self, changed: Changed) -> Value:
        return arrays.each(self.parts[0].evaluate(changed).diff, self.variables)

    def write(self, n: Notation) -> Ink:
        text, binding = self.parts[0].write(n)
        return n.prefixed(self.operator, (text, binding if type(self.parts[0]) is not Product else 0))


def real(symbol: str, names: str) -> Quantity:
    return Quantity(symbol, symbol, sympy.symbols(names, real=True))


def gradient_in(quantity: Quantity, operator: str = "∇") -> Callable[[Term], Term]:
    return lambda body: Gradient(operator, quantity.value, body)


def expectation(body: Term, whole: Term) -> Term:
    return Typical(Gradient("E", None, body), whole)

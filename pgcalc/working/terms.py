"""Formulas as small trees that keep the order in which they are written.

One tree gives a step's value, its line of symbols, its line of numbers, and its value on a student's numbers.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeAlias

import sympy

from pgcalc.working import scalars
from pgcalc.working.arrays import Value, combine, each
from pgcalc.working.notation import ATOM, Ink, Notation

Changed: TypeAlias = Mapping["Quantity", Value]


class Term:
    __slots__ = ("parts",)

    def __init__(self, *parts: "Term") -> None:
        self.parts = parts

    def evaluate(self, changed: Changed) -> Value:
        """The value, with the quantities in `changed` standing for other numbers."""
        raise NotImplementedError

    def write(self, n: Notation) -> Ink:
        raise NotImplementedError

    def write_entries(self, n: Notation) -> list[Ink]:
        """The term for each entry of its value; vector terms with a closed form override this."""
        return [self.write(n)]

    def quantities(self) -> list["Quantity"]:
        found: list[Quantity] = []
        for part in self.parts:
            found += part.quantities()
        return found

    def __add__(self, other: "Term | int") -> "Term":
        return Sum(self, as_term(other))

    def __radd__(self, other: int) -> "Term":
        return Sum(as_term(other), self)

    def __sub__(self, other: "Term | int") -> "Term":
        return Sum(self, as_term(other), negated=(False, True))

    def __rsub__(self, other: int) -> "Term":
        return as_term(other) - self

    def __neg__(self) -> "Term":
        return Sum(self, negated=(True,))

    def __mul__(self, other: "Term | int") -> "Term":
        factors = (self, as_term(other))
        return Product(
            *(part for factor in factors for part in (factor.parts if type(factor) is Product else [factor]))
        )

    def __rmul__(self, other: int) -> "Term":
        return as_term(other) * self

    def __truediv__(self, other: "Term | int") -> "Term":
        return Quotient(self, as_term(other))

    def __rtruediv__(self, other: int) -> "Term":
        return as_term(other) / self

    def __pow__(self, exponent: int) -> "Term":
        return self if exponent == 1 else Power(self, exponent)


class Quantity(Term):
    """A given or an earlier step, as a formula refers to it."""

    __slots__ = ("id", "symbol", "value")

    def __init__(self, id: str, symbol: str, value: Value) -> None:
        self.id, self.symbol, self.value = id, symbol, value

    def evaluate(self, changed: Changed) -> Value:
        return changed.get(self, self.value)

    def write(self, n: Notation) -> Ink:
        return n.value(self.value) if n.numbers else n.symbol(self.symbol)

    def quantities(self) -> list["Quantity"]:
        return [self]


class Constant(Term):
    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.parts, self.value = (), value

    def evaluate(self, changed: Changed) -> Value:
        return self.value

    def write(self, n: Notation) -> Ink:
        return n.value(self.value)


def as_term(term: Term | int) -> Term:
    return Constant(sympy.Integer(term)) if isinstance(term, int) else term


class Named(Term):
    """A term that goes by a symbol of its own until the numbers are put in."""

    __slots__ = ("symbol",)

    def __init__(self, symbol: str, term: Term) -> None:
        self.parts, self.symbol = (term,), symbol

    def evaluate(self, changed: Changed) -> Value:
        return self.parts[0].evaluate(changed)

    def write(self, n: Notation) -> Ink:
        return self.parts[0].write(n) if n.numbers else n.symbol(self.symbol)


class Typical(Term):
    """A table of like terms, which shows one of them until the numbers are put in."""

    __slots__ = ("typical",)

    def __init__(self, typical: Term, term: Term) -> None:
        self.parts, self.typical = (term,), typical

    def evaluate(self, changed: Changed) -> Value:
        return self.parts[0].evaluate(changed)

    def write(self, n: Notation) -> Ink:
        return (self.parts[0] if n.numbers else self.typical).write(n)


class Sum(Term):
    __slots__ = ("negated",)

    def __init__(self, *parts: Term, negated: Sequence[bool] | None = None) -> None:
        self.parts, self.negated = parts, negated or (False,) * len(parts)

    def evaluate(self, changed: Changed) -> Value:
        value = None if not self.negated[0] else scalars.ZERO
        for part, negated in zip(self.parts, self.negated, strict=True):
            entry = part.evaluate(changed)
            value = entry if value is None else combine(scalars.sub if negated else scalars.add, value, entry)
        return value

    def write(self, n: Notation) -> Ink:
        return n.sum([part.write(n) for part in self.parts], self.negated)


class Series(Sum):
    """A sum written as Σ and a typical term, until the numbers are put in."""

    __slots__ = ("operator", "typical")

    def __init__(self, operator: str, parts: Sequence[Term], typical: Term | None = None) -> None:
        super().__init__(*parts)
        self.operator, self.typical = operator, typical or parts[0]

    def write(self, n: Notation) -> Ink:
        return super().write(n) if n.numbers else n.prefixed(self.operator, self.typical.write(n))


class Product(Term):
    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        value = self.parts[0].evaluate(changed)
        for part in self.parts[1:]:
            value = combine(scalars.mul, value, part.evaluate(changed))
        return value

    def write(self, n: Notation) -> Ink:
        return n.product([part.write(n) for part in self.parts])


class Quotient(Term):
    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        return combine(scalars.div, self.parts[0].evaluate(changed), self.parts[1].evaluate(changed))

    def write(self, n: Notation) -> Ink:
        return n.fraction(self.parts[0].write(n), self.parts[1].write(n))


class Power(Term):
    """A whole-number power, entry by entry."""

    __slots__ = ("exponent",)

    def __init__(self, base: Term, exponent: int) -> None:
        self.parts, self.exponent = (base,), exponent

    def evaluate(self, changed: Changed) -> Value:
        return each(lambda entry: scalars.power(entry, self.exponent), self.parts[0].evaluate(changed))

    def write(self, n: Notation) -> Ink:
        return n.power(self.parts[0].write(n), (str(self.exponent), ATOM))


class Function(Term):
    __slots__ = ()
    name: ClassVar[str]

    def evaluate(self, changed: Changed) -> Value:
        return each(getattr(scalars, self.name), self.parts[0].evaluate(changed))

    def write(self, n: Notation) -> Ink:
        return n.function(self.name, self.parts[0].write(n))


class Exp(Function):
    __slots__ = ()
    name = "exp"


class Ln(Function):
    __slots__ = ()
    name = "ln"


class Sqrt(Function):
    __slots__ = ()
    name = "sqrt"

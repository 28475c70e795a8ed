"""What each kind of term does to spans, which decide, and to floats, which only screen."""

import math
from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import product
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias

import sympy

from pgcalc.marking.bounds import Polynomial, Span, bounded
from pgcalc.marking.formulas import with_parts
from pgcalc.working import arrays
from pgcalc.working.arrays import Value, combine, each
from pgcalc.working.precision import decimal, monomials
from pgcalc.working.scalars import UNKNOWNS, Scalar, is_symbolic, unknowns_in
from pgcalc.working.terms import Constant, Function, Power, Product, Quotient, Sum, Term
from pgcalc.working.vector_terms import Combination, Dot, Entry, Flat, Mean, Outer, Stack, Total

Carry: TypeAlias = Callable[[Any], Any] | None
Operation: TypeAlias = Any  # a function of the term, the way to carry, and its operands' values
_ON_FLOATS: dict[str, Callable[[float], float]] = {"exp": math.exp, "ln": math.log, "sqrt": math.sqrt}
_times = partial(combine, mul)
_STAND_INS = dict(zip(UNKNOWNS.values(), (0.3719, 0.8263, 1.5427), strict=False))


def rough(a: Scalar) -> float:
    """A value as a float, with arbitrary numbers for any symbols."""
    if a.is_Rational:
        return a.p / a.q
    if is_symbolic(a) and not unknowns_in(a):  # a formula in the theorem's p
        return math.nan
    if is_symbolic(a):
        return sum(float(decimal(factor)) * float(letters.subs(_STAND_INS)) for letters, factor in monomials(a).items())
    return float(decimal(a))


def _sum(term: Sum, carry: Carry, first: Value, *rest: Value) -> Value:
    value = each(neg, first) if term.negated[0] else first
    for at, entry in enumerate(rest, 1):
        value = combine(sub if term.negated[at] else add, value, entry)
    return value


def _sum_of_products(carry: Carry, left: Iterable[Any], right: Iterable[Any]) -> Any:
    products = map(mul, left, right)
    return reduce(add, map(carry, products) if carry else products)


def _dot(term: Term, carry: Carry, weights: Value, features: Value) -> Value:
    if type(features[0]) is tuple:
        weights, features = features, weights
    if type(weights[0]) is tuple:
        return tuple([_sum_of_products(carry, row, features) for row in weights])
    return _sum_of_products(carry, weights, features)


def _mean(term: Term, carry: Carry, chances: Value, outcomes: Value) -> Value:
    columns = zip(*map(arrays.entries, outcomes), strict=True)
    return arrays.shaped_like(outcomes[0], [_sum_of_products(carry, chances, column) for column in columns])


def _function(term: Function, carry: Carry, argument: Value) -> Value:
    if term.name not in _ON_FLOATS:
        return _at_corners(term, carry, argument)

    def apply(a: Any) -> Any:
        if type(a) is Polynomial:
            raise ArithmeticError
        return _ON_FLOATS[term.name](a) if type(a) is float else getattr(a, term.name)()

    return each(apply, argument)


def shares(term: Term, carry: Carry, powers: Value, total: Any) -> Value:
    """Each entry over the sum of them all. It is at the same end of its span in both places, which keeps π narrow."""
    if type(total) is not Span or any(power.low < 0 for power in powers):
        return tuple([power / total for power in powers])

    unrounded = reduce(add, powers)

    def share(power: Span) -> Span:
        low, high = Span(power.low, power.low), Span(power.high, power.high)
        most, least = Span(unrounded.high, unrounded.high) - high + low, Span(unrounded.low, unrounded.low) - low + high
        if carry:
            most, least = carry(most), carry(least)
        return Span((low / most).low, (high / least).high)

    return tuple(map(share, powers))


def _at_corners(term: Term, carry: Carry, *values: Value) -> Value:
    """Any other term works itself out exactly, with each operand at one end of its span and then the other."""

    def exact(end: str, a: Any) -> Scalar:
        if type(a) not in (Span, float):
            raise ArithmeticError
        return sympy.Rational(*(getattr(a, end) if type(a) is Span else a).as_integer_ratio())

    def at(ends: Iterable[str]) -> Value:
        constants = [Constant(each(partial(exact, end), value)) for end, value in zip(ends, values, strict=True)]
        return with_parts(term, *constants).evaluate({})

    if type(arrays.entries(values[0])[0]) is float:
        return term.on_floats(*values) if hasattr(term, "on_floats") else each(rough, at(["low"] * len(values)))
    ends = [
        ("low", "high") if any(a.low < a.high for a in arrays.entries(value) if type(a) is Span) else ("low",)
        for value in values
    ]
    corners = product(*ends) if len(values) <= 3 else ([end] * len(values) for end in ("low", "high"))
    return reduce(partial(combine, Span.hull), (each(bounded, at(corner)) for corner in corners))


# By the method that evaluates a term, so that a subclass which only prints differently is covered too.
_OPERATIONS: dict[Any, Operation] = {
    Sum.evaluate: _sum,
    Product.evaluate: lambda term, carry, *factors: reduce(_times, factors),
    Quotient.evaluate: lambda term, carry, top, bottom: combine(truediv, top, bottom),
    Power.evaluate: lambda term, carry, base: each(lambda a: a**term.exponent, base),
    Function.evaluate: _function,
    Total.evaluate: lambda term, carry, vector: reduce(partial(combine, add), vector),
    Stack.evaluate: lambda term, carry, *entries: entries,
    Entry.evaluate: lambda term, carry, array: array[term.index],
    Dot.evaluate: _dot,
    Outer.evaluate: lambda term, carry, column, row: tuple([tuple([a * b for b in row]) for a in column]),
    Mean.evaluate: _mean,
    Combination.evaluate: lambda term, carry, rows, weights: _mean(term, carry, weights, rows),
    Flat.evaluate: lambda term, carry, array: tuple(arrays.entries(array)),
}


def is_plain_arithmetic(term: Term) -> bool:
    return operation(term) is not _at_corners and (not isinstance(term, Function) or term.name in _ON_FLOATS)


def operation(term: Term) -> Operation:
    return _OPERATIONS.get(type(term).evaluate, _at_corners)

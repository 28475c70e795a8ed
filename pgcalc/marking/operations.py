"""What each kind of term does to spans, which decide, and to floats, which only screen."""

import math
from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import product
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias

import sympy

from pgcalc.marking.bounds import Habit, Polynomial, Span, bounded
from pgcalc.marking.formulas import with_parts
from pgcalc.working import arrays
from pgcalc.working.arrays import Value, combine, each
from pgcalc.working.precision import decimal, monomials
from pgcalc.working.scalars import UNKNOWNS, Scalar, is_symbolic, unknowns_in
from pgcalc.working.terms import Constant, Function, Power, Product, Quotient, Sum, Term
from pgcalc.working.vector_terms import Combination, Dot, Entry, Flat, Mean, Outer, Stack, Total

Operation: TypeAlias = Any  # a function of the term, the habit of rounding, and its operands' values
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


def _sum(term: Sum, habit: Habit | None, first: Value, *rest: Value) -> Value:
    value = each(neg, first) if term.negated[0] else first
    for at, entry in enumerate(rest, 1):
        value = combine(sub if term.negated[at] else add, value, entry)
    return value


def _sum_of_products(habit: Habit | None, left: Iterable[Any], right: Iterable[Any]) -> Any:
    products = map(mul, left, right)
    return reduce(add, map(habit.carry, products) if habit else products)


def _dot(term: Term, habit: Habit | None, weights: Value, features: Value) -> Value:
    if type(features[0]) is tuple:
        weights, features = features, weights
    if type(weights[0]) is tuple:
        return tuple([_sum_of_products(habit, row, features) for row in weights])
    return _sum_of_products(habit, weights, features)


def _mean(term: Term, habit: Habit | None, chances: Value, outcomes: Value) -> Value:
    columns = zip(*map(arrays.entries, outcomes), strict=True)
    return arrays.shaped_like(outcomes[0], [_sum_of_products(habit, chances, column) for column in columns])


def _function(term: Function, habit: Habit | None, argument: Value) -> Value:
    if term.name not in _ON_FLOATS:
        return _at_corners(term, habit, argument)

    def apply(a: Any) -> Any:
        if type(a) is Polynomial:
            raise ArithmeticError
        return _ON_FLOATS[term.name](a) if type(a) is float else getattr(a, term.name)()

    return each(apply, argument)


def shares(term: Term, habit: Habit | None, powers: Value, total: Any) -> Value:
    """Each entry over the sum of them all. It is at the same end of its span in both places, which keeps π narrow."""
    if type(total) is not Span or any(power.low < 0 for power in powers):
        return tuple([power / total for power in powers])

    unrounded = reduce(add, powers)

    def share(power: Span) -> Span:
        low, high = Span(power.low, power.low), Span(power.high, power.high)
        most, least = Span(unrounded.high, unrounded.high) - high + low, Span(unrounded.low, unrounded.low) - low + high
        if habit:  # the total may be rounded furthest for a power between the ends
            most, least = habit.loosened(most), habit.loosened(least)
        return Span((low / most).low, (high / least).high)

    ends = zip(map(share, powers), powers, strict=True)
    return tuple([span.within(power / total) for span, power in ends])


def _at_corners(term: Term, habit: Habit | None, *values: Value) -> Value:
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
    Product.evaluate: lambda term, habit, *factors: reduce(_times, factors),
    Quotient.evaluate: lambda term, habit, top, bottom: combine(truediv, top, bottom),
    Power.evaluate: lambda term, habit, base: each(lambda a: a**term.exponent, base),
    Function.evaluate: _function,
    Total.evaluate: lambda term, habit, vector: reduce(partial(combine, add), vector),
    Stack.evaluate: lambda term, habit, *entries: entries,
    Entry.evaluate: lambda term, habit, array: array[term.index],
    Dot.evaluate: _dot,
    Outer.evaluate: lambda term, habit, column, row: tuple([tuple([a * b for b in row]) for a in column]),
    Mean.evaluate: _mean,
    Combination.evaluate: lambda term, habit, rows, weights: _mean(term, habit, weights, rows),
    Flat.evaluate: lambda term, habit, array: tuple(arrays.entries(array)),
}


def is_plain_arithmetic(term: Term) -> bool:
    return operation(term) is not _at_corners and (not isinstance(term, Function) or term.name in _ON_FLOATS)


def operation(term: Term) -> Operation:
    return _OPERATIONS.get(type(term).evaluate, _at_corners)

"""The range of values that honest work could give, and how rounding widens it."""

from collections.abc import Callable, Iterable
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_DOWN,
    ROUND_FLOOR,
    ROUND_HALF_UP,
    ROUND_UP,
    Context,
    Decimal,
)
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

from pgcalc.working.precision import DECIMALS, decimal, last_place, monomials
from pgcalc.working.scalars import ONE, Scalar, is_symbolic

_DOWN = Context(prec=45, rounding=ROUND_FLOOR, Emin=MIN_EMIN, Emax=MAX_EMAX)
_UP = Context(prec=45, rounding=ROUND_CEILING, Emin=MIN_EMIN, Emax=MAX_EMAX)
ZERO = Decimal(0)
_PROVED = Decimal("1e-33")  # an inexact value's digits are certain this far
_SINGLE_PRECISION = Decimal(2) ** -23
_SINGLE_FIGURES = 7


class Span:
    """The numbers from `low` to `high`. Arithmetic rounds outwards, so no value is ever lost."""

    __slots__ = ("high", "low")

    def __init__(self, low: Decimal, high: Decimal) -> None:
        self.low, self.high = low, high

    @classmethod
    def of(cls, a: Scalar) -> "Span":
        if a.is_Rational:
            return cls(_DOWN.divide(a.p, a.q), _UP.divide(a.p, a.q))
        return cls(decimal(a), decimal(a)).widened(_PROVED)

    @property
    def size(self) -> Decimal:
        return max(self.low.copy_abs(), self.high.copy_abs())

    def hull(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high))

    def within(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))

    def widened(self, share: Decimal) -> "Span":
        margin = _UP.multiply(self.size, share)
        return Span(_DOWN.subtract(self.low, margin), _UP.add(self.high, margin))

    def gap(self, number: Decimal) -> Decimal:
        return max(_DOWN.subtract(self.low, number), _DOWN.subtract(number, self.high), ZERO)

    def __add__(self, other: "Span") -> "Span":
        if type(other) is not Span:
            return NotImplemented
        return Span(_DOWN.add(self.low, other.low), _UP.add(self.high, other.high))

    def __neg__(self) -> "Span":
        return Span(self.high.copy_negate(), self.low.copy_negate())

    def __sub__(self, other: Any) -> "Span":
        return self + -other

    def __mul__(self, other: "Span") -> "Span":
        if type(other) is not Span:
            return NotImplemented
        if self.low >= 0 and other.low >= 0:
            return Span(_DOWN.multiply(self.low, other.low), _UP.multiply(self.high, other.high))
        lefts, rights = (self.low, self.high) * 2, (other.low, other.low, other.high, other.high)
        return Span(min(map(_DOWN.multiply, lefts, rights)), max(map(_UP.multiply, lefts, rights)))

    def __truediv__(self, other: "Span") -> "Span":
        if type(other) is not Span or other.low <= 0 <= other.high:
            raise ZeroDivisionError
        tops, bottoms = (self.low, self.high) * 2, (other.low, other.low, other.high, other.high)
        return Span(min(map(_DOWN.divide, tops, bottoms)), max(map(_UP.divide, tops, bottoms)))

    def __pow__(self, exponent: int) -> "Span":
        if exponent <= 0:
            return UNIT / self**-exponent if exponent else UNIT
        half = self ** (exponent // 2)
        square = half * half
        square = Span(max(square.low, ZERO), square.high)
        return square * self if exponent % 2 else square

    def _rising(self, function: Callable[[Decimal], Decimal]) -> "Span":
        low = function(self.low)
        ends = Span(low, low if self.low == self.high else function(self.high))
        return ends if low == ends.high == low.to_integral_value() else ends.widened(_PROVED)

    def exp(self) -> "Span":
        return self._rising(_UP.exp)

    def ln(self) -> "Span":
        return self._rising(_UP.ln)

    def sqrt(self) -> "Span":
        return self._rising(_UP.sqrt)


NOTHING, UNIT = Span(ZERO, ZERO), Span(Decimal(1), Decimal(1))


class Polynomial(dict[Any, Span]):
    """A value that holds α, γ or G as symbols: a span for each product of them."""

    @classmethod
    def collected(cls, terms: Iterable[tuple[Any, Span]]) -> "Polynomial":
        found = cls()
        for letters, span in terms:
            found[letters] = found.get(letters, NOTHING) + span
        return found

    def __add__(self, other: "Bounded") -> "Polynomial":
        return self.collected([*self.items(), *coefficients(other).items()])

    def __mul__(self, other: "Bounded") -> "Polynomial":
        return self.collected((a * b, p * q) for a, p in self.items() for b, q in coefficients(other).items())

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Polynomial":
        return self * -UNIT

    def __sub__(self, other: "Bounded") -> "Polynomial":
        return self + -other

    def __truediv__(self, other: Span) -> "Polynomial":
        return self * (UNIT / other)

    def __pow__(self, exponent: int) -> "Bounded":
        return reduce(Polynomial.__mul__, [self] * exponent) if exponent else UNIT


Bounded: TypeAlias = Span | Polynomial


def bounded(a: Scalar) -> Bounded:
    if is_symbolic(a):
        return Polynomial({letters: Span.of(factor) for letters, factor in monomials(a).items()})
    return Span.of(a)


def coefficients(value: Bounded) -> dict[Any, Span]:
    return {ONE: value} if isinstance(value, Span) else value


def size(value: Bounded) -> Decimal:
    return max(span.size for span in coefficients(value).values())


def width(value: Bounded) -> Decimal:
    return sum((span.high - span.low for span in coefficients(value).values()), ZERO)


class Habit(NamedTuple):
    """How coarsely a student works: to this many places or this many figures, whichever is coarser."""

    places: int
    figures: int

    @classmethod
    def of(cls, numbers: Iterable[Decimal]) -> "Habit":
        """From the numbers of one answer. The longest shows the habit, since the others may have come out short."""
        typed = [number.as_tuple() for number in numbers]
        return cls(max(2, *(-int(each.exponent) for each in typed)), max(3, *(len(each.digits) for each in typed)))

    def carry(self, value: Bounded) -> Any:
        """The value kept on a calculator, rounded, or cut short."""
        if not isinstance(value, Span):
            return Polynomial({letters: self.carry(span) for letters, span in value.items()})
        return Span(self._furthest(value.low, value.low < 0), self._furthest(value.high, value.high > 0))

    def loosened(self, value: Span) -> Span:
        """As far as carrying could move any positive number hereabouts."""
        last, _ = _last_digits(self, value.high.adjusted())
        return value + Span(-last, last / 2)

    def _furthest(self, number: Decimal, from_zero: bool) -> Decimal:
        """Cutting goes furthest towards 0. Away from it, rounding does, here or at a later place."""
        last, later = _last_digits(self, number.adjusted())
        if not from_zero:
            return number.quantize(last, ROUND_DOWN, DECIMALS)
        rounded = number.quantize(last, ROUND_HALF_UP, DECIMALS)
        return rounded if (rounded >= number) == (number > 0) else number.quantize(later, ROUND_UP, DECIMALS)

    @property
    def is_a_programs(self) -> bool:
        """So many figures come from a program, which may hold every number in single precision."""
        return self.figures >= _SINGLE_FIGURES


@lru_cache(maxsize=256)
def _last_digits(habit: Habit, first: int) -> tuple[Decimal, Decimal]:
    """For a number whose first figure is at 10^first. Nobody carries one on with fewer than two figures."""
    places = max(min(habit.places, habit.figures - 1 - first, _UP.prec - 1 - first), 1 - first)
    return last_place(places), last_place(places + 1)


def with_noise(value: Bounded) -> Bounded:
    return value.widened(_SINGLE_PRECISION) if isinstance(value, Span) else value

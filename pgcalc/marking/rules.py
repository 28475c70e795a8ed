"""When a typed number counts as a given value."""

from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from pgcalc.errors import InputError, about, quoted
from pgcalc.problem.literals import Typed
from pgcalc.problem.numbers import read_number
from pgcalc.problem.readers import READERS
from pgcalc.working.precision import DECIMALS, decimal, last_place, monomials
from pgcalc.working.scalars import ONE, Scalar

VERDICTS = ("correct", "rounding", "follow-through", "wrong")
# A value's digits, for each product of symbols that it holds; a plain number has only the key 1.
Digits: TypeAlias = dict[Any, Decimal]
_ZERO = Decimal(0)
_SAME_NUMBER = Decimal("1e-30")


def digits_of(value: Scalar) -> Digits:
    return {letters: decimal(factor) for letters, factor in monomials(value).items()}


def distance(a: Decimal, b: Decimal) -> Decimal:
    return DECIMALS.subtract(a, b).copy_abs()


def gap(a: Digits, b: Digits) -> Decimal:
    return max(distance(a.get(letters, _ZERO), b.get(letters, _ZERO)) for letters in a.keys() | b.keys())


class Rules(NamedTuple):
    """A teacher's own standard. With none of it set, answers are read to the places typed."""

    places: int | None = None
    tolerance: Decimal | None = None
    relative: bool = False

    @classmethod
    def read(cls, places: Any = None, tolerance: Any = None) -> "Rules":
        if places is not None and tolerance is not None:
            raise InputError("places and tolerance are two different standards. Give only one of them.")
        if tolerance is None:
            with about("places"):
                return cls(None if places is None else READERS["places"](places))
        with about("tolerance"):
            size = decimal(read_number(tolerance))
            if size < 0:
                raise InputError(f"{quoted(tolerance)} is negative. Give a size, such as 0.01 or 1%.")
        return cls(None, size, "%" in str(tolerance))

    @property
    def standard(self) -> bool:
        return self.places is None and self.tolerance is None


class Reading(NamedTuple):
    """One typed number, and the places to which it is read; None for an expression, which must be exact."""

    number: Decimal
    places: int | None
    typed_places: int = 0

    @classmethod
    def of(cls, digits: Decimal) -> "Reading":
        _, figures, exponent = digits.as_tuple()
        typed = max(0, -int(exponent))
        least = (4 if not typed else 2) if not digits else 2 if len(figures) == 1 else 0
        return cls(digits, max(typed, least), typed)

    def rounds(self, value: Decimal, rules: Rules) -> bool:
        gap = distance(self.number, value)
        if rules.tolerance is not None:
            return gap <= (DECIMALS.multiply(rules.tolerance, value.copy_abs()) if rules.relative else rules.tolerance)
        places = self.places if rules.places is None else rules.places
        return gap <= value.copy_abs() * _SAME_NUMBER if places is None else gap <= last_place(places) / 2

    def truncates(self, value: Decimal) -> bool:
        """Not to a whole number: 10 for 10.9 is more likely a term left out."""
        if not self.places or self.number * value < 0 or self.number.copy_abs() > value.copy_abs():
            return False
        return distance(self.number, value) < last_place(self.places)

    def within_two(self, value: Decimal) -> bool:
        return self.typed_places >= 3 and distance(self.number, value) <= 2 * last_place(self.typed_places)


class Entry:
    """One entry of an answer. In an expression with symbols, each coefficient is read as its own number."""

    def __init__(self, typed: Typed, rules: Rules) -> None:
        self.rules = rules
        written = typed.typed_digits()
        numbers = written if typed.digits is not None else digits_of(typed.value)
        self.readings = {k: Reading.of(written[k]) if k in written else Reading(n, None) for k, n in numbers.items()}

    def _pairs(self, value: Digits) -> list[tuple[Reading, Decimal]]:
        if len(value) == len(self.readings) == 1 and ONE in value and ONE in self.readings:
            return [(self.readings[ONE], value[ONE])]
        return [
            (self.readings.get(k, Reading(_ZERO, None)), value.get(k, _ZERO))
            for k in value.keys() | self.readings.keys()
        ]

    def rounds(self, value: Digits) -> bool:
        return all(reading.rounds(number, self.rules) for reading, number in self._pairs(value))

    def fits(self, value: Digits, truncated_from: int = 0) -> bool:
        """Rounded or, if it has at least `truncated_from` places, truncated."""
        return all(
            reading.rounds(number, self.rules)
            or (self.rules.standard and (reading.places or 0) >= truncated_from and reading.truncates(number))
            for reading, number in self._pairs(value)
        )

    def nearly(self, value: Digits) -> bool:
        return self.fits(value) or (
            self.rules.standard and all(r.within_two(n) or r.rounds(n, self.rules) for r, n in self._pairs(value))
        )

    def error(self, value: Digits) -> Decimal:
        return max(distance(reading.number, number) for reading, number in self._pairs(value))

    def too_coarse(self, value: Digits) -> bool:
        """Right to the places typed, which are fewer than it is read to."""
        pairs = self._pairs(value)
        return all(r.typed_places and r._replace(places=r.typed_places).rounds(n, self.rules) for r, n in pairs)

    def within(self, value: Digits, share: Decimal) -> bool:
        """Within a share of the value, or of 1 if the value is smaller."""
        return all(distance(r.number, n) <= share * max(n.copy_abs(), Decimal(1)) for r, n in self._pairs(value))

    def between(self, one: Digits, other: Digits) -> bool:
        if self.rounds(one) or self.rounds(other):
            return True
        return one.keys() == other.keys() == {ONE} and all(
            r.places is not None and min(n, other[ONE]) <= r.number <= max(n, other[ONE]) for r, n in self._pairs(one)
        )

    def inexact_expression(self, value: Digits) -> bool:
        return all(r.places is None for r in self.readings.values()) and self.within(value, Decimal("0.005"))

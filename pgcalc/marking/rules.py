"""When a typed number counts as a given value."""

from decimal import Decimal
from typing import Any, NamedTuple

from pgcalc.errors import InputError, about, quoted
from pgcalc.marking.bounds import NOTHING, ZERO, Bounded, Span, coefficients
from pgcalc.problem.literals import Typed
from pgcalc.problem.numbers import read_number
from pgcalc.problem.readers import READERS
from pgcalc.working.precision import DECIMALS, decimal, last_place, monomials
from pgcalc.working.scalars import ONE

VERDICTS = ("correct", "rounding", "follow-through", "wrong")
_SAME_NUMBER = Decimal("1e-30")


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


STANDARD = Rules()


class Reading(NamedTuple):
    """One typed number, and the places to which it is read; None for an expression, which is read as it stands."""

    number: Decimal
    places: int | None
    typed_places: int = 0

    @classmethod
    def of(cls, digits: Decimal, least_places: int = 0) -> "Reading":
        """Too few digits cannot show an answer, so one figure is read to 2 places and a bare 0 to 4."""
        _, figures, exponent = digits.as_tuple()
        typed = max(0, -int(exponent))
        if len(figures) == 1:
            return cls(digits, max(typed, 2 if digits or typed else 4, least_places), typed)
        if typed:
            return cls(digits, typed, typed)
        # 1230 may be three figures of 1234.
        return cls(digits, min(0, max(len(DECIMALS.normalize(digits).as_tuple().digits), 3) - 1 - digits.adjusted()))

    def rounds(self, value: Span, rules: Rules = STANDARD) -> bool:
        gap = value.gap(self.number)
        if rules.tolerance is not None:
            return gap <= (DECIMALS.multiply(rules.tolerance, value.size) if rules.relative else rules.tolerance)
        places = self.places if rules.places is None else rules.places
        return gap <= value.size * _SAME_NUMBER if places is None else gap <= last_place(places) / 2

    def fits(self, value: Span) -> bool:
        """Rounded or cut short; but not cut to a whole number, since 10 for 10.9 is more likely a term left out."""
        if self.rounds(value):
            return True
        nearer_zero = 0 <= self.number < value.low or value.high < self.number <= 0
        return nearer_zero and (self.places or 0) > 0 and value.gap(self.number) < last_place(self.places)

    def nearly(self, value: Span) -> bool:
        within_two = self.typed_places >= 3 and value.gap(self.number) <= 2 * last_place(self.typed_places)
        return within_two or self.fits(value)

    def span(self) -> Span:
        """What the number may have been on the calculator, before it was written down."""
        if not (self.typed_places and self.number):
            return Span(self.number, self.number)
        unit = last_place(self.places)
        around = Span(-unit / 2, unit) if self.number > 0 else Span(-unit, unit / 2)
        return Span(self.number, self.number) + around


_LEFT_OUT = Reading(ZERO, None)


class Entry:
    """One entry of an answer. In an expression with symbols, each coefficient is read as its own number."""

    def __init__(self, typed: Typed, least_places: int = 0) -> None:
        written = typed.typed_digits()
        self.readings = {letters: Reading.of(digits, least_places) for letters, digits in written.items()}
        if typed.digits is None:
            self.readings = {
                letters: self.readings.get(letters) or Reading(decimal(factor), None)
                for letters, factor in monomials(typed.value).items()
            }
        self.is_expression = typed.digits is None and list(self.readings) == [ONE]

    def pairs(self, value: Bounded) -> list[tuple[Reading, Span]]:
        if type(value) is Span and len(self.readings) == 1 and ONE in self.readings:
            return [(self.readings[ONE], value)]
        spans = coefficients(value)
        return [(self.readings.get(k, _LEFT_OUT), spans.get(k, NOTHING)) for k in spans.keys() | self.readings.keys()]

    def rounds(self, value: Bounded, rules: Rules = STANDARD) -> bool:
        if self.is_expression and rules.places is not None:
            return False
        return all(reading.rounds(span, rules) for reading, span in self.pairs(value))

    def fits(self, value: Bounded) -> bool:
        return all(reading.fits(span) for reading, span in self.pairs(value))

    def nearly(self, value: Bounded) -> bool:
        return all(reading.nearly(span) for reading, span in self.pairs(value))

    def error(self, value: Bounded) -> Decimal:
        return max(span.gap(reading.number) for reading, span in self.pairs(value))

    def too_coarse(self, value: Bounded) -> bool:
        """Right to the places typed, which are fewer than it is read to."""
        return all(r.typed_places and r._replace(places=r.typed_places).rounds(span) for r, span in self.pairs(value))

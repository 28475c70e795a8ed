"""Numbers as they are typed: exact values, the places that they were typed to, and bounds on their size."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.working.scalars import ONE

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NO_DECIMAL_COMMA = (
    "A comma separates entries here, so write a decimal comma as a point (0.5) and leave out thousands separators."
)
# The letters that an answer may hold, and the givens that they stand for.
UNKNOWN_LETTERS = {"α": "alpha", "γ": "gamma", "G": "return"}


class Typed(NamedTuple):
    value: Any
    # The digits as typed, if it was a plain decimal or a percentage and not an expression.
    digits: Decimal | None = None
    # In an expression such as -0.5 + 2.20αG, the digits typed in front of each product of symbols.
    coefficients: tuple[tuple[Any, Decimal], ...] = ()

    def typed_digits(self) -> dict[Any, Decimal]:
        return dict(self.coefficients) if self.digits is None else {ONE: self.digits}


def read_digits(text: str) -> Decimal:
    if re.match(r"-?0\d", text):
        raise InputError(f"{quoted(text)} starts with a spare 0. {NO_DECIMAL_COMMA}")
    mantissa, _, exponent = text.lower().partition("e")
    if len(mantissa) > limits.NUMBER_DIGITS or len(exponent) > 5:
        raise too_big(text)
    digits = Decimal(text)
    if abs(digits.adjusted()) > limits.NUMBER_EXPONENT:
        raise too_big(text)
    return digits


def typed(digits: Decimal) -> Typed:
    return Typed(sympy.Rational.from_coprime_ints(*digits.as_integer_ratio()), digits)


@lru_cache(maxsize=4096)
def read_decimal(text: str) -> Typed:
    return typed(read_digits(text))


def read_base(base: str, text: str) -> Typed:
    if not re.fullmatch(DECIMAL, base) or read_digits(base) in (0, 1):
        raise InputError(f"the base of the logarithm in {quoted(text)} must be a number above 0, other than 1.")
    return read_decimal(base)


def shifted(digits: Decimal, places: int) -> Decimal:
    """The same figures, times a power of ten."""
    negative, figures, exponent = digits.as_tuple()
    return Decimal((negative, figures, int(exponent) + places))


def too_big(text: str) -> InputError:
    size = limits.NUMBER_EXPONENT
    return InputError(
        f"{quoted(text)} is past the limit: a number may have {limits.NUMBER_DIGITS} digits, "
        f"and a size from 1e-{size} to 1e{size}."
    )

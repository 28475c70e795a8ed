"""One number as text: every digit right, and never a non-zero value shown as zero."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import sympy

from pgcalc.working.precision import DECIMALS, NEARLY_ONE, decimal, to_places
from pgcalc.working.scalars import ONE, Scalar, sub

_SCIENTIFIC_FROM = 14
_OPERAND_FIGURES = 3


class Numeral(NamedTuple):
    text: str
    exact: bool


def rounded(a: Scalar, places: int, figures: int = 1) -> Numeral:
    """To `places` decimal places, or more where that would leave fewer than `figures` significant ones."""
    number = decimal(a)
    if number in (0, 1):  # exactly, or as near as the precision's cap can tell
        return Numeral(str(int(number)), a.is_Rational)
    size = number.adjusted()
    if size >= _SCIENTIFIC_FROM or size < -max(places, 4):
        shown = to_places(number, max(places, 3) - 1 - size)
        return Numeral(_scientific(shown), a.is_Rational and shown == number)
    if number > NEARLY_ONE and number < 1 and to_places(number, places) == 1:
        gap = rounded(sub(ONE, a), 4)
        return Numeral(f"1 - {gap.text}", gap.exact)
    places = max(places, max(figures, 2 if size < -places else 1) - 1 - size)
    while (shown := to_places(number, places)) == 1 and number < 1:
        places += 1
    if a.is_Rational and shown == number:
        return Numeral(f"{DECIMALS.normalize(shown):f}", True)
    return Numeral(f"{shown:f}", False)


def _scientific(number: Decimal) -> str:
    return f"{DECIMALS.normalize(number):e}".replace("e+", "e")


def short_exact(a: Scalar, most_places: int, fractions: bool = True) -> str | None:
    """A rational as a person would write it in full, if that is short."""
    number = DECIMALS.normalize(decimal(a))
    _, digits, exponent = number.as_tuple()
    if -int(exponent) <= most_places and number.adjusted() < _SCIENTIFIC_FROM:
        return f"{number:f}"
    if len(digits) <= most_places - 2:
        return _scientific(number)
    fraction = f"{a.p}/{a.q}"
    return fraction if fractions and a.q > 1 and len(fraction.lstrip("-")) <= most_places + 2 else None


def operand(a: Scalar, places: int, figures: int = 0, fractions: bool = True) -> Numeral:
    """A number put into a formula: exact if that is short, and otherwise with enough figures to compute with."""
    if a.is_Rational:
        return _rational_operand(a.p, a.q, places, figures, fractions)
    return _inexact_operand(a, places, figures)


@lru_cache(maxsize=2048)
def _inexact_operand(a: Scalar, places: int, figures: int) -> Numeral:
    return rounded(a, places, max(figures, _OPERAND_FIGURES))


@lru_cache(maxsize=4096)
def _rational_operand(numerator: int, denominator: int, places: int, figures: int, fractions: bool) -> Numeral:
    a = sympy.Rational.from_coprime_ints(numerator, denominator)
    text = short_exact(a, max(places, 6), fractions)
    return Numeral(text, True) if text else rounded(a, places, max(figures, _OPERAND_FIGURES))

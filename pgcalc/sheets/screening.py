"""Floats, which only find what a number may be. The verdict is then given on exact values."""

from decimal import Decimal

from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import is_symbolic


def floats(value: Value) -> list[float]:
    """A value that holds a symbol matches nothing."""
    return [float("nan") if is_symbolic(entry) else float(decimal(entry)) for entry in arrays.entries(value)]


def distance(a: list[float], b: list[float]) -> float:
    """The largest gap between entries, as a share of their size. Values that hold symbols may be anything."""
    gaps = [abs(x - y) / max(abs(x), abs(y), 0.1) for x, y in zip(a, b, strict=False) if x == x and y == y]
    return max(gaps, default=0) if len(a) == len(b) else 1e9


def leeway(digits: Decimal | None, number: float) -> float:
    """How far from its value a number may be and still be recognised. A short one must be simply rounded."""
    if digits is None:
        return abs(number) * 1e-3
    places, figures = -int(digits.as_tuple().exponent), len(digits.as_tuple().digits)
    if places <= 0 and figures < 2:
        return 1e-9
    return 10.0**-places * (0.51 if places < 2 or figures < 2 else 1.01 if min(figures, places) < 3 else 2.01)


def recognises(number: float, digits: Decimal | None, value: float) -> bool:
    return abs(number - value) <= leeway(digits, number)

"""Numbers that have left exact form, held between two bounds so that their digits can be proved."""

from contextvars import ContextVar
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeAlias

from mpmath import libmp
from mpmath.libmp import libmpi

Bounds: TypeAlias = tuple[Any, Any]

START_BITS = 256
BITS: ContextVar[int] = ContextVar("bits", default=START_BITS)
CERTAIN_DIGITS = 35
# A value within 10⁻⁵⁰⁰ of zero, or of a short decimal, is taken to be that number.
RESOLUTION_BITS = 1661
_LOG10_OF_2 = 30102999566398119521  # × 10⁻²⁰


class NeedsPrecision(ArithmeticError):
    """The bounds are too far apart to give every digit; the work must be done again with more bits."""


class WornBounds(NeedsPrecision):
    """They have drifted apart step by step, as opposed to lying on both sides of zero or of a short decimal."""


class Approx:
    """A real number known to lie within `bounds`, a pair of mpmath's raw floats."""

    __slots__ = ("bounds", "digits", "offset")
    is_Rational = False
    free_symbols: frozenset[Any] = frozenset()

    def __init__(self, bounds: Bounds, digits: Decimal | None = None) -> None:
        self.bounds = bounds
        self.digits = digits
        # If this is another number plus a rational, those two, so that (1 + v) - v can come out as exactly 1.
        self.offset: tuple[Approx, Any] | None = None

    def __repr__(self) -> str:
        return f"≈{leading_digits(self.bounds)[0]:.17g}"


@lru_cache(maxsize=2048)
def rational_bounds(numerator: int, denominator: int, bits: int) -> Bounds:
    return libmp.from_rational(numerator, denominator, bits, "f"), libmp.from_rational(
        numerator, denominator, bits, "c"
    )


def magnitude(bounds: Bounds) -> int:
    """An n for which 2ⁿ exceeds the size of both bounds."""
    return max((bound[2] + bound[3] for bound in bounds if bound[1]), default=-2 * RESOLUTION_BITS)


def widened(bounds: Bounds, bits: int) -> Bounds:
    """mpmath's exp and log can miss in their last place, whichever way they are told to round."""
    low, high = bounds
    below, above = (libmp.mpf_shift(libmp.mpf_abs(bound), 2 - bits) for bound in bounds)
    return libmp.mpf_sub(low, below, bits, "f"), libmp.mpf_add(high, above, bits, "c")


@lru_cache(maxsize=512)
def exp_bounds(exponent: Bounds, bits: int) -> Bounds:
    """One exponential serves both bounds of a narrow interval, since e^w ≤ 1 + 2w for w up to 1."""
    width = libmp.mpf_sub(exponent[1], exponent[0], 30, "c")
    if libmp.mpf_gt(width, libmp.fhalf):
        return widened(libmpi.mpi_exp(exponent, bits), bits)
    low = libmp.mpf_exp(exponent[0], bits, "f")
    high = libmp.mpf_add(low, libmp.mpf_mul(low, libmp.mpf_shift(width, 1), 30, "c"), bits, "c")
    return widened((low, high), bits)


def ln_bounds(low: Any, high: Any, bits: int) -> Bounds:
    """mpmath's log loses the bits of an argument that are past its precision, so they are rounded outward first."""
    outward = libmp.mpf_pos(low, bits, "f"), libmp.mpf_pos(high, bits, "c")
    return widened(libmpi.mpi_log(outward, bits), bits)


@lru_cache(maxsize=1024)
def _power_of_ten(exponent: int) -> int:
    return 10**exponent


def leading_digits(bounds: Bounds) -> tuple[Decimal, bool]:
    """The value as a decimal, and whether both bounds agree on it.

    When they agree, a final 5 stands for the digits left off, so any later rounding goes the right way.
    """
    low, high = bounds
    if low[3] < 0 or high[3] < 0:  # mpmath's mark for an infinite bound
        return Decimal(0), False
    if low[0] != high[0] or not low[1] or not high[1]:
        return Decimal(0), magnitude(bounds) < -RESOLUTION_BITS
    sign = "-" if low[0] else ""
    places = CERTAIN_DIGITS + 1 - (low[2] + low[3]) * _LOG10_OF_2 // 10**20
    if 0 <= places <= 1000:
        scale = _power_of_ten(places)
    else:
        bits = max(BITS.get(), low[3])
        ten = libmp.from_int(10)
        low, high = libmpi.mpi_mul(bounds, libmpi.mpi_pow_int((ten, ten), places, bits), bits)
        scale = 1
    first = low[1] * scale >> -low[2] if low[2] < 0 else low[1] * scale << low[2]
    last = high[1] * scale >> -high[2] if high[2] < 0 else high[1] * scale << high[2]
    if first == last:
        return Decimal(f"{sign}{first}5e{-places - 1}"), True
    width = libmp.mpf_sub(high, low, 16)
    resolved = width[2] + width[3] < low[2] + low[3] - RESOLUTION_BITS
    return Decimal(f"{sign}{(first + last + 1) // 2}e{-places}"), resolved

"""When a value stays exact, and how its digits are made certain when it does not."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_05UP, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any

import sympy

from pgcalc import limits
from pgcalc.working import arrays, scalars
from pgcalc.working.arrays import Value
from pgcalc.working.interval import (
    BITS,
    CERTAIN_DIGITS,
    RESOLUTION_BITS,
    START_BITS,
    Approx,
    NeedsPrecision,
    WornBounds,
    leading_digits,
)
from pgcalc.working.scalars import ONE, UNKNOWNS, Diverged, Scalar

# ROUND_05UP keeps a trace of the dropped digits, so that rounding a second time is safe.
DECIMALS = Context(prec=60, rounding=ROUND_05UP, Emin=MIN_EMIN, Emax=MAX_EMAX)
_PLACES = Context(prec=1000, rounding=ROUND_HALF_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)
NEARLY_ONE = Decimal("0.99999999")
_CLOSED_FORM_PARTS = 16


def decimal(a: Scalar) -> Decimal:
    """A number's leading digits. They are certain for exact and for settled values."""
    if a.is_Rational:
        return DECIMALS.divide(int(a.p), int(a.q))
    if type(a) is Approx:
        return leading_digits(a.bounds)[0] if a.digits is None else a.digits
    return _closed_form_digits(a)


@lru_cache(maxsize=1024)
def _closed_form_digits(expression: Any) -> Decimal:
    digits = Decimal(0)
    for bits in (START_BITS, 2 * RESOLUTION_BITS, 6 * RESOLUTION_BITS):
        token = BITS.set(bits)
        try:
            digits, certain = leading_digits(scalars.bounds(expression))
        except NeedsPrecision:
            continue
        finally:
            BITS.reset(token)
        if certain:
            break
    return digits


def sign(a: Scalar) -> int | None:
    """-1, 0 or 1, or None for a value that holds a symbol."""
    if a.is_Rational:
        return (a.p > 0) - (a.p < 0)
    return None if scalars.is_symbolic(a) else int(decimal(a).compare(0))


def holds_symbol(value: Value) -> bool:
    return any(map(scalars.is_symbolic, arrays.entries(value)))


def differs(a: Value, b: Value) -> bool:
    """Whether two values are known to differ."""
    if arrays.shape(a) != arrays.shape(b):
        return arrays.entries(a) != arrays.entries(b)
    return any(sign(gap) for gap in arrays.entries(arrays.combine(scalars.sub, a, b)))


def to_places(number: Decimal, places: int) -> Decimal:
    """Rounded with ties away from zero."""
    return _PLACES.quantize(number, last_place(places))


@lru_cache(maxsize=128)
def last_place(places: int) -> Decimal:
    return Decimal((0, (1,), -places))


def carried(a: Scalar, places: int) -> Scalar:
    """A value as someone working on paper to this many places would carry it on."""
    if scalars.is_symbolic(a):
        return sympy.Add(*(carried(factor, places) * letters for letters, factor in monomials(a).items()))
    return sympy.Rational(*to_places(decimal(a), places).as_integer_ratio())


def monomials(a: Scalar) -> dict[Any, Scalar]:
    """A value as {product of unknowns: its coefficient}; a plain number is {1: itself}."""
    if not scalars.is_symbolic(a):
        return {ONE: a}
    found: dict[Any, Scalar] = {}
    for term in sympy.Add.make_args(sympy.expand(a, power_exp=False, log=False)):
        factor, letters = term.as_independent(*UNKNOWNS.values(), as_Add=False)
        number = scalars.evaluate(factor, {}) if factor.free_symbols else factor
        found[letters] = scalars.add(found.get(letters, scalars.ZERO), number)
    return found


def settle(a: Scalar) -> Scalar:
    """A step's value as it is kept: exact while readable, and otherwise with its digits proved."""
    if a.is_Rational:
        return a if scalars.bit_size(a) <= scalars.EXACT_BITS else _leave_exact_form(a)
    if type(a) is Approx:
        return a if a.digits is not None else _prove_digits(a)
    if not scalars.is_symbolic(a):
        return _settle_closed_form(a)
    if not all(isinstance(s, scalars.Coefficient) or s in UNKNOWNS.values() for s in a.free_symbols):
        return a
    terms = monomials(a)
    if len(terms) > limits.SYMBOLIC_TERMS:
        scalars.ask_for_numbers(a)
    if list(terms) == [ONE]:
        return settle(terms[ONE])
    return sympy.Add(*(scalars.as_expression(settle(factor)) * letters for letters, factor in terms.items()))


def kept_short(a: Scalar) -> Scalar:
    """Stops an exact value from growing without end, where its digits need no proof."""
    return Approx(scalars.bounds(a)) if a.is_Rational and scalars.bit_size(a) > scalars.EXACT_BITS else a


def _settle_closed_form(a: Any) -> Scalar:
    if (a.is_Mul or a.is_Pow or a.is_Add) and _holds_a_sum(a):
        a = min(sympy.expand_mul(a), a, key=_size)
    if a.is_Rational:
        return settle(a)
    short = _size(a) <= _CLOSED_FORM_PARTS and all(scalars.bit_size(n) <= 40 for n in a.atoms(sympy.Rational))
    if short and not a.has(sympy.pi):  # in a result, π would be taken for the policy
        _in_range(decimal(a))
        return a
    return _leave_exact_form(a)


def _holds_a_sum(expression: Any) -> bool:
    return expression.is_Add or any(map(_holds_a_sum, expression.args))


def _size(expression: Any) -> int:
    return 1 + sum(map(_size, expression.args))


def _leave_exact_form(a: Any) -> Approx:
    return _bounded(a, BITS.get())


@lru_cache(maxsize=64)
def _bounded(a: Any, bits: int) -> Approx:
    """Cached so that equal values stay one object, and so still cancel exactly."""
    return Approx(scalars.bounds(a), _in_range(decimal(a)))


def _prove_digits(a: Approx) -> Approx:
    digits, certain = leading_digits(a.bounds)
    if not certain:
        short = len(DECIMALS.normalize(digits).as_tuple().digits) < CERTAIN_DIGITS - 10
        raise NeedsPrecision if short else WornBounds
    if NEARLY_ONE < digits < 1:  # shown by its distance from 1, which must be certain too
        _prove_digits(scalars.sub(ONE, a))
    a.digits = _in_range(digits)
    return a


def _in_range(digits: Decimal) -> Decimal:
    if digits and digits.adjusted() > limits.NUMBER_EXPONENT:
        raise Diverged(f"a value is beyond 1e{limits.NUMBER_EXPONENT}")
    return digits

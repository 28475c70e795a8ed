"""Arithmetic on one number: SymPy's while it is exact, and between bounds once it is not."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy
from mpmath import libmp
from mpmath.libmp import libmpi

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.working.interval import (
    BITS,
    Approx,
    Bounds,
    NeedsPrecision,
    exp_bounds,
    ln_bounds,
    magnitude,
    rational_bounds,
)

# A SymPy rational, closed form or expression in symbols, or an Approx.
Scalar: TypeAlias = Any

ZERO, ONE = sympy.S.Zero, sympy.S.One
# The givens that may be left out, by key, and the symbol that each then stays.
UNKNOWNS = {"alpha": sympy.Symbol("alpha"), "gamma": sympy.Symbol("gamma"), "return": sympy.Symbol("G")}
EXACT_BITS = 240


class Diverged(InputError):
    """A value has grown past what can be reported."""


class Coefficient(sympy.Dummy):
    """An inexact number inside an expression that also holds symbols."""

    number: Approx

    def __getstate__(self) -> dict[str, Approx]:
        return {"number": self.number}


def rational(numerator: int, denominator: int) -> Scalar:
    """For a positive denominator. It is several times quicker than SymPy's operators, which check and cache."""
    common = math.gcd(numerator, denominator)
    return sympy.Rational.from_coprime_ints(numerator // common, denominator // common)


def is_symbolic(a: Scalar) -> bool:
    return not a.is_Rational and type(a) is not Approx and _holds_symbols(a)


@lru_cache(maxsize=1024)
def _holds_symbols(expression: Any) -> bool:
    return bool(expression.free_symbols)


def unknowns_in(a: Scalar) -> list[str]:
    return [key for key, symbol in UNKNOWNS.items() if symbol in a.free_symbols] if is_symbolic(a) else []


def ask_for_numbers(a: Scalar) -> None:
    """Refuse to go on with a value that holds a missing given."""
    if keys := unknowns_in(a):
        flags = listed(f"--{key}" for key in keys)
        raise MissingGiven(f"{listed(keys)}: with a symbol here the working would be unreadable. Give {flags}.")


def as_expression(a: Scalar) -> Any:
    if type(a) is not Approx:
        return a
    coefficient = Coefficient()
    coefficient.number = a
    return coefficient


def bounds(a: Scalar) -> Bounds:
    if type(a) is Approx:
        return a.bounds
    return rational_bounds(a.p, a.q, BITS.get()) if a.is_Rational else _closed_form_bounds(a, BITS.get())


@lru_cache(maxsize=1024)
def _closed_form_bounds(expression: Any, bits: int) -> Bounds:
    return bounds(evaluate(expression, {}))


def evaluate(expression: Any, values: Mapping[Any, Scalar]) -> Scalar:
    """A SymPy expression's value, as a rational or between bounds."""
    if expression.is_Rational:
        return expression
    if expression.is_Symbol:
        return expression.number if isinstance(expression, Coefficient) else values[expression]
    if expression is sympy.pi:
        return Approx((libmp.mpf_pi(BITS.get(), "f"), libmp.mpf_pi(BITS.get(), "c")))
    if expression is sympy.E:
        return exp(ONE)
    parts = [evaluate(part, values) for part in expression.args]
    if expression.is_Pow:
        base, exponent = parts
        if expression.exp.is_Integer:
            return power(base, int(exponent))
        return _root(base, exponent, BITS.get())
    if expression.is_Add or expression.is_Mul:
        return reduce(add if expression.is_Add else mul, parts)
    return FUNCTIONS[expression.func](*parts)


@lru_cache(maxsize=16)
def _root(base: Scalar, exponent: Scalar, bits: int) -> Scalar:
    """Cached, since every row of a standardised column holds the same one."""
    return exp(mul(exponent, ln(base)))


def _mixed(bounded: Callable[..., Bounds], exact: Callable[[Any, Any], Any], a: Scalar, b: Scalar) -> Scalar:
    if type(a) is type(b):
        return Approx(bounded(a.bounds, b.bounds, BITS.get()))
    if is_symbolic(b if type(a) is Approx else a):
        return exact(as_expression(a), as_expression(b))
    return Approx(bounded(bounds(a), bounds(b), BITS.get()))


def add(a: Scalar, b: Scalar) -> Scalar:
    if a is ZERO or b is ZERO:
        return b if a is ZERO else a
    if a.is_Rational and b.is_Rational:
        return rational(a.p * b.q + b.p * a.q, a.q * b.q)
    if type(a) is not Approx and type(b) is not Approx:
        return a + b
    total = _mixed(libmpi.mpi_add, operator.add, a, b)
    if a.is_Rational or b.is_Rational:
        total.offset = (b, a) if a.is_Rational else (a, b)
    return total


def sub(a: Scalar, b: Scalar) -> Scalar:
    if a is b or b is ZERO:
        return ZERO if a is b else a
    if a.is_Rational and b.is_Rational:
        return rational(a.p * b.q - b.p * a.q, a.q * b.q)
    if type(a) is Approx and a.offset and a.offset[0] is b:
        return a.offset[1]
    return _mixed(libmpi.mpi_sub, operator.sub, a, b) if type(a) is Approx or type(b) is Approx else a - b


def mul(a: Scalar, b: Scalar) -> Scalar:
    if a is ZERO or b is ONE:
        return a
    if b is ZERO or a is ONE:
        return b
    if a.is_Rational and b.is_Rational:
        return rational(a.p * b.p, a.q * b.q)
    return _mixed(libmpi.mpi_mul, operator.mul, a, b) if type(a) is Approx or type(b) is Approx else a * b


def div(a: Scalar, b: Scalar) -> Scalar:
    if b is ZERO:
        raise ZeroDivisionError
    if a is ZERO or b is ONE:
        return a
    if a.is_Rational and b.is_Rational:
        return rational(a.p * b.q, a.q * b.p) if b.p > 0 else rational(-a.p * b.q, -a.q * b.p)
    ask_for_numbers(b)
    if a is b:
        return ONE
    return _mixed(libmpi.mpi_div, operator.truediv, a, b) if type(a) is Approx or type(b) is Approx else a / b


def bit_size(rational: Any) -> int:
    return (abs(rational.p) | rational.q).bit_length()


def power(a: Scalar, n: int) -> Scalar:
    if n < 0:
        return div(ONE, power(a, -n))
    if n <= 1:
        return a if n else ONE
    if type(a) is Approx or (a.is_Rational and (bit_size(a) - 1) * n > EXACT_BITS):
        return _bounded_power(bounds(a), n, BITS.get())
    return sympy.Rational.from_coprime_ints(a.p**n, a.q**n) if a.is_Rational else a**n


@lru_cache(maxsize=1024)
def _bounded_power(base: Bounds, n: int, bits: int) -> Approx:
    return Approx(libmpi.mpi_pow_int(base, n, bits))


def exp(a: Scalar) -> Scalar:
    if a is ZERO:
        return ONE
    if type(a) is not Approx and not a.is_Rational:
        ask_for_numbers(a)
        # SymPy turns exp(c ln k) into kᶜ, which takes for ever unless c is simple.
        if a.free_symbols or all(bit_size(part) <= 8 for part in a.atoms(sympy.Rational)):
            return sympy.exp(a)
    exponent = bounds(a)
    if magnitude(exponent) > 50:
        raise Diverged("an exponent is beyond ±10¹⁵")
    return Approx(exp_bounds(exponent, BITS.get()))


def _positive_bounds(a: Scalar) -> Bounds:
    low, high = bounds(a)
    if libmp.mpf_sign(high) <= 0:
        raise ZeroDivisionError
    if libmp.mpf_sign(low) <= 0:
        raise NeedsPrecision
    return low, high


def ln(a: Scalar) -> Scalar:
    if a is ONE or is_symbolic(a):
        ask_for_numbers(a)
        return sympy.log(a)
    return Approx(ln_bounds(*_positive_bounds(a), BITS.get()))


def sqrt(a: Scalar) -> Scalar:
    ask_for_numbers(a)
    if type(a) is not Approx and a.is_negative:
        raise ZeroDivisionError
    return Approx(libmpi.mpi_sqrt(_positive_bounds(a), BITS.get())) if type(a) is Approx else sympy.sqrt(a)


FUNCTIONS: dict[Any, Callable[[Scalar], Scalar]] = {sympy.exp: exp, sympy.log: ln}

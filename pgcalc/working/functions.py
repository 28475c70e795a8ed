"""The further functions that a typed formula may use, on exact numbers, between bounds, and on symbols."""

from collections.abc import Callable
from typing import Any

import sympy
from mpmath.libmp import libmpi

from pgcalc.errors import InputError
from pgcalc.working import scalars
from pgcalc.working.arrays import Value, each
from pgcalc.working.interval import BITS, Approx, widened
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.precision import settle, sign
from pgcalc.working.scalars import ONE, ZERO, Scalar, add, div, exp, mul, sub
from pgcalc.working.terms import Changed, Term


class sigmoid(sympy.Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)


class relu(sympy.Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return step(*self.args)


class step(sympy.Function):
    """relu's slope: 1 above 0, and 0 below."""


def _sigmoid(a: Scalar) -> Scalar:
    return div(ONE, add(ONE, exp(sub(ZERO, a))))


def _step(a: Scalar) -> Scalar:
    if not (side := sign(settle(a))):
        raise InputError("relu is at its kink, 0, where it has no slope. Move θ or x off it, or state --grad-logpi.")
    return ONE if side > 0 else ZERO


def _wave(bounded: Callable[..., Any], at_zero: Scalar) -> Callable[[Scalar], Scalar]:
    return lambda a: at_zero if a is ZERO else Approx(widened(bounded(scalars.bounds(a), BITS.get()), BITS.get()))


def _also_on_symbols(symbolic: Any, numeric: Callable[[Scalar], Scalar]) -> Callable[[Scalar], Scalar]:
    def function(a: Scalar) -> Scalar:
        scalars.ask_for_numbers(a)
        return symbolic(a) if scalars.is_symbolic(a) else numeric(a)

    return function


_NUMERIC: dict[Any, Callable[[Scalar], Scalar]] = {
    sigmoid: _sigmoid,
    sympy.tanh: lambda a: sub(mul(sympy.Integer(2), _sigmoid(add(a, a))), ONE),
    relu: lambda a: a if sign(settle(a)) == 1 else ZERO,
    step: _step,
    sympy.sin: _wave(libmpi.mpi_sin, ZERO),
    sympy.cos: _wave(libmpi.mpi_cos, ONE),
}
scalars.FUNCTIONS.update({function: _also_on_symbols(function, numeric) for function, numeric in _NUMERIC.items()})
BY_NAME = {function.__name__: function for function in _NUMERIC}


class Applied(Term):
    __slots__ = ("name",)

    def __init__(self, name: str, argument: Term) -> None:
        self.parts, self.name = (argument,), name

    def evaluate(self, changed: Changed) -> Value:
        return each(scalars.FUNCTIONS[BY_NAME[self.name]], self.parts[0].evaluate(changed))

    def write(self, n: Notation) -> Ink:
        return n.function(self.name, self.parts[0].write(n))

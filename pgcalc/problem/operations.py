"""Arithmetic on typed numbers, which refuses what is undefined or would take too long."""

import operator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem.literals import Typed, shifted, too_big
from pgcalc.working.precision import decimal, monomials, sign
from pgcalc.working.scalars import ONE, ZERO, bit_size

_EXACT_BITS = limits.EXACT_DIGITS * 332 // 100  # a digit takes 3.32 bits
# SymPy looks for factors in what it takes a root or a logarithm of, so that must be shorter.
_FACTORED_BITS = 4 * (limits.NUMBER_DIGITS + limits.NUMBER_EXPONENT)


def _too_long(text: str) -> InputError:
    return InputError(
        f"{quoted(text)} is past the limit: it takes too many digits to hold exactly. Give its value as a decimal."
    )


def _logarithm(number: Any, base: Any) -> Any:
    """Rational where it can be, which SymPy does not see in log₁₀ 0.001."""
    value = sympy.log(number) / sympy.log(base)
    near = Fraction(decimal(value)).limit_denominator(12)
    if abs(near.numerator) * bit_size(base) <= _EXACT_BITS and base**near.numerator == number**near.denominator:
        return sympy.Rational(near.numerator, near.denominator)
    return value


_OPERATIONS: dict[str, Any] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow,
    "negate": operator.neg, "%": lambda a: a / 100,
    "ln": sympy.log, "log": _logarithm, "exp": sympy.exp, "sqrt": sympy.sqrt,
    "sigmoid": lambda a: 1 / (1 + sympy.exp(-a)), "tanh": lambda a: 1 - 2 / (1 + sympy.exp(2 * a)),
    "relu": lambda a: a if sign(a) == 1 else ZERO, "abs": lambda a: a * sign(a),
}  # fmt: skip


def operate(operation: str, operands: list[Typed], text: str) -> Typed:
    """One operation, refused beforehand if its result would be undefined or take too long to find."""
    values = [operand.value for operand in operands]
    if operation not in ("+", "-", "*", "negate", "%"):
        first, last = values[0], values[-1]
        if fault := _why_undefined(operation, first, last):
            raise InputError(f"{quoted(text)} {fault}.")
        _refuse_slow(operation, first, last, text)
    value = _OPERATIONS[operation](*values)
    digits = operands[0].digits
    if digits is not None and operation in ("negate", "%"):
        return Typed(value, digits.copy_negate() if operation == "negate" else shifted(digits, -2))
    if _bits(value) > _EXACT_BITS:
        raise _too_long(text)
    if not value.free_symbols and abs(decimal(value).adjusted()) > limits.NUMBER_EXPONENT:
        raise too_big(text)
    return Typed(value, None, tuple(_coefficients(operation, operands).items()) if value.free_symbols else ())


def _bits(value: Any) -> int:
    return bit_size(value) if value.is_Rational else max(map(bit_size, value.atoms(sympy.Rational)), default=2)


def _coefficients(operation: str, operands: list[Typed]) -> dict[Any, Decimal]:
    """The typed digits that this operation leaves as they were."""
    first, last = (operand.typed_digits() for operand in (operands[0], operands[-1]))
    if operation in ("negate", "-"):
        last = {letters: digits.copy_negate() for letters, digits in last.items()}
    if operation == "negate":
        return last
    if operation in ("+", "-"):
        shared = monomials(operands[0].value).keys() & monomials(operands[1].value).keys()
        return {letters: digits for letters, digits in (first | last).items() if letters not in shared}
    for typed, other in ((first, operands[-1].value), (last, operands[0].value)):
        if operation == "*" and monomials(other) == {other: ONE}:
            return {letters * other: digits for letters, digits in typed.items()}
    return {}


def _why_undefined(operation: str, first: Any, last: Any) -> str | None:
    """A function's argument is both the first operand and the last."""
    if operation not in _OPERATIONS:
        return f"takes a {operation}, which only a formula may. Give its value as a decimal"
    power_of_a_symbol = operation == "^" and first.is_Symbol and last.is_Integer and last >= 0
    if last.free_symbols or (first.free_symbols and operation != "/" and not power_of_a_symbol):
        return "can only add symbols, multiply them, and raise one to a whole power"
    if operation == "/" and not sign(last):
        return "divides by zero"
    if operation in ("ln", "log") and sign(first) != 1:
        return "takes the logarithm of a number that is not above 0"
    if operation == "sqrt" and sign(first) == -1:
        return "takes the square root of a negative number"
    if operation == "^" and not first.free_symbols:
        if not sign(first) and sign(last) != 1:
            return "raises zero to a power that is not above 0"
        if sign(first) == -1 and not last.is_Integer:
            return "raises a negative number to a fraction"
    return None


def _refuse_slow(operation: str, first: Any, last: Any, text: str) -> None:
    whole_power = operation == "^" and last.is_Integer
    if operation != "/" and not whole_power and _bits(first) > _FACTORED_BITS:
        raise _too_long(text)
    if operation not in ("^", "exp", "sigmoid", "tanh"):
        return
    base_bits = _bits(first) if operation == "^" else 2
    most = _EXACT_BITS if whole_power and first.is_Rational else _FACTORED_BITS
    if abs(decimal(last)) * max(base_bits - 1, 1) > most:
        raise _too_long(text) if operation == "^" else too_big(text)
    takes_a_root = last.has(sympy.log) or (operation == "^" and first is not sympy.E)
    if takes_a_root and any(part.q > 10**4 for part in last.atoms(sympy.Rational)):
        raise InputError(
            f"{quoted(text)} has an exponent of more than 4 places, which is the limit. Give its value as a decimal."
        )

"""Numbers as they are typed: exact values, the places that they were typed to, and bounds on their size."""

import operator
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.working.precision import decimal, monomials, sign
from pgcalc.working.scalars import ONE, ZERO, bit_size

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NO_DECIMAL_COMMA = (
    "A comma separates entries here, so write a decimal comma as a point (0.5) and leave out thousands separators."
)
# The letters that an answer may hold, and the givens that they stand for.
UNKNOWN_LETTERS = {"α": "alpha", "γ": "gamma", "G": "return"}
_EXACT_BITS = limits.EXACT_DIGITS * 332 // 100
# SymPy looks for factors in what it takes a root or a logarithm of, so that must be shorter.
_FACTORED_BITS = 4 * (limits.NUMBER_DIGITS + limits.NUMBER_EXPONENT)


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
        raise _too_big(text)
    digits = Decimal(text)
    if abs(digits.adjusted()) > limits.NUMBER_EXPONENT:
        raise _too_big(text)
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


def _too_big(text: str) -> InputError:
    size = limits.NUMBER_EXPONENT
    return InputError(
        f"{quoted(text)} is past the limit: a number may have {limits.NUMBER_DIGITS} digits, "
        f"and a size from 1e-{size} to 1e{size}."
    )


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
    if fault := _fault(operation, values, text):
        raise InputError(f"{quoted(text)} {fault}.")
    value = _OPERATIONS[operation](*values)
    digits = operands[0].digits
    if digits is not None and operation in ("negate", "%"):
        return Typed(value, digits.copy_negate() if operation == "negate" else shifted(digits, -2))
    if _bits(value) > _EXACT_BITS:
        raise _too_long(text)
    if not value.free_symbols and abs(decimal(value).adjusted()) > limits.NUMBER_EXPONENT:
        raise _too_big(text)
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


def _fault(operation: str, values: list[Any], text: str) -> str | None:
    first, last = values[0], values[-1]
    if operation in ("+", "-", "*", "negate", "%"):
        return None
    if operation not in _OPERATIONS:
        return f"takes a {operation}, which only a formula may. Give its value as a decimal"
    whole_power = operation == "^" and last.is_Integer
    if last.free_symbols or (
        first.free_symbols and operation != "/" and not (whole_power and first.is_Symbol and last >= 0)
    ):
        return "can only add symbols, multiply them, and raise one to a whole power"
    if operation == "/" and not sign(last):
        return "divides by zero"
    if operation != "/" and not whole_power and _bits(first) > _FACTORED_BITS:
        raise _too_long(text)
    if operation in ("ln", "log") and sign(first) != 1:
        return "takes the logarithm of a number that is not above 0"
    if operation == "sqrt" and sign(last) == -1:
        return "takes the square root of a negative number"
    if operation in ("^", "exp", "sigmoid", "tanh"):
        base_bits = _bits(first) if operation == "^" else 2
        most = _EXACT_BITS if whole_power and first.is_Rational else _FACTORED_BITS
        if abs(decimal(last)) * max(base_bits - 1, 1) > most:
            raise _too_long(text) if operation == "^" else _too_big(text)
        takes_a_root = last.has(sympy.log) or (operation == "^" and first is not sympy.E)
        if takes_a_root and any(part.q > 10**4 for part in last.atoms(sympy.Rational)):
            return "has an exponent of more than 4 places, which is the limit. Give its value as a decimal"
    if operation == "^" and not first.free_symbols:
        if not sign(first) and sign(last) != 1:
            return "raises zero to a power that is not above 0"
        if sign(first) == -1 and not last.is_Integer:
            return "raises a negative number to a fraction"
    return None

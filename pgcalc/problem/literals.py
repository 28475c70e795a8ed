"""Numbers as they are typed: exact values, the places that they were typed to, and bounds on their size."""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem.text import plain
from pgcalc.working.precision import decimal, monomials, sign
from pgcalc.working.scalars import ONE, bit_size

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NO_DECIMAL_COMMA = (
    "A comma separates entries here, so write a decimal comma as a point (0.5) and leave out thousands separators."
)
_MOST_BITS = 4 * (limits.NUMBER_DIGITS + limits.NUMBER_EXPONENT)

_TIMES_TEN = re.compile(
    r"(?<![\w.^/])([0-9]+\.?[0-9]*|\.[0-9]+) ?[*x] ?10 ?\^ ?(?:[({]([-+]?[0-9]+)[)}]|([-+]?[0-9]+))(?![\d.^/])"
)
_CONSTRUCTOR = re.compile(
    r"\b(?:(?:np|numpy|torch|jnp)\.)?(?:[aA]rray|tensor|[mM]atrix|(?:float|int)(?:32|64))(?=\()"
    r"|^Parameter containing:\s*"
)
_KEYWORD = re.compile(r",\s*(?:(?:dtype|device|grad_fn|requires_grad)=[^,()]*|shape=\([^()]*\))")
# NumPy wraps a long vector near column 75. Short lines in one pair of brackets are MATLAB's rows.
_WRAPPED_VECTOR = re.compile(r"\s*\[[^\[;\n]{54,}\n[^\[;]*")
# What is left of 10⁻³ or 2⁻¹³ when a PDF drops the raising.
_FLATTENED_POWER = re.compile(r"(?<![\w.^/)-])(?<![-+] )(?:10|^2(?=-\d+$))-\d+(?![\d.])")
_COMMON_SCALE = re.compile(rf"({DECIMAL}) ?\* ?\n(.*)", re.DOTALL)
_COMMA_PAIRS = re.compile(r"[\[(]?(?:[-+]?\d+(?:,\d+)?(?:, |[\])]?$))+")


class Typed(NamedTuple):
    value: Any
    # The digits as typed, if it was a plain decimal or a percentage and not an expression.
    digits: Decimal | None = None
    # In an expression such as -0.5 + 2.20αG, the digits typed in front of each product of symbols.
    coefficients: tuple[tuple[Any, Decimal], ...] = ()

    def typed_digits(self) -> dict[Any, Decimal]:
        return dict(self.coefficients) if self.digits is None else {ONE: self.digits}


def unwrapped(raw: str) -> str:
    """Text without the wrapping that a program or a sentence puts round its numbers."""
    text = re.sub(r"\s+" if _WRAPPED_VECTOR.fullmatch(raw) else r"[^\S\n]+", " ", plain(raw)).strip('"` ')
    if text[:1] + text[-1:] in ("''", "<>"):
        text = text[1:-1]
    if "..." in text:
        raise InputError(f"{quoted(raw)} leaves entries out. Give every one.")
    if flattened := _FLATTENED_POWER.search(text):
        power, difference = flattened[0].replace("-", "^-"), flattened[0].replace("-", " - ")
        raise InputError(
            f"in {quoted(raw)} a power may have lost its raising. Write {power}, or {difference} to subtract."
        )
    if re.fullmatch(r"\d{1,2}-[A-Za-z]{3}(?:-\d+)?", text):
        raise InputError(
            f"{quoted(raw)} is a date: a spreadsheet may have changed a fraction. Format its cell as text."
        )
    text = _TIMES_TEN.sub(r"\1e\2\3", _KEYWORD.sub("", _CONSTRUCTOR.sub("", text)))
    if re.search(r"(?:[\])%T]|\.\d+)\.$", text):  # the end of a sentence
        text = text[:-1]
    if scaled := _COMMON_SCALE.fullmatch(text):  # MATLAB prints a common factor on a line of its own
        return f"{scaled[1]}*[{scaled[2]}]"
    if ", " in text and re.search(r"\d,\d", text) and _COMMA_PAIRS.fullmatch(text):
        raise InputError(f"{quoted(raw)} seems to have decimal commas. {NO_DECIMAL_COMMA}")
    return text


@lru_cache(maxsize=4096)
def read_decimal(text: str) -> Typed:
    if re.match(r"-?0\d", text):
        raise InputError(f"{quoted(text)} starts with a spare 0. {NO_DECIMAL_COMMA}")
    mantissa, _, exponent = text.lower().partition("e")
    if len(mantissa) > limits.NUMBER_DIGITS or len(exponent) > 5:
        raise _too_big(text)
    digits = Decimal(text)
    if abs(digits.adjusted()) > limits.NUMBER_EXPONENT:
        raise _too_big(text)
    return Typed(sympy.Rational(*digits.as_integer_ratio()), digits)


def _too_big(text: str) -> InputError:
    size = limits.NUMBER_EXPONENT
    return InputError(
        f"{quoted(text)} is past the limit: a number may have {limits.NUMBER_DIGITS} digits, "
        f"and a size from 1e-{size} to 1e{size}."
    )


_OPERATIONS: dict[str, Any] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow,
    "negate": operator.neg, "%": lambda a: a / 100,
    "ln": sympy.log, "log": sympy.log, "exp": sympy.exp, "sqrt": sympy.sqrt,
}  # fmt: skip


def operate(operation: str, operands: list[Typed], text: str) -> Typed:
    """One operation, refused beforehand if its result would be undefined or take too long to find."""
    values = [operand.value for operand in operands]
    if fault := _fault(operation, values, text):
        raise InputError(f"{quoted(text)} {fault}.")
    value = _OPERATIONS[operation](*values)
    digits = operands[0].digits
    if digits is not None and operation in ("negate", "%"):
        negative, figures, exponent = digits.as_tuple()
        return Typed(
            value, digits.copy_negate() if operation == "negate" else Decimal((negative, figures, int(exponent) - 2))
        )
    if any(bit_size(part) > _MOST_BITS for part in value.atoms(sympy.Rational)):
        raise _too_big(text)
    if not value.free_symbols and abs(decimal(value).adjusted()) > limits.NUMBER_EXPONENT:
        raise _too_big(text)
    return Typed(value, None, tuple(_coefficients(operation, operands).items()) if value.free_symbols else ())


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
    if last.free_symbols or (
        operation == "^" and first.free_symbols and not (first.is_Symbol and last.is_Integer and last >= 0)
    ):
        return "can only add symbols, multiply them, and raise one to a whole power"
    if operation == "/" and not sign(last):
        return "divides by zero"
    if operation in ("ln", "log") and sign(last) != 1:
        return "takes the logarithm of a number that is not above 0"
    if operation == "sqrt" and sign(last) == -1:
        return "takes the square root of a negative number"
    if operation in ("^", "exp"):
        base_bits = max(map(bit_size, first.atoms(sympy.Rational)), default=2) if operation == "^" else 2
        if abs(decimal(last)) * max(base_bits - 1, 1) > _MOST_BITS:
            raise _too_big(text)
        takes_a_root = last.has(sympy.log) or (operation == "^" and first is not sympy.E)
        if takes_a_root and any(part.q > 10**4 for part in last.atoms(sympy.Rational)):
            return "has an exponent of more than 4 places, which is the limit. Give its value as a decimal"
    if operation == "^" and not first.free_symbols:
        if not sign(first) and sign(last) != 1:
            return "raises zero to a power that is not above 0"
        if sign(first) == -1 and not last.is_Integer:
            return "raises a negative number to a fraction"
    return None

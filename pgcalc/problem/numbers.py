"""Numbers, vectors and matrices, from text or from the lists of a file."""

import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem.literals import DECIMAL, NO_DECIMAL_COMMA, Typed, read_decimal
from pgcalc.problem.operations import operate
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value, is_matrix, shape
from pgcalc.working.scalars import Scalar

# Commas all have a space after them or none, since 0,5, 0,25 may hold decimal commas.
_DECIMALS = re.compile(rf"-?{DECIMAL}(?:(?:[,;]-?{DECIMAL})*+|(?:[,;] -?{DECIMAL})*+)")
_ONE_DECIMAL = re.compile(rf"-?{DECIMAL}")
_FRACTION = re.compile(rf"(-?[1-9][0-9]{{0,{limits.EXACT_DIGITS}}})(?:/([1-9][0-9]{{0,{limits.EXACT_DIGITS}}}))?")


@dataclass(frozen=True)
class Table:
    """Values by name, in the order typed."""

    names: Names
    values: tuple[Value, ...]
    # Where each value is a matrix with a row for each action, those actions.
    columns: Names | None = None

    def at(self, name: str, among: str) -> Value:
        return self.values[self.names.place(name, among)]

    def ordered(self, order: Names | None) -> "Table":
        """In the order of `order`, where that holds every name."""
        if order is None or not order.covers(self.names):
            return self
        names = Names(name for name in order if name in self.names)
        return Table(names, tuple(self.at(name, "") for name in names), self.columns)


def native(raw: Any) -> Any:
    """NumPy arrays, tensors and SymPy matrices as plain lists."""
    if hasattr(raw, "astype") and str(raw.dtype) in ("float16", "float32"):
        raw = raw.astype(str)  # as it prints; widening would make 0.9 into 0.899999976
    return raw.tolist() if hasattr(raw, "tolist") else raw


def _from_text(text: str, symbols: bool, single: bool) -> Any:
    """Plain decimals and fractions, which are nearly all input, do not need the grammar loaded."""
    if ("/" in text or len(text) > limits.NUMBER_DIGITS) and (fraction := _FRACTION.fullmatch(text)):
        # JSON output writes 1e-200 in full, so these may pass the limit on a decimal's digits.
        return operate("/", [Typed(sympy.Integer(int(part or 1))) for part in fraction.groups()], text)
    inside = text[1:-1] if text[:1] == "[" and text[-1] == "]" else text
    if text.count(",") + text.count(";") < limits.ARRAY_ENTRIES and _DECIMALS.fullmatch(inside):
        rows = [list(map(read_decimal, row.split(","))) for row in inside.replace(" ", "").split(";")]
        if len(rows) > 1:
            return rows
        return rows[0] if "," in text or inside != text else rows[0][0]
    from pgcalc.problem.evaluation import read_text

    return read_text(text, symbols, single)


def _nested_lists(raw: Any, symbols: bool, single: bool = False, depth: int = 0) -> Any:
    if type(raw) is str and len(raw) < limits.NUMBER_DIGITS and _ONE_DECIMAL.fullmatch(raw):  # most of a file
        return read_decimal(raw)
    raw = native(raw)
    if isinstance(raw, list | tuple):
        if not raw or depth > 2:
            raise InputError(f"{quoted(raw)} is not a number, a vector or a matrix.")
        if len(raw) > limits.ARRAY_ENTRIES or (
            isinstance(raw[0], list) and len(raw) * len(raw[0]) > limits.ARRAY_ENTRIES
        ):
            raise InputError(f"there are more than {limits.ARRAY_ENTRIES:,} numbers, which is the limit.")
        rows = [_nested_lists(entry, symbols, depth=depth + 1) for entry in raw]
        if any(
            isinstance(entry, str) and "," in entry and isinstance(row, list)
            for entry, row in zip(raw, rows, strict=True)
        ):
            raise InputError(f"an entry of {quoted(raw)} holds a comma. {NO_DECIMAL_COMMA}")
        return rows
    if raw is None or isinstance(raw, bool | Mapping | Set):
        raise InputError(f"{quoted(raw)} is not a number.")
    if isinstance(raw, int) and raw.bit_length() > 4 * limits.NUMBER_DIGITS:
        raise InputError(f"a number has more than {limits.NUMBER_DIGITS} digits, which is the limit.")
    # A float's str is the shortest decimal that gives it back, which is what its author typed.
    return _from_text(str(raw), symbols, single)


def read_typed(raw: Any, symbols: bool = False, single: bool = False) -> list[Any]:
    """A list of numbers, or of equal rows of them. A single row or column is a vector.

    With `symbols`, α, γ and G may stand in it. `single` says that one number is wanted, so that 2 ln 2 is a product.
    """
    found = _nested_lists(raw, symbols, single)
    while isinstance(found, list) and len(found) == 1:
        found = found[0]
    if isinstance(found, Typed):
        return [found]
    if all(isinstance(entry, Typed) for entry in found):
        return found
    if isinstance(raw, str) and ";" in raw:  # where a row of one entry is parsed as a number
        found = [[row] if isinstance(row, Typed) else row for row in found]
    if not all(isinstance(row, list) and all(isinstance(entry, Typed) for entry in row) for row in found):
        raise InputError(f"{quoted(raw)} is neither a vector nor a matrix. A matrix looks like 1,0;0,1.")
    if len(set(map(len, found))) > 1:
        raise InputError(f"the rows of {quoted(raw)} differ in length. {NO_DECIMAL_COMMA}")
    return [row[0] for row in found] if len(found[0]) == 1 else found


def _plainly_too_long(raw: Any, most: int) -> bool:
    """Counts separators, which is far quicker than reading the numbers between them."""
    if not isinstance(raw, str):
        return isinstance(raw, list | tuple) and len(raw) > most
    has_rows = ";" in raw or "\n" in raw or raw.count("[") > 1 or raw.count("(") > 1
    return (raw.count(",") or len(raw.split()) // 2) > (limits.ARRAY_ENTRIES if has_rows else most)


def read_array(raw: Any, most: int = limits.VECTOR_ENTRIES) -> Value:
    if not _plainly_too_long(raw, most):
        rows = read_typed(raw)
        array = tuple(row.value if isinstance(row, Typed) else tuple(cell.value for cell in row) for row in rows)
        if max(shape(array)) <= most and math.prod(shape(array)) <= limits.ARRAY_ENTRIES:
            return array
    raise InputError(f"the limit is {most:,} entries in a vector and {limits.ARRAY_ENTRIES:,} in a matrix.")


def read_vector(raw: Any, most: int = limits.VECTOR_ENTRIES) -> Value:
    array = read_array(raw, most)
    if is_matrix(array):
        raise InputError(f"{quoted(raw)} is a matrix, and a vector such as 1,2,3 is needed. {NO_DECIMAL_COMMA}")
    return array


def read_number(raw: Any) -> Scalar:
    found = read_typed(raw, single=True)
    if len(found) > 1:
        advice = NO_DECIMAL_COMMA if "," in str(raw) else "Leave out the spaces, or write * to multiply."
        raise InputError(f"{quoted(raw)} is {len(found)} entries, and one number is needed. {advice}")
    return found[0].value

"""A matrix step row by row: a softmax's score as (1 - π)x and -πx, and a table's update without its rows of zeros."""

import re
from copy import copy

from pgcalc.working.arrays import Value, entries, is_matrix, shape
from pgcalc.working.scalars import ONE, ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Named, Product, Quantity, Quotient, Series, Sum, Term, Typical
from pgcalc.working.vector_terms import Entry, Outer

_MOST_ROWS = 6
# A name that can stand inside a formula in every format. Any other row goes by its number.
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{0,11}")


class _Whole(Exception):
    """The formula has a part that cannot be taken apart by rows."""


def rewritten(step: Step, term: Term) -> Step:
    """The same step, shown with another formula for the same value."""
    shown = copy(step)
    shown.term = term
    return shown


def is_weight(term: Term) -> bool:
    """Whether it is 1 - π or 1ₐ - π."""
    match term:
        case Sum(parts=(first, Quantity() | Entry() | Named() as chance), negated=(False, True)):
            taken = isinstance(first, Quantity | Named | Entry) and first.symbol == "1ₐ"
            return chance.symbol.startswith("π") and (taken or (isinstance(first, Constant) and first.value is ONE))
    return False


def _has_a_row_per_action(term: Term) -> bool:
    if type(term) is Outer:
        weights = term.parts[0]
        return is_weight(weights.parts[0] if type(weights) is Quotient else weights)
    return type(term) is Quotient and _has_a_row_per_action(term.parts[0])


def _is_zero(row: Value) -> bool:
    return all(entry is ZERO for entry in row)


def moved_rows(step: Step) -> dict[str, Value] | None:
    """By name, the rows of a change to a matrix that are not all zero. None unless that leaves some out."""
    if step.before is not None or not is_matrix(step.value) or not any(map(_is_zero, step.value)):
        return None
    names = step.labels or [f"row {number}" for number in range(1, len(step.value) + 1)]
    return {name: row for name, row in zip(names, step.value, strict=True) if not _is_zero(row)}


def _sources(step: Step) -> list[Step]:
    """The scores and changes that a step is made from."""
    steps = [source for source in step.term.quantities() if isinstance(source, Step)]
    return [source for source in steps if source.before is None and shape(source.value) == shape(step.value)]


def _rows_in_use(step: Step) -> set[int]:
    """The rows that are not all zero; for new parameters, or a change of 0, those of what they come from."""
    if step.before is None and (rows := {i for i, row in enumerate(step.value) if not _is_zero(row)}):
        return rows
    return {row for source in _sources(step) for row in _rows_in_use(source)}


def _indexed(symbol: str, name: str) -> str:
    return f"({symbol})[{name}]" if " " in symbol else f"{symbol}[{name}]"


def _is_negation(term: Term) -> bool:
    return type(term) is Sum and tuple(term.negated) == (True,)


def _picked(term: Term, row: int, name: str, rank: int = 2) -> Term:
    """One row of a matrix term or, with a rank of 1, one entry of a vector term."""
    if isinstance(term, Quantity | Named):
        value = term.evaluate({})
        return Quantity("", _indexed(term.symbol, name), value[row]) if len(shape(value)) == rank else term
    if type(term) is Outer:
        weight, other = _picked(term.parts[0], row, name, 1), term.parts[1]
        if isinstance(weight, Quantity) and weight.value is ONE:
            return other
        return -(weight.parts[0] * other) if _is_negation(weight) else weight * other
    if rank == 1 and is_weight(term):
        taken, chances = (part.evaluate({}) for part in term.parts)
        chance = Quantity("", f"π({name})", chances[row])
        return 1 - chance if taken[row] is ONE else -chance
    if type(term) not in (Sum, Series, Product, Quotient, Typical):
        if len(shape(term.evaluate({}))) < rank:
            return term
        raise _Whole
    picked = copy(term)
    picked.parts = tuple([_picked(part, row, name, rank) for part in term.parts])
    if isinstance(picked, Series):
        addends = [part for part in picked.parts if not _is_zero(entries(part.evaluate({})))]
        return Series(picked.operator, addends or picked.parts[:1], _picked(picked.typical, row, name, rank))
    if isinstance(picked, Typical):
        picked.typical = _picked(picked.typical, row, name, rank)
    return picked


def by_rows(step: Step) -> list[Step]:
    """A line for each row that matters, or else the step as it is."""
    if not is_matrix(step.value) or not (step.kind.startswith("grad_") or step.kind.endswith(("_step", "_new"))):
        return [step]
    rows = sorted(_rows_in_use(step))
    some_idle = len(rows) < len(step.value) or any(_is_zero(row) for source in _sources(step) for row in source.value)
    if not 0 < len(rows) <= _MOST_ROWS or not (some_idle or _has_a_row_per_action(step.term)):
        return [step]
    named = step.labels and all(map(_PLAIN_NAME.fullmatch, step.labels))
    lines = []
    for row in rows:
        name = step.labels[row] if step.labels and named else str(row + 1)
        try:
            line = rewritten(step, _picked(step.term, row, name))
        except _Whole:
            return [step]
        line.symbol, line.value, line.labels = _indexed(step.symbol, name), step.value[row], None
        line.note = step.note if row == rows[-1] else ""
        lines.append(line)
    return lines

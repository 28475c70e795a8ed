"""One answer's value, as people write it."""

import re
from typing import Any, NamedTuple

from pgcalc.errors import InputError, about, listed, quoted
from pgcalc.marking.names import Target
from pgcalc.problem.literals import NO_DECIMAL_COMMA, Typed
from pgcalc.problem.numbers import native, read_typed
from pgcalc.problem.tables import is_table, read_table
from pgcalc.problem.text import Names, one_line, read_name
from pgcalc.working import arrays
from pgcalc.working.notation import Notation
from pgcalc.working.scalars import UNKNOWNS, is_symbolic, unknowns_in
from pgcalc.working.steps import Step

# The = of array(…, dtype=float32) or tensor(…, grad_fn=…) is part of the value.
EQUALS = re.compile(r"\s*(?:~=|:=|==|(?<!dtype|shape)(?<!device)(?<!grad_fn)(?<!requires_grad)=|[≈≃≅~]|\\approx)\s*")
_REMARK = re.compile(
    r"(?<=[\d\])%])(?:[,;]?\s+\(?(?:with|for|since|where|because|as|using|given|when|if)\s.*"
    r"|\s*\([a-z][a-z. ]{2,}\)|\s*\(\d\s?d\.?p\.?\)|\s*[<>]\s*0|\s*[✓✔∎])\.?$",
    re.IGNORECASE,
)
# Between two equals signs, a value and then a name: another answer has begun, or a remark.
_VALUE_THEN_NAME = re.compile(r"(?:[,;]|^[-−+\[(\d.,\s\])]*[\d\])]\s)\s*(?!ln|log|exp|sqrt|[αγG]$)[^\W\d][^,;]*$")
_THOUSANDS = re.compile(r"(?<![\d,])[1-9]\d{0,2},\d{3}(?!\d)")


class Answer(NamedTuple):
    name: str
    step: Step
    positions: tuple[int, ...]
    entries: tuple[Typed, ...]
    text: str

    @property
    def whole(self) -> bool:
        return len(self.positions) == len(arrays.entries(self.step.value))

    def right(self, n: Notation) -> str:
        """The true value of the part that was answered."""
        values = arrays.entries(self.step.value)
        part = self.step.value if self.whole else tuple(values[position] for position in self.positions)
        return self.step.choice or n(part if self.whole or len(part) > 1 else part[0])


def _fitted(raw: Any, target: Target) -> tuple[Typed, ...]:
    found = read_typed(raw, symbols=True, single=len(target.positions) == 1)
    size = (len(found), len(found[0])) if isinstance(found[0], list) else (len(found),)
    entries = tuple(entry for row in found for entry in row) if len(size) == 2 else tuple(found)
    if size not in (target.shape, (len(target.positions),)):
        advice = ""
        if len(entries) > len(target.positions) and re.search(r"\d,\d", str(raw)):
            advice = f" {NO_DECIMAL_COMMA}"
        elif len(entries) < len(target.positions) and target.name == target.step.id:  # a quiz's part is answered whole
            advice = f" To answer one part, name it, as {target.step.id}[{(target.step.labels or '1')[0]}]."
        sizes = arrays.describe_shape(size), arrays.describe_shape(target.shape)
        raise InputError(f"{quoted(raw)} is {sizes[0]}, but the step is {sizes[1]}.{advice}")
    return entries


def _on_a_sheet(text: str, target: Target, decimal_commas: bool) -> tuple[Typed, ...]:
    """A comma between digits is whichever of a separator and a decimal mark gives the step's shape."""
    if not re.search(r"\d,\d", text) or "." in text:
        return _fitted(text, target)
    readings = [text, re.sub(r"(?<=\d),(?=\d)", ".", text)]
    if not decimal_commas and _THOUSANDS.fullmatch(text.lstrip("-−+")) and len(target.positions) == 1:
        raise InputError(
            f"in {quoted(text)} the comma could mark decimals or thousands. Write it with a point, or with no comma."
        )
    first, second = readings[::-1] if decimal_commas else readings
    try:
        return _fitted(first, target)
    except InputError as error:
        try:
            return _fitted(second, target)
        except InputError:
            raise error from None


def _by_rows(raw: Any, target: Target) -> Any:
    """Rows or entries given by name, as in climb: [1, 2], hold: [3, 4], put in the step's own order."""
    labels = Names(target.step.labels or ())
    if not is_table(raw) or target.shape != arrays.shape(target.step.value) or not labels:
        return None
    if isinstance(raw, str) and not re.search("[:=].*[:=]", raw, re.DOTALL):
        return None
    try:
        table = read_table(raw, lambda row: [row])
    except InputError:
        return None  # a worked line, then
    if not labels.covers(table.names):
        return None
    if missing := [label for label in labels if label not in table.names]:
        part = f"{target.step.id}[{table.names[0]}]"
        raise InputError(f"{target.name}: nothing is given for {listed(missing)}. To answer one part, name it: {part}.")
    rows = [table.at(label, "")[0] for label in labels]
    if not isinstance(raw, str):
        return rows
    bare = len(target.shape) == 2 and rows[0].strip()[:1] not in "[("
    return "; ".join(rows) if bare else f"[{','.join(rows).strip()}]"


def without_remarks(text: str) -> str:
    """Without what follows the value in 0.52 (approx), or in 0.52 with γ = 0.9."""
    return _REMARK.sub("", text.strip())


def _ends_inside(working: str) -> bool:
    """Whether its last comma belongs to a vector of symbols, as in [θ₁, θ₂]."""
    tail = re.split("[,;]", re.sub(r"(?<=\w)\([^()]*\)", "", working))[-1]
    return sum(map(tail.count, ")]")) > sum(map(tail.count, "(["))


def read_answer(target: Target, raw: Any, sheet: bool = False, decimal_commas: bool = False) -> Answer:
    """In a worked line such as (0.2)(5) = 1, the last value is the answer."""
    step = target.step
    raw = _by_rows(raw, target) or native(raw)
    if isinstance(raw, str):
        *working, raw = EQUALS.split(without_remarks(raw))
        if any(
            _VALUE_THEN_NAME.search(re.sub(r"(?<=\w)\([^()]*\)", "", part)) and not _ends_inside(part)
            for part in working
        ):
            raise InputError(f"{target.name}: there seem to be two answers here. Give one value, after the last =.")
    text = one_line(str(raw))
    with about(target.name):
        if any(is_symbolic(entry) and not unknowns_in(entry) for entry in arrays.entries(step.value)):
            raise InputError("this step is a formula in p, which cannot be marked. Give --theta to make it a number.")
        if step.choice is not None:
            index = Names(step.labels or ()).place(read_name(raw), "the actions")
            return Answer(target.name, step, (0,), _fitted(f"{index}/1", target), text)
        entries = _on_a_sheet(raw, target, decimal_commas) if sheet else _fitted(raw, target)
        keys = [key for entry in entries for key in unknowns_in(entry.value)]
        if keys and not any(map(is_symbolic, arrays.entries(step.value))):
            raise InputError(
                f"{quoted(raw)} holds the symbol {UNKNOWNS[keys[0]]}, but this step works out to a number."
            )
    return Answer(target.name, step, target.positions, entries, text)

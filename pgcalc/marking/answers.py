"""Answers as people write them, on the command line or on a sheet."""

import re
from typing import Any, NamedTuple

from pgcalc.errors import InputError, about, quoted
from pgcalc.marking.names import StepNames, Target
from pgcalc.methods.work import differs, holds_symbol
from pgcalc.problem.literals import NO_DECIMAL_COMMA, Typed
from pgcalc.problem.numbers import read_array, read_typed
from pgcalc.problem.text import Names, read_name
from pgcalc.working import arrays
from pgcalc.working.notation import Notation
from pgcalc.working.scalars import UNKNOWNS, unknowns_in
from pgcalc.working.steps import Step

_EQUALS = re.compile(r"\s*(?:~=|:=|==|[=≈≃≅]|\\approx)\s*")
_BECOMES = re.compile(r"\s*(?:←|<-(?=\s)|\\leftarrow|\\gets)\s*")
_NUMBERING = re.compile(r"^(?:\d+[.)]|\(?[a-z]\)|[-*•])\s+(?=\D.*[=≈:←])")
_SECOND_ANSWER = re.compile(r"[,;]\s*[^\W\d][^\s,;()\[\]]*$")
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


def _fitted(raw: Any, target: Target, flat: bool = False) -> tuple[Typed, ...]:
    found = read_typed(raw, symbols=True)
    size = (len(found), len(found[0])) if isinstance(found[0], list) else (len(found),)
    entries = tuple(entry for row in found for entry in row) if len(size) == 2 else tuple(found)
    if (
        len(entries) != len(target.positions)
        or (size != target.shape and max(target.shape, default=1) < len(entries) and not flat)
        or (len(size) == 2 and size != target.shape)
    ):
        comma = f" {NO_DECIMAL_COMMA}" * (len(entries) > len(target.positions) and bool(re.search(r"\d,\d", str(raw))))
        raise InputError(
            f"{quoted(raw)} is {arrays.describe_shape(size)}, "
            f"but the step is {arrays.describe_shape(target.shape)}.{comma}"
        )
    return entries


def _on_a_sheet(text: str, target: Target, decimal_commas: bool) -> tuple[Typed, ...]:
    """A comma between digits is whichever of a separator and a decimal mark gives the step's shape."""
    if not re.search(r"\d,\d", text) or "." in text:
        return _fitted(text, target, flat=";" in text and decimal_commas)
    readings = [(text, False), (re.sub(r"(?<=\d),(?=\d)", ".", text), True)]
    if not decimal_commas and _THOUSANDS.fullmatch(text.lstrip("-−+")) and len(target.positions) == 1:
        raise InputError(
            f"in {quoted(text)} the comma could mark decimals or thousands. Write it with a point, or with no comma."
        )
    first, second = readings[::-1] if decimal_commas else readings
    try:
        return _fitted(first[0], target, flat=first[1])
    except InputError as error:
        try:
            return _fitted(second[0], target, flat=second[1])
        except InputError:
            raise error from None


def read_answer(target: Target, raw: Any, sheet: bool = False, decimal_commas: bool = False) -> Answer:
    """In a worked line such as (0.2)(5) = 1, the last value is the answer."""
    step = target.step
    if isinstance(raw, str):
        *working, raw = _EQUALS.split(raw.strip())
        if any(_SECOND_ANSWER.search(part) for part in working):
            raise InputError(
                f"{target.name}: there seem to be two answers here. Give each its own line, or its own --answer."
            )
    text = " ".join("".join(c if c.isprintable() else " " for c in str(raw)).split())
    with about(target.name):
        if step.choice is not None:
            index = Names(step.labels or ()).place(read_name(raw), "the actions")
            return Answer(target.name, step, (0,), _fitted(f"{index}/1", target), text)
        entries = _on_a_sheet(raw, target, decimal_commas) if sheet else _fitted(raw, target)
        if not holds_symbol(step.value) and (keys := [key for entry in entries for key in unknowns_in(entry.value)]):
            raise InputError(
                f"{quoted(raw)} holds the symbol {UNKNOWNS[keys[0]]}, but this step works out to a number."
            )
    return Answer(target.name, step, target.positions, entries, text)


def split_line(line: str) -> tuple[str, str]:
    """A name and what follows it; the name is empty for a bare value."""
    line = _BECOMES.sub("′ = ", line.strip(), count=1) if _BECOMES.search(line) else line.strip()
    name, *rest = _EQUALS.split(line, maxsplit=1)
    if ":" in name:  # "Mean: μ = …" or "factor: 5"
        label, _, after = name.partition(":")
        return (
            (after.strip(), rest[0]) if rest and re.search(r"[^\W\d]", after) else (label, rest[0] if rest else after)
        )
    return (name, rest[0]) if rest else ("", line)


def answer_from_line(names: StepNames, line: str, sheet: bool = False) -> Answer:
    name, value = split_line(line)
    return read_answer(names.find(name) if name else names.first_result(), value, sheet)


def _restates_a_given(names: StepNames, name: str, value: str) -> bool:
    key = names.given_named(name)
    if key is None or key.replace("-", "_") in names.working.steps or key == "return":
        return False
    given, text = names.working.givens[key], _EQUALS.split(value)[-1]
    if isinstance(given, str):
        return text in Names([given])
    try:
        return not isinstance(given, int) and not differs(read_array(text), given if type(given) is tuple else (given,))
    except (InputError, AttributeError):
        return False


def read_sheet(names: StepNames, text: str) -> tuple[list[Answer], list[str]]:
    """A sheet's answers, and a note for each line that holds none."""
    lines: list[tuple[int, str]] = []
    for number, raw in enumerate(text.splitlines(), 1):
        line = _NUMBERING.sub("", re.sub(r"(?:^|\s)#.*", "", raw.replace("\ufeff", "")).strip())
        open_bracket = bool(lines) and lines[-1][1].count("[") > lines[-1][1].count("]")
        if lines and line and (open_bracket or _EQUALS.match(line) or _EQUALS.fullmatch(lines[-1][1][-1])):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]}\n{line}")
        elif line:
            lines.append((number, line))
    answers, notes = [], []
    for number, line in lines:
        name, value = split_line(line)
        heading = not name and bool(re.search(r"[^\W\d]{4}", line)) and len(lines) > 1
        if heading or (name and (not value.strip() or name.casefold() in ("name", "student", "date"))):
            notes.append(f"Line {number}, {quoted(line)}, holds no answer.")
        elif not (name and _restates_a_given(names, name, value)):
            with about(f"line {number}"):
                answers.append(answer_from_line(names, line, sheet=True))
    if not answers:
        raise InputError("it holds no answers. Write one on each line, such as mu = -0.5.")
    return answers, notes

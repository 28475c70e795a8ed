"""An answer given as NAME=VALUE: which words name a step, and which value is the answer."""

import re
from typing import Any

from pgcalc.errors import InputError, about
from pgcalc.marking.answers import EQUALS, Answer, read_answer, without_remarks
from pgcalc.marking.names import StepNames
from pgcalc.problem.numbers import read_typed

_BECOMES = re.compile(r"\s*(?:←|<-(?=\s)|\\leftarrow|\\gets)\s*")
_OPENING = re.compile(r"^(?:(?:\d+[.)]|\(?[a-z]\)|[-*•]|so|hence|thus|therefore|then)\s+|[∴⇒]\s*)+(?=\D.*[=≈:←])", re.I)
# A comma or an "and", and then a name with its own equals sign.
_NEXT_ANSWER = re.compile(
    r"(?:[,;]\s*(?:(?:and|so)\s)?|\s(?:and|so|then|hence|thus)\s)\s*(?=[^\W\d]|∇)(?=(?:[^=≈,;()\[\]]|\([^()]*\)|\[[^\[\]]*\])+[=≈←])"
)


def _clauses(line: str) -> list[str]:
    """The separate answers in a line such as V(s) = 0.2, V(s′) = 0.8."""
    starts, ends = [0], []
    for found in _NEXT_ANSWER.finditer(line):
        before = line[starts[-1] : found.start()]
        if EQUALS.search(before) and sum(map(before.count, "([")) == sum(map(before.count, ")]")):
            ends.append(found.start())
            starts.append(found.end())
    return [line[start:end] for start, end in zip(starts, [*ends, len(line)], strict=True)]


def _name_and_value(clause: str) -> tuple[str, str]:
    """The name is empty for a bare value."""
    name, *rest = EQUALS.split(_BECOMES.sub("′ = ", _OPENING.sub("", clause.strip()), count=1), maxsplit=1)
    if ":" not in name:
        return (name, rest[0]) if rest else ("", name)
    label, _, after = name.partition(":")  # "Mean: μ = …" or "factor: 5"
    if rest and re.search(r"[^\W\d]", after):
        return after.strip(), rest[0]
    return label, rest[0] if rest else after


def named_answers(names: StepNames, name: str, value: Any) -> list[Answer]:
    """One answer or, for a name such as G with a value for each time step, one for each."""
    if name in ("θ", "w") and isinstance(value, str) and EQUALS.search(value):  # θ = θ + … = …
        name += "′"
    if name and (series := names.series(name)):
        with about(name):
            entries = read_typed(EQUALS.split(value)[-1] if isinstance(value, str) else value, symbols=True)
        if len(entries) == len(series) and not isinstance(entries[0], list):
            texts = [str(entry.value if entry.digits is None else entry.digits) for entry in entries]
            return [read_answer(target, text) for target, text in zip(series, texts, strict=True)]
        if len(entries) > 1 and not isinstance(entries[0], list):
            raise InputError(f"{name} has {len(entries):,} entries, but there are {len(series):,} steps.")
    return [read_answer(names.find(name) if name else names.first_result(), value)]


def answers_in(names: StepNames, line: str) -> list[Answer]:
    pairs = map(_name_and_value, _clauses(without_remarks(line)))
    return [answer for name, value in pairs for answer in named_answers(names, name, value)]

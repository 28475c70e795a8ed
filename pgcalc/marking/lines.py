"""Answer lines and sheets: which words name a step, which are working or remarks, and which value is the answer."""

import re
from typing import Any

from pgcalc.errors import InputError, about, quoted
from pgcalc.marking.answers import EQUALS, Answer, read_answer, without_remarks
from pgcalc.marking.names import StepNames
from pgcalc.problem.numbers import read_array, read_typed
from pgcalc.problem.text import Names

_BECOMES = re.compile(r"\s*(?:←|<-(?=\s)|\\leftarrow|\\gets)\s*")
_OPENING = re.compile(r"^(?:(?:\d+[.)]|\(?[a-z]\)|[-*•]|so|hence|thus|therefore|then)\s+|[∴⇒]\s*)+(?=\D.*[=≈:←])", re.I)
# A comma or an "and", and then a name with its own equals sign.
_NEXT_ANSWER = re.compile(
    r"(?:[,;]\s*(?:(?:and|so)\s)?|\s(?:and|so|then|hence|thus)\s)\s*(?=[^\W\d]|∇)(?=(?:[^=≈,;()\[\]]|\([^()]*\)|\[[^\[\]]*\])+[=≈←])"
)
_NO_EQUALS = re.compile(r"(\S*[^\W\d].*?)\s+(?:is\s+)?([-−+\[(.\d].*)", re.DOTALL)
_NOT_ANSWERS = ("name", "student", "date")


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


def named_answers(names: StepNames, name: str, value: Any, sheet: bool = False) -> list[Answer]:
    """One answer or, for a name such as G with a value for each time step, one for each."""
    if name in ("θ", "w") and isinstance(value, str) and EQUALS.search(value):  # θ = θ + … = …
        name += "′"
    if name and (series := names.series(name)):
        with about(name):
            entries = read_typed(EQUALS.split(value)[-1] if isinstance(value, str) else value, symbols=True)
        if len(entries) == len(series) and not isinstance(entries[0], list):
            texts = [str(entry.value if entry.digits is None else entry.digits) for entry in entries]
            return [read_answer(target, text) for target, text in zip(series, texts, strict=True)]
    return [read_answer(names.find(name) if name else names.first_result(), value, sheet)]


def answers_in(names: StepNames, line: str) -> list[Answer]:
    pairs = map(_name_and_value, _clauses(without_remarks(line)))
    return [answer for name, value in pairs for answer in named_answers(names, name, value)]


def _restates_a_given(names: StepNames, name: str, value: str) -> bool:
    key = names.given_named(name)
    if key is None or key.replace("-", "_") in names.working.steps or key == "return":
        return False
    given, text = names.working.givens[key], EQUALS.split(value)[-1]
    if isinstance(given, str):
        return text in Names([given])
    try:
        return not isinstance(given, int) and read_array(text) == (given if type(given) is tuple else (given,))
    except (InputError, AttributeError):
        return False


def _whole_lines(text: str) -> list[tuple[int, str]]:
    """Numbered lines without their comments, each joined to those that continue it."""
    lines: list[tuple[int, str]] = []
    for number, raw in enumerate(text.replace("\ufeff", "").splitlines(), 1):
        line = re.sub(r"(?:^|\s)#.*", "", raw).strip()
        last = lines[-1][1] if lines else ""
        if line and last and (last.count("[") > last.count("]") or EQUALS.match(line) or EQUALS.fullmatch(last[-1])):
            lines[-1] = (lines[-1][0], f"{last}\n{line}")
        elif line and not line.startswith("```"):
            lines.append((number, line))
    return lines


def _is_heading(names: StepNames, line: str) -> bool:
    """Words that may be passed over. A step's name with a value is never one, however it is put."""
    words = re.findall(r"[^\W\d][\w'′]*", line)
    has_value = re.search(r"\d\.\d|\[|[-−]\d|\d\W*$", line)
    return any(len(word) > 3 for word in words) and not (has_value and any(map(names.knows, words)))


def read_sheet(names: StepNames, text: str) -> tuple[list[Answer], list[str]]:
    """A sheet's answers, and a note for each line that holds none."""
    lines = _whole_lines(text)
    answers, notes = [], []
    for number, line in lines:
        for name, value in map(_name_and_value, _clauses(without_remarks(line))):
            if not name and (spaced := _NO_EQUALS.fullmatch(value)) and names.knows(spaced[1]):
                name, value = spaced.groups()
            heading = not name and len(lines) > 1 and _is_heading(names, value)
            if heading or (name and (not value.strip() or name.casefold() in _NOT_ANSWERS)):
                notes.append(f"Line {number}, {quoted(line)}, holds no answer.")
            elif not (name and _restates_a_given(names, name, value)):
                with about(f"line {number}"):
                    answers += named_answers(names, name, value, sheet=True)
    if not answers:
        raise InputError("it holds no answers. Write one on each line, such as mu = -0.5.")
    return answers, notes

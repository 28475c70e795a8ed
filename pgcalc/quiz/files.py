"""A quiz file: questions with stories, parts and marks, whose numbers may vary."""

import re
from collections.abc import Mapping
from fractions import Fraction
from string import ascii_lowercase
from typing import Any, NamedTuple

from pgcalc.errors import InputError, about, did_you_mean, listed, quoted
from pgcalc.marking.rules import Rules
from pgcalc.problem.text import one_line
from pgcalc.quiz.numbers import PLACEHOLDER, Choices, filled, read_choices, read_fraction
from pgcalc.quiz.stories import pieces

MOST_QUESTIONS, MOST_TEXT = 100, 5_000
_QUIZ_KEYS = ("title", "instructions", "follow-through", "places", "tolerance", "vary", "question")
_QUESTION_KEYS = ("title", "story", "parts", "keep", "places", "tolerance")
_PART_KEYS = ("ask", "marks", "text", "column", "places", "tolerance")


class Part(NamedTuple):
    label: str
    ask: str
    marks: Fraction
    text: str = ""
    column: str = ""
    rules: Rules = Rules()


class Question(NamedTuple):
    number: int
    title: str
    story: str
    givens: dict[str, Any]  # unread, since they may hold {{names}}
    parts: list[Part]
    keep: dict[str, tuple[Fraction, Fraction]]
    varied: tuple[str, ...]


class Quiz(NamedTuple):
    title: str
    instructions: str
    follow_through: Fraction
    vary: dict[str, Choices]
    questions: list[Question]

    @property
    def parts(self) -> list[Part]:
        return [part for question in self.questions for part in question.parts]

    @property
    def rules(self) -> Rules:
        """The standard that every part shares, or else the usual one."""
        shared = {part.rules for part in self.parts}
        return shared.pop() if len(shared) == 1 else Rules()

    @property
    def total(self) -> Fraction:
        return sum((part.marks for part in self.parts), Fraction())


def read_quiz(document: Mapping[str, Any], standard: Rules | None = None) -> Quiz:
    """A `standard` from the command line stands in place of any in the file."""
    table = _table(document, _QUIZ_KEYS)
    with about("follow-through"):
        share = read_fraction(table.get("follow-through", 1))
        if not 0 <= share <= 1:
            raise InputError('give a share from "0%" to "100%".')
    vary = {}
    with about("vary"):
        for name, raw in _mapping(table.get("vary", {})).items():
            if not PLACEHOLDER.fullmatch(f"{{{{{name}}}}}"):
                raise InputError(f"{quoted(name)} is not a name of letters, digits and _.")
            with about(name):
                vary[name] = read_choices(raw)
    listing = table.get("question")
    if not isinstance(listing, list) or not 0 < len(listing) <= MOST_QUESTIONS:
        raise InputError(f"a quiz has 1 to {MOST_QUESTIONS} questions, each under a line [[question]].")
    questions = []
    for number, raw in enumerate(listing, 1):
        with about(f"question {number}"):
            question = _question(number, raw, vary, stated_rules(table) or Rules())
        if standard:
            question.parts[:] = [part._replace(rules=standard) for part in question.parts]
        questions.append(question)
    title, instructions = _text(table, "title"), _text(table, "instructions")
    for key, text in (("title", title), ("instructions", instructions)):
        with about(key):
            pieces(filled(text, dict.fromkeys(_varied(text, vary), "1")))
    used = {*_varied([title, instructions], vary), *(name for question in questions for name in question.varied)}
    return Quiz(title or "Quiz", instructions, share, {name: vary[name] for name in vary if name in used}, questions)


def _question(number: int, raw: Any, vary: dict[str, Choices], rules: Rules) -> Question:
    table = _table(raw)
    listing = table.get("parts")
    if not isinstance(listing, list) or not 0 < len(listing) <= len(ascii_lowercase):
        raise InputError('it needs 1 to 26 parts, as parts = [{ ask = "theta_new", marks = 2 }].')
    parts = []
    for letter, entry in zip(ascii_lowercase, listing, strict=False):
        with about(f"part {number}{letter}"):
            parts.append(_part(f"{number}{letter}", _table(entry, _PART_KEYS), stated_rules(table) or rules))
    with about("keep"):
        keep = {id: _bounds(id, pair) for id, pair in _mapping(table.get("keep", {})).items()}
    givens = {key: value for key, value in table.items() if key not in _QUESTION_KEYS}
    return Question(number, _text(table, "title"), _text(table, "story"), givens, parts, keep, _varied(table, vary))


def _part(label: str, table: dict[str, Any], rules: Rules) -> Part:
    if missing := [key for key in ("ask", "marks") if key not in table]:
        raise InputError(f"it needs {listed(missing)}.")
    with about("marks"):
        marks = read_fraction(table["marks"])
        if not 0 <= marks <= 1000:
            raise InputError(f"{quoted(table['marks'])} is not from 0 to 1,000.")
    ask, text, column = (_text(table, key) for key in ("ask", "text", "column"))
    return Part(label, ask, marks, text, column, stated_rules(table) or rules)


def _bounds(id: str, pair: Any) -> tuple[Fraction, Fraction]:
    with about(quoted(id)):
        if not isinstance(pair, list) or len(pair) != 2 or read_fraction(pair[0]) > read_fraction(pair[1]):
            raise InputError("give the least and then the most that it may be, as [-1, 1].")
    return read_fraction(pair[0]), read_fraction(pair[1])


def stated_rules(table: Mapping[str, Any]) -> Rules | None:
    return Rules.read(table.get("places"), table.get("tolerance")) if table.keys() & {"places", "tolerance"} else None


def _varied(value: Any, vary: dict[str, Choices]) -> tuple[str, ...]:
    """The names that stand anywhere within a value."""
    if isinstance(value, Mapping | list):
        inside = value.values() if isinstance(value, Mapping) else value
        return tuple(dict.fromkeys(name for entry in inside for name in _varied(entry, vary)))
    names = PLACEHOLDER.findall(value) if isinstance(value, str) else []
    if unknown := [name for name in names if name not in vary]:
        raise InputError(f"{{{{{unknown[0]}}}}} is not in [vary].{did_you_mean(unknown[0], vary)}")
    return tuple(names)


def _mapping(raw: Any) -> Mapping[str, Any]:
    if not isinstance(raw, Mapping):
        raise InputError(f"{quoted(raw)} is not a table of key = value.")
    return raw


def _table(raw: Any, known: tuple[str, ...] = ()) -> dict[str, Any]:
    table = {re.sub("[_ ]", "-", key.strip().casefold()): value for key, value in _mapping(raw).items()}
    if len(table) < len(raw):
        raise InputError("a key is given twice, under two spellings.")
    if unknown := [key for key in table if known and key not in known]:
        raise InputError(f"{quoted(unknown[0])} is not one of {listed(known)}.{did_you_mean(unknown[0], known)}")
    return table


def _text(table: dict[str, Any], key: str) -> str:
    """A blank line parts paragraphs."""
    raw = table.get(key, "")
    if not isinstance(raw, str) or len(raw) > MOST_TEXT:
        raise InputError(f"{key}: give text in quotes, of up to {MOST_TEXT:,} characters.")
    if re.search(r"\t(?:heta|au|imes|op|ext|o\b)|\x08(?:eta|ar)|\x0crac|\nabla|\r(?:ho|ight)", raw):
        raise InputError(f"{key}: between double quotes a backslash is an escape. Put this text in single quotes.")
    return "\n".join(filter(None, map(one_line, re.split(r"\n\s*\n", raw))))

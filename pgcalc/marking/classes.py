"""A class's answers, as a spreadsheet saves them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pgcalc import cores
from pgcalc.errors import InputError, listed, quoted
from pgcalc.marking.marker import Marker, Marks
from pgcalc.marking.names import Target
from pgcalc.marking.register import Person, Register, letters

NOBODYS_ROW = "Row {} has no name and no readable answer, so it is skipped."
_WORTH_SHARING = 200
# Gradebooks use these words for something else, so here they do not name a step.
_GRADEBOOK_HEADERS = ("score", "step", "change", "id", "value")
_QUESTION = re.compile(r"^(?:Q(?:uestion)? ?(\d+)(?: ?\([a-z]\)|[a-z])?|(\d+)(?: ?\([a-z]\)|[a-z]))[.:)]?\s+", re.I)
_TRIMMINGS = re.compile(r"^\d+[.)]\s+|\s*[(\[]\d+ ?(?:marks?|pts?|points?)[)\]]$", re.I)


class Student(NamedTuple):
    name: str
    row: int
    marks: Marks
    unreadable: dict[str, str]

    @property
    def passed(self) -> bool:
        return bool(self.marks.marks) and self.marks.passed and not self.unreadable

    @property
    def slips(self) -> list[str]:
        return list(dict.fromkeys(slip for mark in self.marks.marks for slip in mark.slips))

    def verdict(self, name: str) -> str:
        given = (mark.verdict for mark in self.marks.marks if mark.answer.name == name)
        return "unreadable" if name in self.unreadable else next(given, "unanswered")


class MarkedClass(NamedTuple):
    columns: list[str]
    students: list[Student]
    notes: list[str]

    def warnings(self) -> list[str]:
        unreadable = [
            f"{s.name} (row {s.row}): {fault}" for s in self.students for fault in dict.fromkeys(s.unreadable.values())
        ]
        return self.notes + unreadable


def _columns(marker: Marker, register: Register) -> tuple[dict[int, Target], list[str]]:
    columns: dict[int, Target] = {}
    skipped = []
    for place, cell in enumerate(register.header):
        if not cell or place in register.identifying:
            continue
        if letters(cell) not in _GRADEBOOK_HEADERS:
            with suppress(InputError):
                columns[place] = marker.names.find(_TRIMMINGS.sub("", _QUESTION.sub("", cell)))
        if place not in columns:
            skipped.append(quoted(cell))
    ids = listed(marker.working.steps, "or", most=16)
    names = [target.name for target in columns.values()]
    if not names:
        raise InputError(f"no column names a step of this problem. Head each with a step's id: {ids}.")
    _refuse_several_questions([register.header[place] for place in columns])
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns both mean {repeated[0]}. Keep one of them.")
    ignored = f"Not marked: {listed(skipped)}. To mark a column, head it with a step's id: {ids}."
    return columns, [ignored] if skipped else []


def _refuse_several_questions(headings: list[str]) -> None:
    by_question = {found[1] or found[2]: heading for heading in headings if (found := _QUESTION.match(heading))}
    if len(by_question) > 1:
        raise InputError(
            f"the columns {listed(map(quoted, by_question.values()))} belong to different questions, and there is one "
            "problem. Keep one question's columns; or, if all are of this problem, take the numbers off their headings."
        )


def _with_steps(student: Student, steps: Mapping[str, Any]) -> Student:
    marks = [mark._replace(answer=mark.answer._replace(step=steps[mark.answer.name])) for mark in student.marks.marks]
    return student._replace(marks=student.marks._replace(marks=marks))


def _mark_row(marker: Marker, register: Register, columns: dict[int, Target], person: Person) -> Student | None:
    """Its answers come without their steps, since a worker would send the whole working back with each."""
    answers, unreadable = [], {}
    for place, target in columns.items():
        try:
            if answer := register.answer(person, place, target):
                answers.append(answer)
        except InputError as error:
            unreadable[target.name] = str(error)
    if not (answers or person.name or person.overflows):
        return None
    student = Student(person.name or f"(row {person.row})", person.row, marker.mark(answers), unreadable)
    return _with_steps(student, dict.fromkeys(answer.name for answer in answers))


def mark_class(marker: Marker, register: Register, progress: Callable[[int, int], None] | None = None) -> MarkedClass:
    columns, notes = _columns(marker, register)
    notes += register.notes
    students, people, steps = [], register.people, {target.name: target.step for target in columns.values()}
    sharing = cores.usable() if len(people) >= _WORTH_SHARING else 1
    marked = cores.in_order(
        partial(_mark_row, marker, register._replace(people=[]), columns), people, sharing, at_once=25
    )
    for done, (person, student) in enumerate(zip(people, marked, strict=True), 1):
        if student:
            students.append(_with_steps(student, steps))
        else:
            notes.append(NOBODYS_ROW.format(person.row))
        if progress:
            progress(done, len(people))
    if not students:
        raise InputError("it has a header but no students.")
    if repeated := [name for name, count in Counter(student.name for student in students).items() if count > 1]:
        notes.append(f"More than one row is named {listed(repeated, 'or')}. Each row is marked and counted.")
    return MarkedClass([target.name for target in columns.values()], students, notes)

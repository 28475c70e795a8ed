"""A class's answers, as a spreadsheet saves them."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pgcalc.errors import InputError, listed, quoted
from pgcalc.marking.marker import Marker, Marks
from pgcalc.marking.names import Target
from pgcalc.marking.register import Register, letters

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


def mark_class(marker: Marker, register: Register, progress: Callable[[int, int], None] | None = None) -> MarkedClass:
    columns, notes = _columns(marker, register)
    notes += register.notes
    students = []
    for done, person in enumerate(register.people, 1):
        answers, unreadable = [], {}
        for place, target in columns.items():
            try:
                if answer := register.answer(person, place, target):
                    answers.append(answer)
            except InputError as error:
                unreadable[target.name] = str(error)
        if answers or person.name or person.overflows:
            students.append(Student(person.name or f"(row {person.row})", person.row, marker.mark(answers), unreadable))
        else:
            notes.append(f"Row {person.row} has no name and no readable answer, so it is skipped.")
        if progress:
            progress(done, len(register.people))
    if not students:
        raise InputError("it has a header but no students.")
    if repeated := [name for name, count in Counter(student.name for student in students).items() if count > 1]:
        notes.append(f"More than one row is named {listed(repeated, 'or')}. Each row is marked and counted.")
    return MarkedClass([target.name for target in columns.values()], students, notes)

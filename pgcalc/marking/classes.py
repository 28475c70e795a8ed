"""A class's answers, as a spreadsheet saves them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pgcalc.errors import InputError, did_you_mean, listed, quoted
from pgcalc.marking.answers import Answer, read_answer
from pgcalc.marking.marker import Marker, Marks
from pgcalc.marking.names import Target

# Headers that can name the students, best first.
_STUDENT_HEADERS = ("student", "studentname", "students", "name", "fullname", "studentid", "id")
_HEADER_WITHIN = 30
_BLANKS = ("", "-", "–", "—", "n/a", "na")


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


def _student_column(row: list[str]) -> int | None:
    headers = [re.sub(r"[\W_]", "", cell).casefold() for cell in row]
    return next((headers.index(name) for name in _STUDENT_HEADERS if name in headers), None)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=False)
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}.") from None


def find_header(text: str) -> tuple[str, int] | None:
    """The delimiter and the row of the header: the first row with a student column and something beside it."""
    found = []
    for delimiter in ",;\t|":
        for number, row in zip(range(1, _HEADER_WITHIN), _rows(text[:50_000], delimiter), strict=False):
            if sum(map(bool, map(str.strip, row))) > 1 and _student_column(row) is not None:
                found.append((number, -len(row), delimiter))
                break
    return (min(found)[2], min(found)[0]) if found else None


def _columns(marker: Marker, header: list[str], student: int) -> tuple[dict[int, Target], list[str]]:
    columns: dict[int, Target] = {}
    ignored = []
    for place, cell in enumerate(header):
        if place == student or not cell.strip():
            continue
        # Gradebooks use these words for something else, so here only the step's own id will do.
        if cell.strip().casefold() not in ("score", "step", "change", "id", "value"):
            with suppress(InputError):
                columns[place] = marker.names.find(cell)
        if place not in columns:
            ignored.append(
                f"The column {quoted(cell)} names no one step, "
                f"so it was not marked.{did_you_mean(cell, list(marker.working.steps)[:500])}"
            )
    names = [target.name for target in columns.values()]
    if not names:
        raise InputError(
            f"no column names a step of this problem. The steps are {listed(marker.working.steps, most=16)}."
        )
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns both mean {repeated[0]}. Keep one of them.")
    return columns, ignored


def mark_class(marker: Marker, text: str, progress: Callable[[int, int], None] | None = None) -> MarkedClass:
    found = find_header(text)
    if found is None:
        raise InputError('it has no header row with a "student" column beside the steps\' columns.')
    delimiter, header_row = found
    rows = list(_rows(text, delimiter))
    header = rows[header_row - 1]
    student = _student_column(header) or 0
    columns, notes = _columns(marker, header, student)
    width = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    students = []
    answers: list[Answer]
    for number, row in enumerate(rows[header_row:], header_row + 1):
        cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        if not any(cells) or row == header:
            continue
        if (
            "\n" in "".join(cells)
            and max(cell.count(delimiter) for cell in cells if "\n" in cell) >= width - 1 > 0
            and len(row) < width
        ):
            raise InputError(
                f"row {number} opens a quotation mark that is never closed, which swallows the rows below it."
            )
        name = " ".join("".join(c if c.isprintable() else " " for c in cells[student]).split()) or f"(row {number})"
        if any(cells[width:]):
            fault = f'the row has more cells than the header. Put a vector in quotes, as "1{delimiter}2".'
            answers, unreadable = [], {target.name: fault for target in columns.values()}
        else:
            answers, unreadable = _read_row(cells, columns, decimal_commas=delimiter == ";")
        students.append(Student(name, number, marker.mark(answers), unreadable))
        if progress:
            progress(number, len(rows))
    if not students:
        raise InputError("it has a header but no students.")
    return MarkedClass([target.name for target in columns.values()], students, notes)


def _read_row(
    cells: list[str], columns: dict[int, Target], decimal_commas: bool
) -> tuple[list[Answer], dict[str, str]]:
    answers, unreadable = [], {}
    for place, target in columns.items():
        if cells[place].casefold() not in _BLANKS:
            try:
                answers.append(
                    read_answer(target, cells[place].removeprefix("'"), sheet=True, decimal_commas=decimal_commas)
                )
            except InputError as error:
                unreadable[target.name] = str(error)
    return answers, unreadable

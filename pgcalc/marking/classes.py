"""A class's answers, as a spreadsheet saves them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pgcalc.errors import InputError, listed, quoted
from pgcalc.marking.answers import Answer, read_answer
from pgcalc.marking.marker import Marker, Marks
from pgcalc.marking.names import Target
from pgcalc.problem.text import one_line

# Headers that can name the students, best first.
_STUDENT_HEADERS = (
    "student", "studentname", "students", "name", "fullname", "yourname", "firstname", "studentid", "studentnumber",
    "idnumber", "id", "rollno", "rollnumber", "username", "emailaddress", "email",
)  # fmt: skip
_SURNAMES = ("lastname", "surname")
# Gradebooks use these words for something else, so here they do not name a step.
_GRADEBOOK_HEADERS = ("score", "step", "change", "id", "value")
_SUMMARY_ROWS = ("total", "totals", "average", "mean", "median", "classaverage", "pointspossible")
_HEADER_TRIMMINGS = re.compile(r"^(?:Q\d+[a-z]?[.:)]?|\d+[.)])\s+|\s*[(\[]\d+ ?(?:marks?|pts?|points?)[)\]]$", re.I)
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
        return list(dict.fromkeys(slip for mark in self.marks.marks for slip in mark.likely_slips))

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


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def _name_columns(row: list[str]) -> list[int]:
    headers = list(map(_letters, row))
    first = next((name for name in _STUDENT_HEADERS if name in headers), None)
    parts = [first, *_SURNAMES] if first in ("firstname", "name") else [first]
    return [headers.index(part) for part in parts if part in headers]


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
            if sum(map(bool, map(str.strip, row))) > 1 and _name_columns(row):
                found.append((number, -len(row), delimiter))
                break
    return (min(found)[2], min(found)[0]) if found else None


def _columns(marker: Marker, header: list[str]) -> tuple[dict[int, Target], list[str]]:
    columns: dict[int, Target] = {}
    skipped = []
    for place, cell in enumerate(header):
        if not cell.strip() or place in _name_columns(header):
            continue
        if _letters(cell) not in _GRADEBOOK_HEADERS:
            with suppress(InputError):
                columns[place] = marker.names.find(_HEADER_TRIMMINGS.sub("", cell.strip()))
        if place not in columns:
            skipped.append(quoted(cell))
    ids = listed(marker.working.steps, "or", most=16)
    ignored = [f"Not marked: {listed(skipped)}. To mark a column, head it with a step's id: {ids}."] * bool(skipped)
    names = [target.name for target in columns.values()]
    if not names:
        raise InputError(f"no column names a step of this problem. Head each with a step's id: {ids}.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns both mean {repeated[0]}. Keep one of them.")
    return columns, ignored


def mark_class(marker: Marker, text: str, progress: Callable[[int, int], None] | None = None) -> MarkedClass:
    found = find_header(text)
    if found is None:
        raise InputError('it has no header row with a "student" column. Give the column of names that heading.')
    delimiter, header_row = found
    rows = list(_rows(text, delimiter))
    header = rows[header_row - 1]
    (columns, notes), name_columns = _columns(marker, header), _name_columns(header)
    width = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    overflow = f'the row has more cells than the header. Put a vector in quotes, as "1{delimiter}2".'
    students = []
    for number, row in enumerate(rows[header_row:], header_row + 1):
        cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        if not any(cells) or row == header or cells[0].startswith("```"):
            continue
        if len(row) < width and "\n" in row[-1].strip() and row[-1].count(delimiter) >= width - 1:
            raise InputError(f"row {number} opens a quotation mark that is never closed, and swallows the rows below.")
        name = one_line(" ".join(cells[place] for place in name_columns)) or f"(row {number})"
        if _letters(name) in _SUMMARY_ROWS:
            notes.append(f"Row {number}, {quoted(name)}, is taken as a summary and not as a student.")
        elif any(cells[width:]):
            students.append(Student(name, number, marker.mark([]), {each.name: overflow for each in columns.values()}))
        else:
            answers, unreadable = _read_row(cells, columns, decimal_commas=delimiter == ";")
            if answers or any(cells[place] for place in name_columns):
                students.append(Student(name, number, marker.mark(answers), unreadable))
            else:
                notes.append(f"Row {number} has no name and no readable answer, so it is skipped.")
        if progress:
            progress(number, len(rows))
    if not students:
        raise InputError("it has a header but no students.")
    if repeated := [name for name, count in Counter(student.name for student in students).items() if count > 1]:
        notes.append(f"More than one row is named {listed(repeated, 'or')}. Each row is marked and counted.")
    return MarkedClass([target.name for target in columns.values()], students, notes)


def _read_row(
    cells: list[str], columns: dict[int, Target], decimal_commas: bool
) -> tuple[list[Answer], dict[str, str]]:
    answers, unreadable = [], {}
    for place, target in columns.items():
        if re.fullmatch(r"\(\d+(?:\.\d+)?\)", cells[place]):
            unreadable[target.name] = f"{target.name}: {cells[place]} may be a spreadsheet's way to write a negative."
        elif cells[place].casefold() not in _BLANKS:
            try:
                answers.append(
                    read_answer(target, cells[place].removeprefix("'"), sheet=True, decimal_commas=decimal_commas)
                )
            except InputError as error:
                unreadable[target.name] = str(error)
    return answers, unreadable

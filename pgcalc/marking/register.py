"""A spreadsheet with a row for each student: where its header is, and who each row is."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.marking.answers import Answer, read_answer
from pgcalc.marking.names import Target
from pgcalc.marking.spreadsheets import csv_rows, is_workbook, unguarded, workbook_rows
from pgcalc.problem.files import decoded
from pgcalc.problem.text import one_line

# The headings of columns that say who a student is, by what they hold. A student goes by the first that is filled.
_IDENTIFIERS = {
    heading: kind
    for kind, headings in {
        "name": "student studentname students name fullname yourname",
        "first": "firstname givenname forename",
        "last": "lastname surname familyname",
        "id": "studentid studentnumber studentno idnumber sisid sisuserid id rollno rollnumber username sisloginid",
        "email": "emailaddress email youremail",
    }.items()
    for heading in headings.split()
}
_SUMMARY = re.compile(
    r"(?:overall|group|class|course|section|grand|cohort)*"
    r"(?:totals?|averages?|avg|mean|median|minimum|maximum|standarddeviation|stdd?ev|pointspossible)"
    r"(?:scores?|marks?|grades?)?"
)
_HEADER_WITHIN = 30
_BLANKS = ("", "-", "–", "—", "n/a", "na")


class Person(NamedTuple):
    row: int
    name: str  # empty if no cell says who it is
    identifiers: dict[str, str]  # by heading
    cells: list[str]
    overflows: bool


class Register(NamedTuple):
    header: list[str]
    identifying: dict[int, str]  # what each such column holds
    people: list[Person]
    notes: list[str]
    delimiter: str

    def answer(self, person: Person, place: int, target: Target) -> Answer | None:
        """None for an empty cell."""
        cell = person.cells[place]
        if person.overflows:
            raise InputError(
                f'the row has more cells than the header. Put a vector in quotes, as "1{self.delimiter}2".'
            )
        if re.fullmatch(r"\(\d+(?:\.\d+)?\)", cell):
            raise InputError(f"{target.name}: {cell} may be a spreadsheet's way to write a negative.")
        if cell.casefold() in _BLANKS:
            return None
        return read_answer(target, cell.removeprefix("'"), sheet=True, decimal_commas=self.delimiter == ";")


def letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def _identifying(header: list[str]) -> dict[int, str]:
    headings = list(map(letters, header))
    if "completiontime" in headings:  # Microsoft Forms, whose ID only counts the responses
        headings = ["" if heading == "id" else heading for heading in headings]
    return {
        place: kind
        for known, kind in _IDENTIFIERS.items()
        for place, heading in enumerate(headings)
        if heading == known
    }


def _header_in(rows: Iterable[list[str]], least_cells: int) -> tuple[int, int] | None:
    """The first row with a student column and enough beside it; and a rank, lower for a row of more cells."""
    for number, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
        if sum(map(bool, map(str.strip, row))) >= least_cells and _identifying(row):
            return number, -len(row)
    return None


def find_header(text: str, least_cells: int = 2) -> tuple[str, int] | None:
    """The delimiter and the row of the header."""
    found = [(at, mark) for mark in ",;\t|" if (at := _header_in(csv_rows(text[:50_000], mark), least_cells))]
    best = min(found, key=lambda pair: pair[0], default=None)
    return best and (best[1], best[0][0])


def read_register(data: bytes, least_cells: int = 2) -> Register:
    if is_workbook(data):
        rows = workbook_rows(data)
        at = _header_in(rows, least_cells)
        found = at and (",", at[0])
    else:
        text = decoded(data, limits.CLASS_BYTES)
        found = find_header(text, least_cells)
        rows = list(csv_rows(text, found[0])) if found else []
    if not found:
        raise InputError('it has no header row with a "student" column. Give the column of names or IDs that heading.')
    delimiter, header_row = found
    header = [one_line(unguarded(cell)) for cell in rows[header_row - 1]]
    header = header[: max(place for place, cell in enumerate(header) if cell) + 1]
    register = Register(header, _identifying(header), [], [], delimiter)
    for number, row in enumerate(rows[header_row:], header_row + 1):
        cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        if not any(cells) or row == rows[header_row - 1] or cells[0].startswith("```"):
            continue
        if len(row) < len(header) and "\n" in row[-1].strip() and row[-1].count(delimiter) >= len(header) - 1:
            raise InputError(f"row {number} opens a quotation mark that is never closed, and swallows the rows below.")
        _enter(register, number, cells)
    return register


def _enter(register: Register, number: int, cells: list[str]) -> None:
    known = {place: one_line(unguarded(cells[place])) for place in register.identifying}
    filled: dict[str, str] = {}
    for place, kind in register.identifying.items():
        if known[place].strip("-–—"):
            filled.setdefault(kind, known[place])
    # Someone named Mean has another name or an address as well. A column of IDs may have been added up.
    label = " ".join(text for kind, text in filled.items() if kind != "id") or filled.get("id") or cells[0]
    if _SUMMARY.fullmatch(letters(re.sub(r"\(.*\)", "", label))):
        register.notes.append(f"Row {number}, {quoted(label)}, is taken as a summary and not as a student.")
        return
    given, last = filled.get("name") or filled.get("first", ""), filled.get("last", "")
    name = given if "name" in filled and last in given else f"{given} {last}".strip()
    identifiers = {register.header[place]: known[place] for place in sorted(known)}
    overflows = any(cells[len(register.header) :])
    register.people.append(Person(number, name or next(iter(filled.values()), ""), identifiers, cells, overflows))

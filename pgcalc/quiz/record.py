"""variants.csv: who was issued which numbers. It is only ever added to."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from pgcalc.errors import InputError, about, listed, quoted
from pgcalc.marking.register import Person, Register, letters
from pgcalc.marking.spreadsheets import unguarded
from pgcalc.quiz.files import Quiz
from pgcalc.quiz.numbers import Numbers, as_text, read_fraction

MOST_STUDENTS = 20_000


class Issued(NamedTuple):
    id: str
    person: Person
    numbers: Numbers


def _same(identifier: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return re.sub(r"^0+(?=\d+$)", "", identifier.casefold())


def _name_key(name: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", name.casefold())))


def _id_column(register: Register) -> int | None:
    return next((place for place in register.identifying if letters(register.header[place]) == "id"), None)


def _ids(register: Register) -> list[str]:
    """From the column headed id or, failing that, from the best of the others."""
    place = _id_column(register)
    others = (at for kind in ("id", "email") for at, held in register.identifying.items() if held == kind)
    place = next(others, None) if place is None else place
    ids = [person.name if place is None else person.identifiers[register.header[place]] for person in register.people]
    if not 0 < len(ids) <= MOST_STUDENTS:
        raise InputError(f"it must list 1 to {MOST_STUDENTS:,} students.")
    rows: dict[str, int] = {}
    for id, person in zip(ids, register.people, strict=True):
        if person.overflows:
            raise InputError(f"row {person.row} has more cells than the header. Put a name with a comma in quotes.")
        if not id:
            raise InputError(f"row {person.row} has no id.")
        if rows.setdefault(_same(id), person.row) != person.row:
            raise InputError(f"rows {rows[_same(id)]} and {person.row} are both {quoted(id)}. Give each their own id.")
    return ids


def read_record(quiz: Quiz, record: Register) -> list[Issued]:
    if missing := [name for name in quiz.vary if name not in record.header]:
        raise InputError(f"it has no column for {listed(missing)}, so it is not the record of this quiz.")
    issued = []
    for id, person in zip(_ids(record), record.people, strict=True):
        numbers = {}
        for name in quiz.vary:
            cell = unguarded(person.cells[record.header.index(name)])
            with about(f"row {person.row}: {name}"):
                numbers[name] = as_text(read_fraction(cell.replace(",", ".") if record.delimiter == ";" else cell))
        issued.append(Issued(id, person, numbers))
    return issued


def newcomers(roster: Register, issued: list[Issued]) -> list[Issued]:
    """The students who have no numbers yet."""
    known = {_same(each.id) for each in issued}
    students = zip(_ids(roster), roster.people, strict=True)
    return [Issued(id, person, {}) for id, person in students if _same(id) not in known]


def record_header(quiz: Quiz, roster: Register) -> list[str]:
    own = [*([] if _id_column(roster) is not None else ["id"]), *roster.header]
    if clashing := [name for name in quiz.vary if name in own]:
        raise InputError(f"its column {quoted(clashing[0])} has the name of a varied number. Rename one of them.")
    return [*own, *quiz.vary]


def record_row(header: list[str], roster: Register, student: Issued) -> list[str]:
    cells = dict(zip(map(str.casefold, roster.header), map(unguarded, student.person.cells), strict=False))
    cells["id"] = student.id
    return [student.numbers.get(heading, cells.get(heading.casefold(), "")) for heading in header]


def telling_columns(export: Register) -> list[str]:
    """The headings that hold a student's own ID or address, and not a count of the rows."""
    place = _id_column(export)
    counts = place is not None and all(person.cells[place] == str(n) for n, person in enumerate(export.people, 1))
    ignored = place if counts and len(export.identifying) > 1 else None
    return [export.header[at] for at, kind in export.identifying.items() if kind in ("id", "email") and at != ignored]


def match(export: Register, record: Register, issued: list[Issued]) -> list[Issued | str]:
    """For each row of an export, the student's variant, or the reason that it has none."""
    by_identifier, by_name = defaultdict(set), defaultdict(set)
    unique = [record.header[at] for at, kind in record.identifying.items() if kind in ("id", "email")]
    for place, each in enumerate(issued):
        for identifier in filter(None, map(each.person.identifiers.get, unique)):
            by_identifier[_same(identifier)].add(place)
        by_name[_name_key(each.person.name)].add(place)

    def known(person: Person, headings: list[str]) -> set[int]:
        return set().union(*(by_identifier.get(_same(person.identifiers[heading]), ()) for heading in headings))

    # A quiz system's own "id" could equal someone else's student number, so it counts only if nothing else is held.
    columns = telling_columns(export)
    others = [heading for heading in columns if letters(heading) != "id"]
    if any(known(person, others) for person in export.people):
        columns = others
    # Where the roster holds the same kind of identifier, one that it does not know is another student's.
    kinds = {export.header[at]: kind for at, kind in export.identifying.items()}
    comparable = [heading for heading in columns if kinds[heading] in record.identifying.values()]
    namesakes = Counter(_name_key(person.name) for person in export.people)

    def variant(person: Person) -> Issued | str:
        name = _name_key(person.name)
        found, named = known(person, columns), by_name.get(name, set()) if name else set()
        if len(found) > 1 or (found and named and not found & named):
            return f"its identifiers belong to {listed(sorted(issued[at].id for at in found | named))}"
        if not found and not any(person.identifiers[heading] for heading in comparable):
            found = named or by_identifier.get(_same(person.name), set())  # a "student" column may hold IDs
            if len(found) > 1 or (named and namesakes[name] > 1):
                return "the name is not one student's alone"
        return issued[min(found)] if found else "the record of variants does not list this student"

    return list(map(variant, export.people))

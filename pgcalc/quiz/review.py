"""What the marker leaves to a person: the list of things to look at, and marks set by hand."""

from collections import defaultdict
from collections.abc import Iterator

from pgcalc.errors import InputError, about, listed, quoted
from pgcalc.marking.register import Person, Register, letters
from pgcalc.quiz.numbers import as_text, read_fraction
from pgcalc.quiz.record import Issued, telling_columns
from pgcalc.quiz.scripts import MarkedQuiz, PartMark, Script


def override(marked: MarkedQuiz, table: Register) -> None:
    """Sets marks by hand, from rows of a student, a part and its marks; and perhaps a row and a comment."""
    at = {letters(heading): place for place, heading in enumerate(table.header)}
    if not {"part", "marks"} <= at.keys():
        raise InputError("it needs the columns student, part and marks.")
    parts = {part.label: part for part in marked.quiz.parts}
    known: dict[str, dict[int, Script]] = defaultdict(dict)
    for script in marked.scripts:
        for identifier in filter(None, (script.id, script.name, *script.person.identifiers.values())):
            known[identifier.casefold()][script.person.row] = script
    for line in table.people:
        cell = {heading: line.cells[place] for heading, place in at.items()}
        with about(f"row {line.row}"):
            script = _named(line, cell.get("row", ""), known)
            part = parts.get(letters(cell["part"]).removeprefix("q"))
            if part is None:
                raise InputError(f"{quoted(cell['part'])} is not one of the parts: {listed(parts)}.")
            score = read_fraction(cell["marks"].replace(",", "."))
            if line.overflows or not 0 <= score <= part.marks:
                raise InputError(f"part {part.label} takes one number, from 0 to {as_text(part.marks)}.")
            script.marks = script.marks or dict.fromkeys(parts, PartMark("unmarked"))
            old = script.marks[part.label]
            if old.overridden:
                raise InputError(f"an earlier row sets part {part.label} for this student too.")
            script.marks[part.label] = old._replace(score=score, hint=cell.get("comment", ""), overridden=True)


def _named(line: Person, row: str, known: dict[str, dict[int, Script]]) -> Script:
    """The one script that fits every identifier on a line of overrides."""
    scripts = known.get(line.name.casefold(), {})
    rows = {at for at in scripts if row in ("", str(at))}
    for identifier in filter(None, line.identifiers.values()):
        rows &= known.get(identifier.casefold(), {}).keys()
    if not rows:
        raise InputError(f"no row of the export is {quoted(', '.join(filter(None, line.identifiers.values())))}.")
    if len(rows) > 1:
        which = listed(map(str, sorted(rows)), "or")
        raise InputError(f'{quoted(line.name)} could be row {which} of the export. Use an ID, or add a column "row".')
    return scripts[rows.pop()]


def list_for_review(marked: MarkedQuiz, export: Register, issued: list[Issued]) -> None:
    """Adds to each script what the marker cannot settle."""
    telling, present = telling_columns(export), {script.id for script in marked.scripts}
    if absent := [each.id for each in issued if each.id not in present]:
        marked.notes.append(f"Issued a paper, but matched to no row: {listed(absent)}.")
    attempts, unexplained = defaultdict(list), defaultdict(list)
    for script in marked.scripts:
        who = next(filter(None, (script.id, *map(script.person.identifiers.get, telling))), script.name).casefold()
        attempts[who].append(script)
        for label, mark in script.marks.items():
            if not mark.overridden and (mark.verdict == "unreadable" or mark.doubtful):
                script.review.append(f"{label} is {'doubtful' if mark.doubtful else 'unreadable'}: {mark.hint}")
            # Two students may well hit on the same short answer by chance.
            if mark.verdict == "wrong" and not mark.slips and len(letters(mark.answer).strip("0")) >= 3:
                unexplained[label, "".join(mark.answer.split()).strip("[]()")].append((who, script))
    for same in attempts.values():
        for script, rows in _with_the_others(same):
            script.review.append(f"Another attempt, or a namesake, is in row {rows}. Each counts until deleted.")
    for (label, _), pairs in unexplained.items():
        for script, rows in _with_the_others([script for _, script in pairs] if len(dict(pairs)) > 1 else []):
            script.review.append(f"{label} is wrong in no known way, and is the same as in row {rows}.")


def _with_the_others(scripts: list[Script]) -> Iterator[tuple[Script, str]]:
    for script in scripts if len(scripts) > 1 else ():
        rows = [str(other.person.row) for other in scripts[:5] if other is not script]
        more = len(scripts) - 1 - len(rows)
        yield script, listed([*rows, f"{more:,} more"] if more else rows)

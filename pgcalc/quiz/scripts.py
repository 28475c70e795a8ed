"""Marks each student's script in an export, and lists what a person should look at."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from pgcalc import cores
from pgcalc.errors import InputError, about, listed, quoted
from pgcalc.marking.answers import Answer
from pgcalc.marking.marker import Mark
from pgcalc.marking.register import Person, Register, letters
from pgcalc.quiz.columns import find_columns
from pgcalc.quiz.files import Part, Quiz
from pgcalc.quiz.numbers import Numbers, as_text, read_fraction
from pgcalc.quiz.posing import Posed, Setter
from pgcalc.quiz.record import Issued, telling_columns
from pgcalc.working.notation import Notation

# Below this many questions to mark in all, starting other processes costs more than it saves.
_WORTH_SHARING = 600


class PartMark(NamedTuple):
    verdict: str  # one of the marker's; or unanswered, unreadable, or unmarked for a part with no column
    score: Fraction = Fraction()
    answer: str = ""
    right: str = ""
    hint: str = ""
    slips: tuple[str, ...] = ()
    doubtful: bool = False
    overridden: bool = False


@dataclass
class Script:
    person: Person
    id: str  # in the record of variants
    numbers: Numbers | None  # None if the student has no variant
    marks: dict[str, PartMark] = field(default_factory=dict)
    review: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.person.name or f"(row {self.person.row})"

    @property
    def score(self) -> Fraction | None:
        return sum((mark.score for mark in self.marks.values()), Fraction()) if self.marks else None

    @property
    def passed(self) -> bool:
        return bool(self.marks) and all(mark.verdict in ("correct", "rounding") for mark in self.marks.values())


class MarkedQuiz(NamedTuple):
    quiz: Quiz
    columns: dict[str, str]  # each part's heading in the export
    scripts: list[Script]
    notes: list[str]


def earned(quiz: Quiz, part: Part, mark: Mark) -> Fraction:
    return part.marks * (1 if mark.passes else quiz.follow_through if mark.verdict == "follow-through" else 0)


def _mark_question(
    quiz: Quiz, posed: Posed, export: Register, columns: dict[str, int], person: Person
) -> dict[str, PartMark]:
    marks: dict[str, PartMark] = {}
    answered: list[tuple[Part, Answer]] = []
    for part, target in posed.asked:
        marks[part.label] = PartMark("unanswered" if part.label in columns else "unmarked")
        try:
            if part.label in columns and (answer := export.answer(person, columns[part.label], target)):
                answered.append((part, answer))
        except InputError as error:
            hint = str(error).removeprefix(f"{part.label}: ")
            marks[part.label] = PartMark("unreadable", answer=person.cells[columns[part.label]], hint=hint)
    order = list(posed.working.steps)
    answered.sort(key=lambda pair: order.index(pair[1].step.id))
    earlier: list[Mark] = []
    for place, (part, answer) in enumerate(answered, 1):
        mark = posed.marker(part).judge(answer, earlier, [later for _, later in answered[place:]])
        earlier.append(mark)
        right = "" if mark.passes else answer.right(Notation())
        marks[part.label] = PartMark(
            mark.verdict, earned(quiz, part, mark), answer.text, right, mark.hint, mark.slips, mark.doubtful
        )
    return marks


def _mark_script(setter: Setter, export: Register, columns: dict[str, int], script: Script) -> dict[str, PartMark]:
    marks: dict[str, PartMark] = {}
    with about(f"row {script.person.row}"):
        for posed in [] if script.numbers is None else setter.paper(script.numbers):
            marks |= _mark_question(setter.quiz, posed, export, columns, script.person)
    return marks


def mark_quiz(
    quiz: Quiz, export: Register, variants: list[Issued | str] | None, progress: Callable[[int, int], None] | None
) -> MarkedQuiz:
    """`variants` has each row's, or the reason that it has none."""
    if not export.people:
        raise InputError("it has a header but no students.")
    columns, notes = find_columns(quiz, export)
    scripts = []
    for place, person in enumerate(export.people):
        variant = variants[place] if variants else Issued("", person, {})
        if isinstance(variant, str):
            scripts.append(Script(person, "", None if quiz.vary else {}, review=[f"No variant: {variant}."]))
        else:
            scripts.append(Script(person, variant.id, variant.numbers))
    sharing = cores.usable() if len(scripts) * len(quiz.questions) >= _WORTH_SHARING else 1
    mark = partial(_mark_script, Setter(quiz), export._replace(people=[]), columns)
    for done, marks in enumerate(cores.in_order(mark, scripts, sharing, at_once=25)):
        scripts[done].marks = marks
        if progress:
            progress(done + 1, len(scripts))
    headings = {label: export.header[place] for label, place in columns.items()}
    return MarkedQuiz(quiz, headings, scripts, export.notes + notes)


def override(marked: MarkedQuiz, table: Register) -> None:
    """Sets marks by hand, from rows of a student, a part and its marks; and perhaps a row and a comment."""
    at = {letters(heading): place for place, heading in enumerate(table.header)}
    if not {"part", "marks"} <= at.keys():
        raise InputError("it needs the columns student, part and marks.")
    parts = {part.label: part for part in marked.quiz.parts}
    known = defaultdict(list)
    for script in marked.scripts:
        for identifier in {each.casefold() for each in (script.id, script.name, *script.person.identifiers.values())}:
            known[identifier].append(script)
    for line in table.people:
        cell = {heading: line.cells[place] for heading, place in at.items()}
        with about(f"row {line.row}"):
            found = known[line.name.casefold()] if line.name else []
            others = {each.casefold() for each in line.identifiers.values()} & known.keys() - {""}
            found = [s for s in found if all(any(s is t for t in known[other]) for other in others)]
            script = _only([s for s in found if cell.get("row", "") in ("", str(s.person.row))], line.name)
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


def _only(scripts: list[Script], name: str) -> Script:
    if not scripts:
        raise InputError(f"no row of the export is {quoted(name)}.")
    if len(scripts) > 1:
        rows = listed((str(script.person.row) for script in scripts), "or")
        raise InputError(f'{quoted(name)} could be row {rows} of the export. Use an ID, or add a column "row".')
    return scripts[0]


def list_for_review(marked: MarkedQuiz, export: Register) -> None:
    """Adds to each script what the marker cannot settle."""
    telling = telling_columns(export)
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
            script.review.append(f"Another attempt, or a namesake, is in row {rows}. Each is marked; choose one.")
    for (label, _), pairs in unexplained.items():
        for script, rows in _with_the_others([script for _, script in pairs] if len(dict(pairs)) > 1 else []):
            script.review.append(f"{label} is wrong in no known way, and is the same as in row {rows}.")


def _with_the_others(scripts: list[Script]) -> Iterator[tuple[Script, str]]:
    for script in scripts if len(scripts) > 1 else ():
        rows = [str(other.person.row) for other in scripts[:5] if other is not script]
        more = len(scripts) - 1 - len(rows)
        yield script, listed([*rows, f"{more:,} more"] if more else rows)

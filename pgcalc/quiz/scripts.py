"""Marks each student's script in an export."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from pgcalc import cores
from pgcalc.errors import InputError, about
from pgcalc.marking.answers import Answer
from pgcalc.marking.classes import NOBODYS_ROW
from pgcalc.marking.marker import Mark
from pgcalc.marking.register import Person, Register
from pgcalc.marking.rules import VERDICTS
from pgcalc.quiz.columns import find_columns
from pgcalc.quiz.files import Part, Quiz
from pgcalc.quiz.numbers import Numbers
from pgcalc.quiz.posing import Posed, Setter
from pgcalc.quiz.record import Issued
from pgcalc.working.notation import Notation

# Below this many questions in all, starting other processes costs more than it saves.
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

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")


@dataclass
class Script:
    person: Person
    id: str  # in the record of variants
    numbers: Numbers | None  # None if the student has no variant
    roster_name: str = ""
    marks: dict[str, PartMark] = field(default_factory=dict)
    review: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.person.name or f"(row {self.person.row})"

    @property
    def score(self) -> Fraction | None:
        return sum((mark.score for mark in self.marks.values()), Fraction()) if self.marks else None

    @property
    def is_nobodys(self) -> bool:
        """As a row of units under the header is."""
        unread = (mark.verdict not in VERDICTS for mark in self.marks.values())
        return not self.person.name and bool(self.marks) and all(unread)

    @property
    def passed(self) -> bool:
        return bool(self.marks) and all(mark.passes for mark in self.marks.values())


class MarkedQuiz(NamedTuple):
    quiz: Quiz
    columns: dict[str, str]  # each part's heading in the export
    scripts: list[Script]
    notes: list[str]


def cores_for(quiz: Quiz, students: int) -> int:
    return cores.usable() if students * len(quiz.questions) >= _WORTH_SHARING else 1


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
    columns, notes = find_columns(quiz, export)
    scripts = []
    for place, person in enumerate(export.people):
        variant = variants[place] if variants else Issued("", person, {})
        if isinstance(variant, str):
            scripts.append(Script(person, "", None if quiz.vary else {}, review=[f"No variant: {variant}."]))
        else:
            scripts.append(Script(person, variant.id, variant.numbers, variant.person.name))
    mark = partial(_mark_script, Setter(quiz, remembered=100), export._replace(people=[]), columns)
    for done, marks in enumerate(cores.in_order(mark, scripts, cores_for(quiz, len(scripts)), at_once=25)):
        scripts[done].marks = marks
        if progress:
            progress(done + 1, len(scripts))
    notes += [NOBODYS_ROW.format(script.person.row) for script in scripts if script.is_nobodys]
    scripts = [script for script in scripts if not script.is_nobodys]
    if not scripts:
        raise InputError("it has a header but no students.")
    headings = {label: export.header[place] for label, place in columns.items()}
    return MarkedQuiz(quiz, headings, scripts, export.notes + notes)

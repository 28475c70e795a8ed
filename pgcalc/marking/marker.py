"""Marks answers to one problem, against the truth and against each student's own earlier answers."""

from collections.abc import Container, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pgcalc.errors import InputError
from pgcalc.marking import columns
from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import Key
from pgcalc.marking.attempt import Mark as Mark
from pgcalc.marking.judgement import Judgement
from pgcalc.marking.names import StepNames
from pgcalc.marking.replay import BLANK, UNDEFINED
from pgcalc.marking.rules import STANDARD, Rules
from pgcalc.marking.slips import SLIPS
from pgcalc.problem.literals import Typed
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.precision import carried, decimal, to_places
from pgcalc.working.scalars import is_symbolic
from pgcalc.working.steps import Step, Working

_REMEMBERED = 300  # a class gives the same few answers again and again


class Marks(NamedTuple):
    marks: list[Mark]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(mark.passes for mark in self.marks)

    @property
    def score(self) -> int:
        return sum(mark.earns for mark in self.marks)


class Outcome(NamedTuple):
    """What one slip gives for a step."""

    slip: str
    hint: str
    value: Value
    shows: bool  # whether it can be told from the right answer and from rounding


class Marker:
    """What does not depend on the student is worked once, and only when it is needed."""

    def __init__(self, working: Working, rules: Rules | None = None) -> None:
        self.working, self.rules = working, rules or STANDARD
        self.names = StepNames(working)
        self._key = Key(working)
        self._marked: dict[Hashable, list[Mark]] = {}

    def mark(self, answers: Iterable[Answer], notes: Iterable[str] = ()) -> Marks:
        """One student's answers, taken in the order of the working."""
        ordered = sorted(answers, key=lambda answer: self._key.formulas.order[answer.step])
        seen = set()
        for answer in ordered:
            if answer.name in seen:
                raise InputError(f"{answer.name} is answered twice. Keep the answer that you mean.")
            seen.add(answer.name)
        if len(self._marked) >= _REMEMBERED:
            self._marked.clear()
        marks = self._marked.get(tuple(ordered), [])
        if not marks:
            for group in columns.grouped(self.working, self.rules, ordered):
                later = ordered[len(marks) + 1 : len(marks) + 21]
                is_column = len(group) > 1
                marks += (
                    columns.mark_column(self._key, self.rules, group, marks)
                    if is_column
                    else [self.judge(group[0], marks, later)]
                )
            self._marked[tuple(ordered)] = marks
        return Marks(list(marks), list(notes))

    def judge(self, answer: Answer, earlier: Sequence[Mark], later: Sequence[Answer] = ()) -> Mark:
        """An answer for a step, a sub-term or a given. `later` answers serve only to rule slips out."""
        return Judgement(self._key, self.rules, answer, earlier).mark(later)

    def fits(self, answer: Answer, earlier: Sequence[Mark]) -> str | None:
        """The verdict if it earns the mark, found without searching for slips."""
        return Judgement(self._key, self.rules, answer, earlier).fit()

    def parts(self, step: Step) -> list[Step]:
        """The sub-terms and givens of a step's formula, innermost first, each as a step that can be answered."""
        return self._key.formulas.parts(step)

    def sources(self, step: Step, known: Iterable[Step] = ()) -> list[Step]:
        """The steps that lead to this one, in order, leaving out those known and what leads only to them."""
        found, waiting, closed = set[Step](), [step], set(known)
        while waiting:
            fresh = {used for used in waiting.pop().term.quantities() if isinstance(used, Step)} - found - closed
            found |= fresh
            waiting += fresh
        return [each for each in self.working.steps.values() if each in found]

    def outcomes(self, step: Step, places: int | None = None, but: Container[str] = ()) -> list[Outcome]:
        """Each named slip on the way to a step, `but` for those given, and whether it shows when typed to `places`."""
        replay, route, found = self._key.replay, self._key.route(step), dict[str, Outcome]()
        places = next(each for each in (places, self.rules.places, 2) if each is not None)
        for slip in SLIPS:
            for variant in () if slip.name in found or slip.name in but else route.made(slip):
                with suppress(*UNDEFINED):
                    value = replay.exactly(replay.lines(step, BLANK, variant.formula))
                    shows = self.fits(_typed(step, value, places), ()) is None
                    found[slip.name] = Outcome(slip.name, slip.hint, value, shows)
                    break
        return list(found.values())


def _typed(step: Step, value: Value, places: int) -> Answer:
    entries = [
        Typed(carried(a, places), None if is_symbolic(a) else to_places(decimal(a), places))
        for a in arrays.entries(value)
    ]
    return Answer(step.id, step, tuple(range(len(entries))), tuple(entries), "")

"""Gives each answer its verdict, against the truth and against the student's own earlier answers."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import sympy

from pgcalc.errors import InputError, listed
from pgcalc.marking import hints
from pgcalc.marking.answers import Answer
from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.names import StepNames
from pgcalc.marking.replay import CARRIED_PLACES, Own, Replay, carrying
from pgcalc.marking.rules import Digits, Entry, Rules, digits_of, gap
from pgcalc.problem.literals import Typed
from pgcalc.solver import solve
from pgcalc.working import arrays
from pgcalc.working.scalars import Scalar
from pgcalc.working.steps import Working

_SHOWS_AT_FOUR_PLACES = Decimal("0.00005")


class Mark(NamedTuple):
    answer: Answer
    verdict: str
    reasons: tuple[str, ...] = ()
    slips: tuple[str, ...] = ()  # every one that reproduces the answer
    likely_slips: tuple[str, ...] = ()  # without those that the student's other answers rule out

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")

    @property
    def hint(self) -> str:
        return " ".join(self.reasons)


class Marks(NamedTuple):
    marks: list[Mark]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(mark.passes for mark in self.marks)

    @property
    def score(self) -> int:
        return sum(mark.verdict != "wrong" for mark in self.marks)


class Marker:
    """Marks any number of answer sheets for one problem. What does not depend on the student is worked once."""

    def __init__(self, working: Working, rules: Rules | None = None) -> None:
        self.working, self.rules = working, rules or Rules()
        self.names = StepNames(working)
        self.truth = Replay(working)
        self.diagnosis = Diagnosis(self.truth)
        self._order = {id: place for place, id in enumerate(working.steps)}

    @cached_property
    def uncarried(self) -> Replay | None:
        """Where the key carries rounded values, the exact working, whose values pass too."""
        givens = dict(self.working.givens)
        return None if givens.pop("carry", None) is None else Replay(solve(self.working.command, givens))

    def mark(self, answers: Iterable[Answer], notes: Iterable[str] = ()) -> Marks:
        marks: list[Mark] = []
        seen = set()
        for answer in sorted(answers, key=lambda answer: self._order[answer.step.id]):
            if answer.name in seen:
                raise InputError(f"{answer.name} is answered twice. Keep the answer that you mean.")
            seen.add(answer.name)
            marks.append(self.judge(answer, marks))
        return Marks(marks, list(notes))

    def judge(self, answer: Answer, earlier: list[Mark]) -> Mark:
        return _Judgement(self, answer, earlier).mark()


def _own(marks: Iterable[Mark], read: Callable[[Typed], Scalar] = lambda entry: entry.value) -> Own:
    own: dict[str, dict[int, Scalar]] = {}
    for answer, *_ in marks:
        own.setdefault(answer.step.id, {}).update(zip(answer.positions, map(read, answer.entries), strict=True))
    return own


def _before_rounding(side: int) -> Callable[[Typed], Scalar]:
    """The least or the most that a number written to 2 or more places was, on the student's calculator."""

    def read(entry: Typed) -> Scalar:
        places = 0 if entry.digits is None else -int(entry.digits.as_tuple().exponent)
        return entry.value + sympy.Rational(side, 2 * 10**places) if places >= 2 else entry.value

    return read


class _Judgement:
    def __init__(self, marker: Marker, answer: Answer, earlier: list[Mark]) -> None:
        self.marker, self.truth, self.standard = marker, marker.truth, marker.rules.standard
        self.answer, self.id, self.earlier = answer, answer.step.id, earlier
        self.entries = self._read(marker.rules if answer.step.choice is None else Rules())
        self.true = marker.truth.digits(self.id)
        # For new parameters it is the change that is tested.
        self.unchanged = False
        self.allowance = Decimal("Infinity")
        if answer.step.before is not None and self.standard:
            before = list(map(digits_of, arrays.entries(answer.step.before)))
            changes = list(map(gap, before, self.true))
            shows = any(changes[at] >= _SHOWS_AT_FOUR_PLACES for at in self.entries)
            self.unchanged = shows and self._all(lambda entry, digits: not entry.error(digits), before)
            self.allowance = max(changes) / 4

    def _read(self, rules: Rules) -> dict[int, Entry]:
        return {at: Entry(typed, rules) for at, typed in zip(self.answer.positions, self.answer.entries, strict=True)}

    def _all(self, test: Callable[[Entry, Digits], bool], value: list[Digits] | None) -> bool:
        return value is not None and all(test(entry, value[at]) for at, entry in self.entries.items())

    def mark(self) -> Mark:
        answer = self.answer
        off = {at: entry for at, entry in self.entries.items() if not entry.rounds(self.true[at])}
        if not off and not self.unchanged:
            return Mark(answer, "correct")
        sources = {step.id for step in self.truth.sources(self.id)}
        self.earlier = [mark for mark in self.earlier if mark.answer.step.id in sources]
        may_pass = self.standard and not self.unchanged and answer.step.choice is None
        may_pass = may_pass and all(entry.error(self.true[at]) < self.allowance for at, entry in off.items())
        for reason, value, truncated_from in self._roundings() if may_pass else ():
            off = {at: entry for at, entry in off.items() if not (value and entry.fits(value[at], truncated_from))}
            if not off:
                return Mark(answer, "rounding", (reason,))
        own = _own(self.earlier)
        near = may_pass and all(entry.nearly(self.true[at]) for at, entry in off.items())
        if not near and (followed := self._followed(own)):
            reason = f"The method is right; it carries on from your {listed(followed)}."
            return Mark(answer, "follow-through", (reason,))
        slips, likely = self.marker.diagnosis.slips(self.id, own, self._reproduces(), with_carrying=not near)
        if slips:
            names = (tuple(slip.name for slip in found) for found in (slips, likely))
            return Mark(answer, "wrong", tuple(hints.slip_hints(likely)), *names)
        if near:
            return Mark(answer, "rounding", ("It is within 2 in the last place.",))
        return Mark(answer, "wrong", (hints.where_to_look(self.marker.diagnosis, answer, off, own),))

    def _roundings(self) -> Iterator[tuple[str, list[Digits] | None, int]]:
        """Values that pass, each with the places from which a truncated answer also fits it."""
        yield "It is truncated, not rounded.", self.true, 0
        if self.marker.uncarried and self.id in self.marker.uncarried.steps:
            yield "It is the value with no rounding carried.", self.marker.uncarried.digits(self.id), 0
        if passing := _own(mark for mark in self.earlier if mark.passes):
            yield "It follows from your own rounded values.", self.truth.value(self.id, passing), 0
        for value in self.truth.carried(self.id, kind_by_kind=True) if self.marker.diagnosis.searched else ():
            yield "It comes of rounding earlier steps.", value, 3

    def _followed(self, own: Own) -> list[str]:
        """The earlier wrong answers from which this one follows by the right method."""
        used = {step.id for step in self.truth.sources(self.id, self.truth.cut_by(own))}
        wrong = [mark.answer.name for mark in self.earlier if not mark.passes and mark.answer.step.id in used]
        value = self.truth.value(self.id, own) if wrong else None
        if value is None or value == self.true:
            return []
        if self.unchanged:
            return wrong if self._all(lambda entry, digits: entry.error(digits) < _SHOWS_AT_FOUR_PLACES, value) else []
        if self._all(Entry.nearly, value):
            return wrong
        close = self._all(lambda entry, digits: entry.within(digits, Decimal("0.1")), value)
        return wrong if close and self._follows_with_other_rounding(own) else []

    def _follows_with_other_rounding(self, own: Own) -> bool:
        """The student may have kept more places than they wrote down, or rounded a step that they did not write."""
        low, high = (self.truth.value(self.id, _own(self.earlier, _before_rounding(side))) for side in (-1, 1))
        if low and high and all(entry.between(low[at], high[at]) for at, entry in self.entries.items()):
            return True
        errors_only = _own(mark for mark in self.earlier if mark.verdict == "wrong")
        ways = [(errors_only, None), *((own, carrying(places)) for places in CARRIED_PLACES if self.standard)]
        return any(self._all(Entry.rounds, self.truth.value(self.id, *way)) for way in ways)

    def _reproduces(self) -> Callable[[list[Digits]], bool]:
        """Whether a slip's value is this answer. A teacher's standard is for passing, and does not hide a slip."""
        readings = [self.entries] if self.standard else [self.entries, self._read(Rules())]

        def fits(entry: Entry, digits: Digits) -> bool:
            # To the places typed, every small change would seem to fit an answer left unchanged.
            return entry.fits(digits, 3) and not (self.unchanged and entry.error(digits) >= _SHOWS_AT_FOUR_PLACES)

        def reproduces(value: list[Digits]) -> bool:
            return any(all(fits(entry, value[at]) for at, entry in entries.items()) for entries in readings)

        return reproduces

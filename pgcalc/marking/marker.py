"""Gives each answer its verdict, against the truth and against the student's own earlier answers."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from pgcalc.errors import InputError, listed
from pgcalc.marking.answers import Answer
from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.names import StepNames
from pgcalc.marking.replay import Own, Replay
from pgcalc.marking.rules import Digits, Entry, Rules, digits_of, distance
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.precision import carried, sign
from pgcalc.working.scalars import Scalar
from pgcalc.working.steps import Step, Working

_CARRIED_PLACES = (2, 3, 4)
_SHOWS_AT_FOUR_PLACES = Decimal("0.00005")


class Mark(NamedTuple):
    answer: Answer
    verdict: str
    reasons: tuple[str, ...] = ()
    slips: tuple[str, ...] = ()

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


def _carrying(places: int, kind: str | None = None) -> Callable[[Step, Value], Value]:
    def rounded(a: Scalar) -> Scalar:
        shortened = carried(a, places)
        return a if sign(shortened) == 0 else shortened  # nobody carries a small number on as 0

    return lambda step, value: arrays.each(rounded, value) if kind in (None, step.kind) else value


def _own(marks: Iterable[Mark]) -> Own:
    own: dict[str, dict[int, Scalar]] = {}
    for answer, *_ in marks:
        own.setdefault(answer.step.id, {}).update(
            zip(answer.positions, (entry.value for entry in answer.entries), strict=True)
        )
    return own


def _gap(a: Digits, b: Digits) -> Decimal:
    return max(distance(a.get(letters, Decimal(0)), b.get(letters, Decimal(0))) for letters in a.keys() | b.keys())


class Marker:
    """Marks any number of answer sheets for one problem. What does not depend on the student is worked once."""

    def __init__(self, working: Working, rules: Rules | None = None) -> None:
        self.working, self.rules = working, rules or Rules()
        self.names = StepNames(working)
        self.truth = Replay(working)
        self.diagnosis = Diagnosis(self.truth)
        self._order = {id: place for place, id in enumerate(working.steps)}
        self._carried: dict[str, list[list[Digits]]] = {}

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

    def carried_values(self, id: str) -> list[list[Digits]]:
        """What comes of rounding every earlier step, or one kind of step, to 2, 3 or 4 places."""
        if id not in self._carried:
            kinds = {step.kind for step in self.truth.sources(id)} if self.diagnosis.searched else set()
            values = (
                self.truth.value(id, {}, _carrying(p, kind)) for p in _CARRIED_PLACES for kind in (None, *sorted(kinds))
            )
            self._carried[id] = distinct = []
            for value in values:
                if value and value != self.truth.digits(id) and value not in distinct:
                    distinct.append(value)
        return self._carried[id]


class _Judgement:
    def __init__(self, marker: Marker, answer: Answer, earlier: list[Mark]) -> None:
        self.marker, self.answer, self.id, self.earlier = marker, answer, answer.step.id, earlier
        self.entries = {
            at: Entry(typed, marker.rules) for at, typed in zip(answer.positions, answer.entries, strict=True)
        }
        self.true = marker.truth.digits(self.id)
        self.unchanged = False
        self.allowance: Decimal | None = None
        if answer.step.before is not None and marker.rules.standard:
            self._test_the_change(list(map(digits_of, arrays.entries(answer.step.before))))

    def _test_the_change(self, before: list[Digits]) -> None:
        changes = list(map(_gap, before, self.true))
        shows = any(changes[at] >= _SHOWS_AT_FOUR_PLACES for at in self.entries)
        self.unchanged = shows and self._all(lambda entry, digits: not entry.error(digits), before)
        self.allowance = max(changes) / 4

    def _all(self, test: Callable[[Entry, Digits], bool], value: list[Digits] | None) -> bool:
        return value is not None and all(test(entry, value[at]) for at, entry in self.entries.items())

    def mark(self) -> Mark:
        answer, truth = self.answer, self.marker.truth
        off = [at for at, entry in self.entries.items() if not entry.rounds(self.true[at])]
        if not off and not self.unchanged:
            return Mark(answer, "correct")
        sources = {step.id for step in truth.sources(self.id)}
        self.earlier = [mark for mark in self.earlier if mark.answer.step.id in sources]
        may_pass = self.marker.rules.standard and not self.unchanged and answer.step.choice is None
        may_pass = may_pass and (
            self.allowance is None or all(self.entries[at].error(self.true[at]) < self.allowance for at in off)
        )
        if may_pass:
            reason, off = self._rounding(off)
            if not off:
                return Mark(answer, "rounding", (reason,))
        own = _own(self.earlier)
        near = may_pass and all(self.entries[at].nearly(self.true[at]) for at in off)
        if not near and (followed := self._followed(own)):
            return Mark(
                answer, "follow-through", (f"The method is right; it carries on from your {listed(followed)}.",)
            )
        slips = self.marker.diagnosis.slips(self.id, own, self._reproduced_by)
        if near and not slips:
            return Mark(answer, "rounding", ("It is within 2 in the last place.",))
        reasons = [
            slip.hint if not place else f"Or: {slip.hint[0].lower()}{slip.hint[1:]}" for place, slip in enumerate(slips)
        ]
        return Mark(
            answer, "wrong", tuple(reasons or [self._where_to_look(off, own)]), tuple(slip.name for slip in slips)
        )

    def _explanations(self) -> Iterator[tuple[str, list[Digits] | None, int]]:
        """Each with the places from which a truncated answer also fits it."""
        yield "It is truncated, not rounded.", self.true, 0
        if passing := _own(mark for mark in self.earlier if mark.passes):
            yield "It follows from your own rounded values.", self.marker.truth.value(self.id, passing), 0
        for value in self.marker.carried_values(self.id):
            yield "It comes of rounding earlier steps.", value, 3

    def _rounding(self, off: list[int]) -> tuple[str, list[int]]:
        """The last explanation that was needed, and the entries that none explains."""
        reason = ""
        for explanation, value, truncated_from in self._explanations():
            remaining = [at for at in off if value is None or not self.entries[at].fits(value[at], truncated_from)]
            reason, off = explanation if len(remaining) < len(off) else reason, remaining
            if not off:
                break
        return reason, off

    def _followed(self, own: Own) -> list[str]:
        """The earlier wrong answers from which this one follows by the right method."""
        truth = self.marker.truth
        used = {step.id for step in truth.sources(self.id, truth.cut_by(own))}
        wrong = [mark.answer.name for mark in self.earlier if not mark.passes and mark.answer.step.id in used]
        if not wrong:
            return []
        value = truth.value(self.id, own)
        if value is None or value == self.true:
            return []
        if self.unchanged:
            return wrong if self._all(lambda entry, digits: entry.error(digits) < _SHOWS_AT_FOUR_PLACES, value) else []
        if self._all(Entry.nearly, value):
            return wrong
        close = self.marker.rules.standard and self._all(lambda entry, digits: entry.error(digits) < 0.1, value)
        rounded_on_the_way = close and used - own.keys()
        values = (truth.value(self.id, own, _carrying(places)) for places in _CARRIED_PLACES if rounded_on_the_way)
        return wrong if any(self._all(Entry.rounds, value) for value in values) else []

    def _reproduced_by(self, value: list[Digits]) -> bool:
        if self.unchanged:  # to the places typed, every small change would seem to fit
            return self._all(
                lambda entry, digits: entry.error(digits) < _SHOWS_AT_FOUR_PLACES and entry.rounds(digits), value
            )
        return self._all(lambda entry, digits: entry.fits(digits, truncated_from=3), value)

    def _where_to_look(self, off: list[int], own: Own) -> str:
        step, truth = self.answer.step, self.marker.truth
        if step.choice is not None:
            return "Add up the probabilities in order, and take the first action whose running total is above u."
        size = arrays.shape(step.value)
        names = step.labels or [str(place) for place in range(1, size[0] + 1)] if size else []
        entries = [names[at] if len(size) == 1 else f"{names[at // size[1]]},{at % size[1] + 1}" for at in off if size]
        which = f"Check {listed((f'{step.id}[{entry}]' for entry in entries), most=4)}. " * (
            len(self.entries) > 1 and bool(off)
        )
        searched = (
            "No known slip gives this."
            if self.marker.diagnosis.searched
            else "The working is too long to search for slips."
        )
        if self.marker.rules.standard and off and all(self.entries[at].too_coarse(self.true[at]) for at in off):
            return f"{which}It is rounded too far. Give at least 2 places."
        unanswered = [used.id for used in truth.sources(self.id, truth.cut_by(own)) if used.id not in own]
        narrow = (
            f"To narrow it down, enter {listed(unanswered[-4:])}."
            if unanswered
            else "Check the arithmetic in this step."
        )
        return f"{which}{searched} {narrow}"

"""Finds the slips that give an answer: floats screen the variants, and spans decide."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import SHOWS_AT_FOUR_PLACES, Attempt, Mark
from pgcalc.marking.bounds import ZERO, Bounded, Habit, width
from pgcalc.marking.operations import rough
from pgcalc.marking.replay import BLANK, Paper
from pgcalc.marking.rules import STANDARD, Entry, Rules
from pgcalc.marking.screen import Estimates, Screen, Variant
from pgcalc.working import arrays

_FLOAT_NOISE = 1e-11


class Diagnosis:
    def __init__(
        self, attempt: Attempt, paper: Paper, habit: Habit | None, later: Sequence[Answer], rules: Rules = STANDARD
    ) -> None:
        self.rules = rules
        self.attempt, self.paper, self.habit, self.later = attempt, paper, habit, later
        self.replay, self.route = attempt.key.replay, attempt.key.route(attempt.step, paper)
        answer = attempt.answer
        self.typed = {at: rough(entry.value) for at, entry in zip(answer.positions, answer.entries, strict=True)}
        # Numbers that pass are near enough to the true ones to screen with those.
        self.screening = paper if attempt.errors_used(self.route) else BLANK

    @cached_property
    def right(self) -> list[float]:
        """Roughly what the right method gives from this student's numbers."""
        values = None if self.screening is BLANK else self.replay.floats(self.route.lines, self.paper)
        return arrays.entries(values[self.attempt.step] if values else self.replay.roughly(self.attempt.step))

    @cached_property
    def old(self) -> list[float]:
        before = self.attempt.step.before
        return [0.0] * len(self.right) if before is None else list(map(rough, arrays.entries(before)))

    @cached_property
    def size(self) -> float:
        """Of the right value or, for new parameters, of the change."""
        return max(abs(a - b) for a, b in zip(self.right, self.old, strict=True))

    @cached_property
    def error(self) -> float:
        return max(abs(number - self.right[at]) for at, number in self.typed.items())

    def unit(self, at: int) -> float:
        places = [reading.places for reading in self.attempt.entries[at].readings.values()]
        return sum(10.0**-each for each in places if each is not None)

    @cached_property
    def widest(self) -> Decimal:
        """How far apart honest answers by the right method can be."""
        honest = self.attempt.bounds(self.paper, self.habit) if self.habit or self.paper.numbers else None
        return max(map(width, self.attempt.value(honest))) if honest else ZERO

    @cached_property
    def _margins(self) -> dict[int, float]:
        """How far rounding could take a slip's value from each number typed. It errs on the wide side."""
        attempt = self.attempt
        if attempt.unchanged:  # to the places typed, every small change would seem to fit
            return dict.fromkeys(self.typed, float(SHOWS_AT_FOUR_PLACES))
        widest = float(self.widest)
        coarseness = 10.0 ** (1 - min(self.habit)) if self.habit else _FLOAT_NOISE
        spread = widest + self.error * (coarseness + (widest / self.size if self.size else 0))
        tolerance = float(self.rules.tolerance or 0)
        share, spread = (2 * tolerance, spread) if self.rules.relative else (_FLOAT_NOISE, spread + tolerance)
        return {at: 2 * self.unit(at) + spread + share * abs(number) for at, number in self.typed.items()}

    def within(self, estimates: Estimates, margins: dict[int, float]) -> Sequence[int]:
        """The places of the variants that come so close to the answer, in the entries that have a margin."""
        places: Sequence[int] = range(len(estimates[0]))
        for at, margin in margins.items():
            low, high, column = self.typed[at] - margin, self.typed[at] + margin, estimates[at]
            places = [place for place in places if low <= column[place] <= high]
        return places

    def screened(self, estimates: Estimates, entries: Sequence[int]) -> list[int]:
        """Those that may give these entries of the answer, and are not the right method."""
        places = self.within(estimates, {at: self._margins[at] for at in entries})
        return [
            place
            for place in places
            if not all(math.isclose(estimates[at][place], self.right[at], rel_tol=_FLOAT_NOISE) for at in entries)
        ]

    def gives_it(self, variant: Variant) -> bool:
        value = self._value(self.attempt, self.paper, variant, self.habit)
        # Long work is solved again exactly, so it is allowed the right method's rounding.
        allowed = self.widest if self.route.is_long else -1

        def fits(entry: Entry, value: Bounded) -> bool:
            return entry.fits(value) or entry.rounds(value, self.rules) or entry.error(value) <= allowed

        entries = self.attempt.entries
        if value is None or not all(fits(entries[at], value[at]) for at in variant.only or entries):
            return False
        return not self._ruled_out(variant)

    def _value(self, attempt: Attempt, paper: Paper, variant: Variant, habit: Habit | None) -> list[Bounded] | None:
        values = self.replay.bounds(self.replay.lines(attempt.step, paper, variant.formula), paper, habit)
        return attempt.value(values) if values else None

    @cached_property
    def _others(self) -> list[Attempt]:
        """Their other answers that are not wrong, each with what stands before it."""
        attempt, key = self.attempt, self.attempt.key
        marks = [*attempt.earlier, Mark(attempt.answer, "wrong")]
        for answer in self.later:
            right = Attempt(key, answer, ())
            marks.append(Mark(answer, "correct" if right.all(Entry.rounds, right.true) else "follow-through"))
        near = range(max(0, len(attempt.earlier) - 40), len(marks))
        return [Attempt(key, marks[at].answer, marks[:at]) for at in near if marks[at].earns]

    def _ruled_out(self, variant: Variant) -> bool:
        """Whether another answer comes of the right method, and would not with this slip."""
        for other in self._others:
            paper = other.paper()
            steps = other.key.route(other.step, paper).steps
            if all(variant.formula(step) is other.key.formulas.of(step) for step in steps):
                continue
            slipped, right = self._value(other, paper, variant, other.habit), other.bounds(paper, other.habit)
            is_right = right and other.all(Entry.nearly, other.value(right))
            if is_right and not (slipped and other.all(Entry.nearly, slipped)):
                return True
        return False

    def named(self, screen: Screen) -> list[Variant]:
        close = self.screened(screen.estimates(self.screening), tuple(self.typed)) if screen.variants else ()
        return [screen.variants[place] for place in close if self.gives_it(screen.variants[place])]

    def any_named(self) -> list[Variant]:
        if self.route.is_long:
            return next(filter(None, map(self.named, self.route.one_by_one())), [])
        return self.named(self.route.named) + self.named(self.route.misread)

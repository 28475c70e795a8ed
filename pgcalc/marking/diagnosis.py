"""Finds the slips that give an answer: floats screen the variants, and spans decide."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import SHOWS_AT_FOUR_PLACES, Attempt, Mark
from pgcalc.marking.bounds import ZERO, Bounded, Habit, width
from pgcalc.marking.operations import rough
from pgcalc.marking.replay import BLANK, Paper, Values
from pgcalc.marking.rules import STANDARD, Entry, Rules
from pgcalc.marking.screen import Screen, Variant
from pgcalc.working import arrays

# A slip found by search is named only if a stray number would match some edit less often than this.
_CHANCE = 0.025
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
    def known(self) -> Values:
        if self.screening is BLANK:
            return self.route.roughly
        return self.replay.floats(self.route.lines, self.paper) or {}

    @cached_property
    def right(self) -> list[float]:
        """Roughly what the right method gives from this student's numbers."""
        return arrays.entries(self.known.get(self.attempt.step) or self.replay.roughly(self.attempt.step))

    @cached_property
    def _old(self) -> list[float]:
        before = self.attempt.step.before
        return [0.0] * len(self.right) if before is None else list(map(rough, arrays.entries(before)))

    def _unit(self, at: int) -> float:
        places = [reading.places for reading in self.attempt.entries[at].readings.values()]
        return sum(10.0**-each for each in places if each is not None)

    @cached_property
    def _widest(self) -> Decimal:
        """How far apart honest answers by the right method can be."""
        honest = self.attempt.bounds(self.paper, self.habit) if self.habit or self.paper.numbers else None
        return max(map(width, self.attempt.value(honest))) if honest else ZERO

    @cached_property
    def _margins(self) -> dict[int, float]:
        """How far rounding could take a slip's value from each number typed. It errs on the wide side."""
        attempt = self.attempt
        if attempt.unchanged:  # to the places typed, every small change would seem to fit
            return dict.fromkeys(self.typed, float(SHOWS_AT_FOUR_PLACES))
        widest = float(self._widest)
        size = max(abs(a - b) for a, b in zip(self.right, self._old, strict=True))
        off = max(abs(number - self.right[at]) for at, number in self.typed.items())
        coarseness = 10.0 ** (1 - min(self.habit)) if self.habit else _FLOAT_NOISE
        spread = widest + off * (coarseness + (widest / size if size else 0))
        tolerance = float(self.rules.tolerance or 0)
        share, spread = (2 * tolerance, spread) if self.rules.relative else (_FLOAT_NOISE, spread + tolerance)
        return {at: 2 * self._unit(at) + spread + share * abs(number) for at, number in self.typed.items()}

    @cached_property
    def _first(self) -> int:
        """The entry to look at first: the one that moves most, and so the same for every student."""
        true = arrays.entries(self.replay.roughly(self.attempt.step))
        return max(self.typed, key=lambda at: abs(true[at] - self._old[at]))

    def _screened(self, screen: Screen) -> Iterator[tuple[int, Variant, list[float]]]:
        """The variants that differ from the right method and come close to the answer: by one entry, then by all."""
        number, margin = self.typed[self._first], self._margins[self._first]
        entries = screen.entries(self._first, self.screening)
        low, high = number - margin, number + margin
        for place in [place for place, entry in enumerate(entries) if low <= entry <= high]:
            variant = screen.variants[place]
            if self.screening is BLANK:
                estimate = screen.from_true_values[place]
            else:
                estimate = screen.estimate(variant, self.paper, self.known)
            if len(estimate) != len(self.right):
                continue
            is_close = all(abs(estimate[at] - self.typed[at]) <= self._margins[at] for at in self.typed)
            if is_close and not all(
                math.isclose(estimate[at], self.right[at], rel_tol=_FLOAT_NOISE) for at in self.typed
            ):
                yield place, variant, estimate

    def _gives_it(self, variant: Variant) -> bool:
        value = self._value(self.attempt, self.paper, variant, self.habit)
        # Long work is solved again exactly, so it is allowed the right method's rounding.
        allowed = self._widest if self.route.is_long else -1

        def fits(entry: Entry, value: Bounded) -> bool:
            return entry.fits(value) or entry.rounds(value, self.rules) or entry.error(value) <= allowed

        return value is not None and self.attempt.all(fits, value) and not self._ruled_out(variant)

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
        close = self._screened(screen) if screen.variants else ()
        return [variant for _, variant, _ in close if self._gives_it(variant)]

    def any_named(self) -> list[Variant]:
        if self.route.is_long:
            return next(filter(None, map(self.named, self.route.one_by_one())), [])
        return self.named(self.route.named) + self.named(self.route.misread)

    def searched(self, charged: frozenset[str]) -> list[Variant]:
        """The edits that give the answer to enough digits; any digits will do for one that was found before."""
        return [
            variant
            for rank, variant, estimate in self._screened(self.route.searched)
            if (variant.slip.key in charged or self._chance(rank, estimate) <= _CHANCE) and self._gives_it(variant)
        ]

    def _chance(self, rank: int, estimate: list[float]) -> float:
        """How many edits as likely as this one a stray number, about as far off, would be expected to match.

        Entries that are off by the same amount, as two probabilities are, count as one piece of evidence.
        """
        odds = {
            gap: min(1.0, max(self._unit(at), 2 * abs(estimate[at] - number)) / (4 * gap))
            for at, number in self.typed.items()
            if (gap := round(abs(estimate[at] - self.right[at]), 9))
        }
        reach = 2 * max(odds, default=0)
        rivals = sum(distance <= reach for distance in self.route.searched.distances(tuple(self.typed))[:rank])
        return (1 + rivals) * math.prod(sorted(odds.values())[:2])

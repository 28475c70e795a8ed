"""Finds the slips that give an answer: floats screen the variants, and spans decide."""

import math
import random
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import SHOWS_AT_FOUR_PLACES, Attempt, Mark
from pgcalc.marking.bounds import ZERO, Bounded, Habit, width
from pgcalc.marking.formulas import is_given
from pgcalc.marking.operations import rough
from pgcalc.marking.replay import BLANK, Paper
from pgcalc.marking.rules import STANDARD, Entry, Rules
from pgcalc.marking.screen import Estimates, Screen, Variant
from pgcalc.working import arrays

# A slip found by search is named only if a stray number would match some edit less often than this. An answer
# that is out by half its size or more seldom comes of arithmetic, and so needs less proof.
_CHANCE, _CHANCE_FAR_OFF = 0.015, 0.03
_FLOAT_NOISE = 1e-11
_MOST_UNRELATED = 3  # round numbers let many edits meet at one value, and then it points to none of them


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
    def _old(self) -> list[float]:
        before = self.attempt.step.before
        return [0.0] * len(self.right) if before is None else list(map(rough, arrays.entries(before)))

    @cached_property
    def _size(self) -> float:
        """Of the right value or, for new parameters, of the change."""
        return max(abs(a - b) for a, b in zip(self.right, self._old, strict=True))

    @cached_property
    def _error(self) -> float:
        return max(abs(number - self.right[at]) for at, number in self.typed.items())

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
        coarseness = 10.0 ** (1 - min(self.habit)) if self.habit else _FLOAT_NOISE
        spread = widest + self._error * (coarseness + (widest / self._size if self._size else 0))
        tolerance = float(self.rules.tolerance or 0)
        share, spread = (2 * tolerance, spread) if self.rules.relative else (_FLOAT_NOISE, spread + tolerance)
        return {at: 2 * self._unit(at) + spread + share * abs(number) for at, number in self.typed.items()}

    def _within(self, estimates: Estimates, places: Sequence[int], margins: dict[int, float]) -> Sequence[int]:
        for at, number in self.typed.items():
            low, high, column = number - margins[at], number + margins[at], estimates[at]
            places = [place for place in places if low <= column[place] <= high]
        return places

    def _screened(self, estimates: Estimates) -> list[int]:
        """The places of the variants that come close to the answer and differ from the right method."""
        return [
            place
            for place in self._within(estimates, range(len(estimates[0])), self._margins)
            if not all(math.isclose(estimates[at][place], self.right[at], rel_tol=_FLOAT_NOISE) for at in self.typed)
        ]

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
        close = self._screened(screen.estimates(self.screening)) if screen.variants else ()
        return [screen.variants[place] for place in close if self._gives_it(screen.variants[place])]

    def any_named(self) -> list[Variant]:
        if self.route.is_long:
            return next(filter(None, map(self.named, self.route.one_by_one())), [])
        return self.named(self.route.named) + self.named(self.route.misread)

    def searched(self, charged: frozenset[str]) -> list[Variant]:
        """The edits that give the answer to enough digits; any digits will do for one that was found before."""
        most = _CHANCE_FAR_OFF if self._error > self._size / 2 else _CHANCE
        screen = self.route.searched
        estimates = screen.estimates(self.screening)
        close = self._screened(estimates)

        def is_likely(rank: int) -> bool:
            if self._chance(estimates, rank) > most:
                return False
            alike = [at for at in close if all(math.isclose(column[at], column[rank]) for column in estimates)]
            return len(alike) <= _MOST_UNRELATED or self._unrelated(screen, alike) <= _MOST_UNRELATED

        likely = (at for at in close if (charged and screen.variants[at].slip.key in charged) or is_likely(at))
        return [screen.variants[rank] for rank in likely if self._gives_it(screen.variants[rank])]

    def _unrelated(self, screen: Screen, places: list[int]) -> int:
        """How many different answers these variants would give from slightly different numbers."""
        workings = [self.replay.lines(self.attempt.step, self.paper, screen.variants[at].formula) for at in places]
        numbers = {line.node: None for lines in workings for line in lines if is_given(line.node)}
        draw = random.Random(0)
        true = {node: self.replay.roughly(node) for node in numbers} | self.paper.rough
        others = {node: arrays.each(lambda a: a * draw.uniform(1, 1.02), value) for node, value in true.items()}
        worked = filter(None, (self.replay.floats(lines, self.paper, others) for lines in workings))
        answers = (arrays.entries(values[self.attempt.step]) for values in worked)
        return len({tuple(round(answer[at], 9) for at in self.typed) for answer in answers})

    def _chance(self, estimates: Estimates, rank: int) -> float:
        """How many edits as likely as this one a stray number hereabouts would be expected to match.

        Entries that are off by the same amount, as two probabilities are, count as one piece of evidence; but one
        that should not have moved at all is evidence of its own.
        """
        odds: dict[tuple[float, bool], float] = {}
        for at, number in self.typed.items():
            if gap := round(abs(estimates[at][rank] - self.right[at]), 9):
                window = max(self._unit(at), 2 * abs(estimates[at][rank] - number))
                odds[gap, self.right[at] == self._old[at]] = min(1.0, window / (4 * gap))
        # The odds are those of a number up to twice as far off, either way. Rivals are counted in a quarter of that.
        reach = max((gap for gap, _ in odds), default=0) / 2
        likelier = self._within(estimates, range(rank), dict.fromkeys(self.typed, reach))
        rivals = {tuple([round(estimates[at][place], 9) for at in self.typed]) for place in likelier}
        return (1 + 4 * len(rivals)) * math.prod(sorted(odds.values())[:2])

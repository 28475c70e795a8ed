"""One answer beside the rest of a student's work: what they wrote before it, and how coarsely they write."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from pgcalc.marking.answers import Answer
from pgcalc.marking.bounds import Bounded, Habit, bounded
from pgcalc.marking.formulas import Formulas
from pgcalc.marking.replay import BLANK, Paper, Replay, Values, Written
from pgcalc.marking.route import Misreadings, Route
from pgcalc.marking.rules import Entry, Reading
from pgcalc.problem.literals import Typed
from pgcalc.working import arrays
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Term

SHOWS_AT_FOUR_PLACES = Decimal("0.00005")
_ROUTES_KEPT = 500


class Mark(NamedTuple):
    answer: Answer
    verdict: str
    reasons: tuple[str, ...] = ()
    slips: tuple[str, ...] = ()  # likeliest first
    doubtful: bool = False  # it passes, but a slip would give it too
    charged: frozenset[str] = frozenset()  # the keys of the slips that it has paid for

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")

    @property
    def earns(self) -> bool:
        return self.verdict != "wrong"

    @property
    def hint(self) -> str:
        return " ".join(self.reasons)


class Key:
    """What is known of one problem, whoever is being marked."""

    def __init__(self, working: Working) -> None:
        self.working = working
        self.formulas = Formulas(working)
        self.replay = Replay(self.formulas)
        self._misreadings = Misreadings(self.formulas)
        self._routes: dict[Any, Route] = {}

    def route(self, step: Step, paper: Paper = BLANK) -> Route:
        if (step, paper.pattern) not in self._routes:
            if len(self._routes) >= _ROUTES_KEPT:
                self._routes.clear()
            self._routes[step, paper.pattern] = Route(self.replay, step, paper, self._misreadings)
        return self._routes[step, paper.pattern]

    def true(self, step: Step) -> list[Bounded]:
        return arrays.entries(self.replay.true(step))


def _decimals(answer: Answer) -> list[Decimal]:
    """The numbers that show how coarsely an answer is written; in a quotient, those that were carried into it."""
    typed = [digits for entry in answer.entries for digits in entry.typed_digits().values()]
    if all(entry.digits is not None for entry in answer.entries):
        return typed
    return typed + [Decimal(number) for number in re.findall(r"\d*\.\d+", answer.text, re.ASCII)]


def _unrounded(entry: Typed) -> Bounded:
    return bounded(entry.value) if entry.digits is None else Reading.of(entry.digits).span()


class Attempt:
    def __init__(self, key: Key, answer: Answer, earlier: Sequence[Mark]) -> None:
        self.key, self.answer, self.step, self.earlier = key, answer, answer.step, earlier
        self.true = key.true(answer.step)
        # Zeros alone show nothing, however many places they have.
        least = 0 if any(entry.value for entry in answer.entries) else 4
        self.entries = {at: Entry(typed, least) for at, typed in zip(answer.positions, answer.entries, strict=True)}

    def all(self, test: Any, value: Sequence[Bounded], *more: Any) -> bool:
        return all(test(entry, value[at], *more) for at, entry in self.entries.items())

    @cached_property
    def before(self) -> list[Bounded] | None:
        """For new parameters it is the change that is tested, so these are the old ones."""
        return None if self.step.before is None else list(map(bounded, arrays.entries(self.step.before)))

    @cached_property
    def unchanged(self) -> bool:
        """Whether it gives the old parameters again, though the change would show at 4 places."""
        if not self.before or any(entry.error(self.before[at]) for at, entry in self.entries.items()):
            return False
        return any(entry.error(self.true[at]) >= SHOWS_AT_FOUR_PLACES for at, entry in self.entries.items())

    @cached_property
    def habit(self) -> Habit | None:
        """The coarsest rounding in this answer, in the passing ones before it, and in the key itself."""
        rounded = [mark.answer for mark in self.earlier if mark.passes and not self.is_exact(mark.answer)]
        habits = [Habit.of(numbers) for numbers in map(_decimals, [self.answer, *rounded]) if numbers]
        if habits and (carry := self.key.working.givens.get("carry")) is not None:
            habits.append(Habit(carry, habits[0].figures))
        return Habit(*map(min, zip(*habits, strict=True))) if habits else None

    def is_exact(self, answer: Answer) -> bool:
        true = arrays.entries(answer.step.value)
        return all(entry.value == true[at] for at, entry in zip(answer.positions, answer.entries, strict=True))

    @cached_property
    def standing(self) -> dict[Term, dict[int, tuple[Typed, Mark]]]:
        """The last number written for each entry of each quantity."""
        found: dict[Term, dict[int, tuple[Typed, Mark]]] = {}
        for mark in self.earlier:
            written = found.setdefault(self.key.formulas.node(mark.answer.step), {})
            written |= {at: (entry, mark) for at, entry in zip(mark.answer.positions, mark.answer.entries, strict=True)}
        return found

    def paper(self, passing_only: bool = False, as_typed: bool = False) -> Paper:
        """Their earlier numbers, but for any that they gave for this same quantity."""
        numbers: dict[Term, dict[int, Written]] = {}
        true: Values = {}
        for node, written in self.standing.items():
            for at, (entry, mark) in written.items() if node is not self.key.formulas.node(self.step) else ():
                if mark.passes or not passing_only:
                    unrounded = self.key.true(mark.answer.step)[at] if mark.passes else _unrounded(entry)
                    numbers.setdefault(node, {})[at] = Written(
                        entry.value, bounded(entry.value) if as_typed else unrounded
                    )
                    true[node] = mark.answer.step.value
        return Paper(numbers, true)

    def errors_used(self, route: Route) -> list[str]:
        """The earlier answers on this route that did not pass."""
        written = (
            numbers for node, numbers in self.standing.items() if node in route.paper.numbers and node in route.nodes
        )
        return list(dict.fromkeys(mark.answer.name for each in written for _, mark in each.values() if not mark.passes))

    def bounds(self, paper: Paper, habit: Habit | None) -> Values | None:
        """Every span on the way to this answer, by the right method."""
        route = self.key.route(self.step, paper)
        kept = route.honest if route.nodes.keys().isdisjoint(paper.numbers) else paper.worked
        if (self.step, habit) not in kept:
            kept[self.step, habit] = self.key.replay.bounds(route.lines, paper, habit)
        return kept[self.step, habit]

    def value(self, values: Values) -> list[Bounded]:
        return arrays.entries(values[self.step])

"""Roughly what each mistaken working gives, so that only the few near an answer are worked between bounds."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from pgcalc.marking.changes import Change
from pgcalc.marking.formulas import is_given, operands
from pgcalc.marking.operations import is_plain_arithmetic
from pgcalc.marking.replay import BLANK, Line, Paper, Values
from pgcalc.marking.slips import Slip
from pgcalc.marking.tracing import Traced, compiled
from pgcalc.working import arrays
from pgcalc.working.steps import Step
from pgcalc.working.terms import Term

if TYPE_CHECKING:
    from pgcalc.marking.route import Route

_OFTEN = 4  # uses, after which compiling pays
_MOST_NUMBERS = 80
_UNSEARCHED = 600  # the weight of the slips that no edit gives

# For each entry of a step, what each variant gives: nan where it is undefined.
Estimates: TypeAlias = list[list[Any]]


class Variant(NamedTuple):
    """The working of someone who made one slip."""

    slip: Slip
    formula: Callable[[Step], Term]
    steps: tuple[Step, ...]  # those on the way whose formulas it changes, nearest first
    change: Change | None = None  # what was done, if the slip was found by search
    only: tuple[int, ...] = ()  # the answer's entries in which it was made, if not in all
    is_sure: bool = True  # enough so for a repeat of it to cost nothing


class Compilation:
    """A screen as one flat function. Problems that differ only in their numbers can share it."""

    def __init__(self) -> None:
        self.uses = 0
        self.function: Callable[[Sequence[float]], Estimates] | None = None
        self.slips: list[tuple[str, float]] = []


class Screen:
    def __init__(self, route: "Route", make: Callable[[], Iterable[Variant]], shared: Compilation) -> None:
        self.route, self.replay, self.target = route, route.replay, route.target
        self._make, self._shared = make, shared

    @cached_property
    def variants(self) -> list[Variant]:
        return list(self._make())

    @property
    def slips(self) -> list[tuple[str, float]]:
        """For searched variants, each one's key and its share of the slips that are made."""
        if not self._shared.slips:
            weights = [(variant.slip.key, variant.change.weight) for variant in self.variants if variant.change]
            total = _UNSEARCHED + sum(weight for _, weight in weights)
            self._shared.slips = [(key, weight / total) for key, weight in weights]
        return self._shared.slips

    @cached_property
    def _lines(self) -> list[list[Line]]:
        return list(map(self.route.changed_lines, self.variants))

    @cached_property
    def _inputs(self) -> list[Term]:
        return [node for node in self.replay.formulas.numbered if is_given(node) or node in self.route.paper.whole]

    def _worked(self, paper: Paper, given: Values) -> Estimates:
        known = self.replay.floats(self.route.lines, paper, given) or {}
        columns: Estimates = [[] for _ in arrays.entries(self.target.value)]
        for lines in self._lines:
            values = self.replay.floats(lines, paper, known)
            entries = arrays.entries(values[self.target]) if values else []
            for at, column in enumerate(columns):
                column.append(entries[at] if len(entries) == len(columns) else math.nan)
        return columns

    @cached_property
    def _from_true_values(self) -> Estimates:
        return self._worked(BLANK, {})

    @cached_property
    def _can_be_compiled(self) -> bool:
        nodes, paper = self.replay.formulas.numbered, self.route.paper
        is_plain = all(is_plain_arithmetic(node) for node in nodes if operands(node))
        return is_plain and nodes.keys() >= {self.target, *paper.whole} and len(paper.whole) == len(paper.numbers)

    def estimates(self, paper: Paper) -> Estimates:
        """The paper is BLANK where true values will do."""
        if paper is BLANK and "_from_true_values" in self.__dict__:
            return self._from_true_values
        shared = self._shared
        shared.uses += 1
        if shared.uses >= _OFTEN and self._can_be_compiled:
            given = {node: paper.rough.get(node, self.replay.roughly(node)) for node in self._inputs}
            numbers = [a for value in given.values() for a in arrays.entries(value)]
            if len(numbers) <= _MOST_NUMBERS:
                shared.function = shared.function or self._compiled(given)
                with suppress(ArithmeticError):
                    return shared.function(numbers)
        return self._from_true_values if paper is BLANK else self._worked(paper, paper.rough)

    def _compiled(self, given: Values) -> Callable[[Sequence[float]], Estimates]:
        inputs = (Traced(f"given[{place}]") for place in count())
        return compiled(self._worked(BLANK, {node: arrays.shaped_like(value, inputs) for node, value in given.items()}))

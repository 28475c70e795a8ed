"""The workings of someone who made one slip on the way to a step."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.marking.edits import SEARCHED, Change, Editor
from pgcalc.marking.formulas import Formulas
from pgcalc.marking.operations import is_plain_arithmetic
from pgcalc.marking.replay import BLANK, Line, Paper, Replay, Values
from pgcalc.marking.slips import SLIPS, SOLVED_AGAIN, Slip
from pgcalc.marking.tracing import Traced, compiled
from pgcalc.solver import solve
from pgcalc.working import arrays
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Term

# A slip made at one time step only, or one with no name, is looked for this many steps back.
_NEAR = 40
_NEAREST = 6  # the same, for a rarer kind of edit made at one time step only
_OFTEN = 4  # students with errors of their own on one route, after which compiling it pays


class Variant(NamedTuple):
    slip: Slip
    formula: Callable[[Step], Term]
    at: Step  # the last step on the way whose formula it changes
    lines: list[Line]  # those whose values it changes
    change: Change | None = None  # what was done, if the slip was found by search


def _throughout(formulas: Formulas, slip: Slip, step: Step) -> Term:
    term = formulas.of(step)
    return (slip.edit(formulas, step, term) if not slip.kinds or step.kind in slip.kinds else None) or term


def _only(formulas: Formulas, edited: dict[Step, Term], step: Step) -> Term:
    return edited.get(step) or formulas.of(step)


class Screen:
    """Some variants of one route, and roughly what each gives from a student's numbers."""

    def __init__(self, route: "Route", variants: Iterable[Variant]) -> None:
        self.route, self.variants = route, list(variants)
        self._uses = 0
        self._distances: dict[tuple[int, ...], list[float]] = {}
        self._compiled: dict[int, Callable[[Sequence[float]], Sequence[float]]] = {}

    def estimate(self, variant: Variant, paper: Paper, known: Values) -> list[Any]:
        """Empty where the variant is undefined."""
        values = self.route.replay.floats(variant.lines, paper, known)
        return arrays.entries(values[self.route.target]) if values else []

    def _estimates(self, paper: Paper, written: Values) -> list[list[Any]]:
        known = self.route.replay.floats(self.route.lines, paper, written) or {}
        return [self.estimate(variant, paper, known) for variant in self.variants]

    @cached_property
    def from_true_values(self) -> list[list[float]]:
        return self._estimates(BLANK, {})

    def distances(self, positions: tuple[int, ...]) -> list[float]:
        """How far each variant is from the true value; infinite for one that gives nothing new."""
        if positions not in self._distances:
            true = arrays.entries(self.route.replay.roughly(self.route.target))
            seen, found = {(0.0,) * len(positions)}, self._distances.setdefault(positions, [])
            for each in self.from_true_values:
                gap = tuple(round(each[at] - true[at], 9) if len(each) == len(true) else 0 for at in positions)
                found.append(math.inf if gap in seen else max(map(abs, gap)))
                seen.add(gap)
        return self._distances[positions]

    def _is_worth_compiling(self, paper: Paper) -> bool:
        self._uses += 1
        if self._uses < _OFTEN or len(self.route.steps) > _NEAR or len(paper.whole) < len(paper.numbers):
            return False
        return all(is_plain_arithmetic(line.node) for line in self.route.lines if line.operation)

    def entries(self, at: int, paper: Paper) -> Sequence[float]:
        """One entry of each variant's value."""

        def picked(estimates: list[list[Any]]) -> list[Any]:
            return [estimate[at] if at < len(estimate) else math.nan for estimate in estimates]

        if paper is BLANK:
            return picked(self.from_true_values)
        nodes = list(self.route.paper.whole)
        if at not in self._compiled and self._is_worth_compiling(paper):
            inputs = (Traced(f"given[{place}]") for place in count())
            unknown = {node: arrays.shaped_like(paper.rough[node], inputs) for node in nodes}
            self._compiled[at] = compiled(picked(self._estimates(paper, unknown)))
        if at in self._compiled:
            with suppress(ArithmeticError):
                return self._compiled[at]([number for node in nodes for number in arrays.entries(paper.rough[node])])
        return picked(self._estimates(paper, paper.rough))


class Route:
    """The way to one step from the givens and from what a student has written. Slips are made when first wanted."""

    def __init__(self, replay: Replay, target: Step, paper: Paper, conventions: Callable[[], list[Slip]]) -> None:
        self.replay, self.formulas, self.target, self.paper = replay, replay.formulas, target, paper
        self.conventions = conventions
        self.lines = replay.lines(target, paper)
        self.nodes = {line.node: place for place, line in enumerate(self.lines)}
        self.honest: dict[object, Values | None] = {}  # its spans when nothing on the way is written, by habit

    @cached_property
    def steps(self) -> list[Step]:
        """Those that are worked out on the way, nearest first."""
        return [node for node, _, parts in reversed(self.lines) if isinstance(node, Step) and parts]

    @property
    def is_searched(self) -> bool:
        return len(self.steps) <= limits.SLIP_SEARCH_STEPS

    def _variant(self, slip: Slip, edited: dict[Step, Term], change: Change | None = None) -> Variant:
        formula = (
            partial(_throughout, self.formulas, slip) if slip.throughout else partial(_only, self.formulas, edited)
        )
        changed: dict[Term, Line] = {}
        places, first = self.nodes, min(map(self.nodes.__getitem__, edited))
        for line in self.replay.lines(self.target, self.paper, formula, lambda node: places.get(node, first) < first):
            if line.node in edited or line.node not in places or not changed.keys().isdisjoint(line.parts):
                changed[line.node] = line
        return Variant(slip, formula, next(iter(edited)), list(changed.values()), change)

    def _ways(self, slip: Slip, edited: dict[Step, Term], reach: int = _NEAR) -> list[dict[Step, Term]]:
        """At every step on the route where it can be made, and then at one time step only."""
        times: dict[object, dict[Step, Term]] = defaultdict(dict)
        for step in () if slip.throughout else filter(edited.__contains__, self.steps[:reach]):
            times[step.place.episode, step.place.t][step] = edited[step]
        return [edited, *(each for each in times.values() if each != edited)] if edited else []

    def _made(self, slips: list[Slip]) -> Iterator[Variant]:
        kinds = {step.kind for step in self.steps}
        for slip in slips if self.is_searched and self.formulas.working.command != "theorem" else ():
            if not slip.kinds or not kinds.isdisjoint(slip.kinds):
                terms = ((step, _throughout(self.formulas, slip, step)) for step in self.steps)
                edited = {step: term for step, term in terms if term is not self.formulas.of(step)}
                yield from (self._variant(slip, each) for each in self._ways(slip, edited))

    @cached_property
    def named(self) -> Screen:
        return Screen(self, self._made(SLIPS))

    @cached_property
    def solved_again(self) -> Screen:
        return Screen(self, self._made(self.conventions()))

    @cached_property
    def searched(self) -> Screen:
        like: dict[str, dict[Step, Change]] = defaultdict(dict)
        for step in self.steps[:_NEAR]:
            for key, change in Editor(self.replay, step).changes(self.paper.numbers):
                like[key][step] = change
        found = []
        for key, changes in like.items():
            first = next(iter(changes.values()))
            slip = Slip(first.name, first.sentence, detail=f" {key}")
            reach = _NEAR if first.name in SEARCHED[:4] else _NEAREST
            for edited in self._ways(slip, {step: change.new for step, change in changes.items()}, reach):
                found.append(self._variant(slip, edited, changes[next(iter(edited))]))
        return Screen(self, sorted(found, key=lambda variant: SEARCHED.index(variant.slip.name)))


def other_conventions(formulas: Formulas) -> list[Slip]:
    """The other times at which the changes could be applied, where no edit of this working gives them."""
    working = formulas.working
    in_force = working.conventions.get("updates")
    alike = {in_force, "summed" if in_force == "sequential" else None}
    if len(working.givens.get("episode", ())) < 2:
        alike |= {"per-episode", "mean"}
    slips = []
    for choice, slip in SOLVED_AGAIN.items():
        if in_force and choice not in alike:
            with suppress(InputError):
                other = solve(working.command, working.givens | {"updates": choice})
                formulas.adopt(other)
                slips.append(slip._replace(edit=partial(_as_in, other)))
    return slips


def _as_in(other: Working, formulas: Formulas, step: Step, term: Term) -> Term | None:
    return formulas.of(other.steps[step.id]) if step.id in other.steps else None

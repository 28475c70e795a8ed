"""The way to one step, and the slips that can be made along it."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain, takewhile
from typing import Any

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.marking.changes import USUAL, Change
from pgcalc.marking.edits import edits
from pgcalc.marking.formulas import Formulas
from pgcalc.marking.misreadings import misreadings, rough_gae
from pgcalc.marking.operations import rough
from pgcalc.marking.replay import Line, Paper, Replay, Values
from pgcalc.marking.scene import Scene
from pgcalc.marking.screen import Compilation, Screen, Variant
from pgcalc.marking.slips import LOSS_SLIPS, SLIPS, Slip
from pgcalc.solver import solve
from pgcalc.working import arrays
from pgcalc.working.scalars import rational
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Constant, Term

# A slip made at one time step only, or one with no name, is looked for this many steps back.
_NEAR = 40
_NEAREST = 6  # the same, for a rarer kind of edit made at one time step only
_ENOUGH = 1000  # edits, after which only the usual ones are tried
_LONG = 300  # steps, beyond which the work is a program's and not a hand's


def _only(formulas: Formulas, edited: dict[Step, Term], step: Step) -> Term:
    return edited.get(step) or formulas.of(step)


@lru_cache(maxsize=64)
def _shared_by(shape: Hashable) -> Compilation:
    return Compilation()


class Route:
    """The way to one step from the givens and from what a student has written. Slips are made when first wanted."""

    def __init__(self, replay: Replay, target: Step, paper: Paper, misread: Iterable[Slip]) -> None:
        self.replay, self.formulas, self.target, self.paper = replay, replay.formulas, target, paper
        self.misreadings = misread
        self.lines = replay.lines(target, paper)
        self.nodes = {line.node: place for place, line in enumerate(self.lines)}
        self._dependent: dict[Step, list[Line]] = {}
        self.honest: dict[object, Values | None] = {}  # its spans when nothing on the way is written, by habit

    @cached_property
    def steps(self) -> list[Step]:
        """Those that are worked out on the way, nearest first."""
        return [node for node, _, parts in reversed(self.lines) if isinstance(node, Step) and parts]

    @property
    def is_searched(self) -> bool:
        is_update = self.formulas.working.command in ("update", "gradient")
        return len(self.steps) <= (limits.SLIP_SEARCH_STEPS if is_update else limits.BUG_SEARCH_STEPS)

    @property
    def is_long(self) -> bool:
        return len(self.steps) > _LONG

    def _variant(self, slip: Slip, edited: dict[Step, Term], change: Change | None = None) -> Variant:
        formula = partial(slip.formula, self.formulas) if slip.throughout else partial(_only, self.formulas, edited)
        return Variant(slip, formula, tuple(edited), change)

    def changed_lines(self, variant: Variant) -> list[Line]:
        """Those whose values a variant may change."""
        places, (nearest, *others), formula = self.nodes, variant.steps, variant.formula
        if not others and not variant.slip.throughout:
            lines = self.replay.lines(nearest, self.paper, formula, lambda node: node in places and node is not nearest)
            return lines + self._after(nearest)
        kept = places.keys() - set(variant.steps) - {line.node for line in self._depending_on(variant.steps)}
        return self.replay.lines(self.target, self.paper, formula, kept.__contains__)

    def _depending_on(self, steps: Iterable[Step]) -> Iterator[Line]:
        changed = set[Term](steps)
        for line in self.lines:
            if not changed.isdisjoint(line.parts):
                changed.add(line.node)
                yield line

    def _after(self, step: Step) -> list[Line]:
        if step not in self._dependent:
            self._dependent[step] = list(self._depending_on([step]))
        return self._dependent[step]

    def _ways(self, slip: Slip, edited: dict[Step, Term], reach: int = _NEAR) -> list[dict[Step, Term]]:
        """At every step on the route where it can be made, and then at one time step only."""
        if len(edited) == 1 or slip.throughout or self.is_long:
            return [edited]
        times: dict[object, dict[Step, Term]] = defaultdict(dict)
        for step in filter(edited.__contains__, self.steps[:reach]):
            times[step.place.episode, step.place.t][step] = edited[step]
        return [edited, *(each for each in times.values() if each != edited)]

    @cached_property
    def _kinds(self) -> set[str]:
        return {step.kind for step in self.steps}

    def made(self, slip: Slip) -> Iterator[Variant]:
        """Each way of making a named slip on this route."""
        formulas = self.formulas
        if (slip.kinds and self._kinds.isdisjoint(slip.kinds)) or not self.is_searched:
            return
        if formulas.working.command == "theorem" or not -formulas.most_states < 2 * slip.shift <= formulas.most_states:
            return
        edited = {}
        for step in (step for step in self.steps if slip.is_made_at(step)):
            term, new = formulas.of(step), slip.formula(formulas, step)
            # A slip inside an operand is ruled out by a value written for that operand.
            if new is not term and (slip.inside is None or term.parts[slip.inside] not in self.paper.whole):
                edited[step] = new
        for each in self._ways(slip, edited) if edited else ():
            yield self._variant(slip, each)

    def _screen(self, slips: Iterable[Slip]) -> Screen:
        return Screen(self, lambda: (variant for slip in slips for variant in self.made(slip)), Compilation())

    @cached_property
    def named(self) -> Screen:
        return self._screen(SLIPS)

    @cached_property
    def misread(self) -> Screen:
        return self._screen(self.misreadings if self.is_searched else ())

    def one_by_one(self) -> Iterator[Screen]:
        """For long work, where the search stops at the first slip that fits."""
        others = [slip for slip in SLIPS if slip not in LOSS_SLIPS]
        return (self._screen([slip]) for slip in chain(LOSS_SLIPS, self.misreadings, others))

    @cached_property
    def searched(self) -> Screen:
        """Which edits there are depends only on the shape of the working and on what has been written."""
        numbered = self.formulas.numbered
        shape = self.replay.shape, numbered.get(self.target), frozenset(map(numbered.get, self.paper.numbers))
        is_shared = numbered.keys() >= {self.target, *self.paper.numbers}
        return Screen(self, self._edits, _shared_by(shape) if is_shared else Compilation())

    @property
    def _nearest(self) -> list[Step]:
        """In long work the search stops at a sum over the rows: each edit would rework it, and no one row counts."""
        before = takewhile(lambda step: len(step.term.quantities()) <= _NEAR, self.steps[1:_NEAREST])
        return [*self.steps[:1], *before]

    def _edits(self) -> list[Variant]:
        like: dict[str, dict[Step, Change]] = defaultdict(dict)
        for step in self._nearest if self.is_long else self.steps[:_NEAR]:
            for key, change in edits(Scene(self.replay, step, self.paper.numbers), step is self.target):
                like[key][step] = change
        ways = []
        for key, changes in like.items():
            first = next(iter(changes.values()))
            slip = Slip(first.kind.value, first.sentence, detail=f" {key}")
            reach = _NEAR if first.weight > USUAL else _NEAREST
            for edited in self._ways(slip, {step: change.new for step, change in changes.items()}, reach):
                ways.append((slip, edited, changes[next(iter(edited))]))
        ways.sort(key=lambda way: -way[2].weight)
        return [self._variant(*way) for rank, way in enumerate(ways) if rank < _ENOUGH or way[2].weight >= USUAL]


def _as_in(other: Working, formulas: Formulas, step: Step, term: Term) -> Term | None:
    """A step's formula in another working; in a long one, just its value."""
    theirs = other.steps.get(step.id)
    if theirs is None or arrays.shape(theirs.value) != arrays.shape(step.value):
        return None
    return formulas.of(theirs) if len(other.steps) <= _LONG else Constant(theirs.value)


def _as_floats(values: dict[str, float], formulas: Formulas, step: Step, term: Term) -> Term | None:
    return Constant(rational(*values[step.id].as_integer_ratio())) if step.id in values else None


class Misreadings:
    """Each is solved when it is first wanted, and once for all the students."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self._solved: dict[int, Slip | None] = {}

    def __iter__(self) -> Iterator[Slip]:
        working = self.formulas.working
        for place, (slip, changes) in enumerate(misreadings(working)):
            if place not in self._solved:
                self._solved[place] = self._made(slip, changes)
            if made := self._solved[place]:
                yield made

    @cached_property
    def _is_long_gae(self) -> bool:
        """Whether floats give this working's own advantages, and so can stand in for solving it again."""
        steps = self.formulas.working.steps
        floats = rough_gae(self.formulas.working.givens) if len(steps) > _LONG else {}
        return "advantage_0" in floats.keys() & steps.keys() and all(
            math.isclose(floats[id], rough(steps[id].value), rel_tol=1e-12, abs_tol=1e-10)
            for id in floats.keys() & steps.keys()
        )

    def _made(self, slip: Slip, changes: dict[str, Any]) -> Slip | None:
        working = self.formulas.working
        givens = {key: value for key, value in (working.givens | changes).items() if value is not None}
        if "dones" in changes and self._is_long_gae:
            return slip._replace(edit=partial(_as_floats, rough_gae(givens)))
        try:
            other = solve(working.command, givens)
        except InputError:
            return None
        if len(other.steps) <= _LONG:
            self.formulas.adopt(other)
        return slip._replace(edit=partial(_as_in, other))

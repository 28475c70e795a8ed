"""The workings of someone who made one slip on the way to a step."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.marking.edits import SEARCHED, Change, Editor
from pgcalc.marking.formulas import Formulas
from pgcalc.marking.replay import BLANK, Line, Paper, Replay, Values
from pgcalc.marking.slips import SLIPS, SOLVED_AGAIN, Slip
from pgcalc.solver import solve
from pgcalc.working import arrays
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Term

# A slip made at one time step only, or one with no name, is looked for this many steps back.
_NEAR = 40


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


class Route:
    """The way to one step from the givens and from what a student has written. Slips are made when first wanted."""

    def __init__(self, replay: Replay, target: Step, paper: Paper, conventions: Callable[[], list[Slip]]) -> None:
        self.replay, self.formulas, self.target, self.paper = replay, replay.formulas, target, paper
        self.conventions = conventions
        self.lines = replay.lines(target, paper)
        self.nodes = {line.node: line for line in self.lines}
        self.honest: dict[object, Values | None] = {}  # its spans when nothing on the way is written, by habit
        self._estimates: dict[str, list[list[float] | None]] = {}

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
        for line in self.replay.lines(self.target, self.paper, formula):
            if self.nodes.get(line.node) != line or not changed.keys().isdisjoint(line.parts):
                changed[line.node] = line
        return Variant(slip, formula, next(iter(edited)), list(changed.values()), change)

    def _ways(self, slip: Slip, edited: dict[Step, Term]) -> list[dict[Step, Term]]:
        """At every step on the route where it can be made, and then at one time step only."""
        times: dict[object, dict[Step, Term]] = defaultdict(dict)
        for step in () if slip.throughout else filter(edited.__contains__, self.steps[:_NEAR]):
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
    def named(self) -> list[Variant]:
        return list(self._made(SLIPS))

    @cached_property
    def solved_again(self) -> list[Variant]:
        return list(self._made(self.conventions()))

    @cached_property
    def searched(self) -> list[Variant]:
        like: dict[str, dict[Step, Change]] = defaultdict(dict)
        for step in self.steps[:_NEAR]:
            for key, change in Editor(self.replay, step).changes(self.paper.numbers):
                like[key][step] = change
        found = []
        for key, changes in like.items():
            first = next(iter(changes.values()))
            slip = Slip(first.name, first.sentence, detail=f" {key}")
            for edited in self._ways(slip, {step: change.new for step, change in changes.items()}):
                found.append(self._variant(slip, edited, changes[next(iter(edited))]))
        return sorted(found, key=lambda variant: list(SEARCHED).index(variant.slip.name))

    def estimates(self, group: str, paper: Paper) -> list[list[float] | None]:
        """Roughly what each variant of a group gives. From right answers that is the same for every student."""
        if paper is BLANK and group in self._estimates:
            return self._estimates[group]
        known = self.replay.floats(self.lines, paper, {}) or {}
        worked = (self.replay.floats(variant.lines, paper, known) for variant in getattr(self, group))
        found = [arrays.entries(values[self.target]) if values else None for values in worked]
        return self._estimates.setdefault(group, found) if paper is BLANK else found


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

"""The way to one step, and the slips that can be made along it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.marking.edits import SEARCHED, Change, Editor
from pgcalc.marking.formulas import Formulas
from pgcalc.marking.replay import Line, Paper, Replay, Values
from pgcalc.marking.screen import Compilations, Screen, Variant
from pgcalc.marking.slips import SLIPS, SOLVED_AGAIN, Slip
from pgcalc.solver import solve
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Term

# A slip made at one time step only, or one with no name, is looked for this many steps back.
_NEAR = 40
_NEAREST = 6  # the same, for a rarer kind of edit made at one time step only


def _throughout(formulas: Formulas, slip: Slip, step: Step) -> Term:
    term = formulas.of(step)
    return (slip.edit(formulas, step, term) if not slip.kinds or step.kind in slip.kinds else None) or term


def _only(formulas: Formulas, edited: dict[Step, Term], step: Step) -> Term:
    return edited.get(step) or formulas.of(step)


@lru_cache(maxsize=64)
def _shared_by(shape: Hashable) -> Compilations:
    return Compilations()


class Route:
    """The way to one step from the givens and from what a student has written. Slips are made when first wanted."""

    def __init__(self, replay: Replay, target: Step, paper: Paper, conventions: Callable[[], list[Slip]]) -> None:
        self.replay, self.formulas, self.target, self.paper = replay, replay.formulas, target, paper
        self.conventions = conventions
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
        return len(self.steps) <= limits.SLIP_SEARCH_STEPS

    def _variant(self, slip: Slip, edited: dict[Step, Term], change: Change | None = None) -> Variant:
        formula = (
            partial(_throughout, self.formulas, slip) if slip.throughout else partial(_only, self.formulas, edited)
        )
        places, nearest = self.nodes, next(iter(edited))
        if len(edited) == 1 and not slip.throughout:
            lines = self.replay.lines(nearest, self.paper, formula, lambda node: node in places and node is not nearest)
            return Variant(slip, formula, nearest, lines + self._after(nearest), change)
        first = min(map(places.__getitem__, edited))
        lines = self.replay.lines(self.target, self.paper, formula, lambda node: places.get(node, first) < first)
        return Variant(slip, formula, nearest, lines, change)

    def _after(self, step: Step) -> list[Line]:
        """The lines that depend on a step."""
        if step not in self._dependent:
            changed: set[Term] = {step}
            self._dependent[step] = []
            for line in self.lines[self.nodes[step] + 1 :]:
                if not changed.isdisjoint(line.parts):
                    changed.add(line.node)
                    self._dependent[step].append(line)
        return self._dependent[step]

    def _ways(self, slip: Slip, edited: dict[Step, Term], reach: int = _NEAR) -> list[dict[Step, Term]]:
        """At every step on the route where it can be made, and then at one time step only."""
        if len(edited) == 1 or slip.throughout:
            return [edited]
        times: dict[object, dict[Step, Term]] = defaultdict(dict)
        for step in filter(edited.__contains__, self.steps[:reach]):
            times[step.place.episode, step.place.t][step] = edited[step]
        return [edited, *(each for each in times.values() if each != edited)]

    def _made(self, slips: list[Slip]) -> Iterator[Variant]:
        formulas = self.formulas
        right = {step: formulas.of(step) for step in self.steps}
        kinds, states = {step.kind for step in right}, formulas.most_states
        for slip in slips if self.is_searched and formulas.working.command != "theorem" else ():
            if (slip.kinds and kinds.isdisjoint(slip.kinds)) or (slip.shift and not -states < 2 * slip.shift <= states):
                continue
            edited = {}
            for step, term in right.items():
                new = slip.edit(formulas, step, term) if not slip.kinds or step.kind in slip.kinds else None
                if new and new is not term:
                    edited[step] = new
            for each in self._ways(slip, edited) if edited else ():
                yield self._variant(slip, each)

    @cached_property
    def named(self) -> Screen:
        return Screen(self.replay, self.lines, self.paper, partial(self._made, SLIPS), Compilations())

    @cached_property
    def solved_again(self) -> Screen:
        return Screen(self.replay, self.lines, self.paper, partial(self._made, self.conventions()), Compilations())

    @cached_property
    def searched(self) -> Screen:
        """Which edits there are depends only on the shape of the working and on what has been written."""
        numbered = self.formulas.numbered
        shape = self.replay.shape, numbered.get(self.target), frozenset(map(numbered.get, self.paper.numbers))
        is_shared = numbered.keys() >= {self.target, *self.paper.numbers}
        return Screen(
            self.replay, self.lines, self.paper, self._edits, _shared_by(shape) if is_shared else Compilations()
        )

    def _edits(self) -> list[Variant]:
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
        return sorted(found, key=lambda variant: SEARCHED.index(variant.slip.name))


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

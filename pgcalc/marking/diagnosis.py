"""Finds the slips that reproduce a wrong answer, by working the problem with each one made."""

from collections.abc import Callable
from functools import cached_property

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.marking.replay import Own, Replay
from pgcalc.marking.rules import Digits
from pgcalc.marking.slips import SLIPS, Slip
from pgcalc.solver import solve


class Variant(Replay):
    """The working of someone who made one slip."""

    def __init__(self, slip: Slip, truth: Replay) -> None:
        working = truth.working
        super().__init__(solve(working.command, working.givens | dict(slip.givens), slip.replacements))
        self.slip, self.truth = slip, truth
        self._reaches: dict[tuple[str, frozenset[str]], bool] = {}

    def affects(self, id: str) -> bool:
        return (
            id in self.steps
            and len(self.digits(id)) == len(self.truth.digits(id))
            and self.digits(id) != self.truth.digits(id)
        )

    def reaches(self, id: str, own: Own) -> bool:
        """Whether the slip is made after the student's own numbers, which would otherwise hide it."""
        cut = self.cut_by(own)
        if (id, cut) not in self._reaches:
            worked = [id, *(step.id for step in self.sources(id, cut) if step.id not in cut)]
            self._reaches[id, cut] = any(
                each not in self.truth.steps or self.signature(each) != self.truth.signature(each) for each in worked
            )
        return self._reaches[id, cut]


class Diagnosis:
    def __init__(self, truth: Replay) -> None:
        self.truth = truth
        self.searched = len(truth.steps) <= limits.SLIP_SEARCH_STEPS

    def _can_be_made(self, slip: Slip) -> bool:
        working = self.truth.working
        if working.command == "theorem":  # the known slips are an update's
            return False
        if slip.givens:
            in_force = working.conventions
            return bool(working.rules) and all(
                in_force.get(key, choice) != choice for key, choice in slip.givens.items()
            )
        return not working.formulas.isdisjoint(slip.replacements) and (not slip.needs or slip.needs in working.givens)

    @cached_property
    def variants(self) -> list[Variant]:
        found = []
        for slip in filter(self._can_be_made, SLIPS if self.searched else ()):
            try:
                found.append(Variant(slip, self.truth))
            except InputError:
                continue
        return found

    def slips(
        self, id: str, own: Own, reproduces: Callable[[list[Digits]], bool], with_carrying: bool
    ) -> tuple[list[Slip], list[Slip]]:
        """The slips that give an answer, and those of them that the student's other answers do not rule out."""

        def on_own_values(variant: Variant) -> bool:
            value = variant.value(id, own) if own and variant.reaches(id, own) else None
            return value is not None and reproduces(value)

        candidates = [variant for variant in self.variants if variant.affects(id)]
        found = [variant for variant in candidates if reproduces(variant.digits(id)) or on_own_values(variant)]
        if not found and with_carrying and not own:
            found = [variant for variant in candidates if any(map(reproduces, variant.carried(id)))]
        likely = [variant for variant in found if not own or variant.reaches(id, own)] or found
        return _once_each(likely + found), _once_each(likely)


def _once_each(variants: list[Variant]) -> list[Slip]:
    first: dict[str, Slip] = {}
    for variant in variants:
        first.setdefault(variant.slip.name, variant.slip)
    return list(first.values())

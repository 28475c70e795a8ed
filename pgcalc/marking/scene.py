"""One step as its worker sees it: what is on their paper, and what lies to hand for a mistake."""

from collections.abc import Container
from functools import cached_property
from itertools import islice

from pgcalc.marking.changes import SHORT
from pgcalc.marking.formulas import is_given, operands, rewritten, walk
from pgcalc.marking.mistaken_scores import chance_taken
from pgcalc.marking.replay import Replay
from pgcalc.working import arrays
from pgcalc.working.steps import Step
from pgcalc.working.terms import Named, Quantity, Term

CHANCE = "π(a|s)"
_MOST_AT_ONE_TIME = 40
# Givens and kinds of step that are taken for one another.
_FAMILIES = (
    ("alpha", "alpha-w", "alpha-r"),
    ("gamma", "lambda", "discounts", "trace", "trace-w"),
    ("x", "next-x", "state", "features", "critic-features"),
    ("V", "V_next", "value", "next-value", "values", "baseline"),
    ("G", "delta", "advantage", "normalized", "target", "return", "reward", "rewards", "episode", "advantages"),
    ("theta", "theta_new"),
    ("w", "w_new"),
    ("action", "mu", "deviation", "factor"),
    ("probs", "old-probs", "ratio"),
)
_FAMILY = {name: names[0] for names in _FAMILIES for name in names}


def family(term: Term) -> str | None:
    name = term.kind if isinstance(term, Step) else term.id if isinstance(term, Quantity) else None
    return name and _FAMILY.get(name, name)


def _is_of_givens(node: Term) -> bool:
    return is_given(node) or (bool(operands(node)) and all(map(is_given, node.parts)))


class Scene:
    def __init__(self, replay: Replay, step: Step, written: Container[Term]) -> None:
        self.replay, self.formulas = replay, replay.formulas
        self.step, self.written = step, written

    def shape(self, node: Term) -> tuple[int, ...]:
        return arrays.shape(self.replay.roughly(node))

    def opened(self, node: Term) -> Term:
        return self.formulas.of(node) if isinstance(node, Step) else node

    def inlined(self, term: Term) -> Term:
        """With its formula for each step that is seldom written by itself, as a - μ and the change are."""

        def rule(node: Term) -> Term | None:
            if node in self.written:
                return node
            is_inline = isinstance(node, Step) and (not node.symbol or node.kind.endswith("_step"))
            return self.opened(node) if is_inline else None

        return rewritten(term, rule)

    @cached_property
    def _around(self) -> list[tuple[Step, int]]:
        """The steps of this time step and the two beside it, each with how much later it is."""
        place, by_time = self.step.place, self.formulas.by_time
        times = {0: None} if place.t is None else {later: place.t + later for later in (0, -1, 1)}
        steps = {later: by_time.get((place.episode, t), [])[:_MOST_AT_ONE_TIME] for later, t in times.items()}
        return [(step, later) for later in steps for step in steps[later]]

    @property
    def users(self) -> list[Step]:
        return [step for step, _ in self._around if self.step in walk(self.formulas.of(step))]

    @cached_property
    def nearby(self) -> dict[object, Term]:
        """The earlier steps around this one, their givens and parts such as γλ, by roles that are alike at any time."""
        formulas = self.formulas
        roles: dict[Term, object] = {}
        for step, later in self._around:
            formula = formulas.of(step)
            if formulas.order[step] < formulas.order.get(self.step, 0) and not is_given(formula):
                roles[step] = step.kind, later
            for at, node in enumerate(islice(filter(_is_of_givens, walk(formula)), SHORT)):
                if is_given(node) or node is not formula:
                    roles.setdefault(node, (step.kind, later, at))
        score = formulas.beside(self.step, "grad_logpi")
        is_actors = self.step is score or self.step.kind == "theta_step"
        if score and is_actors and (found := chance_taken(formulas, formulas.of(score))):
            roles[formulas.node(Named(CHANCE, found[1]))] = CHANCE  # by which ∇π and ∇ ln π differ
        return {role: term for term, role in roles.items()}

    @cached_property
    def discounts(self) -> dict[object, Term]:
        """γ, λ and their product."""
        nearby = self.nearby.items()
        return {role: term for role, term in nearby if all(family(part) == "gamma" for part in term.quantities())}

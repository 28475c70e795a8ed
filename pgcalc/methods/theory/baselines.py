"""What a baseline does to the gradient sample (q - b) ∇ ln π: nothing to its mean, and much to its variance."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import sympy

from pgcalc.methods.policies.discrete import Chances, Discrete
from pgcalc.methods.states import State, baseline_in
from pgcalc.methods.work import Work
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.interval import Approx
from pgcalc.working.precision import decimal, settle
from pgcalc.working.scalars import ONE, ZERO, is_symbolic, mul
from pgcalc.working.steps import Place, Step, Summary
from pgcalc.working.terms import Constant, Quantity, Series, Term, Typical
from pgcalc.working.vector_terms import Entry, Stack


class Choice(NamedTuple):
    pi: Term
    q: Term
    score: Quantity


class Situation(NamedTuple):
    """One state, as the gradient sample sees it."""

    state: State
    weight: Term | None  # μ(s), unless it is the only state
    value: Term
    choices: list[Choice]
    mean_score: Value


def situation(policy: Discrete, chances: Chances, weight: Term | None, value: Term, q: Term) -> Situation:
    actions = range(len(policy.actions))
    scores = [policy.score(chances, action) for action in actions]
    choices = [
        Choice(Entry("π", chances.pi, a), Entry("q", q, a), Quantity("grad_logpi", "∇ ln π", scores[a].evaluate({})))
        for a in actions
    ]
    pi = chances.pi.value
    if any(type(chance) is Approx for chance in pi):
        # Bounds could show only that this is very small. Symbols that sum to 1 show that it is 0.
        free = sympy.symbols(f"p:{len(pi) - 1}")
        pi = (*free, ONE - sum(free))
    weighted = (arrays.combine(mul, pi[a], scores[a].evaluate({chances.pi: pi})) for a in actions)
    mean_score = arrays.each(lambda a: sympy.expand(a) if is_symbolic(a) else a, arrays.total(weighted))
    return Situation(chances.state, weight, value, choices, mean_score)


def over_actions(place: Situation, body: Callable[[Choice], Term]) -> Term:
    return Series("Σₐ", [choice.pi * body(choice) for choice in place.choices])


def over_states(places: Sequence[Situation], body: Callable[[Situation], Term]) -> Term:
    if places[0].weight is None:
        return body(places[0])
    return Series("Σₛ", [place.weight * body(place) for place in places if place.weight])


def mean_gradient(places: Sequence[Situation]) -> Term:
    return over_states(places, lambda place: over_actions(place, lambda choice: choice.q * choice.score))


def _best_baseline(place: Situation) -> Term:
    def size(choice: Choice) -> Term:
        entries = tuple(arrays.entries(choice.score.value))
        return Quantity("grad_logpi", "‖∇ ln π‖²", arrays.dot(entries, entries))

    below = over_actions(place, size)
    return place.value if below.evaluate({}) is ZERO else over_actions(place, lambda c: c.q * size(c)) / below


def _variance(places: Sequence[Situation], mean: Term, baseline: Callable[[Situation], Term] | None) -> Term:
    def square(place: Situation) -> Term:
        return over_actions(place, lambda c: ((c.q - baseline(place) if baseline else c.q) * c.score) ** 2)

    return over_states(places, square) - mean**2


def _stated_baseline(policy: Discrete, place: Situation) -> Term:
    return baseline_in(policy.work, policy.states, place.state, "s")


def show_baseline_term(work: Work, policy: Discrete, places: Sequence[Situation]) -> Step:
    def baseline(place: Situation) -> Term:
        return _stated_baseline(policy, place) if "baseline" in work else place.value

    term = over_states(places, lambda place: baseline(place) * over_actions(place, lambda choice: choice.score))
    if any(type(entry) is Approx for entry in arrays.entries(term.evaluate({}))):
        term = Typical(term, over_states(places, lambda place: baseline(place) * Constant(place.mean_score)))
    note = "The probabilities sum to 1 whatever θ is, so Σ π ∇ ln π = ∇1 = 0. The mean gradient stays as it was."
    return work.step("baseline_term", "Baseline's term", "", term, note, policy.parameters[0].labels)


def show_baselines(work: Work, policy: Discrete, places: Sequence[Situation], mean: Step) -> None:
    labels, one = policy.parameters[0].labels, places[0].weight is None
    work.place = Place("What a baseline does")
    show_baseline_term(work, policy, places)
    bests = list(map(_best_baseline, places))
    names = None if one else tuple(place.state.name or "" for place in places)
    best = work.step(
        "best_baseline", "Best baseline", "b*", bests[0] if one else Typical(bests[0], Stack(*bests)), labels=names
    )
    row = {id(place): index for index, place in enumerate(places)}
    cases: list[tuple[str, str, Callable[[Situation], Term] | None]] = [
        ("none", "no baseline", None),
        *([("baseline", "b", partial(_stated_baseline, policy))] if "baseline" in work else []),
        ("value", "V", lambda place: place.value),
        ("best", "b*", lambda place: best if one else Entry("b*", best, row[id(place)])),
    ]
    totals: dict[str, Quantity] = {}
    for kind, name, baseline in cases:
        step = work.step(f"variance_{kind}", f"Var, {name}", "Var", _variance(places, mean, baseline), labels=labels)
        totals[name] = Quantity(step.id, "", settle(arrays.total(arrays.entries(step.value))))
    work.working.summaries.append(
        Summary(
            "Variance, summed over θ's entries",
            ["Baseline", "Variance"],
            [[name, total] for name, total in totals.items()],
        )
    )
    for name in ("b", "V"):
        if name in totals and decimal(totals[name].value) > decimal(totals["no baseline"].value):
            work.note(
                f"Here {name} is worse than no baseline: it raises the variance. Only b* is sure to give the least."
            )

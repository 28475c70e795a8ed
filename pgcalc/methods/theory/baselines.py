"""What a baseline does to the gradient sample (q - b) ∇ ln π: nothing to its mean, and much to its variance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.discrete import Chances, Direct, Discrete, NotNormalised
from pgcalc.methods.heads import starting
from pgcalc.methods.recorder import Labels, Line, Recorder, Stated
from pgcalc.methods.signals import VALUE, state_value
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.interval import Approx
from pgcalc.working.precision import settle, sign
from pgcalc.working.scalars import ZERO, mul
from pgcalc.working.steps import Place, Step, Summary
from pgcalc.working.terms import Constant, Named, Quantity, Series, Term, Typical, as_term
from pgcalc.working.vector_terms import Entry, Stack

PERFORMANCE = Line("J", "Performance", "J")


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
    scores = [policy.score(Recorder(), chances, action) for action in actions]
    choices = [
        Choice(Entry("π", chances.pi, a), Entry("q", q, a), Quantity("grad_logpi", "∇ ln π", scores[a].evaluate({})))
        for a in actions
    ]
    pi = chances.pi.value
    if any(type(chance) is Approx for chance in pi):
        # Bounds could show only that this is very small. It is the same for any π, so an exact one shows that it is 0.
        pi = tuple(sympy.Rational(2 * a + 1, len(pi) ** 2) for a in actions)
    mean_score = arrays.total(arrays.combine(mul, pi[a], scores[a].evaluate({chances.pi: pi})) for a in actions)
    if isinstance(policy, Direct) and any(sign(settle(entry)) for entry in arrays.entries(mean_score)):
        raise NotNormalised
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


@Line("baseline_term", "Baseline's term").formula
def baseline_term(places: Sequence[Situation], stated: Mapping[State, Quantity]) -> Term:
    def times_baseline(body: Callable[[Situation], Term]) -> Term:
        return over_states(places, lambda place: stated.get(place.state, place.value) * body(place))

    term = times_baseline(lambda place: over_actions(place, lambda choice: choice.score))
    inexact = any(type(entry) is Approx for entry in arrays.entries(term.evaluate({})))
    return Typical(term, times_baseline(lambda place: Constant(place.mean_score))) if inexact else term


def _variance(places: Sequence[Situation], mean: Term, baselines: Mapping[State, Term]) -> Term:
    def square(place: Situation) -> Term:
        b = baselines.get(place.state)
        return over_actions(place, lambda c: ((c.q - b if b else c.q) * c.score) ** 2)

    return over_states(places, square) - mean**2


def show_baselines(
    work: Recorder, places: Sequence[Situation], stated: Mapping[State, Quantity], mean: Step, labels: Labels
) -> None:
    work.place = Place("What a baseline does")
    work.step(baseline_term(places, stated), labels)
    one, bests, line = (
        places[0].weight is None,
        list(map(_best_baseline, places)),
        Line("best_baseline", "Best baseline", "b*"),
    )
    names = None if one else tuple(place.state.name or "" for place in places)
    best = work.step(line.of(bests[0] if one else Typical(bests[0], Stack(*bests))), names)
    cases: list[tuple[str, str, Mapping[State, Term]]] = [
        ("baseline", "b", stated),
        ("value", "V", {place.state: place.value for place in places}),
        ("best", "b*", {place.state: best if one else Entry("b*", best, row) for row, place in enumerate(places)}),
    ]
    rows: list[list[Quantity | str]] = []
    for kind, name, baselines in [("none", "no baseline", {}), *(case for case in cases if case[2])]:
        step = work.step(Line(f"variance_{kind}", f"Var, {name}", "Var", _variance(places, mean, baselines)), labels)
        rows.append([name, Quantity(step.id, "", settle(arrays.total(arrays.entries(step.value))))])
    work.summaries.append(Summary("Variance, summed over θ's entries", ["Baseline", "Variance"], rows))


@dataclass(frozen=True)
class OneState:
    """The plan for `theorem` in a single state."""

    policy: Discrete
    state: State
    q: Quantity | None
    baselines: Mapping[State, Quantity]
    stated_value: Stated | None

    def work(self, work: Recorder) -> list[Step]:
        policy, labels = self.policy, self.policy.head.theta.labels
        chances = policy.at(work, self.state, starting(*policy.parameters))
        if self.q is None:
            place = situation(policy, chances, None, as_term(0), as_term(0))
            return [work.step(baseline_term([place], self.baselines), labels)]
        performance = work.step(PERFORMANCE.of(state_value(chances.pi, self.q).term))
        value = work.unless_stated(self.stated_value, VALUE, lambda: work.step(VALUE.of(performance)))
        places = [situation(policy, chances, None, Named("V", value), self.q)]
        gradient = work.step(Line("grad_J", "Mean gradient", "∇J", mean_gradient(places)), labels)
        show_baselines(work, places, self.baselines, gradient, labels)
        return [performance, gradient]

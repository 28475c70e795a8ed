"""The plan for a natural-gradient step: along F⁻¹g, by a step size or as far as a bound on the KL divergence allows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.gradient import Gradient
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.learning import Learner, Learning
from pgcalc.methods.policy import Policy
from pgcalc.methods.recorder import Breakdown, Line, Recorder
from pgcalc.working import arrays
from pgcalc.working.linear_systems import Solution
from pgcalc.working.precision import sign
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Constant, Named, Quantity, Series, Sqrt, Term, as_term
from pgcalc.working.vector_terms import Dot, Flat

FISHER = Line("fisher", "Fisher matrix", "F")


def damped(fisher: Term, damping: Term) -> Term:
    size = len(fisher.evaluate({}))
    return fisher + damping * Named("I", Constant(tuple(arrays.one_hot(row, size) for row in range(size))))


@Line("step_size", "Step size", "α").formula
def bounded_rate(max_kl: Term, curvature: Term) -> Term:
    return Sqrt(2 * max_kl / curvature)


@dataclass(frozen=True)
class NaturalStep:
    theta: Parameter
    gradient: Gradient | Quantity
    policy: Policy[Any] | None
    visits: Mapping[State, int]
    fisher: Quantity | None
    damping: Quantity | None
    rate: Quantity  # α, or the bound δ
    bounded: bool

    def _gradient(self, work: Recorder) -> Step:
        if isinstance(self.gradient, Quantity):
            return work.step(Line("gradient", "Gradient", "g", self.gradient), self.theta.labels)
        return self.gradient.mean(work, *self.gradient.estimates(work).popitem())

    def _fisher_in(self, work: Recorder, state: State, shown: bool) -> Term:
        assert self.policy is not None
        if shown:
            return self.policy.fisher(work, self.policy.at(work, state, starting(self.theta)))
        with work.aside():
            return self._fisher_in(work, state, True)

    def _fisher(self, work: Recorder) -> Term:
        if self.fisher:
            return self.fisher
        if len(self.visits) == 1:
            return self._fisher_in(work, next(iter(self.visits)), shown=isinstance(self.gradient, Quantity))
        terms, steps = [], sum(self.visits.values())
        for state, visits in self.visits.items():
            work.place = Place("The natural step", state=state.name)
            own = work.step(
                Line("fisher", "Fisher matrix", "F(s)", self._fisher_in(work, state, False)), None, state.name
            )
            terms.append(Named("μ(s)", Constant(sympy.Rational(visits, steps))) * own)
        work.place = Place("The natural step")
        return Series("Σₛ", terms)

    def work(self, work: Recorder) -> list[Step]:
        g = self._gradient(work)
        work.place = Place("The natural step")
        fisher = work.step(FISHER.of(self._fisher(work)))
        system = damped(fisher, self.damping) if self.damping else fisher
        direction = work.step(Line("direction", "Direction", "d", Solution(system, g)), self.theta.labels)
        rate = self.rate
        if self.bounded:
            curvature = work.step(Line("curvature", "Curvature", "", Dot(Flat(g), Flat(direction))))
            still = not any(map(sign, arrays.entries(direction.value)))
            if sign(curvature.value) != 1 and not still:
                raise Breakdown(curvature)
            line = bounded_rate(self.rate, curvature)
            rate = work.step(line.of(as_term(0)) if still else line)
        current = starting(self.theta)
        learning = Learning(work, Learner(self.theta, rate), current)
        change = learning.add_change(rate * direction)
        new = learning.apply()
        if new and self.policy and len(self.visits) == 1 and self.fisher is None:
            self.policy.afterwards(work, next(iter(self.visits)), None, {self.theta.name: new}, change)
        return [new or change]

"""Policies over a finite set of actions: the softmax, the sigmoid, and probabilities given directly."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.heads import Current, Head
from pgcalc.methods.policy import ACTION, ENTROPY, ENTROPY_GRADIENT, SCORE, Policy
from pgcalc.methods.recorder import Breakdown, Line, Recorder, Stated
from pgcalc.working import vector_terms
from pgcalc.working.arrays import Value, one_hot, total
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.precision import differs, holds_symbol, settle, sign
from pgcalc.working.scalars import ONE, ZERO, add, sub
from pgcalc.working.steps import Step
from pgcalc.working.terms import Changed, Exp, Ln, Named, Quantity, Series, Term
from pgcalc.working.vector_terms import Entry, Flat, Outer, Stack

PREFERENCES = Line("preferences", "Preferences", "h")
PROBABILITIES = Line("pi", "Probabilities", "π")
NEW_POLICY = Line("pi_new", "New policy", "π′")


class Chances(NamedTuple):
    state: State
    current: Current
    pi: Quantity


class Pick(Term):
    """The index of the first action whose running total of π is above u."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        chances, draw = (part.evaluate(changed) for part in self.parts)
        # The last action that can happen takes whatever rounded probabilities leave over.
        last = max((index for index, chance in enumerate(chances) if sign(chance)), default=0)
        totals = enumerate(accumulate(chances[:last], add))
        return sympy.Integer(next((index for index, total in totals if sign(settle(sub(total, draw))) == 1), last))

    def write(self, n: Notation) -> Ink:
        return n.symbol("a")


def _possible(pi: Quantity) -> list[int]:
    return [action for action, chance in enumerate(pi.value) if chance is not ZERO]


@ENTROPY.formula
def entropy(pi: Quantity) -> Term:
    return -Series("Σ", [Entry("π", pi, a) * Ln(Entry("π", pi, a)) for a in _possible(pi)])


def divergence(p: Quantity, q: Quantity) -> Term:
    return Series(
        "Σ", [Entry(p.symbol, p, a) * Ln(Entry(p.symbol, p, a) / Entry(q.symbol, q, a)) for a in _possible(p)]
    )


@dataclass(frozen=True)
class Discrete(Policy[Chances]):
    actions: tuple[str, ...]
    temperature: Quantity | None = None
    stated_preferences: Stated | None = None
    stated_pi: Stated | None = None

    @abstractmethod
    def probabilities(self, h: Term) -> Term:
        """Adding one number to a whole vector of preferences must not change them; theorem and train rely on it."""

    @abstractmethod
    def untempered_score(self, work: Recorder, chances: Chances, taken: int) -> Term: ...

    @abstractmethod
    def entropy_slope(self, pi: Term, entropy: Term) -> Term:
        """∂H by the head's output, at a temperature of 1."""

    def tempered(self, term: Term) -> Term:
        return term / self.temperature if self.temperature else term

    def score(self, work: Recorder, chances: Chances, taken: int) -> Term:
        return self.tempered(self.untempered_score(work, chances, taken))

    def at(self, work: Recorder, state: State, current: Current) -> Chances:
        def preferences() -> Step:
            return work.step(PREFERENCES.of(self.output(state, current)), self.actions, state.name)

        def probabilities() -> Step:
            h = work.unless_stated(self.stated_preferences, PREFERENCES, preferences)
            if self.temperature:
                h = work.step(Line("tempered", "Tempered", "", self.tempered(h)), self.actions, state.name)
            return work.step(PROBABILITIES.of(self.probabilities(h)), state=state.name)

        pi = work.result(work.unless_stated(self.stated_pi, PROBABILITIES, probabilities))
        pi.labels = self.actions
        return Chances(state, current, pi)

    def drawn(self, work: Recorder, distribution: Chances, number: Quantity) -> Step:
        step = work.step(ACTION.of(Pick(distribution.pi, number)), self.actions)
        step.choice = self.shown(step)
        return step

    def shown(self, action: Quantity) -> str:
        return self.actions[int(action.value)]

    def probability(self, work: Recorder, distribution: Chances, action: Quantity) -> Term:
        if distribution.pi.value[int(action.value)] is ZERO:
            raise Breakdown(work.result(distribution.pi))
        return Entry("π(a|s)", distribution.pi, int(action.value))

    def scores(self, work: Recorder, distribution: Chances, action: Quantity) -> dict[str, Quantity]:
        self.probability(work, distribution, action)  # an impossible action has no score
        theta = self.head.theta
        return {theta.name: work.step(SCORE.of(self.score(work, distribution, int(action.value))), theta.labels)}

    def entropy(self, distribution: Chances) -> Line:
        return entropy(distribution.pi)

    def entropy_gradients(self, work: Recorder, distribution: Chances, entropy: Term) -> dict[str, Quantity]:
        slope, theta = self.entropy_slope(distribution.pi, entropy), self.head.theta
        term = self.tempered(self.head.back(work, distribution.state, distribution.current, slope))
        return {theta.name: work.step(ENTROPY_GRADIENT.of(term), theta.labels)}

    def divergence(self, p: Chances, q: Chances) -> Term | None:
        return divergence(p.pi, q.pi) if set(_possible(p.pi)) <= set(_possible(q.pi)) else None

    def fisher(self, work: Recorder, distribution: Chances) -> Term:
        scores = {a: Named("∇ ln π", Flat(self.score(work, distribution, a))) for a in _possible(distribution.pi)}
        return Series("Σₐ", [Entry("π", distribution.pi, a) * Outer(score, score) for a, score in scores.items()])

    def afterwards(
        self, work: Recorder, state: State, before: Chances | None, new: Current, change: Term
    ) -> Step | None:
        term = None if holds_symbol(change.evaluate({})) else self.new_probabilities(work, state, before, new, change)
        return work.step(NEW_POLICY.of(term), self.actions, state.name) if term else None

    def new_probabilities(
        self, work: Recorder, state: State, before: Chances | None, new: Current, change: Term
    ) -> Term | None:
        if not new:
            return None
        h = self.output(state, new)
        if type(self.head) is not Head:
            h = work.step(Line("preferences_new", "New h", "h′", h), self.actions, state.name)
        return self.probabilities(self.tempered(h))


class Softmax(Discrete):
    def probabilities(self, h: Term) -> Term:
        return vector_terms.Softmax(h)

    def entropy_slope(self, pi: Term, entropy: Term) -> Term:
        return -(pi * (Ln(pi) + entropy))

    def untempered_score(self, work: Recorder, chances: Chances, taken: int) -> Term:
        indicator = Quantity("action", "1ₐ", one_hot(taken, len(self.actions)))
        return self.head.back_from_choice(work, chances.state, chances.current, indicator, chances.pi)

    def new_probabilities(
        self, work: Recorder, state: State, before: Chances | None, new: Current, change: Term
    ) -> Term | None:
        if new or before is None:
            return super().new_probabilities(work, state, before, new, change)
        # Without θ, the old π weights the change in the preferences.
        if type(self.head) is not Head:
            change = work.step(Line("preferences_step", "Change in h", "Δh", self.head.forward(state, change)))
        return vector_terms.Softmax(self.tempered(change), before.pi)


def sigmoid(h: Term) -> Term:
    return Stack(1 / (1 + Exp(-h)), 1 / (1 + Exp(h)))


class Sigmoid(Discrete):
    """The first of two actions has the probability 1/(1 + e⁻ʰ)."""

    def probabilities(self, h: Term) -> Term:
        return sigmoid(h)

    def entropy_slope(self, pi: Term, entropy: Term) -> Term:
        return -(Entry("π₁", pi, 0) * (Ln(Entry("π₁", pi, 0)) + entropy))

    def untempered_score(self, work: Recorder, chances: Chances, taken: int) -> Term:
        slope = Quantity("action", "1ₐ", ZERO if taken else ONE) - Entry("π₁", chances.pi, 0)
        return self.head.back(work, chances.state, chances.current, slope)


def is_distribution(pi: Value) -> bool:
    return all(sign(chance) != -1 for chance in pi) and not differs(total(pi), ONE)


class NotNormalised(ArithmeticError):
    """The probabilities sum to 1 at this θ, but their slopes do not sum to 0."""


class Direct(Discrete):
    """The head's output is π itself."""

    def probabilities(self, h: Term) -> Term:
        return h

    def at(self, work: Recorder, state: State, current: Current) -> Chances:
        term = self.stated_pi.value if self.stated_pi else self.output(state, current)
        pi = work.step(PROBABILITIES.of(term), self.actions, state.name)
        if not is_distribution(pi.value):
            raise Breakdown(pi)
        return Chances(state, current, pi)

    def entropy_slope(self, pi: Term, entropy: Term) -> Term:
        return -(Ln(pi) + 1)

    def untempered_score(self, work: Recorder, chances: Chances, taken: int) -> Term:
        indicator = Quantity("action", "1ₐ", one_hot(taken, len(self.actions)))
        slope = Named("∇π(a|s)", self.head.back(work, chances.state, chances.current, indicator))
        return slope / Entry("π(a|s)", chances.pi, taken)

    def new_probabilities(
        self, work: Recorder, state: State, before: Chances | None, new: Current, change: Term
    ) -> Term | None:
        return self.output(state, new)


class OwnRow(Softmax):
    """A softmax of which the question gives only the taken action's row of θ, and that action's probability."""

    def at(self, work: Recorder, state: State, current: Current) -> Chances:
        assert self.stated_pi is not None
        return Chances(state, current, work.step(Line("pi", "Probability", "π", self.stated_pi.value)))

    def probability(self, work: Recorder, distribution: Chances, action: Quantity) -> Term:
        return distribution.pi

    def untempered_score(self, work: Recorder, chances: Chances, taken: int) -> Term:
        return self.head.back(work, chances.state, chances.current, 1 - chances.pi)

    def afterwards(self, work: Recorder, state: State, before: Chances | None, new: Current, change: Term) -> None:
        return None

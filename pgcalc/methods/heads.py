"""Heads: how θ and a state give the policy's output, μ or h, and how a slope in that output comes back to θ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from pgcalc.methods.batch import State
from pgcalc.methods.recorder import Labels, Recorder
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity, Term
from pgcalc.working.vector_terms import Combination, Dot, Entry, Mean, Outer


class Parameter(NamedTuple):
    """What an update changes: θ, the spread, or the critic's weights."""

    name: str  # what its steps are called: theta gives theta_step and theta_new
    symbol: str
    start: Quantity | None  # None where the question gives too little to know it
    labels: Labels = None


# The parameters as they stand at some moment, by name.
Current: TypeAlias = dict[str, Term]


def starting(*parameters: Parameter | None) -> Current:
    return {parameter.name: parameter.start for parameter in parameters if parameter and parameter.start}


@dataclass(frozen=True)
class Head:
    """The output is θ itself, in every state."""

    theta: Parameter
    features: Mapping[State, Quantity]
    is_linear: ClassVar[bool] = True

    @property
    def stateless(self) -> bool:
        return type(self) is Head

    def forward(self, state: State, theta: Term) -> Term:
        return theta

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        """The chain rule: from a gradient in the output to the gradient in θ."""
        return slope

    def back_from_choice(self, work: Recorder, state: State, current: Current, taken: Quantity, pi: Term) -> Term:
        """A softmax's score. `taken` is 1 at the action and 0 elsewhere."""
        return self.back(work, state, current, taken - pi)


class Linear(Head):
    """θᵀx."""

    def forward(self, state: State, theta: Term) -> Term:
        return Dot(theta, self.features[state])

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        return slope * self.features[state]


class RowPerOutput(Linear):
    """hₐ = θₐᵀx."""

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        return Outer(slope, self.features[state])


class WeightPerOutput(Head):
    """hₐ = θₐ x, for a single feature."""

    def forward(self, state: State, theta: Term) -> Term:
        return Entry("x", self.features[state], 0) * theta

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        return self.forward(state, slope)


class RowPerFeature(Head):
    """h = θᵀx, with a column of θ for each action."""

    def forward(self, state: State, theta: Term) -> Term:
        return Combination(theta, self.features[state])

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        return Outer(self.features[state], slope)


class RowPerState(RowPerFeature):
    """h = θ[s], since x is one-hot."""

    def forward(self, state: State, theta: Term) -> Term:
        return Entry("θ[s]", theta, self.features[state].value.index(ONE))


class FeaturesPerAction(Linear):
    """hₐ = θᵀx(s,a)."""

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        return Combination(self.features[state], slope)

    def back_from_choice(self, work: Recorder, state: State, current: Current, taken: Quantity, pi: Term) -> Term:
        x = self.features[state]
        return Entry("x(s,a)", x, taken.value.index(ONE)) - Mean(pi, x)

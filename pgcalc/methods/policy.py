"""A policy is a head and a distribution over the head's output. It gives π, an action, and the score ∇ ln π."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from pgcalc.methods.batch import Action, Draw, State
from pgcalc.methods.heads import Current, Head, Parameter
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working.steps import Step
from pgcalc.working.terms import Ln, Quantity, Term

# Whatever a policy works out about one state before an action is taken in it.
Distribution = TypeVar("Distribution")

ACTION = Line("action", "Action", "a")
SCORE = Line("grad_logpi", "Score", "∇ ln π")
ENTROPY = Line("entropy", "Entropy", "Hₜ")
ENTROPY_GRADIENT = Line("grad_entropy", "Its gradient", "∇H")


@Line("log_pi", "Log of π").formula
def log_probability(pi: Term) -> Term:
    return Ln(pi)


@dataclass(frozen=True)
class Policy(ABC, Generic[Distribution]):
    head: Head

    @property
    def parameters(self) -> list[Parameter]:
        """Those that an update changes, θ first."""
        return [self.head.theta]

    def output(self, state: State, current: Current) -> Term:
        return self.head.forward(state, current[self.head.theta.name])

    @abstractmethod
    def at(self, work: Recorder, state: State, current: Current) -> Distribution: ...

    @abstractmethod
    def drawn(self, work: Recorder, distribution: Distribution, number: Quantity) -> Step: ...

    def act(self, work: Recorder, distribution: Distribution, action: Action) -> Quantity:
        return self.drawn(work, distribution, action.number) if isinstance(action, Draw) else action

    @abstractmethod
    def probability(self, work: Recorder, distribution: Distribution, action: Quantity) -> Term:
        """π(a|s) for the action taken."""

    @abstractmethod
    def scores(self, work: Recorder, distribution: Distribution, action: Quantity) -> dict[str, Quantity]:
        """∇ ln π for each parameter, by name."""

    @abstractmethod
    def entropy(self, distribution: Distribution) -> Line: ...

    @abstractmethod
    def entropy_gradients(self, work: Recorder, distribution: Distribution, entropy: Term) -> dict[str, Quantity]:
        """∇H for each parameter that H depends on."""

    @abstractmethod
    def divergence(self, p: Distribution, q: Distribution) -> Term | None:
        """KL(p‖q), or None if it is infinite."""

    @abstractmethod
    def fisher(self, work: Recorder, distribution: Distribution) -> Term:
        """The mean of ∇ ln π (∇ ln π)ᵀ over the actions, for θ's entries row by row."""

    @abstractmethod
    def afterwards(
        self, work: Recorder, state: State, before: Distribution | None, new: Current, change: Term
    ) -> Step | None:
        """The policy in this state after a lone update that changed θ by `change`."""

    def check(self, name: str, new: Step) -> None:
        """Raise Breakdown if a parameter's new value makes no policy."""

    def implied_results(self, work: Recorder, new: Current) -> list[Step]:
        """Results that follow from the final parameters."""
        return []

    def shown(self, action: Quantity) -> Quantity | str:
        return action

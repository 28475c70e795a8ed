"""What an update ascends at each step: signal · ln π or PPO's clipped ratio, and an entropy bonus."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from pgcalc.methods.batch import State
from pgcalc.methods.heads import Current
from pgcalc.methods.policy import Policy, log_probability
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working.arrays import Value
from pgcalc.working.interval import BITS
from pgcalc.working.notation import ATOM, Ink, Notation
from pgcalc.working.precision import decimal, sign
from pgcalc.working.scalars import ONE, Scalar, add, ask_for_numbers, mul, sub
from pgcalc.working.terms import Changed, Named, Quantity, Term, as_term

SURROGATE = Line("surrogate", "Surrogate", "Jₜ")


@Line("ratio", "Ratio", "rₜ").formula
def ratio(pi: Term, old_pi: Term) -> Term:
    return pi / old_pi


@lru_cache(maxsize=8)
def _range(epsilon: Scalar, bits: int) -> tuple[Scalar, Scalar]:
    """Cached, since every sample of a batch asks for it several times."""
    return sub(ONE, epsilon), add(ONE, epsilon)


class Clipped(Term):
    """min(r Â, clip(r, 1 - ε, 1 + ε) Â), from its parts r, Â and ε."""

    __slots__ = ()

    def limits(self, changed: Changed) -> tuple[Scalar, Scalar]:
        return _range(self.parts[2].evaluate(changed), BITS.get())

    def side(self, changed: Changed) -> int:
        """1 if r is above its range, -1 if it is below, and otherwise 0."""
        r, low, high = map(decimal, (self.parts[0].evaluate(changed), *self.limits(changed)))
        return (r > high) - (r < low)

    def at_an_end(self) -> bool:
        return decimal(self.parts[0].evaluate({})) in map(decimal, self.limits({}))

    def binds(self, changed: Changed) -> bool:
        """The min takes the clipped term only where r has already moved the way that Â favours."""
        side, signal = self.side(changed), self.parts[1].evaluate(changed)
        if side:
            ask_for_numbers(signal)
        return side != 0 and side == sign(signal)

    def clipped(self, changed: Changed) -> Scalar:
        side = self.side(changed)
        return self.limits(changed)[side > 0] if side else self.parts[0].evaluate(changed)

    def evaluate(self, changed: Changed) -> Value:
        r = self.clipped(changed) if self.binds(changed) else self.parts[0].evaluate(changed)
        return mul(r, self.parts[1].evaluate(changed))

    @staticmethod
    def on_floats(r: float, signal: float, epsilon: float) -> float:
        """For marking, which tries every slip at every row of a rollout."""
        return min(r * signal, min(max(r, 1 - epsilon), 1 + epsilon) * signal)

    def write(self, n: Notation) -> Ink:
        r, signal, epsilon = (part.write(n) for part in self.parts)
        if n.numbers:
            clipped = n.value(self.clipped({}))
        else:
            ends = (n.sum([("1", ATOM), epsilon], [False, minus])[0] for minus in (True, False))
            clipped = n.function("clip", (n.comma.join([r[0], *ends]), ATOM))
        return n.function("min", (n.comma.join(n.product([each, signal])[0] for each in (r, clipped)), ATOM))


class Sample(NamedTuple):
    """One time step, as an objective sees it. A stated score comes with no distribution and no action."""

    state: State
    distribution: Any
    action: Quantity | None
    signal: Quantity
    scores: dict[str, Quantity]


class OldPolicy(NamedTuple):
    policy: Policy[Any]
    parameters: Current

    def at(self, work: Recorder, state: State) -> Any:
        with work.renamed("old"):
            return self.policy.at(work, state, self.parameters)

    def probability(self, work: Recorder, distribution: Any, action: Quantity) -> Term:
        with work.renamed("old"):
            return self.policy.probability(work, distribution, action)


class Objective(ABC):
    @abstractmethod
    def gradient(self, work: Recorder, policy: Policy[Any], sample: Sample) -> dict[str, tuple[Term, ...]]:
        """For each parameter that it depends on, the factors of its gradient."""

    @abstractmethod
    def value(self, work: Recorder, policy: Policy[Any], sample: Sample) -> Term:
        """Asked for only after the gradient."""


class LogLikelihood(Objective):
    def gradient(self, work: Recorder, policy: Policy[Any], sample: Sample) -> dict[str, tuple[Term, ...]]:
        return {name: (sample.signal, score) for name, score in sample.scores.items()}

    def value(self, work: Recorder, policy: Policy[Any], sample: Sample) -> Term:
        assert sample.action is not None
        return sample.signal * work.step(log_probability(policy.probability(work, sample.distribution, sample.action)))


@dataclass(frozen=True)
class ClippedRatio(Objective):
    epsilon: Quantity
    old: OldPolicy | Quantity  # or just the old probability of the action taken

    def gradient(self, work: Recorder, policy: Policy[Any], sample: Sample) -> dict[str, tuple[Term, ...]]:
        assert sample.action is not None
        pi, now = policy.probability(work, sample.distribution, sample.action), sample.distribution.current
        if isinstance(self.old, Quantity):
            old: Term = self.old
        elif self.old.policy is policy and all(now.get(name) is start for name, start in self.old.parameters.items()):
            old = pi  # nothing has moved yet, so the ratio is exactly 1
        else:
            old = self.old.probability(work, self.old.at(work, sample.state), sample.action)
        r = work.step(ratio(pi, Named("π_old", old)))
        surrogate = Clipped(r, sample.signal, self.epsilon)
        work.step(SURROGATE.of(surrogate))
        weights = (as_term(0),) if surrogate.binds({}) else (r, sample.signal)
        return {name: (*weights, score) for name, score in sample.scores.items()}

    def value(self, work: Recorder, policy: Policy[Any], sample: Sample) -> Term:
        return work.steps[work.place.id(SURROGATE.kind)]


@dataclass(frozen=True)
class EntropyBonus(Objective):
    weight: Quantity

    def gradient(self, work: Recorder, policy: Policy[Any], sample: Sample) -> dict[str, tuple[Term, ...]]:
        gradients = policy.entropy_gradients(work, sample.distribution, work.step(policy.entropy(sample.distribution)))
        return {name: (self.weight, gradient) for name, gradient in gradients.items()}

    def value(self, work: Recorder, policy: Policy[Any], sample: Sample) -> Term:
        return self.weight * work.steps[work.place.id("entropy")]

"""An algorithm is a choice of signal: the number that says how good an action turned out to be."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from pgcalc.methods.batch import Batch, Episode, State
from pgcalc.methods.critics import Critic
from pgcalc.methods.discrete import PROBABILITIES, Discrete
from pgcalc.methods.heads import Current
from pgcalc.methods.policy import ACTION
from pgcalc.methods.recorder import Line, Recorder, Stated
from pgcalc.working.terms import Named, Quantity, Sum, Term
from pgcalc.working.vector_terms import Entry, Mean

# Works out the signal at a time step, with the parameters as they then stand.
AtTime: TypeAlias = Callable[[int], Quantity]

RETURN = Line("G", "Return", "Gₜ")
ADVANTAGE = Line("advantage", "Advantage", "Âₜ")
TD_ERROR = Line("delta", "TD error", "δₜ")
VALUE = Line("V", "Value", "V")


def discounted_sum(rewards: Sequence[Term], gamma: Term, bootstrap: Term | None = None) -> Term:
    """R₁ + γR₂ + … + γⁿV."""
    first, *later = [*rewards] if bootstrap is None else [*rewards, bootstrap]
    return Sum(first, *(gamma**k * term for k, term in enumerate(later, 1))) if later else first


def n_steps(episode: Episode, t: int, end: int, bootstrap: Term | None) -> Term:
    """The rewards from t to `end`, and what follows them. Discounts that differ from step to step are nested."""
    if episode.discounts[t] is episode.discounts[end - 1]:
        return discounted_sum(episode.rewards[t:end], episode.discounts[t], bootstrap)
    for k in reversed(range(t, end)):
        bootstrap = discounted_sum([episode.rewards[k]], episode.discounts[k], bootstrap)
    assert bootstrap is not None
    return bootstrap


@Line("tail", "What follows", "G_∞").formula
def endless(reward: Term, gamma: Term) -> Term:
    return reward / (1 - gamma)


@RETURN.formula
def lambda_return(reward: Term, gamma: Term, trace: Term, next_value: Term, later: Term | None) -> Term:
    return reward + gamma * (next_value if later is None else (1 - trace) * next_value + trace * later)


def differential_target(reward: Term, average: Term, next_value: Term) -> Term:
    return Sum(reward, average, next_value, negated=(False, True, False))


@TD_ERROR.formula
def td_error(target: Term, value: Term) -> Term:
    return target - value


@ADVANTAGE.formula
def advantage(outcome: Term, baseline: Term) -> Term:
    return outcome - baseline


class Signal(ABC):
    @abstractmethod
    def over(self, work: Recorder, batch: Batch, current: Current) -> Iterator[AtTime]:
        """The signals of each episode in turn."""

    def for_critic(self, signal: Quantity) -> Quantity:
        """The error that a critic learns from, given the signal that the actor does."""
        return signal


class ByEpisode(Signal):
    """A signal that needs nothing from the batch's other episodes."""

    def over(self, work: Recorder, batch: Batch, current: Current) -> Iterator[AtTime]:
        return (self.along(work, episode, current) for episode in batch)

    @abstractmethod
    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        """Whatever is worked backwards from the episode's end is done now."""


@dataclass(frozen=True)
class Listed(ByEpisode):
    """A column of signals."""

    line: Line
    column: tuple[Quantity, ...]

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        return lambda t: work.step(self.line.of(self.column[episode.earlier_steps + t]))


@dataclass(frozen=True)
class Known(ByEpisode):
    """A signal that is stated outright, or that stays a symbol."""

    line: Line
    stated: Stated | Quantity
    otherwise: Signal | None = None

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        def implied() -> Quantity:
            assert self.otherwise is not None
            return next(self.otherwise.over(work, (episode,), current))(0)

        stated = self.stated
        return lambda t: work.unless_stated(stated, self.line, implied) if isinstance(stated, Stated) else stated


@dataclass(frozen=True)
class Return(ByEpisode):
    """Gₜ = Rₜ₊₁ + γGₜ₊₁, as in REINFORCE."""

    beyond: Critic | None = None  # gives the value of what follows an episode that was cut short
    forever: Quantity | None = None  # or this reward follows it at every step

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        def rest() -> Quantity | None:
            if self.forever:
                return work.step(endless(self.forever, episode.discounts[-1]))
            if self.beyond is None or episode.ended:
                return None
            return self.beyond.value(work, episode, episode.end, current, ahead=True)

        if episode.lone:
            return lambda t: work.step(RETURN.of(n_steps(episode, 0, len(episode.rewards), rest())))
        returns: dict[int, Quantity] = {}
        for t in episode.backwards(work, "Returns, from the end backwards"):
            later = returns.get(t + 1) or rest()
            returns[t] = work.step(RETURN.of(discounted_sum([episode.rewards[t]], episode.discounts[t], later)))
        return returns.__getitem__


@dataclass(frozen=True)
class WholeReturn(ByEpisode):
    """G₀, at every step."""

    returns: ByEpisode

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        whole = self.returns.along(work, episode, current)(0)
        return lambda t: whole


@dataclass(frozen=True)
class LambdaReturn(ByEpisode):
    critic: Critic
    trace: Quantity

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        returns: dict[int, Quantity] = {}
        for t in episode.backwards(work, "λ-returns, from the end backwards"):
            ahead = self.critic.value(work, episode, t + 1, current, ahead=True)
            returns[t] = work.step(
                lambda_return(episode.rewards[t], episode.discounts[t], self.trace, ahead, returns.get(t + 1))
            )
        return returns.__getitem__


@dataclass(frozen=True)
class LessBaseline(ByEpisode):
    """Gₜ - b(Sₜ), with the baseline fixed."""

    returns: ByEpisode
    baselines: Mapping[State, Quantity]

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        returns = self.returns.along(work, episode, current)

        def at(t: int) -> Quantity:
            b = self.baselines[episode.states[t]]
            symbol = b.symbol.replace("(s)", f"({episode.state_symbol(t)})")
            return work.step(advantage(returns(t), Quantity(b.id, symbol, b.value)))

        return at


@dataclass(frozen=True)
class LessValue(ByEpisode):
    """δ = Gₜ - V(Sₜ), with the critic as the baseline."""

    returns: ByEpisode
    critic: Critic

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        returns = self.returns.along(work, episode, current)
        return lambda t: work.step(
            td_error(returns(t), self.critic.value(work, episode, t, current))._replace(label="Advantage")
        )


@dataclass(frozen=True)
class NStepReturn(ByEpisode):
    """n rewards, and then the critic's value."""

    critic: Critic | None  # None if every episode ends within n steps
    n: int

    def target(self, work: Recorder, episode: Episode, t: int, current: Current) -> Term:
        end = min(t + self.n, episode.end)
        ahead = self.critic.value(work, episode, end, current, ahead=True) if self.critic else None
        return n_steps(episode, t, end, ahead)

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        return lambda t: work.step(RETURN.of(self.target(work, episode, t, current)))


@dataclass(frozen=True)
class Bootstrapped(NStepReturn):
    """δ = the n-step target, less V(Sₜ)."""

    critic: Critic

    def error(self, work: Recorder, episode: Episode, t: int, current: Current) -> Quantity:
        value = self.critic.value(work, episode, t, current)
        return work.step(
            td_error(work.step(Line("target", "Target", "", self.target(work, episode, t, current))), value)
        )

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        return lambda t: self.error(work, episode, t, current)


@dataclass(frozen=True)
class Differential(Bootstrapped):
    """δ = R - R̄ + V(S′) - V(S), for a task that never ends."""

    average: Quantity

    def target(self, work: Recorder, episode: Episode, t: int, current: Current) -> Term:
        ahead = self.critic.value(work, episode, t + 1, current, ahead=True)
        return differential_target(episode.rewards[t], current.get("average_reward", self.average), ahead)


@VALUE.formula
def state_value(pi: Term, q: Term) -> Term:
    return Mean(pi, q)


@dataclass(frozen=True)
class ActionValues(ByEpisode):
    """Q(s,a) - V(s): for the action taken if there is one, and otherwise for every action."""

    q: Quantity
    actions: tuple[str, ...]
    baseline: Quantity | Critic | None  # None takes Σ π Q
    stated_value: Stated | None = None
    policy: Discrete | None = None

    def _baseline(self, work: Recorder, episode: Episode, current: Current) -> Term:
        def mean() -> Quantity:
            assert self.policy is not None
            pi = work.known(PROBABILITIES) or self.policy.at(work, episode.states[0], current).pi
            return work.step(state_value(pi, self.q))

        if isinstance(self.baseline, Quantity):
            return self.baseline
        if self.baseline:
            return Named("V", self.baseline.value(work, episode, 0, current))
        return Named("V", work.unless_stated(self.stated_value, VALUE, mean))

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        def at(t: int) -> Quantity:
            baseline = self._baseline(work, episode, current)
            action = episode.actions and (work.known(ACTION) or episode.actions[0])
            if isinstance(action, Quantity):
                return work.step(advantage(Entry("Q(s,a)", self.q, int(action.value)), baseline))
            return work.step(advantage(self.q, baseline), self.actions)

        return at

"""Which algorithm a problem means, and so which signal it has."""

from collections.abc import Callable

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods import gae, signals
from pgcalc.methods.batch import Batch
from pgcalc.methods.discrete import Discrete
from pgcalc.methods.signals import Known, Signal
from pgcalc.problem.text import Names
from pgcalc.question import cost
from pgcalc.question.actions import by_action
from pgcalc.question.critics import CRITIC_KEYS, CriticReader
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import LANE_REWARDS, LANE_STATES, States, read_baselines
from pgcalc.working.terms import Quantity

ALGORITHMS = {"reinforce": "REINFORCE", "reinforce-baseline": "REINFORCE with baseline", "actor-critic": "actor-critic"}
_LOOK_AHEAD_STEPS = 12
_NEXT_KEYS = ("next-state", "next-x", "next-value", "terminal")


def choose_algorithm(givens: Ledger, whole_episodes: bool) -> str:
    if algorithm := givens.take("algorithm"):
        return str(algorithm)
    if not givens.any_of(*CRITIC_KEYS, "next-value") or "q" in givens:
        return "reinforce"
    if givens.any_of("n-step", "lambda", "delta", "advantage"):
        return "actor-critic"
    bootstraps = not whole_episodes and bool(givens.any_of(*_NEXT_KEYS))
    if bootstraps != bool(givens.any_of("return", "rewards")):
        return "actor-critic" if bootstraps else "reinforce-baseline"
    if whole_episodes or bootstraps:
        beside = "an episode" if whole_episodes else listed(givens.any_of("return", "rewards", *_NEXT_KEYS))
        raise InputError(
            f"algorithm: a critic with {beside} fits two algorithms. "
            "Give --algorithm reinforce-baseline or --algorithm actor-critic."
        )
    raise InputError(
        "algorithm: a critic with no next state fits two algorithms. For actor-critic, give --reward with "
        "--next-state, --next-value or --terminal. For REINFORCE with a baseline, give --return."
    )


class SignalReader:
    def __init__(self, givens: Ledger, states: States, batch: Batch) -> None:
        self.givens, self.states, self.batch, self.first = givens, states, batch, batch[0]
        self.values = CriticReader(givens, states)
        self.critic = self.values.critic

    def unless_stated(self, key: str, otherwise: Callable[[], Signal]) -> Signal:
        stated, signal = self.givens.unless_stated(key, otherwise)
        line = {"return": signals.RETURN, "delta": signals.TD_ERROR, "advantage": signals.ADVANTAGE}[key]
        if stated:
            return Known(line, stated, signal)
        assert signal is not None
        return signal

    def _take_rewards(self, discounted: bool, reach: int = limits.EPISODE_STEPS) -> None:
        self.givens.take(self.first.rewards[0].id)
        if discounted:
            cost.check_symbolic_sums(self.givens, self.batch, reach)
            self.givens.quantity("gamma")

    def _value_each_state(self, whole: bool = False) -> None:
        for episode in self.batch:
            for t in range(episode.end) if whole else episode.times:
                self.values.value(episode, t)

    def returns(self) -> Signal:
        if self.first.rewards or "return" in self.givens:
            return self.unless_stated("return", self._from_rewards) if self.first.lone else self._from_rewards()
        name = self.first.states[0].name
        if self.states.lane and name and not self.givens.any_of("baseline", *CRITIC_KEYS):
            reward = LANE_REWARDS[LANE_STATES.place(name, "the states")]
            effect = "." if reward else ", which leaves θ unchanged."
            self.givens.note(f"In the course, a one-step episode from {name} pays {reward} (--return {reward}){effect}")
        return Known(signals.RETURN, self.givens.quantity("return"))

    def _from_rewards(self) -> Signal:
        givens, first = self.givens, self.first
        if not first.rewards:
            raise MissingGiven("rewards is missing.")
        givens.take("terminal")
        bootstraps = bool(self.values.listed) and not first.ended
        self._take_rewards(discounted=bootstraps or not first.lone or "rewards" in givens)
        if bootstraps:
            self.values.value(first, first.end)
            return signals.Return(self.critic)
        if first.lone and "reward" in givens:
            givens.note("A lone reward is taken as the whole return of a one-step episode. For more, give --rewards.")
        for episode in [each for each in self.batch if not each.ended and not each.lone][:3]:
            last = episode.states[-1].name or episode.state_symbol(episode.end)
            givens.note(
                f"{episode.name} stops at {last}, which is not marked terminal. "
                "A Monte Carlo return treats it as the end."
            )
        return signals.Return()

    def _value_ahead(self, n: int, whole: bool = False) -> None:
        for episode in self.batch:
            for t in range(episode.end) if whole else episode.times:
                self.values.value(episode, min(t + n, episode.end))

    def n_step_returns(self) -> Signal:
        n = self.givens.take("n-step")
        self._take_rewards(True, n)
        if not self.givens.any_of("w", "values", "next-value") and all(e.ended and e.end <= n for e in self.batch):
            return signals.NStepReturn(None, n)
        self._value_ahead(n)
        return signals.NStepReturn(self.critic, n)

    def td_errors(self, whole: bool = False) -> signals.Bootstrapped:
        """`whole` works every step of a lone transition's rewards."""
        first, n = self.first, self.givens.take("n-step") or 1
        if not first.rewards:
            raise MissingGiven("reward is missing. Give --reward, or state the TD error itself with --delta.")
        if first.lone and n < first.end and not self.values.listed:
            raise MissingGiven(
                f"rewards: there are {first.end}, but the target takes {n}. Give --n-step {first.end} "
                "if the next state is the one after them all, or give a single --reward."
            )
        if first.lone and n > first.end and not first.ended:
            raise InputError(
                f"n-step: a {n}-step target takes {n} rewards, and this has {first.end}. "
                "Give them all with --rewards, or --terminal if the episode ends sooner."
            )
        self._take_rewards(True, n)
        self._value_each_state(whole)
        self._value_ahead(n, whole)
        return signals.Bootstrapped(self.critic, n)

    def _gae(self, critic_learns: bool) -> Signal:
        givens, first = self.givens, self.first
        if "n-step" in givens:
            raise InputError("lambda and n-step are two different signals. Give only one of them.")
        if first.lone and first.end > 1 and not self.values.listed:
            raise MissingGiven("lambda needs the value of every state. Give --values as a list, or an --episode.")
        td, trace = self.td_errors(whole=True), givens.quantity("lambda")
        cost.check_symbolic_sums(givens, self.batch, limits.EPISODE_STEPS)
        if first.lone or not critic_learns:
            return gae.Gae(td, trace)
        if max(episode.end for episode in self.batch) <= _LOOK_AHEAD_STEPS:
            givens.note("The critic learns as it goes, so each step works the later δs with its own w.")
            return gae.GaeLookingAhead(td, trace)
        givens.note(
            "As the critic learns, each Â uses the current w in all its δs. It is worked as ρ + wᵀζ, "
            "which is that sum regrouped."
        )
        return gae.GaeRegrouped(td, trace)

    def of(self, algorithm: str, critic_learns_as_it_goes: bool = False) -> Signal:
        if algorithm == "actor-critic":
            return self._gae(critic_learns_as_it_goes) if "lambda" in self.givens else self.td_errors()
        returns = self.returns()
        if "baseline" in self.givens:
            return signals.LessBaseline(returns, read_baselines(self.givens, self.states.acted_in))
        if algorithm == "reinforce":
            return returns
        self._value_each_state()
        return signals.LessValue(returns, self.critic)

    def action_values(self, actions: Names, policy: Callable[[], Discrete]) -> Signal:
        givens, state = self.givens, self.first.states[0]
        givens.take("q")
        q = Quantity("q", "Q", by_action(givens, "q", actions))
        if givens.any_of("w", "values"):
            self.values.value(self.first, 0)
            return signals.ActionValues(q, actions, self.critic)
        if "baseline" in givens and "value" not in givens:
            return signals.ActionValues(q, actions, read_baselines(givens, [state])[state])
        return signals.ActionValues(q, actions, None, *givens.unless_stated("value", policy))

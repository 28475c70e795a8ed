"""Which algorithm a problem means, and so which signal it has."""

from collections.abc import Callable

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods import gae, signals
from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.batch_signals import LessMean, Standardised
from pgcalc.methods.discrete import Discrete
from pgcalc.methods.recorder import Line
from pgcalc.methods.signals import ByEpisode, Known, Signal
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.question import cost
from pgcalc.question.actions import by_action
from pgcalc.question.columns import column
from pgcalc.question.critics import CRITIC_KEYS, CriticReader
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import LANE_REWARDS, LANE_STATES, States, read_baselines
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity

ALGORITHMS = {"reinforce": "REINFORCE", "reinforce-baseline": "REINFORCE with baseline", "actor-critic": "actor-critic"}
_LOOK_AHEAD_STEPS = 12
_ONE_STEP_FORMS = ("trace", "trace-w", "average-reward")
_NEXT_KEYS = ("next-state", "next-x", "next-value", "terminal")


def choose_algorithm(givens: Ledger, whole_episodes: bool) -> str:
    if own := givens.any_of(*_ONE_STEP_FORMS):
        others = givens.any_of("lambda", "q", "baseline", "advantages") + ["n-step"] * (givens.peek("n-step", 1) > 1)
        if others or givens.peek("algorithm", "actor-critic") != "actor-critic":
            raise InputError(f"{own[0]} belongs to one-step actor-critic, so leave out {(others or ['algorithm'])[0]}.")
    if algorithm := givens.take("algorithm") or (own and "actor-critic"):
        return str(algorithm)
    if not givens.any_of(*CRITIC_KEYS, "next-value") or givens.any_of("q", "advantages"):
        return "reinforce"
    if givens.any_of("n-step", "lambda", "delta", "advantage"):
        return "actor-critic"
    bootstraps = not whole_episodes and bool(givens.any_of(*_NEXT_KEYS))
    if bootstraps != bool(givens.any_of("return", "returns", "rewards")):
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
        if stated and not self.first.lone:
            raise InputError(f"{key} is for one transition. For several steps, give a column of --advantages.")
        if stated:
            return Known(signals.TD_ERROR if key == "delta" else signals.ADVANTAGE, stated, signal)
        assert signal is not None
        return signal

    def _take_rewards(self, discounted: bool, reach: int = limits.EPISODE_STEPS) -> None:
        self.givens.take(self.first.rewards[0].id)
        if self.givens.take("discounts"):
            if reach > limits.NESTED_DISCOUNTS and "n-step" in self.givens:
                raise InputError(f"n-step: with a discount for each step, the limit is {limits.NESTED_DISCOUNTS}.")
        elif discounted and "average-reward" not in self.givens:
            cost.check_symbolic_sums(self.givens, self.batch, reach)
            self.givens.quantity("gamma")

    def value_each_state(self, whole: bool = False) -> None:
        for episode in self.batch:
            for t in range(episode.end) if whole else episode.times:
                self.values.value(episode, t)

    def _column(self, key: str, line: Line) -> ByEpisode:
        return signals.Listed(line, column(self.givens, key, count_steps(self.batch), line.symbol))

    def returns(self) -> ByEpisode:
        if not self.first.lone:
            returns = self._column("returns", signals.RETURN) if "returns" in self.givens else self.from_rewards()
            return signals.WholeReturn(returns) if self.givens.take("credit") == "whole" else returns
        if "return" in self.givens:
            stated, otherwise = self.givens.unless_stated("return", self.from_rewards)
            assert stated is not None
            return Known(signals.RETURN, stated, otherwise)
        if self.first.rewards:
            return self.from_rewards()
        name = self.first.states[0].name
        if self.states.lane and name and not self.givens.any_of("baseline", *CRITIC_KEYS):
            reward = LANE_REWARDS[LANE_STATES.place(name, "the states")]
            effect = "." if reward else ", which leaves θ unchanged."
            self.givens.note(f"In the course, a one-step episode from {name} pays {reward} (--return {reward}){effect}")
        return Known(signals.RETURN, self.givens.quantity("return"))

    def from_rewards(self) -> ByEpisode:
        givens, first = self.givens, self.first
        if not first.rewards:
            raise MissingGiven("rewards is missing. Give --rewards, or state the --returns.")
        givens.take("terminal")
        cut = [episode for episode in self.batch if not episode.ended]
        bootstraps = bool(cut and (self.values.listed or givens.any_of("dones", "truncated", "next-values")))
        self._take_rewards(discounted=bootstraps or not first.lone or bool(givens.any_of("rewards", "forever")))
        if "forever" in givens:
            return signals.Return(forever=self._forever(bootstraps))
        if bootstraps:
            for episode in cut:
                self.values.value(episode, episode.end, ahead=True)
            return signals.Return(self.critic)
        if first.lone and "reward" in givens:
            givens.note("A lone reward is taken as the whole return of a one-step episode. For more, give --rewards.")
        for episode in () if first.lone else cut[:3]:
            last = episode.states[-1].name or episode.state_symbol(episode.end)
            givens.note(
                f"{episode.name} stops at {last}, which is not marked terminal. "
                "A Monte Carlo return treats it as the end."
            )
        return signals.Return()

    def _forever(self, bootstraps: bool) -> Quantity:
        givens = self.givens
        ends = givens.any_of("terminal", "dones", "discounts") + ["values"] * bootstraps
        if ends or ("episode" in givens and any(episode.ended for episode in self.batch)):
            said = f"{ends[0]} says what follows the last reward" if ends else "an episode must stop at a named state"
            raise InputError(f"forever: {said}. Leave one out, or give the rewards alone.")
        if givens.peek("gamma", ONE) is ONE:
            raise MissingGiven("gamma: a reward for ever has a finite sum only with --gamma below 1.")
        return givens.quantity("forever")

    def lambda_returns(self) -> Signal:
        if "n-step" in self.givens:
            raise InputError("lambda and n-step are two different signals. Give only one of them.")
        self._take_rewards(True)
        self._value_ahead(1)
        return signals.LambdaReturn(self.critic, self.givens.quantity("lambda"))

    def _value_ahead(self, n: int, whole: bool = False) -> None:
        for episode in self.batch:
            for t in range(episode.end) if whole else episode.times:
                self.values.value(episode, min(t + n, episode.end), ahead=True)

    def n_step_returns(self) -> Signal:
        n = self.givens.take("n-step")
        self._take_rewards(True, n)
        if not self.givens.any_of("w", "values", "next-value", "next-values") and all(
            e.ended and e.end <= n for e in self.batch
        ):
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
        self.value_each_state(whole)
        self._value_ahead(n, whole)
        if "average-reward" in self.givens:
            choose_algorithm(self.givens, not first.lone)  # which refuses what cannot go with it
            return signals.Differential(self.critic, 1, self.givens.quantity("average-reward"))
        return signals.Bootstrapped(self.critic, n)

    def _gae(self, critic_learns: bool) -> Signal:
        givens, first = self.givens, self.first
        if "n-step" in givens:
            raise InputError("lambda and n-step are two different signals. Give only one of them.")
        if first.lone and first.end > 1 and not self.values.listed:
            raise MissingGiven("lambda needs the value of every state. Give --values as a list, or an --episode.")
        td, trace = self.td_errors(whole=True), givens.quantity("lambda")
        self._take_rewards(True)
        if first.lone or not critic_learns:
            return gae.Gae(td, trace)
        if max(episode.end for episode in self.batch) <= _LOOK_AHEAD_STEPS:
            givens.note("The critic learns as it goes, so each step works the later δs with its own w.")
            return gae.GaeLookingAhead(td, trace)
        if "critic-model" in givens:
            raise InputError(
                f"lambda: while a critic-model learns, the limit is {_LOOK_AHEAD_STEPS} steps. Give --updates summed."
            )
        givens.note(
            "As the critic learns, each Â uses the current w in all its δs. It is worked as ρ + wᵀζ, "
            "which is that sum regrouped."
        )
        return gae.GaeRegrouped(td, trace)

    def along_rewards(self) -> str:
        """The algorithm whose signal an advantage along a list of rewards is."""
        if self.first.lone or self.givens.any_of("algorithm", *_ONE_STEP_FORMS):
            bootstraps = choose_algorithm(self.givens, whole_episodes=False) == "actor-critic"
        else:
            bootstraps = bool(self.givens.any_of("lambda", "n-step")) and "returns" not in self.givens
        return "actor-critic" if bootstraps else "reinforce-baseline"

    def of(self, algorithm: str, critic_learns_as_it_goes: bool = False) -> Signal:
        stated = "advantages" in self.givens
        if algorithm == "actor-critic" and not stated:
            return self._gae(critic_learns_as_it_goes) if "lambda" in self.givens else self.td_errors()
        returns = self._column("advantages", signals.ADVANTAGE) if stated else self.returns()
        if isinstance(self.givens.peek("baseline"), str):
            return self._less_the_mean(returns)
        if "baseline" in self.givens:
            return signals.LessBaseline(returns, read_baselines(self.givens, self.states.acted_in))
        if algorithm == "reinforce" or stated:
            return returns
        self.value_each_state()
        return signals.LessValue(returns, self.critic)

    def _batch_size(self, key: str, one_each: bool, least: int) -> None:
        if self.first.lone or (len(self.batch) if one_each else count_steps(self.batch)) < least:
            raise InputError(f"{key} needs a batch of several signals. Give episodes, or a column of --returns.")

    def _less_the_mean(self, returns: ByEpisode) -> Signal:
        leave_one_out, whole = self.givens.take("baseline") != "mean", isinstance(returns, signals.WholeReturn)
        samples = isinstance(returns, signals.Listed) and not self.givens.any_of("dones", "truncated", "episode")
        if leave_one_out and not (whole or samples or count_steps(self.batch) == len(self.batch)):
            raise InputError(
                "baseline: leave-one-out needs one return for each episode, since an episode's own later returns "
                "would bias it. Give --credit whole, or a column of --returns."
            )
        self._batch_size("baseline", whole, 1 + leave_one_out)
        return LessMean(returns, whole, leave_one_out)

    def standardised(self, signal: Signal) -> Signal:
        if not (kind := self.givens.take("normalize")):
            return signal
        by_state = isinstance(self.givens.peek("baseline"), Table) or self.givens.used.intersection(CRITIC_KEYS)
        one_each = self.givens.peek("credit") == "whole" and "credit" in self.givens.used and not by_state
        self._batch_size("normalize", one_each, 1 + (kind == "sample"))
        if self.givens.symbols:
            raise MissingGiven("gamma: normalize needs numbers. Give --gamma, or each episode's return in --returns.")
        return Standardised(signal, one_each, kind == "sample")

    def action_values(self, actions: Names, policy: Callable[[], Discrete]) -> Signal:
        givens, state = self.givens, self.first.states[0]
        if not self.first.lone:
            raise InputError("q is for one state, so it cannot stand beside columns.")
        givens.take("q")
        q = Quantity("q", "Q", by_action(givens, "q", actions))
        if givens.any_of("w", "values"):
            self.values.value(self.first, 0)
            return signals.ActionValues(q, actions, self.critic)
        if "baseline" in givens and "value" not in givens:
            return signals.ActionValues(q, actions, read_baselines(givens, [state])[state])
        return signals.ActionValues(q, actions, None, *givens.unless_stated("value", policy))

"""Monte Carlo returns, from the rewards or as they are stated."""

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import signals
from pgcalc.methods.batch import count_steps
from pgcalc.methods.recorder import Line
from pgcalc.methods.signals import ByEpisode, Known
from pgcalc.question import cost
from pgcalc.question.columns import column
from pgcalc.question.critics import CRITIC_KEYS, CriticReader
from pgcalc.question.experience import read_experience
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import LANE_REWARDS, LANE_STATES
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity


class Experience:
    """What happened, with the critic that values it."""

    def __init__(self, givens: Ledger, along_rewards: bool = False) -> None:
        self.givens = givens
        self.states, self.batch = read_experience(givens, along_rewards)
        self.first = self.batch[0]
        self.values = CriticReader(givens, self.states)
        self.critic = self.values.critic


def take_rewards(run: Experience, discounted: bool, reach: int = limits.EPISODE_STEPS) -> None:
    run.givens.take(run.first.rewards[0].id)
    if run.givens.take("discounts"):
        if reach > limits.NESTED_DISCOUNTS and "n-step" in run.givens:
            raise InputError(f"n-step: with a discount for each step, the limit is {limits.NESTED_DISCOUNTS}.")
    elif discounted and "average-reward" not in run.givens:
        cost.check_symbolic_sums(run.givens, run.batch, reach)
        run.givens.quantity("gamma")


def stated_column(run: Experience, key: str, line: Line) -> ByEpisode:
    return signals.Listed(line, column(run.givens, key, count_steps(run.batch), line.symbol))


def monte_carlo(run: Experience) -> ByEpisode:
    if run.givens.peek("credit") == "whole" and "returns" in run.givens and not run.givens.any_of("dones", "episode"):
        raise InputError(
            "credit whole would use only the first of the returns. Leave it out, or mark episodes with dones."
        )
    if not run.first.lone:
        returns = stated_column(run, "returns", signals.RETURN) if "returns" in run.givens else from_rewards(run)
        return signals.WholeReturn(returns) if run.givens.take("credit") == "whole" else returns
    if "return" in run.givens:
        stated, otherwise = run.givens.unless_stated("return", lambda: from_rewards(run))
        assert stated is not None
        return Known(signals.RETURN, stated, otherwise)
    if run.first.rewards:
        return from_rewards(run)
    name = run.first.states[0].name
    if run.states.lane and name and not run.givens.any_of("baseline", *CRITIC_KEYS):
        reward = LANE_REWARDS[LANE_STATES.place(name, "the states")]
        effect = "." if reward else ", which leaves θ unchanged."
        run.givens.note(f"In the course, a one-step episode from {name} pays {reward} (--return {reward}){effect}")
    return Known(signals.RETURN, run.givens.quantity("return"))


def from_rewards(run: Experience) -> ByEpisode:
    givens, first = run.givens, run.first
    if not first.rewards:
        raise MissingGiven("rewards is missing. Give --rewards, or state the --returns.")
    givens.take("terminal")
    cut = [episode for episode in run.batch if not episode.ended]
    last_is_valued = run.values.listed or ("next-value" in givens and "rewards" in givens and not first.lone)
    bootstraps = bool(cut and (last_is_valued or givens.any_of("dones", "truncated", "next-values")))
    take_rewards(run, discounted=bootstraps or not first.lone or bool(givens.any_of("rewards", "forever")))
    if "forever" in givens:
        return signals.Return(forever=_forever(run, bootstraps))
    if bootstraps:
        if "next-value" in givens:
            givens.take("values")  # they are why this is no complete episode
        for episode in cut:
            run.values.value(episode, episode.end, ahead=True)
        return signals.Return(run.critic)
    if first.lone and "reward" in givens:
        givens.note("A lone reward is taken as the whole return of a one-step episode. For more, give --rewards.")
    for episode in () if first.lone else cut[:3]:
        last = episode.states[-1].name or episode.state_symbol(episode.end)
        givens.note(
            f"{episode.name} stops at {last}, which is not marked terminal. A Monte Carlo return treats it as the end."
        )
    return signals.Return()


def _forever(run: Experience, bootstraps: bool) -> Quantity:
    givens = run.givens
    ends = givens.any_of("terminal", "dones", "discounts") or (["values"] if bootstraps else [])
    if ends or ("episode" in givens and any(episode.ended for episode in run.batch)):
        said = f"{ends[0]} says what follows the last reward" if ends else "an episode must stop at a named state"
        raise InputError(f"forever: {said}. Leave one out, or give the rewards alone.")
    if givens.peek("gamma", ONE) is ONE:
        raise MissingGiven("gamma: a reward for ever has a finite sum only with --gamma below 1.")
    return givens.quantity("forever")

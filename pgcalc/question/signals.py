"""The signal that an algorithm has, with its baseline and any standardising."""

from collections.abc import Callable

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import signals
from pgcalc.methods.batch import count_steps
from pgcalc.methods.discrete import Discrete
from pgcalc.methods.signals import ByEpisode, Known, Signal
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.question.actions import by_action
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.returns import Experience, monte_carlo, stated_column
from pgcalc.question.states import read_baselines
from pgcalc.question.targets import read_gae, td_errors, value_each_state
from pgcalc.working.terms import Quantity


def unless_stated(run: Experience, key: str, otherwise: Callable[[], Signal]) -> Signal:
    stated, signal = run.givens.unless_stated(key, otherwise)
    if stated and not run.first.lone:
        raise InputError(f"{key} is for one transition. For several steps, give a column of --advantages.")
    if stated:
        return Known(signals.TD_ERROR if key == "delta" else signals.ADVANTAGE, stated, signal)
    assert signal is not None
    return signal


def read_signal(
    run: Experience, algorithm: str, critic_learns_as_it_goes: bool = False, afresh: bool = False
) -> Signal:
    stated = "advantages" in run.givens and not afresh
    if algorithm == "actor-critic" and not stated:
        return read_gae(run, critic_learns_as_it_goes) if "lambda" in run.givens else td_errors(run)
    returns = stated_column(run, "advantages", signals.ADVANTAGE) if stated else monte_carlo(run)
    if isinstance(run.givens.peek("baseline"), str):
        return _less_the_mean(run, returns)
    if "baseline" in run.givens:
        return signals.LessBaseline(returns, read_baselines(run.givens, run.states.acted_in))
    if algorithm == "reinforce" or stated:
        return returns
    value_each_state(run)
    return signals.LessValue(returns, run.critic)


def _check_batch(run: Experience, key: str, one_each: bool, least: int) -> None:
    if run.first.lone or (len(run.batch) if one_each else count_steps(run.batch)) < least:
        raise InputError(f"{key} needs a batch of several signals. Give episodes, or a column of --returns.")


def _less_the_mean(run: Experience, returns: ByEpisode) -> Signal:
    leave_one_out, whole = run.givens.take("baseline") != "mean", isinstance(returns, signals.WholeReturn)
    samples = isinstance(returns, signals.Listed) and not run.givens.any_of("dones", "truncated", "episode")
    if leave_one_out and not (whole or samples or count_steps(run.batch) == len(run.batch)):
        raise InputError(
            "baseline: leave-one-out needs one return for each episode, since an episode's own later returns "
            "would bias it. Give --credit whole, or a column of --returns."
        )
    _check_batch(run, "baseline", whole, 1 + leave_one_out)
    from pgcalc.methods.batch_signals import LessMean

    return LessMean(returns, whole, leave_one_out)


def standardised(run: Experience, signal: Signal) -> Signal:
    if not (kind := run.givens.take("normalize")):
        return signal
    by_state = isinstance(run.givens.peek("baseline"), Table) or run.givens.used.intersection(CRITIC_KEYS)
    one_each = run.givens.peek("credit") == "whole" and "credit" in run.givens.used and not by_state
    _check_batch(run, "normalize", one_each, 1 + (kind == "sample"))
    if run.givens.symbols:
        raise MissingGiven("gamma: normalize needs numbers. Give --gamma, or each episode's return in --returns.")
    from pgcalc.methods.batch_signals import Standardised

    return Standardised(signal, one_each, kind == "sample")


def action_values(run: Experience, actions: Names, policy: Callable[[], Discrete]) -> Signal:
    givens, state = run.givens, run.first.states[0]
    if not run.first.lone:
        raise InputError("q is for one state, so it cannot stand beside columns.")
    givens.take("q")
    q = Quantity("q", "Q", by_action(givens, "q", actions))
    if givens.any_of("w", "values"):
        run.values.value(run.first, 0)
        return signals.ActionValues(q, actions, run.critic)
    if "baseline" in givens and "value" not in givens:
        return signals.ActionValues(q, actions, read_baselines(givens, [state])[state])
    return signals.ActionValues(q, actions, None, *givens.unless_stated("value", policy))

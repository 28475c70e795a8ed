"""Signals that bootstrap from a critic: TD errors, n-step and λ-returns, and GAE."""

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import signals
from pgcalc.methods.signals import Signal
from pgcalc.question.algorithms import choose_algorithm
from pgcalc.question.returns import Experience, take_rewards

_LOOK_AHEAD_STEPS = 12


def value_each_state(run: Experience, whole: bool = False) -> None:
    for episode in run.batch:
        for t in range(episode.end) if whole else episode.times:
            run.values.value(episode, t)


def _value_ahead(run: Experience, n: int, whole: bool = False) -> None:
    for episode in run.batch:
        for t in range(episode.end) if whole else episode.times:
            run.values.value(episode, min(t + n, episode.end), ahead=True)


def lambda_returns(run: Experience) -> Signal:
    if "n-step" in run.givens:
        raise InputError("lambda and n-step are two different signals. Give only one of them.")
    take_rewards(run, True)
    _value_ahead(run, 1)
    return signals.LambdaReturn(run.critic, run.givens.quantity("lambda"))


def n_step_returns(run: Experience) -> Signal:
    n = run.givens.take("n-step")
    take_rewards(run, True, n)
    if not run.givens.any_of("w", "values", "next-value", "next-values") and all(
        e.ended and e.end <= n for e in run.batch
    ):
        return signals.NStepReturn(None, n)
    _value_ahead(run, n)
    return signals.NStepReturn(run.critic, n)


def td_errors(run: Experience, whole: bool = False) -> signals.Bootstrapped:
    """`whole` works every step of a lone transition's rewards."""
    first, n = run.first, run.givens.take("n-step") or 1
    if not first.rewards:
        raise MissingGiven("reward is missing. Give --reward, or state the TD error itself with --delta.")
    if first.lone and n < first.end and not run.values.listed:
        raise MissingGiven(
            f"rewards: there are {first.end}, but the target takes {n}. Give --n-step {first.end} "
            "if the next state is the one after them all, or give a single --reward."
        )
    if first.lone and n > first.end and not first.ended:
        raise InputError(
            f"n-step: a {n}-step target takes {n} rewards, and this has {first.end}. "
            "Give them all with --rewards, or --terminal if the episode ends sooner."
        )
    take_rewards(run, True, n)
    value_each_state(run, whole)
    _value_ahead(run, n, whole)
    if "average-reward" in run.givens:
        choose_algorithm(run.givens, not first.lone)  # which refuses what cannot go with it
        return signals.Differential(run.critic, 1, run.givens.quantity("average-reward"))
    return signals.Bootstrapped(run.critic, n)


def read_gae(run: Experience, critic_learns: bool) -> Signal:
    from pgcalc.methods import gae

    givens, first = run.givens, run.first
    if "n-step" in givens:
        raise InputError("lambda and n-step are two different signals. Give only one of them.")
    if first.lone and first.end > 1 and not run.values.listed:
        raise MissingGiven("lambda needs the value of every state. Give --values as a list, or an --episode.")
    td, trace = td_errors(run, whole=True), givens.quantity("lambda")
    take_rewards(run, True)
    if first.lone or not critic_learns:
        return gae.Gae(td, trace)
    if max(episode.end for episode in run.batch) <= _LOOK_AHEAD_STEPS:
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

"""Known slips. Each is a replacement for one of the solver's formulas, or another convention's given."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from pgcalc.errors import InputError
from pgcalc.methods import critic, learning, returns, states, update
from pgcalc.methods.learning import scaled
from pgcalc.methods.policies import gaussian, own_row, sigmoid, softmax
from pgcalc.methods.policies.gaussian import density
from pgcalc.methods.returns import discounted_sum
from pgcalc.methods.work import Replacements
from pgcalc.working.arrays import each, shape
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Constant, Ln, Power, Term, as_term
from pgcalc.working.vector_terms import Dot, Entry, Softmax


class Slip(NamedTuple):
    """One way of making a slip. Rows that share a name are the same slip made in different places."""

    name: str
    hint: str
    replacements: Replacements = MappingProxyType({})
    givens: Mapping[str, Any] = MappingProxyType({})
    needs: str = ""  # a given without which it makes no sense


def _ways(name: str, hint: str, *ways: Replacements, needs: str = "") -> list[Slip]:
    return [Slip(name, hint, way, needs=needs) for way in ways]


def _needed(term: Term | None) -> Term:
    if term is None:
        raise InputError("this slip cannot be made here")
    return term


def _everywhere(number: Term, like: Term | None) -> Term:
    return number if like is None else number * Constant(each(lambda _: ONE, like.evaluate({})))


def _gaussian_softmax(theta: Term | None, x: Term | None) -> tuple[Term, Term]:
    if shape(_needed(theta).evaluate({})) != shape(_needed(x).evaluate({})):
        raise InputError("this slip cannot be made here")
    return Softmax(_needed(theta)), _needed(x)


def _other_state(shift: int) -> Callable[[int, int], int]:
    def row(row: int, rows: int) -> int:
        if not -rows < 2 * shift <= rows:
            raise InputError("there is no such state")
        return (row + shift) % rows

    return row


def _convention(name: str, key: str, choice: str, hint: str) -> Slip:
    return Slip(name, f"{hint} That is another convention, which --{key} {choice} accepts.", givens={key: choice})


_UNIT = as_term(1)
_SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4)  # reaches every other state, if there are up to nine

# fmt: off
SLIPS: list[Slip] = [
    *_ways("sigma-not-squared", "You divided by σ instead of σ².",
           {gaussian.factor: lambda normal, deviation: deviation / normal.sigma}),
    *_ways("two-sigma-squared", "You divided by 2σ². The 2 cancels when the square is differentiated, leaving σ².",
           {gaussian.factor: lambda normal, deviation: deviation / (2 * normal.variance)}),
    *_ways("variance-as-sigma", "You treated the variance as σ. It is σ² already, so it is not squared again.",
           {gaussian.factor: lambda normal, deviation: deviation / normal.variance**2,
            gaussian.sigma_from_variance: lambda variance: variance}, needs="variance"),
    *_ways("deviation-sign", "You took μ - a. The deviation is a - μ.",
           {gaussian.deviation: lambda action, mean: mean - action}),
    *_ways("descent", "You subtracted the change. This is gradient ascent, so it is added.",
           {learning.actor_update: lambda old, change: old - change},
           {learning.critic_update: lambda old, change: old - change},
           dict.fromkeys((learning.actor_update, learning.critic_update), lambda old, change: old - change)),
    *_ways("no-alpha", "You left out the step size.",
           {learning.actor_change: lambda alpha, *rest: scaled(*rest)},
           {learning.critic_change: lambda alpha, *rest: learning.critic_change(_UNIT, *rest)}),
    *_ways("no-signal", "You left out the return or δ, which multiplies the gradient.",
           {learning.actor_change: lambda alpha, discount, signal, score: scaled(alpha, discount, score)},
           {learning.critic_change: lambda alpha, discount, signal, *at:
            learning.critic_change(alpha, discount, _UNIT, *at)}),
    *_ways("no-baseline", "You did not subtract the baseline.",
           {returns.above_baseline: lambda outcome, baseline: outcome}),
    *_ways("no-update", "You left the parameters as they were. The change has to be added, however small it is.",
           {learning.actor_update: lambda old, change: old},
           {learning.critic_update: lambda old, change: old}),
    *_ways("no-discount", "You left out γ. Each later reward or value is discounted once more.",
           {discounted_sum: lambda rewards, gamma: discounted_sum(rewards, _UNIT),
            returns.step_return: lambda rewards, t, gamma, later: returns.step_return(rewards, t, _UNIT, later),
            returns.td_target: lambda rewards, gamma, ahead, value=None: discounted_sum(rewards, _UNIT, ahead)}),
    *_ways("no-discount", "You left out γ. In GAE each later δ is weighted by γλ.",
           {returns.smoothed: lambda now, gamma, trace, later: returns.smoothed(now, _UNIT, trace, later)}),
    *_ways("no-lambda", "You left out λ. In GAE each later δ is weighted by γλ.",
           {returns.smoothed: lambda now, gamma, trace, later: returns.smoothed(now, gamma, _UNIT, later)}),
    *_ways("discount-first-reward", "You discounted the first reward. The sum begins at γ⁰, not γ¹.",
           {discounted_sum: lambda rewards, gamma: gamma * discounted_sum(rewards, gamma),
            returns.step_return: lambda rewards, t, gamma, later: discounted_sum([gamma * rewards[t]], gamma, later),
            returns.td_target: lambda rewards, gamma, ahead, value=None: gamma * discounted_sum(rewards, gamma, ahead)},
           {returns.td_target: lambda rewards, gamma, ahead, value=None:
            discounted_sum([gamma * reward for reward in rewards], gamma, ahead)}),
    *_ways("discount-from-start", "You discounted from t = 0, which gives γᵗGₜ. Gₜ discounts from time t.",
           {returns.step_return: lambda rewards, t, gamma, later:
            discounted_sum([Power(gamma, t) * rewards[t]], _UNIT, later)}),
    *_ways("whole-return", "You used G₀ at every step. Each step counts only the rewards from then on.",
           {returns.step_return: lambda rewards, t, gamma, later: discounted_sum(rewards, gamma)}),
    *_ways("td-swapped", "You swapped V(S) and V(S′). γ goes with the next state's value, and V(S) is subtracted.",
           {returns.td_target: lambda rewards, gamma, ahead, value=None: discounted_sum(rewards, gamma, _needed(value)),
            returns.td_error: lambda target, value, next_value: target - next_value}),
    *_ways("terminal-bootstrapped", "You kept a value for the terminal state. It is worth 0.",
           {critic.terminal_value: lambda critic, trajectory, current: critic.work.given("next-value")
            if "next-value" in critic.work else critic.estimate(trajectory, trajectory.end, current)}),
    *_ways("td-target-only", "You stopped at the target. δ is the target less V(S).",
           {returns.td_error: lambda target, value, next_value: target}),
    *_ways("critic-next-features", "You moved w along the next state's features. The step uses x(S).",
           {learning.critic_change: lambda alpha, discount, signal, critic, trajectory, t:
            learning.critic_change(alpha, discount, signal, critic, trajectory, t + 1)
            if t + 1 < trajectory.end or not trajectory.ended
            else learning.critic_change(alpha, discount, as_term(0), critic, trajectory, t)}),
    *_ways("critic-first", "You worked δ again with the new w. One δ, from the old w, serves both updates.",
           {update.actor_signal: lambda signal, with_new_critic: with_new_critic()}),
    *_ways("chosen-action-only", "You changed only the action taken. Every other action has a score too: -π times x.",
           {softmax.preference_score: lambda taken, pi: taken * (1 - pi),
            softmax.feature_score: lambda x, pi, taken: (1 - Entry("π", pi, taken)) * Entry("x", x, taken)}),
    *_ways("pi-for-one-minus-pi", "You used π where the action taken needs 1 - π.",
           {softmax.preference_score: lambda taken, pi: taken * pi - (1 - taken) * pi,
            softmax.feature_score: lambda x, pi, taken: Entry("π", pi, taken) * Entry("x", x, taken),
            own_row.own_score: lambda pi, x: pi * x,
            sigmoid.sigmoid_score: lambda first, chance, x: (first + chance - 1) * x},
           {softmax.preference_score: lambda taken, pi: taken * pi},
           {softmax.preference_score: lambda taken, pi: taken - (1 - pi) * taken - (1 - taken) * (1 - pi)}),
    *_ways("log-pi-for-gradient", "You used ln π itself. The update needs its gradient.",
           {gaussian.score: lambda factor, x, normal, deviation, theta: scaled(Ln(density(normal, deviation)), x),
            softmax.preference_score: lambda taken, pi: Ln(Dot(taken, pi)) * taken,
            softmax.feature_score: lambda x, pi, taken: Ln(Entry("π", pi, taken)) * Entry("x", x, taken),
            own_row.own_score: lambda pi, x: Ln(pi) * x,
            sigmoid.sigmoid_score: lambda first, chance, x: Ln(first * chance + (1 - first) * (1 - chance)) * x},
           {gaussian.score: lambda factor, x, normal, deviation, theta: _everywhere(Ln(density(normal, deviation)), x),
            softmax.preference_score: lambda taken, pi: _everywhere(Ln(Dot(taken, pi)), pi),
            own_row.own_score: lambda pi, x: _everywhere(Ln(pi), x)}),
    *_ways("softmax-score", "You used a softmax's gradient. A Gaussian's is (a - μ)/σ² · x.",
           {gaussian.score: lambda factor, x, normal, deviation, theta: scaled(1 - density(normal, deviation), x)},
           {gaussian.score: lambda factor, x, normal, deviation, theta: _needed(x) - _gaussian_softmax(theta, x)[0]},
           {gaussian.score: lambda factor, x, normal, deviation, theta: (1 - Dot(*_gaussian_softmax(theta, x))) * x}),
    *_ways("wrong-state", "You used another state's features.",
           *(dict.fromkeys(readers, _other_state(shift)) for shift in _SHIFTS for readers in (
               (states.row_for_policy, states.row_for_score), (states.row_for_score,), (states.row_for_critic,)))),
    _convention("gamma-t", "gamma-t", "none", "You left γᵗ out of the changes."),
    _convention("gamma-t", "gamma-t", "actor", "You scaled only θ's change by γᵗ."),
    _convention("gamma-t", "gamma-t", "both", "You scaled every change by γᵗ."),
    _convention("summed-updates", "updates", "summed", "You worked every step from the starting parameters."),
    _convention("summed-updates", "updates", "per-episode", "You applied the changes only at each episode's end."),
    _convention("summed-updates", "updates", "mean", "You averaged the changes over the episodes."),
    _convention("sequential-updates", "updates", "sequential", "You updated the parameters after every step."),
]
# fmt: on

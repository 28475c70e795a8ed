"""The slips that have names, because their hints teach something. Each is an edit of a step's formula."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from pgcalc.marking import mistaken as way
from pgcalc.marking import mistaken_scores as score
from pgcalc.marking.formulas import Formulas
from pgcalc.working.steps import Step
from pgcalc.working.terms import Term, as_term

# From a step and its right formula, the mistaken formula; or None, or the same one, where the slip cannot be made.
Edit: TypeAlias = Callable[[Formulas, Step, Term], Term | None]


def _no_edit(formulas: Formulas, step: Step, term: Term) -> None:
    """For a slip whose formulas are made elsewhere."""


class Slip(NamedTuple):
    """One way of making a slip. Rows that share a name are the same slip made in different ways."""

    name: str
    hint: str
    edit: Edit = _no_edit
    kinds: tuple[str, ...] = ()  # the kinds of step at which it is made; any, if there are none
    throughout: bool = False  # made at every step or at none, as a convention is
    shift: int = 0  # for a slip that reads another state, how many rows further on that is
    inside: int | None = None  # the operand within which it is made, if that could be written by itself
    detail: str = ""  # tells apart searched slips of one name

    @property
    def key(self) -> str:
        return self.name + self.detail

    def is_made_at(self, step: Step) -> bool:
        return not self.kinds or step.kind in self.kinds

    def formula(self, formulas: Formulas, step: Step) -> Term:
        """A step's formula with this slip; the right one, where the slip cannot be made."""
        right = formulas.of(step)
        return (self.edit(formulas, step, right) if self.is_made_at(step) else None) or right


def _ways(name: str, hint: str, kinds: tuple[str, ...], *edits: Edit, throughout: bool = False) -> list[Slip]:
    return [Slip(name, hint, edit, kinds, throughout) for edit in edits]


def convention(name: str, key: str, choice: str, hint: str, edit: Edit = _no_edit) -> Slip:
    return Slip(name, f"{hint} That is another convention, which --{key} {choice} accepts.", edit, throughout=True)


_ACTOR, _CRITIC = ("theta", "mu", "sigma", "log_sigma", "theta_sigma"), ("w", "V")
_ACTOR_NEW, _CRITIC_NEW = (tuple(f"{stem}_new" for stem in stems) for stems in (_ACTOR, _CRITIC))
_ACTOR_STEP, _CRITIC_STEP = (tuple(f"{stem}_step" for stem in stems) for stems in (_ACTOR, _CRITIC))
_SCORE, _SUMS = ("grad_logpi",), ("G", "target")
_SCORES = (*_SCORE, "grad_logpi_sigma")
_POLICY = ("mu", "sigma", "preferences", "mu_new", "preferences_new", *_SCORES)
_SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4)  # reaches every other state, if there are up to nine
_DESCENT = "You subtracted the change. This is gradient ascent, so it is added."
_NO_ALPHA, _NO_SIGNAL = "You left out the step size.", "You left out the return or δ, which multiplies the gradient."
_WRONG_STATE = "You used another state's features."
_TERMINAL = "You kept a value for the terminal state. It is worth 0."
_NO_UPDATE = "You left the parameters as they were. The change has to be added, however small it is."

# fmt: off
LOSS_SLIPS = [
    *_ways("clip-without-min", "You clipped the ratio but left out the min, so the clip binds on both sides.",
           ("surrogate",), partial(way.surrogate, True), throughout=True),
    *_ways("no-clip", "You left out the clip.", ("surrogate",), partial(way.surrogate, False), throughout=True),
    *_ways("max-for-min", "You took the larger of the two terms. The max goes with a loss, after both are negated.",
           ("surrogate",), way.larger_surrogate, throughout=True),
    *_ways("ratio-inverted", "You took π_old/π. The ratio is π/π_old, or exp(ln π - ln π_old).",
           ("ratio",), lambda formulas, step, term: as_term(1) / term, throughout=True),
    *_ways("clip-inside-range", "You clipped a ratio that is inside the range. There it is left as it is.",
           ("surrogate",), way.clipped_inside),
    *(Slip("objective-for-loss", "You gave the objective. The loss is its negative.",
           way.negated, (kind,)) for kind in ("policy_loss", "loss")),
    *_ways("half-value-loss", "You halved the value loss, as CleanRL does. Here it is the plain squared error.",
           ("value_loss",), lambda formulas, step, term: term / 2),
]
SLIPS: list[Slip] = [
    *_ways("sigma-not-squared", "You divided by σ instead of σ².",
           ("factor",), score.divided_by(lambda sigma, variance: sigma)),
    Slip("sigma-doubled", "You divided by 2σ. σ² is σ times σ.",
         score.divided_by(lambda sigma, variance: 2 * sigma), ("factor",), inside=1),
    *_ways("two-sigma-squared", "You divided by 2σ². The 2 cancels when the square is differentiated, leaving σ².",
           ("factor",), score.divided_by(lambda sigma, variance: 2 * variance)),
    *_ways("variance-as-sigma", "You treated the variance as σ. It is σ² already, so it is not squared again.",
           ("factor", "pi", "action", "band_68", "band_95"), score.variance_squared),
    *_ways("deviation-sign", "You took μ - a. The deviation is a - μ.", ("deviation",), score.reversed_difference),
    *(Slip("descent", _DESCENT, way.descending, kinds)
      for kinds in (_ACTOR_NEW, _CRITIC_NEW, _ACTOR_NEW + _CRITIC_NEW)),
    *(Slip("no-alpha", _NO_ALPHA, way.leaving_out("alpha", "alpha-w"), kinds) for kinds in (_ACTOR_STEP, _CRITIC_STEP)),
    *(Slip("no-signal", _NO_SIGNAL, way.without_signal, kinds) for kinds in (_ACTOR_STEP, _CRITIC_STEP)),
    *_ways("no-baseline", "You did not subtract the baseline.", ("advantage", "delta"), way.without_baseline),
    *(Slip("no-update", _NO_UPDATE, way.not_updated, kinds) for kinds in (_ACTOR_NEW, _CRITIC_NEW)),
    *_ways("no-discount", "You left out γ. Each later reward or value is discounted once more.",
           _SUMS, way.leaving_out("gamma", "discounts")),
    *_ways("no-discount", "You left out γ. In GAE each later δ is weighted by γλ.",
           ("advantage",), way.leaving_out("gamma", "discounts")),
    *_ways("no-lambda", "You left out λ. In GAE each later δ is weighted by γλ.",
           ("advantage", "gae_rewards", "gae_features"), way.leaving_out("lambda")),
    *_ways("discount-first-reward", "You discounted the first reward. The sum begins at γ⁰, not γ¹.",
           _SUMS, *(partial(way.discounted_again, spared) for spared in (("G",), ("G", "V_next"), ()))),
    *_ways("discount-from-start", "You discounted from t = 0, which gives γᵗGₜ. Gₜ discounts from time t.",
           ("G",), way.discounted_from_start, throughout=True),
    *_ways("whole-return", "You used G₀ at every step. Each step counts only the rewards from then on.",
           (), way.first_return_found, way.first_return_used, throughout=True),
    *_ways("td-swapped", "You swapped V(S) and V(S′). γ goes with the next state's value, and V(S) is subtracted.",
           ("target", "delta"), way.values_swapped),
    *(Slip("terminal-bootstrapped", _TERMINAL, partial(way.terminal_valued, shift), ("V_next",), shift=shift)
      for shift in (0, *_SHIFTS)),
    *_ways("td-target-only", "You stopped at the target. δ is the target less V(S).", ("delta",), way.target_only),
    *_ways("critic-next-features", "You moved w along the next state's features. The step uses x(S).",
           ("w_step",), way.along_next_features),
    *_ways("critic-first", "You worked δ again with the new w. One δ, from the old w, serves both updates.",
           _ACTOR_STEP, way.with_new_critic),
    *_ways("theta-transposed", "You read θ the other way round. Check what its rows stand for.",
           ("preferences",), score.transposed),
    *_ways("chosen-action-only", "You changed only the action taken. Every other action has a score too: -π times x.",
           _SCORE, score.weighted(lambda taken, pi: taken * (1 - pi))),
    *_ways("pi-for-one-minus-pi", "You used π where the action taken needs 1 - π.",
           _SCORE, score.weighted(lambda taken, pi: taken * pi - (1 - taken) * pi),
           score.weighted(lambda taken, pi: taken * pi),
           score.weighted(lambda taken, pi: taken * pi - (1 - taken) * (1 - pi)), score.single_chance_used),
    *_ways("log-pi-for-gradient", "You used ln π itself. The update needs its gradient.",
           _SCORE, score.log_pi_times_features, score.log_pi_alone),
    *_ways("softmax-score", "You used a softmax's gradient. A Gaussian's is (a - μ)/σ² · x.",
           _SCORE, *(partial(score.softmax_score, form) for form in range(3))),
    *_ways("no-chain-rule", "You left out a factor of the chain rule: the function's slope times its argument's.",
           (), score.without_outer_slope, score.without_inner_slope, throughout=True),
    *LOSS_SLIPS,
    *(Slip("wrong-state", _WRONG_STATE, partial(way.in_other_state, shift), kinds, shift=shift)
      for shift in _SHIFTS for kinds in (_POLICY, _SCORES, ("V", "V_next", "w_step"))),
    convention("gamma-t", "gamma-t", "none", "You left γᵗ out of the changes.", partial(way.scaled_by_time, ())),
    convention("gamma-t", "gamma-t", "actor", "You scaled only θ's change by γᵗ.",
               partial(way.scaled_by_time, _ACTOR_STEP)),
    convention("gamma-t", "gamma-t", "both", "You scaled every change by γᵗ.",
               partial(way.scaled_by_time, _ACTOR_STEP + _CRITIC_STEP)),
    convention("summed-updates", "updates", "summed", "You worked every step from the starting parameters.",
               way.from_the_start),
]
# fmt: on

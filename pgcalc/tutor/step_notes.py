"""The sentence under a step."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from pgcalc.errors import listed
from pgcalc.methods.acting import InState
from pgcalc.methods.ascent import Ascent
from pgcalc.methods.discrete import Discrete, OwnRow, Pick
from pgcalc.methods.objectives import Clipped
from pgcalc.question.question import Question
from pgcalc.working.arrays import Value, entries, is_matrix
from pgcalc.working.notation import subscript
from pgcalc.working.precision import decimal, differs, holds_symbol, sign
from pgcalc.working.scalars import ONE, ZERO, add, div, sub
from pgcalc.working.steps import Note, Step
from pgcalc.working.terms import Constant, Product, Quantity

_SIGNALS = ("G", "delta", "advantage", "normalized", "return")
_FIXED = {
    "mean_gradient": "Each π ∇ ln π is ∇π.",
    "grad_entropy": "Products of two vectors go entry by entry.",
    "densities": "The dimensions are independent, so the arithmetic goes entry by entry.",
    "best_p": "The one root of J′(p) = 0 between 0 and 1.",
}


class Context(NamedTuple):
    question: Question
    steps: Mapping[str, Step]

    def beside(self, step: Step, kind: str) -> Step | None:
        return self.steps.get(step.place.id(kind))


def number(value: Value, symbol: str = "") -> Quantity:
    return Quantity("", symbol, value)


def _is_zero(value: Value) -> bool:
    return all(sign(entry) == 0 for entry in entries(value))


def _action(step: Step, context: Context) -> Note:
    *_, draw = step.term.quantities()
    if isinstance(step.term, Pick):
        totals = tuple(accumulate(step.term.parts[0].evaluate({})[:-1], add)) or (ONE,)
        return "The running totals of π cut [0, 1) at ", number(totals), ", so ", draw, f" picks {step.choice}."
    if type(draw.value) is tuple:
        return ""
    distance = abs(decimal(draw.value))
    if distance <= 1:
        return "The draw is within one σ of the mean, like about 68 % of draws."
    if distance <= 2:
        return "The draw is between one and two σ from the mean: outside the 68 % band, inside the 95 % band."
    return "The draw is more than two σ from the mean, which happens under 5 % of the time."


def _band(step: Step, context: Context) -> Note:
    beyond = context.question.outline.lane and max(abs(decimal(end)) for end in entries(step.value)) > 1
    return f"About {step.kind[-2:]} % of draws fall here." + (
        " It reaches past the steering range [-1, 1]." if beyond else ""
    )


def _pi(step: Step, context: Context) -> Note:
    if context.question.command == "theorem":
        from pgcalc.methods.theory.theorem import Theorem

        if isinstance(plan := context.question.outline.plan, Theorem):
            return f"The columns are {', '.join(plan.policy.actions)}."
    above_one = type(step.value) is not tuple and sign(sub(step.value, ONE)) == 1
    return "This is a density, not a probability, so it may exceed 1." if above_one else ""


def _score(step: Step, context: Context) -> Note:
    plan, gap, pi = context.question.outline.plan, context.beside(step, "deviation"), context.beside(step, "pi")
    if gap and type(gap.value) is not tuple and sign(gap.value) == 0:
        return "a is the mean itself, so no outcome moves the mean."
    if type(step.term) is Quantity or _is_zero(step.value) or not isinstance(plan, Ascent | InState):
        return ""
    if isinstance(plan.policy, OwnRow):
        return "With pi as one number, θ is the taken action's own row of a softmax."
    if gap and type(gap.value) is not tuple and (side := sign(gap.value)):
        where, way = ("above", "up") if side > 0 else ("below", "down")
        return f"a is {where} the mean, so a good outcome pulls the mean {way}."
    action = context.beside(step, "action") or (plan.batch[0].actions[0] if isinstance(plan, Ascent) else plan.action)
    if not (pi and isinstance(plan.policy, Discrete) and isinstance(action, Quantity)):
        return ""
    name, chance = plan.policy.shown(action), pi.value[int(action.value)]
    if 0 < decimal(chance) < Decimal("0.25"):
        return (
            f"Action {name} is rare, so ∇ ln π = ∇π/π amplifies its gradient by ",
            number(div(ONE, chance), "1/π"),
            ".",
        )
    return f"A good outcome makes action {name} more likely."


def _signal(step: Step, context: Context) -> Note:
    if type(step.value) is tuple:
        effects = {1: "Reinforced", -1: "Discouraged", 0: "No effect"}
        names = {
            side: [n for n, a in zip(step.labels or (), step.value, strict=True) if sign(a) == side] for side in effects
        }
        return " ".join(f"{effect}: {listed(names[side])}." for side, effect in effects.items() if names[side])
    used = [quantity.kind if isinstance(quantity, Step) else quantity.id for quantity in step.term.quantities()]
    if len(used) < 2 or used[-1] not in ("V", "baseline") or "q" in used or (side := sign(step.value)) is None:
        return ""
    verdict = {1: "Better than", 0: "Just as", -1: "Worse than"}[side]
    return f"{verdict} {'the critic expected' if used[-1] == 'V' else 'the baseline'}."


def _change(step: Step, context: Context) -> Note:
    factors = step.term.parts if type(step.term) is Product else ()
    signal = next((f for f in factors if isinstance(f, Quantity) and getattr(f, "kind", f.id) in _SIGNALS), None)
    if signal is None or (side := sign(signal.value)) is None:
        return ""
    if side == 0:
        return f"{signal.symbol} is 0, so {step.label.split()[-1]} does not change at all, whatever α is."
    if _is_zero(step.value) or step.place.t is not None:
        return ""
    if side > 0:
        return f"{signal.symbol} is positive, so the action taken is reinforced."
    return f"{signal.symbol} is negative, so the policy moves away from the action taken."


def _what_moved(step: Step, context: Context) -> Note:
    change, score = context.steps.get("theta_step"), context.steps.get("grad_logpi")
    if not (change and score) or score.carried or type(change.value) is not tuple or is_matrix(change.value):
        return ""
    moves = [entry is not ZERO for entry in change.value]
    if all(moves) or not any(moves) or moves != [entry is not ZERO for entry in score.value]:
        return ""
    moved = [f"θ{subscript(place)}" for place, move in enumerate(moves, 1) if move]
    one_hot = tuple(ONE if move else ZERO for move in moves)
    by_x = len(moved) == 1 and any(x.id == "x" and x.value == one_hot for x in score.term.quantities())
    reason = "x is one-hot" if by_x else "the score is 0 elsewhere"
    return f"Only {listed(moved)} {'moves' if len(moved) == 1 else 'move'}, because {reason}."


def _is_disowned(step: Step) -> bool:
    """A stated value need not be the one that θ gives, and then the new policy has nothing to be compared with."""
    return step.implied is not None and differs(step.implied, step.value)


def _new_mean(step: Step, context: Context) -> Note:
    old = context.steps.get("mu")
    if old is None or type(old.value) is tuple or (_is_disowned(old) and old not in step.term.quantities()):
        return ""
    if (side := sign(sub(step.value, old.value))) is None:
        return ""
    mean = f"The mean in {step.state}" if step.state else "The mean"
    if side == 0:
        return f"{mean} stays at ", number(old.value), "."
    return f"{mean} goes {'up' if side > 0 else 'down'} from ", number(old.value), " to ", number(step.value), "."


def _new_policy(step: Step, context: Context) -> Note:
    old, h = context.steps.get("pi"), context.steps.get("preferences")
    if old is None or _is_disowned(old) or (h and _is_disowned(h)):
        return ""
    if min(map(decimal, step.value)) < 0 or old.carried or step.carried:
        return ""
    risen = [
        n for n, a, b in zip(step.labels or (), old.value, step.value, strict=True) if decimal(b) - decimal(a) > 1e-30
    ]
    return f"{listed(risen)} {'is' if len(risen) == 1 else 'are'} now more likely." if risen else ""


def _baseline_term(step: Step, context: Context) -> Note:
    zero = "The probabilities sum to 1 whatever θ is, so Σ π ∇ ln π = ∇1 = 0. The mean gradient stays as it was."
    return zero if _is_zero(step.value) else ""


def _surrogate(step: Step, context: Context) -> Note:
    if not isinstance(step.term, Clipped) or not step.term.side({}):
        return ""
    if step.term.binds({}):
        return "The clip binds, so no gradient flows from this sample."
    return (
        "r is out of range, but the min takes the unclipped term, so the gradient still flows."
        if sign(step.value)
        else ""
    )


def _next_value(step: Step, context: Context) -> Note:
    return "A terminal state is worth 0, whatever a critic says." if type(step.term) is Constant else ""


def _loss(step: Step, context: Context) -> Note:
    conventions = context.question.outline.conventions
    discounted = (
        context.question.command == "update"
        and conventions
        and conventions.gamma_t != "none"
        and conventions.discounts_differ
    )
    return "The loss leaves out γᵗ, which these changes include." if discounted else ""


def _by_the_theorem(step: Step, context: Context) -> Note:
    pairs = zip(*(map(decimal, entries(each.value)) for each in (context.steps["grad_J"], step)), strict=True)
    if all(abs(x - y) <= abs(x) * Decimal("1e-25") for x, y in pairs):
        constant = number(context.steps["eta_total"].value, "Σ η")
        return "The two agree. The theorem's constant of proportionality is ", constant, "."
    return (
        "The two differ, because rounded values were carried."
        if "carry" in context.question.givens
        else "The two differ."
    )


def _differentiated(step: Step, context: Context) -> Note:
    return "From the Bellman equations, differentiated in each entry of θ." if "v" in context.steps else ""


def _performance(step: Step, context: Context) -> Note:
    best = "best_p" in context.steps and not holds_symbol(step.value)
    return "J falls without limit as p nears 0 or 1, so the best policy is stochastic." if best else ""


_BY_KIND: dict[str, Callable[[Step, Context], Note]] = {
    "action": _action, "band_68": _band, "band_95": _band, "pi": _pi, "grad_logpi": _score, "delta": _signal,
    "advantage": _signal, "theta_step": _change, "mu_step": _change, "theta_new": _what_moved, "mu_new": _new_mean,
    "pi_new": _new_policy, "V_next": _next_value, "loss": _loss, "grad_J_theorem": _by_the_theorem,
    "baseline_term": _baseline_term, "surrogate": _surrogate, "grad_J": _differentiated, "J": _performance,
}  # fmt: skip


def annotate(context: Context) -> None:
    """A remark is made at the first time step only, apart from those that the step could not do without."""
    for step in context.steps.values():
        if not step.place.rank or step.kind in ("V_next", "surrogate") or step.choice:
            note = _BY_KIND.get(step.kind)
            step.note = note(step, context) if note else _FIXED.get(step.kind, "")

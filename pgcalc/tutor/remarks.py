"""The notes below a working, on how the givens were read and on what the numbers show."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from pgcalc.errors import listed
from pgcalc.methods.acting import InState, Probabilities
from pgcalc.methods.ascent import Ascent
from pgcalc.methods.batch import Action
from pgcalc.methods.discrete import is_distribution
from pgcalc.methods.gaussian import Gaussian
from pgcalc.methods.objectives import Clipped
from pgcalc.methods.running import Plan, Worked
from pgcalc.methods.update import Update
from pgcalc.question.question import Question
from pgcalc.tutor.step_notes import number
from pgcalc.working.arrays import Value, entries
from pgcalc.working.linear_systems import Solution
from pgcalc.working.precision import decimal, differs, sign
from pgcalc.working.scalars import ZERO, is_symbolic
from pgcalc.working.steps import Note
from pgcalc.working.terms import Quantity

_DIVERGENCE_FACTOR = 10**4
_MOST_OF_A_KIND = 5


def _size(value: Value) -> Decimal:
    return max((abs(decimal(entry)) for entry in entries(value) if not is_symbolic(entry)), default=Decimal(0))


def no_effect(keys: tuple[str, ...]) -> str:
    return f"{listed(keys)} {'has' if len(keys) == 1 else 'have'} no effect here."


def _stated_values(question: Question, worked: Worked) -> Iterator[Note]:
    steps = worked.steps.values() if question.overruled or "pi" in question.givens else ()
    stated = {step.term.id: step for step in steps if isinstance(step.term, Quantity) and step.implied is not None}
    for key in dict.fromkeys([*question.overruled, *stated]):
        step, others = stated.get(key), question.overruled.get(key, ())
        if step and differs(step.implied, step.value):
            though = (
                f"{listed(others)} {'implies' if len(others) == 1 else 'imply'}" if others else "the other givens imply"
            )
            yield f"The stated {key} is used, though {though} ", number(step.implied, step.symbol), "."
        elif others:
            yield f"The stated {key} is used, so {no_effect(others)}"


def _typed_actions(plan: Plan) -> list[Action | None]:
    if isinstance(plan, Ascent):
        return [action for episode in plan.batch for action in episode.actions]
    return [plan.action] if isinstance(plan, InState | Probabilities) else []


def _steering(question: Question, worked: Worked) -> Iterator[Note]:
    plan = question.outline.plan
    if question.outline.lane and isinstance(getattr(plan, "policy", None), Gaussian):
        actions = [*_typed_actions(plan), *(step for step in worked.steps.values() if step.kind == "action")]
        if any(_size(action.value) > 1 for action in actions if isinstance(action, Quantity)):
            yield "An action lies outside the steering range [-1, 1]. It is used as it is, not clipped."


def _keeps_growing(changes: list[Decimal]) -> bool:
    """Whether the largest change more than doubles from each third of a run to the next."""
    n = len(changes)
    first, middle, last = (max(changes[k * n // 3 : (k + 1) * n // 3], default=0) for k in range(3))
    return 0 < 4 * first < 2 * middle < last


def _divergence(plan: Update, worked: Worked) -> Iterator[Note]:
    """Large numbers alone are no divergence: the changes themselves must have grown."""
    rewards = tuple(reward.value for episode in plan.batch for reward in episode.rewards)
    for final in (step for step in worked.results if step.before is not None):
        if _size(final.value) <= _DIVERGENCE_FACTOR * max(Decimal(1), _size(final.before), _size(rewards or ZERO)):
            continue
        kind = final.kind.replace("_new", "_step")
        changes = [_size(s.value) for s in worked.steps.values() if s.kind == kind and s.place.t is not None]
        if _keeps_growing(changes) and plan.timing in ("sequential", "per-episode"):
            flag = "--alpha-w" if kind == "w_step" else "--alpha"
            yield (
                f"The run diverges: its changes keep growing, and {final.symbol} is over {_DIVERGENCE_FACTOR:,} "
                f"times the size of any reward or starting value. Lower {flag}."
            )


def _variances(worked: Worked) -> Iterator[Note]:
    totals = {
        row[0]: row[1] for summary in worked.summaries if summary.columns[0] == "Baseline" for row in summary.rows
    }
    sizes = {name: decimal(total.value) for name, total in totals.items() if isinstance(total, Quantity)}
    for name in ("b", "V"):
        if name in sizes and sizes[name] > sizes["no baseline"]:
            yield f"Here {name} is worse than no baseline: it raises the variance. Only b* is sure to give the least."


def _edge_cases(question: Question, worked: Worked) -> Iterator[Note]:
    """Steps where the mathematics leaves a choice, or has left its domain."""
    if not question.givens.keys() & {"clip", "normalize", "natural", "model"}:
        return  # a long working is not searched in vain
    for step in worked.steps.values():
        if isinstance(step.term, Clipped) and step.term.at_an_end():
            when = "" if step.place.t is None else f" at t = {step.place.t}"
            yield f"The ratio{when} is exactly at an end of its range, where the gradient still flows, as in PyTorch."
        if step.kind == "signal_spread" and not sign(step.value):
            yield "The signals are all equal, so each becomes 0."
        if isinstance(step.term, Solution) and step.term.singular:
            yield "F is singular, so the direction is the shortest d that brings F d as near to g as it can be."
        if step.kind == "pi_new" and question.givens.get("policy") == "direct" and not is_distribution(step.value):
            ending = ", which is not a distribution. Lower --alpha."
            yield "The step takes θ to where the model gives ", number(step.value), ending


def _left_out(question: Question, worked: Worked) -> Iterator[Note]:
    steps = worked.steps
    if question.command == "policy" and {"pi", "old_pi"} <= steps.keys() and type(steps["pi"].value) is tuple:
        for id in sorted({"ratio", "kl_old_new", "kl_new_old"} - steps.keys()):
            yield f"{id} is left out: an action with probability 0 makes it infinite."


def remarks(question: Question, worked: Worked) -> list[Note]:
    plan = question.outline.plan
    notes = [*question.notes, *_stated_values(question, worked), *_steering(question, worked), *_variances(worked)]
    notes += [*islice(_edge_cases(question, worked), _MOST_OF_A_KIND), *_left_out(question, worked)]
    if isinstance(plan, Update) and not plan.batch[0].lone:
        notes += _divergence(plan, worked)
    return [*notes, no_effect(question.unused)] if question.unused else notes

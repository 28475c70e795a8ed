"""What a tutor would say about an update's numbers."""

from typing import Any

from pgcalc.errors import listed
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.states import States
from pgcalc.methods.trajectories import Trajectory
from pgcalc.methods.work import Work
from pgcalc.working.arrays import Value, entries, is_matrix
from pgcalc.working.notation import Notation, subscript
from pgcalc.working.precision import decimal, sign
from pgcalc.working.scalars import ZERO, is_symbolic
from pgcalc.working.steps import Note, Step
from pgcalc.working.terms import Quantity

_DIVERGENCE_FACTOR = 10**4


def setting(policy: Policy[Any], states: States) -> str:
    return "Lane keeping" if states.lane else f"{policy.name[0].upper()}{policy.name[1:]} policy"


def effect_of(signal: Quantity, parameter: str, brief: bool) -> Note:
    def note(n: Notation) -> str:
        direction = sign(signal.value)
        if direction == 0:
            return f"{signal.symbol} is 0, so {parameter} does not change at all, whatever α is."
        if direction is None or brief:
            return ""
        if direction > 0:
            return f"{signal.symbol} is positive, so the action taken is reinforced."
        return f"{signal.symbol} is negative, so the policy moves away from the action taken."

    return note


def what_moved(change: Step, one_hot: bool) -> Note:
    def note(n: Notation) -> str:
        if type(change.value) is not tuple or is_matrix(change.value):
            return ""
        moved = [f"θ{subscript(place)}" for place, entry in enumerate(change.value, 1) if entry is not ZERO]
        if not 0 < len(moved) < len(change.value):
            return ""
        reason = "x is one-hot" if one_hot and change.labels else "the score is 0 elsewhere"
        return f"Only {listed(moved)} {'moves' if len(moved) == 1 else 'move'}, because {reason}."

    return note


def _size(value: Value) -> Any:
    return max((abs(decimal(entry)) for entry in entries(value) if not is_symbolic(entry)), default=0)


def note_divergence(work: Work, finals: list[Step], trajectories: list[Trajectory]) -> None:
    rewards = tuple(reward.value for trajectory in trajectories for reward in trajectory.rewards)
    for step in finals:
        if len(rewards) > 1 and _size(step.value) > _DIVERGENCE_FACTOR * max(1, _size(step.before), _size(rewards)):
            flag = "--alpha-w" if step.kind == "w_new" else "--alpha"
            work.note(
                f"The run diverges: {step.symbol} is over {_DIVERGENCE_FACTOR:,} times the size of any reward or "
                f"starting value. Lower {flag}."
            )

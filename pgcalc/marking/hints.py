"""What to tell a student about a wrong answer."""

from collections.abc import Mapping, Sequence

from pgcalc.errors import listed
from pgcalc.marking.answers import Answer
from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.replay import Own
from pgcalc.marking.rules import Entry
from pgcalc.marking.slips import Slip
from pgcalc.working import arrays
from pgcalc.working.steps import Step


def slip_hints(slips: Sequence[Slip]) -> list[str]:
    first, *others = (slip.hint for slip in slips)
    return [first, *(f"Or {hint[0].lower()}{hint[1:]}" for hint in others)]


def _entry_name(step: Step, position: int) -> str:
    size = arrays.shape(step.value)
    row, column = divmod(position, size[1] if len(size) == 2 else 1)
    return f"{step.id}[{step.labels[row] if step.labels else row + 1}{f',{column + 1}' * (len(size) == 2)}]"


def where_to_look(diagnosis: Diagnosis, answer: Answer, off: Mapping[int, Entry], own: Own) -> str:
    """For an answer that no slip explains. `off` holds its wrong entries by position."""
    step, truth = answer.step, diagnosis.truth
    if step.choice is not None:
        return "Add up the probabilities in order, and take the first action whose running total is above u."
    which = ""
    if off and len(answer.positions) > 1:
        which = f"Check {listed((_entry_name(step, position) for position in off), most=4)}. "
    pairs = [(entry, truth.digits(step.id)[position]) for position, entry in off.items() if entry.rules.standard]
    if pairs and all(entry.too_coarse(true) for entry, true in pairs):
        return f"{which}It is rounded too far. Give at least 2 places."
    if pairs and all(entry.inexact_expression(true) for entry, true in pairs):
        return f"{which}It is close, but a fraction or an expression must be exact. Give its value as a decimal."
    searched = "No known slip gives this." if diagnosis.searched else "The working is too long to search for slips."
    unanswered = [used.id for used in truth.sources(step.id, truth.cut_by(own)) if used.id not in own]
    if not unanswered:
        return f"{which}{searched} Check the arithmetic in this step."
    return f"{which}{searched} To narrow it down, enter {listed(unanswered[-4:])}."

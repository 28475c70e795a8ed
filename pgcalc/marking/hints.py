"""What to tell a student about an answer."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import sympy

from pgcalc.errors import listed
from pgcalc.marking.attempt import Attempt
from pgcalc.marking.bounds import size
from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.formulas import is_given, rewritten
from pgcalc.marking.replay import UNDEFINED
from pgcalc.marking.route import Route
from pgcalc.marking.rules import Entry, Rules
from pgcalc.marking.screen import Variant
from pgcalc.working import arrays
from pgcalc.working.notation import Notation
from pgcalc.working.scalars import is_symbolic
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity, Term

_LONGEST_WORKING = 60
_PROGRAMS_OWN = ("advantage", "normalized", "ratio", "policy_loss", "value_loss", "entropy", "kl")


def _names(diagnosis: Diagnosis, variant: Variant) -> Iterator[str]:
    """Quantities that share a symbol, as π does at two times, are told apart by their ids or values."""
    formulas, about = diagnosis.route.formulas, variant.change.about if variant.change else ()
    in_view = {*about, *formulas.of(variant.steps[0]).quantities()} if about else set()
    for term in about:
        symbol = formulas.symbol(term)
        if all(other is term or formulas.symbol(other) != symbol for other in in_view):
            yield symbol
        else:
            yield term.id if isinstance(term, Step) else f"{symbol} = {Notation()(term.evaluate({}))}"


def _sentence(diagnosis: Diagnosis, variant: Variant) -> str:
    sentence = variant.slip.hint.format(*_names(diagnosis, variant))
    if not variant.only:
        return sentence
    where = listed((_entry_name(diagnosis.attempt.step, at) for at in variant.only), most=4)
    return f"{sentence.removesuffix('.')}, for {where} only."


def _in_their_numbers(diagnosis: Diagnosis, variant: Variant) -> str:
    """The line as they seem to have worked it, beside the line that the same numbers should give."""
    paper, replay = diagnosis.paper, diagnosis.replay
    if diagnosis.route.is_long or variant.only:
        return ""
    worked = replay.floats(replay.lines(diagnosis.attempt.step, paper, variant.formula), paper) or {}

    def theirs(node: Term) -> Term | None:
        if node in paper.whole:
            return Quantity("", "", paper.over(node, None, lambda written: written.value))
        if isinstance(node, Step) and node in worked and not any(map(is_symbolic, arrays.entries(node.value))):
            return Quantity("", "", arrays.each(lambda a: sympy.Rational(f"{a:.12g}"), worked[node]))
        return None

    n, at = Notation(), variant.steps[0]
    try:
        terms = (variant.formula(at), replay.formulas.of(at))
        wrong, right = (n.spell(rewritten(term, theirs).write, numbers=True).text for term in terms)
    except UNDEFINED:
        return ""
    if wrong == right or max(len(wrong), len(right)) > _LONGEST_WORKING:
        return ""
    where = "" if at is diagnosis.attempt.step else f" for {at.id}"
    return f" That is {wrong}{where}, where it should be {right}."


def slip_hints(diagnosis: Diagnosis, variants: Sequence[Variant]) -> list[str]:
    first, *others = (_sentence(diagnosis, variant) for variant in variants)
    if not variants[0].is_sure or (variants[0].change and others):
        first = f"Perhaps y{first[1:]}"
    return [first + _in_their_numbers(diagnosis, variants[0]), *(f"Or y{hint[1:]}" for hint in others)]


def doubt(diagnosis: Diagnosis, variants: Sequence[Variant]) -> str:
    names = listed((variant.slip.name for variant in variants), "or")
    return f"A slip would give the same digits ({names}), so more places are needed to be sure."


def below_the_standard(attempt: Attempt, rules: Rules) -> str:
    """For an answer that only a teacher's own standard fails."""
    if rules.places is None:
        return "It is close, but outside the tolerance."
    if any(entry.is_expression for entry in attempt.entries.values()):
        return f"Work it out as a decimal, to {rules.places} places."
    return f"It is close, but not right to {rules.places} places. Keep more places as you work."


def _entry_name(step: Step, position: int) -> str:
    shape = arrays.shape(step.value)
    row, column = divmod(position, shape[1] if len(shape) == 2 else 1)
    index = [step.labels[row] if step.labels else row + 1, column + 1][: len(shape)]
    return f"{step.symbol if step.kind in ('part', 'given') else step.id}[{','.join(map(str, index))}]"


def _is_close(entry: Entry, attempt: Attempt, at: int) -> bool:
    return entry.is_expression and entry.error(attempt.true[at]) <= size(attempt.true[at]) * Decimal("0.005")


def where_to_look(attempt: Attempt, route: Route) -> str:
    """For an answer that no slip explains."""
    step = attempt.step
    if step.choice is not None:
        return "Add up the probabilities in order, and take the first action whose running total is above u."
    if is_given(route.formulas.of(step)):
        return f"The question gives {attempt.answer.right(Notation())}."
    off = {at: entry for at, entry in attempt.entries.items() if not entry.fits(attempt.true[at])}
    which = ""
    if off and len(attempt.entries) > 1:
        which = f"Check {listed((_entry_name(step, at) for at in off), most=4)}. "
    if off and all(entry.too_coarse(attempt.true[at]) for at, entry in off.items()):
        return f"{which}It is rounded too far to show the answer. Give more places."
    if off and all(_is_close(entry, attempt, at) for at, entry in off.items()):
        return f"{which}It is close, but a fraction must be exact. Give its value as a decimal."
    searched = "No single slip explains it." if route.is_searched else "The working is too long to search for slips."
    unanswered = sorted(route.steps[1:], key=route.formulas.order.__getitem__)[-4:]
    if route.is_long:  # a program's, for which one row would show little
        kinds = dict.fromkeys(each.kind for each in reversed(route.steps[1:]) if each.kind in _PROGRAMS_OWN)
        if kinds:
            return f"{which}{searched} To narrow it down, give your {listed(kinds)} too."
    if not unanswered:
        return f"{which}{searched} Check the arithmetic in this step."
    return f"{which}{searched} To narrow it down, give your {listed(each.id for each in unanswered)} too."

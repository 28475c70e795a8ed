"""What students work out on the way, though no formula of the working holds it."""

from collections.abc import Iterator

from pgcalc.sheets.screening import floats
from pgcalc.working import arrays
from pgcalc.working.scalars import is_symbolic
from pgcalc.working.steps import Step
from pgcalc.working.terms import Exp, Ln, Product, Quantity, Quotient, Term
from pgcalc.working.vector_terms import Dot, Entry, Stack, Total

OPENED_STEPS = 500  # later steps are found only by name


def by_products(step: Step, steps: list[Step]) -> Iterator[tuple[str, Term]]:
    """Each with the kind that names it, if any does."""
    if any(map(is_symbolic, arrays.entries(step.value))) or len(arrays.entries(step.value)) > 100:
        return
    kind, role = step.kind.removesuffix("_new"), "_new" if step.kind.endswith("_new") else ""
    if isinstance(step.term, Quotient):
        yield "", 1 / step.term.parts[1]
    if kind == "preferences" and max(map(abs, floats(step.value))) < 100:
        yield from ((f"{name}{role}", term) for name, term in _exponentials(step))
    elif kind == "policy_loss":
        yield "objective", -step
    elif kind == "deviation":
        later = (each for each in steps[:OPENED_STEPS] if step in each.term.quantities())
        spreads = [used for each in later for used in each.term.quantities() if used.id.startswith("sigma")]
        yield from (("z", step / sigma) for sigma in spreads[:1])
    elif kind == "pi" and min(floats(step.value)) > 0:
        yield f"log_pi{role}", Ln(step)
        yield "", 1 - step
    elif kind == "theta_step" and isinstance(step.term, Product) and len(step.term.parts) > 2:
        yield "estimate", Product(*step.term.parts[1:])
    elif step.kind == "w_new":
        values = [
            each for each in steps[:OPENED_STEPS] if each.kind in ("V", "V_next") and each.place[1:3] == step.place[1:3]
        ]
        yield from (("V_new", Dot(step, each.term.parts[1])) for each in values if isinstance(each.term, Dot))
    if role and step.id == step.kind:
        yield from _over_all_steps(kind, step, steps)


def _exponentials(preferences: Step) -> Iterator[tuple[str, Term]]:
    if type(preferences.value) is not tuple:  # a sigmoid's
        yield "exp", (powers := Stack(Exp(-preferences), Exp(preferences)))
        yield "sum", 1 + powers
        return
    if preferences.kind != "preferences":
        yield from (("exp", Exp(preferences)), ("sum", Total(Exp(preferences))))
        return
    numbers = floats(preferences.value)
    shifted = preferences - Entry("max h", preferences, numbers.index(max(numbers)))
    yield "shifted", shifted
    for exponents in (preferences, shifted):
        yield "exp", Exp(exponents)
        yield "sum", Total(Exp(exponents))


def _over_all_steps(kind: str, last: Step, steps: list[Step]) -> Iterator[tuple[str, Term]]:
    """The whole change in something; and for θ the gradient estimate, as a mean and as a sum over the episodes."""
    first = next((each for each in steps if each.kind in (kind, last.kind)), last)
    if first.before is None:
        if first is not last and arrays.shape(first.value) == arrays.shape(last.value):
            yield f"{kind}_step", last - first
        return
    yield f"{kind}_step", (change := last - Quantity("", kind, first.before))
    used = (quantity for each in steps[:OPENED_STEPS] for quantity in each.term.quantities())
    if kind == "theta" and (alpha := next((each for each in used if each.id == "alpha" and each.value != 0), None)):
        yield "estimate", change / alpha
        yield "", max(each.place.episode or 1 for each in steps) * change / alpha

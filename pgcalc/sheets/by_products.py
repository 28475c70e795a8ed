"""What students work out on the way, though no formula of the working holds it."""

from collections.abc import Iterator
from itertools import islice

from pgcalc.methods.discrete import entropy
from pgcalc.methods.objectives import Clipped
from pgcalc.methods.signals import discounted_sum
from pgcalc.sheets.screening import floats
from pgcalc.working import arrays
from pgcalc.working.linear_systems import Solution
from pgcalc.working.notation import subscript
from pgcalc.working.scalars import is_symbolic
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Constant, Exp, Ln, Product, Quantity, Quotient, Series, Sum, Term, as_term
from pgcalc.working.vector_terms import Dot, Entry, Stack, Total

OPENED_STEPS = 500  # later steps are found only by name
_MOST_ROWS = 8
_SIDES = list(enumerate("₁₂"))
_MEANS = ("signal_mean", "gradient")


def by_products(step: Step, working: Working) -> Iterator[tuple[str, Term]]:
    """Each with the kind that names it, if any does."""
    if any(map(is_symbolic, arrays.entries(step.value))) or len(arrays.entries(step.value)) > 100:
        return
    steps = islice(working.steps.values(), OPENED_STEPS)
    kind, role = step.kind.removesuffix("_new"), "_new" if step.kind.endswith("_new") else ""
    if isinstance(step.term, Quotient):
        yield "", 1 / step.term.parts[1]
    if type(step.term) is Sum and len(step.term.parts) > 2:  # such as the rewards before a bootstrap
        yield "", Sum(*step.term.parts[:-1], negated=step.term.negated[:-1])
    yield from _terms_of_a_sum(step)
    if kind in ("preferences", "tempered") and max(map(abs, floats(step.value))) < 100:
        yield from ((f"{name}{role}", term) for name, term in _exponentials(step))
    elif kind == "policy_loss":
        yield "objective", step.term.parts[0]
    elif kind == "loss" and len(step.term.parts) > 1:
        yield "objective", -step
        for weighted in (each for each in step.term.parts[1:] if isinstance(each, Product)):
            name = f"{weighted.quantities()[-1].id}_term"
            yield from ((name, weighted), (name, -weighted), (name, -weighted.parts[-1]))
    elif kind == "surrogate":
        yield "sample_loss", -step
        yield from _clipping(*step.term.parts) if isinstance(step.term, Clipped) else ()
    elif kind == "return_total":
        yield "signal_mean", step / len(step.term.parts)
    elif kind in ("signal_variance", "gradient_variance"):
        *samples, mean = sorted(dict.fromkeys(step.term.quantities()), key=lambda each: each.id in _MEANS)
        yield from (("", mean**2), ("", squares := Sum(*(each**2 for each in samples))), ("", squares / len(samples)))
    elif kind == "entropy" and isinstance(step.term, Ln):  # a Gaussian's is also ½ ln(2πeσ²)
        yield from (("", 2 * step), ("2πeσ²", Exp(2 * step)), ("", Ln(step.term.parts[0].parts[0])))
    elif kind == "ratio" and min(floats(step.value)) > 0:
        yield "log_ratio", step.term.parts[0] if isinstance(step.term, Exp) else Ln(step)
        yield "", -Ln(step)
    elif isinstance(step.term, Solution) and not step.term.singular and len(step.term.independent) <= _MOST_ROWS:
        yield from _inverting(step.term.parts[0])
    elif kind in ("G", "advantage") and any(each.id == "lambda" for each in step.term.quantities()):
        yield from _n_step_estimates(step, working)
        yield from _by_way_of_advantages(step, working) if kind == "G" else ()
    elif kind == "deviation":
        later = (each for each in steps if step in each.term.quantities())
        spreads = [used for each in later for used in each.term.quantities() if used.id.startswith("sigma")]
        yield from (("z", step / sigma) for sigma in spreads[:1])
    elif kind == "pi" and min(floats(step.value)) > 0:
        yield f"log_pi{role}", Ln(step)
        yield "", 1 - step
    elif kind == "old_pi" and type(step.value) is tuple:
        yield "old_entropy", entropy(step).term
    elif kind == "theta_step" and isinstance(step.term, Product) and len(step.term.parts) > 2:
        yield "estimate", Product(*step.term.parts[1:])
    elif step.kind == "w_new":
        values = [each for each in steps if each.kind in ("V", "V_next") and each.place[1:3] == step.place[1:3]]
        yield from (("V_new", Dot(step, each.term.parts[1])) for each in values if isinstance(each.term, Dot))
    if kind == "advantage" and (value := working.steps.get(step.place.id("V"))):
        yield "value_target", step + value
    if role and step.id == step.kind:
        yield from _over_all_steps(kind, step, list(working.steps.values()))


def _terms_of_a_sum(step: Step) -> Iterator[tuple[str, Term]]:
    """As a list, such as each action's π ln π."""
    for term in (step.term, *getattr(step.term, "parts", ())):
        if isinstance(term, Series) and type(step.value) is not tuple and 1 < len(term.parts) <= _MOST_ROWS:
            yield "terms", Stack(*term.parts)
            if step.kind == "entropy":
                yield "terms", -Stack(*term.parts)


def _clipping(ratio: Term, signal: Term, epsilon: Term) -> Iterator[tuple[str, Term]]:
    # The minimum with a signal of 1 caps a ratio from above, and with -1 from below.
    clipped = -Clipped(Clipped(ratio, as_term(1), epsilon), as_term(-1), epsilon)
    yield from (("clipped_ratio", clipped), ("unclipped", ratio * signal), ("clipped", clipped * signal))
    yield from (("unclipped_loss", -(ratio * signal)), ("clipped_loss", -(clipped * signal)))
    yield "", Stack(1 - epsilon, 1 + epsilon)


def inverse(matrix: Term) -> Term:
    """Of a symmetric matrix."""
    size = len(matrix.evaluate({}))
    return Stack(*(Solution(matrix, Constant(arrays.one_hot(row, size))) for row in range(size)))


def _inverting(fisher: Term) -> Iterator[tuple[str, Term]]:
    yield "inverse", inverse(fisher)
    if len(fisher.evaluate({})) == 2:
        a, b, c, d = (Entry(f"F{i}{j}", Entry("F", fisher, row), at) for row, i in _SIDES for at, j in _SIDES)
        yield "determinant", a * d - b * c
        yield "", Stack(Stack(d, -b), Stack(-c, a))


def _n_step_estimates(step: Step, working: Working) -> Iterator[tuple[str, Term]]:
    """The estimates that a λ-return or GAE is an average of, and their weights."""
    run = [step]
    for each in islice(run, _MOST_ROWS):  # it grows by the next time step, until the episode ends
        run += (later for later in each.term.quantities() if isinstance(later, Step) and later.kind == step.kind)
    rates = {each.id: each for each in step.term.quantities()}
    gamma, trace = rates.get("gamma"), rates["lambda"]
    if gamma is None or len(run) > _MOST_ROWS:
        return
    weights = Stack(*((1 - trace) * trace**n for n in range(len(run) - 1)), trace ** (len(run) - 1))
    yield "weights", weights
    firsts = [each.term.quantities()[0] for each in run]  # each reward, or each δ
    if step.kind == "G":
        values = [working.steps.get(each.place.id("V_next")) for each in run]
        returns = Stack(*(discounted_sum(firsts[:n], gamma, value) for n, value in enumerate(values, 1)))
        yield from (("n_step_return", returns), ("terms", weights * returns))
    else:
        yield "n_step_advantage", Stack(*(discounted_sum(firsts[: n + 1], gamma) for n in range(len(run))))
        yield "terms", Stack(*((gamma * trace) ** n * delta for n, delta in enumerate(firsts)))


def _by_way_of_advantages(target: Step, working: Working) -> Iterator[tuple[str, Term]]:
    """A λ-return is V plus GAE."""
    values, t = working.givens.get("values"), target.place.t
    if type(values) is tuple and t is not None and not target.place.episode:
        reward, gamma, *_ = target.term.quantities()
        value = Quantity("values", f"V(S{subscript(t)})", values[t])
        yield "delta", discounted_sum([reward], gamma, working.steps.get(target.place.id("V_next"))) - value
        yield "advantage", target - value


def _exponentials(preferences: Step) -> Iterator[tuple[str, Term]]:
    if type(preferences.value) is not tuple:  # a sigmoid's
        yield "exp", (powers := Stack(Exp(-preferences), Exp(preferences)))
        yield "sum", 1 + powers
        return
    numbers = floats(preferences.value)
    shifted = preferences - Entry("max h", preferences, numbers.index(max(numbers)))
    yield "shifted", shifted
    for exponents in [preferences] if preferences.kind.endswith("_new") else [preferences, shifted]:
        yield from (("exp", Exp(exponents)), ("sum", total := Total(Exp(exponents))), ("", Ln(total)))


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

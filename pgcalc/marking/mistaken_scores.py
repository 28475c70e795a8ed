"""How each named slip in a policy or its score changes the formula."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy

from pgcalc.marking.formulas import (
    Formulas,
    filled,
    find,
    is_difference,
    is_given,
    is_step,
    replaced,
    rewritten,
    walk,
    with_parts,
)
from pgcalc.marking.mistaken import without
from pgcalc.working import arrays
from pgcalc.working.functions import Applied
from pgcalc.working.scalars import ONE
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Function, Ln, Power, Product, Sqrt, Term
from pgcalc.working.vector_terms import Dot, Entry, Mean, Softmax

if TYPE_CHECKING:
    from pgcalc.marking.slips import Edit


def divided_by(divisor: Callable[[Term, Term], Term]) -> "Edit":
    """A Gaussian's factor with another divisor, made from σ and σ²."""

    def edit(formulas: Formulas, step: Step, term: Term) -> Term:
        deviation, variance = term.parts
        return deviation / divisor(variance.parts[0] if isinstance(variance, Power) else Sqrt(variance), variance)

    return edit


def transposed(formulas: Formulas, step: Step, term: Term) -> Term | None:
    size = arrays.shape(term.parts[0].evaluate({})) if isinstance(term, Dot) else ()
    if len(size) != 2 or size[0] != size[1]:
        return None
    return Mean(term.parts[1], term.parts[0])  # the rows weighted by x, which is x times each column


def variance_squared(formulas: Formulas, step: Step, term: Term) -> Term:
    return rewritten(term, lambda node: node**2 if is_given(node, "variance") else None)


def reversed_difference(formulas: Formulas, step: Step, term: Term) -> Term:
    return with_parts(term, *reversed(term.parts))


def _weights(term: Term) -> Term | None:
    """The 1ₐ - π of a discrete policy's score."""
    return find(term, lambda node: is_difference(node) and is_given(node.parts[0], "action"))


def weighted(weight: Callable[[Term, Term], Term]) -> "Edit":
    """A softmax's score with something else for 1ₐ - π."""

    def edit(formulas: Formulas, step: Step, term: Term) -> Term | None:
        if (weights := _weights(term)) and is_step(weights.parts[1], "pi"):
            return replaced(term, weights, weight(*weights.parts))
        mean = find(term, lambda node: is_difference(node) and isinstance(node.parts[1], Mean))
        if mean and isinstance(own := mean.parts[0], Entry):
            return replaced(term, mean, weight(Constant(ONE), Entry("π", mean.parts[1].parts[0], own.index)) * own)
        return None

    return edit


def single_chance_used(formulas: Formulas, step: Step, term: Term) -> Term | None:
    """π for 1 - π where one probability stands for the policy: a sigmoid's, or the taken action's own."""
    if (weights := _weights(term)) and isinstance(weights.parts[1], Entry):
        return replaced(term, weights, weights.parts[0] + weights.parts[1] - 1)
    rest = find(term, lambda node: is_difference(node) and isinstance(node.parts[0], Constant))
    return rest and replaced(term, rest, rest.parts[1])


def chance_taken(formulas: Formulas, term: Term) -> tuple[Term, Term] | None:
    """The part of a score that multiplies x, and π(a|s)."""
    if isinstance(factor := find(term, lambda node: is_step(node, "factor")), Step):
        deviation, variance = formulas.of(factor).parts
        return factor, Exp(-(deviation**2 / (2 * variance))) / Sqrt(Constant(2 * sympy.pi) * variance)
    weights = find(term, lambda node: is_difference(node) and is_step(node.parts[1], "pi"))
    if weights is None:
        return None
    return weights, Dot(*weights.parts) if is_given(weights.parts[0]) else weights.parts[1]


def log_pi_times_features(formulas: Formulas, step: Step, term: Term) -> Term | None:
    found = chance_taken(formulas, term)
    return found and replaced(term, found[0], Ln(found[1]) * filled(ONE, found[0].evaluate({})))


def log_pi_alone(formulas: Formulas, step: Step, term: Term) -> Term | None:
    found = chance_taken(formulas, term)
    return found and Ln(found[1]) * filled(ONE, step.value)


def softmax_score(form: int, formulas: Formulas, step: Step, term: Term) -> Term | None:
    """(1 - π)x with the density for π; or x - π, or (1 - πᵀx)x, with a softmax of θ for π."""
    found, mean = chance_taken(formulas, term), formulas.beside(step, "mu")
    if not found or not is_step(found[0], "factor"):
        return None
    if form == 0:
        return replaced(term, found[0], 1 - found[1])
    if not mean or not isinstance(dot := formulas.of(mean), Dot) or type(mean.value) is tuple:
        return None
    pi, x = formulas.node(Softmax(dot.parts[0])), dot.parts[1]
    return x - pi if form == 1 else (1 - Dot(pi, x)) * x


def _is_feature(term: Term) -> bool:
    return isinstance(term, Entry) and is_given(term.parts[0], "x", "next-x")


def _is_outer_slope(step: Step, term: Term) -> bool:
    """Whether part of a partial derivative holds a function of the parameter that it is taken in."""

    def is_parameter(node: Term) -> bool:
        return isinstance(node, Entry) and not _is_feature(node) and step.kind.endswith(str(node.index + 1))

    functions = (node for node in walk(term) if isinstance(node, Applied | Function))
    return step.kind.startswith("partial_") and any(find(function, is_parameter) for function in functions)


def without_outer_slope(formulas: Formulas, step: Step, term: Term) -> Term | None:
    def is_slope(factor: Term) -> bool:
        return not isinstance(factor, Product) and _is_outer_slope(step, factor)

    return without(term, is_slope) if _is_outer_slope(step, term) else None


def without_inner_slope(formulas: Formulas, step: Step, term: Term) -> Term | None:
    def rule(node: Term) -> Term | None:
        return node if isinstance(node, Applied | Function) else Constant(ONE) if _is_feature(node) else None

    return rewritten(term, rule) if _is_outer_slope(step, term) else None

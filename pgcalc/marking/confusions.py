"""A formula taken for a neighbouring one from the same course."""

from collections.abc import Iterator

from pgcalc.marking.changes import COMMON, USUAL, Changes, Kind, instead
from pgcalc.marking.formulas import is_difference, is_given, is_step
from pgcalc.marking.scene import Scene
from pgcalc.methods.gaussian import log_sigma_slope
from pgcalc.working.terms import Exp, Ln, Product, Quotient, Sum, Term


def confusions(scene: Scene, node: Term) -> Changes:
    for role, slope in enumerate(_slopes(scene, node)):
        yield instead(Kind.OPERATION, COMMON, node, slope, ("slope", role))
    for role, other in enumerate([*_means(scene, node), *_advantages(scene, node)]):
        yield instead(Kind.OPERATION, USUAL, node, other, ("other", role))


def _slopes(scene: Scene, node: Term) -> Iterator[Term]:
    """For the part of a score that multiplies x."""
    if scene.step.kind == "factor" and isinstance(node, Quotient) and node is scene.opened(scene.step):
        deviation, variance = node.parts
        exponent = deviation**2 / (2 * variance)
        yield from (-exponent, exponent, log_sigma_slope(deviation, variance))
    elif is_difference(node) and is_step(node.parts[1], "pi") and scene.shape(node):
        taken, pi = node.parts
        yield from (pi, taken * Ln(pi), taken / pi, (2 * taken - 1) * (1 - pi), (2 * taken - 1) * pi)


def _means(scene: Scene, node: Term) -> Iterator[Term]:
    """For θᵀx: the action taken as a feature, and the exponential that belongs to σ."""
    if scene.step.kind == "mu" and node is scene.opened(scene.step):
        yield from (node * action for action in scene.nearby.values() if is_given(action, "action"))
        yield Exp(node)


def _advantages(scene: Scene, node: Term) -> Iterator[Term]:
    """For G - b: a TD error on the baseline, the baseline taken off each reward, and the mean return for it."""
    if not (is_difference(node) and is_step(node.parts[0], "G") and is_given(node.parts[1], "baseline")):
        return
    total, baseline = node.parts
    match scene.opened(total):
        case Sum(parts=(reward, Product(parts=(gamma, later)))):
            yield reward + gamma * baseline - baseline
            yield reward - baseline + gamma * (later - baseline)
            yield total - (total + later) / 2

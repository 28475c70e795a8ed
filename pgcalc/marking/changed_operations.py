"""Changes to how one part of a formula is worked out from its operands."""

from collections.abc import Callable
from operator import add, mul, sub, truediv

import sympy

from pgcalc.marking.changed_values import points_moved
from pgcalc.marking.changes import COMMON, ODD, RARE, SHORT, USUAL, Change, Changes, Kind, instead
from pgcalc.marking.formulas import filled, is_given, replaced, walk, with_parts
from pgcalc.marking.scene import Scene, family
from pgcalc.methods.objectives import Clipped
from pgcalc.working.terms import Exp, Function, Ln, Power, Product, Quotient, Sqrt, Sum, Term, as_term
from pgcalc.working.vector_terms import Dot, Entry, Mean, Outer, Stack, Total

_OPERATORS: dict[str, Callable[[Term, Term], Term]] = {"+": add, "-": sub, "×": mul, "/": truediv}
_USUAL_SWAPS = {
    "×/": "You divided by {1}, which multiplies.",
    "/×": "You multiplied by {1}, which divides.",
    "×+": "You added {0} and {1}, which multiply.",
}


def _is_binary(node: Term) -> bool:
    return isinstance(node, Sum | Product | Quotient) and len(node.parts) == 2


def of_operation(scene: Scene, node: Term) -> Changes:
    match node:
        case Sum():
            yield from _of_sum(scene, node) if len(node.parts) <= SHORT else ()
        case Product() | Quotient():
            yield from _of_product(scene, node)
        case Power():
            yield from _of_power(node)
        case Function():
            yield from _of_function(node)
        case Dot():
            yield from _of_dot(scene, node)
        case Total():
            yield from _of_total(node)
        case Mean(parts=(chances, outcomes)):
            even = filled(sympy.Rational(1, scene.shape(chances)[0]), scene.replay.roughly(chances))
            yield Change(Kind.FACTOR, USUAL, "You averaged {1} without {0}.", node.parts, Mean(even, outcomes))
        case Entry(parts=(array,)):
            for index in range(min(scene.shape(array)[0], SHORT)):
                other, shift = Entry(node.symbol, array, index), index - node.index
                yield Change(Kind.QUANTITY, COMMON, "You took the wrong entry of {0}.", node.parts, other, shift)
        case Clipped(parts=(ratio, signal, epsilon)):
            yield Change(Kind.OPERATION, COMMON, "You left out the clip.", (), ratio * signal)
            for role, (end, weight) in enumerate([(1 + epsilon, COMMON), (1 - epsilon, COMMON), (epsilon, ODD)]):
                yield Change(Kind.OPERATION, weight, "You took {1} for {0}.", (ratio, end), end * signal, role)
        case Stack() | Outer():
            pass
        case _:  # a tanh, say
            for at, part in enumerate(node.parts):
                if scene.shape(part) == scene.shape(node):
                    yield instead(Kind.OPERATION, USUAL, node, part, at)
    if _is_binary(node):
        yield from _operator_changed(scene, node)
    if _is_binary(node) or isinstance(node, Power | Function | Outer):
        yield from _brackets_moved(scene, node)


def _operator_changed(scene: Scene, node: Term) -> Changes:
    left, right = node.parts
    own = "+-" if isinstance(node, Sum) else "×" if isinstance(node, Product) else "/"
    for sign, operate in _OPERATORS.items():
        if own + sign in _USUAL_SWAPS and not scene.shape(right):
            yield Change(Kind.OPERATION, USUAL, _USUAL_SWAPS[own + sign], node.parts, operate(left, right))
        elif sign not in own:
            yield instead(Kind.OPERATION, ODD, node, operate(left, right), sign)
    if not isinstance(node, Sum):
        yield instead(Kind.OPERATION, USUAL if own == "/" else ODD, node, right / left, "turned")
    if own == "/" and not scene.shape(node):
        yield instead(Kind.OPERATION, ODD, node, Ln(left) / Ln(right), "logarithms")
        yield instead(Kind.OPERATION, ODD, node, Exp(left - right), "as logarithms")
    if own == "/" and isinstance(right, Power):
        yield instead(Kind.OPERATION, RARE, node, left * right.parts[0], "base")


def _brackets_moved(scene: Scene, node: Term) -> Changes:
    """An operation is applied to one operand of the operation inside it, and not to the whole."""
    for at, part in enumerate(node.parts[:1] if isinstance(node, Outer) else node.parts):
        inner = scene.opened(part)
        if not _is_binary(inner) or isinstance(node, Sum) == isinstance(inner, Sum):
            continue
        weight = USUAL if isinstance(inner, Sum) and part not in scene.written else ODD
        for place, term in enumerate(inner.parts):
            moved = with_parts(node, *node.parts[:at], term, *node.parts[at + 1 :])
            new = with_parts(inner, *inner.parts[:place], moved, *inner.parts[place + 1 :])
            if isinstance(node, Product | Quotient | Outer) and (at == 0 or isinstance(node, Product)):
                about = node.parts[1 - at], term
                yield Change(Kind.BRACKET, weight, "You applied {0} to {1} alone.", about, new, (at, place))
            else:
                yield instead(Kind.BRACKET, weight, replaced(node, part, inner), new, (at, place))


def _of_sum(scene: Scene, node: Sum) -> Changes:
    terms = list(zip(node.parts, node.negated, strict=True))

    def rebuilt(at: int, *others: tuple[Term, bool]) -> Term:
        parts, negated = zip(*terms[:at], *others, *terms[at + 1 :], strict=True)
        return Sum(*parts, negated=negated)

    for at, (part, negated) in enumerate(terms):
        sentence = "You added {0}, which is subtracted." if negated else "You subtracted {0}, which is added."
        yield Change(Kind.SIGN, COMMON if at else ODD, sentence, (part,), rebuilt(at, (part, not negated)), at)
        if any(scene.shape(other) == scene.shape(node) for other in node.parts[:at] + node.parts[at + 1 :]):
            yield Change(Kind.TERM, COMMON, "You left out {0}.", (part,), rebuilt(at), at)
    # The givens that multiply some term, here or in the step that the term comes from.
    parts = [scene.inlined(part) for part in node.parts]
    products = (each for part in parts for each in walk(part) if isinstance(each, Product))
    factors = {part: None for product in products for part in product.parts if is_given(part) and not scene.shape(part)}
    for role, factor in enumerate(list(factors)[:2]):
        bare = [replaced(part, factor, as_term(1)) for part in parts]
        whole = factor * with_parts(node, *bare)
        yield Change(Kind.BRACKET, USUAL, "You applied {0} to every term.", (factor,), whole, role)
        for at, (part, negated) in enumerate(terms):
            if bare[at] is parts[at]:
                about, spread = (part, factor), rebuilt(at, (factor * part, negated))
                yield Change(Kind.BRACKET, USUAL, "You multiplied {0} by {1} as well.", about, spread, (at, role))
                moved = with_parts(node, *bare[:at], factor * part, *bare[at + 1 :])
                yield Change(Kind.BRACKET, COMMON, "You put {1} on {0} instead.", about, moved, (at, role))


def _of_product(scene: Scene, node: Term) -> Changes:
    left, right = node.parts
    for at, (part, other) in enumerate([(right, left), (left, right)][: 1 if isinstance(node, Quotient) else 2]):
        if scene.shape(other) == scene.shape(node):
            yield Change(Kind.FACTOR, COMMON, "You left out {0}.", (part,), other, at)


def _of_dot(scene: Scene, node: Term) -> Changes:
    left, right = node.parts
    size = scene.shape(right)[0]
    if size > SHORT:
        return
    if not scene.shape(node):
        terms = Product(*(Entry("", left * right, at) for at in range(size)))
        yield Change(Kind.OPERATION, ODD, _USUAL_SWAPS["×+"], node.parts, Total(left + right))
        yield Change(Kind.OPERATION, ODD, "You multiplied the terms of {0}, which are added.", (node,), terms)
        yield Change(Kind.OPERATION, USUAL, "You averaged the entries of {0}.", (left,), Total(left) / size)
        yield Change(Kind.OPERATION, ODD, "You averaged the terms of {0}.", (node,), node / size)
        return
    yield from _of_one_row(scene, node)
    if scene.shape(left) == (size, size):
        diagonal = Stack(*(Entry("", Entry("", left, at), at) for at in range(size)))
        yield Change(Kind.TERM, USUAL, "You used only the diagonal of {0}.", (left,), diagonal * right)


def _of_one_row(scene: Scene, node: Term) -> Changes:
    """One action's preference comes from another θ, or from another state."""
    rows = range(min(scene.shape(node)[0], SHORT + 1))
    for place, part in enumerate(node.parts if len(rows) <= SHORT else ()):
        for role, other in scene.nearby.items():
            if other is part or family(other) != family(part) or scene.shape(other) != scene.shape(part):
                continue
            for at in rows:
                new = Stack(*(Entry("", replaced(node, part, other) if row == at else node, row) for row in rows))
                sentence = f"You used {{1}} in place of {{0}} for entry {at + 1} of {{2}}."
                yield Change(Kind.QUANTITY, ODD, sentence, (part, other, scene.step), new, (place, role))


def _of_total(node: Total) -> Changes:
    (terms,) = node.parts
    yield instead(Kind.OPERATION, COMMON, node, 1 + terms)  # as a sigmoid has
    if isinstance(terms, Function):
        yield instead(Kind.BRACKET, USUAL, node, with_parts(terms, Total(*terms.parts)))


def _of_power(node: Power) -> Changes:
    (base,), exponent = node.parts, node.exponent
    for other in (exponent - 1, exponent + 1):
        yield instead(Kind.POWER, USUAL, node, base**other, other - exponent)
    if exponent > 1:
        yield Change(Kind.POWER, USUAL, "You took {0} as {1}.", (node, exponent * base), exponent * base)
    if exponent == 2:
        yield Change(Kind.POWER, USUAL, "You squared {0} again.", (node,), node**2)
        yield Change(Kind.POWER, USUAL, "You took the root of {0}, which is squared.", (base,), Sqrt(base))
        yield from points_moved(node)


def _of_function(node: Function) -> Changes:
    (argument,) = node.parts
    yield instead(Kind.OPERATION, COMMON, node, argument)
    for base, weight in ((10, COMMON), (2, ODD)) if isinstance(node, Exp | Ln) else ():
        scale = Ln(as_term(base))
        new = Exp(scale * argument) if isinstance(node, Exp) else node / scale
        yield Change(Kind.OPERATION, weight, f"You worked {{0}} to base {base}, not e.", (node,), new)

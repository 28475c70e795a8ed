"""Slips that nobody listed: every single edit of a step's formula, each with a sentence that says what it is."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple, TypeAlias

import sympy

from pgcalc.marking.formulas import Formulas, is_given, operands, replaced, rewritten, walk, with_parts
from pgcalc.marking.replay import Replay
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.scalars import ONE, ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Function, Ln, Power, Product, Quantity, Quotient, Sqrt, Sum, Term
from pgcalc.working.vector_terms import Dot, Entry, Mean, Outer, Stack

# Likeliest first.
SEARCHED = (
    "sign-flipped", "term-dropped", "factor-dropped", "wrong-power", "wrong-quantity", "bracket-moved",
    "wrong-operation", "rearranged", "decimal-point",
)  # fmt: skip
_SHORT = 6  # sums and vectors longer than this are not edited term by term


class Change(NamedTuple):
    name: str
    # What was done, with {0}, {1}, … for the terms that it names.
    sentence: str
    about: tuple[Term, ...]
    new: Term
    role: object = None  # with the sentence, tells this change from the others at one node, alike at every time step


Changes: TypeAlias = Iterator[Change]


class Editor:
    """The single edits of one step's formula."""

    def __init__(self, replay: Replay, step: Step) -> None:
        self.formulas: Formulas = replay.formulas
        self.step, self.formula = step, replay.formulas.of(step)
        self.shape: Callable[[Term], tuple[int, ...]] = lambda node: arrays.shape(replay.roughly(node))

    def changes(self, written: Container[Term]) -> Iterator[tuple[str, Change]]:
        """Each with a key that the same edit has at every like step. What is on the paper is not looked into."""
        nodes = list(dict.fromkeys(walk(self.formula, written)))
        for place, node in enumerate(nodes):
            found = self._of_quantity(node) if node in written or not operands(node) else self._of_operation(node)
            for change in found:
                key = f"{self.step.kind} {place} {change.sentence} {change.role}"
                yield key, change._replace(new=replaced(self.formula, node, change.new))
        leaves = [node for node in nodes if isinstance(node, Quantity)][:_SHORT]
        for place, one in enumerate(leaves):
            for gap, other in enumerate(leaves[:place]):
                if self.shape(one) == self.shape(other):
                    exchanged: dict[Term, Term] = {one: other, other: one}
                    new = rewritten(self.formula, exchanged.get)
                    change = Change("wrong-quantity", "You exchanged {0} and {1}.", (other, one), new)
                    yield f"{self.step.kind} {place} {gap}", change

    def _of_operation(self, node: Term) -> Changes:
        if isinstance(node, Sum) and len(node.parts) <= _SHORT:
            yield from self._of_sum(node)
        elif isinstance(node, Product | Quotient):
            yield from self._of_product(node)
        elif isinstance(node, Power):
            yield from _of_power(node)
        elif isinstance(node, Function):
            yield from _of_function(node)
        elif isinstance(node, Dot | Mean | Outer):
            yield from self._of_vectors(node)
        elif isinstance(node, Entry):
            for index in range(min(self.shape(node.parts[0])[0], _SHORT)):
                other = Entry(node.symbol, node.parts[0], index)
                yield Change(
                    "wrong-quantity", "You took the wrong entry of {0}.", node.parts, other, index - node.index
                )

    def _of_sum(self, node: Sum) -> Changes:
        terms = list(zip(node.parts, node.negated, strict=True))

        def rebuilt(at: int, *others: tuple[Term, bool]) -> Term:
            parts, negated = zip(*terms[:at], *others, *terms[at + 1 :], strict=True)
            return Sum(*parts, negated=negated)

        if any(node.negated[1:]):
            yield Change("sign-flipped", "You took {0} the wrong way round.", (node,), -node)
        for at, (part, negated) in enumerate(terms):
            sentence = "You added {0}, which is subtracted." if negated else "You subtracted {0}, which is added."
            yield Change("sign-flipped", sentence, (part,), rebuilt(at, (part, not negated)), at)
            if any(self.shape(other) == self.shape(node) for other in node.parts[:at] + node.parts[at + 1 :]):
                yield Change("term-dropped", "You left out {0}.", (part,), rebuilt(at), at)
            for role, factor in enumerate(self._factors_in(node)):
                sentence = "You multiplied {0} by {1} as well."
                yield Change(
                    "bracket-moved", sentence, (part, factor), rebuilt(at, (factor * part, negated)), (at, role)
                )
        if len(terms) == 2 and not self.shape(node):
            yield Change("wrong-operation", "You multiplied {0} by {1}.", node.parts, Product(*node.parts))

    def _factors_in(self, node: Sum) -> list[Term]:
        """The givens that multiply some term of a sum, here or in the step that the term comes from."""
        terms = [self.formulas.of(part) if isinstance(part, Step) else part for part in node.parts]
        products = [inner for term in terms for inner in walk(term) if isinstance(inner, Product)]
        factors = [part for product in products for part in product.parts if is_given(part) and not self.shape(part)]
        return list(dict.fromkeys(factors))[:2]

    def _of_product(self, node: Term) -> Changes:
        left, right = node.parts
        yield Change("sign-flipped", "You changed the sign of {0}.", (node,), -node)
        for at, (part, other) in enumerate([(right, left), (left, right)][: 1 if isinstance(node, Quotient) else 2]):
            if self.shape(other) == self.shape(node):
                yield Change("factor-dropped", "You left out {0}.", (part,), other, at)
            if isinstance(node, Product) and not self.shape(part):
                yield Change("wrong-operation", "You divided by {0}, which multiplies.", (part,), other / part, at)
                yield Change("wrong-power", "You multiplied by {0} twice.", (part,), part * node, at)
            inner = self.formulas.of(other) if isinstance(other, Step) else other
            if isinstance(inner, Sum) and len(inner.parts) == 2 and self.shape(part) in ((), self.shape(other)):
                for term in inner.parts:
                    new = replaced(inner, term, replaced(node, other, term))
                    role = at, inner.parts.index(term)
                    yield Change("bracket-moved", "You applied {0} to {1} alone.", (part, term), new, role)
        if isinstance(node, Quotient):
            yield Change("wrong-operation", "You multiplied by {0}, which divides.", (right,), left * right)
            yield Change("wrong-operation", "You turned {0} upside down.", (node,), right / left)
        elif self.shape(left) == self.shape(right):
            yield Change("wrong-operation", "You added {0} and {1}, which multiply.", node.parts, left + right)

    def _of_vectors(self, node: Term) -> Changes:
        """The second operand holds the features, or the outcomes."""
        weights, features = node.parts
        size = self.shape(features)
        if isinstance(node, Mean):
            even = Constant((sympy.Rational(1, size[0]),) * size[0])
            yield Change(
                "factor-dropped", "You averaged {1} without {0}.", node.parts, with_parts(node, even, features)
            )
        if len(size) != 1 or size[0] > _SHORT:
            return
        ones = Constant((ONE,) * size[0])
        yield Change("factor-dropped", "You left out {0}.", (features,), with_parts(node, weights, ones))
        for at in range(size[0] if size[0] > 1 else 0):
            for name, what, number in (
                ("term-dropped", "left out", ZERO),
                ("sign-flipped", "changed the sign of", -ONE),
            ):
                mask = Constant((*ones.value[:at], number, *ones.value[at + 1 :]))
                new = with_parts(node, weights, mask * features)
                yield Change(name, f"You {what} term {at + 1} of {{0}}.", (node,), new)

    def _of_quantity(self, node: Term) -> Changes:
        if isinstance(node, Constant):
            return
        size = self.shape(node)
        for role, other in self._nearby().items():
            if other is not node and self.shape(other) == size:
                yield Change("wrong-quantity", "You used {1} in place of {0}.", (node, other), other, role)
        yield Change("sign-flipped", "You changed the sign of {0}.", (node,), -node)
        if not size:
            for scale in (sympy.Integer(10), sympy.Rational(1, 10)):
                yield Change("decimal-point", "You moved the point in {0}.", (node,), Constant(scale) * node, scale)
        elif max(size) <= _SHORT:
            rows = [Entry("", node, at) for at in range(size[0])]
            what = "rows" if len(size) == 2 else "entries"
            yield Change("rearranged", f"You took the {what} of {{0}} in reverse.", (node,), Stack(*reversed(rows)))
            if len(size) == 2 and size[0] == size[1]:
                columns = Stack(*(Stack(*(Entry("", row, at) for row in rows)) for at in range(size[0])))
                yield Change("rearranged", "You read the columns of {0} as its rows.", (node,), columns)
        if size and isinstance(node, Quantity) and is_given(node) and (positive := _unsigned(node.value)) != node.value:
            yield Change(
                "sign-flipped", "You lost the minus signs in {0}.", (node,), Quantity("", node.symbol, positive)
            )

    def _nearby(self) -> dict[object, Term]:
        """What could be picked up by mistake: the givens and earlier steps of this time step and the two beside it."""
        formulas, (_, episode, t, _) = self.formulas, self.step.place
        found: dict[object, Term] = {}
        for later in (0,) if t is None else (0, -1, 1):
            for step in formulas.by_time.get((episode, None if t is None else t + later), ())[:40]:
                if formulas.order[step] < formulas.order.get(self.step, 0):
                    found[step.kind, later] = step
                givens = [node for node in walk(formulas.of(step)) if is_given(node)][:_SHORT]
                found |= {
                    (step.kind, later, at): given for at, given in enumerate(givens) if given not in found.values()
                }
        return found


def _unsigned(value: Value) -> Value:
    return arrays.each(lambda a: abs(a) if a.is_Rational else a, value)


def _of_power(node: Power) -> Changes:
    (base,), exponent = node.parts, node.exponent
    for other in (exponent - 1, exponent + 1):
        yield Change("wrong-power", "You used {1} in place of {0}.", (node, base**other), base**other, other - exponent)
    if exponent > 1:
        yield Change("wrong-power", "You took {0} as {1}.", (node, exponent * base), exponent * base)
    if exponent == 2:
        yield Change("wrong-power", "You took the root of {0}, which is squared.", (base,), Sqrt(base))
        for scale in (sympy.Integer(10), sympy.Rational(1, 10)):
            yield Change("decimal-point", "You moved the point in {0}.", (node,), Constant(scale) * node, scale)


def _of_function(node: Function) -> Changes:
    (argument,) = node.parts
    yield Change("wrong-operation", "You used {1} in place of {0}.", (node, argument), argument)
    for base in (10, 2):
        scale = Ln(Constant(sympy.Integer(base)))
        if isinstance(node, Exp | Ln):
            new = Exp(scale * argument) if isinstance(node, Exp) else node / scale
            yield Change("wrong-operation", f"You worked {{0}} to base {base}, not e.", (node,), new)

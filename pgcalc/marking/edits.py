"""Slips that nobody listed: every single edit of a step's formula, each with a sentence that says what it is."""

from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

import sympy

from pgcalc.marking.formulas import (
    filled,
    is_difference,
    is_given,
    is_step,
    operands,
    replaced,
    rewritten,
    walk,
    with_parts,
)
from pgcalc.marking.replay import Replay
from pgcalc.working import arrays
from pgcalc.working.scalars import ONE
from pgcalc.working.steps import Step
from pgcalc.working.terms import (
    Constant,
    Exp,
    Function,
    Ln,
    Power,
    Product,
    Quantity,
    Quotient,
    Sqrt,
    Sum,
    Term,
    as_term,
)
from pgcalc.working.vector_terms import Dot, Entry, Mean, Outer, Stack, Total

# Likeliest first.
SEARCHED = SIGN, TERM, FACTOR, POWER, ORDER, BRACKET, QUANTITY, OPERATION, POINT, EXTRA = (
    "sign-flipped", "term-dropped", "factor-dropped", "wrong-power", "rearranged", "bracket-moved",
    "wrong-quantity", "wrong-operation", "decimal-point", "extra-quantity",
)  # fmt: skip
_SHORT = 6  # sums and vectors longer than this are not edited term by term
_INSTEAD = "You used {1} in place of {0}."


class Change(NamedTuple):
    name: str
    sentence: str  # what was done, with {0} and {1} for the terms that it is about
    about: tuple[Term, ...]
    new: Term
    role: object = None  # tells apart changes with one sentence at one node, and is alike at every time step


Changes: TypeAlias = Iterator[Change]


class Editor:
    def __init__(self, replay: Replay, step: Step) -> None:
        self.replay, self.formulas = replay, replay.formulas
        self.step, self.formula = step, replay.formulas.of(step)

    def shape(self, node: Term) -> tuple[int, ...]:
        return arrays.shape(self.replay.roughly(node))

    def changes(self, written: Container[Term]) -> Iterator[tuple[str, Change]]:
        """Each with a key that the same edit has at every like step. What is on the paper is not looked into."""
        nodes = list(dict.fromkeys(walk(self.formula, written)))
        for place, node in enumerate(nodes[: 5 * _SHORT]):
            found = self._of_operation(node) if operands(node) and node not in written else self._of_quantity(node)
            for change in [*found, *self._of_signs(node), *(() if place else self._of_whole(node, nodes))]:
                key = f"{self.step.kind} {place} {change.sentence} {change.role}"
                yield key, change._replace(new=replaced(self.formula, node, change.new))

    @cached_property
    def _nearby(self) -> dict[object, Term]:
        """What could be picked up by mistake: the givens and earlier steps of this time step and the two beside it."""
        formulas, place = self.formulas, self.step.place
        roles: dict[Term, object] = {}
        for later in (0,) if place.t is None else (0, -1, 1):
            for step in formulas.by_time.get((place.episode, None if place.t is None else place.t + later), ())[:40]:
                if formulas.order[step] < formulas.order.get(self.step, 0):
                    roles[step] = step.kind, later
                for at, given in enumerate([node for node in walk(formulas.of(step)) if is_given(node)][:_SHORT]):
                    roles.setdefault(given, (step.kind, later, at))
        return {role: term for term, role in roles.items()}

    def _of_whole(self, node: Term, nodes: list[Term]) -> Changes:
        leaves = [each for each in nodes if isinstance(each, Quantity)][:_SHORT]
        for at, one in enumerate(leaves):
            for other in leaves[:at]:
                if self.shape(one) == self.shape(other):
                    exchanged: dict[Term, Term] = {one: other, other: one}
                    new = rewritten(node, exchanged.get)
                    yield Change(QUANTITY, "You exchanged {0} and {1}.", (other, one), new, (at, leaves.index(other)))
        if not operands(node) or self.step.before is not None:
            return
        yield from self._substitutes(node)
        extras = {role: each for role, each in self._nearby.items() if is_given(each) and not self.shape(each)}
        taken = [each.evaluate({}) for each in leaves if is_given(each, "action") and len(self.shape(each)) == 1]
        pi = self.formulas.beside(self.step, "pi")
        if taken and pi and pi.labels and ONE in taken[0]:  # by which ∇π and ∇ ln π differ
            extras["π"] = Entry("π(a|s)", pi, taken[0].index(ONE))
        for role, extra in {2: as_term(2), **extras}.items():
            yield Change(EXTRA, "You multiplied {0} by {1}.", (node, extra), extra * node, role)
            yield Change(EXTRA, "You divided {0} by {1}.", (node, extra), node / extra, role)
            if isinstance(extra, Quantity) and not self.shape(node):
                yield Change(EXTRA, "You added {1} to {0}.", (node, extra), node + extra, role)
                yield Change(EXTRA, "You subtracted {1} from {0}.", (node, extra), node - extra, role)

    def _substitutes(self, node: Term) -> Changes:
        size = self.shape(node)
        for role, other in self._nearby.items():
            if other is not node and self.shape(other) == size:
                yield Change(QUANTITY, _INSTEAD, (node, other), other, role)
            elif size and self.shape(other)[1:] == size and is_given(other):
                for at in range(min(self.shape(other)[0], _SHORT)):
                    sentence = f"You used row {at + 1} of {{1}} in place of {{0}}."
                    yield Change(QUANTITY, sentence, (node, other), Entry("", other, at), role)

    def _of_signs(self, node: Term) -> Changes:
        if not isinstance(node, Constant):
            what = "took {0} the wrong way round" if isinstance(node, Sum) and any(node.negated) else "negated {0}"
            yield Change(SIGN, f"You {what}.", (node,), -node)
        signs = arrays.each(lambda a: -ONE if a < 0 else ONE, self.replay.roughly(node))
        if len(set(arrays.entries(signs))) > 1 and isinstance(node, Quantity | Sum) and self.step.before is None:
            yield Change(SIGN, "You lost the minus signs in {0}.", (node,), Constant(signs) * node)

    def _of_quantity(self, node: Term) -> Changes:
        if isinstance(node, Constant):
            return
        size = self.shape(node)
        yield from self._substitutes(node)
        if is_step(node, "pi") or is_given(node, "gamma", "lambda"):
            yield Change(QUANTITY, _INSTEAD, (node, 1 - node), 1 - node)
        if not size:
            yield Change(POWER, "You squared {0}.", (node,), node**2)
            yield from _points_moved(node)
        elif max(size) <= _SHORT:
            yield from self._of_array(node)

    def _of_array(self, node: Term) -> Changes:
        rough = self.replay.roughly(node)
        rows = [Entry("", node, at) for at in range(len(rough))]
        yield Change(FACTOR, "You took each entry of {0} as 1.", (node,), filled(ONE, rough))
        yield Change(ORDER, "You took {0} in reverse order.", (node,), Stack(*reversed(rows)))
        if len(rows) > 1 and (is_given(node, "x", "next-x") or isinstance(node, Step)):
            yield from _of_rows(node, rows, "row" if arrays.is_matrix(rough) else "entry")
        entries = arrays.entries(rough)
        for at, entry in enumerate(entries if is_given(node) and len(entries) <= _SHORT else ()):
            if entry < 0 or (entry and is_given(node, "x", "next-x")):
                signs = arrays.shaped_like(rough, (-ONE if place == at else ONE for place in range(len(entries))))
                yield Change(SIGN, f"You changed the sign of entry {at + 1} of {{0}}.", (node,), Constant(signs) * node)

    def _of_operation(self, node: Term) -> Changes:
        if isinstance(node, Sum) and len(node.parts) <= _SHORT:
            yield from self._of_sum(node)
        elif isinstance(node, Product | Quotient):
            yield from self._of_product(node)
        elif isinstance(node, Power):
            yield from _of_power(node)
        elif isinstance(node, Function):
            yield from _of_function(node)
        elif isinstance(node, Mean):
            even = filled(sympy.Rational(1, self.shape(node.parts[0])[0]), self.replay.roughly(node.parts[0]))
            yield Change(FACTOR, "You averaged {1} without {0}.", node.parts, with_parts(node, even, node.parts[1]))
        elif isinstance(node, Total):
            yield Change(OPERATION, _INSTEAD, (node, 1 + node.parts[0]), 1 + node.parts[0])  # as a sigmoid has
        elif isinstance(node, Entry):
            for index in range(min(self.shape(node.parts[0])[0], _SHORT)):
                other = Entry(node.symbol, node.parts[0], index)
                yield Change(QUANTITY, "You took the wrong entry of {0}.", node.parts, other, index - node.index)
        elif isinstance(node, Dot | Outer):
            yield from self._of_vector_product(node)
        elif not isinstance(node, Stack | Sum):  # a tanh or a clip, say
            for at, part in enumerate(node.parts):
                if self.shape(part) == self.shape(node):
                    yield Change(OPERATION, _INSTEAD, (node, part), part, at)

    def _of_sum(self, node: Sum) -> Changes:
        terms = list(zip(node.parts, node.negated, strict=True))
        # The givens that multiply some term, here or in the step that the term comes from.
        inner = (each for part in node.parts for each in walk(self._opened(part)) if isinstance(each, Product))
        factors = {part: None for product in inner for part in product.parts if is_given(part) and not self.shape(part)}

        def rebuilt(at: int, *others: tuple[Term, bool]) -> Term:
            parts, negated = zip(*terms[:at], *others, *terms[at + 1 :], strict=True)
            return Sum(*parts, negated=negated)

        for at, (part, negated) in enumerate(terms):
            sentence = "You added {0}, which is subtracted." if negated else "You subtracted {0}, which is added."
            yield Change(SIGN, sentence, (part,), rebuilt(at, (part, not negated)), at)
            if any(self.shape(other) == self.shape(node) for other in node.parts[:at] + node.parts[at + 1 :]):
                yield Change(TERM, "You left out {0}.", (part,), rebuilt(at), at)
            for role, factor in enumerate(list(factors)[:2]):
                spread = rebuilt(at, (factor * part, negated))
                yield Change(BRACKET, "You multiplied {0} by {1} as well.", (part, factor), spread, (at, role))
                others = [(replaced(self._opened(each), factor, as_term(1)), minus) for each, minus in terms]
                others[at] = factor * others[at][0], negated
                moved = Sum(*(each for each, _ in others), negated=node.negated)
                yield Change(BRACKET, "You put {1} on {0} instead.", (part, factor), moved, (at, role))
        for role, factor in enumerate(list(factors)[:2]):
            whole = factor * with_parts(
                node, *(replaced(self._opened(each), factor, as_term(1)) for each in node.parts)
            )
            yield Change(BRACKET, "You applied {0} to every term.", (factor,), whole, role)
        if len(terms) == 2 and not self.shape(node):
            yield Change(OPERATION, "You multiplied {0} by {1}.", node.parts, Product(*node.parts))
            yield Change(OPERATION, "You divided {0} by {1}.", node.parts, Quotient(*node.parts))

    def _opened(self, node: Term) -> Term:
        """A step that is seldom written by itself, as a - μ and the change are, stands for its formula."""
        is_inline = isinstance(node, Step) and (not node.symbol or node.kind.endswith("_step"))
        return self.formulas.of(node) if isinstance(node, Step) and is_inline else node

    def _of_product(self, node: Term) -> Changes:
        left, right = node.parts
        for at, (part, other) in enumerate([(right, left), (left, right)][: 1 if isinstance(node, Quotient) else 2]):
            if self.shape(other) == self.shape(node):
                yield Change(FACTOR, "You left out {0}.", (part,), other, at)
            if isinstance(node, Product) and not self.shape(part):
                yield Change(OPERATION, "You divided by {0}, which multiplies.", (part,), other / part, at)
            inner = self._opened(other)
            if isinstance(inner, Sum) and len(inner.parts) == 2 and self.shape(part) in ((), self.shape(other)):
                for place, term in enumerate(inner.parts):
                    new = replaced(inner, term, replaced(node, other, term))
                    yield Change(BRACKET, "You applied {0} to {1} alone.", (part, term), new, (at, place))
        if isinstance(node, Quotient):
            yield Change(OPERATION, "You multiplied by {0}, which divides.", (right,), left * right)
            yield Change(OPERATION, "You turned {0} upside down.", (node,), right / left)
        elif self.shape(left) == self.shape(right):
            yield Change(OPERATION, "You added {0} and {1}, which multiply.", node.parts, left + right)

    def _of_vector_product(self, node: Term) -> Changes:
        left, right = node.parts
        if isinstance(node, Outer):
            for at, term in enumerate(left.parts if is_difference(left) else ()):
                factors = [right if part is term else filled(ONE, self.replay.roughly(right)) for part in left.parts]
                new = with_parts(left, *map(Outer, left.parts, factors))
                yield Change(BRACKET, "You applied {0} to {1} alone.", (right, term), new, at)
        elif not self.shape(node) and self.shape(left)[0] <= _SHORT:
            terms = [Entry("", left * right, at) for at in range(self.shape(left)[0])]
            yield Change(OPERATION, "You added {0} and {1}, which multiply.", node.parts, Total(left + right))
            yield Change(OPERATION, "You multiplied the terms of {0}, which are added.", (node,), Product(*terms))


def _of_rows(node: Term, rows: list[Entry], noun: str) -> Changes:
    for at, row in enumerate(rows):
        which = f"{noun} {at + 1} of {{0}}"
        yield Change(TERM, f"You left out {which}.", (node,), Stack(*rows[:at], 0 * row, *rows[at + 1 :]))
        yield Change(QUANTITY, f"You used {which} for every {noun}.", (node,), Stack(*[row] * len(rows)))
        if at and len(rows) > 2:
            yield Change(ORDER, f"You started from {which}.", (node,), Stack(*rows[at:], *rows[:at]))


def _points_moved(node: Term) -> Changes:
    for scale in (sympy.Integer(10), sympy.Rational(1, 10)):
        yield Change(POINT, "You moved the decimal point in {0}.", (node,), Constant(scale) * node, scale)


def _of_power(node: Power) -> Changes:
    (base,), exponent = node.parts, node.exponent
    for other in (exponent - 1, exponent + 1):
        yield Change(POWER, _INSTEAD, (node, base**other), base**other, other - exponent)
    if exponent > 1:
        yield Change(POWER, "You took {0} as {1}.", (node, exponent * base), exponent * base)
    if exponent == 2:
        yield Change(POWER, "You squared {0} again.", (node,), node**2)
        yield Change(POWER, "You took the root of {0}, which is squared.", (base,), Sqrt(base))
        yield from _points_moved(node)


def _of_function(node: Function) -> Changes:
    (argument,) = node.parts
    yield Change(OPERATION, _INSTEAD, (node, argument), argument)
    for base in (10, 2) if isinstance(node, Exp | Ln) else ():
        scale = Ln(as_term(base))
        new = Exp(scale * argument) if isinstance(node, Exp) else node / scale
        yield Change(OPERATION, f"You worked {{0}} to base {base}, not e.", (node,), new)

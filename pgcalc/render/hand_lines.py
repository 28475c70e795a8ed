"""A step as the lines that a person would write: σ² before the factor, the exponentials and their sum before π.

These lines are made from the finished formula, only to be shown. They have no ids, and --carry does not round them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from pgcalc.render.row_lines import by_rows, is_weight, rewritten
from pgcalc.working import arrays
from pgcalc.working.interval import BITS, START_BITS, NeedsPrecision
from pgcalc.working.notation import Ink, Notation, subscript
from pgcalc.working.precision import decimal, settle
from pgcalc.working.scalars import ONE, Diverged, is_symbolic
from pgcalc.working.steps import Place, Step, Working
from pgcalc.working.terms import Constant, Exp, Named, Power, Product, Quantity, Quotient, Series, Sum, Term, Typical
from pgcalc.working.vector_terms import Entry, Mean, Outer, Softmax, Stack

# With the largest preference outside these, the exponentials would be too long or too small to write down.
_LEAST_PREFERENCE, _MOST_PREFERENCE = -5, 12


class Part(Step):
    """A piece of a formula on a line of its own. It keeps enough figures to divide by."""

    __slots__ = ()

    def write(self, n: Notation) -> Ink:
        return n.operand(self.value, figures=n.digits) if n.numbers else super().write(n)


def _symbol(term: Term) -> str:
    return term.symbol if isinstance(term, Quantity | Named) else ""


def _logistic_power(term: Term) -> Term | None:
    """The e^(-h) of 1/(1 + e^(-h))."""
    match term:
        case Quotient(parts=(Constant(value=top), Sum(parts=(Constant(value=one), Exp() as power)) as bottom)):
            return power if top is ONE and one is ONE and not any(bottom.negated) else None
    return None


def with_whole_rule(step: Step) -> Step:
    """θ′ = θ + α G ∇ ln π in place of θ′ = θ + Δθ. The numbers put in are still those of Δθ."""
    match step.term:
        case Sum(parts=(old, Step(term=Product() as rule) as change), negated=(False, False)) if (
            step.before is not None
        ):
            whole = rewritten(step, Typical(old + rule, step.term))
            whole.carried = step.carried or change.carried
            return whole
    return step


class HandLines:
    """Expands steps in the order that they are shown, so that σ² is worked again only when σ has changed."""

    def __init__(self) -> None:
        self.parts: list[Step] = []
        self.powers: dict[tuple[str, int], Step] = {}
        self.why_shift = "Shifting every preference alike leaves π as it is."  # said once

    def __call__(self, step: Step) -> Sequence[Step]:
        if step.choice is not None:
            return [step]
        self.parts, known = [], dict(self.powers)
        try:
            rows = by_rows(with_whole_rule(step))
            lines = [rewritten(row, self.formula(row)) for row in rows]
        except (NeedsPrecision, Diverged):  # a piece whose digits cannot be proved is not shown
            self.powers = known
            return [step]
        return [*self.parts, *lines]

    def part(self, label: str, term: Term, symbol: str = "") -> Step:
        self.parts.append(Part("part", Place(), label, symbol, term, arrays.each(settle, term.evaluate({}))))
        return self.parts[-1]

    def formula(self, step: Step) -> Term:
        term = step.term
        if type(term) is Softmax:
            return self.softmax(term)
        if type(term) is Stack and len(term.parts) == 2 and step.kind.startswith("pi"):
            return self.sigmoid(term, step.symbol)
        return self.inside(term)

    def inside(self, term: Term) -> Term:
        """The term, with the pieces that deserve a line standing for their values."""
        if type(term) not in (Sum, Product, Quotient, Exp, Outer):
            return term
        changed = copy(term)
        if type(term) is Sum and [type(part) for part in term.parts] == [Entry, Mean]:
            changed.parts = (term.parts[0], self.part("Mean features", term.parts[1]))
        else:
            changed.parts = tuple([self.piece(part) for part in term.parts])
        return changed

    def piece(self, term: Term) -> Term:
        if is_weight(term):
            return self.part("Weight", term)
        if type(term) is Power and term.exponent > 1:
            base = term.parts[0]
            if _symbol(base) == "σ":
                return self.power("Variance" if term.exponent == 2 else "Power of σ", term)
            if isinstance(base, Step) and base.kind == "deviation":
                return self.power("Its square", term)
        return self.inside(term)

    def power(self, label: str, term: Power) -> Step:
        last = self.powers.get((label, term.exponent))
        if last is None or last.term.parts[0].evaluate({}) != term.parts[0].evaluate({}):
            last = self.powers[label, term.exponent] = self.part(label, term)
        return last

    def softmax(self, term: Term) -> Term:
        h, *weights = term.parts
        if any(map(is_symbolic, arrays.entries(h.evaluate({})))):
            return term
        if type(h) is Quotient:
            h = self.part("Scaled", h)
        largest = max(h.evaluate({}), key=decimal)
        if not _LEAST_PREFERENCE <= decimal(largest) <= _MOST_PREFERENCE:
            h = shifted = self.part("Shifted", h - Series("max", [Constant(largest)], h))
            shifted.note, self.why_shift = self.why_shift, ""
        typical: Term = Exp(h)
        entries: list[Term] = [Exp(Constant(preference)) for preference in h.evaluate({})]
        for weight in weights:
            typical = weight * typical
            entries = [Constant(w) * entry for w, entry in zip(weight.evaluate({}), entries, strict=True)]
        powers = self.part("Exponentials", Typical(typical, Stack(*entries)))
        addends = [Part("part", Place(), "", "", powers, power) for power in powers.value]
        return powers / self.part("Their sum", Series("Σ", addends, powers))

    def sigmoid(self, term: Term, symbol: str) -> Term:
        if not all(powers := list(map(_logistic_power, term.parts))) or not powers[0]:
            return term
        first = self.part("Sigmoid", 1 / (1 + self.part("Exponential", powers[0])), symbol + subscript(1))
        return Stack(first, 1 - first)


@contextmanager
def by_hand(working: Working) -> Iterator[HandLines]:
    """The pieces are worked out afresh, so they need the precision that the steps did."""
    precision = BITS.set(max(working.bits, START_BITS))
    try:
        yield HandLines()
    finally:
        BITS.reset(precision)

"""A working's formulas, opened out so that everything a student might write down is one node."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from functools import cache, cached_property
from typing import Any

from pgcalc.problem.numbers import Table
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import Notation
from pgcalc.working.scalars import Scalar
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Constant, Exp, Named, Product, Quantity, Quotient, Series, Sum, Term, Typical
from pgcalc.working.vector_terms import Softmax, Total

# Givens that hold many numbers under one id, which only their symbols tell apart.
_LISTS = ("episode", "rewards", "values")
_EXAM_STEPS = 80


@cache
def _slots(ancestry: tuple[type, ...]) -> list[str]:
    return [slot for base in ancestry for slot in getattr(base, "__slots__", ()) if slot != "parts"]


def _settings(term: Term) -> dict[str, Any]:
    return {slot: getattr(term, slot) for slot in _slots(type(term).__mro__)} | getattr(term, "__dict__", {})


def outline(term: Term) -> Hashable:
    """What an operation is, apart from its operands."""
    return type(term), *(repr(setting) for name, setting in _settings(term).items() if name != "symbol")


def with_parts(term: Term, *parts: Term) -> Term:
    """The same operation on other operands."""
    if parts == term.parts:
        return term
    copy = object.__new__(type(term))
    for name, setting in _settings(term).items():
        setattr(copy, name, setting)
    copy.parts = parts
    return copy


def operands(term: Term) -> tuple[Term, ...]:
    return () if isinstance(term, Quantity) else term.parts


def walk(term: Term, closed: Container[Term] = ()) -> Iterator[Term]:
    """A formula's nodes, outermost first, not looking inside those in `closed`."""
    yield term
    for part in () if term in closed else operands(term):
        yield from walk(part, closed)


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """With each outermost node for which the rule has something else replaced by that."""
    if (other := rule(term)) is not None:
        return other
    return with_parts(term, *[rewritten(part, rule) for part in term.parts]) if operands(term) else term


def replaced(term: Term, old: Term | None, new: Term) -> Term:
    return rewritten(term, lambda node: new if node is old else None)


def find(term: Term, test: Callable[[Term], bool]) -> Term | None:
    return next(filter(test, walk(term)), None)


def is_difference(term: Term) -> bool:
    return isinstance(term, Sum) and tuple(term.negated) == (False, True)


def filled(number: Scalar, like: Value) -> Term:
    return Constant(arrays.each(lambda _: number, like))


def is_given(term: Term, *ids: str) -> bool:
    return isinstance(term, Quantity) and not isinstance(term, Step) and (not ids or term.id in ids)


def is_step(term: Term, *kinds: str) -> bool:
    return isinstance(term, Step) and term.kind in kinds


class Formulas:
    """Like sub-terms are one node, so a value written for σ² holds wherever σ² is used."""

    def __init__(self, working: Working) -> None:
        self.working = working
        self._opened: dict[Term, Term] = {}
        self._nodes: dict[Hashable, Term] = {}
        self._symbols: dict[Term, str] = {}

    def of(self, step: Step) -> Term:
        return self.node(step.term)

    def node(self, term: Term) -> Term:
        if term not in self._opened:
            self._opened[term] = self._open(term)
        return self._opened[term]

    def _open(self, term: Term) -> Term:
        if isinstance(term, Step):
            return term if self.working.steps.get(term.id) is term else self.of(term)
        if isinstance(term, Quantity):
            return self._nodes.setdefault((term.id, term.value, term.symbol if term.id in _LISTS else ""), term)
        parts = [self.node(part) for part in term.parts]
        if isinstance(term, Named) and not isinstance(parts[0], Quantity):
            self._symbols[parts[0]] = term.symbol
        if isinstance(term, Named | Typical) or (isinstance(term, Product) and len(parts) == 1):
            return parts[0]
        if isinstance(term, Softmax):
            powers = self.node(Product(*parts[1:], Exp(parts[0])))
            return self.node(Quotient(powers, Total(powers)))
        if isinstance(term, Product) and len(parts) > 2:
            return self.node(Product(Product(*parts[:-1]), parts[-1]))
        term = Sum(*parts, negated=term.negated) if isinstance(term, Series) else with_parts(term, *parts)
        node = self._nodes.setdefault((outline(term), *parts), term)
        return self._opened.setdefault(node, node)

    def adopt(self, other: Working) -> None:
        """Lets another working's formulas be used here: its steps stand for ours, where we have them."""
        self._opened |= {step: self.working.steps.get(id, step) for id, step in other.steps.items()}

    def beside(self, step: Step, kind: str, later: int = 0) -> Step | None:
        """The step of another kind at the same time, or some time steps later."""
        t = step.place.t
        if t is None and later:
            return None
        return self.working.steps.get(step.place._replace(t=None if t is None else t + later).id(kind))

    @cached_property
    def by_time(self) -> dict[tuple[int | None, int | None], list[Step]]:
        found = defaultdict(list)
        for step in self.working.steps.values():
            found[step.place.episode, step.place.t].append(step)
        return dict(found)

    @cached_property
    def order(self) -> dict[Step, int]:
        return {step: place for place, step in enumerate(self.working.steps.values())}

    @cached_property
    def numbered(self) -> dict[Term, int]:
        """Every node of a working of exam size, in a fixed order; none of a longer one."""
        steps = self.working.steps.values() if len(self.working.steps) <= _EXAM_STEPS else ()
        nodes = dict.fromkeys(node for step in steps for node in (*walk(self.of(step)), step))
        return {node: place for place, node in enumerate(nodes)}

    @cached_property
    def most_states(self) -> int:
        """No table of this problem has more rows; lane keeping's has three."""
        givens = self.working.givens
        sizes = [len(value.names) for value in givens.values() if isinstance(value, Table)]
        return max(3, len(givens.get("states", ())), len(arrays.entries(givens.get("x"))), *sizes)

    def symbol(self, node: Term) -> str:
        return self._symbols.get(node) or Notation().spell(node.write).text

    def parts(self, step: Step) -> list[Step]:
        """The sub-terms and givens of a step's formula, innermost first, each as a step that can be answered."""
        formula, found = self.of(step), []
        for node in dict.fromkeys(reversed(list(walk(formula)))):
            if is_given(node) or (operands(node) and node is not formula):
                symbol, value = self.symbol(node), node.evaluate({})
                part = Step("given" if is_given(node) else "part", step.place, symbol, symbol, node, value)
                part.id = node.id if isinstance(node, Quantity) else step.id
                part.labels = step.labels if arrays.shape(value)[:1] == arrays.shape(step.value)[:1] else None
                found.append(part)
        return found

"""A formula in a student's symbols, as a term over the problem's own quantities."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

import sympy

from pgcalc.errors import InputError
from pgcalc.marking import vocabulary
from pgcalc.problem import literals
from pgcalc.problem.evaluation import Parsed
from pgcalc.problem.literals import Typed
from pgcalc.problem.syntax import Array, Call, Name, Node, Number, Operation
from pgcalc.sheets.by_products import inverse
from pgcalc.sheets.candidates import STRAINED, Candidate, Shape, costlier, entries_of
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.headings import When
from pgcalc.sheets.quantities import Item, column_of, part
from pgcalc.sheets.screening import floats
from pgcalc.sheets.sides import OPERATORS, Side
from pgcalc.working import arrays
from pgcalc.working.interval import Approx
from pgcalc.working.precision import carried
from pgcalc.working.steps import Place
from pgcalc.working.terms import Constant, Exp, Ln, Sqrt, Term
from pgcalc.working.vector_terms import Dot, Entry, Stack, Total

_MOST_READINGS = 12
_FUNCTIONS = {"exp": Exp, "ln": Ln, "sqrt": Sqrt}


class Formulas:
    """Reads the formulas of one statement. `about` holds the states and actions that were mentioned nearby."""

    def __init__(self, catalogue: Catalogue, when: When, about: set[str]) -> None:
        self.catalogue, self.when, self.about = catalogue, when, about

    def _name(self, side: Side, node: Node) -> vocabulary.Name | None:
        text = side.source[slice(*node.span)]
        return self.catalogue.vocabulary.read(text.strip("(){} ") if text.startswith(("(", "{")) else text)

    def _meanings(self, side: Side, node: Node, when: When) -> list[Candidate]:
        name = self._name(side, node)
        if not (name and name.understood):
            return []
        distinct: dict[tuple[float, ...], Candidate] = {}
        for each in self.catalogue.named(name, when, self.about, None):
            if not each.item.members and each.cost < (1 if each.item.kind == "x" and not name.indexes else STRAINED):
                distinct.setdefault(tuple(each.numbers), each)
        return list(distinct.values())[:3]

    def is_loose(self, side: Side) -> bool:
        return any(name and name.loose for name in (self._name(side, node) for node in _names_in(side)))

    def filled_in(self, side: Side) -> Side:
        """With the problem's own numbers put in for its names."""
        return Side(side.link, lambda node: next(map(_typed, self._meanings(side, node, self.when)), None))

    def candidates(self, side: Side, shape: Shape) -> Iterator[Candidate]:
        """A left side such as (a - μ)², worked from each reading of its names at each time that it may stand for."""
        if side.node is None or isinstance(side.node, Name):
            return
        now = self.when
        times = [
            When(episode or None, t)
            for episode, t in self.catalogue.times
            if now.episode in (None, episode) or not episode
        ]
        over_time = []
        for when in times[:_MOST_READINGS] if now.t is None and times else [now]:
            readings = list(self._readings(side, side.node, when))
            over_time += [item for _, item in readings if not item.shape][:1]
            for cost, item in readings:
                yield from costlier(list(entries_of(item, shape, {}, self.about)), cost)
        if shape == (len(over_time),):
            yield from entries_of(column_of(over_time), shape, {}, self.about)

    def _readings(self, side: Side, tree: Node, when: When) -> Iterator[tuple[int, Item]]:
        nodes = _names_in(side)
        for reading in islice(product(*(self._meanings(side, node, when) for node in nodes)), _MOST_READINGS):
            with suppress(InputError, ArithmeticError, ValueError, TypeError):
                term = _term_of(tree, dict(zip(map(id, nodes), reading, strict=True)))
                item = self.catalogue.same_as(part(side.text, term, Place("", when.episode, when.t), side.text))
                yield min(STRAINED // 2, sum(meaning.cost for meaning in reading)), item


def _typed(candidate: Candidate) -> Parsed:
    value = candidate.item.step.value
    entries = [Typed(carried(a, 20) if type(a) is Approx else a) for a in arrays.entries(value)]
    if len(candidate.positions) == len(entries) and arrays.is_matrix(value):
        return [entries[at : at + len(value[0])] for at in range(0, len(entries), len(value[0]))]
    return (
        [entries[at] for at in candidate.positions] if len(candidate.positions) > 1 else entries[candidate.positions[0]]
    )


def _names_in(side: Side) -> list[Node]:
    leaves = _leaves(side.node) if side.node else []
    return [node for node in leaves if not (side.has_circle and side.source[slice(*node.span)] in ("π", "pi"))]


def _leaves(node: Node) -> list[Node]:
    """The parts that name a quantity. A gradient is one name, however it is written."""
    match node:
        case Name() | Call(function="∇") | Operation(operator="/", operands=(Call(function="∂"), _)):
            return [node]
        case Operation(operator="^", operands=(Name(stem="e"), power)):
            return _leaves(power)
    return [leaf for part in node.parts for leaf in _leaves(part)]


def _term_of(node: Node, meanings: Mapping[int, Candidate]) -> Term:
    """`meanings` holds what each leaf stands for, by its identity. Raises ValueError for what no term can say."""
    if id(node) in meanings:
        return _chosen(meanings[id(node)])
    match node:
        case Name(stem="π"):
            return Constant(sympy.pi)
        case Number(digits=digits):
            return Constant(literals.typed(digits).value)
        case Operation(operator="^", operands=(Name(stem="e"), power)):
            return Exp(_term_of(power, meanings))
        case Operation(operator="^", operands=(base, Number(digits=power))) if power in range(100):
            return _term_of(base, meanings) ** int(power)
    parts = [_term_of(part, meanings) for part in node.parts]
    values = [each.evaluate({}) for each in parts]
    shapes = [shape for shape in map(arrays.shape, values) if shape]
    match node:
        case Array() if not shapes:
            return Stack(*parts) if len(parts) > 1 else parts[0]
        case Call(function="Σ") if shapes:
            return Total(parts[0])
        case Call(function=function) if function == "exp" or (function in _FUNCTIONS and min(floats(values[0])) > 0):
            return _FUNCTIONS[function](parts[0])
        case Operation(operator="transpose"):
            return parts[0]
        case Operation(operator="^") if arrays.is_matrix(values[0]) and values[1] == -1:
            return inverse(parts[0])
        case Operation(operator="negate"):
            return -parts[0]
        case Operation(operator="*") if len(shapes) == 2:
            if shapes[0][-1] == shapes[1][-1] and min(map(len, shapes)) == 1:
                return Dot(*parts)
        case Operation(operator=sign) if sign in OPERATORS and len(set(shapes)) < 2:
            return OPERATORS[sign](*parts)
    raise ValueError


def _chosen(candidate: Candidate) -> Term:
    item = candidate.item
    whole: Term = item.step if item.is_step else item.step.term
    if len(candidate.positions) == len(item.numbers):
        return whole
    places = [divmod(at, item.shape[1]) if len(item.shape) == 2 else (None, at) for at in candidate.positions]
    entries = [Entry("", whole if row is None else Entry("", whole, row), at) for row, at in places]
    return Stack(*entries) if len(entries) > 1 else entries[0]

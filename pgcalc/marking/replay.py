"""A step worked again from one student's numbers, with their rounding, and perhaps with a slip."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, reduce
from operator import add
from typing import Any, NamedTuple, TypeAlias

from pgcalc.marking.bounds import UNIT, Bounded, Habit, Span, bounded, with_noise
from pgcalc.marking.formulas import Formulas, operands, outline
from pgcalc.marking.operations import Operation, operation, rough, shares
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.precision import kept_short
from pgcalc.working.scalars import ONE, Scalar, sub
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity, Quotient, Sum, Term
from pgcalc.working.vector_terms import Total

# A student's numbers can leave a formula undefined or too large to work out.
UNDEFINED = (ArithmeticError, ValueError, LookupError)


class Written(NamedTuple):
    """One number on a student's paper, and what it may have been on their calculator."""

    value: Scalar
    unrounded: Bounded

    def carried(self, habit: Habit | None) -> Bounded:
        typed = habit.carry(bounded(self.value)) if habit else bounded(self.value)
        return typed.hull(self.unrounded) if isinstance(typed, Span) and isinstance(self.unrounded, Span) else typed


class Line(NamedTuple):
    node: Term
    operation: Operation | None  # None where the value is known, or is its one part's
    parts: tuple[Term, ...]


Values: TypeAlias = dict[Term, Value]


class Paper:
    """What a student has written so far: for each node, their numbers by position among its entries."""

    def __init__(self, numbers: dict[Term, dict[int, Written]], true: Mapping[Term, Value]) -> None:
        """`true` holds each node's true value, for its shape."""
        self.numbers, self._true = numbers, true
        for node, written in numbers.items():
            if isinstance(node, Step) and node.kind == "pi":
                _add_what_remains(written, len(arrays.entries(node.value)))
        self.whole = frozenset(node for node in numbers if len(numbers[node]) == len(arrays.entries(true[node])))
        self.worked: dict[object, Values | None] = {}  # the spans that follow from it, by step and habit
        self.pattern = self.whole, frozenset(numbers)

    def over(self, node: Term, value: Value, read: Callable[[Written], Any]) -> Value:
        """Their numbers, in place of those entries of the value."""
        written, like = self.numbers[node], self._true[node]
        entries = arrays.entries(like if value is None else value)
        return arrays.shaped_like(like, [read(written[at]) if at in written else a for at, a in enumerate(entries)])

    @cached_property
    def rough(self) -> Values:
        return {node: self.over(node, None, lambda written: rough(written.value)) for node in self.whole}


def _add_what_remains(chances: dict[int, Written], count: int) -> None:
    """One probability left unwritten is what remains of 1."""
    if len(chances) == count - 1:
        values, unrounded = zip(*chances.values(), strict=True)
        rest = Written(sub(ONE, arrays.total(values)), UNIT - reduce(add, unrounded))
        chances[next(at for at in range(count) if at not in chances)] = rest


BLANK = Paper({}, {})


class Replay:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self._bounded: Values = {}
        self._rough: Values = {}

    def lines(
        self, target: Step, paper: Paper, formula: Callable[[Step], Term] | None = None,
        is_known: Callable[[Term], bool] = lambda node: False,
    ) -> list[Line]:  # fmt: skip
        """Everything to be worked out on the way to a step, in order, not looking behind what is on the paper."""
        formula = formula or self.formulas.of
        lines: list[Line] = []
        seen: set[Term] = set()
        waiting: list[Term | Line] = [target]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Line):
                lines.append(node)
            elif node not in seen and not is_known(node):
                seen.add(node)
                line = self._line(node, paper, formula)
                waiting += [line, *line.parts]
        return lines

    def _line(self, node: Term, paper: Paper, formula: Callable[[Step], Term]) -> Line:
        if node in paper.whole:
            return Line(node, None, ())
        if isinstance(node, Step):
            return Line(node, None, (formula(node),))
        parts = operands(node)
        if type(node) is Quotient and parts[0] is parts[1]:  # exactly 1, however it was rounded
            return Line(node, None, ())
        if type(node) is Quotient and type(parts[1]) is Total and parts[1].parts == parts[:1]:
            return Line(node, operation(node) if parts[1] in paper.whole else shares, parts)
        return Line(node, operation(node) if parts else None, parts)

    def true(self, node: Term) -> Value:
        """The true value's entries, as spans."""
        if node not in self._bounded:
            self._bounded[node] = arrays.each(bounded, node.evaluate({}))
        return self._bounded[node]

    def bounds(self, lines: list[Line], paper: Paper, habit: Habit | None) -> Values | None:
        """The span of each line. Any of them but the last may have been rounded, as coarsely as the habit."""
        values: Values = {}
        result = lines[-1].parts
        try:
            for node, operate, parts in lines:
                if operate:
                    value = operate(node, habit, *[values[part] for part in parts])
                    value = arrays.each(habit.carry, value) if habit and node not in result else value
                elif parts:
                    value = values[parts[0]]
                else:
                    value = None if node in paper.whole else self.true(node)
                if habit and habit.is_a_programs and value is not None:
                    value = arrays.each(with_noise, value)
                if node in paper.numbers:
                    value = paper.over(node, value, lambda written: written.carried(habit))
                values[node] = value
        except UNDEFINED:
            return None
        return values

    def floats(self, lines: Iterable[Line], paper: Paper, known: Values | None = None) -> Values | None:
        """The same roughly and with no rounding, on top of the values already known."""
        values = (known or paper.rough).copy()
        try:
            for node, operate, parts in lines:
                if operate:
                    value = operate(node, None, *[values[part] for part in parts])
                elif parts:
                    value = values[parts[0]]
                else:
                    value = values[node] if node in values else self.roughly(node)
                if node in paper.numbers and node not in paper.whole:
                    value = paper.over(node, value, lambda written: rough(written.value))
                values[node] = value
        except UNDEFINED:
            return None
        return values

    def roughly(self, node: Term) -> Value:
        if node not in self._rough:
            self._rough[node] = arrays.each(rough, node.evaluate({}))
        return self._rough[node]

    @cached_property
    def shape(self) -> Hashable:
        """Alike for problems that differ only in the size of their numbers."""
        numbered = self.formulas.numbered

        def described(node: Term) -> Hashable:
            signs = (
                arrays.each(lambda a: (a > 0) - (a < 0), self.roughly(node)) if isinstance(node, Quantity | Sum) else ()
            )
            if isinstance(node, Step):
                return node.id, bool(node.symbol), numbered[self.formulas.of(node)], signs
            return node.id if isinstance(node, Quantity) else outline(node), *map(numbered.get, operands(node)), signs

        return tuple(map(described, numbered))

    def exactly(self, lines: list[Line]) -> Value:
        """The last line's value, from the givens."""
        changed: dict[Quantity, Value] = {}
        for node, _, parts in lines:
            if isinstance(node, Step):
                changed[node] = arrays.each(kept_short, parts[0].evaluate(changed))
        return lines[-1].node.evaluate(changed)

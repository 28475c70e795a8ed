"""One side of an equation: its value, and the values that honest rounding could make of it."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import Any

from pgcalc.errors import InputError
from pgcalc.marking.bounds import Habit, Span
from pgcalc.marking.rules import Reading
from pgcalc.problem.evaluation import Parsed, Resolver, evaluate
from pgcalc.problem.literals import Typed
from pgcalc.problem.parser import parse
from pgcalc.problem.syntax import Array, Call, Name, Node, Number, Operation, walk
from pgcalc.sheets.screening import floats
from pgcalc.sheets.statements import Link, has_value
from pgcalc.working import arrays
from pgcalc.working.precision import decimal, to_places

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_WRITTEN_NUMBER = re.compile(r"(?<![\w^.])(?<!_\{)(?:[0-9]{0,30}\.)?[0-9]{1,30}")
_CHOICE = re.compile(r"\b(min|max|clip) ?\(((?:[^()]|(?<![a-z])\([^(),]*\)){1,200})\)")
_CIRCLE = re.compile(r"2 ?[*·×]? ?(?:π|pi\b)")


def _as_tuples(parsed: Parsed) -> Any:
    """A column is a vector, and a vector of one entry is a number."""
    if isinstance(parsed, Typed):
        return parsed
    return _as_tuples(parsed[0]) if len(parsed) == 1 else tuple(map(_as_tuples, parsed))


def _chosen(found: re.Match[str]) -> str:
    """The one of its numbers that a min, a max or a clip comes to. A clip's is the middle one."""
    sides = [Side(Link(text, 0)) for text in found[2].split(",")]
    if not all(side.entries and not side.shape for side in sides) or len(sides) < 2:
        return found[0]
    ordered = sorted(sides, key=lambda side: side.numbers)
    return f"({ordered[{'min': 0, 'max': -1, 'clip': 1}[found[1]]].source})"


class Side:
    def __init__(self, link: Link, resolve: Resolver | None = None) -> None:
        self.link, self.line = link, link.line
        self.text = " ".join(link.text.split()).rstrip("-*·×\\ ")
        self.source = link.text.rstrip("-*·×\\ ").replace("⊗", "*")
        for _ in range(3):
            self.source = _CHOICE.sub(_chosen, self.source)
        self.node: Node | None = None
        self.entries: tuple[Typed, ...] = ()
        self.shape: tuple[int, ...] = ()
        with suppress(InputError, ArithmeticError):
            self.node = parse(self.source)
            if resolve or not (self._holds_the_policy(self.node) or self.text == "e"):
                value = _as_tuples(evaluate(self.node, self.source, resolve))
                rows = set(map(arrays.shape, value)) if type(value) is tuple else {()}
                if len(rows) == 1 and len(arrays.shape(value)) <= 2:
                    self.entries, self.shape = tuple(arrays.entries(value)), arrays.shape(value)

    @property
    def has_circle(self) -> bool:
        return bool(_CIRCLE.search(self.source))

    def line_of_worst(self, right: list[float]) -> int:
        """The line of the first entry that is well out, since a matrix may be written over several."""
        gaps = [abs(mine - other) for mine, other in zip(self.numbers, right, strict=False)]
        entry = next((at for at, gap in enumerate(gaps) if gap > max(gaps) / 10), 0)
        cells = [self.node] if self.node else []
        for _ in self.shape:
            cells = [part for cell in cells for part in (cell.entries if isinstance(cell, Array) else [cell])]
        return self.line + (self.source.count("\n", 0, cells[entry].span[0]) if len(cells) == len(self.entries) else 0)

    @property
    def lines(self) -> list[int]:
        """Those that hold some of its numbers."""
        return [self.line + at for at, text in enumerate(self.source.split("\n")) if has_value(text)]

    def _holds_the_policy(self, tree: Node) -> bool:
        policies = sum(isinstance(node, Name) and node.stem in ("π", "E") for node in walk(tree))
        return policies > len(_CIRCLE.findall(self.source))

    @cached_property
    def numbers(self) -> list[float]:
        return [number for entry in self.entries for number in floats(entry.value)]

    @cached_property
    def written(self) -> list[Decimal]:
        """The numbers that stand in it, without their signs."""
        if self.entries and not self.is_worked:
            return [abs(entry.digits) for entry in self.entries if entry.digits is not None]
        return list(map(Decimal, _WRITTEN_NUMBER.findall(self.text.replace("^{", " "))))

    @property
    def is_worked(self) -> bool:
        return any(entry.digits is None for entry in self.entries)

    @property
    def is_symbolic(self) -> bool:
        return any(number != number for number in self.numbers)

    @property
    def is_sum(self) -> bool:
        return isinstance(self.node, Operation) and self.node.operator in "+-"

    @property
    def is_simple(self) -> bool:
        """Whether it only adds, or only multiplies."""
        signs = (
            {getattr(node, "operator", None) or getattr(node, "function", "") for node in walk(self.node)}
            if self.node
            else set()
        )
        return signs - {"", "negate"} <= {"+", "-"} or signs - {"", "negate"} <= {"*", "^"}

    def exact(self) -> "Side":
        """With its numbers taken as they stand, and not as roundings."""
        side = copy(self)
        side.entries = tuple(Typed(entry.value, to_places(decimal(entry.value), 4)) for entry in self.entries)
        return side

    def in_decimals(self, places: int) -> str:
        texts = [f"{round(number, places):.12g}" if abs(number) > 0.01 else f"{number:.4g}" for number in self.numbers]
        return f"[{', '.join(texts)}]" if self.shape else texts[0]

    def spans(self, number: Callable[[Decimal], Span], habit: Habit | None = None) -> list[Span]:
        """What each entry may come to, given what each written number may stand for."""
        if self.node and self.is_worked:
            with suppress(ArithmeticError, InputError, ValueError, TypeError):
                found = arrays.entries(_Bounds(number, habit).of(self.node))
                if len(found) == len(self.entries):
                    return found
        return [Span.of(entry.value) if entry.digits is None else number(entry.digits) for entry in self.entries]

    def follows_from(self, other: "Side", number: Callable[[Decimal], Span]) -> bool | None:
        """Whether `other` comes to this. None if the two cannot be compared."""
        if len(self.entries) != len(other.entries) or self.shape != other.shape:
            return None
        if self.numbers == other.numbers:
            return True
        spans = other.spans(number, Habit.of(self.written or [Decimal(0)]))
        mine = self.spans(lambda digits: Reading.of(digits).span())
        return all(
            Reading.of(entry.digits).fits(span)
            if entry.digits is not None
            else own.low <= span.high and span.low <= own.high
            for entry, own, span in zip(self.entries, mine, spans, strict=True)
        ) or self._runs_on_from(spans)

    def _runs_on_from(self, spans: list[Span]) -> bool:
        """As 0.72 - 0.2 does in 0.9 × 0.8 = 0.72 - 0.2 = 0.52."""
        first = self.node
        while isinstance(first, Operation) and len(first.operands) == 2:
            first = first.operands[0]
        start = first and first is not self.node and Side(Link(self.source[slice(*first.span)], self.line))
        if not start or len(start.entries) != len(spans) or start.is_worked:
            return False
        return all(
            Reading.of(entry.digits or Decimal(0)).fits(span) for entry, span in zip(start.entries, spans, strict=True)
        )


class _Bounds:
    """Works a tree on spans. With a habit, the results on the way may have been rounded too."""

    def __init__(self, number: Callable[[Decimal], Span], habit: Habit | None) -> None:
        self.number, self.habit = number, habit

    def of(self, node: Node, inner: bool = False) -> Any:
        if isinstance(node, Number):
            return self.number(node.digits)
        if isinstance(node, Array):
            entries = tuple(self.of(entry, inner) for entry in node.entries)
            return entries[0] if len(entries) == 1 else entries
        if isinstance(node, Operation) and node.operator == "negate":
            return arrays.each(operator.neg, self.of(node.operands[0], inner))
        value, habit = self._worked(node), self.habit
        return arrays.each(habit.carry, value) if inner and habit else value

    def _worked(self, node: Node) -> Any:
        match node:
            case Call(function="exp" | "ln" | "sqrt" as function):
                return arrays.each(getattr(Span, function), self.of(node.argument, True))
            case Operation(operator="^", operands=(Name(stem="e"), power)):
                return arrays.each(Span.exp, self.of(power, True))
            case Operation(operator="^", operands=(base, Number(digits=power))) if power == int(power) < 1000:
                return arrays.each(lambda span: span ** int(power), self.of(base, True))
            case Operation(operator="transpose", operands=(array,)) if not arrays.is_matrix(value := self.of(array)):
                return value
            case Operation(operator=sign, operands=(left, right)) if sign in OPERATORS:
                a, b = self.of(left, True), self.of(right, True)
                value = arrays.combine(OPERATORS[sign], a, b)
                dotted = sign == "*" and len(arrays.shape(a)) == len(arrays.shape(b)) == 1
                return sum(value[1:], value[0]) if dotted else value
        return arrays.each(lambda entry: Span.of(entry.value), _as_tuples(evaluate(node, "")))

"""The exact value of a syntax tree."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn, TypeAlias

import sympy

from pgcalc.errors import InputError, quoted
from pgcalc.problem import literals
from pgcalc.problem.cursor import FORMS
from pgcalc.problem.literals import Typed
from pgcalc.problem.operations import operate
from pgcalc.problem.parser import parse
from pgcalc.problem.syntax import Array, Call, Name, Node, Number, Operation, Style, walk
from pgcalc.working.scalars import UNKNOWNS

# A number, or a list of numbers or of lists.
Parsed: TypeAlias = Typed | list[Any]
Resolver: TypeAlias = Callable[[Name | Call], Parsed | None]

_CONSTANTS = {"e": sympy.E, "E": sympy.E, "π": sympy.pi}


def evaluate(node: Node, text: str, resolve: Resolver | None = None) -> Parsed:
    """`resolve` gives the value of a name, or of a ∇, Σ or ∂, or else None. `text` is quoted in messages."""
    return _Algebra(text, resolve or (lambda _: None)).value(node)


def read_text(text: str, symbols: bool, single: bool) -> Parsed:
    """A given or, with `symbols`, an answer: that may hold α, γ and G, and its π is the policy except in 2π."""
    tree = parse(text, Style.NUMBER if single else Style.GIVEN)
    if symbols and _holds_the_policy(tree):
        raise InputError(f"in {quoted(text)} π would be the policy. Put its number in.")
    return _Arithmetic(text, _unknown if symbols else lambda _: None).value(tree)


def _unknown(node: Name | Call) -> Typed | None:
    key = literals.UNKNOWN_LETTERS.get(node.text) if isinstance(node, Name) else None
    return Typed(UNKNOWNS[key]) if key else None


def _holds_the_policy(tree: Node) -> bool:
    def is_pi(node: Node) -> bool:
        return isinstance(node, Name) and node.stem == "π"

    def ends_in_two(node: Node) -> bool:
        if isinstance(node, Operation) and node.operator in ("*", "negate"):
            return ends_in_two(node.operands[-1])
        return isinstance(node, Number) and str(node.digits) == "2"

    nodes = list(walk(tree))
    products = [node.operands for node in nodes if isinstance(node, Operation) and node.operator == "*"]
    return sum(map(is_pi, nodes)) > sum(ends_in_two(left) and is_pi(right) for left, right in products)


def _power_of_ten(node: Node) -> int | None:
    match node:
        case Operation(operator="^", operands=(Number(digits=base), exponent)) if base == 10:
            negative = isinstance(exponent, Operation) and exponent.operator == "negate"
            size = exponent.parts[0] if negative else exponent
            if isinstance(size, Number) and size.digits == int(size.digits):
                return -int(size.digits) if negative else int(size.digits)
    return None


class _Arithmetic:
    """Numbers, lists of them, and a factor in front of a list."""

    def __init__(self, text: str, resolve: Resolver) -> None:
        self.text, self.resolve = text, resolve

    def fail(self, reason: str) -> NoReturn:
        raise InputError(f"{quoted(self.text)} {reason}.")

    def value(self, node: Node) -> Parsed:
        if isinstance(node, Number):
            return literals.typed(node.digits)
        if isinstance(node, Array):
            return self.array(node)
        if isinstance(node, Operation):
            return self.operation(node)
        assert isinstance(node, Name | Call)
        if isinstance(node, Call) and node.function not in ("∇", "Σ", "∂"):
            base = [literals.read_base(node.subscript, self.text)] if node.function == "log" else []
            return self.apply(node.function, [self.value(node.argument), *base], node)
        found = self.resolve(node)
        return self.unresolved(node) if found is None else found

    def array(self, node: Array) -> Parsed:
        return [self.value(entry) for entry in node.entries]

    def unresolved(self, node: Name | Call) -> Parsed:
        name = node.text if isinstance(node, Name) else node.function
        if name not in _CONSTANTS:
            self.unknown(self.text[node.span[0] : node.span[1]] or name)
        return Typed(_CONSTANTS[name])

    def unknown(self, name: str) -> NoReturn:
        raise InputError(f"cannot read {quoted(self.text)} at {quoted(name)}. {FORMS}")

    def operation(self, node: Operation) -> Parsed:
        operands = [self.value(operand) for operand in node.operands]
        if node.operator == "transpose":
            return self.transposed(operands[0])
        value = self.apply(node.operator, operands, node)
        first = operands[0]
        # 9.11 × 10⁻⁴ is a rounded number, as 9.11e-4 is.
        if node.operator == "*" and isinstance(first, Typed) and first.digits is not None:
            places = _power_of_ten(node.operands[1])
            if places is not None:
                return literals.typed(literals.shifted(first.digits, places))
        return value

    def transposed(self, array: Parsed) -> Parsed:
        if isinstance(array, Typed):
            self.fail("transposes a single number")
        if not all(isinstance(row, list) for row in array):
            return array
        if len(set(map(len, array))) > 1:
            self.fail("has rows that differ in length")
        return [list(column) for column in zip(*array, strict=True)]

    def apply(self, operator: str, operands: list[Parsed], node: Node) -> Parsed:
        # Only in square brackets, since 2*(0,5) may hold a decimal comma.
        scales = operator == "*" and isinstance(operands[0], Typed) and self.text[node.span[1] - 1] != ")"
        if not scales and not all(isinstance(operand, Typed) for operand in operands):
            self.fail("does arithmetic on a vector. Write out its entries")
        return self.entrywise(operator, operands)

    def entrywise(self, operator: str, operands: list[Parsed]) -> Parsed:
        """A number goes with every entry of the other side."""
        numbers = [operand for operand in operands if isinstance(operand, Typed)]
        if len(numbers) == len(operands):
            return operate(operator, numbers, self.text)
        lengths = {len(operand) for operand in operands if isinstance(operand, list)}
        if len(lengths) > 1:
            self.fail("combines vectors that differ in length")
        return [
            self.entrywise(operator, [operand[i] if isinstance(operand, list) else operand for operand in operands])
            for i in range(lengths.pop())
        ]


def _rank(value: Parsed) -> int:
    return 1 + _rank(value[0]) if isinstance(value, list) else 0


class _Algebra(_Arithmetic):
    """Also sums, products and functions of vectors and matrices."""

    def array(self, node: Array) -> Parsed:
        entries = [self.value(entry) for entry in node.entries]
        if len(set(map(_rank, entries))) > 1:
            self.fail("is neither a vector nor a matrix")
        return entries[0] if len(entries) == 1 else entries  # square brackets may only group

    def unknown(self, name: str) -> NoReturn:
        self.fail(f"holds {quoted(name)}, whose value is not known")

    def unresolved(self, node: Name | Call) -> Parsed:
        if isinstance(node, Call) and node.function == "Σ" and isinstance(terms := self.value(node.argument), list):
            return self.total(terms)
        return super().unresolved(node)

    def total(self, terms: list[Any]) -> Parsed:
        return reduce(lambda a, b: self.entrywise("+", [a, b]), terms)

    def transposed(self, array: Parsed) -> Parsed:
        return array if isinstance(array, Typed) else super().transposed(array)

    def apply(self, operator: str, operands: list[Parsed], node: Node) -> Parsed:
        left, right = operands[0], operands[-1]
        if operator == "^" and _rank(left) == 2 and isinstance(right, Typed) and right.value.is_negative:
            self.fail("inverts a matrix")  # which is not done entry by entry
        if len(operands) == 1 or isinstance(left, Typed) or isinstance(right, Typed):
            return self.entrywise(operator, operands)
        if operator == "*":
            return self.product(left, right, node)
        if _rank(left) != _rank(right):
            self.fail("combines a vector with a matrix")
        return self.entrywise(operator, operands)

    def product(self, left: list[Any], right: list[Any], node: Node) -> Parsed:
        """A dot product, or one for each row of a matrix. Which of two vectors is the column is seldom typed."""
        if _rank(left) == 2:
            return [self.product(row, right, node) for row in left]
        products = self.entrywise("*", [left, right])
        assert isinstance(products, list)
        return self.total(products)

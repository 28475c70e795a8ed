"""The tree that a typed number, formula or line of working is parsed to. What its names mean is up to the caller."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto


class Style(Enum):
    """Where the text comes from, which settles what a space, an x and a bracket after a name mean."""

    GIVEN = auto()  # spaces may part entries
    NUMBER = auto()  # a given that is one number, so 2 ln 2 is a product
    FORMULA = auto()  # a policy's formula: x is a name, and θ₁(x₁) is a product
    WORKING = auto()  # a line worked by hand: x may mean times, and V(s) is a name

    @property
    def is_given(self) -> bool:
        return self in (Style.GIVEN, Style.NUMBER)


@dataclass(frozen=True, slots=True)
class Node:
    # Where it stands in the text as typed, with any brackets round it.
    span: tuple[int, int] = field(compare=False, repr=False)

    @property
    def parts(self) -> tuple["Node", ...]:
        return ()


@dataclass(frozen=True, slots=True)
class Number(Node):
    digits: Decimal  # as typed, so 0.50 keeps its 0; a minus sign is an operation


@dataclass(frozen=True, slots=True)
class Name(Node):
    """theta1, θ₁ and \\theta_{1} all have the stem θ and the subscript 1. π(a|s) has the label a|s."""

    stem: str
    subscript: str = ""
    primes: int = 0
    label: str = ""

    @property
    def text(self) -> str:
        subscript = f"_{self.subscript}" if self.subscript else ""
        label = f"({self.label})" if self.label else ""
        return self.stem + subscript + "'" * self.primes + label


@dataclass(frozen=True, slots=True)
class Call(Node):
    """A function, or one of ∇, Σ and ∂. The subscript of log is its base; with no base it is ln."""

    function: str
    argument: Node
    subscript: str = ""

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.argument,)


@dataclass(frozen=True, slots=True)
class Operation(Node):
    """+ - * / or ^ with two operands; negate, % or transpose with one."""

    operator: str
    operands: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.operands


@dataclass(frozen=True, slots=True)
class Array(Node):
    """A vector or, where the entries are arrays, the rows of a matrix."""

    entries: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.entries


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from walk(part)

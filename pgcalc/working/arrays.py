"""Vectors and matrices, held as tuples of scalars."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import Any, TypeAlias

from pgcalc.working.scalars import ONE, ZERO, Scalar, add, mul

# A scalar, a tuple of scalars, or a tuple of rows.
Value: TypeAlias = Any


def shape(value: Value) -> tuple[int, ...]:
    return (len(value), *shape(value[0])) if type(value) is tuple else ()


def is_matrix(value: Value) -> bool:
    return type(value) is tuple and type(value[0]) is tuple


def describe_shape(size: tuple[int, ...]) -> str:
    if len(size) == 2:
        return f"a {size[0]} × {size[1]} matrix"
    return f"a vector of {size[0]} entries" if size and size[0] > 1 else "one number"


def entries(value: Value) -> list[Any]:
    if type(value) is not tuple:
        return [value]
    return [entry for row in value for entry in row] if type(value[0]) is tuple else list(value)


def each(function: Callable[[Any], Any], value: Value) -> Value:
    if type(value) is not tuple:
        return function(value)
    if type(value[0]) is tuple:
        return tuple([tuple(map(function, row)) for row in value])
    return tuple(map(function, value))


def shaped_like(value: Value, flat: Iterable[Any]) -> Value:
    remaining = iter(flat)
    return each(lambda _: next(remaining), value)


def combine(function: Callable[[Any, Any], Any], a: Value, b: Value) -> Value:
    """Entry by entry; a scalar goes with every entry of the other side."""
    if type(a) is not tuple:
        return each(lambda entry: function(a, entry), b) if type(b) is tuple else function(a, b)
    if type(b) is not tuple:
        return each(lambda entry: function(entry, b), a)
    if type(a[0]) is tuple or type(b[0]) is tuple:
        return tuple([combine(function, left, right) for left, right in zip(a, b, strict=True)])
    return tuple(map(function, a, b))


def total(values: Iterable[Value]) -> Value:
    return reduce(lambda a, b: combine(add, a, b), values, ZERO)


@lru_cache(maxsize=4)
def dot(a: Value, b: Value) -> Scalar:
    """Cached so that one state's value, asked for twice, is one object, and so cancels exactly."""
    return reduce(add, map(mul, a, b))


def one_hot(index: int, size: int) -> Value:
    return (ZERO,) * index + (ONE,) + (ZERO,) * (size - index - 1)

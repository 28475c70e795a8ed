"""Helpers for writing Python source."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import sympy

from pgcalc.working.precision import decimal
from pgcalc.working.scalars import Coefficient, Scalar, is_symbolic

Lines: TypeAlias = list[str]
_OWN = ("sigmoid", "relu", "step")


def indented(lines: Sequence[str], depth: int = 1) -> Lines:
    return ["    " * depth + line for line in lines]


def dispatch(variable: str, branches: Sequence[Lines], first: int = 0) -> Lines:
    """Runs the branch that `variable` counts to, found by halving."""
    if all(branch == branches[0] for branch in branches):
        return branches[0]
    half = len(branches) // 2
    low, high = dispatch(variable, branches[:half], first), dispatch(variable, branches[half:], first + half)
    return [f"if {variable} < {first + half}:", *indented(low), "else:", *indented(high)]


def thresholds(totals: Sequence[str], branches: Sequence[Lines]) -> Lines:
    """Runs the first branch whose running total is above a uniform draw."""
    if len(branches) == 1:
        return branches[0]
    lines, draw = ([], "random()") if len(branches) == 2 else (["u = random()"], "u")
    for place, branch in enumerate(branches[:-1]):
        lines += [f"{'elif' if place else 'if'} {draw} < {totals[place]}:", *indented(branch)]
    return [*lines, "else:", *indented(branches[-1])]


def _floats(value: Scalar) -> Any:
    if isinstance(value, sympy.Float):
        return value
    if not is_symbolic(value):
        return sympy.Float(str(decimal(value)), 17)
    return value.xreplace({c: _floats(c.number) for c in value.atoms(Coefficient)})


def code(value: Scalar) -> str:
    """Whole numbers are written as floats, which Python multiplies by floats faster."""
    text = sympy.pycode(_floats(value), fully_qualified_modules=False, user_functions={name: name for name in _OWN})
    return re.sub(r"(?<![\w.])(?<!e[-+])(\d+)(?![\w.])", r"\1.0", text)


def assignments(targets: Mapping[str, Scalar]) -> Lines:
    """Sets every target at once, working each shared part only once."""
    if not targets:
        return []
    shared, values = sympy.cse(list(map(_floats, targets.values())), sympy.numbered_symbols("shared"))
    return [
        *(f"{name} = {code(value)}" for name, value in shared),
        f"{', '.join(targets)} = {', '.join(map(code, values))}",
    ]

"""Float screening for a large class: the arithmetic is recorded once, and run as one flat function for each student.

Only operators, numbers and made-up names reach the source; no text of a user's does.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any


def _binary(template: str) -> Callable[["Traced", Any], "Traced"]:
    return lambda self, other: Traced(template, self, other)


class Traced:
    """A float that is not known yet: an input, or an operation on others."""

    __slots__ = ("name", "operands", "template")

    def __init__(self, template: str, *operands: Any) -> None:
        self.template, self.operands, self.name = template, operands, ""

    def __add__(self, other: Any) -> "Traced":
        return self if other == 0 else Traced("{0} + {1}", self, other)

    def __mul__(self, other: Any) -> "Traced | float":
        return 0.0 if other == 0 else self if other == 1 else Traced("{0} * {1}", self, other)

    __radd__, __rmul__ = __add__, __mul__
    __sub__, __rsub__, __pow__ = _binary("{0} - {1}"), _binary("{1} - {0}"), _binary("{0} ** {1}")
    __truediv__, __rtruediv__ = _binary("{0} / {1} if {1} else nan"), _binary("{1} / {0} if {0} else nan")

    def __neg__(self) -> "Traced":
        return Traced("-{0}", self)

    def exp(self) -> "Traced":
        return Traced("exp({0}) if {0} < 709 else nan", self)

    def ln(self) -> "Traced":
        return Traced("log({0}) if {0} > 0 else nan", self)

    def sqrt(self) -> "Traced":
        return Traced("sqrt({0}) if {0} >= 0 else nan", self)


def compiled(outputs: list[list[Traced | float]]) -> Callable[[Sequence[float]], list[list[float]]]:
    """A function from the inputs, made as Traced("given[0]") and so on, to these outputs."""
    names: dict[str, str] = {}  # by expression, so that each is worked out once

    def name(value: Traced | float) -> str:
        if not isinstance(value, Traced):
            return f"({value!r})"
        if not value.name:
            value.name = names.setdefault(value.template.format(*map(name, value.operands)), f"v{len(names)}")
        return value.name

    returned = ", ".join(f"[{', '.join(map(name, row))}]" for row in outputs)
    body = "".join(f"    {variable} = {expression}\n" for expression, variable in names.items())
    scope: dict[str, Any] = {known: getattr(math, known) for known in ("exp", "log", "sqrt", "nan", "inf")}
    exec(f"def screen(given):\n{body}    return [{returned}]", scope)
    return scope["screen"]

"""What an update changes: θ, the spread, or the critic's weights."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value
from pgcalc.working.terms import Quantity, Term

# The parameters as they stand at some moment, by key.
Current: TypeAlias = dict[str, Term]


@dataclass(eq=False)
class Parameter:
    key: str  # the given that holds it
    symbol: str
    start: Quantity | None  # None where the question gives too little to know it
    labels: tuple[str, ...] | None = None
    keyed: bool = False
    stem: str = ""  # what its steps are called: theta gives theta_step and theta_new

    def __post_init__(self) -> None:
        self.stem = self.stem or self.key.replace("-", "_")

    @classmethod
    def from_table(cls, key: str, symbol: str, table: Table, stem: str = "") -> "Parameter":
        return cls(key, symbol, Quantity(key, symbol, table.values), table.names, keyed=True, stem=stem)

    def as_given(self, value: Value) -> Any:
        return Table(Names(self.labels or ()), value) if self.keyed else value


def starting(parameters: list[Parameter]) -> Current:
    return {parameter.key: parameter.start for parameter in parameters if parameter.start}

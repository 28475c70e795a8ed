"""The givens, with an account of what became of each."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pgcalc.errors import MissingGiven
from pgcalc.methods.heads import Parameter
from pgcalc.methods.recorder import Labels, Stated
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value
from pgcalc.working.scalars import UNKNOWNS
from pgcalc.working.steps import Note
from pgcalc.working.terms import Quantity

Part = TypeVar("Part")


class Home(NamedTuple):
    """The given to which a parameter's new value goes, for the next problem."""

    key: str
    names: Names | None = None  # where that given is a table

    def holding(self, value: Value) -> Any:
        return Table(self.names, value) if self.names else value


class Ledger:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.used = {"find", "title", "carry"}
        self.defaults: Problem = {}
        self.as_read: Problem = {}  # what the givens turned out to mean, as a problem file would say it
        self.overruled: dict[str, set[str]] = {}  # for a stated value, the givens from which it could be worked
        self.homes: dict[str, Home] = {}
        self.theta_rows: tuple[str, ...] = ()
        self.implied: list[Quantity] = []
        self.notes: list[Note] = []
        self._checking = False  # a stated value is not checked against symbols
        self.symbols = False  # whether a missing given was put in as a symbol

    def __contains__(self, key: str) -> bool:
        return key in self.problem

    def any_of(self, *keys: str) -> list[str]:
        return [key for key in keys if key in self.problem]

    def peek(self, key: str, default: Any = None) -> Any:
        """A given's value, which does not count as used for being looked at."""
        return self.problem.get(key, default)

    def take(self, key: str, default: Any = None) -> Any:
        """A given's value, which now counts as used. A default that stands in for it is recorded as one."""
        if key in self.problem:
            self.used.add(key)
            return self.problem[key]
        if default is not None:
            self.defaults[key] = default
        return default

    def quantity(self, key: str, default: Value = None) -> Quantity:
        """A numeric given. α, γ and the return stay symbols when they are missing."""
        value = self.take(key, default)
        if value is None and (key not in UNKNOWNS or self._checking):
            raise MissingGiven(f"{key} is missing. Give --{key}. {GIVENS[key].help}")
        self.symbols |= value is None
        return Quantity(key, GIVENS[key].symbol, UNKNOWNS[key] if value is None else value)

    def optional(self, key: str) -> Quantity | None:
        return self.quantity(key) if key in self.problem else None

    def parameter(self, key: str, value: Value | Table, labels: Labels = None, name: str = "") -> Parameter:
        """A given that an update may change. `name` is for a critic's, which goes by w or V however it is given."""
        symbol, name = name or GIVENS[key].symbol, name or key.replace("-", "_")
        names, value = (value.names, value.values) if isinstance(value, Table) else (None, value)
        self.homes[name] = Home(key, names)
        return Parameter(name, symbol, None if value is None else Quantity(key, symbol, value), names or labels)

    def note(self, note: Note) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def attempt(self, resolve: Callable[[], Part]) -> Part | None:
        """A part that the question can do without. If a given is missing for it, it leaves no trace."""
        before = set(self.used), dict(self.defaults), list(self.implied), list(self.notes)
        try:
            return resolve()
        except MissingGiven:
            self.used, self.defaults, self.implied, self.notes = before
            return None

    def unless_stated(
        self, key: str, resolve: Callable[[], Part], value: Value = None
    ) -> tuple[Stated | None, Part | None]:
        """The value stated as `key`, if there is one, and what would otherwise work it out, as far as that is given."""
        if key not in self.problem:
            return None, resolve()
        stated = self.quantity(key)
        stated.value = stated.value if value is None else value
        before, self._checking = (set(self.used), list(self.notes), self._checking), True
        part = self.attempt(resolve)
        self.overruled[key] = self.used - before[0]
        self.used, self.notes, self._checking = before
        return Stated(stated, part is not None), part

    def unused(self) -> list[str]:
        accounted = self.used.union(*self.overruled.values())
        return [key for key in self.problem if key not in accounted]

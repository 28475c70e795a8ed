"""The desk at which a problem is worked: it hands out givens, records steps, and notices what went unused."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from pgcalc.errors import MissingGiven, listed
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.problem import Problem
from pgcalc.working import arrays, scalars
from pgcalc.working.arrays import Value
from pgcalc.working.precision import carried, settle, sign
from pgcalc.working.steps import Note, Place, Step, Working
from pgcalc.working.terms import Quantity, Term

Formula = TypeVar("Formula", bound=Callable[..., Any])
Replacements: TypeAlias = Mapping[Callable[..., Any], Callable[..., Any]]
_ALWAYS_USED = ("find", "title", "carry")


class Work:
    def __init__(self, command: str, problem: Problem, replacements: Replacements | None = None) -> None:
        self.problem = problem
        self.working = Working(command)
        self.place = Place()
        self.replacements = replacements or {}
        self.used: dict[str, Any] = {key: problem[key] for key in _ALWAYS_USED if key in problem}
        self.defaults: dict[str, Any] = {}
        self.learned: dict[str, Any] = {}  # the new parameters, as givens for the next problem
        self.progress: Callable[[int, int], None] = lambda done, total: None
        # Works the same command with some givens changed, or removed by None.
        self.rework: Callable[[Problem], Working]

    def __contains__(self, key: str) -> bool:
        return key in self.problem

    def any_of(self, *keys: str) -> list[str]:
        return [key for key in keys if key in self.problem]

    def take(self, key: str, default: Any = None) -> Any:
        """A given's value, marked as used. A default that stands in for it is recorded as one."""
        if key in self.problem:
            self.used.setdefault(key, self.problem[key])
            return self.problem[key]
        if default is not None:
            self.defaults[key] = default
        return default

    def given(self, key: str, default: Value = None) -> Quantity:
        """A numeric given as a quantity. α, γ and the return stay symbols when they are missing."""
        value = self.take(key, default)
        if value is None and key not in scalars.UNKNOWNS:
            raise MissingGiven(f"{key} is missing. Give --{key}. {GIVENS[key].help}")
        self.working.symbols |= value is None
        return Quantity(key, GIVENS[key].symbol, scalars.UNKNOWNS[key] if value is None else value)

    def use(self, formula: Formula) -> Formula:
        """The formula, or the slip that replaces it."""
        self.working.formulas.add(formula)
        return self.replacements.get(formula, formula)  # type: ignore[return-value]

    def note(self, note: Note) -> None:
        if note not in self.working.notes:
            self.working.notes.append(note)

    def keep(self, kind: str, value: Value) -> Value:
        """What a step's value is carried on as."""
        return arrays.each(settle, value)

    def step(
        self, kind: str, label: str, symbol: str, term: Term,
        note: Note = "", labels: tuple[str, ...] | None = None, state: str | None = None,
    ) -> Step:  # fmt: skip
        step = Step(kind, self.place, label, symbol, term, self.keep(kind, term.evaluate({})))
        if "carry" in self.problem and not isinstance(term, Quantity):
            unrounded, step.value = step.value, arrays.each(lambda a: carried(a, self.problem["carry"]), step.value)
            step.carried = unrounded != step.value
        step.note, step.labels, step.state = note, labels, state
        self.working.steps[step.id] = step
        return step

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Work whose steps are not shown. If it fails, the givens that it touched still count as unused."""
        shown, self.working = self.working, Working(self.working.command, formulas=self.working.formulas)
        used, defaults, place = dict(self.used), dict(self.defaults), self.place
        try:
            yield
        except MissingGiven:
            self.used, self.defaults = used, defaults
            raise
        finally:
            shown.symbols |= self.working.symbols
            self.working, self.place = shown, place

    def stated(self, key: str, kind: str, label: str, compute: Callable[[], Quantity], value: Value = None) -> Quantity:
        """What `compute` gives, unless the problem states it outright as `key`."""
        if key not in self.problem:
            return compute()
        given = self.given(key)
        given.value = given.value if value is None else value
        try:
            with self.aside():
                implied = compute().value
        except MissingGiven:
            implied = None
        if implied is not None and differs(implied, given.value):
            self.note(
                lambda n: (
                    f"The stated {key} is used, though the other givens imply {n.equation(given.symbol, implied)}."
                )
            )
        return self.step(kind, label, given.symbol, given)

    def finish(self) -> Working:
        working = self.working
        working.givens = self.problem | self.used | self.defaults | {"find": working.command}
        working.defaults = list(self.defaults)
        if unused := [key for key in self.problem if key not in self.used]:
            working.unused = unused
            self.note(f"{listed(unused)} {'has' if len(unused) == 1 else 'have'} no effect here.")
        return working


def holds_symbol(value: Value) -> bool:
    return any(map(scalars.is_symbolic, arrays.entries(value)))


def differs(a: Value, b: Value) -> bool:
    """Whether two values are known to differ."""
    if arrays.shape(a) != arrays.shape(b):
        return arrays.entries(a) != arrays.entries(b)
    return any(sign(gap) for gap in arrays.entries(arrays.combine(scalars.sub, a, b)))

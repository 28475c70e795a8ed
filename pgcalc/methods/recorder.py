"""Lines of working: how a formula is declared, and how its steps are written down."""

from collections import ChainMap
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import NamedTuple, ParamSpec

from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import subscript
from pgcalc.working.precision import carried, settle
from pgcalc.working.steps import Place, Step, Summary
from pgcalc.working.terms import Quantity, Term

Operands = ParamSpec("Operands")
Labels = tuple[str, ...] | None


class Line(NamedTuple):
    """What a step is called, and its formula. A symbol that ends in ₜ takes the time step there."""

    kind: str
    label: str
    symbol: str = ""
    term: Term = Term()

    def of(self, term: Term) -> "Line":
        return Line(self.kind, self.label, self.symbol, term)

    def formula(self, function: Callable[Operands, Term]) -> Callable[Operands, "Line"]:
        """Declares the function as this line's formula."""
        return lambda *operands, **named: self.of(function(*operands, **named))


class Stated(NamedTuple):
    """A value that the question states outright. It is `checkable` if the rest of the question gives it too."""

    value: Quantity
    checkable: bool


class Breakdown(ArithmeticError):
    """A step's value leaves the rest of the working undefined, as a spread below 0 does."""

    def __init__(self, step: Step) -> None:
        self.step = step


class Recorder:
    def __init__(self, carry: int | None = None, progress: Callable[[int, int], None] | None = None) -> None:
        self.carry, self.progress = carry, progress or (lambda done, total: None)
        self.place, self.whose = Place(), ""
        self.steps: MutableMapping[str, Step] = {}
        self.summaries: list[Summary] = []

    def keep(self, value: Value) -> Value:
        """What a step's value is carried on as."""
        return arrays.each(settle, value)

    def step(self, line: Line, labels: Labels = None, state: str | None = None) -> Step:
        kind, label, symbol, term = self._named(line)
        if symbol.endswith("ₜ"):
            symbol = symbol[:-1] + subscript(self.place.t)
        step = Step(kind, self.place, label, symbol, term, self.keep(term.evaluate({})))
        if (places := self.carry) is not None and not isinstance(term, Quantity):
            unrounded, step.value = step.value, arrays.each(lambda a: carried(a, places), step.value)
            step.carried = unrounded != step.value
        step.labels, step.state = labels, state
        self.steps[step.id] = step
        return step

    def _named(self, line: Line) -> Line:
        if not self.whose:
            return line
        symbol = line.symbol and not line.symbol.endswith(self.whose) and f"{line.symbol[0]}_{self.whose}"
        return Line(f"{self.whose}_{line.kind}", f"{line.label}, {self.whose}", symbol or line.symbol, line.term)

    def known(self, line: Line) -> Step | None:
        """The step for this line, if it has been worked here already."""
        return self.steps.get(self.place.id(self._named(line).kind))

    def unless_stated(self, stated: Stated | None, line: Line, compute: Callable[[], Quantity]) -> Quantity:
        if stated is None:
            return compute()
        with self.aside():
            implied = compute().value if stated.checkable else None
        step = self.step(Line(line.kind, line.label, stated.value.symbol, stated.value))
        step.implied = implied
        return step

    def result(self, quantity: Quantity) -> Step:
        assert isinstance(quantity, Step)
        return quantity

    def tabulate(self, row: dict[str, Quantity | str]) -> None:
        """Add a row, by column, to the summary of the time steps."""
        if not self.summaries:
            self.summaries.append(Summary("Summary", list(row), []))
        self.summaries[0].rows.append(list(row.values()))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Work whose steps are not shown."""
        shown, place, self.steps = self.steps, self.place, ChainMap({}, self.steps)
        try:
            yield
        finally:
            self.steps, self.place = shown, place

    @contextmanager
    def renamed(self, whose: str) -> Iterator[None]:
        """Steps of another policy than the present one, as old_pi is."""
        self.whose = whose
        try:
            yield
        finally:
            self.whose = ""

"""A worked problem as plain data: steps in order, and what to say about them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from pgcalc.working.arrays import Value, entries
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.scalars import UNKNOWNS, unknowns_in
from pgcalc.working.terms import Quantity, Term

# A sentence, or a function that writes it when it is wanted, with numbers at the reader's precision.
Note: TypeAlias = str | Callable[[Notation], str]


def say(note: Note, notation: Notation) -> str:
    return note if isinstance(note, str) else note(notation)


class Place(NamedTuple):
    """Where in the working a step stands. `rank` counts repeats, so that long work can show the first few."""

    heading: Note = ""
    episode: int | None = None
    t: int | None = None
    rank: int | None = None

    def id(self, kind: str) -> str:
        numbered = kind if self.t is None else f"{kind}_{self.t}"
        return numbered if self.episode is None else f"ep{self.episode}_{numbered}"


class Step(Quantity):
    """One line of working. With no symbol of its own, it goes by its formula, as a - μ does."""

    __slots__ = ("before", "carried", "choice", "kind", "label", "labels", "note", "place", "state", "term")

    def __init__(self, kind: str, place: Place, label: str, symbol: str, term: Term, value: Value) -> None:
        self.id, self.symbol, self.value = place.id(kind), symbol, value
        self.kind, self.place, self.label, self.term = kind, place, label, term
        self.note: Note = ""
        self.labels: tuple[str, ...] | None = None  # the names of its entries or rows
        self.state: str | None = None  # the state that it speaks of
        self.choice: str | None = None  # for a discrete action, its name; the value is then its index
        self.before: Value = None  # for new parameters, the old ones
        self.carried = False  # rounded on purpose, as on paper

    def write(self, n: Notation) -> Ink:
        return super().write(n) if n.numbers or self.symbol else self.term.write(n)


class Summary(NamedTuple):
    heading: str
    columns: list[str]
    rows: list[list[Quantity | str]]


@dataclass
class Working:
    command: str
    heading: list[str] = field(default_factory=list)
    givens: dict[str, Any] = field(default_factory=dict)
    defaults: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    # Values that the givens imply and the working needs in view, such as a named state's features.
    implied: list[Quantity] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)
    rules: list[Note] = field(default_factory=list)
    steps: dict[str, Step] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    results: list[Step] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    next: dict[str, Any] | None = None
    # What a picture of the policy needs, by name.
    pictures: dict[str, Any] = field(default_factory=dict)
    symbols: bool = False  # whether a missing given was put in as a symbol
    bits: int = 0  # the precision that it needed
    formulas: set[Callable[..., Any]] = field(default_factory=set)

    def missing(self) -> list[str]:
        """The keys of the givens that some value still holds as symbols."""
        if not self.symbols:
            return []
        held = {key for step in self.steps.values() for entry in entries(step.value) for key in unknowns_in(entry)}
        return [key for key in UNKNOWNS if key in held]

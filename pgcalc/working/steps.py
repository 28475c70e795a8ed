"""A worked problem as plain data: steps in order, and what to say about them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from pgcalc.working.arrays import Value, entries
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.scalars import UNKNOWNS, unknowns_in
from pgcalc.working.terms import Quantity, Term

# A sentence, or its pieces. A quantity among them is written at the reader's precision, after its symbol if it has one.
Note: TypeAlias = str | tuple[str | Quantity, ...]


def say(note: Note | Quantity, n: Notation) -> str:
    if isinstance(note, Quantity):
        return n.equation(note.symbol, note.value) if note.symbol else n(note.value)
    return note if isinstance(note, str) else "".join([say(piece, n) for piece in note])


class Place(NamedTuple):
    """Where in the working a step stands. `rank` counts repeats, so that long work can show the first few."""

    heading: Note = ""
    episode: int | None = None
    t: int | None = None
    rank: int | None = None
    state: str | None = None  # where the same is worked for each state
    optional: bool = False  # a summary has its result, so it is shown only with every step

    def id(self, kind: str) -> str:
        numbered = f"{kind}_{self.state}" if self.state else kind if self.t is None else f"{kind}_{self.t}"
        return numbered if self.episode is None else f"ep{self.episode}_{numbered}"


class Step(Quantity):
    """One line of working. With no symbol of its own, it goes by its formula, as a - μ does."""

    __slots__ = ("before", "carried", "choice", "implied", "kind", "label", "labels", "note", "place", "state", "term")

    def __init__(self, kind: str, place: Place, label: str, symbol: str, term: Term, value: Value) -> None:
        self.id, self.symbol, self.value = place.id(kind), symbol, value
        self.kind, self.place, self.label, self.term = kind, place, label, term
        self.note: Note = ""
        self.labels: tuple[str, ...] | None = None  # the names of its entries or rows
        self.state: str | None = None  # the state that it speaks of
        self.choice: str | None = None  # for a discrete action, its name; the value is then its index
        self.before: Value = None  # for new parameters, the old ones
        self.implied: Value = None  # for a value stated outright, what the other givens would make it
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
    theta_rows: tuple[str, ...] = ()  # the names of a matrix θ's rows
    conventions: dict[str, str] = field(default_factory=dict)
    rules: list[Note] = field(default_factory=list)
    # The other conventions that may change the answer, as a key and a choice.
    alternatives: list[tuple[str, str]] = field(default_factory=list)
    steps: dict[str, Step] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    results: list[Step] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    next: dict[str, Any] | None = None
    symbols: bool = False  # whether a missing given was put in as a symbol
    bits: int = 0  # the precision that it needed
    cost: int = 0  # about how many numbers it worked out

    def missing(self) -> list[str]:
        """The keys of the givens that some value still holds as symbols."""
        if not self.symbols:
            return []
        held = {key for step in self.steps.values() for entry in entries(step.value) for key in unknowns_in(entry)}
        return [key for key in UNKNOWNS if key in held]

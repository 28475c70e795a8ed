"""One reading of a value: a quantity, and which of its entries are meant."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from pgcalc.marking.answers import Answer
from pgcalc.marking.formulas import is_given
from pgcalc.sheets.quantities import Item
from pgcalc.sheets.sides import Side
from pgcalc.working.notation import Notation

# The cost of a reading that the sheet speaks against, such as another time step than its heading's.
STRAINED = 10
Shape: TypeAlias = tuple[int, ...]
# What each index in a name is taken to be: its time, episode, state, row or column.
Indexes: TypeAlias = Mapping[str, int | str]
_MOST_ENTRIES = 20


class Candidate(NamedTuple):
    cost: int
    item: Item
    positions: tuple[int, ...]
    name: str = ""  # as the student gave it, if that was one of pgcalc's own

    @property
    def numbers(self) -> list[float]:
        return [self.item.numbers[at] for at in self.positions]

    @property
    def is_worked(self) -> bool:
        item = next(iter(self.item.members), self.item)
        return item.is_step or not is_given(item.step.term)

    @property
    def moves(self) -> bool:
        """Of a gradient or an update, only a part that is not 0 is worth writing alone."""
        item = self.item
        if item.step.before is not None:
            return any(item.changes[at] for at in self.positions)
        is_movement = item.role == "change" or item.kind.startswith(("grad", "estimate"))
        return not is_movement or any(self.numbers) or not any(item.numbers)

    def answer(self, side: Side) -> Answer:
        item, step = self.item, self.item.step
        name = step.id if item.is_step else item.kind or step.symbol or Notation().spell(step.term.write).text
        if len(self.positions) < len(item.numbers):
            width = prod(item.shape[1:])
            rows, columns = ({divmod(at, width)[axis] for at in self.positions} for axis in (0, 1))
            row = ":" if len(rows) > 1 else step.labels[min(rows)] if step.labels else min(rows) + 1
            name += f"[{row},{min(columns) + 1}]" if len(columns) < width else f"[{row}]"
        return Answer(self.name or name, step, self.positions, side.entries, side.text)

    def answers(self, side: Side) -> list[Answer]:
        """A column gives one for each time step."""
        return [
            Candidate(0, item, (0,)).answer(side)._replace(entries=(entry,), text=str(entry.digits or entry.value))
            for item, entry in zip(self.item.members, side.entries, strict=False)
        ] or [self.answer(side)]


def costlier(candidates: list[Candidate], more: int = STRAINED) -> list[Candidate]:
    return [each._replace(cost=each.cost + more) for each in candidates]


def entries_of(
    item: Item, shape: Shape | None, said: Indexes, about: set[str], from_zero: bool = False
) -> Iterator[Candidate]:
    """The parts of an item that have this shape, or any shape. `about` holds the names mentioned nearby."""
    slots = ("row", "column")[: len(item.shape)]
    if item.members:
        if shape in (None, item.shape):
            yield Candidate(STRAINED if "row" in said else 1, item, tuple(range(len(item.members))))
        return
    ways = [
        _indexed(item, axis, said[slot], from_zero) if slot in said else _left_open(item, axis, about)
        for axis, slot in enumerate(slots)
    ]
    for way in product(*ways):
        rows, columns = (*(places for _, places in way), [0], [0])[:2]
        width, sizes = prod(item.shape[1:]), tuple(len(places) for _, places in way if len(places) > 1)
        found = Candidate(sum(cost for cost, _ in way), item, tuple(r * width + c for r in rows for c in columns))
        if len(found.positions) < len(item.numbers) and not said.keys() & slots and not found.moves:
            found = found._replace(cost=found.cost + STRAINED)
        if shape in (None, sizes, (len(found.positions),)):
            yield found
        if len(sizes) == 2 and shape == sizes[::-1]:
            turned = tuple(r * width + c for c in columns for r in rows)
            yield Candidate(found.cost + (STRAINED if shape == sizes else 1), item, turned)


def _indexed(item: Item, axis: int, index: int | str, from_zero: bool) -> list[tuple[int, Sequence[int]]]:
    if str(index) in item.axes[axis]:
        return [(0, [item.axes[axis].index(str(index))])]
    counted = [(0, index - 1), (1 if from_zero else STRAINED, index)] if isinstance(index, int) else []
    return [(cost, [at]) for cost, at in counted if 0 <= at < item.shape[axis]]


def _left_open(item: Item, axis: int, about: set[str]) -> list[tuple[int, Sequence[int]]]:
    """Either all of it is written, or only the entry in question: one that was mentioned, or the action taken."""
    names = item.axes[axis]

    def cost(at: int) -> int:
        if about.intersection(names):
            return 1 if names[at] in about else STRAINED
        if item.taken in names and "other" in about:
            return STRAINED if names[at] == item.taken else 1
        if item.taken in names:
            return 1 if names[at] == item.taken else STRAINED if item.kind in ("pi", "log_pi") else 2
        return 1 + axis

    size = item.shape[axis]
    return [(0, range(size)), *((cost(at), [at]) for at in range(min(size, _MOST_ENTRIES)) if size > 1)]

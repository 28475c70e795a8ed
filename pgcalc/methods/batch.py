"""What happened: a batch of episodes. A lone transition is a batch of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from pgcalc.methods.recorder import Recorder
from pgcalc.working.notation import subscript
from pgcalc.working.steps import Note, Place
from pgcalc.working.terms import Quantity


class State(NamedTuple):
    name: str | None
    tag: str | int = ""  # tells apart the states that a name does not


class Draw(NamedTuple):
    """An action that is yet to be drawn from the policy, by this random number."""

    number: Quantity


# A discrete action's value is its index.
Action: TypeAlias = Quantity | Draw


@dataclass(frozen=True)
class Episode:
    states: tuple[State, ...]  # S₀ … S_T
    rewards: tuple[Quantity, ...]
    discounts: tuple[Quantity, ...]
    ended: bool
    lone: bool = False  # only its first step is worked, and its ids carry no time
    actions: tuple[Action, ...] = ()
    action_texts: tuple[str | None, ...] = ()  # as a heading shows them
    number: int | None = None  # among several episodes
    earlier_steps: int = 0
    first_time: int = 0  # how long it had run before S₀
    first_row: int = 0  # in columns, ids count rows across the ends of episodes

    @property
    def end(self) -> int:
        return len(self.states) - 1

    @property
    def times(self) -> range:
        return range(1 if self.lone else self.end)

    @property
    def name(self) -> str:
        return "The episode" if self.number is None else f"Episode {self.number}"

    def is_terminal(self, t: int) -> bool:
        return self.ended and t == self.end

    def state_symbol(self, t: int) -> str:
        return ("S", "S′")[t] if self.lone and t <= 1 else "S" + subscript(self.first_row + t)

    def row(self, t: int) -> dict[str, Quantity | str]:
        """The cells that begin this step's row of a summary."""
        cells = {"Episode": self.number, "t": self.first_row + t, "S": self.states[t].name}
        return {column: str(cell) for column, cell in cells.items() if cell is not None}

    def forwards(self, work: Recorder, total: int, headed: bool = True) -> Iterator[int]:
        """Times in order, with the work placed at each. The batch has `total` of them."""
        for t in self.times:
            row, rank = self.first_row + t, self.earlier_steps + t
            work.place = Place() if self.lone else Place(self._heading(t) if headed else "", self.number, row, rank)
            yield t
            work.progress(rank + 1, total)

    def backwards(self, work: Recorder, heading: str) -> Iterator[int]:
        heading = heading if self.number is None else f"{self.name} · {heading}"
        for t in reversed(range(self.end)):
            work.place = Place(heading, self.number, self.first_row + t, self.earlier_steps + self.end - 1 - t)
            yield t

    def _heading(self, t: int) -> Note:
        known = {
            "t": self.first_row + t,
            "S": self.states[t].name,
            "A": self.action_texts[t] if self.action_texts else None,
        }
        text = "".join(f"{symbol} = {value} · " for symbol, value in known.items() if value is not None)
        text = f"{self.name} · {text}" if self.number else text
        return (text, Quantity("", "R", self.rewards[t].value)) if self.rewards else text.removesuffix(" · ")


Batch: TypeAlias = tuple[Episode, ...]


def count_steps(batch: Batch) -> int:
    return batch[-1].earlier_steps + len(batch[-1].times)

"""What happened: episodes, a list of rewards, or a lone transition, all in one form."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from pgcalc.errors import InputError, listed, quoted
from pgcalc.methods.states import State, States
from pgcalc.methods.work import Work
from pgcalc.problem.episodes import Draw, Episode
from pgcalc.problem.givens import displaced_by
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import is_end_marker, name_key
from pgcalc.working.notation import subscript
from pgcalc.working.scalars import ZERO
from pgcalc.working.steps import Note, Place
from pgcalc.working.terms import Quantity

# An action as an episode gives it; None leaves it to the problem's action, z, u or seed.
ActionGiven: TypeAlias = str | Draw | None


@dataclass
class Trajectory:
    states: list[State | None]  # S₀ … S_T, with None for those that the problem does not give
    actions: list[ActionGiven]
    rewards: list[Quantity]
    ended: bool
    lone: bool = False  # only its first step is worked, and its ids carry no time
    number: int | None = None  # among several episodes
    earlier_steps: int = 0

    @property
    def end(self) -> int:
        return len(self.states) - 1

    @property
    def times(self) -> range:
        return range(1 if self.lone else self.end)

    @property
    def name(self) -> str:
        return "The episode" if self.number is None else f"Episode {self.number}"

    def state(self, t: int) -> State:
        return self.states[t] or State(None)

    def mark(self, symbol: str, t: int) -> str:
        return symbol if self.lone else symbol + subscript(t)

    def state_symbol(self, t: int) -> str:
        return ("S′" if t == 1 else "S") if self.lone and t <= 1 else "S" + subscript(t)

    @property
    def row_columns(self) -> list[str]:
        """The headings of the cells that `row_labels` gives for a summary."""
        return ["Episode"] * bool(self.number) + ["t"] + ["S"] * bool(self.state(0).name)

    def row_labels(self, t: int) -> list[str]:
        return [str(cell) for cell in (self.number, t, self.state(t).name) if cell is not None]

    def place(self, t: int, heading: Note | None = None) -> Place:
        if self.lone:
            return Place()
        return Place(heading or self._heading(t), self.number, t, self.earlier_steps + t)

    def backwards(self, work: Work, heading: str) -> Iterator[int]:
        """Times from the last to the first, with the work placed at each."""
        heading = heading if self.number is None else f"{self.name} · {heading}"
        for t in reversed(range(self.end)):
            work.place = Place(heading, self.number, t, self.earlier_steps + self.end - 1 - t)
            yield t

    def _heading(self, t: int) -> Note:
        parts = [self.name] * (self.number is not None) + [f"t = {t}"]
        if (state := self.states[t]) and state.name:
            parts.append(f"S = {state.name}")
        if isinstance(action := self.actions[t], str):
            parts.append(f"A = {action}")
        return lambda n: " · ".join([*parts, n.equation("R", self.rewards[t].value)])


def _rewards(key: str, values: tuple[object, ...], start: int = 0) -> list[Quantity]:
    return [Quantity(key, "R" + subscript(t), value) for t, value in enumerate(values, start + 1)]


def _ends(work: Work, name: str | None) -> bool:
    if name is None:
        return False
    # A table of values may well list a terminal state, but hardly under an everyday word.
    keys = ["features"] + ["values", "critic-features"] * (name_key(name) in ("end", "done"))
    tables = [table.names for key in keys if isinstance(table := work.problem.get(key), Table)]
    return is_end_marker(name, work.problem.get("states", ()), *tables)


def _from_episode(work: Work, episode: Episode) -> Trajectory:
    length = len(episode.rewards)
    for name in episode.states[:length]:
        if _ends(work, name):
            raise InputError(
                f"episode: it goes on after {quoted(name)}. Give each episode its own --episode, "
                "or list that name in --states if it is an ordinary state."
            )
    last = episode.states[length] if len(episode.states) > length else None
    last = None if _ends(work, last) else last
    states: list[State | None] = [State(name, "episode") for name in episode.states[:length]]
    states.append(State(last, "episode") if last else None)
    ended = last is None or episode.said_terminal or bool(work.take("terminal"))
    return Trajectory(states, list(episode.actions), _rewards("episode", episode.rewards), ended)


def _episodes(work: Work) -> list[Trajectory]:
    if clashing := [key for key in work.problem if key in displaced_by("episode") - {"terminal", "seed"}]:
        raise InputError(f"{listed(clashing)} cannot stand beside an episode, which gives every step. Leave one out.")
    work.take("terminal")
    trajectories = [_from_episode(work, episode) for episode in work.take("episode")]
    steps = 0
    for number, trajectory in enumerate(trajectories, 1):
        trajectory.number = number if len(trajectories) > 1 else None
        trajectory.earlier_steps, steps = steps, steps + trajectory.end
    return trajectories


def _from_rewards(work: Work, lone: bool) -> Trajectory:
    key = "rewards" if "rewards" in work else "reward"
    if key == "rewards":
        rewards = _rewards(key, work.problem[key], work.problem.get("t", 0) if lone else 0)
    else:
        rewards = [Quantity(key, "R" if lone else "R₁", work.problem[key])] if key in work else []
    length = max(len(rewards), 1)
    next_name = work.problem.get("next-state")
    ended = "terminal" in work or _ends(work, next_name)
    values = work.problem.get("values")
    if type(values) is tuple and rewards:
        if len(values) not in (length, length + 1):
            raise InputError(
                f"values: {length} rewards need {length + 1} values, V(S₀) to V(S{subscript(length)}), "
                f"or {length} if the last state is terminal; there are {len(values)}."
            )
        if len(values) > length and "terminal" in work and values[-1] is not ZERO:
            work.note("The last state is terminal, so it is worth 0, and the last of the values is not used.")
        ended = ended or (len(values) == length and "next-value" not in work)
    elif not lone and not work.any_of("next-state", "next-x", "next-value"):
        ended = True
    states = [State(work.take("state") if lone else None), *[None] * (length - 1), State(next_name, "next-state")]
    return Trajectory(states, [None] * length, rewards, ended, lone)


def read_experience(work: Work, along_rewards: bool = False) -> tuple[States, list[Trajectory]]:
    """The problem's episodes, or else its lone transition. `along_rewards` works each reward as a step."""
    trajectories = _episodes(work) if "episode" in work else [_from_rewards(work, lone=not along_rewards)]
    visited = [state.name for each in trajectories for state in each.states[:-1] if state and state.name]
    states = States(work, visited)
    for trajectory in trajectories:
        if not trajectory.ended:
            states.check(trajectory.state(trajectory.end))
    return states, trajectories

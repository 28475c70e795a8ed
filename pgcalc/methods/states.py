"""States and their features, with lane keeping built in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy

from pgcalc.errors import InputError, MissingGiven, about, did_you_mean, listed, quoted
from pgcalc.methods.work import Work, differs
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names, name_key
from pgcalc.working.arrays import Value, is_matrix, one_hot, shape
from pgcalc.working.terms import Quantity

LANE_STATES = Names(("left", "center", "right"))
LANE_THETA = (sympy.Rational(-1, 2), sympy.Integer(0), sympy.Rational(1, 2))
LANE_SIGMA = sympy.Rational(1, 5)
LANE_REWARDS = (0, 1, 0)


class State(NamedTuple):
    name: str | None
    key: str = "state"  # the given that names it


# Which row of the feature table each part of the working reads. They exist so that a slip can read another.
def row_for_policy(row: int, rows: int) -> int:
    return row


def row_for_score(row: int, rows: int) -> int:
    return row


def row_for_critic(row: int, rows: int) -> int:
    return row


class States:
    def __init__(self, work: Work, visited: Sequence[str]) -> None:
        """`visited` names the states in which an action is taken."""
        self.work = work
        self.visited = Names({name_key(name): name for name in visited}.values())
        declared: Names | None = work.problem.get("states")
        self.table: Table | None = work.problem.get("features")
        if declared and self.table and not declared.covers(self.table.names):
            raise InputError(f"features: its names ({listed(self.table.names)}) are not all among states.")
        self.explicit = bool(work.any_of("x", "features"))
        lane_names = declared is None or list(map(name_key, declared)) == list(LANE_STATES)
        self.lane = lane_names and not self.explicit and bool(visited) and LANE_STATES.covers(self.visited)
        # The order in which keyed tables are reported.
        self.order = declared or (LANE_STATES if self.lane else None)
        self.names = self.table.names if self.table else declared or LANE_STATES
        self._features: dict[tuple[State, Callable[[int, int], int]], Quantity] = {}
        if self.table and "x" in work and shape(self.table.values[0]) != shape(work.problem["x"]):
            raise InputError("x and features differ in shape. Give only one of them.")
        if declared:
            work.take("states")
            for name in self.visited:
                self.check(State(name, "episode" if "episode" in work else "state"))

    def check(self, state: State) -> None:
        declared = self.work.problem.get("states")
        if declared and state.name and state.name not in declared:
            offer = did_you_mean(state.name, declared)
            raise InputError(f"{state.key}: {quoted(state.name)} is not among the states: {listed(declared)}.{offer}")

    @property
    def one_hot_names(self) -> Names | None:
        """The states that the entries of x stand for, where x is one-hot by name."""
        return None if self.explicit else self.order

    def example(self) -> Value:
        """Some state's features, to show their shape; None if the problem has none."""
        if self.explicit:
            return self.work.problem.get("x") or (self.table and self.table.values[0])
        return one_hot(0, len(self.order)) if self.order and self.visited else None

    def features(self, state: State, reader: Callable[[int, int], int] = row_for_policy) -> Quantity:
        if state.key != "episode" or (state, reader) not in self._features:
            self._features[state, reader] = self._look_up(state, reader)
        return self._features[state, reader]

    def _look_up(self, state: State, reader: Callable[[int, int], int]) -> Quantity:
        work = self.work
        key, symbol = ("next-x", "x′") if state.key == "next-state" else ("x", "x")
        elsewhere = state.key == "episode" and state.name not in self.visited  # where an episode was cut short
        if key in work and not elsewhere:
            self._check_stated(state, key)
            return work.given(key)
        if state.name is None:
            raise MissingGiven(
                f"{state.key} is missing. Name it with --{state.key}, or give its features with --{key}."
            )
        if "x" in work and state.name in self.visited:
            return Quantity("x", symbol, work.take("x"))
        if state.name not in self.names or (self._x_is_its_own() and not self.table):
            raise self._no_features(state)
        row = work.use(reader)(self.names.place(state.name, "the states"), len(self.names))
        value = work.take("features").values[row] if self.table else one_hot(row, len(self.names))
        features = Quantity(key, symbol, value)
        if state.key != "episode" and not self.table and all(known.id != key for known in work.working.implied):
            work.working.implied.append(features)
        return features

    def _x_is_its_own(self) -> bool:
        """Whether x is given and is not one-hot, so that no other state's features can be inferred."""
        x = self.work.problem.get("x")
        return x is not None and x not in [one_hot(row, len(self.names)) for row in range(len(self.names))]

    def _check_stated(self, state: State, key: str) -> None:
        stated = self.work.problem[key]
        if len(self.visited) > 1 and not is_matrix(stated) and "transitions" not in self.work:
            raise InputError("x: one vector cannot describe several states. Give each its own, as --features s0=1,2.")
        if state.name and state.name in self.names:
            row, rows = self.names.place(state.name, "the states"), len(self.names)
            others = [one_hot(other, rows) for other in range(rows) if other != row] if len(stated) == rows else []
            if differs(self.table.values[row], stated) if self.table else stated in others:
                raise InputError(f"{key} contradicts the features of {state.name}. Give only one of them.")

    def _no_features(self, state: State) -> MissingGiven:
        name = state.name or ""
        problem = f"{state.key}: {quoted(name)} has no features.{did_you_mean(name, self.names)}"
        if "x" in self.work and not self.table:
            return MissingGiven(
                f"{state.key}: {quoted(name)} has no features. Give --next-x, or --features for each state."
            )
        if self.work.any_of("features", "states"):
            return MissingGiven(f"{problem} The states are {listed(self.names)}.")
        return MissingGiven(
            f"{problem} The built-in states are {listed(LANE_STATES)}. For others, list them in one-hot order "
            "with --states, or give --features NAME=1,2 for each."
        )


def table_row(table: Table, key: str, state: State) -> int:
    if state.name is None:
        raise MissingGiven(f"{state.key} is missing: {key} is a table, so name the state with --{state.key}.")
    if state.name not in table.names:
        raise MissingGiven(
            f"{key} has no entry for {quoted(state.name)}, only for {listed(table.names)}."
            f"{did_you_mean(state.name, table.names)} Add one."
        )
    return table.names.place(state.name, key)


def by_state(work: Work, states: States, key: str) -> Table:
    """A table given, in the states' order, with no name in it that is not a state."""
    table: Table = work.problem[key]
    ordinary = [name for name in table.names if name.casefold() != "terminal"]
    if "states" in work:
        with about(key):
            for name in ordinary:
                work.problem["states"].place(name, "the states")
    return table.ordered(states.order)


def baseline_in(work: Work, states: States, state: State, symbol: str) -> Quantity:
    baseline = work.take("baseline")
    if not isinstance(baseline, Table):
        return work.given("baseline")
    return Quantity("baseline", f"b({symbol})", baseline.values[table_row(baseline, "baseline", state)])

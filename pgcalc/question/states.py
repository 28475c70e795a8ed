"""States and their features, with lane keeping built in. A state's tag is the key of the given that names it."""

from collections.abc import Iterable

import sympy

from pgcalc.errors import InputError, MissingGiven, about, did_you_mean, listed, quoted
from pgcalc.methods.batch import State
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names, name_key
from pgcalc.question.ledger import Ledger
from pgcalc.working.arrays import Value, is_matrix, one_hot, shape
from pgcalc.working.precision import differs
from pgcalc.working.terms import Quantity

LANE_STATES = Names(("left", "center", "right"))
LANE_THETA = (sympy.Rational(-1, 2), sympy.Integer(0), sympy.Rational(1, 2))
LANE_SIGMA = sympy.Rational(1, 5)
LANE_REWARDS = (0, 1, 0)


class States:
    def __init__(self, givens: Ledger, visited: Iterable[State]) -> None:
        """`visited` are the states in which an action is taken."""
        self.givens = givens
        self.acted_in = tuple(dict.fromkeys(visited))
        self.visited = Names({name_key(state.name): state.name for state in self.acted_in if state.name}.values())
        declared: Names | None = givens.take("states") if self.visited else givens.peek("states")
        self.table: Table | None = givens.peek("features")
        if declared and self.table and not declared.covers(self.table.names):
            raise InputError(f"features: its names ({listed(self.table.names)}) are not all among states.")
        self.explicit = bool(givens.any_of("x", "features"))
        lane_names = declared is None or list(map(name_key, declared)) == list(LANE_STATES)
        self.lane = lane_names and not self.explicit and bool(self.visited) and LANE_STATES.covers(self.visited)
        # The order in which keyed tables are reported.
        self.order = declared or (LANE_STATES if self.lane else None)
        self.names = self.table.names if self.table else declared or LANE_STATES
        if self.table and "x" in givens and shape(self.table.values[0]) != shape(givens.peek("x")):
            raise InputError("x and features differ in shape. Give only one of them.")
        for state in self.acted_in:
            self.check(state)

    def check(self, state: State) -> None:
        declared = self.givens.peek("states")
        if declared and state.name and state.name not in declared:
            offer = did_you_mean(state.name, declared)
            raise InputError(f"{state.tag}: {quoted(state.name)} is not among the states: {listed(declared)}.{offer}")

    @property
    def one_hot_names(self) -> Names | None:
        """The states that the entries of x stand for, where x is one-hot by name."""
        return None if self.explicit else self.order

    def example(self) -> Value:
        """Some state's features, to show their shape; None if the problem has none."""
        if self.explicit:
            return self.givens.peek("x") or (self.table and self.table.values[0])
        return one_hot(0, len(self.order)) if self.order and self.visited else None

    def features(self, state: State) -> Quantity:
        givens = self.givens
        key, symbol = ("next-x", "x′") if state.tag == "next-state" else ("x", "x")
        elsewhere = state.tag == "episode" and state.name not in self.visited  # where an episode was cut short
        if key in givens and not elsewhere:
            self._check_stated(state, key)
            return givens.quantity(key)
        if state.name is None:
            raise MissingGiven(
                f"{state.tag} is missing. Name it with --{state.tag}, or give its features with --{key}."
            )
        if "x" in givens and state.name in self.visited:
            return Quantity("x", symbol, givens.take("x"))
        if state.name not in self.names or (not self.table and self._x_is_its_own()):
            raise self._no_features(state)
        row = self.names.place(state.name, "the states")
        features = Quantity(key, symbol, givens.take("features").values[row] if self.table else self._one_hot(row))
        if state.tag != "episode" and not self.table and all(known.id != key for known in givens.implied):
            givens.implied.append(features)
        return features

    def _one_hot(self, row: int) -> Value:
        return one_hot(row, len(self.names))

    def _x_is_its_own(self) -> bool:
        """Whether x is given and is not one-hot, so that no other state's features can be inferred."""
        return "x" in self.givens and self.givens.peek("x") not in map(self._one_hot, range(len(self.names)))

    def _check_stated(self, state: State, key: str) -> None:
        stated = self.givens.peek(key)
        if len(self.visited) > 1 and not is_matrix(stated) and "transitions" not in self.givens:
            raise InputError("x: one vector cannot describe several states. Give each its own, as --features s0=1,2.")
        if state.name and state.name in self.names:
            row = self.names.place(state.name, "the states")
            others = (self._one_hot(other) for other in range(len(self.names)) if other != row)
            if differs(self.table.values[row], stated) if self.table else stated in others:
                raise InputError(f"{key} contradicts the features of {state.name}. Give only one of them.")

    def _no_features(self, state: State) -> MissingGiven:
        problem = f"{state.tag}: {quoted(state.name)} has no features."
        if "x" in self.givens and not self.table:
            return MissingGiven(f"{problem} Give --next-x, or --features for each state.")
        problem += did_you_mean(state.name or "", self.names)
        if self.givens.any_of("features", "states"):
            return MissingGiven(f"{problem} The states are {listed(self.names)}.")
        return MissingGiven(
            f"{problem} The built-in states are {listed(LANE_STATES)}. For others, list them in one-hot order "
            "with --states, or give --features NAME=1,2 for each."
        )

    def in_order(self, key: str) -> Table:
        """A table given, in the states' order, with no name in it that is not a state."""
        table: Table = self.givens.peek(key)
        with about(key):
            for name in table.names if "states" in self.givens else ():
                if name.casefold() != "terminal":
                    self.givens.peek("states").place(name, "the states")
        return table.ordered(self.order)


def table_row(names: Names, key: str, state: State) -> int:
    if state.name is None:
        raise MissingGiven(f"{state.tag} is missing: {key} is a table, so name the state with --{state.tag}.")
    if state.name not in names:
        offer = did_you_mean(state.name, names)
        raise MissingGiven(f"{key} has no entry for {quoted(state.name)}, only for {listed(names)}.{offer} Add one.")
    return names.place(state.name, key)


def read_baselines(givens: Ledger, states: Iterable[State]) -> dict[State, Quantity]:
    baseline = givens.take("baseline")
    if isinstance(baseline, str):
        raise InputError(
            f"baseline: {baseline} is taken over a batch of returns, and there is none here. Give a number."
        )
    if not isinstance(baseline, Table):
        return {} if baseline is None else dict.fromkeys(states, givens.quantity("baseline"))
    return {s: Quantity("baseline", "b(s)", baseline.values[table_row(baseline.names, "baseline", s)]) for s in states}

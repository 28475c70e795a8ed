"""What every policy provides: π, an action, and the score ∇ ln π."""

import random
from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import sympy

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.states import LANE_THETA, State, States, by_state, row_for_policy, row_for_score, table_row
from pgcalc.methods.trajectories import ActionGiven
from pgcalc.methods.work import Work
from pgcalc.problem.episodes import Draw
from pgcalc.problem.numbers import Table
from pgcalc.working.arrays import describe_shape, is_matrix, one_hot, shape
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity, Term

# Whatever a policy works out about one state before an action is taken in it.
Distribution = TypeVar("Distribution")
_DRAW_PLACES = 10**4


class Policy(ABC, Generic[Distribution]):
    name: ClassVar[str]
    draw_key: ClassVar[str]  # z or u

    def __init__(self, work: Work, states: States) -> None:
        self.work, self.states = work, states
        self.parameters = self.read_parameters()

    @abstractmethod
    def read_parameters(self) -> list[Parameter]:
        """The parameters that an update changes, θ first."""

    @abstractmethod
    def distribution(self, state: State, current: Current) -> Distribution: ...

    @abstractmethod
    def read_action(self, text: str) -> Quantity: ...

    @abstractmethod
    def drawn_action(self, distribution: Distribution, draw: Quantity) -> Step: ...

    @abstractmethod
    def probability(self, distribution: Distribution, action: Quantity) -> Term:
        """π(a|s) for the action taken."""

    @abstractmethod
    def scores(self, distribution: Distribution, action: Quantity) -> dict[str, Quantity]:
        """∇ ln π for each parameter, by key."""

    @abstractmethod
    def show(self, distribution: Distribution, action: Quantity | None) -> Step:
        """The step that `pgcalc policy` reports."""

    def show_spread(self, distribution: Distribution) -> None:
        """Steps that say where draws tend to fall."""

    def check_update(self, key: str, new: Step) -> None:
        """Refuse new parameters that make no policy."""

    def afterwards(self, state: State, before: Distribution | None, new: Current, change: Term) -> Step | None:
        """The policy in this state after a lone update that changed θ by `change`."""
        return None

    def implied_results(self, new: Current) -> list[Step]:
        """Results that follow from the final parameters."""
        return []

    def action_shown(self, action: Quantity) -> Quantity | str:
        return action

    def act(self, distribution: Distribution, given: ActionGiven) -> Quantity:
        work = self.work
        if given is None:
            key = next(iter(work.any_of("action", "z", "u", "seed")), None)
            if key is None:
                raise MissingGiven(f"action is missing. Give --action, or draw one with --{self.draw_key} or --seed.")
            given = (
                work.take(key)
                if key == "action"
                else self._seeded_draw()
                if key == "seed"
                else Draw(key, work.take(key))
            )
        if not isinstance(given, Draw):
            return self.read_action(given)
        if given.key != self.draw_key:
            raise InputError(
                f"{given.key}: a {self.name} policy draws its action with {self.draw_key}, not {given.key}."
            )
        return self.drawn_action(distribution, Quantity(given.key, given.key, given.value))

    def _seeded_draw(self) -> Draw:
        """Four places, so that the working can be followed by hand."""
        from statistics import NormalDist

        uniform = random.Random(self.work.take("seed")).random()
        scaled = (
            round(NormalDist().inv_cdf(uniform) * _DRAW_PLACES) if self.draw_key == "z" else int(uniform * _DRAW_PLACES)
        )
        draw = Draw(self.draw_key, sympy.Rational(scaled, _DRAW_PLACES))
        self.work.working.implied.append(Quantity(draw.key, draw.key, draw.value))
        return draw

    def vector_theta(self, lane_default: bool) -> Parameter:
        """θ for a policy with one weight for each feature. A table by state makes the features one-hot."""
        work = self.work
        theta = work.problem.get("theta", LANE_THETA if lane_default and self.states.lane else None)
        if isinstance(theta, Table) and not is_matrix(theta.values) and not self.states.explicit:
            return Parameter.from_table("theta", "θ", by_state(work, self.states, "theta"))
        if isinstance(theta, Table) or is_matrix(theta):
            raise InputError(f"theta: a {self.name} policy takes a vector, with one weight for each entry of x.")
        return Parameter("theta", "θ", theta and Quantity("theta", "θ", theta), self.states.one_hot_names)

    def theta(self, current: Current) -> Term:
        if "theta" not in current:
            raise MissingGiven("theta is missing. Give --theta, such as --theta 0.5,0.25.")
        if "theta" in self.work or "preferences" not in self.work:
            self.work.take("theta", LANE_THETA)
        return current["theta"]

    def matching_features(self, state: State, parameter: Parameter, in_score: bool = False) -> Quantity:
        """x(s), checked against the vector that it multiplies."""
        reader = row_for_score if in_score else row_for_policy
        if parameter.keyed:
            return self.state_row(state, parameter, in_score)[1]
        features = self.states.features(state, reader)
        size = shape(parameter.start.value if parameter.start else features.value)
        if is_matrix(features.value) or shape(features.value) != size:
            named = f" for {state.name}" if state.name else ""
            raise InputError(
                f"{parameter.key} is {describe_shape(size)}, but x{named} is {describe_shape(shape(features.value))}. "
                f"A {self.name} policy needs two vectors of the same length."
            )
        return features

    def state_row(self, state: State, parameter: Parameter, in_score: bool) -> tuple[int, Quantity]:
        """Where a state stands in a table keyed by state, and the one-hot vector that picks it out."""
        table = parameter.as_given(())
        row = self.work.use(row_for_score if in_score else row_for_policy)(
            table_row(table, "theta", state), len(table.names)
        )
        return row, Quantity("x", "x", one_hot(row, len(table.names)))

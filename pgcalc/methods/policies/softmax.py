"""The softmax policy, π(a|s) = e^hₐ / Σ e^h, in each way that papers lay out θ and x."""

from typing import Any

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.critic import CRITIC_KEYS
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.policies.discrete import Chances, Discrete, action_names, by_action, named_actions
from pgcalc.methods.policies.own_row import OwnRow
from pgcalc.methods.states import State, States, by_state, row_for_policy, row_for_score
from pgcalc.methods.work import Work, holds_symbol
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value, describe_shape, is_matrix, one_hot, shape
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity, Term
from pgcalc.working.vector_terms import Dot, Entry, Mean, Outer, Softmax

_LAYOUTS = """A softmax policy takes one of these layouts:
  θ a matrix with a row per action, and x a vector   --theta "1,0;0,1" --x 1,2
  θ a vector, and x a matrix with a row per action   --theta 1,0 --x "1,2;0,1"
  θ a preference per action, and no x                --theta 1,0
  θ a table of preferences by state                  --theta "A=1,0; B=0,1"
  θ the taken action's row, and pi its probability   --theta 1,0 --x 1,2 --pi 0.3"""


def preference_score(taken: Term, pi: Term) -> Term:
    """∂ ln π(a)/∂h, where `taken` is 1 at the action and 0 elsewhere."""
    return taken - pi


def feature_score(x: Term, pi: Term, taken: int) -> Term:
    return Entry("x(s,a)", x, taken) - Mean(pi, x)


class Preferences(Discrete):
    """hₐ = θₐ. The other layouts differ only in how h comes from θ."""

    name = "softmax"

    def __init__(self, work: Work, states: States, theta: Parameter, actions: Names) -> None:
        self.actions, self._theta = actions, theta
        super().__init__(work, states)

    def read_parameters(self) -> list[Parameter]:
        return [self._theta]

    def preferences(self, state: State, theta: Term) -> Term:
        return theta

    def probabilities(self, preferences: Term) -> Term:
        return Softmax(preferences)

    def score(self, chances: Chances, taken: int) -> Term:
        return self.work.use(preference_score)(Quantity("action", "1ₐ", one_hot(taken, len(self.actions))), chances.pi)

    def features(self, state: State, in_score: bool = False) -> Quantity:
        x = self.states.features(state, row_for_score if in_score else row_for_policy)
        if self._theta.start and not self.fits(self._theta.start.value, x.value):
            raise _no_layout(self._theta.start.value, x.value)
        return x

    def fits(self, theta: Value, x: Value) -> bool:
        return True

    def afterwards(self, state: State, before: Chances | None, new: Current, change: Term) -> Step | None:
        if holds_symbol(change.evaluate({})):
            return None
        bare = type(self) is Preferences
        if "theta" in new:
            if not bare:
                return super().afterwards(state, before, new, change)
            return self.new_probabilities(state, before, Softmax(self.theta(new)))
        if before is None:
            return None
        # Without θ, the old π weights the change in the preferences.
        shift = (
            change if bare else self.work.step("preferences_step", "Change in h", "Δh", self.preferences(state, change))
        )
        return self.new_probabilities(state, before, Softmax(shift, before.pi))


class RowPerAction(Preferences):
    """hₐ = θₐᵀx."""

    def fits(self, theta: Value, x: Value) -> bool:
        return shape(x) == (shape(theta)[1:] or (1,))

    def _is_matrix(self) -> bool:
        return not self._theta.start or is_matrix(self._theta.start.value)

    def preferences(self, state: State, theta: Term) -> Term:
        x = self.features(state)
        return Dot(theta, x) if self._is_matrix() else Entry("x", x, 0) * theta

    def score(self, chances: Chances, taken: int) -> Term:
        weights, x = super().score(chances, taken), self.features(chances.state, in_score=True)
        return Outer(weights, x) if self._is_matrix() else Entry("x", x, 0) * weights


class FeaturesPerAction(Preferences):
    """hₐ = θᵀx(s,a)."""

    def fits(self, theta: Value, x: Value) -> bool:
        return shape(theta) == (shape(x)[1:] or (1,))

    def features(self, state: State, in_score: bool = False) -> Quantity:
        x = super().features(state, in_score)
        return Quantity(x.id, "x(s,·)", x.value if is_matrix(x.value) else tuple((entry,) for entry in x.value))

    def preferences(self, state: State, theta: Term) -> Term:
        return Dot(theta, self.features(state))

    def score(self, chances: Chances, taken: int) -> Term:
        return self.work.use(feature_score)(self.features(chances.state, in_score=True), chances.pi, taken)


class RowPerState(Preferences):
    """h = θ[s]."""

    def preferences(self, state: State, theta: Term) -> Term:
        return Entry("θ[s]", theta, self.state_row(state, self._theta, in_score=False)[0])

    def score(self, chances: Chances, taken: int) -> Term:
        return Outer(self.state_row(chances.state, self._theta, in_score=True)[1], super().score(chances, taken))


def _no_layout(theta: Value, x: Value) -> InputError:
    return InputError(f"theta is {describe_shape(shape(theta))} and x is {describe_shape(shape(x))}. {_LAYOUTS}")


def _keyed_by_state(work: Work, states: States, keys: Names) -> bool:
    actions = named_actions(work)
    taken = [action for episode in work.problem.get("episode", ()) for action in episode.actions] + [
        work.problem.get("action")
    ]
    as_actions = (
        len(actions) == len(keys) and actions.covers(keys) if actions else any(name in keys for name in taken if name)
    )
    known = states.order or (states.table.names if states.table else Names())
    as_states = known.covers(keys) or (bool(states.visited) and keys.covers(states.visited))
    if as_actions and as_states:
        raise InputError(
            f"theta: its keys ({listed(keys)}) could be states or actions. Rename one set, or give θ as a matrix."
        )
    return as_states or (not as_actions and (actions is not None or (bool(states.visited) and not states.explicit)))


def _without_theta(work: Work, states: States) -> Preferences:
    key = next(iter(work.any_of("preferences", "pi")), None)
    if key is None and "grad-logpi" not in work:
        raise MissingGiven("theta is missing. A softmax policy needs --theta, --preferences or --pi.")
    stated = by_action(work, key) if key else work.problem["grad-logpi"]
    actions = action_names(work, len(stated), key or "grad-logpi")
    if not states.explicit:
        start = Quantity("preferences", "θ", stated) if key == "preferences" else None
        work.take("preferences")
        return Preferences(work, states, Parameter("theta", "θ", start, actions), actions)
    if is_matrix(x := states.example()):
        return FeaturesPerAction(
            work, states, Parameter("theta", "θ", None), action_names(work, len(x), "x") and actions
        )
    return RowPerAction(work, states, Parameter("theta", "θ", None, actions), actions)


def softmax_policy(work: Work, states: States) -> Policy[Any]:
    """The layout that θ and x fit."""
    theta, x, pi = work.problem.get("theta"), states.example(), work.problem.get("pi")
    one_chance = type(pi) is tuple and len(pi) == 1
    if one_chance and not isinstance(theta, Table) and not is_matrix(theta) and x is not None and not is_matrix(x):
        return OwnRow(work, states)
    if one_chance:
        raise InputError(f"pi: one number goes with θ and x as vectors. Otherwise give one for each action. {_LAYOUTS}")
    if theta is None:
        return _without_theta(work, states)
    keyed = isinstance(theta, Table)
    if keyed and _keyed_by_state(work, states, theta.names):
        if not is_matrix(theta.values):
            raise InputError(f"theta: each state needs one preference for each action. {_LAYOUTS}")
        parameter = Parameter.from_table("theta", "θ", by_state(work, states, "theta"))
        return RowPerState(work, states, parameter, action_names(work, len(theta.values[0]), "each row of theta"))
    value = by_action(work, "theta", named_actions(work) or theta.names) if keyed else theta
    start = Quantity("theta", "θ", value)
    if (
        x is not None
        and not is_matrix(value)
        and not keyed
        and (is_matrix(x) or (len(value) == 1 < len(x) and states.explicit))
    ):
        return FeaturesPerAction(work, states, Parameter("theta", "θ", start), action_names(work, len(x), "x"))
    actions = named_actions(work) or theta.names if keyed else None
    layout = RowPerAction if is_matrix(value) or _has_features(work, states, value) else Preferences
    if layout is RowPerAction and x is not None and shape(x) != (shape(value)[1:] or (1,)):
        raise _no_layout(value, x)
    actions = actions or action_names(work, len(value), "theta")
    return layout(work, states, Parameter("theta", "θ", start, actions, keyed), actions)


def _has_features(work: Work, states: States, theta: Value) -> bool:
    """Whether x is meant for a θ that is a vector. One-hot states may be listed for the critic's sake alone."""
    if states.explicit:
        return True
    x = states.example()
    return (
        x is not None
        and len(x) == len(theta)
        and (states.lane or not work.any_of(*CRITIC_KEYS, "baseline", "transitions"))
    )

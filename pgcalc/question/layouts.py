"""Which head θ and x make. Papers lay them out in many ways, and the shapes say which."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods import heads
from pgcalc.methods.batch import State
from pgcalc.methods.heads import Head, Parameter
from pgcalc.problem.givens import SOFTMAX_LAYOUTS
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.question.actions import action_names, by_action, named_actions
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import LANE_THETA, States, table_row
from pgcalc.working.arrays import Value, describe_shape, is_matrix, one_hot, shape
from pgcalc.working.precision import differs
from pgcalc.working.terms import Quantity

LAYOUTS = "\n  ".join(["A softmax policy takes one of these layouts:", *SOFTMAX_LAYOUTS])


class Layout(NamedTuple):
    kind: Callable[[Parameter, dict[State, Quantity]], Head]
    theta: Parameter
    features: Callable[[State], Quantity] | None = None
    actions: Names = Names()

    def head(self, states: Iterable[State] = ()) -> Head:
        """The head, with its features in these states."""
        return self.kind(self.theta, {state: self.features(state) for state in states} if self.features else {})


def _picking_rows(names: Names) -> Callable[[State], Quantity]:
    return lambda state: Quantity("x", "x", one_hot(table_row(names, "theta", state), len(names)))


def linear_layout(states: States, weights: Parameter, key: str, policy: str) -> Layout:
    def features(state: State) -> Quantity:
        x = states.features(state)
        size = shape((weights.start or x).value)
        if is_matrix(x.value) or shape(x.value) != size:
            named = f" for {state.name}" if state.name else ""
            raise InputError(
                f"{key} is {describe_shape(size)}, but x{named} is {describe_shape(shape(x.value))}. "
                f"A {policy} policy needs two vectors of the same length."
            )
        return x

    return Layout(heads.Linear, weights, features)


def vector_layout(givens: Ledger, states: States, policy: str) -> Layout:
    """θ with one weight for each feature. A table by state makes the features one-hot."""
    theta = givens.peek("theta", LANE_THETA if states.lane and policy != "sigmoid" else None)
    if isinstance(theta, Table) and not is_matrix(theta.values) and not states.explicit:
        table = states.in_order("theta")
        return Layout(heads.Linear, givens.parameter("theta", table), _picking_rows(table.names))
    if isinstance(theta, Table) or is_matrix(theta):
        raise InputError(f"theta: a {policy} policy takes a vector, with one weight for each entry of x.")
    return linear_layout(states, givens.parameter("theta", theta, states.one_hot_names), "theta", policy)


def _no_layout(theta: Value, x: Value) -> InputError:
    return InputError(f"theta is {describe_shape(shape(theta))} and x is {describe_shape(shape(x))}. {LAYOUTS}")


def _fitting(states: States, theta: Value, size: tuple[int, ...]) -> Callable[[State], Quantity]:
    def features(state: State) -> Quantity:
        x = states.features(state)
        if theta is not None and shape(x.value) != size:
            raise _no_layout(theta, x.value)
        return x

    return features


def dimensions_layout(givens: Ledger, states: States) -> tuple[Layout, int]:
    """A Gaussian's matrix θ, and the number of its action's dimensions."""
    theta = givens.peek("theta")
    by_state = givens.take("theta-rows") == "states"
    givens.as_read["theta-rows"] = "states" if by_state else "actions"
    givens.theta_rows = tuple(f"{'x' if by_state else 'dimension '}{row}" for row in range(1, len(theta) + 1))
    features, dimensions = shape(theta) if by_state else reversed(shape(theta))
    kind = heads.RowPerFeature if by_state else heads.RowPerOutput
    return Layout(kind, givens.parameter("theta", theta), _fitting(states, theta, (features,))), dimensions


def model_layout(givens: Ledger, states: States, output: str) -> tuple[Layout, int]:
    """A typed formula's head, and the number of its outputs."""
    from pgcalc.methods.models import ModelHead
    from pgcalc.question.models import ModelReader

    reader = ModelReader(givens, "model", "theta", output)

    def features(state: State) -> Quantity:
        x = states.features(state)
        reader.check(x.value)
        return x

    head, theta = partial(ModelHead, model=reader.model), givens.parameter("theta", givens.peek("theta"))
    return Layout(head, theta, features if reader.features else None), len(reader.model.formulas)


def _features_per_action(givens: Ledger, states: States, theta: Value) -> Layout:
    """A single feature may come as a vector, with an entry for each action."""
    actions, typed_order = action_names(givens, len(states.example()), "x"), states.table and states.table.columns
    with_names = "features" if typed_order else "x"
    rows = [typed_order.place(name, with_names) for name in actions] if typed_order else range(len(actions))

    def features(state: State) -> Quantity:
        x = states.features(state)
        matrix = tuple(x.value[row] if is_matrix(x.value) else (x.value[row],) for row in rows)
        if theta is not None and shape(theta) != shape(matrix)[1:]:
            raise _no_layout(theta, x.value)
        return Quantity(x.id, "x(s,·)", matrix)

    return Layout(heads.FeaturesPerAction, givens.parameter("theta", theta), features, actions)


def _without_theta(givens: Ledger, states: States) -> Layout:
    key = next(iter(givens.any_of("preferences", "pi", "grad-logpi")), None)
    if key is None:
        raise MissingGiven("theta is missing. A softmax policy needs --theta, --preferences or --pi.")
    stated = givens.peek(key) if key == "grad-logpi" else by_action(givens, key)
    actions = action_names(givens, len(stated), key)
    theta = givens.parameter("theta", None, actions)
    if not states.explicit:
        start = Quantity(key, "θ", stated) if key == "preferences" else None
        return Layout(Head, theta._replace(start=start), None, actions)
    if not is_matrix(states.example()):
        return Layout(heads.RowPerOutput, theta, states.features, actions)
    if len(states.example()) != len(actions):
        raise InputError(
            f"{key} is for {len(actions)} actions, but x has {len(states.example())} rows. They must match."
        )
    return _features_per_action(givens, states, None)


def _keyed_by_state(givens: Ledger, states: States, keys: Names) -> bool:
    if "theta-rows" in givens:
        return bool(givens.take("theta-rows") == "states")
    actions = named_actions(givens)
    taken = [givens.peek("action"), *(action for episode in givens.peek("episode", ()) for action in episode.actions)]
    as_actions = len(actions) == len(keys) and actions.covers(keys) if actions else any(a in keys for a in taken if a)
    known = states.order or (states.table.names if states.table else Names())
    as_states = known.covers(keys) or (bool(states.visited) and keys.covers(states.visited))
    if as_actions and as_states:
        raise InputError(f"theta: its keys ({listed(keys)}) could be states or actions. Say which, with --theta-rows.")
    return as_states or (not as_actions and (actions is not None or (bool(states.visited) and not states.explicit)))


def _rows_are_states(givens: Ledger, states: States, theta: Value, differentiated: bool) -> bool:
    """Whether a matrix θ has a row for each state or feature, and not for each action."""
    if "theta-rows" in givens:
        return bool(givens.take("theta-rows") == "states")
    (rows, columns), x = shape(theta), states.example()
    if x is not None and rows == columns == len(x) and not states.explicit:
        places = [states.names.place(name, "the states") for name in states.visited]
        if differentiated or any(differs(theta[s], tuple(row[s] for row in theta)) for s in places):
            raise InputError(
                "theta is square, so its rows could be the states or the actions, and the answer differs. "
                "Give --theta-rows states or --theta-rows actions."
            )
        return False
    by_state = x is not None and len(x) == rows != columns
    givens.as_read["theta-rows"] = "states" if by_state else "actions"
    return by_state


def _has_features(givens: Ledger, states: States, theta: Value) -> bool:
    """Whether x is meant for a θ that is a vector. One-hot states may be listed for the critic's sake alone."""
    x, for_the_critic = states.example(), givens.any_of(*CRITIC_KEYS, "baseline", "transitions")
    return states.explicit or (x is not None and len(x) == len(theta) and (states.lane or not for_the_critic))


def softmax_layout(givens: Ledger, states: States, differentiated: bool) -> Layout:
    """`differentiated` says whether a gradient in θ will be reported."""
    theta, x, names = givens.peek("theta"), states.example(), None
    if theta is None:
        return _without_theta(givens, states)
    if isinstance(theta, Table) and _keyed_by_state(givens, states, theta.names):
        if not is_matrix(theta.values):
            raise InputError(f"theta: each state needs one preference for each action. {LAYOUTS}")
        table, actions = states.in_order("theta"), action_names(givens, len(theta.values[0]), "each row of theta")
        return Layout(heads.RowPerState, givens.parameter("theta", table), _picking_rows(table.names), actions)
    if isinstance(theta, Table):
        names = named_actions(givens) or theta.names
        theta = by_action(givens, "theta", names)
    elif not is_matrix(theta) and (is_matrix(x) or (states.explicit and len(theta) == 1 < len(x))):
        return _features_per_action(givens, states, theta)
    by_state = is_matrix(theta) and not names and _rows_are_states(givens, states, theta, differentiated)
    size = shape(theta)[:1] if by_state else shape(theta)[1:] or (1,)
    uses_x = is_matrix(theta) or _has_features(givens, states, theta)
    if uses_x and x is not None and shape(x) != size:
        raise _no_layout(theta, x)
    features = _fitting(states, theta, size) if uses_x else None
    if by_state:
        kind = heads.RowPerFeature if states.explicit else heads.RowPerState
        labels = states.one_hot_names or tuple(f"x{row}" for row in range(1, len(theta) + 1))
        actions = action_names(givens, len(theta[0]), "each row of theta")
        return Layout(kind, givens.parameter("theta", theta, labels), features, actions)
    actions = names or action_names(givens, len(theta), "theta")
    parameter = givens.parameter("theta", Table(names, theta) if names else theta, actions)
    return Layout(
        heads.RowPerOutput if is_matrix(theta) else heads.WeightPerOutput if uses_x else Head,
        parameter,
        features,
        actions,
    )

"""Which policy a problem has, and the givens of a discrete one."""

from typing import Any

from pgcalc.errors import InputError, MissingGiven, about
from pgcalc.methods.discrete import Direct, Discrete, OwnRow, Sigmoid, Softmax
from pgcalc.methods.heads import Head
from pgcalc.methods.policy import Policy
from pgcalc.methods.recorder import Stated
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem
from pgcalc.problem.readers import read_choice
from pgcalc.problem.text import Names
from pgcalc.question.actions import action_index, action_names, by_action, named_actions, probabilities
from pgcalc.question.gaussians import SPREAD_KEYS, read_gaussian
from pgcalc.question.layouts import (
    LAYOUTS,
    Layout,
    model_layout,
    softmax_layout,
    vector_layout,
)
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs, as_far_as_known, is_one_number, stated_output, take_theta
from pgcalc.question.states import States
from pgcalc.working.arrays import Value, is_matrix
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, sub
from pgcalc.working.terms import Quantity

POLICIES = ("gaussian", "softmax", "sigmoid", "direct")


def policy_name(problem: Problem) -> str:
    if "policy" in problem:
        with about("policy"):
            return read_choice(problem["policy"], POLICIES)
    if "model" in problem:
        if ";" in problem["model"] or "actions" in problem:
            raise InputError("policy: say what the model gives. --policy is softmax, sigmoid, direct or gaussian.")
        return "gaussian"
    theta, features = problem.get("theta"), problem.get("features")
    arrays = [theta.values if isinstance(theta, Table) else theta, problem.get("x"), features and features.values[0]]
    if "actions" in problem or "preferences" in problem or "q" in problem or any(map(is_matrix, arrays)):
        return "softmax"
    if "pi" not in problem:
        return "gaussian"
    return "gaussian" if is_one_number(problem["pi"]) and any(key in problem for key in SPREAD_KEYS) else "softmax"


def setting(givens: Ledger, states: States) -> str:
    return "Lane keeping" if states.lane else f"{policy_name(givens.problem).capitalize()} policy"


def _own_row(givens: Ledger, states: States, needs: Needs) -> OwnRow:
    theta, x = givens.peek("theta"), states.example()
    if isinstance(theta, Table) or is_matrix(theta) or x is None or is_matrix(x):
        raise InputError(f"pi: one number goes with θ and x as vectors. Otherwise give one for each action. {LAYOUTS}")
    layout, (chance,) = vector_layout(givens, states, "softmax"), givens.peek("pi")
    if needs == Needs.PARAMETERS:
        return OwnRow(layout.head(), ("",))
    if not 0 < decimal(chance) <= 1:
        raise InputError(
            f"pi: {Notation()(chance)} is not a probability above 0 and at most 1. "
            "If it is a Gaussian density, add --policy gaussian."
        )
    stated = Stated(Quantity("pi", "π", givens.take("pi")[0]), checkable=False)
    if needs < Needs.SCORE:
        return OwnRow(layout.head(), ("",), stated_pi=stated)
    return OwnRow(layout.head(states.acted_in), ("",), givens.optional("temperature"), stated_pi=stated)


def _sigmoid_layout(givens: Ledger, states: States) -> Layout:
    actions = named_actions(givens) or givens.take("actions", Names(("1", "0")))
    if len(actions) != 2:
        raise InputError(f"actions: a sigmoid policy has two, not {len(actions)}. For more, use --policy softmax.")
    if list(actions) == ["0", "1"]:
        givens.note("The sigmoid gives the first action's probability, here π(0). If it is π(1), give --actions 1,0.")
    if "model" in givens:
        layout, formulas = model_layout(givens, states, "h")
        if formulas > 1:
            raise InputError("model: a sigmoid policy has one formula, its logit.")
        return layout._replace(actions=actions)
    layout, theta = vector_layout(givens, states, "sigmoid")._replace(actions=actions), givens.peek("theta")
    if states.explicit or not (is_one_number(theta) or (theta is None and states.example() is None)):
        return layout

    def always_one(state: object) -> Quantity:
        givens.note("With no features given, x is 1.")
        return Quantity("x", "x", (ONE,))

    return layout._replace(theta=layout.theta._replace(labels=None), features=always_one)


def _stated_preferences(givens: Ledger, kind: type[Discrete], actions: Names) -> Value:
    if "preferences" not in givens or kind is Softmax:
        return givens.peek("preferences") and by_action(givens, "preferences", actions)
    if not is_one_number(givens.peek("preferences")):
        raise InputError("preferences: a sigmoid policy has one, θᵀx. For one per action, use --policy softmax.")
    return givens.peek("preferences")[0]


def _stated_pi(givens: Ledger, actions: Names, needs: Needs) -> Value:
    pi = givens.peek("pi")
    if is_one_number(pi):  # a sigmoid's
        if "action" in givens and action_index(givens, actions, givens.peek("action"), "action"):
            raise InputError(f"pi: one number could be π({actions[0]}) or the taken action's. Give both probabilities.")
        pi = pi[0], sub(ONE, pi[0])
    elif pi is not None:
        pi = by_action(givens, "pi", actions)
    return pi and probabilities(givens, "pi", pi, scaled=needs in (Needs.COMPARISON, Needs.EXPECTATIONS))


def _discrete(givens: Ledger, states: States, needs: Needs, kind: type[Discrete], layout: Layout) -> Discrete:
    def preferences() -> tuple[Stated | None, Head | None]:
        givens.take("temperature")
        return stated_output(givens, states, layout, "preferences", _stated_preferences(givens, kind, layout.actions))

    if needs == Needs.PARAMETERS:
        return kind(as_far_as_known(givens, states, layout), layout.actions, givens.optional("temperature"))
    stated_pi, worked = givens.unless_stated("pi", preferences, _stated_pi(givens, layout.actions, needs))
    stated_preferences, head = worked or (None, None)
    if needs >= Needs.SCORE:
        head = layout.head(states.acted_in)
        givens.take("temperature")
    temperature = Quantity("temperature", "τ", givens.peek("temperature")) if "temperature" in givens else None
    return kind(head or layout.head(), layout.actions, temperature, stated_preferences, stated_pi)


def _by_formulas(givens: Ledger, states: States, needs: Needs, name: str) -> Discrete:
    if "model" not in givens:
        raise MissingGiven('model is missing. A direct policy gives each probability as a formula, as "θ; 1 - θ".')
    layout, formulas = model_layout(givens, states, "π" if name == "direct" else "h")
    if formulas == 1 or is_one_number(givens.peek("pi")):
        raise InputError(f"model: a {name} policy has a formula, and a probability, for each action. Part them with ;")
    layout = layout._replace(actions=action_names(givens, formulas, "model"))
    if name == "softmax":
        return _discrete(givens, states, needs, Softmax, layout)
    if "pi" in givens:
        raise InputError("pi cannot stand beside a direct policy, whose model is π. Leave it out.")
    return Direct(take_theta(givens, layout.head(states.acted_in)), layout.actions)


def read_policy(givens: Ledger, states: States, needs: Needs) -> Policy[Any]:
    givens.take("policy")
    name = policy_name(givens.problem)
    if name == "gaussian":
        return read_gaussian(givens, states, needs)
    if name == "sigmoid":
        return _discrete(givens, states, needs, Sigmoid, _sigmoid_layout(givens, states))
    if name == "direct" or "model" in givens:
        return _by_formulas(givens, states, needs, name)
    if is_one_number(givens.peek("pi")):
        return _own_row(givens, states, needs)
    layout = softmax_layout(givens, states, differentiated=needs >= Needs.SCORE)
    givens.theta_rows = tuple(layout.theta.labels or ())
    return _discrete(givens, states, needs, Softmax, layout)

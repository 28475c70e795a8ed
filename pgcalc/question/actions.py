"""Actions: their names, the givens that have an entry for each, and the one that was taken."""

import random
from decimal import Decimal
from typing import Any

import sympy

from pgcalc.errors import InputError, MissingGiven, about, did_you_mean, listed, quoted
from pgcalc.methods.batch import Action, Draw
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.gaussian import Gaussian
from pgcalc.methods.policy import Policy
from pgcalc.problem import episodes
from pgcalc.problem.numbers import Table, read_number, read_vector
from pgcalc.problem.text import Names, read_name
from pgcalc.question.ledger import Ledger
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, ZERO, div, sub
from pgcalc.working.terms import Quantity

ACTION_KEYS = ("action", "z", "u", "seed")
# Probabilities printed to three places may miss 1 by this much.
_ROUNDING_GAP = Decimal("0.002")
_DRAW_PLACES = 10**4


def named_actions(givens: Ledger) -> Names | None:
    tables = [value for key in ("pi", "preferences", "q", "old-pi") if isinstance(value := givens.peek(key), Table)]
    features = givens.peek("features")
    return givens.take("actions") or (features and features.columns) or (tables[0].names if tables else None)


def action_names(givens: Ledger, count: int, counted: str) -> Names:
    names = named_actions(givens) or Names(f"a{number}" for number in range(1, count + 1))
    if len(names) != count:
        raise InputError(
            f"actions names {len(names)} ({listed(names)}), but {counted} is for {count}. They must match."
        )
    return names


def by_action(givens: Ledger, key: str, actions: Names | None = None) -> Value:
    """A given with one number for each action, as a vector in the actions' order."""
    given, actions = givens.peek(key), actions or named_actions(givens)
    if isinstance(given, Table) and actions:
        with about(key):
            for name in given.names:
                actions.place(name, "the actions")
        given = given.ordered(actions).values
    if arrays.is_matrix(given) and key != "theta":
        raise InputError(f"{key}: give one for each action. A row for each step is for pgcalc loss.")
    if actions and len(given) != len(actions):
        raise InputError(f"{key} has {len(given)} entries, but there are {len(actions)} actions: {listed(actions)}.")
    return given


def probabilities(givens: Ledger, key: str, pi: Value, scaled: bool) -> Value:
    """`scaled` is for work that needs a sum of exactly 1. Other work takes rounded ones as a student would."""
    n, total = Notation(), arrays.total(pi)
    gap = abs(decimal(sub(total, ONE)))
    if any(not 0 <= decimal(chance) <= 1 for chance in pi):
        raise InputError(f"{key}: {n(pi)} is not a list of probabilities. Each must be from 0 to 1.")
    if gap > _ROUNDING_GAP:
        raise InputError(
            f"{key}: {n(pi)} sums to {n(total)}, not 1. Give one for each action; fractions such as 1/3 work."
        )
    if gap > Decimal("1e-12"):
        outcome = "Each entry is divided by that sum." if scaled else "It is used as stated."
        givens.note((f"{key} sums to ", Quantity("", "", total), f", not quite 1. {outcome}"))
    return arrays.combine(div, pi, total) if scaled and gap else pi


def action_index(givens: Ledger, actions: Names, text: str, key: str) -> int:
    if "sigma" in givens and "policy" not in givens and "," in text:
        raise InputError(f"{key}: a matrix θ is taken for a softmax's. For a vector action, give --policy gaussian.")
    with about(key):
        name = read_name(text)
    if name in actions:
        return actions.place(name, "the actions")
    offer = did_you_mean(name, actions) + ("" if named_actions(givens) else " Name your own with --actions.")
    if name.isdigit():
        offer = " A bare index could count from 0 or from 1, so use the name, or give --actions 0,1,…"
    raise InputError(f"{key}: {quoted(name)} is not among the actions: {listed(actions)}.{offer}")


def _number(typed: Any, key: str, dimensions: int) -> Value:
    try:
        value = typed if not isinstance(typed, str) else read_vector(typed) if dimensions > 1 else read_number(typed)
    except InputError as error:
        named = " For actions with names, list them in --actions." if typed[:1].isalpha() else ""
        raise InputError(f"{key}: {error}{named}") from None
    if len(arrays.entries(value)) != dimensions:
        raise InputError(f"{key}: an action here has {dimensions} dimensions. In an episode, write it as [0.1, 0.2].")
    return value


def _dimensions(policy: Policy[Any]) -> int:
    return policy.dimensions if isinstance(policy, Gaussian) else 1


def _draw_key(policy: Policy[Any]) -> str:
    return "u" if isinstance(policy, Discrete) else "z"


def read_action(givens: Ledger, policy: Policy[Any], typed: str | episodes.Draw, key: str) -> Action:
    if not isinstance(typed, episodes.Draw):
        if isinstance(policy, Discrete):
            return Quantity(key, "a", sympy.Integer(action_index(givens, Names(policy.actions), typed, key)))
        return Quantity(key, "a", _number(typed, key, _dimensions(policy)))
    if typed.key != _draw_key(policy):
        name = "discrete" if isinstance(policy, Discrete) else "Gaussian"
        raise InputError(f"{typed.key}: a {name} policy draws its action with {_draw_key(policy)}, not {typed.key}.")
    return Draw(Quantity(typed.key, typed.key, _number(typed.value, typed.key, _dimensions(policy))))


def _seeded_draw(givens: Ledger, key: str, dimensions: int) -> Draw:
    """Four places, so that the working can be followed by hand."""
    from statistics import NormalDist

    source = random.Random(givens.take("seed", random.randrange(10**6)))
    uniforms = [source.random() for _ in range(dimensions)]
    scaled = (round(NormalDist().inv_cdf(u) * _DRAW_PLACES) if key == "z" else int(u * _DRAW_PLACES) for u in uniforms)
    numbers = tuple(sympy.Rational(number, _DRAW_PLACES) for number in scaled)
    givens.implied.append(Quantity(key, key, numbers if dimensions > 1 else numbers[0]))
    return Draw(givens.implied[-1])


def lone_action(givens: Ledger, policy: Policy[Any], drawn_by_default: bool = False) -> Action:
    key = next(iter(givens.any_of(*ACTION_KEYS)), "seed" if drawn_by_default else None)
    if isinstance(policy, OwnRow):
        if key not in ("action", None):
            raise MissingGiven("pi: drawing an action needs the probability of each one.")
        if key and (actions := givens.take("actions")):
            action_index(givens, actions, givens.peek(key), key)
        givens.take("action")
        return Quantity("action", "a", ZERO)  # any will do: θ is already this action's row
    if key is None:
        raise MissingGiven(f"action is missing. Give --action, or draw one with --{_draw_key(policy)} or --seed.")
    if key == "seed":
        return _seeded_draw(givens, _draw_key(policy), _dimensions(policy))
    typed = givens.take(key)
    action = read_action(givens, policy, typed if key == "action" else episodes.Draw(key, typed), key)
    if isinstance(action, Quantity) and not isinstance(policy, Discrete):
        givens.as_read["action"] = action.value
    return action

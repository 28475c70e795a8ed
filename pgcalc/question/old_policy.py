"""The old policy that a ratio or a KL divergence compares with."""

from dataclasses import replace
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.discrete import Direct, Discrete, OwnRow, Sigmoid
from pgcalc.methods.gaussian import Gaussian, Spread
from pgcalc.methods.heads import Head, Parameter, starting
from pgcalc.methods.objectives import OldPolicy
from pgcalc.methods.policy import Policy
from pgcalc.methods.recorder import Stated
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.question.actions import by_action, probabilities
from pgcalc.question.gaussians import check_dimensions
from pgcalc.question.ledger import Ledger
from pgcalc.working.arrays import Value, describe_shape, shape
from pgcalc.working.precision import decimal, sign
from pgcalc.working.terms import Quantity

OLD_KEYS = ("old-pi", "old-preferences", "old-theta", "old-mu", "old-sigma")


def _stated(key: str, symbol: str, value: Value) -> Stated:
    return Stated(Quantity(key, symbol, value), checkable=False)


def _old_theta(givens: Ledger, policy: Policy[Any]) -> Quantity:
    theta, old = policy.head.theta, givens.take("old-theta")
    if theta.start is None or isinstance(policy, OwnRow) or not (policy.head.features or policy.head.stateless):
        raise MissingGiven("old-theta needs the policy's θ and the state's features. Or give --old-pi.")
    if isinstance(old, Table):
        names = Names(theta.labels or ())
        if len(names) != len(old.names) or not names.covers(old.names):
            raise InputError("old-theta: its names must be those of theta's rows.")
        old = old.ordered(names).values
    if shape(old) != shape(theta.start.value):
        sizes = describe_shape(shape(old)), describe_shape(shape(theta.start.value))
        raise InputError(f"old-theta is {sizes[0]}, but theta is {sizes[1]}. They must match.")
    return Quantity("old-theta", "θ_old", old)


def _old_gaussian(givens: Ledger, policy: Gaussian) -> Gaussian:
    for key in givens.any_of("old-mu", "old-sigma"):
        check_dimensions(givens, key, policy.dimensions)
    if "old-sigma" in givens:
        sigma = Parameter("old_sigma", "σ_old", givens.quantity("old-sigma"))
        policy = replace(policy, spread=Spread(Head(sigma, {})))
    stated = Stated(givens.quantity("old-mu"), False) if "old-mu" in givens else policy.stated_mean
    return replace(policy, stated_mean=None if "old-theta" in givens else stated, stated_density=None)


def _old_discrete(givens: Ledger, policy: Discrete) -> Discrete:
    actions, policy = Names(policy.actions), replace(policy, stated_pi=None, stated_preferences=None)
    if givens.take("old-pi"):
        pi = probabilities(givens, "old-pi", by_action(givens, "old-pi", actions), scaled=True)
        return replace(policy, stated_pi=_stated("old-pi", "π_old", pi))
    if not (h := givens.take("old-preferences")):
        return policy
    if isinstance(policy, Direct) or (isinstance(policy, Sigmoid) and shape(h) != (1,)):
        raise InputError("old-preferences: a softmax has one for each action, and a sigmoid has one. Or give --old-pi.")
    h = h[0] if isinstance(policy, Sigmoid) else by_action(givens, "old-preferences", actions)
    return replace(policy, stated_preferences=_stated("old-preferences", "h_old", h))


def read_old_policy(givens: Ledger, policy: Policy[Any], action_taken: bool) -> OldPolicy | Quantity:
    """With no old policy given, it is the policy as it starts. One number is the old chance of the action taken."""
    old_pi, start = givens.peek("old-pi"), starting(*policy.parameters)
    if shape(old_pi) == (1,):
        if not action_taken or sign(old_pi[0]) != 1 or (isinstance(policy, Discrete) and decimal(old_pi[0]) > 1):
            raise InputError("old-pi: one number is the old probability of the action taken, so it needs that action.")
        return Quantity("old-pi", "π_old", givens.take("old-pi")[0])
    if not (keys := givens.any_of(*OLD_KEYS)):
        return OldPolicy(policy, start)
    own = (
        ("old-mu", "old-sigma") if isinstance(policy, Gaussian) else () if isinstance(policy, OwnRow) else OLD_KEYS[:2]
    )
    if foreign := [key for key in keys if key not in (*own, "old-theta")]:
        raise InputError(
            f"{foreign[0]} describes another kind of policy than this one. Give --old-pi for the action taken."
        )
    if "old-theta" in givens:
        start = start | {policy.head.theta.name: _old_theta(givens, policy)}
    if isinstance(policy, Gaussian):
        return OldPolicy(_old_gaussian(givens, policy), start)
    assert isinstance(policy, Discrete)
    return OldPolicy(_old_discrete(givens, policy), start)

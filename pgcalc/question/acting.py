"""The questions of `mu`, `policy`, `sample` and `grad-logpi`."""

from dataclasses import replace
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import acting
from pgcalc.methods.batch import State
from pgcalc.methods.discrete import OwnRow
from pgcalc.methods.gaussian import Gaussian
from pgcalc.methods.policy import Policy
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.question.actions import ACTION_KEYS, lone_action
from pgcalc.question.gaussians import stated_density
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs
from pgcalc.question.old_policy import OLD_KEYS, read_old_policy
from pgcalc.question.policies import policy_name, read_policy, setting
from pgcalc.question.question import Outline
from pgcalc.question.states import LANE_STATES, States

_OF_ONE_STATE = ("state", "x", "pi", "preferences", "mu", "old-pi", "old-preferences", "old-mu", "z", "u", "seed")


def one_state(givens: Ledger) -> States:
    return States(givens, [State(givens.take("state"), "state")])


def _every_state(givens: Ledger) -> States:
    theta = givens.peek("theta")
    tables = [table.names for table in (givens.peek("features"), theta) if isinstance(table, Table)]
    names: Names = givens.peek("states") or (tables[0] if tables else LANE_STATES)
    if not (tables or "states" in givens) and theta is not None and len(theta) != len(LANE_STATES):
        raise MissingGiven(
            "state is missing. Give its features with --x, or name the states with --states or --features."
        )
    return States(givens, [State(name, "episode") for name in names])


def mu(givens: Ledger) -> Outline:
    if (name := policy_name(givens.problem)) != "gaussian":
        raise InputError(
            f"mu is a Gaussian's mean, and this policy is {name}. Use pgcalc policy for its probabilities."
        )
    one = bool(givens.any_of("state", "x", "mu")) or ("model" in givens and not givens.any_of("states", "features"))
    states = one_state(givens) if one else _every_state(givens)
    policy = read_policy(givens, states, Needs.OUTPUT)
    assert isinstance(policy, Gaussian)
    heading = setting(givens, states), "the mean" if one else "the mean in each state"
    return Outline(acting.Means(policy, states.acted_in, by_name=not one), heading, states.lane)


def with_density(givens: Ledger, policy: Policy[Any]) -> Policy[Any]:
    return replace(policy, stated_density=stated_density(givens)) if isinstance(policy, Gaussian) else policy


def _policy_and_states(givens: Ledger) -> tuple[Policy[Any], States]:
    """In every state, if the policy depends on the state and nothing speaks of just one."""
    needs = Needs.COMPARISON if givens.any_of(*OLD_KEYS) else Needs.DISTRIBUTION
    listed = givens.any_of("states", "features") or isinstance(givens.peek("theta"), Table)
    states = one_state(givens)
    if listed and not givens.any_of(*_OF_ONE_STATE):
        if stateless := givens.attempt(lambda: read_policy(givens, states, needs)):
            return stateless, states
        states = _every_state(givens)
    return read_policy(givens, states, needs), states


def policy(givens: Ledger) -> Outline:
    chosen, states = _policy_and_states(givens)
    chosen = with_density(givens, chosen) if givens.any_of(*ACTION_KEYS) else chosen
    action = lone_action(givens, chosen) if givens.any_of(*ACTION_KEYS) or isinstance(chosen, OwnRow) else None
    old = read_old_policy(givens, chosen, action is not None) if givens.any_of(*OLD_KEYS) else None
    by_name = states.acted_in[0].tag == "episode"
    plan = acting.Probabilities(chosen, states.acted_in, by_name, action, old)
    return Outline(plan, (setting(givens, states), f"π in {'each' if by_name else 'one'} state"), states.lane)


def sample(givens: Ledger) -> Outline:
    if "action" in givens:
        raise InputError("action: sample draws the action itself. Give --z, --u or --seed, or none of them.")
    states = one_state(givens)
    chosen = read_policy(givens, states, Needs.DISTRIBUTION)
    plan = acting.Sample(chosen, states.acted_in[0], lone_action(givens, chosen, drawn_by_default=True))
    return Outline(plan, (setting(givens, states), "drawing an action"), states.lane)


def scoring_policy(givens: Ledger, states: States) -> Policy[Any]:
    chosen = read_policy(givens, states, Needs.SCORE)
    if isinstance(chosen, Gaussian) and not givens.any_of("loss", "clip") and givens.take("pi"):
        givens.note("Beside a Gaussian, pi is the density, which the score does not need.")
    return chosen


def grad_logpi(givens: Ledger) -> Outline:
    states = one_state(givens)
    chosen = scoring_policy(givens, states)
    plan = acting.Scores(chosen, states.acted_in[0], lone_action(givens, chosen))
    return Outline(plan, (setting(givens, states), "the score ∇ ln π"), states.lane)

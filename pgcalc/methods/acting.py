"""`mu`, `policy`, `sample` and `grad-logpi`: the policy in one state, with nothing learned."""

import random
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.parameters import starting
from pgcalc.methods.policies import make_policy
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.policies.gaussian import Gaussian
from pgcalc.methods.states import LANE_STATES, State, States
from pgcalc.methods.update_notes import setting
from pgcalc.methods.work import Work
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names
from pgcalc.working.steps import Step
from pgcalc.working.terms import Ln


def _in_state(work: Work, doing: str) -> tuple[Policy[Any], Any]:
    name = work.take("state")
    states = States(work, [name] if name else [])
    policy = make_policy(work, states)
    work.working.heading = [setting(policy, states), doing]
    return policy, policy.distribution(State(name), starting(policy.parameters))


def _report(work: Work, *results: Any) -> None:
    assert all(isinstance(result, Step) for result in results)
    work.working.results = list(results)


def _every_state(work: Work) -> Names:
    theta = work.problem.get("theta")
    tables = [table for table in (work.problem.get("features"), theta) if isinstance(table, Table)]
    if names := work.problem.get("states") or (tables[0].names if tables else None):
        return names
    if theta is not None and len(theta) != len(LANE_STATES):
        raise MissingGiven(
            "state is missing. Give its features with --x, or name the states with --states or --features."
        )
    return LANE_STATES


def mu(work: Work) -> None:
    name = work.take("state")
    one = bool(name or work.any_of("x", "mu"))
    names = [name] * bool(name) if one else list(_every_state(work))
    states = States(work, names)
    policy = make_policy(work, states)
    if not isinstance(policy, Gaussian):
        raise InputError(
            f"mu is a Gaussian's mean, and this policy is {policy.name}. Use pgcalc policy for its probabilities."
        )
    work.working.heading = [setting(policy, states), "the mean" if one else "the mean in each state"]
    current = starting(policy.parameters)
    if one:
        _report(work, policy.mean(State(name), current))
    else:
        _report(work, *(policy.mean(State(each), current, f"mu_{each}", f"Mean in {each}") for each in names))
        work.working.implied.clear()


def policy(work: Work) -> None:
    chosen, distribution = _in_state(work, "π in one state")
    action = chosen.act(distribution, None) if work.any_of("action", "z", "u", "seed") else None
    pi = chosen.show(distribution, action)
    _report(work, pi)
    if action is not None:
        taken = pi if type(pi.value) is not tuple else chosen.probability(distribution, action)
        work.step("log_pi", "Log of π", "", Ln(taken))


def sample(work: Work) -> None:
    if "action" in work:
        raise InputError("action: sample draws the action itself. Give --z, --u or --seed, or none of them.")
    if not work.any_of("z", "u", "seed"):
        seed = work.take("seed", random.randrange(10**6))
        work.problem = work.problem | {"seed": seed}
    chosen, distribution = _in_state(work, "drawing an action")
    chosen.show_spread(distribution)
    _report(work, chosen.act(distribution, None))


def grad_logpi(work: Work) -> None:
    chosen, distribution = _in_state(work, "the score ∇ ln π")
    _report(work, *chosen.scores(distribution, chosen.act(distribution, None)).values())

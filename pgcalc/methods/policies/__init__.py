"""The policies, by the name that `policy` gives them."""

from collections.abc import Callable
from typing import Any

from pgcalc.errors import about
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.policies.gaussian import SPREAD_KEYS, Gaussian
from pgcalc.methods.policies.sigmoid import Sigmoid
from pgcalc.methods.policies.softmax import softmax_policy
from pgcalc.methods.states import States
from pgcalc.methods.work import Work
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem
from pgcalc.problem.readers import read_choice
from pgcalc.working.arrays import is_matrix

POLICIES: dict[str, Callable[[Work, States], Policy[Any]]] = {
    "gaussian": Gaussian,
    "softmax": softmax_policy,
    "sigmoid": Sigmoid,
}


def policy_name(problem: Problem) -> str:
    if "policy" in problem:
        with about("policy"):
            return read_choice(problem["policy"], tuple(POLICIES))
    theta, features = problem.get("theta"), problem.get("features")
    arrays = [theta.values if isinstance(theta, Table) else theta, problem.get("x"), features and features.values[0]]
    if "actions" in problem or "preferences" in problem or "q" in problem or any(map(is_matrix, arrays)):
        return "softmax"
    if "pi" not in problem:
        return "gaussian"
    density = type(problem["pi"]) is tuple and len(problem["pi"]) == 1 and any(key in problem for key in SPREAD_KEYS)
    return "gaussian" if density else "softmax"


def make_policy(work: Work, states: States) -> Policy[Any]:
    work.take("policy")
    return POLICIES[policy_name(work.problem)](work, states)

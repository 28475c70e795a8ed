"""The next problem: this one with its new parameters, and without its transition."""

from typing import Any

from pgcalc.methods.policies import policy_name
from pgcalc.methods.work import holds_symbol
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem
from pgcalc.problem.text import Names
from pgcalc.working.arrays import each, is_matrix
from pgcalc.working.precision import settle, sign
from pgcalc.working.scalars import ln
from pgcalc.working.steps import Working


def next_problem(working: Working, learned: dict[str, Any]) -> Problem | None:
    """`learned` holds each new parameter by key, or None for one that the question gave too little to know."""
    givens = working.givens
    if "theta" in learned and learned["theta"] is None:
        learned = learned | {"theta": _preferences_after(working)}
    values = [value.values if isinstance(value, Table) else value for value in learned.values()]
    if any(value is None or holds_symbol(value) for value in values):
        return None
    problem = {key: value for key, value in givens.items() if not GIVENS[key].transient} | learned
    problem.pop("value", None)
    if type(problem.get("values")) is tuple:  # a list of values belongs to its rewards
        del problem["values"]
    if "theta" in problem and policy_name(givens) == "softmax":
        problem |= _softmax_layout(givens, problem)
    return problem


def _preferences_after(working: Working) -> Any:
    """With π alone there is no θ, but ln π′ serves as one."""
    after = working.steps.get("pi_new")
    if after is None or "x" in working.givens or "features" in working.givens or not all(map(sign, after.value)):
        return None
    return each(lambda chance: settle(ln(chance)), after.value)


def _softmax_layout(givens: Problem, problem: Problem) -> Problem:
    """What only the transition's givens said about the policy, without which θ would be misread."""
    kept: Problem = {}
    theta = problem["theta"]
    if (
        "x" in givens
        and "features" not in givens
        and not is_matrix(theta.values if isinstance(theta, Table) else theta)
    ):
        kept = (
            {"features": Table(Names([givens["state"]]), (givens["x"],))} if "state" in givens else {"x": givens["x"]}
        )
    by_action = [table for key in ("pi", "preferences", "q") if isinstance(table := givens.get(key), Table)]
    if by_action and "actions" not in givens:
        kept["actions"] = by_action[0].names
    return kept | ({"policy": "softmax"} if policy_name(problem | kept) != "softmax" else {})

"""The next problem: this one with its new parameters, and without its transition."""

from collections.abc import Mapping

from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem
from pgcalc.problem.text import Names
from pgcalc.question.experience import listed_values
from pgcalc.question.ledger import Ledger
from pgcalc.question.policies import policy_name
from pgcalc.question.question import Question
from pgcalc.working.arrays import Value, each, is_matrix
from pgcalc.working.precision import holds_symbol, settle, sign
from pgcalc.working.scalars import ONE, ln, mul
from pgcalc.working.steps import Step


def next_problem(question: Question, steps: Mapping[str, Step]) -> Problem | None:
    """None if a new parameter holds a symbol, or if the question gave too little to know it."""
    givens = question.givens
    problem = {key: value for key, value in givens.items() if not GIVENS[key].transient}
    for name, home in question.outline.learned.items():
        value = steps[f"{name}_new"].value if f"{name}_new" in steps else _preferences_after(givens, steps)
        if value is None or holds_symbol(value):
            return None
        problem[home.key] = home.holding(value)
    problem.pop("value", None)
    if not problem.keys() & {"old-theta", "clip"}:  # it belonged to an old μ
        problem.pop("old-sigma", None)
    if "values" in givens and listed_values(Ledger(givens)):  # they belong to their rewards
        del problem["values"]
    if "theta" in problem and "model" not in problem and policy_name(givens) == "softmax":
        problem |= _softmax_layout(givens, problem)
    return problem


def _preferences_after(givens: Problem, steps: Mapping[str, Step]) -> Value:
    """With π alone there is no θ, but τ ln π′ serves as one."""
    after = steps.get("pi_new")
    if after is None or "x" in givens or "features" in givens or not all(map(sign, after.value)):
        return None
    return each(lambda chance: settle(mul(givens.get("temperature", ONE), ln(chance))), after.value)


def _softmax_layout(givens: Problem, problem: Problem) -> Problem:
    """What only the transition's givens said about the policy, without which θ would be misread."""
    kept: Problem = {}
    theta = problem["theta"]
    if "x" in givens and "features" not in givens and not is_matrix(getattr(theta, "values", theta)):
        named = "state" in givens
        kept = {"features": Table(Names([givens["state"]]), (givens["x"],))} if named else {"x": givens["x"]}
    by_action = [table for key in ("pi", "preferences", "q") if isinstance(table := givens.get(key), Table)]
    if by_action and "actions" not in givens:
        kept["actions"] = by_action[0].names
    return kept | ({"policy": "softmax"} if policy_name(problem | kept) != "softmax" else {})

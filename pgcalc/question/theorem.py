"""The question of `theorem`: on a small MDP, or in one state."""

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.theory.baselines import OneState
from pgcalc.methods.theory.theorem import BestCorridor, Theorem
from pgcalc.problem.text import Names
from pgcalc.question import cost
from pgcalc.question.acting import one_state
from pgcalc.question.actions import by_action
from pgcalc.question.ledger import Ledger
from pgcalc.question.mdps import corridor_givens, read_mdp
from pgcalc.question.needs import Needs
from pgcalc.question.policies import policy_name, read_policy
from pgcalc.question.question import Outline
from pgcalc.question.states import States, read_baselines
from pgcalc.working.arrays import entries
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity

_CORRIDOR_RULES = ("The reward is -1 a step. The actions are right and left, and are reversed in s2.",)


def _policy(givens: Ledger, states: States) -> tuple[Discrete, int]:
    """The policy, and the cost of its sums."""
    gaussian = policy_name(givens.problem) == "gaussian"
    policy = None if gaussian else read_policy(givens, states, Needs.EXPECTATIONS)
    if not isinstance(policy, Discrete) or isinstance(policy, OwnRow):
        raise InputError("policy: the theorem's sums need a probability for each action: a softmax or a sigmoid.")
    features = max((len(entries(x.value)) for x in policy.head.features.values()), default=1)
    parameters = cost.size(policy.parameters) or len(policy.actions) * features
    work = len(states.acted_in) * len(policy.actions) * parameters
    if parameters > limits.MDP_PARAMETERS or len(policy.actions) > limits.THEOREM_ACTIONS or work > limits.THEOREM_WORK:
        raise InputError(
            f"theta: the limit for the theorem is {limits.MDP_PARAMETERS} parameters, {limits.THEOREM_ACTIONS} "
            f"actions, and {limits.THEOREM_WORK:,} for states × actions × parameters."
        )
    return policy, work


def _in_one_state(givens: Ledger) -> Outline:
    states = one_state(givens)
    policy, work = _policy(givens, states)
    q = stated = None
    if givens.take("q"):
        q = Quantity("q", "Q", by_action(givens, "q", Names(policy.actions)))
        stated, _ = givens.unless_stated("value", lambda: policy)
    elif "baseline" in givens:
        givens.note("Give --q to see what the baseline does to the variance.")
    else:
        raise MissingGiven("q is missing. Give each action's value with --q, or a --baseline to see its term.")
    plan = OneState(policy, states.acted_in[0], q, read_baselines(givens, states.acted_in), stated)
    return Outline(plan, ("One state", "what a baseline does"), cost=work)


def theorem(givens: Ledger) -> Outline:
    if givens.any_of("q", "pi", "preferences") and not givens.any_of("env", "transitions"):
        return _in_one_state(givens)
    if givens.take("env") == "lane-keeping":
        raise InputError("env: the theorem's sums need discrete actions. Use --env corridor, or an MDP file.")
    corridor = "env" in givens
    givens.problem = (corridor_givens(givens.problem) if corridor else {}) | givens.problem
    mdp = read_mdp(givens.problem)
    givens.used.update(("states", "actions", "start", "transitions", "gamma"))
    heading = "The corridor" if corridor else "A small MDP", "the policy gradient theorem"
    rules = _CORRIDOR_RULES if corridor else ()
    if corridor and not givens.any_of("theta", "preferences", "pi"):
        if givens.peek("gamma") is not ONE or mdp.start or "carry" in givens:
            raise MissingGiven("theta is missing. The corridor's closed form is for gamma = 1, from s1, with no carry.")
        return Outline(BestCorridor(mdp), heading, rules=rules)
    if "pi" in givens:
        raise MissingGiven("theta: the theorem differentiates with respect to θ, so give --theta, and leave out --pi.")
    policy, work = _policy(givens, States(givens, mdp.states))
    plan = Theorem(mdp, policy, givens.quantity("gamma"), read_baselines(givens, mdp.states))
    return Outline(plan, heading, rules=rules, cost=work)

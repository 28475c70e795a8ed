"""The question of `train`: an environment, and the update that each of its transitions makes."""

import random
from dataclasses import dataclass

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.theory.mdp import Mdp
from pgcalc.methods.update import Update
from pgcalc.problem.episodes import Episode
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table, read_vector
from pgcalc.problem.problem import Problem
from pgcalc.problem.text import Names
from pgcalc.question import cost
from pgcalc.question.algorithms import choose_algorithm
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.ledger import Ledger
from pgcalc.question.mdps import corridor_givens, read_mdp
from pgcalc.question.question import Question
from pgcalc.question.resolve import resolve
from pgcalc.question.states import LANE_STATES
from pgcalc.working.scalars import ONE, ZERO

_CORRIDOR_START = "-1.47,1.47"  # goes right about 5 % of the time
_ENVIRONMENT_KEYS = ("env", "start", "transitions", "seed", "alpha")


@dataclass(frozen=True)
class Training:
    mdp: Mdp | None  # None is lane keeping
    tour: Question  # an update along an episode that visits every state in order
    plan: Update
    n_step: int | None  # None for a Monte Carlo method
    givens: Problem  # as stated, with the defaults
    defaults: tuple[str, ...]
    unused: tuple[str, ...]
    heading: tuple[str, str]


def _refuse_what_it_cannot_do(givens: Ledger) -> None:
    if transient := [
        key for key in givens.problem if GIVENS[key].transient and key not in ("seed", "title", "find", "x")
    ]:
        raise InputError(f"{listed(transient)}: train plays its own episodes, so it takes no transition.")
    keys = givens.any_of("lambda", "carry", "loss", "clip", "natural", "normalize", "credit", "old-theta")
    if givens.peek("updates", "sequential") != "sequential" or keys or isinstance(givens.peek("baseline"), str):
        key = keys[0] if keys else "updates" if "updates" in givens else "baseline"
        raise InputError(f"{key}: train updates after every step, in floating point, so it cannot do that.")


def _environment(givens: Ledger) -> tuple[Mdp | None, Problem]:
    """The MDP, and the givens that it adds."""
    if givens.peek("env") == "lane-keeping":
        if clashing := givens.any_of("states", "actions", "transitions", "start"):
            raise InputError(f"{listed(clashing)}: lane keeping has its own states and a Gaussian policy.")
        if "average-reward" not in givens:
            givens.take("gamma", ONE)
        return None, {"states": LANE_STATES, "policy": "gaussian"}
    built_in = corridor_givens(givens.problem) if "env" in givens else {}
    if "x" in built_in:
        givens.take("theta", read_vector(_CORRIDOR_START))
    return read_mdp(built_in | givens.problem, continuing="average-reward" in givens), built_in


def _default_critic(givens: Ledger, states: Names, algorithm: str) -> None:
    if not givens.any_of("alpha-w", *CRITIC_KEYS):
        raise MissingGiven("alpha-w is missing. Give the critic's step size, such as --alpha-w 2^-6.")
    # The corridor's states look alike, so its baseline is one number. A bootstrap needs to tell them apart.
    single = givens.peek("env") == "corridor" and algorithm == "reinforce-baseline"
    if "critic-model" in givens:
        return
    if "values" in givens or not (single or givens.any_of("w", "critic-features")):
        givens.take("values", Table(states, (ZERO,) * len(states)))
        return
    own = givens.peek("critic-features", (ONE,))
    if len(givens.take("w", (ZERO,) * len(own.values[0] if isinstance(own, Table) else own))) == 1:
        givens.take("critic-features", (ONE,))


def resolve_training(problem: Problem) -> Training:
    givens = Ledger(problem)
    _refuse_what_it_cannot_do(givens)
    # Here a critic's step size, or n, is enough to say that there is one.
    with_critic = Ledger({"w": ()} | problem if givens.any_of("alpha-w", "n-step") else problem)
    algorithm = givens.take("algorithm", choose_algorithm(with_critic, whole_episodes=True))
    givens.take("seed", random.randrange(10**6))
    mdp, built_in = _environment(givens)
    states = Names(mdp.names) if mdp else LANE_STATES
    if algorithm == "actor-critic" and "baseline" in givens:
        raise InputError("baseline cannot stand beside a critic, which is the baseline. Leave it out.")
    if algorithm != "reinforce" and "baseline" not in givens:
        _default_critic(givens, states, algorithm)
    whole = built_in | problem | givens.defaults
    tour = Episode(states, (whole["actions"][0] if mdp else "0",) * len(states), (ZERO,) * len(states))
    question = resolve("update", {"states": states} | whole | {"episode": (tour,), "alpha": ONE})
    plan = question.outline.plan
    assert isinstance(plan, Update)
    if cost.size([*plan.policy.parameters, plan.critic.parameter]) > 2 * limits.MDP_PARAMETERS:
        raise InputError(f"theta: the limit for training is {2 * limits.MDP_PARAMETERS} parameters, with the critic's.")
    defaults = givens.defaults | {key: question.givens[key] for key in question.defaults}
    n_step = problem.get("n-step", 1) if algorithm == "actor-critic" else None
    name = {"corridor": "The corridor", "lane-keeping": "Lane keeping"}.get(givens.peek("env"), "An MDP")
    unused = tuple(key for key in question.unused if key in problem and key not in _ENVIRONMENT_KEYS)
    stated = {key: value for key, value in problem.items() if key != "alpha"}
    heading = name, f"{n_step}-step actor-critic" if n_step else question.outline.heading[1]
    return Training(mdp, question, plan, n_step, stated | defaults, tuple(defaults), unused, heading)

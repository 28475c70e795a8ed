"""Which algorithm a problem means."""

from pgcalc.errors import InputError, listed
from pgcalc.question.critics import CRITIC_KEYS
from pgcalc.question.ledger import Ledger

ALGORITHMS = {"reinforce": "REINFORCE", "reinforce-baseline": "REINFORCE with baseline", "actor-critic": "actor-critic"}
_ONE_STEP_FORMS = ("trace", "trace-w", "average-reward")
_NEXT_KEYS = ("next-state", "next-x", "next-value", "terminal")


def choose_algorithm(givens: Ledger, whole_episodes: bool) -> str:
    if own := givens.any_of(*_ONE_STEP_FORMS):
        for key in givens.any_of("lambda", "q", "baseline", "advantages", "n-step", "algorithm"):
            if givens.peek(key) != {"n-step": 1, "algorithm": "actor-critic"}.get(key):
                raise InputError(f"{own[0]} belongs to one-step actor-critic, so leave out {key}.")
    if algorithm := givens.take("algorithm") or (own and "actor-critic"):
        return str(algorithm)
    if not givens.any_of(*CRITIC_KEYS, "next-value") or givens.any_of("q", "advantages"):
        return "reinforce"
    if givens.any_of("n-step", "lambda", "delta", "advantage"):
        return "actor-critic"
    bootstraps = not whole_episodes and bool(givens.any_of(*_NEXT_KEYS))
    if bootstraps != bool(givens.any_of("return", "returns", "rewards")):
        return "actor-critic" if bootstraps else "reinforce-baseline"
    if whole_episodes or bootstraps:
        beside = "an episode" if whole_episodes else listed(givens.any_of("return", "rewards", *_NEXT_KEYS))
        raise InputError(
            f"algorithm: a critic with {beside} fits two algorithms. "
            "Give --algorithm reinforce-baseline or --algorithm actor-critic."
        )
    raise InputError(
        "algorithm: a critic with no next state fits two algorithms. For actor-critic, give --reward with "
        "--next-state, --next-value or --terminal. For REINFORCE with a baseline, give --return."
    )


def algorithm_along_rewards(givens: Ledger, lone: bool) -> str:
    """The algorithm whose signal an advantage is, where no update is asked for."""
    if lone or givens.any_of("algorithm", *_ONE_STEP_FORMS):
        bootstraps = choose_algorithm(givens, whole_episodes=False) == "actor-critic"
    else:
        bootstraps = bool(givens.any_of("lambda", "n-step")) and ("rewards" in givens or "returns" not in givens)
    return "actor-critic" if bootstraps else "reinforce-baseline"

"""From a command and its givens to the question that they ask."""

from collections.abc import Callable

from pgcalc.problem.problem import Problem
from pgcalc.question import acting, evaluating
from pgcalc.question.ledger import Ledger
from pgcalc.question.question import Outline, Question
from pgcalc.question.updates import gradient, update


def _theorem(givens: Ledger) -> Outline:
    from pgcalc.question.theorem import theorem

    return theorem(givens)


def _loss(givens: Ledger) -> Outline:
    from pgcalc.question.loss import loss

    return loss(givens)


COMMANDS: dict[str, Callable[[Ledger], Outline]] = {
    "mu": acting.mu,
    "policy": acting.policy,
    "sample": acting.sample,
    "grad-logpi": acting.grad_logpi,
    "return": evaluating.return_,
    "td-error": evaluating.td_error,
    "advantage": evaluating.advantage,
    "update": update,
    "gradient": gradient,
    "loss": _loss,
    "theorem": _theorem,
}


def resolve(command: str, problem: Problem) -> Question:
    """Every given is now used, refused, or listed as unused or as overruled by a stated value."""
    givens = Ledger(problem)
    outline = COMMANDS[command](givens)
    return Question(
        command,
        outline,
        problem | givens.as_read | givens.defaults | {"find": command},
        tuple(givens.defaults),
        tuple(key for key in givens.unused() if key in problem),
        {key: tuple(k for k in problem if k in keys - givens.used) for key, keys in givens.overruled.items()},
        tuple(givens.implied),
        givens.theta_rows,
        tuple(givens.notes),
        givens.symbols,
    )

"""From a command and its givens to the question that they ask."""

from pgcalc.problem.problem import Problem
from pgcalc.question import acting, updates
from pgcalc.question.ledger import Ledger
from pgcalc.question.question import Outline, Question


def _outline(command: str, givens: Ledger) -> Outline:
    """The rarer questions are imported only when they are asked, to keep start-up short."""
    match command:
        case "return":
            from pgcalc.question.evaluating import return_ as ask
        case "td-error":
            from pgcalc.question.evaluating import td_error as ask
        case "advantage":
            from pgcalc.question.evaluating import advantage as ask
        case "theorem":
            from pgcalc.question.theorem import theorem as ask
        case "loss":
            from pgcalc.question.loss import loss as ask
        case "update" if "natural" in givens:
            from pgcalc.question.natural import natural as ask
        case _:
            return _COMMON[command](givens)
    return ask(givens)


_COMMON = {
    "mu": acting.mu,
    "policy": acting.policy,
    "sample": acting.sample,
    "grad-logpi": acting.grad_logpi,
    "update": updates.update,
    "gradient": updates.gradient,
}


def resolve(command: str, problem: Problem) -> Question:
    """Every given is now used, refused, or listed as unused or as overruled by a stated value."""
    givens = Ledger(problem)
    outline = _outline(command, givens)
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

"""Works a command on a problem, raising the precision until every digit is certain."""

from collections.abc import Callable

from pgcalc.errors import InputError
from pgcalc.methods import acting, evaluating
from pgcalc.methods.update import update
from pgcalc.methods.work import Replacements, Work
from pgcalc.problem.problem import Problem
from pgcalc.working.interval import BITS, RESOLUTION_BITS, START_BITS, NeedsPrecision
from pgcalc.working.scalars import Diverged
from pgcalc.working.steps import Working

_MOST_BITS = 40_000


def _theorem(work: Work) -> None:
    from pgcalc.methods.theory.theorem import theorem

    theorem(work)


COMMANDS: dict[str, Callable[[Work], None]] = {
    "mu": acting.mu,
    "policy": acting.policy,
    "sample": acting.sample,
    "grad-logpi": acting.grad_logpi,
    "return": evaluating.return_,
    "td-error": evaluating.td_error,
    "advantage": evaluating.advantage,
    "update": update,
    "theorem": _theorem,
}


def solve(
    command: str, problem: Problem, replacements: Replacements | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Working:  # fmt: skip
    def rework(changes: Problem) -> Working:
        return solve(command, {key: value for key, value in (problem | changes).items() if value is not None})

    bits, reached = START_BITS, 1.0

    def advance(done: int, total: int) -> None:
        nonlocal reached
        reached = done / total
        if progress:
            progress(done, total)

    while bits <= _MOST_BITS:
        work = Work(command, problem, replacements)
        work.rework, work.progress, work.working.bits = rework, advance, bits
        token = BITS.set(bits)
        try:
            COMMANDS[command](work)
            return work.finish()
        except NeedsPrecision:
            bits = _more_bits(bits, reached)
        except Diverged as error:
            when = "" if work.place.t is None else f" at t = {work.place.t}"
            advice = "The run diverges" if "episode" in problem else "The numbers are too large"
            raise InputError(
                f"{advice}{when}: {error}. Check the step sizes (--alpha, --alpha-w) and the spread."
            ) from None
        except ZeroDivisionError:
            advice = "Carry more places." if "carry" in problem else "Check the givens."
            raise InputError(f"A step divides by zero or takes the logarithm of zero. {advice}") from None
        finally:
            BITS.reset(token)
    raise InputError(
        "The run is so sensitive that 12,000 digits cannot make its result certain. Lower --alpha or --alpha-w."
    )


def _more_bits(bits: int, reached: float) -> int:
    """First enough to tell a value from zero; after that, enough for the rate at which the run used them up."""
    if bits == START_BITS:
        return RESOLUTION_BITS + START_BITS
    return int(bits * min(max(1.15 / reached, 1.5), 4))

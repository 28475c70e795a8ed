"""Works a command on a problem, raising the precision until every digit is certain."""

import math
from collections.abc import Callable

from pgcalc.errors import InputError
from pgcalc.methods import acting, evaluating
from pgcalc.methods.handover import next_problem
from pgcalc.methods.update import update
from pgcalc.methods.work import Replacements, Work
from pgcalc.problem.problem import Problem
from pgcalc.working.interval import BITS, RESOLUTION_BITS, START_BITS, NeedsPrecision, WornBounds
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


class _Precision:
    """Bounds drift apart at every step of a long run, so it starts with a reserve of bits and spends it evenly."""

    def __init__(self, progress: Callable[[int, int], None] | None) -> None:
        self.base, self.reserve, self.reached, self.progress = START_BITS, 0, 1.0, progress

    def advance(self, done: int, total: int) -> None:
        self.reached = done / total
        if self.reserve:  # in round numbers, so that values cached by precision stay useful
            BITS.set(self.base + math.ceil(self.reserve * (1 - self.reached) / 128) * 128)
        if self.progress:
            self.progress(done, total)

    def raise_after(self, shortfall: NeedsPrecision) -> None:
        worn = isinstance(shortfall, WornBounds)
        if worn or self.base > START_BITS:
            # Ordinary digits can use up the bits that were added for telling a value from zero.
            spare = self.base - START_BITS if worn else 0
            needed = int(1.15 * (START_BITS // 2 + spare + self.reserve) / self.reached) - spare
            self.reserve = min(needed + self.reserve // 4, _MOST_BITS // 4 + 2 * self.reserve)
        else:
            self.base += RESOLUTION_BITS
        self.reached = 1.0


def solve(
    command: str, problem: Problem, replacements: Replacements | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Working:  # fmt: skip
    def rework(changes: Problem) -> Working:
        return solve(command, {key: value for key, value in (problem | changes).items() if value is not None})

    precision = _Precision(progress)
    while precision.base + precision.reserve <= _MOST_BITS:
        work = Work(command, problem, replacements)
        work.rework, work.progress = rework, precision.advance
        work.working.bits = precision.base + precision.reserve
        token = BITS.set(work.working.bits)
        try:
            COMMANDS[command](work)
            working = work.finish()
            working.next = next_problem(working, work.learned)
            return working
        except NeedsPrecision as shortfall:
            precision.raise_after(shortfall)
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

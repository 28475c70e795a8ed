"""Works a plan, raising the precision until every digit is certain."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from pgcalc import limits
from pgcalc.methods.recorder import Recorder
from pgcalc.working.interval import BITS, RESOLUTION_BITS, START_BITS, NeedsPrecision, WornBounds
from pgcalc.working.scalars import Diverged
from pgcalc.working.steps import Place, Step, Summary


class Plan(Protocol):
    """What to work out, and from which numbers. It is frozen, so it can be worked any number of times."""

    def work(self, work: Recorder) -> list[Step]:
        """Record the steps, and return those that are results."""


class Worked(NamedTuple):
    steps: dict[str, Step]
    results: list[Step]
    summaries: list[Summary]
    bits: int


class Overflow(ArithmeticError):
    def __init__(self, reason: str, place: Place) -> None:
        self.reason, self.place = reason, place


class TooSensitive(ArithmeticError):
    """No precision that can be afforded makes the digits certain."""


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
            self.reserve = min(needed + self.reserve // 4, limits.BITS // 4 + 2 * self.reserve)
        else:
            self.base += RESOLUTION_BITS
        self.reached = 1.0


def run(
    plan: Plan, carry: int | None = None, most_bits: int = limits.BITS,
    progress: Callable[[int, int], None] | None = None,
) -> Worked:  # fmt: skip
    precision = _Precision(progress)
    while (bits := precision.base + precision.reserve) <= most_bits:
        work, token = Recorder(carry, precision.advance), BITS.set(bits)
        try:
            results = plan.work(work)
            return Worked(dict(work.steps), results, work.summaries, bits)
        except NeedsPrecision as shortfall:
            precision.raise_after(shortfall)
        except Diverged as error:
            raise Overflow(str(error), work.place) from None
        finally:
            BITS.reset(token)
    raise TooSensitive

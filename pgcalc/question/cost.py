"""What a question would cost, judged before any of it is worked."""

from collections.abc import Iterable

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.heads import Parameter
from pgcalc.question.ledger import Ledger
from pgcalc.working.arrays import entries
from pgcalc.working.scalars import UNKNOWNS, ZERO

# A time step costs about this many numbers, whatever its size, and more if a policy acts in it.
_STEP, ACTING = 4, 10
# Arithmetic on symbols is about this many times slower.
_SYMBOLS = 20


def size(parameters: Iterable[Parameter | None]) -> int:
    return sum(len(entries(parameter.start.value)) for parameter in parameters if parameter and parameter.start)


def check_symbolic_sums(givens: Ledger, batch: Batch, reach: int) -> None:
    """With no γ, a sum of up to `reach` rewards has a term for each that is not 0."""
    terms = (sum(reward.value is not ZERO for reward in episode.rewards[:reach]) for episode in batch)
    if "gamma" not in givens and max(terms) > limits.SYMBOLIC_TERMS:
        raise MissingGiven("gamma: with a symbol here the working would be unreadable. Give --gamma.")


def numbers_worked(givens: Ledger, batch: Batch, each_step: int) -> int:
    """Refuses work that is past the limit. `each_step` counts the parameters, actions and features at one time."""
    longest = max(episode.end for episode in batch)
    steps = max(count_steps(batch), longest)
    work = steps * _STEP + count_steps(batch) * (each_step + min(givens.peek("n-step", 0), longest))
    if work > limits.WORK:
        raise InputError(
            f"episode: its steps, times the parameters, actions and rewards that each one handles, come to {work:,} "
            f"numbers. The limit is {limits.WORK:,}."
        )
    if givens.symbols and (work * _SYMBOLS > limits.WORK or count_steps(batch) > limits.SYMBOLIC_STEPS):
        missing = [key for key in UNKNOWNS if key not in givens and (key != "return" or not batch[0].rewards)]
        raise MissingGiven(f"This is too much working to do in symbols. Give {listed(f'--{key}' for key in missing)}.")
    return work

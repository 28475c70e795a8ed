"""A rollout or a batch given as columns, with an entry for each step."""

from dataclasses import replace
from itertools import pairwise

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.batch import Batch, Episode, State
from pgcalc.problem.givens import GIVENS
from pgcalc.question.ledger import Ledger
from pgcalc.working.arrays import is_matrix
from pgcalc.working.notation import subscript
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity

COLUMN_KEYS = tuple(key for key, given in GIVENS.items() if given.group == "Columns")


def count_rows(givens: Ledger, steps: int = 0) -> int:
    """The length that every column shares. `steps` is that of the episodes, if there are any."""
    lengths = {key: len(givens.peek(key)) for key in givens.any_of("rewards", *COLUMN_KEYS)}
    lengths |= {key: len(givens.peek(key)) for key in ("preferences", "old-preferences") if is_matrix(givens.peek(key))}
    lengths |= {"episode": steps} if steps else {"reward": 1} if "reward" in givens else {}
    if lengths.get("advantages") == 1 < len(lengths):  # one number stands for the whole column
        del lengths["advantages"]
    if (
        lengths.get("scores", 1) > 1
        and not is_matrix(givens.peek("scores"))
        and set(lengths.values()) - {lengths["scores"]} == {1}
    ):
        lengths["scores"] = 1  # a single row
    if len(set(lengths.values())) > 1:
        by_length = {size: [key for key in lengths if lengths[key] == size] for size in lengths.values()}
        sizes = "; ".join(f"{size:,} in {listed(keys)}" for size, keys in by_length.items())
        raise InputError(f"the columns differ in length: {sizes}. Each needs an entry for every step.")
    return max(lengths.values(), default=0)


def column(givens: Ledger, key: str, rows: int, symbol: str = "") -> tuple[Quantity, ...]:
    """Empty if the problem does not have it."""
    entries, symbol = givens.take(key) or (), symbol or GIVENS[key].symbol
    entries = entries * rows if len(entries) == 1 else entries
    timed = symbol.endswith("ₜ")
    return tuple(
        Quantity(key, symbol[:-1] + subscript(t) if timed else symbol, entry) for t, entry in enumerate(entries)
    )


def split(givens: Ledger, whole: Episode) -> Batch:
    """A run of steps, cut into episodes where one is done or truncated."""
    rows = whole.end
    dones, cuts = ([flag is ONE for flag in givens.take(key) or [None] * rows] for key in ("dones", "truncated"))
    if any(cut and not done for cut, done in zip(cuts, dones, strict=True)) and "next-values" not in givens:
        raise MissingGiven("truncated needs next-values, since the next row's value belongs to another episode.")
    if "terminal" in givens and "dones" in givens and not dones[-1]:
        raise InputError("terminal says that the last step ends its episode, and dones says that it does not.")
    ended = dones[-1] if "dones" in givens else whole.ended and not cuts[-1]
    episodes = []
    for start, end in pairwise([0, *(row + 1 for row in range(rows - 1) if dones[row] or cuts[row]), rows]):
        last = whole.states[-1] if end == rows else State(None, -end)
        episodes.append(
            replace(
                whole,
                states=(*whole.states[start:end], last),
                rewards=whole.rewards[start:end],
                discounts=whole.discounts[start:end],
                ended=ended if end == rows else dones[end - 1],
                earlier_steps=start,
                first_row=start,
            )
        )
    return tuple(episodes)

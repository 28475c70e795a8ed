"""Slips that amount to working another problem: another convention, or a program's usual bugs with a rollout."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from pgcalc.marking.slips import SLIPS, Slip, convention
from pgcalc.working.scalars import ONE, ZERO, Scalar
from pgcalc.working.steps import Working

Givens: TypeAlias = dict[str, Any]  # None takes one away


class Rollout(NamedTuple):
    dones: list[bool]
    cuts: list[bool]  # where a time limit ended the episode
    ahead: list[Scalar]  # the value of the state after each step, if there is a critic
    goes_on: bool  # whether the last of those is known

    @classmethod
    def of(cls, givens: Givens) -> "Rollout":
        rows = len(givens["rewards"])
        dones, cuts = ([flag is ONE for flag in givens.get(key) or [ZERO] * rows] for key in ("dones", "truncated"))
        values = givens["values"] if type(givens.get("values")) is tuple else ()
        ahead = [
            *(givens.get("next-values") or values[1:]),
            *([givens["next-value"]] if "next-value" in givens else []),
        ]
        return cls(dones, cuts, [*ahead, ZERO][:rows] if values else [], len(ahead) >= rows)

    def given(self, dones: Sequence[bool], cuts: Sequence[bool] = (), ahead: Sequence[Scalar] = ()) -> Givens:
        dones = [*dones[:-1], dones[-1] or not self.goes_on]
        flags = [
            tuple(ONE if flag else ZERO for flag in column) or None for column in (dones, cuts if any(cuts) else ())
        ]
        return {"dones": flags[0], "truncated": flags[1], "terminal": None} | (
            {"next-values": tuple(ahead)} if ahead else {}
        )

    @property
    def never(self) -> list[bool]:
        return [False] * len(self.dones)

    @property
    def ends(self) -> list[bool]:
        return [done or cut for done, cut in zip(self.dones, self.cuts, strict=True)]


def _dones_ignored(rollout: Rollout) -> Iterator[Givens]:
    if any(rollout.dones):
        yield rollout.given(rollout.never)
        if any(rollout.cuts):
            yield rollout.given(rollout.never, rollout.cuts)


def _sum_runs_on(rollout: Rollout) -> Iterator[Givens]:
    if any(rollout.dones[:-1]) and rollout.ahead:
        masked = [ZERO if done else value for done, value in zip(rollout.dones, rollout.ahead, strict=True)]
        yield rollout.given(rollout.never, ahead=masked)


def _dones_shifted(rollout: Rollout) -> Iterator[Givens]:
    if any(dones := rollout.dones):
        yield rollout.given([False, *dones[:-1]], rollout.cuts)
        yield rollout.given([*dones[1:], dones[-1]], rollout.cuts)


def _terminal_valued(rollout: Rollout) -> Iterator[Givens]:
    if any(rollout.dones) and rollout.ahead:
        yield rollout.given(rollout.never, rollout.ends, rollout.ahead)


def _cut_as_terminal(rollout: Rollout) -> Iterator[Givens]:
    if any(rollout.cuts):
        yield rollout.given(rollout.ends)


def _cut_ignored(rollout: Rollout) -> Iterator[Givens]:
    if any(rollout.cuts):
        yield rollout.given(rollout.dones)


def _not_bootstrapped(rollout: Rollout) -> Iterator[Givens]:
    if rollout.goes_on and not rollout.dones[-1]:
        yield rollout.given([*rollout.dones[:-1], True], rollout.cuts)


Ways: TypeAlias = Callable[[Working], Iterator[Givens]]


def _of_rollout(ways: Callable[[Rollout], Iterator[Givens]]) -> Ways:
    def of(working: Working) -> Iterator[Givens]:
        if "rewards" in working.givens and working.command != "update":
            yield from ways(Rollout.of(working.givens))

    return of


def _standardised(choice: str) -> Ways:
    def of(working: Working) -> Iterator[Givens]:
        if working.givens.get("normalize", choice) != choice:
            yield {"normalize": choice}

    return of


def _entropy_penalised(working: Working) -> Iterator[Givens]:
    if "entropy-coef" in working.givens:
        yield {"entropy-coef": -working.givens["entropy-coef"]}


def _applied(name: str, choice: str, hint: str) -> tuple[Slip, Ways]:
    """Summed changes are an edit of sequential ones, and one episode makes the rest the same as summed."""

    def of(working: Working) -> Iterator[Givens]:
        in_force, episodes = working.conventions.get("updates", choice), len(working.givens.get("episode", ()))
        is_edit = (in_force, choice) == ("sequential", "summed")
        if in_force != choice and not is_edit and (episodes > 1 or choice == "sequential"):
            yield {"updates": choice}

    return convention(name, "updates", choice, hint), of


def _traced(choice: str, hint: str) -> tuple[Slip, Ways]:
    """With traces γᵗ is inside the trace, where no edit of the change reaches it."""

    def of(working: Working) -> Iterator[Givens]:
        if working.givens.keys() & {"trace", "trace-w"} and working.conventions.get("gamma-t", choice) != choice:
            yield {"gamma-t": choice}

    return convention("gamma-t", "gamma-t", choice, hint), of


def _bug(name: str, hint: str, ways: Ways) -> tuple[Slip, Ways]:
    return Slip(name, hint, throughout=True), ways


# fmt: off
MISREADINGS: list[tuple[Slip, Ways]] = [
    _applied("summed-updates", "summed", "You worked every step from the starting parameters."),
    _applied("summed-updates", "per-episode", "You applied the changes only at each episode's end."),
    _applied("summed-updates", "mean", "You averaged the changes over the episodes."),
    _applied("sequential-updates", "sequential", "You updated the parameters after every step."),
    _traced("none", "You left γᵗ out of the traces."),
    _traced("actor", "You scaled only θ's trace by γᵗ."),
    _traced("both", "You scaled every trace by γᵗ."),
    _bug("entropy-sign", "You gave the entropy term the wrong sign. It is a bonus, so a loss subtracts it.",
         _entropy_penalised),
    _bug("n-for-n-minus-one", "You divided the variance by n, as NumPy's std does, and not by n - 1.",
         _standardised("population")),
    _bug("n-minus-one-for-n", "You divided the variance by n - 1, as PyTorch's std does, and not by n.",
         _standardised("sample")),
    _bug("no-bootstrap", "You left out the value after the last step, though its episode goes on.",
         _of_rollout(_not_bootstrapped)),
    _bug("time-limit-as-terminal", "You took a time limit as terminal. The sum stops there, but the next value counts.",
         _of_rollout(_cut_as_terminal)),
    _bug("dones-ignored", "You ignored the done flags, so each episode takes credit for the next.",
         _of_rollout(_dones_ignored)),
    _bug("dones-off-by-one", "You read the done flags one row out. A flag says that its own row's step was the last.",
         _of_rollout(_dones_shifted)),
    _bug("dones-ignored", "You masked the next value at each done flag, but let the sum run on past it.",
         _of_rollout(_sum_runs_on)),
    _bug("terminal-bootstrapped", "You stopped the sum at each done flag, but kept the next value, which is 0.",
         _of_rollout(_terminal_valued)),
    _bug("time-limit-ignored", "You let the sum run on past a time limit, into the next episode.",
         _of_rollout(_cut_ignored)),
]
# fmt: on
NAMED = [*SLIPS, *(slip for slip, _ in MISREADINGS)]

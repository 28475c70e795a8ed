"""Slips that amount to working another problem: another convention, or a program's usual bugs with a rollout."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from pgcalc.marking.operations import rough
from pgcalc.marking.slips import SLIPS, Slip, convention
from pgcalc.methods.gae import smoothed
from pgcalc.working.scalars import ONE, ZERO, Scalar
from pgcalc.working.steps import Working

Givens: TypeAlias = dict[str, Any]  # None takes one away


def _bug(name: str, hint: str) -> Slip:
    return Slip(name, hint, throughout=True)


# fmt: off
_UPDATES = {
    choice: convention(name, "updates", choice, hint) for choice, name, hint in [
        ("summed", "summed-updates", "You worked every step from the starting parameters."),
        ("per-episode", "summed-updates", "You applied the changes only at each episode's end."),
        ("mean", "summed-updates", "You averaged the changes over the episodes."),
        ("sequential", "sequential-updates", "You updated the parameters after every step."),
    ]
}
_TRACES = {
    choice: convention("gamma-t", "gamma-t", choice, hint) for choice, hint in [
        ("none", "You left γᵗ out of the traces."),
        ("actor", "You scaled only θ's trace by γᵗ."),
        ("both", "You scaled every trace by γᵗ."),
    ]
}
_DIVISORS = {
    "population": _bug("n-for-n-minus-one", "You divided the variance by n, as NumPy's std does, and not by n - 1."),
    "sample": _bug("n-minus-one-for-n", "You divided the variance by n - 1, as PyTorch's std does, and not by n."),
}
_BUGS = _ENTROPY, _NO_BOOTSTRAP, _CUT_AS_END, _IGNORED, _SHIFTED, _RUNS_ON, _VALUED, _CUT_IGNORED, _NEXT_ROW = (
    _bug("entropy-sign", "You gave the entropy term the wrong sign. It is a bonus, so a loss subtracts it."),
    _bug("no-bootstrap", "You left out the value after the last step, though its episode goes on."),
    _bug("time-limit-as-terminal", "You took a time limit as terminal. The sum stops, but the next value counts."),
    _bug("dones-ignored", "You ignored the done flags, so each episode takes credit for the next."),
    _bug("dones-off-by-one", "You read the done flags one row out. A flag says that its own row's step was the last."),
    _bug("dones-ignored", "You masked the next value at each done flag, but let the sum run on past it."),
    _bug("terminal-bootstrapped", "You stopped the sum at each done flag, but kept the next value, which is 0."),
    _bug("time-limit-ignored", "You let the sum run on past a time limit, into the next episode."),
    _bug("value-after-reset", "At a time limit you took the next row's value, which belongs to the next episode."),
)
# fmt: on
NAMED = [*SLIPS, *_UPDATES.values(), *_TRACES.values(), *_DIVISORS.values(), *_BUGS]


def misreadings(working: Working) -> Iterator[tuple[Slip, Givens]]:
    """Each that can be made in this problem, with the givens that it changes."""
    givens, conventions = working.givens, working.conventions
    for choice, slip in _UPDATES.items():
        in_force = conventions.get("updates", choice)
        # Summed changes are an edit of sequential ones, and one episode makes the rest the same as summed.
        is_new = choice == "sequential" or len(givens.get("episode", ())) > 1
        if is_new and in_force != choice and (in_force, choice) != ("sequential", "summed"):
            yield slip, {"updates": choice}
    for choice, slip in _TRACES.items():  # no edit of a change reaches the γᵗ inside a trace
        if givens.keys() & {"trace", "trace-w"} and conventions.get("gamma-t", choice) != choice:
            yield slip, {"gamma-t": choice}
    if "entropy-coef" in givens:
        yield _ENTROPY, {"entropy-coef": -givens["entropy-coef"]}
    for choice, slip in _DIVISORS.items():
        if givens.get("normalize", choice) != choice:
            yield slip, {"normalize": choice}
    if "rewards" in givens and working.command != "update":
        yield from _of_rollout(givens)


def _columns(givens: Givens) -> tuple[list[bool], list[bool], Sequence[Scalar], list[Scalar]]:
    """The done flags, the time limits, the values and the next values, of which the last may be missing."""
    never = [ZERO] * len(givens["rewards"])
    dones, cuts = ([flag is ONE for flag in givens.get(key, never)] for key in ("dones", "truncated"))
    values = givens["values"] if type(givens.get("values")) is tuple else ()
    ahead = [*givens.get("next-values", values[1:]), *([givens["next-value"]] if "next-value" in givens else [])]
    return dones, cuts, values, ahead


def rough_gae(givens: Givens) -> dict[str, float]:
    """GAE's steps by id, in floats, for trying bugs on a long rollout. Empty if the givens are not its columns."""
    if not givens.keys() >= {"rewards", "gamma", "lambda"} or type(givens.get("values")) is not tuple:
        return {}
    dones, cuts, values, ahead = _columns(givens)
    gamma, trace, advantage, steps = rough(givens["gamma"]), rough(givens["lambda"]), 0.0, {}
    for t in reversed(range(len(dones))):
        steps[f"V_next_{t}"] = following = 0.0 if dones[t] or t >= len(ahead) else rough(ahead[t])
        steps[f"target_{t}"] = target = rough(givens["rewards"][t]) + gamma * following
        steps[f"delta_{t}"] = delta = target - rough(values[t])
        steps[f"advantage_{t}"] = advantage = smoothed(delta, gamma, trace, None if dones[t] or cuts[t] else advantage)
    return steps


def _of_rollout(givens: Givens) -> Iterator[tuple[Slip, Givens]]:
    dones, cuts, values, ahead = _columns(givens)
    rows = len(dones)
    never, ends = [False] * rows, [done or cut for done, cut in zip(dones, cuts, strict=True)]
    goes_on, ahead = len(ahead) >= rows, [*ahead, ZERO][:rows]

    def given(dones: Sequence[bool], cuts: Sequence[bool] = (), ahead: Sequence[Scalar] = ()) -> Givens:
        """With no value to follow it, the last step ends its episode whatever the flags say."""
        changed: Givens = {"terminal": None, "next-values": tuple(ahead) or givens.get("next-values")}
        changed["dones"] = tuple(ONE if flag else ZERO for flag in [*dones[:-1], dones[-1] or not goes_on])
        changed["truncated"] = tuple(ONE if flag else ZERO for flag in cuts) if any(cuts) else None
        return changed

    if goes_on and not dones[-1]:
        yield _NO_BOOTSTRAP, given([*dones[:-1], True], cuts)
    if any(cuts):
        yield _CUT_AS_END, given(ends)
    if any(dones):
        yield _IGNORED, given(never)
        yield _SHIFTED, given([False, *dones[:-1]], cuts)
        yield _SHIFTED, given([*dones[1:], dones[-1]], cuts)
    if any(dones) and values:
        yield _RUNS_ON, given(never, ahead=[ZERO if done else value for done, value in zip(dones, ahead, strict=True)])
        yield _VALUED, given(never, ends, ahead)
    if any(cuts):
        yield _CUT_IGNORED, given(dones)
    if any(cuts) and any(dones):
        yield _IGNORED, given(never, cuts)
    # Most programs keep one flag for both kinds of end, and take each next value from the next row.
    below = [*values[1:rows], *ahead[-1:]]
    if any(cuts):
        yield _SHIFTED, given([False, *ends[:-1]], ahead=below)
        yield _SHIFTED, given([*ends[1:], ends[-1]], ahead=below)
    if values and below != ahead:
        yield _IGNORED, given(never, ahead=below)
        yield _NEXT_ROW, given(dones, cuts, below)
    if any(cuts) and below != ahead:
        yield _CUT_IGNORED, given(dones, ahead=below)

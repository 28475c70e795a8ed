"""The two points on which courses disagree: the γᵗ factor, and when changes are applied."""

from functools import cache

from pgcalc.errors import InputError, listed
from pgcalc.methods.work import Work, differs, holds_symbol
from pgcalc.working.arrays import entries
from pgcalc.working.notation import Notation
from pgcalc.working.precision import monomials
from pgcalc.working.scalars import ONE
from pgcalc.working.steps import Note, Step

_GAMMA_T = {
    "none": "No γᵗ factor in the changes",
    "actor": "γᵗ scales the change to θ only",
    "both": "γᵗ scales the changes to θ and to w",
}
_UPDATES = {
    "sequential": "Each step uses the parameters that the step before left",
    "summed": "Every step uses the starting parameters, and the changes are added",
    "mean": "Every step uses the starting parameters, and the changes are averaged over the episodes",
    "per-episode": "The changes are added within each episode, and applied before the next",
}
# Longer work is not done again for each other convention.
_COMPARED_UP_TO = 60


def gamma_t_rule(work: Work, algorithm: str) -> str:
    return work.take("gamma-t") or ("none" if algorithm == "reinforce" else "both")


def state_conventions(work: Work, rule: str, order: str, lengths: list[int], critic_learns: bool) -> None:
    """Name the rules in force, and say where another would change the answer. `lengths` are the episodes'."""
    working = work.working
    working.conventions = {"gamma-t": rule} | ({"updates": order} if lengths else {})
    later_steps = max(lengths, default=0) > 1 or bool(work.problem.get("t"))
    others: list[tuple[str, str]] = []
    if lengths or later_steps:
        said = _GAMMA_T[rule] if critic_learns or rule == "none" else "γᵗ scales the change to θ"
        working.rules.append(f"{said} (--gamma-t {rule}).")
    if later_steps and work.problem.get("gamma") is not ONE:
        work.take("gamma")
        choices = ("none", "actor", "both") if critic_learns else ("actor" if rule == "none" else "none",)
        others += [("gamma-t", choice) for choice in choices if choice != rule]
    if lengths:
        working.rules.append(f"{_UPDATES[order]} (--updates {order}).")
    if sum(lengths) > 1:
        others.append(("updates", "summed" if order == "sequential" else "sequential"))
    if sum(lengths) <= _COMPARED_UP_TO:
        for key, choice in others:
            work.note(_comparison(work, key, choice))
    elif others:
        flags = listed((f"--{key} {choice}" for key, choice in others), "or")
        work.note(f"Another convention is likely to change the answer: try {flags}.")


def _comparison(work: Work, key: str, choice: str) -> Note:
    @cache
    def changed() -> list[Step] | None:
        try:
            other = work.rework({key: choice}).results
        except InputError:
            return None
        ours = {step.id: step for step in work.working.results}
        return [step for step in other if step.id in ours and step.before is not None and _unequal(step, ours[step.id])]

    def note(n: Notation) -> str:
        steps = changed()
        if steps is None:
            return f"--{key} {choice} may change the answer."
        results = listed(n.equation(step.symbol, step.value) for step in steps)
        return f"--{key} {choice} would give {results}." if steps else ""

    return note


def _unequal(a: Step, b: Step) -> bool:
    if not (holds_symbol(a.value) or holds_symbol(b.value)):
        return differs(a.value, b.value)
    pairs = zip(map(monomials, entries(a.value)), map(monomials, entries(b.value)), strict=True)
    return any(x.keys() != y.keys() or any(differs(x[letters], y[letters]) for letters in x) for x, y in pairs)

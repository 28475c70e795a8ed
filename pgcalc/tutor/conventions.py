"""Names the rules in force, and says what another course's rules would give."""

from collections.abc import Iterator

from pgcalc.errors import InputError, listed
from pgcalc.methods.running import run
from pgcalc.problem.problem import Problem
from pgcalc.question.question import Conventions
from pgcalc.question.resolve import resolve
from pgcalc.working.arrays import entries
from pgcalc.working.notation import Notation
from pgcalc.working.precision import differs, monomials
from pgcalc.working.steps import Step, Working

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
# Longer or larger work is not done again for each other convention.
_COMPARED_STEPS, _COMPARED_NUMBERS = 60, 20_000


def rules(conventions: Conventions) -> Iterator[str]:
    rule = conventions.gamma_t
    if conventions.updates or conventions.discounts_differ:
        said = _GAMMA_T[rule] if conventions.critic_learns or rule == "none" else "γᵗ scales the change to θ"
        yield f"{said} (--gamma-t {rule})."
    if conventions.updates:
        yield f"{_UPDATES[conventions.updates]} (--updates {conventions.updates})."


def alternatives(conventions: Conventions) -> Iterator[tuple[str, str]]:
    if conventions.discounts_differ:
        choices = _GAMMA_T if conventions.critic_learns else ["actor" if conventions.gamma_t == "none" else "none"]
        yield from (("gamma-t", choice) for choice in choices if choice != conventions.gamma_t)
    if conventions.updates and conventions.steps > 1:
        yield "updates", "summed" if conventions.updates == "sequential" else "sequential"


def _results(working: Working, changes: Problem) -> list[Step] | None:
    problem = {key: value for key, value in (working.givens | changes).items() if value is not None}
    try:
        return run(resolve(working.command, problem).outline.plan, problem.get("carry")).results
    except (InputError, ArithmeticError):
        return None


def _unequal(a: Step, b: Step) -> bool:
    pairs = zip(map(monomials, entries(a.value)), map(monomials, entries(b.value)), strict=True)
    return any(x.keys() != y.keys() or any(differs(x[letters], y[letters]) for letters in x) for x, y in pairs)


def comparisons(working: Working, n: Notation) -> Iterator[str]:
    """These work the problem again, so they are made only for someone who will read them."""
    ours = {step.id: step for step in working.results if step.before is not None or step.id == "gradient"}
    time_steps = sum(len(summary.rows) for summary in working.summaries[:1])
    if working.alternatives and (time_steps > _COMPARED_STEPS or working.cost > _COMPARED_NUMBERS):
        flags = listed((f"--{key} {choice}" for key, choice in working.alternatives), "or")
        yield f"Another convention is likely to change the answer: try {flags}."
        return
    for key, choice in working.alternatives:
        if (theirs := _results(working, {key: choice})) is None:
            yield f"--{key} {choice} may change the answer."
        elif changed := [step for step in theirs if step.id in ours and _unequal(step, ours[step.id])]:
            yield f"--{key} {choice} would give {listed(n.equation(step.symbol, step.value) for step in changed)}."
    pi = working.steps.get("pi")
    own_row = (
        working.heading[0] == "Lane keeping" and pi and pi.label == "Probability" and "grad_logpi" in working.steps
    )
    if own_row and (theirs := _results(working, {"pi": None, "actions": None, "policy": "gaussian"})):
        yield (
            "The course's lane-keeping policy is Gaussian, and needs no pi. With its σ = 0.2 the answer is "
            f"{n.equation(theirs[0].symbol, theirs[0].value)}; leave out --pi for that working."
        )

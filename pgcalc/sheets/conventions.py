"""Whether a sheet that fails was only worked under another convention."""

from contextlib import suppress

from pgcalc.errors import InputError
from pgcalc.problem.givens import GIVENS
from pgcalc.sheets.by_products import OPENED_STEPS
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.screening import distance, floats, recognises
from pgcalc.solver import solve
from pgcalc.working.steps import Working


def other_convention(working: Working, claims: list[Claim]) -> str:
    """The option whose results all stand on the sheet, where the present ones do not."""
    values = [claim.value for claim in claims if claim.value]
    written = {
        (number, entry.digits) for side in values for number, entry in zip(side.numbers, side.entries, strict=True)
    }

    def are_written(solved: Working) -> bool:
        moved = (
            new
            for step in solved.results
            if step.before is not None
            for new, old in zip(floats(step.value), floats(step.before), strict=True)
            if new != old
        )
        return all(
            any(recognises(*each, new) and distance([each[0]], [new]) < 0.01 for each in written) for new in moved
        )

    if len(working.steps) > OPENED_STEPS or are_written(working):
        return ""
    for key in ("updates", "gamma-t"):
        for choice in GIVENS[key].choices if key in working.conventions else ():
            with suppress(InputError):
                if choice != working.conventions[key] and are_written(
                    solve(working.command, working.givens | {key: choice})
                ):
                    return f"--{key} {choice}"
    return ""

"""What a line that was let pass may really be an attempt at."""

from typing import TypeAlias

from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import Examiner
from pgcalc.sheets.findings import Finding
from pgcalc.sheets.numbers import is_worked_as, likeness

# A claim, and the quantity that it gets wrong if that is known.
Culprit: TypeAlias = tuple[Claim, Candidate | None]
MOST_SUSPECTS = 12
ALIKE = 0.6  # the share of a line's numbers that must go into a quantity


def readings(finding: Finding, examiner: Examiner) -> list[Candidate]:
    """What a doubted claim may be a wrong attempt at: what its name says, or what its numbers are the makings of."""
    claim, value = finding.claim, finding.claim.numeric[-1]
    named = [examiner.meant(claim), *claim.likely[:MOST_SUSPECTS]] if claim.likely else []
    named = [each for each in named if each.is_worked or not (claim.is_worked and claim.loose)]  # a given is copied
    found = examiner.numbers.places_of(value)
    is_settled = any(not claim.is_worked or is_worked_as(claim, each) for each in found)
    if (is_settled and not (claim.likely and claim.is_worked)) or (
        claim.is_named and finding.marks and not claim.loose
    ):
        return named if claim.sure or finding.marks else []
    # Against a chance match, it takes the same makings to say that it is something else.
    others = sorted(examiner.catalogue.shaped(value.shape, claim.when), key=lambda each: -likeness(claim, each))
    if is_settled:
        return [*named, *(each for each in others if each.item.is_step and likeness(claim, each) >= 1)]
    return [*named, *(each for each in others if not found or likeness(claim, each) >= ALIKE)]

"""Where a result is never given, finds the line that was meant to give it."""

from collections.abc import Iterator

from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import Examiner
from pgcalc.sheets.findings import Finding, identity
from pgcalc.sheets.numbers import is_worked_as, likeness
from pgcalc.sheets.screening import distance
from pgcalc.sheets.suspects import ALIKE, MOST_SUSPECTS, Culprit, readings
from pgcalc.working.steps import Step
from pgcalc.working.terms import Sum


def attempts(findings: list[Finding], missing: list[tuple[Step, int]], examiner: Examiner) -> Iterator[Culprit]:
    """Where a result is never given, the doubted claims that look like attempts at it, the likest first."""
    last_named = next((each for each in reversed(findings) if each.claim.likely), None)
    suspects = [each for each in findings if each.doubted and each.claim.numeric and not each.claim.statement.hedged]
    scored: list[tuple[float, float, Claim, Candidate]] = []
    unclear: list[Culprit] = []
    wanted = {identity(*entry) for entry in missing}
    for finding in reversed(suspects[-MOST_SUSPECTS:] if missing else []):
        claim, value = finding.claim, finding.claim.numeric[-1]
        found = examiner.numbers.places_of(value)
        is_right = any(is_worked_as(claim, each) or each.item.step in examiner.marker.working.results for each in found)
        for each in readings(finding, examiner) if not is_right or (claim.is_named and not claim.loose) else ():
            if any(identity(answer.step, at) in wanted for answer in each.answers(value) for at in answer.positions):
                scored.append((-_as_attempt(claim, each), distance(each.numbers, value.numbers), claim, each))
        concludes = finding is last_named and (claim.is_exact or not found or claim.statement.is_last)
        if claim.is_named and finding.verdict == "skipped":
            meant = examiner.meant(claim)
            fills_a_gap = not found and identity(meant.item.step, meant.positions[0]) in wanted
            is_possible = meant.is_worked or not claim.is_worked  # a given is copied, not worked out
            if is_possible and (concludes or fills_a_gap or not claim.loose):
                unclear.append((claim, meant))
    unworked = (each.claim for each in suspects if each.verdict == "skipped" and not each.claim.is_worked)
    strays = {digits for claim in unworked for digits in claim.numeric[-1].written}
    for score, _, claim, each in sorted(scored, key=lambda attempt: attempt[:2])[:MOST_SUSPECTS]:
        is_from_a_stray = -score >= 0.5 and not strays.isdisjoint(claim.numeric[0].written)
        if (-score >= ALIKE or is_from_a_stray) and _is_a_near_miss(claim, each, examiner):
            yield claim, each
    yield from unclear


def _as_attempt(claim: Claim, result: Candidate) -> float:
    """How much a claim looks like an attempt at a result: by its name, its working or its place."""
    if result in claim.likely:
        return 2 if claim.sure else 1
    if claim.is_worked and (claim.numeric[0].is_sum or not isinstance(result.item.step.term, Sum)):
        return max(likeness(claim, result), ALIKE if claim.when.t is not None and result.item.t is not None else 0)
    whole = len(result.positions) == len(result.item.numbers)
    return ALIKE if whole and (_is_a_bare_answer(claim) or len(result.positions) > 1) else 0


def _is_a_bare_answer(claim: Claim) -> bool:
    statement = claim.statement
    return statement.is_last and len(claim.sides) == 1 and not statement.words and statement.context == statement.title


def _is_a_near_miss(claim: Claim, result: Candidate, examiner: Examiner) -> bool:
    """A sheet may simply stop short. So with no sure name, the value must be close, or be what a slip gives."""
    value = claim.numeric[-1]
    if examiner.marker.fits(result.answer(value), examiner.marks):
        return False
    ends_a_calculation = claim.is_worked and not result.item.shape and examiner.numbers.strange(claim.numeric[0])
    concludes = claim.statement.is_last and bool(ends_a_calculation or (value.shape and not claim.is_worked))
    concludes |= claim.statement.is_last and result in claim.likely and not examiner.numbers.places_of(value)
    evident = (claim.is_named and not claim.loose) or _is_a_bare_answer(claim) or concludes
    if evident or distance(result.numbers, value.numbers) < 0.4 or (claim.is_worked and claim.when.t is not None):
        return True
    return bool(examiner.marker.judge(result.answer(value), examiner.marks).slips)

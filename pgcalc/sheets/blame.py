"""Settles what was left in doubt, by how the rest of the sheet turns out."""

from collections.abc import Iterator
from typing import TypeAlias

from pgcalc.marking.marker import Mark, Marker
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import ARITHMETIC_ONLY, Examiner, Finding
from pgcalc.sheets.numbers import distance, likeness, recognises
from pgcalc.sheets.quantities import floats
from pgcalc.working import arrays
from pgcalc.working.steps import Step
from pgcalc.working.terms import Sum

# A claim, and the quantity that it gets wrong if that is known.
Culprit: TypeAlias = tuple[Claim, Candidate | None]
_MOST_PASSES = 6
_MOST_SUSPECTS = 12
_MOST_TRIALS = 300
_ALIKE = 0.6


def findings_for(claims: list[Claim], marker: Marker, catalogue: Catalogue) -> list[Finding]:
    """The sheet is gone through again whenever an error turns out to have begun on a line that was let pass."""
    blamed: dict[Claim, Candidate | None] = {}
    trials = iter(range(_MOST_TRIALS))
    for _ in range(_MOST_PASSES):
        examiner = Examiner(marker, catalogue, blamed)
        findings = list(map(examiner.examine, claims))
        missing = unreached(findings, marker.working.results, rightly=True)
        if not missing:
            _acquit(findings, marker.working.results)
        wrong = [at for at, finding in enumerate(findings) if finding.verdict == "wrong"][:_MOST_PASSES]
        culprits = (each for at in wrong for each in _sources(findings, at, examiner, trials))
        culprit = next(culprits, None) if wrong else _last_attempt(findings, missing, examiner)
        if not culprit or culprit[0] in blamed:
            break
        blamed[culprit[0]] = culprit[1]
    for finding in findings if missing and not wrong else ():
        if finding.hint == ARITHMETIC_ONLY:  # nothing later shows that it was the right thing to work out
            finding.skip(ARITHMETIC_ONLY)
    return findings


def unreached(findings: list[Finding], results: list[Step], rightly: bool = False) -> list[tuple[Step, int]]:
    """The entries of the results that no line gives. Of new parameters, only those that move are needed."""
    answers = [mark.answer for finding in findings for mark in finding.marks if mark.passes or not rightly]
    given = {(answer.step.kind, arrays.entries(answer.step.value)[at]) for answer in answers for at in answer.positions}
    unnamed = [each.claim.value for each in findings if each.claim.value and not (each.marks and each.claim.is_named)]
    written = {
        (number, entry.digits) for side in unnamed for number, entry in zip(side.numbers, side.entries, strict=True)
    }
    missing = []
    for step in results[:100]:
        before = floats(step.before) if step.before is not None else []
        for at, (entry, value) in enumerate(zip(arrays.entries(step.value)[:100], floats(step.value), strict=False)):
            old = before[at] if before else None
            mentioned = any(recognises(number, digits, value) and number != old for number, digits in written)
            if not (value == old or (step.kind, entry) in given or mentioned):
                missing.append((step, at))
    return missing


def _acquit(findings: list[Finding], results: list[Step]) -> None:
    """Where the results are right, a line that is not plain was more likely misread than wrong."""
    for finding in [each for each in findings if each.verdict == "wrong"]:
        step, claim = finding.marks[0].answer.step if finding.marks else None, finding.claim
        afterthought = step and step.kind.endswith("_new") and step not in results and not finding.miscalculated
        if not (claim.is_plain or claim.is_answer) or (afterthought and claim.is_worked):
            finding.skip(f"Your results are right, so this may have been misread. {finding.hint}")
    if not any(finding.verdict == "wrong" for finding in findings):
        for finding in [each for each in findings if each.verdict == "follow-through"]:
            finding.skip("It follows from a line that was skipped.")


def _readings(finding: Finding, examiner: Examiner) -> list[Candidate]:
    """What a doubted claim may be a wrong attempt at: what its name says, or what its numbers are the makings of."""
    claim, value = finding.claim, finding.claim.numeric[-1]
    named = [examiner.meant(claim), *claim.likely[:_MOST_SUSPECTS]] if claim.likely else []
    if (claim.is_named and finding.marks) or (not claim.is_worked and examiner.numbers.places_of(value)):
        return named if claim.sure or finding.marks else []
    others = sorted(examiner.catalogue.shaped(value.shape, claim.when), key=lambda each: -likeness(claim, each))
    chance = examiner.numbers.places_of(value)
    return [*named, *(each for each in others if not chance or likeness(claim, each) >= _ALIKE)]


def _sources(findings: list[Finding], at: int, examiner: Examiner, trials: Iterator[int]) -> Iterator[Culprit]:
    """Earlier, doubted claims from which a wrong one only carries on, the surest first."""
    wrong = findings[at]
    used = {digits for side in wrong.claim.numeric[:1] for digits in side.written if digits}
    suspects = [each for each in findings[:at] if each.doubted and each.claim.numeric][-_MOST_SUSPECTS:]
    suspects = [
        each for each in suspects if (each.marks and each.claim.is_named) or not _is_put_to_good_use(each, findings)
    ]
    earlier = [mark for each in findings[:at] if not each.doubted for mark in each.marks]
    step = wrong.marks[0].answer.step if wrong.marks else None
    behind = {each.id for each in (step, *examiner.marker.sources(step))} if step else set()
    for finding in suspects if step and not wrong.miscalculated else ():
        value = finding.claim.numeric[-1]
        related = used.intersection(value.written) or not wrong.claim.is_worked
        for each in _readings(finding, examiner):
            # A sub-term has the id of its step.
            if each in finding.claim.likely or (
                related and (each.item.step.id in behind or each.item.kind == "estimate")
            ):
                if next(trials, None) is None:
                    break
                if _leads_to(wrong, Mark(each.answer(value), "wrong"), earlier, examiner):
                    yield finding.claim, each
    for finding in suspects:
        claim, value = finding.claim, finding.claim.numeric[-1]
        meant = examiner.meant(claim) if claim.likely and claim.sure else None
        feeds = bool(used.intersection(value.written))
        if meant and finding.verdict == "skipped" and not claim.loose:
            if feeds or (meant.item.step.id in behind and meant.item.step is not step):
                yield claim, meant
        elif feeds and not wrong.miscalculated and examiner.numbers.is_stray(claim):
            yield claim, meant


def _is_put_to_good_use(finding: Finding, findings: list[Finding]) -> bool:
    """Whether a line that is surely right is worked from it."""
    right = [each.claim for each in findings if each.marks and each.marks[0].passes and not each.doubted]
    telling = {digits for digits in finding.claim.numeric[-1].written if len(digits.as_tuple().digits) > 1}
    later = [claim for claim in right if claim.is_worked and claim.numeric[0].line > finding.claim.numeric[0].line]
    return bool(telling) and any(telling <= set(claim.numeric[0].written) for claim in later)


def _leads_to(wrong: Finding, error: Mark, earlier: list[Mark], examiner: Examiner) -> bool:
    """Whether the wrong line would follow from this error."""
    later, value, fits = wrong.marks[0].answer, wrong.claim.value, examiner.marker.fits
    if error.answer.step is later.step and wrong.claim.is_worked:
        return False
    mends = wrong.claim.is_worked and examiner.numbers.explain(wrong.claim, later, supposing=error.answer)
    readings = [later, *(each.answer(value) for each in wrong.claim.likely[:4] if value)]
    return (mends or any(fits(each, [*earlier, error]) for each in readings)) and not fits(error.answer, earlier)


def _last_attempt(findings: list[Finding], missing: list[tuple[Step, int]], examiner: Examiner) -> Culprit | None:
    """Where a result is never reached, the doubted claim that is most like an attempt at it."""
    last_named = next((each for each in reversed(findings) if each.claim.likely), None)
    attempts: list[tuple[float, float, int, Culprit]] = []
    suspects = [each for each in findings if each.doubted and each.claim.numeric and not each.claim.statement.hedged]
    for place, finding in enumerate(suspects[-_MOST_SUSPECTS:] if missing else ()):
        claim, value = finding.claim, finding.claim.numeric[-1]
        if (finding is last_named or not claim.loose) and claim.is_named and finding.verdict == "skipped":
            attempts.append((_ALIKE, -1, place, (claim, examiner.meant(claim))))
        for each in _readings(finding, examiner):
            if any((each.item.step, at) in missing for at in each.positions):
                score = _as_attempt(claim, each)
                if score >= _ALIKE and not examiner.marker.fits(each.answer(value), examiner.marks):
                    attempts.append((score, -distance(each.numbers, value.numbers), place, (claim, each)))
    return max(attempts, key=lambda attempt: attempt[:3])[3] if attempts else None


def _as_attempt(claim: Claim, result: Candidate) -> float:
    """How much a claim looks like an attempt at a result: by its name, its working or its place."""
    if result in claim.likely:
        return 2 if claim.sure else 1
    if claim.is_worked and (claim.numeric[0].is_sum or not isinstance(result.item.step.term, Sum)):
        return likeness(claim, result)
    whole = len(result.positions) == len(result.item.numbers)
    concludes = claim.statement.is_last and len(claim.sides) == 1 and not claim.statement.words
    return _ALIKE if whole and (concludes or len(result.positions) > 1) else 0

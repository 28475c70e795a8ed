"""Settles what was left in doubt, by how the rest of the sheet turns out."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from pgcalc.marking.marker import Mark, Marker
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import ARITHMETIC_ONLY, Examiner
from pgcalc.sheets.findings import Finding, unreached
from pgcalc.sheets.numbers import is_worked_as, likeness
from pgcalc.sheets.screening import distance
from pgcalc.sheets.sides import Side
from pgcalc.working.steps import Step
from pgcalc.working.terms import Sum

# A claim, and the quantity that it gets wrong if that is known.
Culprit: TypeAlias = tuple[Claim, Candidate | None]
_MOST_PASSES = 6
_MOST_SUSPECTS = 12
_MOST_TRIALS = 300
_ALIKE = 0.6
# Results that a question may well not ask for.
_ASIDES = re.compile(r"pi|ratio|entropy|kl\w*|value_loss|clip_fraction|gradient_variance")


def findings_for(claims: list[Claim], marker: Marker, catalogue: Catalogue) -> list[Finding]:
    """The sheet is gone through again whenever an error turns out to have begun on a line that was let pass."""
    blamed: dict[Claim, Candidate | None] = {}
    trials = iter(range(_MOST_TRIALS))
    for _ in range(_MOST_PASSES):
        examiner = Examiner(marker, catalogue, blamed)
        findings = list(map(examiner.examine, claims))
        results = _asked_for(findings, examiner)
        missing = unreached(findings, results, rightly=True)
        if not unreached(findings, [*marker.working.results, *results], rightly=True):
            _acquit(findings, examiner)
        wrong = [at for at, finding in enumerate(findings) if finding.verdict == "wrong"][:_MOST_PASSES]
        sources = (each for at in wrong for each in _sources(findings, at, examiner, trials))
        attempts = _attempts(findings[: min(wrong, default=None)], unreached(findings, results), examiner)
        culprit = next((each for each in chain(sources, attempts) if each[0] not in blamed), None)
        if not culprit:
            break
        blamed[culprit[0]] = culprit[1]
    for finding in findings if missing and not wrong else ():
        if finding.hint == ARITHMETIC_ONLY and not _is_put_to_good_use(finding, findings):
            finding.skip(ARITHMETIC_ONLY)
    return findings


def _asked_for(findings: list[Finding], examiner: Examiner) -> list[Step]:
    """The results, less asides and those that lead to one given, and with any such step that a line may get wrong."""
    marker = examiner.marker
    unsettled = (each for each in findings if each.verdict in ("wrong", "skipped") and each.claim.is_named)
    meanings = (each.meant or examiner.meant(each.claim) for each in unsettled)
    named = [item for each in meanings for item in each.item.members or [each.item]]
    apart = [item.step for item in named if item.kind in ("entropy", "value_target")]
    given = [mark.answer.step for each in findings for mark in each.marks if mark.answer.step in marker.working.results]
    passed_over = {source for step in given[-_MOST_SUSPECTS:] for source in marker.sources(step)}
    results = [step for step in marker.working.results if not (_ASIDES.fullmatch(step.kind) or step in passed_over)]
    results += (item.step for item in named if item.step in marker.working.results)
    if not results and all(step.kind == "pi" for step in given):  # one of the asides must be the point
        results = marker.working.results
    return list(dict.fromkeys([*results, *apart]))


def _acquit(findings: list[Finding], examiner: Examiner) -> None:
    """Where the results are right, a line that allows of another reading was more likely misread than wrong."""
    working = examiner.marker.working
    for at, finding in [(at, each) for at, each in enumerate(findings) if each.verdict == "wrong"][:_MOST_SUSPECTS]:
        claim, meant = finding.claim, finding.meant
        is_bare_sum = finding.miscalculated and claim.statement.is_alone and all(side.node for side in claim.sides)
        arguable = not (claim.is_plain or claim.is_answer or (is_bare_sum and claim.sure))
        if meant and claim.value and meant.item.step not in working.results and claim.label not in working.steps:
            is_another = any(each.is_worked for each in examiner.numbers.places_of(claim.value))
            afterthought = claim.is_worked and not unreached(findings[:at], working.results, rightly=True)
            arguable |= is_another or afterthought
        if arguable:
            finding.skip(f"Your results are right, so this may have been misread. {finding.hint}")
    if not any(finding.verdict == "wrong" for finding in findings):
        for finding in [each for each in findings if each.verdict == "follow-through"]:
            finding.skip("It follows from a line that was skipped.")


def _readings(finding: Finding, examiner: Examiner) -> list[Candidate]:
    """What a doubted claim may be a wrong attempt at: what its name says, or what its numbers are the makings of."""
    claim, value = finding.claim, finding.claim.numeric[-1]
    named = [examiner.meant(claim), *claim.likely[:_MOST_SUSPECTS]] if claim.likely else []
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
    return [*named, *(each for each in others if not found or likeness(claim, each) >= _ALIKE)]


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
            if each in finding.claim.likely or (related and each.item.step.id in behind):
                if next(trials, None) is None:
                    break
                if _leads_to(wrong, each, value, earlier, examiner):
                    yield finding.claim, each
    for finding in suspects:
        claim, value = finding.claim, finding.claim.numeric[-1]
        meant = examiner.meant(claim) if claim.is_named else None
        feeds, unknown = bool(used.intersection(value.written)), not examiner.numbers.places_of(value)
        if meant and finding.verdict == "skipped":
            leads = feeds or (meant.item.step.id in behind and meant.item.step is not step)
            if (leads and not claim.loose) or (unknown and not wrong.miscalculated and (leads or not claim.is_worked)):
                yield claim, meant
        elif feeds and unknown and not (wrong.miscalculated or finding.marks) and examiner.numbers.is_stray(claim):
            yield claim, meant
    yield from _wrong_formulas(findings[:at], wrong)
    for claim, whole in _parts_for_wholes(findings[:at], examiner) if step and not wrong.miscalculated else ():
        if whole.item.step.id in behind and _leads_to(wrong, whole, claim.numeric[-1], earlier, examiner):
            yield claim, whole


def _parts_for_wholes(findings: list[Finding], examiner: Examiner) -> Iterator[tuple[Claim, Candidate]]:
    """The last part given of a step that is never given, as PPO's clipped term may stand in for the minimum."""
    last = {mark.answer.step.id: each for each in findings for mark in each.marks if mark.answer.step.kind == "part"}
    for name, finding in list(last.items())[-_MOST_SUSPECTS:]:
        claim = finding.claim
        is_inside = name not in {each.id for each in finding.marks[0].answer.step.term.quantities()}
        if claim.numeric and finding.verdict == "correct" and is_inside:
            for each in claim.likely or examiner.catalogue.shaped(claim.numeric[-1].shape, claim.when):
                is_open = not examiner.is_answered(each) or (not claim.is_worked and not claim.likely)
                if each.item.is_step and each.item.step.id == name and is_open:
                    yield claim, each


def _wrong_formulas(earlier: list[Finding], wrong: Finding) -> Iterator[Culprit]:
    """A formula for the same thing, stated on an earlier line, that comes to the wrong value."""
    value, name = wrong.claim.value, wrong.claim.sides[0].text
    formulas = [each.claim for each in earlier if not each.claim.numeric and each.claim.sides[0].text == name]
    for claim in formulas[-_MOST_SUSPECTS:]:
        numbers = claim.formulas.filled_in(claim.sides[-1]).numbers
        if value and wrong.meant and distance(numbers, value.numbers) < 0.005 < distance(numbers, wrong.meant.numbers):
            yield claim, wrong.meant


def _is_put_to_good_use(finding: Finding, findings: list[Finding]) -> bool:
    """Whether a line that is surely right is worked from it."""
    right = [each.claim for each in findings if each.marks and each.marks[0].passes and not each.doubted]
    telling = {digits for digits in finding.claim.numeric[-1].written if len(digits.as_tuple().digits) > 1}
    later = [claim for claim in right if claim.is_worked and claim.numeric[0].line > finding.claim.numeric[0].line]
    return bool(telling) and any(telling <= set(claim.numeric[0].written) for claim in later)


def _leads_to(wrong: Finding, source: Candidate, written: Side, earlier: list[Mark], examiner: Examiner) -> bool:
    """Whether the wrong line would follow, if what was written earlier is a wrong value for this source."""
    later, value, fits = wrong.marks[0].answer, wrong.claim.value, examiner.marker.fits
    error = source.answer(written)
    if error.step is later.step and wrong.claim.is_worked:
        return False
    mends = wrong.claim.is_worked and examiner.numbers.explain(wrong.claim, later, supposing=error)
    readings = [later, *(each.answer(value) for each in wrong.claim.likely[:4] if value)]
    supposed = [*earlier, *(Mark(answer, "wrong") for answer in source.answers(written))]
    follows = mends or any(fits(each, supposed) and not fits(each, earlier) for each in readings)
    return follows and not fits(error, earlier)


def _attempts(findings: list[Finding], missing: list[tuple[Step, int]], examiner: Examiner) -> Iterator[Culprit]:
    """Where a result is never given, the doubted claims that look like attempts at it, the likest first."""
    last_named = next((each for each in reversed(findings) if each.claim.likely), None)
    suspects = [each for each in findings if each.doubted and each.claim.numeric and not each.claim.statement.hedged]
    attempts: list[tuple[float, float, Claim, Candidate]] = []
    unclear: list[Culprit] = []
    for finding in reversed(suspects[-_MOST_SUSPECTS:] if missing else []):
        claim, value = finding.claim, finding.claim.numeric[-1]
        found = examiner.numbers.places_of(value)
        is_right = any(is_worked_as(claim, each) or each.item.step in examiner.marker.working.results for each in found)
        for each in _readings(finding, examiner) if not is_right or (claim.is_named and not claim.loose) else ():
            if any((answer.step, at) in missing for answer in each.answers(value) for at in answer.positions):
                attempts.append((-_as_attempt(claim, each), distance(each.numbers, value.numbers), claim, each))
        concludes = finding is last_named and (claim.is_exact or not found or claim.statement.is_last)
        if claim.is_named and finding.verdict == "skipped":
            meant = examiner.meant(claim)
            fills_a_gap = not found and (meant.item.step, meant.positions[0]) in missing
            is_possible = meant.is_worked or not claim.is_worked  # a given is copied, not worked out
            if is_possible and (concludes or fills_a_gap or not claim.loose):
                unclear.append((claim, meant))
    for score, _, claim, each in sorted(attempts, key=lambda attempt: attempt[:2])[:_MOST_SUSPECTS]:
        if -score >= _ALIKE and _is_a_near_miss(claim, each, examiner):
            yield claim, each
    yield from unclear


def _as_attempt(claim: Claim, result: Candidate) -> float:
    """How much a claim looks like an attempt at a result: by its name, its working or its place."""
    if result in claim.likely:
        return 2 if claim.sure else 1
    if claim.is_worked and (claim.numeric[0].is_sum or not isinstance(result.item.step.term, Sum)):
        return max(likeness(claim, result), _ALIKE if claim.when.t is not None and result.item.t is not None else 0)
    whole = len(result.positions) == len(result.item.numbers)
    return _ALIKE if whole and (_is_a_bare_answer(claim) or len(result.positions) > 1) else 0


def _is_a_bare_answer(claim: Claim) -> bool:
    statement = claim.statement
    return statement.is_last and len(claim.sides) == 1 and not statement.words and statement.context == statement.title


def _is_a_near_miss(claim: Claim, result: Candidate, examiner: Examiner) -> bool:
    """A sheet may simply stop short. So with no sure name, the value must be close, or be what a slip gives."""
    value = claim.numeric[-1]
    if examiner.marker.fits(result.answer(value), examiner.marks):
        return False
    ends_a_calculation = claim.is_worked and not result.item.shape and examiner.numbers.strange(claim.numeric[0])
    concludes = claim.statement.is_last and (ends_a_calculation or (value.shape and not claim.is_worked))
    evident = (claim.is_named and not claim.loose) or _is_a_bare_answer(claim) or concludes
    if evident or distance(result.numbers, value.numbers) < 0.4 or (claim.is_worked and claim.when.t is not None):
        return True
    return bool(examiner.marker.judge(result.answer(value), examiner.marks).slips)

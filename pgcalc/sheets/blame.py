"""Settles what was left in doubt, by how the rest of the sheet turns out."""

import re
from collections.abc import Iterator

from pgcalc.marking.marker import Marker
from pgcalc.sheets.attempts import attempts
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import ARITHMETIC_ONLY, Examiner
from pgcalc.sheets.findings import Finding, unreached
from pgcalc.sheets.sources import is_put_to_good_use, sources
from pgcalc.sheets.suspects import MOST_SUSPECTS
from pgcalc.working.steps import Step

_MOST_PASSES = _MOST_ERRORS = 6
_MOST_TRIALS = 300
# Results that a question may well not ask for.
_ASIDES = re.compile(r"pi|ratio|entropy|kl\w*|value_loss|clip_fraction|gradient_variance")


class _Pass:
    """One reading of the whole sheet."""

    def __init__(self, claims: list[Claim], examiner: Examiner) -> None:
        self.examiner, self.findings = examiner, list(map(examiner.examine, claims))
        self.results = _asked_for(self.findings, examiner)
        self.missing = unreached(self.findings, self.results, rightly=True)
        if not unreached(self.findings, [*examiner.marker.working.results, *self.results], rightly=True):
            _acquit(self.findings, examiner)
        self.wrong = [at for at, finding in enumerate(self.findings) if finding.verdict == "wrong"]

    def suspects(self, trials: Iterator[int]) -> Iterator[tuple[Claim, Candidate | None, int | None]]:
        """Each with the place of the wrong finding that it would explain, if there is one."""
        findings, examiner, wrong = self.findings, self.examiner, self.wrong[:_MOST_ERRORS]
        yield from ((*each, at) for at in wrong for each in sources(findings, at, examiner, trials))
        spoilt = {mark.answer.step for at in wrong for mark in findings[at].marks}
        sound = [step for step in self.results if not wrong or spoilt.isdisjoint(examiner.marker.sources(step))]
        earlier = findings[: min(wrong, default=None)]
        yield from ((*each, None) for each in attempts(earlier, unreached(findings, sound), examiner))


def findings_for(claims: list[Claim], marker: Marker, catalogue: Catalogue) -> list[Finding]:
    """The sheet is gone through again whenever an error turns out to have begun on a line that was let pass."""
    best, tried, trials = _Pass(claims, Examiner(marker, catalogue, {})), set[Claim](), iter(range(_MOST_TRIALS))
    for _ in range(_MOST_PASSES):
        suspect = next((each for each in best.suspects(trials) if each[0] not in tried), None)
        if not suspect:
            break
        claim, meant, at = suspect
        tried.add(claim)
        again = _Pass(claims, Examiner(marker, catalogue, {**best.examiner.blamed, claim: meant}))
        # A line that is plainly some quantity of the problem takes the blame only if that clears the later one.
        if at not in again.wrong or not best.examiner.numbers.is_solid(claim):
            best = again
    for finding in best.findings if best.missing and not best.wrong else ():
        if finding.hint == ARITHMETIC_ONLY and not is_put_to_good_use(finding, best.findings):
            finding.skip(ARITHMETIC_ONLY)
    return best.findings


def _asked_for(findings: list[Finding], examiner: Examiner) -> list[Step]:
    """The results, less asides and those that lead to one given, and with any such step that a line may get wrong."""
    marker = examiner.marker
    unsettled = (each for each in findings if each.verdict in ("wrong", "skipped") and each.claim.is_named)
    meanings = (each.meant or examiner.meant(each.claim) for each in unsettled)
    named = [item for each in meanings for item in each.item.members or [each.item]]
    apart = [item.step for item in named if item.kind in ("entropy", "value_target")]
    given = [mark.answer.step for each in findings for mark in each.marks if mark.answer.step in marker.working.results]
    passed_over = {source for step in given[-MOST_SUSPECTS:] for source in marker.sources(step)}
    results = [step for step in marker.working.results if not (_ASIDES.fullmatch(step.kind) or step in passed_over)]
    results += (item.step for item in named if item.step in marker.working.results)
    if not results and all(step.kind == "pi" for step in given):  # one of the asides must be the point
        results = marker.working.results
    return list(dict.fromkeys([*results, *apart]))


def _acquit(findings: list[Finding], examiner: Examiner) -> None:
    """Where the results are right, a line that allows of another reading was more likely misread than wrong."""
    working = examiner.marker.working
    for at, finding in [(at, each) for at, each in enumerate(findings) if each.verdict == "wrong"][:MOST_SUSPECTS]:
        claim, meant = finding.claim, finding.meant
        is_bare_sum = finding.miscalculated and claim.statement.is_alone and all(side.node for side in claim.sides)
        arguable = not (claim.is_plain or claim.is_answer or (is_bare_sum and claim.sure))
        if meant and claim.value and meant.item.step not in working.results and claim.label not in working.steps:
            is_another = examiner.numbers.is_another(claim.value, meant)
            afterthought = claim.is_worked and not unreached(findings[:at], working.results, rightly=True)
            is_a_slip = claim.is_worked and any(mark.slips for mark in finding.marks)
            arguable = (arguable and not is_a_slip) or is_another or afterthought
        if arguable:
            finding.skip(f"Your results are right, so this may have been misread. {finding.hint}")
    if not any(finding.verdict == "wrong" for finding in findings):
        for finding in [each for each in findings if each.verdict == "follow-through"]:
            finding.skip("It follows from a line that was skipped.")

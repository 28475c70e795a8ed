"""Traces a wrong line back to the earlier one where its error began."""

from collections.abc import Iterator

from pgcalc.marking.formulas import is_given
from pgcalc.marking.marker import Mark
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.examiner import Examiner
from pgcalc.sheets.findings import Finding
from pgcalc.sheets.numbers import likeness
from pgcalc.sheets.screening import distance
from pgcalc.sheets.sides import Side
from pgcalc.sheets.suspects import MOST_SUSPECTS, Culprit, readings
from pgcalc.working.terms import Sum


def sources(findings: list[Finding], at: int, examiner: Examiner, trials: Iterator[int]) -> Iterator[Culprit]:
    """Earlier claims from which a wrong one only carries on, the surest first."""
    trace = _Trace(findings, at, examiner)
    if trace.is_misled:
        yield from trace.wrong_values(trials)
        yield from trace.wrong_operands()
    yield from filter(None, map(trace.unexplained, trace.suspects))
    yield from _wrong_formulas(trace.earlier, trace.wrong)
    for claim, whole in _parts_for_wholes(trace.earlier, examiner) if trace.is_misled else ():
        if whole.item.step.id in trace.behind and trace.follows_from(whole, claim.numeric[-1]):
            yield claim, whole


class _Trace:
    def __init__(self, findings: list[Finding], at: int, examiner: Examiner) -> None:
        self.examiner, self.numbers = examiner, examiner.numbers
        self.earlier, self.wrong = findings[:at], findings[at]
        self.used = {digits for side in self.wrong.claim.numeric[:1] for digits in side.written if digits}
        doubted = [each for each in self.earlier if each.doubted and each.claim.numeric][-MOST_SUSPECTS:]
        self.suspects = [
            each for each in doubted if (each.marks and each.claim.is_named) or not is_put_to_good_use(each, findings)
        ]
        self.marks = [mark for each in self.earlier if not each.doubted for mark in each.marks]
        self.step = step = self.wrong.marks[0].answer.step if self.wrong.marks else None
        # A sub-term has the id of its step.
        self.behind = {each.id for each in (step, *examiner.marker.sources(step))} if step else set()
        self.is_misled = bool(step) and not self.wrong.miscalculated  # its own arithmetic is true

    def follows_from(self, source: Candidate, written: Side) -> bool:
        """Whether the wrong line would follow, if what was written earlier is a wrong value for this source."""
        claim, later, fits = self.wrong.claim, self.wrong.marks[0].answer, self.examiner.marker.fits
        value, error = claim.value, source.answer(written)
        if error.step is later.step and claim.is_worked:
            return False
        if value and value.numbers == written.numbers and not claim.is_worked and self.numbers.places_of(written):
            return False  # it was right as another quantity, and the wrong line picked it
        mends = claim.is_worked and self.numbers.explain(claim, later, supposing=error)
        meanings = [later, *(each.answer(value) for each in claim.likely[:4] if value)]
        supposed = [*self.marks, *(Mark(answer, "wrong") for answer in source.answers(written))]
        follows = mends or any(fits(each, supposed) and not fits(each, self.marks) for each in meanings)
        return follows and not fits(error, self.marks)

    def wrong_values(self, trials: Iterator[int]) -> Iterator[Culprit]:
        """Doubted lines, each with a quantity that it may get wrong, from which the wrong line follows."""
        for finding in self.suspects:
            claim, value = finding.claim, finding.claim.numeric[-1]
            related = self.used.intersection(value.written) or not self.wrong.claim.is_worked
            for each in readings(finding, self.examiner):
                is_possible = each in claim.likely or (related and each.item.step.id in self.behind)
                if is_possible and (claim.sure or not self.numbers.has_reached(each)):
                    if next(trials, None) is None:
                        return
                    if self.follows_from(each, value):
                        yield claim, each

    def wrong_operands(self) -> Iterator[Culprit]:
        """Lines that the wrong one is worked from, which were taken for nothing that goes into it, but should have."""
        claim, later = self.wrong.claim, self.wrong.marks[0].answer
        for finding in filter(self._is_loose_operand, reversed(self.earlier[-MOST_SUSPECTS:])):
            own, value = finding.claim, finding.claim.numeric[-1]
            for each in [*own.likely, *self.examiner.catalogue.shaped(value.shape, own.when)]:
                if self._may_stand_for(finding, each) and self.numbers.explain(claim, later, each.answer(value)):
                    yield own, each

    def _is_loose_operand(self, finding: Finding) -> bool:
        claim = finding.claim
        is_as_named = bool(finding.marks) and any(each.item.kind for each in claim.likely)
        is_placed = is_as_named or any(mark.answer.step.id in self.behind for mark in finding.marks)
        if not (self.wrong.claim.is_worked and claim.numeric) or (is_placed and not finding.doubted):
            return False
        written = {digits for digits in claim.numeric[-1].written if digits}
        is_a_count = not claim.is_worked and all(digits == int(digits) for digits in written)
        return bool(written) and written <= self.used and not is_a_count

    def _may_stand_for(self, finding: Finding, quantity: Candidate) -> bool:
        """By its name, or by its makings; or, if it is nothing in the problem, as anything that is wanted."""
        claim, step = finding.claim, quantity.item.step
        sizes = ([abs(number) for number in each.numbers] for each in (quantity, claim.numeric[-1]))
        if not quantity.is_worked or step is self.step or distance(*sizes) < 0.002:
            return False
        is_alike = likeness(claim, quantity) >= 0.5 and claim.numeric[0].is_sum == isinstance(step.term, Sum)
        is_unknown = (finding.verdict == "skipped" and not claim.is_named) or self._is_their_own(finding)
        return quantity in claim.likely or (step.id in self.behind and (is_alike or is_unknown))

    def unexplained(self, finding: Finding) -> Culprit | None:
        """A doubted line that leads to the wrong one, though no working shows how."""
        claim, value = finding.claim, finding.claim.numeric[-1]
        meant = self.examiner.meant(claim) if claim.is_named else None
        feeds, unknown = bool(self.used.intersection(value.written)), not self.numbers.places_of(value)
        is_behind = bool(meant and meant.item.step.id in self.behind)
        if meant and finding.verdict == "skipped" and (unknown or meant.is_worked or not claim.is_worked):
            leads = feeds or (is_behind and not self._is_of_the_same(meant))
            is_stray = unknown and not self.wrong.miscalculated and (leads or not claim.is_worked)
            return (claim, meant) if is_stray or (leads and not claim.loose) else None
        is_awaited = meant and meant.is_worked and not (meant.item.is_improvised or self.examiner.is_answered(meant))
        if is_behind and is_awaited and self._is_their_own(finding):  # a name for a formula that is not its own
            return claim, meant
        may_feed = finding.verdict == "skipped" and not (self.wrong.claim.is_worked or claim.statement.hedged)
        is_stray = (feeds or may_feed) and unknown and not (self.wrong.miscalculated or finding.marks)
        return (claim, meant) if is_stray and self.numbers.is_stray(claim) else None

    def _is_of_the_same(self, meant: Candidate) -> bool:
        """Whether it is about the very entries that the wrong line gives."""
        return meant.item.step is self.step and not set(meant.positions).isdisjoint(
            self.wrong.marks[0].answer.positions
        )

    def _is_their_own(self, finding: Finding) -> bool:
        """Whether it passed only as a formula of the student's, which is no part of the working."""
        steps = [mark.answer.step for mark in finding.marks]
        return any(step.id not in self.examiner.order and not is_given(step.term) for step in steps)


def _parts_for_wholes(findings: list[Finding], examiner: Examiner) -> Iterator[tuple[Claim, Candidate]]:
    """The last part given of a step that is never given, as PPO's clipped term may stand in for the minimum."""
    last = {mark.answer.step.id: each for each in findings for mark in each.marks if mark.answer.step.kind == "part"}
    for name, finding in list(last.items())[-MOST_SUSPECTS:]:
        claim = finding.claim
        is_inside = name not in {each.id for each in finding.marks[0].answer.step.term.quantities()}
        if claim.numeric and finding.verdict == "correct" and is_inside:
            for each in [*claim.likely, *claim.topic] or examiner.catalogue.shaped(claim.numeric[-1].shape, claim.when):
                is_open = not examiner.is_answered(each) or (not claim.is_worked and not claim.likely)
                if each.item.is_step and each.item.step.id == name and is_open:
                    yield claim, each


def _wrong_formulas(earlier: list[Finding], wrong: Finding) -> Iterator[Culprit]:
    """A formula for the same thing, stated on an earlier line, that comes to the wrong value."""
    value, names = wrong.claim.value, (wrong.claim.label.strip(), wrong.claim.sides[0].text)
    formulas = [each.claim for each in earlier if not each.claim.numeric and each.claim.sides[0].text in names]
    for claim in formulas[-MOST_SUSPECTS:]:
        numbers = claim.formulas.filled_in(claim.sides[-1]).numbers
        if value and wrong.meant and distance(numbers, value.numbers) < 0.005 < distance(numbers, wrong.meant.numbers):
            yield claim, wrong.meant


def is_put_to_good_use(finding: Finding, findings: list[Finding]) -> bool:
    """Whether a line that is surely right is worked from it."""
    right = [each.claim for each in findings if each.marks and each.marks[0].passes and not each.doubted]
    telling = {digits for digits in finding.claim.numeric[-1].written if len(digits.as_tuple().digits) > 1}
    later = [claim for claim in right if claim.is_worked and claim.numeric[0].line > finding.claim.numeric[0].line]
    return bool(telling) and any(telling <= set(claim.numeric[0].written) for claim in later)

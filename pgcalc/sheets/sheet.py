"""Marks a whole sheet, and gives each line its verdict."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError, listed
from pgcalc.marking.answers import EQUALS
from pgcalc.marking.lines import answers_in
from pgcalc.marking.marker import Mark, Marker, Marks
from pgcalc.sheets.blame import findings_for
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.conventions import other_convention
from pgcalc.sheets.examiner import WORST_FIRST
from pgcalc.sheets.findings import Finding, unreached
from pgcalc.sheets.markup import plain_lines
from pgcalc.sheets.reader import statements_in

# A sheet that holds one value and nothing else gives the result, whatever else the value may equal.
_BARE_ANSWER = re.compile(r"(?i)\s*(?:(?:final )?ans(?:wer)?:)?[-−\d.,;/()\[\] ]{1,500}\s*")


class Line(NamedTuple):
    number: int
    verdict: str
    hint: str = ""
    mark: Mark | None = None


class MarkedSheet(NamedTuple):
    typed: list[str]
    lines: dict[int, Line]  # by number; prose, headings and formulas have none
    marks: Marks
    convention: str = ""  # the option under which the sheet's results would be right

    def with_verdict(self, verdict: str) -> list[Line]:
        return [line for line in self.lines.values() if line.verdict == verdict]

    @property
    def first_wrong_line(self) -> int | None:
        return next((line.number for line in self.with_verdict("wrong")), None)

    @property
    def passed(self) -> bool:
        return not self.with_verdict("wrong") and not self.with_verdict("follow-through")


def mark_sheet(marker: Marker, text: str) -> MarkedSheet:
    typed = re.split(r"\r\n|[\n\r]", text.removeprefix("\ufeff").rstrip())
    if (
        len(typed) > limits.SHEET_LINES
        or max(map(len, typed)) > limits.SHEET_LINE_LENGTH
        or len(text) > limits.SHEET_LENGTH
    ):
        raise InputError(
            f"it is too long: a sheet may have {limits.SHEET_LINES:,} lines, {limits.SHEET_LINE_LENGTH:,} characters "
            f"on one, and {limits.SHEET_LENGTH:,} in all."
        )
    catalogue = Catalogue(marker)
    plain = plain_lines(typed, catalogue.is_pair)
    if _BARE_ANSWER.fullmatch(text):
        plain[-1] = f"{marker.names.first_result().name} = {plain[-1].rpartition(':')[2]}"
    claims = [Claim(each, catalogue, marker.names) for each in statements_in(plain, catalogue)]
    findings = findings_for(claims, marker, catalogue)
    found = [line for finding in findings for line in _lines_of(finding)]
    lines: dict[int, Line] = {}
    for each in sorted(found, key=lambda line: WORST_FIRST.index(line.verdict)):
        lines.setdefault(each.number, each)
    marks = _marks(findings)
    read = {number for claim in claims for side in claim.sides for number in side.lines}
    for number, line in enumerate(plain, 1):
        if mark := _named_outright(line, marker, marks):
            marks.append(mark)
            lines[number] = Line(number, mark.verdict, mark.hint, mark)
        elif number not in read and number not in lines and re.search(r"\d\.\d", line):
            lines[number] = Line(number, "skipped", "It could not be read.")
    if all(line.verdict == "skipped" for line in lines.values()):
        why = next((f" Line {line.number}: {line.hint}" for line in lines.values()), "")
        raise InputError(f"nothing on it can be checked.{why} Write each value with its name, such as mu = -0.5.")
    sheet = MarkedSheet(typed, dict(sorted(lines.items())), Marks(marks, []))
    missing = {step.id: None for step, _ in unreached(findings, marker.working.results) if step.choice is None}
    if missing and sheet.passed:
        sheet.marks.notes.append(f"No line was found that gives all of {listed(missing, most=4)}.")
    return sheet if sheet.passed else sheet._replace(convention=other_convention(marker.working, claims))


def _named_outright(line: str, marker: Marker, earlier: list[Mark]) -> Mark | None:
    """An answer that reads as no equation: "action = left", or a label that opens with a number."""
    if EQUALS.search(line) and re.match(r"(?i)\s*(?:a(?:ction)?\w{0,4} ?[=≈] ?[^\W\d]|\d+ ?% [a-z])", line):
        with suppress(InputError):
            answer = answers_in(marker.names, line)[0]
            if answer.step.choice or "%" in line:
                return marker.judge(answer, earlier)
    return None


def _lines_of(finding: Finding) -> Iterator[Line]:
    """In a chain that goes wrong, the lines before the error stand, and those after it follow from it."""
    sides, verdict = finding.claim.sides, finding.verdict
    mark = min(finding.marks, key=lambda mark: WORST_FIRST.index(mark.verdict), default=None)
    numbers = {at for side in sides if side.entries or side is sides[-1] or "." in side.text for at in side.lines}
    if verdict == "wrong":
        yield Line(finding.line, verdict, finding.hint, mark)
        yield from (Line(at, "correct" if at < finding.line else "follow-through", "", mark) for at in numbers)
    elif verdict:
        yield from (Line(at, verdict, finding.hint, mark) for at in numbers)


def _marks(findings: list[Finding]) -> list[Mark]:
    """One for each step that was answered, and for anything else that is wrong. A repeat counts only if it is worse."""
    marks: dict[str, Mark] = {}
    for mark in (mark for finding in findings for mark in finding.marks):
        old = marks.get(mark.answer.name)
        counts = mark.verdict == "wrong" or mark.answer.step.kind not in ("given", "part")
        if counts and (old is None or WORST_FIRST.index(mark.verdict) < WORST_FIRST.index(old.verdict)):
            marks[mark.answer.name] = mark
    return list(marks.values())

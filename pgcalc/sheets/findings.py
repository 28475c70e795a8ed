"""What is found of each claim, and which results the findings leave unreached."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from pgcalc.marking.marker import Mark
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.screening import distance, floats, recognises
from pgcalc.working import arrays
from pgcalc.working.steps import Step

_MOST_RESULTS = 100


@dataclass
class Finding:
    claim: Claim
    verdict: str | None  # None for a formula
    hint: str = ""
    marks: list[Mark] = field(default_factory=list)
    line: int = 0  # where it goes wrong
    # It was let pass without being placed, or by straining its name. If an error comes of it, it takes the blame.
    doubted: bool = False
    miscalculated: bool = False
    meant: Candidate | None = None  # what it gets wrong

    def skip(self, why: str) -> None:
        self.verdict, self.hint, self.marks = "skipped", why, []


def unreached(findings: list[Finding], results: list[Step], rightly: bool = False) -> list[tuple[Step, int]]:
    """The entries of the results that no line gives. Of new parameters, only those that move are needed."""
    marks = [mark for finding in findings for mark in finding.marks]
    said = [(identity(mark.answer.step, at), mark.passes) for mark in marks for at in mark.answer.positions]
    given = {entry for entry, passes in dict(said).items() if passes or not rightly}
    tried = {entry for entry, passes in said if not passes}
    written = [(at, *number, each.claim.when.t) for at, each in enumerate(findings) for number in _mentions(each)]
    reached = {mark.answer.step: at for at, each in enumerate(findings) if not each.doubted for mark in each.marks}
    missing = []
    for step in results[:_MOST_RESULTS]:
        before, t = floats(step.before) if step.before is not None else [], step.place.t
        # A number that comes before what the result is worked from is like it only by chance.
        since = max((reached.get(each, 0) for each in step.term.quantities() if isinstance(each, Step)), default=0)
        timely = {each[1:] for each in written if each[0] >= since and (t is None or each[3] in (None, t, t + 1))}
        for at, value in enumerate(floats(step.value)[:_MOST_RESULTS]):
            old = before[at] if before else None
            near = (number for number, digits, _ in timely if recognises(number, digits, value) and number != old)
            mentioned = identity(step, at) not in tried and any(distance([number], [value]) < 0.05 for number in near)
            stays = value == old and identity(step, at) not in tried
            if not (stays or identity(step, at) in given or mentioned):
                missing.append((step, at))
    return missing


def _mentions(finding: Finding) -> Iterator[tuple[float, Decimal | None]]:
    """Numbers that may be a result under no name. One that was taken for something else counts by its true value."""
    if (value := finding.claim.value) and not finding.marks and (finding.claim.loose or not finding.claim.is_named):
        yield from ((number, entry.digits) for number, entry in zip(value.numbers, value.entries, strict=True))
    for answer in (mark.answer for mark in finding.marks if mark.passes and not finding.claim.is_named):
        yield from ((floats(answer.step.value)[at], None) for at in answer.positions)


def identity(step: Step, at: int) -> Hashable:
    """A parameter has its final value from the last time step that moves it."""
    return (step, at) if step.before is None else (step.kind, at, arrays.entries(step.value)[at])

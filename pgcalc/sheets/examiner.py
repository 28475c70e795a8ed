"""Asks two things of each claim: is its own arithmetic true, and is it the right thing to have worked out?"""

import re
from collections.abc import Mapping

from pgcalc.errors import listed, quoted
from pgcalc.marking.answers import Answer
from pgcalc.marking.marker import Mark, Marker
from pgcalc.sheets.candidates import STRAINED, Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.findings import Finding
from pgcalc.sheets.headings import When
from pgcalc.sheets.numbers import Numbers, is_worked_as, likeness
from pgcalc.sheets.screening import distance
from pgcalc.sheets.sides import Side
from pgcalc.working import arrays
from pgcalc.working.notation import Notation
from pgcalc.working.precision import carried
from pgcalc.working.scalars import is_symbolic

# A line has the first of these that any statement on it has.
WORST_FIRST = ("wrong", "skipped", "follow-through", "rounding", "correct")
ARITHMETIC_ONLY = "Its arithmetic is right, but it could not be matched to anything in the problem."
_REMEMBERED = 150  # marks, so that the cost of a line does not grow with the sheet
_EXPLAINED = 12  # errors
_TRIED = 12
_CARRIES_ON = "It carries on from your earlier error."


class Examiner:
    """Goes through a sheet once. `blamed` holds claims that get no benefit of the doubt, and what each attempts."""

    def __init__(self, marker: Marker, catalogue: Catalogue, blamed: Mapping[Claim, Candidate | None]) -> None:
        self.marker, self.catalogue, self.blamed = marker, catalogue, blamed
        self.numbers = Numbers(catalogue)
        self.marks: list[Mark] = []
        self.order = {name: place for place, name in enumerate(marker.working.steps)}
        self.explained = 0
        self.answered: set[tuple[object, int]] = set()

    def examine(self, claim: Claim) -> Finding:
        value = claim.value or (claim.formulas.filled_in(claim.sides[-1]) if claim in self.blamed else None)
        finding = self._finding(claim, value) if value else self._formula(claim)
        said = {(mark.answer.step, mark.answer.positions) for mark in finding.marks}
        kept = [mark for mark in self.marks if not mark.passes or (mark.answer.step, mark.answer.positions) not in said]
        self.marks = [*kept, *finding.marks][-_REMEMBERED:]
        self.answered |= {(mark.answer.step, at) for mark in finding.marks for at in mark.answer.positions}
        self.numbers.note(claim, finding.verdict, finding.marks, finding.doubted)
        return finding

    def _finding(self, claim: Claim, value: Side) -> Finding:
        if claim in self.blamed:
            if meant := self.blamed[claim]:
                return self._judged(claim, value, meant)
            hint = f"Nothing in this problem comes to {value.text}, and the working goes wrong after it."
            return Finding(claim, "wrong", hint, line=next(iter(claim.numeric), value).line)
        # Where only the arithmetic goes wrong, it is the working that shows what was meant.
        shown = claim.numeric[0] if claim.is_worked and self.numbers.false_step(claim, strictly=False) else value
        ways = ((claim.likely, shown), (claim.likely, value), (claim.candidates, value))
        fitting = next(filter(None, (self._fitting(claim, *way) for way in ways if way[1].shape == value.shape)), None)
        if fitting := self._result_attempted(claim, value, fitting) or fitting:
            return self._judged(claim, value, fitting)
        if not claim.is_named:
            return self._unnamed(claim, value)
        # It may be another quantity, rightly worked, under a name that this student uses differently.
        meant = self.meant(claim)
        elsewhere = self.numbers.is_another(value, meant)
        concludes = claim.statement.is_last and not self.is_answered(meant)
        is_near = claim.statement.is_alone and distance(meant.numbers, value.numbers) < 0.5
        is_a_result = meant.item.step in self.marker.working.results and (concludes or is_near)
        if elsewhere:
            arguable = not claim.is_answer and (len(claim.right_sides) > 1 or not claim.is_plain)
        else:
            arguable = claim.loose and not (claim.is_answer or is_a_result)
        if not arguable or self.numbers.errors or self.numbers.false_step(claim, strictly=not elsewhere):
            finding = self._judged(claim, value, meant)
            if not arguable or finding.verdict != "wrong" or (finding.miscalculated and not elsewhere):
                return finding
        if claim.loose or self.numbers.false_step(claim, strictly=False):
            return self._unnamed(claim, value)
        hint = f"{value.text} belongs to this problem, but it is not the problem's {claim.label}."
        return Finding(claim, "skipped", hint, doubted=True)

    def _result_attempted(self, claim: Claim, value: Side, fitting: Candidate | None) -> Candidate | None:
        """Nobody ends by working out again a value that they have already. Such a line is an attempt at the result."""
        results = self.marker.working.results
        is_repeat = all(abs(number) in self.numbers.own for number in value.numbers)
        if not (claim.statement.is_last and claim.is_named and is_repeat):
            return None
        if fitting and not self.is_answered(fitting) and fitting.item.episode == claim.when.episode:
            is_timed = fitting.item.t is not None or fitting.item.episode
            if not is_timed or fitting.item.step in results:
                return None
        waiting = (each for each in claim.candidates if each.item.step in results and not self.is_answered(each))
        return next((each for each in waiting if each.item.t is None and not each.item.episode), None)

    def _fitting(self, claim: Claim, candidates: list[Candidate], value: Side) -> Candidate | None:
        """The reading under which the value earns its mark."""
        by_value = sorted(
            candidates,
            key=lambda each: (round(distance(each.numbers, value.numbers), 9), each.cost, self.is_answered(each)),
        )
        tried = [each for each in by_value[:_TRIED] if distance(each.numbers, value.numbers) < 0.2]
        if self.numbers.errors:
            tried += sorted(candidates, key=lambda each: (each.cost // 2, self.is_answered(each)))[: 3 * _TRIED]
        return next(
            (each for each in dict.fromkeys(tried) if self._fits(each, self._as_meant(claim, value, each))), None
        )

    def _as_meant(self, claim: Claim, value: Side, meant: Candidate) -> Side:
        return value.exact() if self.numbers.is_unrounded(claim, meant) else value

    def _fits(self, candidate: Candidate, value: Side) -> bool:
        """Nothing is carried in copying a given, so 0.502 is no way to write 0.5."""
        verdict = self.marker.fits(candidate.answer(value), self.marks)
        is_copied = not candidate.is_worked and all(round(number, 4) == number for number in candidate.numbers)
        return bool(verdict) and not (is_copied and verdict == "rounding")

    def is_answered(self, candidate: Candidate) -> bool:
        item = next(iter(candidate.item.members), candidate.item)
        return all((item.step, at) in self.answered for at in candidate.positions[: len(item.numbers)])

    def meant(self, claim: Claim) -> Candidate:
        """Which reading a wrong value is an attempt at. A bare θ is the new one once the work has begun."""
        begun = (
            claim.is_worked
            or claim.statement.is_last
            or any(mark.answer.step.kind not in ("given", "part", "G") for mark in self.marks)
        )
        numbers, results = claim.value.numbers if claim.value else [], self.marker.working.results

        def unlikeliness(each: Candidate) -> tuple[bool, int, bool, bool, bool, float, bool]:
            repeated = (each.item.t is not None or bool(each.item.episode)) and self.is_answered(each)
            return (
                (each.item.step.before is None) == begun,
                each.cost + (0 if each.moves else 2) + (2 if repeated and claim.is_worked else 0),
                repeated,
                claim.statement.is_last and (bool(each.item.episode) or each.item.step not in results),
                likeness(claim, each) < 0.6,
                distance(each.numbers, numbers),
                claim.statement.is_last and each.item.t is not None,
            )

        return min(claim.likely, key=unlikeliness)

    def _judged(self, claim: Claim, value: Side, meant: Candidate) -> Finding:
        marks = self._in_turn(meant.answers(self._as_meant(claim, value, meant)))
        mark, *others = marks = sorted(marks, key=lambda mark: WORST_FIRST.index(mark.verdict))
        if false := self.numbers.false_step(claim, strictly=mark.verdict == "wrong"):
            mark = mark if mark.earns else Mark(mark.answer, "wrong", false[1:])
            return self._miscalculated(claim, *false, [mark, *others])
        if mark.earns:
            return Finding(claim, mark.verdict, mark.hint, marks, doubted=self._may_mean_another(claim, meant))
        if self.numbers.explain(claim, meant.answer(value)) or self._gathers(mark.answer):
            marks = [each if each.earns else Mark(each.answer, "follow-through", (_CARRIES_ON,)) for each in marks]
            return Finding(claim, "follow-through", _CARRIES_ON, marks)
        if claim.is_worked and not mark.slips and (strange := self.numbers.strange(claim.numeric[0])):
            reason = f"Neither the question nor your lines above give {listed(map(str, strange), 'or')}."
            mark = mark._replace(reasons=(reason,))
        sides = (side if side.entries else claim.formulas.filled_in(side) for side in claim.right_sides)
        at = next((side for side in sides if side.entries and distance(side.numbers, value.numbers) < 0.02), value)
        return Finding(claim, "wrong", _contrast(mark), [mark, *others], at.line_of_worst(meant.numbers), meant=meant)

    def _in_turn(self, answers: list[Answer]) -> list[Mark]:
        """In the order in which they are worked. Only the first errors are searched for slips."""
        marks: list[Mark] = []
        for answer in sorted(answers, key=lambda answer: self.order.get(answer.step.id, 0)):
            earlier = [*self.marks, *marks][-_REMEMBERED:]
            if self.explained >= _EXPLAINED or answer.name.startswith("clipped"):  # a clip's formula explains nothing
                marks.append(Mark(answer, self.marker.fits(answer, earlier) or "wrong"))
            else:
                marks.append(self.marker.judge(answer, earlier))
                self.explained += not marks[-1].earns
        return marks

    def _may_mean_another(self, claim: Claim, meant: Candidate) -> bool:
        """Whether a value that passes may yet be a wrong attempt at something else."""
        stops_early = claim.statement.is_last and claim.is_exact and claim.when == When() and not meant.name
        waiting = (each.item for each in claim.likely if each.item.t is not None and not self.is_answered(each))
        stale = self.is_answered(meant) and any(item.kind == meant.item.kind for item in waiting)
        return meant.cost >= STRAINED or meant.item.is_improvised or stops_early or stale

    def _miscalculated(self, claim: Claim, line: int, why: str, marks: list[Mark]) -> Finding:
        if claim.statement.hedged and claim not in self.blamed:
            return Finding(claim, "skipped", why, doubted=True)
        return Finding(claim, "wrong", why, marks, line, miscalculated=True)

    def _gathers(self, answer: Answer) -> bool:
        """Whether a vector only collects entries that each earn their mark, some of them after an error."""
        pairs = list(zip(answer.positions, answer.entries, strict=True))[: 2 * _TRIED]
        verdicts = {self.marker.fits(answer._replace(positions=(at,), entries=(it,)), self.marks) for at, it in pairs}
        return "follow-through" in verdicts and None not in verdicts and len(pairs) == len(answer.entries)

    def _unnamed(self, claim: Claim, value: Side) -> Finding:
        """With no name to go by, the value must show what it is."""
        found = self.numbers.places_of(value)
        found = [each for each in found if self.catalogue.is_timely(each.item, claim.when)] or found
        solid = [each for each in found if is_worked_as(claim, each)]
        first = next(iter(claim.numeric), value)
        if false := self.numbers.false_step(claim, strictly=not found or distance(first.numbers, value.numbers) > 0.03):
            meant = self.numbers.places_of(first)[:1] if first.shape == value.shape else []
            return self._miscalculated(claim, *false, [Mark(each.answer(value), "wrong", false[1:]) for each in meant])
        if claim.misfit and not solid and not claim.is_worked:
            return Finding(claim, "skipped", claim.misfit, doubted=True)
        if claim.is_named and found and not (solid or claim.loose):
            return self._unplaced(claim, value)
        doubted = bool(claim.likely) or not solid
        if found:
            readings = [each for each in solid or found if each.is_worked]
        else:
            readings = self.catalogue.shaped(value.shape, claim.when) if self.numbers.errors or claim.is_worked else []
            readings = [
                each
                for each in readings
                if not self.is_answered(each) and (self.numbers.errors or likeness(claim, each) > 0.5)
            ]
        # A lone short number may match by chance, so it is not taken as their value for a step.
        telling = claim.is_worked or len("".join(map(str, value.written)).strip("0.")) > 1
        if telling and (fitting := self._fitting(claim, readings, value)):
            return self._judged(claim, value, fitting._replace(cost=STRAINED if doubted else 0))
        return Finding(claim, "correct", doubted=doubted) if found else self._unplaced(claim, value)

    def _unplaced(self, claim: Claim, value: Side) -> Finding:
        if self.numbers.carries_error(claim):
            return Finding(claim, "follow-through", _CARRIES_ON)
        if claim.is_named and claim.numeric:
            return Finding(claim, "skipped", f"It is not clear what {quoted(claim.label)} stands for.", doubted=True)
        if claim.is_worked:
            return Finding(claim, "correct", ARITHMETIC_ONLY, doubted=True)
        if value.is_worked:
            return self._formula(claim)
        if len(claim.sides) == 1 and not self.numbers.strange(value):
            return Finding(claim, "correct", doubted=True)  # a number of theirs, mentioned again
        return Finding(claim, "skipped", f"{value.text} could not be matched to anything in the problem.", doubted=True)

    def _formula(self, claim: Claim) -> Finding:
        """Perhaps with some numbers put in, but not worked out."""
        if strange := [digits for side in claim.sides for digits in self.numbers.strange(side)]:
            hint = f"{strange[0]} could not be matched to anything in the problem."
            return Finding(claim, "skipped", hint, doubted=True)
        last = claim.sides[-1]
        if (last.node is None or not claim.right_sides) and re.search(r"\d(?:\.| ?· ?)\d", last.text):
            return Finding(claim, "skipped", "It could not be read.")
        return Finding(claim, None, doubted=True)


def _contrast(mark: Mark) -> str:
    answer, values = mark.answer, arrays.entries(mark.answer.step.value)
    # In decimals even where it holds 2π, which would otherwise keep its closed form.
    part = tuple(
        a if a.is_Rational or is_symbolic(a) else carried(a, 20) for a in (values[at] for at in answer.positions)
    )
    shaped = arrays.shaped_like(answer.step.value, part) if answer.whole else part
    right = Notation().in_decimals()(shaped if len(part) > 1 else part[0])
    if answer.step.kind == "given" and not mark.slips:
        return f"The question has {answer.name} = {right}, not {answer.text}."
    return f"Your {answer.name} is {answer.text}, not {right}. {mark.hint.replace(', enter ', ', write out ')}".strip()

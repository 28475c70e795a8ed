"""Where each number on a sheet came from: the problem, the student's earlier lines, or an error of theirs."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import count, pairwise

from pgcalc.marking.answers import Answer
from pgcalc.marking.bounds import Span
from pgcalc.marking.marker import Mark
from pgcalc.marking.rules import Reading
from pgcalc.sheets.candidates import Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.claims import Claim
from pgcalc.sheets.screening import distance, floats, leeway, recognises
from pgcalc.sheets.sides import Side
from pgcalc.working import arrays


def likeness(claim: Claim, candidate: Candidate) -> float:
    """The share of the numbers in a claim's working that go into a quantity."""
    written = [digits for digits in claim.numeric[0].written if digits not in (0, 1)] if claim.is_worked else []
    inputs = candidate.item.inputs
    shared = [digits == 2 or any(recognises(float(digits), digits, each) for each in inputs) for digits in written]
    share = sum(shared) / len(shared) if shared else 0
    before = candidate.item.step.before
    if before is not None and any(abs(floats(before)[at]) in map(float, written) for at in candidate.positions):
        return max(share, 0.6) + 0.1  # it starts from the old parameter
    return share


def is_worked_as(claim: Claim, candidate: Candidate) -> bool:
    """Whether a claim has a quantity's value by no mere chance: it has many digits, or the same makings."""
    figures = sum(len(digits.normalize().as_tuple().digits) for side in claim.numeric[-1:] for digits in side.written)
    if not claim.is_worked:
        return figures > 2
    return candidate.is_worked and likeness(claim, candidate) >= (0.51 if figures > 2 else 1)


def _written(answer: Answer) -> list[float]:
    return floats(tuple(entry.value for entry in answer.entries))


def _right(answer: Answer) -> list[float]:
    return floats(tuple(arrays.entries(answer.step.value)[at] for at in answer.positions))


def _mendings(written: list[float], right: list[float]) -> dict[float, float]:
    """For the size of each wrong number, what should stand in its place."""
    pairs = zip(written, right, strict=False)
    return {
        abs(number): should if number >= 0 else -should
        for number, should in pairs
        if distance([number], [should]) > 0.002
    }


def _mended(side: Side, errors: Mapping[float, float | None], only: int | None = None) -> list[float]:
    """With every wrong number put right, or `only` the one that comes at this place among them."""
    places = count()

    def mended(digits: Decimal) -> Span:
        right = errors.get(float(digits))
        number = digits if right is None or only not in (None, next(places)) else Decimal(right)
        return Span(number, number)

    return [float(span.low) for span in side.spans(mended)]


class Numbers:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.own: set[float] = {0, 1}  # sizes that the student has rightly reached
        self.errors: dict[float, float | None] = {}  # sizes that come of an error, and what each should have been

    def note(self, claim: Claim, verdict: str | None, marks: list[Mark], doubted: bool) -> None:
        sizes = [abs(number) for side in claim.numeric for number in (*side.numbers, *map(float, side.written))]
        if verdict in ("correct", "rounding") and not doubted:
            self.own.update(sizes)
        elif verdict in ("wrong", "follow-through") and claim.value:
            self.errors |= {
                size: None for size in sizes if size not in self.errors and not self._is_known(Decimal(str(size)))
            }
            if claim.is_worked:
                self.errors |= _mendings(claim.value.numbers, _mended(claim.numeric[0], self.errors))
            for answer in (mark.answer for mark in marks if not mark.passes):
                self.errors |= _mendings(_written(answer), _right(answer))

    def _near(self, number: float, digits: Decimal | None) -> list[Candidate]:
        reach = leeway(digits, number)
        return self.catalogue.valued(number - reach, number + reach) if number == number else []

    def is_in_problem(self, digits: Decimal) -> bool:
        return bool(self._near(float(digits), digits) or self._near(-float(digits), digits))

    def _is_known(self, digits: Decimal) -> bool:
        size = float(digits)
        return (
            size in self.own
            or self.is_in_problem(digits)
            or any(abs(size - own) <= leeway(digits, size) / 2 for own in self.own)
        )

    def strange(self, side: Side) -> list[Decimal]:
        """The numbers in it that come from nowhere."""
        return [
            each for each in side.written if each != 2 and not self._is_known(each) and float(each) not in self.errors
        ]

    def places_of(self, side: Side) -> list[Candidate]:
        """The quantities, or rows of them, that have this value."""
        pairs = list(zip(side.numbers, side.entries, strict=True))
        found = []
        for start in self._near(pairs[0][0], pairs[0][1].digits) if len(pairs) == 1 else self._starts(side):
            positions = tuple(range(start.positions[0], start.positions[0] + len(pairs)))
            true = start.item.numbers[positions[0] : positions[-1] + 1]
            fits = len(pairs) == (len(start.item.members) or len(true))
            if (
                fits
                and len(true) == len(pairs)
                and all(recognises(n, e.digits, t) for t, (n, e) in zip(true, pairs, strict=True))
            ):
                found.append(start._replace(positions=positions))
        return [
            each for each in found if each.is_worked or distance(each.numbers, side.numbers) < 1e-3 or not side.shape
        ]

    def _starts(self, side: Side) -> list[Candidate]:
        at = max(range(len(side.numbers)), key=lambda at: len(str(side.entries[at].digits).strip("-0")))
        near = self._near(side.numbers[at], side.entries[at].digits)
        return [each._replace(positions=(each.positions[0] - at,)) for each in near if each.positions[0] >= at]

    def is_another(self, value: Side, meant: Candidate) -> bool:
        """Whether it is the value of something that is worked out, and not just a rounding of what was meant."""
        return any(each.is_worked and each.numbers != meant.numbers for each in self.places_of(value))

    def is_solid(self, claim: Claim) -> bool:
        """Whether it has the value of some quantity by no mere chance."""
        return any(is_worked_as(claim, each) for side in claim.numeric[-1:] for each in self.places_of(side))

    def has_reached(self, quantity: Candidate) -> bool:
        """Whether they have rightly written its value, to three figures."""
        telling = [own for own in self.own if float(f"{own:.2g}") != own]
        return all(any(distance([own], [number]) < 0.003 for own in telling) for number in quantity.numbers)

    def is_stray(self, claim: Claim) -> bool:
        """Whether its value is no part of the problem, nor a harmless stage on the way to one."""
        harmless = claim.is_worked and claim.numeric[0].is_simple
        return not harmless and not all(map(self._is_nearly_in_problem, claim.numeric[-1].written))

    def _is_nearly_in_problem(self, digits: Decimal) -> bool:
        """A logarithm of a rounded number may be some way out in its last place."""
        low, high = float(digits) * 0.997, float(digits) * 1.003
        return self.is_in_problem(digits) or bool(
            self.catalogue.valued(low, high) or self.catalogue.valued(-high, -low)
        )

    def carries_error(self, claim: Claim) -> bool:
        return any(float(digits) in self.errors for side in claim.sides for digits in side.written)

    def explain(self, claim: Claim, answer: Answer, supposing: Answer | None = None) -> bool:
        """Whether the working would give the right value, were the errors in it put right."""
        if answer.step.kind == "pi" and not supposing and round(1 - _written(answer)[0], 12) in self.errors:
            return True  # what remains of 1
        errors = _mendings(_written(supposing), _right(supposing)) if supposing else self.errors
        used = sum(float(digits) in errors for side in claim.numeric[:1] for digits in side.written)
        ways = [None, *range(used)] if 1 < used < 5 else [None]  # one number may stand for two things
        mended = (_mended(claim.numeric[0], errors, only) for only in ways)
        return bool(used) and any(distance(each, _right(answer)) < (0.003 if supposing else 0.01) for each in mended)

    def false_step(self, claim: Claim, strictly: bool) -> tuple[int, str] | None:
        """The line of the first side that the one before it does not come to, and why."""
        for before, side in pairwise(claim.numeric):
            if side.follows_from(before, self._exact_or_rounded if strictly else self._rounded) is False:
                places = max([4, *(-int(digits.as_tuple().exponent) for digits in side.written)])
                comes_to = f" {before.in_decimals(places)}," if before.is_worked else ""
                return side.line_of_worst(before.numbers), f"{before.text} is{comes_to} not {side.text}."
        return None

    def is_unrounded(self, claim: Claim, meant: Candidate) -> bool:
        """Whether it is worked exactly from the problem's exact numbers, so that rounding explains no difference."""
        if not claim.is_worked or not claim.numeric[0].numbers == claim.numeric[-1].numbers != meant.numbers:
            return False
        are_short = all(round(number, 4) == number for number in (*claim.numeric[-1].numbers, *meant.numbers))
        return are_short and all(map(self._is_exact, claim.numeric[0].written))

    def _is_exact(self, digits: Decimal) -> bool:
        size = abs(float(digits))
        return bool(self.catalogue.valued(size, size) or self.catalogue.valued(-size, -size))

    def _rounded(self, digits: Decimal) -> Span:
        return Reading.of(digits).span()

    def _exact_or_rounded(self, digits: Decimal) -> Span:
        """A number that the problem holds exactly was not rounded."""
        return Span(digits, digits) if self._is_exact(digits) else self._rounded(digits)

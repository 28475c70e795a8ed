"""One answer's verdict. The questions come in an examiner's order: right, fairly rounded, carried on, or a slip?"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from pgcalc.errors import listed
from pgcalc.marking import hints
from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import Attempt, Key, Mark
from pgcalc.marking.bounds import NOTHING, Bounded, Habit, bounded, size
from pgcalc.marking.diagnosis import Diagnosis
from pgcalc.marking.replay import BLANK, Paper, Values
from pgcalc.marking.rules import STANDARD, Entry, Rules
from pgcalc.marking.screen import Variant
from pgcalc.marking.search import MOST_SLIPS, Search
from pgcalc.working import arrays
from pgcalc.working.precision import last_place
from pgcalc.working.terms import Sum

_BEYOND_DOUBT = 4  # places


def _once_each(variants: list[Variant]) -> list[Variant]:
    """A named slip may be made in several ways, but each searched one is a different slip."""
    first: dict[str, Variant] = {}
    for variant in variants:
        first.setdefault(variant.slip.key, variant)
    return list(first.values())[:MOST_SLIPS]


class Judgement(Attempt):
    def __init__(self, key: Key, rules: Rules, answer: Answer, earlier: Sequence[Mark]) -> None:
        super().__init__(key, answer, earlier)
        self.is_number = answer.step.choice is None
        self.rules = rules if self.is_number else STANDARD

    @cached_property
    def is_correct(self) -> bool:
        return self.all(Entry.rounds, self.true, self.rules) and not (self.rules.standard and self.unchanged)

    @property
    def _is_beyond_doubt(self) -> bool:
        """Exact, or right to 4 places that show three figures of the answer or the change."""
        typed = max(reading.typed_places for entry in self.entries.values() for reading in entry.readings.values())
        places = typed if self.rules.standard else self.rules.places or 0
        is_fine = places >= _BEYOND_DOUBT and self._size(self.true) >= last_place(places - 2)
        return is_fine or self.is_exact(self.answer)

    @cached_property
    def whole_paper(self) -> Paper:
        return self.paper()

    def _size(self, value: Sequence[Bounded]) -> Decimal:
        """Of the largest entry or, for new parameters, of the largest change."""
        return max(size(new - old) for new, old in zip(value, self.before or [NOTHING] * len(value), strict=True))

    def _is_within(self, value: Sequence[Bounded], allowance: Decimal) -> bool:
        return self.all(lambda entry, right: entry.rounds(right) or entry.error(right) < allowance, value)

    @cached_property
    def _may_be_rounding(self) -> bool:
        return self.is_number and not self.unchanged and self._is_within(self.true, self._size(self.true) / 4)

    @cached_property
    def _rounding(self) -> str | None:
        """Why honest work, as coarse as this student writes, could give the answer."""
        if not self._may_be_rounding:
            return None
        if self.all(Entry.fits, self.true):
            return "It is truncated, not rounded."
        return "It comes of rounding along the way." if self._is_honest(self.habit) else None

    def _is_honest(self, habit: Habit | None) -> bool:
        # Over many steps the bounds drift much further apart than honest answers do.
        unit = last_place(min(*habit, 6) if habit else 2)
        if not self._is_within(self.true, unit * max(50 * self._size(self.true), Decimal(5))):
            return False
        values = self.bounds(self.paper(passing_only=True), habit)
        return values is not None and self.all(Entry.fits, self.value(values))

    @cached_property
    def _is_near(self) -> bool:
        return self.rules.standard and self._may_be_rounding and self.all(Entry.nearly, self.true)

    def _repeats(self) -> bool:
        """Whether they have written this same wrong value before."""
        written = self.standing.get(self.key.formulas.node(self.step), {})
        off = [at for at, entry in self.entries.items() if not entry.fits(self.true[at])]
        if not off or not all(at in written and not written[at][1].passes for at in off):
            return False
        return all(self.entries[at].fits(bounded(written[at][0].value)) for at in off)

    def _leaves_no_work(self, values: Values) -> bool:
        """Whether a 0 of theirs makes the product that is asked for, or the whole change, come to 0."""
        formula = self.key.formulas.of(self.step)
        work = formula.parts[-1] if isinstance(formula, Sum) and self.before else formula
        if isinstance(work, Sum) or not self.is_number:
            return False
        return not any(map(size, arrays.entries(values[work]))) and any(arrays.entries(work.evaluate({})))

    @cached_property
    def _following(self) -> tuple[bool, str] | None:
        """If it follows by the right method from earlier errors: whether that earns the mark, and why."""
        if not self.earlier:
            return None
        if self._repeats():
            return True, "It repeats your earlier value."
        errors = self.errors_used(self.key.route(self.step, self.whole_paper))
        habit = self.habit if self.rules.standard else None  # an error must not lower a teacher's own standard
        values = self.bounds(self.whole_paper, habit) if errors else None
        if not values:
            return None
        value = self.value(values)
        if not (self.all(Entry.nearly, value) or self.all(Entry.rounds, value, self.rules)):
            return None
        as_typed = self.bounds(self.paper(as_typed=True), None)
        if as_typed and not (
            self.all(Entry.nearly, typed := self.value(as_typed)) or self._is_within(typed, self._size(typed) / 4)
        ):
            return None
        if self._leaves_no_work(values):
            return False, f"It follows from your {listed(errors)}, but that leaves nothing to work out."
        if self.unchanged or not (self.rules.standard or self.all(Entry.rounds, value, self.rules)):
            return None
        return True, f"The method is right; it carries on from your {listed(errors)}."

    def fit(self) -> str | None:
        """The verdict, if it is not `wrong`, as far as that can be told with no search for slips."""
        if self.is_correct:
            return "correct"
        if self._rounding or self._is_near:
            return "rounding" if self.rules.standard else None
        return "follow-through" if self._following and self._following[0] else None

    def verdict_alone(self, at: int) -> str:
        """One entry's, with no regard to the others or to earlier errors."""
        entry = self.entries[at]
        if entry.rounds(self.true[at], self.rules):
            return "correct"
        honest = self.bounds(BLANK, self.habit) if self.rules.standard else None
        return "rounding" if honest and (entry.fits(honest[self.step][at]) or entry.nearly(self.true[at])) else "wrong"

    def mark(self, later: Sequence[Answer]) -> Mark:
        answer = self.answer
        if self.is_correct:
            return self._doubted(Mark(answer, "correct"), later)
        if self._rounding and self.rules.standard:
            return self._doubted(Mark(answer, "rounding", (self._rounding,)), later)
        if self._rounding or (self.all(Entry.rounds, self.true) and not self.unchanged):
            return Mark(answer, "wrong", (hints.below_the_standard(self, self.rules),))
        if not self._is_near and self._following:
            earns, reason = self._following
            return Mark(answer, "follow-through" if earns else "wrong", (reason,))
        if self.is_number and (slipped := self._slipped(later)):
            return slipped
        if self._is_near:
            return Mark(answer, "rounding", ("It is within 2 in the last place.",))
        route = self.key.route(self.step, self.whole_paper)
        if self.habit and not route.is_long and self._may_be_rounding and self._is_honest(Habit(2, 3)):
            return Mark(answer, "wrong", ("It is close. Keep as many places in the working as you give at the end.",))
        return Mark(answer, "wrong", (hints.where_to_look(self, route),))

    def _doubted(self, mark: Mark, later: Sequence[Answer]) -> Mark:
        if not self.is_number or (mark.verdict == "correct" and self._is_beyond_doubt):
            return mark
        diagnosis = Diagnosis(self, self.paper(passing_only=True), None, later)
        if not diagnosis.route.is_long and (found := _once_each(diagnosis.named(diagnosis.route.named))):
            return mark._replace(reasons=(*mark.reasons, hints.doubt(diagnosis, found)), doubtful=True)
        return mark

    def _slipped(self, later: Sequence[Answer]) -> Mark | None:
        # So near the truth, rounding would let every small slip fit.
        diagnosis = Diagnosis(self, self.whole_paper, None if self._is_near else self.habit, later, self.rules)
        charged = frozenset().union(*(mark.charged for mark in self.earlier))
        found = diagnosis.any_named()
        # Another state's features often give what a lost sign gives, so that slip does not end the search.
        if all(variant.slip.name == "wrong-state" for variant in found) and not self._is_near:
            found += Search(diagnosis).found(charged)
        if not found:
            return None
        again = next((variant.slip.key for variant in found if variant.slip.key in charged), None)
        if again and not self.unchanged:
            first = next(mark.answer.name for mark in self.earlier if again in mark.charged)
            return Mark(self.answer, "follow-through", (f"It repeats the slip in your {first}, which counts once.",))
        shown = _once_each(found)
        names = tuple(dict.fromkeys(variant.slip.name for variant in shown))
        keys = frozenset(variant.slip.key for variant in found if variant.is_sure)
        return Mark(self.answer, "wrong", tuple(hints.slip_hints(diagnosis, shown)), names, charged=keys)

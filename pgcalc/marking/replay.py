"""A working's steps, evaluated again with a student's own numbers or with rounding carried along."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from pgcalc.errors import InputError
from pgcalc.marking.rules import Digits, digits_of
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.interval import BITS
from pgcalc.working.precision import carried, kept_short, sign
from pgcalc.working.scalars import ONE, Scalar, sub
from pgcalc.working.steps import Step, Working
from pgcalc.working.terms import Quantity, Term

# A student's numbers: step id, then position among its entries.
Own: TypeAlias = Mapping[str, Mapping[int, Scalar]]
CARRIED_PLACES = (2, 3, 4)
_REMEMBERED = 300  # a class gives the same few answers again and again


def carrying(places: int, kind: str | None = None) -> Callable[[Step, Value], Value]:
    """Rounds every step, or every step of one kind."""

    def rounded(a: Scalar) -> Scalar:
        shortened = carried(a, places)
        return a if sign(shortened) == 0 else shortened  # nobody carries a small number on as 0

    return lambda step, value: arrays.each(rounded, value) if kind in (None, step.kind) else value


class Replay:
    def __init__(self, working: Working) -> None:
        self.working = working
        self.steps = working.steps
        self._digits: dict[str, list[Digits]] = {}
        self._values: dict[Any, list[Digits] | None] = {}
        self._carried: dict[str, list[list[Digits]]] = {}
        self._sources: dict[tuple[str, frozenset[str]], list[Step]] = {}

    @cached_property
    def inputs(self) -> dict[Step, list[Step]]:
        return {
            step: [
                used for used in step.term.quantities() if isinstance(used, Step) and self.steps.get(used.id) is used
            ]
            for step in self.steps.values()
        }

    def digits(self, id: str) -> list[Digits]:
        if id not in self._digits:
            self._digits[id] = list(map(digits_of, arrays.entries(self.steps[id].value)))
        return self._digits[id]

    def sources(self, id: str, cut: frozenset[str] = frozenset()) -> list[Step]:
        """The steps that lead to this one, in order, not looking behind those in `cut`."""
        if (id, cut) not in self._sources:
            found, waiting = set(), [self.steps[id]]
            while waiting:
                fresh = [used for used in self.inputs[waiting.pop()] if used not in found]
                found.update(fresh)
                waiting += [used for used in fresh if used.id not in cut]
            self._sources[id, cut] = [step for step in self.steps.values() if step in found]
        return self._sources[id, cut]

    def cut_by(self, own: Own) -> frozenset[str]:
        return frozenset(id for id, numbers in own.items() if id in self.steps and len(numbers) == len(self.digits(id)))

    def value(self, id: str, own: Own, carry: Callable[[Step, Value], Value] | None = None) -> list[Digits] | None:
        """What a step comes to from these numbers; None if they make it undefined."""
        if carry:
            return self._worked_again(id, own, carry)
        key = id, tuple((step, *numbers.items()) for step, numbers in own.items())
        if key not in self._values:
            if len(self._values) >= _REMEMBERED:
                self._values.clear()
            self._values[key] = self._worked_again(id, own, None)
        return self._values[key]

    def _worked_again(self, id: str, own: Own, carry: Callable[[Step, Value], Value] | None) -> list[Digits] | None:
        changed: dict[Quantity, Value] = {}
        cut = self.cut_by(own)
        token = BITS.set(self.working.bits)
        try:
            for step in self.sources(id, cut):
                value = step.value
                if step.id not in cut and any(used in changed for used in self.inputs[step]):
                    value = arrays.each(kept_short, step.term.evaluate(changed))
                if carry:
                    value = carry(step, value)
                if step.id in own:
                    value = _with_own(step, value, own[step.id])
                if value is not step.value and value != step.value:
                    changed[step] = value
            if not any(used in changed for used in self.inputs[self.steps[id]]):
                return self.digits(id)
            return list(map(digits_of, arrays.entries(self.steps[id].term.evaluate(changed))))
        except (ArithmeticError, InputError):
            return None
        finally:
            BITS.reset(token)

    def carried(self, id: str, kind_by_kind: bool = False) -> list[list[Digits]]:
        """The other values that come of rounding the earlier steps to 2, 3 or 4 places."""
        if id not in self._carried:
            kinds = sorted({step.kind for step in self.sources(id)}) if kind_by_kind else []
            self._carried[id] = distinct = []
            for places, kind in product(CARRIED_PLACES, (None, *kinds)):
                value = self.value(id, {}, carrying(places, kind))
                if value and value != self.digits(id) and value not in distinct:
                    distinct.append(value)
        return self._carried[id]

    def signature(self, id: str) -> Any:
        """What a step's formula is, apart from the values of the steps that it uses."""
        step = self.steps[id]

        def outline(term: Term) -> Any:
            if isinstance(term, Quantity):
                return term.id if term in self.inputs[step] else term.value
            settings = [getattr(term, name, None) for name in ("value", "index", "exponent", "negated")]
            return type(term), settings, list(map(outline, term.parts))

        return outline(step.term)


def _with_own(step: Step, value: Value, numbers: Mapping[int, Scalar]) -> Value:
    entries = [numbers.get(position, entry) for position, entry in enumerate(arrays.entries(value))]
    if step.kind == "pi" and len(numbers) == len(entries) - 1:  # the one left out is what remains of 1
        rest = sub(ONE, arrays.total(numbers.values()))
        entries = [numbers.get(position, rest) for position in range(len(entries))]
    return arrays.shaped_like(value, entries)

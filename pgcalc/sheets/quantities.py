"""Everything in a problem that a student may write down: givens, steps, their sub-terms and a few by-products."""

import re
import unicodedata
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

from pgcalc.marking.marker import Marker
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import name_key
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import is_symbolic, unknowns_in
from pgcalc.working.steps import Place, Step, Working
from pgcalc.working.terms import Exp, Ln, Power, Product, Quantity, Quotient, Sqrt, Sum, Term
from pgcalc.working.vector_terms import Dot, Mean, Stack, Total

_ROLES = {"new": "new", "step": "change", "next": "next"}
_POWERS = 7
_OPENED_STEPS = 500  # later steps are found only by name
_BY_ACTION = ("pi", "log_pi", "preferences", "exp", "q")
_GIVEN_KINDS = {
    "return": "G", "values": "V", "value": "V", "next-value": "V_next", "rewards": "reward", "features": "x",
    "critic-features": "x", "next-x": "x_next",
}  # fmt: skip


def floats(value: Any) -> list[float]:
    """For screening only. A value that holds a symbol matches nothing."""
    return [float("nan") if is_symbolic(entry) else float(decimal(entry)) for entry in arrays.entries(value)]


def can_be_marked(step: Step) -> bool:
    """A formula in the theorem's p cannot."""
    return all(unknowns_in(entry) or not is_symbolic(entry) for entry in arrays.entries(step.value))


def part(name: str, term: Term, place: Place, symbol: str = "") -> Step:
    """A term that is no step of the working, in a form that can be marked."""
    step = Step("part", place, "", symbol, term, term.evaluate({}))
    step.id = name
    return step


class Item:
    """A quantity, with what a name for it may say: its kind, its role, when it stands and what it is about."""

    def __init__(self, kind: str, step: Step, state: str | None = None, place: Place | None = None) -> None:
        stem, _, last = kind.rpartition("_")
        self.kind, self.role = (stem, _ROLES[last]) if stem and last in _ROLES else (kind, "")
        self.step, self.shape = step, arrays.shape(step.value)
        self.episode, self.t = (place or step.place)[1:3]
        self.is_step = step.kind not in ("given", "part")
        self.is_ahead = False  # it is the next state's, under that state's own time
        self.axes: list[tuple[str, ...]] = [() for _ in self.shape]  # the names of its rows and columns
        self.taken: str | None = None  # the action
        self.state = name_key(step.state or state or "")

    @property
    def is_on_the_way(self) -> bool:
        return self.step.kind != "given" and self.role != "next" and self.kind != "z" and bool(self.step.id)

    @cached_property
    def numbers(self) -> list[float]:
        return floats(self.step.value)

    @cached_property
    def inputs(self) -> set[float]:
        """The sizes of the numbers that it is worked from, up to three steps back, with their squares."""
        used = self.step.term.quantities()
        for _ in range(2):
            used = list(
                {*used, *(inner for each in used if isinstance(each, Step) for inner in each.term.quantities())}
            )
        sizes = {abs(number) for each in used[:50] for number in floats(each.value)[:50]}
        rates = prod(
            floats(each.value)[0]
            for each in {each.id: each for each in used if each.id in ("gamma", "lambda")}.values()
        )
        return sizes | {size**2 for size in sizes if size < 1e9} | {rates, rates**2}

    @cached_property
    def changes(self) -> list[bool]:
        """For new parameters, which entries moved."""
        return [new != old for new, old in zip(self.numbers, floats(self.step.before), strict=True)]


def actions_of(working: Working) -> tuple[str, ...]:
    """The names of the discrete actions, or of the only one that the problem speaks of."""
    policies = [step for step in working.steps.values() if step.kind == "pi"]
    taken = working.givens.get("action")
    return next(
        (tuple(step.labels) for step in policies if step.labels),
        (taken,) if policies and isinstance(taken, str) else (),
    )


def items_of(marker: Marker) -> list[Item]:
    working = marker.working
    steps = list(working.steps.values())
    states = {step.place[1:3]: step.state for step in reversed(steps) if step.state and step.kind != "V_next"}
    items = [Item(step.kind, step, states.get(step.place[1:3])) for step in steps]
    for step in steps[:_OPENED_STEPS]:
        state = step.state or states.get(step.place[1:3])
        items += _inside(marker, step, state)
        items += (Item(kind, part(kind, term, step.place), state) for kind, term in _by_products(step, steps))
    items += _givens(working.givens, {item.step.id for item in items if not item.state and item.t is None})
    for item in [item for item in items if item.role == "next"]:
        t = _index_in(item.step.symbol) or (item.t or 0) + 1
        items.append(Item(item.kind, item.step, item.state, Place("", item.episode, t)))
        items[-1].is_ahead = True
    items = [item for item in items if can_be_marked(item.step)]
    _name_the_axes(items, working)
    if any(step.kind == "preferences" and not isinstance(step.term, Dot) for step in steps):  # they are θ itself
        for item in [copy(item) for item in items if item.kind == "theta"]:
            item.kind = "preferences"
            items.append(item)
    return items


def _name_the_axes(items: list[Item], working: Working) -> None:
    actions = tuple(map(name_key, actions_of(working)))
    chosen = [
        item for item in items if item.kind == "taken" and len(item.numbers) == len(actions) and 1 in item.numbers
    ]
    taken = {(item.episode, item.t): actions[item.numbers.index(1)] for item in chosen}
    only = name_key(str(working.givens.get("action", "")))
    laid_out = {item.kind: item.step.labels for item in items if item.role == "new"}  # as the old ones are
    for item in items:
        item.taken = taken.get((item.episode, item.t), only if only in actions else None)
        rows = tuple(map(name_key, item.step.labels or laid_out.get(item.kind) or ()))
        if (item.kind in _BY_ACTION and len(item.shape) == 1) or (item.kind == "x" and len(item.shape) == 2):
            rows = actions
        axes = zip((rows, () if rows == actions else actions), item.shape, strict=False)
        item.axes = [names if len(names) == size else () for names, size in axes]


def _index_in(symbol: str) -> int | None:
    found = re.search(r"\d+", unicodedata.normalize("NFKD", symbol))
    return int(found[0]) if found else None


def _inside(marker: Marker, step: Step, state: str | None) -> Iterator[Item]:
    for each in marker.parts(step):
        kind, place = "", step.place
        if each.kind == "given":
            kind = _GIVEN_KINDS.get(each.id, each.id.replace("-", "_"))
            if each.id == "episode":
                kind = "reward" if each.symbol.startswith("R") else "action"
            if kind == "reward" and (index := _index_in(each.symbol)):
                place = place._replace(t=index - 1)
            elif kind in ("x", "V") and step.kind == "V_next":
                kind += "_next"
            elif kind == "action" and type(each.value) is tuple:
                kind = "taken"
            elif kind not in ("x", "V", "action", "baseline", "reward"):
                place, state = Place(), state
        elif isinstance(each.term, Power) and "sigma" in getattr(each.term.parts[0], "id", ""):
            kind = "variance"
        elif isinstance(each.term, Mean):
            kind = "expected"
        elif step.kind == "grad_logpi" and isinstance(each.term, Sum):
            kind = "factor"
        yield Item(kind, each, state if place != Place() or step.place == Place() else None, place)


def _by_products(step: Step, steps: list[Step]) -> Iterator[tuple[str, Term]]:
    """What students work out on the way, though no formula here holds it."""
    if any(map(is_symbolic, arrays.entries(step.value))) or len(arrays.entries(step.value)) > 100:
        return
    kind, role = step.kind.removesuffix("_new"), "_new" if step.kind.endswith("_new") else ""
    if kind == "preferences" and max(map(abs, floats(step.value))) < 100:
        powers = Exp(step) if type(step.value) is tuple else Stack(Exp(-step), Exp(step))
        yield f"exp{role}", powers
        if type(step.value) is tuple:
            yield f"sum{role}", Total(powers)
        else:
            yield f"sum{role}", 1 + powers
    elif kind == "factor" and isinstance(step.term, Quotient) and isinstance(step.term.parts[1], Power):
        yield "z", step.term.parts[0] / step.term.parts[1].parts[0]
    elif kind == "pi" and min(floats(step.value)) > 0:
        yield f"log_pi{role}", Ln(step)
        yield "", 1 - step
    elif kind == "theta_step" and isinstance(step.term, Product) and len(step.term.parts) > 2:
        yield "estimate", Product(*step.term.parts[1:])
    elif step.kind == "w_new":
        values = [each for each in steps[:200] if each.kind in ("V", "V_next") and each.place[1:3] == step.place[1:3]]
        yield from (("V_new", Dot(step, each.term.parts[1])) for each in values if isinstance(each.term, Dot))
    if role and step.id == step.kind:  # the whole change, over every time step
        first = next((each for each in steps if each.kind in (kind, step.kind)), step)
        if first.before is not None:
            yield f"{kind}_step", (change := step - Quantity("", "", first.before))
            rates = [
                used
                for each in steps[:200]
                for used in each.term.quantities()
                if used.id == "alpha" and used.value != 0
            ]
            if kind == "theta" and rates:
                yield "estimate", change / rates[0]
        elif first is not step and arrays.shape(first.value) == arrays.shape(step.value):
            yield f"{kind}_step", step - first


def _givens(givens: dict[str, Any], used: set[str]) -> Iterator[Item]:
    """Givens as they were stated: whole lists and tables, and rows that the working never uses."""

    def given(key: str, value: Any, state: str | None = None) -> Item:
        step = part(key, Quantity(key, key, value), Place(), key)
        return Item(_GIVEN_KINDS.get(key, key.replace("-", "_")), step, state)

    for key, value in givens.items():
        if isinstance(value, Table) and all(map(_is_numeric, value.values)):
            yield from (given(key, row, name) for name, row in zip(value.names, value.values, strict=True))
            if len({arrays.shape(row) for row in value.values}) == 1 and not arrays.is_matrix(value.values[0]):
                whole = given(key, tuple(value.values))
                whole.step.labels = tuple(value.names)
                yield whole
        elif _is_numeric(value) and (key not in used or type(value) is tuple):
            yield given(key, value)
    rates = [given(key, givens[key]).step.term for key in ("gamma", "lambda") if key in givens]
    for rate in accumulate(rates, mul):
        yield Item("", part("", Stack(*(rate**power for power in range(_POWERS))), Place()))
    if "variance" in givens:
        yield Item("sigma", part("sigma", Sqrt(Quantity("variance", "σ²", givens["variance"])), Place(), "σ"))


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) and bool(value) if type(value) is tuple else hasattr(value, "is_Rational")

"""Everything in a problem that a student may write down: givens, steps, their sub-terms and a few by-products."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import copy
from functools import cached_property
from itertools import accumulate, islice
from math import prod
from operator import mul
from typing import Any

import sympy

from pgcalc.marking.formulas import walk
from pgcalc.marking.marker import Marker
from pgcalc.marking.vocabulary import kind_and_role
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import name_key
from pgcalc.sheets.by_products import OPENED_STEPS, by_products
from pgcalc.sheets.screening import floats
from pgcalc.working import arrays
from pgcalc.working.scalars import is_symbolic, unknowns_in
from pgcalc.working.steps import Place, Step, Working
from pgcalc.working.terms import Exp, Power, Quantity, Sqrt, Sum, Term
from pgcalc.working.vector_terms import Dot, Flat, Mean, Softmax, Stack, Total

_POWERS = 7
_NO_TIME = str.maketrans("", "", "₀₁₂₃₄₅₆₇₈₉")
_NO_NAME = re.compile(r"[(/‖]|^Its|^Their")
_COLUMNS = {key for key, given in GIVENS.items() if given.group == "Columns"}
_DECAYS = [{"gamma", rate} for rate in ("lambda", "trace", "trace-w")]
_BY_ACTION = ("pi", "log_pi", "preferences", "shifted", "exp", "q")
_GIVEN_KINDS = {
    "return": "G", "values": "V", "value": "V", "next-value": "V_next", "rewards": "reward", "features": "x",
    "critic-features": "x", "next-x": "x_next", "next-values": "V_next", "returns": "G", "advantages": "advantage",
    "probs": "pi", "old-probs": "old_pi", "log-probs": "log_pi", "old-log-probs": "old_log_pi",
    "ratios": "ratio", "entropies": "entropy",
}  # fmt: skip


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
        self.kind, self.role = kind_and_role(kind)
        self.step, self.shape = step, arrays.shape(step.value)
        self.episode, self.t = (place or step.place)[1:3]
        self.is_step = step.kind not in ("given", "part")
        self.is_improvised = False  # a student's own formula, which is no part of the working
        self.is_ahead = False  # it is another state's than the present one, and is meant only if named so
        self.axes: list[tuple[str, ...]] = [() for _ in self.shape]  # the names of its rows and columns
        self.taken: str | None = None  # the action
        self.state = name_key(step.state or state or "")
        self.members: list[Item] = []  # of a column, the number at each time step

    @property
    def names(self) -> list[str]:
        """A step or a given goes by its own id, label and symbol."""
        own = [] if self.step.kind == "part" or self.role else [self.step.label, self.step.symbol]
        return [self.kind, *(name.translate(_NO_TIME) for name in own if not _NO_NAME.search(name))]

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
            earlier = (inner for each in used if isinstance(each, Step) for inner in each.term.quantities())
            used = list(dict.fromkeys([*used, *earlier]))
        term = self.step.term
        parts = walk(Total(Exp(term.parts[0]))) if isinstance(term, Softmax) else islice(walk(term), 1, 20)
        inner = (each.evaluate({}) for each in parts)
        values = [*(each.value for each in used[:50]), *inner]
        sizes = {abs(number) for value in values for number in floats(value)[:50]}
        rates = prod({each.id: floats(each.value)[0] for each in used if each.id in ("gamma", "lambda")}.values())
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
    for step in steps[:OPENED_STEPS]:
        state = step.state or states.get(step.place[1:3])
        items += _inside(marker, step, state)
        for kind, term in by_products(step, working):
            items.append(Item(kind, part(step.id if kind else "", term, step.place), state))
    items += _givens(working.givens, {item.step.id for item in items if not item.state and item.t is None})
    for item in [item for item in items if item.role == "next"]:
        t = _index_in(item.step.symbol) or (item.t or 0) + 1
        items.append(Item(item.kind, item.step, item.state, Place("", item.episode, t)))
        items[-1].is_ahead = True
    items += _one_hot_features(steps)
    items = [item for item in items if can_be_marked(item.step)]
    _name_the_axes(items, working)
    if any(step.kind == "preferences" and not isinstance(step.term, Dot) for step in steps):  # they are θ itself
        for item in [copy(item) for item in items if item.kind == "theta"]:
            item.kind = "preferences"
            items.append(item)
    return items + _columns(items)


def column_of(members: list[Item]) -> Item:
    first, episodes = members[0], {item.episode for item in members}
    place = Place("", first.episode if len(episodes) == 1 else None)
    terms = (item.step if item.is_step else item.step.term for item in members)
    stack = Flat(Stack(*terms)) if first.shape else Stack(*terms)
    column = Item(first.kind, part(first.step.id, stack, place, first.step.symbol))
    column.role, column.members, column.is_improvised = first.role, members, first.is_improvised
    return column


def _columns(items: list[Item]) -> list[Item]:
    """Each number that is worked at every time step, as a list: for each episode, and for them all."""
    runs: dict[Hashable, dict[tuple[int, int], Item]] = defaultdict(dict)
    for item in items:
        name = item.kind or item.step.symbol.translate(_NO_TIME)
        if name and (item.episode or item.t is not None) and item.shape in ((), (1,)) and not item.is_ahead:
            for episode in {item.episode, None}:
                runs[name, item.role, episode, item.t is None].setdefault((item.episode or 0, item.t or 0), item)
    return [column_of([run[when] for when in sorted(run)]) for run in runs.values() if len(run) > 1]


def _name_the_axes(items: list[Item], working: Working) -> None:
    actions = tuple(map(name_key, actions_of(working)))
    chosen = [
        item for item in items if item.kind == "taken" and len(item.numbers) == len(actions) and 1 in item.numbers
    ]
    taken = {(item.episode, item.t): actions[item.numbers.index(1)] for item in chosen}
    only = name_key(str(working.givens.get("action", "")))
    laid_out = {item.kind: item.step.labels for item in items if item.role == "new"}  # as the old ones are
    laid_out["estimate"] = laid_out.get("theta")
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
            elif kind not in ("x", "V", "action", "baseline", "reward") and each.id not in _COLUMNS:
                place = Place()
        elif isinstance(each.term, Power) and "sigma" in getattr(each.term.parts[0], "id", ""):
            kind = "variance" if each.term.exponent == 2 else ""
        elif {used.id for used in each.term.quantities()} in _DECAYS:
            kind, place = "decay", Place()
        elif isinstance(each.term, Mean):
            kind = "expected"
        elif step.kind == "grad_logpi" and isinstance(each.term, Sum):
            kind = "factor"
        elif isinstance(each.term, Stack) and each.symbol.startswith("∇"):
            kind = "value_slopes" if each.symbol == "∇V" else "slopes"
        elif step.kind == "normalized":
            kind = "centered"
        yield Item(kind, each, state if place != Place() or step.place == Place() else None, place)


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
        elif type(value) is int:
            yield given(key, sympy.Integer(value))
        elif _is_numeric(value) and (key not in used or type(value) is tuple):
            yield given(key, value)
    rates = [given(key, givens[key]).step.term for key in ("gamma", "lambda") if key in givens]
    for rate in accumulate(rates, mul):
        yield Item("", part("", Stack(*(rate**power for power in range(_POWERS))), Place()))
    if "returns" in givens:  # GRPO calls the size of its group G
        yield given("count", sympy.Integer(len(givens["returns"])))
    if "variance" in givens:
        yield Item("sigma", part("sigma", Sqrt(Quantity("variance", "σ²", givens["variance"])), Place(), "σ"))


def _one_hot_features(steps: list[Step]) -> Iterator[Item]:
    """Those of every state, visited or not."""
    visited = {step.state for step in steps}
    states = next(
        (step.labels for step in steps if step.labels and len(step.labels) < 20 and visited & set(step.labels)), ()
    )
    for at, state in enumerate(states):
        if state not in visited:
            item = Item("x", part("x", Quantity("x", "x", arrays.one_hot(at, len(states))), Place(), "x"), state)
            item.is_ahead = True
            yield item


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) and bool(value) if type(value) is tuple else hasattr(value, "is_Rational")

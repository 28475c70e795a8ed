"""Finds the sheet's formulas. topics.toml names a step of a small problem for each, and holds only the words."""

import re
import tomllib
from copy import copy
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pgcalc.problem.problem import read_problem
from pgcalc.solver import solve
from pgcalc.working.notation import Notation, subscript
from pgcalc.working.steps import Step
from pgcalc.working.terms import Named, Power, Quantity, Term

SOURCE = tomllib.loads(files(__package__).joinpath("topics.toml").read_text("utf-8"))
CHOICES = ("course", *SOURCE["topics"])
_SHOWN_AT = 1  # a step at this time has one before it, so its formula is the general one


class Formula(NamedTuple):
    label: str
    symbol: str  # empty where it goes by its formula
    term: Term
    note: str
    kind: str  # the id of its step in a working


class Topic(NamedTuple):
    name: str
    title: str
    in_course: bool
    formulas: list[Formula]
    loop: str  # when the algorithm's steps are taken
    steps: list[Formula]
    symbols: dict[str, str]

    def needs(self, symbol: str) -> bool:
        """Whether it uses a symbol that it does not explain itself."""
        texts = (f"{each.symbol} {Notation().spell(each.term.write).text}" for each in self.formulas + self.steps)
        alone = re.compile("[ₜᵗ]" if symbol == "t" else rf"(?<![a-z_]){re.escape(symbol)}(?![a-z_])")
        return symbol not in self.symbols and any(map(alone.search, texts))


class Sheet(NamedTuple):
    symbols: dict[str, str]  # those that the topics share
    topics: list[Topic]


@cache
def _worked(name: str) -> dict[str, Step]:
    problem = read_problem(SOURCE["problems"][name])
    return solve(problem["find"], problem).steps


def _in_terms_of_t(symbol: str) -> str:
    def time(found: re.Match[str]) -> str:
        later = ord(found[0]) - ord(subscript(_SHOWN_AT))
        return f"ₜ₊{subscript(later)}" if later else "ₜ"

    return re.sub("[₁-₉]", time, symbol)


def _at_any_time(term: Term) -> Term:
    """The same tree, with R₂ going by Rₜ₊₁ and γ¹ by γᵗ."""
    if symbol := getattr(term, "symbol", ""):
        return Named(_in_terms_of_t(symbol), term)
    if isinstance(term, Step):
        return _at_any_time(term.term)
    if isinstance(term, Power) and term.exponent == _SHOWN_AT:
        return Named("γᵗ", term)
    if isinstance(term, Quantity):
        return term
    general = copy(term)
    general.parts = tuple(map(_at_any_time, term.parts))
    return general


def _formula(label: str, source: str, note: str = "") -> Formula:
    problem, id = source.split(".")
    step = _worked(problem)[id]
    if step.place.t == _SHOWN_AT:
        return Formula(label, _in_terms_of_t(step.symbol), _at_any_time(step.term), note, step.kind)
    return Formula(label, step.symbol, step.term, note, step.kind)


def _topic(name: str) -> Topic:
    own = SOURCE["topics"][name]
    formulas, steps = ([_formula(*row) for row in own.get(key, [])] for key in ("formulas", "steps"))
    return Topic(name, own["title"], own["course"], formulas, own.get("loop", ""), steps, own.get("symbols", {}))


def sheet(choice: str | None) -> Sheet:
    """One topic, the course's, or with no choice all of them."""
    chosen = [
        _topic(name)
        for name, own in SOURCE["topics"].items()
        if choice in (None, name) or (choice == "course" and own["course"])
    ]
    shared = {symbol: text for symbol, text in SOURCE["symbols"].items() if any(t.needs(symbol) for t in chosen)}
    return Sheet(shared, chosen)

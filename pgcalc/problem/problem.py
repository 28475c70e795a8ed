"""A problem: givens that have been read and checked, by key."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from pgcalc.errors import InputError, listed
from pgcalc.problem.givens import ALTERNATIVES, GIVENS, canonical_key, displaced_by
from pgcalc.problem.numbers import Table
from pgcalc.problem.readers import read_given
from pgcalc.working.arrays import is_matrix
from pgcalc.working.scalars import ZERO

Problem: TypeAlias = dict[str, Any]


@lru_cache(maxsize=512)
def _read_short(key: str, text: str | int) -> Any:
    """The problems of a batch have most of their numbers and names in common."""
    return read_given(GIVENS[key], text)


def read_problem(raw: Mapping[Any, Any]) -> Problem:
    """Read every given. A value of None, or a flag that is false, is left out."""
    if not isinstance(raw, Mapping):
        raise InputError(
            "a problem is a mapping of givens. pgcalc.load reads one from a file, and .next carries one on."
        )
    problem: Problem = {}
    for spelling, text in raw.items():
        key = canonical_key(spelling)
        if text is None:
            continue
        if key in problem:
            raise InputError(f"{key} is given twice, under two spellings.")
        short = type(text) is int or (type(text) is str and len(text) < 40)
        problem[key] = _read_short(key, text) if short else read_given(GIVENS[key], text)
    for group in ALTERNATIVES:
        clashing = [key for key in group if key in problem]
        # The seed may stand beside the draw or action that displaces it, and is then reported as unused.
        if len(set(clashing) - {"seed"}) > 1:
            raise InputError(f"{listed(clashing)} say the same thing in different ways. Give only one of them.")
    return {key: value for key, value in problem.items() if value is not False}


def read_output(givens: Mapping[str, Any], with_transition: bool) -> Problem:
    """The givens in pgcalc's own output, with what version 1.0.0 left unsaid. Later output says it, if only by null."""
    problem = read_problem(givens)
    if "theta-rows" not in givens and is_matrix(problem.get("theta")):
        problem["theta-rows"] = "actions"
    table = problem.get("features", problem.get("values"))
    if with_transition and isinstance(table, Table) and not problem.keys() & {"states", "terminal"}:
        marked = [name for name in table.names if name.casefold() in ("end", "done")]
        if any(table.at(name, "") is not ZERO for name in marked):  # such a state was an ordinary one
            problem["states"] = table.names
    return problem


def overridden(problem: Problem, flags: Problem) -> Problem:
    displaced = {other for key in flags for other in displaced_by(key)}
    if is_matrix(problem.get("x")) and "state" not in problem and "features" not in flags:  # it is for any state
        displaced.discard("x")
    return {key: value for key, value in problem.items() if key not in displaced} | flags

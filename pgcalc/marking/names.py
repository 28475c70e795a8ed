"""Finds the step, and the entries of it, that a person means by a name such as θ′[left] or G₁."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import product
from typing import NamedTuple

from pgcalc.errors import InputError, did_you_mean, listed, quoted
from pgcalc.marking.vocabulary import Vocabulary, kind_and_role
from pgcalc.problem.text import Names, name_key, plain
from pgcalc.working import arrays
from pgcalc.working.notation import Notation
from pgcalc.working.steps import Step, Working

_WORDS = str.maketrans({
    "μ": "mu", "θ": "theta", "δ": "delta", "π": "pi", "σ": "sigma", "η": "eta", "α": "alpha", "γ": "gamma",
    "∇": "grad", "Δ": "d", "Â": "adv",
})  # fmt: skip
# Words and indexes, with no arithmetic and no entry in brackets.
_IN_WORDS = re.compile(r"(?:[\w\s'∇{}\u0302]|t ?\+ ?1|- ?b|\^\{?GAE|\([sS]'?\))+")
# What each role that a name states may be, in a step.
_ROLES = {"": ("",), "change": ("change",), "new": ("new", "next"), "next": ("next", "new")}
# Papers call the signal δ or A interchangeably.
_TWINS = ("advantage", "delta")
# The a of ∇ ln π(a|s,θ), which names no entry.
_ARGUMENTS = re.compile(r"(?:[as]_?t?|θ|theta)(?:[,;]\s?(?:[as]_?t?|θ|theta|w))*", re.IGNORECASE)
_ENTRY = re.compile(r"(.+?)\s*((?:\[[^\[\]]+\]\s*){1,2}|\([^()]+\))")


class Target(NamedTuple):
    name: str  # the id, with the entry if only part is meant
    step: Step
    positions: tuple[int, ...]  # among the step's entries, row by row
    shape: tuple[int, ...]


def _spelling(name: str) -> str:
    text = re.sub(r"Delta\s*(?=theta|θ|w\b)", "d", plain(name)).translate(_WORDS).casefold()
    return re.sub(r"[\s_{}()^*·$-]|(?<=.)gae", "", text.replace("nabla", "grad"))


def _whole(step: Step) -> Target:
    return Target(step.id, step, tuple(range(len(arrays.entries(step.value)))), arrays.shape(step.value))


class StepNames:
    def __init__(self, working: Working) -> None:
        self.working = working

    @cached_property
    def _tiers(self) -> list[dict[str, list[Step]]]:
        """Ids, then symbols, then labels. The first tier to know a name decides."""
        tiers: list[dict[str, list[Step]]] = [defaultdict(list) for _ in range(3)]
        n = Notation()
        for step in self.working.steps.values():
            episode, t = step.place.episode, step.place.t
            tiers[0][_spelling(step.id)].append(step)
            words = {_spelling(step.kind), _spelling(step.symbol or n.spell(step.term.write).text)}
            if not step.kind.endswith(("_new", "_step")):  # θ′₁ could as well be an entry
                words |= {f"{word}{t or 0}" for word in words}
            for word in words | {f"ep{episode}{word}" for word in words if episode}:
                tiers[1][word].append(step)
            tiers[2][_spelling(step.label)].append(step)
        return tiers

    @cached_property
    def _by_kind(self) -> dict[tuple[str, str], list[Step]]:
        found = defaultdict(list)
        for step in self.working.steps.values():
            found[kind_and_role(step.kind)].append(step)
        return dict(found)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary((), ((kind, kind) for kind, _ in self._by_kind))

    def _by_synonym(self, text: str) -> list[Step]:
        """Only its plainest meaning counts, and a number in it is a time."""
        episode, rest = re.findall(r"(?s)^(?:ep(\d+))?(.*)", text)[0]
        name = self._vocabulary.read(rest) if _IN_WORDS.fullmatch(plain(rest)) else None
        if not name or not name.understood or (name.indexes and name.role in ("new", "change")):
            return []
        kinds = [kind for kind in name.kinds if kind in _TWINS] or name.kinds[:1]
        steps = next(filter(None, map(self._by_kind.get, product(kinds, _ROLES.get(name.role, ())))), [])
        timely = [step for step in steps if name.indexes in ((), (step.place.t or 0,))]
        return [step for step in timely if episode in ("", str(step.place.episode))]

    def _steps(self, name: str) -> list[Step]:
        if name in self.working.steps:
            return [self.working.steps[name]]
        spelling = _spelling(name)
        found = next((tier[spelling] for tier in self._tiers if spelling in tier), None) or self._by_synonym(name)
        as_written = [step for step in found if step.symbol == name]
        final = [step for step in found if step.id == step.kind]
        return as_written if len(as_written) == 1 else final if len(final) == 1 else found

    def series(self, name: str) -> list[Target]:
        """The time steps of a number such as G, in order, if that is what the name means."""
        found = sorted(self._steps(name), key=lambda step: step.place.t or 0)
        alike = len({(step.kind, step.place.episode, arrays.shape(step.value)) for step in found}) == 1
        return list(map(_whole, found)) if len(found) > 1 and alike and type(found[0].value) is not tuple else []

    def first_result(self) -> Target:
        return _whole(self.working.results[0])

    def find(self, name: str) -> Target:
        name = name.strip()
        found = self._steps(name)
        if len(found) == 1:
            return _whole(found[0])
        entry = _ENTRY.fullmatch(name)
        if not found and entry and (found := self._steps(entry[1])):
            inside = plain(entry[2])[1:-1].partition("|")[0]
            indexes = [part.strip(" '\"") for part in re.split(r"\]\s*\[|,", inside)]
            whole = len(found) == 1 and found[0].kind != "pi" and inside not in Names(found[0].labels or ())
            if whole and entry[2][0] == "(" and _ARGUMENTS.fullmatch(inside):
                return _whole(found[0])
            if in_state := self._in_state(found, indexes):
                return _whole(in_state)
            if len(found) == 1:
                return _part(found[0], indexes)
        if found:
            choices = listed((step.id for step in found), "or", 6)
            raise InputError(f"{quoted(name)} could be {choices}. Use one of those names.")
        raise self._unknown(name)

    def _in_state(self, found: list[Step], indexes: list[str]) -> Step | None:
        """V(center) is whichever single value is about that state."""
        kinds = {step.kind for step in found} | ({"V_next"} if found[0].kind == "V" else set())
        single = [step for step in self.working.steps.values() if step.kind in kinds and type(step.value) is not tuple]
        about_it = [step for step in single if name_key(step.state or "") == name_key(indexes[0])]
        return (
            about_it[0]
            if len(indexes) == 1 and about_it and (len(about_it) == 1 or about_it[0].place.t is None)
            else None
        )

    def _unknown(self, name: str) -> InputError:
        bare = re.fullmatch(r"(theta|w)(?:'|new)?(\d*)'?", _spelling(name))
        if bare and (new := f"{bare[1]}_new") in self.working.steps:
            if not bare[2]:
                return InputError(f"{quoted(name)} could mean the old or the new {bare[1]}. Write {new}.")
            later = f", or {new}_{bare[2]} for after that step" * (f"{new}_{bare[2]}" in self.working.steps)
            return InputError(
                f"{quoted(name)} could mean an entry or a time. Write {new}[{bare[2]}] for the entry{later}."
            )
        ids = list(self.working.steps)
        return InputError(
            f"{quoted(name)} is not a step of this problem.{did_you_mean(name, ids[:500])} The steps are "
            f"{listed(ids, most=16)}."
        )


def _index(text: str, size: int, labels: tuple[str, ...] | None, step: Step) -> int:
    names = Names(labels or ())
    counted = int(text) - 1 if re.fullmatch(r"[0-9]{1,6}", text) and 1 <= int(text) <= size else None
    if text in names:
        return names.place(text, "")
    if counted is None:
        by_name = f", or by name: {listed(names, 'or')}" if names else ""
        raise InputError(f"{step.id} has no entry {quoted(text)}. Count from 1 to {size}{by_name}.")
    return counted


def _part(step: Step, indexes: list[str]) -> Target:
    size = arrays.shape(step.value)
    if len(indexes) > len(size):
        raise InputError(f"{step.id} is {arrays.describe_shape(size)}, so it has no entry {quoted(','.join(indexes))}.")
    name = f"{step.id}[{','.join(indexes)}]"
    row = _index(indexes[0], size[0], step.labels, step)
    if len(size) == 1:
        return Target(name, step, (row,), ())
    if len(indexes) == 1:
        return Target(name, step, tuple(range(row * size[1], (row + 1) * size[1])), size[1:])
    return Target(name, step, (row * size[1] + _index(indexes[1], size[1], None, step),), ())

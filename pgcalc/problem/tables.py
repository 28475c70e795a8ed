"""Tables of values by name, from text such as left=0.3, center=1 or from the tables of a file."""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError, about, listed, quoted
from pgcalc.problem.numbers import Table, read_array, read_vector
from pgcalc.problem.text import Names, name_key, plain, read_name
from pgcalc.working.arrays import Value, shape

# A name, or a call such as V(left), and then = or a colon. A tensor's dtype= does not make a table.
_TABLE_START = re.compile(r"[^=:()\[\]]*(?:[(\[][^=:()\[\]]*[)\]]\s*)?[=:]")
_CALL = re.compile(r"\s*([\w\u0302]*)\s?[(\[](.+)[)\]]\s*")


class _Entry(NamedTuple):
    name: Any
    raw: Any
    state: str | None = None  # the s of Q(s,up) or π(up|s), whose name is then the action


def is_table(raw: Any) -> bool:
    return isinstance(raw, Mapping) or (isinstance(raw, str) and bool(_TABLE_START.match(raw)))


def _entries(raw: Any) -> list[_Entry]:
    if isinstance(raw, Mapping):
        return [_labelled(key, value) if "," in str(key) else _Entry(key, value) for key, value in raw.items()]
    text = plain(raw)
    if not is_table(text):
        raise InputError(f"{quoted(raw)} is not a table such as left=0.3,center=1.")
    first, *middle, last = re.split("[=:]", text[1:-1] if text[0] + text[-1] == "{}" else text)
    pieces = [("", first), *map(_value_then_name, middle), (last, "")]
    return [_labelled(before[1], after[0]) for before, after in pairwise(pieces)]


def _value_then_name(text: str) -> tuple[str, str]:
    text = text.strip()
    call = re.search(r"\([^()]*\)$|\[[^\[\]]*\]$", text)
    head = text[: call.start()] if call else text
    cut = max(map(head.rfind, ",;\n"))
    if cut < 0 or re.match(r"\s*[-+.\d]\S*\s+\S", head[cut + 1 :]):  # only a space lies between them
        cut = head.rstrip().rfind(" ")
    if cut < 0:
        raise InputError(f"cannot tell the value from the next name in {quoted(text)}. Put a comma between them.")
    return text[:cut], re.sub(r"^\s*and ", "", text[cut + 1 :])


def _labelled(label: Any, raw: Any) -> _Entry:
    """left from V(left), θ[left] or θ_left; and the state and the action, from Q(s,up), (s, up) or π(up|s)."""
    call = _CALL.fullmatch(str(label))
    if not call or not (call[1] or "," in call[2]):
        return _Entry(re.sub(r"^\s*(?:θ|theta)_", "", str(label).strip()), raw)
    inside = re.sub(r"[,;]\s*(?:θ|theta)\s*$", "", call[2])
    if "|" in inside:
        name, _, state = inside.partition("|")
    else:
        state, _, name = inside.rpartition(",")
    return _Entry(name, raw, state.strip() or None)


def _table(entries: list[_Entry], read: Callable[[Any], Value]) -> Table:
    if not 0 < len(entries) <= limits.VECTOR_ENTRIES:
        raise InputError(f"a table needs 1 to {limits.VECTOR_ENTRIES:,} entries, and this has {len(entries):,}.")
    names = Names(read_name(entry.name) for entry in entries)
    values = []
    for name, entry in zip(names, entries, strict=True):
        with about(name):
            values.append(read(entry.raw))
    if len(set(map(shape, values))) > 1:
        raise InputError("every entry of the table must have the same number of values.")
    return Table(names, tuple(values))


def read_table(raw: Any, read: Callable[[Any], Value]) -> Table:
    entries = _entries(raw)
    states = {name_key(entry.state): quoted(entry.state) for entry in entries if entry.state}
    if len(states) > 1:
        raise InputError(f"its entries speak of different states, {listed(states.values())}. Give those of one state.")
    return _table(entries, read)


def read_features(tables: list[Any]) -> Table:
    """Features by state or, as in (s1, up) = (1, 0) or {s1: {up: [1, 0]}}, by state and action."""
    entries = []
    for entry in (entry for table in tables for entry in _entries(table)):
        if isinstance(entry.raw, Mapping) and entry.raw and not entry.state:
            entries += [_Entry(action, raw, read_name(entry.name)) for action, raw in entry.raw.items()]
        else:
            entries.append(entry)
    if not any(entry.state for entry in entries):
        return _table(entries, read_array)
    by_state: dict[str, list[_Entry]] = {}
    for entry in entries:
        if not entry.state:
            raise InputError(f"{quoted(entry.name)} names no action, though others do. Write each as (s1, up) = 1,0.")
        by_state.setdefault(name_key(read_name(entry.state)), []).append(entry)
    spellings = [read_name(entry.name) for entry in entries]
    actions = Names({name_key(name): name for name in spellings}.values())
    states = [_Entry(rows[0].state, rows) for rows in by_state.values()]
    table = _table(states, lambda rows: _matrix(_table(rows, read_vector), actions))
    return Table(table.names, table.values, actions)


def _matrix(rows: Table, actions: Names) -> Value:
    if missing := [action for action in actions if action not in rows.names]:
        raise InputError(f"there are no features for {listed(missing)}. Every state needs them for every action.")
    return rows.ordered(actions).values

"""One reader for each kind of given."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from pgcalc import limits
from pgcalc.errors import InputError, about, did_you_mean, listed, quoted
from pgcalc.problem.episodes import read_episodes, vector_as_text
from pgcalc.problem.givens import Given, hyphenated
from pgcalc.problem.literals import NO_DECIMAL_COMMA
from pgcalc.problem.numbers import Table, native, read_array, read_number, read_vector
from pgcalc.problem.tables import is_table, read_features, read_table
from pgcalc.problem.text import Names, one_line, plain, read_name
from pgcalc.working.arrays import entries, is_matrix
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, Scalar

Reader: TypeAlias = Callable[[Any], Any]

_REWARD_LABEL = re.compile(r"[Rr]_?\{?(\d{1,5})\}?\s*=\s*")
_CHOICE_ALIASES = {
    "features": "states", "a2c": "actor-critic", "ac": "actor-critic", "reinforce-with-baseline": "reinforce-baseline",
    "lane": "lane-keeping", "grad-log-pi": "grad-logpi", "gaussian": "gaussian-mean", "md": "markdown",
    "tex": "latex", "log-derivative-trick": "log-derivative", "reinforce": "returns",
}  # fmt: skip


class Transition(NamedTuple):
    state: str
    action: str
    next: str
    reward: Scalar
    probability: Scalar


class _Range(NamedTuple):
    """The numbers that a given may be, and readers that accept no others."""

    holds: Callable[[Decimal], bool]
    wording: str

    def number(self, raw: Any) -> Scalar:
        number = read_number(raw)
        if not self.holds(decimal(number)):
            raise InputError(f"{quoted(raw)} will not do: it must be {self.wording}.")
        return number

    def entries_of(self, read: Reader) -> Reader:
        def checked(raw: Any) -> Any:
            value = read(raw)
            for entry in entries(value):
                if not self.holds(decimal(entry)):
                    advice = f" {NO_DECIMAL_COMMA}" if isinstance(raw, str) and raw.count(",") == 1 else ""
                    raise InputError(f"{quoted(entry)} will not do: it must be {self.wording}.{advice}")
            return value

        return checked


_POSITIVE = _Range(lambda n: n > 0, "above 0")
_PROPORTION = _Range(lambda n: 0 <= n <= 1, "from 0 to 1")


def whole_number(lowest: int, highest: int) -> Callable[[Any], int]:
    allowed = _Range(lambda n: lowest <= n <= highest and n == int(n), f"a whole number from {lowest} to {highest:,}")
    return lambda raw: int(decimal(allowed.number(raw)))


def _listed_names(raw: Any, most: int) -> Any:
    raw = native(raw)
    if isinstance(raw, str):
        text = plain(raw).rstrip(",; ")
        text = text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text
        raw = re.split("[,;\n]", text) if re.search("[,;\n]", text) else text.split()
    if not isinstance(raw, list | tuple) or not 0 < len(raw) <= most:
        raise InputError(f"{quoted(raw)} is not a list of 1 to {most:,} names, such as up,down.")
    return raw


def _names(raw: Any) -> Names:
    return Names(map(read_name, _listed_names(raw, limits.VECTOR_ENTRIES)))


def _flag(raw: Any) -> bool:
    word = str(raw).strip().casefold()
    if word not in ("true", "yes", "1", "false", "no", "0"):
        raise InputError(f"{quoted(raw)} is neither true nor false.")
    return word in ("true", "yes", "1")


def _text(raw: Any) -> str:
    if not isinstance(raw, str | int) or len(str(raw)) > 1000:
        raise InputError(f"{quoted(raw)} is not text of up to 1,000 characters.")
    return one_line(str(raw))


def _action(raw: Any) -> str:
    """Left as text, since only the policy knows whether an action is a number or a name."""
    raw = vector_as_text(native(raw))
    if raw is None or isinstance(raw, bool | list | tuple | Mapping) or not str(raw).strip():
        raise InputError(f"{quoted(raw)} is neither a number nor a name.")
    return re.sub(r"^(?:tensor|array)\((\d+)\)$", r"\1", str(raw).strip())


def _table_or(other: Reader, entry: Reader = read_number) -> Reader:
    return lambda raw: read_table(raw, entry) if is_table(raw) else other(raw)


def _features(raw: Any) -> Any:
    if isinstance(raw, list | tuple) and raw and all(isinstance(part, str) and is_table(part) for part in raw):
        return read_features(list(raw))
    return read_features([raw]) if is_table(raw) else read_array(raw)


def _number_or_vector(raw: Any) -> Any:
    vector = read_vector(raw)
    return vector if len(vector) > 1 else vector[0]


def _column(raw: Any) -> Any:
    return read_vector(raw, limits.EPISODE_STEPS)


def _flags(raw: Any) -> Any:
    raw = native(raw)
    text = ",".join(str(flag).strip("[]") for flag in raw) if isinstance(raw, list | tuple) else str(raw)
    if isinstance(raw, list | tuple) and text.count(",") >= len(raw):
        raise InputError("a column has one entry for each step. Give one environment's steps at a time.")
    return _column(re.sub(r"(?i)\bfalse\b", "0", re.sub(r"(?i)\btrue\b", "1", text)))


def _taken(raw: Any) -> tuple[str, ...]:
    return tuple(map(read_name, _listed_names(raw, limits.EPISODE_STEPS)))


def _baseline(raw: Any) -> Any:
    word = hyphenated(raw) if isinstance(raw, str) else None
    return word if word in ("mean", "leave-one-out") else _table_or(read_number)(raw)


def _transitions(raw: Any) -> tuple[Transition, ...]:
    most = limits.MDP_STATES**2 * 2
    if not isinstance(raw, list | tuple) or not 0 < len(raw) <= most:
        raise InputError(f"a problem file must list 1 to {most:,} of {{state, action, next, reward, probability}}.")
    found = []
    for number, entry in enumerate(raw, 1):
        with about(f"number {number}"):
            found.append(_transition(entry))
    return tuple(found)


def _transition(entry: Any) -> Transition:
    if not isinstance(entry, Mapping):
        raise InputError(f"{quoted(entry)} is not a table of {listed(Transition._fields)}.")
    fields = {"probability": ONE} | {str(key).strip().casefold(): value for key, value in entry.items()}
    for key in fields:
        if key not in Transition._fields:
            raise InputError(
                f"{quoted(key)} is not one of {listed(Transition._fields)}.{did_you_mean(key, Transition._fields)}"
            )
    values = []
    readers = (read_name, read_name, read_name, read_number, _PROPORTION.number)
    for key, read in zip(Transition._fields, readers, strict=True):
        if key not in fields:
            raise InputError(f"its {key} is missing.")
        with about(key):
            values.append(read(fields[key]))
    return Transition(*values)


def read_choice(raw: Any, choices: tuple[str, ...]) -> str:
    word = hyphenated(plain(str(raw)).rstrip("."))
    if word not in choices:
        word = _CHOICE_ALIASES.get(word, word)
    if word not in choices:
        raise InputError(
            f"{quoted(raw)} is not one of {listed(choices, 'or', most=len(choices))}.{did_you_mean(word, choices)}"
        )
    return word


READERS: dict[str, Reader] = {
    "number": read_number,
    "positive": _POSITIVE.number,
    "step_size": _Range(lambda n: n >= 0, "0 or more").number,
    "proportion": _PROPORTION.number,
    "draw": _Range(lambda n: 0 <= n < 1, "at least 0 and below 1").number,
    "count": whole_number(1, 10**9),
    "time": whole_number(0, limits.EPISODE_STEPS),
    "seed": whole_number(0, 2**64),
    "places": whole_number(0, limits.PLACES),
    "vector": read_vector,
    "array": read_array,
    "row": _number_or_vector,
    "spreads": _POSITIVE.entries_of(_number_or_vector),
    "column": _column,
    "chances": _POSITIVE.entries_of(_column),
    "proportions": _PROPORTION.entries_of(_column),
    "flags": _Range(lambda n: n in (0, 1), "0 or 1").entries_of(_flags),
    "table": lambda raw: read_array(raw, limits.EPISODE_STEPS),
    "rows": _table_or(lambda raw: read_array(raw, limits.EPISODE_STEPS)),
    "taken": _taken,
    "parameters": _table_or(read_array, _number_or_vector),
    "by_name": _table_or(read_vector),
    "values": _table_or(lambda raw: read_vector(raw, limits.EPISODE_STEPS + 1)),
    "baseline": _baseline,
    "features": _features,
    "episodes": read_episodes,
    "transitions": _transitions,
    "name": read_name,
    "names": _names,
    "action": _action,
    "flag": _flag,
    "text": _text,
}


def _unlabelled(given: Given, raw: Any) -> Any:
    """The 0.01 of "α = 0.01", where the label is this given's own; and 1, 2 of "R₁ = 1, R₂ = 2"."""
    if not isinstance(raw, str) or "=" not in raw or given.kind in ("episodes", "text", "features", "baseline"):
        return raw
    text = plain(raw)
    if given.key == "rewards" and _REWARD_LABEL.search(text):
        opening, *pieces = _REWARD_LABEL.split(text)
        times, rewards = list(map(int, pieces[::2])), [piece.strip(",; \n") for piece in pieces[1::2]]
        in_order = times == list(range(times[0], times[0] + len(times)))
        return opening + ", ".join(rewards) if in_order and all(rewards) else raw
    label, _, value = text.partition("=")
    own = (plain(given.symbol), given.key, "x(s)" if given.key == "x" else "")
    return value if "=" not in value and label.strip() and label.strip() in own else raw


def _read(given: Given, raw: Any) -> Any:
    try:
        return read_choice(raw, given.choices) if given.choices else READERS[given.kind](raw)
    except ValueError as error:
        # TOML's hexadecimal integers can be longer than Python will turn into text.
        if "integer string conversion" not in str(error):
            raise
        raise InputError(f"a number has more than {limits.NUMBER_DIGITS} digits, which is the limit.") from None


def read_given(given: Given, raw: Any) -> Any:
    with about(given.key):
        raw = _unlabelled(given, raw)
        value = _read(given, raw)
        if given.key == "features" and not isinstance(value, Table):
            raise InputError(f"{quoted(raw)} names no state. Write s0=1,2, or use --x for one state.")
        if given.key == "critic-features" and is_matrix(value.values[0] if isinstance(value, Table) else value):
            raise InputError("the critic's features are a vector for each state, not a matrix.")
    return value

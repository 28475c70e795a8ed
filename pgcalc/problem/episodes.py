"""Episodes, in the forms that exam papers print them."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple

from pgcalc import limits
from pgcalc.errors import InputError, about, quoted
from pgcalc.problem.literals import NO_DECIMAL_COMMA
from pgcalc.problem.numbers import native, read_number
from pgcalc.problem.text import is_end_marker, name_key, one_line, plain, read_name
from pgcalc.working.scalars import Scalar

_FORM = "An episode looks like left,-0.3,0,center,0.1,1,terminal or (s0,go,2,s1) -> (s1,wait,-1,terminal)."
_ORDER = "The order is state, action, reward; for rewards alone, use --rewards."
_ROLES = ("state", "action", "reward")
_TIME = r"'?_?\{?(?:\d*|t|t\+1)\}?'?"
_LABEL = re.compile(
    rf"(?:(?P<state>state|next[ _-]?state|next|s{_TIME})|(?P<action>action|a{_TIME})|(?P<reward>reward|r{_TIME}))"
    r"\s*[=:]\s*(?P<value>.*)",
    re.I | re.S,
)
_SAID_TERMINAL = re.compile(r"\s*\(\s*terminal(?: state)?\s*\)\W*$", re.I)
_TERMINAL_ITEM = "\0"  # what (terminal) becomes among the items; no name can hold it
_MARKS = re.compile(r"(-{1,2}>|=>|[,;\n()\[\]<>])")
_CARRIES_ON = re.compile(r"\s*(?!--?>)[-+*/^·%]")
_REST_OF_A_NUMBER = re.compile(r"%|[*/^·√]\(?-?\d|x10\^|[eE]-\d|(?:ln|log|exp|sqrt)\(")
_NUMERAL = re.compile(r"[-+]?[\d.]+(?:/\d+)?")


class Draw(NamedTuple):
    """An action given by its random draw: z for a Gaussian, u for a discrete policy."""

    key: str
    value: Scalar


class Episode(NamedTuple):
    # One state for each reward, and one more if the episode names where it stopped.
    states: tuple[str, ...]
    # Left as text, since only the policy knows whether an action is a number or a name.
    actions: tuple[str | Draw, ...]
    rewards: tuple[Scalar, ...]
    said_terminal: bool = False


def read_episodes(raw: Any) -> tuple[Episode, ...]:
    """One episode or a list of them; an episode is text, a flat list, or a list of transitions."""
    raw = native(raw)
    several = isinstance(raw, list | tuple) and bool(raw) and all(map(_is_whole_episode, raw))
    sources = list(raw) if several else [raw]
    if sum(source.count(",") for source in sources if isinstance(source, str)) > 4 * limits.EPISODE_STEPS:
        raise _too_long()
    split = [_groups(source) for source in sources]
    if sum(len(group) // 3 for groups in split for group in groups) > limits.EPISODE_STEPS:
        raise _too_long()
    episodes = []
    for number, groups in enumerate(split, 1):
        with about(f"number {number}") if len(split) > 1 else nullcontext():
            episodes.append(_episode(groups))
    if sum(len(episode.rewards) for episode in episodes) > limits.EPISODE_STEPS:
        raise _too_long()
    return tuple(episodes)


def _too_long() -> InputError:
    return InputError(f"there are more than {limits.EPISODE_STEPS:,} steps, which is the limit.")


def _is_whole_episode(item: Any) -> bool:
    if isinstance(item, str):
        return len(re.split(r"[,\s]+", item.strip(), maxsplit=3)) >= 3 or "->" in item
    return isinstance(item, list | tuple) and (len(item) > 4 or any(isinstance(part, list | tuple) for part in item))


def _groups(raw: Any) -> list[list[Any]]:
    """The items of an episode, in the groups that its brackets or lines make."""
    if isinstance(raw, list | tuple):
        if all(isinstance(item, list | tuple) for item in raw):
            return [list(item) for item in raw]
        return [list(raw)]
    if not isinstance(raw, str):
        raise InputError(f"{quoted(raw)} is not an episode. {_FORM}")
    text = re.sub(r"^(?:τ|tau|episode|trajectory)\s?\w*\s*[=:]", "", plain(raw), flags=re.I)
    if "..." in text:
        raise InputError(f"{quoted(raw)} leaves steps out. Give every one.")
    text = _SAID_TERMINAL.sub(f",{_TERMINAL_ITEM}", text.lstrip().rstrip(". "))
    groups = [group for group in _split(text if text[:1] != "{" else text.strip("{}")) if group]
    return groups if "," in text else _parted_by_spaces(groups)


def _parted_by_spaces(groups: list[list[str]]) -> list[list[str]]:
    words = [re.sub(r" ?= ?", "=", " ".join(group)).split() for group in groups]
    ends_in_a_state = sum(map(len, words)) % 3 == 1
    if ends_in_a_state and len(words[-1]) > 1 and _REST_OF_A_NUMBER.match(words[-1][-1]):
        ending = " ".join(words[-1][-2:])
        raise InputError(
            f"{quoted(ending)} could be one reward, or a reward and a state. Put commas between the items."
        )
    return words


def _split(text: str) -> Iterator[list[str]]:
    """Commas part items. Brackets, arrows, semicolons and line ends part groups of them too."""
    group: list[str] = []
    item = previous = ""  # the item so far, and the mark before it
    depth = inner = 0  # the brackets that are open round groups, and within the item
    for piece in _MARKS.split(text):
        opens = piece in ("(", "[", "<")
        # A number's own brackets, as in ln(2), or those of an action or a reward. A transition opens with a state.
        own = opens and (item.strip() or (previous == "," and len(group) % 3))
        if previous in (")", "]") and not item and _CARRIES_ON.match(piece):
            raise InputError(f"in {quoted(text)} a sum runs on past its bracket. Put commas between the items.")
        if inner or own or not _MARKS.fullmatch(piece):
            inner += opens - (piece in (")", "]"))
            item += piece
            continue
        if piece == "," == previous and not item.strip():
            raise InputError(f"{quoted(text)} has an empty entry. {_FORM}")
        if item.strip():
            group.append(item.strip())
        item, previous = "", piece
        depth += opens - (piece in (")", "]", ">"))
        if depth < 0:
            break
        if piece != "," and (piece != "\n" or not depth):
            yield group
            group = []
    if inner or depth:
        raise InputError(f"the brackets in {quoted(text)} do not pair up. {_FORM}")
    yield [*group, item.strip()] if item.strip() else group


def _unlabelled(item: Any, role: str) -> Any:
    """The 2 of r=2, provided that a reward is what belongs here."""
    label = _LABEL.fullmatch(item) if isinstance(item, str) else None
    if label is None:
        return item
    if not label[role]:
        raise InputError(f"{quoted(item)} stands where the {role} belongs. {_FORM}")
    return label["value"]


def _same_state(a: Any, b: Any) -> bool:
    return name_key(read_name(_unlabelled(a, "state"))) == name_key(read_name(_unlabelled(b, "state")))


def _joined(groups: list[list[Any]]) -> list[Any]:
    """One run of state, action, reward, state, …, with each repeated joining state checked and dropped."""
    items: list[Any] = []
    previous: list[Any] = []
    for group in groups:
        ended_in_a_state = len(previous) >= 4 and len(previous) % 3 == 1 and len(items) % 3 == 1
        if ended_in_a_state and len(group) >= 3 and (len(group) <= 4 or _same_state(items[-1], group[0])):
            if not _same_state(items[-1], group[0]):
                raise InputError(
                    f"a transition ends in {quoted(items[-1])} but the next starts in {quoted(group[0])}. "
                    "If these are two episodes, give each its own --episode."
                )
            items.pop()
        items += group
        previous = group
    return items


def vector_as_text(action: Any) -> Any:
    return f"[{', '.join(map(str, action))}]" if isinstance(action, list | tuple) and len(action) > 1 else action


def _action(item: Any) -> str | Draw:
    item = vector_as_text(item)
    if isinstance(item, list | tuple | dict | bool) or item is None:
        raise InputError(f"{quoted(item)} is not an action. {_FORM}")
    text = plain(str(item))
    if draw := re.fullmatch(r"([zu])\s*=\s*(.*)", text, re.I | re.S):
        return Draw(draw[1].lower(), read_number(draw[2]))
    if vector := re.fullmatch(r"[(\[](.*,.*)[)\]]", text):
        return f"[{one_line(vector[1])}]"
    return _name(re.sub(r"^\(([^()]*)\)$", r"\1", text))


def _name(item: Any) -> str:
    """In an episode, a bracket at the start would open a transition."""
    name = read_name(item)
    if name[0] in "([{<":
        raise InputError(f"{quoted(item)} has a stray bracket.")
    return name


def _episode(groups: list[list[Any]]) -> Episode:
    said_terminal = bool(groups) and groups[-1][-1:] == [_TERMINAL_ITEM]
    if said_terminal:
        groups = [*groups[:-1], groups[-1][:-1]]
    items = _joined(groups)
    if len(items) % 3 == 2 and is_end_marker(str(items[-1])) and len(items) > 3:  # …, s2, terminal
        items, said_terminal = items[:-1], True
    columns: tuple[list[Any], ...] = ([], [], [])
    readers = (_name, _action, read_number)
    for place, item in enumerate(items):
        step, role = divmod(place, 3)
        try:
            columns[role].append(readers[role](_unlabelled(item, _ROLES[role])))
        except InputError as error:
            raise InputError(f"the {_ROLES[role]} at t = {step}: {error} {_ORDER}") from None
    if len(items) < 3 or len(items) % 3 == 2:
        last = f" after {quoted(items[-1])}" if items else ""
        raise InputError(f"a reward is missing{last}: each step needs a state, an action and a reward. {_FORM}")
    numeric = [name for name in columns[0] if _NUMERAL.fullmatch(name)]
    if numeric and not _NUMERAL.fullmatch(columns[0][0]):
        raise InputError(f"the number {numeric[0]} stands where a state's name belongs. {NO_DECIMAL_COMMA}")
    return Episode(tuple(columns[0]), tuple(columns[1]), tuple(columns[2]), said_terminal)

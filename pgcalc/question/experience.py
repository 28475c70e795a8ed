"""What happened, from episodes, a list of rewards or a lone transition."""

import re

from pgcalc.errors import InputError, listed, quoted
from pgcalc.methods.batch import Batch, Episode, State
from pgcalc.problem import episodes
from pgcalc.problem.givens import displaced_by
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import is_end_marker, name_key
from pgcalc.question.columns import COLUMN_KEYS, count_rows, split
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import States
from pgcalc.working.arrays import Value
from pgcalc.working.notation import subscript
from pgcalc.working.precision import differs, sign
from pgcalc.working.scalars import ONE, UNKNOWNS, ZERO
from pgcalc.working.terms import Quantity


def listed_values(givens: Ledger) -> Value:
    """V(S₀) onwards beside rewards: a bare list, or one under its own labels, as V(S_0) = 3, V(S_1) = 4."""
    values = givens.peek("values")
    if not isinstance(values, Table):
        return values
    if "rewards" not in givens or givens.any_of("state", "next-state"):
        return None
    timed = [name for name in values.names if not is_end_marker(name)]
    times = [int(found[1]) for name in timed if (found := re.fullmatch(r"s(\d{1,5})", name_key(name)))]
    if not times or min(times) > 1 or sorted(times) != list(range(min(times), min(times) + len(timed))):
        return None
    return tuple(values.at(name, "values") for _, name in sorted(zip(times, timed, strict=True)))


def _ends(givens: Ledger, name: str | None, acted_in: bool = False) -> bool:
    """Whether a state's name marks the end. Any marker but "terminal" may instead be an ordinary state's name."""
    if name is None or not is_end_marker(name, givens.peek("states", ())):
        return False
    if name_key(name) == "terminal" or ("terminal" in givens and not acted_in):
        return True
    tables = {key: givens.peek(key) for key in ("features", "critic-features", "values")}
    known = {
        key: table.at(name, key) for key, table in tables.items() if isinstance(table, Table) and name in table.names
    }
    if acted_in:
        return not known
    worth = [key for key, value in known.items() if (sign(value) if key == "values" else "w" in givens)]
    if worth := worth + [key for key in givens.any_of("next-value") if sign(givens.peek(key))]:
        raise InputError(
            f"{quoted(name)} usually marks the end, which is worth 0, but {worth[0]} gives it a value. "
            "Give --terminal if it is the end, or list it in --states if it is an ordinary state."
        )
    return True


def _rewards(key: str, values: Value, start: int = 0) -> tuple[Quantity, ...]:
    return tuple(Quantity(key, "R" + subscript(t), value) for t, value in enumerate(values, start + 1))


def _discounts(givens: Ledger, length: int) -> tuple[Quantity, ...]:
    if "discounts" in givens:
        return tuple(
            Quantity("discounts", "γ" + subscript(t), gamma) for t, gamma in enumerate(givens.peek("discounts"), 1)
        )
    gamma = ONE if "average-reward" in givens else givens.peek("gamma", UNKNOWNS["gamma"])
    return (Quantity("gamma", "γ", gamma),) * length


def _episode(givens: Ledger, typed: episodes.Episode, number: int | None, earlier_steps: int) -> Episode:
    length = len(typed.rewards)
    for name in dict.fromkeys(typed.states[:length]):
        if _ends(givens, name, acted_in=True):
            raise InputError(
                f"episode: it goes on after {quoted(name)}. Give each episode its own --episode, "
                "or list that name in --states if it is an ordinary state."
            )
    last = typed.states[length] if len(typed.states) > length else None
    if last not in typed.states[:length] and not typed.said_terminal and _ends(givens, last):
        last = None
    states = tuple(State(name, "episode") for name in (*typed.states[:length], last))
    ended = last is None or typed.said_terminal or "terminal" in givens
    texts = tuple(action if isinstance(action, str) else None for action in typed.actions)
    return Episode(
        states, _rewards("episode", typed.rewards), _discounts(givens, length), ended,
        action_texts=texts, number=number, earlier_steps=earlier_steps,
    )  # fmt: skip


def _episodes(givens: Ledger) -> Batch:
    if clashing := [key for key in givens.problem if key in displaced_by("episode") - {"terminal", "seed"}]:
        raise InputError(f"{listed(clashing)} cannot stand beside an episode, which gives every step. Leave one out.")
    givens.take("terminal")
    typed, batch, steps = givens.take("episode"), [], 0
    for number, each in enumerate(typed, 1):
        batch.append(_episode(givens, each, number if len(typed) > 1 else None, steps))
        steps += len(each.rewards)
    count_rows(givens, steps)
    return tuple(batch)


def _has_ended(givens: Ledger, length: int, lone: bool) -> bool:
    marked = "terminal" in givens or _ends(givens, givens.peek("next-state"))
    values = listed_values(givens)
    if values is None or not givens.any_of("reward", "rewards", *COLUMN_KEYS):
        return marked or not (lone or givens.any_of("next-state", "next-x", "next-value", "next-values"))
    if len(values) not in (length, length + 1):
        raise InputError(
            f"values: {length} steps need {length + 1} values, V(S₀) to V(S{subscript(length)}), "
            f"or {length} if the last state is terminal; there are {len(values)}."
        )
    if len(values) > length and values[-1] is not ZERO and (marked or givens.peek("dones", [ZERO])[-1] is ONE):
        givens.note("The last state is terminal, so it is worth 0, and the last of the values is not used.")
    elif len(values) > length and differs(values[-1], givens.peek("next-values", values)[-1]):
        givens.note("The last of the values is not used, since next-values gives the last state another value.")
    return marked or (len(values) == length and not givens.any_of("next-value", "next-values"))


def _from_rewards(givens: Ledger, lone: bool) -> Episode:
    time = givens.peek("t", 0) if lone else 0
    rewards = _rewards("rewards", givens.peek("rewards", ()), time)
    if "reward" in givens:
        rewards = (Quantity("reward", "R" if lone else "R₁", givens.peek("reward")),)
    length = max(len(rewards) if lone else count_rows(givens), 1)
    first, last = State(givens.take("state") if lone else None, "state"), State(givens.peek("next-state"), "next-state")
    if length == 1 and first.name and last.name and name_key(first.name) == name_key(last.name):
        for now, after in (("x", "next-x"), ("value", "next-value")):
            if now in givens and after in givens and differs(givens.peek(now), givens.peek(after)):
                raise InputError(f"{now} and {after} differ, but both describe {first.name}. Check the states' names.")
    states = (first, *(State(None, t) for t in range(1, length)), last)
    return Episode(states, rewards, _discounts(givens, length), _has_ended(givens, length, lone), lone, first_time=time)


def read_experience(givens: Ledger, along_rewards: bool = False) -> tuple[States, Batch]:
    """The problem's episodes, or else its lone transition. `along_rewards` works each reward as a step."""
    if "episode" in givens:
        batch = _episodes(givens)
    elif along_rewards or givens.any_of(*COLUMN_KEYS):
        batch = split(givens, _from_rewards(givens, lone=False))
    else:
        batch = (_from_rewards(givens, lone=True),)
    states = States(givens, (episode.states[t] for episode in batch for t in episode.times))
    for episode in batch:
        if not episode.ended:
            states.check(episode.states[-1])
    return states, batch

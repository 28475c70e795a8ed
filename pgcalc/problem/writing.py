"""The way back from a given's value to what a problem file holds."""

from typing import Any

from pgcalc import limits
from pgcalc.problem.episodes import Draw, Episode
from pgcalc.problem.numbers import Table
from pgcalc.problem.readers import Transition
from pgcalc.working.interval import Approx
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import Scalar


def written(value: Any) -> Any:
    """A given's value as a problem file holds it, such that reading it gives the same value."""
    if getattr(value, "is_Rational", False):  # first, since most are
        return exact_text(value)
    if isinstance(value, int):  # jq and JavaScript round larger integers
        return value if abs(value) < 2**53 else str(value)
    if isinstance(value, str):
        return value
    if isinstance(value, Table):
        entries = [Table(value.columns, rows) for rows in value.values] if value.columns else value.values
        return dict(zip(value.names, map(written, entries), strict=True))
    if isinstance(value, Transition):
        return dict(zip(value._fields, map(written, value), strict=True))
    if isinstance(value, Episode):
        return _episode_text(value)
    if isinstance(value, tuple):
        return [written(entry) for entry in value]
    if type(value) is Approx:
        digits = decimal(value)
        return "0" if not digits or digits.adjusted() < -limits.NUMBER_EXPONENT else f"{digits:.34g}"
    return exact_text(value)


def _episode_text(episode: Episode) -> str:
    items = []
    for state, action, reward in zip(episode.states, episode.actions, episode.rewards, strict=False):
        taken = f"{action.key}={written(action.value)}" if isinstance(action, Draw) else action
        items += [state, taken, written(reward)]
    items += episode.states[len(episode.rewards) :]
    return ",".join(items) + (" (terminal)" if episode.said_terminal else "")


def exact_text(value: Scalar) -> str:
    if value.is_Rational:
        return str(value.p) if value.q == 1 else f"{value.p}/{value.q}"
    return str(value)

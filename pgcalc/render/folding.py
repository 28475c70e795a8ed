"""Folds long lines at spaces, so a number is never cut."""

import re
from itertools import accumulate

from rich import cells

_OPERATORS = ("+", "-", "=", "≈", "~=", "·")
# Past Latin, Greek and the mathematical signs, a character may take two cells or none.
_MAY_BE_WIDE = re.compile("[^ -~¡-¬®-˿Α-ωᴀ-ᶿ‐-‧′⁰-ₜ←-⋿]")


def cell_len(text: str) -> int:
    """Rich's own looks up every character of a line that has a sign such as ≈."""
    return cells.cell_len(text) if _MAY_BE_WIDE.search(text) else len(text)


def fold(text: str, width: int, prose: bool = False) -> list[str]:
    """Break at spaces, choosing the break that least disturbs the mathematics."""
    if cell_len(text) <= width:
        return [text]
    words = re.sub(r"(?<=\))/(?=[(\[])|(?<=\])/", "\0/", text).replace(" ", "\0 ").split("\0")
    depths = list(accumulate(sum(map(word.count, "([")) - sum(map(word.count, ")]")) for word in words))
    lines, start = [], 0
    while start < len(words):
        used = -words[start].startswith(" ")
        costs: dict[int, float] = {}
        for end in range(start, len(words)):
            used += cell_len(words[end])
            if costs and used > width:
                break
            last = end == len(words) - 1
            costs[end + 1] = (
                -100.0 if last else _break_cost(words[end], words[end + 1], depths[end], prose) - used / width
            )
            costs[end + 1] += 5 * (used < 0.3 * width)
        end = min(costs, key=costs.__getitem__)
        lines.append("".join(words[start:end]).lstrip())
        start = end
    return lines


def _break_cost(before: str, after: str, depth: int, prose: bool) -> float:
    if prose:
        return 0.2 * depth + 0.3 * (before.strip() in _OPERATORS or after.strip() in _OPERATORS)
    return 0.5 * depth + 0.4 * (before.strip() in _OPERATORS) - 0.35 * before.endswith(",")

"""Folds long lines at spaces, so a number is never cut. A matrix stays on one line, or has a line for each row."""

import re
from itertools import accumulate, zip_longest

from rich import cells

_OPERATORS = ("+", "-", "=", "≈", "~=", "·")
# Past Latin, Greek and the mathematical signs, a character may take two cells or none.
_MAY_BE_WIDE = re.compile("[^ -~¡-¬®-˿Α-ωᴀ-ᶿ‐-‧′⁰-ₜ←-⋿]")
_ROW = r"\[[^\[\]]*\]"
MATRIX = re.compile(rf"\[{_ROW}(?:, {_ROW})*\]")
_UP_TO_A_MATRIX = re.compile(r" ?(.*?\]\][^\s\[]*(?= )|.+)")
_MOST_ROWS = 8  # a taller matrix would push the working off the screen, so its rows run on


def cell_len(text: str) -> int:
    """Rich's own looks up every character of a line that has a sign such as ≈."""
    return cells.cell_len(text) if _MAY_BE_WIDE.search(text) else len(text)


def fold(text: str, width: int, prose: bool = False) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for piece in _UP_TO_A_MATRIX.findall(text) if "]]" in text else [text]:
        if lines and cell_len(f"{lines[-1]} {piece}") <= width:
            lines[-1] += f" {piece}"
        else:
            lines += _around_its_matrix(piece, width, prose) or _at_spaces(piece, width, prose)
    return lines


def stacked(matrix: str, width: int) -> list[str]:
    """A line for each row, with the entries in columns if there is room for that."""
    rows = [row.split(", ") for row in matrix[2:-2].split("], [")]
    sizes = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    if sum(sizes) + 2 * len(sizes) + 2 <= width:
        rows = [list(map(str.rjust, row, sizes)) for row in rows]
    return ("[[" + "],\n [".join(map(", ".join, rows)) + "]]").split("\n")


def _around_its_matrix(text: str, width: int, prose: bool) -> list[str] | None:
    """The matrix beside what leads up to it, or else below that. None if there is none, or its rows are too long."""
    found = MATRIX.search(text)
    if not found or found[0].count("], [") >= _MOST_ROWS:
        return None
    before, matrix, after = text.partition(found[0])
    *above, last = _at_spaces(before, width, prose)
    sign = last[-1] if last.endswith(("≈", "~")) else ""  # of a rounded value, as in ≈[[…]]
    for lines, lead in ((above, last), ([*above, last.removesuffix(sign).rstrip()], sign)):
        indent = cell_len(lead)
        for rows in ([matrix], stacked(matrix, width - indent - cell_len(after))):
            laid = (lead + ("\n" + " " * indent).join(rows) + after).split("\n")
            if max(map(cell_len, laid)) <= width:
                return lines + laid
    return None


def _at_spaces(text: str, width: int, prose: bool) -> list[str]:
    """Each break is the one that least disturbs the mathematics."""
    words = re.sub(r"(?<=\))/(?=[(\[])|(?<=\])/", "\0/", text).replace(" ", "\0 ").split("\0")
    depths = list(accumulate(sum(map(word.count, "([")) - sum(map(word.count, ")]")) for word in words))
    lines, start = [], 0
    while start < len(words):
        used = -words[start].startswith(" ")
        costs: dict[int, float] = {}
        carries_on_an_entry = not prose and depths[start] > 0 and words[start].strip() in _OPERATORS
        for end in range(start, len(words)):
            used += cell_len(words[end])
            if costs and used > width:
                break
            last = end == len(words) - 1
            costs[end + 1] = (
                -100.0 if last else _break_cost(words[end], words[end + 1], depths[end], prose) - used / width
            )
            costs[end + 1] += 5 * (used < 0.3 * width)
            if carries_on_an_entry and words[end].endswith(",") and depths[end] <= depths[start]:
                break  # the next entry starts its own line
        end = min(costs, key=costs.__getitem__)
        lines.append("".join(words[start:end]).lstrip())
        start = end
    return lines


def _break_cost(before: str, after: str, depth: int, prose: bool) -> float:
    if prose:
        return 0.2 * depth + 0.3 * (before.strip() in _OPERATORS or after.strip() in _OPERATORS)
    return 0.5 * depth + 0.4 * (before.strip() in _OPERATORS) - 0.35 * before.endswith(",")

"""A rollout's columns, from a CSV whose headings are givens."""

import csv
import io
import re

from pgcalc.errors import InputError, quoted
from pgcalc.problem.givens import GIVENS, canonical_key

_HEADER = re.compile(r'\s*"?[A-Za-z][\w -]*"?(?:[,;\t]\s*"?[\w -]*"?)*\r?\n|\s*[,;\t].*\n')
# A CSV has a row for each step, so its headings are often singular.
_HEADINGS = {
    "reward": "rewards", "value": "values", "return": "returns", "advantage": "advantages", "action": "taken",
    "next-value": "next-values", "terminated": "dones", "entropy": "entropies",
}  # fmt: skip


def is_csv(text: str) -> bool:
    return bool(_HEADER.match(text))


def _key(heading: str) -> str:
    word = heading.strip().casefold().replace("_", "-").replace(" ", "-")
    return canonical_key(_HEADINGS.get(word) or (f"{word}s" if f"{word}s" in GIVENS else word))


def read_columns(text: str) -> dict[str, list[str] | str]:
    """The values may run one row past the other columns. A column with no heading is an index."""
    delimiter = max(",;\t", key=text.lstrip("\n").partition("\n")[0].count)
    try:
        header, *rows = [
            row for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True) if any(row)
        ]
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}.") from None
    if any(any(row[len(header) :]) for row in rows):
        raise InputError("a row has more cells than the header. Put a vector in quotes.")
    columns: dict[str, list[str] | str] = {}
    lengths = {}
    for place, heading in enumerate(header):
        if heading.strip().casefold() in ("", "t", "step", "index"):
            continue
        cells = [row[place].strip() if place < len(row) else "" for row in rows]
        while cells and not cells[-1]:
            cells.pop()
        lengths[heading] = len(cells)
        if "" in cells or (key := _key(heading)) in columns:
            raise InputError(
                f"the column {quoted(heading)} {'has an empty cell' if '' in cells else 'is there twice'}."
            )
        if delimiter == ";":  # as where a spreadsheet writes decimal commas
            cells = [
                cell.replace(",", ".") if re.fullmatch(r"-?\d+,\d+(?:[eE][-+]?\d+)?", cell) else cell for cell in cells
            ]
        columns[key] = (
            ";".join(cell.strip("[]") for cell in cells) if key.endswith(("preferences", "scores")) else cells
        )
    steps = max((size for heading, size in lengths.items() if _key(heading) != "values"), default=0)
    if short := [heading for heading, size in lengths.items() if size < steps]:
        raise InputError(f"the column {quoted(short[0])} has an empty cell.")
    return columns

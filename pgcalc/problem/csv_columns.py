"""A rollout's columns, from a CSV or a data frame's JSON whose headings are givens."""

import csv
import io
import re
from typing import Any

from pgcalc.errors import InputError, quoted
from pgcalc.problem.givens import GIVENS, canonical_key, hyphenated

_HEADER = re.compile(r'\s*"?(?:Unnamed: 0|[A-Za-z][\w -]*)"?(?:[,;\t]\s*"?[\w -]*"?)*\r?\n|\s*[,;\t].*\n')
# Excel's line that names the delimiter, and the # that np.savetxt puts before a header with numbers under it.
_BEFORE_HEADER = re.compile(r"\Asep=.\r?\n|\A# (?=.*\n-?\d[-+e\d.]*[,;\t\r\n])")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(?:[eE][-+]?\d+)?")
_ACCOUNTING_MINUS = re.compile(r"\([\d.]+\)")
_INDEXES = ("", "t", "step", "index", "unnamed:-0")
# A CSV has a row for each step, so its headings are often singular.
_HEADINGS = {
    "reward": "rewards", "value": "values", "return": "returns", "advantage": "advantages", "action": "taken",
    "next-value": "next-values", "terminated": "dones", "entropy": "entropies",
    "terminations": "dones", "truncations": "truncated",
}  # fmt: skip


def is_csv(text: str) -> bool:
    return bool(_HEADER.match(_BEFORE_HEADER.sub("", text)))


def _key(heading: str) -> str:
    word = hyphenated(heading).replace("logprob", "log-prob")
    try:
        return canonical_key(_HEADINGS.get(word) or (f"{word}s" if f"{word}s" in GIVENS else word))
    except InputError:
        raise InputError(
            f"the column {quoted(heading)} is not one that pgcalc reads. Leave it out, or rename it: the usual ones "
            "are rewards, values, next-values, dones, truncated, log-probs, old-log-probs and entropies."
        ) from None


def csv_table(text: str) -> list[tuple[str, list[str]]]:
    """Each heading with its cells, less any empty ones at the end. An index is left out."""
    text = _BEFORE_HEADER.sub("", text)
    delimiter = max(",;\t", key=text.lstrip("\n").partition("\n")[0].count)
    try:
        header, *rows = [
            row for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True) if any(row)
        ] or [[]]
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}.") from None
    if any(any(row[len(header) :]) for row in rows):
        raise InputError("a row has more cells than the header. Put a vector in quotes.")
    table = []
    for place, heading in enumerate(header):
        cells = [row[place].strip() if place < len(row) else "" for row in rows]
        while cells and not cells[-1]:
            cells.pop()
        if delimiter == ";":  # as where a spreadsheet writes decimal commas
            cells = [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]
        if hyphenated(heading) not in _INDEXES:
            table.append((heading, cells))
    return table


def read_columns(text: str) -> dict[str, list[str] | str]:
    """The values may run one row past the other columns."""
    table = csv_table(text)
    steps = max((len(cells) for heading, cells in table if _key(heading) != "values"), default=0)
    columns: dict[str, list[str] | str] = {}
    for heading, cells in table:
        if (key := _key(heading)) in columns:
            raise InputError(f"the column {quoted(heading)} is there twice.")
        if "" in cells or len(cells) < max(steps, 1):
            raise InputError(f"the column {quoted(heading)} has an empty cell.")
        if key != "taken" and (bracketed := next(filter(_ACCOUNTING_MINUS.fullmatch, cells), None)):
            raise InputError(
                f"the column {quoted(heading)} holds {quoted(bracketed)}, which is how some spreadsheets show a "
                "negative number. Write it with a minus sign, or with no brackets."
            )
        has_rows = key.endswith(("preferences", "scores"))
        columns[key] = ";".join(cell.strip("[]") for cell in cells) if has_rows else cells
    return columns


def _in_order(cells: dict[str, Any]) -> list[Any]:
    """A frame's rows stay as they come, unless a tool has sorted their index as text: 0, 1, 10, 2."""
    index = sorted(cells, key=len) if list(cells) == sorted(cells) else cells
    return [cells[row] for row in index]


def from_frame(document: Any) -> Any:
    """The columns in a data frame's JSON, which has a record for each row or an index in each column."""
    if isinstance(document, list) and all(
        isinstance(row, dict) and row.keys() == document[0].keys() for row in document
    ):
        frame = {heading: [row[heading] for row in document] for heading in document[0]}
    elif isinstance(document, dict) and all(
        isinstance(cells, dict) and all(map(str.isdecimal, cells)) for cells in document.values()
    ):
        frame = {heading: _in_order(cells) for heading, cells in document.items()}
    else:
        return document
    keys = {hyphenated(heading).removesuffix("s") for heading in frame}
    if keys.isdisjoint(("reward", "return", "advantage")) or keys & {"find", "gamma", "alpha", "state"}:
        return document  # a list of problems, or tables by state
    return {_key(heading): cells for heading, cells in frame.items() if hyphenated(heading) not in _INDEXES}

"""An answer file with no working in it: a CSV's columns, or arrays as JSON, TOML or NumPy write them."""

import re
from contextlib import suppress

from pgcalc import limits
from pgcalc.errors import InputError, listed
from pgcalc.marking.columns import MOST_BY_HAND
from pgcalc.marking.lines import named_answers
from pgcalc.marking.marker import Marker, Marks
from pgcalc.marking.names import StepNames
from pgcalc.problem.csv_columns import csv_table, is_csv

Table = list[tuple[str, list[str]]]
_NAME = re.compile(r'"?(?<![\w.])([^\W\d][\w -]{0,40})"?\s*[=:]')
_CELL = re.compile(r"[^,\s\[\]]+")
_NUMBER = re.compile(r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf(?:inity)?)|true|false", re.IGNORECASE)


def _arrays(names: StepNames, text: str) -> Table:
    """Numbers with no name are the result. Short arrays under names, as people write them, are left for a sheet."""
    results = names.working.results
    first, *rest = _NAME.split(text.removeprefix("{").removesuffix("}"))
    pairs = zip([results[0].kind, *rest[::2]], map(_CELL.findall, [first, *rest[1::2]]), strict=True)
    table = [(name.strip(), cells) for name, cells in pairs if cells]
    sizes = [len(cells) for _, cells in table]
    is_bare_column = not rest and names.series(results[0].kind) and (text.startswith("[") or sizes == [len(results)])
    outgrows_a_sheet = text.count("\n") >= limits.SHEET_LINES or len(text) > limits.SHEET_LENGTH
    is_long = outgrows_a_sheet or max(sizes, default=0) > MOST_BY_HAND
    return table if is_bare_column or is_long or text.startswith("{") else []


def dumped(names: StepNames, text: str) -> Table:
    """Empty unless the text is only names and plain numbers, with answers among them."""
    text = text.removeprefix("\ufeff").strip()
    with suppress(InputError):
        if is_csv(text):
            table = csv_table(text)
            has_answers = any(len(cells) > 1 and names.series(name) for name, cells in table)
        else:
            table = _arrays(names, text)
            has_answers = any(names.series(name) or name in names.working.steps for name, _ in table)
        if has_answers and all(_NUMBER.fullmatch(cell) for _, cells in table for cell in cells if cell):
            return table
    return []


def mark_dump(marker: Marker, table: Table) -> Marks:
    """The rollout itself may stand beside the answers."""
    answers, others = [], []
    for name, cells in table:
        if marker.names.series(name):
            answers += named_answers(marker.names, name, cells)
        elif name in marker.working.steps:
            answers += named_answers(marker.names, name, ", ".join(cells))
        else:
            others.append(name)
    return marker.mark(answers, [f"Not checked, since no step has the name: {listed(others)}."] if others else [])

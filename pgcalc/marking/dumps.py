"""A program's output as an answer file: columns in a CSV, or long arrays as JSON, TOML or NumPy write them."""

import re
from contextlib import suppress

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


def _long_arrays(text: str, unnamed: str) -> Table:
    """Short ones are left to be read as a sheet of working."""
    first, *rest = _NAME.split(text.strip().removeprefix("{").removesuffix("}"))
    pairs = zip([unnamed, *rest[::2]], map(_CELL.findall, [first, *rest[1::2]]), strict=True)
    table = [(name.strip(), cells) for name, cells in pairs if cells]
    return table if any(len(cells) > MOST_BY_HAND for _, cells in table) else []


def dumped(names: StepNames, text: str) -> Table:
    """Empty unless the text is only names and plain numbers, with a column of answers among them."""
    text = text.removeprefix("\ufeff")
    with suppress(InputError):
        table = csv_table(text) if is_csv(text) else _long_arrays(text, names.working.results[0].kind)
        is_plain = all(_NUMBER.fullmatch(cell) for _, cells in table for cell in cells if cell)
        if is_plain and any(len(cells) > 1 and names.series(name) for name, cells in table):
            return table
    return []


def mark_dump(marker: Marker, table: Table) -> Marks:
    """The rollout itself may stand beside the answers."""
    answers, others = [], []
    for name, cells in table:
        if marker.names.series(name) or (len(cells) == 1 and name in marker.working.steps):
            answers += named_answers(marker.names, name, cells)
        else:
            others.append(name)
    return marker.mark(answers, [f"Not checked, since no step has the name: {listed(others)}."] if others else [])

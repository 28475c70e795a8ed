"""Reads a small table as one statement for each cell."""

import re
from collections.abc import Callable, Iterator

from pgcalc.sheets.headings import When
from pgcalc.sheets.statements import Passage, Statement, has_value

_TIME = re.compile(r"i|(?i:t|k|time|step|time ?step|step t|ep|episode|sample|response|completion|token|#)")
_WORKING = re.compile(r"(?i)work|calc|comput|formula|expression|substitut|result$|value$")
_NUMBERS = re.compile(r"[-+\[( ]*\.?\d[-+\d.,;%\[\]() ]*")
_KEY = re.compile(r"(?i)t ?= ?\d+|\d+|[^\W\d][\w' ]*")
# What may part the cells: bars, tabs, wide spaces, commas or single spaces, but never inside brackets.
_BETWEEN = [re.compile(rf"(?:{mark})(?![^()\[\]]*[)\]])") for mark in (r"\|", r"\t", r" {2,}", ";", ",", " +")]

Row = tuple[int, list[str]]


def _cells(line: str, between: re.Pattern[str]) -> list[str]:
    return [cell.strip() for cell in between.split(line.strip(" ").removeprefix("|").removesuffix("|"))]


def table_at(lines: list[str], start: int) -> list[Row]:
    """The header and the rows of the table that begins here, by line number; nothing if there is none."""
    for between in _BETWEEN:
        header = _cells(lines[start], between)
        barred = between is _BETWEEN[0]
        numbered = _TIME.fullmatch(header[0]) and all(map(str.isdecimal, header[1:]))
        if len(header) < 2 or (not numbered and any(map(_NUMBERS.fullmatch, header))):
            continue
        if re.search(r"=[^|]*\d\.\d+ *(?:\||$)" if barred else r"\d\.\d|(?<!t)(?<!t )=|:|^ *#", lines[start]):
            continue
        rows = [(start + 1, header)]
        for at in range(start + 1, len(lines)):
            if not lines[at].strip() and at < rows[-1][0] + 2:  # where a rule was
                continue
            cells = _cells(lines[at], between)
            if len(rows) == 1 and len(cells) == len(header) + 1 and not has_value(cells[0]):
                header.insert(0, "")  # the corner was left blank
            if len(cells) != len(header) or not has_value(lines[at]) or not (barred or _is_row(cells)):
                break
            rows.append((at + 1, cells))
        if len(rows) > (1 if between in _BETWEEN[:3] else 2):
            return rows
    return []


def _is_row(cells: list[str]) -> bool:
    return "=" not in cells and not cells[0].endswith(":") and any(map(_NUMBERS.fullmatch, cells[1:]))


def read_table(rows: list[Row], when: When, title: str, is_name: Callable[[str], bool]) -> Iterator[Statement]:
    """A cell is named by its column and keyed by its row, or the other way round."""
    (first, header), *body = rows
    if any(has_value(name) and "." in name for name in header):
        yield from Passage(first, " | ".join(header), when, title).statements
    named = [name for name in header[1:] if is_name(name) and not _WORKING.match(name)]
    by_rows = not named and any(is_name(cells[0]) for _, cells in body)
    for line, cells in body:
        if by_rows and any(map(_WORKING.match, header[1:])):  # a quantity, its working and its result
            yield from _cell(line, " = ".join(filter(None, cells)), [], when, title)
            continue
        pairs = list(zip(header, cells, strict=True))
        row_keys = [(name, cell) for at, (name, cell) in enumerate(pairs) if _is_key(name, cell, at)]
        for column, (heading, cell) in enumerate(pairs):
            name, keys = (cells[0], [(header[0], heading)]) if by_rows else (heading, row_keys)
            name = cells[0] if _WORKING.match(name) and not has_value(cells[0]) and is_name(cells[0]) else name
            if has_value(cell) and not _is_key(name, cell, column) and (column or not by_rows):
                yield from _cell(line, f"{name} = {cell}" if name else cell, keys, when, title)


def _is_key(name: str, cell: str, column: int) -> bool:
    return bool(_TIME.fullmatch(name) or (not column and _KEY.fullmatch(cell)))


def _cell(line: int, text: str, keys: list[tuple[str, str]], when: When, title: str) -> Iterator[Statement]:
    context = []
    for heading, key in keys:
        if re.fullmatch(r"\d{1,6}", key) and _TIME.fullmatch(heading):
            when = when.under(f"{heading} {key}", "")
        elif re.fullmatch(r"t ?= ?\d{1,6}", key):
            when = when.under(key, "")
        else:
            context.append(key)
    for statement in Passage(line, text, when, title).statements:
        statement.context = " ".join(context)
        yield statement

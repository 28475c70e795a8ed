"""Rows of cells, from a CSV or a workbook, and back to a CSV that a spreadsheet opens safely."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pgcalc import limits
from pgcalc.errors import InputError

_MOST_ROWS, _MOST_COLUMNS = 200_000, 2_000
# Some locales start a new cell at a semicolon or a tab, and some take the full-width signs as formulas too.
_FORMULA = r"""(?=[\s"]*[-=+@＝＋－＠])"""
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"


def csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=False)
    except csv.Error as error:
        raise InputError(f"it is not valid CSV: {error}.") from None


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def workbook_rows(data: bytes) -> list[list[str]]:
    """The first sheet of an .xlsx file."""
    from zipfile import ZipFile

    from openpyxl import load_workbook

    too_large = InputError(f"it is past the limit of {limits.CLASS_BYTES // 10**6} MB, or {_MOST_ROWS:,} rows.")
    if len(data) > limits.CLASS_BYTES:
        raise too_large
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > 10 * limits.CLASS_BYTES:
            raise too_large
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()  # some exports state theirs wrongly
            found = islice(sheet.iter_rows(values_only=True), _MOST_ROWS + 1)
            rows = [[_cell_text(value) for value in row[:_MOST_COLUMNS]] for row in found]
    except InputError:
        raise
    except Exception:  # a damaged workbook fails in many ways
        raise InputError("it is not an .xlsx workbook that can be opened. Save it as .xlsx or as CSV.") from None
    if len(rows) > _MOST_ROWS:
        raise too_large
    return rows


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    # A spreadsheet turns 1/2 into a date, and 2026-01-02 must not then be read as a subtraction.
    return f"{value:%d %B %Y %H:%M}" if hasattr(value, "year") else "" if value is None else str(value)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows it as a formula."""
    return cell if re.fullmatch(r"-\d+(?:\.\d+)?", cell) else re.sub(_CELL_START + _FORMULA, "'", cell)


def unguarded(cell: str) -> str:
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", cell) if "'" in cell else cell


def csv_text(rows: Iterable[Iterable[object]], before: str = "", delimiter: str = ",") -> str:
    """Excel reads UTF-8 only after a byte-order mark, so a file that is not all ASCII begins with one."""
    buffer = io.StringIO()
    table = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
    table.writerows([_as_text(str(cell)) for cell in row] for row in rows)
    text = before + buffer.getvalue()
    return text if text.isascii() else "\ufeff" + text

"""A grid as Rich tables. Cells wrap only at spaces, so a number is never split."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from rich.console import Console
from rich.segment import Segment, Segments
from rich.table import Table

from pgcalc.render.blocks import share_width
from pgcalc.render.folding import cell_len, fold

# Rich measures each cell several times, and remembers only so many.
_ROWS_AT_ONCE = 200


def _set_out(rows: list[list[str]], styles: list[str], widths: list[int]) -> Iterator[list[tuple[str, str]]]:
    table = Table(box=None, show_header=False, padding=0)
    for size in widths:
        table.add_column(width=size + 2)
    # Rich is several times quicker with one tall row than with many, so rows of one style go in together.
    for style, group in groupby(zip(rows, styles, strict=True), key=lambda pair: pair[1]):
        lines = [line for row, _ in group for line in zip_longest(*map(fold, row, widths), fillvalue="")]
        table.add_row(
            *(Segments(map(Segment, cells), new_lines=True) for cells in zip(*lines, strict=True)), style=style
        )
    for line in Console(width=sum(widths) + 2 * len(widths), height=1).render_lines(table):
        style = str(line[0].style or "")
        yield [("".join([segment.text for segment in line]).rstrip(), style)]


def table_lines(rows: list[list[str]], styles: list[str], width: int) -> Iterator[list[tuple[str, str]]]:
    """The first row is the heading. Columns that do not fit go in a further table, beside the first one again."""
    columns = list(zip(*rows, strict=True))
    least = [max(map(cell_len, " ".join(cells).split(" "))) for cells in columns]
    count = max(2, sum(sum(least[: k + 1]) + 2 * k <= width for k in range(len(least))))
    wanted = [max(map(cell_len, cells)) for cells in columns[:count]]
    widths = share_width(least[:count], wanted, width - 2 * (len(wanted) - 1))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield from _set_out(rows[start : start + _ROWS_AT_ONCE], styles[start : start + _ROWS_AT_ONCE], widths)
    if count < len(columns):
        yield []
        yield from table_lines([row[:1] + row[count:] for row in rows], styles, width)

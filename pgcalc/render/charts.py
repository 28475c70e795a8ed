"""A chart as data, drawn in characters for a terminal or with Matplotlib for a file."""

import sys
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pgcalc.errors import InputError, quoted
from pgcalc.render.blocks import Block, Drawing, Fact, Facts
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import Scalar
from pgcalc.working.steps import Working

_MARKERS = "*o+x#%@"
_HEIGHT, _WIDTH = 14, 64


class Series(NamedTuple):
    label: str
    points: list[tuple[float, float]]
    # A companion curve, drawn faintly in files only.
    faint: list[tuple[float, float]] | None = None


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    level: tuple[str, float] | None = None  # a horizontal line
    uprights: tuple[tuple[str, float], ...] = ()  # vertical lines
    bands: tuple[tuple[str, float, float], ...] = ()
    dots: Sequence[tuple[float, float]] = ()  # samples

    def y_range(self) -> tuple[float, float]:
        heights = [y for series in self.series for _, y in series.points] + ([self.level[1]] if self.level else [])
        low, high = min(heights), max(heights)
        return (low, high) if high > low else (low - 1, high + 1)


def chart_title(working: Working) -> str:
    return working.givens.get("title") or " · ".join(working.heading)


def as_float(a: Scalar) -> float:
    return float(decimal(a))


def _height_at(points: list[tuple[float, float]], x: float) -> float:
    after = min(max(bisect_left(points, (x,)), 1), len(points) - 1)
    (x0, y0), (x1, y1) = points[after - 1], points[after]
    return y0 if x1 == x0 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def drawn(chart: Chart, width: int) -> list[Block]:
    width = max(12, min(_WIDTH, width - 12))
    (low, high), (first, last) = chart.y_range(), (chart.series[0].points[0][0], chart.series[0].points[-1][0])
    canvas = [[" "] * width for _ in range(_HEIGHT)]

    def row(y: float) -> int:
        return min(_HEIGHT - 1, max(0, round((high - y) / (high - low) * (_HEIGHT - 1))))

    def column(x: float) -> int:
        return round((x - first) / ((last - first) or 1) * (width - 1))

    legend = []
    if chart.level:
        canvas[row(chart.level[1])] = ["-"] * width
    for (label, x), mark in zip(chart.uprights, ":|", strict=False):
        legend.append(f"{mark} {label}")
        for line in canvas:
            line[column(x)] = mark
    for place, series in reversed(list(enumerate(chart.series))):
        marker = _MARKERS[place % len(_MARKERS)]
        legend.insert(0, f"{marker} {series.label}")
        for at in range(width):
            canvas[row(_height_at(series.points, first + (last - first) * at / (width - 1)))][at] = marker
    for x, y in chart.dots:
        canvas[row(y)][column(x)] = "@"
    legend += ["@ a sample"] if chart.dots else []
    ticks = {0: high, _HEIGHT // 2: high - (high - low) * (_HEIGHT // 2) / (_HEIGHT - 1), _HEIGHT - 1: low}
    lines = [
        (f"{_tick(ticks[at], high - low):>8} ┤" if at in ticks else " " * 9 + "│") + "".join(line).rstrip()
        for at, line in enumerate(canvas)
    ]
    ends = f"{first:.5g}", f"{last:.5g}"
    lines += [
        " " * 9 + "└" + "─" * width,
        " " * 10 + ends[0] + chart.x_label.center(width - len("".join(ends))) + ends[1],
    ]
    lines += [
        f"{label:>9} " + " " * column(start) + "[" + "=" * (column(end) - column(start) - 1) + "]"
        for label, start, end in chart.bands
    ]
    legend += [f"- {chart.level[0]}"] if chart.level else []
    return [Drawing([chart.y_label, *lines]), Facts("Key", [Fact("", entry) for entry in legend])]


def _tick(y: float, span: float) -> str:
    return f"{y:.3g}" if abs(y) > span / 1000 else "0"


def check_picture_path(path: str) -> None:
    """Refuse before any long work is done."""
    from importlib.util import find_spec

    if Path(path).suffix.casefold() not in (".png", ".svg"):
        raise InputError(f"plot: {quoted(path)} must end in .png or .svg. A bare --plot draws in the terminal.")
    if not Path(path).parent.is_dir():
        raise InputError(f"plot: there is no folder {quoted(Path(path).parent)}.")
    if find_spec("matplotlib") is None:
        raise InputError(f"plot: saving a picture needs Matplotlib. {_how_to_add_matplotlib()}")


def _how_to_add_matplotlib() -> str:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "Run: pipx inject pgcalc matplotlib"
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return 'In pgcalc\'s folder, run: uv tool install ".[plot]"'
    return 'In pgcalc\'s folder, run: pip install ".[plot]"'


def save(chart: Chart, path: str) -> None:
    from matplotlib import style

    # The user's own settings may send labels through TeX, which cannot print θ.
    with style.context(["default", {"text.parse_math": False}]):
        _save(chart, path)


def _save(chart: Chart, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for place, (label, start, end) in enumerate(reversed(chart.bands), 1):
        axes.axvspan(start, end, color="C0", alpha=0.08 * place, linewidth=0, label=f"{label} band")
    for series in chart.series:
        (line,) = axes.plot(*zip(*series.points, strict=True), label=series.label, zorder=3)
        if series.faint:
            axes.plot(*zip(*series.faint, strict=True), color=line.get_color(), alpha=0.25, linewidth=0.7)
    if chart.dots:
        axes.plot(*zip(*chart.dots, strict=True), "ko", markersize=4, zorder=4, label="samples")
    if chart.level:
        axes.axhline(chart.level[1], color="black", linestyle="--", linewidth=1, label=chart.level[0])
    for (label, x), style in zip(chart.uprights, (":", "-"), strict=False):
        axes.axvline(x, color="black", linestyle=style, linewidth=1, label=label)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.set_title(chart.title)
    axes.legend()
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise InputError(f"plot: cannot write {quoted(path)}: {error.strerror}.") from None

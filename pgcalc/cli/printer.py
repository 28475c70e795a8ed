"""Prints results in the format that the options ask for."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any

from pgcalc.cli import streams
from pgcalc.errors import InputError, about
from pgcalc.problem.readers import read_choice
from pgcalc.render.blocks import Block
from pgcalc.render.formats import Layout, writer
from pgcalc.render.working_layout import STEP_CHOICES
from pgcalc.results import FORMATS, Output, read_digits


class Printer:
    def __init__(self, options: dict[str, Any], formats: tuple[str, ...] = FORMATS) -> None:
        with about("format"):
            asked = read_choice(options["format"], formats) if "format" in options else None
        if "json" in options and asked not in (None, "json"):
            raise InputError(f"--json and --format {asked} ask for different things. Give only one of them.")
        self.chosen = bool(asked) or "json" in options
        self.format = asked or ("json" if "json" in options else "table")
        if "fragment" in options and self.format != "latex":
            raise InputError("--fragment goes with --format latex.")
        if "quiet" in options and self.format != "table":
            raise InputError(f"--quiet prints bare results, so it cannot go with {self.format}.")
        with about("steps"):
            self.steps = read_choice(options.get("steps", "auto"), STEP_CHOICES)
        self.digits, self.fragment = read_digits(options.get("digits", 4)), "fragment" in options
        self._closing: str | None = None  # once a document has begun
        if self.format in ("markdown", "latex", "csv"):
            streams.write_files_as_utf8()

    def show(self, output: Output, one_line: bool = False) -> None:
        if self.format != "json":
            self.blocks(lambda style: output.lay_out(style, self.steps))
        elif one_line or not sys.stdout.isatty():
            streams.write(output.json_pieces(self.digits, ascii_only=not streams.prints_unicode()))
        else:
            self.json(output.to_dict(self.digits), indent=2)

    def json(self, *documents: Any, indent: int | None = None) -> None:
        ascii_only = not streams.prints_unicode()
        streams.write(json.dumps(document, indent=indent, ensure_ascii=ascii_only) + "\n" for document in documents)

    def blocks(self, layout: Layout, spaced: bool = True) -> None:
        """Several calls make one document, which `close` ends."""
        document = writer(self.format, self.digits, self.fragment, streams.width(), streams.prints_unicode())
        blocks = layout(document.style)
        streams.write([document.opening if self._closing is None else "\n" if spaced else ""])
        self._closing = document.closing
        if self.format == "table" and (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
            _print_styled(blocks)
        else:
            streams.write(document.write(blocks))

    def close(self) -> None:
        if self._closing:
            streams.write([self._closing])


def _print_styled(blocks: Iterable[Block]) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    from pgcalc.render.terminal import Terminal

    lines = Terminal(streams.width(), streams.prints_unicode()).lines(blocks)
    segments = (Segment(text, Style.parse(style or "none")) for line in lines for text, style in (*line, ("\n", "")))
    Console().print(Segments(segments), crop=False, end="")

"""Standard output and standard error: writing, complaining, and showing progress."""

import io
import os
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO

from pgcalc.errors import printable
from pgcalc.render.characters import can_print

_PROGRESS_AFTER_SECONDS = 0.5


class ClosedPipe(Exception):
    """Raised in place of BrokenPipeError, which Typer and Rich would turn into exit status 1."""


def write(pieces: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except BrokenPipeError:
        raise ClosedPipe from None


class Recording(io.StringIO):
    """Stands in for a stream, and keeps what would have been written to it."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self.stream.encoding

    def isatty(self) -> bool:
        return self.stream.isatty()


def write_files_as_utf8() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="pgcalc")


def prints_unicode() -> bool:
    return can_print(sys.stdout.encoding)


def width() -> int:
    return max(24, shutil.get_terminal_size().columns)


def complain(message: str) -> None:
    lines = [printable(line) for line in f"pgcalc: {message}".splitlines()]
    if sys.stderr.isatty():
        lines = [textwrap.fill(line, width(), break_long_words=False, break_on_hyphens=False) for line in lines]
    write_error("\n".join(lines) + "\n")


def write_error(text: str) -> None:
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:  # the exit status must still tell
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Nobody is reading any more; keep Python from failing again as it flushes at exit."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar(doing: str, wanted: bool = True) -> Iterator[Callable[[int, int], None] | None]:
    """A function to report (done, total) to. The bar appears on a terminal, once the work has proved long."""
    if not wanted or not sys.stderr.isatty():
        yield None
        return
    began = time.monotonic()
    shown: list[Any] = []
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            if not shown and time.monotonic() - began > _PROGRESS_AFTER_SECONDS:
                from rich.console import Console
                from rich.progress import BarColumn, MofNCompleteColumn, Progress

                bar = Progress(
                    doing,
                    BarColumn(),
                    MofNCompleteColumn(),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                )
                shown.extend((stack.enter_context(bar), bar.add_task(doing, total=None)))
            if shown:
                shown[0].update(shown[1], completed=done, total=total or None)

        yield report

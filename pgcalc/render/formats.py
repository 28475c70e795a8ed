"""The document formats, by name. Each is imported only when it is asked for."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from pgcalc.render.blocks import Block, Style

# Lays something out in a given style.
Layout: TypeAlias = Callable[[Style], list[Block]]


class Writer(NamedTuple):
    style: Style
    write: Callable[[Iterable[Block]], Iterator[str]]
    opening: str = ""
    closing: str = ""

    def document(self, layout: Layout) -> str:
        return "".join([self.opening, *self.write(layout(self.style)), self.closing])


def writer(format: str, digits: int, fragment: bool = False, width: int = 80, unicode: bool = True) -> Writer:
    if format == "markdown":
        from pgcalc.render.markdown import markdown, markdown_style

        return Writer(markdown_style(digits), markdown)
    if format == "latex":
        from pgcalc.render.latex import ENDING, PREAMBLE, latex, latex_style

        return Writer(latex_style(digits), latex, *(() if fragment else (PREAMBLE, ENDING)))
    from pgcalc.render.terminal import Terminal, plain_text, terminal_style

    style, lines = terminal_style(digits, unicode, width), Terminal(width, unicode).lines
    return Writer(style, lambda blocks: (plain_text(line) + "\n" for line in lines(blocks)))

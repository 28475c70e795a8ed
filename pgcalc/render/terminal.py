"""Blocks as lines for a terminal. Long lines fold at spaces, so a number is never cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TypeAlias

from rich.cells import cell_len

from pgcalc.render.blocks import Block, Chain, Chains, Drawing, Facts, Grid, Heading, Paragraph, Style, Title
from pgcalc.render.characters import to_ascii
from pgcalc.working.notation import Notation

# Pieces of text, each with its Rich style.
Line: TypeAlias = list[tuple[str, str]]
_TONES = {"plain": "", "quiet": "dim", "good": "bold green", "partial": "yellow", "bad": "bold red"}
_LABEL_WIDTH = 8
_GAP = "   "
_OPERATORS = ("+", "-", "=", "≈", "~=", "·")


class _AsciiNotation(Notation):
    between_letters = "*"


def terminal_style(digits: int, unicode: bool = True) -> Style:
    n = Notation(digits) if unicode else _AsciiNotation(digits)
    return Style(n, n, n)


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def fold(text: str, width: int, prose: bool = False) -> list[str]:
    """Break at spaces, choosing the break that least disturbs the mathematics."""
    if cell_len(text) <= width:
        return [text]
    words = re.sub(r"(?<=\))/(?=[(\[])|(?<=\])/", "\0/", text).replace(" ", "\0 ").split("\0")
    depths = list(accumulate(sum(map(word.count, "([")) - sum(map(word.count, ")]")) for word in words))
    lines, start = [], 0
    while start < len(words):
        used = -words[start].startswith(" ")
        costs: dict[int, float] = {}
        for end in range(start, len(words)):
            used += cell_len(words[end])
            if costs and used > width:
                break
            last = end == len(words) - 1
            costs[end + 1] = (
                -100.0 if last else _break_cost(words[end], words[end + 1], depths[end], prose) - used / width
            )
            costs[end + 1] += 5 * (used < 0.3 * width)
        end = min(costs, key=costs.__getitem__)
        lines.append("".join(words[start:end]).lstrip())
        start = end
    return lines


def _break_cost(before: str, after: str, depth: int, prose: bool) -> float:
    if prose:
        return 0.2 * depth + 0.3 * (before.strip() in _OPERATORS or after.strip() in _OPERATORS)
    return 0.5 * depth + 0.4 * (before.strip() in _OPERATORS) - 0.35 * before.endswith(",")


class Terminal:
    def __init__(self, width: int, unicode: bool = True) -> None:
        self.width = width
        self.spelt = str if unicode else to_ascii

    def lines(self, blocks: Iterable[Block]) -> Iterator[Line]:
        previous: Block | None = None
        for block in blocks:
            runs_on = (
                isinstance(block, Paragraph)
                and isinstance(previous, Paragraph | Title)
                and (bool(block.label) or isinstance(previous, Title))
            )
            if previous is not None and not isinstance(previous, Heading) and not runs_on:
                yield []
            yield from self._block(block)
            previous = block

    def _block(self, block: Block) -> Iterator[Line]:
        match block:
            case Title() | Heading():
                style = "bold" if isinstance(block, Title) else "bold cyan"
                yield from ([(line, style)] for line in fold(self.spelt(block.text), self.width, prose=True))
            case Paragraph(label, text, tone):
                indent = max(_LABEL_WIDTH, len(label) + 2) if label else 0
                yield from _labelled(
                    label, indent, fold(self.spelt(text), self.width - indent, prose=True), _TONES[tone]
                )
            case Facts(label, facts, tone):
                texts = [self.spelt(fact.math + fact.text) for fact in facts]
                yield from _labelled(label, _LABEL_WIDTH, self._flow(texts, self.width - _LABEL_WIDTH), _TONES[tone])
            case Chains(chains):
                yield from self._chains([self._respelt(chain) for chain in chains])
            case Grid():
                yield from self._grid(block)
            case Drawing(lines):
                yield from ([(self.spelt(line), "")] for line in lines)

    def _flow(self, texts: list[str], width: int) -> list[str]:
        lines: list[str] = []
        room = 0
        for text in texts:
            if cell_len(text) + len(_GAP) <= room:
                lines[-1] += _GAP + text
                room -= cell_len(text) + len(_GAP)
            else:
                first, *rest = fold(text, width - 2) if cell_len(text) > width else [text]
                lines += [first, *("  " + line for line in rest)]
                room = 0 if rest else width - cell_len(first)
        return lines

    def _respelt(self, chain: Chain) -> Chain:
        links = [(self.spelt(f" {relation} ").strip(), self.spelt(text)) for relation, text in chain.links]
        links += [("=", chain.word)] * bool(chain.word)
        return Chain(chain.number, self.spelt(chain.label), links, self.spelt(chain.note), names=chain.names)

    def _chains(self, chains: list[Chain]) -> Iterator[Line]:
        digits = max(len(str(chain.number or "")) for chain in chains)
        margin = digits + 2 if digits else 0
        label_width = max(cell_len(chain.label) for chain in chains)
        beside = margin + label_width + 2 <= self.width * 0.3
        indent = margin + (label_width + 2 if label_width else 0) if beside else margin
        columns = _column_widths(chains, self.width - indent)
        for chain in chains:
            head = [
                (f"{chain.number or '':>{digits}}  " if digits else "", "dim"),
                (_pad(chain.label, indent - margin), "bold"),
            ]
            body = self._equations(chain, self.width - indent, columns)
            body += [[(line, "dim italic")] for line in fold(chain.note, self.width - indent, prose=True) if line]
            if not beside:
                yield head
            for place, line in enumerate(body):
                yield (head if beside and not place else [(" " * indent, "")]) + line

    def _equations(self, chain: Chain, width: int, columns: tuple[int, int] | None) -> list[Line]:
        *working, (relation, result) = chain.links
        if not working:
            return [[(line, "cyan")] for line in fold(result, width)]
        left, middle = _two_columns(chain)
        names = f"  ({', '.join(chain.names)})" * bool(chain.names)
        lead = f"{_pad(left, columns[0])} {_pad(middle, columns[1])}" if columns else f"{left} {middle}".rstrip()
        if not result.startswith("[[") and cell_len(f"{lead} {relation} {result}{names}") <= width:
            return [[(f"{lead} {relation} ", ""), (result, "cyan"), (names, "dim")]]
        # Otherwise a line for each link, with the relations under one another.
        first = working[0][1]
        hang = cell_len(first) + 1 if cell_len(first) <= width // 4 else 0
        lines: list[Line] = [] if hang else [[(line, "")] for line in fold(first, width)]
        for place, (relation, text) in enumerate(chain.links[1:], 2):
            last = place == len(chain.links)
            start = _pad(first if hang and place == 2 else "", hang) + relation + " "
            room = width - cell_len(start)
            pieces = (
                _matrix_rows(text, chain.names, room)
                if last and text.startswith("[[")
                else [(p, "") for p in fold(text, room)]
            )
            if last and names and not text.startswith("[["):
                fits = cell_len(pieces[-1][0] + names) <= room
                pieces = (
                    [*pieces[:-1], (pieces[-1][0], names)]
                    if fits
                    else pieces + [("", p) for p in fold(names.strip(), room)]
                )
            for row, (piece, remark) in enumerate(pieces):
                lines.append(
                    [(" " * cell_len(start) if row else start, ""), (piece, "cyan" if last else ""), (remark, "dim")]
                )
        return lines

    def _grid(self, grid: Grid) -> Iterator[Line]:
        """Columns that do not fit go under each row, by name."""
        columns = [self.spelt(column) for column in grid.columns]
        rows = [[self.spelt(cell) for cell in row] for row in grid.rows]
        widths = [max(map(cell_len, cells)) for cells in zip(columns, *rows, strict=True)]
        fitting = max(1, sum(sum(widths[: k + 1]) + 2 * k <= self.width for k in range(len(widths))))

        def across(cells: list[str]) -> str:
            return "  ".join(map(_pad, cells[:fitting], widths)).rstrip()

        yield [(across(columns), "bold")]
        for place, row in enumerate(rows):
            yield [(across(row), _TONES[grid.tones[place]].removeprefix("bold ") if grid.tones else "")]
            rest = [f"{column}: {cell}" for column, cell in zip(columns[fitting:], row[fitting:], strict=True) if cell]
            yield from ([("   " + line, "")] for line in self._flow(rest, self.width - 3))


def _labelled(label: str, indent: int, lines: list[str], style: str) -> Iterator[Line]:
    for place, line in enumerate(lines):
        yield [(_pad("" if place else label, indent), "bold"), (line, style)]


def _two_columns(chain: Chain) -> tuple[str, str]:
    """What comes before the result: the formula, and then the numbers put in."""
    texts = [f"{relation} {text}".strip() for relation, text in chain.links[:-1]]
    split = min(2, max(1, len(texts) - 1))
    return " ".join(texts[:split]), " ".join(texts[split:])


def _column_widths(chains: list[Chain], width: int) -> tuple[int, int] | None:
    """Widths that line up formulas, numbers and results, where there is room for that."""
    cells = [[*_two_columns(chain), chain.links[-1][1] + ", ".join(("", *chain.names, ""))] for chain in chains]
    left, middle, right = (max(map(cell_len, column)) for column in zip(*cells, strict=True))
    return (left + 1, middle + 1) if left + middle + right + 7 <= width and len(chains) > 1 and middle else None


def _matrix_rows(text: str, names: tuple[str, ...], width: int) -> list[tuple[str, str]]:
    rows = [row.split(", ") for row in text[2:-2].split("], [")]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    pieces = []
    for place, row in enumerate(rows):
        name = f"  {names[place]}" if names else ""
        ends = "[[" if not place else " [", "]]" if place == len(rows) - 1 else "],"
        line = ends[0] + ", ".join(cell.rjust(size) for cell, size in zip(row, widths, strict=True)) + ends[1]
        *folded, last = (
            [line]
            if cell_len(line + name) <= width
            else fold(ends[0] + ", ".join(row) + ends[1], width - cell_len(name))
        )
        pieces += [*((piece, "") for piece in folded), (last, name)]
    return pieces


def plain_text(line: Line) -> str:
    return "".join([text for text, _ in line]).rstrip()

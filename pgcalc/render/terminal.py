"""Blocks as lines for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeAlias

from pgcalc.render.blocks import Block, Chain, Chains, Drawing, Facts, Grid, Heading, Paragraph, Passage, Style, Title
from pgcalc.render.characters import to_ascii
from pgcalc.render.folding import MATRIX, cell_len, fold, stacked
from pgcalc.working.notation import Notation

# Pieces of text, each with its Rich style.
Line: TypeAlias = list[tuple[str, str]]
_TONES = {"plain": "", "quiet": "dim", "good": "bold green", "partial": "yellow", "bad": "bold red"}
_LABEL_WIDTH = 8
_GAP = "   "


class _AsciiNotation(Notation):
    between_letters = "*"


def terminal_style(digits: int, unicode: bool = True, width: int = 80) -> Style:
    n = Notation(digits) if unicode else _AsciiNotation(digits)
    return Style(n, n, n, width)


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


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
            case Passage(label):
                indent = len(label) + 2 if label else 0
                yield from _labelled(label, indent, fold(self.spelt(block.text), self.width - indent, prose=True), "")
            case Facts(label, facts, tone):
                texts = [self.spelt(fact.math + fact.text) for fact in facts]
                yield from _labelled(label, _LABEL_WIDTH, self._flow(texts, self.width - _LABEL_WIDTH), _TONES[tone])
            case Chains(chains):
                yield from self._chains(chains)
            case Grid(columns, rows, tones):
                from pgcalc.render.tables import table_lines

                styles = [_TONES[tone].removeprefix("bold ") for tone in tones] if tones else [""] * len(rows)
                cells = [list(map(self.spelt, row)) for row in (columns, *rows)]
                yield from table_lines(cells, ["bold", *styles], self.width)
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
                hang = "" if any(line.startswith(" ") for line in rest) else "  "  # a matrix's rows have their own
                lines += [first, *(hang + line for line in rest)]
                room = 0 if rest else width - cell_len(first)
        return lines

    def _respelt(self, chain: Chain) -> Chain:
        links = [(self.spelt(f" {relation} ").strip(), self.spelt(text)) for relation, text in chain.links]
        if chain.word:
            links.append(("=", chain.word))
        return Chain(chain.number, self.spelt(chain.label), links, self.spelt(chain.note), names=chain.names)

    def _chains(self, chains: list[Chain]) -> Iterator[Line]:
        chains = list(map(self._respelt, chains))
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
            body = _equations(chain, self.width - indent, columns)
            body += [[(line, "dim italic")] for line in fold(chain.note, self.width - indent, prose=True) if line]
            if not beside:
                yield head
            for place, line in enumerate(body):
                yield (head if beside and not place else [(" " * indent, "")]) + line


def _equations(chain: Chain, width: int, columns: tuple[int, int] | None) -> list[Line]:
    """On one line if they fit, and otherwise a line for each link, with the relations under one another."""
    (_, first), *links = chain.links
    if not links:
        return [[(line, "cyan")] for line in fold(first, width)]
    left, middle = _two_columns(chain)
    lead = f"{_pad(left, columns[0])} {_pad(middle, columns[1])}" if columns else f"{left} {middle}".rstrip()
    (relation, result), names = links[-1], f" {chain.order}".rstrip()
    if not MATRIX.fullmatch(result) and cell_len(f"{lead} {relation} {result}{names}") <= width:
        return [[(f"{lead} {relation} ", ""), (result, "cyan"), (names, "dim")]]
    hang = cell_len(first) + 1 if cell_len(first) <= width // 4 else 0
    lines: list[Line] = [] if hang else [[(line, "")] for line in fold(first, width)]
    for place, (relation, text) in enumerate(links, 1):
        start = _pad(first if hang and place == 1 else "", hang) + relation + " "
        room = width - cell_len(start)
        body = _result_lines(chain, room) if place == len(links) else [[(line, "")] for line in fold(text, room)]
        lines += [[(" " * cell_len(start) if row else start, ""), *line] for row, line in enumerate(body)]
    return lines


def _result_lines(chain: Chain, width: int) -> list[Line]:
    """A matrix has each row's name beside it, and a vector has its entries' names after it."""
    result = chain.links[-1][1]
    if MATRIX.fullmatch(result):
        names = [f"  {name}" for name in chain.names]
        room = width - max(map(cell_len, names), default=0)
        rows = zip_longest(stacked(result, room), names, fillvalue="")
        return [line for row, name in rows for line in _named(fold(row, room), name, width)]
    return _named(fold(result, width), f" {chain.order}".rstrip(), width)


def _named(texts: list[str], name: str, width: int) -> list[Line]:
    lines: list[Line] = [[(text, "cyan")] for text in texts]
    if name and cell_len(texts[-1] + name) > width:
        return lines + [[(text, "dim")] for text in fold(name.strip(), width)]
    return [*lines[:-1], [*lines[-1], (name, "dim")]]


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


def plain_text(line: Line) -> str:
    return "".join([text for text, _ in line]).rstrip()

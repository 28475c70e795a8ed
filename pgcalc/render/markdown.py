"""Blocks as Markdown that GitHub and Jupyter both render."""

import re
from collections.abc import Iterable, Iterator

from pgcalc.render.blocks import Block, Chain, Chains, Drawing, Facts, Grid, Heading, Paragraph, Passage, Style, Title
from pgcalc.render.tex_notation import TexNotation, aligned_rows
from pgcalc.working.notation import Notation

# Markdown would swallow one backslash of \\, so rows end with \cr.
_ROW_END = "\\cr"


def markdown_style(digits: int) -> Style:
    prose = Notation(digits)
    return Style(TexNotation(digits, _ROW_END), prose, prose)


def escaped(text: str) -> str:
    """Brackets go as entities, since Jupyter reads \\[ as the start of mathematics; likewise a bare $."""
    text = re.sub(r"([\\`*_|#~!])", r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"\](?=[(\[:])", "&#93;", text).replace("$", "<span>&#36;</span>")
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", text)


def _past_markdown(tex: str) -> str:
    """GitHub reads Markdown first. A space, which TeX ignores, keeps _ from being emphasis and ]( a link."""
    return tex.replace("_", "_ ").replace("](", "] (")


def _chain(chain: Chain) -> Iterator[str]:
    label, names = escaped(chain.caption), escaped(chain.order)
    if label:
        yield f"**{label}**{names}: {escaped(chain.word)}" if chain.word else f"**{label}**{names}"
    if not chain.word:
        rows = _past_markdown(f" {_ROW_END}\n".join(aligned_rows(chain)))
        yield f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"
    if chain.note:
        yield escaped(chain.note)


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case Title(text):
            yield f"## {escaped(text)}"
        case Heading(text):
            yield f"### {escaped(text)}"
        case Paragraph(label, text):
            yield f"**{label}:** {escaped(text)}" if label else escaped(text)
        case Passage(label):
            yield f"**{label}** {escaped(block.text)}" if label else escaped(block.text)
        case Facts(label, facts):
            yield f"**{label}:** " + "; ".join(escaped(fact.math + fact.text) for fact in facts)
        case Chains(chains):
            yield from (paragraph for chain in chains for paragraph in _chain(chain))
        case Grid(columns, rows):
            lines = [map(escaped, columns), ["---"] * len(columns), *(map(escaped, row) for row in rows)]
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Drawing(lines):
            yield "\n".join(f"    {line}" for line in lines)


def markdown(blocks: Iterable[Block]) -> Iterator[str]:
    for place, paragraph in enumerate(paragraph for block in blocks for paragraph in _paragraphs(block)):
        yield f"\n{paragraph}\n" if place else f"{paragraph}\n"

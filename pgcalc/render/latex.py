"""Blocks as LaTeX that pdflatex compiles with the standard packages."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pgcalc.render.blocks import (
    Block,
    Chain,
    Chains,
    Drawing,
    Fact,
    Facts,
    Grid,
    Heading,
    NewPage,
    Paragraph,
    Passage,
    Style,
    Title,
    share_width,
)
from pgcalc.render.characters import SPECIAL, in_latex, to_ascii
from pgcalc.render.tex_notation import BREAK, TexNotation, aligned_rows
from pgcalc.working.notation import Notation

PREAMBLE = r"""\documentclass[11pt,a4paper,fleqn]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,array,longtable}
\setlength{\mathindent}{1.5em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\allowdisplaybreaks
\begin{document}
\raggedright
\setlength{\abovedisplayskip}{0.3ex}\setlength{\belowdisplayskip}{0.6ex}
"""
ENDING = "\\end{document}\n"
_PAGE_LETTERS = 96
_ROWS_PER_ALIGNMENT = 200  # TeX holds a whole alignment in memory
_ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}",
    ">": "\\textgreater{}", "|": "\\textbar{}", '"': "\\texttt{\"}", "[": "{[}", "]": "{]}", "`": "{}`{}", "*": "{*}",
}  # fmt: skip
_TEXT_PARTS = re.compile(rf"((?:{SPECIAL})+)|(-(?=-))|((?<![\w-])-(?=[\d ]))|([^ -~]|[{re.escape(''.join(_ESCAPES))}])")


def latex_style(digits: int) -> Style:
    tex = TexNotation(digits, "\\\\")
    return Style(tex, tex, Notation(digits))


def _character(c: str) -> str:
    if c in _ESCAPES:
        return _ESCAPES[c]
    base = unicodedata.normalize("NFD", c)[0]
    if (ord(c) < 0x180 and base.isascii()) or c in "ßæÆøØłŁœŒðÐđĐþÞ§°£€‘’“”–—":
        return c
    return base if base.isascii() and base.isalpha() else f"{{[}}U+{ord(c):04X}{{]}}\\allowbreak{{}}"


@lru_cache(maxsize=4096)
def escaped(text: str) -> str:
    def spell(found: re.Match[str]) -> str:
        mathematics, dash, minus, character = found.groups()
        if mathematics:
            spelt = (in_latex(piece) for piece in re.findall(SPECIAL, mathematics))
            pieces = "".join("{}" + piece if piece[0] in "_^'" else piece for piece in spelt)
            return _inline(pieces.replace("\\sum", "\\Sigma"))
        return "-{}" if dash else "\\ensuremath{-}" if minus else _character(character)

    # A very long word may break anywhere, so that it stays on the page.
    words = re.sub(r"\S{30}(?=\S)", "\\g<0>\n", text).split("\n")
    return "\\allowbreak{}".join(_TEXT_PARTS.sub(spell, word) for word in words)


def _chain(chain: Chain) -> list[str]:
    label, names = escaped(chain.caption), escaped(chain.order)
    head = f"\\noindent\\textbf{{{label}}}{names}" if label else ""
    note = [f"{{\\small {escaped(chain.note)}}}"] if chain.note else []
    if chain.word:
        return [f"{head}: {escaped(chain.word)}", *note]
    rows = ["{}" + row if row[0] == "[" else row for row in aligned_rows(chain)]
    bodies = (" \\\\\n".join(rows[at : at + _ROWS_PER_ALIGNMENT]) for at in range(0, len(rows), _ROWS_PER_ALIGNMENT))
    alignments = "\n\n".join(f"\\begin{{align*}}\n{body}\n\\end{{align*}}" for body in bodies)
    return ["\n".join([head, alignments, *note]).lstrip()]


@lru_cache(maxsize=4096)
def _length(text: str) -> int:
    """In the widths of a digit."""
    return math.ceil(sum(10 if "U+" in _character(c) else 1.6 if c.isupper() or c in "≈-mw%&@" else 1 for c in text))


def _columns(shares: Iterable[str]) -> str:
    """A table's layout, from each column's share of the page."""
    return "{@{}" + "".join(f">{{\\raggedright\\arraybackslash}}p{{{share}\\linewidth}}" for share in shares) + "@{}}"


def _grid(grid: Grid) -> str:
    columns = list(zip(grid.columns, *grid.rows, strict=True))
    least = [
        1 + min(20, max(_length(word) for cell in cells for word in re.split("[ -](?=[a-z])| ", cell)))
        for cells in columns
    ]
    wanted = [1 + max(map(_length, cells)) for cells in columns]
    room = _PAGE_LETTERS - 2.5 * len(columns)
    if sum(least) > room:
        records = (zip(grid.columns, row, strict=True) for row in grid.rows)
        return "\n\n".join(escaped("; ".join(f"{name}: {cell}" for name, cell in record)) for record in records)
    layout = _columns(f"{width / _PAGE_LETTERS:.3f}" for width in share_width(least, wanted, room))
    head, *rows = (" & ".join(map(escaped, row)) + " \\\\" for row in [grid.columns, *grid.rows])
    return "\n".join(["{\\small\\begin{longtable}[l]" + layout, head + " \\hline\\endhead", *rows, "\\end{longtable}}"])


def _inline(tex: str) -> str:
    return "$" + tex.replace(BREAK, "\\allowbreak ") + "$" if tex else ""


def _fact(fact: Fact) -> str:
    return _inline(fact.math) + escaped(fact.text)


def _rows(chains: list[Chain]) -> str:
    layout = _columns(["0.15", "0.46", "0.34"])
    row_end = "\\\\\\noalign{\\vskip 2pt}"  # so that fractions do not touch
    formulas = (" ".join(f"{relation} {tex}" for relation, tex in chain.links).strip() for chain in chains)
    rows = (
        f"{escaped(chain.caption)} & {_inline(formula)} & \\footnotesize {escaped(chain.note)} {row_end}"
        for chain, formula in zip(chains, formulas, strict=True)
    )
    return "\n".join(["\\nopagebreak{\\small\\begin{tabular}" + layout, *rows, "\\end{tabular}}"])


def _passage(passage: Passage) -> str:
    text = "".join(map(_fact, passage.facts))
    if passage.label:
        text = f"\\medskip\\textbf{{{passage.label}}}\\quad {text}\\hfill\\mbox{{{escaped(passage.aside)}}}"
    if passage.room:
        line = "\\hspace*{\\fill}Answer: \\rule{7cm}{0.4pt}"
        slack = "\\vspace{0pt plus 2cm}"  # so that a page may end short, sooner than within a story
        return f"{text}\\par\\nopagebreak{slack}\\rule{{0pt}}{{{passage.room * 0.7:.1f}cm}}{line}"
    # A question stays with its givens and first part, unless it is longer than a page.
    return text + "\\nopagebreak" if passage.label else f"{{\\interlinepenalty=9999 {text}\\par}}\\penalty9999"


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case Title(text):
            yield f"\\subsection*{{{escaped(text)}}}"
        case Heading(text):
            yield f"\\subsubsection*{{{escaped(text)}}}"
        case Paragraph(label, text):
            yield f"\\textbf{{{label}:}} {escaped(text)}" if label else escaped(text)
        case Passage():
            yield _passage(block)
        case NewPage(head):
            yield f"\\clearpage\\setcounter{{page}}{{1}}\\pagestyle{{myheadings}}\\markright{{{escaped(head)}}}"
        case Facts(label, facts):
            yield f"\\textbf{{{label}:}} " + ";\\quad\n".join(map(_fact, facts)) + "\\nopagebreak"
        case Chains(chains, compact=True):
            yield _rows(chains)
        case Chains(chains):
            yield from (paragraph for chain in chains for paragraph in _chain(chain))
        case Grid():
            yield _grid(block)
        case Drawing(lines):
            body = "\n".join(to_ascii(line).encode("ascii", "replace").decode().replace("\\", "/") for line in lines)
            yield f"{{\\footnotesize\\begin{{verbatim}}\n{body}\n\\end{{verbatim}}}}"


def latex(blocks: Iterable[Block]) -> Iterator[str]:
    """The body alone. It needs amsmath, array and longtable."""
    for block in blocks:
        for paragraph in _paragraphs(block):
            if len(paragraph) > 10**5:  # TeX limits the length of an input line
                paragraph = re.sub(r"([^\n]{2000}) ", "\\1\n", paragraph)
            yield paragraph + "\n\n"

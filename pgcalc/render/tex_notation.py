"""Formulas and values spelt in TeX, for LaTeX documents and for Markdown's mathematics."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pgcalc.render.blocks import Chain
from pgcalc.render.characters import SPECIAL, in_latex
from pgcalc.working.notation import ATOM, BRACKETED, POWER, PRODUCT, QUOTIENT, SIGNED, SUM, Ink, Notation

# Marks a place where a long line may be broken. It is never inside a group that must stay on one line.
# Two together force a break in a line that is too long.
BREAK = "\u200b"
# Widths are rough, generous, and in points.
LINE_WIDTH = 440
_GROUP_WIDTH = 270
_MOST_ROWS, _MOST_COLUMNS = 24, 10

_SYMBOL_PARTS = re.compile(rf"_([A-Za-z]+|\w|∞)|\b(ln|max)\b|([A-Za-z]{{3,}})|{SPECIAL}|[|*]")
_SIGNS = {"|": "\\mid ", "*": "^{\\ast}"}
_MATRIX = re.compile(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}")
_FRACTION = re.compile(r"\\frac\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}")


def _symbol_part(found: re.Match[str]) -> str:
    below, operator, word = found.groups()
    if below:
        return f"_{{{tex_symbol(below)}}}"
    if operator or word:
        return f"\\{operator} " if operator else f"\\mathrm{{{word}}}"
    return _SIGNS.get(found[0]) or in_latex(found[0])


@lru_cache(maxsize=1024)
def tex_symbol(text: str) -> str:
    return _SYMBOL_PARTS.sub(_symbol_part, text)


@lru_cache(maxsize=2048)
def width(tex: str) -> int:
    def widest_row(found: re.Match[str]) -> str:
        columns = zip(*(row.split("&") for row in re.split(r"\\\\|\\cr", found[1])), strict=True)
        return "00".join(max(column, key=width) for column in columns) + "00"

    tex = _FRACTION.sub(lambda found: max(found.groups(), key=width), _MATRIX.sub(widest_row, tex))
    tex = re.sub(
        r"\\(?:right|mathrm|hat|tilde|bar)|[{}^_ \u200b]",
        "",
        re.sub(r"\\(?:sum|times|cdot|approx|ln|max|exp|sqrt)", "+", tex),
    )
    tex = re.sub(r"\\[A-Za-z]+", "0", tex)
    return 6 * len(tex) + 8 * len(re.findall(r"(?<=[\w)\]])[-+=]", tex)) - 2 * len(re.findall(r"[.()\[\]]", tex))


def _whole(tex: str) -> str:
    return tex.replace(BREAK, "")


class TexNotation(Notation):
    times = " \\cdot "
    between_letters = " "
    plus, minus, comma = f" {BREAK}+ ", f" {BREAK}- ", f", {BREAK}"

    def __init__(self, digits: int, row_end: str) -> None:
        super().__init__(digits)
        self.row_end = row_end

    def symbol(self, text: str) -> Ink:
        return tex_symbol(text), super().symbol(text)[1]

    def numeral(self, text: str) -> Ink:
        if "/" not in text and "e" not in text:
            return super().numeral(text)
        if fraction := re.fullmatch(r"(-?)(\d+)/(\d+)", text):
            return f"{fraction[1]}\\frac{{{fraction[2]}}}{{{fraction[3]}}}", SIGNED if fraction[1] else QUOTIENT
        return re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text), super().numeral(text)[1]

    def _fenced(self, opener: str, tex: str, closer: str) -> str:
        if ("\\frac" in tex or "\\begin" in tex) and width(tex) <= _GROUP_WIDTH:
            return f"\\left{opener}{_whole(tex)}\\right{closer}"
        return f"{opener}{tex}{closer}"

    def bracket(self, ink: Ink) -> str:
        return self._fenced("(", ink[0], ")")

    def vector(self, entries: Sequence[str]) -> Ink:
        return self._fenced("[", self.comma.join(entries), "]"), BRACKETED

    def matrix(self, rows: Sequence[Sequence[str]]) -> Ink:
        if len(rows) <= _MOST_ROWS and len(rows[0]) <= _MOST_COLUMNS:
            tex = "\\begin{bmatrix}" + f" {self.row_end} ".join(" & ".join(row) for row in rows) + "\\end{bmatrix}"
            if width(tex) <= _GROUP_WIDTH + 60:
                return _whole(tex), BRACKETED
        return "[" + f", {BREAK * 2}".join(self.vector(row)[0] for row in rows) + "]", BRACKETED

    def product(self, parts: Sequence[Ink]) -> Ink:
        if self.numbers and len(parts) > 2:
            return BREAK.join(self.tight(part, BRACKETED) for part in parts), PRODUCT
        return super().product(parts)

    def fraction(self, top: Ink, bottom: Ink) -> Ink:
        if max(width(top[0]), width(bottom[0])) > _GROUP_WIDTH:
            return f"{self.tight(top, PRODUCT)}{BREAK}/{self.tight(bottom, POWER)}", QUOTIENT
        return _whole(f"\\frac{{{top[0]}}}{{{bottom[0]}}}"), QUOTIENT

    def power(self, base: Ink, exponent: Ink) -> Ink:
        return _raised(self.tight(base, ATOM), _whole(exponent[0])), self.binding_when_raised(base)

    def transposed(self, ink: Ink) -> Ink:
        return _raised(self.tight(ink, ATOM), "\\top"), self.binding_when_raised(ink)

    def function(self, name: str, argument: Ink) -> Ink:
        if name == "sqrt":
            return f"\\sqrt{{{_whole(argument[0])}}}", POWER
        if name == "exp" and "\\frac" not in argument[0] and width(argument[0]) < 90:
            return f"e^{{{_whole(argument[0])}}}", POWER
        if name == "ln" and argument[1] == ATOM and not self.numbers:
            return f"\\ln {argument[0]}", PRODUCT
        command = f"\\mathrm{{{name}}}" if name in ("sigmoid", "relu", "abs", "step", "clip", "pinv") else f"\\{name}"
        return f"{command}{self.bracket((argument[0], SUM))}", ATOM


def _raised(base: str, exponent: str) -> str:
    """Braces keep a base that already has a power from getting a second one."""
    return (
        f"{{{base}}}^{{{exponent}}}"
        if re.search(r"\^\{[^{}]*\}$", base) and BREAK not in base
        else f"{base}^{{{exponent}}}"
    )


def aligned_rows(chain: Chain) -> list[str]:
    """A chain as the rows of an alignment: on one row if it fits, and otherwise broken to fit."""
    (_, left), *links = chain.links
    links = [(tex_symbol(relation), tex) for relation, tex in links]
    whole = " ".join([left, "&", *(f"{relation} {tex}" for relation, tex in links)])
    if width(whole) <= LINE_WIDTH - 30:
        return [_whole(whole).replace("& ", "&", 1)]
    rows = []
    if width(left) > 110:
        rows, left = ["&" + row for row in _broken(left, LINE_WIDTH - 30)], ""
    room = LINE_WIDTH - 40 - width(left)
    for relation, tex in links:
        first, *rest = _broken(tex, room)
        rows += [f"{_whole(left)} &{relation} {first}".strip(), *(f"&\\quad {{}}{row}" for row in rest)]
        left = ""
    return rows


def _broken(tex: str, room: int) -> list[str]:
    rows, used = [""], 0
    for piece in tex.split(BREAK):
        size = width("0" + piece) - 4
        if used and (used + size > room or not piece):
            rows.append("")
            used = 0
        rows[-1] += piece
        used += size
    return rows

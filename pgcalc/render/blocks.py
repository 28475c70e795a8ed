"""A document, laid out but not yet in any format. The terminal, Markdown and LaTeX each write these blocks."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from pgcalc.working.notation import Notation

Tone: TypeAlias = Literal["plain", "quiet", "good", "partial", "bad"]


class Style(NamedTuple):
    """How a format spells displayed formulas, formulas within a line, and numbers in sentences."""

    display: Notation
    inline: Notation
    prose: Notation
    width: int = 80  # in characters, for a drawing

    def in_decimals(self) -> "Style":
        return Style(self.display.in_decimals(), self.inline.in_decimals(), self.prose.in_decimals(), self.width)


class Title(NamedTuple):
    text: str


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    label: str
    text: str
    tone: Tone = "plain"


class Fact(NamedTuple):
    math: str
    text: str = ""


class Facts(NamedTuple):
    """Short statements that run on in a line, as the givens do."""

    label: str
    facts: list[Fact]
    tone: Tone = "plain"


class Passage(NamedTuple):
    """Sentences with mathematics in them. As a part of a question, it has its marks aside and lines to answer in."""

    label: str
    facts: list[Fact]
    aside: str = ""
    room: int = 0

    @property
    def text(self) -> str:
        return f"{''.join(fact.math + fact.text for fact in self.facts).strip()} {self.aside}".strip()


class NewPage(NamedTuple):
    """On paper, starts again from page 1, with a name at the head of each page."""

    head: str


@dataclass
class Chain:
    """left = … = … ≈ …, with a note. Each link is a relation and a formula; the first has no relation."""

    number: int | None
    label: str
    links: list[tuple[str, str]]
    note: str = ""
    word: str = ""  # a result that is a name
    names: tuple[str, ...] = ()  # of the result's entries or rows

    @property
    def caption(self) -> str:
        return f"{self.number}. {self.label}" if self.number else self.label

    @property
    def order(self) -> str:
        return f" ({', '.join(self.names)})" if self.names else ""


class Chains(NamedTuple):
    chains: list[Chain]
    compact: bool = False  # on paper, one row each


class Grid(NamedTuple):
    columns: list[str]
    rows: list[list[str]]
    tones: list[Tone] | None = None


def share_width(least: list[int], wanted: list[int], room: float) -> list[int]:
    """Narrow columns get all that they want, and wide ones share what is left. None gets under its least."""
    limit = min(max(wanted), int(room))
    while True:
        widths = [max(low, min(high, limit)) for low, high in zip(least, wanted, strict=True)]
        if sum(widths) <= room or limit <= 0:
            return widths
        limit -= 1


class Drawing(NamedTuple):
    """Lines of characters that must stay as they are."""

    lines: list[str]


Block: TypeAlias = Title | Heading | Paragraph | Facts | Passage | NewPage | Chains | Grid | Drawing

"""Lays out derivations."""

from typing import TYPE_CHECKING, Any

from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style, Title
from pgcalc.working.notation import Notation

if TYPE_CHECKING:
    from pgcalc.methods.theory.derivations import Derivation


def lay_out_derivation(derivation: "Derivation", style: Style) -> list[Block]:
    n = style.display
    left = n.spell(derivation.left.write).text
    chains = [
        Chain(number, line.move, [("", left), ("=", n.spell(line.term.write).text)], line.reason)
        for number, line in enumerate(derivation.lines, 1)
    ]
    return [Title(derivation.title), Paragraph("", derivation.setting, "quiet"), Chains(chains)]


def derivation_dict(topic: str, derivation: "Derivation") -> dict[str, Any]:
    n = Notation()
    lines = [
        {"label": line.move, "formula": n.spell(line.term.write).text, "reason": line.reason}
        for line in derivation.lines
    ]
    head = {
        "schema": SCHEMA,
        "command": "derive",
        "topic": topic,
        "title": derivation.title,
        "setting": derivation.setting,
    }
    return head | {"left": n.spell(derivation.left.write).text, "lines": lines}

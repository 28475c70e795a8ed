"""Lays out derivations."""

from typing import TYPE_CHECKING, Any

from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style, Title
from pgcalc.working.notation import Notation

if TYPE_CHECKING:
    from pgcalc.methods.theory.reasoning import Derivation, Line


def _sides(derivation: "Derivation", line: "Line", n: Notation) -> tuple[str, str]:
    return n.spell((line.left or derivation.left).write).text, n.spell(line.term.write).text


def lay_out_derivation(derivation: "Derivation", style: Style) -> list[Block]:
    chains = []
    for number, line in enumerate(derivation.lines, 1):
        left, right = _sides(derivation, line, style.display)
        chains.append(Chain(number, line.move, [("", left), (line.relation, right)], line.reason))
    return [Title(derivation.title), Paragraph("", derivation.setting, "quiet"), Chains(chains)]


def derivation_dict(topic: str, derivation: "Derivation") -> dict[str, Any]:
    n = Notation()
    lines = []
    for line in derivation.lines:
        left, right = _sides(derivation, line, n)
        lines.append(
            {"label": line.move, "left": left, "relation": line.relation, "formula": right, "reason": line.reason}
        )
    about = {"topic": topic, "title": derivation.title, "setting": derivation.setting}
    return {"schema": SCHEMA, "command": "derive", **about, "left": n.spell(derivation.left.write).text, "lines": lines}

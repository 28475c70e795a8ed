"""Lays out derivations and practice questions."""

import re
from typing import TYPE_CHECKING, Any

from pgcalc.errors import listed
from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style, Title
from pgcalc.render.working_layout import given_facts
from pgcalc.working.notation import Notation
from pgcalc.working.steps import Step, Working, say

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


def asked_for(step: Step) -> str:
    """A step as a question names it: "mean μ", or "deviation" for one that goes by its formula."""
    label = step.label if step.label[:2].isupper() else step.label[0].lower() + step.label[1:]
    return f"{label} {step.symbol}" if step.symbol and not step.kind.endswith("_new") else label


def lay_out_question(working: Working, text: str, asks: list[Step], style: Style) -> list[Block]:
    wanted = listed((f"the {asked_for(step)}" for step in asks), most=100)
    blocks: list[Block] = [Title(working.givens.get("title", "Question"))]
    blocks += [Paragraph("", text or " · ".join(working.heading)), given_facts(working, style)]
    blocks += [Paragraph("Rules", re.sub(r" \(--[^()]*\)", "", say(rule, style.prose))) for rule in working.rules]
    return [*blocks, Paragraph("Find", f"{wanted[0].upper()}{wanted[1:]}. Give 4 decimal places, or the exact value.")]

"""Lays out the revision sheet."""

from typing import Any

from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Chain, Chains, Fact, Facts, Heading, NewPage, Paragraph, Style, Title
from pgcalc.revision.sheet import Formula, Sheet, Topic
from pgcalc.working.notation import Notation

_PARTS = {True: "Policy gradients: the course's formulas", False: "Policy gradients: beyond the course"}


def _chain(formula: Formula, n: Notation, number: int | None = None) -> Chain:
    right = n.spell(formula.term.write).text
    links = [("", n.symbol(formula.symbol)[0]), ("=", right)] if formula.symbol else [("", right)]
    return Chain(number, formula.label, links, formula.note)


def _meanings(symbols: dict[str, str], style: Style) -> list[Block]:
    facts = [Fact(style.inline.symbol(symbol)[0], f": {meaning}") for symbol, meaning in symbols.items()]
    return [Facts("Symbols", facts, "quiet")] if facts else []


def _topic_blocks(topic: Topic, style: Style) -> list[Block]:
    n = style.display
    blocks: list[Block] = [Heading(topic.title), *_meanings(topic.symbols, style)]
    if topic.formulas:
        blocks.append(Chains([_chain(formula, n) for formula in topic.formulas], compact=True))
    if topic.steps:
        steps = [_chain(formula, n, number) for number, formula in enumerate(topic.steps, 1)]
        blocks += [Paragraph("", topic.loop), Chains(steps, compact=True)]
    return blocks


def lay_out_formulas(sheet: Sheet, style: Style) -> list[Block]:
    part = sheet.topics[0].in_course
    blocks: list[Block] = [Title(_PARTS[part]), *_meanings(sheet.symbols, style)]
    for topic in sheet.topics:
        if topic.in_course != part:
            part = topic.in_course
            blocks += [NewPage("Beyond the course"), Title(_PARTS[part])]
        blocks += _topic_blocks(topic, style)
    return blocks


def formulas_dict(sheet: Sheet) -> dict[str, Any]:
    def entry(formula: Formula) -> dict[str, str]:
        text = " = ".join(side for _, side in _chain(formula, Notation()).links)
        return {"id": formula.kind, "label": formula.label, "formula": text, "note": formula.note}

    topics = [
        {
            "topic": topic.name,
            "title": topic.title,
            "course": topic.in_course,
            "symbols": dict(topic.symbols),
            "formulas": list(map(entry, topic.formulas)),
            "loop": topic.loop,
            "steps": list(map(entry, topic.steps)),
        }
        for topic in sheet.topics
    ]
    return {"schema": SCHEMA, "command": "formulas", "symbols": dict(sheet.symbols), "topics": topics}

"""Lays out a marked sheet: the student's own lines with a mark beside each, and then what went wrong."""

from typing import Any

from pgcalc.errors import listed
from pgcalc.problem.text import one_line
from pgcalc.render.blocks import Block, Chains, Grid, Heading, Paragraph, Style, Tone
from pgcalc.render.marks_layout import TONES, marks_entry
from pgcalc.render.working_layout import chain, given_facts, notes, title
from pgcalc.sheets.examiner import ARITHMETIC_ONLY
from pgcalc.sheets.sheet import MarkedSheet
from pgcalc.working.steps import Working

_TONES: dict[str, Tone] = TONES | {"skipped": "partial", "": "quiet"}


def lay_out_sheet(working: Working, sheet: MarkedSheet, style: Style) -> list[Block]:
    verdicts = {number: line.verdict for number, line in sheet.lines.items()}
    rows = [[str(at), verdicts.get(at, ""), one_line(text)] for at, text in enumerate(sheet.typed, 1) if one_line(text)]
    blocks: list[Block] = [
        *title(working),
        given_facts(working, style, brief=len(working.steps) > 200),
        Grid(["Line", "Verdict", "Your working"], rows, [_TONES[verdict] for _, verdict, _ in rows]),
    ]
    if sheet.convention:
        said = f"Your result is what {sheet.convention} gives. If your course works that way, check again with it."
        blocks.append(Paragraph("Note", said, "partial"))
    for place, line in enumerate(sheet.with_verdict("wrong")):
        blocks += [Heading(f"{'Another' if place else 'The first'} wrong line is line {line.number}")]
        blocks += [Paragraph("", line.hint, "bad")]
        if line.mark and not line.mark.passes and line.mark.answer.step.kind not in ("given", "part"):
            blocks.append(Chains([chain(line.mark.answer.step, style, brief=True)]))
    blocks += [
        Paragraph("Note", f"Line {line.number}: {line.hint}", "partial") for line in sheet.with_verdict("skipped")
    ]
    blocks += [
        Paragraph("Note", f"Line {line.number}: {line.hint}")
        for line in sheet.lines.values()
        if line.hint == ARITHMETIC_ONLY and line.verdict == "correct"
    ]
    remarks = [*_doubts(sheet), *sheet.marks.notes, *(notes(working, style.prose) if working.unused else ())]
    return [*blocks, *(Paragraph("Note", text) for text in remarks), _outcome(sheet)]


def _doubts(sheet: MarkedSheet) -> list[str]:
    lines = [str(line.number) for line in sheet.lines.values() if line.mark and line.mark.doubtful]
    return [f"A slip could give the same digits on {_numbered(lines)}. More places would settle it."] if lines else []


def _numbered(lines: list[str]) -> str:
    return f"{'lines' if len(lines) > 1 else 'line'} {listed(lines)}"


def _outcome(sheet: MarkedSheet) -> Paragraph:
    marks, skipped = sheet.marks, [str(line.number) for line in sheet.with_verdict("skipped")]
    followed = ", counting follow-through" if sheet.with_verdict("follow-through") else ""
    checked = len(sheet.lines) - len(skipped)
    said = [f"{checked - len(sheet.with_verdict('wrong'))} of {checked} checked lines{followed}."]
    if wrong := sheet.with_verdict("wrong"):
        said.append(f"Start again from line {wrong[0].number}.")
    elif sheet.passed:
        said.append("No error was found." if skipped or marks.notes else "Every line of working passes.")
    if skipped:
        said.append(f"{_numbered(skipped).capitalize()} could not be checked.")
    return Paragraph("Marks", " ".join(said), "bad" if not sheet.passed else "partial" if skipped else "good")


def sheet_entry(sheet: MarkedSheet) -> dict[str, Any]:
    lines = [
        {
            "line": line.number,
            "verdict": line.verdict,
            "step": line.mark.answer.name if line.mark else None,
            "slips": list(line.mark.slips) if line.mark and line.verdict == "wrong" else [],
            "doubtful": bool(line.mark and line.mark.doubtful),
            "hint": line.hint,
        }
        for line in sheet.lines.values()
    ]
    return marks_entry(sheet.marks) | {
        "passed": sheet.passed,
        "lines": lines,
        "first_wrong_line": sheet.first_wrong_line,
    }

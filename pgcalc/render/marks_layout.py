"""Lays out marks: one student's, led by the first wrong step."""

from typing import Any

from pgcalc.marking.marker import Mark, Marks
from pgcalc.render.blocks import Block, Chains, Grid, Heading, Paragraph, Style, Tone
from pgcalc.render.working_layout import chain, given_facts, notes, title
from pgcalc.working.steps import Working

TONES: dict[str, Tone] = {"correct": "good", "rounding": "good", "follow-through": "partial", "wrong": "bad"}
_LISTED_IN_FULL = 40


def _explanation(mark: Mark, style: Style) -> list[Block]:
    """Their value, the right one, the reason, and the right working."""
    right = mark.answer.right(style.prose)
    return [
        Paragraph("", f"Your {mark.answer.name} is {mark.answer.text}, not {right}.", "bad"),
        *(Paragraph("Why", reason) for reason in mark.reasons),
        Chains([chain(mark.answer.step, style, brief=True)]),
    ]


def lay_out_marks(working: Working, marks: Marks, style: Style) -> list[Block]:
    blocks: list[Block] = [*title(working), given_facts(working, style, brief=len(working.steps) > 200)]
    # A column's later rows have no reasons.
    wrong = [mark for mark in marks.marks if mark.verdict == "wrong" and mark.reasons]
    for place, mark in enumerate(wrong):
        blocks += [Heading("A separate error" if place else "The first wrong step"), *_explanation(mark, style)]
    is_long = len(marks.marks) > _LISTED_IN_FULL
    if len(wrong) == 1 and not is_long:
        later = marks.marks[marks.marks.index(wrong[0]) + 1 :]
        if any(mark.verdict == "follow-through" for mark in later):
            blocks.append(Paragraph("", f"Everything after that follows correctly from your {wrong[0].answer.text}."))
    shown = [mark for mark in marks.marks if not mark.passes][:10] if is_long else marks.marks
    rows = [[mark.answer.name, mark.verdict, mark.answer.text, mark.answer.right(style.prose)] for mark in shown]
    if rows:
        blocks.append(Grid(["Step", "Verdict", "Yours", "Right"], rows, [TONES[mark.verdict] for mark in shown]))
    blocks += [Paragraph("Note", f"{mark.answer.name}: {mark.hint}") for mark in shown if mark.passes and mark.hint]
    if is_long and shown:
        failing = sum(not mark.passes for mark in marks.marks)
        blocks.append(
            Paragraph("Note", f"Of the {failing:,} that do not pass, {len(shown)} are shown. --json has all.")
        )
    about_givens = notes(working, style.prose) if working.unused else []
    blocks += [Paragraph("Note", text) for text in marks.notes + about_givens]
    return [*blocks, _outcome(marks)]


def _outcome(marks: Marks) -> Paragraph:
    score = f"{marks.score} of {len(marks.marks)}"
    if marks.passed:
        return Paragraph("Marks", f"{score}. Every answer passes.", "good")
    followed = any(mark.verdict == "follow-through" for mark in marks.marks)
    return Paragraph("Marks", f"{score}, counting follow-through." if followed else f"{score}.", "bad")


def marks_entry(marks: Marks) -> dict[str, Any]:
    entries = {
        mark.answer.name: {
            "answer": mark.answer.text,
            "verdict": mark.verdict,
            "slips": list(mark.slips),
            "doubtful": mark.doubtful,
            "hint": mark.hint,
        }
        for mark in marks.marks
    }
    return {"passed": marks.passed, "score": marks.score, "marks": entries}

"""Lays out a marked quiz: the report, the gradebook's rows, JSON, and each student's feedback."""

import re
from collections import Counter
from fractions import Fraction
from typing import Any

from pgcalc.problem.files import SCHEMA
from pgcalc.quiz.files import Quiz
from pgcalc.quiz.numbers import filled
from pgcalc.quiz.posing import Posed
from pgcalc.quiz.scripts import MarkedQuiz, PartMark, Script
from pgcalc.quiz.stories import plain_story
from pgcalc.render.blocks import Block, Grid, Heading, Paragraph, Style, Title
from pgcalc.render.paper_layout import lay_out_setting, prompt, working_to
from pgcalc.render.wording import for_a_student
from pgcalc.working.steps import Step


def _number(marks: Fraction) -> int | float:
    return int(marks) if marks.denominator == 1 else round(float(marks), 4)


def _cell(marks: Fraction | None) -> str:
    return "" if marks is None else str(_number(marks))


def who(script: Script) -> str:
    """By the roster's name, where the export has only an address or a number."""
    name = script.roster_name if "@" in script.name or script.name == script.id else ""
    name = name if name not in ("", script.id) else script.name
    others = [each for each in script.person.identifiers.values() if each not in name]
    # The longest is the least likely to be a quiz system's own number.
    id = script.id or max(others, key=len, default=name)
    return name if id == name else f"{name} ({id})"


def comment(mark: PartMark) -> str:
    """What to tell the student about one part."""
    if mark.overridden:
        return f"Marked by your teacher. {mark.hint}".strip()
    hint = for_a_student(mark.hint)
    return {
        "correct": "Correct.",
        "rounding": "Correct, allowing for rounding.",
        "follow-through": f"{hint} The answer is {mark.right}.",
        "wrong": f"You gave {mark.answer}, and the answer is {mark.right}. {hint}".strip(),
        "unanswered": "Not answered.",
        "unreadable": "Your answer could not be read. Ask your teacher to look at it.",
        "unmarked": "Not marked.",
    }[mark.verdict]


def feedback(script: Script) -> str:
    said = [f"{label}: {comment(mark)}" for label, mark in script.marks.items() if mark.overridden or not mark.passes]
    return "Every answer is correct." if script.passed and not said else " ".join(said)


def script_entry(quiz: Quiz, script: Script) -> dict[str, Any]:
    marks = {}
    for part in quiz.parts if script.marks else ():
        mark = script.marks[part.label]
        marks[part.label] = {
            "answer": mark.answer,
            "verdict": mark.verdict,
            "score": _number(mark.score),
            "out_of": _number(part.marks),
            "slips": list(mark.slips),
            "hint": mark.hint,
        } | {flag: True for flag in ("doubtful", "overridden") if getattr(mark, flag)}
    return {
        "schema": SCHEMA,
        "student": script.name,
        "row": script.person.row,
        "identifiers": script.person.identifiers,
        "variant": script.id or None,
        "passed": script.passed,
        "score": None if script.score is None else _number(script.score),
        "out_of": _number(quiz.total),
        "marks": marks,
        "feedback": feedback(script),
        "review": script.review,
    }


def _scores(script: Script, labels: list[str]) -> list[str]:
    marks = (script.marks.get(label, PartMark("unmarked")) for label in labels)
    return ["" if mark.verdict == "unmarked" and not mark.overridden else _cell(mark.score) for mark in marks]


def gradebook_rows(marked: MarkedQuiz) -> list[list[str]]:
    labels = [part.label for part in marked.quiz.parts]
    rows = [[*marked.scripts[0].person.identifiers, "score", "out_of", *labels, "feedback", "review", "variant"]]
    for script in marked.scripts:
        totals, said = (_cell(script.score), _cell(marked.quiz.total)), (feedback(script), " ".join(script.review))
        rows.append([*script.person.identifiers.values(), *totals, *_scores(script, labels), *said, script.id])
    return rows


def to_review(marked: MarkedQuiz) -> list[str]:
    return [f"{who(script)}, row {script.person.row}: {text}" for script in marked.scripts for text in script.review]


def lay_out_report(marked: MarkedQuiz) -> list[Block]:
    quiz, labels = marked.quiz, [part.label for part in marked.quiz.parts]
    scored = [script for script in marked.scripts if script.marks]
    parts = []
    for part in quiz.parts:
        marks = [script.marks[part.label] for script in scored]
        mean = sum(mark.score for mark in marks) / max(1, len(marks))
        slips = Counter(mark.slips[0] for mark in marks if mark.slips).most_common(2)
        commonest = ", ".join(f"{slip} ({count})" for slip, count in slips)
        column = marked.columns.get(part.label, "")
        parts.append([part.label, column, f"{float(mean):.2f}/{_cell(part.marks)}", commonest])
    students = [[who(script), _cell(script.score) or "none", *_scores(script, labels)] for script in marked.scripts]
    mean = sum(script.score or 0 for script in scored) / max(1, len(scored))
    blocks: list[Block] = [
        Title(plain_story(quiz.title)),
        Heading("Students"),
        Grid(["Student", "Score", *labels], students),
        Heading("Parts"),
        Grid(["Part", "Column", "Mean", "Commonest slips"], parts),
    ]
    blocks += [Paragraph("Note", text, "partial") for text in marked.notes]
    blocks += [Paragraph("Review", text, "partial") for text in to_review(marked)]
    summary = f"{len(scored):,} marked. The mean is {float(mean):.2f} of {_cell(quiz.total)}."
    return [*blocks, Paragraph("Class", summary)]


def lay_out_feedback(quiz: Quiz, script: Script, paper: list[Posed], style: Style) -> list[Block]:
    """Each question as the student had it, their answers, and the working wherever they lost marks."""
    blocks: list[Block] = [
        Title(plain_story(filled(quiz.title, script.numbers or {}))),
        Paragraph("Student", who(script)),
        Paragraph("Score", f"{_cell(script.score)} of {_cell(quiz.total)}"),
    ]
    for posed in paper:
        blocks += lay_out_setting(posed, style)
        shown: set[Step] = set()
        for part, target in posed.asked:
            mark = script.marks[part.label]
            blocks.append(prompt(part, target, style)._replace(aside=f"[{_cell(mark.score)} of {_cell(part.marks)}]"))
            if mark.answer:
                blocks.append(Paragraph("You wrote", mark.answer))
            blocks.append(Paragraph("", comment(mark)))
            if mark.passes:
                shown.update(posed.leading_to(target.step))
            elif mark.verdict != "unmarked":
                blocks.append(working_to(posed, target, shown, style))
    return blocks


def feedback_names(scripts: list[Script]) -> list[str]:
    """A file name for each, safe on any system, and distinct even where letter case is ignored."""
    stems = ["-".join(re.findall(r"\w+", who(script)))[:50] for script in scripts]
    counts = Counter(map(str.casefold, stems))
    return [
        f"feedback-{stem}{f'.row-{script.person.row}' if counts[stem.casefold()] > 1 else ''}.md"
        for stem, script in zip(stems, scripts, strict=True)
    ]

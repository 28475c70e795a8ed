"""Lays out marks: one student's, led by the first wrong step, or a whole class's."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pgcalc.marking.classes import MarkedClass, Student
from pgcalc.marking.marker import Mark, Marks
from pgcalc.marking.rules import VERDICTS
from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Chains, Grid, Heading, Paragraph, Style, Tone
from pgcalc.render.working_layout import chain, given_facts, notes, title
from pgcalc.working.steps import Working

TONES: dict[str, Tone] = {"correct": "good", "rounding": "good", "follow-through": "partial", "wrong": "bad"}


def explanation(mark: Mark, style: Style) -> list[Block]:
    """Their value, the right one, the reason, and the right working."""
    right = mark.answer.right(style.prose)
    return [
        Paragraph("", f"Your {mark.answer.name} is {mark.answer.text}, not {right}.", "bad"),
        *(Paragraph("Why", reason) for reason in mark.reasons),
        Chains([chain(mark.answer.step, style, brief=True)]),
    ]


def lay_out_marks(working: Working, marks: Marks, style: Style) -> list[Block]:
    blocks: list[Block] = [*title(working), given_facts(working, style, brief=len(working.steps) > 200)]
    wrong = [mark for mark in marks.marks if mark.verdict == "wrong"]
    for place, mark in enumerate(wrong):
        blocks += [Heading("A separate error" if place else "The first wrong step"), *explanation(mark, style)]
    if len(wrong) == 1:
        later = marks.marks[marks.marks.index(wrong[0]) + 1 :]
        if any(mark.verdict == "follow-through" for mark in later):
            blocks.append(Paragraph("", f"Everything after that follows correctly from your {wrong[0].answer.text}."))
    rows = [[mark.answer.name, mark.verdict, mark.answer.text, mark.answer.right(style.prose)] for mark in marks.marks]
    blocks.append(Grid(["Step", "Verdict", "Yours", "Right"], rows, [TONES[mark.verdict] for mark in marks.marks]))
    blocks += [
        Paragraph("Note", f"{mark.answer.name}: {mark.hint}") for mark in marks.marks if mark.verdict == "rounding"
    ]
    blocks += [Paragraph("Note", text) for text in marks.notes + notes(working, style.prose) * bool(working.unused)]
    followed = ", counting follow-through" * any(mark.verdict == "follow-through" for mark in marks.marks)
    outcome = " Every answer passes." * marks.passed
    blocks.append(
        Paragraph(
            "Score", f"{marks.score} of {len(marks.marks)}{followed}.{outcome}", "good" if marks.passed else "bad"
        )
    )
    return blocks


def marks_entry(marks: Marks) -> dict[str, Any]:
    entries = {
        mark.answer.name: {
            "answer": mark.answer.text,
            "verdict": mark.verdict,
            "slips": list(mark.slips),
            "hint": mark.hint,
        }
        for mark in marks.marks
    }
    return {"passed": marks.passed, "score": marks.score, "marks": entries}


def student_entry(student: Student, marked: MarkedClass) -> dict[str, Any]:
    entry = {"schema": SCHEMA, "student": student.name, "row": student.row} | marks_entry(student.marks)
    unanswered = [name for name in marked.columns if student.verdict(name) == "unanswered"]
    return entry | {
        "passed": student.passed,
        "out_of": len(marked.columns),
        "unanswered": unanswered,
        "unreadable": student.unreadable,
    }


def lay_out_class(working: Working, marked: MarkedClass, style: Style) -> list[Block]:
    students, out_of = marked.students, len(marked.columns)
    rows = []
    for student in students:
        first = next((mark for mark in student.marks.marks if mark.verdict == "wrong"), None)
        rows.append(
            [
                student.name,
                f"{student.marks.score}/{out_of}",
                first.answer.name if first else "",
                ", ".join(student.slips),
            ]
        )
    tones: list[Tone] = [
        "good" if student.marks.score == out_of and student.passed else "plain" for student in students
    ]
    blocks: list[Block] = [
        *title(working),
        Heading("Students"),
        Grid(["Student", "Score", "First wrong step", "Slips"], rows, tones),
    ]
    counts = {name: Counter(student.verdict(name) for student in students) for name in marked.columns}
    outcomes = [*VERDICTS, *(extra for extra in ("unanswered", "unreadable") if any(c[extra] for c in counts.values()))]
    step_rows = [[name, *(str(count[outcome]) for outcome in outcomes)] for name, count in counts.items()]
    blocks += [Heading("Steps"), Grid(["Step", *outcomes], step_rows)]
    if slips := Counter(slip for student in students for slip in student.slips):
        blocks += [
            Heading("Commonest slips"),
            Grid(["Slip", "Students"], [[slip, str(n)] for slip, n in slips.most_common()]),
        ]
    blocks += [Paragraph("Note", text, "partial") for text in marked.warnings()]
    mean = sum(student.marks.score for student in students) / len(students)
    return [
        *blocks,
        Paragraph(
            "Class", f"{len(students):,} marked. The mean score is {mean:.2f} of {out_of}, counting follow-through."
        ),
    ]


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + cell if cell.lstrip()[:1] in tuple("=+-@") else cell


def class_csv(marked: MarkedClass) -> Iterator[str]:
    buffer = io.StringIO()
    table = csv.writer(buffer, lineterminator="\n")
    table.writerow(map(_as_text, ["student", "score", "out_of", *marked.columns, "slips"]))
    for student in marked.students:
        verdicts = [student.verdict(name) for name in marked.columns]
        table.writerow(
            [_as_text(student.name), student.marks.score, len(marked.columns), *verdicts, " ".join(student.slips)]
        )
    yield buffer.getvalue()

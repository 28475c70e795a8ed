"""Lays out a class's marks for one problem."""

from collections import Counter
from typing import Any

from pgcalc.marking.classes import MarkedClass, Student
from pgcalc.marking.rules import VERDICTS
from pgcalc.problem.files import SCHEMA
from pgcalc.render.blocks import Block, Grid, Heading, Paragraph, Style, Tone
from pgcalc.render.marks_layout import marks_entry
from pgcalc.render.working_layout import title
from pgcalc.working.steps import Working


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
    rows, tones = [], list[Tone]()
    for student in students:
        first = next((mark for mark in student.marks.marks if mark.verdict == "wrong"), None)
        score = f"{student.marks.score}/{out_of}"
        rows.append([student.name, score, first.answer.name if first else "", ", ".join(student.slips)])
        tones.append("good" if student.marks.score == out_of and student.passed else "plain")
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
        commonest = [[slip, str(count)] for slip, count in slips.most_common()]
        blocks += [Heading("Commonest slips"), Grid(["Slip", "Students"], commonest)]
    blocks += [Paragraph("Note", text, "partial") for text in marked.warnings()]
    mean = sum(student.marks.score for student in students) / len(students)
    summary = f"{len(students):,} marked. The mean score is {mean:.2f} of {out_of}, counting follow-through."
    return [*blocks, Paragraph("Class", summary)]


def class_rows(marked: MarkedClass) -> list[list[object]]:
    rows: list[list[object]] = [["student", "score", "out_of", *marked.columns, "slips"]]
    for student in marked.students:
        verdicts = map(student.verdict, marked.columns)
        rows.append([student.name, student.marks.score, len(marked.columns), *verdicts, " ".join(student.slips)])
    return rows

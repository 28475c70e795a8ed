"""`check`: one answer sheet, a class, or a quiz."""

import sys
from pathlib import Path

from pgcalc import api, limits
from pgcalc.cli import streams
from pgcalc.cli.exits import WRONG_ANSWER
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about
from pgcalc.marking.classes import MarkedClass, mark_class
from pgcalc.marking.dumps import dumped
from pgcalc.marking.register import find_header, read_register
from pgcalc.marking.spreadsheets import csv_text, is_workbook
from pgcalc.problem.files import decoded, file_label, is_quiz, load_document, problem_in, read_bytes
from pgcalc.problem.problem import overridden, read_problem
from pgcalc.render.class_layout import class_rows, lay_out_class, student_entry
from pgcalc.results import FORMATS, Report, Solution

_END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"


def _files(request: Request) -> tuple[str | None, str]:
    """The problem's file, if flags do not give all of it, and the answers' file."""
    first, second = request.options["problem"], request.options["answers"]
    if first == second == "-":
        raise InputError("the problem and the answers cannot both come from the pipe. Put one in a file.")
    if not (second or (first and request.givens)):
        raise InputError("give the problem, as a file or as flags, and the answers: pgcalc check q.toml working.txt.")
    return (first, second) if second else (None, first)


def check(request: Request) -> int:
    options, printer = request.options, Printer(request.options, (*FORMATS, "csv"))
    (source, path), standard = _files(request), {name: options.get(name) for name in ("places", "tolerance")}
    subject = file_label(source) if source else "the problem"
    with about(subject):
        document = load_document(source) if source else {}
    if is_quiz(document):
        from pgcalc.cli.quizzing import check_quiz

        return check_quiz(document, request, printer)
    if stray := [name for name in ("variants", "overrides", "feedback") if name in options]:
        raise InputError(f"--{stray[0]} is for a quiz, whose file has a [[question]] for each question.")
    flags = read_problem(request.givens)
    with about(subject):
        solution = api.solution_to(None, overridden(problem_in(document), flags))
    marker = solution.marker(**standard)
    if path == "-" and sys.stdin and sys.stdin.isatty():
        streams.complain(f"type or paste your working, then press {_END_OF_INPUT} on a new line.")
    with about(file_label(path)):
        data = read_bytes(path, limits.CLASS_BYTES)
        is_class = is_workbook(data) or find_header(text := decoded(data, limits.CLASS_BYTES))
        is_spreadsheet = Path(path).suffix.casefold() in (".csv", ".tsv")
        if not is_class and (not is_spreadsheet or dumped(marker.names, text)):
            if printer.format == "csv":
                raise InputError('--format csv is for a class, whose header row has a "student" column.')
            return _show_report(solution.check(text, **standard), printer)
        with streams.progress_bar("Marking") as progress:
            marked = mark_class(marker, read_register(data), progress)
    return _show_class(solution, marked, printer)


def _show_report(report: Report, printer: Printer) -> int:
    printer.show(report)
    printer.close()
    return 0 if report.passed else WRONG_ANSWER


def _show_class(solution: Solution, marked: MarkedClass, printer: Printer) -> int:
    if printer.format == "json":
        printer.json(*(student_entry(student, marked) for student in marked.students))
    elif printer.format == "csv":
        streams.write([csv_text(class_rows(marked))])
    else:
        printer.blocks(lambda style: lay_out_class(solution.working, marked, style))
    if printer.format in ("json", "csv"):
        for warning in marked.warnings():
            streams.complain(warning)
    printer.close()
    return 0 if all(student.passed for student in marked.students) else WRONG_ANSWER

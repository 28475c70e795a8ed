"""The working commands, and `solve`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about
from pgcalc.problem import files
from pgcalc.problem.problem import overridden, read_problem
from pgcalc.render.working_layout import bare_results, notes
from pgcalc.working.notation import Notation

WRONG_ANSWER, BAD_INPUT = 1, 2


def _marked(solution: api.Solution, options: dict[str, Any]) -> api.Solution | api.Report:
    if "answer" not in options:
        if standard := [f"--{name}" for name in ("places", "tolerance") if name in options]:
            solution.working.notes.append(
                f"{standard[0]} is for marking, and has no effect without --answer. --digits sets the places shown."
            )
        return solution
    solution.marker(options.get("places"), options.get("tolerance"))
    with about("answer"):
        return solution.check(options["answer"], places=options.get("places"), tolerance=options.get("tolerance"))


def _show(output: api.Solution | api.Report, printer: Printer, options: dict[str, Any], one_line: bool = False) -> int:
    working = output.working
    if "paper" in options:
        from pgcalc.quiz.posing import as_a_question
        from pgcalc.render.paper_layout import lay_out_alone

        printer.blocks(partial(lay_out_alone, as_a_question(working)))
    elif "quiet" not in options:
        printer.show(output, one_line)
    else:
        verdicts = [mark["verdict"] for mark in output.marks.values()] if isinstance(output, api.Report) else None
        streams.write(f"{line}\n" for line in verdicts or bare_results(working, printer.digits))
        if "seed" in working.defaults:
            streams.complain(f"the seed was {working.givens['seed']}.")
        for note in notes(working, Notation(printer.digits), compared=False):
            streams.complain(note)
    return WRONG_ANSWER if isinstance(output, api.Report) and not output.passed else 0


def _picture(solution: api.Solution, printer: Printer, path: str) -> Callable[[], None]:
    """Saves the picture now, or returns what will draw it once the working is printed."""
    from pgcalc.render import charts
    from pgcalc.render.clip_chart import clip_chart
    from pgcalc.render.density_chart import density_chart

    draw = clip_chart if solution.working.command == "loss" else density_chart
    chart = draw(solution.working, Notation(printer.digits))
    if path != "-":
        charts.check_picture_path(path)
        charts.save(chart, path)
        return lambda: None
    if printer.format == "json":
        raise InputError("plot: with JSON, name a file for the picture, as --plot density.png.")
    return lambda: printer.blocks(lambda style: charts.drawn(chart, streams.width()))


def work(request: Request) -> int:
    options, printer = request.options, Printer(request.options)
    problem = read_problem(request.givens)
    if "from" in options:
        problem = overridden(files.load_problem(options["from"], carry_on=True), problem)
    with streams.progress_bar("Working") as progress:
        solution = api.work(request.command, problem, progress)
    output = _marked(solution, options)
    draw = _picture(solution, printer, options["plot"]) if "plot" in options else None
    status = _show(output, printer, options)
    if draw:
        draw()
    printer.close()
    return status


def solve(request: Request) -> int:
    """A bad problem is reported and the rest still run. JSON Lines are answered in kind by default."""
    options, printer, flags = request.options, Printer(request.options), read_problem(request.givens)
    if "paper" in options and (printer.format == "json" or "answer" in options):
        raise InputError("--paper prints questions to read, so it goes with neither JSON nor --answer.")
    paths, status, done = files.matching(options["files"]), 0, 0

    def answered(document: Any, line: int | None, progress: api.Progress | None) -> int:
        if files.is_quiz(document):
            from pgcalc.cli.quizzing import solve_quiz

            solve_quiz(document, request, printer)
            return 0
        solution = api.work(None, overridden(files.problem_in(document), flags), progress)
        return _show(_marked(solution, options), printer, options, bool(line or paths[1:]))

    def failed(error: InputError, path: str, line: int | None) -> int:
        if printer.format == "json" and line is not None:
            printer.json({"line": line, "error": str(error)} | ({"file": path} if len(paths) > 1 else {}))
        streams.complain(f"{files.file_label(path)}: {f'line {line}: ' if line else ''}{error}")
        return BAD_INPUT

    with streams.progress_bar("Solving", wanted=not sys.stdout.isatty()) as progress:
        for path in paths:
            try:
                before = done
                for line, text in files.problem_texts(path):
                    if (
                        line is not None
                        and not done
                        and not printer.chosen
                        and options.keys().isdisjoint(("quiet", "paper"))
                    ):
                        printer.format = "json"
                    done += 1
                    try:
                        status = max(status, answered(files.document_in(text, line), line, None if line else progress))
                    except InputError as error:
                        status = failed(error, path, line)
                    if progress and line:
                        progress(done, 0)
                if done == before:
                    raise InputError("it is empty.")
            except InputError as error:
                status = failed(error, path, None)
    printer.close()
    return status

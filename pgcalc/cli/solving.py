"""The working commands, and `solve`."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.exits import BAD_INPUT, WRONG_ANSWER
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about
from pgcalc.problem import files
from pgcalc.problem.problem import overridden, read_problem
from pgcalc.render.working_layout import bare_results, notes
from pgcalc.results import Report, Solution
from pgcalc.working.notation import Notation

_WORTH_SHARING, _AT_ONCE = 100, 20


def _marked(solution: Solution, options: dict[str, Any]) -> Solution | Report:
    standard = {name: options[name] for name in ("places", "tolerance") if name in options}
    if "answer" in options:
        solution.marker(**standard)  # so that a bad standard is not blamed on the answer
        with about("answer"):
            return solution.check(options["answer"], **standard)
    if standard:
        note = "is for marking, and has no effect without --answer. --digits sets the places shown."
        solution.working.notes.append(f"--{min(standard)} {note}")
    return solution


def _show(output: Solution | Report, printer: Printer, options: dict[str, Any], one_line: bool = False) -> int:
    working = output.working
    if "paper" in options:
        from pgcalc.quiz.posing import as_a_question
        from pgcalc.render.paper_layout import lay_out_alone

        printer.blocks(partial(lay_out_alone, as_a_question(working)))
    elif "quiet" not in options:
        printer.show(output, one_line)
    else:
        verdicts = [mark["verdict"] for mark in output.marks.values()] if isinstance(output, Report) else None
        streams.write(f"{line}\n" for line in verdicts or bare_results(working, printer.digits))
        if "seed" in working.defaults:
            streams.complain(f"the seed was {working.givens['seed']}.")
        for note in notes(working, Notation(printer.digits), compared=False):
            streams.complain(note)
    return WRONG_ANSWER if isinstance(output, Report) and not output.passed else 0


def _picture(solution: Solution, printer: Printer, path: str) -> Callable[[], None]:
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
    return lambda: printer.blocks(lambda style: charts.drawn(chart, style.width))


def solve_flags(request: Request) -> int:
    """A working command, such as `update`."""
    options, printer = request.options, Printer(request.options)
    problem = read_problem(request.givens)
    if "from" in options:
        problem = overridden(files.load_problem(options["from"], carry_on=True), problem)
    with streams.progress_bar("Working") as progress:
        solution = api.solution_to(request.command, problem, progress)
    output = _marked(solution, options)
    draw = _picture(solution, printer, options["plot"]) if "plot" in options else None
    status = _show(output, printer, options)
    if draw:
        draw()
    printer.close()
    return status


class _Batch:
    """Answers problems in turn. A bad one is reported, and the rest still run."""

    def __init__(self, request: Request) -> None:
        self.request, self.printer, self.flags = request, Printer(request.options), read_problem(request.givens)
        self.several_files = len(files.matching(request.options["files"])) > 1

    def answer(self, path: str, line: int | None, text: bytes | str, progress: api.Progress | None = None) -> int:
        options = self.request.options
        try:
            document = files.document_in(text, line)
            if files.is_quiz(document):
                from pgcalc.cli.quizzing import solve_quiz

                solve_quiz(document, self.request, self.printer)
                return 0
            solution = api.solution_to(
                None, overridden(files.problem_in(document), self.flags), None if line else progress
            )
            return _show(_marked(solution, options), self.printer, options, bool(line) or self.several_files)
        except InputError as error:
            return self.failed(error, path, line)

    def failed(self, error: InputError, path: str, line: int | None) -> int:
        if self.printer.format == "json" and line is not None:
            self.printer.json({"line": line, "error": str(error)} | ({"file": path} if self.several_files else {}))
        streams.complain(f"{files.file_label(path)}: {f'line {line}: ' if line else ''}{error}")
        return BAD_INPUT

    def recorded(self, path: str, problem: files.ProblemText) -> tuple[int, str, str]:
        """For a worker: the status, and what is to be printed on each stream."""
        out, errors = streams.Recording(sys.stdout), streams.Recording(sys.stderr)
        with redirect_stdout(out), redirect_stderr(errors):
            return self.answer(path, *problem), out.getvalue(), errors.getvalue()

    def statuses(self, path: str, first: bool, progress: api.Progress | None) -> Iterator[int]:
        """Answers a file, on every core where many lines are waiting. JSON Lines are answered in kind by default."""
        in_kind = first and not self.printer.chosen and self.request.options.keys().isdisjoint(("quiet", "paper"))
        begun, pipes = False, list[Any]()  # workers copy the printer, so the document must have begun
        with ExitStack() as stack:
            for waiting in map(deque, files.problem_texts(path)):
                if in_kind and waiting and waiting[0][0]:
                    self.printer.format = "json"
                while waiting and not (begun and _worth_sharing(len(waiting))):
                    yield (status := self.answer(path, *waiting.popleft(), progress))
                    begun |= status != BAD_INPUT
                if waiting:
                    from pgcalc import cores

                    pipes = pipes or stack.enter_context(cores.workers(partial(self.recorded, path), cores.usable()))
                    for status, out, errors in cores.share_out(waiting, pipes, _AT_ONCE):
                        streams.write([out])
                        if errors:
                            streams.write_error(errors)
                        yield status


def _worth_sharing(problems: int) -> bool:
    if problems < _WORTH_SHARING or sys.stdout.isatty():  # Rich styles a terminal's text as it prints it
        return False
    from pgcalc import cores

    return cores.usable() > 1


def solve_files(request: Request) -> int:
    """`solve`."""
    options, batch = request.options, _Batch(request)
    if "paper" in options and (batch.printer.format == "json" or "answer" in options):
        raise InputError("--paper prints questions to read, so it goes with neither JSON nor --answer.")
    worst, done = 0, 0
    with streams.progress_bar("Solving", wanted=not sys.stdout.isatty()) as progress:
        for path in files.matching(options["files"]):
            try:
                before = done
                for status in batch.statuses(path, not done, progress):
                    worst, done = max(worst, status), done + 1
                    if progress and done > before + 1:
                        progress(done, 0)
                if done == before:
                    raise InputError("it is empty.")
            except InputError as error:
                worst = batch.failed(error, path, None)
    batch.printer.close()
    return worst

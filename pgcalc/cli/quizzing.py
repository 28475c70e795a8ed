"""What `solve`, `issue` and `check` do with a quiz."""

import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pgcalc import api, limits
from pgcalc.cli import streams
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.cli.solving import WRONG_ANSWER
from pgcalc.errors import InputError, about, listed
from pgcalc.marking.register import Register, read_register
from pgcalc.marking.rules import Rules
from pgcalc.marking.spreadsheets import csv_text
from pgcalc.problem.files import decoded, file_label, load_document, read_bytes
from pgcalc.problem.readers import READERS
from pgcalc.quiz.files import Quiz, read_quiz
from pgcalc.quiz.posing import Setter
from pgcalc.quiz.record import Issued, match, new_rows, read_record
from pgcalc.quiz.review import list_for_review, override
from pgcalc.quiz.scripts import MarkedQuiz, mark_quiz
from pgcalc.render import gradebook_layout
from pgcalc.render.blocks import Block, NewPage
from pgcalc.render.formats import writer
from pgcalc.render.paper_layout import answer_text, lay_out_key, lay_out_paper


def _read(document: Mapping[str, Any], request: Request) -> Quiz:
    if stray := [f"--{key}" for key in request.givens if key != "seed" or request.command != "solve"]:
        raise InputError(f"{listed(stray)} cannot go with a quiz. Put a given in the question that it is for.")
    options = request.options
    stated = "places" in options or "tolerance" in options
    return read_quiz(document, Rules.read(options.get("places"), options.get("tolerance")) if stated else None)


def _seed(raw: Any) -> int:
    with about("seed"):
        return READERS["seed"](raw)


def _register(path: str, least_cells: int = 2) -> Register:
    return read_register(read_bytes(path, limits.CLASS_BYTES), least_cells)


def solve_quiz(document: Mapping[str, Any], request: Request, printer: Printer) -> None:
    """With no seed it is always the same variant, so that a paper and its key agree."""
    options, quiz = request.options, _read(document, request)
    if "answer" in options:
        raise InputError("--answer is for one problem. To try a quiz yourself, run pgcalc practice on it.")
    setter = Setter(quiz)
    numbers = setter.draw(random.Random(_seed(request.givens.get("seed", 1))))
    paper = setter.paper(numbers)
    if printer.format == "json":
        for posed in paper:
            parts = {part.label: {"ask": part.ask, "marks": float(part.marks)} for part in posed.question.parts}
            printer.json(api.Solution(posed.working).to_dict(printer.digits) | {"parts": parts, "numbers": numbers})
    elif "quiet" in options and "paper" not in options:
        style = writer("table", printer.digits).style
        streams.write(answer_text(target, style).lstrip("≈") + "\n" for posed in paper for target in posed.targets)
    else:
        printer.blocks(partial(lay_out_paper if "paper" in options else lay_out_key, quiz, paper, numbers))
    for warning in setter.warnings([numbers]):
        streams.complain(warning)


def issue(request: Request) -> int:
    options = request.options
    if missing := [f"--{name}" for name in ("roster", "out") if name not in options]:
        raise InputError(f"issue needs {listed(missing)}.")
    seed, folder = _seed(options.get("seed", random.randrange(2**53))), Path(options["out"])
    with about(file_label(options["quiz"])):
        setter = Setter(_read(load_document(options["quiz"]), request))
        setter.draw(random.Random(seed))  # so that the quiz's own faults are put down to it
    path, record, before = folder / "variants.csv", None, ""
    if path.exists():
        with about(file_label(str(path))):
            before = decoded(read_bytes(str(path), limits.CLASS_BYTES), limits.CLASS_BYTES).rstrip("\r\n") + "\n"
            record = read_register(before.encode(), least_cells=1)
            read_record(setter.quiz, record)
    with about(file_label(options["roster"])), streams.progress_bar("Drawing") as progress:
        roster = _register(options["roster"], least_cells=1)
        rows = new_rows(setter, roster, record, seed, progress)
        text = csv_text(rows, before, record.delimiter if record else ",")
        issued = read_record(setter.quiz, read_register(text.encode(), least_cells=1))
    with about(file_label(options["quiz"])):
        papers, key = _documents(setter, issued, api.read_digits(options.get("digits", 4)))
    _save(folder, [("variants.csv", text)] if rows else [])
    _save(folder, [("papers.tex", papers), ("key.tex", key)])
    for warning in roster.notes + setter.warnings([each.numbers for each in issued]):
        streams.complain(warning)
    new = len(issued) - (len(record.people) if record else 0)
    files = "papers.tex, key.tex and variants.csv"
    streams.write([f"{len(issued):,} issued, {new:,} of them new: {files} are in {file_label(str(folder))}.\n"])
    return 0


def _documents(setter: Setter, issued: list[Issued], digits: int) -> tuple[str, str]:
    """Every paper, and a key for each different set of numbers."""
    latex, sharing = writer("latex", digits), defaultdict(list)
    papers: list[Block] = []
    keys: list[Block] = []
    for each in issued:
        who = f"{each.person.name}, ID {each.id}" if each.person.name != each.id else each.id
        sharing[tuple(each.numbers.items())].append(who)
        papers += [
            NewPage(who),
            *lay_out_paper(setter.quiz, setter.paper(each.numbers), each.numbers, latex.style, who),
        ]
    for pairs, students in sharing.items():
        numbers, who = dict(pairs), "; ".join(students) if pairs else ""
        keys += [
            NewPage(f"Key for {students[0]}" if pairs else "Key"),
            *lay_out_key(setter.quiz, setter.paper(numbers), numbers, latex.style, who),
        ]
    return latex.document(lambda style: papers), latex.document(lambda style: keys)


def _save(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Each file is whole or as it was, even if the disk fills."""
    for name, text in files:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{name}.part"
            draft.write_bytes(text.encode())
            os.replace(draft, folder / name)
        except OSError as error:
            raise InputError(f"cannot write {file_label(str(folder / name))}: {error.strerror}.") from None


def _marked(document: Mapping[str, Any], request: Request) -> MarkedQuiz:
    options, variants = request.options, None
    with about(file_label(options["problem"])):
        quiz = _read(document, request)
        if not quiz.vary:
            Setter(quiz).paper({})
        elif "variants" not in options:
            raise InputError("its numbers vary, so give --variants with the variants.csv that issue wrote.")
    with about(file_label(options["answers"])):
        export = _register(options["answers"])
    if "variants" in options:
        with about(file_label(options["variants"])):
            record = _register(options["variants"], least_cells=1)
            variants = match(export, record, read_record(quiz, record))
    with about(file_label(options["answers"])), streams.progress_bar("Marking") as progress:
        marked = mark_quiz(quiz, export, variants, progress)
    if "overrides" in options:
        with about(file_label(options["overrides"])):
            override(marked, _register(options["overrides"]))
    list_for_review(marked, export)
    return marked


def check_quiz(document: Mapping[str, Any], request: Request, printer: Printer) -> int:
    marked = _marked(document, request)
    if "feedback" in request.options:
        _save(Path(request.options["feedback"]), _feedback_pages(marked, printer.digits))
    if printer.format == "json":
        printer.json(*(gradebook_layout.script_entry(marked.quiz, script) for script in marked.scripts))
    elif printer.format == "csv":
        streams.write([csv_text(gradebook_layout.gradebook_rows(marked))])
    else:
        printer.blocks(lambda style: gradebook_layout.lay_out_report(marked))
    printer.close()
    if printer.format in ("json", "csv"):
        taken = "; ".join(f'{label} from "{heading}"' for label, heading in marked.columns.items())
        for text in (f"Marked {taken}.", *marked.notes, *gradebook_layout.to_review(marked)):
            streams.complain(text)
    return 0 if all(script.passed for script in marked.scripts) else WRONG_ANSWER


def _feedback_pages(marked: MarkedQuiz, digits: int) -> Iterable[tuple[str, str]]:
    setter, markdown = Setter(marked.quiz), writer("markdown", digits)
    for name, script in zip(gradebook_layout.feedback_names(marked.scripts), marked.scripts, strict=True):
        if script.numbers is not None:
            layout = partial(gradebook_layout.lay_out_feedback, marked.quiz, script, setter.paper(script.numbers))
            yield name, markdown.document(layout)

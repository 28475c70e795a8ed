"""What `solve`, `issue` and `check` do with a quiz."""

import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pgcalc import cores, limits
from pgcalc.cli import streams
from pgcalc.cli.exits import WRONG_ANSWER
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about, listed
from pgcalc.marking.register import Register, read_register
from pgcalc.marking.spreadsheets import csv_text
from pgcalc.problem.files import decoded, file_label, load_document, read_bytes
from pgcalc.quiz.files import Quiz, read_quiz, stated_rules
from pgcalc.quiz.numbers import Numbers, read_seed
from pgcalc.quiz.posing import Setter, warnings
from pgcalc.quiz.record import Issued, match, newcomers, read_record, record_header, record_row
from pgcalc.quiz.review import list_for_review, override
from pgcalc.quiz.scripts import MarkedQuiz, cores_for, mark_quiz
from pgcalc.render import gradebook_layout
from pgcalc.render.blocks import NewPage, Paragraph
from pgcalc.render.formats import writer
from pgcalc.render.paper_layout import answer_text, lay_out_key, lay_out_paper
from pgcalc.results import Solution, read_digits


def _read(document: Mapping[str, Any], request: Request) -> Quiz:
    if stray := [f"--{key}" for key in request.givens if key != "seed" or request.command != "solve"]:
        raise InputError(f"{listed(stray)} cannot go with a quiz. Put a given in the question that it is for.")
    return read_quiz(document, stated_rules(request.options))


def _register(path: str, least_cells: int = 2) -> Register:
    return read_register(read_bytes(path, limits.CLASS_BYTES), least_cells)


def solve_quiz(document: Mapping[str, Any], request: Request, printer: Printer) -> None:
    """With no seed it is always the same variant, so that a paper and its key agree."""
    options, quiz = request.options, _read(document, request)
    if "answer" in options:
        raise InputError("--answer is for one problem. To try a quiz yourself, run pgcalc practice on it.")
    setter = Setter(quiz)
    numbers = setter.draw(random.Random(read_seed(request.givens.get("seed", 1))))
    paper = setter.paper(numbers)
    if printer.format == "json":
        for posed in paper:
            parts = {part.label: {"ask": part.ask, "marks": float(part.marks)} for part in posed.question.parts}
            printer.json(Solution(posed.working).to_dict(printer.digits) | {"parts": parts, "numbers": numbers})
    elif "quiet" in options and "paper" not in options:
        style = writer("table", printer.digits).style
        streams.write(answer_text(target, style).lstrip("≈") + "\n" for posed in paper for target in posed.targets)
    else:
        printer.blocks(partial(lay_out_paper if "paper" in options else lay_out_key, quiz, paper, numbers))
    for warning in warnings(paper):
        streams.complain(warning)


def _who(student: Issued) -> str:
    return f"{student.person.name}, ID {student.id}" if student.person.name != student.id else student.id


def _set_paper(
    setter: Setter, seed: int, digits: int, keyed: set[str], student: Issued
) -> tuple[Numbers, str, str, list[str]]:
    """Their numbers, paper, key and warnings. The key is empty if this process has written it already."""
    numbers = student.numbers or setter.draw(random.Random(f"{seed}/{student.id}"))
    latex, paper, who = writer("latex", digits, fragment=True), setter.paper(numbers), _who(student)
    key = "" if str(numbers) in keyed else latex.document(partial(lay_out_key, setter.quiz, paper, numbers))
    keyed.add(str(numbers))
    blocks = [NewPage(who), *lay_out_paper(setter.quiz, paper, numbers, latex.style, who)]
    return numbers, "".join(latex.write(blocks)), key, warnings(paper)


def _documents(setter: Setter, seed: int, digits: int, students: list[Issued]) -> tuple[dict[str, str], set[str]]:
    """Every paper, a key for each different set of numbers, and the warnings. Fills in numbers not yet drawn."""
    latex, papers, keys, sharing, said = writer("latex", digits), [], dict[str, str](), defaultdict(list), set()
    set_paper = partial(_set_paper, setter, seed, digits, set())
    with streams.progress_bar("Setting") as progress:
        results = cores.in_order(set_paper, students, cores_for(setter.quiz, len(students)), at_once=10)
        for student, (numbers, paper, key, warned) in zip(students, results, strict=True):
            student.numbers.update(numbers)
            papers.append(paper)
            keys.setdefault(str(numbers), key)
            sharing[str(numbers)].append(_who(student))
            said.update(warned)
            if progress:
                progress(len(papers), len(students))
    for shared, names in sharing.items():
        head = latex.write([NewPage(f"Key for {names[0]}"), Paragraph("For", "; ".join(names))])
        keys[shared] = "".join(head if setter.quiz.vary else ()) + keys[shared]
    bodies = {"papers.tex": papers, "key.tex": list(keys.values())}
    return {name: "".join([latex.opening, *body, latex.closing]) for name, body in bodies.items()}, said


def issue(request: Request) -> int:
    options = request.options
    if missing := [f"--{name}" for name in ("roster", "out") if name not in options]:
        raise InputError(f"issue needs {listed(missing)}.")
    seed, folder = read_seed(options.get("seed", random.randrange(2**53))), Path(options["out"])
    with about(file_label(options["quiz"])):
        setter = Setter(_read(load_document(options["quiz"]), request))
        setter.draw(random.Random(seed))  # so that the quiz's own faults are found first
    path, record, before, issued = folder / "variants.csv", None, "", []
    if path.exists():
        with about(file_label(str(path))):
            before = decoded(read_bytes(str(path), limits.CLASS_BYTES), limits.CLASS_BYTES).rstrip("\r\n") + "\n"
            record = read_register(before.encode(), least_cells=1)
            issued = read_record(setter.quiz, record)
    with about(file_label(options["roster"])):
        roster = _register(options["roster"], least_cells=1)
        new, header = newcomers(roster, issued), record.header if record else record_header(setter.quiz, roster)
    with about(file_label(options["quiz"])):
        documents, said = _documents(setter, seed, read_digits(options.get("digits", 4)), issued + new)
    rows = [record_row(header, roster, student) for student in new]
    text = csv_text(rows, before, record.delimiter) if record else csv_text([header, *rows])
    with about(file_label(options["roster"])):
        read_record(setter.quiz, read_register(text.encode(), least_cells=1))  # never save what cannot be read back
    _save(folder, [*([("variants.csv", text)] if new else []), *documents.items()])
    for warning in roster.notes + sorted(said):
        streams.complain(warning)
    counts, files = f"{len(issued + new):,} issued, {len(new):,} of them new", "papers.tex, key.tex and variants.csv"
    streams.write([f"{counts}: {files} are in {file_label(str(folder))}.\n"])
    return 0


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
    options, variants, issued = request.options, None, []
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
            issued = read_record(quiz, record)
            variants = match(export, record, issued)
    with about(file_label(options["answers"])), streams.progress_bar("Marking") as progress:
        marked = mark_quiz(quiz, export, variants, progress)
    if "overrides" in options:
        with about(file_label(options["overrides"])):
            override(marked, _register(options["overrides"]))
    list_for_review(marked, export, issued)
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

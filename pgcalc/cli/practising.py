"""`practice`: asks for each part in turn, or prints a paper or its key."""

import random
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.commands import PRACTICE_TOPICS
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about
from pgcalc.marking.answers import EQUALS, Answer, read_answer
from pgcalc.marking.marker import Mark
from pgcalc.marking.names import StepNames, Target
from pgcalc.problem.files import file_label, load_document
from pgcalc.problem.readers import read_choice, whole_number
from pgcalc.quiz.files import Part, Quiz, read_quiz
from pgcalc.quiz.numbers import as_text, read_seed
from pgcalc.quiz.posing import Posed
from pgcalc.quiz.practice import from_quiz, from_topics, numbered
from pgcalc.quiz.scripts import earned
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style
from pgcalc.render.marks_layout import TONES
from pgcalc.render.paper_layout import (
    how_to_answer,
    in_marks,
    lay_out_alone,
    lay_out_setting,
    lay_out_solution,
    prompt,
    question_title,
    working_to,
)
from pgcalc.render.wording import for_a_student, without_flags
from pgcalc.working.steps import Step

_MOST_QUESTIONS = 10_000
_HOW = "Type a number, a fraction or a vector such as 1,2,3 (rows: 1,2;3,4). Or type hint, show or quit."


def _questions(options: dict[str, Any], seed: int) -> tuple[Iterator[tuple[Quiz, Posed]], list[str]]:
    """The run of questions, and the words that would set it again."""
    path, usual = options.get("quiz"), 1
    if path and "topic" in options:
        raise InputError("--topic chooses among the built-in questions, so it cannot go with a quiz file.")
    if path:
        with about(file_label(path)):
            quiz = read_quiz(load_document(path))
        run, words, usual = from_quiz(quiz, seed), [path], len(quiz.questions)
    elif "topic" in options:
        with about("topic"):
            topic = read_choice(options["topic"], PRACTICE_TOPICS)
        run, words = from_topics([topic], seed), ["--topic", topic]
    else:
        run, words = from_topics(list(PRACTICE_TOPICS), seed), []
    with about("count"):
        count = whole_number(1, _MOST_QUESTIONS)(options.get("count", usual))
    run = ((quiz, numbered(posed, number)) for number, (quiz, posed) in enumerate(islice(run, count), 1))
    return run, [*words, *(["--count", str(count)] if count != usual else []), "--seed", str(seed)]


def practice(request: Request) -> int:
    options, printer = request.options, Printer(request.options)
    if "key" in options and "seed" not in options:
        raise InputError("--key needs the paper's --seed. If you gave none, pgcalc said which it picked.")
    seed = read_seed(options.get("seed", random.randrange(10**4)))
    run, words = _questions(options, seed)
    if not (printer.chosen or "paper" in options or "key" in options):
        return Session(printer).run(run, shlex.join(["pgcalc", "practice", *words]))
    for _, posed in run:
        if printer.format != "json":
            printer.blocks(partial(lay_out_solution if "key" in options else lay_out_alone, posed))
            continue
        givens = {"title": question_title(posed)} | posed.question.givens
        if "key" in options:
            printer.show(api.solve(None, givens), one_line=True)
        else:
            printer.json(givens)
    printer.close()
    if "seed" not in options:
        streams.complain(f"the seed was {seed}.")
    return 0


class Session:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.marks: list[Mark] = []
        self.score = self.out_of = Fraction()

    def say(self, *blocks: Block) -> None:
        self.printer.blocks(lambda style: list(blocks), spaced=False)

    def run(self, run: Iterator[tuple[Quiz, Posed]], again: str) -> int:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  (gives input() its arrow keys)
        interrupted = False
        try:
            for quiz, posed in run:
                self.question(quiz, posed)
        except (EOFError, KeyboardInterrupt) as stop:
            interrupted = isinstance(stop, KeyboardInterrupt)
            streams.write(["\n"])
        self.printer.blocks(lambda style: self.summary(again))
        return 130 if interrupted else int(not all(mark.passes for mark in self.marks))

    def question(self, quiz: Quiz, posed: Posed) -> None:
        self.printer.blocks(partial(lay_out_setting, posed))
        if posed.question.number == 1:
            self.printer.blocks(lambda style: [Paragraph("", f"{how_to_answer(quiz.rules)} {_HOW}", "quiet")])
        earlier, shown = list[Mark](), set[Step]()
        for part, target in posed.asked:
            self.part(quiz, posed, part, target, earlier, shown)

    def part(self, quiz: Quiz, posed: Posed, part: Part, target: Target, earlier: list[Mark], shown: set[Step]) -> None:
        self.printer.blocks(lambda style: [prompt(part, target, style, quiz.rules)])
        answer = self.ask(posed, target)
        self.out_of += part.marks
        mark = answer and posed.marker(part).judge(answer, earlier)
        if mark:
            earlier.append(mark)
            self.marks.append(mark)
            self.score += earned(quiz, part, mark)
            text = f"{mark.verdict.capitalize()}. {for_a_student(mark.hint)}".strip()
            self.say(Paragraph("", text, TONES[mark.verdict]))
        if mark and mark.passes:
            shown.update(posed.leading_to(target.step))
        else:
            self.printer.blocks(lambda style: [working_to(posed, target, shown, style)], spaced=False)

    def ask(self, posed: Posed, target: Target) -> Answer | None:
        """None if they would rather be shown."""
        while True:
            try:
                typed = input("> ").strip()
            except UnicodeDecodeError:
                typed = "\ufffd"
            if not sys.stdin.isatty():
                streams.write(["\n"])
            word = typed.casefold()
            if word in ("quit", "q", "exit"):
                raise EOFError
            if word in ("show", "s", "skip", "working"):
                return None
            if word in ("", "hint", "h", "?", "help"):
                self.printer.blocks(partial(_hint, target.step), spaced=False)
                continue
            try:
                _refuse_another_steps(typed, posed, target)
                return read_answer(target, typed)
            except InputError as error:
                self.say(Paragraph("", str(error), "partial"))

    def summary(self, again: str) -> list[Block]:
        blocks: list[Block] = [Paragraph("Marks", f"{as_text(self.score)} of {in_marks(self.out_of)}.")]
        slips = Counter(mark.slips[0] for mark in self.marks if mark.slips)
        for slip, count in slips.most_common():
            hint = next(mark.reasons[0] for mark in self.marks if mark.slips[:1] == (slip,)).partition(" That is ")[0]
            times = f", {count} times" if count > 1 else ""
            blocks.append(Paragraph("Revise", f"{without_flags(hint)} ({slip}{times})"))
        return [*blocks, Paragraph("Again", again)]


def _refuse_another_steps(typed: str, posed: Posed, target: Target) -> None:
    label, *value = EQUALS.split(typed, maxsplit=1)
    try:
        named = StepNames(posed.working).find(label) if value and not re.search(r"[*/]", label) else target
    except InputError:
        return
    if named.step is not target.step:
        raise InputError(f"That answers {named.name}, which is not what {target.name} asks for.")


def _hint(step: Step, style: Style) -> list[Block]:
    """The formula, without its numbers."""
    changes = [used for used in step.term.quantities() if isinstance(used, Step) and used.kind.endswith("_step")]
    chains: list[Chain] = []
    for each in (step, *changes):
        formula = style.display.spell(each.term.write).text
        links = [("", each.symbol), ("=", formula)] if each.symbol else [("", formula)]
        chains.append(Chain(None, "" if chains else "Hint", links))
    return [Chains(chains)]

"""`practice`: asks for each step in turn, or prints a paper or its key."""

import random
import re
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError, about
from pgcalc.marking.lines import answers_in
from pgcalc.marking.marker import Mark, Marker
from pgcalc.marking.practice import TOPICS, Question, questions
from pgcalc.problem.readers import READERS, read_choice, whole_number
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style
from pgcalc.render.formats import Layout
from pgcalc.render.lesson_layout import asked_for, lay_out_question
from pgcalc.render.marks_layout import TONES
from pgcalc.render.working_layout import chain
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity

_LABELLED = re.compile(r"(?:[^\W\d]|∇)[^=≈*/]*[=≈]")
_MOST_QUESTIONS = 10_000
_HOW = "Type a number, a fraction or a vector such as 1,2,3 (rows: 1,2;3,4). Or type hint, show or quit."


def practice(request: Request) -> int:
    options, printer = request.options, Printer(request.options)
    with about("topic"):
        topic = read_choice(options.get("topic", "lane-keeping"), tuple(TOPICS))
    with about("count"):
        count = whole_number(1, _MOST_QUESTIONS)(options.get("count", 1))
    if "key" in options and "seed" not in options:
        raise InputError("--key needs the paper's --seed. If you gave none, the questions' titles show it.")
    with about("seed"):
        seed = READERS["seed"](options.get("seed", random.randrange(10**4)))
    paper = islice(questions(topic, seed, show_seed="seed" not in options), count)
    if not (printer.chosen or "paper" in options or "key" in options):
        return Session(printer).run(paper, f"pgcalc practice --topic {topic} --seed {seed}")
    for question in paper:
        if "key" in options:
            printer.show(api.Solution(question.working), one_line=True)
        elif printer.format == "json":
            printer.json(question.givens)
        else:
            printer.blocks(partial(lay_out_question, question.working, question.text, question.steps))
    printer.close()
    return 0


class Session:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.marks: list[Mark] = []
        self.shown = 0

    def say(self, *blocks: Block) -> None:
        self.printer.blocks(lambda style: list(blocks), spaced=False)

    def run(self, paper: "islice[Question]", again: str) -> int:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  (gives input() its arrow keys)
        interrupted = False
        try:
            for number, question in enumerate(paper):
                self.printer.blocks(partial(lay_out_question, question.working, question.text, question.steps))
                if not number:
                    self.printer.blocks(lambda style: [Paragraph("", _HOW, "quiet")])
                marker, earlier = Marker(question.working), list[Mark]()
                for step in question.steps:
                    self.ask(marker, step, earlier, _leading_to(step, marker, question.steps))
        except (EOFError, KeyboardInterrupt) as stop:
            interrupted = isinstance(stop, KeyboardInterrupt)
            streams.write(["\n"])
        self.printer.blocks(lambda style: self.summary(again))
        return 130 if interrupted else int(not all(mark.passes for mark in self.marks))

    def ask(self, marker: Marker, step: Step, earlier: list[Mark], working: Layout) -> None:
        streams.write(["\n"])
        while True:
            try:
                typed = input(f"The {asked_for(step)}? ").strip()
            except UnicodeDecodeError:
                typed = "\ufffd"
            if not sys.stdin.isatty():
                streams.write(["\n"])
            word = typed.casefold()
            if word in ("quit", "q", "exit"):
                raise EOFError
            if word in ("show", "s", "skip", "working"):
                self.shown += 1
                return self.printer.blocks(working, spaced=False)
            if word in ("", "hint", "h", "?", "help"):
                self.printer.blocks(partial(_hint, step), spaced=False)
                continue
            try:
                answer, *more = answers_in(marker.names, typed if _LABELLED.match(typed) else f"{step.id} = {typed}")
                if more or answer.step is not step or not answer.whole:
                    raise InputError(f"That answers {answer.name}. Give the whole of {step.id} here.")
                mark = marker.judge(answer, earlier)
            except InputError as error:
                self.say(Paragraph("", str(error), "partial"))
                continue
            earlier.append(mark)
            self.marks.append(mark)
            reason = mark.hint if mark.slips or mark.verdict != "wrong" else "No known slip gives this."
            self.say(Paragraph("", f"{mark.verdict.capitalize()}. {reason}".strip(), TONES[mark.verdict]))
            if not mark.passes:
                self.printer.blocks(working, spaced=False)
            return None

    def summary(self, again: str) -> list[Block]:
        score = sum(mark.verdict != "wrong" for mark in self.marks)
        counts = Counter(mark.verdict for mark in self.marks) + Counter(shown=self.shown)
        detail = f" ({', '.join(f'{count} {verdict}' for verdict, count in counts.items())})" * bool(counts)
        blocks: list[Block] = [Paragraph("Score", f"{score} of {len(self.marks) + self.shown}{detail}.")]
        if slips := dict.fromkeys(slip for mark in self.marks for slip in mark.slips):
            blocks.append(Paragraph("Slips", ", ".join(slips)))
        return [*blocks, Paragraph("Again", again)]


def _leading_to(step: Step, marker: Marker, asked: list[Step]) -> Layout:
    """A step's working, after that of the steps behind it that were not asked for."""
    behind = marker.sources(step, asked)
    steps = [each for each in behind if type(each.term) is not Quantity]
    return lambda style: [Chains([chain(each, style) for each in (*steps, step)])]


def _hint(step: Step, style: Style) -> list[Block]:
    """The formula, without its numbers."""
    links = [("", step.symbol)] * bool(step.symbol) + [("=", style.display.spell(step.term.write).text)]
    earlier = [used for used in step.term.quantities() if isinstance(used, Step) and used.kind.endswith("_step")]
    formulas = [
        Chain(None, "", [("", used.symbol), ("=", style.display.spell(used.term.write).text)]) for used in earlier
    ]
    return [Chains([Chain(None, "Hint", links), *formulas])]

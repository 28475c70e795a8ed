"""A practice session: asks for each part in turn, and marks it as it is typed."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from pgcalc.cli import streams
from pgcalc.cli.exits import INTERRUPTED, WRONG_ANSWER
from pgcalc.cli.printer import Printer
from pgcalc.errors import InputError
from pgcalc.marking.answers import EQUALS, Answer, read_answer
from pgcalc.marking.marker import Mark
from pgcalc.marking.names import StepNames, Target
from pgcalc.quiz.files import Part, Quiz
from pgcalc.quiz.numbers import as_text
from pgcalc.quiz.posing import Posed
from pgcalc.quiz.scripts import earned
from pgcalc.render.blocks import Block, Chain, Chains, Paragraph, Style, Tone
from pgcalc.render.marks_layout import TONES
from pgcalc.render.paper_layout import (
    how_to_answer,
    lay_out_setting,
    prompt,
    working_to,
)
from pgcalc.render.wording import for_a_student, without_flags
from pgcalc.working.steps import Step

_HOW = "Type a number, a fraction or a vector such as 1,2,3 (rows: 1,2;3,4). Or type hint, show or quit."
_TRY_AGAIN = "Try once more, or type show. Only your first answer is scored."


class Session:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.at_a_keyboard = sys.stdin.isatty()
        self.marks: list[Mark] = []  # of first answers
        self.score = self.out_of = Fraction()
        self.put_right = 0

    def say(self, text: str, tone: Tone) -> None:
        self.printer.blocks(lambda style: [Paragraph("", text, tone)], spaced=False)

    def give_verdict(self, mark: Mark, hint: str) -> None:
        self.say(f"{mark.verdict.capitalize()}. {for_a_student(hint)}".strip(), TONES[mark.verdict])

    def run(self, run: Iterator[tuple[Quiz, Posed]], again: str) -> int:
        if self.at_a_keyboard:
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
        if interrupted:
            return INTERRUPTED
        return 0 if all(mark.passes for mark in self.marks) else WRONG_ANSWER

    def question(self, quiz: Quiz, posed: Posed) -> None:
        self.printer.blocks(partial(lay_out_setting, posed))
        if posed.question.number == 1:
            self.printer.blocks(lambda style: [Paragraph("", f"{how_to_answer(quiz.rules)} {_HOW}", "quiet")])
        earlier, shown = list[Mark](), set[Step]()
        for part, target in posed.asked:
            self.part(quiz, posed, part, target, earlier, shown)

    def part(self, quiz: Quiz, posed: Posed, part: Part, target: Target, earlier: list[Mark], shown: set[Step]) -> None:
        self.printer.blocks(lambda style: [prompt(part, target, style, quiz.rules)])
        attempt = partial(self.attempt, posed, part, target, earlier)
        mark = attempt()
        self.out_of += part.marks
        if mark:
            self.marks.append(mark)
            self.score += earned(quiz, part, mark)
            # A pipe's next line is the answer to the next part.
            if self.at_a_keyboard and not mark.earns:
                mark = self.second_try(mark, attempt)
            else:
                self.give_verdict(mark, mark.hint)
            earlier.append(mark)
        if mark and mark.passes:
            shown.update(posed.leading_to(target.step))
        else:
            self.printer.blocks(lambda style: [working_to(posed, target, shown, style)], spaced=False)

    def second_try(self, first: Mark, attempt: Callable[[], Mark | None]) -> Mark:
        """The answer that later parts carry on from: the second, if it mends the first."""
        self.give_verdict(first, " ".join(map(_without_the_working, first.reasons)))
        self.say(_TRY_AGAIN, "quiet")
        if not (second := attempt()):
            return first
        self.give_verdict(second, second.hint)
        if not second.earns:
            return first
        self.put_right += 1
        return second

    def attempt(self, posed: Posed, part: Part, target: Target, earlier: list[Mark]) -> Mark | None:
        """None if they would rather be shown."""
        answer = self.ask(posed, target)
        return posed.marker(part).judge(answer, earlier) if answer else None

    def ask(self, posed: Posed, target: Target) -> Answer | None:
        while True:
            try:
                typed = input("> ").strip()
            except UnicodeDecodeError:
                typed = "\ufffd"
            if not self.at_a_keyboard:
                streams.write(["\n"])
            word = typed.casefold()
            if target.step.choice and word in map(str.casefold, target.step.labels or ()):
                return read_answer(target, typed)  # an action may well be named "exit" or "skip"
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
                self.say(str(error), "partial")

    def summary(self, again: str) -> list[Block]:
        mended = f" You put {self.put_right} right at the second try." if self.put_right else ""
        blocks: list[Block] = [Paragraph("Marks", f"{as_text(self.score)} of {as_text(self.out_of)}.{mended}")]
        slips = Counter(mark.slips[0] for mark in self.marks if mark.slips)
        for slip, count in slips.most_common():
            reason = next(mark.reasons[0] for mark in self.marks if mark.slips[:1] == (slip,))
            times = f", {count} times" if count > 1 else ""
            blocks.append(Paragraph("Revise", f"{without_flags(_without_the_working(reason))} ({slip}{times})"))
        return [*blocks, Paragraph("Again", again)]


def _without_the_working(reason: str) -> str:
    return reason.partition(" That is ")[0]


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

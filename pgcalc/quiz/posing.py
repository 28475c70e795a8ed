"""A question with its numbers put in and worked; and the drawing of numbers that make a good question."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any

from pgcalc.errors import InputError, about, listed
from pgcalc.marking.marker import Marker, Outcome
from pgcalc.marking.names import StepNames, Target
from pgcalc.marking.rules import Rules
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.problem import read_problem
from pgcalc.quiz.files import Part, Question, Quiz
from pgcalc.quiz.numbers import Numbers, as_text, choose, filled
from pgcalc.quiz.stories import pieces
from pgcalc.solver import solve
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal
from pgcalc.working.steps import Step, Working

_MOST_DRAWS = 1000
# A slip that is hidden in this many draws of a question, and has shown in none, is hidden by its fixed numbers.
_ALWAYS_AFTER = 12
_SETTLE_AFTER = 100
# Where one of these gives exactly the right value, there was no such slip to make: G₀ is the whole return, for one.
_OF_TIMING = (
    "no-discount", "no-lambda", "discount-first-reward", "discount-from-start", "whole-return", "gamma-t",
    "summed-updates", "sequential-updates", "critic-first",
)  # fmt: skip


@dataclass
class Posed:
    """One question as one student meets it."""

    question: Question  # with its numbers put in
    working: Working
    targets: list[Target]  # for each part
    _markers: dict[Rules, Marker] = field(default_factory=dict)

    @property
    def asked(self) -> list[tuple[Part, Target]]:
        return list(zip(self.question.parts, self.targets, strict=True))

    def marker(self, part: Part) -> Marker:
        if part.rules not in self._markers:
            self._markers[part.rules] = Marker(self.working, part.rules)
        return self._markers[part.rules]

    def leading_to(self, *steps: Step) -> list[Step]:
        """These steps and all behind them, in working order."""
        marker = self.marker(self.question.parts[0])
        found = {behind for step in steps for behind in (step, *marker.sources(step))}
        return [step for step in self.working.steps.values() if step in found]

    @cached_property
    def wrong_answers(self) -> list[list[Outcome]]:
        """For each part, what each likely slip gives, likeliest first.

        A slip that has shown in one part's answer is not tried in later parts, where it would be follow-through.
        """
        found, settled = [], set[str]()
        for part, target in self.asked:
            outcomes = self.marker(part).outcomes(target.step, but=settled)
            found.append([each for each in outcomes if self._can_be_made(each, target.step)])
            settled |= {each.slip for each in found[-1] if each.shows and _changes(target, each.value)}
        self._markers.clear()  # they are large, and a roster has many variants
        return found

    def _can_be_made(self, outcome: Outcome, step: Step) -> bool:
        timed = not {"gamma", "discounts", "episode", "rewards"}.isdisjoint(self.working.givens)
        return outcome.slip not in _OF_TIMING or (timed and _differs(outcome.value, step.value))

    def hidden_slips(self) -> set[tuple[str, str]]:
        """Each part and slip that would pass unnoticed, unless an earlier part shows it."""
        hidden, shown = set(), set()
        for part, outcomes in zip(self.question.parts, self.wrong_answers, strict=True):
            shown |= {outcome.slip for outcome in outcomes if outcome.shows}
            hidden |= {(part.label, outcome.slip) for outcome in outcomes if outcome.slip not in shown}
        return hidden

    def broken_keep(self) -> str:
        """What is out of its bounds, if anything is."""
        for id, (least, most) in self.question.keep.items():
            with about(f"question {self.question.number}: keep"):
                target = StepNames(self.working).find(id)
                entries = arrays.entries(asked_of(target, target.step.value))
                if any(entry.free_symbols for entry in entries):
                    raise InputError(f"{id} holds a symbol, so it has no size.")
            exact = (Fraction(int(a.p), int(a.q)) if a.is_Rational else Fraction(decimal(a)) for a in entries)
            if not all(least <= number <= most for number in exact):
                return f"keep: {id} is not within [{as_text(least)}, {as_text(most)}]."
        return ""


def asked_of(target: Target, value: Value) -> Value:
    """The entries that a part asks for, of its step's value or of what a slip makes of it."""
    if target.shape == arrays.shape(value):
        return value
    entries = tuple(arrays.entries(value)[at] for at in target.positions)
    return entries if target.shape else entries[0]


def _differs(one: Value, other: Value) -> bool:
    if arrays.shape(one) != arrays.shape(other):
        return True
    n, pairs = Notation(20), zip(arrays.entries(one), arrays.entries(other), strict=True)
    return any(n.result(a).text != n.result(b).text for a, b in pairs)


def _changes(target: Target, value: Value) -> bool:
    return _differs(asked_of(target, value), asked_of(target, target.step.value))


def _as_a_key(flag: re.Match[str]) -> str:
    chosen = flag[1] in GIVENS and flag[2] in GIVENS[flag[1]].choices
    return f'{flag[1]} = "{flag[2]}"' if chosen else flag[0].removeprefix("--")


def pose(question: Question, numbers: Numbers) -> Posed:
    parts = [part._replace(text=filled(part.text, numbers)) for part in question.parts]
    title, story, givens = filled([question.title, question.story, question.givens], numbers)
    for text in (title, story, *(part.text for part in parts)):
        pieces(text)
    problem = read_problem(givens)
    if "find" not in problem:
        raise InputError('find is missing. Add the command that works it, such as find = "update".')
    try:
        working = solve(problem["find"], problem)
    except InputError as error:  # a quiz takes no flags, so its messages name keys
        raise InputError(re.sub(r"--([a-z][\w-]*)(?: ([a-z-]+))?", _as_a_key, str(error))) from None
    if "seed" in working.givens and "seed" not in working.unused:
        raise InputError("a student cannot repeat a random draw. Give z, u or the action.")
    names, targets = StepNames(working), list[Target]()
    for part in parts:
        with about(f"part {part.label}"):
            target = names.find(part.ask)
            if any(other.step is target.step and set(other.positions) & set(target.positions) for other in targets):
                raise InputError(f"an earlier part asks for {target.name} already.")
        targets.append(target._replace(name=part.label))
    return Posed(question._replace(title=title, story=story, givens=givens, parts=parts), working, targets)


def as_a_question(working: Working) -> Posed:
    """A plain problem, which asks for its results and has no marks."""
    parts = [Part("", step.id, Fraction()) for step in working.results]
    question = Question(0, working.givens.get("title", "").replace("$", "\\$"), "", {}, parts, {}, ())
    return Posed(question, working, [StepNames(working).find(part.ask) for part in parts])


class Setter:
    """Poses a quiz's questions, each once for the same numbers, and draws numbers for them."""

    def __init__(self, quiz: Quiz, remembered: int = 5000) -> None:
        self.quiz, self.remembered = quiz, remembered
        self._posed: dict[tuple[Any, ...], Posed] = {}
        self._workable: set[int] = set()
        self._always_hidden: dict[int, set[tuple[str, str]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_posed": {}}  # another process poses its own

    def posed(self, question: Question, numbers: Numbers) -> Posed:
        key = question.number, *(numbers[name] for name in question.varied)
        if key not in self._posed:
            if len(self._posed) >= self.remembered:
                self._posed.clear()
            with about(f"question {question.number}"):
                self._posed[key] = pose(question, numbers)
        return self._posed[key]

    def paper(self, numbers: Numbers) -> list[Posed]:
        return [self.posed(question, numbers) for question in self.quiz.questions]

    def draw(self, random: Random, questions: list[Question] | None = None) -> Numbers:
        """Numbers that meet every keep and let the likely slips show. Only a failing question's are drawn again."""
        numbers = self._chosen(self.quiz.vary, random)
        tries: Counter[int] = Counter()
        while True:
            for question in questions or self.quiz.questions:
                if not self._will_do(question, numbers, tries[question.number]):
                    tries[question.number] += 1
                    numbers |= self._chosen(question.varied, random)
                    break
            else:
                return numbers

    def _chosen(self, names: Iterable[str], random: Random) -> Numbers:
        return {name: choose(self.quiz.vary[name], random) for name in names}

    def _will_do(self, question: Question, numbers: Numbers, tries: int) -> bool:
        try:
            posed = self.posed(question, numbers)
        except InputError:
            # Some draws may be unworkable, as where σ is stepped below 0. If the first few all are, it is the file.
            if question.varied and tries < (_MOST_DRAWS if question.number in self._workable else _ALWAYS_AFTER):
                return False
            raise
        self._workable.add(question.number)
        if broken := posed.broken_keep():
            if question.varied and tries < _MOST_DRAWS:
                return False
            last = listed(f"{name} = {numbers[name]}" for name in question.varied)
            drawn = f" None of {_MOST_DRAWS:,} draws would do; the last was {last}." if last else ""
            raise InputError(f"question {question.number}: {broken}{drawn}")
        if not question.varied or tries >= _SETTLE_AFTER:
            return True
        return not (hidden := posed.hidden_slips()) or hidden <= self._hidden_in_every_draw(question)

    def _hidden_in_every_draw(self, question: Question) -> set[tuple[str, str]]:
        """From draws of its own, so that one student's numbers never depend on who was drawn before."""
        if question.number not in self._always_hidden:
            random, found = Random(0), list[set[tuple[str, str]]]()
            for _ in range(_MOST_DRAWS):
                with suppress(InputError):
                    posed = self.posed(question, self._chosen(question.varied, random))
                    if not posed.broken_keep():
                        found.append(posed.hidden_slips())
                if len(found) == _ALWAYS_AFTER or (found and not set.intersection(*found)):
                    break
            self._always_hidden[question.number] = set.intersection(*found or [set()])
        return self._always_hidden[question.number]


def warnings(paper: list[Posed]) -> list[str]:
    """What whoever sets this paper should know."""
    said = []
    for posed in paper:
        for label, slip in sorted(posed.hidden_slips()):
            said.append(f"In part {label}, the slip {slip} gives the right answer, or is within rounding of it.")
        if unused := posed.working.unused:
            said.append(f"Question {posed.question.number} makes no use of {listed(unused)}, so the paper omits it.")
    return said

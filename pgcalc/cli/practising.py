"""`practice`: sets a run of questions, for a session or as a paper or its key."""

import random
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from pgcalc import api
from pgcalc.cli import streams
from pgcalc.cli.commands import PRACTICE_TOPICS
from pgcalc.cli.options import Request
from pgcalc.cli.printer import Printer
from pgcalc.cli.session import Session
from pgcalc.errors import InputError, about
from pgcalc.problem.files import file_label, load_document
from pgcalc.problem.readers import read_choice, whole_number
from pgcalc.quiz.files import Quiz, read_quiz
from pgcalc.quiz.numbers import read_seed
from pgcalc.quiz.posing import Posed
from pgcalc.quiz.practice import from_quiz, from_topics, numbered
from pgcalc.render.paper_layout import (
    lay_out_alone,
    lay_out_solution,
    question_title,
)

_MOST_QUESTIONS = 10_000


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
        if sys.stdin is None:
            raise InputError("standard input is closed, so no answer can be read. --paper prints the questions.")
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

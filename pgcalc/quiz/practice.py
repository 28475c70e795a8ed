"""An endless run of questions from quizzes: the user's own, or the topics in this package."""

from collections.abc import Iterator
from copy import copy
from importlib.resources import files
from random import Random
from typing import TypeVar

from pgcalc.problem.files import read_document
from pgcalc.quiz.files import Quiz, read_quiz
from pgcalc.quiz.posing import Posed, Setter

Card = TypeVar("Card")


def built_in(topic: str) -> Quiz:
    return read_quiz(read_document((files("pgcalc.quiz") / "topics" / f"{topic}.toml").read_text("utf-8")))


def _dealt(cards: list[Card], random: Random) -> Iterator[Card]:
    """Every card once, and then again in another order."""
    while True:
        yield from random.sample(cards, len(cards))


def from_topics(topics: list[str], seed: int) -> Iterator[tuple[Quiz, Posed]]:
    random = Random(f"{'/'.join(topics)}/{seed}")
    decks = {}
    for topic in _dealt(topics, random):
        if topic not in decks:
            quiz = built_in(topic)
            decks[topic] = Setter(quiz), _dealt(quiz.questions, random)
        setter, deck = decks[topic]
        question = next(deck)
        yield setter.quiz, setter.posed(question, setter.draw(random, [question]))


def from_quiz(quiz: Quiz, seed: int) -> Iterator[tuple[Quiz, Posed]]:
    """In the quiz's own order, since a question may refer to the one before."""
    setter, random = Setter(quiz), Random(seed)
    while True:
        yield from ((quiz, posed) for posed in setter.paper(setter.draw(random)))


def numbered(posed: Posed, number: int) -> Posed:
    """The same question, at another place in the run."""
    parts = [part._replace(label=f"{number}{part.label[-1]}") for part in posed.question.parts]
    targets = [target._replace(name=part.label) for part, target in zip(parts, posed.targets, strict=True)]
    moved = copy(posed)  # with what it has already worked out
    moved.question, moved.targets = posed.question._replace(number=number, parts=parts), targets
    return moved

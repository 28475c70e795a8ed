"""Which column of an export holds the answers to which part."""

import re

from pgcalc.errors import InputError, listed, quoted
from pgcalc.marking.register import Register, letters
from pgcalc.quiz.files import Part, Quiz

_LABEL = re.compile(r"(?<![\w.])(?:Q(?:uestion)? ?)?(\d{1,3})(?:\.? ?\(([a-z])\)|\.?([a-z])(?![\w']))", re.IGNORECASE)
_WHOLE_QUESTION = re.compile(r"Q(?:uestion)? ?(\d{1,3})\b(?!\.\d)", re.IGNORECASE)
_CANVAS_NUMBER = re.compile(r"^\d{3,}: ")
# Microsoft's and Google's forms repeat a question's heading over its points and its feedback.
_NOT_ANSWERS = re.compile(r"^(?:points|feedback) - |\[(?:score|feedback)\]$", re.IGNORECASE)
_RESPONSE = re.compile(r"response (\d{1,4})", re.IGNORECASE)


def find_columns(quiz: Quiz, export: Register) -> tuple[dict[str, int], list[str]]:
    """Each part's column by its label, and notes on what is left over."""
    headings = {
        place: _CANVAS_NUMBER.sub("", heading)
        for place, heading in enumerate(export.header)
        if place not in export.identifying and not _NOT_ANSWERS.search(heading)
    }
    columns: dict[str, int] = {}

    def take(part: Part, places: list[int]) -> None:
        if len(places) > 1:
            rivals = listed(quoted(export.header[place]) for place in places)
            raise InputError(f"{rivals} could each be part {part.label}. Give the part its column in the quiz file.")
        if places:
            columns[part.label] = places[0]
            del headings[places[0]]

    for part in quiz.parts:
        if wanted := letters(part.column):
            take(part, [at for at, text in headings.items() if wanted in (letters(text), letters(export.header[at]))])
    others = [part for part in quiz.parts if not part.column]
    responses = {at: int(found[1]) for at, text in enumerate(export.header) if (found := _RESPONSE.fullmatch(text))}
    if responses and others and max(responses.values()) != len(quiz.parts):
        raise InputError(
            f"it has {max(responses.values())} responses and the quiz has {len(quiz.parts)} parts, so their order "
            'cannot pair them. Give each part its column in the quiz file, as column = "Response 1".'
        )
    labels = {at: _label(quiz, text) for at, text in headings.items()}
    if responses:
        labels = {at: quiz.parts[number - 1].label for at, number in responses.items() if number <= len(quiz.parts)}
    for part in others:
        places = [at for at in headings if labels.get(at) == part.label]
        take(part, [at for at in places if _LABEL.match(headings[at])] or places)
    if not columns:
        raise InputError(
            "no column belongs to a part. Put the parts' labels, such as 1a or Q1(a), in the headings; or give each "
            "part its column in the quiz file."
        )
    notes = [
        f"Part {part.label} has no column, so it is not marked and adds nothing to any score."
        for part in quiz.parts
        if part.label not in columns
    ]
    if spare := [quoted(export.header[at]) for at in headings if labels.get(at)]:
        notes.append(f"Not marked: {listed(spare)}.")
    return columns, notes


def _label(quiz: Quiz, heading: str) -> str:
    """The first label in a heading. A question of one part may go by its number alone."""
    found, whole = _LABEL.search(heading), _WHOLE_QUESTION.match(heading)
    if whole and not (found and int(found[1]) == int(whole[1])):
        alone = any(each.number == int(whole[1]) and len(each.parts) == 1 for each in quiz.questions)
        return f"{int(whole[1])}{'a' if alone else ''}"
    return f"{int(found[1])}{(found[2] or found[3]).lower()}" if found else ""

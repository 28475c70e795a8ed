"""Goes through a sheet's plain lines in order, and gives each statement the time step that it falls under."""

import re
from collections import Counter
from collections.abc import Iterator

from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.headings import HEADING, When
from pgcalc.sheets.statements import RELATION, Passage, Statement, has_value
from pgcalc.sheets.tables import read_table, table_at

_CONTINUES = re.compile(rf"\s*(?:{RELATION})")
_UNFINISHED = re.compile(rf"(?:{RELATION}|\s[+×·*-])\s*$")
_WORKED_OUT = re.compile(r"=[^=]*=|^[^=\d]*\d[^=]*=[-\d\s.,\[\]]*$")
_HEADING = re.compile(HEADING)
_SUMMING_UP = re.compile(
    r"(?i)\W*(?:final (?!step)|answer|overall|summary|summing|adding|after (?:all|both|the ep)|averag(?:ing|e over)"
    r"|(?:mean|sum|total) over|batch|combin)"
)
# The student takes back something on this line or the one above.
_SECOND_THOUGHTS = re.compile(
    r"(?i)\b(?:no,? wait|wait,|wait no|oops|whoops|scratch that|correction|(?:is|'s|was) wrong|crossed out)"
)
_LONGEST_PASSAGE = 60  # lines
# The kinds whose indexes say nothing of how time is counted.
_UNTIMED = ("", "theta", "w", "reward", "x", "pi", "preferences")


def statements_in(lines: list[str], catalogue: Catalogue) -> list[Statement]:
    statements: list[Statement] = []
    when, title, timed_lines, start = When(), "", 0, 0
    while start < len(lines):
        if rows := table_at(lines, start):
            statements += read_table(rows, when, title, lambda text: catalogue.vocabulary.read(text) is not None)
            start = rows[-1][0]
            continue
        end = _end_of_passage(lines, start)
        if (text := "\n".join(lines[start:end])).strip():
            timed = bool(_HEADING.search(text))
            # A time step lasts until the next, unless each had one line of a list, or the sheet now sums up.
            if not timed and (timed_lines > 1 or _SUMMING_UP.match(text)):
                is_over = _SUMMING_UP.match(text) or when == When(when.episode)
                when = When() if is_over else When(when.episode)
            timed_lines = timed_lines + 1 if timed and has_value(_HEADING.sub("", text)) else 0
            passage = Passage(start + 1, text, when, title)
            statements += filter(_says_something, passage.statements)
            if _SECOND_THOUGHTS.search(text):
                for each in (each for each in statements[-9:] if each.links[-1].line >= start):
                    each.hedged = True
            when = passage.when
            if not any(has_value(link.text) for each in passage.statements for link in each.links):
                title = text.strip()
        start = end
    valued = [each for each in statements if any(has_value(link.text) for link in each.links)]
    _settle_times(valued, catalogue)
    on_line = Counter(line for each in valued for line in {link.line for link in each.links})
    for each in valued:
        each.is_last, each.is_alone = each is valued[-1], all(on_line[link.line] == 1 for link in each.links)
    return statements


def _end_of_passage(lines: list[str], start: int) -> int:
    """A line goes on while a bracket is open, or the next begins with =, or it stops halfway."""
    end, depth = start + 1, 0
    for at, line in _written_lines(lines, start):
        previous = lines[end - 1]
        more_terms = (
            re.match(r"\s*[+×] ", line) and "=" in lines[start] and not ("=" in line and _WORKED_OUT.search(previous))
        )
        if at > start and not depth and not (more_terms or _CONTINUES.match(line) or _UNFINISHED.search(previous)):
            break
        depth = max(0, depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")))
        end = end if depth else at + 1
    return end


def _written_lines(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    if lines[start].strip():
        yield from (each for each in enumerate(lines[start : start + _LONGEST_PASSAGE], start) if each[1].strip())


def _says_something(statement: Statement) -> bool:
    """A whole number in a sentence, as in "Question 3" or "all 3 weights", is no working."""
    if not any(has_value(link.text) for link in statement.links):
        return len(statement.links) > 1
    by_itself = (
        statement.ends_its_line
        and not statement.words
        and (statement.context == statement.title or statement.when.t is not None)
    )
    is_a_value = re.search(r"\.\d|\d ?[,/%*×]|\[-?\d+ ", statement.links[0].text)
    stated = len(statement.links) > 1 or statement.headed or re.search(r"\b(?:is|of|gives|get)$", statement.words)
    return bool(stated or by_itself or is_a_value)


def _settle_times(statements: list[Statement], catalogue: Catalogue) -> None:
    """Whether the sheet counts time from 0 or 1. Numbered steps are time steps if there is one for each."""
    for each in statements if not any(episode for episode, _ in catalogue.times) else ():
        if each.when.episode and each.when[1:] == (None, None):  # each "episode" is one sample of a batch
            each.when = When(step=each.when.episode)
    indexes = {each.when.t for each in statements if each.when.t is not None}
    for each in statements:
        name = catalogue.vocabulary.read(each.words if each.headed else each.links[0].text)
        if (
            name
            and name.understood
            and next((kind for kind in name.kinds if catalogue.by_kind[kind]), "") not in _UNTIMED
            and each.links[-1].text != "0"
        ):  # G is 0 past the end
            indexes.update(index for index in name.indexes if isinstance(index, int))
        if re.search(r"[a-z]\[\d\]", each.links[0].text):  # code counts from 0
            indexes.add(0)
    catalogue.note_counting(indexes)
    steps = sorted({each.when.step for each in statements if each.when.step is not None})
    times = [(0, t) for t in range(catalogue.length)] if len(steps) == catalogue.length else catalogue.times
    if len(steps) == len(times) > 1 and steps[0] < 2 and steps[-1] - steps[0] == len(steps) - 1:
        for each in statements:
            if each.when.step is not None:
                episode, t = times[each.when.step - steps[0]]
                each.when = When(episode or each.when.episode, t + catalogue.origin)

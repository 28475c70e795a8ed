"""The episode and the time step that a heading sets."""

import re
from typing import NamedTuple

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_UNIT = (
    r"(?i:time.?step|step|time|transition|pull|round|trial|iteration|visit|episode|ep|trajectory|rollout"
    r"|sample|response|completion|output|token)"
)
HEADING = (
    r"(?<![\w^{(])(?<![γ^]\ )t\ ?=\ ?\d{1,6}(?![\d,]*\.[.\d])|(?<=\()t\ ?=\ ?\d{1,6}|(?<![\w^{(])t\d{1,6}(?=:)"
    r"|(?<![\w^{(])i\ ?=\ ?\d{1,6}(?![\d,]*\.[.\d])"
    rf"|\b{_UNIT}\.?\ ?\d{{1,6}}(?!\.?\d|_|\ ?[=×*])"
    rf"|\b(?i:{'|'.join(_ORDINALS)}|\d(?:st|nd|rd|th))\ {_UNIT}\b(?!\ size)"
)


class When(NamedTuple):
    episode: int | None = None
    t: int | None = None
    step: int | None = None  # "Step 2" may be a time, or only the second thing that the student does

    def under(self, heading: str, before: str) -> "When":
        """A mention late in a sentence, as in "the same as in episode 1", is no heading."""
        first, _, rest = heading.casefold().partition(" ")
        counted = first in _ORDINALS
        number = _ORDINALS.index(first) + 1 if counted else int(re.sub(r"\D", "", heading))
        counted |= first[0].isdigit()
        word = rest if counted else first
        if len(re.findall(r"[^\W\d]{2,}", re.split(r"[.:;,]", before)[-1])) > 2 and "=" not in heading:
            return self
        if word.startswith(("ep", "traj", "roll")):
            return When(number)
        if not counted and re.match(r"t\b|t\d|time", word):
            return When(self.episode, number)
        return When(self.episode, step=number)

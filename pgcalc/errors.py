"""The errors that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be worked. The message names the given and says what would work."""


class MissingGiven(InputError):
    """A calculation needs a given that the problem does not state."""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Put the name of a given, a file or a line in front of any input error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{subject}: {error}") from None


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def quoted(text: object) -> str:
    """Offending text as a message shows it: short, and with no control characters."""
    shown = printable(str(text)[:61])
    return f'"{shown[:57]}..."' if len(shown) > 60 else f'"{shown}"'


def listed(words: Iterable[str], last: str = "and", most: int = 12) -> str:
    items = list(words)
    if len(items) > most:
        return f"{', '.join(items[:most])} {last} {len(items) - most} more"
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def did_you_mean(text: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, with a space before it, or nothing."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    closest = get_close_matches(text[:100].casefold(), spellings, n=1)
    return f" Did you mean {spellings[closest[0]]}?" if closest else ""

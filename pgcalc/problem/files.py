"""Problem files: TOML, JSON, JSON Lines, and pgcalc's own output."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from glob import glob
from io import BufferedIOBase
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, cast

from pgcalc import limits
from pgcalc.errors import InputError, about, printable, quoted
from pgcalc.problem.csv_columns import from_frame, is_csv, read_columns
from pgcalc.problem.problem import Problem, read_output, read_problem

# With its line number from JSON Lines, and with None from any other file.
ProblemText = tuple[int | None, bytes | str]
SCHEMA = 1
_OWN_OUTPUT = '"schema"'
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def file_label(path: str) -> str:
    return "standard input" if path == "-" else printable(path)


def matching(patterns: list[str]) -> list[str]:
    """Windows leaves wildcards to the program. A name that exists, or matches nothing, stays as it is."""
    paths = []
    for pattern in patterns:
        wild = re.search("[*?]", pattern) and not os.path.exists(pattern)
        paths += (sorted(glob(pattern.replace("[", "[[]"))) if wild else []) or [pattern]
    return paths


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    if path == "-":
        if sys.stdin is None:
            raise InputError("it is closed.")
        yield sys.stdin.buffer
        return
    try:
        stream = open(path, "rb")  # noqa: SIM115  (only the opening is an input error)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot open it: {getattr(error, 'strerror', error)}.") from None
    with stream:
        yield stream


def _within(data: bytes, most: int) -> bytes:
    if len(data) > most:
        raise InputError(f"it is larger than {most // 10**6} MB, which is the limit.")
    return data


def decoded(data: bytes, most: int) -> str:
    from charset_normalizer import from_bytes

    # With no sample to score as prose, which Greek symbols are not, the first encoding that fits is taken.
    reading = from_bytes(
        _within(data, most), steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if reading is None or "\0" in str(reading):
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(reading)


def read_bytes(path: str, most: int) -> bytes:
    with opened(path) as stream:
        return _within(stream.read(most + 1), most)


def _size_limit(start: bytes) -> int:
    own = _OWN_OUTPUT.encode() in start[:80].replace(b"\0", b"")
    return limits.OUTPUT_BYTES if own else limits.FILE_BYTES


def _rest(stream: IO[bytes], start: bytes) -> str:
    """The whole of a stream whose first bytes have been read."""
    start += stream.read(80)
    most = _size_limit(start)
    chunks = [start]  # one read would set aside memory for the whole limit
    while sum(map(len, chunks)) <= most and (chunk := stream.read(limits.FILE_BYTES)):
        chunks.append(chunk)
    return decoded(b"".join(chunks), most)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        keys = [key for key, _ in pairs]
        raise InputError(f"{quoted(next(key for key in table if keys.count(key) > 1))} is given twice.")
    return table


def read_document(text: str) -> Any:
    """Floats stay as their text, so that 0.1 is read as 1/10."""
    # What pasting from a web page or a chat brings along: code fences and no-break spaces.
    text = re.sub(r"^```.*", "", re.sub(r"\r\n?", "\n", text), flags=re.MULTILINE).replace("\u00a0", " ")
    if not text.strip():
        raise InputError("it is empty.")
    if text.count(",") > limits.FILE_VALUES and _OWN_OUTPUT not in text[:40]:
        raise InputError(f"it holds more than {limits.FILE_VALUES:,} values, which is the limit.")
    try:
        if re.match(r"(?:\s*(?:#|//).*\n)*[\s\[]*\{", text):
            return from_frame(json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_no_repeats))
        if is_csv(text):
            return read_columns(text)
        return tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError(f"it is not valid JSON: {error.msg} (at {where}).") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"it is not valid TOML: {error}. Write key = value, with names, fractions and pasted numbers in "
            'straight quotes: state = "left", alpha = "1/8".'
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or holds a number past the limit.") from None


def is_quiz(document: Any) -> bool:
    return isinstance(document, dict) and "question" in map(str.casefold, document)


def problem_in(document: Any, carry_on: bool = False) -> Problem:
    """The problem in a document. From a whole output that is its own problem or, to `carry_on`, its next one."""
    if is_quiz(document):
        raise InputError("it is a quiz, and not one problem. solve, issue, check and practice take a quiz.")
    if not isinstance(document, dict):
        raise InputError("it holds a list. Give one problem, or one on each line as JSON Lines.")
    if "error" in document and "line" in document:
        raise InputError(f"the command before this one failed: {document['error']}")
    if "schema" not in document:
        return read_problem(document)
    if document["schema"] != SCHEMA:
        raise InputError(f"its schema is not {SCHEMA}, which is the one that this pgcalc reads. Upgrade pgcalc.")
    givens = document.get("next" if carry_on else "givens")
    if document.get("command") in ("train", "derive", "formulas"):
        raise InputError(
            "this output is not a worked problem. After train, each curve's parameters are a problem file."
        )
    if not isinstance(givens, dict):
        raise InputError("this output has no problem to go on from. If a result holds a symbol, give its number first.")
    return read_output(givens if carry_on else givens | {"find": document.get("command")}, with_transition=not carry_on)


def load_document(path: str) -> Any:
    with opened(path) as stream:
        return read_document(_rest(stream, b""))


def load_problem(path: str, carry_on: bool = False) -> Problem:
    with about(file_label(path)):
        return problem_in(load_document(path), carry_on)


def _is_object(line: bytes | str) -> bool:
    try:
        return not line[:1].isspace() and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _finished(line: bytes, stream: IO[bytes]) -> bytes:
    """A long line whose start has been read. Past the size limit it comes cut short, and is refused when decoded."""
    if _size_limit(line) > len(line):
        return line + stream.readline(_size_limit(line))
    while (rest := stream.readline(limits.FILE_BYTES)) and not rest.endswith(b"\n"):
        pass
    return line


def _arrivals(stream: IO[bytes]) -> Iterator[list[bytes]]:
    """Lines, as many at a time as can be had without waiting."""
    begun = b""
    while data := cast(BufferedIOBase, stream).read1(limits.FILE_BYTES):
        *lines, begun = (begun + data).split(b"\n")
        yield lines
        if len(begun) > limits.FILE_BYTES:
            yield [_finished(begun, stream)]
            begun = b""
    yield [begun]


def problem_texts(path: str) -> Iterator[list[ProblemText]]:
    """The problems in a file, unread, in the groups in which they arrive."""
    suffix = Path(path).suffix.casefold()
    with opened(path) as stream:
        first = stream.readline(limits.FILE_BYTES + 1)
        if _size_limit(first) > limits.FILE_BYTES and not first.endswith(b"\n"):
            first += stream.readline(limits.OUTPUT_BYTES)
        named_lines = suffix in (".jsonl", ".ndjson")
        groups: Iterable[Sequence[bytes | str]]
        # Lines are answered as they arrive, but in UTF-16 a byte that looks like a line's end may be half a letter.
        if b"\0" not in first and (named_lines or (suffix != ".json" and _is_object(first))):
            groups = chain([[first]], _arrivals(stream))
        else:
            text = _rest(stream, first)
            if not named_lines and not _holds_lines(text):
                yield [(None, text)]
                return
            groups = [text.split("\n")]
        numbers = count(1)
        for lines in groups:
            yield [(number, line) for line, number in zip(lines, numbers, strict=False) if line.strip()]


def _holds_lines(text: str) -> bool:
    filled = [line for line in text.split("\n") if line.strip()]
    if len(filled) < 2 or filled[0].strip() == "{" or filled[0].lstrip()[0] == "[":
        return False
    return any(map(_is_object, filled))


def document_in(data: bytes | str, line: int | None) -> Any:
    if isinstance(data, bytes):
        data = decoded(data, _size_limit(data))
    if line is not None and not data.lstrip().startswith("{"):
        raise InputError(f"{quoted(data.strip())} is not a JSON object. JSON Lines has a whole problem on each line.")
    return read_document(data)

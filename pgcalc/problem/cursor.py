"""The parser's place among the tokens, what it knows of the brackets round that place, and its limits."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem.syntax import Node, Operation, Style
from pgcalc.problem.tokens import CLOSERS, Token, tokenise
from pgcalc.problem.unclear import refuse_unclear

FORMS = "Numbers look like -0.3, 1/3, 2^-13, 1e-3, 90% or ln(2), and vectors like 1,2,3."
# NumPy wraps a long vector near column 75. Short lines in one pair of brackets are MATLAB's rows.
_WRAPPED_VECTOR = re.compile(r"\s*\[[^\[;\n]{54,}\n[^\[;]*")


class Cursor:
    def __init__(self, text: str, style: Style) -> None:
        self.text, self.style = text, style
        self.tokens = tokenise(text.replace("\n", " ") if _WRAPPED_VECTOR.fullmatch(text) else text, style)
        refuse_unclear(text, self.tokens, style)
        self.tokens += [Token("", "", False, len(text), len(text))] * 3
        self.at = self.depth = self.operations = 0
        self.next = self.tokens[0]
        self.opener = -1  # the place of the innermost open bracket
        self.holds = self._survey()

    def _survey(self) -> dict[int, set[str]]:
        """What stands directly inside each bracket: a "comma", a "sign" between spaces, "numbers" apart."""
        holds: dict[int, set[str]] = defaultdict(set)
        openers = [-1]
        for place, token in enumerate(self.tokens):
            if token.kind in CLOSERS:
                openers.append(place)
            elif token.kind in (")", "]", "}", "end") and len(openers) > 1:
                openers.pop()
            elif token.kind == "," and self.tokens[place + 1].kind not in ("", ")", "]"):
                holds[openers[-1]].add("comma")
            elif token.spaced and token.kind in ("+", "-") and self.tokens[place + 1].spaced:
                holds[openers[-1]].add("sign")
            elif token.spaced and token.kind == "number" == self.tokens[place - 1].kind:
                holds[openers[-1]].add("numbers")
        return holds

    def peek(self, ahead: int) -> Token:
        return self.tokens[self.at + ahead]

    def advance(self) -> Token:
        self.at += 1
        token, self.next = self.next, self.tokens[self.at]
        return token

    def take(self, *kinds: str) -> str:
        return self.advance().kind if self.next.kind in kinds else ""

    def separators(self) -> str:
        """Takes what stands between two entries: any line ends, and at most one comma or semicolon."""
        marks = ""
        while mark := self.take(",", ";", "\n"):
            marks += mark
        if len(marks.strip()) > 1:
            self.fail(f"{quoted(self.text)} has an empty entry.")
        return marks

    def starts_an_exponent(self) -> bool:
        before = [token.kind for token in self.tokens[max(self.at - 3, 0) : self.at]]
        return "".join(before).rstrip("({+-").endswith("^")

    def since(self, start: int) -> tuple[int, int]:
        return start, self.peek(-1).end

    def source(self, node: Node) -> str:
        return self.text[node.span[0] : node.span[1]]

    def fail(self, reason: str = "") -> NoReturn:
        if not reason and "=" in self.text and self.style.is_given:
            reason = f"{quoted(self.text)} has a label that does not belong here. Give the numbers alone."
        where = f"at {quoted(self.next.text)}" if self.next.kind else "where it ends"
        advice = f" {FORMS}" if self.style.is_given else ""
        raise InputError(reason or f"cannot read {quoted(self.text)} {where}.{advice}")

    def count_operation(self) -> None:
        self.operations += 1
        if self.operations > limits.NUMBER_OPERATIONS:
            self.fail(f"{quoted(self.text)} has more than {limits.NUMBER_OPERATIONS} operations, which is the limit.")

    def operation(self, operator: str, *operands: Node, start: int | None = None) -> Operation:
        self.count_operation()
        return Operation(self.since(operands[0].span[0] if start is None else start), operator, operands)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > limits.NESTING:
            self.fail(f"{quoted(self.text)} is nested more than {limits.NESTING} deep, which is the limit.")
        yield
        self.depth -= 1

    def spaces_part_entries(self) -> bool:
        """Whether "1 -2" is two entries here."""
        if self.style is not Style.WORKING:
            return self.style.is_given
        holds = self.holds[self.opener]
        square = self.tokens[self.opener].kind == "[" and "sign" not in holds
        return "comma" not in holds and (square or "numbers" in holds)

    def space_may_end_entry(self) -> bool:
        """Whether "2 ln(2)" could be two entries here."""
        one_number = self.style is Style.NUMBER or (
            self.opener > 0 and self.tokens[self.opener - 1].kind in ("function", "frac", "/", "^", "}")
        )
        return self.spaces_part_entries() and not one_number and not self.holds[self.opener] & {"comma", "sign"}

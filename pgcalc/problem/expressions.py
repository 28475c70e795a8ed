"""The grammar of numbers, vectors and matrices. Text is parsed here, and never handed to eval or sympify."""

import re
from typing import Any, NamedTuple, NoReturn, TypeAlias

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem import literals
from pgcalc.problem.literals import Typed
from pgcalc.working.scalars import UNKNOWNS

# A number, or a list of numbers or of lists.
Parsed: TypeAlias = Typed | list[Any]

_TRANSPOSE = r"\^ ?(?:T|\{T\}|\(T\))|\.T"
_WORD = r"alpha|gamma|sqrt|exp|ln|log(?![\d_])|[αγG]|[^\W\d]+"
_TOKEN = re.compile(rf"( ?)(?:({literals.DECIMAL})|({_WORD})|(\*\*|{_TRANSPOSE}|\S|\n))")
_LONE_DECIMAL = re.compile(rf"-?{literals.DECIMAL}")
_LONG_FRACTION = re.compile(r"-?[0-9]{1,500}(?:/[0-9]{1,500})?")
_NUMBERS = re.compile(literals.DECIMAL)
_LETTERS = {"α": "alpha", "alpha": "alpha", "γ": "gamma", "gamma": "gamma", "G": "return"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FUNCTIONS = ("ln", "log", "exp", "sqrt")
_FORMS = "Numbers look like -0.3, 1/3, 2^-13, 1e-3, 90% or ln(2), and vectors like 1,2,3."


class _Token(NamedTuple):
    text: str
    spaced: bool
    numeric: bool


class _Parser:
    def __init__(self, text: str, symbols: bool) -> None:
        self.text, self.symbols = text, symbols
        self.tokens = [_Token(a or b or c, bool(space), bool(a)) for space, a, b, c in _TOKEN.findall(text)]
        self.tokens += [_Token("", False, False)] * 2
        self.at = self.depth = self.operations = 0
        self.spaced_signs: set[int] = set()  # the depths at which a sign has a space on each side

    @property
    def next(self) -> _Token:
        return self.tokens[self.at]

    def take(self, *texts: str) -> str:
        text = self.next.text
        if text in texts:
            self.at += 1
            return text
        return ""

    def fail(self, reason: str = "") -> NoReturn:
        where = f"at {quoted(self.next.text)}" if self.next.text else "where it ends"
        if not reason and "=" in self.text:
            reason = f"{quoted(self.text)} has a label that does not belong here. Give the numbers alone."
        raise InputError(reason or f"cannot read {quoted(self.text)} {where}. {_FORMS}")

    def nested(self, change: int) -> None:
        self.depth += change
        if self.depth > limits.NESTING:
            self.fail(f"{quoted(self.text)} is nested more than {limits.NESTING} deep, which is the limit.")

    def rows(self, closer: str) -> list[Any]:
        """Entries up to `closer`: a flat list, or a list of rows where ; or line ends divide them."""
        rows: list[list[Parsed]] = [[]]
        separators = set()
        separator = "start"
        while self.next.text != closer:
            if mark := self.take(",", ";", "\n"):
                if mark != "\n" and separator in ("start", ",", ";"):
                    self.fail(f"{quoted(self.text)} has an empty entry.")
                if mark == ";" or (mark == "\n" and not separator):
                    rows.append([])
                separator = separator or mark if mark == "\n" else mark
                continue
            if not separator and not self.next.spaced and self.next.text != "[":
                self.fail()
            separators.add(separator or " ")
            if separator != "start":
                self.operations = 0
            rows[-1].append(self.sum())
            separator = ""
        rows = [row for row in rows if row]
        if not rows:
            self.fail(f"{quoted(self.text)} holds no number. {_FORMS}")
        if {",", " "} <= separators:
            self.fail(f"{quoted(self.text)} mixes commas and spaces between entries. {literals.NO_DECIMAL_COMMA}")
        if " " in separators and self.depth in self.spaced_signs:
            self.fail(
                f"in {quoted(self.text)} a sign could subtract or start an entry. Put commas between the entries."
            )
        if ";" in separators or (len(rows) > 1 and len(set(map(len, rows))) == 1):
            return [row[0] if len(row) == 1 and isinstance(row[0], list) else row for row in rows]
        return [entry for row in rows for entry in row]

    def apply(self, operation: str, *operands: Parsed) -> Typed:
        self.operations += 1
        if self.operations > limits.NUMBER_OPERATIONS:
            self.fail(f"{quoted(self.text)} has more than {limits.NUMBER_OPERATIONS} operations, which is the limit.")
        numbers = [operand for operand in operands if isinstance(operand, Typed)]
        if len(numbers) < len(operands):
            self.fail(f"{quoted(self.text)} does arithmetic on a vector. Write out its entries.")
        return literals.operate(operation, numbers, self.text)

    def sum(self) -> Parsed:
        value = self.product()
        # In "1 -2" the sign starts the next entry.
        while self.next.text in ("+", "-") and not (self.next.spaced and not self.tokens[self.at + 1].spaced):
            if self.next.spaced:
                self.spaced_signs.add(self.depth)
            value = self.apply(self.take("+", "-"), value, self.product())
        return value

    def product(self) -> Parsed:
        value, divided = self.signed(), False
        while True:
            operation = self.take("*", "/")
            if not operation:
                if not self.multiplies(value):
                    return value
                if divided and self.next.text not in _LETTERS:
                    self.fail(f"in {quoted(self.text)} it is unclear what is below the line. Add brackets.")
            divided = operation == "/"
            square = self.next.text == "["
            right = self.signed()
            if square and not divided and isinstance(value, Typed):
                return self.scaled(value, right)
            value = self.apply(operation or "*", value, right)

    def multiplies(self, left: Parsed) -> bool:
        """Whether the next token is a factor written with no sign, as in 2ln(2), (0.1)(3) or 5 α G."""
        token = self.next
        if isinstance(left, list):
            return False
        if self.symbols and token.text in _LETTERS:
            return not token.spaced or self.tokens[self.at - 1].text in _LETTERS
        return not token.spaced and token.text in ("(", "[", *_FUNCTIONS)

    def scaled(self, factor: Typed, array: Parsed) -> Parsed:
        if isinstance(array, list):
            return [self.scaled(factor, entry) for entry in array]
        return literals.operate("*", [factor, array], self.text)

    def signed(self) -> Parsed:
        self.nested(1)
        sign = self.take("+", "-")
        value = self.signed() if sign else self.power()
        self.nested(-1)
        return self.apply("negate", value) if sign == "-" else value

    def power(self) -> Parsed:
        value = self.atom()
        while isinstance(value, list) and re.fullmatch(rf"'|T|{_TRANSPOSE}", self.next.text):
            self.at += 1
            value = self.transposed(value)
        if self.take("^", "**"):
            value = self.apply("^", value, self.signed())
        return self.apply("%", value) if self.take("%") else value

    def transposed(self, array: list[Any]) -> list[Any]:
        if not all(isinstance(row, list) for row in array):
            return array
        if len(set(map(len, array))) > 1:
            self.fail(f"the rows of {quoted(self.text)} differ in length.")
        return [list(column) for column in zip(*array, strict=True)]

    def atom(self) -> Parsed:
        token = self.next
        if token.numeric:
            self.at += 1
            return literals.read_decimal(token.text)
        if opener := self.take(*_CLOSERS):
            inside = self.rows(_CLOSERS[opener])
            self.at += 1
            return inside[0] if opener != "[" and len(inside) == 1 else inside
        if name := self.take(*_FUNCTIONS):
            self.nested(1)
            argument = self.atom()
            self.nested(-1)
            return self.apply(name, argument)
        if self.take("e", "E"):
            return Typed(sympy.E)
        if self.symbols and (letter := self.take(*_LETTERS)):
            return Typed(UNKNOWNS[_LETTERS[letter]])
        return self.fail()


def parse(text: str, symbols: bool = False) -> list[Any]:
    """The entries that `text` lists. With `symbols`, α, γ and G may stand in them."""
    if _LONG_FRACTION.fullmatch(text) and len(text) > limits.NUMBER_DIGITS:  # how JSON output writes 1e-200
        numerator, _, denominator = text.partition("/")
        whole = [Typed(sympy.Integer(int(part))) for part in (numerator, denominator or 1)]
        return [literals.operate("/", whole, text)]
    if _LONE_DECIMAL.fullmatch(text):
        return [literals.read_decimal(text)]
    if len(_NUMBERS.findall(text)) > 2 * limits.ARRAY_ENTRIES:
        raise InputError(f"{quoted(text)} is too long: the limit is {limits.ARRAY_ENTRIES:,} numbers.")
    return _Parser(literals.unwrapped(text), symbols).rows("")

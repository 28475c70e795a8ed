"""The one grammar of numbers, vectors, formulas and worked lines. Text is never handed to eval or sympify.

list     sums, parted by commas, semicolons, line ends or spaces
sum      products, joined by + and -
product  factors, joined by * and / or written side by side
factor   signs, then an atom, then any power, transpose or %
atom     a number, a name, a call, a \\frac, or a list in brackets
"""

import re
from dataclasses import replace

from pgcalc import limits
from pgcalc.errors import InputError, quoted
from pgcalc.problem.cursor import FORMS, Cursor
from pgcalc.problem.literals import NO_DECIMAL_COMMA, UNKNOWN_LETTERS, read_digits
from pgcalc.problem.syntax import Array, Call, Name, Node, Number, Operation, Style
from pgcalc.problem.tokens import CLOSERS, PREFIXES, Token
from pgcalc.problem.unclear import two_ways

_STARTS_A_FACTOR = ("name", "function", "prefix", "frac", *CLOSERS)
_PERCENT_SIGN = r" \%"
_MOST_CHARACTERS = 2 * limits.FILE_BYTES


def parse(text: str, style: Style = Style.WORKING) -> Node:
    if len(text) > _MOST_CHARACTERS or text.count(",") + len(text.split()) > 4 * limits.ARRAY_ENTRIES:
        raise InputError(f"{quoted(text)} is too long: the limit is {limits.ARRAY_ENTRIES:,} numbers.")
    return _Parser(text, style).whole()


def _is_array(node: Node) -> bool:
    return isinstance(node, Array) or (isinstance(node, Operation) and _is_array(node.operands[-1]))


def _is_unknown(token: Token) -> bool:
    return token.name is not None and token.name.text in UNKNOWN_LETTERS


def _row(entries: list[Node]) -> Node:
    return entries[0] if len(entries) == 1 else Array((entries[0].span[0], entries[-1].span[1]), tuple(entries))


class _Parser(Cursor):
    def whole(self) -> Node:
        # MATLAB prints a common factor on a line of its own.
        if [token.kind for token in self.tokens[:3]] == ["number", "*", "\n"]:
            scale = self.atom()
            self.advance()
            return self.operation("*", scale, _row(self.entries("")))
        return _row(self.entries(""))

    def entries(self, closer: str) -> list[Node]:
        """What is listed up to `closer`: entries, or rows where ; or line ends divide them."""
        if self.separators().strip():
            self.fail(f"{quoted(self.text)} has an empty entry.")
        if self.next.kind == closer:
            self.fail(f"{quoted(self.text)} holds no number. {FORMS}")
        rows: list[list[Node]] = [[]]
        separators: set[str] = set()
        before = most = self.operations
        while True:
            self.operations = before  # the limit is on each entry
            rows[-1].append(self.sum())
            most = max(most, self.operations)
            marks = self.separators()
            if self.next.kind == closer:
                break
            if not marks and (self.style is Style.FORMULA or not (self.next.spaced or self.next.kind == "[")):
                self.fail()
            separators.update(marks or " ")
            if ";" in marks or marks.startswith("\n"):
                rows.append([])
        self.operations = most
        self.refuse_mixed(separators)
        if ";" in separators or (len(rows) > 1 and len(set(map(len, rows))) == 1):
            return list(map(_row, rows))
        return [entry for row in rows for entry in row]

    def refuse_mixed(self, separators: set[str]) -> None:
        if {",", " "} <= separators:
            self.fail(f"{quoted(self.text)} mixes commas and spaces between entries. {NO_DECIMAL_COMMA}")
        if " " in separators and "sign" in self.holds[self.opener]:
            self.fail(
                f"in {quoted(self.text)} a sign could subtract or start an entry. Put commas between the entries."
            )

    def sum(self) -> Node:
        value = self.product()
        while self.next.kind in ("+", "-"):
            if self.next.spaced and not self.peek(1).spaced and self.spaces_part_entries():
                break
            value = self.operation(self.advance().kind, value, self.product())
        return value

    def product(self) -> Node:
        value = self.factor()
        divisor: Node | None = None
        while True:
            operator = self.take("*", "/")
            if not operator and not self.side_by_side(value):
                return value
            first = self.next
            right = self.factor()
            if divisor and not operator and not self.clears_the_line(first, right):
                below, beside = self.source(divisor), self.source(right)
                raise two_ways(self.text, f"brackets, as in /({below} {beside})", f"/{below} * {beside}")
            if operator == "/" and self.peek(-1).kind == "%" and not first.spaced and "%" not in self.source(value):
                raise self.unclear_percentage(f"{self.source(value)}/", self.source(right))
            divisor = right if operator == "/" else None
            value = self.operation(operator or "*", value, right)

    def unclear_percentage(self, start: str, last: str) -> InputError:
        """The % of 10^2% or 1/2% could take all of it, or only the last number."""
        return two_ways(self.text, f"({start}{last.rstrip(_PERCENT_SIGN)})% for a percentage", f"{start}({last})")

    def side_by_side(self, left: Node) -> bool:
        """Whether a factor comes next with no sign before it, as in 2ln(2), (0.1)(3) or α G."""
        token, last = self.next, self.peek(-1)
        if token.kind == "number":
            bare = last.kind in ("name", ")", "}") and not _is_array(left)
            return bare and not self.style.is_given and token.spaced and not self.spaces_part_entries()
        if token.kind not in _STARTS_A_FACTOR:
            return False
        if _is_array(left) and (self.style.is_given or (token.kind in CLOSERS and self.spaces_part_entries())):
            return False
        if not token.spaced or token.kind in ("[", "begin") or not self.space_may_end_entry():
            return True
        if _is_unknown(last) and token.kind != "frac":
            return True
        # Nobody writes 0 or 1 as a coefficient, and ln(2) ln(3) is a list as people type one.
        coefficient = self.source(left).lstrip("-−+")
        if coefficient in ("0", "1") or coefficient[:1].isalpha() or coefficient[:1] == "√" or token.kind == "frac":
            return False
        raise two_ways(self.text, f"* after {self.source(left)} to multiply", "commas between the entries")

    def clears_the_line(self, first: Token, factor: Node) -> bool:
        """Whether what follows a/b with no sign can only multiply the whole quotient."""
        if self.style.is_given:
            return _is_unknown(first) or _is_array(factor)
        return first.spaced or _is_array(factor)

    def factor(self) -> Node:
        if self.next.kind not in ("+", "-"):
            return self.power()
        sign = self.advance()
        with self.nested():
            value = self.factor()
        if sign.kind == "+":
            return replace(value, span=self.since(sign.start))
        return self.operation("negate", value, start=sign.start)

    def power(self) -> Node:
        value = self.atom()
        while self.next.kind == "transpose" or (self.next.text in ("'", "T", "\\top") and _is_array(value)):
            self.advance()
            value = self.operation("transpose", value)
        if self.take("^"):
            with self.nested():
                exponent = self.factor()
            base, power = self.source(value), self.source(exponent)
            if self.peek(-1).kind == "%":
                raise self.unclear_percentage(f"{base}^", power)
            if self.may_extend_exponent(value):
                beside = self.source(self.factor())
                raise two_ways(self.text, f"{base}^({power}{beside})", f"{base}^{power} * {beside}")
            value = self.operation("^", value, exponent)
        return self.operation("%", value) if self.take("%") else value

    def may_extend_exponent(self, base: Node) -> bool:
        """Whether what comes next could belong to the exponent before it, as in e^2π, e^θ x and e^θ(x + 1)."""
        last = self.peek(-1).kind
        power_of_e = last == "number" and base == Name(base.span, "e")
        if self.style is Style.FORMULA:
            return (power_of_e or last == "name") and self.next.kind in ("name", "(")
        return power_of_e and self.touches("name")

    def touches(self, *kinds: str) -> bool:
        return self.next.kind in kinds and not self.next.spaced

    def atom(self) -> Node:
        if self.next.kind not in ("number", *_STARTS_A_FACTOR):
            self.fail()
        padded = self.next.text.startswith("0") and self.starts_an_exponent()
        token = self.advance()
        if token.kind == "number":
            digits = re.sub("^0+(?=[0-9])", "", token.text) if padded else token.text  # a calculator's 10^-03
            return Number((token.start, token.end), read_digits(digits))
        if token.name and (token.kind == "name" or (token.kind == "prefix" and not self.starts_an_operand())):
            return token.name
        with self.nested():
            if token.name:
                self.count_operation()
                return self.call(token.name) if token.kind == "function" else self.prefixed(token.name)
            if token.kind == "frac":
                return self.operation("/", self.braced(), self.braced(), start=token.start)
            return self.bracketed(token)

    def starts_an_operand(self) -> bool:
        return self.next.kind == "number" or self.next.kind in _STARTS_A_FACTOR

    def braced(self) -> Node:
        return self.atom() if self.next.kind == "{" else self.fail()

    def bracketed(self, opener: Token) -> Node:
        outer, self.opener = self.opener, self.at - 1
        inside = self.entries(CLOSERS[opener.kind])
        self.advance()
        self.opener = outer
        if len(inside) == 1 and opener.kind in ("(", "{"):
            return replace(inside[0], span=self.since(opener.start))
        return Array(self.since(opener.start), tuple(inside))

    def call(self, name: Name) -> Node:
        if name.stem == "sqrt" and self.next.kind == "[":
            self.fail(f"cannot read the root in {quoted(self.text)}. Write it as a power, such as 8^(1/3).")
        argument = self.atom() if self.next.kind in CLOSERS else self.bare_argument(name)
        natural = name.stem == "log" and name.subscript in ("", "e")
        span = self.since(name.span[0])
        return Call(span, "ln", argument) if natural else Call(span, name.stem, argument, name.subscript)

    def bare_argument(self, name: Name) -> Node:
        """The 2 of ln 2, provided that what follows could not belong to it as well."""
        spaced, numeric = self.next.spaced, self.next.kind != "name"
        argument = self.factor()
        kind = self.next.kind
        if kind == "/":  # ln 3/ln 2 and √3/2 are always read one way
            unclear = self.peek(1).kind not in ("function", "prefix") and (spaced or name.stem != "sqrt")
        elif kind == "*":
            times_ten = self.peek(1).text == "10" and name.stem != "sqrt"
            unclear = numeric and (times_ten or (spaced and not self.next.spaced))
        else:
            unclear = kind in ("name", "(", "frac") and (numeric or not self.next.spaced or self.style is Style.FORMULA)
        if unclear:
            self.take("*", "/")
            rest = self.text[argument.span[1] : self.factor().span[1]]
            function, inside = self.source(name), self.source(argument)
            raise two_ways(self.text, f"{function}({inside}{rest})", f"{function}({inside}){rest}")
        return argument

    def prefixed(self, name: Name) -> Node:
        operator, subscript = PREFIXES[name.stem], name.subscript
        if operator == "∇" and self.touches("name") and self.peek(1).kind in ("name", "function"):  # ∇θ ln π
            subscript = variable.text if (variable := self.advance().name) else ""
        argument = self.product() if operator == "Σ" and self.next.kind not in CLOSERS else self.power()
        return Call(self.since(name.span[0]), operator, argument, subscript)

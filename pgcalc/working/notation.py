"""How formulas and values are spelt. This is the plain-text spelling; other formats subclass it."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, Self, TypeAlias

import sympy

from pgcalc.working import numerals
from pgcalc.working.arrays import Value
from pgcalc.working.interval import Approx
from pgcalc.working.numerals import Numeral
from pgcalc.working.scalars import UNKNOWNS, Coefficient, Scalar, is_symbolic, unknowns_in

# Text, and how tightly it binds: looser text gets brackets inside a tighter operation.
Ink: TypeAlias = tuple[str, int]
SUM, SIGNED, QUOTIENT, PRODUCT, POWER, ATOM, BRACKETED = range(7)

_LETTERS = {"alpha": "α", "gamma": "γ"}
_FUNCTIONS = {"log": "ln", "Abs": "abs"} | {name: name for name in ("exp", "tanh", "sigmoid", "relu", "sin", "cos")}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@lru_cache(maxsize=64)
def subscript(index: int | None) -> str:
    return "" if index is None else str(index).translate(_SUBSCRIPTS)


class Notation:
    """Spells terms with symbols or, when `numbers` is set, with their values put in."""

    times = " · "
    between_letters = ""
    plus, minus, comma = " + ", " - ", ", "

    def __init__(self, digits: int = 4) -> None:
        self.digits = digits
        self.numbers = False
        self.rounded = False
        self.exact_forms = True  # whether fractions and closed forms are kept
        self._spelt: dict[tuple[Any, bool, bool], tuple[Ink, bool]] = {}

    def in_decimals(self) -> Self:
        decimals = copy(self)
        decimals.exact_forms = False
        return decimals

    def _keeps_its_form(self, a: Scalar) -> bool:
        """Whether it is a closed form that is shown as one. The 2π of a density always is."""
        return not (a.is_Rational or type(a) is Approx) and (self.exact_forms or a.has(sympy.pi))

    @property
    def between_factors(self) -> str:
        return self.between_letters.strip() or self.times

    def spell(self, write: Callable[["Notation"], Ink], numbers: bool = False) -> Numeral:
        """The text that `write` gives, and whether it came out with nothing rounded."""
        self.numbers, self.rounded = numbers, False
        return Numeral(write(self)[0], not self.rounded)

    def result(self, value: Value) -> Numeral:
        """A value to the chosen number of places."""
        return self.spell(lambda n: n.value(value, lambda a: numerals.rounded(a, self.digits)))

    def in_full(self, value: Value, most_places: int = 6) -> Numeral:
        """A value with its fractions and closed forms kept, as far as they are short."""

        def numeral(a: Scalar) -> Numeral | None:
            if not a.is_Rational:
                return None if self._keeps_its_form(a) else numerals.rounded(a, self.digits)
            text = numerals.short_exact(a, max(most_places, self.digits), self.exact_forms)
            return Numeral(text, True) if text else numerals.rounded(a, self.digits)

        return self.spell(lambda n: n.value(value, numeral))

    def operand(self, value: Value, figures: int) -> Ink:
        """A value as it is put into a formula, with at least this many significant figures."""

        def numeral(a: Scalar) -> Numeral | None:
            return None if self._keeps_its_form(a) else numerals.operand(a, self.digits, figures, self.exact_forms)

        return self.value(value, numeral)

    def __call__(self, value: Value) -> str:
        """A value as a sentence quotes it."""
        text, exact = self.in_full(value)
        return text if exact else f"≈{text}"

    def equation(self, symbol: str, value: Value) -> str:
        text, exact = self.in_full(value)
        return f"{symbol} {'=' if exact else '≈'} {text}"

    def value(self, value: Value, numeral: Callable[[Scalar], Numeral | None] | None = None) -> Ink:
        """`numeral` spells each plain number, or gives None to keep a closed form."""
        if type(value) is tuple:
            if type(value[0]) is tuple:
                return self.matrix([[self.value(entry, numeral)[0] for entry in row] for row in value])
            return self.vector([self.value(entry, numeral)[0] for entry in value])
        if type(value) is Approx or value.is_Rational:
            shown = numeral(value) if numeral else numerals.operand(value, self.digits, 0, self.exact_forms)
        elif numeral:
            shown = None if is_symbolic(value) else numeral(value)
        else:
            return self._closed_form(value)
        if shown is None:
            return self._expression(value, numeral)
        if not shown.exact:
            self.rounded = True
        return self.numeral(shown.text)

    def _closed_form(self, expression: Any) -> Ink:
        """Remembered, since SymPy is slow to take one apart and a long column repeats them."""
        key = expression, self.numbers, self.exact_forms
        if key not in self._spelt:
            before, self.rounded = self.rounded, False
            self._spelt[key] = self.operand(expression, 0), self.rounded
            self.rounded = before
        ink, rounded = self._spelt[key]
        self.rounded |= rounded
        return ink

    def _expression(self, expression: Any, numeral: Callable[[Scalar], Numeral | None] | None) -> Ink:
        def inner(part: Any) -> Ink:
            return self.value(part, numeral)

        if isinstance(expression, Coefficient):
            return inner(expression.number)
        if expression.is_Symbol:
            return self.symbol(_LETTERS.get(expression.name, expression.name))
        if expression.is_NumberSymbol:
            return self.symbol("π" if expression is sympy.pi else "e")
        if expression.is_Add:
            terms = expression.as_ordered_terms()
            if not expression.free_symbols or unknowns_in(expression):
                terms.sort(key=_constants_first)
            texts = [inner(term)[0] for term in terms]
            return texts[0] + "".join(self.minus + t[1:] if t[0] == "-" else self.plus + t for t in texts[1:]), SUM
        if expression.is_Function:
            return self._applied(expression, inner(expression.args[0]))
        top, bottom = sympy.fraction(expression, exact=True)
        if bottom != 1 and not (bottom.is_Rational and expression.free_symbols):
            return self.fraction(inner(top), inner(bottom))
        if expression.is_Pow:
            if expression.exp is sympy.S.Half:
                return self.function("sqrt", inner(expression.base))
            return self.power(inner(expression.base), inner(expression.exp))
        if not expression.is_Mul:
            raise NotImplementedError(f"there is no notation for {expression.func.__name__}")
        return self._factors(expression, inner)

    def _applied(self, call: Any, argument: Ink) -> Ink:
        name = _FUNCTIONS.get(call.func.__name__)
        if name is None:
            raise NotImplementedError(f"there is no notation for {call.func.__name__}")
        # A bare ln 2 would swallow what follows it.
        return self.function(name, (argument[0], SUM) if name == "ln" and not call.free_symbols else argument)

    def _factors(self, product: Any, inner: Callable[[Any], Ink]) -> Ink:
        """Its number and then its letters, as in 2ln(2) · αG. Only what cannot run together stands side by side."""
        number, letters = product.as_independent(*product.free_symbols, as_Add=False)
        if number.could_extract_minus_sign() and not number.is_Rational:
            return "-" + self.tight(inner(-product), QUOTIENT), SIGNED
        factors = sorted(letters.as_ordered_factors(), key=_letter_order) if letters != 1 else []
        if abs(number) != 1:
            factors = [number, *factors] if factors else number.as_ordered_factors()
        first, *rest = map(inner, factors)
        plain_lead = first[1] > QUOTIENT or (first[1] == SIGNED and "/" not in first[0])
        text = last = first[0] if plain_lead else self.bracket(first)
        for ink in rest:
            piece = self.tight(ink, PRODUCT)
            text += (self.between_letters if _stay_apart(last, piece) else self.between_factors) + piece
            last = piece
        if number == -1:
            text = text[1:] if text[0] == "-" else "-" + text
        return text, SIGNED if text[0] == "-" else PRODUCT

    def symbol(self, text: str) -> Ink:
        return text, PRODUCT if " " in text else ATOM

    def numeral(self, text: str) -> Ink:
        if " " in text or text[0] == "-":
            return text, SUM if " " in text else SIGNED
        return text, QUOTIENT if "/" in text or "e" in text else ATOM

    def bracket(self, ink: Ink) -> str:
        return f"({ink[0]})"

    def tight(self, ink: Ink, at_least: int) -> str:
        return ink[0] if ink[1] >= at_least else self.bracket(ink)

    def vector(self, entries: Sequence[str]) -> Ink:
        return f"[{self.comma.join(entries)}]", BRACKETED

    def matrix(self, rows: Sequence[Sequence[str]]) -> Ink:
        return self.vector([self.vector(row)[0] for row in rows])

    def sum(self, parts: Sequence[Ink], negated: Sequence[bool] | None = None) -> Ink:
        signs = negated or [False] * len(parts)
        if len(parts) == 1 and not signs[0]:
            return parts[0]
        text = "-" + self.tight(parts[0], QUOTIENT) if signs[0] else parts[0][0]
        for i in range(1, len(parts)):
            text += (self.minus if signs[i] else self.plus) + self.tight(parts[i], QUOTIENT)
        return text, SUM if len(parts) > 1 else SIGNED

    def product(self, parts: Sequence[Ink]) -> Ink:
        if len(parts) == 1:
            return parts[0]
        if self.numbers:
            return "".join([self.tight(part, BRACKETED) for part in parts]), PRODUCT
        joined = [self.tight(part, QUOTIENT) + (self.times if part[1] == QUOTIENT else " ") for part in parts[:-1]]
        return "".join(joined) + self.tight(parts[-1], QUOTIENT), PRODUCT

    def fraction(self, top: Ink, bottom: Ink) -> Ink:
        negative = top[1] == SIGNED and "/" not in top[0]
        text = f"{top[0] if negative else self.tight(top, PRODUCT)}/{self.tight(bottom, POWER)}"
        return text, SIGNED if negative else QUOTIENT

    def power(self, base: Ink, exponent: Ink) -> Ink:
        if exponent[0].isdigit():
            return self.tight(base, ATOM) + exponent[0].translate(_SUPERSCRIPTS), self.binding_when_raised(base)
        return f"{self.tight(base, ATOM)}^{self.tight(exponent, ATOM)}", POWER

    def binding_when_raised(self, base: Ink) -> int:
        """(2)(-3)² needs no more brackets, but (2)3² would."""
        return POWER if base[1] == ATOM or not self.numbers else BRACKETED

    def transposed(self, ink: Ink) -> Ink:
        return self.tight(ink, ATOM) + "ᵀ", self.binding_when_raised(ink)

    def function(self, name: str, argument: Ink) -> Ink:
        if name == "exp":
            if len(argument[0]) > 12:
                return f"exp({argument[0]})", ATOM
            return f"e^{self.tight(argument, ATOM)}", POWER
        if name == "sqrt":
            return "√" + (self.bracket(argument) if "(" in argument[0] else self.tight(argument, ATOM)), POWER
        if name == "ln" and argument[1] == ATOM and not self.numbers:
            return f"ln {argument[0]}", PRODUCT
        return f"{name}({argument[0]})", ATOM

    def prefixed(self, operator: str, body: Ink) -> Ink:
        """An operator such as Σ or ∇ in front of what it acts on."""
        return f"{self.symbol(operator)[0]} {self.tight(body, PRODUCT)}", PRODUCT


def _stay_apart(left: str, right: str) -> bool:
    """Whether two factors read as two with no sign between them. 2 and 2^(1/3) do not, nor √2 and α."""
    if right[0].isdigit():
        return False
    if re.fullmatch(r"-?[0-9.]+|.*\)", left):
        return True
    return not re.search(r"[\^√]|ln ", left) and not re.match("[a-z]", right) and not left.endswith("e")


def _constants_first(term: Any) -> tuple[int, bool]:
    """Orders -0.5 + 5αG by degree in the missing givens, and 2 - √2 with its rational part in front."""
    return sum(int(term.as_powers_dict()[symbol]) for symbol in UNKNOWNS.values()), not term.is_Rational


def _letter_order(factor: Any) -> int:
    letters = list(UNKNOWNS.values())
    base = factor.as_base_exp()[0]
    if base in letters:
        return 2 + letters.index(base)
    return 0 if factor.is_Rational else 1

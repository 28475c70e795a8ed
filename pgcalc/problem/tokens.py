"""Typed text as tokens. ASCII, Unicode, LaTeX and what NumPy or PyTorch prints all give the same ones."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pgcalc.problem.literals import DECIMAL
from pgcalc.problem.syntax import Name, Style
from pgcalc.problem.text import LATEX_FONT, LATEX_SIGNS, LATEX_SPACE, LATEX_UNSEEN, RAISED, VULGAR, normalised, plain

FUNCTIONS = ("exp", "ln", "log", "sqrt", "tanh", "sigmoid", "relu", "sin", "cos", "abs")
PREFIXES = {"∇": "∇", "nabla": "∇", "grad": "∇", "Σ": "Σ", "∑": "Σ", "sum": "Σ", "∂": "∂", "partial": "∂"}
CLOSERS = {"(": ")", "[": "]", "{": "}", "begin": "end"}
_GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "Delta": "Δ", "epsilon": "ε", "varepsilon": "ε",
    "eta": "η", "theta": "θ", "lambda": "λ", "mu": "μ", "pi": "π", "rho": "ρ", "sigma": "σ", "tau": "τ",
    "phi": "φ", "varphi": "φ",
}  # fmt: skip
_MARKS = LATEX_SIGNS | {"**": "^", "·": "*", r"\cdot": "*", "&": ","}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304"}
# These multiply the bracket after them: γ(2) is never a name, as V(2) is.
_NEVER_LABELLED = ("α", "β", "γ", "λ", "τ", "e")

_RAISED, _LOWERED = f"{RAISED}ᵗⁿʰ", "₀-₎ₐ-ₜᵢⱼ"
_KEEPS_ITS_FORM = re.compile(f"[{_RAISED}{_LOWERED}{VULGAR}]")
_KNOWN = "|".join(sorted([*_GREEK, *FUNCTIONS, "nabla", "partial", "[dt]?frac"], key=len, reverse=True))
_TOKEN = re.compile(
    rf"""(?P<number>{DECIMAL})
    |(?P<space>[^\S\n]+|{LATEX_SPACE})
    |(?P<ignored>{LATEX_UNSEEN}|\$
        |(?:(?:np|numpy|torch|jnp)\.)?(?:[aA]rray|tensor|[mM]atrix|(?:float|int)(?:32|64))(?=\()
        |(?:np|numpy|torch|math)\.|Parameter\ containing:\s*
        |,\s*(?:(?:dtype|device|grad_fn|requires_grad)=[^,()]*|shape=\([^()]*\)))
    |(?P<transpose>\^\ ?(?:[({{]\ ?(?:T|\\top|\\intercal|{LATEX_FONT}T\}})\ ?[)}}]|T|\\top|\\intercal)|\.T)
    |(?P<font>{LATEX_FONT})
    |\\?(?P<matrix>begin|end)\{{[bp]?matrix\}}
    |(?P<vulgar>[{VULGAR}]|\\?[dt]?frac\ ?[0-9]\ ?[0-9])
    |(?P<raised>[{_RAISED}]+)
    |(?P<mark>\*\*|{"|".join(map(re.escape, LATEX_SIGNS))})
    |(?P<word>\\(?:hat|bar)\ ?(?:\{{\\?\w+\}}|\w)|\\?[A-Za-zÀ-ž]+[\u0302\u0304]?|[Α-ω][\u0302\u0304]?|[∇∑∂√])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
# Words run together, as in lnpi or alphaG. A word with anything else in it, such as "expected", stays whole.
_FIRST_OF_SEVERAL = re.compile(rf"({_KNOWN}|[Gx])(?=(?:{_KNOWN}|[Gx]){{1,8}}$)|ln(?=e$)")
_SUBSCRIPT = re.compile(
    rf" ?_ ?(?:{LATEX_FONT}|\{{)((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}"
    rf"|_([0-9]+|\\?[A-Za-z][A-Za-z0-9]*|[Α-ω])|([{_LOWERED}]+)"
)
_DIGITS = re.compile(r"([0-9]+)(?![0-9.])")  # the subscript of theta1
# The base of log10(100) and log2 8, though log2 alone is ln 2.
_BASE = re.compile(r"([0-9]+(?= ?\(|\\left)|(?:2|10)(?= [0-9.]))")
_PRIMES = re.compile(r"'+|\^\{?\\prime\}?")
_LABEL = re.compile(r"(?:\\left)?(?:\(([^()]{1,80}?)(?:\\right)?\)|\[([^\[\],\s]{1,80}?)(?:\\right)?\])")
# An x that means times, as in 2x10^3, 2x0.5 and 2 x 3. Touching a number, it does so in 2x3 too.
_TIMES_X = re.compile(r"[xX](?:(?= ?10 ?[\^*⁰¹²³⁴⁵⁶⁷⁸⁹⁻]|[0-9]*\.[0-9]| ?\[|\([-0-9.])| (?=[-+]?[\w.(\\√∇]))")
_TIMES_DIGIT = re.compile(rf"[xX][0-9]|{_TIMES_X.pattern}")
_AFTER_DELTA = re.compile(r" ?\\?([A-Za-z]+|[Α-ω])")


class Token(NamedTuple):
    kind: str  # number, name, function, prefix or, for a mark, the mark itself
    text: str
    spaced: bool  # whether a space comes before it
    start: int
    end: int
    name: Name | None = None


@lru_cache(maxsize=1024)
def _folded(character: str) -> str:
    return character if _KEEPS_ITS_FORM.match(character) else normalised(character)


def _spelt(text: str) -> str:
    """A subscript or a label, in one spelling."""
    words = re.sub(r"\s*(?:\\mid|\|)\s*", "|", text)
    return re.sub(r"[A-Za-z]+", lambda word: _GREEK.get(word[0], word[0]), re.sub(r"[{}\s]", "", plain(words)))


def _is_label(inside: str) -> bool:
    """Whether a bracket after a name says which one is meant, as (s′) and (a|s) do, and so is no factor."""
    bare = re.sub(rf"_\{{[^{{}}]*\}}|[{_LOWERED}]|(?<=[A-Za-z_]t)[-+]1", "", inside)
    if "|" in bare or "\\mid" in bare or bare.isdigit():
        return True
    return not re.search(rf"[-+*/^·{_RAISED}]|\.[0-9]|\\(?:times|cdot|frac)|^[0-9,;\s]*$", bare)


class _Scanner:
    def __init__(self, text: str, style: Style) -> None:
        pieces = [text.replace("\r", "\n")] if text.isascii() else list(map(_folded, text))
        self.text, self.style = "".join(pieces), style
        # Where each character stood before folding, so that spans point into the text as typed.
        self.origins = range(len(text)) if text.isascii() else [i for i, piece in enumerate(pieces) for _ in piece]
        self.at = self.start = 0
        self.spaced = False
        self.previous = ""
        self.braces: list[bool] = []  # for each open brace, whether it only sets a font

    def token(self, kind: str, text: str = "", name: Name | None = None) -> Token:
        token = Token(kind, text or kind, self.spaced, *self.span(), name)
        self.spaced, self.previous = False, kind
        return token

    def span(self) -> tuple[int, int]:
        return self.origins[self.start], self.origins[self.at - 1] + 1

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found[found.lastindex or 0]

    def tokens(self) -> Iterator[Token]:
        while found := _TOKEN.match(self.text, self.at):
            self.start, self.at = found.span()
            kind, text = found.lastgroup, found[0]
            if kind == "number":
                yield self.token(kind, text)
            elif kind == "space":
                self.spaced = True
            elif kind == "font":
                self.braces.append(True)
            elif kind == "word":
                yield self.word(text)
            elif kind == "raised":
                self.spaced = False
                yield from self.written_out("^", "(", *re.findall("[0-9]+|.", normalised(text)), ")")
            elif kind == "vulgar":
                top, bottom = re.findall("[0-9]" if text.isascii() else "[0-9]+", normalised(text))
                yield from self.written_out("frac", "{", top, "}", "{", bottom, "}")
            elif kind in ("transpose", "matrix"):
                yield self.token(found["matrix"] or kind, text)
            elif kind != "ignored" and not (text == "}" and self.closes_a_font()):
                if text == "{":
                    self.braces.append(False)
                yield self.token(_MARKS.get(text, text), text)

    def closes_a_font(self) -> bool:
        return bool(self.braces) and self.braces.pop()

    def written_out(self, *pieces: str) -> Iterator[Token]:
        """The tokens that one raised run or one fraction sign stands for."""
        for piece in pieces:
            if len(piece) == 1 and piece.isalpha():
                yield self.token("name", piece, Name(self.span(), piece))
            else:
                yield self.token("number" if piece.isdigit() else piece, piece)

    def means_times(self) -> bool:
        if self.style is Style.FORMULA or self.previous not in ("number", "name", ")", "]", "}", "%"):
            return False
        touching = self.previous == "number" and not self.spaced
        return bool((_TIMES_DIGIT if touching else _TIMES_X).match(self.text, self.start))

    def word(self, text: str) -> Token:
        if self.means_times():
            self.at = self.start + 1
            return self.token("*", text[0])
        if accented := re.fullmatch(r"\\(hat|bar) ?\{?\\?(\w+)\}?", text):
            return self.name(_GREEK.get(accented[2], accented[2]) + _ACCENTS[accented[1]])
        word = text.lstrip("\\")
        if first := _FIRST_OF_SEVERAL.match(word):
            self.at -= len(word) - first.end()
            word = first[0]
        if word in ("frac", "dfrac", "tfrac"):
            return self.token("frac", text)
        function = "sqrt" if word == "√" else word.lower()
        if function not in FUNCTIONS:
            return self.name(_GREEK.get(word, word))
        self.leave_font()
        base = self.take(_SUBSCRIPT) or self.take(_BASE) if function == "log" else ""
        return self.token("function", text, Name(self.span(), function, _spelt(base)))

    def leave_font(self) -> None:
        """In \\mathbf{x}_1 the subscript belongs to the letter inside the braces."""
        if self.text.startswith("}", self.at) and self.braces[-1:] == [True]:
            self.braces.pop()
            self.at += 1

    def name(self, stem: str) -> Token:
        if stem == "Δ":
            stem += _spelt(self.take(_AFTER_DELTA))
        self.leave_font()
        primes = self.take(_PRIMES)
        subscript = _spelt(self.take(_SUBSCRIPT) or self.take(_DIGITS))
        primes = primes or self.take(_PRIMES)
        label = ""
        if self.style is Style.WORKING and stem not in _NEVER_LABELLED and stem not in PREFIXES:
            bracket = _LABEL.match(self.text, self.at)
            if bracket and _is_label(bracket[1] or bracket[2]):
                label = _spelt(self.take(_LABEL))
        stem = unicodedata.normalize("NFC", stem)
        name = Name(self.span(), stem, subscript, 1 if "prime" in primes else len(primes), label)
        return self.token("prefix" if stem in PREFIXES else "name", self.text[self.start : self.at], name)


def tokenise(text: str, style: Style) -> list[Token]:
    """The tokens, without the quotes or the full stop of a sentence round them."""
    tokens = list(_Scanner(text, style).tokens())
    start, end = 0, len(tokens)
    while start < end and tokens[start].kind in ('"', "`", "\n"):
        start += 1
    while start < end and tokens[end - 1].kind in ('"', "`", "\n"):
        end -= 1
    if end - start > 1 and tokens[end - 1].kind == "." and not tokens[end - 1].spaced:
        end -= 1
    if end - start > 1 and tokens[start].kind + tokens[end - 1].kind in ("''", "<>"):
        start, end = start + 1, end - 1
    return tokens[start:end]

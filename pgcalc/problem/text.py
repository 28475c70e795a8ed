"""Text as PDFs, LaTeX, NumPy and MATLAB print it, brought to one plain spelling."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache
from numbers import Integral

from pgcalc import limits
from pgcalc.errors import InputError, did_you_mean, listed, printable, quoted

INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad\u200e\u200f\u2061\u2062"
PRIMES = "′’‘´ʹ"
_CHARACTERS = str.maketrans(
    dict.fromkeys("−‐‑‒–—―﹣－", "-")
    | dict.fromkeys(INVISIBLE, "")
    | dict.fromkeys("×∗✕", "*")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys(PRIMES, "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("⟨〈〈", "(")
    | dict.fromkeys("⟩〉〉", ")")
    | dict.fromkeys("→⟶⇒➔➝↦", "->")
    | {"ᵀ": "^T", "⊤": "T", "ˆ": "^", "⋯": "...", "\r": "\n"}
)
RAISED, LOWERED, VULGAR = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀-₉", "¼-¾⅐-⅞"
# In plain figures these would say something else: 1½, 1₂, 1¹⁄₂, 2²^3 and ln½².
_UNCLEAR_SMALL_FIGURES = re.compile(
    rf"(?<![^\W\d])\d\s?[{VULGAR}]|(?<!\w)[0-9.]+[{LOWERED}]|[{RAISED}](?:[/⁄∕][{LOWERED}]|\s?(?:\^|\*\*)\s?[-\d({{])"
    rf"|(?:ln|log[{LOWERED}]*|exp|sqrt|√|tanh|sigmoid|relu|abs) ?[{VULGAR}][\w^⁻]"
)
# What LaTeX's commands mean, for the tokeniser too.
LATEX_SIGNS = {
    r"\times": "*", r"\cdot": "·", r"\div": "/", r"\%": "%", r"\\": ";", r"\langle": "(", r"\rangle": ")",
    r"\{": "{", r"\}": "}",
}  # fmt: skip
LATEX_SPACE = r"\\[,;: ]|\\q?quad"
LATEX_UNSEEN = r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|boxed)(?![a-z])|\\[()\[\]!]|\{\}"
LATEX_FONT = r"\\(?:text[a-z]*|math[a-z]+|boldsymbol|bm|vec|operatorname)\s*\{"
_LATEX = [
    (r"\\[lc]?dots", "..."),
    *((re.escape(command), sign) for command, sign in LATEX_SIGNS.items()),
    (LATEX_UNSEEN, ""),
    (LATEX_SPACE, " "),
    (LATEX_FONT + r"([^{}]*)\}", r"\1"),
    (r"\\(?:top|intercal)", "T"),
    (r"\\(?:to|mapsto|(?:long)?rightarrow|Rightarrow)(?![a-z])", "->"),
    (r"\\approx", "≈"),
    (r"\\(?:leftarrow|gets)", "←"),
    (r"\\([A-Za-z]+)", r"\1"),
]
_END_MARKERS = {"terminal", "term", "end", "done", "sT", "terminalstate", "sterminal"}


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_CHARACTERS)).translate(_CHARACTERS)


def refuse_unclear_small_figures(text: str) -> None:
    if _UNCLEAR_SMALL_FIGURES.search(text):
        raise InputError(f"{quoted(text)} could be read in two ways. Write it as a decimal, such as 1.5.")


def plain(text: str) -> str:
    """One spelling for dashes, spaces, quotes, arrows, raised powers and LaTeX's commands.

    It only respells. What binds to what, as in a \\frac or a matrix, is left for the parser.
    """
    if not text.isascii():
        refuse_unclear_small_figures(text)
        text = re.sub(f"[{VULGAR}]", r"(\g<0>)", text)
        text = re.sub(f"(?<=log)[{LOWERED}]+", r"_{\g<0>}", text)
        text = normalised(re.sub(f"[{RAISED}]+", r"^(\g<0>)", text))
    if "\\" in text:
        for pattern, replacement in _LATEX:
            text = re.sub(pattern, replacement, text)
    text = text.replace("\r", "\n").strip()
    return text.strip("$").strip() if text[:1] == "$" == text[-1:] else text


def one_line(text: str) -> str:
    """Text that is safe to print: no control characters, and single spaces."""
    return " ".join(printable(text).split())


def _unquoted(text: str) -> str:
    name = " ".join(plain(text).split()).rstrip(". ")
    if not re.fullmatch(r"\w+'+", name):  # s' keeps its prime
        name = name.strip("\"'` ")
    return name if name == text else _unquoted(name)


def read_name(raw: object) -> str:
    """A state's or an action's name as it is shown: unquoted, and otherwise as typed."""
    if isinstance(raw, bool) or not isinstance(raw, str | Integral):
        raise InputError(f"{quoted(raw)} is not a name.")
    name = _unquoted(str(raw)) if len(str(raw)) <= 4 * limits.NAME_LENGTH else ""
    if not name or len(name) > limits.NAME_LENGTH or not name.isprintable() or re.search(r"[,;=\\]|->", name):
        raise InputError(
            f"{quoted(raw)} is not a name: use 1 to {limits.NAME_LENGTH} characters, with no , ; = \\ or ->."
        )
    return name


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What decides whether two spellings are one name: s0, S_0 and s_{0} are, and so are center and centre."""
    bare = re.sub(r"[\s_{}$]", "", name)
    if bare in ("sT", "ST"):  # the last state, where s_t is the one at time t
        return "sT"
    key = bare.casefold()
    return "center" if key == "centre" else key.removeprefix("+")


def is_end_marker(name: str, *declared: Container[str]) -> bool:
    """Whether a name ends an episode. Any marker but "terminal" itself may be declared as an ordinary state."""
    key = name_key(name)
    return key == "terminal" or (key in _END_MARKERS and not any(name in names for names in declared))


class Names(tuple[str, ...]):
    """Names in order, found under any of their spellings."""

    _places: dict[str, int]

    def __new__(cls, names: Iterable[str] = ()) -> "Names":
        self = super().__new__(cls, names)
        self._places = {}
        for place, name in enumerate(self):
            if self._places.setdefault(name_key(name), place) != place:
                raise InputError(f"{quoted(name)} is there twice (letter case does not tell names apart).")
        return self

    def __contains__(self, name: object) -> bool:
        return name_key(str(name)) in self._places

    def place(self, name: str, among: str) -> int:
        if name not in self:
            raise InputError(f"{quoted(name)} is not among {among}: {listed(self)}.{did_you_mean(name, self)}")
        return self._places[name_key(name)]

    def covers(self, others: Iterable[str]) -> bool:
        return all(name in self for name in others)

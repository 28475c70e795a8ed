"""Reads a name, in symbols or in words, for the kinds of quantity that it may mean."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice, product
from typing import NamedTuple

from pgcalc.marking import synonyms
from pgcalc.marking.synonyms import ROLES
from pgcalc.problem.text import name_key

_SPELLINGS = [row.split() for row in synonyms.SPELLINGS.split("|")]
WORDS = {word: [row[0] for row in _SPELLINGS if word in row] for spellings in _SPELLINGS for word in spellings}
_FILLER = set(synonyms.FILLER.split())
_PHRASES = [(re.compile(pattern), plain) for pattern, plain in synonyms.PHRASES]
_GREEK = ("theta", "mu", "sigma", "pi", "delta", "gamma", "alpha", "beta", "lambda", "phi", "eta", "psi", "tau")
_SYMBOLS = {*_GREEK, "ln", "log", "exp", "sqrt", "grad", "nabla", "tanh", "max", "min"}
_RUN_TOGETHER = re.compile("|".join([*_SYMBOLS, "new", "old", "next", "std", "var", "[dwxtGVR]"]))
_POLICY_ARGUMENTS = re.compile(r"(?:π|pi)(?:_\w+)? ?\(([^()]*)\)")
_ENTRY_OF = {"mu": ("theta",), "V": ("w",)}
_ENDINGS = {"new": "new", "step": "change", "next": "next"}
_LOOSE_LETTERS = (["R"], ["z"])
_MOST_READINGS = 16


class _Row(NamedTuple):
    kinds: list[str]
    needs: list[str]
    allows: list[str]


_ROWS = [_Row(*map(str.split, row.split("|"))) for row in synonyms.MEANINGS.strip().splitlines()]


class Name(NamedTuple):
    kinds: tuple[str, ...]
    role: str = ""  # new, next, old, change or update
    indexes: tuple[int | str, ...] = ()  # numbers and names of states or actions: a time, an entry or a row
    understood: bool = True  # every word of it
    loose: bool = False


def kind_and_role(kind: str) -> tuple[str, str]:
    """theta_new is the new theta, and theta_step its change."""
    stem, _, last = kind.rpartition("_")
    return (stem, _ENDINGS[last]) if stem not in ("", "kl_old") and last in _ENDINGS else (kind, "")


def is_symbol(word: str) -> bool:
    """Whether Latin letters spell mathematics, as theta and dlogpi do."""
    return word.casefold() in _SYMBOLS or bool(_run_together(word))


def _run_together(word: str) -> list[str]:
    pieces = _RUN_TOGETHER.findall(word)
    return pieces if "".join(pieces) == word and word not in ("new", "old", "next") else []


class Vocabulary:
    """`labels` are the problem's states and actions. `own` pairs each kind that it has with a name for it."""

    def __init__(self, labels: Iterable[str], own: Iterable[tuple[str, str]]) -> None:
        keys = {label: name_key(label) for label in labels if not label.isdecimal()}
        self.keys = set(keys.values())
        spellings = sorted(map(_any_spelling, keys), key=len, reverse=True)
        self._label = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(spellings) or '(?!)'})(?![A-Za-z0-9])")
        self._own = [_Row([kind], self._needs(name), []) for kind, name in dict.fromkeys(own)]
        self._kinds = {row.kinds[0] for row in self._own}
        self._known = {word for row in (*_ROWS, *self._own) for word in (*row.needs, *row.allows)}
        self._read: dict[str, Name | None] = {}

    def _needs(self, name: str) -> list[str]:
        words = (word for word in self._words(name) if word.isalpha() or word in WORDS)
        return sorted({_meanings(word)[0] for word in words if word.casefold() not in _FILLER}.difference(ROLES))

    def labels_in(self, text: str) -> set[str]:
        return {word[1:-1] for word in self._words(f" {text}") if word[0] == "<"} | set(
            re.findall(r"\b(other)s?\b", text)
        )

    def _shortened(self, found: re.Match[str]) -> str:
        """The L of θ_L."""
        meant = [key for key in self.keys if key.startswith(found[0].casefold())]
        return f"<{meant[0]}>" if len(meant) == 1 and found[0] not in ("a", "A", "s", "S", "t", "w") else found[0]

    def _marked(self, found: re.Match[str]) -> str:
        return found[0] if not found.start() and found[0] in WORDS else f"<{name_key(found[0])}>"

    def _time_only(self, found: re.Match[str]) -> str:
        """In ∇ ln π(a|s₁) the action picks out no entry."""
        state = re.search(r"[sS]_?\{?([0-9₀-₉]+)", self._label.sub("", found[1]))
        return f" π {state[1] if state else ''} "

    def _words(self, text: str) -> list[str]:
        """Words, symbols and numbers. A state or an action comes as <name>."""
        for pattern, plain in _PHRASES:
            text = pattern.sub(plain, text)
        text = self._label.sub(self._marked, unicodedata.normalize("NFKD", text))
        text = re.sub(r"(?<=[_(\[{])[A-Za-z]{1,4}(?![A-Za-z0-9])", self._shortened, text)
        words: list[str] = []
        for word in re.findall(r"<[^<>]+>|[A-Za-z]+|[0-9]{1,6}|[Ͱ-Ͽ∇∂'*×·]| [-+/] |(?<=\b[aAG])-", text):
            whole = not word.isalpha() or not word.isascii() or word.casefold() in WORDS
            words += [word] if whole else _run_together(word) or re.findall("[A-Z]?[a-z]+|[A-Z]+", word)
        return words

    def read(self, text: str) -> Name | None:
        """None if no word of it names a quantity."""
        if text not in self._read:
            self._read[text] = self._name(text)
        return self._read[text]

    def _name(self, text: str) -> Name | None:
        spelt = self._words(text)
        if any(_meanings(word)[0] in ("grad", "score") for word in spelt):
            spelt = self._words(_POLICY_ARGUMENTS.sub(self._time_only, text))
        indexes = tuple(int(w) if w.isdecimal() else w[1:-1] for w in spelt if w.isdecimal() or w[0] == "<")
        spelt = [word for word in spelt if not word.isdecimal() and word[0] != "<"]
        role = next((role for role in ROLES if any(role in _meanings(word) for word in spelt)), "")
        said = [word for word in spelt if word.casefold() not in _FILLER and _meanings(word)[0] not in ROLES]
        # Beside another name, a or A is the action that it speaks of, or an article.
        letters = re.findall(r"^[aA](?![a-z])", text) if role else [word for word in spelt if word in ("a", "A")]
        said = said or letters[-1:]
        known = [word for word in said if self._known.intersection(_meanings(word))]
        if spelt == ["d"]:
            return Name(("direction", "delta", "deviation"), "", indexes, loose=True)
        if not known and role in ("change", "update", "new"):
            return Name(("theta", "w"), role, indexes, not said, loose=True)
        if not (found := self._kinds_for(known)):
            return None
        kinds, understood = found
        if role == "old":  # perhaps of the policy that is compared with
            kinds = (*(f"old_{kind}" for kind in kinds if f"old_{kind}" in self._kinds), *kinds)
        if "d" in spelt[:1]:  # a change, or a derivative
            kinds += ("grad_logpi_sigma", "?") if "sigma" in kinds else ("grad_logpi", "factor", "?")
        if indexes:  # with one-hot features, μ(left) is an entry of θ
            kinds += _ENTRY_OF.get(kinds[0], ())
        if said in (["α"], ["alpha"]):
            kinds += ("alpha_w",)
        return Name(kinds, role, indexes, understood and known == said, "?" in kinds or said in _LOOSE_LETTERS)

    def _kinds_for(self, words: list[str]) -> tuple[tuple[str, ...], bool] | None:
        """The kinds that these words name, and whether that accounts for all of them."""
        readings = islice(product(*map(_meanings, words)), _MOST_READINGS)
        is_symbolic = bool(words) and (len(words[0]) == 1 or is_symbol(words[0]))
        fits = [fit for said in readings if (fit := self._best_row(said, is_symbolic))]
        if not fits:
            return None
        best, first = min(fits, key=lambda fit: fit[0])
        rows = [first, *(row for rank, row in fits if not any(rank) and row is not first)]
        kinds = [kind for row in rows for kind in row.kinds if kind != "?" or row is first]
        kinds += (own.kinds[0] for row in rows for own in self._own if set(own.needs) == set(row.needs))
        is_ambiguous = len(rows) > 1 and not is_symbolic
        return tuple(dict.fromkeys([*kinds, "?"] if is_ambiguous else kinds)), not best[0]

    def _best_row(self, said: tuple[str, ...], is_symbolic: bool) -> tuple[tuple[bool, bool], _Row] | None:
        """With whether it leaves a word out, and whether this problem has none of its kinds."""

        def rank(row: _Row) -> tuple[bool, bool]:
            return not {*row.needs, *row.allows}.issuperset(said), self._kinds.isdisjoint(row.kinds)

        def unlikeliness(row: _Row) -> tuple[tuple[bool, bool], bool]:
            # In symbols the first is what is meant: π_θ is a policy, and θ_π its parameters.
            return rank(row), is_symbolic and row.needs[0] != said[0]

        rows = [row for row in (*_ROWS, *self._own) if row.needs and set(said).issuperset(row.needs)]
        return (rank(row := min(rows, key=unlikeliness)), row) if rows else None


def _meanings(word: str) -> list[str]:
    folded = word.casefold() if word.isascii() else word
    return WORDS.get(word) or WORDS.get(folded) or [folded if len(word) > 1 else word]


def _any_spelling(label: str) -> str:
    """A pattern for s0, S_0 and s_{0} alike. A single letter keeps its case, since a is not the action A."""
    pieces = [re.escape(piece) for piece in re.findall(r"\d+|[^\d\s_]+", label)]
    pattern = re.sub("(?i)cent(?:er|re)", "cent(?:er|re)", r"[\s_{]*".join(pieces))
    return f"(?i:{pattern})" if len(label) > 1 else pattern

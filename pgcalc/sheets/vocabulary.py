"""What students call each quantity, in symbols or in words."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from pgcalc.problem.text import name_key

# Each word, and then its other spellings.
_SPELLINGS = """
theta θ parameter parameters param params | w ω omega | weight weights wt | mu μ mean | sigma σ sd std spread stdev
| variance var | pi π p P prob probs probability probabilities policy softmax sigmoid density pdf Pr chance chances
| h z preference preferences pref prefs logit logits
| grad ∇ ∂ nabla gradient gradients grads derivative eligibility g wrt respect
| score scores psi ψ | ln log | exp e exps exponential exponentials exponentiate exponentiating
| sum Σ total Z denominator denom normaliser normalizer normalisation normalization partition
| x φ phi feature features feat hot onehot | expected E average avg expectation bar
| G return returns ret | reward r R rewards | V v value values val | b baseline | Q q | delta δ td tde error errors err
| target targets y | advantage advantages adv Â A gae | action a | alpha α lr rate size stepsize | beta β | eta η
| gamma γ discount | lambda λ lam | deviation dev diff difference residual gap | factor coefficient coeff coef scalar
| ratio ratios ρ rho | surrogate clip clipped
| standardised standardized normalised normalized norm whitened
| actor | critic | J objective | loss L | answer ans result | change Δ d increment step changes | update updates
| new updated final after ' prime becomes | next successor | old initial current before original start
"""
WORDS = {spelling: row.split()[0] for row in _SPELLINGS.split("|") for spelling in row.split()}
_ROLES = ("change", "next", "new", "update", "old")
_FILLING = """the a an of for in at on to is are was be so and then thus hence therefore we i get gets got have has
    this that its it our my with vector matrix row entry component element function term state s t given gives
    giving here which equals about approximately roughly taken chosen sampled selected discounted linear gaussian hat
    frac estimate estimated equal as only just by both each all same still again simply one now finally batch other
    first second third fourth last st nd rd th ep episode"""
_FILLER = set(_FILLING.split())
_GREEK = ("theta", "mu", "sigma", "pi", "delta", "gamma", "alpha", "beta", "lambda", "phi", "eta", "psi", "tau")
_SYMBOLS = {*_GREEK, "ln", "log", "exp", "sqrt", "grad", "nabla", "tanh", "max", "min"}
_RUN_TOGETHER = re.compile("|".join([*_SYMBOLS, "new", "old", "next", "std", "var", "[dwxtGVR]"]))

_SAME = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"Â|A_?hat|^[aA][_^]\{?(?:π|pi)", " adv "),
        (r"Ã|A_?tilde", " standardised "),
        (r"(?<=\()(?:a ?= ?)?-?\d*\.\d+(?= ?[|)])", ""),  # π(0.8|s)
        (r"(?<=[_({])T\b|_T$", " terminal "),
        (r"^aG$", "α*G"),
        (r"ĝ|\bg_?hat", " grad J "),
        (r"\u0304|(?<=[Rx])bar", " bar "),
        (r"(?:σ|sigma)(?:²|\^\{?2\}?|\*\*2|2| squared|_sq)", " variance "),
        (r"(?i)(?:standard|std)[ ._]*dev\w*", " sd "),
        (r"\bDelta[ _]?(?=[^\W\d])|\bdelta[ _]?(?=theta|θ|w(?![a-z])|sigma|log)", "Δ"),
        (r"\bd(?= ?(?:ln|log)(?![ _(]*(?:σ|sigma)))|(?<=/)d|^d(?=.*/ ?d)", "∇"),
        (r"(?<![a-z])[tk] ?\+ ?1|ₜ₊₁|\^\{?\+|⁺", " next "),
        (r"(?<=\d):\d+|\^\{?T\b|ᵀ|(?i:\w+-step|time.?step|step(?= \d))|(?<=[GAv_\d])\^\{?\(\w\)\}?", " "),
    ]
]
_POLICY_ARGUMENTS = re.compile(r"(?:π|pi)(?:_\w+)? ?\(([^()]*)\)")

# Kinds of quantity; the words that a name for them needs; those that it may also have. The first row to fit decides.
# A name with ? means different things to different people, so by itself it fails nobody whose results are right.
_MEANINGS = """
theta                    | theta          | actor weight mu pi action h
theta_sigma log_sigma    | theta sigma    | weight
w                        | w              | critic weight V
w                        | weight critic  | V
theta                    | weight actor   |
theta w ?                | weight         | pi mu action h
theta ?                  | actor          |
w ?                      | critic         |
mu signal_mean           | mu             | theta pi action
variance signal_variance | variance       | sigma pi
log_sigma                | ln sigma       | theta
sigma signal_spread      | sigma          | theta deviation pi
pi                       | pi             | theta action
log_pi                   | ln pi          | theta action
preferences              | h              | theta action score
grad_logpi_sigma         | grad sigma     | ln pi theta action score
grad_logpi factor        | grad ln pi     | theta action score mu weight actor h w
x                        | grad V         | w critic
estimate grad_logpi ?    | grad J         | theta pi
grad_logpi factor estimate ? | grad       | theta ln action score mu weight actor h factor
grad_logpi factor preferences ? | score   | theta action factor mu
exp ?                    | exp            | h theta score
sum ?                    | sum            | exp h
expected                 | expected x     | pi action weight
expected                 | sum pi x       | action b
x                        | x              | critic actor action
G target                 | G              | sum reward
reward                   | reward         |
V                        | V              | w critic pi
baseline V               | b              | V
baseline                 | expected reward | b
baseline ?               | expected G     | b
q                        | Q              | action
delta advantage          | delta          | advantage
target G                 | target         | delta G
normalized advantage delta | advantage    |
normalized               | standardised   | advantage G reward
action                   | action         |
alpha_w                  | alpha w        | change
alpha_w                  | alpha critic   | change w
alpha_w                  | beta           | critic
alpha                    | alpha          | theta actor change pi
alpha log_sigma ?        | eta            |
gamma                    | gamma          | factor
lambda                   | lambda         |
deviation ?              | deviation      | action mu
factor ?                 | factor         | score
ratio                    | ratio          | pi reward
surrogate objective ?    | surrogate      | loss J
surrogate objective ?    | J              |
loss surrogate objective ? | loss         |
answer ?                 | answer         |
"""
_ROWS = [[cell.split() for cell in row.split("|")] for row in _MEANINGS.strip().splitlines()]
_ENTRY_OF = {"mu": ("theta",), "V": ("w",)}
_ALSO = {
    "A": ("action",),
    "a": ("advantage",),
    "R": ("G", "?"),
    "r": ("ratio",),
    "y": ("?",),
    "z": ("z", "?"),
    "α": ("alpha_w",),
}


class Name(NamedTuple):
    kinds: tuple[str, ...]
    role: str = ""  # new, next, old, change or update
    indexes: tuple[int | str, ...] = ()  # numbers and names of states or actions: a time, an entry or a row
    understood: bool = True  # every word of it
    loose: bool = False


def is_symbol(word: str) -> bool:
    """Whether Latin letters spell mathematics, as theta and dlogpi do."""
    return word.casefold() in _SYMBOLS or bool(_run_together(word))


def _run_together(word: str) -> list[str]:
    pieces = _RUN_TOGETHER.findall(word)
    return pieces if "".join(pieces) == word and word not in ("new", "old", "next") else []


class Vocabulary:
    """Reads names, given what this problem calls its states and actions."""

    def __init__(self, labels: Iterable[str]) -> None:
        keys = {label: name_key(label) for label in labels if not label.isdecimal()}
        self.keys = set(keys.values())
        spellings = sorted(map(_any_spelling, keys), key=len, reverse=True)
        self._label = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(spellings) or '(?!)'})(?![A-Za-z0-9])")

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
        for pattern, plain in _SAME:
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
        spelt = self._words(text)
        if any(WORDS.get(word.casefold()) in ("grad", "score") for word in spelt):
            spelt = self._words(_POLICY_ARGUMENTS.sub(self._time_only, text))
        indexes = tuple(int(w) if w.isdecimal() else w[1:-1] for w in spelt if w.isdecimal() or w[0] == "<")
        spelt = [word for word in spelt if not word.isdecimal() and word[0] != "<"]
        # Beside another name, a or A is the action that it speaks of, or an article.
        spelt = [word for word in spelt if word.casefold() not in _FILLER] or [w for w in spelt if w in ("a", "A")][-1:]
        spelt = spelt if set(map(_meaning, spelt)) - set(_ROLES) else [*spelt, *re.findall(r"^[aA](?![a-z])", text)]
        words = set(map(_meaning, spelt))
        role = next((role for role in _ROLES if role in words), "")
        said = words - {*_ROLES, ""}
        if not said and role in ("change", "update", "new"):
            return Name(("theta", "w"), role, indexes, "" not in words, loose=True)
        if said == {"grad", "mu", "theta"} and len(indexes) == 1 and "/" in text:  # ∂μ/∂θ₂
            return Name((f"partial_theta{indexes[0]}",), loose=True)
        if not (row := _row_for(said, spelt)):
            return None
        kinds, understood = row
        if len(said) == 1:
            kinds += _ALSO.get(spelt[0].replace("alpha", "α"), ())
        if spelt[0] == "d":  # a change, or a derivative
            kinds += ("grad_logpi_sigma", "?") if "sigma" in said else ("grad_logpi", "factor", "?")
        if indexes:  # with one-hot features, μ(left) is an entry of θ
            kinds += _ENTRY_OF.get(kinds[0], ())
        return Name(kinds, role, indexes, understood and "" not in words, "?" in kinds)


def _row_for(said: set[str], spelt: list[str]) -> tuple[tuple[str, ...], bool] | None:
    """The kinds that these words name, and whether that accounts for all of them."""
    # In symbols the first is what is meant: π_θ is a policy, and θ_π its parameters.
    first = next((word for word in spelt if _meaning(word) not in _ROLES), "")
    head = _meaning(first) if len(first) == 1 or is_symbol(first) else ""
    rows = [row for row in sorted(_ROWS, key=lambda row: row[1][0] != head) if said >= set(row[1])]
    whole = [kinds for kinds, needs, allows in rows if said <= {*needs, *allows}]
    return (tuple(whole[0] if whole else rows[0][0]), bool(whole)) if rows else None


def _meaning(word: str) -> str:
    return WORDS.get(word) or (WORDS.get(word.casefold(), "") if word.isascii() else "")


def _any_spelling(label: str) -> str:
    """A pattern for s0, S_0 and s_{0} alike. A single letter keeps its case, since a is not the action A."""
    pieces = [re.escape(piece) for piece in re.findall(r"\d+|[^\d\s_]+", label)]
    pattern = re.sub("(?i)cent(?:er|re)", "cent(?:er|re)", r"[\s_{]*".join(pieces))
    return f"(?i:{pattern})" if len(label) > 1 else pattern

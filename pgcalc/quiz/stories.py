"""Text with $…$ mathematics. Only the commands listed here are let through, so none can touch a file."""

import re
import unicodedata
from itertools import accumulate
from typing import NamedTuple

from pgcalc.errors import InputError, quoted

# As in Pandoc, so that "$5 or $6" is money: no space just inside the dollars, and no digit just after.
_MATHEMATICS = re.compile(r"(?<!\\)\$(?=[^\s$])((?:\\.|[^$\\])+)(?<=\S)\$(?!\d)")
_LONGEST = 300
_SIGNS = (
    "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ nu ν xi ξ pi π "
    "rho ρ sigma σ tau τ phi φ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ Phi Φ "
    "Omega Ω nabla ∇ partial ∂ sum Σ prod Π cdot · times × pm ± le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ "
    "sim ~ propto ∝ in ∈ to → rightarrow → leftarrow ← gets ← infty ∞ top ᵀ prime ′ mid | Vert ‖ ldots … dots … "
    "sqrt √ surd √ cdots … langle ⟨ rangle ⟩ lvert | rvert | lVert ‖ rVert ‖ int ∫ ast * star * ell l odot ⊙ "
    "Rightarrow ⇒ % % $ $ _ _ { { } } | ‖"
)
# Each command as plain text.
_COMMANDS = (
    dict(zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True))
    | {name: name for name in ("ln", "log", "exp", "min", "max", "tanh", "sin", "cos", "arg")}
    | dict.fromkeys(("text", "textbf", "mathrm", "mathbf", "mathit", "mathcal", "boldsymbol", "operatorname"), "")
    | dict.fromkeys(("left", "right", "big", "Big", "bigl", "bigr", "Bigl", "Bigr", "displaystyle", "!"), "")
    | dict.fromkeys((",", ";", " ", "quad", "qquad"), " ")
    | dict.fromkeys(("frac", "tfrac", "dfrac"), "/")
    | {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "vec": "\u20d7"}
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.?)", re.DOTALL)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.")
_BY_SIGN = {sign: f"\\{name} " for name, sign in _COMMANDS.items() if not sign.isascii() and name.isalpha()}
_TYPED = str.maketrans(_BY_SIGN | {"−": "-", "′": "'", "²": "^2", "ᵀ": "^\\top ", "Σ": "\\Sigma "})
_SMALL = {"_": str.maketrans("0123456789+t", "₀₁₂₃₄₅₆₇₈₉₊ₜ"), "^": str.maketrans("0123456789-tnᵀ′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗⁿᵀ′")}


class Piece(NamedTuple):
    """Some mathematics, which may be empty, and the text after it."""

    tex: str
    text: str


def pieces(story: str) -> list[Piece]:
    first, *rest = _MATHEMATICS.split(re.sub(r"\$\$ ?([^$]+?) ?\$\$", r"$\1$", story))
    pairs = [("", first), *zip(rest[::2], rest[1::2], strict=True)]
    return [Piece(_checked(tex), text.replace("\\$", "$")) for tex, text in pairs]


def _checked(typed: str) -> str:
    tex = typed.translate(_TYPED).replace("\\mathbb", "\\mathbf")  # which needs no further package
    for name in _COMMAND.findall(tex):
        if name not in _COMMANDS:
            raise InputError(f"\\{name[:30]} is not among the commands that mathematics in a quiz may use.")
    if len(tex) > _LONGEST:
        raise InputError(f"the mathematics {quoted(typed)} is longer than {_LONGEST} characters. Split it.")
    bare = _COMMAND.sub(" ", tex)
    if stray := re.search(r"\^\^|[%#&]|[^ -~]", bare):  # TeX reads ^^5c as a backslash
        raise InputError(f"the mathematics {quoted(typed)} cannot hold {quoted(stray[0])}. Put it outside the dollars.")
    depths = [0, *accumulate((c == "{") - (c == "}") for c in bare)]
    if min(depths) < 0 or depths[-1] or len(re.findall(r"\\left\b", tex)) != len(re.findall(r"\\right\b", tex)):
        raise InputError(f"the brackets in the mathematics {quoted(typed)} do not match.")
    return tex


def in_plain_text(tex: str) -> str:
    tokens = iter(_TOKEN.findall(tex))

    def argument() -> str:
        return spelt(next((token for token in tokens if token != " "), ""))

    def spelt(token: str) -> str:
        name = token[1:].strip()
        if token == "{":
            return "".join(map(spelt, iter(lambda: next(tokens, "}"), "}")))
        if token in _SMALL:
            inside = argument()
            small = inside.translate(_SMALL[token])
            return small if set(small) <= set(map(chr, _SMALL[token].values())) else token + _grouped(inside)
        if not token.startswith("\\"):
            return token
        if name.endswith("frac"):
            return f"{_grouped(argument())}/{_grouped(argument())}"
        if name in ("hat", "bar", "tilde", "vec"):
            return unicodedata.normalize("NFC", argument() + _COMMANDS[name])
        return "√" + _grouped(argument()) if name == "sqrt" else _COMMANDS.get(name, " ")

    return re.sub(r" (?=[_^₀-₉ₜ⁰¹²³⁴-⁹ᵀᵗⁿ',)])", "", " ".join(spelt("{").split()))


def _grouped(text: str) -> str:
    return text.strip() if re.fullmatch(r"[\w.′]+", text.strip()) else f"({text.strip()})"


def plain_story(story: str) -> str:
    return "".join(in_plain_text(tex) + text for tex, text in pieces(story))

"""The mathematical characters that pgcalc prints, and how each is spelt in ASCII and in LaTeX."""

import re
from collections.abc import Callable

_GREEK = {
    "α": "alpha", "γ": "gamma", "δ": "delta", "ζ": "zeta", "η": "eta", "θ": "theta", "λ": "lambda", "μ": "mu",
    "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "phi", "β": "beta", "ε": "varepsilon",
}  # fmt: skip
# character: (ASCII, LaTeX in math mode)
SPELLINGS = {letter: (name, f"\\{name} ") for letter, name in _GREEK.items()} | {
    "Δ": ("d_", "\\Delta "), "Σ": ("sum", "\\sum "), "Π": ("prod", "\\prod "), "∇": ("grad", "\\nabla "),
    "∂": ("d", "\\partial "), "Â": ("Adv", "\\hat{A}"), "′": ("'", "'"), "ᵀ": ("^T ", "^{\\top}"),
    "≈": ("~", "\\approx "), "·": ("*", "\\cdot "), "×": ("x", "\\times "), "√": ("sqrt", "\\surd "),
    "→": ("->", "\\to "), "±": ("+/-", "\\pm "), "…": ("...", "\\ldots "), "∝": ("~", "\\propto "),
    "‖": ("||", "\\Vert "), "≤": ("<=", "\\le "), "≥": (">=", "\\ge "), "−": ("-", "-"), "─": ("-", "-"),
    "│": ("|", "|"), "└": ("+", "+"), "┤": ("|", "|"), "∞": ("inf", "\\infty "),
    "Ã": ("Adv_std", "\\tilde{A}"), "ĝ": ("ghat", "\\hat{g}"), "R̄": ("Rbar", "\\bar{R}"),
}  # fmt: skip
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊ₐₜₛᵢ", "0123456789+atsi", strict=True))
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗⁿʰ", "0123456789-tnh", strict=True))
SPECIAL = f"[{''.join(_LOWERED)}]+|[{''.join(_RAISED)}]+|{'|'.join(SPELLINGS)}"


def _speller(column: int, lower: str, upper: str) -> Callable[[str], str]:
    def spell(found: str) -> str:
        if found in SPELLINGS:
            return SPELLINGS[found][column]
        table, pattern = (_LOWERED, lower) if found[0] in _LOWERED else (_RAISED, upper)
        return pattern % "".join(table[character] for character in found)

    return spell


in_latex = _speller(1, "_{%s}", "^{%s}")
_in_ascii = _speller(0, "_%s", "^%s")
_SPECIAL = re.compile(SPECIAL)
_BARE_ROOT = re.compile(r"√([0-9]+(?:\.[0-9]+)?|[^\W\d])")


def to_ascii(text: str) -> str:
    text = _BARE_ROOT.sub(r"√(\1)", text.replace(" ≈ ", " ~= "))
    return _SPECIAL.sub(lambda found: _in_ascii(found[0]), text)


def can_print(encoding: str | None) -> bool:
    return "θ∇₀≈".encode(encoding or "ascii", "replace").count(b"?") == 0

"""Takes Markdown, LaTeX and list marks off a sheet. Every line stays where it was."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from pgcalc.problem.text import INVISIBLE, LATEX_SIGNS, PRIMES
from pgcalc.problem.tokens import FUNCTIONS

# Beside those that a given may hold. × stays, so that a hint quotes what was written.
_SIGNS = {command[1:]: sign for command, sign in LATEX_SIGNS.items() if command[1:].isalpha()} | {
    "nabla": "∇", "partial": "∂", "sum": "Σ", "times": "×", "approx": "≈", "simeq": "≈", "leftarrow": "←", "gets": "←",
    "to": "→", "rightarrow": "→", "mapsto": "→", "Rightarrow": "⇒", "implies": "⇒", "Longrightarrow": "⇒",
    "therefore": "⇒", "mid": "|", "vert": "|", "top": "T", "intercal": "T", "prime": "'", "quad": "  ", "qquad": "  ",
    "ldots": "…", "dots": "…", "cdots": "…", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠",
    "sim": "~", "doteq": "=", "equiv": "=", "dfrac": r"\frac", "tfrac": r"\frac",
}  # fmt: skip
_CHARACTERS = str.maketrans(
    dict.fromkeys("−‐‑‒–﹣－", "-")
    | dict.fromkeys(PRIMES, "'")
    | dict.fromkeys("\u00a0\u2009\u202f\u2002\u2003", " ")
    | dict.fromkeys(INVISIBLE + "`∎\ufe0f", "")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("⎡⎢⎣⎛⎜⎝", "[")
    | dict.fromkeys("⎤⎥⎦⎞⎟⎠", "]")
    | dict(zip("∆∑µϕϑ@∴⟹⟶➔➜✕✖▽", "ΔΣμφθ·⇒⇒→→→××∇", strict=True))
    | {"≒": "≈", "≔": "=", "。": ". ", "、": ", ", "\u3000": " ", "№": ""}
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width forms
)
_MATRIX = re.compile(r"\\begin\{([bpBv]?matrix|smallmatrix)\}(.*?)\\end\{\1\}", re.DOTALL)
_TABULAR = re.compile(r"\\begin\{(tabular|array)\}(?:\{[^\n]*?\}(?!\S*\}))?(.*?)\\end\{\1\}", re.DOTALL)
# A command that only dresses what its braces hold.
_DRESSED = re.compile(r"\\(?!frac|[dt]frac|sqrt)([A-Za-z]+)\*?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "overline": "\u0304"}
_UNSEEN = re.compile("begin|end|label|tag|cancel|sout|[hv]space|phantom|documentclass|usepackage|(?:text)?color")
_SPOKEN = {"+": "plus", "-": "minus|less", "×": "times|multiplied by", "/": "over|divided by", "=": "equals"}
_NUMBERS = r"[-+\[]*\.?\d[-\d.,;\[\] ]*"
_DOTTED = r"-?\d++(?:· ?\d++)?+"
# A dot that cannot be multiplying: before a padded figure, as in 1·05, or in a value left as finished, as in μ = 0·4.
_RAISED_POINT = re.compile(
    rf"(?m)\d·0\d|(?:^|[=≈←:|]|[^\W\d] )[ \[(]{{0,9}}(?:{_DOTTED}[,;] +){{0,9}}-?0· ?\d++"
    rf"(?:[,;] +{_DOTTED})*+[\])]*+(?! *[-+*/×·^(\[]|\s*[=≈])"
)
_ROW = r" *[-+]?[\d.]+(?:,? +[-+]?[\d.]+)+ *"
# Each pattern, and what takes its place, in order.
_LAYOUT = [
    (re.compile(pattern, re.MULTILINE), plain)
    for pattern, plain in [
        (r" {3,}", "  "),
        (r"(?<=\d{150})\d+", ""),  # already too long to be read
        # What is not working: fences, crossings-out, times of day, who wrote it, and the numbers of things.
        (r"^ *(?:```|~~~|%).*|~~.*?~~|^[\[(]?\d\d?:\d\d\b[\])]?", ""),
        (r"(?i)^ *(?:student|name|date|id|roll|attempt)\b[\w .]*:.*", ""),
        (r"(?i)\b(?:quiz|question|exercise|problem|section|equation|chapter|lecture|page|exam|homework) \d[\d.]*", ""),
        (r"(?i)\b(?:eqn?|ex|ch)\. \d[\d.]*|(?:\.{2,9}|…|--|  ) ?\(\w{1,3}\) *$|[①-⑳]", ""),
        (r"(?i)\(?\b(?:to )?\d ?(?:d\.?p\b\.?|s\.?f\b\.?|decimals?(?: places?)?|sig\w*\.? fig\w*\.?|places)\)?", " "),
        (r"^[# ]*\d\.\d\.? (?=[A-Z][A-Za-z])", ""),
        (r"w\.r\.t\.?", "wrt"),
        # Code, where a comment may give the line's value.
        (r"\b(?:np|numpy|math|torch)\.(?:array|tensor)?|\b(?:array|tensor|float64)(?=\()|\bc(?=\([-\d.]+,)", ""),
        (r"\bprint\((\w+)\)", r"\1"),
        (r"\.(?:round|mean|sum|std|exp|item|detach)\(\d?\)", ""),
        (r"(?<=\)), ?\d(?=\)$)|(?<=\d)(?:\.\.\.|…)(?!\.)", ""),
        (rf"^(?![^=\n]*= *{_NUMBERS}[#%/])(.*\S)[ \t]{{1,9}}(?:#|%|//) *(?:[=≈~]|[-=]>)? ?(?={_NUMBERS}$)", r"\1 = "),
        (r"(?<=\S) +% (?=[a-z])", " # "),
        # Tags, emphasis, prompts, bullets and rules.
        (r"<sub>(\w+)</sub>", r"_\1"),
        (r"<sup>([^<\n]+)</sup>", r"^(\1)"),
        (r"\|\||\[/?(?:b|i|u|code|quote|spoiler|tex|math)\]|</?(?:b|i|u|p|br|em|strong|li|ul|ol) ?/?>", ""),
        (r"(?<![\w)\]*])(\*{1,3}|__?)(?![\s*_])([^\n]{1,200}?)(?<![\s*_])\1(?![\w(*])", r"\2"),
        (r"^[ \t]*(?:>>>|\.\.\.(?= )|>{1,4} |(?:In|Out) ?\[\d+\]:|[-*•◦▪‣·] +(?!=)){1,3}", ""),
        (
            r"^[ \t]*(?:(?:Q?\d\d?\(?[a-z]?[.)]|\(\d\d?\)|\(?(?:[a-h]|[ivx]{1,4})\)|[a-hA-H]\.)[ \t]+(?![-+*/×·=] ))+",
            "",
        ),
        (r"^Q?\d\d?[a-h]  ", ""),
        (r"(?<=[a-z]{2}), which (?=is\b)", " "),
        (r"[-=_─═*]{3,}+(?!>)", "  "),
        (r"^[ \t|:+┼├┤┌┐└┘┬┴╪╞╡-]+$", ""),
        (r"::|\.{4,}", ":"),
        # Other ways to write vectors and operations.
        (r"[<⟨]((?:[-+\d.*/ ]+,)+[-+\d.*/ ]+)[>⟩]", r"[\1]"),
        (r"⟨([^\d⟨⟩,\n]+), ?([^⟨⟩,\n]+)⟩", r"\1·\2"),
        (r"(?<=\b[wθ])\.(?=[xφ]|phi)|(?<=theta)\.(?=x|phi)|(?<=[\d)])x(?=[-\d(\[]|\.\d)", "·"),
        (r"(?<=[\w)\]]) \. (?=[\w(\[])", " · "),
        (r"(?<=[\d)])(?<![A-Za-z_=]\d)(?<![=p] \d) : (?=[-(]?\d)", " / "),
        (r"\b(?:minus|negative) (?=\.?\d)(?<![\d)] minus )", "-"),
        *((rf"(?<=[\d)]) (?:{words}) (?=[-(\[]*\.?\d)", f" {sign} ") for sign, words in _SPOKEN.items()),
        (r"(?<=\d) ?(?:rad(?:ians?)?\b|deg(?:rees?)?\b|°)(?:\^2|²)?", ""),
        (rf"(?<![\d|] )(?<!\|)\|({_ROW})\| *$", r"[\1]"),
        (rf"(?<== )(\[{_ROW}\](?:\n *\[{_ROW}\])+)$", r"[\1]"),  # a matrix drawn row under row
        (r"(?:[~=:] ?)?\bN\(([^()\n,]*),([^()\n]*)\)", r" from a normal with \1 and with \2"),
        (r"\b(?:lower|smaller|lesser|min(?:imum)?) of ([-\d.×*·() ]+) and ([-\d.×*·() ]+)(?= =)", r"min(\1, \2)"),
        (r"(?<=\d),? and (?=-?\d*\.?\d+(?:\.?$|[,.;:] |\)| respectively))", ", "),
        (r"\bdiag ?\(([-\d./]+), ?([-\d./]+)\)", r"[[\1, 0], [0, \2]]"),
        (r"\bσ(?=\(-?\d*\.\d+\))", "sigmoid"),
        (r"\b50[/-]50\b", "[0.5, 0.5]"),
        (r"(?<=Σ)_\{[^{}\n]*=[^{}\n]*\}(?:\^(?:\{[^{}\n]*\}|\w))?", ""),  # the limits of a sum
        (r"(?<=\d) squared\b", "²"),
    ]
]
_DECIMAL_COMMA = re.compile(r"(?<![\w,.])(\d+),(\d+)(?!,?\d|\.\d)")


def plain_lines(lines: list[str], is_pair: Callable[[str, str], bool]) -> list[str]:
    """`is_pair` says whether the problem has two numbers as a vector, and not as the halves of a decimal."""
    text = unicodedata.normalize("NFC", "\n".join(lines)).translate(_CHARACTERS)
    text = re.sub("[\u25a0-\u27bf\U0001f000-\U0001faff]", " ", text)  # bullets, ticks and emoji
    if "\\" in text:
        text = _without_latex(text)
    text = text.replace("$", "")
    if _RAISED_POINT.search(text) and not re.search(r"\d[.,]\d", text):
        text = re.sub(r"(?<=\d)· ?(?=\d)", ".", text)
    if re.search(r"σ1\b", text):  # then σ2 is no square
        text = re.sub(r"σ2\b", "σ_2", text)
    for pattern, plain in _LAYOUT:
        text = pattern.sub(plain, text)
    if _has_decimal_commas(text, is_pair):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    return text.split("\n")


def _has_decimal_commas(text: str, is_pair: Callable[[str, str], bool]) -> bool:
    """In [1,0] a comma parts entries. It marks decimals if it also does so where nothing is listed."""
    unlisted = re.sub(r"[\[(][^\[\]();\s]*[\])]", "", text)
    commas = [found for found in _DECIMAL_COMMA.finditer(unlisted) if found[1] == "0" or len(found[2]) != 3]
    pairs = {found[0] for found in commas if is_pair(found[1], found[2])}
    decimals = [found[0] for found in commas if found[0] not in pairs]
    against = len(pairs) + len(re.findall(r"\d\.\d", text))
    return len(decimals) > against or any(re.fullmatch(r"0,\d\d+", each) for each in decimals)


def _without_latex(text: str) -> str:
    text = re.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-z])\.?|\\!", "", text.replace("{,}", ","))
    text = re.sub(r"\\\\\[\d+\w\w\]", r"\\\\", text)
    text = _TABULAR.sub(lambda found: found[2].replace("&", " | ").replace("\\\\", ""), _MATRIX.sub(_matrix, text))
    text = re.sub(r"\\\\|\\[()\[\]]", "  ", text).replace("&", "")
    text = re.sub(r"\\[,;: ]|(?<=\w)~(?=\w)", " ", text)
    text = re.sub(rf" ?\\({'|'.join(FUNCTIONS)}|min|max)(?<!sqrt)(?![a-zA-Z]) ?", r" \1 ", text)
    text = re.sub(r"\\(?:var)?([A-Za-z]+)", _sign, text)
    text = re.sub(r"(\\hat|\\bar) (\w)", r"\1{\2}", text)
    text = re.sub(r"\\(?!frac|sqrt)[A-Za-z]+(?![A-Za-z*{])", "", text)
    text = re.sub(r"\\frac ?(\d)(\d)", r"\\frac{\1}{\2}", text)
    for _ in range(4):
        text = _DRESSED.sub(_undressed, text)
    return re.sub(r"\\(?!frac|sqrt)[A-Za-z]+|\\(?=[%_{}#])", "", text)


def _sign(found: re.Match[str]) -> str:
    """A command's sign or its Greek letter, if it has one."""
    case = "CAPITAL" if found[1][0].isupper() else "SMALL"
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {case} LETTER {found[1].upper().replace('LAMBDA', 'LAMDA')}")
    return _SIGNS.get(found[1], found[0])


def _undressed(found: re.Match[str]) -> str:
    command, inside = found.groups()
    if _UNSEEN.fullmatch(command):
        return "\n" * inside.count("\n")
    if command in _ACCENTS and inside in ("A", "g", "G", "r", "R", "x"):
        return unicodedata.normalize("NFC", inside + _ACCENTS[command])
    return f"{{{inside}}}" if found.string.endswith(("_", "^"), 0, found.start()) else inside


def _matrix(found: re.Match[str]) -> str:
    rows = re.sub(r"\\\\(?=\s*$)", "", found[2]).replace("&", ", ")
    return "[" + rows.replace("\\\\", "; ") + "]"

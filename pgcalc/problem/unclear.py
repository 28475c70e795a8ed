"""Spellings that people use for two different things. Each is refused, with both readings shown."""

import re
from collections.abc import Iterator

from pgcalc.errors import InputError, quoted
from pgcalc.problem.literals import NO_DECIMAL_COMMA
from pgcalc.problem.syntax import Style
from pgcalc.problem.text import refuse_unclear_small_figures
from pgcalc.problem.tokens import Token

_SIGNS = {"begin": "[", "end": "]", "transpose": "^T"}
# These patterns are matched against the tokens' outline, so each holds for ASCII, Unicode and LaTeX alike.
_WHOLE = r"(?<![0-9.^])([0-9]+)"
# 1 1/2 and 1\frac{1}{2}
_MIXED = re.compile(
    rf"(?<!/){_WHOLE}(?: ([0-9]{{1,9}})/([0-9]{{1,9}})(?![0-9.^])"
    r"|[ {]*frac ?\{ ?([0-9]{1,9}) ?\} ?\{ ?([0-9]{1,9}) ?\})"
)
# 0.(3) and 0.1(6)
_RECURRING = re.compile(rf"{_WHOLE}\.\(([0-9]+)\)")
_RECURRING_OR_PRODUCT = re.compile(r"(?:^|[,;\[])\s*-?([0-9]+\.[0-9]+)\(([0-9]+)\)\s*(?:$|[,;\]])")
# 1.5 e-3
_BROKEN_EXPONENT = re.compile(
    r"(?<![\w.^])([0-9]+\.?[0-9]*|\.[0-9]+)(?![eE][-+][0-9]) ?[eE] ?([-+]) ?([0-9]+)(?![\w.(^/]| ?[*·])"
)
# 2^1/2
_ROOT = re.compile(r"\^(-?1)/([0-9]+)(?![0-9.])")
# 1 / 4×10²
_TIGHT_TEN = re.compile(r"/ ([0-9.]+[*·]10\^\(?-?[0-9]+\)?)")
# What is left of 10⁻³, 2⁻¹³ or e⁻² when a PDF drops the raising.
_FLATTENED_POWER = re.compile(
    r"(?<![\w.^/)-])(?<![-+] )(?:(?:10|^2(?=-\d+$))-\d+(?![\d.])|[eE]-[\d.]+)"
    r"|(?:(?<=[*·])|(?<=[*·] ))10 ?-\d+(?![\d.])"
)
# 0,5, 0,25
_COMMA_PAIRS = re.compile(r"(?=.*, )(?=.*\d,\d)[\[(]?(?:[-+]?\d+(?:,\d+)?(?:, |[\])]?$))+")
# 12·5, but neither 2·10³ nor γ^2·5
_DOT = re.compile(r"(?<![0-9.])(?<![^e]\^)([0-9]+)·(?!10 ?\^)([0-9]++)(?!\.[0-9])")
# 0·5, however it is spaced
_ZERO_DOT = re.compile(r"(?<![0-9.])(0) ?· ?([0-9]++)(?!\.[0-9])")
# 0.9·2 and 2·0.9
_DOT_THAT_MULTIPLIES = re.compile(r"\.[0-9]+\)?(?:\^[0-9])? ?·|· ?\(?-?[0-9]*\.[0-9]")

# Numbers in other notations, which show only in the text as typed.
_OTHER_NOTATIONS = {
    re.compile(r"(?<![\w.])0[xX]\w"): "seems to be hexadecimal. Write it as a decimal",
    re.compile(r"^\s*(?:\d\d?-[A-Za-z]{3}(?:-\d+)?|\d\d?/\d\d?/(?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d)\s*$"): (
        "is a date: a spreadsheet may have changed a fraction. Format its cell as text"
    ),
    re.compile(r"(?<![\d.])\d{1,3}(?:\\,|[\u2009\u202f])\d{3}(?!\d)"): (
        "seems to have a thin space between thousands. Leave it out, or put a comma between entries"
    ),
}


def two_ways(text: str, first: str, second: str) -> InputError:
    return InputError(f"{quoted(text)} could be read in two ways. Write {first[:70]}, or {second[:70]}.")


def _outline(token: Token) -> str:
    """A token in one spelling. Every name but e is n, so that a subscript is never taken for a number."""
    if token.kind == "number":
        return token.text
    if token.name:
        return token.name.text if token.name.text in ("e", "E") else "n"
    return "·" if token.text in ("·", r"\cdot") else _SIGNS.get(token.kind, token.kind)


def _raised_point(text: str, style: Style) -> re.Match[str] | None:
    """A dot between whole numbers that could be a decimal point."""
    if style is not Style.WORKING:
        return _ZERO_DOT.search(text) or _DOT.search(text)
    # Working is full of products such as 0·1 + 0.5·2. Decimal points tell them apart, and a 0 needs one beside a dot.
    if _DOT_THAT_MULTIPLIES.search(text):
        return None
    doubtful = (found for found in _DOT.finditer(text) if found[1] == "0" or "." not in text)
    return _ZERO_DOT.fullmatch(text.lstrip("-")) or next(doubtful, None)


def _readings(text: str, style: Style) -> Iterator[tuple[str, str]]:
    for found in _MIXED.finditer(text):
        whole, top, bottom = filter(None, found.groups())
        if whole.strip("0") and 0 < int(top) < int(bottom):
            other = f"{whole}, {top}/{bottom} for two entries" if found[2] else f"{whole}*{top}/{bottom} for a product"
            yield f"({whole}+{top}/{bottom}) for a mixed number", other
    if point := _raised_point(text, style):
        yield f"{point[1]}.{point[2]} for a decimal", f"{point[1]}*{point[2]} for a product"
    if recurring := _RECURRING.search(text) or (_RECURRING_OR_PRODUCT.search(text) if style.is_given else None):
        yield "a fraction such as 1/3 for a recurring decimal", f"{recurring[1]}*{recurring[2]} for a product"
    if broken := _BROKEN_EXPONENT.search(text):
        mantissa, sign, exponent = broken.groups()
        yield f"{mantissa}e{sign}{exponent} for a power of ten", f"{mantissa}*e {sign} {exponent} for the constant e"
    if style is not Style.WORKING and (root := _ROOT.search(text)):
        yield f"^({root[1]}/{root[2]}) for a root", f"^({root[1]})/{root[2]} to divide the power"
    if ten := _TIGHT_TEN.search(text):
        yield f"/ ({ten[1]}) to divide by it all", "a space on each side of the × to multiply afterwards"


def refuse_unclear(typed: str, tokens: list[Token], style: Style) -> None:
    refuse_unclear_small_figures(typed)
    text = "".join(f" {_outline(token)}" if token.spaced else _outline(token) for token in tokens).strip()
    if ".." in text or re.search(r"\\[lc]?dots", typed):
        raise InputError(f"{quoted(typed)} leaves entries out. Give every one.")
    for readings in _readings(text, style):
        raise two_ways(typed, *readings)
    if not style.is_given:
        return
    if flattened := _FLATTENED_POWER.search(text):
        power, difference = (re.sub(" ?-", sign, flattened[0]) for sign in ("^-", " - "))
        raise InputError(
            f"in {quoted(typed)} a power may have lost its raising. Write {power}, or {difference} to subtract."
        )
    for pattern, reason in _OTHER_NOTATIONS.items():
        if pattern.search(typed):
            raise InputError(f"{quoted(typed)} {reason}.")
    if _COMMA_PAIRS.fullmatch(text):
        raise InputError(f"{quoted(typed)} seems to have decimal commas. {NO_DECIMAL_COMMA}")

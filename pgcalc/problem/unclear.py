"""Spellings that people use for two different things. Each is refused, with both readings shown."""

import re
from collections.abc import Iterator

from pgcalc.errors import InputError, quoted
from pgcalc.problem.literals import NO_DECIMAL_COMMA
from pgcalc.problem.syntax import Style
from pgcalc.problem.text import plain

_WHOLE = r"(?<![\w.^])([0-9]+)"
_ENDS = r"(?![\w.(^/√])"
_MIXED = re.compile(
    rf"(?<!/){_WHOLE}(?: +([0-9]{{1,9}})/([0-9]{{1,9}})(?![0-9.^])"
    r"|[ {]*[dt]?frac ?(?:\{ ?([0-9]{1,9}) ?\} ?\{ ?([0-9]{1,9}) ?\}|([0-9]) ?([0-9])))"
)
_RAISED_POINT = re.compile(rf"{_WHOLE}·(?!10 ?\^)([0-9]+)(?![0-9]*\.[0-9])")
_RECURRING = re.compile(rf"{_WHOLE}\.\(([0-9]+)\)")
_RECURRING_OR_PRODUCT = re.compile(r"(?:^|[,;\[])\s*-?([0-9]+\.[0-9]+)\(([0-9]+)\)\s*(?:$|[,;\]])")
_BROKEN_EXPONENT = re.compile(
    rf"(?<![\w.^])([0-9]+\.?[0-9]*|\.[0-9]+)(?![eE][-+][0-9]) ?[eE] ?([-+]) ?([0-9]+){_ENDS}(?! ?[*·])"
)
_ROOT = re.compile(r"\^(-?1)/([0-9]+)(?![0-9.])")
_TIGHT_TEN = re.compile(r"/ ([0-9.]+[*x·]10\^\(?-?[0-9]+\)?)")
_PERCENT_OF_A_POWER = re.compile(r"([\w.]{1,20})\^([({]?[-+]?[0-9.]+[)}]?) ?%")
# What is left of 10⁻³, 2⁻¹³ or e⁻² when a PDF drops the raising.
_FLATTENED_POWER = re.compile(
    r"(?<![\w.^/)-])(?<![-+] )(?:(?:10|^2(?=-\d+$))-\d+(?![\d.])|[eE]-[\d.]+)"
    r"|(?:(?<=[*·x])|(?<=[*·x] ))10 ?-\d+(?![\d.])"
)
_COMMA_PAIRS = re.compile(r"[\[(]?(?:[-+]?\d+(?:,\d+)?(?:, |[\])]?$))+")


def two_ways(text: str, first: str, second: str) -> InputError:
    return InputError(f"{quoted(text)} could be read in two ways. Write {first[:70]}, or {second[:70]}.")


def _readings(text: str, style: Style) -> Iterator[tuple[str, str]]:
    for found in _MIXED.finditer(text):
        whole, top, bottom = filter(None, found.groups())
        if whole.strip("0") and 0 < int(top) < int(bottom):
            other = f"{whole}, {top}/{bottom} for two entries" if found[2] else f"{whole}*{top}/{bottom} for a product"
            yield f"({whole}+{top}/{bottom}) for a mixed number", other
    # Someone whose working has decimal points elsewhere means a product.
    if (point := _RAISED_POINT.search(text)) and not (style is Style.WORKING and "." in text):
        yield f"{point[1]}.{point[2]} for a decimal", f"{point[1]}*{point[2]} for a product"
    if recurring := _RECURRING.search(text) or (_RECURRING_OR_PRODUCT.search(text) if style.is_given else None):
        yield "a fraction such as 1/3 for a recurring decimal", f"{recurring[1]}*{recurring[2]} for a product"
    if broken := _BROKEN_EXPONENT.search(text):
        mantissa, sign, exponent = broken.groups()
        yield f"{mantissa}e{sign}{exponent} for a power of ten", f"{mantissa}*e {sign} {exponent} for the constant e"
    if style is not Style.WORKING and (root := _ROOT.search(text)):
        yield f"^({root[1]}/{root[2]}) for a root", f"^({root[1]})/{root[2]} to divide the power"
    if power := _PERCENT_OF_A_POWER.search(text):
        yield f"({power[1]}^{power[2]})% for a percentage", f"{power[1]}^({power[2]}%) to raise it to one"
    if ten := _TIGHT_TEN.search(text):
        yield f"/ ({ten[1]}) to divide by it all", "a space on each side of the × to multiply afterwards"


def refuse_unclear(raw: str, style: Style) -> None:
    text = plain(raw)
    if "..." in text:
        raise InputError(f"{quoted(raw)} leaves entries out. Give every one.")
    for readings in _readings(text, style):
        raise two_ways(raw, *readings)
    if not style.is_given:
        return
    if flattened := _FLATTENED_POWER.search(text):
        power, difference = (re.sub(" ?-", sign, flattened[0]) for sign in ("^-", " - "))
        raise InputError(
            f"in {quoted(raw)} a power may have lost its raising. Write {power}, or {difference} to subtract."
        )
    if re.search(r"(?<![\w.])0[xX]\w", text):
        raise InputError(f"{quoted(raw)} seems to be hexadecimal. Write it as a decimal.")
    if re.fullmatch(r"\d{1,2}-[A-Za-z]{3}(?:-\d+)?", text):
        raise InputError(
            f"{quoted(raw)} is a date: a spreadsheet may have changed a fraction. Format its cell as text."
        )
    if ", " in text and re.search(r"\d,\d", text) and _COMMA_PAIRS.fullmatch(text):
        raise InputError(f"{quoted(raw)} seems to have decimal commas. {NO_DECIMAL_COMMA}")

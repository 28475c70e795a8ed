"""The numbers that vary, and the {{name}} that stands for one."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple, TypeAlias

from pgcalc.errors import InputError, about, quoted
from pgcalc.problem.numbers import read_number
from pgcalc.problem.readers import READERS

# One variant: each varied name's number, as text.
Numbers: TypeAlias = dict[str, str]
PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d]\w*)\s*\}\}")
_OPERATOR_BEFORE = re.compile(r"(?:[-−+*/^×·√]|\\cdot|\\times)\s*$")
_BINDS_AFTER = re.compile(r"\s*[*/^×·⁰¹²³⁴-⁹]|[^\W\d]|[(\\]")


class Range(NamedTuple):
    low: Fraction
    step: Fraction
    steps: int


Choices: TypeAlias = list[str] | Range


def read_fraction(raw: Any) -> Fraction:
    number = read_number(raw)
    if not number.is_Rational:
        raise InputError(f"{quoted(raw)} is neither a decimal nor a fraction.")
    return Fraction(int(number.p), int(number.q))


def read_seed(raw: Any) -> int:
    with about("seed"):
        return READERS["seed"](raw)


def as_text(number: Fraction) -> str:
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if decimal == number else str(number)


def read_choices(raw: Any) -> Choices:
    if isinstance(raw, list) and raw:
        return [as_text(read_fraction(entry)) for entry in raw]
    if not isinstance(raw, Mapping) or raw.keys() != {"from", "to", "step"}:
        raise InputError("give a list of numbers, or a range such as { from = 1, to = 3, step = 0.5 }.")
    with about("its range"):
        low, high, step = (read_fraction(raw[key]) for key in ("from", "to", "step"))
    if step <= 0 or high < low:
        raise InputError('a range needs a step above 0, and a "to" that is not below its "from".')
    return Range(low, step, (high - low) // step)


def choose(choices: Choices, random: Random) -> str:
    if isinstance(choices, Range):
        return as_text(choices.low + choices.step * random.randint(0, choices.steps))
    return random.choice(choices)


def filled(template: Any, numbers: Numbers) -> Any:
    """A given or a text with its numbers put in, each in brackets where it would run into its neighbours."""
    if isinstance(template, Mapping):
        return {key: filled(value, numbers) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(entry, numbers) for entry in template]
    if not isinstance(template, str):
        return template

    def put(found: re.Match[str]) -> str:
        number = numbers[found[1]]
        before, after = template[max(0, found.start() - 12) : found.start()], template[found.end() : found.end() + 12]
        joins = re.search(r"(?:[^\W_]|\d\.|\}\}|\))$", before) or re.match(r"\.?\d|\{\{|[eE][-+]?\d", after)
        loose = re.search("[-/]", number) and (_OPERATOR_BEFORE.search(before) or _BINDS_AFTER.match(after))
        return f"({number})" if joins or loose else number

    return PLACEHOLDER.sub(put, template)

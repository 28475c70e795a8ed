"""A working as JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from pgcalc.problem.files import SCHEMA
from pgcalc.problem.writing import exact_text, written
from pgcalc.render.working_layout import notes
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.functions import Applied
from pgcalc.working.interval import Approx
from pgcalc.working.notation import ATOM, POWER, PRODUCT, QUOTIENT, SUM, Ink, Notation
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import Coefficient, Scalar, is_symbolic
from pgcalc.working.steps import Step, Working, say
from pgcalc.working.terms import Quantity, Term
from pgcalc.working.vector_terms import Softmax, Stack

# Steps whose formula, with exact numbers put in, is a closed form that a person would write.
_CLOSED_FORMS = ("pi", "pi_new", "log_pi", "sigma", "sigma_new")
_CLOSED_FORM_ENTRIES = 12
_STEPS_AT_ONCE = 200


class _SymPyNotation(Notation):
    def value(self, value: Value, numeral: Any = None) -> Ink:
        return exact_text(value), ATOM if value.is_Integer and value >= 0 else SUM

    def product(self, parts: Sequence[Ink]) -> Ink:
        return "*".join(self.tight(part, PRODUCT) for part in parts), QUOTIENT

    def power(self, base: Ink, exponent: Ink) -> Ink:
        return f"{self.tight(base, ATOM)}**{exponent[0]}", POWER

    def function(self, name: str, argument: Ink) -> Ink:
        return f"{'log' if name == 'ln' else name}({argument[0]})", ATOM


def _listed(function: Callable[[Scalar], Any], value: Value) -> Any:
    if type(value) is not tuple:
        return function(value)
    return [list(map(function, row)) for row in value] if type(value[0]) is tuple else list(map(function, value))


def number(a: Scalar) -> int | float | None:
    if a.is_Rational:
        return int(a.p) if a.q == 1 else int(a.p) / int(a.q)
    return None if is_symbolic(a) else float(decimal(a)) or 0


def _exact_entry(a: Scalar) -> str | None:
    if type(a) is Approx:
        return None
    return exact_text(a) if a.is_Rational else _exact_form(a)


@lru_cache(maxsize=1024)
def _exact_form(expression: Any) -> str | None:
    return None if expression.has(Coefficient) else exact_text(expression)


def _is_elementary(term: Term) -> bool:
    return isinstance(term, Quantity) or (not isinstance(term, Applied) and all(map(_is_elementary, term.parts)))


def _has_closed_form(step: Step) -> bool:
    if type(step.value) is tuple and not (
        isinstance(step.term, Softmax | Stack) and len(step.value) <= _CLOSED_FORM_ENTRIES
    ):
        return False
    return _is_elementary(step.term)


def exact(step: Step) -> Any:
    if step.choice is not None:
        return None
    entries = arrays.entries(step.value)
    if step.kind in _CLOSED_FORMS and type(entries[0]) is Approx and _has_closed_form(step):
        inputs = [entry for quantity in step.term.quantities() for entry in arrays.entries(quantity.value)]
        if inputs and all(type(entry) is not Approx for entry in inputs):
            n = _SymPyNotation()
            n.numbers = True
            texts = [text for text, _ in step.term.write_entries(n)]
            return texts if type(step.value) is tuple else texts[0]
    if all(type(entry) is Approx for entry in entries):
        return None
    return _listed(_exact_entry, step.value)


def value_of(step: Step) -> Any:
    return step.choice or _listed(number, step.value)


def step_entry(step: Step, n: Notation) -> dict[str, Any]:
    formula = n.spell(step.term.write).text
    left = step.symbol or formula
    entry = {
        "label": step.label,
        "formula": left if left == formula or step.choice else f"{left} = {formula}",
        "substituted": step.choice or n.spell(step.term.write, numbers=True).text,
        "exact": exact(step),
        "value": value_of(step),
        "uses": list({quantity.id: None for quantity in step.term.quantities()}),
        "note": say(step.note, n),
    }
    if step.labels and (type(step.value) is tuple or step.choice):
        entry["labels"] = list(step.labels)
    return entry


def problem_file(givens: dict[str, Any]) -> dict[str, Any]:
    return {key: written(value) for key, value in givens.items()}


def _problem_in_output(givens: dict[str, Any]) -> dict[str, Any]:
    """Null says that a matrix θ's rows are still unknown. Without the key, they would be read back as actions."""
    unknown = {"theta-rows": None} if arrays.is_matrix(givens.get("theta")) and "theta-rows" not in givens else {}
    return problem_file(givens) | unknown


def _head(working: Working) -> dict[str, Any]:
    head = {"schema": SCHEMA, "command": working.command, "givens": _problem_in_output(working.givens)}
    head |= {"defaults": working.defaults, "missing": working.missing()}
    return head | ({"conventions": working.conventions} if working.conventions else {})


def _tail(working: Working, n: Notation) -> dict[str, Any]:
    return {
        "result": {step.id: value_of(step) for step in working.results},
        "next": None if working.next is None else _problem_in_output(working.next),
        "notes": [say(rule, n) for rule in working.rules] + notes(working, n),
    }


def as_dict(working: Working, digits: int) -> dict[str, Any]:
    n = Notation(digits)
    return (
        _head(working) | {"steps": {id: step_entry(step, n) for id, step in working.steps.items()}} | _tail(working, n)
    )


def json_pieces(working: Working, digits: int, ascii_only: bool) -> Iterator[str]:
    """One line of JSON, in pieces, so that a long episode's text is never all in memory."""
    n, encode = Notation(digits), json.JSONEncoder(ensure_ascii=ascii_only, check_circular=False).encode
    yield encode(_head(working))[:-1] + ', "steps": {'
    steps = list(working.steps.values())
    for start in range(0, len(steps), _STEPS_AT_ONCE):
        entries = {step.id: step_entry(step, n) for step in steps[start : start + _STEPS_AT_ONCE]}
        yield (", " if start else "") + encode(entries)[1:-1]
    yield "}, " + encode(_tail(working, n))[1:] + "\n"

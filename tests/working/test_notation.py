"""What is printed reads back as its value."""

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pgcalc import InputError
from pgcalc.problem.numbers import read_typed
from pgcalc.render.characters import to_ascii
from pgcalc.render.terminal import terminal_style
from pgcalc.render.tex_notation import TexNotation
from pgcalc.working.notation import ATOM, Notation
from pgcalc.working.scalars import UNKNOWNS

ALPHA, GAMMA, G = UNKNOWNS.values()
R = sympy.Rational
NUMBERS = st.sampled_from([R(1), R(2), R(3), R(10), R(1, 2), R(2, 3), R(5, 4), R(-1), R(-2), R(-1, 3), sympy.E])


def _grown(inner):
    positive = inner.filter(lambda a: a.evalf() > 1e-9)
    return st.one_of(
        st.builds(sympy.Add, inner, inner),
        st.builds(sympy.Mul, inner, inner),
        st.builds(sympy.Mul, inner, inner, inner),
        st.builds(sympy.Pow, positive, st.sampled_from([R(1, 2), R(4, 3), R(-1, 3), R(-1), R(2), sympy.sqrt(2)])),
        st.builds(sympy.log, positive),
        st.builds(sympy.exp, NUMBERS),
    )


closed_forms = st.recursive(NUMBERS, _grown, max_leaves=6)
letters = st.sampled_from([1, ALPHA, ALPHA * G, GAMMA**2, GAMMA**2 * G])
values = closed_forms | st.builds(lambda a, b, x, y: a * x + b * y, closed_forms, closed_forms, letters, letters)


def number(expression):
    return float(expression.subs({ALPHA: R(3, 7), GAMMA: R(9, 11), G: R(5, 3)}))


def printed(value, unicode, how):
    text, exact = how(terminal_style(12, unicode).display, value)
    return (text if unicode else to_ascii(text)), exact


@pytest.mark.parametrize("unicode", [True, False])
@pytest.mark.parametrize("how", [Notation.in_full, Notation.result])
@settings(max_examples=max(150, settings().max_examples))
@given(value=values)
def test_a_closed_form_reads_back(value, unicode, how):
    text, exact = printed(value, unicode, how)
    try:
        [read] = read_typed(text, symbols=True)
    except InputError as error:
        assume("limit" not in str(error))
        raise
    assert number(read.value) == pytest.approx(number(value), rel=1e-12 if exact else 1e-7, abs=1e-9), text


@pytest.mark.parametrize(
    ("value", "unicode", "ascii"),
    [
        (2 ** R(4, 3), "2 · 2^(1/3)", "2*2^(1/3)"),
        (ALPHA * sympy.log(2), "ln(2)α", "ln(2)*alpha"),
        (sympy.log(2) / 2, "ln(2)/2", "ln(2)/2"),
        (3 * sympy.sqrt(2) * ALPHA * G, "3√2 · αG", "3*sqrt(2)*alpha*G"),
        (1 / sympy.sqrt(2 * sympy.pi), "√2/(2√π)", "sqrt(2)/(2*sqrt(pi))"),
    ],
)
def test_factors_do_not_run_together(value, unicode, ascii):
    assert [printed(value, flag, Notation.in_full)[0] for flag in (True, False)] == [unicode, ascii]


def test_a_rounded_coefficient_is_one_number():
    assert Notation().result(2 * sympy.log(2) * ALPHA).text == "1.3863α"


@pytest.mark.parametrize("name", ["tanh", "sigmoid", "relu", "sin", "cos", "abs"])
def test_a_function_goes_by_its_own_name(name):
    assert Notation().function(name, ("x", ATOM))[0] == f"{name}(x)"
    command = f"\\{name}" if name in ("tanh", "sin", "cos") else f"\\mathrm{{{name}}}"
    assert TexNotation(4, "\\\\").function(name, ("x", ATOM))[0] == f"{command}(x)"


@pytest.mark.parametrize("value", [sympy.atan(ALPHA), sympy.Max(ALPHA, G)])
def test_an_unknown_function_is_not_printed_as_another(value):
    with pytest.raises(NotImplementedError):
        Notation().in_full(value)

"""Every digit shown is right."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import oracle
import problems
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from oracle import close, flat, mp

import pgcalc
from pgcalc.working import scalars
from pgcalc.working.notation import Notation

WIDE = Context(prec=100, rounding=ROUND_HALF_UP)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("return --rewards 2.675 --digits 2", "2.68"),
        ("return --rewards -2.665 --digits 2", "-2.67"),
        ("return --rewards -0.00001", "-1e-5"),
        ("return --rewards 0.003 --digits 1", "0.003"),
        ("return --rewards 1e20", "1e20"),
        ("return --rewards 1/3 --digits 20", "0." + "3" * 20),
        ("grad-logpi --state right --action 0.4", "[0, 0, -2.5]"),
        ("policy --preferences 17.5,7.5", "[0.99995, 4.54e-5]"),
        ("policy --preferences 0,100", "[3.72e-44, 1 - 3.72e-44]"),
        ("policy --preferences 1500,0", "[1 - 3.616e-652, 3.616e-652]"),
        ("policy --theta 'ln(12),0' --x 0.123456789 --policy softmax", "[0.5761, 0.4239]"),
        ("policy --preferences 7,7", "[0.5, 0.5]"),
        ("grad-logpi --preferences 0,100 --action a2", "[-3.72e-44, 3.72e-44]"),
        ("grad-logpi --preferences 0,1000 --action a2", "[-5.076e-435, 5.076e-435]"),
        # The change is -3.72e-44, so what looks like a tie rounds down.
        ("update --theta 0.00005,100.00005 --policy softmax --action a2 --alpha 1 --return 1", "[5e-5, 100.0001]"),
        ("update --theta 0.12345,100.12345 --policy softmax --action a2 --alpha 1 --return 1", "[0.1234, 100.1235]"),
    ],
)
def test_rounding(cli, line, shown):
    assert cli(f"{line} --quiet").out == f"{shown}\n"


def test_what_cannot_be_told_from_zero_is_marked(cli):
    line = "mu --theta 'ln(6),ln(2),ln(3)' --x 1,-1,-1"
    assert "≈ 0\n" in cli(line).out and cli(f"{line} --json").json["result"] == {"mu": 0}


def test_fractions_and_closed_forms_stand_beside_decimals(cli):
    assert "= [20/9, 0, 0] ≈ [2.2222, 0, 0]" in cli("grad-logpi --state left --action -0.3 --variance 0.09").out
    assert "√2 ≈ 1.4142" in cli("sample --mu 0 --variance 2 --z 1").out


@given(st.fractions(-1000, 1000, max_denominator=10**6), st.integers(0, 12))
def test_a_shown_number_is_the_value_rounded(fraction, digits):
    text, exact = Notation(digits).result(sympy.Rational(fraction.numerator, fraction.denominator))
    shown = Decimal(text)
    assert WIDE.quantize(WIDE.divide(fraction.numerator, fraction.denominator), shown) == shown
    assert exact == (Fraction(shown) == fraction)
    assert (shown == 0) == (fraction == 0) and text != "-0"


@given(st.fractions(-200, 200, max_denominator=1000).filter(bool))
def test_the_bounds_of_an_exponential_hold_it(fraction):
    low, high = scalars.exp(sympy.Rational(fraction.numerator, fraction.denominator)).bounds
    with mp.workprec(600):
        assert mp.make_mpf(low) < mp.exp(oracle.number(fraction)) < mp.make_mpf(high)


def test_a_long_run_keeps_twenty_places(cli):
    features = {"a": [1, 0], "b": [0.5, 1]}
    problem = {"policy": "softmax", "actions": ["go", "wait"], "theta": [[0.2, -0.1], [0.1, 0.3]], "w": [0, 0]}
    problem |= {"features": features, "critic-features": features, "algorithm": "actor-critic"}
    problem |= {"gamma": 1, "alpha": 0.1, "alpha-w": 0.4}
    episode = ["a", "go", 2, "b", "wait", -1, "a", "wait", 1, "a", "go", -2] * 150
    solution = pgcalc.solve("update", problem, episode=problems.text(episode))
    theta, _ = oracle.update(problem, [episode])
    assert all(abs(mp.mpf(got) - want) < 1e-30 for got, want in zip(flat(solution.next["theta"]), theta, strict=True))
    assert solution.steps["theta_new"].exact is None


class Array(list):
    """Just enough of vectors and matrices to evaluate a line of working."""

    turned = False

    def __mul__(self, other):
        if self.turned:
            return Array(other * entry for entry in self)
        return self._with(other, lambda a, b: a * b)

    def _with(self, other, operation):
        return Array(map(operation, self, other if isinstance(other, Array) else [other] * len(self)))

    def __add__(self, other):
        return self._with(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._with(other, lambda a, b: a - b)

    def __truediv__(self, other):
        return self._with(other, lambda a, b: a / b)

    def __neg__(self):
        return self * -1

    __rmul__ = __mul__

    @property
    def T(self):
        turned = Array(self)
        turned.turned = True
        return turned


def evaluated(line):
    """Reads a substituted line as a person would, with no help from the code that wrote it."""
    line = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "**" + m[0].translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")), line)
    line = re.sub(r"√([\d.]+)", r"√(\1)", line).replace("2π", "2*pi").replace("^", "**")
    line = re.sub(r"(?<=[)\]\dᵀ])(?=[(\[])", "*", line).replace("ᵀ", ".T").replace("√", "sqrt")
    line = re.sub(r"\d+\.?\d*(e-?\d+)?", lambda m: f"N('{m[0]}')", line).replace("[", "A([").replace("]", "])")
    names = {"N": mp.mpf, "A": Array, "e": +mp.e, "pi": +mp.pi, "exp": mp.exp, "ln": mp.log, "sqrt": mp.sqrt}
    return eval(line, names)


@given(problems.updates().map(lambda question: question[0] | {"loss": True}) | problems.lone_updates())
def test_each_substituted_line_comes_to_its_result(problem):
    for id, step in pgcalc.solve("update", problem).to_dict(digits=20)["steps"].items():
        assert flat(step["value"]) == pytest.approx(list(map(float, flat(evaluated(step["substituted"])))), 1e-9), id


@given(problems.lone_updates(), st.sampled_from(["update", "policy"]))
def test_exact_text_reads_back_as_the_value(problem, command):
    for id, step in pgcalc.solve(command, problem).steps.items():
        pairs = zip(flat(step.exact), flat(step.value), strict=True) if step.exact else []
        assert all(text is None or close(sympy.sympify(text).evalf(30), value) for text, value in pairs), id


def test_carrying_works_as_on_paper(cli):
    line = "update --theta 0.5,1 --actions L,R --episode s,L,0,s,L,0,s,R,-5 --gamma 1 --alpha 0.1 --updates summed"
    assert cli(f"{line} --carry 3 --quiet").out == "[0.067, 1.433]\n"


@given(st.integers(1, 400), st.sampled_from([1, -1]))
def test_the_bounds_on_a_logarithm_near_one_hold_its_value(power, side):
    low, high = scalars.ln(1 + sympy.Rational(side, 2**power)).bounds
    with mp.workprec(2000):
        assert mp.mpf(low) <= mp.log1p(side * mp.mpf(2) ** -power) <= mp.mpf(high)


def test_an_unknown_function_is_not_taken_for_a_logarithm():
    with pytest.raises(KeyError):
        scalars.evaluate(sympy.atan(2), {})

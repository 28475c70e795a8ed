"""The grammar: its trees, its precedence, and what it will not guess."""

import math
import random
import warnings
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgcalc import InputError
from pgcalc.problem.evaluation import evaluate
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.literals import Typed
from pgcalc.problem.numbers import read_array, read_number, read_typed
from pgcalc.problem.parser import parse
from pgcalc.problem.readers import read_given
from pgcalc.problem.syntax import Array, Call, Name, Number, Style, walk
from pgcalc.problem.writing import written

VALUES = {
    "2^-3*10^2": 12.5,
    "3 / 4 × 10²": 75,
    "2^2 x 10^3": 4000,
    "1 + 2×10^2^2": 20001,
    "4.5×10^-03": 0.0045,
    "lne": 1,
    "log10(1000)": 3,
    "log₂(32)": 5,
    "log₂8": 3,
    r"\log_{10} 0.001": -3,
    "log_4(2)": 0.5,
    "log10(3)": math.log10(3),
    "log(3)": math.log(3),
    "log2": math.log(2),
    "ln 2^3": math.log(8),
    "ln(2)^3": math.log(2) ** 3,
    "ln 8/ln 2": 3,
    "2 ln 2": math.log(4),
    "√3/2": math.sqrt(0.75),
    "1/√(2π)": (2 * math.pi) ** -0.5,
    "2 pi": math.tau,
    "2·0.5": 1,
    r"2 \cdot 3": 6,
    r"2\cdot 3": 6,
    "2^2·3": 12,
    "1 / 5%": 20,
    "5%/10%": 0.5,
    "1 + 0.9(2)": 2.8,
    r"2\frac{3}{2}": 3,
    r"\frac12": 0.5,
    r"\frac{\frac{1}{\frac{1}{2}}}{4}^2": 0.25,
    r"\mathrm{e}^{-1}": math.exp(-1),
    "0.99^250": 0.99**250,
    "0.999^1000": 0.999**1000,
    "tanh(0.5)": math.tanh(0.5),
    "sigmoid(ln 3)": 0.75,
    "relu(-2) + abs(-3)": 3,
    "(1 + 2)*3": 9,
    "(1/2)^2": 0.25,
    "½²": 0.25,
    "(3)-(1)": 2,
    "2^3²": 512,
    r"\boxed{6} \div \big(1 + \bm{2}\big)": 2,
    r"\operatorname{tanh}(0.5)": math.tanh(0.5),
}
TWO_WAYS = [
    "0·9", "12·5", "0.(3)", "0.1(6)", r"2\frac{1}{2}", r"2\frac{11}{12}", r"3 \tfrac34", "1 1/2", "-2 3/4", "1.5 e-3",
    "1.5e − 3", "ln 1/2", "ln 2π", "√2π", "sqrt 1/4", "log 10(100)", "1/2π", "2^1/2", "e^2π", "1 / 4×10²",
    r"2{\frac{1}{2}}", "5×10⁻¹%", "10^2 %", "ln 2*3", "ln 2 × 10^3", r"0\cdot5", r"0 \cdot 5", r"1\!\cdot\!5",
    r"12\cdot5", "0 · 5", "2^0·5", "e^1·5", "2x0·5", "√0·5", "0·10^2", "1/2%", "(1/2)^2%", "10**2%", "2x1 1/2",
]  # fmt: skip
SPACED_REWARDS = ["s a 5 %", "s a 2 ×10^3", "s a 2 /3", "s a 1.5 e-3", "s -> a -> 2 ln(2)", "s a 1 t a 2 √3"]
FORMULAS = {
    "θ3*tanh(θ1*x1 + θ2*x2)": "(θ_3 * tanh((θ_1 * x_1) + (θ_2 * x_2)))",
    r"theta1x1 + θ₂x₂ - \theta_{3}\mathbf{x}_3": "(((θ_1 * x_1) + (θ_2 * x_2)) - (θ_3 * x_3))",
    "θ; 1-θ": "[θ, (1 - θ)]",
    "w_1(x1 -2x2)": "(w_1 * (x_1 - (2 * x_2)))",
    r"\theta _{1} x_ {2}": "(θ_1 * x_2)",
    "-θ x^2": "((negate θ) * (x ^ 2))",
}
LINES = {
    "0.4 x [1, 2]": "(0.4 * [1, 2])",
    "(1 − π)x": "((1 - π) * x)",
    "(a-μ)/σ² x": "(((a - μ) / (σ ^ 2)) * x)",
    "0.3/0.09 [1 0 -2]": "((0.3 / 0.09) * [1, 0, (negate 2)])",
    "(0.3 -0.5)(2)": "((0.3 - 0.5) * 2)",
    "e^−0.50": "(e ^ (negate 0.50))",
    "R + γ(V(s′) − V(S_{t+1}))": "(R + (γ * (V(s') - V(S_t+1))))",
    "αG∇θ ln π(a|s)": "((α * G) * ∇_θ(ln(π(a|s))))",
    r"\nabla_\theta \log \pi(a \mid s)": "∇_θ(ln(π(a|s)))",
    r"\gamma\lambda \hat{A}_{t+1}": "((γ * λ) * Â_t+1)",
    "x(s,up) - sum_b pi(b) x(s,b)": "(x(s,up) - Σ_b(π(b) * x(s,b)))",
    r"2 \begin{bmatrix} 1 -0.4 \\ G_0 \end{bmatrix}": "(2 * [(1 - 0.4), G_0])",
    "expected": "expected",
}


def shown(node):
    if isinstance(node, Number | Name):
        return node.text if isinstance(node, Name) else str(node.digits)
    parts = [shown(part) for part in node.parts]
    if isinstance(node, Array):
        return f"[{', '.join(parts)}]"
    if isinstance(node, Call):
        name = f"{node.function}_{node.subscript}".rstrip("_")
        return name + (parts[0] if parts[0][0] == "(" else f"({parts[0]})")
    return f"({node.operator} {parts[0]})" if len(parts) == 1 else f"({parts[0]} {node.operator} {parts[1]})"


def floats(value):
    return [floats(entry) for entry in value] if isinstance(value, list) else float(value.value)


@pytest.mark.parametrize(("text", "value"), VALUES.items())
def test_values_wherever_a_number_may_stand(text, value):
    in_a_table = read_given(GIVENS["values"], f"a={text}, b=0").values[0]
    in_an_episode = read_given(GIVENS["episode"], f"s,go,{text}")[0].rewards[0]
    number = read_number(text)
    assert float(number) == pytest.approx(value, rel=1e-12)
    assert number == in_a_table == in_an_episode == read_number(written(number))


@pytest.mark.parametrize("text", TWO_WAYS)
@pytest.mark.parametrize(
    ("key", "form"), [("reward", "%s"), ("rewards", "%s"), ("values", "a=%s"), ("episode", "s,a,%s")]
)
def test_two_readings_are_both_shown(key, form, text):
    with pytest.raises(InputError, match=r"two ways\. Write .*, or "):
        read_given(GIVENS[key], form % text)


@pytest.mark.parametrize("text", ["1¹⁄₂", "1 ¹/₂", "2²^3", "ln½²", "E-3", "1.5 × 10 −3", r"1,\ldots", "1,⋯"])
@pytest.mark.parametrize(("key", "form"), [("rewards", "%s"), ("values", "a=%s"), ("episode", "s,a,%s")])
def test_what_one_place_refuses_no_other_reads(key, form, text):
    with pytest.raises(InputError, match=r"two ways|raising|leaves \w+ out"):
        read_given(GIVENS[key], form % text)


@pytest.mark.parametrize("text", ["s -> a -> (1+2)*3", "s; a; (1)/2", "s a 1 1/2", "s,a,1)(e", *SPACED_REWARDS])
def test_the_end_of_a_reward_is_not_taken_for_a_state(text):
    with pytest.raises(InputError):
        read_given(GIVENS["episode"], text)


@pytest.mark.parametrize("text", ["0·5", r"0\cdot5", r"-0 \cdot 5", "0·5 × 2.0", "e^0·5", "2×0·5", r"1 - 0\cdot25"])
@pytest.mark.parametrize("style", Style)
def test_a_raised_point_never_makes_a_product_of_zero(text, style):
    with pytest.raises(InputError, match=r"Write 0\.2?5 for a decimal"):
        parse(text, style)


@pytest.mark.parametrize(
    ("text", "value"), [("0·1 + 0.5·2", 1), (r"0 \cdot 1 + 1\cdot 2", 2), ("0.9^0·5", 5), ("2·5 + 0.5", 10.5)]
)
def test_in_working_a_dot_may_plainly_multiply(text, value):
    assert floats(evaluate(parse(text), text)) == value


def test_each_label_starts_a_reward():
    assert written(read_given(GIVENS["rewards"], "R1 = 1 R2 = - 2 R3 = 3 R4 = 1/2")) == ["1", "-2", "3", "1/2"]
    assert written(read_given(GIVENS["rewards"], "[R₁=1, R₂=2]")) == ["1", "2"]
    with pytest.raises(InputError, match="label"):
        read_given(GIVENS["rewards"], "R1=R2=1")


def test_spaces_in_a_list():
    assert [len(read_array(text)) for text in ("0 ln(2)", "ln(2) ln(3)", "½ ¼,", "1/2 1/4", "2 ln 2, 3")] == [2] * 5
    assert written(read_array("1 ln(2)")) == ["1", "log(2)"]
    with pytest.raises(InputError, match="two ways"):
        read_array("2 ln 2")


@pytest.mark.parametrize("text", ["2*(0,5)", "exp(0,5)", "log(8,2)", r"\sqrt[3]{8}", "0x10", "e-2", "0.999^9999"])
def test_what_would_be_misread_is_refused(text):
    with pytest.raises(InputError):
        read_array(text)


@pytest.mark.parametrize("text", ["9.10*10**-4", "9.10 × 10⁻⁴", r"9.10 \cdot 10^{-4}", "9.10x10^(-4)", "9.10e-4"])
def test_a_power_of_ten_keeps_the_typed_digits(text):
    assert read_typed("-" + text)[0].digits.as_tuple() == Decimal("-0.000910").as_tuple()


def test_pi_in_an_answer_is_the_constant_only_in_two_pi():
    assert floats(read_typed("-0.5 ln(2π(0.04))", symbols=True, single=True)) == pytest.approx([0.69049938])
    with pytest.raises(InputError, match="policy"):
        read_typed("1 - π", symbols=True)


@pytest.mark.parametrize(("text", "tree"), FORMULAS.items())
def test_formulas(text, tree):
    assert shown(parse(text, Style.FORMULA)) == tree


@pytest.mark.parametrize("text", ["e^θx", "e^-θ x", "e^θ(x + 1)", "e^2(x + θ)", "2^θ x"])
def test_a_formula_must_show_where_its_exponent_ends(text):
    with pytest.raises(InputError, match="two ways"):
        parse(text, Style.FORMULA)


@pytest.mark.parametrize("style", [Style.FORMULA, Style.WORKING])
def test_only_a_space_takes_a_factor_out_of_a_denominator(style):
    assert shown(parse("1/2 θ", style)) == "((1 / 2) * θ)"
    with pytest.raises(InputError, match="two ways"):
        parse("1/2θ", style)


@pytest.mark.parametrize(("text", "tree"), LINES.items())
def test_worked_lines(text, tree):
    assert shown(parse(text)) == tree


def test_spans_point_into_the_text_as_typed():
    text = "\u200b" + r"(−0.50 + σ²) \times \frac{1}{V(s′)}"
    spans = [text[slice(*node.span)] for node in walk(parse(text))]
    assert spans[1:] == ["(−0.50 + σ²)", "−0.50", "0.50", "σ²", "σ", "²", r"\frac{1}{V(s′)}", "{1}", "{V(s′)}"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[1, 2] + 0.5(2, 4) - [1 1]/2", [1.5, 3.5]),
        ("[1, 2]·[3, 4]", 11),
        ("[[1, 2], [3, 4]] x", [5, 11]),
        ("xᵀx", 5),
        ("x²/Σx", [1 / 3, 4 / 3]),
        ("2[1 + 2]", 6),
    ],
)
def test_vector_algebra_with_the_callers_names(text, value):
    def resolve(node):
        return [Typed(read_number(1)), Typed(read_number(2))] if node == Name((0, 0), "x") else None

    assert floats(evaluate(parse(text), text, resolve)) == pytest.approx(value)


def test_an_inverse_is_not_taken_entry_by_entry():
    squares, inverse = "[[1, 2], [3, 4]]²", "[[1, 2], [3, 4]]⁻¹ [1, 1]"
    assert floats(evaluate(parse(squares), squares)) == [[1, 4], [9, 16]]
    with pytest.raises(InputError, match="inverts"):
        evaluate(parse(inverse), inverse)


PYTHON = ["2", "3", "10", "0.5", "1.25", "1e-2", "+", "-", "-", "*", "/", "**", "(", ")", "log(", "sqrt(", "exp("]
SPELLINGS = {
    "-": ["-", "−", "–"], "*": ["*", "×", r"\times ", r"\cdot "], "/": ["/", "÷"], "**": ["**", "^"],
    "(": ["(", r"\left("], ")": [")", r"\right)"], "log(": ["ln(", r"\log("], "sqrt(": ["sqrt(", "√("],
}  # fmt: skip


def test_random_token_strings_against_python():
    """Python's own parser is the reference for precedence. Whatever both accept has one value."""
    chance, agreed = random.Random(1), 0
    while agreed < 600:
        pieces = chance.choices(PYTHON, k=chance.randint(3, 9))
        try:
            with warnings.catch_warnings(action="ignore"):
                floated = (f"float({piece})" if piece[0].isdigit() else piece for piece in pieces)
                expected = float(eval(" ".join(floated), vars(math).copy()))
        except (SyntaxError, TypeError, ValueError, ArithmeticError):
            continue
        text = chance.choice(["", " "]).join(chance.choice(SPELLINGS.get(piece, [piece])) for piece in pieces)
        try:
            value = read_number(text)
        except InputError as error:
            assert any(cause in str(error) for cause in ("limit", "raising", "zero", "two ways", "negative")), text
            continue
        assert float(value) == pytest.approx(expected, rel=1e-9, abs=1e-12), text
        agreed += 1


def _combined(pair):
    (a, x), (b, y) = pair
    forms = [(f"({a})({b})", x * y), (f"({a}) − ({b})", x - y), (f"({a})² + {{{b}}}", x * x + y)]
    return st.sampled_from([*forms, (rf"\frac{{{a}}}{{{b}}}", x / y)] if y else forms)


atoms = st.sampled_from(["3", "0.25", "-1.5", "2/3"]).map(lambda text: (text, Fraction(text)))


@given(st.recursive(atoms, lambda inner: st.tuples(inner, inner).flatmap(_combined), max_leaves=7))
def test_nested_hand_notation_against_fractions(case):
    text, value = case
    assert read_number(text) == value == evaluate(parse(text), text).value


JUMBLE = [
    *"0123..,;  -+*/^()[]{}%e'_|xG·²₁½√∇Σθπ\n$&T",
    r"\frac",
    "ln",
    "log_",
    r"\text{",
    r"\\",
    r"\begin{bmatrix}",
    "\\",
]


@pytest.mark.parametrize("style", Style)
@given(text=st.lists(st.sampled_from(JUMBLE), max_size=10).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(style, text):
    with suppress(InputError):
        tree = parse(text, style)
        assert all(0 <= node.span[0] < node.span[1] <= len(text) for node in walk(tree))
        evaluate(tree, text)

"""Values as people type and paste them."""

import json
from contextlib import suppress
from fractions import Fraction

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgcalc
from pgcalc import InputError
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.readers import read_given
from pgcalc.problem.writing import written
from pgcalc.working.notation import Notation


def read(key, raw):
    return written(read_given(GIVENS[key], raw))


NUMBERS = {
    "-3/10": ["-0.3", "−0.3", "–0.3", "‑.3", " -0.30 ", "-0.3.", "-3/10", "- 0.3", "-30%", "$-0.3$", "'-0.3'", -0.3],
    "3": ["+3", "3.", "３", "1+2", "sqrt(9)", "√9", "exp(ln(3))", "(1.5)(2)", 3, "np.float64(3.0)", "tensor(3.)"],
    "1/8192": ["2^-13", "2**-13", "2⁻¹³", "2^{-13}", "2^(−13)", Fraction(1, 8192)],
    "9/2000": ["4.5e-3", "4.5E−3", "4.5×10^-3", "4.5 x 10^-3", "4.5×10⁻³", r"4.5 \times 10^{-3}", "4.5·10⁻³"],
    "1/2": ["½", r"\frac{1}{2}", "0.1*(2+3)", "1⁄2", "\u00a00.5\u200b", numpy.float32(0.5)],
    "-4": ["-2^2"],
    "2*log(2)": ["2ln(2)", "2*log(2)", r"2\ln 2"],
}
VECTORS = [
    "-0.5,0,0.5",
    "[-0.5, 0, 0.5]",
    "(−0.5, 0, +.5)",
    "-1/2 0 1/2",
    "[-0.5,0,0.5]^T",
    "[-0.5,0,0.5]ᵀ",
    "[-0.5 0 0.5]'",
    "-2^-1,\u00a00,\u200b50%",
    "[-0.5; 0; 0.5]",
    "[-0.5  0.   0.5]",
    "array([-0.5,  0. ,  0.5], dtype=float32)",
    "tensor([-0.5000,  0.0000,  0.5000], grad_fn=<AddBackward0>)",
    "-0.5, 0, 0.5,",
    "[-0.5, 0, 0.5].",
    "[[-0.5, 0, 0.5]]",
    r"\begin{bmatrix} -0.5 \\ 0 \\ 0.5 " r"\end{bmatrix}",
    r"\left[-0.5,\, 0,\, 0.5\right]^\top",
    "-0.5\t0\t0.5",
    "⟨-0.5, 0, 0.5⟩",
    "1.0e-01 *\n\n  -5.0000   0   5.0000",
    "[-0.5 0\n 0.5]",
    "0.5[-1, 0, 1]",
    [-0.5, "0", "1/2"],
    numpy.array([-0.5, 0, 0.5]),
]
MATRICES = [
    "1,2;3,-4",
    "[[1,2],[3,-4]]",
    "[1 2; 3 -4]",
    "[[ 1.  2.]\n [ 3. -4.]]",
    "1 2\r\n3 -4",
    "[1 3; 2 -4]'",
    "((1,2),(3,-4))",
    r"\begin{pmatrix} 1 & 2 \\ 3 & -4 \end{pmatrix}",
    "[1,2],[3,-4]",
    [[1, 2], [3, -4]],
    ["1 2", "3 -4"],
]
EPISODES = [
    "s0,go,2,s1,wait,-1",
    "s0 go 2 s1 wait -1",
    "(s0,go,+2) -> (s1,wait,-1)",
    "⟨s₀, go, 2, s₁, wait, −1⟩",
    "(s0, go, r=2, s1) → (s1, wait, r=−1)",
    "s0, go, R1 = 2, s1, wait, R2 = -1.",
    "s0,go,2\ns1,wait,-1",
    "[('s0', 'go', 2), ('s1', 'wait', -1)]",
    "τ = (s0, go, 4/2), (s1, wait, -(3-2))",
    "s0 → go → 2 → s1 → wait → -1",
    [["s0", "go", 2], ["s1", "wait", -1]],
    ["s0", "go", 2, "s1", "wait", -1],
]
TABLES = ["left=0.3,center=1", "V(left)=0.3, V(center)=1", "left = 0.3 center = 1", "{'left': 0.3, 'center': 1}"]
AMBIGUOUS = [
    ("alpha", "0,1", "comma"),
    ("theta", "0,5 0,25", "comma"),
    ("theta", "0,5, 0,25", "comma"),
    ("rewards", "1,000", "thousands"),
    ("theta", ["0,5", "0,25"], "comma"),
    ("alpha", "1 000", "thousands"),
    ("alpha", "1½", "two ways"),
    ("alpha", "1/2ln(2)", "brackets"),
    ("theta", "1,,2", "empty"),
    ("theta", "1,2;3", "differ in length"),
    ("theta", "[1, 2, …, 9]", "leaves entries out"),
    ("alpha", "1/0", "zero"),
    ("alpha", "1/(ln(4)-2ln(2))", "zero"),
    ("alpha", "ln(0)", "logarithm"),
    ("alpha", "(-8)^(1/3)", "negative"),
    ("alpha", "nan", "cannot read"),
    ("alpha", float("inf"), "cannot read"),
    ("alpha", "len('abc')", "cannot read"),
    ("alpha", True, "not a number"),
    ("alpha", "5 × 10−3", "lost its raising"),
    ("alpha", "2−13", "lost its raising"),
    ("rewards", "1 − 2 3", "commas"),
    ("sigma", "σ² = 0.04", "label"),
    ("theta", {3, 1, 2}, "not a number"),
    ("reward", "02-May", "date"),
    ("reward", "1/2/2024", "date"),
    ("reward", "2024-10-12", "date"),
    ("rewards", r"1\,500", "thousands"),
    ("rewards", "12\u202f500", "thousands"),
    ("episode", "left,-0,3,0", "decimal comma"),
    ("episode", "\\\r0\r0", "not a name"),
    ("theta", "a\\:5", "not a table"),
    ("episode", "({,go,2)", "stray bracket"),
    ("values", "a=1,A=2", "twice"),
    ("episode", "s0,r=2,go", "where the action belongs"),
]
PAST_A_LIMIT = [
    ("alpha", "9^9^9"),
    ("alpha", "exp(0.123456789*ln(12))"),
    ("alpha", "1e999999999"),
    ("alpha", "exp(exp(exp(9)))"),
    ("alpha", "9" * 5000),
    ("alpha", "(" * 999 + "1" + ")" * 999),
    ("alpha", "+".join("1" * 999)),
    ("theta", "1," * 1001),
    ("theta", "1," * 400_000),
    ("episode", "s,a,1," * 20_001 + "s"),
]


@pytest.mark.parametrize(("exact", "raw"), [(exact, raw) for exact, forms in NUMBERS.items() for raw in forms])
def test_numbers(exact, raw):
    assert read("reward", raw) == exact


@pytest.mark.parametrize("raw", VECTORS)
def test_vectors(raw):
    assert read("theta", raw) == ["-1/2", "0", "1/2"]


@pytest.mark.parametrize("raw", MATRICES)
def test_matrices(raw):
    assert read("theta", raw) == [["1", "2"], ["3", "-4"]]


@pytest.mark.parametrize("raw", EPISODES)
def test_episodes(raw):
    assert read("episode", raw) == ["s0,go,2,s1,wait,-1"]


@pytest.mark.parametrize("raw", TABLES)
def test_tables(raw):
    assert read("values", raw) == {"left": "3/10", "center": "1"}


def test_a_givens_own_label_is_dropped():
    labelled = {"alpha": "α = 0.5", "x": "x(s) = [1, 2]ᵀ", "rewards": "R₁ = 1, R₂ = −2", "theta": "θ_L=1, θ_R=2"}
    assert [read(key, raw) for key, raw in labelled.items()] == ["1/2", ["1", "2"], ["1", "-2"], {"L": "1", "R": "2"}]


@pytest.mark.parametrize("printed", [str, repr])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_long_vector_as_numpy_wraps_it(printed, dtype):
    vector = (numpy.arange(1, 13) / 7).astype(dtype)
    assert [float(Fraction(entry)) for entry in read("theta", printed(vector))] == pytest.approx(vector, 1e-6)
    assert read("gamma", numpy.float32(0.9)) == "9/10"


@pytest.mark.parametrize("raw", ["1e300", "-1.5e-300", "(2/3)^200"])
def test_the_largest_and_smallest_numbers_read_back(raw):
    assert read("reward", read("reward", raw)) == read("reward", raw)


def test_a_sign_among_spaces():
    assert [read("rewards", raw) for raw in ("1 -2", "1 - 2", "1-2")] == [["1", "-2"], ["-1"], ["-1"]]


@pytest.mark.parametrize(("key", "raw", "cause"), AMBIGUOUS)
def test_what_is_unclear_is_refused_by_name(key, raw, cause):
    with pytest.raises(InputError, match=f"^{key}: .*{cause}"):
        read(key, raw)


@pytest.mark.parametrize(("key", "raw"), PAST_A_LIMIT, ids=lambda value: value[:12])
def test_limits(key, raw):
    with pytest.raises(InputError, match="limit"):
        read(key, raw)


PIECES = [
    *"0123456789..,,;  --+*/^()[]{}%e=:'\"\n\\&|<>_$",
    "−",
    "²",
    "⁻",
    "₁",
    "ᵀ",
    "×",
    "→",
    "½",
    "√",
    "\u200b",
    "\0",
    "α",
    "G",
    "10^",
    "ln(",
    "exp(",
    "sqrt",
    "0.5",
    "1e",
    "left",
    "s0",
    "go",
    "terminal",
    "r=",
    "z=",
    "->",
    "array(",
    r"\frac",
    "V(",
    "mu",
    "θ'",
]
jumbles = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12)


@st.composite
def mistyped(draw):
    text = draw(st.sampled_from([raw for raw in [*VECTORS, *MATRICES, *EPISODES, *TABLES] if isinstance(raw, str)]))
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(st.sampled_from([*PIECES, ""])) + text[start + draw(st.integers(0, 2)) :]


@pytest.mark.parametrize("key", ["reward", "theta", "episode", "values", "actions", "features"])
@given(raw=jumbles | mistyped())
def test_whatever_is_accepted_prints_and_reads_back_the_same(key, raw):
    try:
        once = read(key, raw)
    except InputError as error:
        assert str(error).startswith(f"{key}: ")
        return
    assert read(key, json.loads(json.dumps(once))) == once


@given(st.fractions(-99, 99, max_denominator=999))
def test_a_value_shown_in_full_reads_back(fraction):
    value = read_given(GIVENS["reward"], fraction)
    text, exact = Notation().in_full(value, 20)
    assert exact and read_given(GIVENS["reward"], text) == value


SOLUTION = pgcalc.solve("update", state="left", action=-0.3, return_=1)


@given(st.lists(st.tuples(st.sampled_from(["mu = ", "θ' = ", "theta_new[", ""]), jumbles | mistyped()), max_size=3))
def test_any_sheet_is_marked_or_refused(lines):
    with suppress(InputError):
        report = SOLUTION.check("\n".join(name + value for name, value in lines))
        assert report.lines and "Marks" in report.render()

"""Verdicts and slips. Each wrong answer here was worked out from the slip's description."""

import math
from decimal import Decimal
from pathlib import Path

import oracle
import problems
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import pgcalc
from pgcalc.marking.answers import read_answer
from pgcalc.marking.misreadings import NAMED

STEP = {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3}
TINY = STEP | {"alpha": 0.0001, "return": 1}
CRITIC = STEP | {"return": None, "reward": 0, "next-state": "center", "w": "0.2,0.8,0.1", "gamma": 0.9}
CRITIC |= {"alpha": 0.05, "alpha-w": 0.1}
ARMS = {"find": "update", "theta": "1,0", "actions": "a,b", "action": "a", "alpha": 0.5, "return": 10}
ROWS = ARMS | {"theta": "ln(3),0;0,0", "x": "1,2", "return": 2}
WIDE = {"find": "grad-logpi", "theta": "0.4,-0.7", "x": "1.5,2", "sigma": 0.6, "action": 0.1}
RETURNS = {"find": "return", "rewards": "1,2,4", "gamma": 0.9}
EPISODE = {"find": "update", "gamma": 0.9, "alpha": 0.01}
EPISODE |= {"episode": "left,-0.3,0,center,0.1,1,right,0.4,0,center,-0.1,1,terminal"}


def marks(problem, answers, **standard):
    return pgcalc.solve(None, problem).check(answers, **standard).marks


def number(value):
    return {"find": "return", "rewards": value}


BENT = {"find": "grad-logpi", "model": "tanh(theta*x)", "theta": 0.5, "x": 3, "sigma": 0.5, "action": 1}
CLIPPED = {"find": "loss", "ratios": "1.5,0.9", "advantages": "2.5,-2.5", "clip": 0.15}
SLIPPED = [
    # The factor is (1 - 0.9051)/0.25 = 0.3794, tanh's slope 0.1807, and its argument's 3.
    ("no-chain-rule", BENT, "grad_logpi=1.138"),
    ("no-chain-rule", BENT, "grad_logpi=0.0686"),
    ("clip-inside-range", CLIPPED, "policy_loss=-0.375"),
    ("objective-for-loss", CLIPPED, "policy_loss=0.3125"),
    ("sigma-not-squared", STEP, "theta_new=-0.47,0,0.5"),
    ("sigma-doubled", STEP, "factor=0.5"),
    ("theta-transposed", ROWS | {"theta": "0,ln(3);0,0", "x": "1,2"}, "pi=0.25,0.75"),
    ("two-sigma-squared", STEP, "theta_new=-0.425,0,0.5"),
    ("variance-as-sigma", STEP | {"variance": 0.25}, "grad_logpi=3.2,0,0"),
    ("deviation-sign", STEP, "theta_new=-0.65,0,0.5"),
    ("descent", STEP, "theta_new=-0.65,0,0.5"),
    ("descent", CRITIC, "w_new=0.148,0.8,0.1"),
    ("no-alpha", STEP, "theta_new=14.5,0,0.5"),
    ("no-alpha", CRITIC, "w_new=0.72,0.8,0.1"),
    ("no-signal", STEP, "theta_new=-0.45,0,0.5"),
    ("no-baseline", STEP | {"baseline": 0.4}, "theta_new=-0.35,0,0.5"),
    ("no-update", TINY, "theta_new=-0.5,0,0.5"),
    ("no-discount", RETURNS, "G_0=7"),
    ("no-discount", CRITIC, "delta=0.6"),
    ("no-lambda", {"find": "advantage", "rewards": "1,2", "values": "0,0", "gamma": 0.9, "lambda": 0.5}, "A0=2.8"),
    ("descent", ARMS, "theta_new=-0.35,1.35"),
    ("discount-first-reward", RETURNS, "G_0=5.436"),
    ("discount-from-start", RETURNS, "G_1=5.04"),
    ("whole-return", RETURNS, "G_2=6.04"),
    ("whole-return", EPISODE, "theta_new=-0.4185,-0.0166,0.4593"),
    ("td-swapped", CRITIC, "theta_new=-0.655,0,0.5"),
    ("terminal-bootstrapped", CRITIC | {"terminal": True}, "delta=0.52"),
    ("td-target-only", CRITIC, "theta_new=-0.32,0,0.5"),
    ("critic-next-features", CRITIC, "w_new=0.2,0.852,0.1"),
    ("critic-first", CRITIC, "theta_new=-0.383,0,0.5"),
    ("chosen-action-only", ROWS, "grad_logpi=0.25,0.5;0,0"),
    ("pi-for-one-minus-pi", ROWS, "grad_logpi[a]=0.75,1.5"),
    ("pi-for-one-minus-pi", STEP | {"pi": 0.3}, "theta_new=-0.491,0,0.5"),
    ("log-pi-for-gradient", ROWS, f"grad_logpi[a,1]={math.log(0.75):.4f}"),
    ("log-pi-for-gradient", STEP, "grad_logpi=0.1905,0,0"),
    ("softmax-score", STEP, "grad_logpi=-0.2099,0,0"),
    ("wrong-state", STEP, "theta_new=-0.5,0,-0.1"),
    ("wrong-state", STEP, "grad_logpi=0,5,0"),
    ("wrong-state", {"find": "mu", "theta": "1,2,3,4,5", "states": "a,b,c,d,e", "state": "b"}, "mu=1"),
    ("gamma-t", EPISODE, "theta_new=-0.4185,0.0151,0.4818"),
    ("summed-updates", EPISODE, "theta_new=-0.4185,0.0203,0.4775"),
    ("sequential-updates", EPISODE | {"updates": "summed"}, "theta_new=-0.4186,0.0089,0.4775"),
]
VERDICTS = [
    (number(2.675), ["2.67"], "correct"),
    (number(2.675), ["2.68"], "correct"),
    (number(8.606), ["8.6"], "correct"),
    (number(-0.46), ["-0.5"], "wrong"),
    (number(0.004), ["0"], "wrong"),
    (number(280), ["281"], "wrong"),
    (number(0.678), ["0.67"], "rounding"),
    (number(0.678), ["0.69"], "wrong"),
    (number(0.6225), ["0.6227"], "rounding"),
    (number(0.6225), ["0.6228"], "wrong"),
    (number("1/3"), ["2/6"], "correct"),
    (number(0.3333), ["1/3"], "wrong"),
    (number(0.6225), ["62%"], "correct"),
    (number(0.0000454), ["4.5e-5"], "correct"),
    ({"find": "policy", "preferences": "17.5,7.5"}, ["0.9999,0.000045"], "rounding"),
    ({"find": "policy", "preferences": "1,0"}, ["pi[1]=e/(1+e)"], "correct"),
    ({"find": "sample", "pi": "0.5,0.5", "u": 0.7}, ["A2"], "correct"),
    ({"find": "sample", "pi": "0.5,0.5", "u": 0.7}, ["a1"], "wrong"),
    (ARMS, ["2.35,-1.35"], "rounding"),
    (ARMS | {"theta": "1,2"}, ["pi[a]=0.26", "theta_new[a]=4.70"], "rounding"),
    (TINY, ["-0.50,0,0.5"], "wrong"),
    (TINY, ["-0.49,0,0.5"], "wrong"),
    (TINY, ["-0.498,0,0.5"], "wrong"),
    (TINY, ["theta_new[center]=0"], "correct"),
    (STEP, ["factor=4", "theta_new=-0.38,0,0.5"], "follow-through"),
    (WIDE, ["mu=-0.6", "factor=1.94", "grad_logpi=2.92,3.89"], "follow-through"),
    (WIDE, ["factor=6.94", "grad_logpi=10.42,13.89"], "follow-through"),
    (WIDE, ["factor=6.94", "grad_logpi=10.46,13.89"], "wrong"),
    (RETURNS, ["G=[6.14, 5.6, 4]"], "wrong"),
    (STEP | {"baseline": 1}, ["δ = 2"], "correct"),
    (STEP | {"alpha": None, "return": None}, ["[-0.5 + 5αG, 0, 0.5]"], "correct"),
    (STEP | {"alpha": None}, ["factor=1", "theta_new[1]=3*alpha - 1/2"], "follow-through"),
    (ARMS | {"alpha": None}, ["theta_new[a]=1 + 2.689α"], "correct"),
    (RETURNS | {"gamma": None}, ["G0=1 + 2γ + 4γ²"], "correct"),
    (STEP | {"alpha": None, "sigma": 0.3}, ["theta_new[1]=-0.5 + 6.67α"], "correct"),
    (STEP | {"alpha": None, "sigma": 0.3}, ["theta_new[1]=-0.5 + 6.700α"], "wrong"),
    (STEP | {"alpha": None, "sigma": 0.3}, ["theta_new[1]=-0.5 + (67/10)α"], "wrong"),
    (STEP | {"carry": 2, "sigma": 0.3}, ["factor=2.2222"], "rounding"),
    (number(10.9), ["10"], "wrong"),
    ({"find": "sample", "preferences": "0,1", "u": 0.4}, ["pi=0.5,0.5", "action=a1"], "follow-through"),
    (RETURNS | {"gamma": None}, ["G0=7"], "wrong"),
]
NAMES = {
    "mu": ["μ", "Mean", "MU", "μ(left)", r"\mu"],
    "deviation": ["a − μ"],
    "factor": ["(a − μ)/σ²"],
    "grad_logpi": ["∇ ln π", "∇_θ log π(a|s)", "score", "grad-logpi"],
    "delta": ["δ", "TD error", "δ₀"],
    "V": ["V(S)", "V(left)"],
    "V_next": ["V(S')", "V(center)"],
    "theta_step": ["Δθ"],
    "theta_new": ["θ'", "θ′", "θ’", "theta new", "θ_new"],
    "w_new": ["w'"],
}


@pytest.mark.parametrize(("slip", "problem", "answer"), SLIPPED)
def test_a_slip_is_named_from_one_answer(slip, problem, answer):
    (mark,) = marks(problem, [answer]).values()
    assert mark["verdict"] == "wrong" and slip in mark["slips"]


def test_every_slip_is_tested():
    in_columns = (Path(__file__).parent / "test_columns.py").read_text("utf-8")
    untested = {slip.name for slip in NAMED} - {slip for slip, *_ in SLIPPED}
    assert [name for name in untested if f'"{name}"' not in in_columns] == []


@pytest.mark.parametrize(("problem", "answers", "verdict"), VERDICTS)
def test_verdict_on_the_last_answer(problem, answers, verdict):
    assert list(marks(problem, answers).values())[-1]["verdict"] == verdict


@pytest.mark.parametrize(("id", "name"), [(id, name) for id, names in NAMES.items() for name in names])
def test_names(id, name):
    solution = pgcalc.solve(None, CRITIC)
    assert solution.check({name: solution.steps[id].value}).marks[id]["verdict"] == "correct"


def test_a_second_error_is_still_found():
    found = marks(STEP, ["factor=4", "grad_logpi=4,0,0", "theta_new=-0.62,0,0.5"])
    assert [(mark["verdict"], mark["slips"]) for mark in found.values()] == [
        ("wrong", []),
        ("follow-through", []),
        ("wrong", ["descent"]),
    ]


def test_an_unexplained_answer_says_where_to_look():
    mark = marks(STEP, ["-0.123,0,0.5"])["theta_new"]
    assert mark["slips"] == [] and "theta_new[left]" in mark["hint"] and "grad_logpi" in mark["hint"]


def test_a_convention_names_the_flag_that_accepts_it():
    assert "--gamma-t actor" in marks(EPISODE, ["-0.4185,0.0151,0.4818"])["theta_new"]["hint"]


@pytest.mark.parametrize(
    ("standard", "passing", "failing"),
    [({"places": 2}, "0.68", "0.67"), ({"tolerance": "1%"}, "0.684", "0.686"), ({"tolerance": 0.1}, "0.6", "0.5")],
)
def test_a_teachers_own_standard(standard, passing, failing):
    solution = pgcalc.solve(None, number(0.678))
    assert [solution.check([answer], **standard).passed for answer in (passing, failing)] == [True, False]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("V(s) = 0.2, V(s') = 0.8", {"V": "0.2", "V_next": "0.8"}),
        ("V(left) = 0.2 and V(center) = 0.8", {"V": "0.2", "V_next": "0.8"}),
        ("δ = 0.52 with γ = 0.9", {"delta": "0.52"}),
        ("δ = R + γ V(s') − V(s) = 0 + 0.9 × 0.8 − 0.2 = 0.52 (since γ = 0.9)", {"delta": "0.52"}),
        ("δ = 0.52 > 0", {"delta": "0.52"}),
        ("Part 1\ndelta is 0.52", {"delta": "0.52"}),
        ("delta 0.52", {"delta": "0.52"}),
        ("δ ~ 0.52 (approx)", {"delta": "0.52"}),
        ("∇ ln π(a|s,θ) = (a − μ)/σ² x = 5 [1, 0, 0] = [5,0,0]", {"grad_logpi": "[5,0,0]"}),
        ("∴ θ ← θ + α δ ∇ ln π(a|s, θ) = [-0.37, 0, 0.5] (ans)", {"theta_new": "[-0.37, 0, 0.5]"}),
        ("θ = [θ₁, θ₂, θ₃] + 0.026 [5,0,0] = [-0.37, 0, 0.5]", {"theta_new": "[-0.37, 0, 0.5]"}),
    ],
)
def test_which_value_on_a_line_is_the_answer(line, expected):
    found = marks(CRITIC, line)
    assert {id: mark["answer"] for id, mark in found.items() if mark["verdict"] == "correct"} == expected


def test_a_slip_that_other_answers_rule_out_is_not_named():
    mark = marks(STEP, ["factor=5", "theta_new=-0.65,0,0.5"])["theta_new"]
    assert mark["slips"] == ["descent"] and "μ - a" not in mark["hint"]


def test_a_line_that_may_hold_an_answer_is_never_passed_over():
    assert marks(STEP, "mu = -0.5\nI got theta_new to be [0, 0, 0]")["theta_new"]["verdict"] == "wrong"


def test_a_sheet_as_written(cli):
    sheet = "\ufeffQuestion 1\r\nα = 0.01\r\n1. μ = (−0.5)(1) + 0 = −0.5\r\n\r\nFactor: 0.2/0.04\r\n = 5  # fine\r\n"
    sheet += "θ ← [−0,45; 0; 0,5]\r\n"
    problem = 'find = "update"\nstate = "left"\naction = -0.3\nalpha = 0.01\nreturn = 1'
    ran = cli("check p.toml mine.txt --json", files={"p.toml": problem, "mine.txt": sheet})
    assert (ran.status, list(ran.json["marks"])) == (0, ["mu", "factor", "theta_new"])


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("grad_logp=5,0,0", "Did you mean grad_logpi?"),
        ("θ₁=-0.45", "theta_new[1]"),
        ("theta_new=1,2", "vector of 3"),
        ("theta_new[0]=1", "Count from 1"),
        ("mu=-0,5", "comma"),
        ("mu=-0.5  factor=5", "two answers"),
    ],
)
def test_unclear_answers_are_refused(cli, answer, said):
    ran = cli(f"update --state left --action -0.3 --alpha 0.01 --return 1 --answer '{answer}'")
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def typed(values, places):
    return [f"{Decimal(oracle.mp.nstr(value, 40)):.{places}f}" for value in values]


def as_answers(problem, values, places):
    columns = len(oracle.flat(problem["theta"])) // len(problem["theta"])
    texts = typed(values[: len(oracle.flat(problem["theta"]))], places)
    return [";".join(",".join(texts[at : at + columns]) for at in range(0, len(texts), columns))]


@given(problems.updates(), st.sampled_from([2, 3, 4]))
def test_the_right_answer_rounded_passes(question, places):
    problem, played = question
    true, old = oracle.update(problem, played)[0], oracle.starting(problem)
    pairs = list(zip(true, old, strict=True))[: len(oracle.flat(problem["theta"]))]
    looks_unchanged = all(float(typed([new], places)[0]) == float(before) for new, before in pairs)
    assume(not looks_unchanged or all(abs(new - before) < 0.00004 for new, before in pairs))
    assert pgcalc.solve("update", problem).check(as_answers(problem, true, places)).passed


@given(problems.updates(), st.sampled_from([-0.3, 0.11, 2]))
def test_an_answer_clearly_off_never_passes(question, error):
    problem, played = question
    first, *rest = oracle.update(problem, played)[0]
    marker = pgcalc.solve("update", problem).marker()
    (typed,) = as_answers(problem, [first + error, *rest], 4)
    assert marker.fits(read_answer(marker.names.first_result(), typed), []) is None


# Each of these slips gives what the right method gives on a changed problem.
AS_CHANGED_PROBLEMS = {
    "descent": lambda p: p | {"alpha": -p["alpha"]},
    "no-alpha": lambda p: p | {"alpha": 1},
    "no-update": lambda p: p | {"alpha": 0},
    "no-baseline": lambda p: p | {"baseline": 0},
    "no-discount": lambda p: p | {"gamma": 1} if p["algorithm"] == "reinforce" and "gamma-t" not in p else p,
    "two-sigma-squared": lambda p: p | {"variance": 2 * p["variance"]} if "variance" in p else p,
    "variance-as-sigma": lambda p: p | {"variance": Decimal(str(p["variance"])) ** 2} if "variance" in p else p,
    "gamma-t": lambda p: p | {"gamma-t": "actor"},
    "summed-updates": lambda p: p | {"updates": "summed"},
    "sequential-updates": lambda p: p | {"updates": "sequential"},
}


@given(problems.updates())
def test_a_slip_is_named_wherever_it_changes_the_answer(question):
    problem, played = question
    assume(not problem.get("learn-sigma") and "theta-sigma" not in problem)
    solution, true = pgcalc.solve("update", problem), oracle.update(problem, played)[0]
    for slip, changed in AS_CHANGED_PROBLEMS.items():
        slipped = oracle.update(changed(problem), played)[0]
        if max(abs(a - b) for a, b in zip(slipped, true, strict=True)) > 0.02:
            assert slip in solution.check(as_answers(problem, slipped, 6)).marks["theta_new"]["slips"]


def test_a_sheet_is_marked_against_a_problem_given_as_flags(cli):
    line = "check - --find mu --theta 1,2 --x 3,4"
    assert [cli(line, stdin=f"mu = {mu}").status for mu in (11, 10)] == [0, 1]
    assert "give the problem" in cli("check working.txt").err

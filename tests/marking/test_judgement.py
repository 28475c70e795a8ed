"""Rounding, follow-through and doubt. Every typed value was worked by hand from the givens."""

import math
import random
import struct
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgcalc

LANE = {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3}
CRITIC = LANE | {"return": None, "reward": 1, "next-state": "center", "w": "0.2,0.8,0.1", "gamma": 0.9, "alpha-w": 0.1}
ARMS = {"find": "update", "theta": "1,0", "actions": "a,b", "action": "a", "alpha": 0.5, "return": 10}
ROWS = ARMS | {"theta": "ln(3),0;0,0", "x": "1,2", "return": 2}
TWICE = {"find": "update", "episode": "left,-0.3,1,right,0.6,2,terminal", "gamma": 0.5, "alpha": 0.01}


def marks(problem, *answers, **standard):
    return pgcalc.solve(None, problem).check(list(answers), **standard).marks


def verdicts(problem, *answers, **standard):
    return [mark["verdict"] for mark in marks(problem, *answers, **standard).values()]


def number(value):
    return {"find": "return", "rewards": value}


@pytest.mark.parametrize(
    ("problem", "answer", "verdict"),
    [
        # e^0.3 ≈ 1.35 and e^0.7 ≈ 2.01 give 0.402, where π is 0.4013.
        ({"find": "policy", "preferences": "0.3,0.7"}, "pi=1.35/3.36, 2.01/3.36", "rounding"),
        ({"find": "policy", "preferences": "0.3,0.7"}, "pi=1.35/3.46, 2.01/3.46", "wrong"),
        ({"find": "policy", "preferences": "0.3,0.7"}, "pi=2/5, 3/5", "wrong"),
        # To three figures e^0.16 + e^-0.18 is 1.17 + 0.835, or 2.01.
        ({"find": "policy", "preferences": "0.16,-0.18"}, "pi=0.582,0.415", "rounding"),
        (number(4567.8), "4.57e3", "correct"),
        (number(4567.8), "4570", "correct"),
        (number(4567.8), "4600", "wrong"),
        (number(0.004), "0.00", "wrong"),
        (number(0.004), "0.004", "correct"),
        (number(0.00004), "0.0000", "correct"),
        (ARMS, "2.35,-1.35", "rounding"),
        (ARMS, "2.3500,-1.3500", "wrong"),
        (ARMS | {"alpha": None}, "theta_new[a]=1 + 2.70α", "rounding"),
        (ROWS, "theta_new=1.3486, 0.5, -0.25, -0.5", "correct"),
        (ROWS, "grad_logpi=b: [-0.25, -0.5], a: [0.25, 0.5]", "correct"),
        (ROWS, "grad_logpi=b: 0.25, 0.5; a: -0.25, -0.5", "wrong"),
        (ROWS, "pi=b: 0.25, a: 0.75", "correct"),
    ],
)
def test_one_answer(problem, answer, verdict):
    assert verdicts(problem, answer) == [verdict]


def test_a_rounded_answer_shows_how_coarsely_the_rest_was_worked():
    assert verdicts(ARMS, "pi=0.73,0.27", "theta_new=2.3500,-1.3500") == ["correct", "rounding"]


def test_an_exact_answer_shows_nothing_of_how_coarsely_the_rest_was_worked():
    # The preferences are those of ARMS, so 2.35 needs π rounded to 0.73.
    problem = ROWS | {"theta": "0.5,0;0,0", "x": "2,0", "alpha": 0.25, "return": 10}
    assert verdicts(problem, "preferences=1,0", "theta_new=1.8500,0,-1.3500,0") == ["correct", "wrong"]


def test_two_in_the_last_place_never_excuses_a_quarter_of_the_change():
    # The change is (0.00025)(3)(5) = 0.00375, so θ′ is -0.49625.
    assert verdicts(LANE | {"alpha": 0.00025}, "theta_new[left]=-0.495") == ["wrong"]


@pytest.mark.parametrize(("change", "verdict"), [("0.0010", "follow-through"), ("0.0014", "wrong")])
def test_an_error_is_followed_from_near_the_value_written(change, verdict):
    # 0.02 may be 0.028 cut short, but (0.01)(0.028)(5) is far from what the paper shows.
    assert verdicts(CRITIC, "delta=0.02", f"theta_step={change},0,0") == ["wrong", verdict]


@pytest.mark.parametrize(("deviation", "verdict"), [("0.3130", "follow-through"), ("0.31", "wrong")])
def test_follow_through_must_meet_the_places_asked_for(deviation, verdict):
    assert verdicts(LANE, "mu=-0.613", f"deviation={deviation}", places=4) == ["wrong", verdict]


def test_single_precision_passes_and_a_larger_error_does_not():
    def single(a):
        return struct.unpack("f", struct.pack("f", a))[0]

    delta = single(single(1 + single(single(0.9) * single(0.8))) - single(0.2))
    assert delta != 1.52 and verdicts(CRITIC, f"delta={delta!r}") == ["rounding"]
    assert verdicts(CRITIC, f"delta={delta + 1e-5!r}") == ["wrong"]


@given(st.integers(0, 10**6), st.sampled_from([2, 3, 4]), st.sampled_from([ROUND_HALF_UP, ROUND_DOWN]))
def test_work_that_is_rounded_or_cut_at_any_steps_passes(seed, places, way):
    draw = random.Random(seed)
    theta, signal = [draw.randint(-9, 9) / 10 for _ in range(3)], draw.randint(25, 45) / 10

    def written(a):
        return Decimal(repr(round(a, 12))).quantize(Decimal(10) ** -places, way)

    def carried(a):
        return float(written(a)) if draw.random() < 0.7 and abs(a) >= 0.1 else a

    powers = [carried(math.exp(h)) for h in theta]
    total = carried(sum(powers))
    score = [carried((at == 0) - carried(power / total)) for at, power in enumerate(powers)]
    step = carried(0.35 * signal)
    new = [str(written(old + carried(step * entry))) for old, entry in zip(theta, score, strict=True)]
    problem = {"find": "update", "theta": theta, "actions": "a1,a2,a3", "action": "a1", "alpha": 0.35, "return": signal}
    assert verdicts(problem, ",".join(new))[0] in ("correct", "rounding")


def test_a_long_episode_does_not_excuse_a_large_error():
    theta = 0.0
    for _ in range(30):
        theta += 0.05 * (0.3 - theta) / 0.04
    problem = {
        "find": "update",
        "episode": ",".join(["center,0.3,0"] * 29 + ["center,0.3,1"]),
        "gamma": 1,
        "alpha": 0.05,
    }
    assert verdicts(problem, f"theta_new[center]={theta + 0.0123:.4f}") == ["wrong"]


def test_the_probability_left_unwritten_is_what_remains_of_one():
    # π(b) = 1 - 0.6, so b's change is -(0.5)(10)(0.4).
    assert verdicts(ARMS, "pi[a]=0.6", "theta_new=3,-2") == ["wrong", "follow-through"]


def test_a_slip_is_charged_once():
    found = marks(TWICE, "factor_0=1", "factor_1=0.5")
    assert [(mark["verdict"], mark["slips"][:1]) for mark in found.values()] == [
        ("wrong", ["sigma-not-squared"]),
        ("follow-through", []),
    ]


def test_two_different_slips_are_both_charged():
    assert verdicts(TWICE, "factor_0=1", "factor_1=-2.5") == ["wrong", "wrong"]


def test_copying_the_parameters_out_never_earns_a_mark():
    assert verdicts(CRITIC, "w_new=0.2,0.8,0.1", "theta_new=-0.5,0,0.5") == ["wrong", "wrong"]
    assert verdicts(CRITIC, "delta=0", "theta_step=0,0,0", "theta_new=-0.5,0,0.5") == ["wrong"] * 3


def test_a_zero_that_is_worked_out_from_an_error_does_earn_it():
    assert verdicts(LANE, "mu=-0.3", "deviation=0") == ["wrong", "follow-through"]


def test_a_passing_answer_that_a_slip_also_gives_is_doubtful():
    # 3 + 0.99 × 0.4 is 3.396, and without γ it is 3.4.
    problem = {"find": "return", "rewards": "3,0.4", "gamma": 0.99}
    coarse, fine = (marks(problem, answer)["G_0"] for answer in ("G_0=3.40", "G_0=3.396"))
    assert (coarse["verdict"], coarse["doubtful"], coarse["slips"]) == ("correct", True, [])
    assert "no-discount" in coarse["hint"] and not fine["doubtful"]


def test_four_places_are_doubtful_where_they_show_little_of_the_change():
    # The change is (0.00005)(1.1)(5) = 0.000275, and 0.00025 without the return.
    mark = marks(LANE | {"alpha": 0.00005, "return": 1.1}, "theta_new[left]=-0.4997")["theta_new[left]"]
    assert (mark["verdict"], mark["doubtful"]) == ("correct", True) and "no-signal" in mark["hint"]


def test_a_slip_that_changes_nothing_raises_no_doubt():
    # With a return of 1, the change is 0.5(1 - 0.7311) with it or without.
    assert not marks(ARMS | {"return": 1}, "theta_new=1.134,-0.134")["theta_new"]["doubtful"]


def test_under_places_an_expression_or_too_few_places_is_wrong_but_no_slip():
    for answer in ("pi[a]=e/(1+e)", "pi[a]=0.73"):
        (mark,) = marks(ARMS, answer, places=4).values()
        assert (mark["verdict"], mark["slips"]) == ("wrong", []) and "4 places" in mark["hint"]


def test_a_total_of_exponentials_that_is_a_tie_may_be_rounded_up():
    # To four figures they are 0.6128 and 0.6837, and their sum of 1.2965 is carried as 1.297.
    problem = {"find": "policy", "theta": "0.47666,-0.41167;-0.57666,0.01167", "x": "0.7,2"}
    assert verdicts(problem, "pi=0.4725,0.5271") == ["rounding"]


@given(st.lists(st.integers(-2000, 2000), min_size=2, max_size=3), st.sampled_from([ROUND_HALF_UP, ROUND_DOWN]))
def test_a_softmax_carried_to_four_figures_throughout_passes(preferences, rounding):
    four = Context(prec=4, rounding=rounding)
    powers = [four.plus(Decimal(math.exp(h / 10_000))) for h in preferences]
    chances = [f"{four.divide(power, four.plus(sum(powers))):.4f}" for power in powers]
    problem = {"find": "policy", "preferences": [h / 10_000 for h in preferences]}
    assert verdicts(problem, f"pi={','.join(chances)}")[0] in ("correct", "rounding")

"""Slips found by search, and slips that must not be named. Every typed value was worked by hand."""

import math
import random
from pathlib import Path

import pytest

import pgcalc
from pgcalc.marking.answers import read_answer
from pgcalc.marking.attempt import Key
from pgcalc.marking.changes import Kind
from pgcalc.marking.marker import Marker
from pgcalc.marking.names import Target
from pgcalc.working.arrays import entries, shape
from pgcalc.working.precision import decimal

LANE = {"find": "update", "state": "left", "action": -0.27, "sigma": 0.3, "alpha": 0.01, "return": 3}
CRITIC = {"find": "update", "theta": "0.5,0.1;-0.2,0.4", "x": "1,2", "next-x": "3,1", "action": "a1", "reward": 1.3}
CRITIC |= {"w": "0.37,0.21", "gamma": 0.9, "alpha": 0.1, "alpha-w": 0.25}
SIGMOID = {"find": "grad-logpi", "policy": "sigmoid", "theta": "ln(3),0", "x": "1,2", "actions": "a,b"}
EPISODE = {"find": "update", "episode": "left,-0.3,1,right,0.6,2,terminal", "gamma": 0.5, "alpha": 0.01}
PPO = {"find": "loss", "probs": "0.47,0.21", "old-probs": "0.33,0.29", "advantages": "1.7,-0.9", "clip": 0.2}
WALK = {"find": "update", "actions": "a,b", "theta": "0.3,-0.4;-0.2,0.3", "gamma": 0.7, "alpha": 0.1}
WALK |= {"features": {"p": [1, 0.4], "q": [0.6, 2]}, "episode": "p,a,2,q,b,5,terminal"}
BASELINED = WALK | {"baseline": 1.3}

# In CRITIC, V = 0.79, V′ = 1.32 and δ = 1.698.
UNLISTED = [
    ("sign-flipped", LANE | {"theta": "-0.5,0,0.4"}, "factor=-8.5556", "You added μ"),
    ("term-dropped", CRITIC, "delta=0.398", "You left out R"),
    ("factor-dropped", CRITIC, "w_new=0.7945,0.6345", "as 1"),
    ("wrong-power", LANE, "factor=8.5185", "You used σ³ in place of σ²"),
    ("factor-dropped", LANE, "theta_new=-0.4233,0.0767,0.5767", "each entry of x as 1"),
    ("wrong-quantity", CRITIC, "w_new=1.2190,1.0590", "entry 2 of"),
    ("wrong-quantity", CRITIC, "V=0.6000", "row 2 of θ"),
    # h = [0.7, 0.6], and each is put through a sigmoid.
    ("wrong-operation", CRITIC, "pi=0.6682,0.6457", "1 + e^h"),
    ("rearranged", LANE, "theta_new=-0.5,0.0767,0.5", "started from entry 3"),
    ("rearranged", CRITIC, "V=0.950", "in reverse order"),
    ("wrong-operation", CRITIC, "V=0.1554", "You multiplied the terms"),
    # π = [0.525, 0.475], so each row is 1ₐ - πx.
    ("bracket-moved", CRITIC, "grad_logpi=0.4750,-0.0500;-0.4750,-0.9500", "to π alone"),
    ("bracket-moved", CRITIC, "delta=1.777", "by γ as well"),
    ("wrong-quantity", CRITIC, "w_new=0.5398,0.5496", "You used α in place of α_w"),
    ("wrong-operation", LANE, "factor=0.0207", "You multiplied by σ²"),
    ("decimal-point", LANE, "factor=0.2556", "decimal point"),
    ("extra-quantity", CRITIC, "w_new=0.7521,0.9741", "by γ"),
    # (0.25)(1.698) times [1, 2] - 0.9[3, 1].
    ("extra-quantity", CRITIC, "w_new=-0.3517,0.6770", "You subtracted γ x(S′) from x(S)"),
    ("extra-quantity", CRITIC, "V_next=1.188", "You went on to γ V(S′)"),
    ("term-dropped", CRITIC, "V_next=0", "You took V(S′) as 0"),
    ("bracket-moved", CRITIC, "pi=0.5488,0.4966", "e^(Σ h) in place of Σ e^h"),
    # The change is [0.0807, 0.1613] in the first row, and its negative in the second.
    ("rearranged", CRITIC, "theta_new=0.5807,0.0193;-0.0387,0.2387", "the columns of Δθ for its rows"),
    # -0.23²/0.18, from ln π itself.
    ("wrong-operation", LANE, "factor=-0.2939", "-(a - μ)²/(2 σ²)"),
    ("wrong-quantity", LANE | {"sigma": 0.35}, "factor=5.750", "You took σ as 0.2"),
    # G₀ = 5.5, and 2 + (0.7)(1.3) - 1.3 is 1.61.
    ("wrong-operation", BASELINED, "advantage_0=1.610", "R₁ + γ b - b"),
    # h = [0.14, 0.48], with the second from the other state's features.
    ("wrong-quantity", BASELINED, "pi_0=0.4158,0.5842", "x = [0.6, 2] in place of x = [1, 0.4] for entry 2"),
    ("wrong-operation", LANE | {"theta": "-0.5,0.1,0.5"}, "mu=0.0333", "You averaged the entries of θ"),
    ("wrong-operation", PPO, "ratio_0=1.1503", "e^(π - π_old)"),
    ("wrong-operation", PPO, "surrogate_1=-1.080", "You took 1 + ε for r₁"),
]


def marks(problem, *answers):
    return pgcalc.solve(None, problem).check(list(answers)).marks


def answer(step, text):
    return read_answer(Target(step.id, step, tuple(range(len(entries(step.value)))), shape(step.value)), text)


@pytest.mark.parametrize(("name", "problem", "typed", "said"), UNLISTED)
def test_a_slip_that_nobody_listed_is_found_and_explained(name, problem, typed, said):
    (mark,) = marks(problem, typed).values()
    assert mark["verdict"] == "wrong" and name in mark["slips"] and said in mark["hint"]


def test_a_slip_made_in_one_entry_is_found_there():
    # (-0.5 + 0.03)(2.5556), with the other two weights copied out.
    hint = marks(LANE, "theta_new=-1.2011,0,0.5")["theta_new"]["hint"]
    assert hint.startswith("You used (θ + α G) ∇ ln π in place of") and "for theta_new[left] only" in hint


def test_a_slip_that_few_digits_show_is_offered_and_not_stated():
    few, many = (marks(CRITIC, f"delta={typed}")["delta"]["hint"] for typed in ("3.3", "3.278"))
    assert few.startswith("Perhaps you added V(S)") and many.startswith("You added V(S)")


def test_a_rare_edit_needs_more_digits_than_a_common_one():
    # The root of V is 0.88882, so this δ is 1.59918.
    assert marks(CRITIC, "delta=1.60")["delta"]["slips"] == []
    assert "root of V(S)" in marks(CRITIC, "delta=1.59918")["delta"]["hint"]


def test_one_quantity_at_two_times_is_told_apart():
    hint = marks(WALK, "pi_0=0.5548,0.4452", "pi_1=0.5548,0.4452")["pi_1"]["hint"]
    assert "pi_0 in place of pi_1" in hint


def test_a_clip_left_out_at_one_row_only_is_found():
    found = marks(PPO, "surrogate_0=2.4212", "surrogate_1=-0.72")
    assert found["surrogate_0"]["hint"].startswith("You left out the clip") and found["surrogate_1"]["slips"] == []


def test_the_gradient_of_a_density_is_found_for_every_student_in_a_class():
    solution = pgcalc.solve(None, LANE | {"action": -0.1})
    slope = math.exp(-(0.4**2) / 0.18) / (0.3 * math.sqrt(2 * math.pi)) * 0.4 / 0.09
    for places in range(3, 10):
        mark = solution.check([f"grad_logpi={slope:.{places}f},0,0"]).marks["grad_logpi"]
        assert "by π(a|s)" in mark["hint"]


def test_a_lost_sign_is_offered_beside_the_other_state_that_gives_the_same():
    assert marks(LANE, "deviation=-0.77")["deviation"]["slips"][:2] == ["wrong-state", "sign-flipped"]


def test_preferences_of_both_signs_may_be_shared_out_with_no_exponential():
    found = marks({"find": "policy", "theta": "0.687,0;-0.259,0", "x": "2,1"}, "pi=1.60,-0.607")["pi"]
    assert "wrong-operation" in found["slips"]


def test_a_round_number_that_many_unrelated_edits_give_names_none():
    problem = {"find": "loss", "ratios": "1.5,0.5", "advantages": "2,-1", "clip": 0.25}
    assert marks(problem, "policy_loss=-0.500")["policy_loss"]["slips"] == []


def test_no_more_than_three_slips_are_named():
    # To 2 places, σ, 2σ, 2σ², no return and several more all give this.
    assert len(marks(EPISODE | {"sigma": 0.5}, "theta_new[left]=-0.49")["theta_new[left]"]["slips"]) == 3


def test_every_kind_of_edit_is_tested():
    assert {name for name, *_ in UNLISTED} == {kind.value for kind in Kind}


def test_the_explanation_is_in_the_students_own_numbers():
    mark = marks(LANE, "mu=-0.613", "deviation=-0.883")["deviation"]
    assert "-0.27 + (-0.613), where it should be -0.27 - (-0.613)" in mark["hint"]


@pytest.mark.parametrize(("action", "typed"), [("a", "0.75,1.5"), ("b", "-0.25,-0.5")])
def test_a_sigmoids_pi_for_one_minus_pi(action, typed):
    assert "pi-for-one-minus-pi" in marks(SIGMOID | {"action": action}, typed)["grad_logpi"]["slips"]


def test_a_later_answer_rules_a_slip_out():
    # δ taken as the target, 2.488, would have moved θ further too.
    assert marks(CRITIC, "w_new=0.992,1.454")["w_new"]["slips"] == ["td-target-only"]
    assert (
        "td-target-only"
        not in marks(CRITIC, "w_new=0.992,1.454", "theta_step=0.0807,0.1613;-0.0807,-0.1613")["w_new"]["slips"]
    )


def test_a_slip_made_at_one_step_only_is_found():
    # θ₁ moves by (0.01)(2)(5), and θ₃ by (0.01)(2)(0.1/0.2).
    assert "sigma-not-squared" in marks(EPISODE, "-0.4,0,0.51")["theta_new"]["slips"]


def test_an_answer_that_is_far_off_needs_fewer_digits_to_name_its_slip():
    assert marks(LANE, "factor=0.42")["factor"]["slips"] == ["wrong-power"]  # 0.23/√0.3


@pytest.mark.parametrize("among", [(0.9, 1.5), (-1.5, 0.8), (2.6, 5)])
def test_stray_numbers_are_seldom_blamed_on_a_slip(among):
    solution, draw = pgcalc.solve(None, CRITIC), random.Random(3)
    found = [solution.check([f"delta={draw.uniform(*among):.3f}"]).marks["delta"]["slips"] for _ in range(200)]
    assert sum(map(bool, found)) <= 10


def test_a_class_is_marked_as_each_student_is_alone():
    solution, draw = pgcalc.solve(None, CRITIC), random.Random(5)
    for _ in range(12):
        delta = draw.randint(2100, 2900) / 1000
        sheet = [f"delta={delta}", f"w_new={0.37 + 0.1 * delta:.4f},{0.21 + 0.2 * delta:.4f}"]
        together = solution.check(sheet).marks
        assert together == marks(CRITIC, *sheet) and "wrong-quantity" in together["w_new"]["slips"]


def test_sub_terms_and_miscopied_givens_are_judged_and_followed():
    marker = Marker(pgcalc.solve(None, LANE).working)
    steps = marker.working.steps
    parts = {part.symbol: part for step in steps.values() for part in marker.parts(step)}
    lines = [(parts["σ²"], "0.6"), (steps["factor"], "0.383"), (parts["α"], "0.1"), (parts["σ²"], "0.6")]
    found = []
    for step, text in [*lines, (steps["theta_new"], "-0.385,0,0.5")]:
        found.append(marker.judge(answer(step, text), found))
    assert [mark.verdict for mark in found] == ["wrong", "follow-through", "wrong", "follow-through", "follow-through"]


def test_a_right_sub_term_rules_out_a_slip_inside_it():
    marker = Marker(pgcalc.solve(None, LANE).working)
    factor = marker.working.steps["factor"]
    variance = marker.judge(answer(next(part for part in marker.parts(factor) if part.symbol == "σ²"), "0.09"), [])
    assert "sigma-doubled" in marker.judge(answer(factor, "0.3833"), []).slips
    assert "sigma-doubled" not in marker.judge(answer(factor, "0.3833"), [variance]).slips


def test_what_each_slip_gives_and_whether_it_shows():
    marker = Marker(pgcalc.solve(None, {"find": "return", "rewards": "3,0.4", "gamma": 0.99}).working)

    def outcome(places):
        return next(each for each in marker.outcomes(marker.working.steps["G_0"], places) if each.slip == "no-discount")

    assert float(outcome(2).value) == 3.4 and not outcome(2).shows and outcome(4).shows


def test_problems_that_differ_only_in_their_numbers_are_each_searched_rightly():
    for reward in range(1311, 1411, 9):
        found = marks(CRITIC | {"reward": reward / 1000}, f"delta={reward / 1000 + 1.188 + 0.79:.3f}")["delta"]
        assert "You added V(S)" in found["hint"]


WARM = {"find": "grad-logpi", "theta": "ln(3)/2,0", "actions": "a,b", "action": "a", "temperature": 0.5}
TANH = {"find": "grad-logpi", "model": "θ1*tanh(θ2*x1)", "theta": "2,0.5", "x": 1, "sigma": 0.5, "action": 1.5}
TRACED = EPISODE | {"algorithm": "actor-critic", "w": "0,0,0", "trace": 0.8}


@pytest.mark.parametrize(
    ("problem", "typed", "slip"),
    [
        (WARM, "grad_logpi=1.5,-0.5", "pi-for-one-minus-pi"),
        (WARM, "grad_logpi=0.2500,-0.2500", "factor-dropped"),
        (WARM, "pi=0.6340,0.3660", "factor-dropped"),
        (TANH, "mu=1.0000", "wrong-operation"),
        (TANH, "grad_logpi=0.5321,1.8112", "sigma-not-squared"),
        # δ is 1 and then 2, and the trace [5, 0, 0] and then [2, 0, 2.5].
        (TRACED, "theta_new=-0.41,0,0.55", "gamma-t"),
    ],
)
def test_slips_with_a_temperature_a_typed_formula_or_traces(problem, typed, slip):
    (mark,) = marks(problem, typed).values()
    assert slip in mark["slips"]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[2].glob("examples/further/*.toml")), ids=lambda p: p.stem
)
def test_every_further_example_can_be_marked(path):
    marker = pgcalc.solve(None, pgcalc.load(path)).marker()
    for step in marker.working.results[:2]:
        first, *rest = (float(decimal(entry)) for entry in entries(step.value))
        right, wrong = (",".join(f"{a:.6f}" for a in (first + error, *rest)) for error in (0, 0.37))
        assert marker.judge(answer(step, right), []).passes and not marker.judge(answer(step, wrong), []).earns


@pytest.mark.parametrize(
    "problems",
    [
        # ln ρ is of either sign, and so is the spread's θᵀx.
        [PPO | {"ref-probs": f"{chance},0.3", "kl-coef": 0.1} for chance in (0.35, 0.6)],
        [
            {"find": "update", "theta": "0.4,0.2", "x": "1,2", "theta-sigma": f"{first},-0.2", "action": 1.5}
            | {"return": 2, "alpha": 0.1}
            for first in (0.1, 0.9)
        ],
    ],
)
def test_questions_of_one_shape_have_the_same_edits_in_the_same_order(problems):
    one, other = (Key(pgcalc.solve(None, problem).working) for problem in problems)
    assert one.replay.shape == other.replay.shape
    for id in one.working.steps:
        edits = [key.route(key.working.steps[id]).searched.variants for key in (one, other)]
        first, second = ([(each.slip.key, each.change.weight) for each in variants] for variants in edits)
        assert first == second


def test_a_slip_that_was_only_a_guess_excuses_no_later_error():
    problem = {"find": "loss", "old-probs": "0.4,0.5,0.2", "probs": "0.3,0.3,0.45", "advantages": "2,-1,3", "clip": 0.2}
    assert [mark["verdict"] for mark in marks(problem, "ratio_0=1.25", "ratio_1=0.4").values()] == ["wrong", "wrong"]


def test_a_sure_slip_that_is_made_again_is_charged_once():
    # Each is e to the difference of the two probabilities.
    found = marks(PPO, "ratio_0=1.15027", "ratio_1=0.92312")
    assert [mark["verdict"] for mark in found.values()] == ["wrong", "follow-through"]


def test_of_two_slips_that_give_the_same_number_neither_is_stated():
    # (0.2 + 0.5)/0.04; and θ taken backwards would make μ -0.5.
    problem = {"find": "update", "state": "right", "action": 0.2, "alpha": 0.02, "return": 3}
    assert marks(problem, "grad_logpi=0,0,17.5")["grad_logpi"]["hint"].startswith("Perhaps you added μ")

"""Policies and critics typed as formulas, and actions with several dimensions."""

import math

import problems
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import close, flat, mp

import pgcalc

FUNCTIONS = {"tanh": mp.tanh, "sin": mp.sin, "cos": mp.cos, "exp": mp.exp, "ln": mp.log, "sqrt": mp.sqrt}
FUNCTIONS["sigmoid"] = lambda a: 1 / (1 + mp.exp(-a))
SHAPES = ["({} + {})", "({} - {})", "({} * {})", "({} / (2 + {}^2))", "(tanh({}) * {})", "(sin({}) + cos({}))"]
SHAPES += ["(sigmoid({}) - exp({}/4))", "(ln(1 + {}^2) * sqrt(3 + {}^2))"]
formulas = st.recursive(
    st.sampled_from(["theta1", "theta2", "theta3", "x1", "x2", "0.5"]),
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), parts, parts),
    max_leaves=4,
)
POINT = {"theta": [0.3, -0.7, 0.9], "x": [0.5, -1.5]}
EPISODE = {"features": "p=1,0.5; q=-1,2", "gamma": 0.9, "alpha": 0.1}


def value(formula, theta):
    names = {f"theta{i}": t for i, t in enumerate(theta, 1)} | {f"x{i}": mp.mpf(x) for i, x in enumerate(POINT["x"], 1)}
    return eval(formula.replace("^", "**"), FUNCTIONS | names)


def slopes(function):
    theta = [mp.mpf(str(entry)) for entry in POINT["theta"]]
    return [mp.diff(lambda t, i=i: function([*theta[:i], t, *theta[i + 1 :]]), theta[i]) for i in range(3)]


@given(formulas)
def test_a_gaussians_score_is_the_slope_of_log_pi(formula):
    found = pgcalc.solve("grad-logpi", POINT, model=formula, sigma=0.5, action=0.25).result["grad_logpi"]
    assert close(found, slopes(lambda theta: -2 * (0.25 - value(formula, theta)) ** 2))


@given(formulas, formulas)
def test_so_is_a_softmaxs_and_a_sigmoids(first, second):
    def log_pi(theta):
        return -mp.log(1 + mp.exp(value(second, theta) - value(first, theta)))

    for policy, model in (("softmax", f"{first}; {second}"), ("sigmoid", f"{first} - {second}")):
        found = pgcalc.solve("grad-logpi", POINT, policy=policy, model=model, actions="a,b", action="a").result
        assert close(found["grad_logpi"], slopes(log_pi))


@given(problems.vectors(2), problems.vectors(2))
def test_a_linear_model_is_the_built_in_policy_and_critic(theta, w):
    givens = EPISODE | {"theta": theta, "w": w, "sigma": 1, "episode": "p,0.5,1,q,-1,2,p", "algorithm": "a2c"}
    typed = pgcalc.solve("update", givens, alpha_w=0.2, model="θ₁x₁ + θ_2 x2", critic_model="w1*x1 + w2*x2")
    assert typed.result == pgcalc.solve("update", givens, alpha_w=0.2).result
    assert typed.next["model"] == "θ₁x₁ + θ_2 x2"


def test_the_working_has_each_partial_derivative():
    steps = pgcalc.solve("grad-logpi", model="θ1*θ2^2*x", theta="2,3", x=5, sigma=1, action=91).steps
    assert (steps["partial_theta2"].formula, steps["partial_theta2"].value) == ("∂μ/∂θ₂ = 2 θ₁ θ₂ x", 60)
    assert steps["grad_logpi"].value == [45, 60]


def test_a_direct_policy_and_a_step_out_of_its_region():
    givens = {"policy": "direct", "model": "θ; 1-θ", "theta": 0.8, "action": "a2", "return": 1}
    assert pgcalc.solve("update", givens, alpha=0.01).steps["pi_new"].value == [0.75, 0.25]
    assert "not a distribution" in " ".join(pgcalc.solve("update", givens, alpha=1).to_dict()["notes"])
    with pytest.raises(pgcalc.InputError, match=r"at t = 1 .* not a distribution"):
        pgcalc.solve("update", givens, episode="s,a2,1,s,a1,1", gamma=1, alpha=1)


def test_the_theorem_and_training_with_a_model():
    givens = {"policy": "direct", "model": "θ; 1 - θ", "theta": 0.5}
    steps = pgcalc.solve("theorem", givens, env="corridor").steps  # J(p) = 2(p - 2)/(p(1 - p))
    assert steps["grad_J"].value == steps["grad_J_theorem"].value == [8]
    size = {"alpha": 0.001, "episodes": 20, "runs": 1, "seed": 1}
    typed = pgcalc.train("corridor", policy="direct", model="sigmoid(θ); 1 - sigmoid(θ)", theta=0.3, **size).curves
    assert (
        typed[0]["mean_return"]
        == pgcalc.train("corridor", policy="sigmoid", theta=0.3, **size).curves[0]["mean_return"]
    )


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("θ1*y", '"y" is not a name'),
        ("θ4", "θ1 to θ3"),
        ("θ", "θ1 to θ3"),
        ("θ1*x3", "uses x3"),
        ("relu(θ1 - 0.3)", "kink"),
        ("ln(θ2)", "logarithm"),
        ("θ1/0", "divides by zero"),
        ("((9θ1)^100)^100", "limit"),
        ("θ1 + 9^9^9^9", "limit"),
        ("θ1; θ2", "--policy"),
        ("__import__('os')", "model"),
    ],
)
def test_a_faulty_model(model, said):
    with pytest.raises(pgcalc.InputError, match=said):
        pgcalc.solve("grad-logpi", POINT, model=model, sigma=1, action=0)


def test_a_relu_that_a_zero_feature_holds_still_has_no_kink():
    found = pgcalc.solve("grad-logpi", model="relu(θ1 x1) + relu(θ2 x2)", theta="1,1", x="2,0", sigma=1, action=3)
    assert found.result == {"grad_logpi": [2, 0]}


@given(problems.matrices(2, 2))
def test_each_dimension_is_the_scalar_gaussian(theta):
    episode = "(p, [0.5, 1], 1) -> (q, (-1, 0.25), 2)"
    givens = EPISODE | {"learn-sigma": True, "alpha": 0.01}
    both = pgcalc.solve("update", givens, policy="gaussian", theta=theta, sigma="2,3", episode=episode)
    alone = [
        pgcalc.solve("update", givens, theta=row, sigma=sigma, episode=episode).result
        for row, sigma, episode in zip(theta, (2, 3), ("p,0.5,1,q,-1,2", "p,1,1,q,0.25,2"), strict=True)
    ]
    assert both.result == {id: [each[id] for each in alone] for id in ("theta_new", "sigma_new")}
    assert pgcalc.solve("update", both.to_dict()["givens"]).result == both.result


def test_one_spread_for_two_dimensions():
    steps = pgcalc.solve("policy", mu="0,1", sigma=2, action=[2, 1]).steps
    assert close(steps["log_pi"].value, -0.5 - math.log(8 * math.pi))
    assert close(steps["entropy"].value, math.log(8 * math.pi * math.e))
    assert flat(pgcalc.solve("grad-logpi", mu="0,1", sigma=2, action="2,1", learn_sigma=True).result) == [0.5, 0, -0.5]


def test_the_policy_in_every_state_and_after_an_episode():
    givens = {"theta": "p=0,0; q=ln(3),0", "actions": "a,b"}
    solution = pgcalc.solve("policy", givens)
    assert solution.result == {"pi_p": [0.5, 0.5], "pi_q": [0.75, 0.25]}
    assert "[0.75, 0.25] (q)" in solution.render()
    assert close([solution.steps[id].value for id in ("entropy_p", "log_pi_p")], [math.log(2), [-math.log(2)] * 2])
    after = pgcalc.solve("update", givens, episode="p,a,2,q,b,0", gamma=1, alpha=1).steps
    assert close(after["pi_new_p"].value[0], 1 / (1 + math.exp(-2))) and after["pi_new_q"].value == [0.75, 0.25]


def test_a_step_to_where_the_model_has_no_value_is_still_given():
    solution = pgcalc.solve("update", model="ln(θ)", theta=1, sigma=1, action=-2, return_=1, alpha=1)
    assert solution.result == {"theta_new": [-1]} and "mu_new" not in solution.steps


@pytest.mark.parametrize("model", ["1/(1+e^-θ1x1)", "tanh θ1 x1", "e^θ1 x1", "e^2 x1"])
def test_a_model_with_two_readings_is_refused(model):
    with pytest.raises(pgcalc.InputError, match="two ways"):
        pgcalc.solve("mu", POINT, model=model)


def test_the_theorem_refuses_probabilities_that_sum_to_one_only_here():
    with pytest.raises(pgcalc.InputError, match="for every θ"):
        pgcalc.solve("theorem", policy="direct", model="θ1; θ2", theta="0.3,0.7", q="1,2")


def test_training_knows_what_a_model_can_reach():
    size = {"alpha": 0, "episodes": 1, "runs": 1}
    blind = pgcalc.train("corridor", policy="direct", model="θ; 1-θ", theta=0.5, **size)
    assert close(blind.to_dict()["best_return"], -6 - 4 * math.sqrt(2))
    (curve,) = pgcalc.train("lane-keeping", model="θ1*x1 + θ2*x3", theta="1,2", **size).curves
    assert curve["policy"] == {"left": 1, "center": 0, "right": 2}


def test_a_formula_may_carry_the_label_of_what_it_gives():
    assert pgcalc.solve("mu", model="mu(s) = θ*x^2", theta=3, x=2).result == {"mu": 12}
    givens = {"policy": "direct", "model": "π(a1|s) = θ; π(a2|s) = 1-θ", "theta": 0.25}
    assert pgcalc.solve("policy", givens).result == {"pi": [0.25, 0.75]}
    with pytest.raises(pgcalc.InputError, match='gives μ, not "pi"'):
        pgcalc.solve("mu", model="pi = θ*x", theta=3, x=2)

"""A temperature τ is the same as dividing θ by τ, with the step size divided by τ²."""

import math

import problems
from hypothesis import given
from oracle import close, flat

import pgcalc

DISCRETE = ["rows", "shared", "bare", "table", "sigmoid"]


def doubled(theta):
    if isinstance(theta, dict):
        return {name: doubled(row) for name, row in theta.items()}
    return list(map(doubled, theta)) if isinstance(theta, list) else 2 * theta


@given(problems.policies(DISCRETE))
def test_an_update_and_the_new_policy(policy):
    step = {"state": "p", "action": "up", "return": 2}
    cold = pgcalc.solve("update", policy | step, temperature=0.5, alpha=0.1)
    plain = pgcalc.solve("update", policy | step, theta=doubled(policy["theta"]), alpha=0.4)
    assert close(doubled(cold.result["theta_new"]), plain.result["theta_new"])
    assert close(cold.steps["pi_new"].value, plain.steps["pi_new"].value)
    assert close(pgcalc.solve("policy", cold.next, state="p").result["pi"], cold.steps["pi_new"].value)


def test_with_pi_alone_and_through_a_pipe():
    first = pgcalc.solve("update", pi="0.25,0.75", action="a1", alpha=1, temperature=2, return_=4)
    chance = 0.25 * math.exp(0.75) / (0.25 * math.exp(0.75) + 0.75 * math.exp(-0.75))  # Δθ = 4 (0.75, -0.75)/2
    assert close(first.result["pi_new"], [chance, 1 - chance])
    assert close(pgcalc.solve("policy", first.next).result["pi"], [chance, 1 - chance])


def test_the_theorem():
    cold = pgcalc.solve("theorem", env="corridor", theta="0.3,0", temperature=0.5).steps
    plain = pgcalc.solve("theorem", env="corridor", theta="0.6,0").steps
    for id in ("grad_J", "grad_J_theorem"):
        assert close(cold[id].value, doubled(plain[id].value))


def test_training():
    size = {"episodes": 20, "runs": 1, "seed": 3}
    (cold,) = pgcalc.train("corridor", theta="0.25,0", temperature=0.5, alpha="2^-12", **size).curves
    (plain,) = pgcalc.train("corridor", theta="0.5,0", alpha="2^-10", **size).curves
    assert cold["mean_return"] == plain["mean_return"]
    assert close(flat(cold["policy"]), flat(plain["policy"]), 1e-9)


def test_marking():
    solution = pgcalc.solve("update", theta="0,0", actions="a,b", action="a", alpha=0.1, return_=4, temperature=2)
    assert solution.check({"theta_new": "0.1,-0.1"}).passed
    assert solution.check({"theta_new": "-0.1,0.1"}).marks["theta_new"]["slips"][0] == "descent"

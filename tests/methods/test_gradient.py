"""The gradient estimate, batch baselines, traces and the average reward."""

import problems
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import close, flat

import pgcalc

# The scores are (0.5, -0.5) for a and the opposite for b. The returns are 3, 2 and 6.
BATCH = {"theta": "0,0", "actions": "a,b", "gamma": 1, "episode": ["s,a,1,s,b,2", "s,a,6"]}
CRITIC = {"theta": 0, "sigma": 1, "w": 0, "features": "p=1; q=2", "alpha": 0.1, "alpha-w": 0.5}


@pytest.mark.parametrize(
    ("givens", "first", "second"),
    [
        ({}, 0.5, 3),
        ({"credit": "whole"}, 0, 3),
        ({"baseline": "mean"}, 0.5, 7 / 6),
        ({"credit": "whole", "baseline": "mean"}, 0, 0.75),
        ({"credit": "whole", "baseline": "leave-one-out"}, 0, 1.5),
        ({"credit": "whole", "normalize": "population"}, 0, 0.5),
        ({"gamma": 0.5, "gamma-t": "actor"}, 0.5, 3),
    ],
)
def test_estimates_their_mean_and_their_variance(givens, first, second):
    result = pgcalc.solve("gradient", BATCH | givens).result
    found = [result[id][0] for id in ("ep1_gradient", "ep2_gradient", "gradient", "gradient_variance")]
    assert close(found, [first, second, (first + second) / 2, (first - second) ** 2 / 4])


@given(problems.updates())
def test_a_summed_update_is_alpha_times_the_estimates(question):
    problem = question[0] | {"updates": "summed", "alpha": 0.001}
    steps = pgcalc.solve("gradient", problem).steps
    estimates = zip(*(flat(steps[f"ep{n + 1}_gradient"].value) for n in range(len(question[1]))), strict=True)
    assert close(pgcalc.solve("update", problem).steps["theta_step"].value, [sum(e) / 1000 for e in estimates], 1e-9)


def test_stated_scores_and_a_reward_for_ever():
    assert pgcalc.solve("gradient", rewards="1,2", gamma=0.5, scores="1,0;1,3").result == {"gradient": [4, 6]}
    assert pgcalc.solve("return", rewards="1,2", forever=3, gamma=0.5).result == {"G_0": 3.5, "G_1": 5}


@pytest.mark.parametrize(
    ("givens", "said"),
    [
        ({"baseline": "leave-one-out"}, "one return for each episode"),
        ({"credit": "whole", "gamma": 0.5, "gamma-t": "actor"}, "γᵗ"),
        ({"forever": 1}, "named state"),
        ({"scores": "1,0;0,1"}, "2 in scores; 3 in episode"),
    ],
)
def test_refusals(givens, said):
    with pytest.raises(pgcalc.InputError, match=said):
        pgcalc.solve("gradient", BATCH | givens)


@given(st.data(), problems.policies(), problems.critics, problems.rates, problems.conventions)
def test_traces_of_zero_are_one_step_actor_critic(data, policy, critic, rates, conventions):
    problem = policy | critic | rates | {"gamma-t": "actor"} | conventions
    problem["episode"] = problems.text(data.draw(problems.episodes(policy)))
    assert close(
        pgcalc.solve("update", problem, trace=0).result, pgcalc.solve("update", problem, algorithm="a2c").result
    )


def test_traces_by_hand():
    # δ₀ = 1, so w = 0.5 and θ = 0.1. Then δ₁ = 2 - 1, z_w = 0.25 + 2 and z_θ = 0.4 + 0.5 × 0.8 × 2.
    solution = pgcalc.solve("update", CRITIC, episode="p,1,1,q,1,2", gamma=0.5, trace=0.8, trace_w=0.5)
    assert solution.result == {"theta_new": [0.22], "w_new": [1.625]}
    again = pgcalc.solve("update", CRITIC, episode=["p,1,1,q,1,2", "p,0.22,0"], gamma=0.5, trace=0.8)
    assert again.steps["ep2_theta_trace_0"].value == [0] and "trace-w" in again.to_dict()["defaults"]


def test_the_average_reward_by_hand():
    # δ₀ = 3 - 1, so w = 1, R̄ = 1.2 and θ = 0.2. Then δ₁ = 2 - 1.2 + 1 - 2.
    solution = pgcalc.solve("update", CRITIC, episode="p,1,3,q,1,2,p", average_reward=1, alpha_r=0.1)
    assert solution.result == {"theta_new": [0.176], "w_new": [0.8], "average_reward_new": 1.18}
    assert solution.next["average-reward"] == "59/50"

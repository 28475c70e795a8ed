"""Which number feeds which part of the work, where two are easily confused."""

import math

from oracle import close, flat

import pgcalc


def test_the_value_loss_takes_its_target_before_standardising():
    givens = {"probs": "0.5,0.5", "rewards": "1,4", "values": "2,1", "dones": "0,1", "gamma": 0.5, "lambda": 1}
    result = pgcalc.solve("loss", givens, normalize="population", value_coef=1).result
    assert result["value_loss"] == ((3 - 2) ** 2 + (4 - 1) ** 2) / 2


def test_a_critic_learns_from_the_signal_before_standardising():
    givens = {"theta": "0,0", "episode": "p,a1,1,q,a2,4", "gamma": 1, "alpha": 0.1, "updates": "summed"}
    critic = {"features": {"p": [1, 0], "q": [0, 1]}, "theta": "0,0;0,0", "w": "2,1", "alpha-w": 0.5}
    result = pgcalc.solve("update", givens | critic, algorithm="reinforce-baseline", normalize="population").result
    assert result["w_new"] == [2 + 0.5 * (5 - 2), 1 + 0.5 * (4 - 1)]


def test_a_ratio_at_either_end_of_its_range_is_not_clipped():
    solution = pgcalc.solve("loss", ratios="0.8,1.2", advantages="-1,1", clip=0.2)
    assert solution.result["clip_fraction"] == 0 and "binds" not in solution.render()


def test_the_entropy_bonus_of_a_direct_policy():
    givens = {"policy": "direct", "model": "θ; 1-θ", "theta": 0.2, "action": "a1", "return": 0, "alpha": 0.1}
    assert close(pgcalc.solve("update", givens, entropy_coef=0.5).result["theta_new"], 0.2 + 0.05 * math.log(4))


def test_n_step_returns_use_the_discount_of_each_step():
    givens = {"rewards": "1,2,4,8", "values": "0,0,0,16", "discounts": "0.5,0.25,0.1,0", "n-step": 3}
    assert flat(pgcalc.solve("return", givens).result)[0] == 1 + 0.5 * (2 + 0.25 * (4 + 0.1 * 16))


def test_an_episode_that_ends_at_its_time_limit_has_no_bootstrap():
    givens = {"rewards": "1,1", "values": "2,3", "next-values": "10,10", "dones": "1,0", "truncated": "1,0"}
    assert flat(pgcalc.solve("td-error", givens, gamma=0.5).result) == [-1, 3]


def test_a_next_value_after_the_rewards_is_bootstrapped_from():
    assert flat(pgcalc.solve("return", rewards="1,2", next_value=5, gamma=0.5).result) == [3.25, 4.5]


def test_a_long_standardised_column_is_right_without_its_closed_form():
    returns = [row % 3 for row in range(60)]
    solution = pgcalc.solve("advantage", returns=returns, normalize="population")
    assert close(solution.result, [(each - 1) / math.sqrt(2 / 3) for each in returns])
    assert pgcalc.solve("advantage", returns=[0, 4] * 30, normalize="population").steps["signal_spread"].exact == "2"

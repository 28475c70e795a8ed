"""Columns, the loss, and the same objectives in an update."""

import math

import numpy as np
import oracle
import problems
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import close, flat, mp

import pgcalc

rows = st.lists(st.tuples(problems.tenths, problems.tenths, st.booleans()), min_size=1, max_size=8)
PPO = {"old-probs": "0.4,0.5,0.5,0.5", "probs": "0.6,0.3,0.3,0.7", "advantages": "2,-1,1,-1", "clip": 0.2}


@given(
    rows,
    st.sampled_from(
        [
            ("return", {}),
            ("return", {"lambda": 0.7}),
            ("return", {"n-step": 2}),
            ("td-error", {}),
            ("advantage", {}),
            ("advantage", {"lambda": 0.7}),
        ]
    ),
)
def test_columns_with_done_flags_are_separate_episodes(steps, asked):
    command, givens = asked
    steps[-1] = (*steps[-1][:2], True)
    rewards, values, dones = map(list, zip(*steps, strict=True))
    ends = [row + 1 for row, done in enumerate(dones) if done]
    apart = [
        pgcalc.solve(command, givens, rewards=rewards[start:end], values=values[start:end], gamma=0.9).result
        for start, end in zip([0, *ends], ends, strict=False)
    ]
    together = pgcalc.solve(command, givens, rewards=rewards, values=values, dones=np.array(dones), gamma=0.9).result
    assert list(together.values()) == flat(apart) and list(together)[-1].endswith(f"_{len(steps) - 1}")


@given(rows)
def test_a_lambda_return_is_the_value_plus_gae(steps):
    rewards, values, dones = map(list, zip(*steps, strict=True))
    givens = {
        "rewards": rewards,
        "values": [*values, 2],
        "dones": dones,
        "discounts": [0.5 + abs(r) / 4 for r in rewards],
        "lambda": 0.6,
    }
    gae = pgcalc.solve("advantage", givens).result.values()
    assert close(pgcalc.solve("return", givens).result, [v + a for v, a in zip(values, gae, strict=True)], 1e-9)


def test_a_time_limit_stops_the_sum_but_its_next_value_counts():
    givens = {"rewards": "1,1,1", "values": "2,3,4", "next-values": "3,10,6", "truncated": "0,1,0", "gamma": 0.5}
    assert flat(pgcalc.solve("advantage", givens, lambda_=1).result) == [2, 3, 0]
    assert flat(pgcalc.solve("return", givens).result) == [4, 6, 4]


def test_group_baselines():
    assert flat(pgcalc.solve("advantage", returns="1,0,5", baseline="leave-one-out").result) == [-1.5, -3, 4.5]
    assert flat(pgcalc.solve("advantage", returns="1,3,5", normalize="sample").result) == [-1, 0, 1]
    equal = pgcalc.solve("advantage", returns="2,2", normalize="population").to_dict()
    assert flat(equal["result"]) == [0, 0] and "all equal" in equal["notes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "rewards,values,dones\n1,2,0\n1,3,1\n4,1,0\n,6,\n",
        "\ufeff,Reward,Value,Done\r\n0,1.0,2.0,False\r\n1,1.0,3.0,True\r\n2,4.0,1.0,False\r\n3,,6.0,\r\n",
        "rewards;values;dones\n1,0;2;0\n1;3,0;1\n4;1;0\n;6;\n",
        "sep=;\r\nrewards;values;dones\r\n1;2;0\r\n1;3;1\r\n4;1;0\r\n;6;\r\n",
        "# rewards,values,next_values,dones\n1.0e+00,2,3,0.0e+00\n1,3,1,1.0e+00\n4,1,6,0\n",
        "Unnamed: 0,rewards,values,terminations\n0,1,2,0\n1,1,3,1\n2,4,1,0\n3,,6,\n",
    ],
)
def test_columns_from_a_csv(cli, text):
    ran = cli("advantage --from rollout.csv --gamma 0.5 --lambda 1 --quiet", files={"rollout.csv": text})
    assert ran.out.split() == ["-0.5", "-2", "6"]


@pytest.mark.parametrize(
    ("command", "givens", "said"),
    [
        ("advantage", {"rewards": "1,2,3", "dones": "0,1", "values": "1,2,3"}, "3 in rewards; 2 in dones"),
        ("advantage", {"rewards": "1,2", "dones": "0,0", "values": "1,2"}, "its next value is needed"),
        ("return", {"rewards": "1,2", "truncated": "1,0"}, "needs next-values"),
        ("return", {"rewards": "1,2", "dones": "0,2"}, "0 or 1"),
        ("loss", {"probs": "0.5", "advantages": 1, "clip": 0.2}, "needs the old policy"),
        ("advantage", {"returns": "1,2", "credit": "whole", "baseline": "mean"}, "only the first"),
        ("loss", {"preferences": "0,1", "old-preferences": "0,0,0", "taken": "a1", "advantages": 1}, "same actions"),
        ("loss", PPO | {"kl-coef": 0.1}, "nothing to multiply"),
        ("loss", {"preferences": "0,1;1,0", "taken": "0,1", "advantages": 1}, "from 0 or from 1"),
    ],
)
def test_refusals(command, givens, said):
    with pytest.raises(pgcalc.InputError, match=said):
        pgcalc.solve(command, givens, gamma=0.9)


def test_the_clip_binds_only_where_the_ratio_has_moved_the_favoured_way():
    solution = pgcalc.solve("loss", PPO)
    assert [solution.steps[f"surrogate_{t}"].value for t in range(4)] == [2.4, -0.8, 0.6, -1.4]
    assert solution.result == {"policy_loss": -0.2, "clip_fraction": 1, "loss": -0.2}
    table = solution.render().partition("Summary")[2].splitlines()[2:6]
    assert ["binds" in line for line in table] == [True, True, False, False]


def test_every_term_of_the_loss():
    givens = {
        "preferences": "0,0;0,ln(3)",
        "taken": "a1,a2",
        "ref-probs": "0.25,0.75",
        "returns": "3,1",
        "values": "1,2",
    }
    result = pgcalc.solve("loss", givens, value_coef=0.5, entropy_coef=0.1, kl_coef=2, reduce="sum").result
    policy, kl = 2 * math.log(2) + math.log(0.75), math.log(2) - 0.5
    entropy = math.log(2) - 0.25 * math.log(0.25) - 0.75 * math.log(0.75)
    assert close(result, [policy, 5, entropy, kl, policy + 2.5 - 0.1 * entropy + 2 * kl])


def test_the_clipped_objective_is_drawn(cli, tmp_path):
    line = "loss --ratios 0.5,1.1 --advantages 1,-2 --clip 0.2 --plot"
    assert cli(line).out.count("@") == 3  # two samples, and the key
    assert cli(f"{line} clip.svg").status == 0 and "samples" in (tmp_path / "clip.svg").read_text()


@given(problems.updates())
def test_with_a_ratio_of_one_the_clipped_step_is_the_plain_one(question):
    problem = question[0] | {"updates": "summed", "alpha": 0.001}
    assert close(pgcalc.solve("update", problem, clip=0.2).result, pgcalc.solve("update", problem).result)


@given(problems.matrices(2, 2), problems.vectors(2))
def test_a_summed_update_descends_the_summed_loss(theta, shift):
    features, taken = {"p": [1, 0.5], "q": [-1, 2]}, ["a1", "a2", "a2"]
    visited, old = (
        [features[name] for name in "pqp"],
        [[t + s * 0.37 for t, s in zip(theta[0], shift, strict=True)], theta[1]],
    )
    shared = {"clip": 0.2, "entropy-coef": 0.3, "temperature": 2, "gamma": 0.5}

    def loss(at):
        logits = [[[f"{np.dot(row, x):.12f}" for row in rows] for x in visited] for rows in (at, old)]
        columns = {"preferences": logits[0], "old-preferences": logits[1], "taken": taken, "rewards": "1,-2,3"}
        return pgcalc.solve("loss", shared | columns, reduce="sum").result["loss"]

    nudges = np.eye(4).reshape(4, 2, 2) * 1e-5
    expected = [-0.1 * (loss(theta + nudge) - loss(theta - nudge)) / 2e-5 for nudge in nudges]
    givens = {"theta": theta, "old-theta": old, "features": features, "episode": "p,a1,1,q,a2,-2,p,a2,3"}
    steps = pgcalc.solve("update", shared | givens, alpha=0.1, updates="summed", loss=True).steps
    assert flat(steps["theta_step"].value) == pytest.approx(expected, abs=1e-7)
    assert steps["loss"].value == pytest.approx(loss(theta))


@given(problems.policies(["rows", "shared", "bare", "table", "sigmoid"]))
def test_the_entropy_bonus_is_the_slope_of_the_entropy(policy):
    def entropy(theta):
        return -sum(mp.exp(log) * log for log in (oracle.log_pi(policy, theta, "p", a) for a in policy["actions"]))

    steps = pgcalc.solve("update", policy, state="p", action="up", return_=0, alpha=1, entropy_coef=1).steps
    assert close(steps["theta_step"].value, oracle.gradient(entropy, oracle.starting(policy)))


def test_a_gaussians_entropy_bonus_widens_it():
    givens = {"mu": 0, "action": 1, "return": 0, "alpha": 0.1, "entropy-coef": 2, "learn-sigma": True}
    assert pgcalc.solve("update", givens, sigma=4).result["sigma_new"] == 4.05
    assert pgcalc.solve("update", givens, log_sigma=1).result["log_sigma_new"] == 1.2


def test_at_the_end_of_its_range_the_gradient_still_flows():
    output = pgcalc.solve("update", pi="0.6,0.4", old_pi=0.5, action="a1", advantage=1, alpha=1, clip=0.2).to_dict()
    assert output["result"]["theta_step"] == [0.48, -0.48] and "still flows" in output["notes"][0]


@given(problems.policies(["rows", "shared", "bare", "table", "sigmoid"]), st.sampled_from([None, 0.1]))
def test_the_natural_step_solves_the_fisher_system(policy, damping):
    theta, fisher = oracle.starting(policy), 0
    for state in "ppq":
        for action in policy["actions"]:
            score = np.array(flat(oracle.score(policy, theta, state, action)), float)
            fisher = fisher + float(mp.exp(oracle.log_pi(policy, theta, state, action))) * np.outer(score, score) / 3
    givens = policy | {"episode": "p,up,1,p,down,0,q,up,2", "gamma": 1}
    g = np.array(flat(pgcalc.solve("gradient", givens).result))
    steps = pgcalc.solve("update", givens, natural=True, damping=damping, max_kl=0.01).steps
    direction = np.linalg.pinv(fisher + (damping or 0) * np.eye(len(g)), rcond=1e-12) @ g
    assert flat(steps["direction"].value) == pytest.approx(direction, abs=1e-6, rel=1e-6)
    step = np.array(flat(steps["theta_step"].value))
    assert not g.any() or step @ (fisher + (damping or 0) * np.eye(len(g))) @ step / 2 == pytest.approx(0.01)


def test_a_natural_step_from_stated_parts_and_for_a_gaussian():
    assert pgcalc.solve("update", natural=True, gradient="2,3", fisher="2,0;0,6", alpha=0.1).result == {
        "theta_step": [0.1, 0.05]
    }
    # F = x²/σ² = 16 and g = (a - μ)x/σ² = 8.
    assert pgcalc.solve("update", natural=True, theta=0, x=2, sigma=0.5, action=1, return_=1, alpha=1).result == {
        "theta_new": [0.5]
    }


def test_ratios_and_divergences():
    result = pgcalc.solve("policy", pi="0.5,0.5", old_pi="0.25,0.75").result
    assert close(result, [0.5, 0.5, 2, 2 / 3, 0.75 * math.log(1.5) - 0.25 * math.log(2), 0.5 * math.log(4 / 3)])
    result = pgcalc.solve("policy", mu=1, sigma=1, old_mu=0, old_sigma=2, action=1).result
    assert close([result[id] for id in ("ratio", "kl_old_new")], [2 * math.exp(1 / 8), 2 - math.log(2)])


def test_a_pipe_keeps_the_whole_old_policy():
    old = {"old-theta": 1, "old-sigma": 1, "clip": 0.2, "learn-sigma": True, "alpha": 0.1}
    first = pgcalc.solve("update", old, theta=1, sigma=1, x=1, action=3, advantage=1)
    again = {"x": 1, "action": 3, "advantage": -1}
    assert (
        pgcalc.solve("update", first.next, **again).result
        == pgcalc.solve("update", old, theta=1.2, sigma=1.3, **again).result
    )


def test_an_update_from_stated_columns_names_its_rules():
    givens = {"returns": "1,2,3", "values": "0,0,0", "scores": "1,0;0,1;1,1", "gamma": 0.5}
    assert "--gamma-t none would give g = [4, 5]." in pgcalc.solve("gradient", givens).to_dict()["notes"]
    assert pgcalc.solve("update", givens, theta="0,0", alpha=1).result == {"theta_new": [1.75, 1.75]}


def test_an_empty_cell_is_not_filled_in(cli):
    assert "empty cell" in cli("loss --from c.csv", files={"c.csv": "advantages,probs\n2,0.5\n,0.4\n"}).err


@pytest.mark.parametrize(
    "text",
    [
        '{"reward":{"0":1.0,"1":4.0},"value":{"0":2.0,"1":1.0},"done":{"0":false,"1":true}}',
        '[{"rewards":1.0,"values":2.0,"dones":false},{"rewards":4.0,"values":1.0,"dones":true}]',
    ],
)
def test_columns_from_a_data_frames_json(cli, text):
    ran = cli("advantage --from frame.json --gamma 0.5 --lambda 1 --quiet", files={"frame.json": text})
    assert ran.out.split() == ["1", "3"]


def test_an_unknown_column_is_named(cli):
    assert 'the column "obs" is not one' in cli("return --from c.csv", files={"c.csv": "obs,rewards\n2,1\n"}).err

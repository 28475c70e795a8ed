from statistics import median

import pytest
from oracle import close, flat

import pgcalc
from pgcalc.problem.numbers import read_number
from pgcalc.problem.problem import read_problem
from pgcalc.problem.writing import written
from pgcalc.question.training import resolve_training
from pgcalc.training import study
from pgcalc.training.program import write_program
from pgcalc.training.runs import carry_out

THREE_WAYS = {
    "states": "a,b",
    "actions": "u,v,w",
    "start": "a",
    "theta": {"a": [0, 0.5, 0], "b": [1, 0, -1]},
    "transitions": [
        {"state": state, "action": action, "next": after, "reward": reward, "probability": chance}
        for state in "ab"
        for reward, action in enumerate("uvw")
        for after, chance in (("a", 0.5), ("b", 0.4), ("terminal", 0.1))
    ],
}
SETTINGS = {
    "corridor": {"env": "corridor", "theta": "0.3,0"},
    "sigmoid corridor": {"env": "corridor", "policy": "sigmoid", "theta": "0.3"},
    "lane keeping": {"env": "lane-keeping"},
    "learned spread": {"env": "lane-keeping", "log-sigma": -1, "learn-sigma": True},
    "spread by state": {"env": "lane-keeping", "theta-sigma": "-1,-1,-1"},
    "formulas": {"env": "lane-keeping", "model": "θ1*tanh(x1 - x3) + relu(θ2)*x2", "theta": "-0.5,0.1"},
    "chance moves": THREE_WAYS,
}
ALGORITHMS = [
    {},
    {"baseline": 2, "gamma-t": "actor"},
    {"algorithm": "reinforce-baseline", "alpha-w": 0.1},
    {"algorithm": "actor-critic", "alpha-w": 0.1},
    {"algorithm": "actor-critic", "alpha-w": 0.1, "n-step": 3, "gamma-t": "none"},
    {"alpha-w": 0.1, "trace": 0.7, "trace-w": 0.4},
    {"alpha-w": 0.1, "average-reward": 0.5, "alpha-r": 0.1, "trace": 0.5},
    {"entropy-coef": 0.5},
]


@pytest.mark.parametrize("max_steps", [5, 40])
@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
@pytest.mark.parametrize("setting", SETTINGS)
def test_a_sampled_episode_replayed_through_update_gives_the_same_parameters(setting, algorithm, max_steps):
    setup = resolve_training(read_problem(SETTINGS[setting] | algorithm | {"gamma": 0.9, "seed": max_steps}))
    program = write_program(setup.plan, study.environment_of(setup), setup.n_step)
    run = carry_out(study.jobs_for(setup, program, read_number(0.002), study.Size(1, 1, max_steps))[0])
    states, actions = [state.name for state in setup.plan.batch[0].states], setup.tour.givens.get("actions")
    episode = [f"{states[s]},{actions[a] if actions else a},{reward}" for _, reward, a, s in run.last_steps]
    episode.append(states[run.last_state] if run.last_state >= 0 else "terminal")
    givens = {key: written(value) for key, value in setup.tour.givens.items()}
    replayed = pgcalc.solve("update", givens, episode=",".join(episode), alpha=0.002).result
    assert close(
        list(run.parameters), flat([replayed[f"{parameter.name}_new"] for parameter in program.parameters]), 1e-9
    )


def test_the_same_seed_gives_the_same_curves_on_any_number_of_cores():
    problem, size = read_problem({"env": "corridor", "alpha": "2^-12", "seed": 5}), study.Size(30, 6, 200)
    one, three = (study.train(problem, [], size, cores=cores).curves[0] for cores in (1, 3))
    assert (one.mean_return, one.final_return) == (three.mean_return, three.final_return)
    assert len(one.mean_return) == 30 and len(set(one.final_return)) == 6


def test_a_still_policy_earns_its_known_value():
    corridor = pgcalc.train("corridor", theta="0,0", alpha=0, episodes=4000, runs=2, seed=1)
    assert sum(corridor.curves[0]["mean_return"]) / 4000 == pytest.approx(-12, abs=0.4)
    lane = pgcalc.train("lane-keeping", theta="-0.8,0,0.8", alpha=0, episodes=1000, runs=1, seed=1).to_dict()
    assert sum(lane["curves"][0]["mean_return"]) / 1000 == pytest.approx(lane["best_return"], abs=0.15)


def test_the_best_return_follows_the_spread_however_it_is_given():
    spreads = ({"sigma": 0.5}, {"variance": 0.25}, {"log_sigma": "ln(0.5)"})
    bests = [pgcalc.train("lane-keeping", alpha=0, episodes=1, runs=1, **s).to_dict()["best_return"] for s in spreads]
    assert bests == pytest.approx([1 / 3 + 19 * 0.5762892] * 3)  # P(|z| < 0.8)


def test_the_corridor_study():
    fast, slow = pgcalc.train("corridor", alpha=["2^-13", "2^-14"], runs=30, seed=3).curves
    assert median(fast["final_return"]) == pytest.approx(-12.3, abs=0.5)
    assert median(slow["final_return"]) == pytest.approx(-14.9, abs=0.7)


def test_cut_and_diverged_runs_are_counted_and_kept():
    (cut,) = pgcalc.train("corridor", theta="-20,20", alpha=0, episodes=10, runs=3, max_steps=7, seed=1).curves
    assert (cut["cut_episodes"], cut["stuck_runs"], cut["final_return"]) == (30, 3, [-7, -7, -7])
    (wild,) = pgcalc.train("lane-keeping", alpha=1e6, episodes=10, runs=3, seed=1).curves
    assert (wild["diverged_runs"], len(wild["final_return"]), len(wild["mean_return"])) == (3, 3, 10)


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml")])
@pytest.mark.parametrize(
    "line", ["train corridor --alpha 0.001 --episodes 5", "update --state left --z 1 --alpha 0.05 --return 1"]
)
def test_pictures_are_saved(cli, tmp_path, line, name, start):
    assert cli(f"{line} --plot {name}").status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_bare_plot_draws_in_the_terminal(cli):
    drawing = cli("update --state left --z 1 --plot --alpha 0.05 --return 1").out
    assert all(part in drawing for part in ("π before", "π after", "68 %", "a = -0.3"))


def test_an_mdp_with_nothing_to_choose():
    moves = [{"state": "a", "action": "go", "next": "terminal", "reward": 2}]
    mdp = {"states": "a", "actions": "go", "start": "a", "gamma": 1, "theta": 0, "transitions": moves}
    assert pgcalc.train(mdp, alpha=0.1, episodes=3, runs=1).curves[0]["mean_return"] == [2, 2, 2]


def test_a_curve_too_narrow_to_draw_is_refused(cli):
    assert "too small" in cli("sample --mu 1 --sigma 1e-17 --z 1 --plot").err

"""Episodes, against published figures and the naive implementation."""

import oracle
import problems
import pytest
from hypothesis import given
from oracle import close

import pgcalc

LANE = "--episode left,-0.3,0,center,0.1,1,right,0.4,0,center,-0.1,1,terminal --gamma 0.9 --alpha 0.01"
CRITIC = "--w 0,0.5,0 --alpha-w 0.1 --algorithm"
THREE_VISITS = "--theta 0.5,1 --actions L,R --episode s,L,0,s,L,0,s,R,-5 --gamma 1 --alpha 0.1"

FIGURES = [
    (f"update {LANE}", {"G_0": 1.629, "mu_3": 0.04525, "theta_new": [-0.41855, 0.0089375, 0.4775]}),
    (f"update {LANE} --gamma-t actor", {"theta_new": [-0.41855, 0.01507786875, 0.481775]}),
    (f"update {LANE} --updates summed", {"mu_3": 0, "theta_new": [-0.41855, 0.02025, 0.4775]}),
    (
        f"update {LANE} --episode center,0.2,1,left,-0.6,0 --updates mean",
        {"ep2_G_0": 1, "theta_new": [-0.459275, 0.035125, 0.48875]},
    ),
    (f"update {LANE} --baseline left=0.5,center=1,right=0.25", {"theta_new": [-0.44355, 0.02025, 0.48375]}),
    (f"update {LANE} {CRITIC} reinforce-baseline", {"delta_3": 0.3821, "w_new": [0.1629, 0.64575509, 0.0729]}),
    (f"update {LANE} {CRITIC} a2c", {"theta_new": [-0.4775, 0.0020247328125, 0.490067375]}),
    (f"update {LANE} {CRITIC} a2c --n-step 2", {"delta_1": 0.905, "w_new": [0.09, 0.611962295, 0.0729]}),
    (
        f"update {LANE} --algorithm a2c --values center=1,left=0.3,right=0.2 --alpha-w 0.5",
        {"w_new": [0.6, 1.0514755, 0.5130245]},
    ),
    (f"update --episode left,-0.3,0,center --gamma 0.9 {CRITIC} a2c", {"delta_0": 0.45}),
    (f"update --episode left,-0.3,0,center --gamma 0.9 {CRITIC} a2c --terminal", {"delta_0": 0}),
    ("update --episode center,z=0.5,1,center,z=-1,1 --gamma 0.9 --alpha 0.01", {"theta_new": [-0.5, -0.0025, 0.5]}),
    (f"update {THREE_VISITS}", {"theta_new": [-0.122079522712023, 1.622079522712023]}),
    (f"update {THREE_VISITS} --updates summed", {"theta_new": [0.06631100319721815, 1.433688996802782]}),
    (
        "update --policy sigmoid --theta -1 --episode s,0,0 --episode s,1,1 --gamma 1 --alpha 1",
        {"theta_new": [-0.2689414213699951]},
    ),
    ("return --rewards -1,2,6,3,2 --gamma 0.5", {"G_0": 2, "G_1": 6, "G_2": 8}),
    ("return --rewards 1,0,2,4 --values 1,2,3,4,5 --gamma 0.9 --n-step 3", {"G_0": 5.536, "G_1": 8.685, "G_3": 8.5}),
    ("td-error --rewards 1,0,2 --values 0.5,1,1.5 --gamma 0.9", {"delta_0": 1.4, "delta_1": 0.35, "delta_2": 0.5}),
    ("td-error --episode a,x,1,end --states a,end --values a=1,end=4 --gamma 0.5", {"delta_0": 2}),
    ("td-error --episode A,a,2,terminal --features A=1 --features terminal=3 --w 1 --gamma 1", {"delta_0": 1}),
    ("advantage --rewards 1,0,2 --values 0.5,0.4,0.3 --next-value 1 --gamma 0.9 --lambda 0.95", {"advantage_1": 2.093}),
    ("advantage --rewards 1,2 --values 0.5,1 --gamma 0.5", {"advantage_0": 1.5, "advantage_1": 1}),
    (
        "advantage --rewards 0,0,1,0,-0.5 --values 1,4,-3,-2,-1,-1 --gamma 0.99 --lambda 0.7",
        {"advantage_0": -0.67697949741049},
    ),
]


@pytest.mark.parametrize(("line", "expected"), FIGURES)
def test_figures(cli, line, expected):
    steps = cli(f"{line} --json").json["steps"]
    for id, value in expected.items():
        assert close(steps[id]["value"], value), id


def learned(result):
    spread = [result[id] for id in ("theta_sigma_new", "log_sigma_new", "sigma_new") if id in result]
    return [result["theta_new"], *spread[:1]], result.get("w_new", [])


@given(problems.lone_updates())
def test_scores_are_finite_differences_of_log_pi(problem):
    expected = oracle.score(problem, oracle.starting(problem), problem["state"], problem["action"])
    assert close(pgcalc.solve("grad-logpi", problem).result, expected)


@given(problems.updates())
def test_every_policy_with_every_algorithm(question):
    problem, played = question
    assert close(learned(pgcalc.solve("update", problem).result), oracle.update(problem, played))


@pytest.mark.parametrize("last", [[], ["p"]])
def test_gae_over_a_long_episode_while_the_critic_learns(last):
    problem = {"policy": "softmax", "actions": ["up", "down"], "theta": [0.1, 0], "w": [0.5, -1], "gamma": 0.9}
    problem |= {"critic-features": {"p": [1, 0], "q": [0.5, 1]}, "algorithm": "actor-critic", "lambda": 0.8}
    problem |= {"alpha": 0.1, "alpha-w": 0.2}
    episode = ["p", "up", 1, "q", "down", -2, "q", "up", 0] * 5 + last
    result = pgcalc.solve("update", problem, episode=problems.text(episode)).result
    assert close(result, oracle.update(problem, [episode]))


@pytest.mark.parametrize("marker", ["terminal", "Term", "end", "DONE", "s_T", "center (terminal)"])
def test_end_markers(marker):
    solution = pgcalc.solve("td-error", episode=f"left,0,1,{marker}", values="left=0.25,center=9", gamma=1)
    assert solution.result == {"delta_0": 0.75}


def test_the_other_convention_is_worked_when_it_matters(cli):
    notes = " ".join(cli(f"update {THREE_VISITS} --json").json["notes"])
    assert "(--updates sequential)" in notes and "--updates summed would give θ′ ≈ [0.0663, 1.4337]" in notes
    assert "would give" not in cli("update --episode left,-0.3,0,center,0.1,1 --gamma 1 --alpha 0.1").out


def test_a_total_change_is_written_apart_from_its_terms(cli):
    steps = cli(f"update {THREE_VISITS} --updates summed --json").json["steps"]
    assert steps["theta_step"]["formula"] == "Δθ = Σ Δθₜ" and steps["theta_step_1"]["formula"].startswith("Δθ₁ = ")


def test_long_episodes_are_summarised(cli):
    line = f"update --gamma 0.9 --alpha 0.001 --episode {','.join(['center,0.1,1'] * 20)}"
    assert [cli(line + option).out.count("S = center") for option in ("", " --steps all", " --steps summary")] == [
        3,
        20,
        0,
    ]
    assert "mu_19" in cli(f"{line} --json").json["steps"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"update {LANE} --w 0,0.5,0", "--algorithm"),
        (f"update {LANE} --state left", "beside an episode"),
        (f"update {LANE} --mu 1", "one state"),
        ("update --episode left,-0.3,0,center,0.1", "reward is missing"),
        ("return --episode '(a,go,2,b) -> (a,go,1,terminal)'", "next starts in"),
        ("return --episode a,go,2,end,go,1", "its own --episode"),
        ("update --theta 0.5,1 --actions L,R --episode s,L,1,s,R,1 --gamma 1", "Give --alpha"),
        (f"update --gamma 1 --alpha 9 --episode {','.join(['center,0.1,1'] * 200)}", "diverges at t ="),
    ],
)
def test_refusals(cli, line, said):
    ran = cli(line)
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def test_growth_is_called_divergence(cli):
    assert "The run diverges" in cli(f"update --gamma 1 --alpha 1 --episode {','.join(['center,0.1,1'] * 6)}").out

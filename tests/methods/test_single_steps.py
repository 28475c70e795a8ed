"""One transition, against the course's figures, published keys and hand arithmetic."""

import math

import pytest
from oracle import close

LEFT = "--state left --action -0.3"
CRITIC = "--reward 0 --next-state center --w 0.2,0.8,0.1 --gamma 0.9 --alpha 0.05 --alpha-w 0.1"
E = math.e

FIGURES = [
    ("mu --theta 1,2,3 --state Centre", {"mu": 2}),
    ("mu --features a=1,2 --features b=0,1 --theta 3,4", {"mu_a": 11, "mu_b": 4}),
    ("mu --theta 'hi=2, lo=-1' --state lo", {"mu": -1}),
    ("sample --state right --z 3", {"action": 1.1, "band_68": [0.3, 0.7], "band_95": [0.1, 0.9]}),
    ("sample --mu 1 --variance 0.25 --z -2", {"action": 0}),
    (f"grad-logpi {LEFT}", {"mu": -0.5, "deviation": 0.2, "factor": 5, "grad_logpi": [5, 0, 0]}),
    (f"grad-logpi {LEFT} --variance 0.09", {"factor": 20 / 9}),
    ("grad-logpi --pi 0.9,0.1 --action a2", {"grad_logpi": [-0.9, 0.9]}),
    (f"policy {LEFT}", {"pi": 1.2098536225957168, "log_pi": 0.19049937922942764}),
    ("policy --preferences 1000,998,990", {"pi": [0.8807618579621925, 0.11919815551131856, 3.99865264889592e-05]}),
    ("policy --preferences 'up=0, down=ln(3)' --action up", {"pi": [0.25, 0.75], "log_pi": -math.log(4)}),
    ("policy --theta 1,-1 --x 2 --policy softmax", {"preferences": [2, -2]}),
    ("policy --theta 2 --x '1;0' --actions a,b", {"preferences": [2, 0]}),
    ("return --rewards -1,2,0,6 --gamma 0.9", {"G_0": 5.174, "G_1": 6.86, "G_2": 5.4, "G_3": 6}),
    ("return --rewards 3,4 --gamma 0", {"G_0": 3, "G_1": 4}),
    ("td-error --reward 1 --gamma 0.9 --value 0.5 --next-value 0.8", {"target": 1.72, "delta": 1.22}),
    ("td-error --reward 1 --value 0.5 --terminal", {"target": 1, "delta": 0.5}),
    ("td-error --value 5 --next-value 4 --reward 3 --gamma 0.9 --alpha-w 0.3", {"delta": 1.6, "V_new": 5.48}),
    (
        "td-error --w 0.1,0.3,0.2 --x 1,2,0 --next-x 1,0,1 --reward 3 --gamma 0.9 --alpha-w 0.1",
        {"delta": 2.57, "w_new": [0.357, 0.814, 0.2]},
    ),
    ("td-error --rewards 1,2 --n-step 2 --gamma 0.5 --value 1 --next-value 8", {"target": 4, "delta": 3}),
    (
        "td-error --state A --next-state B --next-x 0,1 --critic-features 'A=1,1; B=2,2' --w 1,1 "
        "--reward 1 --gamma 0.5",
        {"delta": 1},
    ),
    ("advantage --q 'a=4, b=0' --pi 'b=0.75, a=0.25'", {"V": 1, "advantage": [-1, 3]}),
    (f"update {LEFT} --alpha 0.01 --return 1", {"theta_step": [0.05, 0, 0], "mu_new": -0.45}),
    (f"update {LEFT} --alpha 2^-13 --return 1", {"theta_new": [-0.4993896484375, 0, 0.5]}),
    ("update --state left --z 1 --alpha 0.01 --return 1", {"theta_new": [-0.45, 0, 0.5]}),
    (f"update {LEFT} --alpha 0.01 --rewards 0,1,1 --gamma 0.9", {"G": 1.71, "theta_new": [-0.4145, 0, 0.5]}),
    (f"update {LEFT} --alpha 0.01 --return 1 --baseline 1.5", {"theta_new": [-0.525, 0, 0.5]}),
    (
        f"update {LEFT} --alpha 0.01 --return 1 --w 0.2,0.8,0.1 --alpha-w 0.1",
        {"theta_new": [-0.46, 0, 0.5], "w_new": [0.28, 0.8, 0.1]},
    ),
    (f"update {LEFT} {CRITIC}", {"delta": 0.52, "theta_new": [-0.37, 0, 0.5], "w_new": [0.252, 0.8, 0.1]}),
    (f"update {LEFT} {CRITIC} --t 2", {"theta_new": [-0.3947, 0, 0.5], "w_new": [0.24212, 0.8, 0.1]}),
    (f"update {LEFT} {CRITIC} --t 2 --gamma-t actor", {"w_new": [0.252, 0.8, 0.1]}),
    (f"update {LEFT} --alpha 0.01 --delta 2 --w 0,0,0 --alpha-w 0.5", {"mu_new": -0.4, "w_new": [1, 0, 0]}),
    (f"update {LEFT} --alpha 0.01 --return 2 --loss", {"loss": -2 * 0.19049937922942764}),
    (
        f"update {LEFT} --reward 1 --next-state center --gamma 1 --alpha 0.01 --values left=0.3,center=0.9 --pi 0.3",
        {"delta": 1.6, "grad_logpi": [0.7, 0, 0], "theta_new": [-0.4888, 0, 0.5]},
    ),
    (
        "update --state left --action -0.1 --alpha 0.01 --return 1 --learn-sigma",
        {"grad_logpi_sigma": 15, "sigma_new": 0.35},
    ),
    (
        "update --mu 40 --log-sigma 'ln(8)' --learn-sigma --action 47 --return 5 --alpha 0.1",
        {"mu_new": 40 + 3.5 / 64, "log_sigma_new": 1.962254041679836, "sigma_new": 8 * math.exp(-7.5 / 64)},
    ),
    (
        "update --theta 0.5,-0.25 --x '1,0;1,2' --action a2 --alpha 1/8 --advantage -2",
        {"theta_new": [0.5, -0.5612296656009272], "pi_new": [0.7544446121327283, 0.24555538786727174]},
    ),
    (
        "update --theta '0.3,0.2,0.1;0,0,0' --x 1,1,0 --action a1 --reward 3 --baseline 1.5 --alpha 0.1",
        {"theta_new": [[0.35663110031972184, 0.2566311003197218, 0.1], [-0.056631100319721815] * 2 + [0]]},
    ),
    (
        "update --theta 1,2 --actions L,R --action L --return 8 --alpha 0.05",
        {"pi_new": [0.39767714160305906, 0.6023228583969409]},
    ),
    (
        "update --pi 0.5,0.5 --action a1 --return 2 --alpha 0.5",
        {"theta_step": [0.5, -0.5], "pi_new": [E / (1 + E), 1 / (1 + E)]},
    ),
    ("update --preferences 0,0 --q 4,0 --action a1 --alpha 1", {"advantage": 2, "theta_new": [1, -1]}),
    ("update --theta 1,2 --grad-logpi 0.5,-0.5 --return 2 --alpha 0.1", {"theta_new": [1.1, 1.9]}),
    ("update --mu 1 --x 1,2 --sigma 1 --action 2 --return 1 --alpha 0.1", {"theta_step": [0.1, 0.2], "mu_new": 1.5}),
    (
        "update --policy sigmoid --theta 0.4,-0.3 --x 1,2 --action 0 --alpha 0.1 --return 3",
        {"theta_new": [0.26495019919374335, -0.5700996016125133]},
    ),
]

REFUSALS = [
    ("update --state left --alpha 0.01 --return 1", "action is missing"),
    (f"update {LEFT} --reward 0 --w 0.2,0.8,0.1", "--next-state"),
    (f"update {LEFT} --sigma 0", "sigma:"),
    (f"update {LEFT} --theta 1,2", "theta is a vector of 2"),
    ("update --state lft --action -0.3", "Did you mean left?"),
    (f"update {LEFT} --sigma 0.2 --variance 0.2", "sigma and variance"),
    (f"update {LEFT} --alpha 0.1 --alpha 0.2", "given twice"),
    (f"update {LEFT} --return 1 --baseline 1 --w 0,0,0", "baseline cannot"),
    (f"update {LEFT} --theta -0.5 0 0.5", "in quotes"),
    ("update --state left --action -0.5 --alpha 0.1 --return 1 --learn-sigma", '--log-sigma "ln(0.2)"'),
    ("update --x 1,2 --theta 1,2 --action 1", "sigma is missing"),
    ("update --x 1,2 --theta 1,2 --actions a,b --action a", "layouts"),
    ("update --state left --theta 'left=1,2; right=3,4' --actions left,right --action left", "states or actions"),
    ("td-error --episode s0,1,1,s1 --x 1,2 --w 1,1 --gamma 0.9", "no features"),
    ("td-error --x 5,5,5 --next-state center --w 1,2,3 --reward 1 --gamma 0.5", "--next-x"),
    ("theorem --env corridor --start s3", "from s1"),
    ("theorem --env corridor --answer v=1,2,3", "formula in p"),
    ("update --pi 0.3 --state left --seed 4", "probability of each"),
    ("sample --pi 0.3 --state left", "probability of each"),
    ("mu --state left --x 0,1,0 --theta 1,2,3", "contradicts"),
    ("return --rewards 1,2 --gamma 1.5", "from 0 to 1"),
    ("grad-logpi --pi 0.7,0.7 --action a1", "sums to 1.4"),
    ("grad-logpi --pi 1,0 --action a2", "probability 0"),
    ("grad-logpi --preferences 1,2,3 --action 1", "a1, a2 and a3"),
    ("sample --pi 0.5,0.5 --z 1", "with u"),
    ("mu --preferences 1,2", "pgcalc policy"),
]

NOTES = [
    (f"update {LEFT}", "give --alpha and --return"),
    (f"update {LEFT}", "from left pays 0"),
    (f"update {LEFT} --reward 0", "does not change at all"),
    (f"update {LEFT} --reward 1", "one-step episode"),
    (f"update {LEFT} --return 1 --w 0,0,0", "--alpha-w"),
    (f"update {LEFT} --return 1 --alpha 0.01 --pi 0.3", "θ′ = [-0.45, 0, 0.5]"),
    (f"update {LEFT} --return 1 --alpha 0.01", "goes up from -0.5 to -0.45"),
    (f"grad-logpi {LEFT} --mu 0.1", "imply μ = -0.5"),
    ("mu --state left --gamma 0.9", "gamma has no effect"),
    ("sample --state right --z 3", "not clipped"),
    ("grad-logpi --pi 0.9,0.1 --action a2", "1/π = 10"),
    ("advantage --q 3,1,2 --value 2", "Reinforced: a1. Discouraged: a2."),
]


@pytest.mark.parametrize(("line", "expected"), FIGURES)
def test_figures(cli, line, expected):
    steps = cli(f"{line} --json").json["steps"]
    for id, value in expected.items():
        assert close(steps[id]["value"], value), id


@pytest.mark.parametrize(("line", "said"), REFUSALS)
def test_refusals_say_what_would_work(cli, line, said):
    ran = cli(line)
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err


@pytest.mark.parametrize(("line", "said"), NOTES)
def test_notes_speak_of_these_numbers(cli, line, said):
    assert said in " ".join(cli(line).out.split())


def test_missing_givens_stay_symbols(cli):
    output = cli(f"update {LEFT} --json").json
    assert output["result"] == {"theta_new": [None, 0, 0.5]}
    assert output["steps"]["theta_new"]["exact"] == ["5*G*alpha - 1/2", "0", "1/2"]
    assert (output["missing"], output["defaults"], output["next"]) == (["alpha", "return"], ["theta", "sigma"], None)


def test_a_zero_return_needs_no_step_size(cli):
    output = cli("update --state right --action 0.4 --reward 0 --json").json
    assert (output["result"], output["missing"]) == ({"theta_new": [-0.5, 0, 0.5]}, [])


@pytest.mark.parametrize(("u", "action"), [(0, "a1"), (0.69, "a1"), (0.7, "a2"), (0.85, "a2"), (0.9, "a3")])
def test_a_uniform_draw_picks_an_action(cli, u, action):
    assert cli(f"sample --pi 0.7,0.2,0.1 --u {u} --json").json["result"] == {"action": action}


def test_an_impossible_action_is_never_drawn(cli):
    assert cli("sample --pi 0.333,0.333,0.333,0 --u 0.9995 --quiet").out == "a3\n"


def test_sample_shows_the_seed_that_repeats_it(cli):
    first = cli("sample --state left --json").json
    assert cli(f"sample --state left --seed {first['givens']['seed']} --json").json["result"] == first["result"]

"""Every given is used, refused or named in a note."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from test_any_givens import CHOICES, STARTS

import pgcalc
from pgcalc.problem.givens import WORKING_COMMANDS

LEFT = "update --state left --action -0.3 --alpha 0.1"
# These may only confirm or name what the other givens already say, and the Given or Rules line shows them.
CONFIRMING = {"policy", "algorithm", "state", "next-state", "states", "actions", "terminal", "gamma-t", "updates"}
CONFIRMING |= {"theta-rows", "dones", "truncated"}


def working(output):
    return [(id, step["formula"], step["substituted"], step["value"]) for id, step in output["steps"].items()]


@settings(max_examples=15 * settings().max_examples)
@given(
    st.sampled_from([*WORKING_COMMANDS, *["update"] * 4]),
    st.sampled_from(STARTS),
    st.sampled_from([(key, raw) for key, forms in CHOICES.items() for raw in forms if key not in CONFIRMING]),
)
def test_one_more_given_changes_the_working_or_is_refused_or_is_named(command, start, extra):
    key, raw = extra
    start = ({"seed": 1} if command == "sample" else {}) | start
    assume(key not in start)
    try:
        before = pgcalc.solve(command, start).to_dict()
        after = pgcalc.solve(command, start | {key: raw}).to_dict()
    except pgcalc.InputError:
        return
    named = any(re.search(rf"(?<![\w-]){key}\b", note, re.IGNORECASE) for note in after["notes"])
    is_the_default = key in ("n-step", "carry") or key in before["defaults"]
    assert working(before) != working(after) or named or is_the_default


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("advantage --return 3 --value 1 --rewards 7,8", "rewards has no effect"),
        ("advantage --return 3 --value 1 --rewards 7,8 --gamma 1", "though rewards and gamma imply G = 15"),
        ("update --theta 1,2 --grad-logpi 1,1 --advantage 2 --alpha 0.1 --baseline 7", "baseline has no effect"),
        ("advantage --rewards 1,2 --dones 0,1 --values 1,1,9 --gamma 1", "last of the values is not used"),
        ("advantage --rewards 1,2 --values 1,1,7 --next-values 1,5 --gamma 1", "last of the values is not used"),
        ("mu --state left --theta-sigma 1,2,3", "theta-sigma has no effect"),
        (f"{LEFT} --return 1 --mu 7", "imply μ = -0.5"),
        (f"{LEFT} --return 1 --temperature 2", "temperature has no effect"),
        ("td-error --reward 1 --value 1 --next-state terminal --next-value 5", "next-value has no effect"),
    ],
)
def test_a_given_that_is_set_aside_is_named_even_with_quiet(cli, line, said):
    ran = cli(f"{line} --quiet")
    assert ran.status == 0 and said in ran.err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("theorem --env corridor --theta 0.3,0 --preferences 1,2", "preferences describes one state"),
        (f"{LEFT} --reward 1 --w 1,2,3 --next-state center --gamma 0.9 --n-step 3", "takes 3 rewards"),
        ("update --theta 2,1 --x 1,3 --pi 0.4 --actions go,stop --action fly --return 1", '"fly" is not among'),
        ("td-error --reward 1 --w 1,1 --state b --next-state B --x 1,0 --next-x 2,0", "x and next-x differ"),
        ("td-error --reward 1 --state b --next-state b --value 1 --next-value 2", "value and next-value differ"),
        ("td-error --episode a,x,1,done --values a=1,done=5 --gamma 1", "--terminal"),
        ("td-error --reward 1 --value 1 --next-state s_T --next-value 5 --gamma 1", "--terminal"),
        ("td-error --episode a,x,1,end --features a=1 --features end=2 --w 1 --gamma 1", "--states"),
    ],
)
def test_contradictions_are_refused(cli, line, said):
    ran = cli(line)
    assert (ran.status, ran.out) == (2, "") and said in ran.err


@pytest.mark.parametrize(("settled", "delta"), [("--terminal", 0), ("--states a,done", 5)])
def test_an_end_marker_with_a_value_can_be_settled_either_way(cli, settled, delta):
    assert cli(f"td-error --episode a,x,1,done --values a=1,done=5 --gamma 1 {settled} --quiet").out == f"{delta}\n"


def test_nothing_follows_terminal_in_an_mdp():
    moves = [{"state": state, "action": "go", "next": "terminal", "reward": 1} for state in ("a", "terminal")]
    with pytest.raises(pgcalc.InputError, match="nothing follows it"):
        pgcalc.solve("theorem", states="a,terminal", actions="go", start="a", gamma=1, theta=0, transitions=moves)


@pytest.mark.parametrize("values", ["0.5,1,1.5", "V(S_1) = 1, V(S_0) = 0.5, V(S_2) = 1.5"])
def test_a_last_listed_value_is_bootstrapped_from(values):
    givens = {"rewards": "1,2", "values": values, "gamma": 0.9}
    assert pgcalc.solve("return", givens).result == {"G_0": 4.015, "G_1": 3.35}  # 2 + 0.9 × 1.5, and 1 + 0.9 × that
    assert pgcalc.solve("advantage", givens).result == {"advantage_0": 3.515, "advantage_1": 2.35}
    assert pgcalc.solve("return", givens, terminal=True).result == {"G_0": 2.8, "G_1": 2}


def test_rounded_probabilities_give_no_negative_variance():
    steps = pgcalc.solve("theorem", pi="0.333,0.333,0.333", q="1,1,1", baseline=100).steps
    assert steps["variance_baseline"].exact == ["2178"] * 3  # 99² × (1/3)(2/3)
    assert steps["baseline_term"].value == [0, 0, 0]


def test_a_states_name_displaces_no_step():
    moves = [{"state": s, "action": "go", "next": to, "reward": 1} for s, to in (("total", "b"), ("b", "terminal"))]
    steps = pgcalc.solve("theorem", states="total,b", actions="go", start="total", gamma=1, theta=0, transitions=moves)
    assert [step.value for step in steps.steps.values() if step.label in ("In total", "All visits")] == [2, 1, 2]

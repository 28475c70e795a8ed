"""Tables by name, and the names in them."""

import pytest

import pgcalc
from pgcalc import InputError
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.readers import read_given
from pgcalc.problem.text import Names, is_end_marker
from pgcalc.problem.writing import written

BY_STATE_AND_ACTION = [
    "(S1, A1) = (1,1), (S1, A2) = (1,2), (S2, A2) = (2,1), (S2, A1) = (2,3)",
    "x(S1,A1)=[1,1]; x(S1,A2)=[1,2]; x(S2,A1)=[2,3]; x(S2,A2)=[2,1]",
    ["φ(S1, A1) = 1,1", "φ(S2, A1) = 2,3", "φ(S1, A2) = 1,2", "φ(S2, A2) = 2,1"],
    {"S1": {"A1": [1, 1], "A2": [1, 2]}, "S2": {"A2": [2, 1], "A1": [2, 3]}},
    {("S1", "A1"): [1, 1], ("S1", "A2"): [1, 2], ("S2", "A1"): [2, 3], ("S2", "A2"): [2, 1]},
]


@pytest.mark.parametrize("raw", BY_STATE_AND_ACTION)
def test_features_by_state_and_action(raw):
    table = read_given(GIVENS["features"], raw)
    assert (table.names, table.columns) == (("S1", "S2"), ("A1", "A2"))
    assert table.values == (((1, 1), (1, 2)), ((2, 3), (2, 1)))
    assert read_given(GIVENS["features"], written(table)) == table
    assert table.ordered(Names(["s2", "s1"])).columns == table.columns


@pytest.mark.parametrize(
    ("key", "raw", "cause"),
    [
        ("features", "(s1,up)=1,0, (s1,down)=0,1, (s2,up)=1,1", "s2: there are no features for down"),
        ("features", "(s1,up)=1,0, s2=1,1", '"s2" names no action'),
        ("features", "(s1,up)=1,0, (s1,UP)=0,1", "twice"),
        ("features", "(s1,up)=1,0, (s1,down)=1", "same number"),
        ("pi", "π(up|s1)=0.3,π(down|s2)=0.7", 'different states, "s1" and "s2"'),
        ("q", "Q(a, up)=1, Q(b, down)=2", 'different states, "a" and "b"'),
    ],
)
def test_a_table_that_does_not_hold_together(key, raw, cause):
    with pytest.raises(InputError, match=cause):
        read_given(GIVENS[key], raw)


def test_one_state_under_two_spellings():
    assert read_given(GIVENS["pi"], "π(up|s₁,θ)=0.3, π(down | S_1)=0.7").names == ("up", "down")


def test_the_state_at_time_t_is_not_the_last_one():
    assert [is_end_marker(name) for name in ("s_t", "S_t", "sₜ", "s_T", "S_{T}")] == [False] * 3 + [True] * 2
    assert len(Names(["s_t", "s_T"])) == 2
    givens = {"state": "a", "reward": 1, "gamma": 0.5, "values": "a=1, s_t=6"}
    assert pgcalc.solve("td-error", next_state="s_t", **givens).result["delta"] == 3
    assert pgcalc.solve("td-error", next_state="s_T", **givens).result["delta"] == 0


@pytest.mark.parametrize("key", GIVENS)
def test_an_integer_too_long_to_print(key):
    for raw in (16**5000, [16**5000], {"a": 16**5000}):
        with pytest.raises(InputError):
            read_given(GIVENS[key], raw)


@pytest.mark.parametrize(
    "printed", ["array([-0.45, 0. , 0.5 ], dtype=float32)", "tensor([-0.45, 0, 0.5], grad_fn=<Add0>)"]
)
def test_an_answer_as_a_program_prints_it(printed):
    solution = pgcalc.solve("update", state="left", action=-0.3, alpha=0.01, return_=1)
    assert solution.check({"theta_new": printed}).passed and solution.check(f"theta_new = {printed}").passed

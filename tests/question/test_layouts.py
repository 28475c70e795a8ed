"""Which way θ is laid out."""

import json
import math

import problems
import pytest
from hypothesis import given
from oracle import close

import pgcalc

STEP = {"state": "p", "action": "up", "return": 2, "alpha": 0.1}
SQUARE = {"theta": [[1, 0], [0.5, 2]], "states": "p,q", "actions": "up,down"}


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


@given(problems.matrices(3, 3), problems.vectors(3))
def test_a_row_per_state_or_feature_is_the_transpose_of_a_row_per_action(theta, x):
    for features in ({"states": "p,q,r"}, {"x": x}):
        givens = STEP | features | {"actions": "up,stay,down"}
        by_action = pgcalc.solve("update", givens, theta=transposed(theta), theta_rows="actions").result
        by_state = pgcalc.solve("update", givens, theta=theta, theta_rows="features").result
        assert close(by_state["theta_new"], transposed(by_action["theta_new"]))


@pytest.mark.parametrize(
    ("command", "givens"),
    [("policy", SQUARE), ("update", SQUARE | {"theta": "0,0;0,0"}), ("policy", {"theta": "1,2,3;0,0,0;0,0,0"})],
)
def test_a_square_theta_over_one_hot_states_needs_its_rows_named(command, givens):
    with pytest.raises(pgcalc.InputError, match="--theta-rows"):
        pgcalc.solve(command, STEP | givens | ({} if "states" in givens else {"state": "left", "action": "a1"}))


def test_a_matrix_that_fits_one_way_is_read_that_way_and_labelled(cli):
    line = "policy --theta '0,0;1,0;0,2' --states p,q,r --actions up,down --state q"
    assert close(cli(f"{line} --json").json["result"]["pi"][0], 1 / (1 + math.exp(-1)))
    assert "θ's rows: p, q, r" in " ".join(cli(line).out.split())


def test_rows_that_did_not_matter_yet_are_not_guessed_after_a_pipe(cli):
    first = cli("policy --theta '1,0;0,1' --states p,q --actions up,down --state p --json")
    assert first.status == 0
    assert "--theta-rows" in cli("grad-logpi --from - --state p --action up", stdin=first.out).err


def test_output_stored_by_version_one_is_read_as_it_was_then(cli):
    givens = SQUARE | {"state": "p", "find": "policy"}
    stored = json.dumps({"schema": 1, "command": "policy", "givens": givens, "next": SQUARE})
    for line in ("solve - --json", "policy --from - --state p --json"):
        assert cli(line, stdin=stored).json["steps"]["preferences"]["value"] == [1, 0.5]
    givens = {"episode": ["a,x,1,done"], "values": {"a": "1", "done": "5"}, "gamma": "1"}
    stored = json.dumps({"schema": 1, "command": "td-error", "givens": givens})
    assert cli("solve - --json", stdin=stored).json["result"] == {"delta_0": 5}


def test_features_by_state_and_action_follow_the_order_of_actions():
    givens = {"theta": "0,0", "features": "(p, up) = (1,1), (p, down) = (1,3)", "state": "p", "action": "up"}
    for order in (None, "down,up"):
        assert pgcalc.solve("grad-logpi", givens, actions=order).result == {"grad_logpi": [0, -1]}


def test_logits_are_preferences(cli):
    assert cli("policy --logits 0,ln(3) --quiet").out == "[0.25, 0.75]\n"
    assert pgcalc.solve("policy", logits=[0, 0]).result == {"pi": [0.5, 0.5]}


def test_a_table_of_rows_by_action():
    assert pgcalc.solve("policy", theta="down=0,1; up=1,1", x="ln(3),1", actions="up,down").result == {
        "pi": [0.75, 0.25]
    }


def test_a_vector_action_beside_a_matrix_theta_is_told_to_name_its_policy():
    with pytest.raises(pgcalc.InputError, match="--policy gaussian"):
        pgcalc.solve("grad-logpi", theta="0.5,0.2;-0.1,0.3", x="1,2", action="1.2,0.1", sigma="0.5,0.2")

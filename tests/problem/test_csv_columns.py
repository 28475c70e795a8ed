"""A rollout's columns in a CSV or a data frame's JSON."""

import json

import pytest

from pgcalc import InputError
from pgcalc.problem.files import read_document


def test_a_negative_in_brackets_is_not_read_as_positive():
    with pytest.raises(InputError, match=r"rewards.*\(2\.00\).*negative"):
        read_document("rewards,values\n1.50,0\n(2.00),0\n")


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_frames_rows_keep_their_order_when_its_keys_are_sorted(sort_keys):
    frame = {"reward": {str(row): row for row in range(12)}}
    assert read_document(json.dumps(frame, sort_keys=sort_keys)) == {"rewards": list(range(12))}


def test_a_frame_that_its_owner_reordered_is_read_as_it_stands():
    assert read_document('{"reward": {"2": 5, "0": 6, "1": 7}}') == {"rewards": [5, 6, 7]}

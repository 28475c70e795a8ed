"""Long lines, and the matrices in them."""

import re
from random import Random

import pytest
from bench import inputs
from hypothesis import given
from hypothesis import strategies as st

import pgcalc
from pgcalc.render.folding import fold

ENTRIES = st.sampled_from(["0", "0.5", "-0.1234", "12.3456", "1/3", "-0.5 + 5αG", "min(1, 2)"])
MATRICES = st.lists(st.lists(ENTRIES, min_size=1, max_size=4), min_size=1, max_size=10).map(
    lambda rows: str(rows).replace("'", "")
)


def test_a_sum_breaks_between_its_matrices():
    assert fold("[[1, 2], [3, 4]] + [[5, 6], [7, 8]]", 30) == ["[[1, 2], [3, 4]]", "+ [[5, 6], [7, 8]]"]


def test_a_matrix_too_long_for_a_line_has_its_rows_under_one_another():
    assert fold("θ + (2)[[0.25, -1], [-3, 0.125], [5, 6]]/3", 30) == [
        "θ + (2)[[0.25,    -1],",
        "        [  -3, 0.125],",
        "        [   5,     6]]/3",
    ]


def test_an_entry_that_takes_two_lines_does_not_run_into_the_next():
    lines = fold("[0.125 + 0.25 + 0.375 + 0.5 + 0.625, 0.75 + 0.875 + 1 + 1.125]", 30)
    assert lines == ["[0.125 + 0.25 + 0.375 + 0.5", "+ 0.625,", "0.75 + 0.875 + 1 + 1.125]"]


def test_a_rounded_matrix_keeps_its_sign():
    assert fold("It should have been ≈[[1, 2], [3, 4]].", 24, prose=True) == [
        "It should have been",
        "≈[[1, 2], [3, 4]].",
    ]


@pytest.mark.parametrize("features", [2, 3, 4])
@pytest.mark.parametrize("seed", range(3))
def test_every_matrix_of_a_softmax_update_is_whole_or_a_row_to_a_line(features, seed):
    lines = pgcalc.solve(None, inputs.softmax_step(Random(seed), features)).render(width=80).splitlines()
    opened = [(at, found.start()) for at, line in enumerate(lines) if (found := re.search(r"\[\[(?!.*\]\])", line))]
    assert opened
    for at, column in opened:
        assert "], [" not in lines[at][column:]
        assert [line.index("[") for line in lines[at + 1 : at + 3]] == [column + 1] * 2 and "]]" in lines[at + 2]


@given(st.lists(MATRICES | ENTRIES, min_size=1, max_size=4), st.sampled_from([" + ", " - (0.1)", " ≈ ", ""]), st.data())
def test_folding_fits_and_changes_only_spaces(terms, joint, data):
    text = joint.join(terms)
    width = data.draw(st.integers(max(map(len, text.split())), 90))
    lines = fold(text, width, prose=data.draw(st.booleans()))
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(line.strip() and len(line) <= width for line in lines)

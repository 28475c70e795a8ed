"""Single answers and sheets share their names for quantities."""

import pytest

import pgcalc
from pgcalc.marking.vocabulary import Vocabulary

GAE = pgcalc.solve("advantage", rewards=[1, 2], values=[0, 1], gamma=0.5, lambda_=1, normalize="sample")


@pytest.mark.parametrize("name", ["spin_rate", "Spin rate", "the rate of spin", "κ", "Wobble"])
def test_a_new_step_goes_by_its_own_id_label_and_symbol(name):
    read = Vocabulary((), [("spin_rate", each) for each in ("spin_rate", "Wobble", "κ")]).read(name)
    assert "spin_rate" in read.kinds and read.understood


@pytest.mark.parametrize(
    ("present", "meant"), [(["preferences"], "preferences"), (["preferences", "entropy"], "entropy")]
)
def test_a_letter_means_what_the_problem_has(present, meant):
    assert Vocabulary((), zip(present, present, strict=True)).read("H").kinds[0] == meant


@pytest.mark.parametrize(
    ("name", "step"), [("TD error 1", "delta_1"), ("gae0", "advantage_0"), ("A_1", "advantage_1"), ("std", None)]
)
def test_a_single_answer_takes_only_the_plainest_synonym(name, step):
    if step:
        assert GAE.marker().names.find(name).name == step
    else:
        with pytest.raises(pgcalc.InputError, match="not a step"):
            GAE.marker().names.find(name)

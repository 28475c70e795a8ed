"""Special cases that must agree, and output that must feed back."""

import json

import problems
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import close

import pgcalc


@st.composite
def with_critic(draw, longest=4, ended=None):
    policy = draw(problems.policies())
    episode = problems.text(draw(problems.episodes(policy, longest, ended)))
    return policy | draw(problems.critics) | draw(problems.rates) | draw(problems.conventions) | {"episode": episode}


def result(problem, **more):
    return pgcalc.solve("update", problem, **more).result


@given(with_critic())
def test_one_step_and_lambda_zero_are_actor_critic(problem):
    expected = result(problem, algorithm="actor-critic")
    assert close(result(problem, algorithm="a2c", n_step=1), expected)
    assert close(result(problem, algorithm="a2c", lambda_=0), expected)


@given(with_critic(ended=True))
def test_many_steps_and_lambda_one_are_reinforce_with_baseline(problem):
    expected = result(problem, algorithm="reinforce-baseline")
    assert close(result(problem, algorithm="a2c", n_step=4), expected)
    assert close(result(problem, algorithm="a2c", lambda_=1), expected)


@given(with_critic(longest=1, ended=False))
def test_a_one_step_episode_is_the_lone_transition(problem):
    state, action, reward, after = problem["episode"].split(",")
    lone = result(problem | {"episode": None}, state=state, action=action, reward=reward, next_state=after)
    assert close(lone, result(problem, algorithm="actor-critic"))


@given(problems.updates())
def test_two_piped_updates_are_two_episodes(question):
    problem = question[0] | {"updates": "sequential"}
    first, second = problem["episode"][0], problem["episode"][-1]
    carried = json.loads(json.dumps(pgcalc.solve("update", problem, episode=first).next))
    assert type(carried["theta"]) is type(problem["theta"])
    assert close(result(carried, episode=second), result(problem, episode=[first, second]))


@given(problems.updates().map(lambda question: question[0]) | problems.lone_updates())
def test_givens_fed_back_reproduce_the_output(problem):
    output = pgcalc.solve("update", problem).to_dict()
    assert pgcalc.solve("update", json.loads(json.dumps(output["givens"]))).to_dict() == output


def test_parameters_that_were_stated_outright_are_carried_on():
    step = {"action": "a1", "return": 1, "alpha": 0.5}
    by_theta = pgcalc.solve("update", step, policy="softmax", theta=[0, 0])
    for stated in ({"preferences": [0, 0]}, {"pi": [0.5, 0.5]}):
        assert close(
            pgcalc.solve("policy", pgcalc.solve("update", step | stated).next).result, by_theta.steps["pi_new"].value
        )
    assert pgcalc.solve("mu", pgcalc.solve("update", step, action=2, mu=1, sigma=1).next).result == {"mu": 1.5}


def test_the_next_problem_keeps_the_policy_and_its_layout():
    step = {"theta": "1,0", "action": "a1", "return": 1, "alpha": 0.1}
    shared = pgcalc.solve("update", step, x="1,2;0,1", state="s0")
    assert close(pgcalc.solve("policy", shared.next, state="s0").result, shared.steps["pi_new"].value)
    with pytest.raises(pgcalc.InputError, match="no features"):
        pgcalc.solve("policy", shared.next, state="s1")
    with pytest.raises(pgcalc.InputError, match="layouts"):
        pgcalc.solve("policy", pgcalc.solve("update", step, x="1,2", pi=0.3).next)


def test_a_mean_that_is_its_own_parameter_is_carried_into_the_next_episode():
    first = pgcalc.solve("update", mu=0, sigma=1, episode="s,1,1", alpha=0.1, gamma=1)
    assert pgcalc.solve("update", first.next, episode="s,2,1").result == {"mu_new": 0.29}

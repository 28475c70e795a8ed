"""The theorem, baselines and derivations."""

import oracle
import problems
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from oracle import close, flat, mp

import pgcalc
from pgcalc.methods.theory.derivations import DERIVATIONS

ROOMS = {"states": "A,B", "actions": "stay,move", "start": "A", "gamma": 0.9, "theta": {"A": [0.2, 0], "B": [0, 0.5]}}
MOVES = [("A", "stay", "A", 1, 1), ("A", "move", "B", 0, 0.8), ("A", "move", "A", -1, 0.2), ("B", "stay", "B", 2, 1)]


def transitions(moves):
    return [dict(zip(("state", "action", "next", "reward", "probability"), move, strict=True)) for move in moves]


def values(**givens):
    return {id: step.value for id, step in pgcalc.solve("theorem", **givens).steps.items()}


def test_the_corridor_at_even_odds_is_exact():
    steps = pgcalc.solve("theorem", env="corridor", theta="0,0").steps
    assert [steps[id].exact for id in ("v", "eta", "state_distribution", "grad_J", "grad_J_theorem")] == [
        ["-12", "-10", "-6"],
        ["6", "4", "2"],
        ["1/2", "1/3", "1/6"],
        ["2", "-2"],
        ["2", "-2"],
    ]


def test_the_corridors_best_policy():
    steps, p = pgcalc.solve("theorem", env="corridor").steps, sympy.Symbol("p")
    assert (steps["best_p"].exact, sympy.sympify(steps["J"].exact)) == ("2 - sqrt(2)", -6 - 4 * sympy.sqrt(2))
    assert sympy.simplify(sympy.sympify(steps["J_of_p"].exact) - 2 * (p - 2) / (p * (1 - p))) == 0
    assert values(env="corridor", theta="ln(2-sqrt(2)),ln(sqrt(2)-1)")["grad_J"] == [0, 0]


def test_a_discounted_mdp_with_chance_moves():
    found = values(**ROOMS, transitions=transitions([*MOVES, ("B", "move", "terminal", 5, 1)]))
    assert close(found["v"], [5.560739761727161, 5.857769631520209])
    assert close(found["eta"], [2.357825915292862, 1.1575308993898656])


@pytest.mark.parametrize(
    ("gamma", "last", "said"),
    [(1, ("A", 5, 1), "run for ever"), (0.9, ("terminal", 5, 0.9), "sum to 0.9"), (0.9, ("C", 5, 1), "not among")],
)
def test_a_faulty_mdp(gamma, last, said):
    with pytest.raises(pgcalc.InputError, match=said):
        values(**ROOMS | {"gamma": gamma}, transitions=transitions([*MOVES, ("B", "move", *last)]))


@st.composite
def mdps(draw):
    policy = draw(problems.policies(["rows", "shared", "bare", "table", "sigmoid"]))
    ends = st.sampled_from([*problems.STATES, "terminal"])
    moves = [
        (state, action, draw(ends), draw(st.integers(-3, 3)), chance)
        for state in problems.STATES
        for action in policy["actions"]
        for chance in (0.25, 0.75)
    ]
    return policy | {"gamma": draw(st.sampled_from([0, 0.5, 0.9]))}, moves


@given(mdps())
def test_the_theorem_holds_and_matches_finite_differences(mdp):
    problem, moves = mdp
    if isinstance(problem["theta"], dict):  # results follow the order of states
        problem["theta"] = dict(sorted(problem["theta"].items()))

    def performance(theta):
        system, rewards = mp.eye(3), mp.zeros(3, 1)
        for state, action, after, reward, chance in moves:
            weight, row = chance * mp.exp(oracle.log_pi(problem, theta, state, action)), problems.STATES.index(state)
            rewards[row] += weight * reward
            if after != "terminal":
                system[row, problems.STATES.index(after)] -= oracle.number(problem["gamma"]) * weight
        return mp.lu_solve(system, rewards)[1]

    found = values(**problem, states=problems.STATES, start="q", transitions=transitions(moves))
    expected = oracle.gradient(performance, oracle.starting(problem))
    assert close(found["J"], performance(oracle.starting(problem)))
    assert close(found["grad_J"], expected) and close(found["grad_J_theorem"], expected)
    assert set(flat(found["baseline_term"])) == {0}
    assert sum(flat(found["variance_best"])) <= min(sum(flat(found[f"variance_{b}"])) for b in ("none", "value")) + 1e-9


def test_what_a_baseline_does():
    helped = values(pi="0.4,0.6", q="10,2")
    assert [helped[id][0] for id in ("grad_J", "variance_none", "variance_value")] == [1.92, 11.0976, 0.6144]
    harmed = values(pi="0.9,0.1", q="10,2")
    assert [harmed[f"variance_{b}"][0] for b in ("none", "value", "best")] == [0.7056, 3.6864, 0]
    assert harmed["best_baseline"] == 2.8
    said = ["V is worse" in pgcalc.solve("theorem", pi=pi, q="10,2").render() for pi in ("0.4,0.6", "0.9,0.1")]
    assert said == [False, True]


def test_the_baselines_term_is_exactly_zero_for_any_policy():
    steps = pgcalc.solve("theorem", preferences="0.3,1,-2", q="1,2,3", baseline=50).steps
    assert steps["baseline_term"].exact == ["0", "0", "0"]


def same(a, b):
    first, second = flat(a), flat(b)
    pairs = zip(first, second * len(first) if len(second) == 1 else second, strict=True)
    return all(sympy.simplify(sympy.together(sympy.expand(x - y))) == 0 for x, y in pairs)


@pytest.mark.parametrize("topic", [topic for topic in DERIVATIONS if topic != "theorem"])  # see test_proof.py
def test_each_line_of_a_derivation_equals_the_one_before(topic):
    derivation = DERIVATIONS[topic]()
    before = derivation.left.evaluate({})
    for line in derivation.lines:
        value = line.term.evaluate({})
        assert same(before, value), line.move
        before = value if len(flat(value)) > 1 else before


@pytest.mark.parametrize(
    ("topic", "id", "givens"),
    [
        ("gaussian-mean", "grad_logpi", {"theta": "1,2", "sigma": 3, "action": 7}),
        ("gaussian-spread", "grad_logpi_sigma", {"theta": "1,2", "sigma": 3, "action": 7, "learn-sigma": True}),
        ("softmax", "grad_logpi", {"theta": "1,2;0,1;1,1", "action": "a1"}),
        ("sigmoid", "grad_logpi", {"theta": "1,2", "policy": "sigmoid", "action": "1"}),
    ],
)
def test_a_derivation_ends_in_the_calculators_formula(topic, id, givens):
    last = pgcalc.derive(topic).to_dict()["lines"][-1]["formula"]
    assert pgcalc.solve("grad-logpi", givens, x="1,-1").steps[id].formula.endswith(f" = {last}")

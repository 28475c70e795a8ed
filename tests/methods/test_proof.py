"""Every line of the theorem's proof, on its small MDP, with θ and γ as symbols."""

import pytest
import sympy
from oracle import flat

import pgcalc
from pgcalc.methods.theory.proof import OUTCOMES, theorem

PROOF = theorem()
LINES = {line.move: line for line in PROOF.lines}
THETA, (GAMMA, ALPHA) = sympy.symbols("theta1:4", real=True), sympy.symbols("gamma alpha", real=True)
CHANCES = [sympy.Rational(1, 3), sympy.Rational(3, 5), sympy.Rational(1, 4)]
AT = {**dict(zip(THETA, CHANCES, strict=True)), GAMMA: sympy.Rational(9, 10), ALPHA: sympy.Rational(1, 10)}


def bellman():
    """v and η from the linear equations, which the proof's own sums over episodes do not use."""
    moves, rewards = sympy.zeros(3), sympy.zeros(3, 1)
    for s, by_action in enumerate(OUTCOMES):
        for chance, outcomes in zip((THETA[s], 1 - THETA[s]), by_action, strict=True):
            for to, reward, probability in outcomes:
                rewards[s] += chance * probability * reward
                if to is not None:
                    moves[s, to] += GAMMA * chance * probability
    visits = (sympy.eye(3) - moves).inv()
    return visits * rewards, visits[0, :]


V, ETA = bellman()
SLOPES = V.jacobian(THETA)


def equal(term, expected):
    return all(sympy.cancel(a - b) == 0 for a, b in zip(flat(term.evaluate({})), expected, strict=True))


@pytest.mark.parametrize("move", [move for move in LINES if move != "REINFORCE"])
def test_both_sides_of_a_line_are_the_gradient(move):
    line = LINES[move]
    expected = SLOPES if line.left is None else SLOPES[0, :] * (ALPHA if move == "Unbiased" else 1)
    assert equal(line.left or PROOF.left, expected)
    assert equal(line.term, expected / sum(ETA) if line.relation == "∝" else expected)


def test_the_mdp_can_tell_the_lines_apart():
    assert all(SLOPES[0, :]) and ETA[2].has(GAMMA**2)
    assert sum(ETA).has(THETA[0]) and sum(ETA).subs(AT) > 1
    assert [line.move for line in PROOF.lines if line.relation == "∝"] == ["The theorem", "Log trick"]


def test_the_update_is_the_calculators():
    """The line shown is t = 1 of the episode that takes the first action and its first outcome each time."""
    steps = pgcalc.solve(
        "update", policy="direct", model="θ1*x1 + θ2*x2 + θ3*x3; 1 - θ1*x1 - θ2*x2 - θ3*x3", states="p,q,r",
        actions="l,m", theta=list(map(str, CHANCES)), episode="p,l,1, q,l,3, r,l,5, terminal", gamma=0.9, alpha=0.1,
        gamma_t="actor", updates="summed",
    ).working.steps  # fmt: skip
    assert [entry.subs(AT) for entry in LINES["REINFORCE"].term.evaluate({})] == list(steps["theta_step_1"].value)


def test_json_has_each_lines_own_left_side_and_relation(cli):
    lines = {line["label"]: line for line in cli("derive theorem --json").json["lines"]}
    assert [lines["The theorem"][key] for key in ("left", "relation")] == ["∇ J", "∝"]
    assert "∇ J ∝ Σₛ μ(s) Σₐ q(s,a) ∇ π(a|s)" in cli("derive theorem").out

"""Whatever givens are put together, the outcome is a working that can be shown, or a message."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

import pgcalc
from pgcalc.problem.givens import WORKING_COMMANDS

CHOICES = {
    "policy": ["gaussian", "softmax", "sigmoid", "direct"],
    "theta": ["1", "1,2", "1,0,-1", "1,0;0,2", "left=1,center=2", "a=1,2;b=0,1", "left=1,0;center=0,1", "ln(2),0"],
    "theta-rows": ["states", "actions"],
    "temperature": ["2"],
    "actions": ["a,b", "a,b,c", "a"],
    "sigma": ["0.5,2", "0.5", "sqrt(2)"],
    "variance": ["2"],
    "log-sigma": ["-1"],
    "theta-sigma": ["0,1", "0,1,0"],
    "state": ["left", "s"],
    "states": ["s,t", "left,center,right"],
    "x": ["2", "1,2", "1,0;0,1", "0,0"],
    "features": ["s=1,0;t=0,1", "s=[1,0;0,1],t=[0,1;1,1]"],
    "action": ["0.3,1", "0.3", "a", "a1", "1"],
    "z": ["1"],
    "u": ["0.5"],
    "seed": ["1"],
    "reward": ["0", "2"],
    "rewards": ["1,2"],
    "gamma": ["0", "0.9", "1"],
    "episode": ["left,0.1,1,center", "s,a,1,t,b,2", "s,0,1,s,1,2,t", ["s,a1,1", "s,u=0.2,1"], "left,z=1,1,left,z=0,1"],
    "baseline": ["mean", "leave-one-out", "1", "left=1,s=2"],
    "q": ["1,2", "a=1,b=2"],
    "n-step": ["1", "2"],
    "lambda": ["0.5"],
    "w": ["1", "1,2", "1,2,3"],
    "critic-features": ["1", "s=1,0;t=1,1"],
    "values": ["1,2", "1,2,3", "left=1,center=2", "s=1,t=2"],
    "next-state": ["center", "t", "terminal"],
    "next-x": ["0,1"],
    "algorithm": ["reinforce", "reinforce-baseline", "a2c"],
    "alpha": ["0.1", "0"],
    "alpha-w": ["0.1"],
    "t": ["2"],
    "gamma-t": ["actor", "both"],
    "updates": ["mean", "per-episode"],
    "mu": ["1", "1,2"],
    "preferences": ["0,1;1,0", "1", "1,2"],
    "pi": ["0.3", "0.5,0.5", "1,0"],
    "grad-logpi": ["1", "1,2", "1,0,0"],
    "return": ["3"],
    "value": ["1"],
    "next-value": ["2"],
    "delta": ["1"],
    "advantage": ["1"],
    "carry": ["0", "2"],
    "env": ["corridor"],
    "learn-sigma": [True],
    "terminal": [True],
    "loss": [True],
    "natural": [True],
    "model": ["θ1*tanh(θ2*x1)", "θ1*x1; θ2^2", "sigmoid(θ1); 1 - sigmoid(θ1)", "ln(θ1)/x2"],
    "critic-model": ["w1*relu(x1) + w2^2"],
    "credit": ["whole"],
    "normalize": ["population", "sample"],
    "reduce": ["sum"],
    "old-theta": ["0,1", "1,0;0,1", "0,0,0"],
    "old-pi": ["0.4", "0.2,0.8", "1,0"],
    "old-preferences": ["0,1", "0,0;1,1"],
    "gradient": ["1,-1", "1,0,2"],
    "fisher": ["1,0;0,2", "1,1;1,1"],
    "scores": ["1,2", "1,0;0,1"],
    "advantages": ["2", "1,-1"],
    "taken": ["a1,a2"],
    **{key: ["0,1", "1,0"] for key in ("dones", "truncated")},
    **{
        key: ["0.5"]
        for key in ("forever", "trace", "trace-w", "average-reward", "alpha-r", "clip", "damping", "max-kl")
    },
    **{key: ["0.5"] for key in ("entropy-coef", "value-coef", "kl-coef", "old-mu", "old-sigma")},
    **{key: ["0.5,0.2"] for key in ("next-values", "discounts", "returns", "ratios", "entropies")},
    **{f"{whose}probs": ["0.5,0.1"] for whose in ("", "old-", "ref-")},
    **{f"{whose}log-probs": ["-1,-2"] for whose in ("", "old-", "ref-")},
}
STARTS = [
    {},
    {"state": "left", "action": "0.3"},
    {"theta": "1,0;0,2", "x": "1,2", "actions": "a,b", "action": "a", "alpha": "0.1"},
    {"pi": "0.5,0.5", "action": "a1", "q": "1,2"},
    {"state": "left", "action": "0.3", "reward": "2", "next-state": "center", "w": "1,2,3", "gamma": "0.9"},
    {"theta": "1,2", "actions": "a,b", "episode": "s,a,1,t,b,2", "gamma": "0.9", "alpha": "0.1"},
    {"episode": "left,0.1,1,center", "values": "left=1,center=2", "algorithm": "a2c", "alpha-w": "0.1"},
    {"rewards": "1,2", "values": "1,2,3", "state": "left", "action": "0.3"},
    {"env": "corridor", "theta": "1,2"},
    {"probs": "0.5,0.2", "old-probs": "0.4,0.3", "advantages": "1,-2"},
    {"rewards": "1,2", "values": "1,2", "dones": "0,1", "gamma": "0.9", "scores": "1,0;0,1"},
    {"policy": "gaussian", "theta": "1,0;0,2", "x": "1,2", "sigma": "0.5", "action": "0.3,1", "return": "2"},
    {"model": "θ1*tanh(θ2*x1)", "theta": "1,2", "x": "1,2", "sigma": "0.5", "action": "0.3", "alpha": "0.1"},
]
extras = st.lists(st.sampled_from([(key, raw) for key, forms in CHOICES.items() for raw in forms]), max_size=4)


@settings(max_examples=10 * settings().max_examples)
@given(st.sampled_from([*WORKING_COMMANDS, *["update"] * 6]), st.sampled_from(STARTS), extras, st.booleans())
def test_no_combination_ends_in_a_traceback(command, start, extra, marked):
    try:
        solution = pgcalc.solve(command, start, **dict(extra))
    except pgcalc.InputError as error:
        assert len(str(error)) > 20
        return
    output = json.loads(solution.render("json"))
    assert output["result"] and solution.render() and solution.render("latex")
    assert pgcalc.solve(command, output["givens"]).result == output["result"]
    first, value = next(iter(output["result"].items()))
    if marked and "null" not in json.dumps(value) and not isinstance(value, str):
        assert (
            solution.check(
                {first: json.dumps(value).replace("]", "+77]", 1) if isinstance(value, list) else value + 77}
            ).passed
            is False
        )

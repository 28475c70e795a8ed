"""One of every kind of output, and the validator for its JSON."""

import json
from random import Random

import jsonschema
from bench import inputs
from manual import ROOT

import pgcalc
from pgcalc.methods.theory.derivations import DERIVATIONS

AWKWARD = ["R&D", "cut_10%", "[i]a*b*", "$#~^<x>|"]
SOLVED = [
    pgcalc.solve(None, pgcalc.load(path)) for path in sorted((ROOT / "examples").rglob("*.toml")) if path.stem != "quiz"
]
NAMED = pgcalc.solve(
    "update", theta="1,2;0,1;2,2;1,0", x="1,1/3", actions=AWKWARD, action="R&D", title="50% of R&D_1 {é}"
)
LARGE = [
    pgcalc.solve(None, problem)
    for problem in (
        inputs.softmax_step(Random(1), 30),
        inputs.episode(Random(1), 40) | {"updates": "summed"},
        inputs.mdp(Random(1), 8),
        {"find": "policy", "preferences": list(range(40)), "action": "a2"},
    )
]
OTHERS = [
    *map(pgcalc.derive, DERIVATIONS),
    pgcalc.formulas(),
    pgcalc.solve("theorem", env="corridor"),
    pgcalc.solve("sample", actions=AWKWARD, pi=[0.25] * 4, u=0.3),
    pgcalc.solve("update", state="left", action=-0.3, alpha=0.01, return_=1).check({"factor": 1, "θ′": "-0.49 0 0.5"}),
    pgcalc.train("corridor", alpha="2^-12", episodes=20, runs=2, seed=1),
]
EVERYTHING = [*SOLVED, NAMED, *LARGE, *OTHERS]
VALIDATOR = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "output.schema.json").read_text()))

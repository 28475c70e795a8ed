"""The calculator run on symbols, so that training's arithmetic comes from the same formulas as the working."""

from itertools import accumulate
from typing import Any

import sympy

from pgcalc.methods.update import Update
from pgcalc.methods.work import Work
from pgcalc.problem.problem import Problem
from pgcalc.training.source import Lines, assignments, code
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.scalars import ZERO, Scalar, add

# exp overflows a float a little above this, long after the probabilities have reached 0 and 1.
_LARGEST_EXPONENT = 700.0


class Trace(Work):
    """One transition's update in one state. The return stands for any target, and γ¹ for γᵗ."""

    def __init__(self, problem: Problem, state: str, action: Any) -> None:
        stand_ins = {"alpha": "step_size", "return": "target", "gamma": "weight"}
        symbols = {key: sympy.Symbol(name) for key, name in stand_ins.items()}
        super().__init__("update", problem | symbols | {"state": state, "action": action, "t": 1})
        self.prelude: Lines = []
        self.update = Update(self)
        self.before = dict(self.update.current)
        self.update.run()

    def keep(self, kind: str, value: Value) -> Value:
        """Preferences are shifted or capped, which leaves π as it is and keeps exp from overflowing."""
        if kind != "preferences":
            return value
        if type(value) is not tuple:
            self.prelude = [f"h = max({-_LARGEST_EXPONENT}, min({_LARGEST_EXPONENT}, {code(value)}))"]
            return sympy.Symbol("h")
        if len(value) == 2:
            self.prelude = [f"h = {code(value[1] - value[0])}", f"if h > {_LARGEST_EXPONENT}: h = {_LARGEST_EXPONENT}"]
            return ZERO, sympy.Symbol("h")
        names = [f"h{place}" for place in range(len(value))]
        self.prelude = [*assignments(dict(zip(names, value, strict=True))), f"top = max({', '.join(names)})"]
        self.prelude += [f"{name} -= top" for name in names]
        return tuple(map(sympy.Symbol, names))

    def value(self, id: str) -> Value:
        return self.working.steps[id].value

    def running_totals(self) -> list[Scalar]:
        return list(accumulate(self.value("pi")[:-1], add))

    def learning(self) -> Lines:
        """Lines that change the parameters."""
        changed: dict[str, Scalar] = {}
        for learner in self.update.learners:
            assert learner.value and learner.parameter.start
            pairs = zip(arrays.entries(learner.parameter.start.value), arrays.entries(learner.value.value), strict=True)
            changed |= {old.name: new for old, new in pairs if new != old}
        return self.prelude + assignments(changed) or ["pass"]

"""The calculator run on symbols, so that training's arithmetic comes from the same formulas as the working."""

from dataclasses import replace

import sympy

from pgcalc.methods.batch import Episode, State
from pgcalc.methods.learning import Learner
from pgcalc.methods.recorder import Labels, Line, Recorder
from pgcalc.methods.update import Update
from pgcalc.training.source import Lines, assignments, code
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.scalars import ZERO, Scalar
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity

# exp overflows a float a little above this, long after the probabilities have reached 0 and 1.
_LARGEST_EXPONENT = 700.0


def symbol(name: str) -> Quantity:
    return Quantity(name, name, sympy.Symbol(name))


def _symbols_for(learner: Learner, stem: str) -> Quantity:
    start = learner.parameter.start
    assert start is not None
    names = sympy.symbols(f"{stem}_:{len(arrays.entries(start.value))}")
    return Quantity(stem, start.symbol, arrays.shaped_like(start.value, names))


def in_symbols(learner: Learner, rate: str = "") -> Learner:
    """With a symbol for each entry of its parameter and of its trace, and `weight` for γᵗ."""
    parameter = learner.parameter
    return learner._replace(
        parameter=parameter._replace(start=_symbols_for(learner, parameter.name)),
        rate=symbol(rate) if rate else learner.rate,
        gamma=learner.gamma and symbol("weight"),
        first_trace=_symbols_for(learner, f"{parameter.name}_trace") if learner.decay else None,
    )


class Trace(Recorder):
    """One transition's update in one state. A last reward stands for any target, and γ¹ for γᵗ."""

    def __init__(self, plan: Update, state: State, action: Scalar) -> None:
        super().__init__()
        self.prelude: Lines = []
        target = (symbol("target"),)
        last_step = Episode(
            (state, State(None)), target, target, True, True, (Quantity("a", "a", action),), first_time=1
        )
        self.traces = [learner.first_trace for learner in plan.learners if learner.first_trace]
        self.results = replace(plan, batch=(last_step,), new_policy_in=()).work(self)

    def keep(self, value: Value) -> Value:
        return value

    def step(self, line: Line, labels: Labels = None, state: str | None = None) -> Step:
        if line.kind == "pi":
            for exponents in {used for used in line.term.quantities() if isinstance(used, Step)}:
                exponents.value = self._kept_finite(exponents.value)
        return super().step(line, labels, state)

    def _kept_finite(self, value: Value) -> Value:
        """Preferences are shifted or capped, which leaves π as it is and keeps exp from overflowing."""
        if type(value) is not tuple:
            self.prelude = [f"h = max({-_LARGEST_EXPONENT}, min({_LARGEST_EXPONENT}, {code(value)}))"]
            return sympy.Symbol("h")
        if len(value) == 2:
            self.prelude = [f"h = {code(value[1] - value[0])}", f"if h > {_LARGEST_EXPONENT}: h = {_LARGEST_EXPONENT}"]
            return ZERO, sympy.Symbol("h")
        names = [f"h{place}" for place in range(len(value))]
        self.prelude = [*assignments(dict(zip(names, value, strict=True))), f"top = max([{', '.join(names)}])"]
        self.prelude += [f"{name} -= top" for name in names]
        return tuple(map(sympy.Symbol, names))

    def learning(self) -> Lines:
        """Lines that change the parameters."""
        changes = [(step.before, step.value) for step in self.results if step.before is not None]
        changes += [(trace.value, self.steps[trace.id].value) for trace in self.traces]
        changed: dict[str, Scalar] = {}
        for before, after in changes:
            pairs = zip(arrays.entries(before), arrays.entries(after), strict=True)
            changed |= {old.name: new for old, new in pairs if new != old}
        return self.prelude + assignments(changed) or ["pass"]

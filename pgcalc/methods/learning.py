"""The update rule for one parameter, and when its changes are applied."""

from typing import NamedTuple

import sympy

from pgcalc.methods.batch import Episode
from pgcalc.methods.heads import Current, Parameter
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working.notation import subscript
from pgcalc.working.steps import Step
from pgcalc.working.terms import Named, Power, Product, Quantity, Series, Term, as_term


def scaled(*factors: Term | None) -> Term:
    return Product(*(factor for factor in factors if factor is not None))


def gamma_t(gamma: Term | None, episode: Episode, t: int) -> Term | None:
    time = episode.first_time + t
    return Power(gamma, time) if gamma and (time or not episode.lone) else None


def traced(decay: Term, earlier: Term | None, gradient: Term) -> Term:
    return gradient if earlier is None else decay * earlier + gradient


class Learner(NamedTuple):
    """How one parameter learns: it changes by α γᵗ times a direction."""

    parameter: Parameter
    rate: Quantity
    gamma: Quantity | None = None  # None leaves out γᵗ
    decay: Term | None = None  # γλ, where an eligibility trace stands in for the gradient
    first_trace: Quantity | None = None  # what the trace is before an episode; None is 0


class Learning:
    """A learner under way: the changes that are due, and its parameter's value once they are applied."""

    def __init__(self, work: Recorder, learner: Learner, current: Current) -> None:
        self.work, self.learner, self.current = work, learner, current
        self.name, self.symbol, self.start, self.labels = learner.parameter
        self.value = self.start
        self.due: list[Step] = []
        self.change: Step | None = None
        self.trace: Quantity | None = None
        whole = self.symbol if " " not in self.symbol else f"({self.symbol})"
        self.change_symbol, self.new_symbol = f"Δ{whole}", f"{whole[0]}′{whole[1:]}" if "_" in whole else f"{whole}′"

    def _change_at(self, time: str) -> str:
        return f"({self.change_symbol}){time}" if time and "_" in self.change_symbol else self.change_symbol + time

    def add_change(self, term: Term, label: str = "") -> Step:
        line = Line(
            f"{self.name}_step", label or f"Change in {self.symbol}", self._change_at(subscript(self.work.place.t))
        )
        self.change = self.work.step(line.of(term), self.labels)
        self.due.append(self.change)
        return self.change

    def add(self, episode: Episode, t: int, *direction: Term | None) -> None:
        """The last factor of the direction is the gradient, and None where that is 1."""
        learner, discount = self.learner, gamma_t(self.learner.gamma, episode, t)
        if learner.decay:
            *weights, gradient = direction
            symbol, earlier = f"z_{self.symbol[-1]}", self.trace if t else learner.first_trace
            term = traced(learner.decay, earlier and Named(symbol, earlier), scaled(discount, gradient or as_term(1)))
            self.trace = self.work.step(
                Line(f"{self.name}_trace", f"Trace of {self.symbol}", symbol.replace("z", "z′"), term), self.labels
            )
            discount, direction = None, (*weights, self.trace)
        self.add_change(scaled(learner.rate, discount, *direction))

    def add_total(self, episodes: int | None) -> None:
        """Replace the changes that are due by their sum, or its mean over some episodes."""
        total = Series("Σ", self.due, Named(self._change_at("ₜ"), self.due[0]))
        self.due = []
        if episodes:
            self.add_change(total / Quantity("episode", "N", sympy.Integer(episodes)), "Mean change")
        else:
            self.add_change(total, "Total change")

    def apply(self) -> Step | None:
        (change,), self.due = self.due, []
        if self.value is None:
            return None
        self.value = step = self._new(Named(self.symbol, self.value) + change, self.value)
        self.current[self.name] = Named(self.symbol, step)
        return step

    def final(self) -> Step | None:
        """The last value under its plain id, however many steps led to it."""
        if not isinstance(self.value, Step) or self.start is None:
            return None
        return self.value if self.value.id == self.value.kind else self._new(self.value, self.start)

    def _new(self, term: Term, old: Quantity) -> Step:
        step = self.work.step(Line(f"{self.name}_new", f"New {self.symbol}", self.new_symbol, term), self.labels)
        step.before = old.value
        return step

"""The update rule, and when its changes are applied."""

import sympy

from pgcalc.errors import MissingGiven
from pgcalc.methods.critic import Critic
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.trajectories import Trajectory
from pgcalc.methods.work import Work
from pgcalc.working.notation import subscript
from pgcalc.working.steps import Step
from pgcalc.working.terms import Named, Power, Product, Quantity, Series, Term


def scaled(*factors: Term | None) -> Term:
    return Product(*(factor for factor in factors if factor is not None))


def actor_change(alpha: Term, discount: Term | None, signal: Term, score: Term) -> Term:
    return scaled(alpha, discount, signal, score)


def critic_change(
    alpha: Term, discount: Term | None, signal: Term, critic: Critic, trajectory: Trajectory, t: int
) -> Term:
    return scaled(alpha, discount, signal, critic.gradient(trajectory, t))


def actor_update(old: Term, change: Term) -> Term:
    return old + change


def critic_update(old: Term, change: Term) -> Term:
    return old + change


class Learner:
    """One parameter through an update: the changes that are due, and its value once they are applied."""

    def __init__(self, work: Work, parameter: Parameter, discounted: bool, is_critic: bool = False) -> None:
        self.work, self.parameter, self.discounted, self.is_critic = work, parameter, discounted, is_critic
        self.value: Quantity | None = parameter.start
        self.due: list[Step] = []
        self.change: Step | None = None
        name = parameter.symbol if " " not in parameter.symbol else f"({parameter.symbol})"
        self.change_symbol, self.new_symbol = f"Δ{name}", f"{name[0]}′{name[1:]}" if "_" in name else f"{name}′"

    def discount(self, trajectory: Trajectory, t: int) -> Term | None:
        """γᵗ, if the rule in force puts it on this parameter."""
        time = (self.work.take("t") or 0) if trajectory.lone else t
        return Power(self.work.given("gamma"), time) if self.discounted and (time or not trajectory.lone) else None

    def _change_at(self, time: str) -> str:
        return f"({self.change_symbol}){time}" if time and "_" in self.change_symbol else self.change_symbol + time

    def add(self, term: Term) -> Step:
        kind, label = f"{self.parameter.stem}_step", f"Change in {self.parameter.symbol}"
        symbol = self._change_at(subscript(self.work.place.t))
        self.change = self.work.step(kind, label, symbol, term, labels=self.parameter.labels)
        self.due.append(self.change)
        return self.change

    def add_critic_change(self, critic: Critic, trajectory: Trajectory, t: int, signal: Term) -> None:
        self.work.take(self.parameter.start.id if self.parameter.start else "")
        self.add(
            self.work.use(critic_change)(
                self.work.given("alpha-w"), self.discount(trajectory, t), signal, critic, trajectory, t
            )
        )

    def add_total(self, episodes: int) -> None:
        """Replace the changes that are due by their sum, or its mean over some episodes."""
        total = Series("Σ", self.due, Named(self._change_at("ₜ"), self.due[0]))
        self.due = []
        if episodes:
            self.add(total / Quantity("episode", "N", sympy.Integer(episodes))).label = "Mean change"
        else:
            self.add(total).label = "Total change"

    def apply(self, current: Current) -> Step | None:
        (change,), self.due = self.due, []
        if self.value is None:
            return None
        rule = self.work.use(critic_update if self.is_critic else actor_update)
        step = self._new(rule(Named(self.parameter.symbol, self.value), change), self.value)
        self.value = step
        current[self.parameter.key] = Named(self.parameter.symbol, step)
        return step

    def hand_on(self) -> None:
        self.work.learned[self.parameter.key] = self.value and self.parameter.as_given(self.value.value)

    def final(self) -> Step | None:
        """The last value under its plain id, however many steps led to it."""
        if not isinstance(self.value, Step) or self.parameter.start is None:
            return None
        if self.value.id == self.value.kind:
            return self.value
        return self._new(self.value, self.parameter.start)

    def _new(self, term: Term, old: Quantity) -> Step:
        label = f"New {self.parameter.symbol}"
        step = self.work.step(f"{self.parameter.stem}_new", label, self.new_symbol, term, labels=self.parameter.labels)
        step.before = old.value
        return step


def critic_learner(work: Work, critic: Critic, discounted: bool) -> Learner | None:
    if "alpha-w" not in work:
        return None
    if critic.parameter is None:
        raise MissingGiven("alpha-w: there is no critic to update. Give --w, --values or --value.")
    return Learner(work, critic.parameter, discounted, is_critic=True)

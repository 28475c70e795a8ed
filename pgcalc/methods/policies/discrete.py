"""What policies over a finite set of actions have in common."""

from abc import abstractmethod
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

import sympy

from pgcalc.errors import InputError, about, did_you_mean, listed, quoted
from pgcalc.methods.parameters import Current
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.states import State
from pgcalc.methods.work import Work, holds_symbol
from pgcalc.problem.numbers import Table
from pgcalc.problem.text import Names, read_name
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import Ink, Notation
from pgcalc.working.precision import decimal, settle, sign
from pgcalc.working.scalars import ONE, Scalar, add, div, sub
from pgcalc.working.steps import Step
from pgcalc.working.terms import Changed, Quantity, Term
from pgcalc.working.vector_terms import Entry

_BY_ACTION = ("pi", "preferences", "q")
# Probabilities printed to three places may miss 1 by this much.
_ROUNDING_GAP = Decimal("0.002")


class Chances(NamedTuple):
    state: State
    pi: Quantity


class Pick(Term):
    """The index of the first action whose running total of π is above u."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        chances, draw = (part.evaluate(changed) for part in self.parts)
        # The last action that can happen takes whatever rounded probabilities leave over.
        last = max((index for index, chance in enumerate(chances) if sign(chance)), default=0)
        totals = enumerate(accumulate(chances[:last], add))
        return sympy.Integer(next((index for index, total in totals if sign(settle(sub(total, draw))) == 1), last))

    def write(self, n: Notation) -> Ink:
        return n.symbol("a")


def named_actions(work: Work) -> Names | None:
    tables = [value for key in _BY_ACTION if isinstance(value := work.problem.get(key), Table)]
    return work.take("actions") or (tables[0].names if tables else None)


def action_names(work: Work, count: int, counted: str) -> Names:
    names = named_actions(work) or Names(f"a{number}" for number in range(1, count + 1))
    if len(names) != count:
        raise InputError(
            f"actions names {len(names)} ({listed(names)}), but {counted} is for {count}. They must match."
        )
    return names


def by_action(work: Work, key: str, actions: Names | None = None) -> Value:
    """A given with one number for each action, as a vector in the actions' order."""
    given, actions = work.problem[key], actions or named_actions(work)
    if isinstance(given, Table) and actions:
        with about(key):
            for name in given.names:
                actions.place(name, "the actions")
        given = given.ordered(actions).values
    if actions and len(given) != len(actions):
        raise InputError(f"{key} has {len(given)} entries, but there are {len(actions)} actions: {listed(actions)}.")
    return given


def check_probabilities(work: Work, pi: Value) -> None:
    n, gap = Notation(), abs(decimal(sub(arrays.total(pi), ONE)))
    if any(not 0 <= decimal(chance) <= 1 for chance in pi):
        raise InputError(f"pi: {n(pi)} is not a list of probabilities. Each must be from 0 to 1.")
    if gap > _ROUNDING_GAP:
        raise InputError(
            f"pi: {n(pi)} sums to {n(arrays.total(pi))}, not 1. Give one for each action; fractions such as 1/3 work."
        )
    if gap > Decimal("1e-12"):
        work.note(lambda n: f"pi sums to {n(arrays.total(pi))}, not quite 1. It is used as stated.")


class Discrete(Policy[Chances]):
    draw_key = "u"
    actions: Names

    @abstractmethod
    def preferences(self, state: State, theta: Term) -> Term: ...

    @abstractmethod
    def probabilities(self, preferences: Term) -> Term:
        """Adding one number to a whole vector of preferences must not change them; theorem and train rely on it."""

    @abstractmethod
    def score(self, chances: Chances, taken: int) -> Term: ...

    def stated_pi(self) -> Value:
        return by_action(self.work, "pi", self.actions)

    def stated_preferences(self) -> Value:
        return by_action(self.work, "preferences", self.actions)

    def distribution(self, state: State, current: Current) -> Chances:
        work = self.work

        def preferences() -> Quantity:
            term = self.preferences(state, self.theta(current))
            return work.step("preferences", "Preferences", "h", term, labels=self.actions, state=state.name)

        def probabilities() -> Quantity:
            if "preferences" in work and ("theta" in work or "theta" not in current):
                h = work.stated("preferences", "preferences", "Preferences", preferences, self.stated_preferences())
            else:
                h = preferences()
            return work.step("pi", "Probabilities", "π", self.probabilities(h), state=state.name)

        stated = self.stated_pi() if "pi" in work else None
        if stated:
            check_probabilities(work, stated)
        pi = work.stated("pi", "pi", "Probabilities", probabilities, stated)
        assert isinstance(pi, Step)
        pi.labels = self.actions
        return Chances(state, pi)

    def read_action(self, text: str) -> Quantity:
        key = "action" if "action" in self.work else "episode"
        with about(key):
            name = read_name(text)
        if name not in self.actions:
            index = " A bare index could count from 0 or from 1, so use the name." * name.isdigit()
            naming = " Name your own with --actions." * (named_actions(self.work) is None and not index)
            offer = index or did_you_mean(name, self.actions) + naming
            raise InputError(f"{key}: {quoted(name)} is not among the actions: {listed(self.actions)}.{offer}")
        return Quantity(key, "a", sympy.Integer(self.actions.place(name, "the actions")))

    def drawn_action(self, distribution: Chances, draw: Quantity) -> Step:
        step = self.work.step("action", "Action", "a", Pick(distribution.pi, draw), labels=self.actions)
        step.choice = self.actions[int(step.value)]
        totals = tuple(accumulate(distribution.pi.value[:-1], add)) or (ONE,)
        step.note = lambda n: (
            f"The running totals of π cut [0, 1) at {n(totals)}, so u = {n(draw.value)} picks {step.choice}."
        )
        return step

    def action_shown(self, action: Quantity) -> str:
        return self.actions[int(action.value)]

    def probability(self, distribution: Chances, action: Quantity) -> Term:
        if sign(distribution.pi.value[int(action.value)]) == 0 and distribution.pi.value[int(action.value)].is_Rational:
            advice = "Carry more places." if "carry" in self.work else "Check pi and the action."
            raise InputError(f"action: {self.action_shown(action)} has probability 0, so ln π is undefined. {advice}")
        return Entry("π(a|s)", distribution.pi, int(action.value))

    def show(self, distribution: Chances, action: Quantity | None) -> Step:
        assert isinstance(distribution.pi, Step)
        return distribution.pi

    def scores(self, distribution: Chances, action: Quantity) -> dict[str, Quantity]:
        chance = self.probability(distribution, action).evaluate({})
        name = self.action_shown(action)
        term = self.score(distribution, int(action.value))
        labels = self.parameters[0].labels
        return {
            "theta": self.work.step(
                "grad_logpi", "Score", "∇ ln π", term, lambda n: rarity_note(n, name, chance), labels
            )
        }

    def afterwards(self, state: State, before: Chances | None, new: Current, change: Term) -> Step | None:
        if holds_symbol(change.evaluate({})):
            return None
        h = self.work.step(
            "preferences_new", "New h", "h′", self.preferences(state, self.theta(new)), labels=self.actions
        )
        return self.new_probabilities(state, before, self.probabilities(h))

    def new_probabilities(self, state: State, before: Chances | None, term: Term) -> Step:
        step = self.work.step("pi_new", "New policy", "π′", term, labels=self.actions, state=state.name)
        # A stated π need not be the one that θ gives, and then there is nothing to compare with.
        if before and not ("theta" in self.work and self.work.any_of("pi", "preferences")):
            step.note = lambda n: _shift_note(n, self.actions, before.pi.value, step.value)
        return step


def rarity_note(n: Notation, name: str, chance: Scalar) -> str:
    amplified = n.equation("1/π", div(ONE, chance)) if sign(chance) else "1/π"
    if decimal(chance) < Decimal("0.25"):
        return f"Action {name} is rare, so ∇ ln π = ∇π/π amplifies its gradient by {amplified}."
    return f"A good outcome makes action {name} more likely."


def _shift_note(n: Notation, actions: Names, old: Value, new: Value) -> str:
    risen = [name for name, a, b in zip(actions, old, new, strict=True) if decimal(b) - decimal(a) > Decimal("1e-30")]
    return f"{listed(risen)} {'is' if len(risen) == 1 else 'are'} now more likely." if risen else ""

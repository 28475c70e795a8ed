"""The sigmoid policy over two actions: π(first) = 1/(1 + e^(-θᵀx))."""

from pgcalc.errors import InputError
from pgcalc.methods.parameters import Parameter
from pgcalc.methods.policies.discrete import Chances, Discrete, named_actions
from pgcalc.methods.states import State
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value
from pgcalc.working.scalars import ONE, ZERO, sub
from pgcalc.working.terms import Exp, Quantity, Term
from pgcalc.working.vector_terms import Dot, Entry, Stack


def sigmoid(h: Term) -> Term:
    return Stack(1 / (1 + Exp(-h)), 1 / (1 + Exp(h)))


def sigmoid_score(first_taken: Term, first_chance: Term, x: Term) -> Term:
    """`first_taken` is 1 if the first action was taken, and otherwise 0."""
    return (first_taken - first_chance) * x


class Sigmoid(Discrete):
    name = "sigmoid"

    def read_parameters(self) -> list[Parameter]:
        self.actions = named_actions(self.work) or self.work.take("actions", Names(("1", "0")))
        if len(self.actions) != 2:
            raise InputError(
                f"actions: a sigmoid policy has two, not {len(self.actions)}. For more, use --policy softmax."
            )
        if list(self.actions) == ["0", "1"]:
            self.work.note(
                "The sigmoid gives the first action's probability, here π(0). If it is π(1), give --actions 1,0."
            )
        return [self.vector_theta(lane_default=False)]

    def _features(self, state: State, in_score: bool = False) -> Quantity:
        theta = self.parameters[0]
        one_weight = theta.start is None or (len(theta.start.value) == 1 and not theta.keyed)
        if one_weight and not self.states.explicit and (theta.start or self.states.example() is None):
            theta.labels = None
            self.work.note("With no features given, x is 1.")
            return Quantity("x", "x", (ONE,))
        return self.matching_features(state, theta, in_score)

    def stated_pi(self) -> Value:
        pi = self.work.problem["pi"]
        if type(pi) is not tuple or len(pi) > 1:
            return super().stated_pi()
        if "action" in self.work and int(self.read_action(self.work.problem["action"]).value):
            raise InputError(
                f"pi: one number could be π({self.actions[0]}) or the taken action's. Give both probabilities."
            )
        return pi[0], sub(ONE, pi[0])

    def stated_preferences(self) -> Value:
        stated = self.work.problem["preferences"]
        if type(stated) is not tuple or len(stated) != 1:
            raise InputError("preferences: a sigmoid policy has one, θᵀx. For one per action, use --policy softmax.")
        return stated[0]

    def preferences(self, state: State, theta: Term) -> Term:
        return Dot(theta, self._features(state))

    def probabilities(self, preferences: Term) -> Term:
        return sigmoid(preferences)

    def score(self, chances: Chances, taken: int) -> Term:
        first_taken = Quantity("action", "1ₐ", ZERO if taken else ONE)
        x = self._features(chances.state, in_score=True)
        return self.work.use(sigmoid_score)(first_taken, Entry("π₁", chances.pi, 0), x)

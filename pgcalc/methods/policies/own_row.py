"""A softmax of which the question gives only the taken action's row of θ, and that action's probability."""

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.policies.discrete import Chances
from pgcalc.methods.states import State
from pgcalc.methods.trajectories import ActionGiven
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Quantity, Term


def own_score(pi: Term, x: Term) -> Term:
    return (1 - pi) * x


class OwnRow(Policy[Chances]):
    name = "softmax"
    draw_key = "u"

    def read_parameters(self) -> list[Parameter]:
        return [self.vector_theta(lane_default=True)]

    def distribution(self, state: State, current: Current) -> Chances:
        (chance,) = self.work.take("pi")
        if not 0 < decimal(chance) <= 1:
            raise InputError(
                f"pi: {Notation()(chance)} is not a probability above 0 and at most 1. "
                "If it is a Gaussian density, add --policy gaussian."
            )
        return Chances(state, self.work.step("pi", "Probability", "π", Quantity("pi", "π", chance)))

    def act(self, distribution: Chances, given: ActionGiven) -> Quantity:
        self.work.take("actions")
        drawn = self.work.any_of("z", "u", "seed") and "action" not in self.work
        return super().act(distribution, given) if drawn else self.read_action(self.work.take("action") or "")

    def read_action(self, text: str) -> Quantity:
        return Quantity("action", "a", ZERO)  # any label will do: θ is already this action's row

    def drawn_action(self, distribution: Chances, draw: Quantity) -> Step:
        raise MissingGiven("pi: drawing an action needs the probability of each one.")

    def probability(self, distribution: Chances, action: Quantity) -> Term:
        return distribution.pi

    def show(self, distribution: Chances, action: Quantity | None) -> Step:
        assert isinstance(distribution.pi, Step)
        return distribution.pi

    def scores(self, distribution: Chances, action: Quantity) -> dict[str, Quantity]:
        work, theta = self.work, self.parameters[0]
        term = work.use(own_score)(distribution.pi, self.matching_features(distribution.state, theta, in_score=True))
        step = work.step("grad_logpi", "Score", "∇ ln π", term, labels=theta.labels)
        step.note = "With pi as one number, θ is the taken action's own row of a softmax."
        if self.states.lane:
            work.note(self._gaussian_answer)
        return {"theta": step}

    def _gaussian_answer(self, n: Notation) -> str:
        try:
            result = self.work.rework({"pi": None, "actions": None, "policy": "gaussian"}).results[0]
        except InputError:
            return ""
        return (
            "The course's lane-keeping policy is Gaussian, and needs no pi. With its σ = 0.2 the answer is "
            f"{n.equation(result.symbol, result.value)}; leave out --pi for that working."
        )

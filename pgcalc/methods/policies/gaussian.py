"""The Gaussian policy: a ~ N(μ, σ²) with μ = θᵀx, and a spread that is fixed or learned."""

from typing import NamedTuple, TypeVar

import sympy

from pgcalc.errors import InputError, MissingGiven, about
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.policies.base import Policy
from pgcalc.methods.states import LANE_SIGMA, State
from pgcalc.methods.work import holds_symbol
from pgcalc.problem.numbers import read_number
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal, sign
from pgcalc.working.scalars import Scalar, is_symbolic, sub
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Named, Quantity, Sqrt, Term
from pgcalc.working.vector_terms import Dot, Stack

SPREAD_KEYS = ("sigma", "variance", "log-sigma", "theta-sigma")
Action = TypeVar("Action", bound=Quantity)


class Normal(NamedTuple):
    state: State
    mean: Quantity
    sigma: Term
    variance: Term


def sigma_from_variance(variance: Term) -> Term:
    return Sqrt(variance)


def sampled(normal: Normal, z: Term) -> Term:
    return normal.mean + normal.sigma * z


def deviation(action: Term, mean: Term) -> Term:
    return action - mean


def density(normal: Normal, deviation: Term) -> Term:
    return Exp(-(deviation**2 / (2 * normal.variance))) / (normal.sigma * Sqrt(Constant(2 * sympy.pi)))


def factor(normal: Normal, deviation: Term) -> Term:
    return deviation / normal.variance


def score(factor: Term, x: Term | None, normal: Normal, deviation: Term, theta: Term | None) -> Term:
    """With no x, μ is itself the parameter. The last three are there for the slips that use them."""
    return factor if x is None else factor * x


def sigma_score(normal: Normal, deviation: Term) -> Term:
    return deviation**2 / normal.sigma**3 - 1 / normal.sigma


def log_sigma_score(normal: Normal, deviation: Term) -> Term:
    return deviation**2 / normal.variance - 1


class Gaussian(Policy[Normal]):
    name = "Gaussian"
    draw_key = "z"

    def read_parameters(self) -> list[Parameter]:
        work = self.work
        if "mu" in work and "theta" not in work and self.states.example() is None:
            mean = Parameter("mu", "μ", work.given("mu"))
        else:
            mean = self.vector_theta(lane_default=True)
        self.spread_key = next(iter(work.any_of(*SPREAD_KEYS)), "sigma")
        if "learn-sigma" in work and self.spread_key == "variance":
            raise InputError("learn-sigma learns sigma or log-sigma, not the variance. Give --sigma or --log-sigma.")
        if "learn-sigma" not in work and self.spread_key != "theta-sigma":
            return [mean]
        start = self._given_spread()
        labels = self.states.one_hot_names if self.spread_key == "theta-sigma" else None
        return [mean, Parameter(self.spread_key, start.symbol, start, labels)]

    def _given_spread(self) -> Quantity:
        if self.spread_key not in self.work and not self.states.lane:
            raise MissingGiven(
                "sigma is missing. Give --sigma, --variance or --log-sigma; only lane keeping has a default."
            )
        return self.work.given(self.spread_key, LANE_SIGMA)

    def mean(self, state: State, current: Current, kind: str = "mu", label: str = "Mean") -> Quantity:
        if "mu" in current:
            return self.work.step(kind, label, "μ", current["mu"])

        def compute() -> Quantity:
            x = self.matching_features(state, self.parameters[0])
            return self.work.step(kind, label, "μ", Dot(self.theta(current), x), state=state.name)

        return self.work.stated("mu", kind, label, compute)

    def distribution(self, state: State, current: Current) -> Normal:
        normal = self._normal(state, self.mean(state, current), current)
        self.work.working.pictures["before"] = normal
        return normal

    def _normal(self, state: State, mean: Quantity, current: Current) -> Normal:
        spread = current.get(self.spread_key) or self._given_spread()
        if self.spread_key == "variance":
            return Normal(state, mean, Named("σ", self.work.use(sigma_from_variance)(spread)), spread)
        if self.spread_key == "theta-sigma":
            spread = Dot(spread, self.matching_features(state, self.parameters[1]))
        sigma = spread if self.spread_key == "sigma" else self.work.step("sigma", "Spread", "σ", Exp(spread))
        return Normal(state, mean, sigma, sigma**2)

    def read_action(self, text: str | Scalar) -> Quantity:
        lone = "action" in self.work
        with about("action" if lone else "episode"):
            try:
                action = Quantity(
                    "action" if lone else "episode", "a", read_number(text) if isinstance(text, str) else text
                )
            except InputError as error:
                named = " For actions with names, list them in --actions." * text[:1].isalpha()
                raise InputError(f"{error}{named}") from None
        if lone:
            self.work.used["action"] = action.value
        return self._taken(action)

    def drawn_action(self, distribution: Normal, draw: Quantity) -> Step:
        action = self.work.step("action", "Action", "a", sampled(distribution, draw), lambda n: _band_note(draw.value))
        return self._taken(action)

    def _taken(self, action: Action) -> Action:
        self.work.working.pictures["action"] = action
        if self.states.lane and not is_symbolic(action.value) and abs(decimal(action.value)) > 1:
            self.work.note("An action lies outside the steering range [-1, 1]. It is used as it is, not clipped.")
        return action

    def show_spread(self, distribution: Normal) -> None:
        for share, width in ((68, distribution.sigma), (95, 2 * distribution.sigma)):
            band = Stack(distribution.mean - width, distribution.mean + width)
            step = self.work.step(f"band_{share}", f"{share} % band", "", band)
            beyond = self.states.lane and max(abs(decimal(end)) for end in step.value) > 1
            step.note = f"About {share} % of draws fall here." + " It reaches past the steering range [-1, 1]." * beyond

    def _deviation(self, normal: Normal, action: Quantity) -> Step:
        known = self.work.working.steps.get(self.work.place.id("deviation"))
        return known or self.work.step("deviation", "Deviation", "", self.work.use(deviation)(action, normal.mean))

    def probability(self, distribution: Normal, action: Quantity) -> Step:
        def compute() -> Quantity:
            step = self.work.step(
                "pi", "Density", "π(a|s)", density(distribution, self._deviation(distribution, action))
            )
            if not is_symbolic(step.value) and decimal(step.value) > 1:
                step.note = "This is a density, not a probability, so it may exceed 1."
            return step

        stated = self.work.problem.get("pi")
        if stated is not None and (type(stated) is not tuple or len(stated) > 1 or sign(stated[0]) != 1):
            raise InputError("pi: for a Gaussian policy it is the density at the action, one number above 0.")
        step = self.work.stated("pi", "pi", "Density", compute, stated and stated[0])
        assert isinstance(step, Step)
        return step

    def show(self, distribution: Normal, action: Quantity | None) -> Step:
        return self.probability(distribution, action or self.act(distribution, None))

    def scores(self, distribution: Normal, action: Quantity) -> dict[str, Quantity]:
        work, mean, state = self.work, self.parameters[0], distribution.state
        if "pi" in work:
            work.take("pi")
            work.note("Beside a Gaussian, pi is the density, which the score does not need.")
        gap = self._deviation(distribution, action)
        scaled = work.step("factor", "Factor", "", work.use(factor)(distribution, gap))
        x = self.matching_features(state, mean, in_score=True) if mean.key == "theta" else None
        term = work.use(score)(scaled, x, distribution, gap, mean.start)
        found: dict[str, Quantity] = {
            mean.key: work.step("grad_logpi", "Score", "∇ ln π", term, lambda n: _pull_note(gap.value), mean.labels)
        }
        for spread in self.parameters[1:]:
            work.take("learn-sigma")
            term = (sigma_score if spread.key == "sigma" else log_sigma_score)(distribution, gap)
            if spread.key == "theta-sigma":
                term = term * self.matching_features(state, spread, in_score=True)
            found[spread.key] = work.step("grad_logpi_sigma", "Spread score", "∇_σ ln π", term, labels=spread.labels)
        return found

    def check_update(self, key: str, new: Step) -> None:
        if key == "sigma" and sign(new.value) in (0, -1):
            n = Notation()
            when = "" if new.place.t is None else f" at t = {new.place.t}"
            raise InputError(
                f"sigma: the update{when} takes σ from {n(new.before)} to {n(new.value)}, "
                "and a spread must stay above 0. "
                f'Learn ln σ instead, with --log-sigma "ln({n.in_full(self._given_spread().value, 17).text})" '
                "--learn-sigma, "
                "or lower --alpha."
            )

    def implied_results(self, new: Current) -> list[Step]:
        if "log-sigma" not in new or is_symbolic(new["log-sigma"].evaluate({})):
            return []
        return [self.work.step("sigma_new", "New spread", "σ′", Exp(new["log-sigma"]))]

    def afterwards(self, state: State, before: Normal | None, new: Current, change: Term) -> Step | None:
        step = new["mu"] if "mu" in new else self._new_mean(state, before, new, change)
        assert isinstance(step, Step)
        if before:
            step.note = lambda n: _movement_note(n, state, before.mean.value, step.value)
            if not any(holds_symbol(term.evaluate({})) for term in (step, *new.values())):
                with self.work.aside():
                    after = self._normal(state, step, new)
                self.work.working.pictures["after"] = after
        return step

    def _new_mean(self, state: State, before: Normal | None, new: Current, change: Term) -> Step:
        x = self.matching_features(state, self.parameters[0])
        term = before.mean + Dot(change, x) if before and "mu" in self.work else Dot(self.theta(new), x)
        return self.work.step("mu_new", "New mean", "μ′", term, state=state.name)


def _band_note(z: Scalar) -> str:
    distance = abs(decimal(z))
    if distance <= 1:
        return "The draw is within one σ of the mean, like about 68 % of draws."
    if distance <= 2:
        return "The draw is between one and two σ from the mean: outside the 68 % band, inside the 95 % band."
    return "The draw is more than two σ from the mean, which happens under 5 % of the time."


def _pull_note(gap: Scalar) -> str:
    return {
        1: "a is above the mean, so a good outcome pulls the mean up.",
        -1: "a is below the mean, so a good outcome pulls the mean down.",
        0: "a is the mean itself, so no outcome moves the mean.",
        None: "",
    }[sign(gap)]


def _movement_note(n: Notation, state: State, old: Scalar, new: Scalar) -> str:
    mean = f"The mean in {state.name}" if state.name else "The mean"
    direction = sign(sub(new, old))
    if direction is None:
        return ""
    return (
        f"{mean} goes {'up' if direction > 0 else 'down'} from {n(old)} to {n(new)}."
        if direction
        else f"{mean} stays at {n(old)}."
    )

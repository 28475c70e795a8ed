"""The Gaussian policy: a ~ N(μ, σ²), with a spread that is fixed or learned."""

from dataclasses import dataclass
from typing import NamedTuple

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.heads import Current, Head, Parameter
from pgcalc.methods.policy import ACTION, SCORE, Policy
from pgcalc.methods.recorder import Breakdown, Line, Recorder, Stated
from pgcalc.working.precision import holds_symbol, sign
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Named, Quantity, Sqrt, Term
from pgcalc.working.vector_terms import Stack

MEAN = Line("mu", "Mean", "μ")
NEW_MEAN = Line("mu_new", "New mean", "μ′")
DENSITY = Line("pi", "Density", "π(a|s)")
DEVIATION = Line("deviation", "Deviation")
SPREAD_SCORE = Line("grad_logpi_sigma", "Spread score", "∇_σ ln π")


class Normal(NamedTuple):
    state: State
    current: Current
    mean: Quantity
    sigma: Term
    variance: Term


@ACTION.formula
def sampled(mean: Term, sigma: Term, z: Term) -> Term:
    return mean + sigma * z


@DEVIATION.formula
def deviation(action: Term, mean: Term) -> Term:
    return action - mean


@DENSITY.formula
def density(deviation: Term, sigma: Term, variance: Term) -> Term:
    return Exp(-(deviation**2 / (2 * variance))) / (sigma * Sqrt(Constant(2 * sympy.pi)))


@Line("factor", "Factor").formula
def factor(deviation: Term, variance: Term) -> Term:
    """∂ ln π/∂μ."""
    return deviation / variance


def sigma_slope(deviation: Term, sigma: Term) -> Term:
    return deviation**2 / sigma**3 - 1 / sigma


def log_sigma_slope(deviation: Term, variance: Term) -> Term:
    return deviation**2 / variance - 1


@dataclass(frozen=True)
class Spread:
    """A second head, whose output is σ."""

    head: Head
    learned: bool = False

    def output(self, state: State, current: Current) -> Term:
        own = self.head.theta
        assert own.start is not None
        return self.head.forward(state, current.get(own.name, own.start))

    def sigma_and_variance(self, work: Recorder, output: Term) -> tuple[Term, Term]:
        return output, output**2

    def slope(self, normal: Normal, deviation: Term) -> Term:
        """∂ ln π by the output."""
        return sigma_slope(deviation, normal.sigma)


class Variance(Spread):
    def sigma_and_variance(self, work: Recorder, output: Term) -> tuple[Term, Term]:
        return Named("σ", Sqrt(output)), output


class LogSpread(Spread):
    def sigma_and_variance(self, work: Recorder, output: Term) -> tuple[Term, Term]:
        sigma = work.step(Line("sigma", "Spread", "σ", Exp(output)))
        return sigma, sigma**2

    def slope(self, normal: Normal, deviation: Term) -> Term:
        return log_sigma_slope(deviation, normal.variance)


@dataclass(frozen=True)
class Gaussian(Policy[Normal]):
    spread: Spread | None = None  # None where only the mean is wanted
    stated_mean: Stated | None = None
    stated_density: Stated | None = None

    @property
    def parameters(self) -> list[Parameter]:
        return [self.head.theta, self.spread.head.theta] if self.spread and self.spread.learned else [self.head.theta]

    def mean(self, work: Recorder, state: State, current: Current) -> Quantity:
        return work.unless_stated(
            self.stated_mean, MEAN, lambda: work.step(MEAN.of(self.output(state, current)), state=state.name)
        )

    def at(self, work: Recorder, state: State, current: Current) -> Normal:
        return self.around(work, state, current, self.mean(work, state, current))

    def around(self, work: Recorder, state: State, current: Current, mean: Quantity) -> Normal:
        assert self.spread is not None
        return Normal(state, current, mean, *self.spread.sigma_and_variance(work, self.spread.output(state, current)))

    def show_bands(self, work: Recorder, normal: Normal) -> None:
        for share, width in ((68, normal.sigma), (95, 2 * normal.sigma)):
            work.step(Line(f"band_{share}", f"{share} % band", "", Stack(normal.mean - width, normal.mean + width)))

    def drawn(self, work: Recorder, distribution: Normal, number: Quantity) -> Step:
        return work.step(sampled(distribution.mean, distribution.sigma, number))

    def _deviation(self, work: Recorder, normal: Normal, action: Quantity) -> Step:
        return work.known(DEVIATION) or work.step(deviation(action, normal.mean))

    def probability(self, work: Recorder, distribution: Normal, action: Quantity) -> Quantity:
        def compute() -> Step:
            gap = self._deviation(work, distribution, action)
            return work.step(density(gap, distribution.sigma, distribution.variance))

        return work.unless_stated(self.stated_density, DENSITY, compute)

    def scores(self, work: Recorder, distribution: Normal, action: Quantity) -> dict[str, Quantity]:
        state, current = distribution.state, distribution.current
        gap = self._deviation(work, distribution, action)
        slopes: list[tuple[Line, Head, Term]] = [(SCORE, self.head, work.step(factor(gap, distribution.variance)))]
        if self.spread and self.spread.learned:
            slopes.append((SPREAD_SCORE, self.spread.head, self.spread.slope(distribution, gap)))
        return {
            head.theta.name: work.step(line.of(head.back(work, state, current, slope)), head.theta.labels)
            for line, head, slope in slopes
        }

    def afterwards(
        self, work: Recorder, state: State, before: Normal | None, new: Current, change: Term
    ) -> Step | None:
        if "mu" in new:  # the mean is itself the parameter
            return None
        if before and self.stated_mean:
            return work.step(NEW_MEAN.of(before.mean + self.head.forward(state, change)), state=state.name)
        return work.step(NEW_MEAN.of(self.output(state, new)), state=state.name)

    def check(self, name: str, new: Step) -> None:
        if name == "sigma" and sign(new.value) in (0, -1):
            raise Breakdown(new)

    def implied_results(self, work: Recorder, new: Current) -> list[Step]:
        if "log_sigma" not in new or holds_symbol(new["log_sigma"].evaluate({})):
            return []
        return [work.step(Line("sigma_new", "New spread", "σ′", Exp(new["log_sigma"])))]

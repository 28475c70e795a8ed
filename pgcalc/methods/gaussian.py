"""The Gaussian policy: a ~ N(μ, σ²), with a spread that is fixed or learned. Several dimensions are independent."""

from dataclasses import dataclass
from typing import NamedTuple

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.heads import Current, Head, Parameter
from pgcalc.methods.policy import ACTION, ENTROPY, SCORE, Policy
from pgcalc.methods.recorder import Breakdown, Line, Recorder, Stated
from pgcalc.working.arrays import each, entries, one_hot
from pgcalc.working.precision import holds_symbol, sign
from pgcalc.working.scalars import ONE, evaluate
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Ln, Named, Product, Quantity, Series, Sqrt, Term, Typical, as_term
from pgcalc.working.vector_terms import Entry, Flat, Outer, Stack, Total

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

    @property
    def dimensions(self) -> int:
        return len(entries(self.mean.value))

    def summed(self, term: Term) -> Term:
        """A term for one dimension, added up over them all."""
        if type(term.evaluate({})) is tuple:
            return Total(term)
        return Named("d", as_term(self.dimensions)) * term if self.dimensions > 1 else term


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


@ENTROPY.formula
def entropy(sigma: Term) -> Term:
    return Ln(sigma * Sqrt(Named("2π e", Constant(evaluate(2 * sympy.pi * sympy.E, {})))))


def divergence(p: Normal, q: Normal) -> Term:
    return Ln(q.sigma / p.sigma) + (p.variance + (p.mean - q.mean) ** 2) / (2 * q.variance) - as_term(1) / 2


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

    def entropy_slope(self, normal: Normal) -> Term:
        return 1 / normal.sigma

    def back(self, work: Recorder, normal: Normal, slope: Term) -> Term:
        """One σ for several dimensions has a part in each."""
        shared = type(normal.sigma.evaluate({})) is not tuple
        return self.head.back(work, normal.state, normal.current, normal.summed(slope) if shared else slope)


class Variance(Spread):
    def sigma_and_variance(self, work: Recorder, output: Term) -> tuple[Term, Term]:
        return Named("σ", Sqrt(output)), output


class LogSpread(Spread):
    def sigma_and_variance(self, work: Recorder, output: Term) -> tuple[Term, Term]:
        sigma = work.step(Line("sigma", "Spread", "σ", Exp(output)))
        return sigma, sigma**2

    def slope(self, normal: Normal, deviation: Term) -> Term:
        return log_sigma_slope(deviation, normal.variance)

    def entropy_slope(self, normal: Normal) -> Term:
        return Constant(each(lambda _: ONE, normal.sigma.evaluate({})))


@dataclass(frozen=True)
class Gaussian(Policy[Normal]):
    spread: Spread | None = None  # None where only the mean is wanted
    stated_mean: Stated | None = None
    stated_density: Stated | None = None
    dimensions: int = 1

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
            line = density(gap, distribution.sigma, distribution.variance)
            if distribution.dimensions == 1:
                return work.step(line)
            own = work.step(Line("densities", "Densities", "p", line.term))
            factors = [Entry("pᵢ", own, i) for i in range(distribution.dimensions)]
            return work.step(line.of(Typical(Series("Π", factors), Product(*factors))))

        return work.unless_stated(self.stated_density, DENSITY, compute)

    def scores(self, work: Recorder, distribution: Normal, action: Quantity) -> dict[str, Quantity]:
        gap = self._deviation(work, distribution, action)
        slope, theta = work.step(factor(gap, distribution.variance)), self.head.theta
        score = SCORE.of(self.head.back(work, distribution.state, distribution.current, slope))
        scores: dict[str, Quantity] = {theta.name: work.step(score, theta.labels)}
        if self.spread and self.spread.learned:
            own, term = (
                self.spread.head.theta,
                self.spread.back(work, distribution, self.spread.slope(distribution, gap)),
            )
            scores[own.name] = work.step(SPREAD_SCORE.of(term), own.labels)
        return scores

    def entropy(self, distribution: Normal) -> Line:
        return ENTROPY.of(distribution.summed(entropy(distribution.sigma).term))

    def entropy_gradients(self, work: Recorder, distribution: Normal, entropy: Term) -> dict[str, Quantity]:
        if not (self.spread and self.spread.learned):
            return {}
        own, term = (
            self.spread.head.theta,
            self.spread.back(work, distribution, self.spread.entropy_slope(distribution)),
        )
        return {own.name: work.step(Line("grad_entropy_sigma", "Its gradient", "∇_σ H", term), own.labels)}

    def divergence(self, p: Normal, q: Normal) -> Term:
        return p.summed(divergence(p, q))

    def fisher(self, work: Recorder, distribution: Normal) -> Term:
        size, variance, terms = distribution.dimensions, distribution.variance, []
        for i in range(size):
            unit = Constant(one_hot(i, size) if size > 1 else ONE)
            slope = Named("∇μ", Flat(self.head.back(work, distribution.state, distribution.current, unit)))
            terms.append(
                Outer(slope, slope) / (Entry("σ²", variance, i) if type(variance.evaluate({})) is tuple else variance)
            )
        return Series("Σ", terms) if size > 1 else terms[0]

    def afterwards(
        self, work: Recorder, state: State, before: Normal | None, new: Current, change: Term
    ) -> Step | None:
        if "mu" in new:  # the mean is itself the parameter
            return None
        if not self.head.is_linear and holds_symbol(change.evaluate({})):
            return None
        if before and self.stated_mean and self.head.is_linear:
            return work.step(NEW_MEAN.of(before.mean + self.head.forward(state, change)), state=state.name)
        return work.step(NEW_MEAN.of(self.output(state, new)), state=state.name)

    def check(self, name: str, new: Step) -> None:
        if name == "sigma" and any(sign(entry) in (0, -1) for entry in entries(new.value)):
            raise Breakdown(new)

    def implied_results(self, work: Recorder, new: Current) -> list[Step]:
        if "log_sigma" not in new or holds_symbol(new["log_sigma"].evaluate({})):
            return []
        return [work.step(Line("sigma_new", "New spread", "σ′", Exp(new["log_sigma"])))]

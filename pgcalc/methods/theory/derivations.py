"""Derivations, line by line.

Each line is a formula over a small concrete case (two features, three actions, two time steps), so the line that is
shown is the very one that the tests evaluate. A score's last line is the calculator's own formula.
"""

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from pgcalc.methods import discrete, gaussian, heads
from pgcalc.methods.batch import State
from pgcalc.methods.recorder import Recorder
from pgcalc.methods.theory.proof import theorem
from pgcalc.methods.theory.reasoning import Derivation, Line, expectation, gradient_in, real
from pgcalc.working import arrays
from pgcalc.working.terms import (
    Constant,
    Exp,
    Ln,
    Named,
    Product,
    Quantity,
    Series,
    Sqrt,
    Term,
    Typical,
    as_term,
)
from pgcalc.working.vector_terms import Dot, Entry, Softmax

_STATE = State(None)


def _back(head: type[heads.Head], x: Quantity, slope: Term) -> Term:
    return head(heads.Parameter("theta", "θ", None), {_STATE: x}).back(Recorder(), _STATE, {}, slope)


def _normal() -> tuple[Quantity, Quantity, gaussian.Normal, Term]:
    theta, x = real("θ", "theta1:3"), real("x", "x1:3")
    sigma = Quantity("σ", "σ", sympy.Symbol("sigma", positive=True))
    mean = Quantity("μ", "μ", Dot(theta, x).evaluate({}))
    return theta, x, gaussian.Normal(_STATE, {}, mean, sigma, sigma**2), gaussian.deviation(real("a", "a"), mean).term


def _log_density(normal: gaussian.Normal, gap: Term) -> Term:
    return -Ln(normal.sigma * Sqrt(Constant(2 * sympy.pi))) - gap**2 / (2 * normal.variance)


def _gaussian_mean() -> Derivation:
    theta, x, normal, gap = _normal()
    grad, density = gradient_in(theta), gaussian.density(gap, normal.sigma, normal.variance).term
    factor = gaussian.factor(gap, normal.variance).term
    lines = [
        Line("Density", grad(Ln(density)), "π is the normal density with mean μ and spread σ."),
        Line("Logarithm", grad(_log_density(normal, gap)), "ln turns the quotient into a difference, and undoes exp."),
        Line("Constant", -(grad(gap**2) / (2 * normal.variance)), "Only μ depends on θ, so the first term drops out."),
        Line(
            "Chain rule",
            -(2 * gap * -grad(normal.mean) / (2 * normal.variance)),
            "The square gives 2(a - μ), and a - μ gives -∇μ.",
        ),
        Line("Cancel", factor * grad(normal.mean), "The two minus signs cancel, and so do the 2s."),
        Line("Linear mean", _back(heads.Linear, x, factor), "μ = θᵀx, so ∇μ = x."),
    ]
    return Derivation(
        "The Gaussian score for the mean", "μ = θᵀx, and ∇ is the gradient in θ.", grad(Ln(Named("π", density))), lines
    )


def _gaussian_spread() -> Derivation:
    _, _, normal, gap = _normal()
    assert isinstance(normal.sigma, Quantity)
    grad, density, sigma = (
        gradient_in(normal.sigma, "∇_σ"),
        gaussian.density(gap, normal.sigma, normal.variance).term,
        normal.sigma,
    )
    last = "Reordered. For ln σ, multiply by σ, which gives (a - μ)²/σ² - 1; for σ = exp(θ_σᵀx), multiply that by x."
    lines = [
        Line("Logarithm", grad(_log_density(normal, gap)), "ln turns the normal density into a difference."),
        Line("Split", -grad(Ln(sigma)) - gap**2 / 2 * grad(1 / sigma**2), "ln √(2π) and a - μ do not depend on σ."),
        Line("Differentiate", -(1 / sigma) + gap**2 / 2 * (2 / sigma**3), "ln σ gives 1/σ, and 1/σ² gives -2/σ³."),
        Line("Cancel", gaussian.sigma_slope(gap, sigma), last),
    ]
    return Derivation(
        "The Gaussian score for the spread", "∇_σ is the derivative in σ.", grad(Ln(Named("π", density))), lines
    )


def _softmax() -> Derivation:
    theta = Quantity("θ", "θ", tuple(sympy.symbols(f"theta{action}(1:3)", real=True) for action in "123"))
    x = real("x", "x1:3")
    h = Quantity("h", "h", Dot(theta, x).evaluate({}))
    pi, grad = Quantity("π", "π", Softmax(h).evaluate({})), gradient_in(theta)
    taken, each = Entry("hₐ", h, 0), [Entry("hᵢ", h, i) for i in range(3)]
    total = Series("Σᵢ", list(map(Exp, each)))
    lines = [
        Line("Softmax", grad(Ln(Exp(taken) / total)), "π(a) is a's share of the exponentials."),
        Line("Logarithm", grad(taken) - grad(Ln(total)), "ln turns the quotient into a difference, and undoes exp."),
        Line("Chain rule", grad(taken) - Series("Σᵢ", [Exp(hi) * grad(hi) for hi in each]) / total, "∇ ln f = ∇f/f."),
        Line("Recognise π", grad(taken) - Series("Σᵢ", [Entry("πᵢ", pi, i) * grad(each[i]) for i in range(3)]),
             "Each weight is a probability. With h = θᵀx(s,a), this is x(s,a) - Σ π x(s,·)."),
        Line("Linear h", _back(heads.RowPerOutput, x, Quantity("1ₐ", "1ₐ", arrays.one_hot(0, 3)) - pi),
             "With a row of θ for each action, ∇hᵢ is x in row i and 0 elsewhere. 1ₐ is 1 at the action taken."),
    ]  # fmt: skip
    return Derivation(
        "The softmax score",
        "h = θ x holds the preferences, and ∇ is the gradient in θ.",
        grad(Ln(Entry("π(a)", pi, 0))),
        lines,
    )


def _sigmoid() -> Derivation:
    theta, x, y = real("θ", "theta1:3"), real("x", "x1:3"), real("1ₐ", "y")
    h, grad = Quantity("h", "h", Dot(theta, x).evaluate({})), gradient_in(theta)
    p = Entry("π₁", discrete.sigmoid(h), 0)
    log_pi = y * Ln(p) + (1 - y) * Ln(1 - p)
    lines = [
        Line("Both actions", grad(log_pi), "One term is left, whichever action was taken."),
        Line("Chain rule", (y / p - (1 - y) / (1 - p)) * grad(p), "∇ ln f = ∇f/f, in each term."),
        Line(
            "Sigmoid", (y / p - (1 - y) / (1 - p)) * p * (1 - p) * x, "The sigmoid's slope is π₁(1 - π₁), and ∇h = x."
        ),
        Line("Multiply out", (y * (1 - p) - (1 - y) * p) * x, "The denominators cancel."),
        Line("Collect", _back(heads.Linear, x, y - p), "The two products of 1ₐ and π₁ cancel."),
    ]
    setting = (
        "π₁ = 1/(1 + exp(-h)) with h = θᵀx is the first action's probability. 1ₐ is 1 if it was taken, and otherwise 0."
    )
    return Derivation("The sigmoid score", setting, grad(Named("ln π", log_pi)), lines)


def _chances(symbol: str) -> tuple[list[Term], Callable[[Term], Term]]:
    """Three probabilities that sum to 1 and depend on θ in no particular way."""
    theta = real("θ", "theta1:3")
    free = [sympy.Function(name)(*theta.value) for name in ("f", "g")]
    return [Quantity(symbol, symbol, chance) for chance in (*free, 1 - sum(free))], gradient_in(theta)


def _log_derivative() -> Derivation:
    chances, grad = _chances("p(τ)")
    pairs = list(zip(chances, [real("R(τ)", f"R{i}") for i in range(3)], strict=True))

    def over(body: Callable[[Term, Term], Term]) -> Term:
        return Series("Σ_τ", [body(p, reward) for p, reward in pairs])

    p, reward = pairs[0]
    weighted = over(lambda p, reward: p * reward * grad(Ln(p)))
    lines = [
        Line("Definition", grad(over(lambda p, reward: p * reward)), "J is the expected return over trajectories."),
        Line(
            "Linearity", over(lambda p, reward: reward * grad(p)), "A given trajectory's return does not depend on θ."
        ),
        Line(
            "Times p/p",
            over(lambda p, reward: p * reward * (grad(p) / p)),
            "Multiplying and dividing by p(τ) changes nothing.",
        ),
        Line("The trick", weighted, "∇p/p is ∇ ln p, by the chain rule."),
        Line(
            "Expectation",
            expectation(reward * grad(Ln(p)), weighted),
            "A sum weighted by p(τ) is a mean, which episodes can sample.",
        ),
    ]
    left = grad(Named("J", over(lambda p, reward: p * reward)))
    return Derivation(
        "The log-derivative trick", "τ is a trajectory, with probability p(τ) and return R(τ).", left, lines
    )


def _dynamics() -> Derivation:
    theta = real("θ", "theta1:3")
    grad = gradient_in(theta)

    def positive(symbol: str, value: Any) -> Term:
        return Quantity(symbol, symbol, sympy.exp(value))

    start = positive("p(S₀)", sympy.Symbol("s", real=True))
    steps = [
        (
            positive("π(Aₜ|Sₜ)", sympy.Function(f"f{t}", real=True)(*theta.value)),
            positive("p(Sₜ₊₁|Sₜ,Aₜ)", sympy.Symbol(f"m{t}", real=True)),
        )
        for t in range(2)
    ]

    def over(body: Callable[[Term, Term], Term]) -> Term:
        return Series("Σₜ", [body(pi, move) for pi, move in steps])

    factors: Sequence[Term] = [pi * move for pi, move in steps]
    whole = start * Typical(Series("Πₜ", factors), Product(*factors))
    lines = [
        Line("Factorise", grad(Ln(whole)), "Each step is a choice by the policy and then a move by the environment."),
        Line(
            "Logarithm", grad(Ln(start) + over(lambda pi, move: Ln(pi) + Ln(move))), "ln turns the product into a sum."
        ),
        Line(
            "Linearity",
            grad(Ln(start)) + over(lambda pi, _: grad(Ln(pi))) + over(lambda _, move: grad(Ln(move))),
            "Each term has its own gradient.",
        ),
        Line(
            "No θ in p",
            over(lambda pi, _: grad(Ln(pi))),
            "The start and the moves do not depend on θ, so no model of them is needed.",
        ),
    ]
    return Derivation(
        "The dynamics drop out",
        "τ is a trajectory S₀, A₀, S₁, …, and ∇ is the gradient in θ.",
        grad(Ln(Named("p(τ)", whole))),
        lines,
    )


def _baseline() -> Derivation:
    chances, grad = _chances("π(a|s)")
    b = real("b(s)", "b")

    def over(body: Callable[[Term], Term]) -> Term:
        return Series("Σₐ", list(map(body, chances)))

    mean = over(lambda pi: pi * b * grad(Ln(pi)))
    lines = [
        Line("Expectation", mean, "In state s, the action is drawn from π."),
        Line(
            "Take out b",
            b * over(lambda pi: pi * grad(Ln(pi))),
            "b does not depend on the action. This is the step that needs it.",
        ),
        Line("Undo the log", b * over(grad), "∇ ln π = ∇π/π, and the two πs cancel."),
        Line("Linearity", b * grad(over(lambda pi: pi)), "A sum of gradients is the gradient of the sum."),
        Line("Total", b * grad(as_term(1)), "The probabilities sum to 1, whatever θ is."),
        Line("Constant", as_term(0), "It is 0 in each state, so it is 0 on average over states too."),
    ]
    return Derivation(
        "A baseline adds nothing on average",
        "b(s) is any number that depends on the state alone.",
        expectation(b * grad(Ln(chances[0])), mean),
        lines,
    )


DERIVATIONS: dict[str, Callable[[], Derivation]] = {
    "gaussian-mean": _gaussian_mean,
    "gaussian-spread": _gaussian_spread,
    "softmax": _softmax,
    "sigmoid": _sigmoid,
    "log-derivative": _log_derivative,
    "dynamics": _dynamics,
    "baseline": _baseline,
    "theorem": theorem,
}

"""A head or a critic that is typed as a formula. SymPy differentiates it, and the chain rule does the rest."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from pgcalc.methods.batch import Episode, State
from pgcalc.methods.critics import LinearCritic
from pgcalc.methods.heads import Current, Head
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working import functions
from pgcalc.working.notation import subscript
from pgcalc.working.scalars import ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Ln, Named, Power, Product, Quantity, Sqrt, Sum, Term
from pgcalc.working.vector_terms import Dot, Entry, Stack


def variable(letter: str, place: int) -> Any:
    """The symbol for an entry of the parameters (p) or of the features (x), counted from 0."""
    return sympy.Symbol(f"{letter}{place:04}")


@lru_cache(maxsize=4096)
def template(expression: Any) -> Term:
    """An expression as a term. Each variable is a quantity whose id is its letter and whose value is its place."""
    if expression.is_Symbol:
        return Quantity(expression.name[0], "", int(expression.name[1:]))
    if not expression.args:
        return Constant(expression)
    if expression.is_Add:
        terms = sorted(expression.as_ordered_terms(), key=lambda term: bool(term.as_coeff_Mul()[0] < 0))
        negated = [bool(term.as_coeff_Mul()[0] < 0) for term in terms]
        return Sum(*(template(-t if minus else t) for t, minus in zip(terms, negated, strict=True)), negated=negated)
    if expression.is_Function:
        name, argument = expression.func.__name__, template(expression.args[0])
        return {"exp": Exp, "log": Ln}[name](argument) if name in ("exp", "log") else functions.Applied(name, argument)
    coefficient, rest = expression.as_coeff_Mul()
    top, bottom = sympy.fraction(rest, exact=True)
    if coefficient < 0:
        return -template(-expression)
    if bottom != 1:
        return template(coefficient * top) / template(bottom)
    if expression.is_Mul:
        factors = [coefficient, *rest.as_ordered_factors()]
        return Product(*(template(factor) for factor in factors if factor != 1))
    base, exponent = expression.args
    if exponent.is_Rational and exponent.q <= 2:
        root = template(base) if exponent.q == 1 else Sqrt(template(base))
        return root if exponent.p == 1 else Power(root, int(exponent.p))
    return Exp(template(exponent) * Ln(template(base)))


@lru_cache(maxsize=4096)
def slope(expression: Any, place: int, zero_features: tuple[int, ...] = ()) -> Term:
    without = expression.subs({variable("x", zero): 0 for zero in zero_features}).subs(functions.relu(0), 0)
    return template(without.diff(variable("p", place)))


def _bound(term: Term, vectors: Mapping[str, tuple[str, Term]]) -> Term:
    if isinstance(term, Quantity):
        symbol, vector = vectors[term.id]
        return Entry(_entry_symbol(symbol, vector, term.value), vector, term.value)
    bound = copy(term)
    bound.parts = tuple([_bound(part, vectors) for part in term.parts])
    return bound


def _entry_symbol(symbol: str, vector: Term, place: int) -> str:
    return symbol + subscript(place + 1) if len(vector.evaluate({})) > 1 else symbol


@dataclass(frozen=True)
class Model:
    formulas: tuple[Any, ...]
    output: str  # μ, h, π or V
    letter: str  # θ or w
    name: str  # theta or w
    size: int  # about how many operations its partial derivatives take

    def _vectors(self, parameters: Term, x: Term | None) -> dict[str, tuple[str, Term]]:
        return {
            "p": (f"{self.letter}′" if isinstance(parameters, Step) else self.letter, parameters),
            "x": ("x", x or parameters),
        }

    def _together(self, templates: list[Term], parameters: Term, x: Term | None) -> Term:
        return _bound(Stack(*templates) if len(templates) > 1 else templates[0], self._vectors(parameters, x))

    def value(self, parameters: Term, x: Term | None) -> Term:
        return self._together(list(map(template, self.formulas)), parameters, x)

    def partials(self, work: Recorder, parameters: Term, x: Term | None) -> Term:
        """A step for each partial derivative, and all of them as one vector, or as a row each."""
        # A relu whose argument a feature of 0 holds at 0 is flat, and has no kink.
        kinked = x and any(formula.has(functions.relu) for formula in self.formulas)
        zeros = tuple(place for place, entry in enumerate(x.evaluate({})) if entry is ZERO) if x and kinked else ()
        steps = []
        for place in range(len(parameters.evaluate({}))):
            by = _entry_symbol(self.letter, parameters, place)
            line = Line(f"partial_{self.name}{place + 1}", f"Slope in {by}", f"∂{self.output}/∂{by}")
            slopes = [slope(formula, place, zeros) for formula in self.formulas]
            steps.append(work.known(line) or work.step(line.of(self._together(slopes, parameters, x))))
        return Named(f"∇{self.output}", Stack(*steps))


@dataclass(frozen=True)
class ModelHead(Head):
    model: Model
    is_linear = False

    @property
    def stateless(self) -> bool:
        return not any(symbol.name[0] == "x" for formula in self.model.formulas for symbol in formula.free_symbols)

    def forward(self, state: State, theta: Term) -> Term:
        return self.model.value(theta, self.features.get(state))

    def back(self, work: Recorder, state: State, current: Current, slope: Term) -> Term:
        partials = self.model.partials(work, current[self.theta.name], self.features.get(state))
        return Dot(partials, slope) if len(self.model.formulas) > 1 else slope * partials


@dataclass(frozen=True)
class ModelCritic(LinearCritic):
    model: Model | None = None

    def estimate(self, episode: Episode, t: int, current: Current) -> Term:
        assert self.model is not None
        return self.model.value(current["w"], self.features(episode, t))

    def gradient(self, work: Recorder, episode: Episode, t: int, current: Current) -> Term:
        assert self.model is not None
        return self.model.partials(work, current["w"], self.features(episode, t))

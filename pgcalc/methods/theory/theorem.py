"""The plans for `theorem` on a small MDP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy

from pgcalc.methods.batch import State
from pgcalc.methods.discrete import Discrete
from pgcalc.methods.heads import starting
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.methods.theory.baselines import PERFORMANCE, mean_gradient, show_baselines, situation
from pgcalc.methods.theory.bellman import chain_of, solve_chain
from pgcalc.methods.theory.differentiation import value_gradient
from pgcalc.methods.theory.mdp import Mdp, Outcome
from pgcalc.working import arrays
from pgcalc.working.notation import subscript
from pgcalc.working.scalars import ONE, ZERO, Scalar, evaluate
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Constant, Named, Quantity, Series, Sum, Term, Typical, as_term
from pgcalc.working.vector_terms import Entry, Stack

ALL_VISITS = Line("eta_total", "All visits")


def _equations(
    work: Recorder, mdp: Mdp, kind: str, letter: str, constants: Sequence[Scalar], rows: Sequence[Sequence[Scalar]]
) -> Step:
    """Solve y = constant + rows · y, and show each equation holding for the solution."""
    (solution,) = solve_chain(rows, [constants])
    if any(entry.free_symbols for entry in solution):
        solution = list(map(sympy.factor, solution))
    unknowns = [Quantity(kind, letter + subscript(number), y) for number, y in enumerate(solution, 1)]
    steps, whole = [], work.place
    for name, unknown, constant, row in zip(mdp.names, unknowns, constants, rows, strict=True):
        terms = [
            y if factor is ONE else Constant(factor) * y
            for factor, y in zip(row, unknowns, strict=True)
            if factor is not ZERO
        ]
        equation: Term = Sum(*([Constant(constant)] if constant is not ZERO or not terms else []), *terms)
        if unknown.value.free_symbols:
            equation = Typical(equation, Constant(unknown.value))
        work.place = whole._replace(state=f"{name}_" if f"{kind}_{name}" == ALL_VISITS.kind else name)
        steps.append(work.step(Line(kind, f"In {name}", unknown.symbol, equation), None, name))
    work.place = whole
    label = "Values" if kind == "v" else "Visits"
    return work.step(Line(kind, label, letter, Typical(Quantity(kind, letter, None), Stack(*steps))), mdp.names)


def _action_value(outcomes: list[Outcome], gamma: Term, v: Term) -> Term:
    def backed_up(outcome: Outcome) -> Term:
        later = Named("v(s′)", as_term(0)) if outcome.next is None else Entry("v(s′)", v, outcome.next)
        return Quantity("transitions", "p", outcome.probability) * (
            Quantity("transitions", "r", outcome.reward) + gamma * later
        )

    return Series("Σ", list(map(backed_up, outcomes)))


def _inexact_if_irrational(chance: Scalar) -> Scalar:
    """Closed forms would swell as the equations are solved."""
    return chance if chance.is_Rational or not isinstance(chance, sympy.Expr) else evaluate(chance, {})


@dataclass(frozen=True)
class Theorem:
    mdp: Mdp
    policy: Discrete
    gamma: Quantity
    baselines: Mapping[State, Quantity]

    def work(self, work: Recorder) -> list[Step]:
        mdp, policy, gamma, labels = self.mdp, self.policy, self.gamma, self.policy.head.theta.labels
        with work.aside():
            in_state = [policy.at(work, state, starting(*policy.parameters)) for state in mdp.states]
        table = tuple(arrays.each(_inexact_if_irrational, chances.pi.value) for chances in in_state)
        pi = work.step(Line("pi", "Policy", "π", Typical(work.result(in_state[0].pi).term, Constant(table))), mdp.names)
        chain = chain_of(mdp, pi.value, gamma.value)

        work.place = Place("The Bellman equations, v(s) = Σ π Σ p (r + γ v(s′)), solved together")
        v = _equations(work, mdp, "v", "v", chain.rewards, chain.moves)
        rows = [Stack(*(_action_value(outcomes, gamma, v) for outcomes in by_action)) for by_action in mdp.outcomes]
        q = work.step(Line("q", "Action values", "q", Typical(rows[0].parts[0], Stack(*rows))), mdp.names)
        performance = work.step(PERFORMANCE.of(Entry("v" + subscript(mdp.start + 1), v, mdp.start)))

        work.place = Place("Discounted visits: a state is started in, or moved to")
        starts, arrivals = arrays.one_hot(mdp.start, len(mdp.states)), list(zip(*chain.moves, strict=True))
        eta = _equations(work, mdp, "eta", "η", starts, arrivals)
        visits = work.step(ALL_VISITS.of(Series("Σ", [Entry("η", eta, s) for s in range(len(mdp.states))])))
        mu = work.step(Line("state_distribution", "Distribution", "μ", eta / visits), mdp.names)

        work.place = Place("The gradient, twice")
        slopes = Named("∂J/∂θ", Constant(value_gradient(mdp, policy, gamma.value, chain, v.value)))
        gradient = work.step(Line("grad_J", "Differentiated", "∇J", slopes), labels)
        places = []
        for s, chances in enumerate(in_state):
            row = chances._replace(pi=Quantity("pi", "π", pi.value[s]))
            places.append(situation(policy, row, Entry("μ(s)", mu, s), Entry("v(s)", v, s), Entry("q", q, s)))
        mean = work.step(Line("mean_gradient", "Theorem's sum", "g", mean_gradient(places)), labels)
        work.step(Line("grad_J_theorem", "By the theorem", "∇J", mean * visits), labels)
        show_baselines(work, places, self.baselines, mean, labels)
        return [performance, gradient]


@dataclass(frozen=True)
class BestCorridor:
    """J as a function of the chance p of going right, and its maximum."""

    mdp: Mdp

    def work(self, work: Recorder) -> list[Step]:
        mdp, p = self.mdp, sympy.Symbol("p")
        chain = chain_of(mdp, [(p, 1 - p)] * len(mdp.states), ONE)
        work.place = Place("The Bellman equations, going right with probability p in every state")
        v = _equations(work, mdp, "v", "v", chain.rewards, chain.moves)
        work.place = Place("The best policy")
        curve = work.step(Line("J_of_p", "Performance", "J(p)", Entry("v" + subscript(mdp.start + 1), v, mdp.start)))
        slope = work.step(Line("dJ_dp", "Slope", "J′(p)", Constant(sympy.factor(curve.value.diff(p)))))
        (root,) = [root for root in sympy.roots(sympy.numer(slope.value), p) if 0 < root < 1]
        best = work.step(Line("best_p", "Best p", "p*", Constant(root)))
        peak = sympy.expand(sympy.radsimp(curve.value.subs(p, root)))
        return [work.step(Line("J", "Best J", "J", Named("J(p*)", Constant(peak)))), best]

"""`theorem`: the policy gradient theorem on a small MDP, or in one state."""

from collections.abc import Sequence
from decimal import Decimal

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.action_values import action_values, state_value
from pgcalc.methods.parameters import starting
from pgcalc.methods.policies import make_policy
from pgcalc.methods.policies.discrete import Chances, Discrete
from pgcalc.methods.states import State, States
from pgcalc.methods.theory import baselines
from pgcalc.methods.theory.bellman import chain_of, solve_chain
from pgcalc.methods.theory.differentiation import value_gradient
from pgcalc.methods.theory.mdp import Mdp, Outcome, corridor_givens, read_mdp
from pgcalc.methods.work import Work
from pgcalc.working import arrays
from pgcalc.working.arrays import Value
from pgcalc.working.notation import subscript
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, ZERO, Scalar, evaluate
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Constant, Named, Quantity, Series, Sum, Term, Typical, as_term
from pgcalc.working.vector_terms import Entry, Stack


def theorem(work: Work) -> None:
    if work.any_of("q", "pi", "preferences") and not work.any_of("env", "transitions"):
        return _one_state(work)
    if work.take("env") == "lane-keeping":
        raise InputError("env: the theorem's sums need discrete actions. Use --env corridor, or an MDP file.")
    stated = work.problem
    built_in = corridor_givens(stated) if "env" in work else {}
    work.problem = built_in | stated
    mdp = read_mdp(work.problem)
    for key in ("states", "actions", "start", "transitions"):
        work.take(key)
    work.working.heading = ["The corridor" if built_in else "A small MDP", "the policy gradient theorem"]
    if built_in and not work.any_of("theta", "preferences", "pi"):
        _best_corridor(work, mdp)
    else:
        _whole_mdp(work, mdp)
    work.problem = stated
    work.used = {key: value for key, value in work.used.items() if key in stated}
    if built_in:
        work.working.rules.append("The reward is -1 a step. The actions are right and left, and are reversed in s2.")
    return None


def _discrete_policy(work: Work, states: States) -> Discrete:
    policy = make_policy(work, states)
    if not isinstance(policy, Discrete):
        raise InputError("policy: the theorem's sums need a probability for each action: a softmax or a sigmoid.")
    return policy


def _one_state(work: Work) -> None:
    name = work.take("state")
    policy = _discrete_policy(work, States(work, [name] if name else []))
    chances = policy.distribution(State(name), starting(policy.parameters))
    work.working.heading = ["One state", "what a baseline does"]
    if "q" not in work:
        if "baseline" not in work:
            raise MissingGiven("q is missing. Give each action's value with --q, or a --baseline to see its term.")
        place = baselines.situation(policy, chances, None, as_term(0), as_term(0))
        work.working.results = [baselines.show_baseline_term(work, policy, [place])]
        work.note("Give --q to see what the baseline does to the variance.")
        return
    q = action_values(work, policy.actions)
    performance = work.step("J", "Performance", "J", state_value(chances.pi, q))
    value = work.stated("value", "V", "Value", lambda: work.step("V", "Value", "V", performance))
    places = [baselines.situation(policy, chances, None, Named("V", value), q)]
    gradient = work.step(
        "grad_J", "Mean gradient", "∇J", baselines.mean_gradient(places), labels=policy.parameters[0].labels
    )
    baselines.show_baselines(work, policy, places, gradient)
    work.working.results = [performance, gradient]


def _equations(
    work: Work, mdp: Mdp, kind: str, letter: str, constants: Sequence[Scalar], rows: Sequence[Sequence[Scalar]]
) -> Step:
    """Solve y = constant + rows · y, and show each equation holding for the solution."""
    (solution,) = solve_chain(rows, [constants])
    if any(entry.free_symbols for entry in solution):
        solution = list(map(sympy.factor, solution))
    unknowns = [Quantity(kind, letter + subscript(number), y) for number, y in enumerate(solution, 1)]
    steps = []
    for name, unknown, constant, row in zip(mdp.states, unknowns, constants, rows, strict=True):
        terms = [
            y if factor is ONE else Constant(factor) * y
            for factor, y in zip(row, unknowns, strict=True)
            if factor is not ZERO
        ]
        equation: Term = Sum(*([Constant(constant)] if constant is not ZERO or not terms else []), *terms)
        if unknown.value.free_symbols:
            equation = Typical(equation, Constant(unknown.value))
        steps.append(work.step(f"{kind}_{name}", f"In {name}", unknown.symbol, equation, state=name))
    label = "Values" if kind == "v" else "Visits"
    return work.step(kind, label, letter, Typical(Quantity(kind, letter, None), Stack(*steps)), labels=mdp.states)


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


def _whole_mdp(work: Work, mdp: Mdp) -> None:
    policy = _discrete_policy(work, States(work, mdp.states))
    current, gamma, labels = starting(policy.parameters), work.given("gamma"), policy.parameters[0].labels
    theta = policy.parameters[0].start
    if theta is None or "pi" in work:
        raise MissingGiven("theta: the theorem differentiates with respect to θ, so give --theta, and leave out --pi.")
    if len(arrays.entries(theta.value)) > limits.MDP_PARAMETERS:
        raise InputError(f"theta: the limit for the theorem is {limits.MDP_PARAMETERS} parameters.")
    with work.aside():
        in_state = [policy.distribution(State(name, "episode"), current) for name in mdp.states]
    assert isinstance(in_state[0].pi, Step)
    table = tuple(arrays.each(_inexact_if_irrational, chances.pi.value) for chances in in_state)
    pi = work.step("pi", "Policy", "π", Typical(in_state[0].pi.term, Constant(table)), labels=mdp.states)
    pi.note = f"The columns are {', '.join(mdp.actions)}."
    chain = chain_of(mdp, pi.value, gamma.value)

    work.place = Place("The Bellman equations, v(s) = Σ π Σ p (r + γ v(s′)), solved together")
    v = _equations(work, mdp, "v", "v", chain.rewards, chain.moves)
    q_terms = [[_action_value(outcomes, gamma, v) for outcomes in by_action] for by_action in mdp.outcomes]
    q = work.step(
        "q", "Action values", "q", Typical(q_terms[0][0], Stack(*(Stack(*row) for row in q_terms))), labels=mdp.states
    )
    performance = work.step("J", "Performance", "J", Entry("v" + subscript(mdp.start + 1), v, mdp.start))

    work.place = Place("Discounted visits: a state is started in, or moved to")
    eta = _equations(
        work, mdp, "eta", "η", arrays.one_hot(mdp.start, len(mdp.states)), list(zip(*chain.moves, strict=True))
    )
    visits = work.step("eta_total", "All visits", "", Series("Σ", [Entry("η", eta, s) for s in range(len(mdp.states))]))
    mu = work.step("state_distribution", "Distribution", "μ", eta / visits, labels=mdp.states)

    work.place = Place("The gradient, twice")
    slopes = Named("∂J/∂θ", Constant(value_gradient(mdp, policy, theta, gamma.value, chain, v.value)))
    gradient = work.step(
        "grad_J",
        "Differentiated",
        "∇J",
        slopes,
        "From the Bellman equations, differentiated in each entry of θ.",
        labels,
    )
    places = [
        baselines.situation(
            policy,
            Chances(chances.state, Quantity("pi", "π", pi.value[s])),
            Entry("μ(s)", mu, s),
            Entry("v(s)", v, s),
            Entry("q", q, s),
        )
        for s, chances in enumerate(in_state)
    ]
    mean = work.step(
        "mean_gradient", "Theorem's sum", "g", baselines.mean_gradient(places), "Each π ∇ ln π is ∇π.", labels
    )
    by_theorem = work.step("grad_J_theorem", "By the theorem", "∇J", mean * visits, labels=labels)
    agree = _agree(gradient.value, by_theorem.value)
    by_theorem.note = lambda n: (
        f"The two agree. The theorem's constant of proportionality is {n.equation('Σ η', visits.value)}."
        if agree else "The two differ, because rounded values were carried." if "carry" in work else "The two differ."
    )  # fmt: skip
    baselines.show_baselines(work, policy, places, mean)
    work.working.results = [performance, gradient]


def _agree(a: Value, b: Value) -> bool:
    pairs = zip(map(decimal, arrays.entries(a)), map(decimal, arrays.entries(b)), strict=True)
    return all(abs(x - y) <= abs(x) * Decimal("1e-25") for x, y in pairs)


def _best_corridor(work: Work, mdp: Mdp) -> None:
    """J as a function of the chance p of going right, and its maximum."""
    p, gamma = sympy.Symbol("p"), work.given("gamma")
    if gamma.value is not ONE or mdp.start or "carry" in work:
        raise MissingGiven("theta is missing. The corridor's closed form is for gamma = 1, from s1, with no carry.")
    chain = chain_of(mdp, [(p, 1 - p)] * len(mdp.states), gamma.value)
    work.place = Place("The Bellman equations, going right with probability p in every state")
    v = _equations(work, mdp, "v", "v", chain.rewards, chain.moves)
    work.place = Place("The best policy")
    curve = work.step("J_of_p", "Performance", "J(p)", Entry("v" + subscript(mdp.start + 1), v, mdp.start))
    slope = work.step("dJ_dp", "Slope", "J′(p)", Constant(sympy.factor(curve.value.diff(p))))
    (root,) = [root for root in sympy.roots(sympy.numer(slope.value), p) if 0 < root < 1]
    best = work.step("best_p", "Best p", "p*", Constant(root), "The one root of J′(p) = 0 between 0 and 1.")
    peak = sympy.expand(sympy.radsimp(curve.value.subs(p, root)))
    note = "J falls without limit as p nears 0 or 1, so the best policy is stochastic."
    work.working.results = [work.step("J", "Best J", "J", Named("J(p*)", Constant(peak)), note), best]

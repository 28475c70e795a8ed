"""The proof of the policy gradient theorem, and on to the REINFORCE update.

Its lines are terms over a small MDP whose moves all lead to later states. So the sums over time and over episodes are
finite, and each is evaluated just as it is written, with θ and γ as symbols.
"""

from collections.abc import Callable, Iterator
from functools import cache

from sympy import Integer, Rational

from pgcalc.methods.learning import scaled
from pgcalc.methods.signals import discounted_sum
from pgcalc.methods.theory.mdp import Outcome
from pgcalc.methods.theory.reasoning import Derivation, Line, expectation, gradient_in, real
from pgcalc.working.terms import Constant, Ln, Named, Power, Product, Series, Sum, Term, Typical, as_term
from pgcalc.working.vector_terms import Entry, Stack

# By state and then by action: the next state, the reward and the chance in tenths.
OUTCOMES = [
    [[Outcome(to, Integer(reward), Rational(tenths, 10)) for to, reward, tenths in action] for action in state]
    for state in (
        ([(1, 1, 7), (2, -2, 3)], [(1, 0, 2), (None, 4, 8)]),
        ([(2, 3, 10)], [(2, -1, 5), (None, 2, 5)]),
        ([(None, 5, 10)], [(None, -3, 10)]),
    )
]
_STATES = _TIMES = range(len(OUTCOMES))
_THETA, _GAMMA, _ALPHA = real("θ", "theta1:4"), real("γ", "gamma"), real("α", "alpha")
_grad = gradient_in(_THETA)
_Path = list[tuple[int, int, Outcome]]  # each step's state, action and outcome


def _pi(s: int, a: int, symbol: str = "π(a|s)") -> Term:
    first = Entry("θ", _THETA, s)
    return Named(symbol, 1 - first if a else first)


def _over_actions(body: Callable[[int], Term]) -> Term:
    return Series("Σₐ", [body(a) for a in range(2)])


def _over_states(letter: str, body: Callable[[int], Term]) -> Term:
    return Series("Σₛ" if letter == "s" else f"Σ_{letter}", [body(s) for s in _STATES])


def _discount(t: int) -> Term:
    return Named("γᵗ", Power(_GAMMA, t))


def _episodes(s: int | None) -> Iterator[_Path]:
    if s is None:
        yield []
        return
    for a, outcomes in enumerate(OUTCOMES[s]):
        yield from ([(s, a, outcome), *rest] for outcome in outcomes for rest in _episodes(outcome.next))


def _chance(path: _Path) -> Term:
    return Product(as_term(1), *(_pi(s, a) * Constant(outcome.probability) for s, a, outcome in path))


def _return(path: _Path) -> Term:
    return Named("Gₜ", discounted_sum([Constant(outcome.reward) for _, _, outcome in path], _GAMMA))


@cache
def _v(s: int, symbol: str = "v(s)") -> Term:
    """v and q are means over whole episodes, so that the Bellman equations are checked and not assumed."""
    return Named(symbol, Sum(*(_chance(path) * _return(path) for path in _episodes(s))))


@cache
def _q(s: int, a: int, symbol: str = "q(s,a)") -> Term:
    paths = [path for path in _episodes(s) if path[0][1] == a]
    return Named(symbol, Sum(*(Constant(path[0][2].probability) * _chance(path[1:]) * _return(path) for path in paths)))


def _p(s: int, a: int, x: int) -> Term:
    return Named("p(x|s,a)", Constant(sum((each.probability for each in OUTCOMES[s][a] if each.next == x), Integer(0))))


def _reward(s: int, a: int) -> Term:
    return Named("r(s,a)", Constant(sum(each.probability * each.reward for each in OUTCOMES[s][a])))


@cache
def _reach(s: int, x: int, t: int, symbol: str = "") -> Term:
    """The chance of being in x, t steps after s."""
    if t == 0:
        return Named(symbol, as_term(int(s == x)))
    ways = _over_actions(lambda a: _pi(s, a) * _over_states("y", lambda y: _p(s, a, y) * _reach(y, x, t - 1)))
    return Named(symbol, ways)


def _own_effect(s: int) -> Term:
    return _over_actions(lambda a: _q(s, a) * _grad(_pi(s, a)))


def _phi(s: int, letter: str = "s") -> Term:
    return Named(f"φ({letter})", _own_effect(s))


def _visits(s: int, x: int, symbol: str) -> Term:
    return Series("Σₜ", [_discount(t) * _reach(s, x, t, symbol) for t in _TIMES])


def _unrolling() -> list[Line]:
    def line(move: str, body: Callable[[int], Term], reason: str) -> Line:
        return Line(move, _in_every_state(body), reason)

    def onward(s: int, body: Callable[[int], Term], here: str = "s", there: str = "x", t: int = 1) -> Term:
        symbol = f"P{'₁₂'[t - 1]}({here},{there})"
        return _GAMMA**t * _over_states(there, lambda x: _reach(s, x, t, symbol) * body(x))

    def after(s: int, a: int, body: Callable[[int], Term]) -> Term:
        return _over_states("x", lambda x: _p(s, a, x) * body(x))

    def slope(letter: str) -> Callable[[int], Term]:
        return lambda x: _grad(_v(x, f"v({letter})"))

    def backed_up(s: int, a: int) -> Term:
        return _reward(s, a) + _GAMMA * after(s, a, lambda x: _v(x, "v(x)"))

    return [
        line("Definition", lambda s: _grad(_over_actions(lambda a: _pi(s, a) * _q(s, a))),
             "A state is worth the mean of its actions' values."),
        line("Product rule", lambda s: _own_effect(s) + _over_actions(lambda a: _pi(s, a) * _grad(_q(s, a))),
             "θ changes the choice now, and through q every later choice. Call the first sum φ(s)."),
        line("Bellman", lambda s: _phi(s) + _over_actions(lambda a: _pi(s, a) * _grad(backed_up(s, a))),
             "q is the mean reward r(s,a), plus γ times the next value. p(x|s,a) is the chance of moving to x."),
        line("No θ in r, p", lambda s: _phi(s) + _GAMMA * _over_actions(lambda a: _pi(s, a) * after(s, a, slope("x"))),
             "The rewards and the moves belong to the environment, so only v(x) has a gradient."),
        line("One step", lambda s: _phi(s) + onward(s, slope("x")),
             "Pₜ(s,x) is the chance of being in x, t steps after s. So P₁(s,x) = Σₐ π(a|s) p(x|s,a)."),
        line("Unroll", lambda s: _phi(s) + onward(s, lambda x: _phi(x, "x") + onward(x, slope("y"), "x", "y")),
             "The line above holds in every state, so put it in for ∇v(x)."),
        line("Two steps", lambda s: _phi(s) + onward(s, lambda x: _phi(x, "x")) + onward(s, slope("y"), "s", "y", 2),
             "Multiply out. Adding over the state x on the way to y gives P₂."),
        line("And so on", lambda s: _over_states("x", lambda x: _visits(s, x, "Pₜ(s,x)") * _phi(x, "x")),
             "t runs from 0, where P₀ is 1 at s alone. The ∇v left over fades away, as γᵗ shrinks or episodes end."),
    ]  # fmt: skip


def _in_every_state(body: Callable[[int], Term]) -> Term:
    return Typical(body(0), Stack(*map(body, _STATES)))


def _along_episodes(body: Callable[[int, _Path], Term]) -> Term:
    """E Σₜ of a term, which is given t and the episode from then on."""
    sums = [(path, Series("Σₜ", [body(t, path[t:]) for t in range(len(path))])) for path in _episodes(0)]
    return expectation(sums[0][1], Sum(*(_chance(path) * total for path, total in sums)))


def _score(rest: _Path) -> Term:
    return _grad(Ln(_pi(*rest[0][:2], "π(Aₜ|Sₜ)")))


def _change(t: int, rest: _Path) -> Term:
    return scaled(_ALPHA, _discount(t), _return(rest), _score(rest))


def _to_reinforce() -> list[Line]:
    left = _grad(_v(0, "J"))
    eta = [Named("η(s)", _visits(0, s, "")) for s in _STATES]
    constant = Named("C", Sum(*eta))

    def under_mu(body: Callable[[int], Term]) -> Term:
        return _over_states("s", lambda s: Named("μ(s)", eta[s] / constant) * body(s))

    def by_score(s: int) -> Term:
        return _over_actions(lambda a: _pi(s, a) * _q(s, a) * _grad(Ln(_pi(s, a))))

    change = _change(1, next(_episodes(0))[1:])
    return [
        Line("Visits", _over_states("s", lambda s: eta[s] * _phi(s)),
             "Start at s₀. η(s) = Σₜ γᵗ Pₜ(s₀,s) counts the visits to s, with one at time t worth γᵗ.", left),
        Line("Normalise", constant * under_mu(_phi),
             "C = Σₛ η(s), so μ = η/C sums to 1. Only if γ = 1 is μ the share of time spent in each state, and C the "
             "mean length of an episode.", left),
        Line("The theorem", under_mu(_own_effect),
             "Proportional, not equal: C is left out. It depends on θ, but is positive, so the direction is right. "
             "No gradient of μ is needed.", left, "∝"),
        Line("Log trick", under_mu(by_score), "∇π = π ∇ ln π. C is still left out.", left, "∝"),
        Line("Sample", _along_episodes(lambda t, rest: _discount(t) * _q(*rest[0][:2], "q(Sₜ,Aₜ)") * _score(rest)),
             "Equal again: an episode under π, with step t weighted by γᵗ, meets s and a C μ(s) π(a|s) times on "
             "average.", left),
        Line("Return", _along_episodes(lambda t, rest: _discount(t) * _return(rest) * _score(rest)),
             "q(Sₜ,Aₜ) is the mean of the return Gₜ, so Gₜ can stand in for it.", left),
        Line("REINFORCE", change,
             "Add α times each step's term to θ. The course leaves out γᵗ, as pgcalc does without --gamma-t actor. "
             "For γ < 1 the mean change then need not point along ∇J.", Named("Δθₜ", change)),
        Line("Unbiased", _ALPHA * left,
             "This is exact if θ stays fixed until the episode ends, and nearly so for a small α otherwise.",
             _along_episodes(lambda t, rest: Named("Δθₜ", _change(t, rest)))),
    ]  # fmt: skip


def theorem() -> Derivation:
    setting = (
        "J = v(s₀) is the mean discounted return from the start s₀. v and q are the values of states and of actions "
        "under π, x and y are states, E is the mean over episodes, and ∇ is the gradient in θ. Either γ < 1, or "
        "episodes end."
    )
    left = _in_every_state(lambda s: _grad(_v(s)))
    return Derivation("The policy gradient theorem", setting, left, _unrolling() + _to_reinforce())

"""Writes the Python function for one run: an environment's moves and the traced formulas, inside one loop."""

from typing import NamedTuple

import sympy

from pgcalc.methods import returns
from pgcalc.methods.parameters import Parameter
from pgcalc.methods.policies import gaussian
from pgcalc.methods.policies.discrete import Discrete
from pgcalc.methods.states import State
from pgcalc.problem.problem import Problem
from pgcalc.training.environments import Environment
from pgcalc.training.source import Lines, assignments, code, dispatch, indented, thresholds
from pgcalc.training.tracing import Trace
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.terms import Quantity

_RUN = """
def run(random, gauss, parameters, step_size, critic_step_size, episodes, max_steps):
    {names}, = parameters
    totals, cut, diverged = [], [], False
    while len(totals) < episodes:
        steps, weight, s = [], 1.0, {start}
        record = steps.append
        try:
{episode}
            sound = {soundness}
        except (OverflowError, ZeroDivisionError):
            sound = False
        if not sound:
            if diverged:
                raise OverflowError
            # The run goes on with its last sound policy, and learns no more.
            {names}, = parameters
            diverged, step_size, critic_step_size = True, 0.0, 0.0
            continue
        parameters = {names},
        totals.append(total)
        cut.append(s >= 0)
    return totals, cut, diverged, parameters, steps, s
"""
_MONTE_CARLO = """
{policy}
for _ in range(max_steps):
{act}
    if s < 0:
        break
{returns}
for (event, reward, a, _), target in zip(steps, reversed(targets)):
{learn}
"""
_BOOTSTRAPPING = """
learned = 0
for t in range(1, max_steps + 1):
{act}
    while learned < t and (s < 0 or t == max_steps or t - learned >= {n}):
        target = 0.0
        if s >= 0:
{value}
        for event, reward, a, _ in reversed(steps[learned:]):
            target = {backup}
{learn}
        learned += 1
    if s < 0:
        break
{returns}
"""
_RETURNS = """
target, targets = 0.0, []
for _, reward, _, _ in reversed(steps):
    target = {backup}
    targets.append(target)
total = target
"""
_LARGEST_SOUND = 1e12


class Program(NamedTuple):
    source: str
    parameters: list[Parameter]
    start: list[float]


def _block(lines: Lines, depth: int = 0) -> str:
    return "\n".join(indented(lines, depth))


def _symbol(name: str) -> Quantity:
    return Quantity(name, name, sympy.Symbol(name))


def write_program(
    problem: Problem, environment: Environment, parameters: list[Parameter], n_step: int | None
) -> Program:
    """`n_step` is None for a Monte Carlo method. Only numbers and names of our own reach the source."""
    symbolic, names, start = problem | {"alpha-w": sympy.Symbol("critic_step_size")}, [], []
    for parameter in parameters:
        assert parameter.start is not None
        entries = arrays.entries(parameter.start.value)
        own = [f"{parameter.stem}_{place}" for place in range(len(entries))]
        symbolic[parameter.key] = parameter.as_given(arrays.shaped_like(parameter.start.value, map(sympy.Symbol, own)))
        names += own
        start += [float(decimal(entry)) for entry in entries]
    actions = problem.get("actions") or [sympy.Symbol("a")]
    traces = [[Trace(symbolic, state, action) for action in actions] for state in environment.states]
    learning = [[trace.learning() for trace in row] for row in traces]
    events = [list(lines) for lines in dict.fromkeys(tuple(lines) for row in learning for lines in row)]
    policies, acts = zip(
        *(
            _acting(environment, state, traces[state][0], [events.index(lines) for lines in row])
            for state, row in enumerate(learning)
        ),
        strict=True,
    )

    gamma = Quantity("gamma", "γ", problem["gamma"])
    backup = code(returns.step_return([_symbol("reward")], 0, gamma, _symbol("target")).evaluate({}))
    learn = dispatch("event", events)
    if any("weight" in line for line in learn):
        learn = [*learn, f"weight *= {code(gamma.value)}"]
    totals = _RETURNS.format(backup=backup)
    if n_step is None:  # the policy stands still while an episode is played
        policy = [line for lines in policies for line in lines]
        episode = _MONTE_CARLO.format(
            policy=_block(policy), act=_block(dispatch("s", acts), 1), returns=totals, learn=_block(learn, 1)
        )
    else:
        act = dispatch("s", [policy + act for policy, act in zip(policies, acts, strict=True)])
        value = dispatch("s", [[f"target = {code(row[0].value('V'))}"] for row in traces])
        episode = _BOOTSTRAPPING.format(
            act=_block(act, 1), n=n_step, value=_block(value, 3), backup=backup, learn=_block(learn, 2), returns=totals
        )
    soundness = " and ".join(
        [f"all(abs(p) < {_LARGEST_SOUND} for p in ({', '.join(names)},))", *(["sigma_0 > 0.0"] * ("sigma_0" in names))]
    )
    source = _RUN.format(
        names=", ".join(names), start=environment.start, episode=_block(episode.splitlines(), 3), soundness=soundness
    )
    return Program(source, parameters, start)


def _acting(environment: Environment, state: int, trace: Trace, events: list[int]) -> tuple[Lines, Lines]:
    """Lines that work out the policy in a state, and lines that then act on it."""
    policy = trace.update.policy
    if isinstance(policy, Discrete):
        totals = {f"below_{state}_{action}": total for action, total in enumerate(trace.running_totals())}
        moves = [environment.move(state, action, event) for action, event in enumerate(events)]
        return trace.prelude + assignments(totals), thresholds(list(totals), moves)
    normal = policy.distribution(State(environment.states[state]), trace.before)
    mean, sigma = _symbol(f"mean_{state}"), _symbol(f"spread_{state}")
    draw = gaussian.sampled(normal._replace(mean=mean, sigma=sigma), _symbol("z")).evaluate({})
    lines = assignments({mean.id: normal.mean.value, sigma.id: normal.sigma.evaluate({})})
    return lines, ["z = gauss()", f"a = {code(draw)}", *environment.move(state, "a", events[0])]

"""Writes the Python function for one run: an environment's moves and the traced formulas, inside one loop."""

from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import sympy

from pgcalc.methods import gaussian
from pgcalc.methods.batch import State
from pgcalc.methods.discrete import Direct, Discrete
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.signals import discounted_sum
from pgcalc.methods.update import Update
from pgcalc.training.environments import Environment
from pgcalc.training.source import Lines, assignments, code, dispatch, indented, thresholds
from pgcalc.training.tracing import Trace, in_symbols, symbol
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import add

_RUN = """
def run(random, gauss, parameters, step_size, critic_step_size, episodes, max_steps):
    {names}, = parameters
    totals, cut, diverged, played = [], [], False, None
    while len(totals) < episodes:
        steps, weight, s = [], 1.0, {start}
        record = steps.append
        try:
{episode}
            sound = {soundness}
        except (ArithmeticError, ValueError):
            sound = False
        if not sound:
            # The run goes on with its last sound policy, and learns no more.
            if diverged:  # even that one cannot be played, so it takes the one before
                if not played:
                    raise OverflowError
                parameters, played = played, None
            {names}, = parameters
            diverged, step_size, critic_step_size = True, 0.0, 0.0
            continue
        parameters, played = ({names},), parameters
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


def _entries(parameters: list[Parameter]) -> list[sympy.Expr]:
    return [entry for parameter in parameters if parameter.start for entry in arrays.entries(parameter.start.value)]


def write_program(plan: Update, environment: Environment, n_step: int | None) -> Program:
    """`n_step` is None for a Monte Carlo method. Only numbers and names of our own reach the source."""
    parameters, states, gamma = plan.learned, plan.batch[0].states[:-1], plan.batch[0].discounts[0]
    plan = replace(
        plan,
        actors=tuple(in_symbols(actor, "step_size") for actor in plan.actors),
        critic_learner=plan.critic_learner and in_symbols(plan.critic_learner, "critic_step_size"),
        average_learner=plan.average_learner and in_symbols(plan.average_learner),
    )
    names, start = [entry.name for entry in _entries(plan.learned)], [float(decimal(e)) for e in _entries(parameters)]
    actions = (
        [*map(sympy.Integer, range(len(plan.policy.actions)))]
        if isinstance(plan.policy, Discrete)
        else [sympy.Symbol("a")]
    )
    traces = [[Trace(plan, state, action) for action in actions] for state in states]
    learning = [[trace.learning() for trace in row] for row in traces]
    events = [list(lines) for lines in dict.fromkeys(tuple(lines) for row in learning for lines in row)]
    policies, acts = [], []
    for row, state in enumerate(states):
        own = [events.index(lines) for lines in learning[row]]
        policy, act = _acting(plan, environment, row, state, traces[row][0], own)
        policies.append(policy)
        acts.append(act)

    backup = code(discounted_sum([symbol("reward")], gamma, symbol("target")).evaluate({}))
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
        value = dispatch("s", [[f"target = {code(row[0].steps['V'].value)}"] for row in traces])
        episode = _BOOTSTRAPPING.format(
            act=_block(act, 1), n=n_step, value=_block(value, 3), backup=backup, learn=_block(learn, 2), returns=totals
        )
    resets = [f"{entry} = 0.0" for trace in traces[0][0].traces for entry in arrays.entries(trace.value)]
    soundness = " and ".join(
        [f"all(abs(p) < {_LARGEST_SOUND} for p in ({', '.join(names)},))", *(["sigma_0 > 0.0"] * ("sigma_0" in names))]
    )
    source = _RUN.format(
        names=", ".join(names),
        start=environment.start,
        episode=_block(resets + episode.splitlines(), 3),
        soundness=soundness,
    )
    return Program(source, parameters, start)


def _acting(
    plan: Update, environment: Environment, row: int, state: State, trace: Trace, events: list[int]
) -> tuple[Lines, Lines]:
    """Lines that work out the policy in a state, and lines that then act on it."""
    if isinstance(plan.policy, Discrete):
        totals = {f"below_{row}_{a}": total for a, total in enumerate(accumulate(trace.steps["pi"].value[:-1], add))}
        moves = [environment.move(row, action, event) for action, event in enumerate(events)]
        chances = ", ".join(map(code, trace.steps["pi"].value))
        guard = [f"if min({chances}) <= 0.0: raise ValueError"] if isinstance(plan.policy, Direct) else []
        return trace.prelude + guard + assignments(totals), thresholds(list(totals), moves)
    normal = plan.policy.at(trace, state, starting(*plan.learned))
    mean, sigma = symbol(f"mean_{row}"), symbol(f"spread_{row}")
    draw = gaussian.sampled(mean, sigma, symbol("z")).term.evaluate({})
    lines = assignments({mean.id: normal.mean.value, sigma.id: normal.sigma.evaluate({})})
    return lines, ["z = gauss()", f"a = {code(draw)}", *environment.move(row, "a", events[0])]

"""A small Markov decision process, from a problem's givens or built in."""

from functools import cache

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, about, listed
from pgcalc.methods.batch import State
from pgcalc.methods.theory.mdp import Mdp, Outcome
from pgcalc.problem.numbers import Table
from pgcalc.problem.problem import Problem, read_problem
from pgcalc.problem.text import Names, is_end_marker
from pgcalc.working.arrays import is_matrix, total
from pgcalc.working.notation import Notation
from pgcalc.working.precision import sign
from pgcalc.working.scalars import ONE, sub


@cache
def _corridor() -> Problem:
    # Where right and left lead from each state. The middle one has them reversed.
    moves = {"s1": ("s2", "s1"), "s2": ("s1", "s3"), "s3": ("terminal", "s2")}
    transitions = [
        {"state": state, "action": action, "next": after, "reward": -1}
        for state, ends in moves.items()
        for action, after in zip(("right", "left"), ends, strict=True)
    ]
    givens = {"states": list(moves), "actions": "right,left", "start": "s1", "gamma": 1, "x": "1,0;0,1"}
    return read_problem(givens | {"transitions": transitions})


def corridor_givens(problem: Problem) -> Problem:
    """What the corridor adds to a problem. Its features give way to a policy that has no use for them."""
    if clashing := [key for key in ("states", "actions", "transitions") if key in problem]:
        raise InputError(f"env: the corridor has its own {listed(clashing)}. Leave out one or the other.")
    theta = problem.get("theta")
    own_features = (
        bool(problem.keys() & {"features", "model"})
        or ("policy" in problem and problem["policy"] != "softmax")
        or isinstance(theta, Table)
        or is_matrix(theta)
    )
    return {
        key: value for key, value in _corridor().items() if key not in problem and not (key == "x" and own_features)
    }


def read_mdp(problem: Problem, continuing: bool = False) -> Mdp:
    needed = ("states", "actions", "start", "transitions", *([] if continuing else ["gamma"]))
    if absent := [key for key in needed if key not in problem]:
        raise MissingGiven(f"an MDP needs {listed(absent)}. Give a file with --from, or use --env corridor.")
    states, actions = problem["states"], problem["actions"]
    if len(states) > limits.MDP_STATES or len(actions) > limits.MDP_ACTIONS:
        raise InputError(f"states: the limit is {limits.MDP_STATES} states and {limits.MDP_ACTIONS} actions.")
    with about("start"):
        start = states.place(problem["start"], "the states")
    outcomes: list[list[list[Outcome]]] = [[[] for _ in actions] for _ in states]
    for number, move in enumerate(problem["transitions"], 1):
        with about(f"transitions: number {number}"):
            after = None if is_end_marker(move.next, states) else states.place(move.next, "the states")
            listing = outcomes[states.place(move.state, "the states")][actions.place(move.action, "the actions")]
            if is_end_marker(move.state, states) and (after is not None or sign(move.reward)):
                raise InputError("terminal ends the episode, so nothing follows it. Take it out of states.")
        if sign(move.probability):
            listing.append(Outcome(after, move.reward, move.probability))
    mdp = Mdp(tuple(State(name, "episode") for name in states), start, outcomes)
    _check_probabilities(mdp, actions)
    if not continuing and problem["gamma"] is ONE:
        _check_ends(mdp)
    return mdp


def _check_probabilities(mdp: Mdp, actions: Names) -> None:
    for state, by_action in zip(mdp.names, mdp.outcomes, strict=True):
        for action, outcomes in zip(actions, by_action, strict=True):
            chance = total(outcome.probability for outcome in outcomes)
            if sign(sub(chance, ONE)):
                advice = (
                    'Fractions such as "1/3" work.'
                    if outcomes
                    else 'Give it a transition; an end state is next = "terminal", and is not listed in states.'
                )
                raise InputError(
                    f"transitions: the probabilities for {action} in {state} sum to {Notation()(chance)}, not 1. "
                    f"{advice}"
                )


def _check_ends(mdp: Mdp) -> None:
    """Every action has some chance, so it is enough that some path leads from each state to the end."""
    ending: set[int | None] = {None}
    while more := {
        state for state, by_action in enumerate(mdp.outcomes)
        if state not in ending and any(outcome.next in ending for outcomes in by_action for outcome in outcomes)
    }:  # fmt: skip
        ending |= more
    if trapped := [name for state, name in enumerate(mdp.names) if state not in ending]:
        raise InputError(
            f"transitions: from {listed(trapped)} no path reaches terminal, so with gamma = 1 an episode can run "
            'for ever and has no value. Add a transition with next = "terminal", or make gamma less than 1.'
        )

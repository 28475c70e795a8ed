"""Where training happens: an MDP, or pgcalc's own model of lane keeping. Each writes its moves as Python lines."""

import math
from abc import ABC, abstractmethod
from itertools import accumulate

from pgcalc.methods.theory.mdp import Mdp
from pgcalc.question.states import LANE_REWARDS
from pgcalc.training.source import Lines, indented, thresholds
from pgcalc.working.precision import decimal

END = -1


class Environment(ABC):
    start: str  # an expression for the first state

    @abstractmethod
    def move(self, state: int, action: int | str, event: int) -> Lines:
        """Lines that take an action, log the step and set `s` to the next state."""

    @abstractmethod
    def best_return(self, gamma: float, sigma: float) -> float | None: ...


def _logged(event: int, reward: float, action: int | str, state: int) -> str:
    return f"record(({event}, {reward!r}, {action}, {state}))"


class Tabular(Environment):
    def __init__(self, mdp: Mdp) -> None:
        self.start, self._first = str(mdp.start), mdp.start
        self.outcomes = [
            [
                [
                    (END if o.next is None else o.next, float(decimal(o.reward)), float(decimal(o.probability)))
                    for o in each
                ]
                for each in state
            ]
            for state in mdp.outcomes
        ]

    def move(self, state: int, action: int | str, event: int) -> Lines:
        outcomes = self.outcomes[state][int(action)]
        branches = [[_logged(event, reward, action, state), f"s = {after}"] for after, reward, _ in outcomes]
        return thresholds([repr(total) for total in accumulate(chance for _, _, chance in outcomes)], branches)

    def best_return(self, gamma: float, sigma: float) -> float | None:
        """By value iteration; None if it does not settle, as when a loop pays for ever."""
        values = [0.0] * (len(self.outcomes) + 1)  # the last is the terminal state's
        for _ in range(2_000_000 // sum(len(each) for state in self.outcomes for each in state)):
            new = [
                max(sum(p * (r + gamma * values[s]) for s, r, p in each) for each in state) for state in self.outcomes
            ]
            if max(abs(a - b) for a, b in zip(new, values, strict=False)) < 1e-12:
                return new[self._first]
            values = [*new, 0.0]
        return None


class LaneKeeping(Environment):
    """The car is at -1, 0 or 1. Steering a takes it to the nearest of those to position - 1.25a.

    The sign follows the course, where a negative action brings the car back from the left.
    """

    GAIN, STEPS = 1.25, 20
    start = "int(3.0 * random())"

    def move(self, state: int, action: int | str, event: int) -> Lines:
        position = [
            f"position = {state - 1.0} - {self.GAIN} * {action}",
            "s = 0 if position < -0.5 else 2 if position > 0.5 else 1",
        ]
        return [
            _logged(event, float(LANE_REWARDS[state]), action, state),
            f"if len(steps) < {self.STEPS}:",
            *indented(position),
            "else:",
            f"    s = {END}",
        ]

    def best_return(self, gamma: float, sigma: float) -> float:
        """With the best means, every step lands in the center with the same chance."""
        centred = math.erf(0.5 / (self.GAIN * sigma * math.sqrt(2))) if sigma else 1.0
        return 1 / 3 + centred * sum(gamma**t for t in range(1, self.STEPS))

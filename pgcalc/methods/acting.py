"""Plans for the policy on its own, with nothing learned: `mu`, `policy`, `sample` and `grad-logpi`."""

from dataclasses import dataclass
from typing import Any

from pgcalc.methods.batch import Action, State
from pgcalc.methods.discrete import Chances
from pgcalc.methods.gaussian import MEAN, Gaussian
from pgcalc.methods.heads import starting
from pgcalc.methods.policy import Policy, log_probability
from pgcalc.methods.recorder import Recorder
from pgcalc.working.steps import Step


@dataclass(frozen=True)
class Means:
    policy: Gaussian
    states: tuple[State, ...]
    by_name: bool

    def work(self, work: Recorder) -> list[Step]:
        current = starting(*self.policy.parameters)
        if not self.by_name:
            return [work.result(self.policy.mean(work, self.states[0], current))]
        lines = ((s.name, MEAN.of(self.policy.output(s, current))) for s in self.states)
        return [work.step(line._replace(label=f"Mean in {name}"), None, name, f"mu_{name}") for name, line in lines]


@dataclass(frozen=True)
class InState:
    policy: Policy[Any]
    state: State
    action: Action | None

    def distribution(self, work: Recorder) -> Any:
        return self.policy.at(work, self.state, starting(*self.policy.parameters))


class Probabilities(InState):
    def work(self, work: Recorder) -> list[Step]:
        distribution = self.distribution(work)
        taken = None
        if self.action:
            taken = self.policy.probability(work, distribution, self.policy.act(work, distribution, self.action))
            work.step(log_probability(taken))
        return [work.result(distribution.pi) if isinstance(distribution, Chances) else work.steps["pi"]]


class Sample(InState):
    def work(self, work: Recorder) -> list[Step]:
        assert self.action is not None
        distribution = self.distribution(work)
        if isinstance(self.policy, Gaussian):
            self.policy.show_bands(work, distribution)
        return [work.result(self.policy.act(work, distribution, self.action))]


class Scores(InState):
    def work(self, work: Recorder) -> list[Step]:
        assert self.action is not None
        distribution = self.distribution(work)
        scores = self.policy.scores(work, distribution, self.policy.act(work, distribution, self.action))
        return list(map(work.result, scores.values()))

"""Plans for the policy on its own, with nothing learned: `mu`, `policy`, `sample` and `grad-logpi`."""

from dataclasses import dataclass
from typing import Any

from pgcalc.methods.batch import Action, State
from pgcalc.methods.discrete import PROBABILITIES, Chances, OwnRow
from pgcalc.methods.gaussian import MEAN, Gaussian
from pgcalc.methods.heads import starting
from pgcalc.methods.objectives import OldPolicy, ratio
from pgcalc.methods.policy import Policy, log_probability
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working.arrays import entries
from pgcalc.working.scalars import ZERO
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Named, Quantity, Term


@dataclass(frozen=True)
class Means:
    policy: Gaussian
    states: tuple[State, ...]
    by_name: bool

    def work(self, work: Recorder) -> list[Step]:
        current = starting(*self.policy.parameters)
        if not self.by_name:
            return [work.result(self.policy.mean(work, self.states[0], current))]
        results = []
        for state in self.states:
            work.place = Place(state=state.name)
            line = MEAN.of(self.policy.output(state, current))._replace(label=f"Mean in {state.name}")
            results.append(work.step(line, None, state.name))
        return results


@dataclass(frozen=True)
class InState:
    policy: Policy[Any]
    state: State
    action: Action | None

    def distribution(self, work: Recorder) -> Any:
        return self.policy.at(work, self.state, starting(*self.policy.parameters))


@dataclass(frozen=True)
class Probabilities:
    """π and its entropy in one state or in each, and how far it is from an old policy."""

    policy: Policy[Any]
    states: tuple[State, ...]
    by_name: bool
    action: Action | None
    old: OldPolicy | Quantity | None

    def work(self, work: Recorder) -> list[Step]:
        results = []
        for state in self.states:
            work.place = Place(f"In {state.name}", state=state.name) if self.by_name else Place()
            results += self._in_state(work, state)
        return results

    def _in_state(self, work: Recorder, state: State) -> list[Step]:
        policy = self.policy
        new = policy.at(work, state, starting(*policy.parameters))
        action = policy.act(work, new, self.action) if self.action else None
        pi = policy.probability(work, new, action) if action else new.pi if isinstance(new, Chances) else None
        labels = new.pi.labels if pi and not action else None
        if pi and ZERO not in entries(pi.evaluate({})):
            work.step(log_probability(pi), labels)
        entropy = None if isinstance(policy, OwnRow) else work.step(policy.entropy(new))
        results = [work.known(PROBABILITIES) or entropy]
        old_pi: Term | None = self.old if isinstance(self.old, Quantity) else None
        divergences = {}
        if isinstance(self.old, OldPolicy):
            old = self.old.at(work, state)
            old_pi = self.old.probability(work, old, action) if action else old.pi if isinstance(old, Chances) else None
            divergences = {("old", "new"): policy.divergence(old, new), ("new", "old"): policy.divergence(new, old)}
        if pi and old_pi and ZERO not in entries(old_pi.evaluate({})):
            results.append(work.step(ratio(pi, Named("π_old", old_pi)), labels))
        results += [
            work.step(Line(f"kl_{p}_{q}", "Divergence", f"KL({p}‖{q})", term))
            for (p, q), term in divergences.items()
            if term
        ]
        return list(filter(None, results))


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

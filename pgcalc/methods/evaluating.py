"""The plan for signals on their own, with no change to the policy: `return`, `td-error` and `advantage`."""

from dataclasses import dataclass

from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.critics import Critic
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.learning import Learner, Learning
from pgcalc.methods.recorder import Recorder
from pgcalc.methods.signals import ADVANTAGE, TD_ERROR, VALUE, Signal
from pgcalc.working.steps import Step


@dataclass(frozen=True)
class Signals:
    batch: Batch
    signal: Signal
    parameters: tuple[Parameter, ...]
    as_advantage: bool = False

    def work(self, work: Recorder) -> list[Step]:
        results, total = [], count_steps(self.batch)
        signals = self.signal.over(work, self.batch, starting(*self.parameters))
        for episode, signal_at in zip(self.batch, signals, strict=True):
            for t in episode.forwards(work, total):
                signal = work.result(signal_at(t))
                on_the_way = {line.symbol[0]: step for line in (VALUE, TD_ERROR) if (step := work.known(line))}
                if self.as_advantage and signal.kind != ADVANTAGE.kind:
                    on_the_way.pop("δ", None)
                    signal = work.step(ADVANTAGE.of(signal))
                results.append(signal)
                if total > 1:
                    work.tabulate(episode.row(t) | {"R": episode.rewards[t], **on_the_way, signal.symbol[0]: signal})
        return results


@dataclass(frozen=True)
class CriticStep:
    """One transition's δ, and the critic's step along it."""

    error: Signals
    critic: Critic
    learner: Learner

    def work(self, work: Recorder) -> list[Step]:
        (delta,), (episode,), current = self.error.work(work), self.error.batch, starting(self.critic.parameter)
        learning = Learning(work, self.learner, current)
        learning.add(episode, 0, delta, self.critic.gradient(work, episode, 0, current))
        return [delta, *filter(None, [learning.apply()])]

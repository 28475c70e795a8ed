"""The plan for signals on their own, with no change to the policy: `return`, `td-error` and `advantage`."""

from dataclasses import dataclass

from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.critics import Critic
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.learning import Learner, Learning
from pgcalc.methods.recorder import Recorder
from pgcalc.methods.signals import ADVANTAGE, RETURN, TD_ERROR, VALUE, Signal
from pgcalc.working.steps import Step

_ON_THE_WAY = (RETURN, VALUE, TD_ERROR, ADVANTAGE)


@dataclass(frozen=True)
class Signals:
    batch: Batch
    signal: Signal
    parameters: tuple[Parameter, ...]

    def work(self, work: Recorder) -> list[Step]:
        results, total = [], count_steps(self.batch)
        signals = self.signal.over(work, self.batch, starting(*self.parameters))
        for episode, signal_at in zip(self.batch, signals, strict=True):
            for t in episode.forwards(work, total, headed=bool(episode.rewards)):
                signal = work.result(signal_at(t))
                results.append(signal)
                if total > 1:
                    reward = {"R": episode.rewards[t]} if episode.rewards else {}
                    steps = [step for line in _ON_THE_WAY if (step := work.known(line))]
                    work.tabulate(
                        episode.row(t) | reward | {step.symbol[:1] or "Â - b": step for step in (*steps, signal)}
                    )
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

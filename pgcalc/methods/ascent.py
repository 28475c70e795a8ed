"""What `update` and `gradient` share: at each step, a policy, a signal, and the objectives' gradient."""

from dataclasses import dataclass
from typing import Any

from pgcalc.methods.batch import Batch, Episode
from pgcalc.methods.critics import Critic
from pgcalc.methods.heads import Current
from pgcalc.methods.learning import scaled
from pgcalc.methods.objectives import Objective, Sample
from pgcalc.methods.policy import SCORE, Policy
from pgcalc.methods.recorder import Recorder, Stated
from pgcalc.methods.signals import AtTime, Signal
from pgcalc.working.terms import Quantity, Sum, Term


@dataclass(frozen=True)
class Ascent:
    batch: Batch
    policy: Policy[Any]
    signal: Signal
    critic: Critic
    objectives: tuple[Objective, ...]
    stated_scores: tuple[Stated, ...]  # one for each step of the batch, or none

    def sample(self, work: Recorder, episode: Episode, t: int, signal_at: AtTime, current: Current) -> Sample:
        policy, state, theta = self.policy, episode.states[t], self.policy.head.theta.name

        def acted() -> tuple[Any, Quantity, dict[str, Quantity]]:
            distribution = policy.at(work, state, current)
            action = policy.act(work, distribution, episode.actions[t])
            return distribution, action, policy.scores(work, distribution, action)

        if self.stated_scores:
            score = work.unless_stated(self.stated_scores[episode.earlier_steps + t], SCORE, lambda: acted()[2][theta])
            return Sample(state, None, None, signal_at(t), {theta: score})
        distribution, action, scores = acted()
        return Sample(state, distribution, action, signal_at(t), scores)

    def directions(self, work: Recorder, sample: Sample) -> dict[str, tuple[Term, ...]]:
        """For each parameter, the factors of the gradient of the objectives' sum."""
        gradients = [objective.gradient(work, self.policy, sample) for objective in self.objectives]
        each = {name: [gradient[name] for gradient in gradients if name in gradient] for name in sample.scores}
        return {name: own[0] if len(own) == 1 else (Sum(*(scaled(*one) for one in own)),) for name, own in each.items()}

    def row(self, episode: Episode, t: int, sample: Sample) -> dict[str, Quantity | str]:
        taken = {"A": self.policy.shown(sample.action)} if sample.action else {}
        reward = {"R": episode.rewards[t]} if episode.rewards else {}
        return episode.row(t) | taken | reward | {sample.signal.symbol[:1] or "Â": sample.signal}

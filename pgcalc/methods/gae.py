"""Generalised advantage estimation: Âₜ = δₜ + γλÂₜ₊₁."""

from dataclasses import dataclass, replace
from typing import TypeVar

from pgcalc.methods.batch import Episode
from pgcalc.methods.critics import LinearCritic
from pgcalc.methods.heads import Current
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.methods.signals import AtTime, Bootstrapped, ByEpisode
from pgcalc.working.notation import subscript
from pgcalc.working.terms import Quantity, Term
from pgcalc.working.vector_terms import Dot

Amount = TypeVar("Amount", Term, float)  # marking tries bugs on a long rollout in floats
GAE = Line("advantage", "GAE", "Âₜ")


def smoothed(now: Amount, gamma: Amount, trace: Amount, later: Amount | None) -> Amount:
    """This step's term, plus γλ times the next step's total."""
    return now if later is None else now + gamma * trace * later


@dataclass(frozen=True)
class Gae(ByEpisode):
    """For a critic that stays as it is through the episode."""

    td: Bootstrapped
    trace: Quantity

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        if episode.lone and episode.end == 1:
            only = work.step(GAE.of(self.td.error(work, episode, 0, current)))
            return lambda t: only
        whole = replace(episode, lone=False)  # even one update needs every later δ
        advantages: dict[int, Quantity] = {}
        for t in whole.backwards(work, "Advantages, from the end backwards"):
            delta = self.td.error(work, whole, t, current)
            advantages[t] = work.step(GAE.of(smoothed(delta, whole.discounts[t], self.trace, advantages.get(t + 1))))
        return advantages.__getitem__


class GaeLookingAhead(Gae):
    """With the weights that the step before left: every later δ is worked again at each step."""

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        def later_error(t: int) -> Quantity:
            with work.aside():
                value = self.td.critic.value(work, episode, t, current)
                term = self.td.target(work, episode, t, current) - value
            return work.step(Line(f"delta_{t}_seen_from", "Later TD error", "δ" + subscript(t), term))

        def at(t: int) -> Quantity:
            deltas = [self.td.error(work, episode, t, current), *map(later_error, range(t + 1, episode.end))]
            term: Term = deltas[-1]
            for delta in reversed(deltas[:-1]):
                term = smoothed(delta, episode.discounts[t], self.trace, term)
            return work.step(GAE.of(term))

        return at


class GaeRegrouped(Gae):
    """The same for a long episode, at a cost that grows only linearly.

    Âₜ is linear in w, so its reward part and its feature part are each summed once, and not again at every step.
    """

    def along(self, work: Recorder, episode: Episode, current: Current) -> AtTime:
        critic = self.td.critic
        assert isinstance(critic, LinearCritic)
        rewards: dict[int, Quantity] = {}
        features: dict[int, Quantity] = {}
        for t in episode.backwards(work, "GAE's sums, from the end backwards"):
            gamma, here = episode.discounts[t], critic.features(episode, t)
            change = -here if episode.is_terminal(t + 1) else gamma * critic.features(episode, t + 1) - here
            term = smoothed(episode.rewards[t], gamma, self.trace, rewards.get(t + 1))
            rewards[t] = work.step(Line("gae_rewards", "Rewards", "ρₜ", term))
            term = smoothed(change, gamma, self.trace, features.get(t + 1))
            features[t] = work.step(Line("gae_features", "Features", "ζₜ", term))

        def at(t: int) -> Quantity:
            self.td.error(work, episode, t, current)
            return work.step(GAE.of(rewards[t] + Dot(current["w"], features[t])))

        return at

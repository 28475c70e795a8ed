"""The plan for `update`: policy and signal, joined by the update rule, over a batch."""

from dataclasses import dataclass
from typing import Any, Literal

from pgcalc.methods.batch import Batch, Episode, count_steps
from pgcalc.methods.critics import Critic
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.learning import Learner, Learning
from pgcalc.methods.policy import SCORE, Policy, log_probability
from pgcalc.methods.recorder import Line, Recorder, Stated
from pgcalc.methods.signals import AtTime, Signal
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Quantity, Series, Term

Timing = Literal["sequential", "summed", "mean", "per-episode"]


@dataclass(frozen=True)
class Update:
    batch: Batch
    policy: Policy[Any]
    signal: Signal
    actors: tuple[Learner, ...]
    critic: Critic
    critic_learner: Learner | None = None
    timing: Timing = "sequential"
    stated_score: Stated | None = None
    shows_new_policy: bool = False
    shows_loss: bool = False

    @property
    def learners(self) -> list[Learner]:
        return [*self.actors, *filter(None, [self.critic_learner])]

    @property
    def learned(self) -> list[Parameter]:
        return [learner.parameter for learner in self.learners]

    def work(self, work: Recorder) -> list[Step]:
        return _Updating(self, work).results()


class _Updating:
    def __init__(self, plan: Update, work: Recorder) -> None:
        self.plan, self.work, self.policy = plan, work, plan.policy
        self.current = starting(plan.critic.parameter, *plan.learned)
        self.learning = [Learning(work, learner, self.current) for learner in plan.learners]
        self.actors, self.critics = self.learning[: len(plan.actors)], self.learning[len(plan.actors) :]
        self.policy_after: Step | None = None
        self.losses: list[Term] = []

    def results(self) -> list[Step]:
        plan, work, total = self.plan, self.work, count_steps(self.plan.batch)
        for episode, signal_at in zip(plan.batch, plan.signal.over(work, plan.batch, self.current), strict=True):
            for t in episode.forwards(work, total):
                self.time_step(episode, t, signal_at)
            if plan.timing == "per-episode" and episode.number:
                work.place = Place(f"After episode {episode.number}", episode.number, None, episode.earlier_steps)
                self.apply_totals()
        work.place = Place("" if plan.timing == "sequential" else "All the changes together")
        if self.actors[0].due:
            self.apply_totals()
        finals = {each.name: step for each in self.learning if (step := each.final())}
        instead = () if self.actors[0].value else (self.actors[0].change, self.policy_after)
        results = [*filter(None, instead), *finals.values(), *self.policy.implied_results(work, dict(finals))]
        return [*results, self.loss()] if plan.shows_loss else results

    def time_step(self, episode: Episode, t: int, signal_at: AtTime) -> None:
        plan, work, sequential = self.plan, self.work, self.plan.timing == "sequential"
        distribution, action, scores = self.act(episode, t)
        signal = signal_at(t)
        if plan.shows_loss and action:
            self.losses.append(signal * work.step(log_probability(self.policy.probability(work, distribution, action))))
        directions = [(each, plan.critic.gradient(work, episode, t, self.current)) for each in self.critics]
        for each, direction in directions + [(actor, scores[actor.name]) for actor in self.actors]:
            each.add(episode, t, signal, direction)
            if sequential:
                self.apply(each)
        if plan.shows_new_policy and (change := self.actors[0].change):
            new: dict[str, Term] = {actor.name: actor.value for actor in self.actors if actor.value}
            self.policy_after = self.policy.afterwards(work, episode.states[0], distribution, new, change)
        if action and not episode.lone:
            row = episode.row(t) | {"A": self.policy.shown(action), "R": episode.rewards[t], signal.symbol[0]: signal}
            for each in self.learning:
                symbol, step = (each.new_symbol, each.value) if sequential else (each.change_symbol, each.change)
                row[symbol] = step or ""
            work.tabulate(row)

    def act(self, episode: Episode, t: int) -> tuple[Any, Quantity | None, dict[str, Quantity]]:
        """The policy in this state, the action taken, and its scores; only the last if the score is stated."""
        work, policy, theta = self.work, self.policy, self.actors[0].name

        def compute() -> tuple[Any, Quantity | None, dict[str, Quantity]]:
            distribution = policy.at(work, episode.states[t], self.current)
            action = policy.act(work, distribution, episode.actions[t])
            return distribution, action, policy.scores(work, distribution, action)

        if self.plan.stated_score is None:
            return compute()
        return None, None, {theta: work.unless_stated(self.plan.stated_score, SCORE, lambda: compute()[2][theta])}

    def apply(self, learning: Learning) -> None:
        if new := learning.apply():
            self.policy.check(learning.name, new)

    def apply_totals(self) -> None:
        for each in self.learning:
            each.add_total(len(self.plan.batch) if self.plan.timing == "mean" else None)
            self.apply(each)

    def loss(self) -> Step:
        typical = Quantity("", "signal", None) * Quantity("", "ln π", None)
        total = self.losses[0] if self.plan.batch[0].lone else Series("Σ", self.losses, typical)
        return self.work.step(Line("loss", "Surrogate loss", "L", -total))

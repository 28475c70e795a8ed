"""The plan for `update`: the objectives, ascended step by step over a batch."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pgcalc.methods.ascent import Ascent
from pgcalc.methods.batch import Episode, State, count_steps
from pgcalc.methods.heads import Current, Parameter, starting
from pgcalc.methods.learning import Learner, Learning
from pgcalc.methods.objectives import Sample
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.methods.signals import AtTime
from pgcalc.working.precision import holds_symbol
from pgcalc.working.scalars import Diverged
from pgcalc.working.steps import Place, Step, Summary
from pgcalc.working.terms import Quantity, Series, Sum, Term

Timing = Literal["sequential", "summed", "mean", "per-episode"]


@dataclass(frozen=True)
class Update(Ascent):
    actors: tuple[Learner, ...]
    critic_learner: Learner | None
    average_learner: Learner | None  # of the average reward
    timing: Timing
    new_policy_in: tuple[State, ...]
    shows_loss: bool

    @property
    def learners(self) -> list[Learner]:
        return [*self.actors, *filter(None, [self.critic_learner, self.average_learner])]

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
        self.ascended: list[Term] = []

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
        results += [self.loss()] if plan.shows_loss else []
        if not plan.batch[0].lone and "theta" in finals and not holds_symbol(finals["theta"].value):
            self.show_new_policy({"theta": finals["theta"]})
        return results

    def time_step(self, episode: Episode, t: int, signal_at: AtTime) -> None:
        plan, work, sequential = self.plan, self.work, self.plan.timing == "sequential"
        sample = plan.sample(work, episode, t, signal_at, self.current)
        rising = plan.directions(work, sample)
        if plan.shows_loss:
            values = [objective.value(work, self.policy, sample) for objective in plan.objectives]
            self.ascended.append(Sum(*values) if len(values) > 1 else values[0])
        error = plan.signal.for_critic(sample.signal)
        directions: list[tuple[Learning, tuple[Term | None, ...]]] = [
            (
                each,
                (
                    error,
                    plan.critic.gradient(work, episode, t, self.current)
                    if each.learner is plan.critic_learner
                    else None,
                ),
            )
            for each in self.critics
        ]
        for each, direction in directions + [(actor, rising[actor.name]) for actor in self.actors]:
            each.add(episode, t, *direction)
            if sequential:
                self.apply(each)
        if episode.lone:
            self.afterwards(sample)
        else:
            shown = [
                (e.new_symbol, e.value) if sequential and e.value else (e.change_symbol, e.change)
                for e in self.learning
            ]
            work.tabulate(plan.row(episode, t, sample) | {symbol: step or "" for symbol, step in shown})

    def afterwards(self, sample: Sample) -> None:
        if self.plan.new_policy_in and (change := self.actors[0].change):
            new: Current = {actor.name: actor.value for actor in self.actors if actor.value}
            self.policy_after = self.new_policy(sample.state, sample.distribution, new, change)

    def new_policy(self, state: State, before: Any, new: Current, change: Term) -> Step | None:
        """A formula may have no value at the new θ, which is a result all the same."""
        with suppress(ZeroDivisionError, Diverged):
            return self.policy.afterwards(self.work, state, before, new, change)
        return None

    def show_new_policy(self, new: Current) -> None:
        rows: list[list[Quantity | str]] = []
        for state in self.plan.new_policy_in:
            name = state.name if self.policy.head.features else None
            self.work.place = Place(f"The new policy in {name or 'every state'}", state=name, optional=True)
            if step := self.new_policy(state, None, new, new["theta"]):
                rows.append([name or "any", step])
                column = f"{step.symbol} ({', '.join(step.labels)})" if step.labels else step.symbol
        if rows:
            self.work.summaries.append(Summary("The new policy", ["S", column], rows))

    def apply(self, learning: Learning) -> None:
        if new := learning.apply():
            self.policy.check(learning.name, new)

    def apply_totals(self) -> None:
        for each in self.learning:
            each.add_total(len(self.plan.batch) if self.plan.timing == "mean" else None)
            self.apply(each)

    def loss(self) -> Step:
        plain = len(self.plan.objectives) == 1 and not isinstance(self.ascended[0], Step)
        typical = (
            Quantity("", "signal", None) * Quantity("", "ln π", None) if plain else Quantity("", "objective", None)
        )
        total = self.ascended[0] if self.plan.batch[0].lone else Series("Σ", self.ascended, typical)
        return self.work.step(Line("loss", "Surrogate loss", "L", -total))

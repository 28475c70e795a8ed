"""`update`: policy and signal, joined by the update rule, for a lone transition or whole episodes."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import learning, update_notes
from pgcalc.methods.action_values import advantage_from_q
from pgcalc.methods.conventions import gamma_t_rule, state_conventions
from pgcalc.methods.critic import make_critic
from pgcalc.methods.learning import Learner
from pgcalc.methods.parameters import Current, starting
from pgcalc.methods.policies import make_policy
from pgcalc.methods.policies.discrete import Discrete
from pgcalc.methods.signals import ALGORITHMS, Signal, choose_algorithm, signal_for
from pgcalc.methods.trajectories import Trajectory, read_experience
from pgcalc.methods.work import Work
from pgcalc.working.arrays import describe_shape, entries, shape
from pgcalc.working.steps import Place, Step, Summary
from pgcalc.working.terms import Ln, Quantity, Series, Term


def actor_signal(signal: Quantity, with_new_critic: Callable[[], Quantity]) -> Quantity:
    """The actor uses the signal as it was before the critic changed."""
    return signal


class Update:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.states, self.trajectories = read_experience(work)
        self.lone = self.trajectories[0].lone
        self.policy = make_policy(work, self.states)
        theta = self.policy.parameters[0].start
        for key in () if self.lone else work.any_of("mu", "preferences"):
            if theta is None or theta.id != key:
                raise InputError(
                    f"{key} describes one state, so it cannot stand for a whole episode here. Use --theta."
                )
        self.critic = make_critic(work, self.states)
        self.algorithm = choose_algorithm(work)
        self.rule = gamma_t_rule(work, self.algorithm)
        self.order = "sequential" if self.lone else work.take("updates") or "sequential"
        self.actors = [Learner(work, parameter, self.rule != "none") for parameter in self.policy.parameters]
        self.has_critic = self.algorithm != "reinforce" and "baseline" not in work
        self.critic_learner = (
            learning.critic_learner(work, self.critic, self.rule == "both") if self.has_critic else None
        )
        self.learners = self.actors + ([self.critic_learner] if self.critic_learner else [])
        self.current = starting(self.policy.parameters + ([self.critic.parameter] if self.critic.parameter else []))
        self.signals: Callable[[], Signal]
        self.policy_after: Step | None = None
        self.losses: list[Term] = []
        self.rows: list[list[Quantity | str]] = []
        self.steps = sum(len(trajectory.times) for trajectory in self.trajectories)
        if self.steps * sum(len(entries(term.evaluate({}))) for term in self.current.values()) > limits.WORK:
            raise InputError(f"episode: steps times parameters is above {limits.WORK:,}, which is the limit.")

    def run(self) -> None:
        work, sequential = self.work, self.order == "sequential"
        kind = signal_for(work, self.algorithm, sequential and self.critic_learner is not None)
        for trajectory in self.trajectories:
            # Made only if needed, since a stated signal may come without the givens that it is worked from.
            self.signals = cache(partial(kind, work, self.critic, trajectory, self.current))
            if not work.any_of("advantage", "delta", "q"):
                self.signals()
            for t in trajectory.times:
                work.place = trajectory.place(t)
                self.time_step(trajectory, t)
                work.progress(trajectory.earlier_steps + t + 1, self.steps)
            if self.order == "per-episode" and trajectory.number:
                heading = f"After episode {trajectory.number}"
                work.place = Place(heading, trajectory.number, None, trajectory.earlier_steps)
                self.apply_totals()
        if not self.lone:
            work.place = Place("" if sequential else "All the changes together")
            if self.learners[0].due:
                self.apply_totals()
        self.finish()

    def time_step(self, trajectory: Trajectory, t: int) -> None:
        work, sequential = self.work, self.order == "sequential"
        distribution, action, scores = self.act(trajectory, t)
        signal = self.signal(trajectory, t, distribution, action)

        def signal_again() -> Quantity:
            with work.aside():
                return self.signal(trajectory, t, distribution, action)

        if "loss" in work:
            if action is None:
                raise InputError("loss needs ln π, which a stated grad-logpi does not give. Leave one out.")
            log_pi = work.step("log_pi", "Log of π", "", Ln(self.policy.probability(distribution, action)))
            self.losses.append(signal * log_pi)
        if self.critic_learner:
            self.critic_learner.add_critic_change(self.critic, trajectory, t, signal)
            if sequential:
                self.critic_learner.apply(self.current)
                signal = work.use(actor_signal)(signal, signal_again)
        for actor in self.actors:
            score, rule = scores[actor.parameter.key], work.use(learning.actor_change)
            change = actor.add(rule(work.given("alpha"), actor.discount(trajectory, t), signal, score))
            if actor is self.actors[0]:
                change.note = update_notes.effect_of(signal, actor.parameter.symbol, brief=not self.lone)
            if sequential:
                self.apply(actor)
        if self.lone:
            self.afterwards(trajectory, distribution)
        elif action is not None:
            row = [*trajectory.row_labels(t), self.policy.action_shown(action), trajectory.rewards[t], signal]
            self.rows.append([*row, *((each.value if sequential else each.change) or "" for each in self.learners)])

    def act(self, trajectory: Trajectory, t: int) -> tuple[Any, Quantity | None, dict[str, Quantity]]:
        """The policy in this state, the action taken, and its scores; only the last if the score is stated."""
        work, policy, theta = self.work, self.policy, self.policy.parameters[0]

        def compute() -> tuple[Any, Quantity | None, dict[str, Quantity]]:
            distribution = policy.distribution(trajectory.state(t), self.current)
            action = policy.act(distribution, trajectory.actions[t])
            return distribution, action, policy.scores(distribution, action)

        if "grad-logpi" not in work:
            return compute()
        if len(self.actors) > 1:
            raise InputError(
                "grad-logpi states the score for θ alone, and a learned spread needs its own. Leave it out."
            )
        stated = work.problem["grad-logpi"]
        stated = stated[0] if theta.key == "mu" and shape(stated) == (1,) else stated
        if theta.start and shape(stated) != shape(theta.start.value):
            sizes = [describe_shape(shape(value)) for value in (stated, theta.start.value)]
            raise InputError(f"grad-logpi is {sizes[0]}, but {theta.key} is {sizes[1]}. They must match.")
        return (
            None,
            None,
            {theta.key: work.stated("grad-logpi", "grad_logpi", "Score", lambda: compute()[2][theta.key], stated)},
        )

    def signal(self, trajectory: Trajectory, t: int, distribution: Any, action: Quantity | None) -> Quantity:
        work, policy = self.work, self.policy

        def compute() -> Quantity:
            if "q" not in work:
                return work.stated("delta", "delta", "TD error", lambda: self.signals().at(t, self.current))
            if not isinstance(policy, Discrete) or action is None:
                raise InputError("q needs discrete actions, with the policy and the action taken. Or give --advantage.")
            return advantage_from_q(self.critic, trajectory, policy.actions, lambda: distribution, int(action.value))

        return work.stated("advantage", "advantage", "Advantage", compute)

    def apply(self, learner: Learner) -> None:
        new = learner.apply(self.current)
        if new and not learner.is_critic:
            if learner.parameter.key == "theta":
                self.policy.theta(self.current)  # counts θ as used, even when no step before needed it
            self.policy.check_update(learner.parameter.key, new)

    def apply_totals(self) -> None:
        for learner in self.learners:
            learner.add_total(len(self.trajectories) if self.order == "mean" else 0)
            self.apply(learner)

    def afterwards(self, trajectory: Trajectory, distribution: Any) -> None:
        theta = self.actors[0]
        assert theta.change is not None
        if isinstance(theta.value, Step):
            theta.value.note = update_notes.what_moved(
                theta.change, self.states.one_hot_names is theta.parameter.labels
            )
        with suppress(MissingGiven):
            new: Current = {actor.parameter.key: actor.value for actor in self.actors if actor.value}
            self.policy_after = self.policy.afterwards(trajectory.state(0), distribution, new, theta.change)

    def finish(self) -> None:
        work, working = self.work, self.work.working
        finals = {learner.parameter.key: step for learner in self.learners if (step := learner.final())}
        working.results = list(finals.values())
        if self.actors[0].value is None:
            working.results[:0] = [step for step in (self.actors[0].change, self.policy_after) if step]
        working.results += self.policy.implied_results(dict(finals))
        if self.losses:
            work.take("loss")
            total = (
                self.losses[0]
                if self.lone
                else Series("Σ", self.losses, Quantity("", "signal", None) * Quantity("", "ln π", None))
            )
            note = "The loss leaves out γᵗ, which these changes include." * (self.rule != "none" and not self.lone)
            working.results.append(work.step("loss", "Surrogate loss", "L", -total, note))
        for learner in self.learners:
            learner.hand_on()
        self.describe(finals)

    def describe(self, finals: dict[str, Step]) -> None:
        work, working = self.work, self.work.working
        n_step = work.problem.get("n-step", 1) if self.algorithm == "actor-critic" else 1
        algorithm = ALGORITHMS["reinforce-baseline" if "baseline" in work else self.algorithm]
        algorithm = f"{n_step}-step {algorithm}" if n_step > 1 else algorithm + " with GAE" * ("lambda" in work.used)
        episodes = f"{len(self.trajectories)} episodes, " * (len(self.trajectories) > 1)
        length = "one step" if self.steps == 1 else f"{episodes}{self.steps} steps"
        working.heading = [update_notes.setting(self.policy, self.states), algorithm, length]
        if self.has_critic and not self.critic_learner and work.any_of("w", "values", "value"):
            work.note("The critic stays as it is. Give --alpha-w for it to learn too.")
        lengths = [] if self.lone else [trajectory.end for trajectory in self.trajectories]
        state_conventions(work, self.rule, self.order, lengths, self.critic_learner is not None)
        if self.rows:
            sequential = self.order == "sequential"
            signal = self.rows[0][-len(self.learners) - 1]
            assert isinstance(signal, Quantity)
            columns = [*self.trajectories[0].row_columns, "A", "R", signal.symbol[0]]
            columns += [learner.new_symbol if sequential else learner.change_symbol for learner in self.learners]
            working.summaries.append(Summary("Summary", columns, self.rows))
            update_notes.note_divergence(work, list(finals.values()), self.trajectories)


def update(work: Work) -> None:
    Update(work).run()

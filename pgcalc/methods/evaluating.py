"""`return`, `td-error` and `advantage`: the signals on their own, with no update to the policy."""

from collections.abc import Callable

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import learning, returns
from pgcalc.methods.action_values import advantage_from_q
from pgcalc.methods.conventions import gamma_t_rule, state_conventions
from pgcalc.methods.critic import CRITIC_KEYS, Critic, make_critic
from pgcalc.methods.parameters import Current, starting
from pgcalc.methods.policies import make_policy
from pgcalc.methods.policies.discrete import Chances, Discrete, action_names, by_action
from pgcalc.methods.signals import Bootstrapped, Return, Signal, choose_algorithm, signal_for
from pgcalc.methods.trajectories import Trajectory, read_experience
from pgcalc.methods.work import Work
from pgcalc.working.steps import Step, Summary
from pgcalc.working.terms import Quantity


class NStepReturn(Bootstrapped):
    def at(self, t: int, current: Current) -> Quantity:
        work, trajectory = self.work, self.trajectory
        rewards, end = self.reach(t)
        unvalued_end = end == trajectory.end and trajectory.ended and not work.any_of("w", "values", "next-value")
        next_value = None if unvalued_end else self.critic.value(trajectory, end, current, ahead=True)
        return work.step(
            "G",
            "Return",
            trajectory.mark("G", t),
            work.use(returns.td_target)(rewards, work.given("gamma"), next_value),
        )


def _set_up(work: Work, along_rewards: bool) -> tuple[Critic, list[Trajectory], Current]:
    states, trajectories = read_experience(work, along_rewards)
    critic = make_critic(work, states)
    return critic, trajectories, starting([critic.parameter] if critic.parameter else [])


def _lists_values(work: Work) -> bool:
    return "rewards" in work and type(work.problem.get("values")) is tuple


def _along(
    critic: Critic, trajectories: list[Trajectory], current: Current, kind: type[Signal],
    result: Callable[[Trajectory, int, Quantity], Quantity] = lambda trajectory, t, signal: signal,
) -> None:  # fmt: skip
    """Report one signal for each time step."""
    work = critic.work
    rows: list[list[Quantity | str]] = []
    total = sum(len(trajectory.times) for trajectory in trajectories)
    for trajectory in trajectories:
        signals = kind(work, critic, trajectory, current)
        for t in trajectory.times:
            work.place = trajectory.place(t)
            step = result(trajectory, t, signals.at(t, current))
            assert isinstance(step, Step)
            work.working.results.append(step)
            if not trajectory.lone:
                rows.append([*trajectory.row_labels(t), trajectory.rewards[t], step])
            work.progress(trajectory.earlier_steps + t + 1, total)
    if len(rows) > 1:
        columns = [*trajectories[0].row_columns, "R", work.working.results[0].symbol[0]]
        work.working.summaries.append(Summary("Summary", columns, rows))


def return_(work: Work) -> None:
    if not work.any_of("rewards", "reward", "episode"):
        raise MissingGiven("rewards is missing. Give --rewards, such as --rewards 10,15, or an --episode.")
    work.working.heading = [f"{work.problem['n-step']}-step returns" if "n-step" in work else "Returns"]
    work.take("terminal")
    _along(*_set_up(work, along_rewards=True), NStepReturn if "n-step" in work else Return)


def td_error(work: Work) -> None:
    critic, trajectories, current = _set_up(work, _lists_values(work))
    trajectory = trajectories[0]
    work.working.heading = ["TD error" if trajectory.lone else "TD errors"]
    if not trajectory.lone:
        return _along(critic, trajectories, current, Bootstrapped)
    delta = work.stated(
        "delta", "delta", "TD error", lambda: Bootstrapped(work, critic, trajectory, current).at(0, current)
    )
    assert isinstance(delta, Step)
    work.working.results = [delta]
    if "alpha-w" in work:
        rule = gamma_t_rule(work, "actor-critic")
        learner = learning.critic_learner(work, critic, rule == "both")
        assert learner is not None
        learner.add_critic_change(critic, trajectory, 0, delta)
        work.working.results += filter(None, [learner.apply(current)])
        learner.hand_on()
        state_conventions(work, rule, "sequential", [], critic_learns=True)
    return None


def advantage(work: Work) -> None:
    critic, trajectories, current = _set_up(work, _lists_values(work))
    work.working.heading = ["Generalised advantage estimates" if "lambda" in work else "Advantage"]
    if "q" in work:
        return _from_action_values(work, critic, trajectories[0])
    if not work.any_of(*CRITIC_KEYS, "baseline"):
        raise MissingGiven(
            "advantage needs --q, or a return with --value, --values, --w or --baseline to compare it with."
        )
    if trajectories[0].lone:
        algorithm = choose_algorithm(work)
    else:
        algorithm = work.take("algorithm") or (
            "actor-critic" if work.any_of("lambda", "n-step") else "reinforce-baseline"
        )

    def as_advantage(trajectory: Trajectory, t: int, signal: Quantity) -> Quantity:
        if isinstance(signal, Step) and signal.kind == "advantage":
            return signal
        return work.step("advantage", "Advantage", trajectory.mark("Â", t), signal)

    kind = signal_for(work, "reinforce-baseline" if algorithm == "reinforce" else algorithm)
    return _along(critic, trajectories, current, kind, as_advantage)


def _from_action_values(work: Work, critic: Critic, trajectory: Trajectory) -> None:
    def chances() -> Chances:
        if not work.any_of("pi", "preferences", "theta"):
            raise MissingGiven("V is unknown. Give --value, or the policy as --pi, --preferences or --theta.")
        policy = make_policy(work, critic.states)
        if not isinstance(policy, Discrete) or len(policy.actions) != len(actions):
            raise InputError(
                f"q has {len(actions)} entries, so the policy must give a probability for each of {len(actions)} "
                "actions."
            )
        return policy.distribution(trajectory.state(0), starting(policy.parameters))

    actions = action_names(work, len(by_action(work, "q")), "q")
    work.working.results = [advantage_from_q(critic, trajectory, actions, chances)]

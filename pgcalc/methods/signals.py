"""An algorithm is a choice of signal: the number that multiplies the score in an update."""

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods import returns
from pgcalc.methods.critic import CRITIC_KEYS, Critic
from pgcalc.methods.parameters import Current
from pgcalc.methods.states import LANE_REWARDS, LANE_STATES, baseline_in
from pgcalc.methods.trajectories import Trajectory
from pgcalc.methods.work import Work
from pgcalc.working.precision import sign
from pgcalc.working.steps import Note
from pgcalc.working.terms import Quantity, Term
from pgcalc.working.vector_terms import Dot

ALGORITHMS = {"reinforce": "REINFORCE", "reinforce-baseline": "REINFORCE with baseline", "actor-critic": "actor-critic"}
_LOOK_AHEAD_STEPS = 12


class Signal:
    """The signals along one trajectory. Whatever is worked backwards from the end is done on construction."""

    def __init__(self, work: Work, critic: Critic, trajectory: Trajectory, current: Current) -> None:
        self.work, self.critic, self.trajectory = work, critic, trajectory
        self.prepare(current)

    def prepare(self, current: Current) -> None:
        pass

    def at(self, t: int, current: Current) -> Quantity:
        raise NotImplementedError


def _against(expected: str, signal: Quantity) -> Note:
    verdicts = {1: f"Better than {expected}.", 0: f"Just as {expected}.", -1: f"Worse than {expected}.", None: ""}
    return lambda n: verdicts[sign(signal.value)]


class Return(Signal):
    """Gₜ, as in REINFORCE."""

    def prepare(self, current: Current) -> None:
        work, trajectory = self.work, self.trajectory
        self.returns: dict[int, Quantity] = {}
        if trajectory.lone:
            return
        work.take(trajectory.rewards[0].id)
        gamma = work.given("gamma")
        for t in trajectory.backwards(work, "Returns, from the end backwards"):
            term = work.use(returns.step_return)(trajectory.rewards, t, gamma, self.returns.get(t + 1))
            self.returns[t] = work.step("G", "Return", trajectory.mark("G", t), term)
        if not trajectory.ended and (trajectory.number or 0) <= 3:
            last = trajectory.state(trajectory.end).name or trajectory.state_symbol(trajectory.end)
            work.note(
                f"{trajectory.name} stops at {last}, which is not marked terminal. "
                "A Monte Carlo return treats it as the end."
            )

    def at(self, t: int, current: Current) -> Quantity:
        if not self.trajectory.lone:
            return self.returns[t]
        return self.work.stated("return", "G", "Return", self._from_rewards)

    def _from_rewards(self) -> Quantity:
        work, rewards = self.work, self.trajectory.rewards
        if not rewards:
            if "return" in work:
                raise MissingGiven("rewards")
            self._offer_lane_reward()
            return work.given("return")
        work.take(rewards[0].id)
        work.take("terminal")
        if "reward" in work:
            work.note("A lone reward is taken as the whole return of a one-step episode. For more, give --rewards.")
            return work.step("G", "Return", "G", rewards[0])
        return work.step("G", "Return", "G", work.use(returns.discounted_sum)(rewards, work.given("gamma")))

    def _offer_lane_reward(self) -> None:
        name = self.trajectory.state(0).name
        if self.critic.states.lane and name and type(self) is Return and "baseline" not in self.work:
            reward = LANE_REWARDS[LANE_STATES.place(name, "the states")]
            effect = "." if reward else ", which leaves θ unchanged."
            self.work.note(f"In the course, a one-step episode from {name} pays {reward} (--return {reward}){effect}")


class ReturnLessBaseline(Return):
    """Gₜ - b(Sₜ), with the baseline fixed."""

    def at(self, t: int, current: Current) -> Quantity:
        work, trajectory = self.work, self.trajectory
        baseline = baseline_in(work, self.critic.states, trajectory.state(t), trajectory.state_symbol(t))
        term = work.use(returns.above_baseline)(super().at(t, current), baseline)
        step = work.step("advantage", "Advantage", trajectory.mark("Â", t), term)
        step.note = _against("the baseline", step)
        return step


class ReturnLessValue(Return):
    """δ = Gₜ - V(Sₜ), with the critic as the baseline."""

    def at(self, t: int, current: Current) -> Quantity:
        work = self.work
        term = work.use(returns.above_baseline)(super().at(t, current), self.critic.value(self.trajectory, t, current))
        step = work.step("delta", "Advantage", self.trajectory.mark("δ", t), term)
        step.note = _against("the critic expected", step)
        return step


class Bootstrapped(Signal):
    """δ = n rewards and a discounted V, less V(Sₜ)."""

    def prepare(self, current: Current) -> None:
        self.n = self.work.take("n-step") or 1
        if min(self.n, self.trajectory.end) * len(self.trajectory.times) > limits.WORK:
            raise InputError(f"n-step: n times the number of steps is above {limits.WORK:,}, which is the limit.")

    def reach(self, t: int) -> tuple[list[Quantity], int]:
        """The rewards in the target for time t, and the time of the value that follows them."""
        if not self.trajectory.rewards:
            raise MissingGiven("reward is missing. Give --reward, or state the TD error itself with --delta.")
        self.work.take(self.trajectory.rewards[0].id)
        end = min(t + self.n, self.trajectory.end)
        return self.trajectory.rewards[t:end], end

    def at(self, t: int, current: Current) -> Quantity:
        work, trajectory = self.work, self.trajectory
        rewards, end = self.reach(t)
        if trajectory.lone and end < trajectory.end and type(work.problem.get("values")) is not tuple:
            raise MissingGiven(
                f"rewards: there are {trajectory.end}, but the target takes {self.n}. Give --n-step {trajectory.end} "
                "if the next state is the one after them all, or give a single --reward."
            )
        value = self.critic.value(trajectory, t, current)
        next_value = self.critic.value(trajectory, end, current, ahead=True)
        term = work.use(returns.td_target)(rewards, work.given("gamma"), next_value, value)
        target = work.step("target", "Target", "", term)
        step = work.step(
            "delta", "TD error", trajectory.mark("δ", t), work.use(returns.td_error)(target, value, next_value)
        )
        step.note = _against("the critic expected", step)
        return step


class Gae(Bootstrapped):
    """Âₜ = δₜ + γλÂₜ₊₁, for a critic that stays as it is through the trajectory."""

    def prepare(self, current: Current) -> None:
        work, trajectory = self.work, self.trajectory
        if "n-step" in work:
            raise InputError("lambda and n-step are two different signals. Give only one of them.")
        self.n = 1
        self.gamma, self.trace = work.given("gamma"), work.given("lambda")
        self.advantages: dict[int, Quantity] = {}
        if trajectory.lone and trajectory.end == 1:
            delta = Bootstrapped.at(self, 0, current)
            self.advantages[0] = work.step("advantage", "GAE", "Â", delta)
        elif trajectory.lone and type(work.problem.get("values")) is not tuple:
            raise MissingGiven("lambda needs the value of every state. Give --values as a list, or an --episode.")
        else:
            self.work_backwards(current)

    def work_backwards(self, current: Current) -> None:
        work, trajectory = self.work, self.trajectory
        lone, trajectory.lone = trajectory.lone, False  # even one update needs every later δ
        for t in trajectory.backwards(work, "Advantages, from the end backwards"):
            term = work.use(returns.smoothed)(
                Bootstrapped.at(self, t, current), self.gamma, self.trace, self.advantages.get(t + 1)
            )
            self.advantages[t] = work.step("advantage", "GAE", trajectory.mark("Â", t), term)
        trajectory.lone = lone

    def at(self, t: int, current: Current) -> Quantity:
        return self.advantages[t]


class GaeLookingAhead(Gae):
    """GAE with the weights that the step before left: every later δ is worked again at each step."""

    def work_backwards(self, current: Current) -> None:
        self.work.note("The critic learns as it goes, so each step works the later δs with its own w.")

    def at(self, t: int, current: Current) -> Quantity:
        work, trajectory = self.work, self.trajectory
        deltas = [Bootstrapped.at(self, t, current)]
        for later in range(t + 1, trajectory.end):
            with work.aside():
                Bootstrapped.at(self, later, current)
                target, value = (work.working.steps[work.place.id(kind)] for kind in ("target", "V"))
            symbol = trajectory.mark("δ", later)
            deltas.append(work.step(f"delta_{later}_seen_from", "Later TD error", symbol, target.term - value))
        term: Term = deltas[-1]
        for delta in reversed(deltas[:-1]):
            term = work.use(returns.smoothed)(delta, self.gamma, self.trace, term)
        return work.step("advantage", "GAE", trajectory.mark("Â", t), term)


class GaeRegrouped(Gae):
    """The same for a long episode, at a cost that grows only linearly.

    Âₜ is linear in w, so its reward part and its feature part are each summed once, and not again at every step.
    """

    def work_backwards(self, current: Current) -> None:
        work, trajectory = self.work, self.trajectory
        self.rewards: dict[int, Quantity] = {}
        self.features: dict[int, Quantity] = {}
        work.note(
            "As the critic learns, each Â uses the current w in all its δs. It is worked as ρ + wᵀζ, "
            "which is that sum regrouped."
        )
        for t in trajectory.backwards(work, "GAE's sums, from the end backwards"):
            term = work.use(returns.smoothed)(trajectory.rewards[t], self.gamma, self.trace, self.rewards.get(t + 1))
            self.rewards[t] = work.step("gae_rewards", "Rewards", trajectory.mark("ρ", t), term)
            term = work.use(returns.smoothed)(self._feature_change(t), self.gamma, self.trace, self.features.get(t + 1))
            self.features[t] = work.step("gae_features", "Features", trajectory.mark("ζ", t), term)

    def _feature_change(self, t: int) -> Term:
        trajectory = self.trajectory
        here = self.critic.gradient(trajectory, t)
        following = None if trajectory.ended and t + 1 == trajectory.end else self.critic.gradient(trajectory, t + 1)
        assert here is not None
        return -here if following is None else self.gamma * following - here

    def at(self, t: int, current: Current) -> Quantity:
        assert self.critic.parameter is not None
        Bootstrapped.at(self, t, current)
        term = self.rewards[t] + Dot(current[self.critic.parameter.key], self.features[t])
        return self.work.step("advantage", "GAE", self.trajectory.mark("Â", t), term)


def choose_algorithm(work: Work) -> str:
    if algorithm := work.take("algorithm"):
        return algorithm
    if not work.any_of(*CRITIC_KEYS, "next-value") or "q" in work:
        return "reinforce"
    if work.any_of("n-step", "lambda", "delta", "advantage"):
        return "actor-critic"
    bootstraps = "episode" not in work and bool(work.any_of("next-state", "next-x", "next-value", "terminal"))
    if bootstraps != bool(work.any_of("return", "rewards")):
        return "actor-critic" if bootstraps else "reinforce-baseline"
    choices = "Give --algorithm reinforce-baseline or --algorithm actor-critic."
    if "episode" in work or bootstraps:
        givens = (
            ["an episode"]
            if "episode" in work
            else work.any_of("return", "rewards", "next-state", "next-x", "next-value", "terminal")
        )
        raise InputError(f"algorithm: a critic with {listed(givens)} fits two algorithms. {choices}")
    raise InputError(
        "algorithm: a critic with no next state fits two algorithms. For actor-critic, give --reward with "
        "--next-state, --next-value or --terminal. For REINFORCE with a baseline, give --return."
    )


def signal_for(work: Work, algorithm: str, critic_learns_as_it_goes: bool = False) -> type[Signal]:
    if algorithm == "actor-critic":
        if "lambda" in work:
            if not critic_learns_as_it_goes or "episode" not in work:
                return Gae
            longest = max(len(episode.rewards) for episode in work.problem["episode"])
            return GaeLookingAhead if longest <= _LOOK_AHEAD_STEPS else GaeRegrouped
        return Bootstrapped
    if "baseline" in work:
        return ReturnLessBaseline
    return ReturnLessValue if algorithm == "reinforce-baseline" else Return

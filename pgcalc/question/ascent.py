"""What `update` and `gradient` both ask for: a policy that acted, a signal, and the objectives."""

from dataclasses import replace
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods import objectives
from pgcalc.methods.ascent import Ascent
from pgcalc.methods.batch import count_steps
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.gaussian import Gaussian
from pgcalc.methods.policy import Policy
from pgcalc.methods.recorder import Stated
from pgcalc.methods.signals import Signal
from pgcalc.problem.text import Names
from pgcalc.question import cost, signals
from pgcalc.question.acting import scoring_policy, with_density
from pgcalc.question.actions import lone_action, read_action
from pgcalc.question.algorithms import ALGORITHMS, choose_algorithm
from pgcalc.question.conventions import conventions_for
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs
from pgcalc.question.old_policy import OLD_KEYS, read_old_policy
from pgcalc.question.policies import read_policy, setting
from pgcalc.question.returns import Experience
from pgcalc.working.arrays import Value, describe_shape, entries, is_matrix, shape, shaped_like
from pgcalc.working.terms import Quantity

_NEED_THE_POLICY = ("learn-sigma", "theta-sigma", "loss", "q", "clip", "entropy-coef")


class AscentReader(Experience):
    def __init__(self, givens: Ledger, learns: bool) -> None:
        super().__init__(givens)
        self.policy, scores = self._policy_and_scores()
        self.algorithm = choose_algorithm(givens, whole_episodes=not self.batch[0].lone)
        self.has_critic = self.algorithm != "reinforce" and "baseline" not in givens
        critic_learns = learns and self.has_critic and "alpha-w" in givens
        self.conventions = conventions_for(givens, self.batch, self.algorithm, critic_learns, timed=learns)
        self.ascent = Ascent(self.batch, self.policy, self._signal(), self.critic, self._objectives(), scores)

    def _acted(self) -> Policy[Any]:
        """The policy. The batch gets its actions, as that policy reads them."""
        givens, batch = self.givens, self.batch
        if not batch[0].lone and "episode" not in givens:
            raise MissingGiven(
                "scores is missing. Columns name no states, so give each step's ∇ ln π, or an --episode."
            )
        policy = scoring_policy(givens, self.states)
        policy = with_density(givens, policy) if givens.any_of("loss", "clip") else policy
        if batch[0].lone:
            self.batch = (replace(batch[0], actions=(lone_action(givens, policy),)),)
            return policy
        typed = [episode.actions for episode in givens.peek("episode")]
        read = {a: read_action(givens, policy, a, "episode") for a in dict.fromkeys(a for each in typed for a in each)}
        self.batch = tuple(replace(e, actions=tuple(read[a] for a in own)) for e, own in zip(batch, typed, strict=True))
        return policy

    def _policy_and_scores(self) -> tuple[Policy[Any], tuple[Stated, ...]]:
        givens = self.givens
        if not (keys := givens.any_of("grad-logpi", "scores")):
            return self._acted(), ()
        if clashing := givens.any_of(*_NEED_THE_POLICY):
            raise InputError(
                f"{clashing[0]} needs the policy and the action, and {keys[0]} gives neither. Leave one out."
            )
        bare = read_policy(givens, self.states, Needs.PARAMETERS)
        if "scores" in givens:
            rows, one_row = givens.take("scores"), count_steps(self.batch) == 1
            rows = rows if is_matrix(rows) else [rows] if one_row else [(entry,) for entry in rows]
            scores = (Quantity("scores", "∇ ln π", like_theta(bare, "scores", row, flat=True)) for row in rows)
            return bare, tuple(Stated(score, checkable=False) for score in scores)
        if not self.batch[0].lone:
            raise InputError("grad-logpi is for one transition. For several steps, give a row each in --scores.")
        stated, acted = givens.unless_stated("grad-logpi", self._acted, like_theta(bare, keys[0], givens.peek(keys[0])))
        assert stated is not None
        return acted or bare, (stated,)

    def _signal(self) -> Signal:
        policy, timing = self.policy, self.conventions.updates or "sequential"
        if self.conventions.critic_learns and "normalize" in self.givens and timing in ("sequential", "per-episode"):
            raise InputError("normalize needs every signal before the critic changes. Give --updates summed or mean.")

        def worked_out() -> Signal:
            if "q" not in self.givens:
                as_it_goes = self.conventions.critic_learns and timing == "sequential"
                return signals.unless_stated(
                    self, "delta", lambda: signals.read_signal(self, self.algorithm, as_it_goes)
                )
            if not isinstance(policy, Discrete) or isinstance(policy, OwnRow):
                raise InputError("q needs a discrete policy and the action taken. Or give --advantage.")
            return signals.action_values(self, Names(policy.actions), lambda: policy)

        return signals.standardised(self, signals.unless_stated(self, "advantage", worked_out))

    def _objectives(self) -> tuple[objectives.Objective, ...]:
        givens, policy = self.givens, self.policy
        if givens.any_of("trace", "trace-w") and (keys := givens.any_of("clip", "entropy-coef")):
            raise InputError(f"{keys[0]} cannot stand beside an eligibility trace, which follows ∇ ln π alone.")
        first: objectives.Objective = objectives.LogLikelihood()
        if "clip" in givens:
            first = objectives.ClippedRatio(givens.quantity("clip"), read_old_policy(givens, policy, action_taken=True))
        elif old := givens.any_of(*OLD_KEYS):
            raise MissingGiven(f"clip is missing: {old[0]} is for the clipped objective. Give --clip, such as 0.2.")
        fixed_spread = isinstance(policy, Gaussian) and len(policy.parameters) == 1 and "loss" not in givens
        if "entropy-coef" not in givens or fixed_spread:
            return (first,)
        if isinstance(policy, OwnRow):
            raise MissingGiven("entropy-coef needs the probability of every action.")
        return first, objectives.EntropyBonus(givens.quantity("entropy-coef"))

    def heading(self) -> tuple[str, str, str]:
        givens, batch = self.givens, self.batch
        name = ALGORITHMS["reinforce-baseline" if "baseline" in givens.used else self.algorithm]
        if "n-step" in givens.used and givens.peek("n-step") > 1:
            name = f"{givens.peek('n-step')}-step {name}"
        name = "average-reward actor-critic" if "average-reward" in givens.used else name
        name = "PPO's clipped objective" if "clip" in givens else name
        name += " with GAE" if "lambda" in givens.used else " with traces" if givens.any_of("trace", "trace-w") else ""
        steps, episodes = count_steps(batch), f"{len(batch)} episodes, " if len(batch) > 1 else ""
        policy = "Stated scores" if "scores" in givens else setting(givens, self.states)
        return policy, name, "one step" if steps == 1 else f"{episodes}{steps} steps"

    def cost(self) -> int:
        policy, critic = self.policy, self.critic
        size = cost.size([*policy.parameters, critic.parameter]) or len(entries(self.givens.peek("scores", ((0,),))[0]))
        size *= len(self.ascent.objectives) + len(self.givens.any_of("clip", "trace", "trace-w")[:1])
        size += max((len(entries(x.value)) for x in policy.head.features.values()), default=0) // 4
        size += len(policy.actions) if isinstance(policy, Discrete) else 0
        size += sum(model.size for part in (policy.head, critic) if (model := getattr(part, "model", None)))
        return cost.numbers_worked(self.givens, self.batch, cost.ACTING + size)


def like_theta(policy: Policy[Any], key: str, value: Value, flat: bool = False) -> Value:
    """A stated gradient, in θ's shape. `flat` lets a matrix come row after row."""
    theta = policy.head.theta
    if theta.start is None or shape(value) == shape(theta.start.value):
        return value
    if (flat or theta.name == "mu") and len(entries(value)) == len(entries(theta.start.value)):
        return shaped_like(theta.start.value, entries(value))
    sizes = describe_shape(shape(value)), describe_shape(shape(theta.start.value))
    raise InputError(f"{key} is {sizes[0]}, but {theta.name} is {sizes[1]}. They must match.")

"""The question of `update`."""

from dataclasses import replace
from typing import Any

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.critics import LinearCritic
from pgcalc.methods.discrete import Discrete, OwnRow
from pgcalc.methods.heads import Head
from pgcalc.methods.learning import Learner
from pgcalc.methods.policy import Policy
from pgcalc.methods.recorder import Stated
from pgcalc.methods.signals import Signal
from pgcalc.methods.update import Update
from pgcalc.problem.text import Names
from pgcalc.question import cost
from pgcalc.question.acting import scoring_policy, with_density
from pgcalc.question.actions import lone_action, read_action
from pgcalc.question.experience import read_experience
from pgcalc.question.ledger import Ledger
from pgcalc.question.policies import Needs, read_policy, setting, take_theta
from pgcalc.question.question import Conventions, Outline
from pgcalc.question.signals import ALGORITHMS, SignalReader, choose_algorithm
from pgcalc.question.states import States
from pgcalc.working.arrays import describe_shape, entries, shape
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity


def conventions_for(givens: Ledger, batch: Batch, algorithm: str, critic_learns: bool) -> Conventions:
    first = batch[0]
    later_steps = bool(first.first_time) or any(len(episode.times) > 1 for episode in batch)
    rule = givens.peek("gamma-t") or ("none" if algorithm == "reinforce" else "both")
    if later_steps or not first.lone:
        givens.take("gamma-t")
        givens.take("gamma")
    if first.lone and (rule != "none" or "gamma" in givens):
        givens.take("t")
    updates = None if first.lone else givens.take("updates") or "sequential"
    return Conventions(
        rule, updates, critic_learns, later_steps and givens.peek("gamma") is not ONE, count_steps(batch)
    )


def _gamma_t(givens: Ledger, batch: Batch, applies: bool) -> Quantity | None:
    return givens.quantity("gamma") if applies and (batch[0].first_time or not batch[0].lone) else None


def critic_learner(reader: SignalReader, conventions: Conventions) -> Learner:
    givens, parameter = reader.givens, reader.critic.parameter
    if parameter is None or parameter.start is None:
        raise MissingGiven("alpha-w: there is no critic to update. Give --w, --values or --value.")
    givens.take(parameter.start.id)
    if reader.first.lone and isinstance(reader.critic, LinearCritic):
        reader.values.look_up(reader.first, 0)  # its gradient, even where the value is stated
    return Learner(parameter, givens.quantity("alpha-w"), _gamma_t(givens, reader.batch, conventions.gamma_t == "both"))


def _acted(givens: Ledger, states: States, batch: Batch) -> tuple[Policy[Any], Batch]:
    """The policy, and the batch with its actions as that policy reads them."""
    policy = scoring_policy(givens, states)
    policy = with_density(givens, policy) if "loss" in givens else policy
    if batch[0].lone:
        return policy, (replace(batch[0], actions=(lone_action(givens, policy),)),)
    typed = [episode.actions for episode in givens.peek("episode")]
    read = {a: read_action(givens, policy, a, "episode") for a in dict.fromkeys(a for each in typed for a in each)}
    return policy, tuple(replace(e, actions=tuple(map(read.__getitem__, a))) for e, a in zip(batch, typed, strict=True))


def _policy_and_score(givens: Ledger, states: States, batch: Batch) -> tuple[Policy[Any], Batch, Stated | None]:
    if "grad-logpi" not in givens:
        return *_acted(givens, states, batch), None
    if clashing := givens.any_of("learn-sigma", "theta-sigma", "loss", "q"):
        raise InputError(f"{clashing[0]} needs the policy and the action, and grad-logpi gives neither. Leave one out.")
    bare, score = read_policy(givens, states, Needs.PARAMETERS), givens.peek("grad-logpi")
    theta = bare.head.theta
    score = score[0] if theta.name == "mu" and shape(score) == (1,) else score
    if theta.start and shape(score) != shape(theta.start.value):
        sizes = [describe_shape(shape(value)) for value in (score, theta.start.value)]
        raise InputError(f"grad-logpi is {sizes[0]}, but {theta.name} is {sizes[1]}. They must match.")
    stated, acted = givens.unless_stated("grad-logpi", lambda: _acted(givens, states, batch), score)
    return *(acted or (bare, batch)), stated


def _signal(reader: SignalReader, policy: Policy[Any], algorithm: str, critic_learns_as_it_goes: bool) -> Signal:
    def worked_out() -> Signal:
        if "q" not in reader.givens:
            return reader.unless_stated("delta", lambda: reader.of(algorithm, critic_learns_as_it_goes))
        if not isinstance(policy, Discrete) or isinstance(policy, OwnRow):
            raise InputError("q needs discrete actions, with the policy and the action taken. Or give --advantage.")
        return reader.action_values(Names(policy.actions), lambda: policy)

    return reader.unless_stated("advantage", worked_out)


def _heading(givens: Ledger, algorithm: str, batch: Batch) -> tuple[str, str]:
    name = ALGORITHMS["reinforce-baseline" if "baseline" in givens.used else algorithm]
    if "n-step" in givens.used and givens.peek("n-step") > 1:
        name = f"{givens.peek('n-step')}-step {name}"
    steps, episodes = count_steps(batch), f"{len(batch)} episodes, " if len(batch) > 1 else ""
    return (
        f"{name} with GAE" if "lambda" in givens.used else name,
        "one step" if steps == 1 else f"{episodes}{steps} steps",
    )


def update(givens: Ledger) -> Outline:
    states, batch = read_experience(givens)
    policy, batch, stated_score = _policy_and_score(givens, states, batch)
    reader, head = SignalReader(givens, states, batch), policy.head
    algorithm = choose_algorithm(givens, whole_episodes=not batch[0].lone)
    has_critic = algorithm != "reinforce" and "baseline" not in givens
    conventions = conventions_for(givens, batch, algorithm, has_critic and "alpha-w" in givens)
    timing: Any = conventions.updates or "sequential"
    signal = _signal(reader, policy, algorithm, conventions.critic_learns and timing == "sequential")
    alpha, gamma = givens.quantity("alpha"), _gamma_t(givens, batch, conventions.gamma_t != "none")
    actors = tuple(Learner(parameter, alpha, gamma) for parameter in policy.parameters)
    learner = critic_learner(reader, conventions) if conventions.critic_learns else None
    if head.theta.start:
        take_theta(givens, head)
    if has_critic and not learner and givens.used.intersection(("w", "values", "value")):
        givens.note("The critic stays as it is. Give --alpha-w for it to learn too.")
    knows_policy = (head.theta.start or not stated_score) and (head.features or type(head) is Head)
    shows_new_policy = batch[0].lone and bool(knows_policy)
    plan = Update(
        batch,
        policy,
        signal,
        actors,
        reader.critic,
        learner,
        timing,
        stated_score,
        shows_new_policy,
        bool(givens.take("loss")),
    )
    features = max((len(entries(x.value)) for x in head.features.values()), default=0)
    actions = len(policy.actions) if isinstance(policy, Discrete) else 0
    each_step = cost.ACTING + cost.size([*policy.parameters, reader.critic.parameter]) + actions + features // 4
    learned = {parameter.name: givens.homes[parameter.name] for parameter in plan.learned}
    heading = setting(givens, states), *_heading(givens, algorithm, batch)
    return Outline(plan, heading, states.lane, conventions, (), cost.numbers_worked(givens, batch, each_step), learned)

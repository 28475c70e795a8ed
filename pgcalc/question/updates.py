"""The questions of `update` and `gradient`."""

from typing import Any

from pgcalc.errors import InputError
from pgcalc.methods.batch import State
from pgcalc.methods.discrete import Direct
from pgcalc.methods.learning import Learner
from pgcalc.methods.update import Update
from pgcalc.question import conventions
from pgcalc.question.ascent import AscentReader
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import take_theta
from pgcalc.question.question import Outline

# After an episode through more states than this, the new policy is left to `pgcalc policy`.
_STATES_SHOWN = 12


def _new_policy_in(reader: AscentReader) -> tuple[State, ...]:
    head, states = reader.policy.head, reader.states.acted_in
    if (reader.ascent.stated_scores and not head.theta.start) or not (head.features or head.stateless):
        return ()
    if "scores" in reader.givens or (len(states) > _STATES_SHOWN and not isinstance(reader.policy, Direct)):
        return ()
    return states[:1] if head.stateless else states


def update(givens: Ledger) -> Outline:
    reader = AscentReader(givens, learns=True)
    in_force, batch, policy = reader.conventions, reader.batch, reader.policy
    alpha, gamma = givens.quantity("alpha"), conventions.gamma_t(givens, batch, in_force.gamma_t != "none")
    decay = conventions.trace_decay(givens, "trace", batch)
    if policy.head.theta.start:
        take_theta(givens, policy.head)
    if reader.has_critic and not in_force.critic_learns and givens.used.intersection(("w", "values", "value")):
        givens.note("The critic stays as it is. Give --alpha-w for it to learn too.")
    timing: Any = in_force.updates or "sequential"
    plan = Update(
        **vars(reader.ascent),
        actors=tuple(Learner(parameter, alpha, gamma, decay) for parameter in policy.parameters),
        critic_learner=conventions.critic_learner(reader, in_force) if in_force.critic_learns else None,
        average_learner=conventions.average_learner(givens),
        timing=timing,
        new_policy_in=_new_policy_in(reader),
        shows_loss=bool(givens.take("loss")),
    )
    learned = {parameter.name: givens.homes[parameter.name] for parameter in plan.learned}
    return Outline(plan, reader.heading(), reader.states.lane, in_force, cost=reader.cost(), learned=learned)


def gradient(givens: Ledger) -> Outline:
    from pgcalc.methods.gradient import Gradient

    if keys := givens.any_of("trace", "trace-w"):
        raise InputError(
            f"{keys[0]}: a trace belongs to an update. For the same sum at fixed parameters, give --lambda."
        )
    reader = AscentReader(givens, learns=False)
    gamma = conventions.gamma_t(givens, reader.batch, reader.conventions.gamma_t != "none")
    plan, (policy, algorithm, length) = Gradient(**vars(reader.ascent), gamma=gamma), reader.heading()
    heading = policy, f"the gradient estimate by {algorithm}", length
    return Outline(plan, heading, reader.states.lane, reader.conventions, cost=reader.cost())

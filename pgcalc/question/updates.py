"""The questions of `update` and `gradient`."""

from collections import Counter
from typing import Any

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.batch import State
from pgcalc.methods.discrete import Direct, Discrete, OwnRow, Softmax
from pgcalc.methods.gradient import Gradient
from pgcalc.methods.learning import Learner
from pgcalc.methods.natural import NaturalStep
from pgcalc.methods.policy import Policy
from pgcalc.methods.update import Update
from pgcalc.question import conventions
from pgcalc.question.ascent import AscentReader, like_theta
from pgcalc.question.experience import read_experience
from pgcalc.question.ledger import Ledger
from pgcalc.question.policies import Needs, read_policy, setting, take_theta
from pgcalc.question.question import Outline
from pgcalc.working.arrays import Value, entries, is_matrix, shape
from pgcalc.working.precision import differs
from pgcalc.working.terms import Quantity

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
    if givens.take("natural"):
        return _natural(givens)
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
        critic_learner=conventions.critic_learner(reader.signals, in_force) if in_force.critic_learns else None,
        average_learner=conventions.average_learner(givens),
        timing=timing,
        new_policy_in=_new_policy_in(reader),
        shows_loss=bool(givens.take("loss")),
    )
    learned = {parameter.name: givens.homes[parameter.name] for parameter in plan.learned}
    return Outline(plan, reader.heading(), reader.states.lane, in_force, cost=reader.cost(), learned=learned)


def gradient(givens: Ledger) -> Outline:
    if keys := givens.any_of("trace", "trace-w"):
        raise InputError(
            f"{keys[0]}: a trace belongs to an update. For the same sum at fixed parameters, give --lambda."
        )
    reader = AscentReader(givens, learns=False)
    gamma = conventions.gamma_t(givens, reader.batch, reader.conventions.gamma_t != "none")
    plan, (policy, algorithm, length) = Gradient(**vars(reader.ascent), gamma=gamma), reader.heading()
    heading = policy, f"the gradient estimate by {algorithm}", length
    return Outline(plan, heading, reader.states.lane, reader.conventions, cost=reader.cost())


def _stated_fisher(givens: Ledger, size: int) -> Quantity | None:
    if (fisher := givens.take("fisher")) is None:
        return None
    fisher = fisher if is_matrix(fisher) else (fisher,)
    if shape(fisher) != (size, size) or differs(fisher, tuple(zip(*fisher, strict=True))):
        raise InputError(
            f"fisher must be a symmetric {size} × {size} matrix, with a row for each entry of the gradient."
        )
    return Quantity("fisher", "F", fisher)


def _natural(givens: Ledger) -> Outline:
    if keys := givens.any_of("alpha-w", "alpha-r", "learn-sigma", "theta-sigma", "loss"):
        raise InputError(f"{keys[0]} cannot stand beside natural, which makes one step of θ alone. Leave one out.")
    if (givens.take("updates") or "mean") != "mean":
        raise InputError("updates: natural makes one step along the mean of the episodes' estimates. Leave it out.")
    estimate: Gradient | Quantity
    if "gradient" in givens:
        states, batch = read_experience(givens)
        policy = read_policy(givens, states, Needs.PARAMETERS if "fisher" in givens else Needs.EXPECTATIONS)
        estimate = Quantity("gradient", "g", like_theta(policy, "gradient", givens.take("gradient"), flat=True))
        name, in_force, work = "Stated gradient" if "fisher" in givens else setting(givens, states), None, 0
    else:
        outline = gradient(givens)
        if givens.symbols:
            raise MissingGiven("natural needs the gradient in numbers. Give --gamma, or the --return.")
        assert isinstance(outline.plan, Gradient)
        estimate, policy, batch = outline.plan, outline.plan.policy, outline.plan.batch
        name, in_force, work = outline.heading[0], outline.conventions, outline.cost
    theta = policy.head.theta
    if "fisher" not in givens and (isinstance(policy, OwnRow) or givens.any_of("grad-logpi", "scores")):
        raise MissingGiven("fisher is missing. It can be worked out only from the whole policy, with no stated score.")
    size = _entries_of_theta(policy, estimate)
    if size > limits.NATURAL_PARAMETERS:
        raise InputError(f"theta: the limit for a natural step is {limits.NATURAL_PARAMETERS} parameters.")
    if theta.start:
        take_theta(givens, policy.head)
    visits = Counter(
        batch[0].states[0] if policy.head.stateless else episode.states[t] for episode in batch for t in episode.times
    )
    work += len(visits) * size**2 * (len(policy.actions) if isinstance(policy, Discrete) else 1)
    if work > limits.WORK:
        raise InputError(f"natural: states × actions × parameters² is above {limits.WORK:,}, which is the limit.")
    rate = givens.quantity("max-kl" if "max-kl" in givens else "alpha")
    fisher, damping = _stated_fisher(givens, size), givens.optional("damping")
    plan = NaturalStep(theta, estimate, policy, visits, fisher, damping, rate, "max-kl" in givens)
    learned = {theta.name: givens.homes[theta.name]}
    return Outline(plan, (name, "a natural-gradient step"), conventions=in_force, cost=work, learned=learned)


def _entries_of_theta(policy: Policy[Any], estimate: Gradient | Quantity) -> int:
    """Where θ itself is not given, the number follows from the features and the actions."""
    head, stated = policy.head, estimate if isinstance(estimate, Quantity) else None
    if isinstance(estimate, Gradient) and estimate.stated_scores:
        stated = estimate.stated_scores[0].value
    x: Value = next((x.value for x in head.features.values()), None)
    outputs = len(policy.actions) if isinstance(policy, Softmax) and not isinstance(policy, OwnRow) else 1
    if known := head.theta.start or (stated if x is None and outputs == 1 else None):
        return len(entries(known.value))
    size = len(x[0]) if is_matrix(x) else outputs * len(x or (1,))
    if stated and len(entries(stated.value)) != size:
        raise InputError(
            f"{stated.id} has {len(entries(stated.value))} entries, but this policy has {size} parameters."
        )
    return size

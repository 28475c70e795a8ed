"""The question of `update --natural`."""

from collections import Counter
from typing import Any

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.discrete import Discrete, OwnRow, Softmax
from pgcalc.methods.gradient import Gradient
from pgcalc.methods.natural import NaturalStep
from pgcalc.methods.policy import Policy
from pgcalc.question.ascent import like_theta
from pgcalc.question.experience import read_experience
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs, take_theta
from pgcalc.question.policies import read_policy, setting
from pgcalc.question.question import Outline
from pgcalc.question.updates import gradient
from pgcalc.working.arrays import Value, entries, is_matrix, shape
from pgcalc.working.precision import differs
from pgcalc.working.terms import Quantity


def _stated_fisher(givens: Ledger, size: int) -> Quantity | None:
    if (fisher := givens.take("fisher")) is None:
        return None
    fisher = fisher if is_matrix(fisher) else (fisher,)
    if shape(fisher) != (size, size) or differs(fisher, tuple(zip(*fisher, strict=True))):
        raise InputError(
            f"fisher must be a symmetric {size} × {size} matrix, with a row for each entry of the gradient."
        )
    return Quantity("fisher", "F", fisher)


def natural(givens: Ledger) -> Outline:
    givens.take("natural")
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

"""The γᵗ factor, when changes are applied, and how each parameter learns."""

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.critics import LinearCritic
from pgcalc.methods.learning import Learner
from pgcalc.question.ledger import Ledger
from pgcalc.question.question import Conventions
from pgcalc.question.returns import Experience
from pgcalc.working.scalars import ONE, ZERO
from pgcalc.working.terms import Quantity, Term


def _gamma_t_rule(givens: Ledger, algorithm: str) -> str:
    if "average-reward" in givens:
        if givens.peek("gamma-t", "none") != "none":
            raise InputError("gamma-t: the average-reward form has no γ. Leave it out.")
        return "none"
    default = "actor" if givens.any_of("trace", "trace-w") else "none" if algorithm == "reinforce" else "both"
    return str(givens.peek("gamma-t", default))


def conventions_for(givens: Ledger, batch: Batch, algorithm: str, critic_learns: bool, timed: bool) -> Conventions:
    """`timed` says whether there are changes to be applied, sooner or later."""
    first, rule = batch[0], _gamma_t_rule(givens, algorithm)
    later_steps = bool(first.first_time) or any(len(episode.times) > 1 for episode in batch)
    has_gamma = bool(first.rewards) or first.lone or "gamma" in givens or rule != "none"
    discounted = later_steps and first.discounts[0].value is not ONE and has_gamma
    if later_steps or not first.lone:
        givens.take("gamma-t")
    if first.lone and rule != "none":
        givens.take("t")
    ruled_out = "discounts" if "discounts" in givens else "credit whole" if givens.peek("credit") == "whole" else None
    if ruled_out and rule != "none" and (discounted or "discounts" in givens):
        raise InputError(f"{ruled_out} cannot stand beside a γᵗ factor. Give --gamma-t none.")
    updates = (givens.take("updates") or "sequential") if timed and not first.lone else None
    return Conventions(rule, updates, critic_learns, discounted and not ruled_out, count_steps(batch))


def gamma_t(givens: Ledger, batch: Batch, applies: bool) -> Quantity | None:
    return givens.quantity("gamma") if applies and (batch[0].first_time or not batch[0].lone) else None


def trace_decay(givens: Ledger, key: str, batch: Batch) -> Term | None:
    if not givens.any_of("trace", "trace-w"):
        return None
    if batch[0].lone and key in givens:
        givens.note(f"A trace starts at 0, so {key} has no effect on a single step.")
    decay = givens.quantity(key, ZERO)
    return decay if "average-reward" in givens or batch[0].lone else givens.quantity("gamma") * decay


def critic_learner(run: Experience, conventions: Conventions) -> Learner:
    givens, batch, parameter = run.givens, run.batch, run.critic.parameter
    if parameter is None or parameter.start is None:
        raise MissingGiven("alpha-w: there is no critic to update. Give --w, --values or --value.")
    if parameter.name == "V" and not run.first.lone:
        raise InputError(
            "alpha-w: a column of values cannot learn. Give an --episode, with --w or a table of --values."
        )
    givens.take(parameter.start.id)
    if isinstance(run.critic, LinearCritic):  # its gradient is needed even where the value is stated
        for episode in batch:
            for t in episode.times:
                run.values.look_up(episode, t)
    gamma = gamma_t(givens, batch, conventions.gamma_t == "both")
    return Learner(parameter, givens.quantity("alpha-w"), gamma, trace_decay(givens, "trace-w", batch))


def average_learner(givens: Ledger) -> Learner | None:
    if "average-reward" not in givens:
        return None
    if "alpha-r" not in givens:
        givens.note("The average reward stays as it is. Give --alpha-r for it to learn too.")
        return None
    return Learner(givens.parameter("average-reward", givens.take("average-reward")), givens.quantity("alpha-r"))

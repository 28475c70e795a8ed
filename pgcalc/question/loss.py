"""The question of `loss`."""

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.batch import count_steps
from pgcalc.methods.batch_signals import AsAdvantage
from pgcalc.methods.loss import Likelihoods, Loss
from pgcalc.question import cost
from pgcalc.question.actions import action_index, action_names
from pgcalc.question.algorithms import algorithm_along_rewards
from pgcalc.question.columns import column
from pgcalc.question.ledger import Ledger
from pgcalc.question.question import Outline
from pgcalc.question.returns import Experience
from pgcalc.question.signals import read_signal, standardised
from pgcalc.question.targets import value_each_state
from pgcalc.working.arrays import entries, is_matrix
from pgcalc.working.terms import Quantity

_WEIGHTS = {"value-coef": "value_loss", "entropy-coef": "entropy", "kl-coef": "kl"}
_NEW = "--probs, --log-probs, or --preferences with --taken"


def _likelihoods(givens: Ledger, whose: str, rows: int) -> Likelihoods | None:
    keys = givens.any_of(*(whose + key for key in ("probs", "log-probs", "preferences")))
    if len(keys) > 1:
        raise InputError(f"{listed(keys)} say the same thing in different ways. Give only one of them.")
    if not keys or not keys[0].endswith("preferences"):
        return Likelihoods(column(givens, keys[0], rows), keys[0].endswith("log-probs")) if keys else None
    table = givens.take(keys[0])
    if type(table) is not tuple or not (is_matrix(table) or rows == 1):
        raise InputError(f"{keys[0]} needs a row for each step, such as 0,1;2,0.")
    if "taken" not in givens:
        raise MissingGiven("taken is missing. Give the action taken at each step, such as --taken a1,a2.")
    table = table if is_matrix(table) else (table,)
    actions = action_names(givens, len(table[0]), keys[0])
    if "preferences" in givens and len(entries(givens.peek("preferences"))) != len(entries(table)):
        raise InputError("old-preferences and preferences must be for the same actions.")
    taken = tuple(action_index(givens, actions, name, "taken") for name in givens.take("taken"))
    preferences = tuple(Quantity(keys[0], "h_old" if whose else "h", row) for row in table)
    return Likelihoods(preferences, taken=taken, temperature=givens.optional("temperature"))


def loss(givens: Ledger) -> Outline:
    if not givens.any_of("advantages", "returns", "rewards", "reward"):
        raise MissingGiven(
            "advantages is missing. Give --advantages, or the --returns or --rewards that they come from."
        )
    run = Experience(givens, along_rewards=True)
    rows, valued = count_steps(run.batch), bool(run.values.listed)
    if "values" in givens and not valued:
        raise InputError("values: loss takes a column of them, with an entry for each step.")
    signal = AsAdvantage(read_signal(run, algorithm_along_rewards(givens, lone=False) if valued else "reinforce"))
    ratios = column(givens, "ratios", rows, "rₜ")
    needs_pi = not ratios or givens.any_of("ref-probs", "ref-log-probs", "preferences")
    new = _likelihoods(givens, "", rows) if needs_pi else None
    old, reference = None if ratios else _likelihoods(givens, "old-", rows), _likelihoods(givens, "ref-", rows)
    if needs_pi and not new:
        raise MissingGiven(f"the policy is missing. Give {_NEW}{'' if reference else '; or just --ratios'}.")
    if "clip" in givens and not (ratios or old):
        raise MissingGiven(
            "clip needs the old policy. Give --old-probs, --old-log-probs, --old-preferences or --ratios."
        )
    if valued:
        value_each_state(run)
    entropies = column(givens, "entropies", rows, "Hₜ")
    needed = {
        "value-coef": (valued, "--values"),
        "entropy-coef": (entropies or (new and new.taken), "--entropies or --preferences"),
        "kl-coef": (reference, "--ref-probs or --ref-log-probs"),
    }
    for key in givens.any_of(*needed):
        if not needed[key][0]:
            raise MissingGiven(f"{key} has nothing to multiply. Give {needed[key][1]}.")
    plan = Loss(
        run.batch, standardised(run, signal), run.critic if valued else None,
        new, old, reference, ratios, entropies,
        returns=column(givens, "returns", rows) if valued else (),
        clip=givens.optional("clip"),
        weights={_WEIGHTS[key]: givens.quantity(key) for key in givens.any_of(*_WEIGHTS)},
        summed=givens.take("reduce") == "sum",
    )  # fmt: skip
    actions = sum(len(each.column[0].value) for each in (new, old) if each and each.taken)
    name = (
        "PPO's clipped loss"
        if plan.clip
        else "The importance-weighted loss"
        if ratios or old
        else "The policy-gradient loss"
    )
    heading = name, "one sample" if rows == 1 else f"{rows:,} samples"
    return Outline(plan, heading, cost=cost.numbers_worked(givens, run.batch, cost.ACTING + 2 * actions))

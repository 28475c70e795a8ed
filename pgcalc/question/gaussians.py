"""A Gaussian policy's mean and spread."""

from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.gaussian import Gaussian, LogSpread, Spread, Variance
from pgcalc.methods.heads import Head
from pgcalc.methods.recorder import Stated
from pgcalc.problem.literals import NO_DECIMAL_COMMA
from pgcalc.question.layouts import (
    Layout,
    dimensions_layout,
    linear_layout,
    model_layout,
    vector_layout,
)
from pgcalc.question.ledger import Ledger
from pgcalc.question.needs import Needs, as_far_as_known, is_one_number, stated_output
from pgcalc.question.states import LANE_SIGMA, States
from pgcalc.working.arrays import entries, is_matrix
from pgcalc.working.precision import sign
from pgcalc.working.terms import Quantity

SPREAD_KEYS = ("sigma", "variance", "log-sigma", "theta-sigma")


def _spread(givens: Ledger, states: States, learned: bool) -> Spread:
    key = next(iter(givens.any_of(*SPREAD_KEYS)), "sigma")
    if "learn-sigma" in givens and key == "variance":
        raise InputError("learn-sigma learns sigma or log-sigma, not the variance. Give --sigma or --log-sigma.")
    if key not in givens and not states.lane:
        raise MissingGiven(
            "sigma is missing. Give --sigma, --variance or --log-sigma; only lane keeping has a default."
        )
    value = givens.take(key, LANE_SIGMA)
    learned = learned and (bool(givens.take("learn-sigma")) or key == "theta-sigma")
    if key == "theta-sigma":
        weights = givens.parameter(key, value, states.one_hot_names)
        return LogSpread(linear_layout(states, weights, key, "Gaussian").head(states.acted_in), learned)
    kind = {"sigma": Spread, "variance": Variance, "log-sigma": LogSpread}[key]
    return kind(Head(givens.parameter(key, value), {}), learned)


def check_dimensions(givens: Ledger, key: str, dimensions: int) -> None:
    """A spread may be one number for every dimension."""
    size = len(entries(givens.peek(key)))
    if key in givens and size != dimensions and (size > 1 or key.endswith("mu") or key == "z"):
        has = f"one dimension. {NO_DECIMAL_COMMA}" if dimensions == 1 else f"{dimensions} dimensions."
        raise InputError(f"{key} has {size} entries, but the action has {has}")


def read_gaussian(givens: Ledger, states: States, needs: Needs) -> Gaussian:
    if "model" in givens:
        layout, dimensions = model_layout(givens, states, "μ")
    elif "mu" in givens and "theta" not in givens and (states.example() is None or type(givens.peek("mu")) is tuple):
        layout, dimensions = Layout(Head, givens.parameter("mu", givens.peek("mu"))), len(entries(givens.peek("mu")))
    elif is_matrix(givens.peek("theta")):
        layout, dimensions = dimensions_layout(givens, states)
    else:
        layout, dimensions = vector_layout(givens, states, "Gaussian"), 1
    for key in ("mu", "z", *SPREAD_KEYS[:3]):
        check_dimensions(givens, key, dimensions)
    if needs == Needs.PARAMETERS:
        return Gaussian(as_far_as_known(givens, states, layout))
    stated, head = stated_output(givens, states, layout, "mu")
    if needs >= Needs.SCORE:
        head = layout.head(states.acted_in)
    spread = _spread(givens, states, needs >= Needs.SCORE) if needs >= Needs.DISTRIBUTION else None
    return Gaussian(head or layout.head(), spread, stated, dimensions=dimensions)


def stated_density(givens: Ledger) -> Stated | None:
    stated = givens.take("pi")
    if stated is not None and (not is_one_number(stated) or sign(stated[0]) != 1):
        raise InputError("pi: for a Gaussian policy it is the density at the action, one number above 0.")
    return stated and Stated(Quantity("pi", "π", stated[0]), checkable=True)

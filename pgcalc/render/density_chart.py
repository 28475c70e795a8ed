"""The Gaussian's density in one state: its mean, its bands, the action, and the curve after an update."""

import sympy

from pgcalc.errors import InputError
from pgcalc.methods import gaussian
from pgcalc.methods.acting import Sample
from pgcalc.methods.heads import starting
from pgcalc.methods.recorder import Recorder
from pgcalc.methods.update import Update
from pgcalc.question.resolve import resolve
from pgcalc.render.charts import Chart, Series, as_float, chart_title
from pgcalc.working.notation import Notation
from pgcalc.working.precision import holds_symbol
from pgcalc.working.steps import Working
from pgcalc.working.terms import Constant, Quantity

_POINTS = 240
# Floats cannot place the points of a curve that is narrower than this share of its range.
_NARROWEST = 1e-9


def _bells(working: Working) -> tuple[dict[str, gaussian.Normal], Quantity]:
    """The policy before and after any update, and the action."""
    plan, steps = resolve(working.command, working.givens).outline.plan, working.steps
    if (
        not isinstance(plan, Sample | Update)
        or not isinstance(plan.policy, gaussian.Gaussian)
        or "mu" not in steps
        or plan.policy.dimensions > 1
    ):
        raise InputError(
            "plot draws a Gaussian policy in one state: use it with sample, or with update for one transition."
        )
    policy, state = plan.policy, plan.state if isinstance(plan, Sample) else plan.batch[0].states[0]
    bells = {"before": policy.around(Recorder(), state, starting(*policy.parameters), steps["mu"])}
    if "mu_new" in steps and not any(holds_symbol(step.value) for step in working.results):
        new = {step.kind.removesuffix("_new"): step for step in working.results}
        bells["after"] = policy.around(Recorder(), state, dict(new), steps["mu_new"])
    return bells, steps.get("action") or Quantity("action", "a", working.givens["action"])


def density_chart(working: Working, n: Notation) -> Chart:
    normals, taken = _bells(working)
    centres = {name: (as_float(bell.mean.value), as_float(bell.sigma.evaluate({}))) for name, bell in normals.items()}
    action = as_float(taken.value)
    first = min(action, *(mean - 3.5 * sigma for mean, sigma in centres.values()))
    last = max(action, *(mean + 3.5 * sigma for mean, sigma in centres.values()))
    if min(sigma for _, sigma in centres.values()) <= _NARROWEST * max(abs(first), abs(last)):
        raise InputError("plot: σ is too small beside the mean and the action for the curve to be drawn.")
    xs = [first + (last - first) * point / _POINTS for point in range(_POINTS + 1)]
    xs = sorted({*xs, *(mean for mean, _ in centres.values())})

    def height(normal: gaussian.Normal, x: float) -> float:
        gap = gaussian.deviation(Constant(sympy.Rational(x)), normal.mean).term
        return as_float(gaussian.density(gap, normal.sigma, normal.variance).term.evaluate({}))

    labels = {"before": "π before" if "after" in normals else "π", "after": "π after"}
    series = [Series(labels[name], [(x, height(normal, x)) for x in xs]) for name, normal in normals.items()]
    mean, sigma = centres["before"]
    uprights = ((n.equation("μ", normals["before"].mean.value), mean), (n.equation("a", taken.value), action))
    bands = (("68 %", mean - sigma, mean + sigma), ("95 %", mean - 2 * sigma, mean + 2 * sigma))
    return Chart(chart_title(working), "action", "density", series, uprights=uprights, bands=bands)

"""The Gaussian's density in one state: its mean, its bands, the action, and the curve after an update."""

import sympy

from pgcalc.errors import InputError
from pgcalc.methods.policies import gaussian
from pgcalc.render.charts import Chart, Series
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal
from pgcalc.working.steps import Working
from pgcalc.working.terms import Constant

_POINTS = 240


def density_chart(working: Working, n: Notation) -> Chart:
    bells = working.pictures
    if "before" not in bells or "action" not in bells or working.summaries:
        raise InputError(
            "plot draws a Gaussian policy in one state: use it with sample, or with update for one transition."
        )
    normals = {name: bells[name] for name in ("before", "after") if name in bells}
    centres = {
        name: (float(decimal(each.mean.value)), float(decimal(each.sigma.evaluate({}))))
        for name, each in normals.items()
    }
    action = float(decimal(bells["action"].value))
    first = min(action, *(mean - 3.5 * sigma for mean, sigma in centres.values()))
    last = max(action, *(mean + 3.5 * sigma for mean, sigma in centres.values()))
    xs = [first + (last - first) * point / _POINTS for point in range(_POINTS + 1)]
    xs = sorted({*xs, *(mean for mean, _ in centres.values())})

    def height(normal: gaussian.Normal, x: float) -> float:
        gap = gaussian.deviation(Constant(sympy.Rational(x)), normal.mean)
        return float(decimal(gaussian.density(normal, gap).evaluate({})))

    labels = {"before": "π" + " before" * ("after" in normals), "after": "π after"}
    series = [Series(labels[name], [(x, height(normal, x)) for x in xs]) for name, normal in normals.items()]
    mean, sigma = centres["before"]
    uprights = ((n.equation("μ", normals["before"].mean.value), mean), (n.equation("a", bells["action"].value), action))
    bands = (("68 %", mean - sigma, mean + sigma), ("95 %", mean - 2 * sigma, mean + 2 * sigma))
    return Chart(
        working.givens.get("title") or " · ".join(working.heading), "action", "density", series, None, uprights, bands
    )

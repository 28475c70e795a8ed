"""PPO's clipped objective against the ratio, with a batch's samples on it."""

import sympy

from pgcalc.errors import InputError
from pgcalc.methods.objectives import Clipped
from pgcalc.render.charts import Chart, Series, as_float, chart_title
from pgcalc.working.notation import Notation
from pgcalc.working.precision import decimal, sign
from pgcalc.working.scalars import Scalar
from pgcalc.working.steps import Working
from pgcalc.working.terms import Constant, as_term


def clip_chart(working: Working, n: Notation) -> Chart:
    """Each surrogate is divided by |Â|, so that two curves hold every sample."""
    terms = [step.term for step in working.steps.values() if isinstance(step.term, Clipped)]
    if not terms:
        raise InputError("plot draws the clipped objective, so it needs --clip and an old policy.")
    ends = terms[0].limits({})

    def point(ratio: Scalar, side: int) -> tuple[float, float]:
        return as_float(ratio), as_float(Clipped(Constant(ratio), as_term(side), terms[0].parts[2]).evaluate({}))

    samples = [(term.parts[0].evaluate({}), sign(term.parts[1].evaluate({})) or 0) for term in terms]
    ratios = sorted([*ends, *(ratio for ratio, _ in samples)], key=decimal)
    first, last = (sympy.Rational(str(as_float(ratios[end]) + margin)) for end, margin in ((0, -0.1), (-1, 0.1)))
    corners = [min(max(first, sympy.S.Zero), ends[0]), *ends, last]
    series = [Series(label, [point(r, side) for r in corners]) for label, side in (("Â > 0", 1), ("Â < 0", -1))]
    uprights = tuple((n.equation(name, end), as_float(end)) for name, end in zip(("1 - ε", "1 + ε"), ends, strict=True))
    dots = [point(*each) for each in samples]
    return Chart(chart_title(working), "ratio", "surrogate/|Â|", series, uprights=uprights, dots=dots)

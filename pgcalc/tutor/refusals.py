"""What to say when the arithmetic cannot go on."""

from pgcalc.methods.discrete import NotNormalised, is_distribution
from pgcalc.methods.recorder import Breakdown
from pgcalc.methods.running import Overflow, TooSensitive
from pgcalc.problem.problem import Problem
from pgcalc.working.notation import Notation


def refusal(error: ArithmeticError, givens: Problem) -> str:
    n = Notation()
    advice = "Carry more places." if "carry" in givens else "Check the givens."
    if isinstance(error, TooSensitive):
        return "The run is so sensitive that its digits cannot be made certain. Lower --alpha or --alpha-w."
    if isinstance(error, NotNormalised):
        return 'model: the theorem needs probabilities that sum to 1 for every θ, as "θ; 1 - θ" do.'
    if isinstance(error, Overflow):
        when = "" if error.place.t is None else f" at t = {error.place.t}"
        cause = "The run diverges" if error.place.rank and "alpha" in givens else "The numbers are too large"
        return f"{cause}{when}: {error.reason}. Check the step sizes (--alpha, --alpha-w) and the spread."
    if not isinstance(error, Breakdown):
        return f"A step divides by zero, or takes a logarithm or a root that does not exist. {advice}"
    step = error.step
    when = "" if step.place.t is None else f" at t = {step.place.t}"
    if step.kind == "curvature":
        return f"fisher: gᵀd is {n(step.value)}, and max-kl needs it above 0. Check F, or give --damping."
    if givens.get("policy") == "direct" and not is_distribution(step.value):
        cause = "The step before left that region: lower --alpha." if step.place.rank else "Check the model and theta."
        return f"model: its probabilities{when} are {n(step.value)}, which is not a distribution. {cause}"
    if step.kind.endswith("pi"):
        return f"action: the action taken{when} has probability 0, so ln π is undefined. {advice}"
    return (
        f"sigma: the update{when} takes σ from {n(step.before)} to {n(step.value)}, and a spread must stay above 0. "
        f'Learn ln σ instead, with --log-sigma "ln({n.in_full(givens["sigma"], 17).text})" --learn-sigma, '
        "or lower --alpha."
    )

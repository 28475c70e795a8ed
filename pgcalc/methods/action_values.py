"""Advantages from action values: Q(s,a) - V(s)."""

from collections.abc import Callable

from pgcalc.errors import listed
from pgcalc.methods.critic import Critic
from pgcalc.methods.parameters import starting
from pgcalc.methods.policies.discrete import Chances, by_action
from pgcalc.methods.returns import above_baseline
from pgcalc.methods.states import baseline_in
from pgcalc.methods.trajectories import Trajectory
from pgcalc.methods.work import Work
from pgcalc.problem.text import Names
from pgcalc.working.arrays import Value
from pgcalc.working.precision import sign
from pgcalc.working.steps import Step
from pgcalc.working.terms import Named, Quantity, Term
from pgcalc.working.vector_terms import Entry, Mean


def action_values(work: Work, actions: Names) -> Quantity:
    work.take("q")
    return Quantity("q", "Q", by_action(work, "q", actions))


def state_value(pi: Term, q: Term) -> Term:
    return Mean(pi, q)


def advantage_from_q(
    critic: Critic, trajectory: Trajectory, actions: Names, chances: Callable[[], Chances], taken: int | None = None
) -> Step:
    """Q - V for the action taken or, if there is none, for every action."""
    work = critic.work
    q = action_values(work, actions)
    if "baseline" in work and not work.any_of("value", "w", "values"):
        value = baseline_in(work, critic.states, trajectory.state(0), "s")
    elif work.any_of("w", "values"):
        value = critic.value(trajectory, 0, starting([critic.parameter] if critic.parameter else []))
    else:
        value = work.stated("value", "V", "Value", lambda: work.step("V", "Value", "V", state_value(chances().pi, q)))
    baseline = Named("V", value) if value.id == "V" else value
    if taken is not None:
        return work.step("advantage", "Advantage", "Â", work.use(above_baseline)(Entry("Q(s,a)", q, taken), baseline))
    step = work.step("advantage", "Advantage", "Â", work.use(above_baseline)(q, baseline), labels=actions)
    step.note = lambda n: _effects(actions, step.value)
    return step


def _effects(actions: Names, advantages: Value) -> str:
    sentences = []
    for direction, effect in ((1, "Reinforced"), (-1, "Discouraged"), (0, "No effect")):
        if names := [name for name, advantage in zip(actions, advantages, strict=True) if sign(advantage) == direction]:
            sentences.append(f"{effect}: {listed(names)}.")
    return " ".join(sentences)

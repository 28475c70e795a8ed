"""Returns, targets and advantages: the formulas that say how good an action turned out to be."""

from collections.abc import Sequence

from pgcalc.working.terms import Sum, Term


def discounted_sum(rewards: Sequence[Term], gamma: Term, bootstrap: Term | None = None) -> Term:
    """R₁ + γR₂ + … + γⁿV."""
    first, *later = [*rewards] if bootstrap is None else [*rewards, bootstrap]
    return Sum(first, *(gamma**k * term for k, term in enumerate(later, 1))) if later else first


def step_return(rewards: Sequence[Term], t: int, gamma: Term, later: Term | None) -> Term:
    """Gₜ from the return that follows it, if the episode goes on."""
    return discounted_sum(rewards[t : t + 1], gamma, later)


def td_target(rewards: Sequence[Term], gamma: Term, next_value: Term | None, value: Term | None = None) -> Term:
    return discounted_sum(rewards, gamma, next_value)


def td_error(target: Term, value: Term, next_value: Term) -> Term:
    return target - value


def above_baseline(outcome: Term, baseline: Term) -> Term:
    return outcome - baseline


def smoothed(now: Term, gamma: Term, trace: Term, later: Term | None) -> Term:
    """GAE's recursion: this step's term, plus γλ times the next step's total."""
    return now if later is None else now + gamma * trace * later

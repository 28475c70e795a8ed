"""Fresh problems with numbers that suit hand arithmetic, chosen so that the likely slips show."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from pgcalc.marking.marker import Marker
from pgcalc.problem.problem import read_problem
from pgcalc.solver import solve
from pgcalc.working.arrays import each
from pgcalc.working.precision import carried
from pgcalc.working.steps import Step, Working

LANE_STATES = ("left", "center", "right")
_GAUSSIAN = "A car steers with a Gaussian policy whose mean is μ = θᵀx; the states left, center and right are one-hot."


class Topic(NamedTuple):
    numbers: Callable[[Random], dict[str, Any]]
    question: str
    asks: tuple[str, ...]
    likely_slips: tuple[str, ...]


class Question(NamedTuple):
    givens: dict[str, Any]
    text: str
    working: Working
    steps: list[Step]


def _tenths(count: int) -> str:
    return f"{Decimal(count).scaleb(-1).normalize():f}"


def _steering(random: Random) -> dict[str, Any]:
    theta = [-random.randint(2, 6), random.choice((-1, 0, 1)), random.randint(2, 6)]
    state = random.randrange(3)
    return {
        "find": "update",
        "theta": list(map(_tenths, theta)),
        "state": LANE_STATES[state],
        "action": _tenths(theta[state] + random.choice((-4, -3, -2, -1, 1, 2, 3, 4))),
        "sigma": random.choice(("0.1", "0.2", "0.2", "0.4")),
        "alpha": random.choice(("0.01", "0.02", "0.05", "0.1")),
    }


def _lane_keeping(random: Random) -> dict[str, Any]:
    return _steering(random) | {"return": str(random.choice((-3, -2, 2, 3, 4, 5)))}


def _softmax(random: Random) -> dict[str, Any]:
    return {
        "find": "update",
        "theta": [[_tenths(random.randint(-5, 5)) for _ in range(2)] for _ in range(2)],
        "x": random.choice((["1", "2"], ["2", "1"], ["1", "1"], ["1", "-1"])),
        "actions": ["keep", "switch"],
        "action": random.choice(("keep", "switch")),
        "alpha": random.choice(("0.1", "0.2", "0.5")),
        "return": str(random.choice((-3, -2, 2, 3, 4))),
    }


def _rewards(random: Random, count: int) -> dict[str, Any]:
    return {
        "rewards": [str(random.randint(-2, 6)) for _ in range(count)],
        "gamma": random.choice(("0.5", "0.8", "0.9")),
    }


def _baseline(random: Random) -> dict[str, Any]:
    return _steering(random) | _rewards(random, 2) | {"baseline": _tenths(5 * random.randint(1, 8))}


def _actor_critic(random: Random) -> dict[str, Any]:
    givens = _steering(random)
    return givens | {
        "next-state": random.choice([name for name in LANE_STATES if name != givens["state"]]),
        "reward": str(random.choice((-1, 1, 2))),
        "gamma": random.choice(("0.5", "0.8", "0.9")),
        "w": [_tenths(weight) for weight in random.sample(range(1, 10), 3)],
        "alpha-w": random.choice(("0.1", "0.2", "0.5")),
    }


_SCORE_SLIPS = ("sigma-not-squared", "two-sigma-squared", "deviation-sign", "descent", "no-alpha", "no-signal")
TOPICS = {
    "lane-keeping": Topic(
        _lane_keeping,
        f"{_GAUSSIAN} Make one REINFORCE update.",
        ("mu", "deviation", "factor", "grad_logpi", "theta_new"),
        _SCORE_SLIPS,
    ),
    "softmax": Topic(
        _softmax,
        "A softmax policy has one row of θ for each action, and preferences h = θ x. Make one REINFORCE update.",
        ("preferences", "pi", "grad_logpi", "theta_new"),
        ("chosen-action-only", "pi-for-one-minus-pi", "descent", "no-signal"),
    ),
    "returns": Topic(
        lambda random: {"find": "return"} | _rewards(random, 4),
        "An episode pays the rewards R₁ to R₄ in turn, and then ends.",
        ("G_3", "G_2", "G_1", "G_0"),
        ("no-discount", "discount-first-reward", "discount-from-start", "whole-return"),
    ),
    "baseline": Topic(
        _baseline,
        f"{_GAUSSIAN} The episode pays the rewards R and ends. Update θ for its first step, with the baseline b.",
        ("mu", "grad_logpi", "G", "advantage", "theta_new"),
        (*_SCORE_SLIPS, "no-baseline", "no-discount"),
    ),
    "actor-critic": Topic(
        _actor_critic,
        f"{_GAUSSIAN} The critic is V(s) = wᵀx. Make one actor-critic update, at t = 0.",
        ("grad_logpi", "target", "delta", "w_new", "theta_new"),
        ("sigma-not-squared", "descent", "no-discount", "td-swapped", "td-target-only", "critic-next-features"),
    ),
}


def _slips_show(topic: Topic, working: Working) -> bool:
    """Whether, to 2 places, the truth and each likely slip all give different answers."""
    marker, steps = Marker(working), [working.steps[id] for id in topic.asks]
    slipped = [{outcome.slip: outcome.value for outcome in marker.outcomes(step)} for step in steps]
    answers = [
        tuple(
            each(lambda a: carried(a, 2), values.get(slip, step.value))
            for step, values in zip(steps, slipped, strict=True)
        )
        for slip in ("", *topic.likely_slips)
    ]
    return len(set(answers)) == len(answers)


def questions(topic_name: str, seed: int, show_seed: bool = False) -> Iterator[Question]:
    """An endless run of problems, the same for the same seed. Whoever sees the seed can print the key."""
    topic, random = TOPICS[topic_name], Random(f"{topic_name}/{seed}")
    number = 0
    while True:
        givens = topic.numbers(random)
        givens = {"title": f"Question {number + 1} ({topic_name}{f', seed {seed}' * show_seed})"} | givens
        working = solve(givens["find"], read_problem(givens))
        if _slips_show(topic, working):
            number += 1
            yield Question(givens, topic.question, working, [working.steps[id] for id in topic.asks])

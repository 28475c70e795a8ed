"""`train`: sets up the runs for each step size, and sums them up."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import islice
from statistics import fmean, median
from typing import Any, NamedTuple

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven
from pgcalc.methods.gaussian import Gaussian
from pgcalc.methods.heads import starting
from pgcalc.methods.recorder import Recorder
from pgcalc.problem.problem import Problem
from pgcalc.question.training import Training, resolve_training
from pgcalc.solver import solve
from pgcalc.training.environments import Environment, LaneKeeping, Tabular
from pgcalc.training.program import Program, write_program
from pgcalc.training.runs import Job, Run, carry_out_all
from pgcalc.tutor import conventions
from pgcalc.tutor.remarks import no_effect
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, ZERO, Scalar
from pgcalc.working.steps import Working

_CURVE_POINTS = 50


class Size(NamedTuple):
    episodes: int = 1000
    runs: int = 20
    max_steps: int = 1000


class Curve(NamedTuple):
    alpha: Scalar
    mean_return: list[float]
    final_return: list[float]
    # The median over runs of the mean return in each window of episodes, with the window's last episode.
    typical: list[tuple[int, float]]
    cut_episodes: int
    stuck_runs: int
    diverged_runs: int
    learned: Problem  # the median run's parameters
    policy: dict[str, Any]  # that run's π, or its μ, in each state


class Study(NamedTuple):
    setup: Working  # the givens, defaults and notes, as a working holds them
    size: Size
    best_return: float | None
    curves: list[Curve]


def environment_of(training: Training) -> Environment:
    return Tabular(training.mdp) if training.mdp else LaneKeeping()


def _gamma(training: Training) -> Scalar:
    return training.plan.batch[0].discounts[0].value


def _described(training: Training) -> Working:
    in_force = training.tour.outline.conventions
    assert in_force is not None
    setup = Working("train", list(training.heading), training.givens, list(training.defaults), list(training.unused))
    setup.conventions = in_force.by_key()
    setup.notes = [*training.tour.notes, *([no_effect(training.unused)] if training.unused else [])]
    setup.rules = [next(conventions.rules(in_force))] if _gamma(training) is not ONE else []
    return setup


def _best_return(training: Training) -> float | None:
    stated, policy, gamma = training.givens, training.plan.policy, _gamma(training)
    states_look_alike = len({x.value for x in policy.head.features.values()}) <= 1
    if stated.get("env") == "corridor" and states_look_alike and gamma is ONE and "start" not in stated:
        return float(decimal(solve("theorem", {"env": "corridor"}).results[0].value))
    if training.mdp and "average-reward" in stated:  # an episode's total then depends on where it is cut
        return None
    sigma = ZERO  # a spread that is learned can shrink to nothing
    if isinstance(policy, Gaussian) and len(policy.parameters) == 1:
        sigma = policy.at(Recorder(), training.plan.batch[0].states[0], starting(*policy.parameters)).sigma.evaluate({})
    return environment_of(training).best_return(float(decimal(gamma)), float(decimal(sigma)))


def _learned(training: Training, numbers: Sequence[float]) -> Problem:
    exact = (sympy.Rational(*Decimal(f"{number:.15g}").as_integer_ratio()) for number in numbers)
    homes = [(training.tour.outline.learned[p.name], p.start.value) for p in training.plan.learned if p.start]
    return {home.key: home.holding(arrays.shaped_like(start, exact)) for home, start in homes}


def _policy(training: Training, learned: Problem) -> dict[str, Any]:
    givens = {key: value for key, value in training.tour.givens.items() if key != "episode"} | learned
    if training.mdp is None:
        return {step.state or "": step for step in solve("mu", givens).results}
    return {name: solve("policy", givens | {"state": name}).results[0] for name in training.mdp.names}


def jobs_for(training: Training, program: Program, alpha: Scalar, size: Size) -> list[Job]:
    alpha_w = float(decimal(training.givens.get("alpha-w", ZERO)))
    return [
        Job(
            program.source,
            program.start,
            float(decimal(alpha)),
            alpha_w,
            size.episodes,
            size.max_steps,
            f"{training.givens['seed']}/{run}",
        )
        for run in range(size.runs)
    ]


def _curve(training: Training, alpha: Scalar, runs: list[Run]) -> Curve:
    episodes = len(runs[0].returns)
    tenth, window = max(1, episodes // 10), -(-episodes // _CURVE_POINTS)
    finals = [fmean(run.returns[-tenth:]) for run in runs]
    typical = [
        (min(start + window, episodes), median(fmean(run.returns[start : start + window]) for run in runs))
        for start in range(0, episodes, window)
    ]
    middle = sorted(range(len(runs)), key=finals.__getitem__)[len(runs) // 2]
    cuts = [] if "average-reward" in training.givens else [run.cut for run in runs]  # a continuing task is always cut
    learned = _learned(training, runs[middle].parameters)
    return Curve(
        alpha, [fmean(returns) for returns in zip(*(run.returns for run in runs), strict=True)], finals, typical,
        cut_episodes=sum(map(sum, cuts)),
        stuck_runs=sum(2 * sum(cut[-tenth:]) > tenth for cut in cuts),
        diverged_runs=sum(run.diverged for run in runs),
        learned=learned, policy=_policy(training, learned),
    )  # fmt: skip


def train(
    problem: Problem, alphas: Sequence[Scalar], size: Size,
    progress: Callable[[int, int], None] | None = None, cores: int | None = None,
) -> Study:  # fmt: skip
    training = resolve_training(problem)
    alphas = list(alphas) or [problem[key] for key in ("alpha",) if key in problem]
    if not alphas:
        raise MissingGiven(
            "alpha is missing. Give a step size, such as --alpha 2^-13 for the corridor or 0.0002 for lane keeping."
        )
    if len(alphas) * size.runs * size.episodes > limits.TRAINING_EPISODES:
        raise InputError(f"episodes: times runs and step sizes, the limit is {limits.TRAINING_EPISODES:,}.")
    program = write_program(training.plan, environment_of(training), training.n_step)
    jobs = [job for alpha in alphas for job in jobs_for(training, program, alpha, size)]
    runs: list[Run] = []
    try:
        for run in carry_out_all(jobs, cores):
            runs.append(run._replace(last_steps=[]))
            if progress:
                progress(len(runs), len(jobs))
    except OverflowError:
        raise InputError(
            "The starting parameters or the rewards are too large to train with in floating point."
        ) from None
    remaining = iter(runs)
    curves = [_curve(training, alpha, list(islice(remaining, size.runs))) for alpha in alphas]
    return Study(_described(training), size, _best_return(training), curves)

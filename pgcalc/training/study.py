"""`train`: sets up the runs for each step size, and sums them up."""

import random
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import islice
from statistics import fmean, median
from typing import Any, NamedTuple

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.critic import CRITIC_KEYS
from pgcalc.methods.states import LANE_SIGMA, LANE_STATES, LANE_THETA
from pgcalc.methods.theory.mdp import corridor_givens, read_mdp
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table, read_vector
from pgcalc.problem.problem import Problem
from pgcalc.solver import solve
from pgcalc.training.environments import Environment, LaneKeeping, Tabular
from pgcalc.training.program import Program, write_program
from pgcalc.training.runs import Job, Run, carry_out_all
from pgcalc.training.tracing import Trace
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, ZERO, Scalar
from pgcalc.working.steps import Working

_CORRIDOR_START = "-1.47,1.47"  # goes right about 5 % of the time
_CURVE_POINTS = 50
_ENVIRONMENT_KEYS = ("env", "start", "transitions", "find", "title", "seed", "n-step", "alpha", "alpha-w", "gamma")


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


class Setup:
    def __init__(self, stated: Problem) -> None:
        self.stated = stated
        self.defaults: Problem = {}
        if transient := [key for key in stated if GIVENS[key].transient and key not in ("seed", "title", "find", "x")]:
            raise InputError(
                f"{listed(transient)}: train plays its own episodes, "
                f"so leave {'these' if transient[1:] else 'this'} out."
            )
        if stated.get("updates", "sequential") != "sequential" or stated.keys() & {"lambda", "carry", "loss"}:
            raise InputError(
                "train updates after every step, in floating point, so leave out updates, lambda, carry and loss."
            )
        self.algorithm = stated.get("algorithm") or self._default("algorithm", self._implied_algorithm())
        self._default("seed", random.randrange(10**6))
        self.environment, built_in = self._environment()
        self.learns_values = self.algorithm != "reinforce" and "baseline" not in stated
        if self.algorithm == "actor-critic" and "baseline" in stated:
            raise InputError("baseline cannot stand beside a critic, which is the baseline. Leave it out.")
        if self.learns_values:
            self._default_critic()
        self.problem = built_in | stated | self.defaults
        self.n_step = stated.get("n-step", 1) if self.algorithm == "actor-critic" else None
        # One update is the same sum whether its target is a return or a bootstrap.
        self.traced = {key: value for key, value in self.problem.items() if key not in ("env", "n-step", "seed")}
        self.traced["algorithm"] = "reinforce" if self.algorithm == "reinforce" else "reinforce-baseline"

    def _default(self, key: str, value: Any) -> Any:
        if key not in self.stated:
            self.defaults[key] = value
        return value

    def _implied_algorithm(self) -> str:
        if "n-step" in self.stated:
            return "actor-critic"
        if any(key in self.stated for key in (*CRITIC_KEYS, "alpha-w")):
            raise InputError(
                "algorithm: a critic fits two. Give --algorithm reinforce-baseline or --algorithm actor-critic."
            )
        return "reinforce"

    def _environment(self) -> tuple[Environment, Problem]:
        stated = self.stated
        if stated.get("env") == "lane-keeping":
            if clashing := [key for key in ("states", "actions", "transitions", "start") if key in stated]:
                raise InputError(f"{listed(clashing)}: lane keeping has its own states and a Gaussian policy.")
            self._default("theta", LANE_THETA)
            self._default("gamma", ONE)
            if not any(key in stated for key in ("variance", "log-sigma", "theta-sigma")):
                self._default("sigma", LANE_SIGMA)
            return LaneKeeping(), {"states": LANE_STATES, "policy": "gaussian"}
        built_in = corridor_givens(stated) if "env" in stated else {}
        if "x" in built_in:
            self._default("theta", read_vector(_CORRIDOR_START))
        return Tabular(read_mdp(built_in | stated)), built_in

    def _default_critic(self) -> None:
        stated = self.stated
        if "alpha-w" not in stated and "w" not in stated and "values" not in stated:
            raise MissingGiven("alpha-w is missing. Give the critic's step size, such as --alpha-w 2^-6.")
        # The corridor's states look alike, so its baseline is one number. A bootstrap needs to tell them apart.
        single = stated.get("env") == "corridor" and self.algorithm == "reinforce-baseline"
        if "values" in stated:
            return
        if "w" in stated or "critic-features" in stated or single:
            own = stated.get("critic-features", (ONE,))
            self._default("w", (ZERO,) * len(own.values[0] if isinstance(own, Table) else own))
            if len((stated | self.defaults)["w"]) == 1:
                self._default("critic-features", (ONE,))
        else:
            self._default("values", Table(self.environment.states, (ZERO,) * len(self.environment.states)))

    def program(self) -> tuple[Program, Working]:
        """The run's source, and the givens as the calculator read them."""
        action = self.problem["actions"][0] if "actions" in self.problem else ZERO
        probe = Probe(
            self.traced | ({"alpha-w": ONE} if self.learns_values else {}), self.environment.states[0], action
        )
        parameters = [learner.parameter for learner in probe.update.learners]
        if any(parameter.start is None for parameter in parameters):
            raise MissingGiven("theta is missing. Give the starting parameters with --theta.")
        if sum(len(arrays.entries(p.start.value)) for p in parameters if p.start) > 2 * limits.MDP_PARAMETERS:
            raise InputError(
                f"theta: the limit for training is {2 * limits.MDP_PARAMETERS} parameters, with the critic's."
            )
        used = {*probe.used, *_ENVIRONMENT_KEYS} - ({"alpha-w"} if not self.learns_values else set())
        setup = Working("train", givens=self.stated | self.defaults, defaults=list(self.defaults))
        setup.unused = [key for key in self.stated if key not in used or (key == "n-step" and self.n_step is None)]
        setup.notes += [f"{listed(setup.unused)}: no effect here."] * bool(setup.unused)
        setup.notes += ["The critic stays as it is. Give --alpha-w for it to learn too."] * (
            self.learns_values and "alpha-w" not in self.stated
        )
        setup.conventions = {"gamma-t": probe.update.rule, "updates": "sequential"}
        name = {"corridor": "The corridor", "lane-keeping": "Lane keeping"}.get(self.stated.get("env", ""), "An MDP")
        setup.heading = [name, probe.working.heading[1] if self.n_step is None else f"{self.n_step}-step actor-critic"]
        setup.rules = probe.working.rules * (self.problem["gamma"] is not ONE)
        return write_program(self.traced, self.environment, parameters, self.n_step), setup

    def best_return(self) -> float | None:
        problem = self.problem
        unchanged = problem["gamma"] is ONE and "start" not in self.stated
        if problem.get("env") == "corridor" and "x" in problem and "x" not in self.stated and unchanged:
            return float(decimal(solve("theorem", {"env": "corridor"}).results[0].value))
        sigma = ZERO  # a spread that is learned can shrink to nothing
        if problem.get("env") == "lane-keeping" and not problem.keys() & {"learn-sigma", "theta-sigma"}:
            drawn = solve("sample", self.traced | {"state": LANE_STATES[0], "z": ZERO})
            sigma = drawn.pictures["before"].sigma.evaluate({})
        return self.environment.best_return(float(decimal(problem["gamma"])), float(decimal(sigma)))

    def learned(self, program: Program, numbers: Sequence[float]) -> Problem:
        exact = (sympy.Rational(*Decimal(f"{number:.15g}").as_integer_ratio()) for number in numbers)
        return {p.key: p.as_given(arrays.shaped_like(p.start.value, exact)) for p in program.parameters if p.start}

    def policy(self, learned: Problem) -> dict[str, Any]:
        command = "policy" if "actions" in self.problem else "mu"
        return {
            name: solve(command, self.traced | learned | {"state": name}).results[0] for name in self.environment.states
        }


class Probe(Trace):
    """A trace with the starting numbers left in, which checks the givens as `update` would."""

    def keep(self, kind: str, value: Any) -> Any:
        return value


def jobs_for(setup: Setup, program: Program, alpha: Scalar, size: Size) -> list[Job]:
    alpha_w = float(decimal(setup.problem.get("alpha-w", ZERO)))
    return [
        Job(
            program.source,
            program.start,
            float(decimal(alpha)),
            alpha_w,
            size.episodes,
            size.max_steps,
            f"{setup.problem['seed']}/{run}",
        )
        for run in range(size.runs)
    ]


def _curve(setup: Setup, program: Program, alpha: Scalar, runs: list[Run]) -> Curve:
    episodes = len(runs[0].returns)
    tenth, window = max(1, episodes // 10), -(-episodes // _CURVE_POINTS)
    finals = [fmean(run.returns[-tenth:]) for run in runs]
    typical = [
        (min(start + window, episodes), median(fmean(run.returns[start : start + window]) for run in runs))
        for start in range(0, episodes, window)
    ]
    middle = sorted(range(len(runs)), key=finals.__getitem__)[len(runs) // 2]
    learned = setup.learned(program, runs[middle].parameters)
    return Curve(
        alpha, [fmean(returns) for returns in zip(*(run.returns for run in runs), strict=True)], finals, typical,
        cut_episodes=sum(sum(run.cut) for run in runs),
        stuck_runs=sum(2 * sum(run.cut[-tenth:]) > tenth for run in runs),
        diverged_runs=sum(run.diverged for run in runs),
        learned=learned, policy=setup.policy(learned),
    )  # fmt: skip


def train(
    problem: Problem, alphas: Sequence[Scalar], size: Size,
    progress: Callable[[int, int], None] | None = None, cores: int | None = None,
) -> Study:  # fmt: skip
    setup = Setup(problem)
    alphas = list(alphas) or [problem[key] for key in ("alpha",) if key in problem]
    if not alphas:
        raise MissingGiven(
            "alpha is missing. Give a step size, such as --alpha 2^-13 for the corridor or 0.0002 for lane keeping."
        )
    if len(alphas) * size.runs * size.episodes > limits.TRAINING_EPISODES:
        raise InputError(f"episodes: times runs and step sizes, the limit is {limits.TRAINING_EPISODES:,}.")
    program, working = setup.program()
    working.givens.pop("alpha", None)
    jobs = [job for alpha in alphas for job in jobs_for(setup, program, alpha, size)]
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
    curves = [_curve(setup, program, alpha, list(islice(remaining, size.runs))) for alpha in alphas]
    return Study(working, size, setup.best_return(), curves)

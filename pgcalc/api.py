"""The Python API. The command line is a shell over it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from pgcalc import limits, solver
from pgcalc.errors import InputError, about, listed
from pgcalc.problem.files import load_problem
from pgcalc.problem.givens import GIVENS, WORKING_COMMANDS
from pgcalc.problem.problem import Problem, overridden, read_problem
from pgcalc.problem.readers import read_choice, read_given, whole_number
from pgcalc.render import json_output
from pgcalc.results import Formulas, Lesson, Solution, Training

Progress = Callable[[int, int], None]


def solution_to(command: str | None, problem: Problem, progress: Progress | None = None) -> Solution:
    """Solve a problem that has been read. With no command, its `find` names one."""
    command = command or problem.get("find")
    if command is None:
        raise InputError(
            f'find is missing. Add find = "update" or give --find; it may be {listed(WORKING_COMMANDS, "or")}.'
        )
    with about("command"):
        command = read_choice(command, WORKING_COMMANDS)
    return Solution(solver.solve(command, problem, progress=progress))


def solve(command: str | None = None, problem: Mapping[str, Any] | None = None, /, **givens: Any) -> Solution:
    """Work a command. Keywords are givens (`return_`, `lambda_`, `alpha_w`), and override those in `problem`."""
    return solution_to(command, overridden(read_problem(problem or {}), read_problem(givens)))


def load(path: str | PathLike[str]) -> dict[str, Any]:
    """The givens in a TOML or JSON problem file, ready for `solve`."""
    return json_output.problem_file(load_problem(fspath(path)))


def derive(topic: str) -> Lesson:
    return Lesson(topic)


def formulas(topic: str | None = None) -> Formulas:
    """The formulas of one topic, of the "course", or of every topic."""
    return Formulas(topic)


def train(
    env: str | PathLike[str] | Mapping[str, Any],
    /,
    *,
    alpha: Any = (),
    episodes: Any = 1000,
    runs: Any = 20,
    max_steps: Any = 1000,
    progress: Progress | None = None,
    **givens: Any,
) -> Training:
    """Train in "corridor", "lane-keeping", or an MDP's file or mapping. `alpha` may be a list to compare."""
    from pgcalc.training import study

    if isinstance(env, str | PathLike):
        name = fspath(env)
        built_in = not os.path.isfile(name) and re.fullmatch(r"\w[\w -]*", name)
        base = read_problem({"env": name}) if built_in else load_problem(name)
    else:
        base = read_problem(env)
    problem = overridden(base, read_problem(givens))
    sizes = []
    for key, raw, most in (
        ("episodes", episodes, limits.TRAINING_EPISODES),
        ("runs", runs, 10**5),
        ("max-steps", max_steps, 10**6),
    ):
        with about(key):
            sizes.append(whole_number(1, most)(raw))
    alphas = [
        read_given(GIVENS["alpha"], raw)
        for raw in (alpha if isinstance(alpha, Iterable) and not isinstance(alpha, str) else [alpha])
    ]
    return Training(study.train(problem, alphas, study.Size(*sizes), progress))

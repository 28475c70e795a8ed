"""Carries out runs, on as many cores as there are. It imports no SymPy, so a worker starts quickly."""

import math
from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from pgcalc.cores import in_order, usable

# Below this many episodes in all, starting other processes costs more than it saves.
_WORTH_SHARING = 20_000


class Job(NamedTuple):
    source: str
    start: list[float]
    alpha: float
    alpha_w: float
    episodes: int
    max_steps: int
    seed: str  # a run's draws depend on this alone, and so not on how runs are shared out


class Run(NamedTuple):
    returns: Sequence[float]
    cut: bytes  # 1 for each episode that was stopped at the most steps
    diverged: bool
    parameters: tuple[float, ...]
    last_steps: list[tuple[int, float, float, int]]  # event, reward, action and state
    last_state: int


@lru_cache(maxsize=4)
def _compiled(source: str) -> Any:
    namespace: dict[str, Any] = vars(math) | {
        "sigmoid": lambda a: (1 + math.tanh(a / 2)) / 2,
        "relu": lambda a: max(a, 0.0),
        "step": lambda a: float(a > 0),
    }
    exec(source, namespace)
    return namespace["run"]


def carry_out(job: Job) -> Run:
    random = Random(job.seed)
    returns, cut, *rest = _compiled(job.source)(
        random.random, random.gauss, job.start, job.alpha, job.alpha_w, job.episodes, job.max_steps
    )
    return Run(array("d", returns), bytes(cut), *rest)


def carry_out_all(jobs: list[Job], cores: int | None = None) -> Iterator[Run]:
    if cores is None:
        cores = min(usable(), len(jobs)) if len(jobs) * jobs[0].episodes >= _WORTH_SHARING else 1
    return in_order(carry_out, jobs, cores, at_once=max(1, len(jobs) // 1000))

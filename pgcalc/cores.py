"""Maps a function over the cores, in order. It imports no SymPy, so a worker starts quickly."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable() -> int:
    if multiprocessing.current_process().daemon:  # a worker may not start others
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], cores: int, at_once: int = 1
) -> Iterator[Result]:
    """Like `map`. Each worker is sent the function once, and then `at_once` items at a time; all must pickle."""
    if cores == 1:
        yield from map(function, items)
        return
    with workers(function, cores) as pipes:
        yield from share_out(items, pipes, at_once)


def share_out(items: Iterable[Any], pipes: list[Any], at_once: int) -> Iterator[Any]:
    """The results from workers that have been started, and that can then be given more."""
    remaining, idle = iter(items), list(pipes)
    batches = enumerate(iter(lambda: list(islice(remaining, at_once)), []))
    busy: dict[Any, int] = {}
    finished: dict[int, tuple[list[Any], Exception | None]] = {}
    due = 0
    while True:
        for number, batch in islice(batches, len(idle)):
            pipe = idle.pop()
            pipe.send(batch)
            busy[pipe] = number
        while due in finished:
            results, error = finished.pop(due)
            yield from results
            if error:
                raise error
            due += 1
        if not busy:
            return
        for pipe in wait(list(busy)):
            finished[busy.pop(pipe)] = _reply(pipe)
            idle.append(pipe)


def _reply(pipe: Any) -> Any:
    try:
        return pipe.recv()
    except EOFError:
        raise ChildProcessError(None, "a worker process was stopped") from None


@contextmanager
def workers(function: Callable[[Any], Any], count: int) -> Iterator[list[Any]]:
    """A pipe to each worker."""
    processes, pipes = [], []
    try:
        with _script_hidden():
            for _ in range(count):
                ours, theirs = multiprocessing.Pipe()
                process = multiprocessing.Process(target=_serve, args=(function, theirs), daemon=True)
                process.start()
                theirs.close()
                processes.append(process)
                pipes.append(ours)
        yield pipes
    finally:
        for process, pipe in zip(processes, pipes, strict=False):
            process.kill()
            process.join()
            pipe.close()


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A worker that is not forked would first run the user's script again, which would start more workers."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _serve(function: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while batch := pipe.recv():
            results, fault = [], None
            try:
                for item in batch:
                    results.append(function(item))
            except Exception as error:
                fault = error
            pipe.send((results, fault))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)

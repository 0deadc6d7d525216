"""Spreading pure work over the machine's cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from crible.errors import Unavailable

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_function: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_in_workers(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int
) -> Iterator[Outcome]:
    """`map`, in order. `function` reaches each worker once, however much it carries."""
    jobs = min(jobs, len(tasks))
    if jobs <= 1:
        yield from map(function, tasks)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forking saves each worker its imports, but may deadlock once there is a second thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(
        jobs, get_context("fork" if can_fork else "spawn"), _start, (function,)
    )
    try:
        yield from pool.map(_run, tasks)
    except BrokenProcessPool as error:
        raise Unavailable(
            "a worker process died, perhaps for lack of memory", "Try again with --jobs 1."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # On Ctrl-C, only the parent speaks.


def _run(task: Any) -> Any:
    return _function(task)

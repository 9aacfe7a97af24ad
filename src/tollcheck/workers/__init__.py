"""Where independent tasks run: on this process's threads, on local processes, or on a Dask cluster."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Self, TypeVar

from tollcheck.core.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_THREADS = 16
_for_scans: ContextVar["Workers | None"] = ContextVar("workers for scans", default=None)


def cores() -> int:
    if given := os.environ.get("TOLLCHECK_CORES", "").strip():
        if not re.fullmatch("[1-9][0-9]{0,2}", given):
            raise InputError("TOLLCHECK_CORES", f'"{given}" is not a number of cores', "Give one from 1 to 999.")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Runs `size` tasks at once. This one runs them on threads; the others replace `call`, to send them away."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, "tollcheck-task")

    def call(self, function: Callable[[Task], Result], task: Task) -> Result:
        """Run one task, and wait for it. Any thread may call this."""
        return function(task)

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Start all the tasks, and give their results in the tasks' order."""
        return self._threads.map(partial(self.call, function), tasks)

    def close(self) -> None:
        """Drop the tasks that have not started, and leave nothing running."""
        self._threads.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def scans_go_to(workers: Workers) -> Iterator[None]:
    """Have these workers recognise the scanned pages that the calling thread comes across."""
    before = _for_scans.set(workers)
    try:
        yield
    finally:
        _for_scans.reset(before)


@contextmanager
def for_scans() -> Iterator[Workers]:
    """Unless others were named, threads: the models, OpenCV and the decoders all release the interpreter's lock."""
    if named := _for_scans.get():
        yield named
    else:
        with Workers(min(cores(), _MOST_THREADS)) as threads:
            yield threads

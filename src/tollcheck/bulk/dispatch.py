"""Get each task's paperwork to a worker.

A local worker opens the files itself. For a cluster they are opened here, and their lines travel with the task.
So it is too for a statement with scans that are not in the cache, whose pages go to the workers first, as tasks
of their own.
"""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import exact
from tollcheck.core.records import Paperwork
from tollcheck.pipeline import Loader
from tollcheck.reading import replay
from tollcheck.workers import Result, Workers, cores, scans_go_to
from tollcheck.workers.processes import Processes

Close = Callable[[Iterable[Loader]], Result]

_MOST_OPEN_FOR_A_CLUSTER = 32
_workers_loaders: list[Loader] = []
_heard: list[bytes] = []


class Dispatch:
    """A task is the indices of some loaders. Local workers pass on the shapes of notes that they have learnt."""

    def __init__(self, loaders: Sequence[Loader], workers: Workers, lanes: ThreadPoolExecutor, is_local: bool) -> None:
        self._loaders, self._workers, self._lanes, self._is_local = loaders, workers, lanes, is_local
        self._news: deque[bytes] = deque(maxlen=2 * workers.size)

    def each(self, close: Close[Result], tasks: Iterable[Sequence[int]]) -> Iterator[tuple[Sequence[int], Result]]:
        """Each task with its result, as soon as that is there."""
        started = {self._lanes.submit(self._run, close, task): task for task in tasks}
        for future in as_completed(started):
            yield started.pop(future), future.result()

    def here(self, close: Close[Result], task: Sequence[int]) -> Result:
        """In this process, but for its scans."""
        with scans_go_to(self._workers), exact():
            return close(self._loaders[index] for index in task)

    def _run(self, close: Close[Result], task: Sequence[int]) -> Result:
        if self._is_local:
            with suppress(_HasScans):
                result, news = self._workers.call(partial(_open_and_close, close, list(self._news.copy())), task)
                self._news.append(news)
                return result
        return self._workers.call(close, self.here(lambda loaders: list(map(_loaded, loaders)), task))


@contextmanager
def dispatching(loaders: Sequence[Loader], cluster: Workers | None) -> Iterator[Dispatch]:
    """With no cluster, to a process on each core. One more lane than workers keeps the next task ready."""
    workers = cluster or Processes(cores(), partial(_prepare, loaders, gc.get_threshold()))
    lanes = ThreadPoolExecutor(_MOST_OPEN_FOR_A_CLUSTER if cluster else workers.size + 1, "tollcheck-lane")
    try:
        yield Dispatch(loaders, workers, lanes, is_local=cluster is None)
    finally:
        lanes.shutdown(wait=False, cancel_futures=True)
        workers.close()
        lanes.shutdown()


def _loaded(loader: Loader) -> Loader:
    """A loader that needs no disk."""
    try:
        return partial(_given, loader())
    except InputError as error:
        return partial(_given, error)


def _given(outcome: Paperwork | InputError) -> Paperwork:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _prepare(loaders: Sequence[Loader], thresholds: tuple[int, int, int]) -> None:
    """The loaders stay with the worker, and with them the contracts that they have read."""
    _workers_loaders[:] = loaders
    gc.set_threshold(*thresholds)
    gc.freeze()


def _open_and_close(close: Close[Result], news: Sequence[bytes], task: Sequence[int]) -> tuple[Result, bytes]:
    for each in (each for each in news if each and each not in _heard):
        replay.learn(each)
    with scans_go_to(_HandBack(1)):
        result = close([_workers_loaders[index] for index in task])
    _heard[:] = [*news, replay.take_news()]
    return result, _heard[-1]


class _HasScans(BaseException):
    """It is no failure, so no handler of failures on the way up may take it."""


class _HandBack(Workers):
    def map(self, function: object, tasks: object) -> NoReturn:
        raise _HasScans

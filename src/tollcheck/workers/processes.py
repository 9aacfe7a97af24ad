"""Local worker processes, each on a pipe of its own.

The standard library's pool shares one pipe, and so hangs if a worker is killed while it writes; its workers also
outlive a parent that is killed. Here either end sees the other go.
"""

import multiprocessing
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import cast

from tollcheck.workers import Result, Task, Workers
from tollcheck.workers.errors import RunError


class Processes(Workers):
    """Each process calls `prepare` once, and then lives until `close`, so it keeps its caches."""

    def __init__(self, size: int, prepare: Callable[[], None]) -> None:
        super().__init__(size)
        self._started: dict[Connection, BaseProcess] = {}
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        try:
            with _ctrl_c_put_off():
                for _ in range(size):
                    self._start(prepare)
        except OSError as error:
            self.close()
            cause = f"worker processes could not be started: {error.strerror}"
            raise RunError(cause, "Free some memory, or raise the limit on processes and open files.") from error

    def _start(self, prepare: Callable[[], None]) -> None:
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork") if may_fork else multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            inherited = [ours, *self._started] if may_fork else []
            process = context.Process(target=_serve, args=(theirs, inherited, prepare), daemon=True)
            process.start()
        self._started[ours] = process
        self._idle.put(ours)

    def call(self, function: Callable[[Task], Result], task: Task) -> Result:
        pipe = self._idle.get()
        try:
            pipe.send((function, task))
            result, error = pipe.recv()
        except (EOFError, OSError) as lost:
            cause = f"worker process {self._started[pipe].pid} was killed, or crashed"
            raise RunError(
                cause, "Run the command again. If it ran out of memory, set TOLLCHECK_CORES lower."
            ) from lost
        finally:
            self._idle.put(pipe)
        if error:
            raise error
        return cast(Result, result)

    def close(self) -> None:
        """Workers write no files, so they can be ended at once."""
        with _ctrl_c_put_off():
            for process in self._started.values():
                process.kill()
            for process in self._started.values():
                process.join()
        super().close()


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A process that is started meanwhile never sees Ctrl-C. Its parent does, and ends it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, inherited: Sequence[Connection], prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for parents_end in inherited:
        parents_end.close()
    prepare()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(*pipe.recv()))


def _outcome(function: Callable[[Task], Result], task: Task) -> tuple[Result | None, BaseException | None]:
    try:
        return function(task), None
    except BaseException as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error

"""Progress on standard error, once a run has gone on long enough to need it."""

import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

_WIDTH = 30


class Progress:
    """On a terminal it is a bar that is drawn again in place. Elsewhere it is a line now and then."""

    def __init__(self, what: str, clock: Callable[[], float] = monotonic) -> None:
        self._what, self._clock, self._shown = what, clock, False
        self._due = clock() + 2

    def __call__(self, done: int, count: int) -> None:
        if sys.stderr is None:
            return
        is_last, in_place = done == count, sys.stderr.isatty()
        if self._shown if is_last else self._clock() >= self._due:
            self._due, self._shown = self._clock() + (0.2 if in_place else 5), not is_last
            bar = f"[{'#' * (_WIDTH * done // count):<{_WIDTH}}] " if in_place else ""
            end = "\r" if in_place and not is_last else "\n"
            with suppress(OSError):  # A log that is full or closed is no reason to stop.
                print(f"{bar}{done} of {count} {self._what}", end=end, file=sys.stderr, flush=True)

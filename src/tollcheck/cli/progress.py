"""Progress on standard error, once a run has gone on long enough to need it."""

import sys
from collections.abc import Callable
from time import monotonic


class Progress:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock, self._shown = clock, False
        self._due = clock() + 2

    def __call__(self, done: int, count: int) -> None:
        is_last, in_place = done == count, sys.stderr.isatty()
        if self._shown if is_last else self._clock() >= self._due:
            self._due, self._shown = self._clock() + (0.2 if in_place else 5), True
            end = "\r" if in_place and not is_last else "\n"
            print(f"{done} of {count} statements", end=end, file=sys.stderr, flush=True)

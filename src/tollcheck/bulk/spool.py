"""Rendered text waits here until all of it has passed the gate."""

import os
from collections.abc import Callable
from functools import partial
from typing import IO

from tollcheck.workers.errors import RunError

IN_MEMORY = 32_000_000

Fetch = Callable[[], bytes]


class Spool:
    """In memory, and beyond that in a file with no name, which the system removes however the run ends."""

    def __init__(self) -> None:
        self._room = IN_MEMORY
        self._file: IO[bytes] | None = None

    def keep(self, data: bytes) -> Fetch:
        self._room -= len(data)
        if self._room >= 0:
            return lambda: data
        try:
            self._file = self._file or _nameless_file()
            start, rest = self._file.seek(0, os.SEEK_END), memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            cause = f"the results cannot be kept in the temporary folder: {error.strerror}"
            raise RunError(cause, "Make room there, or name another folder in TMPDIR.") from error
        return partial(_read, self._file, start, len(data))

    def close(self) -> None:
        if self._file:
            self._file.close()


def _nameless_file() -> IO[bytes]:
    from tempfile import TemporaryFile

    return TemporaryFile(prefix="tollcheck-", buffering=0)


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)

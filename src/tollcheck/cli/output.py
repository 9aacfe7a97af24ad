"""Results to standard output: if that is a file, all of them or none."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress


def show(text: str) -> None:
    write_whole([text])


def write_whole(text: Iterable[str]) -> None:
    if sys.stdout is None:
        raise BrokenPipeError
    before, written = _size_of_file(), 0
    try:
        for part in text:
            data = part.encode("utf-8", "backslashreplace")
            written += len(data)
            _write(data)
        sys.stdout.flush()
    except BaseException:
        if before is not None:
            _cut_back(before, written)
        raise


def _write(data: bytes) -> None:
    """Under `python -u` there is no buffer, and one write may take only a part."""
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


def _size_of_file() -> int | None:
    with suppress(OSError):
        found = os.fstat(sys.stdout.fileno())
        return found.st_size if stat.S_ISREG(found.st_mode) else None
    return None


def _cut_back(size: int, written: int) -> None:
    """A file that has grown by more than was written here has another writer, and is left alone."""
    with suppress(OSError):
        file = os.dup(sys.stdout.fileno())
        # What is still in Python's buffer must not follow.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if size < os.fstat(file).st_size <= size + written:
            os.ftruncate(file, size)
            os.lseek(file, size, os.SEEK_SET)

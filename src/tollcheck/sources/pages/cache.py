"""What OCR made of each page, kept by the file's hash. Whatever goes wrong here costs only time, and is told."""

import hashlib
import os
import re
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.disk.homes import cache_folder
from tollcheck.sources.pages.words import Word

FORMAT = 3
"""Raise it with any change to what OCR makes of a page."""
MOST_MB = 1000

_SPARE = 10  # Pruning leaves one part in so many free, so that it is seldom needed.
_OWN_FILE = re.compile(r"[0-9a-f]{64}-\d+\.json|tmp\w+\.part")
_room: dict[Path, int] = {}


class _Entry(msgspec.Struct):
    """`seal` covers the file, the page and the words, so that damage which leaves valid JSON is noticed too."""

    format: int
    engine: str
    seal: str
    words: list[Word]


class _File(msgspec.Struct, order=True, gc=False):
    last_used: int
    size: int
    path: str


class Cache:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._folder = cache_folder() / "ocr"
        self._most_bytes, self._has_damage = _most_bytes(), False

    def get(self, digest: str, page: int) -> list[Word] | None:
        path = self._path(digest, page)
        try:
            entry = msgspec.json.decode(path.read_bytes(), type=_Entry)
        except OSError:
            return None
        except (ValueError, RecursionError, msgspec.MsgspecError):
            self._has_damage = True
            return None
        if entry != self._entry(digest, page, entry.words):
            self._has_damage |= (entry.format, entry.engine) == (FORMAT, self._engine)
            return None
        with suppress(OSError):
            os.utime(path)
        return entry.words

    def tell_of_damage(self) -> None:
        if self._has_damage:
            _tell_once(f"the OCR cache in {self._folder} has damaged entries, so those pages are read again.")

    def put(self, digest: str, page: int, words: Sequence[Word]) -> None:
        data = msgspec.json.encode(self._entry(digest, page, words))
        if len(data) > self._most_bytes:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(len(data))
            handle, aside = tempfile.mkstemp(dir=self._folder, suffix=".part")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(data)
                Path(aside).replace(self._path(digest, page))
            finally:
                Path(aside).unlink(missing_ok=True)
        except OSError as error:
            _tell_once(f"the OCR cache in {self._folder} cannot be written ({error.strerror}), so scans are not kept.")

    def _make_room(self, size: int) -> None:
        """The entries that were used longest ago go first. `_room` is what this process may write before it looks."""
        if _room.get(self._folder, 0) < size:
            entries, spare = _oldest_last(self._folder), max(self._most_bytes // _SPARE, size)
            used = sum(each.size for each in entries)
            while used + spare > self._most_bytes:
                oldest = entries.pop()
                Path(oldest.path).unlink(missing_ok=True)
                used -= oldest.size
            _room[self._folder] = spare
        _room[self._folder] -= size

    def _entry(self, digest: str, page: int, words: Sequence[Word]) -> _Entry:
        seal = hashlib.sha256(msgspec.json.encode((digest, page, words))).hexdigest()
        return _Entry(FORMAT, self._engine, seal, list(words))

    def _path(self, digest: str, page: int) -> Path:
        return self._folder / f"{digest}-{page}.json"


def _most_bytes() -> int:
    given = os.environ.get("TOLLCHECK_CACHE_MB", "").strip() or str(MOST_MB)
    if not re.fullmatch("[0-9]{1,9}", given):
        raise InputError("TOLLCHECK_CACHE_MB", f'"{given}" is not a size', "Give a whole number of megabytes.")
    return int(given) * 1_000_000


def _oldest_last(folder: Path) -> list[_File]:
    """Only files that a cache has made."""
    found = []
    with os.scandir(folder) as entries:
        for entry in (each for each in entries if _OWN_FILE.fullmatch(each.name)):
            with suppress(FileNotFoundError):
                found.append(_File(entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    return sorted(found, reverse=True)


@cache
def _tell_once(message: str) -> None:
    """Python hides this kind of warning from a script that has not asked for it. The command shows it."""
    warnings.warn(message, ResourceWarning, stacklevel=2)

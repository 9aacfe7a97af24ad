"""What OCR made of each page, kept by the file's hash. Whatever goes wrong here costs only time."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from tollcheck.sources.pages.words import Word

FORMAT = 3
"""Raise it with any change to what OCR makes of a page."""


class _Entry(msgspec.Struct):
    """`seal` covers the file, the page and the words, so that damage which leaves valid JSON is noticed too."""

    format: int
    engine: str
    seal: str
    words: list[Word]


class Cache:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._folder = Path(os.environ.get("TOLLCHECK_CACHE") or user_cache_path("tollcheck", appauthor=False)) / "ocr"

    def get(self, digest: str, page: int) -> list[Word] | None:
        try:
            entry = msgspec.json.decode(self._path(digest, page).read_bytes(), type=_Entry)
        except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
            return None
        return entry.words if entry == self._entry(digest, page, entry.words) else None

    def put(self, digest: str, page: int, words: Sequence[Word]) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, aside = tempfile.mkstemp(dir=self._folder, suffix=".part")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(msgspec.json.encode(self._entry(digest, page, words)))
                Path(aside).replace(self._path(digest, page))
            finally:
                Path(aside).unlink(missing_ok=True)

    def _entry(self, digest: str, page: int, words: Sequence[Word]) -> _Entry:
        seal = hashlib.sha256(msgspec.json.encode((digest, page, words))).hexdigest()
        return _Entry(FORMAT, self._engine, seal, list(words))

    def _path(self, digest: str, page: int) -> Path:
        return self._folder / f"{digest}-{page}.json"

"""Periods as they were read, kept between runs of the board. Whatever goes wrong here costs only time."""

import io
import json
import pickle
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from tollcheck.core.errors import InputError
from tollcheck.disk.homes import cache_folder
from tollcheck.disk.writing import write_over
from tollcheck.store.reading import ReadMonth

_SECONDS_KEPT_UNUSED = 90 * 24 * 3600
_PLAIN = {("decimal", "Decimal"), ("datetime", "date"), ("builtins", "tuple")}
_RECORDS_IN = tuple(f"tollcheck.{each}" for each in ("core", "rules", "months", "sources.contract", "store.reading"))


class Readings:
    """An entry serves only the same files, and only the very code and libraries that wrote it."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "read"

    def get(self, digests: Mapping[str, str]) -> ReadMonth | None:
        path = self._path(digests)
        with suppress(OSError, pickle.UnpicklingError):
            seal, _, data = path.read_bytes().partition(b"\n")
            if seal == _seal(path, data):
                path.touch()
                month: ReadMonth = _Records(io.BytesIO(data)).load()
                return month
        return None

    def put(self, digests: Mapping[str, str], month: ReadMonth) -> None:
        """Not one with a file that was not read: the cause may pass."""
        if month.paperwork.unread:
            return
        with suppress(OSError, InputError, pickle.PicklingError):
            path, data = self._path(digests), pickle.dumps(month, pickle.HIGHEST_PROTOCOL)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_over(path, _seal(path, data) + b"\n" + data)

    def forget_unused(self) -> None:
        for path in self._folder.glob("*.read"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _SECONDS_KEPT_UNUSED:
                    path.unlink()

    def _path(self, digests: Mapping[str, str]) -> Path:
        return self._folder / f"{sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()}.read"


class _Records(pickle.Unpickler):
    """It builds tollcheck's own records, and calls nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _PLAIN:
            return super().find_class(module, name)
        if module.startswith(_RECORDS_IN) and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not a record")


def _seal(path: Path, data: bytes) -> bytes:
    return sha256(_installation() + path.name.encode() + data).hexdigest().encode()


@cache
def _installation() -> bytes:
    package = Path(__file__).parents[1]
    libraries = sorted({each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")})
    digest = sha256(json.dumps([sys.version, libraries]).encode())
    for path in sorted(each for each in package.rglob("*") if each.suffix in (".py", ".toml", ".tsv")):
        digest.update(path.read_bytes())
    return digest.digest()

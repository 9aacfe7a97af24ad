"""A period's files held in memory: taken from a disk, and read as the pipeline reads them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.quantities import exact
from tollcheck.core.records import Paperwork
from tollcheck.disk.writing import is_within
from tollcheck.sources.contract import Contracts
from tollcheck.sources.discovery import load
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.notes import PageProgress, is_system_file, walk
from tollcheck.sources.period import files_of

SITE_FILES = ("vocabulary.toml", "exports.toml")


@dataclass(frozen=True, slots=True)
class Bundle:
    """`entry` is the name of the period folder or the packet. `files` are keyed by their paths from beside it."""

    entry: str
    files: Mapping[str, bytes]

    def digests(self) -> dict[str, str]:
        return {name: sha256(data).hexdigest() for name, data in self.files.items()}


def bundle_of(path: Path) -> Bundle:
    """All that reconciling a period folder or a packet would read."""
    path = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        own = files_of(path, None)
        beside = [each for each in own.others if each.stem.casefold() == "aliases" or each.name in SITE_FILES]
        paths = [*own.tables, *beside, *(each for each in walk(own.notes) if not is_system_file(each))]
    else:
        paths = [path, *filter(Path.exists, (path.parent / name for name in ("contract.json", *SITE_FILES)))]
    files = {storable(each.relative_to(path.parent).as_posix()): read_blob(each).data for each in paths}
    return Bundle(storable(path.name), files)


def storable(name: str) -> str:
    """A file's name need not be Unicode."""
    return name.encode(errors="backslashreplace").decode()


def lay_out(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        path = folder / name
        if not is_within(path, folder):
            raise InputError(name, "the name leads out of its period", "Rename the file.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise InputError(name, f"no working copy can be made: {error.strerror}", "Rename the file.") from error


def read_bundle(bundle: Bundle, progress: PageProgress | None = None) -> Paperwork:
    """Places and errors name files as the bundle does, not as the working copies that they were read from."""
    with TemporaryDirectory(prefix="tollcheck-") as scratch, exact():
        lay_out(bundle.files, Path(scratch))
        path = Path(scratch, bundle.entry)
        if path.is_dir() and not any(each.stem.casefold() == "notes" for each in path.iterdir()):
            (path / "notes").mkdir()
        try:
            paperwork: Paperwork = without_folder(load(path, None, Contracts(), progress), scratch)
        except InputError as error:
            raise without_folder(error, scratch) from None
    return paperwork


def without_folder(value: Any, folder: str) -> Any:
    """A record or an error, with a folder taken off the front of every path in it."""
    prefix = folder + os.sep
    if isinstance(value, Line):
        return replace(value, file=without_folder(value.file, folder))
    if isinstance(value, str):
        return value.removeprefix(prefix).replace(os.sep, "/") if value.startswith(prefix) else value
    if type(value) is tuple:
        return tuple(without_folder(each, folder) for each in value)
    if isinstance(value, InputError):
        where, cause, remedy, settings = value.args
        where = "the files" if where == folder else without_folder(where, folder)
        return InputError(where, cause.replace(prefix, ""), remedy.replace(prefix, ""), settings)
    if isinstance(value, Struct):
        own = value.__struct_fields__
        return replace(value, **{name: without_folder(getattr(value, name), folder) for name in own})
    return value

"""A folder and its index, which is kept in the cache and brought up to date by reading only what changed."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.places import Document
from tollcheck.disk.homes import cache_folder
from tollcheck.finder.index import FORMAT, Index
from tollcheck.sources.formats import lines_of
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.notes import is_system_file, read_paperwork, walk

Progress = Callable[[int, int], None]

_FILES_A_COMMIT = 500


class Archive:
    """After `update`, `unread` names what could not be read, and `changed` counts the files read or dropped."""

    def __init__(self, folder: Path, index: Index, apart_from: Path | None = None) -> None:
        self.folder, self.index, self._apart_from = folder, index, apart_from
        self.unread: list[InputError] = []
        self.changed = 0

    def update(self, progress: Progress | None = None) -> None:
        known, present = self.index.stamps(), dict(self._stamps())
        gone = known.keys() - present.keys()
        stale = [name for name, stamp in present.items() if not stamp or known.get(name) != stamp]
        self.unread, self.changed = [], len(gone) + len(stale)
        for name in gone:
            self.index.remove(name)
        for done, name in enumerate(stale, 1):
            self._read(name, present[name])
            if not done % _FILES_A_COMMIT:
                self.index.commit()
            if progress:
                progress(done, len(stale))
        if self.changed:
            self.index.drop_unused_vectors()
        self.index.commit()

    def _stamps(self) -> Iterator[tuple[str, str]]:
        """The time of the last change of status shows an edit even if the file's date was put back."""
        release, depth = version("tollcheck"), len(self.folder.parts)
        ours = [path.resolve() for path in (self._apart_from, index_file(self.folder)) if path]
        names = {path.name for path in ours}
        for path in walk(self.folder):
            if not is_system_file(path) and not (path.name in names and path.resolve() in ours):
                try:
                    status = path.stat()
                    stamp = f"{release} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                except OSError:
                    stamp = ""
                yield "/".join(path.parts[depth:]), stamp

    def _read(self, name: str, stamp: str) -> None:
        """A file with a fault gets no stamp, so it is tried again: OCR may have been installed since."""
        try:
            notes = read_paperwork(path := self.folder / name, (), None)
            documents, unread = notes.documents, notes.unread
            if str(path) in notes.skipped:  # A statement or a packet is no note, but one may search for it.
                documents = [Document(lines_of(read_blob(path)))]
        except InputError as error:
            documents, unread = [], [error]
        self.unread += unread
        self.index.put(name, "" if unread else stamp, documents)


def index_file(folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]
    return cache_folder() / "finder" / f"{name}-{FORMAT}.sqlite"


@contextmanager
def opened(folder: Path, progress: Progress | None = None, apart_from: Path | None = None) -> Iterator[Archive]:
    """The archive, up to date. `apart_from` is a file that may lie in it and is no paperwork, such as the log."""
    if not folder.is_dir():
        raise InputError(str(folder), "there is no such folder", "Name the folder that holds the paperwork.")
    with index_of(folder) as index:
        archive = Archive(folder, index, apart_from)
        archive.update(progress)
        yield archive


@contextmanager
def index_of(source: Path) -> Iterator[Index]:
    """The index that is kept for a folder or a database, as it was left."""
    file = index_file(source)
    index = _index_in(file)
    try:
        yield index
    except sqlite3.DatabaseError as error:
        remedy = "If no other search is running, delete this file; it is made again."
        raise InputError(str(file), f"the index cannot be used: {error}", remedy) from error
    finally:
        index.close()


def _index_in(file: Path) -> Index:
    """A file that is no database is replaced. Where none can be kept, the index lasts for this run."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            return Index(str(file))
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            file.unlink()
            return Index(str(file))
    except (OSError, sqlite3.DatabaseError):
        return Index()

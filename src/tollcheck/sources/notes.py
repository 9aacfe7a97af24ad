"""The principal's paperwork: every file under a path, with its attachments, as documents."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from os import DirEntry
from os.path import isdir, realpath
from pathlib import Path

from msgspec import Struct, field

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_FOLDER_DEPTH, MAX_MAIL_DEPTH
from tollcheck.core.places import Document, Line
from tollcheck.core.records import Pin
from tollcheck.sources import pages
from tollcheck.sources.formats import Format, format_of, lines_of
from tollcheck.sources.formats.blobs import Blob, read_blob
from tollcheck.sources.pages.papers import blank
from tollcheck.sources.tables.rows import find_tables
from tollcheck.sources.tables.shapes import BATCH_ROWS

MAX_NESTING = MAX_MAIL_DEPTH
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "ehthumbs.db", "icon\r"}
_CONSUMED = re.compile(r"\b(?:consum|used|processed)", re.I)
_MOST_BYTES_WAITING = 200_000_000

PageProgress = Callable[[int, int], None]


def is_system_file(path: Path | DirEntry[str]) -> bool:
    return path.name.startswith((".", "~$")) or path.name.casefold() in _SYSTEM_FILES


def is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, it raises nothing. Reading the path as a file then tells what is wrong."""
    return isdir(path)  # noqa: PTH112


class Notes(Struct):
    """Every file under the path is in `files`, in `skipped`, or named by an error in `unread`."""

    documents: list[Document] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    unread: list[InputError] = field(default_factory=list)


def read_paperwork(top: Path, not_evidence: Collection[Path], progress: PageProgress | None) -> Notes:
    """`not_evidence` are the statement's and the contract's files, which are no notes wherever a copy is kept."""
    if not top.exists():
        raise InputError(str(top), "there is no such file or folder", "Check the path of the notes.")
    reader = _Reader({read_blob(path).data for path in not_evidence}, progress)
    own = set(map(realpath, not_evidence))
    for path in walk(top):
        if is_system_file(path) and path != top:
            reader.notes.skipped.append(str(path))
        elif len(path.parts) - len(top.parts) > MAX_FOLDER_DEPTH and is_folder(path):
            reader.notes.unread.append(too_deep(path))
        elif realpath(path) not in own:
            reader.add_file(path)
    return reader.finish()


class _Reader:
    """PDFs and images wait, so that OCR gets many pages at once."""

    def __init__(self, not_evidence: set[bytes], progress: PageProgress | None) -> None:
        self.notes = Notes()
        self._not_evidence, self._progress = not_evidence, progress
        self._waiting: list[pages.Paper] = []
        self._bytes_waiting = 0

    def add_file(self, path: Path) -> None:
        try:
            self._add(read_blob(path), 0)
        except InputError as error:
            self.notes.unread.append(error)
        if self._bytes_waiting > _MOST_BYTES_WAITING:
            self._read_papers()

    def _add(self, blob: Blob, depth: int) -> None:
        if blob.data and blob.data in self._not_evidence:
            self.notes.skipped.append(blob.name)
        elif (format_ := format_of(blob)) in (Format.PDF, Format.IMAGE):
            self._waiting.append(pages.Paper(blob.file, blob.data, blob.part))
            self._bytes_waiting += len(blob.data)
        elif format_ is Format.MAIL:
            self._add_mail(blob, depth)
        elif not self._keep(lines_of(blob)):
            raise blob.error("the file is empty", "Save it again, or remove it.")

    def _add_mail(self, blob: Blob, depth: int) -> None:
        from tollcheck.sources.formats.mail import read_mail

        if depth > MAX_NESTING:
            raise blob.error(MAX_NESTING.cause, "Save the inner message by itself.")
        lines, attachments = read_mail(blob)
        self._keep(lines)
        for attachment in attachments:
            try:
                self._add(attachment, depth + 1)
            except InputError as error:
                self.notes.unread.append(error)

    def _keep(self, lines: tuple[Line, ...]) -> bool:
        is_written = any(line.text.strip() for line in lines)
        if is_written and _is_a_statement(lines):
            self.notes.skipped.append(Blob(lines[0].file, b"", lines[0].part).name)
        elif is_written:
            self.notes.documents.append(Document(lines))
        return is_written

    def _read_papers(self) -> None:
        for paper, read in zip(
            self._waiting, pages.read_papers(self._waiting, self._progress) if self._waiting else (), strict=True
        ):
            self._keep(read.lines)
            # A picture in a mail that has no print on it is a logo or a photograph.
            is_a_picture = paper.part and format_of(Blob(paper.file, paper.data)) is Format.IMAGE
            self.notes.unread += [each for each in read.unread if not (is_a_picture and blank().cause in each.cause)]
        self._waiting, self._bytes_waiting = [], 0

    def finish(self) -> Notes:
        self._read_papers()
        self.notes.documents.sort(key=lambda document: document.lines[0].file)
        self.notes.files = list(dict.fromkeys(document.lines[0].file for document in self.notes.documents))
        return self.notes


def _is_a_statement(lines: Sequence[Line]) -> bool:
    """The processor's statement is no evidence for itself, in whatever form it was filed."""
    with suppress(InputError):
        may_be = any(_CONSUMED.search(line.text) for line in lines)
        return may_be and any(table.rows for table in find_tables(lines, [BATCH_ROWS], Pin()))
    return False


def too_deep(folder: Path) -> InputError:
    return InputError(str(folder), MAX_FOLDER_DEPTH.cause, "Move what it holds to a folder further up.")


def walk(top: Path) -> Iterator[Path]:
    """Every file, and every folder that is locked or too deep, in a fixed order. None is entered twice by links."""
    waiting, entered = [(top, 0)], set()
    while waiting:
        path, depth = waiting.pop()
        if not is_folder(path) or (is_system_file(path) and path != top) or depth > MAX_FOLDER_DEPTH:
            yield path
        elif (real := realpath(path)) not in entered:
            entered.add(real)
            try:
                waiting.extend((each, depth + 1) for each in sorted(path.iterdir(), reverse=True))
            except OSError:
                yield path

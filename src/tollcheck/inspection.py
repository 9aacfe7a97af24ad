"""What was understood of each file, as far as it can be told even when the statement is refused."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.quantities import exact
from tollcheck.core.readings import Note
from tollcheck.core.records import Contract, pin_for
from tollcheck.core.results import StatementResult, TableSeen, Topic
from tollcheck.exports import read_exports
from tollcheck.pipeline import reconcile
from tollcheck.reading import Reader
from tollcheck.sources.contract import Contracts, site_only
from tollcheck.sources.discovery import discover
from tollcheck.sources.formats import format_of, read_lines
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.notes import PageProgress, read_paperwork, walk
from tollcheck.sources.packet import is_packet
from tollcheck.sources.period import Files, files_of
from tollcheck.sources.statement import StatementFile
from tollcheck.sources.tables.shapes import CONTRACT_ROWS, STATEMENT_SHAPES


@dataclass(slots=True)
class FileSeen:
    """`text` is given for a file that is looked at by itself, since without a statement no note can be told in it."""

    file: str
    role: str
    format: str = ""
    tables: list[TableSeen] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    untied: list[Line] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    text: list[Line] = field(default_factory=list)


def inspect(path: Path, contract: Path | None, progress: PageProgress) -> tuple[list[FileSeen], list[InputError]]:
    """The files, and the errors for which `reconcile` would refuse their statements."""
    seen: list[FileSeen] = []
    refused: list[InputError] = []
    with exact():
        for each in discover(path):
            if each.is_file() and not is_packet(each):
                seen.append(_by_itself(each, progress))
                continue
            result = reconcile(each, contract=contract, scan_progress=progress)
            statement = next(iter(result.statements), None)
            refused += result.refused
            with suppress(InputError):
                seen += _period(files_of(each, contract), statement) if each.is_dir() else [_packet(each, statement)]
    return seen, refused


def _period(files: Files, result: StatementResult | None) -> Iterator[FileSeen]:
    contract = site_only(files.contracts[0].parent)
    with suppress(InputError):
        contract = Contracts().for_statement(files.contracts, files.statement_id)
    roles = {files.statement: "the statement", files.movements: "the movement detail"}
    for path in files.tables:
        seen = FileSeen(str(path), roles.get(path, "the contract"))
        yield _with_format(seen) if path.suffix.lower() in (".toml", ".json") else _with_tables(seen, contract)
    for path in files.others:
        is_read = str(path) in contract.site_files or path.stem.casefold() == "aliases"
        yield FileSeen(str(path), "settings" if is_read else "not used: it is not among the notes")
    found = _by_file(result)
    for path in (path for path in walk(files.notes) if path not in files.tables):
        seen = found.get(str(path)) or FileSeen(str(path), "paperwork")
        if result is None:
            seen.role = "paperwork, not read while the statement is refused"
        elif str(path) in result.files_skipped:
            seen.role = "skipped: a system file, or a copy of the statement or contract"
        yield _with_format(seen) if seen.role == "paperwork" else seen


def _packet(path: Path, result: StatementResult | None) -> FileSeen:
    seen = _with_format(_by_file(result).get(str(path)) or FileSeen(str(path), ""))
    seen.role = "a packet"
    return seen


def _by_file(result: StatementResult | None) -> dict[str, FileSeen]:
    found: dict[str, FileSeen] = defaultdict(lambda: FileSeen("", "paperwork"))
    if result is None:
        return {}
    booked = {each.note.ref: each.note for batch in result.batches for each in batch.movements if each.note}
    for note in (*booked.values(), *result.notes_not_booked):
        for file in dict.fromkeys(line.file for line in note.lines):
            found[file].notes.append(note)
    for table in result.exports:
        found[table.header.file].tables.append(table)
    for line in (line for each in result.observations if each.topic is Topic.NOTE_NOT_TIED for line in each.lines):
        found[line.file].untied.append(line)
    for error in result.files_unread:
        found[error.file].errors.append(error)
    for file, seen in found.items():
        seen.file = file
    return dict(found)


def _with_format(seen: FileSeen) -> FileSeen:
    with suppress(InputError):
        seen.format = format_of(read_blob(Path(seen.file)))
    return seen


def _with_tables(seen: FileSeen, contract: Contract) -> FileSeen:
    with suppress(InputError):
        shapes = (CONTRACT_ROWS, *STATEMENT_SHAPES)
        file = StatementFile(read_lines(Path(seen.file)), contract.measure, pin_for(contract.pins, seen.file), shapes)
        seen.tables += [table.seen(file.figures.mark) for table in file.tables]
    return _with_format(seen)


def _by_itself(path: Path, progress: PageProgress) -> FileSeen:
    contract, seen = site_only(path.parent), FileSeen(str(path), "by itself")
    paperwork = read_paperwork(path, (), progress)
    exports = read_exports(paperwork.documents, {}, contract, Reader(contract, (), (), "", ""))
    seen.errors, seen.tables = paperwork.unread, exports.tables
    if not (_with_format(seen) if seen.tables else _with_tables(seen, contract)).tables:
        seen.text = [line for document in paperwork.documents for line in document.lines if line.text.strip()]
    return seen

"""The pipeline: load, file, read, count, observe."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import exact
from tollcheck.core.readings import Settled
from tollcheck.core.records import Kind, Paperwork, Statement
from tollcheck.core.results import Reconciliation, StatementResult
from tollcheck.exports import read_exports
from tollcheck.reading import Reader
from tollcheck.rules.counting import count
from tollcheck.rules.observations import booked_earlier, observe
from tollcheck.sources.contract import Contracts
from tollcheck.sources.discovery import discover, load
from tollcheck.sources.period import Files, read_files

AnyPath = str | PathLike[str]
Progress = Callable[[int, int], None]


def reconcile(
    *paths: AnyPath,
    contract: AnyPath | None = None,
    progress: Progress | None = None,
    scan_progress: Progress | None = None,
) -> Reconciliation:
    """Reconcile packets, period folders, or folders of either.

    A statement that cannot be used goes in `refused`, and the others are still reconciled.
    `progress` is called with how many statements are done, and how many there are; `scan_progress` likewise,
    with the scanned pages of a statement.
    """
    found: dict[Path, Path] = {}
    refused = []
    for path in paths:
        try:
            for each in discover(Path(path)):
                found.setdefault(each.absolute(), each)
        except InputError as error:
            refused.append(error)
    terms, contracts = None if contract is None else Path(contract), Contracts()
    return _run([partial(load, path, terms, contracts, scan_progress) for path in found.values()], refused, progress)


def reconcile_files(
    *,
    statement: AnyPath,
    notes: AnyPath,
    contract: AnyPath,
    movements: AnyPath | None = None,
    scan_progress: Progress | None = None,
) -> Reconciliation:
    """Reconcile one statement whose files are not laid out as a period folder. `notes` is a file or a folder."""
    detail = None if movements is None else Path(movements)
    files = Files(Path(statement), detail, Path(notes), (Path(contract),))
    return _run([partial(read_files, files, Contracts(), scan_progress)], (), None)


def _run(
    loaders: Sequence[Callable[[], Paperwork]], refused: Iterable[InputError], progress: Progress | None
) -> Reconciliation:
    errors = list(refused)
    results: list[StatementResult] = []
    statements: list[tuple[Statement, str]] = []
    for done, loader in enumerate(loaders, 1):
        try:
            with exact():
                paperwork = loader()
                results.append(_check(paperwork))
            statements.append((paperwork.statement, paperwork.contract.processor or paperwork.statement.processor))
        except InputError as error:
            errors.append(error)
        if progress:
            progress(done, len(loaders))
    results = [
        replace(result, observations=(*result.observations, *earlier))
        for result, earlier in zip(results, booked_earlier(statements), strict=True)
    ]
    return Reconciliation(tuple(results), tuple(errors))


def _check(paperwork: Paperwork) -> StatementResult:
    statement, contract = paperwork.statement, paperwork.contract
    booked = {identity(booking.ref): booking.ref for booking in statement.bookings}
    kinds: dict[str, frozenset[Kind]] = {}
    for booking in statement.bookings:
        kinds[identity(booking.ref)] = kinds.get(identity(booking.ref), frozenset()) | {booking.kind}
    names = contract.principal or statement.principal, contract.processor or statement.processor
    reader = Reader(contract, booked.values(), [row.batch_id for row in statement.rows], *names)
    exports = read_exports(paperwork.documents, kinds, contract, reader)
    notes, untied = reader.read(exports.documents, exports.notes)
    untied += [table.header for table in exports.tables if not table.rows]
    batches = count(statement, contract, notes)
    not_booked = tuple(
        note
        for ref, note in sorted(notes.items())
        if ref not in booked and not (isinstance(note.reading, Settled) and note.reading.cancelled)
    )
    observations = tuple(observe(paperwork, batches, not_booked, untied))
    return StatementResult(
        statement.statement_id,
        statement.file,
        contract.measure.unit,
        batches,
        not_booked,
        observations,
        paperwork.files,
        paperwork.skipped,
        paperwork.unread,
        tuple(exports.tables),
    )

"""The pipeline: load, read, put each processor's periods in order, count, observe."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import exact
from tollcheck.core.records import Paperwork
from tollcheck.core.results import Reconciliation, Status
from tollcheck.months import Month, Review, close_months
from tollcheck.sources.contract import Contracts
from tollcheck.sources.discovery import discover, load
from tollcheck.sources.period import Files, read_files

AnyPath = str | PathLike[str]
Progress = Callable[[int, int], None]
Loader = Callable[[], Paperwork]


def reconcile(
    *paths: AnyPath,
    contract: AnyPath | None = None,
    progress: Progress | None = None,
    scan_progress: Progress | None = None,
    archive: AnyPath | None = None,
) -> Reconciliation:
    """Reconcile packets, period folders, or folders of either.

    A statement that cannot be used goes in `refused`, and the others are still reconciled.
    `progress` is called with how many statements are done, and how many there are; `scan_progress` likewise,
    with the scanned pages of a statement. Candidates for missing notes are looked for in `archive` too.
    """
    return run(loaders(paths, contract, scan_progress), Review(), progress, archive)


def reconcile_files(
    *,
    statement: AnyPath,
    notes: AnyPath,
    contract: AnyPath,
    movements: AnyPath | None = None,
    scan_progress: Progress | None = None,
    archive: AnyPath | None = None,
) -> Reconciliation:
    """Reconcile one statement whose files are not laid out as a period folder. `notes` is a file or a folder."""
    return run([loader_of_files(statement, movements, notes, contract, scan_progress)], Review(), archive=archive)


def loader_of_files(
    statement: AnyPath, movements: AnyPath | None, notes: AnyPath, contract: AnyPath, scan_progress: Progress | None
) -> Loader:
    files = Files(Path(statement), None if movements is None else Path(movements), Path(notes), (Path(contract),))
    return partial(read_files, files, Contracts(), scan_progress)


def loaders(paths: Iterable[AnyPath], contract: AnyPath | None, scan_progress: Progress | None) -> list[Loader]:
    found: dict[Path, Loader] = {}
    terms, contracts = None if contract is None else Path(contract), Contracts()
    for path in map(Path, paths):
        try:
            for each in discover(path):
                found.setdefault(each.absolute(), partial(load, each, terms, contracts, scan_progress))
        except InputError as error:
            found[path.absolute()] = partial(_refuse, error)
    return list(found.values())


def run(
    loaders: Sequence[Loader],
    review: Review,
    progress: Progress | None = None,
    archive: AnyPath | None = None,
    read: Callable[[Paperwork], Month] | None = None,
) -> Reconciliation:
    months: list[Month] = []
    refused: list[InputError] = []
    with exact():
        for done, loader in enumerate(loaders, 1):
            try:
                months.append(read(loader()) if read else Month(loader(), review))
            except InputError as error:
                refused.append(error)
            if progress:
                progress(done, len(loaders))
        result = Reconciliation(close_months(months, review), tuple(refused))
        if archive is None and not any(each.movements(Status.NO_NOTE) for each in result.statements):
            return result
        from tollcheck.finder.candidates import with_candidates

        return with_candidates(result, [month.paperwork for month in months], archive)


def _refuse(error: InputError) -> Paperwork:
    raise error

"""The pipeline: load, read, put each processor's periods in order, count, observe."""

import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path

from msgspec import Struct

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

# A task is long enough to be worth sending, and short enough that the workers finish together.
_BYTES_A_TASK = 300_000
_BYTES_A_FOLDER = 100_000


class _Found(Struct, frozen=True):
    """The loader of a packet or a period folder."""

    path: Path
    contract: Path | None
    contracts: Contracts
    scan_progress: Progress | None

    def __call__(self) -> Paperwork:
        return load(self.path, self.contract, self.contracts, self.scan_progress)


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
                found.setdefault(each.absolute(), _Found(each, terms, contracts, scan_progress))
        except InputError as error:
            found[path.absolute()] = partial(_refuse, error)
    return list(found.values())


def in_tasks(loaders: Sequence[Loader]) -> list[list[int]]:
    """The loaders' indices, in runs of about equal work."""
    tasks: list[list[int]] = []
    room = 0
    for index, loader in enumerate(loaders):
        if room <= 0:
            tasks.append([])
            room = _BYTES_A_TASK
        tasks[-1].append(index)
        room -= _size(loader)
    return tasks


def _size(loader: Loader) -> int:
    with suppress(OSError):
        if isinstance(loader, _Found) and stat.S_ISREG((found := loader.path.stat()).st_mode):
            return found.st_size
    return _BYTES_A_FOLDER


def run(
    loaders: Sequence[Loader],
    review: Review,
    progress: Progress | None = None,
    archive: AnyPath | None = None,
    read: Callable[[Paperwork], Month] | None = None,
    candidates: bool = True,
) -> Reconciliation:
    """`candidates` for missing notes take time to find, and not every format shows them."""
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
        return with_candidates(result, months, archive) if candidates else result


def with_candidates(result: Reconciliation, months: Sequence[Month], archive: AnyPath | None) -> Reconciliation:
    if archive is None and not any(each.movements(Status.NO_NOTE) for each in result.statements):
        return result
    from tollcheck.finder import candidates

    return candidates.with_candidates(result, [month.paperwork for month in months], archive)


def _refuse(error: InputError) -> Paperwork:
    raise error

"""A period's separate files: statement, movement detail, contract and notes."""

import os
import re
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path

from msgspec import Struct

from tollcheck.core.dates import period_in
from tollcheck.core.errors import InputError
from tollcheck.core.records import Contract, Paperwork, Statement, pin_for
from tollcheck.sources.aliases import read_aliases
from tollcheck.sources.contract import Contracts
from tollcheck.sources.formats import read_lines
from tollcheck.sources.notes import PageProgress, is_system_file, read_paperwork
from tollcheck.sources.statement import StatementFile, fit_together
from tollcheck.sources.statement.printed import printed_terms
from tollcheck.sources.tables.rows import no_table
from tollcheck.sources.tables.shapes import BATCH_ROWS, DETAIL


class Files(Struct, frozen=True):
    """`others` lie in the period folder, and have no part in it."""

    statement: Path
    movements: Path | None
    notes: Path
    contracts: tuple[Path, ...]
    others: tuple[Path, ...] = ()

    @property
    def statement_id(self) -> str:
        if self.statement.stem.casefold() != "statement":
            return self.statement.stem
        return Path(os.path.normpath(self.statement.absolute())).parent.name

    @property
    def tables(self) -> list[Path]:
        return [path for path in (self.statement, self.movements, *self.contracts) if path]


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, less system files, in the order of the names."""
    try:
        with os.scandir(folder) as found:
            return sorted((each for each in found if not is_system_file(each)), key=attrgetter("name"))
    except OSError as error:
        cause = f"the folder cannot be opened: {error.strerror}"
        raise InputError(str(folder), cause, "Check its permissions.") from error


def stem_of(name: str) -> str:
    return (name.rpartition(".")[0] or name).casefold()


def is_period_folder(held: Iterable[os.DirEntry[str]]) -> bool:
    return any(stem_of(each.name) == "statement" or each.name.casefold() == "notes" for each in held)


def files_of(folder: Path, contract: Path | None) -> Files:
    held = [folder / each.name for each in listing(folder)]
    statement, movements, notes = (_only(held, stem) for stem in ("statement", "movements", "notes"))
    contracts = (contract,) if contract else _named(held, "contract")
    if statement is None:
        raise InputError(str(folder), "the folder has no statement", 'Save it there under the name "statement".')
    if not contracts:
        raise InputError(str(folder), "the folder has no contract", "Add contract.toml, or give --contract.")
    if notes is None:
        raise InputError(str(folder), "the folder has no notes", "Put the paperwork in a folder named notes in it.")
    others = tuple(path for path in held if path not in (statement, movements, notes, *contracts))
    return Files(statement, movements, notes, contracts, others)


def read_files(files: Files, contracts: Contracts, progress: PageProgress | None = None) -> Paperwork:
    contract = contracts.for_statement(files.contracts, files.statement_id)
    statement = _statement(files, contract)
    notes = read_paperwork(files.notes, files.tables, progress)
    aliases = [path for path in files.others if path.stem.casefold() == "aliases"]
    read = [*map(str, (*files.tables, *aliases)), *contract.site_files, *notes.files]
    skipped = [*(str(path) for path in files.others if str(path) not in read), *notes.skipped]
    return Paperwork(
        statement,
        contract,
        tuple(notes.documents),
        tuple(read),
        tuple(skipped),
        tuple(notes.unread),
        tuple(alias for path in aliases for alias in read_aliases(path)),
    )


def _named(held: Sequence[Path], stem: str) -> tuple[Path, ...]:
    return tuple(path for path in held if stem_of(path.name) == stem)


def _only(held: Sequence[Path], stem: str) -> Path | None:
    if len(found := _named(held, stem)) > 1:
        names = " and ".join(path.name for path in found)
        raise InputError(str(found[0].parent), f"{names} could each be the {stem}", "Move or rename all but one.")
    return found[0] if found else None


def _statement(files: Files, contract: Contract) -> Statement:
    def opened(path: Path) -> StatementFile:
        return StatementFile(read_lines(path), contract.measure, pin_for(contract.pins, str(path)))

    main = detail = opened(files.statement)
    if not (rows := main.batch_rows(contract.options.carry_stock)):
        raise no_table(str(files.statement), main.lines, BATCH_ROWS, main.pin)
    bookings = main.bookings(rows)
    if files.movements:
        if bookings:
            cause = f"the movement detail is both here and in {files.movements}"
            raise InputError(bookings[0].line, cause, "Keep it in one place.")
        detail = opened(files.movements)
        bookings = detail.bookings(rows)
    if not bookings:
        raise no_table(detail.lines[0].file, detail.prose, DETAIL, detail.pin)
    prose = main.prose
    named = [line.text for line in prose[:30] if re.search("period|statement|month", line.text, re.I)]
    period = contract.options.period(next(filter(None, map(period_in, [*named, files.statement_id])), None))
    terms = tuple(printed_terms(prose))
    return Statement(
        files.statement_id,
        str(files.statement),
        tuple(rows),
        fit_together(rows, bookings),
        terms,
        period,
        shows_stock=main.shows_stock,
    )

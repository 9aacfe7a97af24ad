"""A period's separate files: statement, movement detail, contract and notes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tollcheck.core.dates import period_in
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document
from tollcheck.core.records import Contract, Paperwork, Pin, Statement
from tollcheck.sources.contract import Contracts
from tollcheck.sources.headers import BATCH_ROWS, DETAIL
from tollcheck.sources.statement import join_detail, printed_terms, read_tables
from tollcheck.sources.tables import no_table
from tollcheck.sources.text import read_lines

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_ENCODED_MAIL = re.compile(
    r"content-transfer-encoding: *(?:base64|quoted)|content-type: *(?:multipart|text/html)", re.I
)


def is_system_file(path: Path) -> bool:
    return path.name.startswith((".", "~$")) or path.name.casefold() in _SYSTEM_FILES


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not is_system_file(path))
    except OSError as error:
        cause = f"the folder cannot be opened: {error.strerror}"
        raise InputError(str(folder), cause, "Check its permissions.") from error


def is_period_folder(folder: Path) -> bool:
    return any(path.stem.casefold() == "statement" or path.name.casefold() == "notes" for path in entries(folder))


def read_folder(folder: Path, contract: Path | None, contracts: Contracts) -> Paperwork:
    statement, notes = _named(folder, "statement"), _named(folder, "notes")
    contract = contract or _named(folder, "contract")
    if statement is None:
        raise InputError(str(folder), "the folder has no statement", "Save the statement in it as statement.csv.")
    if contract is None:
        raise InputError(str(folder), "the folder has no contract", "Add contract.toml, or give --contract.")
    if notes is None:
        raise InputError(str(folder), "the folder has no notes", "Put the paperwork in a folder named notes in it.")
    return read_files(statement, _named(folder, "movements"), notes, contract, contracts)


def read_files(
    statement_path: Path, movements: Path | None, notes: Path, contract_path: Path, contracts: Contracts
) -> Paperwork:
    in_folder = statement_path.stem.casefold() == "statement"
    statement_id = Path(os.path.normpath(statement_path.absolute())).parent.name if in_folder else statement_path.stem
    contract = contracts.for_statement(contract_path, statement_id)
    statement = _statement(statement_id, statement_path, movements, contract)
    if not notes.exists():
        raise InputError(str(notes), "there is no such file or folder", "Check the path of the notes.")
    # The processor's own files are never evidence, wherever they are kept.
    own = {path.resolve(): str(path) for path in (statement_path, movements, contract_path) if path}
    documents, files, skipped, unread = [], list(own.values()), [], []
    for path in _walk(notes):
        if is_system_file(path) and path != notes:
            skipped.append(str(path))
        elif path.resolve() not in own:
            try:
                documents.append(_document(path))
                files.append(str(path))
            except InputError as error:
                unread.append(error)
    return Paperwork(statement, contract, tuple(documents), tuple(files), tuple(skipped), tuple(unread))


def _named(folder: Path, stem: str) -> Path | None:
    found = [path for path in entries(folder) if path.stem.casefold() == stem]
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise InputError(str(folder), f"{names} could each be the {stem}", "Move or rename all but one.")
    return found[0] if found else None


def _statement(statement_id: str, path: Path, movements: Path | None, contract: Contract) -> Statement:
    lines, pin = read_lines(path), contract.pins.get(path.name, Pin())
    rows, bookings = read_tables(lines, contract.measure, pin)
    if not rows:
        raise no_table(str(path), lines, BATCH_ROWS, pin.columns)
    if movements:
        if bookings:
            cause = f"the movement detail is both here and in {movements}"
            raise InputError(bookings[0].line, cause, "Keep it in one place.")
        detail, pin = read_lines(movements), contract.pins.get(movements.name, Pin())
        _, bookings = read_tables(detail, contract.measure, pin)
        if not bookings:
            raise no_table(str(movements), detail, DETAIL, pin.columns)
    elif not bookings:
        remedy = "Add it as movements.csv, or as a second table with batch, reference, kind and quantity."
        raise InputError(str(path), "the statement has no movement detail", remedy)
    titles = lines[: rows[0].line.number - 1]
    named = [line.text for line in titles if re.search("period|statement|month", line.text, re.I)]
    period = next(filter(None, map(period_in, [*named, statement_id])), None)
    return Statement(
        statement_id, str(path), tuple(rows), join_detail(rows, bookings), tuple(printed_terms(titles)), period
    )


def _walk(top: Path) -> Iterator[Path]:
    """Every file at any depth, in a fixed order. A folder that is linked twice is entered once."""
    waiting, entered = [top], set()
    while waiting:
        path = waiting.pop()
        if not path.is_dir() or (is_system_file(path) and path != top):
            yield path
        elif path.resolve() not in entered:
            entered.add(path.resolve())
            try:
                waiting.extend(sorted(path.iterdir(), reverse=True))
            except OSError:
                yield path


def _document(path: Path) -> Document:
    lines = read_lines(path)
    if not any(line.text.strip() for line in lines):
        raise InputError(str(path), "the file is empty", "Save it again, or remove it.")
    if any(_ENCODED_MAIL.match(line.text) for line in lines):
        raise InputError(str(path), "this is encoded mail, and only text is read", "Save the message as plain text.")
    return Document(lines)

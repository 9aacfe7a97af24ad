"""A packet: one text file that holds a statement and its notes."""

import re
from collections.abc import Sequence
from pathlib import Path

from tollcheck.core.dates import period_in
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.quantities import unit_of
from tollcheck.core.records import Contract, Paperwork, Statement, pin_for
from tollcheck.sources.contract import Contracts
from tollcheck.sources.formats import Format, format_of, lines_of, read_lines
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.statement import StatementFile, fit_together
from tollcheck.sources.statement.printed import printed_terms
from tollcheck.sources.tables.rows import no_table
from tollcheck.sources.tables.shapes import BATCH_ROWS, DETAIL

_TITLE = re.compile(r"reconciliation packet\b(.*)", re.I)
_BAR = re.compile(r"={20,}\s*")
_HEAD, _TERMS, _ROWS, _DETAIL, _NOTES, _PROSE = range(6)
_HEADINGS = {
    "CONTRACT TERMS": _TERMS,
    "STATEMENT AS SUBMITTED": _ROWS,
    "MOVEMENT DETAIL": _DETAIL,
    "GOODS MOVEMENT NOTES": _NOTES,
    "PROCESSOR NOTES": _PROSE,
}
_GET_AGAIN = "Get the whole packet again."


def is_packet(path: Path) -> bool:
    try:
        blob = read_blob(path)
        return format_of(blob) is Format.TEXT and _title(lines_of(blob)) is not None
    except InputError:
        return False


def read_packet(path: Path, contract_path: Path | None, contracts: Contracts) -> Paperwork:
    lines = read_lines(path)
    title = _title(lines)
    if title is None:
        remedy = "Give a packet or a period folder, or use --statement with --notes and --contract."
        raise InputError(str(path), "this is not a packet: it has no RECONCILIATION PACKET title line", remedy)
    statement_id = re.split(r"\s{2,}|\t", _TITLE.findall(title.text)[0].strip())[-1].lstrip(":-– ")
    if not statement_id:
        raise InputError(title, "the title line does not end in a statement id", "Add the id to that line.")
    sections = _sections(lines)
    contract = contracts.for_statement([contract_path or path.parent / "contract.json"], statement_id)
    head = sections[_HEAD]
    _check_unit(head, contract)
    pin = pin_for(contract.pins, str(path))
    stated = StatementFile(sections[_ROWS], contract.measure, pin)
    if not (rows := stated.batch_rows(contract.options.carry_stock)):
        raise no_table(str(path), sections[_ROWS], BATCH_ROWS, pin)
    if not (bookings := StatementFile(sections[_DETAIL], contract.measure, pin).bookings(rows)):
        raise no_table(str(path), sections[_DETAIL], DETAIL, pin)
    statement = Statement(
        statement_id,
        str(path),
        tuple(rows),
        fit_together(rows, bookings),
        tuple(printed_terms(sections.get(_TERMS, []))),
        contract.options.period(period_in(_field(head, "statement period"))),
        _field(head, "material"),
        _field(head, "principal"),
        _field(head, "processor"),
        stated.shows_stock,
    )
    return Paperwork(statement, contract, (Document(tuple(sections[_NOTES])),), (str(path), contract.file))


def _title(lines: Sequence[Line]) -> Line | None:
    return next((line for line in lines[:20] if _TITLE.search(line.text)), None)


def _sections(lines: Sequence[Line]) -> dict[int, list[Line]]:
    """The lines under each heading. Sections only go forward, so the processor's prose cannot open another."""
    sections: dict[int, list[Line]] = {_HEAD: []}
    current = _HEAD
    for line in lines:
        text = line.text.upper() if current == _NOTES else line.text.upper().lstrip()
        opened = next((section for heading, section in _HEADINGS.items() if text.startswith(heading)), _HEAD)
        if text.strip() == "PROCESSOR NOTES":
            opened = _PROSE
        if opened > current:
            current = opened
            sections[current] = []
        else:
            sections[current].append(line)
    last = next(line for line in reversed(lines) if line.text.strip())
    for heading, section in _HEADINGS.items():
        if section not in sections and section in (_ROWS, _DETAIL, _NOTES):
            raise InputError(last, f"the packet is cut short: it has no {heading} section", _GET_AGAIN)
    if current != _PROSE and not _BAR.fullmatch(last.text):
        raise InputError(last, "the packet is cut short: it ends among the notes", _GET_AGAIN)
    return sections


def _field(head: Sequence[Line], label: str) -> str:
    pattern = re.compile(rf"(?:^|\s\s|\t)\s?{label}:\s*(\S+(?: \S+)*)", re.I)
    return next((found[1] for line in head if (found := pattern.search(line.text))), "")


def _check_unit(head: Sequence[Line], contract: Contract) -> None:
    for line in head:
        unit = _field([line], "contract unit").split(" ")[0]
        if unit and unit_of(unit) != contract.measure.unit:
            cause = f"the packet is in {unit}, and the contract in {contract.measure.unit}"
            raise InputError(line, cause, f'Set "unit" in {contract.file}, or get a packet in the contract unit.')

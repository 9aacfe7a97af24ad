"""A packet: one text file that holds a statement and its notes."""

import re
from collections.abc import Sequence
from functools import lru_cache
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
_HEADING = re.compile(rf"(\s*+)(?a:({'|'.join(_HEADINGS)}))(.*)", re.I)
_OPENINGS = {spelt(each[:2]) for each in _HEADINGS for spelt in (str.upper, str.lower, str.title)}
_LABEL = re.compile(r"(?:^|\s\s|\t)\s?(statement period|material|principal|processor|contract unit):", re.I)
_VALUE = re.compile(r"\s*(\S+(?: \S+)*)")
_TITLE_WITHIN_BYTES = 16_384
_GET_AGAIN = "Get the whole packet again."


def is_packet(path: Path) -> bool:
    try:
        blob = read_blob(path, first=_TITLE_WITHIN_BYTES)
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
    contract = contracts.for_statement([contract_path or _contract_in(path.parts[:-1])], statement_id)
    head = _labelled(sections[_HEAD])
    _check_unit(head, contract)
    pin = pin_for(contract.pins, str(path))
    stated = StatementFile(sections[_ROWS], contract.measure, pin)
    if not (rows := stated.batch_rows(contract.options.carry_stock)):
        raise no_table(str(path), sections[_ROWS], BATCH_ROWS, pin)
    if not (bookings := StatementFile(sections[_DETAIL], contract.measure, pin).bookings(rows)):
        raise no_table(str(path), sections[_DETAIL], DETAIL, pin)
    said = {label: value for label, value, _ in reversed(head)}
    statement = Statement(
        statement_id,
        str(path),
        tuple(rows),
        fit_together(rows, bookings),
        tuple(printed_terms(sections.get(_TERMS, ()))),
        contract.options.period(period_in(said.get("statement period", ""))),
        said.get("material", ""),
        said.get("principal", ""),
        said.get("processor", ""),
        stated.shows_stock,
    )
    return Paperwork(statement, contract, (Document(tuple(sections[_NOTES])),), (str(path), contract.file))


@lru_cache(maxsize=64)
def _contract_in(folder: tuple[str, ...]) -> Path:
    return Path(*folder, "contract.json")


def _title(lines: Sequence[Line]) -> Line | None:
    return next((line for line in lines[:20] if _TITLE.search(line.text)), None)


def _sections(lines: Sequence[Line]) -> dict[int, Sequence[Line]]:
    """The lines under each heading. Sections only go forward, so the processor's prose cannot open another."""
    sections: dict[int, Sequence[Line]] = {}
    current, start = _HEAD, 0
    for position in [at for at, line in enumerate(lines) if line.text.lstrip()[:2] in _OPENINGS]:
        if (found := _HEADING.match(lines[position].text)) and (opened := _HEADINGS[found[2].upper()]) > current:
            is_a_remark = current == _NOTES and found[1] and found[3].strip()
            if not is_a_remark:
                sections[current] = lines[start:position]
                current, start = opened, position + 1
    sections[current] = lines[start:]
    last = next(line for line in reversed(lines) if line.text.strip())
    for heading, section in _HEADINGS.items():
        if section not in sections and section in (_ROWS, _DETAIL, _NOTES):
            raise InputError(last, f"the packet is cut short: it has no {heading} section", _GET_AGAIN)
    if current != _PROSE and not _BAR.fullmatch(last.text):
        raise InputError(last, "the packet is cut short: it ends among the notes", _GET_AGAIN)
    return sections


def _labelled(head: Sequence[Line]) -> list[tuple[str, str, Line]]:
    return [(label, value, line) for line in head if ":" in line.text for label, value in _labels_in(line.text)]


@lru_cache(maxsize=256)
def _labels_in(text: str) -> tuple[tuple[str, str], ...]:
    values = ((label[1].casefold(), _VALUE.match(text, label.end())) for label in _LABEL.finditer(text))
    return tuple((label, value[1]) for label, value in values if value)


def _check_unit(head: Sequence[tuple[str, str, Line]], contract: Contract) -> None:
    for label, value, line in head:
        if label == "contract unit" and unit_of(unit := value.split(" ")[0]) != contract.measure.unit:
            cause = f"the packet is in {unit}, and the contract in {contract.measure.unit}"
            raise InputError(line, cause, f'Set "unit" in {contract.file}, or get a packet in the contract unit.')

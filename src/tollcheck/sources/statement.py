"""A statement's batch rows, movement detail and printed terms."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO
from tollcheck.core.records import BatchRow, Booking, Kind, Measure, Pin, PrintedTerm
from tollcheck.sources.cells import Figures
from tollcheck.sources.headers import BATCH_ROWS, DETAIL, DETAIL_BY_KIND, KIND_WORDS, words_of
from tollcheck.sources.tables import Row, Table, find_tables

_FIGURES = ("provided", "consumed", "returned", "loss", "output")
_KIND_COLUMNS = {"provided": Kind.ISSUE, "returned": Kind.RETURN, "output": Kind.OUTPUT}
_PER_CENT = r"(\d{1,3}(?:[.,]\d{1,4})?)"
_BAND = re.compile(rf"yield\D{{0,30}}{_PER_CENT}(?:\s*(?:%|pct))?\s*(?:to|-|–|and)\s*{_PER_CENT}", re.I)
_ALLOWANCE = re.compile(rf"loss allowance\D{{0,30}}{_PER_CENT} ?(?:%|pct|per)", re.I)
_STATUS = re.compile(r"contract status[\s:;,]+(\w[\w -]*)", re.I)


def read_tables(lines: Sequence[Line], measure: Measure, pin: Pin) -> tuple[list[BatchRow], list[Booking]]:
    """The batch rows and the bookings among the lines of one file. Either may be absent."""
    tables = find_tables(lines, (BATCH_ROWS, DETAIL, DETAIL_BY_KIND), pin.columns)
    figures = Figures(
        (
            (row, name)
            for table in tables
            for row in table.rows
            for name in (*_FIGURES, "quantity")
            if name in row.cells
        ),
        any(table.separator == ";" for table in tables),
        measure,
        pin.decimal,
    )
    rows: list[BatchRow] = []
    bookings: list[Booking] = []
    for table in tables:
        for row in table.rows:
            if table.shape is BATCH_ROWS:
                rows.append(_batch_row(table, row, figures))
            else:
                bookings.extend(_bookings(table, row, figures, pin, bookings[-1].batch_id if bookings else ""))
    return rows, bookings


def join_detail(rows: Sequence[BatchRow], bookings: Sequence[Booking]) -> tuple[Booking, ...]:
    """Check that the two tables belong together, and spell each batch as its row does."""
    by_id: dict[str, BatchRow] = {}
    for row in rows:
        if (first := by_id.setdefault(identity(row.batch_id), row)) is not row:
            cause = f"batch {row.batch_id} is on the statement twice: here and on line {first.line.number}"
            raise InputError(row.line, cause, "Ask the processor for a statement with one row a batch.")
    for booking in bookings:
        if identity(booking.batch_id) not in by_id:
            cause = f"batch {booking.batch_id} has movements and no row: the statement may be cut short"
            raise InputError(booking.line, cause, f"Check the batch's spelling, and that {rows[0].line.file} is whole.")
    return tuple(replace(booking, batch_id=by_id[identity(booking.batch_id)].batch_id) for booking in bookings)


def printed_terms(lines: Sequence[Line]) -> Iterator[PrintedTerm]:
    for line in lines:
        if band := _BAND.search(line.text):
            yield PrintedTerm("yield_min_bp", _basis_points(band[1]), line)
            yield PrintedTerm("yield_max_bp", _basis_points(band[2]), line)
        if allowance := _ALLOWANCE.search(line.text):
            yield PrintedTerm("loss_allowance_bp", _basis_points(allowance[1]), line)
        if status := _STATUS.search(line.text):
            yield PrintedTerm("contract_status", status[1].strip(), line)


def _basis_points(per_cent: str) -> Decimal:
    return Decimal(per_cent.replace(",", ".")) * 100


def _batch_row(table: Table, row: Row, figures: Figures) -> BatchRow:
    if not row.cells["batch"]:
        raise InputError(row.line, "the row names no batch", 'Name its batch; if it is a total, label it "Total".')
    # An empty return or loss is none. Were that wrong, the balance would not close.
    provided, consumed, returned, loss, output = (
        ZERO if name in ("returned", "loss") and not row.cells[name] else figures.quantity(table, row, name)
        for name in _FIGURES
    )
    return BatchRow(row.cells["batch"], provided, consumed, returned, loss, output, row.line)


def _bookings(table: Table, row: Row, figures: Figures, pin: Pin, batch_above: str) -> Iterator[Booking]:
    batch_id, ref = row.cells["batch"] or batch_above, row.cells["reference"]
    if not batch_id or not ref:
        cause = f"the movement has no {'reference' if batch_id else 'batch'}"
        raise InputError(row.line, cause, 'Complete the row; if it is a total, label it "Total".')
    if table.shape is DETAIL:
        yield Booking(batch_id, ref, _kind(row, pin), figures.quantity(table, row, "quantity"), row.line)
        return
    filled = {kind: figures.quantity(table, row, name) for name, kind in _KIND_COLUMNS.items() if row.cells[name]}
    if not any(filled.values()) and len(filled) != 1:
        raise InputError(row.line, "the movement has no quantity", "Put its quantity in the column for its kind.")
    for kind, quantity in filled.items():
        if quantity or len(filled) == 1:
            yield Booking(batch_id, ref, kind, quantity, row.line)


def _kind(row: Row, pin: Pin) -> Kind:
    written = row.cells["kind"]
    for name, spelling in pin.kinds.items():
        if spelling.casefold() == written.casefold():
            return Kind(name)
    words = words_of(written)
    if words & {"unused", "return", "returned"} and "receipt" in words:
        words.remove("receipt")
    for kind, signs in KIND_WORDS.items():
        if words & set(signs.split()):
            return kind
    remedy = 'Use issue, return or output, or name the word in the contract: [files."NAME"] kinds = { issue = "..." }.'
    raise InputError(row.line, f'"{written[:40]}" is not a kind of movement', remedy)

"""A statement's batch rows and movement detail."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.limits import MAX_IDENTIFIER_LENGTH
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.records import BatchRow, Booking, Kind, Measure, Pin
from tollcheck.sources.statement.batches import STOCK, batch_rows
from tollcheck.sources.statement.detail import KIND_COLUMNS, Detail
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.rows import find_tables
from tollcheck.sources.tables.shapes import BATCH_ROWS, KIND_WORDS, STATEMENT_SHAPES, Shape


class StatementFile:
    """The tables of one file, which share a number style."""

    def __init__(
        self, lines: Sequence[Line], measure: Measure, pin: Pin, shapes: Sequence[Shape] = STATEMENT_SHAPES
    ) -> None:
        self.lines, self.pin = lines, pin
        self.tables = find_tables(lines, shapes, pin)
        named = [(each.rows, [name for name in each.figures if name in each.columns]) for each in self.tables]
        cells = [(row, row[name]) for rows, names in named for row in rows for name in names]
        self.figures = Figures(cells, any(each.grid.separator == ";" for each in self.tables), measure, pin.decimal)
        if self.figures.mixed:
            raise self.figures.mixed

    @property
    def prose(self) -> list[Line]:
        """Its titles and footers."""
        rows = {row.line for table in self.tables for row in table.rows}
        return [line for line in self.lines if line not in rows and line.text.strip()]

    @property
    def shows_stock(self) -> bool:
        columns = [(table, name) for table in self.tables for name in STOCK if name in table.columns]
        return any(re.search("[1-9]", row[name]) for table, name in columns for row in table.rows)

    def batch_rows(self, carry_stock: bool = False) -> list[BatchRow]:
        tables = [table for table in self.tables if table.grid.layout is BATCH_ROWS]
        return batch_rows([row for table in tables for row in table.rows], self.figures, carry_stock)

    def bookings(self, rows: Sequence[BatchRow]) -> list[Booking]:
        # An output's note is called a receipt. But where no other word stands for an issue, it is the processor's own.
        kinds = {row["kind"] for table in self.tables for row in table.rows}
        receipt = Kind.OUTPUT if any(map(_names_an_issue, kinds)) else Kind.ISSUE
        detail = Detail(self.figures, self.pin, {identity(row.batch_id): row.batch_id for row in rows}, receipt)
        stated = {id(row.line): row for table in self.tables for row in table.rows}
        for table in (table for table in self.tables if table.grid.layout is not BATCH_ROWS):
            if table.grid.title and id(table.grid.title) not in stated:
                detail.note_title(table.grid.title)
            for record in table.grid.records:
                if row := stated.get(id(record.line)):
                    detail.add(row)
                else:
                    detail.note_title(record.line)
        return detail.bookings


@lru_cache(maxsize=256)
def _names_an_issue(kind: str) -> bool:
    return not words_of(kind).isdisjoint(KIND_WORDS[Kind.ISSUE].split())


def _too_long(line: Line) -> InputError:
    return InputError(line, MAX_IDENTIFIER_LENGTH.cause, "Keep remarks in a column of their own.")


def fit_together(rows: Sequence[BatchRow], bookings: Sequence[Booking]) -> tuple[Booking, ...]:
    """Check that the two tables belong together. A minus that only marks a kind's direction is taken away."""
    stated = {identity(row.batch_id) for row in rows}
    booked = dict.fromkeys(Kind, ZERO)
    for row in rows:
        if len(row.batch_id) > MAX_IDENTIFIER_LENGTH:
            raise _too_long(row.line)
    for booking in bookings:
        if len(booking.ref) > MAX_IDENTIFIER_LENGTH:
            raise _too_long(booking.line)
        if identity(booking.batch_id) not in stated:
            cause = f"batch {booking.batch_id} has movements and no row: the statement may be cut short"
            raise InputError(booking.line, cause, f"Check the batch's spelling, and that {rows[0].line.file} is whole.")
        booked[booking.kind] += booking.quantity
    turned = {
        kind
        for name, kind in KIND_COLUMNS.items()
        if name != "byproduct" and booked[kind] < 0 < total(getattr(row, name) for row in rows)
    }
    return tuple([replace(each, quantity=-each.quantity) if each.kind in turned else each for each in bookings])

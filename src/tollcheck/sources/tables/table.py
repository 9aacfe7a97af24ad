"""A grid whose columns have been chosen."""

import re
from collections.abc import Iterable
from typing import Any, Generic

from msgspec import Struct, field

from tollcheck.core.places import Line
from tollcheck.core.results import TableSeen
from tollcheck.sources.tables.grids import Grid, Layout, Record
from tollcheck.sources.tables.headers import Column

_TOTAL = re.compile(
    r"(?:(?:grand|sub|page|batch|lot|job|run|period|month|day|daily|week|running)[- ]?)?totals?(?![\w-])|sum\b(?!-)"
    r"|(?:\w+ )?(?:(?:carried|brought) (?:f|over)|[bc]/f)|.* (?:sub-?)?totals?:?$|\*+$"
    r"|average\b|mean$|(?:year|month|period)[- ]to[- ]date|[ym]td\b"
    r"|(?:previous|prior|last) (?:month|period|year)|cumulative"
    r"|(?:zwischen|gesamt)?summe\b|gesamt\b|übertrag|(?:sub)?(?:totaal|totale|totaux|totalt)\b|sous-total|suma\b|razem\b",
    re.I,
)


class Row(dict[str, str]):
    """A row's cells by field. A field with no column is empty."""

    __slots__ = ("cells", "head", "line")

    line: Line
    cells: list[str]
    head: "Head[Any]"

    def __missing__(self, name: str) -> str:
        return ""


class Head(Struct, Generic[Layout]):
    """What a row knows of its table: not the other rows, so that all are freed at once. `units` are the columns'."""

    grid: Grid[Layout]
    columns: dict[str, int]
    passed: list[tuple[Line, str]]
    units: dict[str, str] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        return self.grid.columns[self.columns[name]]


class Table(Struct, Generic[Layout]):
    """`passed` are the lines under its header that are no rows, each with what it is.

    `figures` are the fields that hold numbers, and `rivals` the fields that several columns could be.
    """

    grid: Grid[Layout]
    columns: dict[str, int]
    figures: tuple[str, ...]
    rows: list[Row] = field(default_factory=list)
    passed: list[tuple[Line, str]] = field(default_factory=list)
    rivals: dict[str, list[int]] = field(default_factory=dict)

    def heading(self, name: str) -> str:
        return self.grid.columns[self.columns[name]].heading

    def as_rows(self, records: Iterable[Record]) -> list[Row]:
        rows, head, columns = [], Head(self.grid, self.columns, self.passed), list(self.columns.items())
        for record in records:
            cells, row = record.cells, Row()
            count = len(cells)
            for name, at in columns:
                cell = cells[at] if at < count else ""
                row[name] = cell if type(cell) is str or name in self.figures else str(cell)
            row.line, row.cells, row.head = record.line, cells, head
            rows.append(row)
        return rows

    def seen(self, decimal: str) -> TableSeen:
        columns = {name: self.heading(name) for name in sorted(self.columns, key=self.columns.__getitem__)}
        return TableSeen(self.grid.layout.name, self.grid.header[-1], columns, decimal, len(self.rows), (*self.passed,))


def is_total(cells: Iterable[str]) -> bool:
    return any(map(_TOTAL.match, cells))

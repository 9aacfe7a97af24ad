"""A grid whose columns have been chosen."""

import re
from collections.abc import Iterable
from typing import Any, Generic

from msgspec import Struct, field

from tollcheck.core.places import Line
from tollcheck.core.results import TableSeen
from tollcheck.sources.tables.grids import Grid, Layout, Record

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

    __slots__ = ("cells", "line", "table")

    line: Line
    cells: list[str]
    table: "Table[Any]"

    def __missing__(self, name: str) -> str:
        return ""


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

    def row(self, record: Record) -> Row:
        cells, row = record.cells, Row()
        for name, at in self.columns.items():
            cell = cells[at] if at < len(cells) else ""
            row[name] = cell if type(cell) is str or name in self.figures else str(cell)
        row.line, row.cells, row.table = record.line, record.cells, self
        return row

    def seen(self, decimal: str) -> TableSeen:
        columns = {name: self.heading(name) for name in sorted(self.columns, key=self.columns.__getitem__)}
        return TableSeen(self.grid.layout.name, self.grid.header[-1], columns, decimal, len(self.rows), (*self.passed,))


def is_total(cells: Iterable[str]) -> bool:
    return any(map(_TOTAL.match, cells))

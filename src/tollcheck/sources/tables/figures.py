"""Figures in the cells of one file, read in that file's number style."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import UNITS, ZERO, fits, plain, unit_of, values_of
from tollcheck.core.records import Measure
from tollcheck.sources.formats.cells import Flawed, Stored
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.table import Row

_FIGURE = re.compile(r"([-−–(+]?) ?(\d(?:[\d.,'’\s]*\d)?) ?([-)]?)\s*(%|[^\W\d_]*)\.?[*†]*")
_NOTHING = ("-", "–", "—", "--", "nil")
_SAY_WHICH = "Name the file's decimal mark in the contract:"


def is_figure(cell: str) -> bool:
    figure = _FIGURE.fullmatch(cell)
    return bool(figure and values_of(figure[2])) or isinstance(cell, Stored) or cell.casefold() in _NOTHING


class Figures:
    """Reads figures. One that reads only one way sets the style of all the others.

    `mark` is the decimal mark. `mixed` is the error of a file that shows both.
    """

    def __init__(self, cells: Iterable[tuple[Row, str]], semicolons: bool, measure: Measure, pinned: str = "") -> None:
        self._measure = measure
        shown: dict[str, tuple[Row, str]] = {}
        for row, cell in cells:
            figure = None if isinstance(cell, Stored) else _FIGURE.fullmatch(cell)
            if figure and len(values := values_of(figure[2])) == 1:
                shown.setdefault(next(iter(values)), (row, figure[2]))
        self.mixed: InputError | None = None
        if len(shown) > 1 and not pinned:
            (first, one), (second, other) = shown.values()
            cause = f"number styles are mixed: {other} here, and {one} on {first.line.position}"
            self.mixed = InputError(second.line, cause, f"Write them alike. Or: {_SAY_WHICH}", {"decimal": "."})
        self.mark = pinned or next(iter(shown), "," if semicolons else ".")
        self.is_shown = bool(pinned or shown)
        self._points_are_ambiguous = semicolons and not pinned and not shown and measure.decimals > 0

    def number(self, row: Row, name: str) -> tuple[Decimal, str]:
        """A cell's figure, and the unit or sign written after it."""
        text = row[name]
        if isinstance(text, Stored):
            digits, _, unit = text.replace("%", " %").partition(" ")
            return Decimal(digits), unit
        if isinstance(text, Flawed):
            raise InputError(row.line, f"{name} is {text}", "Open the file in a spreadsheet, mend it and save it.")
        if text.casefold() in _NOTHING:
            return ZERO, ""
        if not text:
            raise InputError(row.line, f"the row has no figure for {name}", "Complete the row, or get the file again.")
        figure = _FIGURE.fullmatch(text)
        values = values_of(figure[2]) if figure else {}
        if self.mixed and len(set(values.values())) > 1:
            raise self.mixed
        mark = next(iter(values), "") if self.mixed else self.mark
        if not figure or mark not in values or (figure[1] == "(") != (figure[3] == ")"):
            raise InputError(row.line, f'{name} is "{text[:40]}", which is not a figure', "Correct the figure.")
        if self._points_are_ambiguous and "." in figure[2]:
            raise InputError(row.line, f"{name} is {text}, which can be read two ways", _SAY_WHICH, {"decimal": ","})
        negative = figure[1] not in ("", "+") or figure[3]
        return -values[mark] if negative else values[mark], figure[4]

    def with_unit(self, row: Row, name: str) -> tuple[Decimal, str]:
        """A cell's figure, and its unit: the cell's own, the row's, the heading's, or else the contract's."""
        value, written = self.number(row, name)
        if written and unit_of(written) not in self._units:
            cause = f'{name} is "{row[name][:40]}", which is not a figure in a known unit'
            raise InputError(row.line, cause, "Correct the figure, or give the unit's factor under [conversions].")
        column = row.table.grid.columns[row.table.columns[name]]
        headed = self.unit_in(column.heading) or self.unit_in(column.over) or self.unit_in(row.table.grid.unit)
        return value, unit_of(written or row["unit"]) or headed or self._measure.unit

    @property
    def _units(self) -> set[str]:
        return {*UNITS.values(), *self._measure.conversions, self._measure.unit}

    def unit_in(self, heading: str) -> str:
        heading = re.sub(r"(?i)metric ton(?:ne)?s?|\bm\.t\b", "tonnes", heading)
        named = {unit_of(word) for word in words_of(heading)} & self._units
        return self._measure.unit if self._measure.unit in named else min(named, default="")

    def quantity(self, row: Row, name: str) -> Decimal:
        """A cell's figure in the contract unit."""
        (value, unit), measure = self.with_unit(row, name), self._measure
        if unit != measure.unit and value:
            if unit not in measure.conversions:
                cause = f"{name} is in {unit}, and the contract is in {measure.unit}"
                raise InputError(row.line, cause, f"Give the agreed factor in the contract: [conversions] {unit} = ...")
            value *= measure.conversions[unit]
        if not fits(value, measure.decimals):
            cause = f"{name} is {plain(value)} {measure.unit}, and the contract allows {measure.decimals} decimals"
            if isinstance(row[name], Stored):
                raise InputError(row.line, cause, "Set decimals in the contract.")
            remedy = f"If it is a fraction, set decimals in the contract. If not: {_SAY_WHICH}"
            raise InputError(row.line, cause, remedy, {"decimal": "," if self.mark == "." else "."})
        return value

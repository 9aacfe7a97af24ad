"""Figures in the cells of one file, read in that file's number style."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import UNITS, ZERO, fits, plain, unit_of, values_of
from tollcheck.core.records import Measure
from tollcheck.sources.headers import words_of
from tollcheck.sources.tables import Row, Table

_FIGURE = re.compile(r"([-−(+]?) ?(\d(?:[\d.,'’\s]*\d)?)([-)]?)\s*(%|[^\W\d_]*)\.?")
_PIN_DECIMAL = 'Name the decimal mark in the contract: [files."NAME"] decimal = "," (or ".").'


class Figures:
    """Reads figures. One that reads only one way sets the style of all the others."""

    def __init__(self, cells: Iterable[tuple[Row, str]], semicolons: bool, measure: Measure, pinned: str = "") -> None:
        self._measure = measure
        shown: dict[str, tuple[Row, str]] = {}
        for row, name in cells:
            figure = _FIGURE.fullmatch(row.cells[name])
            if figure and len(values := values_of(figure[2])) == 1:
                shown.setdefault(next(iter(values)), (row, figure[2]))
        if len(shown) > 1 and not pinned:
            (first, one), (second, other) = shown.values()
            cause = f"number styles are mixed: {other} here, and {one} on line {first.line.number}"
            raise InputError(second.line, cause, f"Write them alike. {_PIN_DECIMAL}")
        self._mark = pinned or next(iter(shown), "," if semicolons else ".")
        self._points_are_ambiguous = semicolons and not pinned and not shown and measure.decimals > 0

    def number(self, row: Row, name: str) -> tuple[Decimal, str]:
        """A cell's figure, and the unit or sign written after it."""
        text = row.cells[name]
        if text in ("-", "–", "—") or text.casefold() == "nil":
            return ZERO, ""
        if not text:
            raise InputError(row.line, f"the row has no figure for {name}", "Complete the row, or get the file again.")
        figure = _FIGURE.fullmatch(text)
        values = values_of(figure[2]) if figure else {}
        if not figure or self._mark not in values or (figure[1] == "(") != (figure[3] == ")"):
            raise InputError(row.line, f'{name} is "{text[:40]}", which is not a figure', "Correct the figure.")
        if self._points_are_ambiguous and "." in figure[2]:
            raise InputError(row.line, f"{name} is {text}, which can be read two ways", _PIN_DECIMAL)
        negative = figure[1] not in ("", "+") or figure[3]
        return -values[self._mark] if negative else values[self._mark], figure[4]

    def quantity(self, table: Table, row: Row, name: str) -> Decimal:
        """A cell's figure in the contract unit."""
        value, written = self.number(row, name)
        measure = self._measure
        known = {*UNITS.values(), *measure.conversions, measure.unit}
        if written and unit_of(written) not in known:
            cause = f'{name} is "{row.cells[name][:40]}", which is not a figure in a known unit'
            raise InputError(row.line, cause, "Correct the figure, or give the unit's factor under [conversions].")
        headed = sorted({unit_of(word) for word in words_of(table.heading(name))} & known)
        unit = unit_of(written or row.cells.get("unit", "") or next(iter(headed), measure.unit))
        if unit != measure.unit:
            if unit not in measure.conversions:
                cause = f"{name} is in {unit}, and the contract is in {measure.unit}"
                raise InputError(row.line, cause, f"Give the agreed factor in the contract: [conversions] {unit} = ...")
            value *= measure.conversions[unit]
        if not fits(value, measure.decimals):
            cause = f"{name} is {plain(value)} {measure.unit}, and the contract allows {measure.decimals} decimals"
            raise InputError(row.line, cause, f"Set decimals in the contract, if it is a fraction. {_PIN_DECIMAL}")
        return value

"""Figures in the cells of one file, read in that file's number style."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from msgspec import Struct

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_DIGITS
from tollcheck.core.quantities import UNITS, ZERO, fits, plain, unit_of, values_of
from tollcheck.core.records import Measure
from tollcheck.sources.formats.cells import Flawed, Stored
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.table import Head, Row

_FIGURE = re.compile(r"([-−–(+]?) ?(\d(?:[\d.,'’\s]*\d)?) ?([-)]?)\s*(%|[^\W\d_]*)\.?[*†]*")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,20})?E[-+]\d\d", re.I | re.ASCII)
_WITH_DECIMAL_COMMA = re.compile(r"-?\d[\d.]*,(?:\d\d?|\d{4,}) ?%?")
_NOTHING = ("-", "–", "—", "--", "nil")
_SAY_WHICH = "Name the file's decimal mark in the contract:"


class _Written(Struct, frozen=True, gc=False):
    """A figure's `values` under each decimal mark, and the unit or sign `after` it."""

    digits: str
    values: Mapping[str, Decimal]
    is_negative: bool
    is_well_bracketed: bool
    after: str


@lru_cache(maxsize=16_384)
def _written(cell: str) -> _Written | None:
    figure = _FIGURE.fullmatch(cell)
    if not figure or not (values := values_of(figure[2])):
        return None
    before, digits, behind, after = figure.groups()
    return _Written(digits, values, before not in ("", "+") or bool(behind), (before == "(") == (behind == ")"), after)


def is_figure(cell: str) -> bool:
    return bool(
        isinstance(cell, Stored) or _written(cell) or _with_exponent(cell) is not None or cell.casefold() in _NOTHING
    )


def _with_exponent(cell: str) -> Decimal | None:
    """`1.0383E+04` is a figure. `1.04E+04` has lost its last digits, and is none."""
    value = Decimal(cell.replace(",", ".")) if _EXPONENT.fullmatch(cell) else None
    return value if value is not None and int(value.as_tuple().exponent) <= 0 else None


class Figures:
    """Reads figures. One that reads only one way sets the style of all the others.

    `mark` is the decimal mark. `mixed` is the error of a file that shows both.
    """

    def __init__(self, cells: Iterable[tuple[Row, str]], semicolons: bool, measure: Measure, pinned: str = "") -> None:
        self._measure = measure
        self._units = _known_units(measure.unit, tuple(measure.conversions))
        shown: dict[str, tuple[Row, str]] = {}
        rows: dict[int, Row] = {}
        for row, cell in cells:
            rows[id(row)] = row
            figure = _written(cell) if cell and not cell.isdigit() and not isinstance(cell, Stored) else None
            if figure and len(figure.values) == 1:
                shown.setdefault(next(iter(figure.values)), (row, figure.digits))
        # Another column, such as a per cent, may show a decimal comma. A point there may be a date's or a code's.
        for row in () if shown else rows.values():
            if "," in "".join(row.cells) and (found := next(filter(_WITH_DECIMAL_COMMA.fullmatch, row.cells), None)):
                shown[","] = (row, found)
                break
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
        if not (figure := _written(text)):
            return _without_plain_digits(row, name), ""
        values = figure.values
        if self.mixed and len(set(values.values())) > 1:
            raise self.mixed
        mark = next(iter(values)) if self.mixed else self.mark
        if mark not in values or not figure.is_well_bracketed:
            raise _not_a_figure(row, name)
        if self._points_are_ambiguous and "." in figure.digits:
            raise InputError(row.line, f"{name} is {text}, which can be read two ways", _SAY_WHICH, {"decimal": ","})
        return -values[mark] if figure.is_negative else values[mark], figure.after

    def with_unit(self, row: Row, name: str) -> tuple[Decimal, str]:
        """A cell's figure, and its unit: the cell's own, the row's, the heading's, or else the contract's."""
        value, written = self.number(row, name)
        if written and unit_of(written) not in self._units:
            cause = f'{name} is "{row[name][:40]}", which is not a figure in a known unit'
            raise InputError(row.line, cause, "Correct the figure, or give the unit's factor under [conversions].")
        own = written or row.get("unit")
        return value, (own and unit_of(own)) or row.head.units.get(name) or self._unit_over(row.head, name)

    def _unit_over(self, head: Head[Any], name: str) -> str:
        """A column's unit, which is kept for its other cells."""
        column = head.column(name)
        headed = self.unit_in(column.heading) or self.unit_in(column.over) or self.unit_in(head.grid.unit)
        return head.units.setdefault(name, headed or self._measure.unit)

    def unit_in(self, heading: str) -> str:
        return _unit_in(heading, self._units, self._measure.unit) if heading else ""

    def quantity(self, row: Row, name: str) -> Decimal:
        """A cell's figure in the contract unit."""
        text, measure = row[name], self._measure
        is_bare = type(text) is str and text.isdigit() and text.isascii() and len(text) <= MAX_DIGITS
        if (
            is_bare
            and "unit" not in row
            and (row.head.units.get(name) or self._unit_over(row.head, name)) == measure.unit
        ):
            return Decimal(text)
        value, unit = self.with_unit(row, name)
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


def _without_plain_digits(row: Row, name: str) -> Decimal:
    if (value := _with_exponent(text := row[name])) is not None:
        return value
    if text.casefold() in _NOTHING:
        return ZERO
    if not text:
        raise InputError(row.line, f"the row has no figure for {name}", "Complete the row, or get the file again.")
    raise _not_a_figure(row, name)


def _not_a_figure(row: Row, name: str) -> InputError:
    is_too_long = (figure := _FIGURE.fullmatch(row[name])) and len(figure[2]) > MAX_DIGITS
    fault = MAX_DIGITS.cause if is_too_long else "not a figure"
    return InputError(row.line, f'{name} is "{row[name][:40]}", which is {fault}', "Correct the figure.")


@lru_cache(maxsize=64)
def _known_units(unit: str, converted: tuple[str, ...]) -> frozenset[str]:
    return frozenset({*UNITS.values(), *converted, unit})


@lru_cache(maxsize=1024)
def _unit_in(heading: str, known: frozenset[str], preferred: str) -> str:
    heading = re.sub(r"(?i)metric ton(?:ne)?s?|\bm\.t\b", "tonnes", heading)
    named = {unit_of(word) for word in words_of(heading)} & known
    return preferred if preferred in named else min(named, default="")

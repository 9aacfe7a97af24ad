"""One export: its rows by reference, and what every method of reading them needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Protocol

from msgspec import Struct, field
from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, unit_of
from tollcheck.core.readings import Held, Reason
from tollcheck.core.records import Kind, Lists, Measure, Pin, System
from tollcheck.core.results import TableSeen
from tollcheck.exports.rows import OWN_NUMBERS, QUANTITIES, join_rows, take_rows
from tollcheck.reading import Reader
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.table import Row, Table

PRODUCT = frozenset({Kind.OUTPUT, Kind.BYPRODUCT})


class Posting(Struct, frozen=True):
    """What one row adds to its note, in the contract unit. A void row is a posting of nothing."""

    row: Row
    quantity: Decimal
    kinds: frozenset[Kind]
    is_void: bool = False
    gross: Decimal | None = None


class Doubt(Exception):
    def __init__(self, reason: Reason, rows: Iterable[Row], detail: str = "", figures: Iterable[Decimal] = ()) -> None:
        super().__init__(reason)
        self.held = Held(reason, tuple(row.line for row in rows), tuple(dict.fromkeys(figures)), detail)


class Method(Protocol):
    def is_ours(self, rows: Sequence[Row]) -> bool:
        """Whether the rows of a reference that is not booked are a movement with this processor."""

    def postings(self, rows: Sequence[Row]) -> list[Posting]:
        """None, if the rows are no note. Raises Doubt."""


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    return " ".join(re.findall(r"(?:[^\W_]|\*)+", text.casefold()))


def meaning(text: str, lists: Lists) -> str:
    """The first name that has a spelling which fits the text, or nothing."""
    text = folded(text)
    return next((name for name, listed in lists.items() if any(fnmatchcase(text, folded(e)) for e in listed)), "")


class Export(Struct, dict=True):
    """`passed` has each line that adds to no note, with why."""

    table: Table[System]
    booked: Mapping[str, frozenset[Kind]]
    measure: Measure
    pin: Pin
    reader: Reader
    references: dict[str, list[Row]] = field(default_factory=dict)
    passed: dict[Line, str] = field(default_factory=dict)
    _kinds: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        take_rows(self.table, self.booked, self.passed)
        join_rows(self.table, self._first_figure, self.passed)
        for row in self.table.rows:
            if not (ref := self._booked_as(row)):
                self.passed[row.line] = "other traffic: it has no reference"
            elif meaning(row["status"], self.system.statuses) == "waiting":
                self.passed[row.line] = f"not a note: it is {row['status']}"
            else:
                self.references.setdefault(ref, []).append(row)

    def _booked_as(self, row: Row) -> str:
        """The row's reference, unless the statement books it by an alias, or by its ticket or document."""
        ref = identity(row["reference"])
        others = (self.reader.booked_as.get(ref, ""), *(identity(row[name]) for name in OWN_NUMBERS))
        return ref if ref in self.booked else next((each for each in others if each in self.booked), ref)

    def _first_figure(self, row: Row) -> Decimal:
        with suppress(InputError):
            return next((self.figures.number(row, name)[0] for name in QUANTITIES if row[name]), ZERO)
        return ZERO

    @property
    def system(self) -> System:
        return self.table.grid.layout

    @cached_property
    def figures(self) -> Figures:
        cells = ((row, row[name]) for row in self.table.rows for name in QUANTITIES)
        return Figures(cells, self.table.grid.separator == ";", self.measure, self.pin.decimal)

    @cached_property
    def _points_may_mark_thousands(self) -> bool:
        """In whole kilograms, `3.214` is likelier 3214 than a fraction, and then so is `48.000` beside it."""
        cells = [row[name] for row in self.table.rows for name in QUANTITIES]
        is_guessed = not self.figures.is_shown and self.figures.mark == "." and not self.measure.decimals
        return is_guessed and any(re.search(r"\.(?!000)\d{3}", cell) and type(cell) is str for cell in cells)

    def booked_rows(self, kind: Kind | None = None) -> list[list[Row]]:
        return [
            rows
            for ref, rows in self.references.items()
            if ref in self.booked and (kind is None or kind in self.booked[ref])
        ]

    @cached_property
    def _parties(self) -> set[str]:
        return {party for rows in self.booked_rows() for party in parties_of(rows) or {""}}

    def is_with_booked_party(self, rows: Sequence[Row]) -> bool:
        return bool((parties_of(rows) or {""}) & self._parties)

    def pass_over(self, rows: Iterable[Row], why: str) -> None:
        self.passed.update({row.line: why for row in rows})

    def kind_of(self, row: Row) -> str:
        if row["kind"] not in self._kinds:
            self._kinds[row["kind"]] = meaning(row["kind"], self.pin.kinds) or meaning(row["kind"], self.system.kinds)
        return self._kinds[row["kind"]]

    def is_void(self, row: Row) -> bool:
        status = meaning(row["status"], self.system.statuses)
        if row["status"] and not status:
            raise Doubt(Reason.UNEXPLAINED_REMARK, [row], f'the status is "{row["status"][:40]}"')
        return status == "void" or is_flagged(row)

    def written(self, row: Row, name: str) -> tuple[Decimal, str]:
        """A cell's figure and unit, as the row has them."""
        if name in self.table.rivals:
            raise Doubt(Reason.UNEXPLAINED_WEIGHT, [row], f"two columns could be the {name}; see tollcheck inspect")
        try:
            value, unit = self.figures.with_unit(row, name)
        except InputError as error:
            raise Doubt(Reason.UNCLEAR_FIGURE if row[name] else Reason.NO_QUANTITY, [row], error.cause) from error
        unit = unit_of(self.system.units.get(row["unit"].casefold(), unit))
        if unit == self.measure.unit and "." in row[name] and self._points_may_mark_thousands:
            raise Doubt(Reason.UNCLEAR_FIGURE, [row], f"{row[name]} can be read two ways; see tollcheck inspect")
        return value, unit

    def converted(self, row: Row, value: Decimal, unit: str) -> Decimal:
        if unit != self.measure.unit and unit not in self.measure.conversions and value:
            raise Doubt(Reason.OTHER_UNIT, [row], unit)
        return value if unit == self.measure.unit else value * self.measure.conversions.get(unit, ZERO)

    def quantity(self, row: Row, name: str = "quantity") -> Decimal:
        return self.converted(row, *self.written(row, name))

    def on_basis(self, posting: Posting, name: str) -> Decimal | None:
        """The row's dry, accepted or rejected quantity, if it has one."""
        row = posting.row
        if name == "rejected" and meaning(row["location"], self.system.places) == "rejected":
            return posting.quantity
        return self.quantity(row, name).copy_sign(posting.quantity) if row[name] else None

    def goods(self, rows: Sequence[Row]) -> list[Row]:
        """The rows that are not packaging or samples (C-4). A reference's only item is its goods."""
        aside = [row for row in rows if self.reader.names_packaging(row["item"])]
        if len(aside) == len(rows):
            return list(rows)
        self.pass_over(aside, "packaging or a sample")
        return [row for row in rows if not self.reader.names_packaging(row["item"])]

    def seen(self) -> TableSeen:
        passed = tuple(sorted(self.passed.items(), key=lambda each: each[0].number))
        rows = sum(row.line not in self.passed for row in self.table.rows)
        return replace(
            self.table.seen("," if self._points_may_mark_thousands else self.figures.mark),
            rows=rows,
            passed=passed,
            is_export=True,
        )


def parties_of(rows: Iterable[Row]) -> set[str]:
    return {identity(folded(row["party"])) for row in rows if row["party"]}


def is_flagged(row: Row) -> bool:
    """Whether a column such as "Cancelled" is ticked."""
    return row["void"].casefold() not in ("", "-", "0", "n", "no", "false")

"""The three records as they were filed: statement, contract and notes."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import StrEnum
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct, field

from tollcheck.core.dates import Period
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.quantities import ZERO

Lists = Mapping[str, tuple[str, ...]]


class Kind(StrEnum):
    """Which way a movement went."""

    ISSUE = "issue"
    RETURN = "return"
    OUTPUT = "output"
    BYPRODUCT = "byproduct"


INWARD = frozenset(Kind) - {Kind.ISSUE}


class Booking(Struct, frozen=True, gc=False):
    """One line of the movement detail."""

    batch_id: str
    ref: str
    kind: Kind
    quantity: Decimal
    line: Line
    material: str = ""


class BatchRow(Struct, frozen=True, gc=False):
    """One batch as the processor states it. If it has a row for each of several `materials`, this is their sum."""

    batch_id: str
    provided: Decimal
    consumed: Decimal
    returned: Decimal
    loss: Decimal
    output: Decimal
    line: Line
    opening: Decimal = ZERO
    closing: Decimal = ZERO
    material: str = ""
    materials: tuple["BatchRow", ...] = ()

    def balance(self, provided: Decimal | None, returned: Decimal | None) -> Decimal | None:
        if provided is None or returned is None:
            return None
        return self.opening + provided - self.consumed - returned - self.loss - self.closing


class PrintedTerm(Struct, frozen=True):
    """A term as the statement prints it. `key` is the contract's key for it."""

    key: str
    value: Decimal | str
    line: Line


class Statement(Struct, frozen=True):
    """The processor's figures. Its prose is not kept, so that nothing can read it."""

    statement_id: str
    file: str
    rows: tuple[BatchRow, ...]
    bookings: tuple[Booking, ...]
    printed_terms: tuple[PrintedTerm, ...] = ()
    period: Period | None = None
    material: str = ""
    principal: str = ""
    processor: str = ""
    shows_stock: bool = False


class Terms(Struct, frozen=True, gc=False):
    """What the contract agrees for one batch."""

    batch_id: str
    authorised: Decimal
    yield_min_bp: Decimal
    yield_max_bp: Decimal
    loss_allowance_bp: Decimal
    contract_status: str = ""


class Measure(Struct, frozen=True):
    """How the contract measures. `conversions` takes a unit to the contract's."""

    unit: str = "kg"
    decimals: int = 0
    conversions: Mapping[str, Decimal] = field(default_factory=dict)


class Options(Struct, frozen=True):
    """The contract's options, by their keys. With these defaults every result is the bare procedure's."""

    carry_stock: bool = False
    weigh_tolerance_kg: Decimal = ZERO
    weigh_tolerance_bp: Decimal = ZERO
    period_start: date | None = None
    period_end: date | None = None
    transit_days: int | None = None
    output_basis: str = "received"
    basis: str = "net"
    yield_materials: tuple[str, ...] = ()

    @property
    def has_cut_off(self) -> bool:
        return (self.period_start, self.period_end, self.transit_days) != (None, None, None)

    def period(self, stated: Period | None) -> Period | None:
        """The contract's own dates stand before the statement's. An end alone closes its month."""
        last = self.period_end or (stated and stated.last)
        first = self.period_start or (stated and stated.first) or (last and last.replace(day=1))
        return Period(first, last) if first and last else None

    @property
    def set_keys(self) -> tuple[str, ...]:
        keys = () if self is NO_OPTIONS else self.__struct_fields__
        return tuple(key for key in keys if getattr(self, key) != getattr(NO_OPTIONS, key))


NO_OPTIONS = Options()


class Alias(NamedTuple):
    """A booked reference whose note goes by another number."""

    booked: str
    note: str


class Pin(Struct, frozen=True):
    """What the contract fixes about the reading of one table file. `locations` are the processor's, in an export."""

    decimal: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    kinds: Lists = field(default_factory=dict)
    system: str = ""
    locations: tuple[str, ...] = ()


_NO_PIN = Pin()


def pin_for(pins: Mapping[str, Pin], file: str) -> Pin:
    """The pin whose key is the longest ending of the file's path. A * in a key stands for any text."""
    if not pins:
        return _NO_PIN
    path = PurePath(file.casefold())
    keys = [
        key for key in pins if key.strip("./") and path.match(key.casefold().replace("\\", "/").replace("[", "[[]"))
    ]
    return pins[max(keys, key=len)] if keys else Pin()


class System(Struct, frozen=True):
    """How one system's export is laid out. `needs` are the fields whose columns tell it from other tables."""

    name: str
    method: str
    needs: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    columns: Lists = field(default_factory=dict)
    kinds: Lists = field(default_factory=dict)
    statuses: Lists = field(default_factory=dict)
    places: Lists = field(default_factory=dict)


class Contract(Struct, frozen=True):
    """The principal's terms. `terms` is keyed by the identity of a batch id."""

    file: str
    terms: Mapping[str, Terms]
    measure: Measure = Measure()
    options: Options = NO_OPTIONS
    principal: str = ""
    processor: str = ""
    pins: Mapping[str, Pin] = field(default_factory=dict)
    words: Lists = field(default_factory=dict)
    systems: Mapping[str, System] = field(default_factory=dict)
    site_files: tuple[str, ...] = ()


class Paperwork(Struct, frozen=True):
    """Everything that one reconciliation reads, and every file that it could not or need not read."""

    statement: Statement
    contract: Contract
    documents: tuple[Document, ...]
    files: tuple[str, ...]
    skipped: tuple[str, ...] = ()
    unread: tuple[InputError, ...] = ()
    aliases: tuple[Alias, ...] = ()

"""The three records as they were filed: statement, contract and notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from pathlib import PurePath

from tollcheck.core.dates import Period
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line

Lists = Mapping[str, tuple[str, ...]]


class Kind(StrEnum):
    """Which way a movement went."""

    ISSUE = "issue"
    RETURN = "return"
    OUTPUT = "output"


@dataclass(frozen=True, slots=True)
class Booking:
    """One line of the movement detail."""

    batch_id: str
    ref: str
    kind: Kind
    quantity: Decimal
    line: Line


@dataclass(frozen=True, slots=True)
class BatchRow:
    """One batch as the processor states it."""

    batch_id: str
    provided: Decimal
    consumed: Decimal
    returned: Decimal
    loss: Decimal
    output: Decimal
    line: Line


@dataclass(frozen=True, slots=True)
class PrintedTerm:
    """A term as the statement prints it. `key` is the contract's key for it."""

    key: str
    value: Decimal | str
    line: Line


@dataclass(frozen=True, slots=True)
class Statement:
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


@dataclass(frozen=True, slots=True)
class Terms:
    """What the contract agrees for one batch."""

    batch_id: str
    authorised: Decimal
    yield_min_bp: Decimal
    yield_max_bp: Decimal
    loss_allowance_bp: Decimal
    contract_status: str = ""


@dataclass(frozen=True, slots=True)
class Measure:
    """How the contract measures. `conversions` takes a unit to the contract's."""

    unit: str = "kg"
    decimals: int = 0
    conversions: Mapping[str, Decimal] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Pin:
    """What the contract fixes about the reading of one table file. `locations` are the processor's, in an export."""

    decimal: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    kinds: Lists = field(default_factory=dict)
    system: str = ""
    locations: tuple[str, ...] = ()


def pin_for(pins: Mapping[str, Pin], file: str) -> Pin:
    """The pin whose key is the longest ending of the file's path. A * in a key stands for any text."""
    path = PurePath(file.casefold())
    keys = [
        key for key in pins if key.strip("./") and path.match(key.casefold().replace("\\", "/").replace("[", "[[]"))
    ]
    return pins[max(keys, key=len)] if keys else Pin()


@dataclass(frozen=True, slots=True)
class System:
    """How one system's export is laid out. `needs` are the fields whose columns tell it from other tables."""

    name: str
    method: str
    needs: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    columns: Lists = field(default_factory=dict)
    kinds: Lists = field(default_factory=dict)
    statuses: Lists = field(default_factory=dict)
    places: Lists = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Contract:
    """The principal's terms. `terms` is keyed by the identity of a batch id."""

    file: str
    terms: Mapping[str, Terms]
    measure: Measure = Measure()
    principal: str = ""
    processor: str = ""
    pins: Mapping[str, Pin] = field(default_factory=dict)
    words: Lists = field(default_factory=dict)
    systems: Mapping[str, System] = field(default_factory=dict)
    site_files: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Paperwork:
    """Everything that one reconciliation reads, and every file that it could not or need not read."""

    statement: Statement
    contract: Contract
    documents: tuple[Document, ...]
    files: tuple[str, ...]
    skipped: tuple[str, ...] = ()
    unread: tuple[InputError, ...] = ()

"""The result of a reconciliation. Reports show it, and do no arithmetic of their own."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct, field

from tollcheck.core.dates import Period
from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.proposals import Proposal
from tollcheck.core.quantities import ZERO
from tollcheck.core.readings import Held, Note
from tollcheck.core.records import BatchRow, Booking, Kind, Terms


class Verdict(StrEnum):
    LOSS_OVER_ALLOWANCE = "LOSS-OVER-ALLOWANCE"
    UNSUPPORTED = "UNSUPPORTED"
    UNRECONCILED = "UNRECONCILED"
    YIELD_BELOW_BAND = "YIELD-BELOW-BAND"
    YIELD_ABOVE_BAND = "YIELD-ABOVE-BAND"
    WITHIN_TERMS = "WITHIN-TERMS"


class Status(StrEnum):
    """How a booked reference compares with its note."""

    AGREES = "agrees"
    CITED = "cited"
    HELD = "held"
    NO_NOTE = "no-note"


class Topic(StrEnum):
    """What an observation is about."""

    NOTE_NOT_BOOKED = "note-not-booked"
    OTHER_BATCH = "other-batch"
    OTHER_MATERIAL = "other-material"
    OUTSIDE_PERIOD = "outside-period"
    ROW_NOT_TOTAL = "row-not-total"
    PRINTED_TERMS = "printed-terms"
    ABOVE_AUTHORISED = "above-authorised"
    NOT_IN_FORCE = "not-in-force"
    NO_TERMS = "no-terms"
    BATCH_NOT_STATED = "batch-not-stated"
    TICKET_TWICE = "ticket-twice"
    BOOKED_EARLIER = "booked-earlier"
    FILE_NOT_READ = "file-not-read"
    NOTE_NOT_TIED = "note-not-tied"
    NEAR_MATCH = "near-match"
    REJECTS = "rejects"
    IN_TRANSIT = "in-transit"
    OVERDUE = "overdue"
    STOCK_BREAK = "stock-break"
    EARLIER_PERIOD_MISSING = "earlier-period-missing"
    NO_YIELD = "no-yield"
    OPTION_OFF = "option-off"


class Transit(StrEnum):
    """An issue that left near the period's end, and is not booked: not yet, or not a period later either."""

    IN_TRANSIT = "in-transit"
    OVERDUE = "overdue"


class Decided(Struct, frozen=True):
    """A figure that someone other than the rules read. `line` is the line of the note that it rests on."""

    quantity: Decimal
    line: Line
    by: str
    why: str


class Candidate(Struct, frozen=True):
    """A paper that may be a missing note. It is never counted. `ref` is its own number, if it has one."""

    ref: str
    line: Line
    lines: tuple[Line, ...]
    reasons: tuple[str, ...]
    in_archive: bool = False


class Movement(Struct, frozen=True, gc=False):
    """One reference of one batch, as booked and as noted.

    `tolerance` is how far two scales may differ on it. If it was `decided`, `first` is how the rules read it.
    """

    ref: str
    kind: Kind
    booked: Decimal
    bookings: tuple[Booking, ...]
    status: Status
    noted: Decimal | None = None
    difference: Decimal | None = None
    line: Line | None = None
    held: Held | None = None
    note: Note | None = None
    tolerance: Decimal = ZERO
    materials: Mapping[str, Decimal] = field(default_factory=dict)
    decided: Decided | None = None
    first: "Movement | None" = None
    proposal: Proposal | None = None
    candidates: tuple[Candidate, ...] = ()

    @property
    def booked_lines(self) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(booking.line for booking in self.bookings))

    @property
    def is_within_tolerance(self) -> bool:
        return self.difference is not None and 0 < self.difference.copy_abs() <= self.tolerance

    def tolerated_share(self, difference: Decimal | None) -> Decimal:
        """What a difference on this movement adds to the balance, if it is within tolerance."""
        sign = {Kind.ISSUE: 1, Kind.RETURN: -1}.get(self.kind, 0)
        return sign * difference if difference and self.is_within_tolerance else ZERO


class MaterialBalance(Struct, frozen=True):
    material: str
    provided: Decimal | None
    returned: Decimal | None
    balance: Decimal | None
    tolerated: Decimal


class Tested(Struct, frozen=True, gc=False):
    """What loss and yield are tested on: the figures of so many periods. `consumed` is the yield's base."""

    loss: Decimal
    consumed: Decimal | None
    output: Decimal | None
    periods: int = 1


class Batch(Struct, frozen=True):
    """One batch, recomputed. A figure that depends on a held note, or on missing terms, is None.

    `tolerated` is the part of the balance that differences within tolerance make.
    """

    batch_id: str
    stated: BatchRow
    terms: Terms | None
    movements: tuple[Movement, ...]
    provided: Decimal | None
    returned: Decimal | None
    output: Decimal | None
    byproduct: Decimal | None
    balance: Decimal | None
    tolerated: Decimal
    materials: tuple[MaterialBalance, ...]
    allowance: Decimal | None
    tested: Tested
    verdict: Verdict | None = None
    shortfall: Decimal | None = None
    excess: Decimal | None = None

    @property
    def yield_bp(self) -> int | None:
        output, consumed = self.tested.output, self.tested.consumed
        if output is None or not consumed:
            return None
        (made, made_over), (used, used_over) = output.as_integer_ratio(), consumed.as_integer_ratio()
        return made * used_over * 10000 // (made_over * used)

    def has(self, kind: Kind) -> bool:
        return any(movement.kind is kind for movement in self.movements)


class NotBooked(Struct, frozen=True):
    """A note that its own period does not book. `booked_in` is the adjacent statement that does."""

    note: Note
    transit: Transit | None = None
    booked_in: str = ""


class Observation(Struct, frozen=True):
    """Something for the reviewer that changes no verdict."""

    topic: Topic
    text: str
    lines: tuple[Line, ...] = ()


class TableSeen(Struct, frozen=True):
    """What was understood of one table. `columns` has each field's heading, and `passed` the lines that are no rows."""

    name: str
    header: Line
    columns: Mapping[str, str]
    decimal: str
    rows: int
    passed: tuple[tuple[Line, str], ...]
    is_export: bool = False


class StatementResult(Struct, frozen=True):
    """`options` are the keys of the contract's options that are set.

    One processor's statements share their `account`, and have their `position` in it in order of time.
    """

    statement_id: str
    file: str
    processor: str
    account: str
    position: int
    period: Period | None
    unit: str
    options: tuple[str, ...]
    batches: tuple[Batch, ...]
    not_booked: tuple[NotBooked, ...]
    observations: tuple[Observation, ...]
    files_read: tuple[str, ...]
    files_skipped: tuple[str, ...]
    files_unread: tuple[InputError, ...]
    exports: tuple[TableSeen, ...]

    def movements(self, status: Status) -> list[tuple[Batch, Movement]]:
        """The movements of one status, each with its batch, in the statement's order."""
        return [(batch, each) for batch in self.batches for each in batch.movements if each.status is status]

    @property
    def notes_not_booked(self) -> tuple[Note, ...]:
        return tuple(each.note for each in self.not_booked)

    @property
    def within_tolerance(self) -> dict[Kind, Decimal]:
        """The signed total of the differences that are within tolerance, for each kind that has any."""
        found: dict[Kind, Decimal] = {}
        for _, each in self.movements(Status.CITED):
            if each.is_within_tolerance and each.difference:
                found[each.kind] = found.get(each.kind, ZERO) + each.difference
        return found

    def is_provisional(self, batch: Batch) -> bool:
        """Whether the note that a batch lacks may be in a file that was not read."""
        return batch.verdict is Verdict.UNSUPPORTED and bool(self.files_unread)

    @property
    def has_findings(self) -> bool:
        """Whether anything was found or held, a note is not booked, or paperwork went unread."""
        return (
            any(batch.verdict is not Verdict.WITHIN_TERMS for batch in self.batches)
            or any(each.status is not Status.AGREES for batch in self.batches for each in batch.movements)
            or bool(self.not_booked or self.files_unread)
        )


class Reconciliation(Struct, frozen=True):
    """The statements that were reconciled, and an error for each one that was refused."""

    statements: tuple[StatementResult, ...]
    refused: tuple[InputError, ...]

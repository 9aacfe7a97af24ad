"""The result of a reconciliation. Reports show it, and do no arithmetic of their own."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note
from tollcheck.core.records import BatchRow, Kind, Terms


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


@dataclass(frozen=True, slots=True)
class Movement:
    """One reference of one batch, as booked and as noted."""

    ref: str
    kind: Kind
    booked: Decimal
    booked_lines: tuple[Line, ...]
    status: Status
    noted: Decimal | None = None
    difference: Decimal | None = None
    line: Line | None = None
    held: Held | None = None
    note: Note | None = None


@dataclass(frozen=True, slots=True)
class Batch:
    """One batch, recomputed. A figure that depends on a held note, or on missing terms, is None."""

    batch_id: str
    stated: BatchRow
    terms: Terms | None
    movements: tuple[Movement, ...]
    provided: Decimal | None
    returned: Decimal | None
    output: Decimal | None
    balance: Decimal | None
    allowance: Decimal | None
    yield_bp: int | None
    verdict: Verdict | None = None
    shortfall: Decimal | None = None
    excess: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """Something for the reviewer that changes no verdict."""

    topic: Topic
    text: str
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True, slots=True)
class TableSeen:
    """What was understood of one table. `columns` has each field's heading, and `passed` the lines that are no rows."""

    name: str
    header: Line
    columns: Mapping[str, str]
    decimal: str
    rows: int
    passed: tuple[tuple[Line, str], ...]
    is_export: bool = False


@dataclass(frozen=True, slots=True)
class StatementResult:
    statement_id: str
    file: str
    unit: str
    batches: tuple[Batch, ...]
    notes_not_booked: tuple[Note, ...]
    observations: tuple[Observation, ...]
    files_read: tuple[str, ...]
    files_skipped: tuple[str, ...]
    files_unread: tuple[InputError, ...]
    exports: tuple[TableSeen, ...]

    def movements(self, status: Status) -> list[tuple[Batch, Movement]]:
        """The movements of one status, each with its batch, in the statement's order."""
        return [(batch, each) for batch in self.batches for each in batch.movements if each.status is status]

    @property
    def has_findings(self) -> bool:
        """Whether anything was found or held, a note is not booked, or paperwork went unread."""
        unaccounted = {Topic.NOTE_NOT_BOOKED, Topic.FILE_NOT_READ, Topic.NOTE_NOT_TIED}
        return (
            any(batch.verdict is not Verdict.WITHIN_TERMS for batch in self.batches)
            or bool(self.movements(Status.CITED))
            or any(observation.topic in unaccounted for observation in self.observations)
        )


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """The statements that were reconciled, and an error for each one that was refused."""

    statements: tuple[StatementResult, ...]
    refused: tuple[InputError, ...]

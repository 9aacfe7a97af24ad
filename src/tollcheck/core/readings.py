"""What the reader makes of one note: a settled quantity, or a hold."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from tollcheck.core.places import Line
from tollcheck.core.records import Kind


class Reason(StrEnum):
    """Why a note is held. `rules.procedure.HOLDS` has the wording."""

    NO_QUANTITY = "no-quantity"
    UNCLEAR_FIGURE = "unclear-figure"
    UNSURE_SCAN = "unsure-scan"
    UNEXPLAINED_WEIGHT = "unexplained-weight"
    UNEXPLAINED_REMARK = "unexplained-remark"
    WEIGHT_DOUBTED = "weight-doubted"
    STILL_OPEN = "still-open"
    FIGURES_DISAGREE = "figures-disagree"
    NO_TARE = "no-tare"
    OTHER_UNIT = "other-unit"
    FRACTION = "fraction"
    NO_DRY_WEIGHT = "no-dry-weight"
    CORRECTION_UNCLEAR = "correction-unclear"
    CORRECTION_ORDER = "correction-order"
    CONTINUATION_MISSING = "continuation-missing"
    CONTINUATION_SHARED = "continuation-shared"
    COPIES_DIFFER = "copies-differ"
    TWO_NOTES = "two-notes"
    KIND_CONTRADICTS = "kind-contradicts"
    NOT_DIVIDED = "not-divided"
    DAMAGED = "damaged"
    READER_FAULT = "reader-fault"


class Step(Struct, frozen=True):
    """What was done with one line, and under which rule."""

    line: Line
    used: bool
    why: str
    rule: str = ""


class Part(Struct, frozen=True, gc=False):
    """One row's share of a settled quantity. `batch_ids` are the batches that the row names, and `label` its goods."""

    quantity: Decimal
    line: Line
    batch_ids: frozenset[str] = frozenset()
    kinds: frozenset[Kind] = frozenset(Kind)
    label: str = ""


class Settled(Struct, frozen=True, gc=False):
    """The note gives this quantity. `line` carries the governing figure, or last changed it."""

    quantity: Decimal
    line: Line
    parts: tuple[Part, ...] = ()
    cancelled: bool = False


class Held(Struct, frozen=True):
    """The note does not settle its quantity. `candidates` are figures that a person might choose."""

    reason: Reason
    lines: tuple[Line, ...]
    candidates: tuple[Decimal, ...] = ()
    detail: str = ""


class Particulars(Struct, frozen=True, gc=False):
    """What a note says beside its quantity. `dates` are the readings of its first date; `gross` is an export's.

    A note that `is_reversal`, or `is_rework` of output, may name the movement that it `reverses`.
    """

    kinds: frozenset[Kind] = frozenset(Kind)
    kind_line: Line | None = None
    batches: tuple[tuple[str, Line], ...] = ()
    materials: tuple[tuple[str, Line], ...] = ()
    tickets: tuple[tuple[str, Line], ...] = ()
    dates: tuple[date, ...] = ()
    date_line: Line | None = None
    is_for_several_batches: bool = False
    gross: Decimal | None = None
    is_reversal: bool = False
    is_rework: bool = False
    reverses: str = ""


class Note(Struct, frozen=True, gc=False):
    """All the paperwork for one reference, as it was read.

    `reading` is the net weight that moved. The note may also tell its `dry` weight, and how much was `accepted`
    after its `rejects`.
    """

    ref: str
    lines: tuple[Line, ...]
    reading: Settled | Held
    particulars: Particulars = Particulars()
    steps: Sequence[Step] = ()
    dry: Settled | Held | None = None
    accepted: Settled | Held | None = None
    rejects: Settled | None = None

    @property
    def is_cancelled(self) -> bool:
        return isinstance(self.reading, Settled) and self.reading.cancelled

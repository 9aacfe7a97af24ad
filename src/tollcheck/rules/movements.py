"""From the bookings of one reference and its note to a movement."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.readings import Held, Note, Part, Reason, Settled
from tollcheck.core.records import BatchRow, Booking, Kind, Options, Statement
from tollcheck.core.results import Decided, Movement, Status
from tollcheck.rules.materials import by_material

Places = Mapping[str, Sequence[Kind]]
"""The kind of each movement that a reference is booked as."""


def movements_of(statement: Statement, options: Options, notes: Mapping[str, Note]) -> list[tuple[str, Movement]]:
    """Each movement with the identity of its batch. `notes` is keyed by the identity of a reference."""
    lines: dict[tuple[str, str, Kind], list[Booking]] = defaultdict(list)
    for booking in statement.bookings:
        lines[identity(booking.ref), identity(booking.batch_id), booking.kind].append(booking)
    places: dict[str, list[Kind]] = defaultdict(list)
    for ref, _, kind in lines:
        places[ref].append(kind)
    rows = {identity(row.batch_id): row for row in statement.rows}
    return [
        (batch_id, _movement(tuple(bookings), notes.get(ref), places[ref], places, rows[batch_id], options))
        for (ref, batch_id, _), bookings in lines.items()
    ]


def as_decided(movement: Movement, decided: Decided, row: BatchRow, options: Options) -> Movement:
    """The movement at a reviewer's figure. What the rules read stays in `first`."""
    compared = _compared(
        movement.bookings, movement.booked, movement.note, Settled(decided.quantity, decided.line), options
    )
    settled = replace(compared, first=movement, decided=decided)
    if not row.materials or movement.kind not in (Kind.ISSUE, Kind.RETURN):
        return settled
    return replace(settled, materials=by_material(Settled(decided.quantity, decided.line), settled, row))


def _movement(
    bookings: tuple[Booking, ...],
    note: Note | None,
    own: Sequence[Kind],
    places: Places,
    row: BatchRow,
    options: Options,
) -> Movement:
    """`own` are the places of this movement's reference."""
    first, booked = bookings[0], ZERO
    for booking in bookings:
        booked += booking.quantity
    if note is None:
        return Movement(first.ref, first.kind, booked, bookings, Status.NO_NOTE)
    reading = _on_basis(note, first.kind, options)
    if isinstance(reading, Settled) and not reading.cancelled:
        reading = _signed(note, reading, first.kind, booked, places)
        if isinstance(reading, Settled) and (len(own) > 1 or _may_be_shared(note, reading, first)):
            reading = _share(note, reading, first, own)
    if isinstance(reading, Settled):
        movement = _compared(bookings, booked, note, reading, options)
        if not row.materials or first.kind not in (Kind.ISSUE, Kind.RETURN):
            return movement
        if (materials := by_material(reading, movement, row)) or not reading.quantity:
            return replace(movement, materials=materials)
        reading = _held(Reason.NOT_DIVIDED, reading, "it does not say how much of which material")
    return Movement(first.ref, first.kind, booked, bookings, Status.HELD, held=reading, note=note)


def _compared(
    bookings: tuple[Booking, ...], booked: Decimal, note: Note | None, reading: Settled, options: Options
) -> Movement:
    first, noted = bookings[0], reading.quantity
    difference = noted - booked
    status = Status.CITED if difference else Status.AGREES
    tolerance = _tolerance(noted, options) if options.weigh_tolerance_kg or options.weigh_tolerance_bp else ZERO
    return Movement(
        first.ref, first.kind, booked, bookings, status, noted, difference, reading.line, None, note, tolerance
    )


def _tolerance(noted: Decimal, options: Options) -> Decimal:
    """Two scales can differ only over a load that was weighed."""
    by_share = (abs(noted) * options.weigh_tolerance_bp).scaleb(-4)
    return max(options.weigh_tolerance_kg, by_share) * bool(noted)


def _held(reason: Reason, reading: Settled, detail: str = "") -> Held:
    return Held(reason, (reading.line,), (reading.quantity,), detail)


def _on_basis(note: Note, kind: Kind, options: Options) -> Settled | Held:
    reading = note.reading
    is_accepted = options.output_basis == "accepted" and kind is Kind.OUTPUT
    if options.basis != "dry":
        return note.accepted if is_accepted and note.accepted else reading
    if isinstance(reading, Held) or reading.cancelled:
        return reading
    if is_accepted and note.rejects:
        return _held(Reason.NO_DRY_WEIGHT, reading, "for what was accepted")
    return note.dry or Held(Reason.NO_DRY_WEIGHT, (reading.line,))


def _signed(note: Note, reading: Settled, kind: Kind, booked: Decimal, places: Places) -> Settled | Held:
    """A reversal is negative in the kind of what it reverses. Any other note must be of the kind that is booked."""
    said = note.particulars
    reversed_kinds = places.get(identity(said.reverses), ()) if said.reverses else ()
    is_rework = said.is_rework and (kind is Kind.OUTPUT or Kind.OUTPUT in reversed_kinds)
    if is_rework or said.is_reversal:
        if kinds := ({Kind.OUTPUT} if is_rework else set(reversed_kinds)) - {kind}:
            return _held(Reason.KIND_CONTRADICTS, reading, f"booked as {kind}; it reverses {min(kinds)}")
        parts = tuple(replace(part, quantity=-abs(part.quantity)) for part in reading.parts)
        return replace(reading, quantity=-abs(reading.quantity), parts=parts)
    if kind not in said.kinds:
        noted = " or ".join(sorted(said.kinds - {Kind.BYPRODUCT} or said.kinds))
        lines = (said.kind_line or reading.line,)
        return Held(Reason.KIND_CONTRADICTS, lines, (reading.quantity,), f"booked as {kind}, noted as {noted}")
    if kind in reversed_kinds and kind is Kind.OUTPUT:
        return _held(Reason.KIND_CONTRADICTS, reading, f"it may send some of {said.reverses} back")
    if booked < ZERO < reading.quantity:
        return _held(Reason.KIND_CONTRADICTS, reading, "booked as a reversal, which the note does not say it is")
    return reading


def _may_be_shared(note: Note, reading: Settled, booking: Booking) -> bool:
    """Whether the note speaks of another batch or kind than the booking's."""
    for part in reading.parts:
        if booking.kind not in part.kinds or (part.batch_ids and identity(booking.batch_id) not in part.batch_ids):
            return True
    return note.particulars.is_for_several_batches


def _share(note: Note, reading: Settled, booking: Booking, places: Sequence[Kind]) -> Settled | Held:
    """What the note gives to one batch and kind: all of it, or the rows that are theirs."""
    batch_id, booked_kinds = identity(booking.batch_id), set(places)
    parts = [part for part in reading.parts if booking.kind in part.kinds]
    are_kinds_divided = bool(parts) and all(len(part.kinds & booked_kinds) == 1 for part in reading.parts)
    if (len(booked_kinds) > 1 or len(parts) < len(reading.parts)) and not are_kinds_divided:
        return _held(Reason.NOT_DIVIDED, reading)
    own = [part for part in parts if batch_id in part.batch_ids]
    is_shared = bool(own) and any(part.batch_ids and batch_id not in part.batch_ids for part in parts)
    if is_shared or note.particulars.is_for_several_batches or places.count(booking.kind) > 1:
        is_divided = own and all(len(part.batch_ids) == 1 for part in parts)
        return _of_parts(own) if is_divided else _held(Reason.NOT_DIVIDED, reading)
    return reading if len(parts) == len(reading.parts) else _of_parts(parts)


def _of_parts(parts: Sequence[Part]) -> Settled:
    return Settled(total(part.quantity for part in parts), parts[-1].line, tuple(parts))

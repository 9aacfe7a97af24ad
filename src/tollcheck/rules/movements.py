"""From the bookings of one reference and its note to a movement."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import total
from tollcheck.core.readings import Held, Note, Part, Reason, Settled
from tollcheck.core.records import BatchRow, Booking, Kind, Options, Statement
from tollcheck.core.results import Decided, Movement, Status
from tollcheck.rules.materials import by_material

Places = Mapping[str, Sequence[tuple[str, Kind]]]


def movements_of(statement: Statement, options: Options, notes: Mapping[str, Note]) -> Iterator[tuple[str, Movement]]:
    """Each movement with the identity of its batch. `notes` is keyed by the identity of a reference."""
    lines: dict[tuple[str, str, Kind], list[Booking]] = defaultdict(list)
    for booking in statement.bookings:
        lines[identity(booking.ref), identity(booking.batch_id), booking.kind].append(booking)
    places: dict[str, list[tuple[str, Kind]]] = defaultdict(list)
    for ref, batch_id, kind in lines:
        places[ref].append((batch_id, kind))
    rows = {identity(row.batch_id): row for row in statement.rows}
    for (ref, batch_id, _), bookings in lines.items():
        yield batch_id, _movement(bookings, notes.get(ref), places, rows[batch_id], options)


def as_decided(movement: Movement, decided: Decided, row: BatchRow, options: Options) -> Movement:
    """The movement at a reviewer's figure. What the rules read stays in `first`."""
    booked = replace(movement, held=None, first=movement, decided=decided, materials={})
    settled = _compared(booked, Settled(decided.quantity, decided.line), options)
    if not row.materials or movement.kind not in (Kind.ISSUE, Kind.RETURN):
        return settled
    return replace(settled, materials=by_material(Settled(decided.quantity, decided.line), settled, row))


def _movement(
    bookings: Sequence[Booking], note: Note | None, places: Places, row: BatchRow, options: Options
) -> Movement:
    first, booked = bookings[0], total(booking.quantity for booking in bookings)
    movement = Movement(first.ref, first.kind, booked, tuple(bookings), Status.NO_NOTE, note=note)
    if note is None:
        return movement
    reading = _on_basis(note, first.kind, options)
    if isinstance(reading, Settled) and not reading.cancelled:
        reading = _signed(note, reading, movement, places)
    if isinstance(reading, Settled) and not reading.cancelled:
        reading = _share(note, reading, first, places[identity(first.ref)])
    if isinstance(reading, Settled) and row.materials and first.kind in (Kind.ISSUE, Kind.RETURN):
        movement = replace(movement, materials=by_material(reading, movement, row))
        if reading.quantity and not movement.materials:
            reading = _held(Reason.NOT_DIVIDED, reading, "it does not say how much of which material")
    if isinstance(reading, Held):
        return replace(movement, status=Status.HELD, held=reading)
    return _compared(movement, reading, options)


def _compared(movement: Movement, reading: Settled, options: Options) -> Movement:
    difference = reading.quantity - movement.booked
    return replace(
        movement,
        status=Status.CITED if difference else Status.AGREES,
        noted=reading.quantity,
        difference=difference,
        line=reading.line,
        tolerance=_tolerance(reading, options),
    )


def _tolerance(reading: Settled, options: Options) -> Decimal:
    """Two scales can differ only over a load that was weighed."""
    by_share = (abs(reading.quantity) * options.weigh_tolerance_bp).scaleb(-4)
    return max(options.weigh_tolerance_kg, by_share) * bool(reading.quantity)


def _held(reason: Reason, reading: Settled, detail: str = "") -> Held:
    return Held(reason, (reading.line,), (reading.quantity,), detail)


def _on_basis(note: Note, kind: Kind, options: Options) -> Settled | Held:
    reading = note.reading
    is_accepted = kind is Kind.OUTPUT and options.output_basis == "accepted"
    if options.basis != "dry":
        return note.accepted if is_accepted and note.accepted else reading
    if isinstance(reading, Held) or reading.cancelled:
        return reading
    if is_accepted and note.rejects:
        return _held(Reason.NO_DRY_WEIGHT, reading, "for what was accepted")
    return note.dry or Held(Reason.NO_DRY_WEIGHT, (reading.line,))


def _signed(note: Note, reading: Settled, movement: Movement, places: Places) -> Settled | Held:
    """A reversal is negative in the kind of what it reverses. Any other note must be of the kind that is booked."""
    said, kind = note.particulars, movement.kind
    reversed_kinds = {each for _, each in places.get(identity(said.reverses), ())} if said.reverses else set()
    is_rework = said.is_rework and (kind is Kind.OUTPUT or Kind.OUTPUT in reversed_kinds)
    if is_rework or said.is_reversal:
        if kinds := ({Kind.OUTPUT} if is_rework else reversed_kinds) - {kind}:
            return _held(Reason.KIND_CONTRADICTS, reading, f"booked as {kind}; it reverses {min(kinds)}")
        parts = tuple(replace(part, quantity=-abs(part.quantity)) for part in reading.parts)
        return replace(reading, quantity=-abs(reading.quantity), parts=parts)
    if kind not in said.kinds:
        noted = " or ".join(sorted(said.kinds - {Kind.BYPRODUCT} or said.kinds))
        lines = (said.kind_line or reading.line,)
        return Held(Reason.KIND_CONTRADICTS, lines, (reading.quantity,), f"booked as {kind}, noted as {noted}")
    if kind is Kind.OUTPUT and Kind.OUTPUT in reversed_kinds:
        return _held(Reason.KIND_CONTRADICTS, reading, f"it may send some of {said.reverses} back")
    if movement.booked < 0 < reading.quantity:
        return _held(Reason.KIND_CONTRADICTS, reading, "booked as a reversal, which the note does not say it is")
    return reading


def _share(note: Note, reading: Settled, booking: Booking, places: Sequence[tuple[str, Kind]]) -> Settled | Held:
    """What the note gives to one batch and kind: all of it, or the rows that are theirs."""
    batch_id, booked_kinds = identity(booking.batch_id), {kind for _, kind in places}
    parts = [part for part in reading.parts if booking.kind in part.kinds]
    are_kinds_divided = bool(parts) and all(len(part.kinds & booked_kinds) == 1 for part in reading.parts)
    if (len(booked_kinds) > 1 or len(parts) < len(reading.parts)) and not are_kinds_divided:
        return _held(Reason.NOT_DIVIDED, reading)
    own = [part for part in parts if batch_id in part.batch_ids]
    is_shared = bool(own) and any(part.batch_ids and batch_id not in part.batch_ids for part in parts)
    if is_shared or note.particulars.is_for_several_batches or sum(kind is booking.kind for _, kind in places) > 1:
        is_divided = own and all(len(part.batch_ids) == 1 for part in parts)
        return _of_parts(own) if is_divided else _held(Reason.NOT_DIVIDED, reading)
    return reading if len(parts) == len(reading.parts) else _of_parts(parts)


def _of_parts(parts: Sequence[Part]) -> Settled:
    return Settled(total(part.quantity for part in parts), parts[-1].line, tuple(parts))

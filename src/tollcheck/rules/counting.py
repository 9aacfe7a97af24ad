"""From bookings and notes to each batch's sums, balance and verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import total
from tollcheck.core.readings import Held, Note, Reason, Settled
from tollcheck.core.records import BatchRow, Booking, Contract, Kind, Statement, Terms
from tollcheck.core.results import Batch, Movement, Status, Verdict
from tollcheck.rules.procedure import verdict_of


def count(statement: Statement, contract: Contract, notes: Mapping[str, Note]) -> tuple[Batch, ...]:
    """Every batch of the statement. `notes` is keyed by the identity of a reference."""
    lines: dict[tuple[str, str, Kind], list[Booking]] = defaultdict(list)
    for booking in statement.bookings:
        lines[identity(booking.ref), identity(booking.batch_id), booking.kind].append(booking)
    booked_to: dict[str, list[str]] = defaultdict(list)
    for ref, batch_id, _ in lines:
        booked_to[ref].append(batch_id)
    movements: dict[str, list[Movement]] = defaultdict(list)
    for (ref, batch_id, _), bookings in lines.items():
        movements[batch_id].append(_movement(bookings, notes.get(ref), booked_to[ref]))
    return tuple(
        _batch(row, contract.terms.get(identity(row.batch_id)), movements[identity(row.batch_id)], contract)
        for row in statement.rows
    )


def _movement(bookings: Sequence[Booking], note: Note | None, booked_to: Sequence[str]) -> Movement:
    first, booked = bookings[0], total(booking.quantity for booking in bookings)
    movement = Movement(first.ref, first.kind, booked, tuple(booking.line for booking in bookings), Status.NO_NOTE)
    if note is None:
        return movement
    share = _share(note, first, booked_to)
    if isinstance(share, Held):
        return replace(movement, status=Status.HELD, held=share, note=note)
    status = Status.AGREES if share.quantity == booked else Status.CITED
    difference = share.quantity - booked
    return replace(movement, status=status, noted=share.quantity, difference=difference, line=share.line, note=note)


def _share(note: Note, booking: Booking, booked_to: Sequence[str]) -> Settled | Held:
    """What the note gives to one booking."""
    reading, particulars = note.reading, note.particulars
    if isinstance(reading, Held) or reading.cancelled:
        return reading
    if booking.kind not in particulars.kinds:
        detail = f"booked as {booking.kind}, noted as {' or '.join(sorted(particulars.kinds))}"
        return Held(Reason.KIND_CONTRADICTS, (particulars.kind_line or reading.line,), (reading.quantity,), detail)
    own = [part for part in reading.parts if identity(booking.batch_id) in part.batch_ids]
    is_shared = bool(own) and any(part.batch_ids for part in reading.parts if part not in own)
    is_shared = is_shared or particulars.is_for_several_batches
    if len(booked_to) == 1 and not is_shared:
        return reading
    divided = len(set(booked_to)) == len(booked_to) and all(len(part.batch_ids) == 1 for part in reading.parts)
    if not own or not divided:
        return Held(Reason.NOT_DIVIDED, (reading.line,), (reading.quantity,))
    return Settled(total(part.quantity for part in own), own[-1].line)


def _sum(movements: Sequence[Movement], kind: Kind) -> Decimal | None:
    own = [movement for movement in movements if movement.kind is kind]
    if any(movement.status is Status.HELD for movement in own):
        return None
    return total(movement.noted for movement in own if movement.noted is not None)


def _batch(row: BatchRow, terms: Terms | None, movements: Sequence[Movement], contract: Contract) -> Batch:
    def of(quantity: Decimal, basis_points: Decimal, rounding: str) -> Decimal:
        decimals = contract.measure.decimals
        return (quantity * basis_points).scaleb(decimals - 4).to_integral_value(rounding).scaleb(-decimals)

    provided, returned, output = (_sum(movements, kind) for kind in Kind)
    balance = None if provided is None or returned is None else provided - row.consumed - returned - row.loss
    allowance = of(terms.authorised, terms.loss_allowance_bp, ROUND_FLOOR) if terms else None
    yield_bp = int(output * 10000 // row.consumed) if output is not None and row.consumed else None
    batch = Batch(row.batch_id, row, terms, tuple(movements), provided, returned, output, balance, allowance, yield_bp)
    verdict = verdict_of(batch)
    shortfall = excess = None
    if terms and output is not None and verdict is Verdict.YIELD_BELOW_BAND:
        shortfall = of(row.consumed, terms.yield_min_bp, ROUND_CEILING) - output
    if terms and output is not None and verdict is Verdict.YIELD_ABOVE_BAND:
        excess = output - of(row.consumed, terms.yield_max_bp, ROUND_FLOOR)
    return replace(batch, verdict=verdict, shortfall=shortfall, excess=excess)

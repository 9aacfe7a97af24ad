"""What the reviewer should know although it changes no verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tollcheck.core.dates import NO_YEAR, Period
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import plain, total
from tollcheck.core.readings import Note, Settled
from tollcheck.core.records import Contract, Kind, Paperwork, Statement
from tollcheck.core.results import Batch, Observation, Topic

_IN_FORCE = {"", "in force", "active", "current", "valid"}
_TERM_NAMES = {"yield_min_bp": "yield minimum", "yield_max_bp": "yield maximum", "loss_allowance_bp": "loss allowance"}


def observe(
    paperwork: Paperwork, batches: Sequence[Batch], not_booked: Sequence[Note], untied: Sequence[Line]
) -> Iterator[Observation]:
    statement, contract = paperwork.statement, paperwork.contract
    unit = contract.measure.unit
    for note in not_booked:
        quantity = f" for {plain(note.reading.quantity)} {unit}" if isinstance(note.reading, Settled) else ""
        yield Observation(Topic.NOTE_NOT_BOOKED, f"note {note.ref}{quantity} is not booked", note.lines[:1])
    for error in paperwork.unread:
        yield Observation(Topic.FILE_NOT_READ, f"{error.place} was not read: {error.cause}. {error.remedy}")
    for line in untied:
        yield Observation(Topic.NOTE_NOT_TIED, "this paper could not be tied to any reference", (line,))
    for batch in batches:
        yield from _about_batch(batch, unit)
        for movement in batch.movements:
            if movement.note:
                yield from _about_note(movement.note, batch, statement)
    yield from _shared_tickets(batches)
    yield from _about_terms(statement, contract, batches)


def booked_earlier(statements: Sequence[tuple[Statement, str]]) -> list[list[Observation]]:
    """For each statement and its processor, the references that an earlier period of the run booked too."""
    found: list[list[Observation]] = [[] for _ in statements]
    first: dict[tuple[str, str], tuple[Period, str, Line]] = {}
    dated = [(each.period, index) for index, (each, _) in enumerate(statements) if each.period]
    for period, index in sorted(dated, key=lambda each: each[0].first):
        statement, processor = statements[index]
        for ref, booking in {identity(booking.ref): booking for booking in statement.bookings}.items():
            then, name, line = first.setdefault((processor, ref), (period, statement.statement_id, booking.line))
            if then.last < period.first:
                text = f"{booking.ref} was booked in {name} too"
                found[index].append(Observation(Topic.BOOKED_EARLIER, text, (line, booking.line)))
    return found


def _about_batch(batch: Batch, unit: str) -> Iterator[Observation]:
    row = batch.stated
    stated = {"provided": row.provided, "returned": row.returned, "output": row.output}
    for kind, (name, quantity) in zip(Kind, stated.items(), strict=True):
        detail = total(movement.booked for movement in batch.movements if movement.kind is kind)
        if detail != quantity:
            text = f"{batch.batch_id} states {name} as {plain(quantity)} {unit}; its detail adds to {plain(detail)}"
            yield Observation(Topic.ROW_NOT_TOTAL, text, (row.line,))
    if batch.terms is None:
        text = f"{batch.batch_id} has no verdict, because the contract has no terms for it"
        yield Observation(Topic.NO_TERMS, text, (row.line,))
    elif batch.provided is not None and batch.provided > batch.terms.authorised:
        authorised = plain(batch.terms.authorised)
        text = f"{batch.batch_id} was provided {plain(batch.provided)} {unit}; {authorised} is authorised"
        yield Observation(Topic.ABOVE_AUTHORISED, text, (row.line,))


def _about_note(note: Note, batch: Batch, statement: Statement) -> Iterator[Observation]:
    said, period = note.particulars, statement.period
    if said.batches and identity(batch.batch_id) not in {identity(name) for name, _ in said.batches}:
        name, line = said.batches[0]
        yield Observation(
            Topic.OTHER_BATCH, f"{note.ref} is booked to {batch.batch_id}; its note names {name}", (line,)
        )
    materials = {identity(name) for name, _ in said.materials}
    if statement.material and materials and identity(statement.material) not in materials:
        name, line = said.materials[0]
        text = f"the statement is for {statement.material}; note {note.ref} names {name}"
        yield Observation(Topic.OTHER_MATERIAL, text, (line,))
    if (
        period
        and said.date_line
        and not any(day.year == NO_YEAR or period.first <= day <= period.last for day in said.dates)
    ):
        yield Observation(Topic.OUTSIDE_PERIOD, f"note {note.ref} is dated outside {period}", (said.date_line,))


def _shared_tickets(batches: Sequence[Batch]) -> Iterator[Observation]:
    uses: dict[str, dict[str, tuple[str, Line]]] = defaultdict(dict)
    for note in (movement.note for batch in batches for movement in batch.movements if movement.note):
        for ticket, line in note.particulars.tickets:
            uses[identity(ticket)].setdefault(note.ref, (ticket, line))
    for by_ref in uses.values():
        if len(by_ref) > 1:
            tickets, lines = zip(*by_ref.values(), strict=True)
            yield Observation(Topic.TICKET_TWICE, f"ticket {tickets[0]} is on {' and '.join(by_ref)}", lines)


def _about_terms(statement: Statement, contract: Contract, batches: Sequence[Batch]) -> Iterator[Observation]:
    def shown(value: Decimal | str) -> str:
        return f'"{value}"' if isinstance(value, str) else f"{plain(value.scaleb(-2))} %"

    terms = [batch.terms for batch in batches if batch.terms]
    for printed in statement.printed_terms:
        for agreed in dict.fromkeys(getattr(each, printed.key) for each in terms):
            if agreed != "" and shown(agreed).casefold() != shown(printed.value).casefold():
                name = _TERM_NAMES.get(printed.key, "status")
                text = f"the statement prints the {name} as {shown(printed.value)}; the contract has {shown(agreed)}"
                yield Observation(Topic.PRINTED_TERMS, text, (printed.line,))
    for status in dict.fromkeys(each.contract_status for each in terms):
        if status.strip().casefold() not in _IN_FORCE:
            yield Observation(Topic.NOT_IN_FORCE, f'the contract\'s status is "{status}"')
    stated = {identity(batch.batch_id) for batch in batches}
    if absent := [each.batch_id for key, each in contract.terms.items() if key not in stated]:
        yield Observation(Topic.BATCH_NOT_STATED, f"authorised, and not on the statement: {', '.join(absent)}")

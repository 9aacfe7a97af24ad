"""What the reviewer should know although it changes no verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tollcheck.core.dates import NO_YEAR
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import plain, total
from tollcheck.core.readings import Note, Settled
from tollcheck.core.records import Contract, Kind, Paperwork, Statement
from tollcheck.core.results import Batch, NotBooked, Observation, Topic, Transit
from tollcheck.rules import hints

_IN_FORCE = {"", "in force", "active", "current", "valid"}
_TERM_NAMES = {"yield_min_bp": "yield minimum", "yield_max_bp": "yield maximum", "loss_allowance_bp": "loss allowance"}


def observe(
    paperwork: Paperwork, batches: Sequence[Batch], not_booked: Sequence[NotBooked], untied: Sequence[Line]
) -> Iterator[Observation]:
    statement, contract = paperwork.statement, paperwork.contract
    unit = contract.measure.unit
    yield from (_about_unbooked(each, unit) for each in not_booked)
    yield from hints.near_matches(batches, [each.note for each in not_booked], unit)
    for error in paperwork.unread:
        yield Observation(Topic.FILE_NOT_READ, f"{error.place} was not read: {error.cause}. {error.remedy}")
    for line in untied:
        yield Observation(Topic.NOTE_NOT_TIED, f"the paper at {line.place} could not be tied to any reference", (line,))
    for batch in batches:
        yield from _about_batch(batch, unit)
        for movement in batch.movements:
            if movement.note:
                yield from _about_note(movement.note, batch, statement, unit)
    yield from _shared_tickets(batches)
    yield from _about_terms(statement, contract, batches)
    yield from hints.options_suggested(statement, contract.options, batches, [each.note for each in not_booked])


def _about_unbooked(each: NotBooked, unit: str) -> Observation:
    note = each.note
    quantity = f" for {plain(note.reading.quantity)} {unit}" if isinstance(note.reading, Settled) else ""
    topic, said = {
        None: (Topic.NOTE_NOT_BOOKED, "is not booked"),
        Transit.IN_TRANSIT: (Topic.IN_TRANSIT, "is not booked yet: it was in transit at the period's end"),
        Transit.OVERDUE: (Topic.OVERDUE, "is overdue: it was in transit a period ago, and is still not booked"),
    }[each.transit]
    elsewhere = f"; {each.booked_in} books it" if each.booked_in else ""
    line = note.reading.line if isinstance(note.reading, Settled) else note.lines[0]
    return Observation(topic, f"note {note.ref}{quantity} {said}{elsewhere}", (line,))


def _about_batch(batch: Batch, unit: str) -> Iterator[Observation]:
    row = batch.stated
    for kind, name in {Kind.ISSUE: "provided", Kind.RETURN: "returned", Kind.OUTPUT: "output"}.items():
        quantity = getattr(row, name)
        detail = total(movement.booked for movement in batch.movements if movement.kind is kind)
        if detail != quantity:
            text = f"{batch.batch_id} states {name} as {plain(quantity)} {unit}; its detail adds to {plain(detail)}"
            yield Observation(Topic.ROW_NOT_TOTAL, text, (row.line,))
    if batch.tested.consumed is None:
        yield Observation(Topic.NO_YIELD, f"{batch.batch_id} has none of the contract's yield_materials", (row.line,))
    elif batch.tested.output is None and batch.output is not None:
        text = f"{batch.batch_id} has no yield to date, because an earlier output is held or has no note"
        yield Observation(Topic.NO_YIELD, text, (row.line,))
    if batch.terms is None:
        text = f"{batch.batch_id} has no verdict, because the contract has no terms for it"
        yield Observation(Topic.NO_TERMS, text, (row.line,))
    elif batch.provided is not None and batch.provided > batch.terms.authorised:
        authorised = plain(batch.terms.authorised)
        text = f"{batch.batch_id} was provided {plain(batch.provided)} {unit}; {authorised} is authorised"
        yield Observation(Topic.ABOVE_AUTHORISED, text, (row.line,))


def _about_note(note: Note, batch: Batch, statement: Statement, unit: str) -> Iterator[Observation]:
    said, period = note.particulars, statement.period
    if note.rejects:
        text = f"note {note.ref} has {plain(note.rejects.quantity)} {unit} of rejects"
        yield Observation(Topic.REJECTS, text, (note.rejects.line,))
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

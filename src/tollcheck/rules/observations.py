"""What the reviewer should know although it changes no verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from operator import attrgetter

from tollcheck.core.dates import NO_YEAR, Period
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, plain
from tollcheck.core.readings import Settled
from tollcheck.core.records import Contract, Kind, Paperwork, Statement
from tollcheck.core.results import Batch, NotBooked, Observation, Topic, Transit
from tollcheck.rules import hints

_IN_FORCE = {"", "in force", "active", "current", "valid"}
_TOTALS = {Kind.ISSUE: "provided", Kind.RETURN: "returned", Kind.OUTPUT: "output"}
_TERM_NAMES = {"yield_min_bp": "yield minimum", "yield_max_bp": "yield maximum", "loss_allowance_bp": "loss allowance"}


def observe(
    paperwork: Paperwork, batches: Sequence[Batch], not_booked: Sequence[NotBooked], untied: Sequence[Line]
) -> Iterator[Observation]:
    statement, contract = paperwork.statement, paperwork.contract
    unit = contract.measure.unit
    if unbooked := [each.note for each in not_booked]:
        yield from (_about_unbooked(each, unit) for each in not_booked)
        yield from hints.near_matches(batches, unbooked, unit)
    for error in paperwork.unread:
        yield Observation(Topic.FILE_NOT_READ, f"{error.place} was not read: {error.cause}. {error.remedy}")
    for line in untied:
        yield Observation(Topic.NOTE_NOT_TIED, f"the paper at {line.place} could not be tied to any reference", (line,))
    for batch in batches:
        yield from _about_batch(batch, unit)
        yield from _about_notes(batch, statement, unit)
    yield from _shared_tickets(batches)
    yield from _about_terms(statement, contract, batches)
    yield from hints.options_suggested(statement, contract.options, batches, unbooked)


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
    row, details = batch.stated, dict.fromkeys(_TOTALS, ZERO)
    for movement in batch.movements:
        details[movement.kind] = details.get(movement.kind, ZERO) + movement.booked
    for kind, name in _TOTALS.items():
        if (detail := details[kind]) != (quantity := getattr(row, name)):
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


def _about_notes(batch: Batch, statement: Statement, unit: str) -> Iterator[Observation]:
    period, material = statement.period, statement.material
    for note in [movement.note for movement in batch.movements if movement.note]:
        said = note.particulars
        if note.rejects:
            text = f"note {note.ref} has {plain(note.rejects.quantity)} {unit} of rejects"
            yield Observation(Topic.REJECTS, text, (note.rejects.line,))
        if said.batches and not _is_among(batch.batch_id, said.batches):
            name, line = said.batches[0]
            text = f"{note.ref} is booked to {batch.batch_id}; its note names {name}"
            yield Observation(Topic.OTHER_BATCH, text, (line,))
        if material and said.materials and not _is_among(material, said.materials):
            name, line = said.materials[0]
            text = f"the statement is for {material}; note {note.ref} names {name}"
            yield Observation(Topic.OTHER_MATERIAL, text, (line,))
        if period and said.date_line and not _may_be_in(period, said.dates):
            yield Observation(Topic.OUTSIDE_PERIOD, f"note {note.ref} is dated outside {period}", (said.date_line,))


def _is_among(name: str, named: Sequence[tuple[str, Line]]) -> bool:
    return name == named[0][0] or identity(name) in [identity(each) for each, _ in named]


def _may_be_in(period: Period, dates: Sequence[date]) -> bool:
    for day in dates:  # noqa: SIM110 (this runs for every note, and a generator takes three times as long)
        if period.first <= day <= period.last or day.year == NO_YEAR:
            return True
    return False


def _shared_tickets(batches: Sequence[Batch]) -> Iterator[Observation]:
    notes = [movement.note for batch in batches for movement in batch.movements if movement.note]
    numbers = [number.lstrip("0").casefold() for note in notes for number, _ in note.particulars.tickets]
    if len(set(numbers)) == len(numbers):
        return
    uses: dict[str, dict[str, tuple[str, Line]]] = defaultdict(dict)
    for note in notes:
        for ticket in note.particulars.tickets:
            uses[identity(ticket[0])].setdefault(note.ref, ticket)
    for by_ref in uses.values():
        if len(by_ref) > 1:
            tickets, lines = zip(*by_ref.values(), strict=True)
            yield Observation(Topic.TICKET_TWICE, f"ticket {tickets[0]} is on {' and '.join(by_ref)}", lines)


def _about_terms(statement: Statement, contract: Contract, batches: Sequence[Batch]) -> Iterator[Observation]:
    def shown(value: Decimal | str) -> str:
        return f'"{value}"' if isinstance(value, str) else f"{plain(value.scaleb(-2))} %"

    terms = [batch.terms for batch in batches if batch.terms]
    for printed in statement.printed_terms:
        for agreed in dict.fromkeys(map(attrgetter(printed.key), terms)):
            if agreed not in (printed.value, "") and shown(agreed).casefold() != shown(printed.value).casefold():
                name = _TERM_NAMES.get(printed.key, "status")
                text = f"the statement prints the {name} as {shown(printed.value)}; the contract has {shown(agreed)}"
                yield Observation(Topic.PRINTED_TERMS, text, (printed.line,))
    for status in dict.fromkeys(each.contract_status for each in terms):
        if status.strip().casefold() not in _IN_FORCE:
            yield Observation(Topic.NOT_IN_FORCE, f'the contract\'s status is "{status}"')
    stated = {identity(batch.batch_id) for batch in batches}
    if absent := [each.batch_id for key, each in contract.terms.items() if key not in stated]:
        yield Observation(Topic.BATCH_NOT_STATED, f"authorised, and not on the statement: {', '.join(absent)}")

"""Observations that point to a remedy: an option that the files suggest, or a note with nearly the booked number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tollcheck.core.quantities import plain
from tollcheck.core.readings import Note, Settled
from tollcheck.core.records import Kind, Options, Statement
from tollcheck.core.results import Batch, Observation, Status, Topic
from tollcheck.rules.periods import is_in_transit

_USUAL_TRANSIT_DAYS = 2
_USUAL_TOLERANCE_BP = 50
_MOST_SUGGESTED = 3


def options_suggested(
    statement: Statement, options: Options, batches: Sequence[Batch], not_booked: Sequence[Note]
) -> Iterator[Observation]:
    def suggest(sign: str, setting: str) -> Observation:
        return Observation(Topic.OPTION_OFF, f"{sign}; if the contract provides for that, set {setting}")

    movements = [each for batch in batches for each in batch.movements]
    notes = [each.note for each in movements if each.note]
    if statement.shows_stock and not options.carry_stock:
        yield suggest("the statement shows stock left with the processor, which is not counted", "carry_stock = true")
    if options.basis != "dry" and any(note.dry != note.reading for note in notes if note.dry):
        yield suggest("notes state a dry weight, which is not counted", 'basis = "dry"')
    if options.output_basis != "accepted" and any(
        each.kind is Kind.OUTPUT for each in movements if each.note and each.note.rejects
    ):
        yield suggest("rejects are counted as output", 'output_basis = "accepted"')
    small = [
        each
        for each in movements
        if each.difference and each.noted and abs(each.difference) * 10000 <= abs(each.noted) * _USUAL_TOLERANCE_BP
    ]
    if len(small) > 2 and not (options.weigh_tolerance_kg or options.weigh_tolerance_bp):
        sign = f"{len(small)} loads differ by half a per cent or less, as two scales do"
        yield suggest(sign, "weigh_tolerance_kg or weigh_tolerance_bp")
    late = [each for each in not_booked if is_in_transit(each, statement.period, _USUAL_TRANSIT_DAYS)]
    if late and options.transit_days is None:
        yield suggest(f"note {late[0].ref} may have been on its way at the period's end", "transit_days")


def near_matches(batches: Sequence[Batch], not_booked: Sequence[Note], unit: str) -> Iterator[Observation]:
    """An unbooked note whose number is one slip of the keys from a booking that has no note. It is never counted."""
    by_slip: dict[str, list[Note]] = defaultdict(list)
    for note in not_booked:
        for slip in _slips(note.ref):
            by_slip[slip].append(note)
    for movement in (each for batch in batches for each in batch.movements if each.status is Status.NO_NOTE):
        near = {note.ref: note for slip in sorted(_slips(movement.ref)) for note in by_slip.get(slip, ())}
        for note in [each for each in near.values() if movement.kind in each.particulars.kinds][:_MOST_SUGGESTED]:
            quantity = f" for {plain(note.reading.quantity)} {unit}" if isinstance(note.reading, Settled) else ""
            text = f"{movement.ref} has no note, and note {note.ref}{quantity} is not booked"
            remedy = f'if they are one, put the line "{movement.ref},{note.ref}" in aliases.csv'
            yield Observation(Topic.NEAR_MATCH, f"{text}; {remedy}", (movement.booked_lines[0], note.lines[0]))


def _slips(ref: str) -> set[str]:
    """Two references share one of these if a character was changed, dropped or swapped with its neighbour."""
    bare = re.sub(r"[\W_]", "", ref.casefold())[:40]
    return {bare, *(bare[:at] + bare[at + 1 :] for at in range(len(bare)))}

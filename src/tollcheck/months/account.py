"""One processor's periods, closed one after the other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tollcheck.core.identifiers import identity
from tollcheck.core.readings import Note, Settled
from tollcheck.core.records import Statement
from tollcheck.core.results import Batch, Movement, NotBooked, StatementResult, Transit
from tollcheck.months.month import Month, Review
from tollcheck.rules import periods
from tollcheck.rules.counting import count
from tollcheck.rules.movements import as_decided, movements_of
from tollcheck.rules.observations import observe


class Account:
    def __init__(self, months: Sequence[Month], review: Review) -> None:
        self._months, self._review = months, review
        self._notes = {month: dict(month.read.notes) for month in months}
        self._lent: dict[Month, dict[str, Month]] = defaultdict(dict)
        self._batches: dict[str, tuple[Statement, Batch]] = {}
        self._first_booked = periods.FirstBookings()
        for earlier, later in pairwise(months):
            if periods.are_adjacent(earlier.paperwork.statement, later.paperwork.statement):
                self._borrow(earlier, later)
                self._borrow(later, earlier)

    def _borrow(self, month: Month, lender: Month) -> None:
        """A booking with no note may use one that the adjacent period has, does not book, and has not lent."""
        if not month.paperwork.contract.options.has_cut_off:
            return
        own, taken = self._notes[month], {*lender.booked, *self._lent[lender]}
        wanted = [each for each in month.paperwork.statement.bookings if identity(each.ref) not in own]
        wanted = [each for each in wanted if identity(each.ref) not in taken]
        if not wanted:
            return
        notes = lender.read_for(wanted).notes
        for ref in {identity(each.ref) for each in wanted} & set(notes):
            own[ref], self._lent[lender][ref] = notes[ref], month

    def close(self) -> Iterator[StatementResult]:
        previous: StatementResult | None = None
        for position, month in enumerate(self._months):
            statement, earlier = month.paperwork.statement, self._months[position - 1].paperwork.statement
            last = (earlier, previous) if previous and periods.is_before(earlier, statement) else (None, None)
            yield (previous := self._close(month, position, *last))
            self._batches |= {identity(batch.batch_id): (statement, batch) for batch in previous.batches}

    def _close(
        self, month: Month, position: int, before: Statement | None, previous: StatementResult | None
    ) -> StatementResult:
        paperwork = month.paperwork
        statement, contract = paperwork.statement, paperwork.contract
        earlier = self._carried(statement) if contract.options.carry_stock else {}
        movements = self._movements(month)
        batches = tuple(
            count(row, movements[identity(row.batch_id)], contract, earlier.get(identity(row.batch_id)))
            for row in statement.rows
        )
        not_booked = tuple(self._not_booked(month, previous))
        observations = [*observe(paperwork, batches, not_booked, month.read.untied)]
        observations += self._first_booked.enter(month.outline)
        if contract.options.carry_stock:
            observations += periods.about_stock(statement, earlier, before, contract.measure.unit)
        return StatementResult(
            statement_id=statement.statement_id,
            file=statement.file,
            processor=month.processor,
            account=month.account,
            position=position,
            period=statement.period,
            unit=contract.measure.unit,
            options=contract.options.set_keys,
            batches=batches,
            not_booked=not_booked,
            observations=tuple(observations),
            files_read=paperwork.files,
            files_skipped=paperwork.skipped,
            files_unread=paperwork.unread,
            exports=month.read.exports,
        )

    def _carried(self, statement: Statement) -> dict[str, Batch]:
        stated = (self._batches.get(identity(row.batch_id)) for row in statement.rows)
        return {
            identity(each[1].batch_id): each[1] for each in stated if each and periods.is_before(each[0], statement)
        }

    def _movements(self, month: Month) -> dict[str, list[Movement]]:
        paperwork = month.paperwork
        options, rows = paperwork.contract.options, {identity(row.batch_id): row for row in paperwork.statement.rows}
        found: dict[str, list[Movement]] = defaultdict(list)
        for batch_id, movement in movements_of(paperwork.statement, options, self._notes[month]):
            decided = self._review.decide(paperwork, rows[batch_id].batch_id, movement)
            found[batch_id].append(as_decided(movement, decided, rows[batch_id], options) if decided else movement)
        return found

    def _not_booked(self, month: Month, previous: StatementResult | None) -> Iterator[NotBooked]:
        statement, options = month.paperwork.statement, month.paperwork.contract.options
        on_the_way = previous.not_booked if previous else ()
        awaited = {identity(each.note.ref): each.note for each in on_the_way if each.transit is Transit.IN_TRANSIT}
        notes = {**awaited, **month.read.notes}
        for ref in sorted(notes.keys() - month.booked):
            note = notes[ref]
            if (options.has_cut_off and ref in self._first_booked) or _is_cancelled(note):
                continue
            is_late = periods.is_in_transit(note, statement.period, options.transit_days)
            transit = Transit.OVERDUE if ref in awaited else Transit.IN_TRANSIT if is_late else None
            borrower = self._lent[month].get(ref)
            yield NotBooked(note, transit, borrower.paperwork.statement.statement_id if borrower else "")


def _is_cancelled(note: Note) -> bool:
    return isinstance(note.reading, Settled) and note.reading.cancelled

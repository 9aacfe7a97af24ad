"""One processor's periods, closed one after the other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, tee, zip_longest

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.readings import Note
from tollcheck.core.records import Statement
from tollcheck.core.results import Batch, Movement, NotBooked, StatementResult, Status, Transit
from tollcheck.months.month import Month, Review
from tollcheck.rules import periods
from tollcheck.rules.counting import count
from tollcheck.rules.movements import as_decided, movements_of
from tollcheck.rules.observations import observe


class Account:
    """It takes the periods in order of time, as it needs them, and keeps little of those that it has closed."""

    def __init__(self, months: Iterable[Month], review: Review) -> None:
        self._months, self._review = months, review
        self._borrowed: dict[Month, dict[str, Note]] = defaultdict(dict)
        self._lent_to: dict[Month, dict[str, str]] = defaultdict(dict)
        self._batches: dict[str, tuple[periods.Outline, Batch]] = {}
        self._first_booked = periods.FirstBookings()

    def close(self) -> Iterator[StatementResult]:
        last: tuple[Statement, StatementResult] | tuple[None, None] = None, None
        months, ahead = tee(self._months)
        for position, (month, later) in enumerate(zip_longest(months, islice(ahead, 1, None))):
            statement = month.paperwork.statement
            if later and periods.are_adjacent(statement, later.paperwork.statement):
                self._borrow(month, later)
                self._borrow(later, month)
            yield (result := self._close(month, position, *last))
            if later:
                self._move_on(month, result)
                last = (statement, result) if periods.is_before(statement, later.paperwork.statement) else (None, None)

    def _borrow(self, month: Month, lender: Month) -> None:
        """A booking with no note may use one that the adjacent period has, does not book, and has not lent."""
        statement = month.paperwork.statement
        if not month.paperwork.contract.options.has_cut_off:
            return
        ruled_out = {*month.read.notes, *self._borrowed[month], *lender.booked, *self._lent_to[lender]}
        if wanted := [each for each in statement.bookings if identity(each.ref) not in ruled_out]:
            notes = lender.read_for(wanted).notes
            for ref in {identity(each.ref) for each in wanted} & set(notes):
                self._borrowed[month][ref], self._lent_to[lender][ref] = notes[ref], statement.statement_id

    def _move_on(self, month: Month, result: StatementResult) -> None:
        """Of a batch's movements, only those with no note bear on a later period."""
        self._borrowed.pop(month, None)
        self._lent_to.pop(month, None)
        for batch in result.batches:
            lacking = tuple(each for each in batch.movements if each.status is Status.NO_NOTE)
            self._batches[identity(batch.batch_id)] = month.outline, replace(batch, movements=lacking)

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
        for batch_id, movement in movements_of(
            paperwork.statement, options, {**month.read.notes, **self._borrowed[month]}
        ):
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
            if (options.has_cut_off and ref in self._first_booked) or note.is_cancelled:
                continue
            is_late = periods.is_in_transit(note, statement.period, options.transit_days)
            transit = Transit.OVERDUE if ref in awaited else Transit.IN_TRANSIT if is_late else None
            yield NotBooked(note, transit, self._lent_to[month].get(ref, ""))

"""What passes between one processor's periods: stock, loads in transit, and references booked twice."""

import pickle
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import starmap

from msgspec import Struct
from msgspec.structs import astuple

from tollcheck.core.dates import Period, in_year
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, plain
from tollcheck.core.readings import Note
from tollcheck.core.records import BatchRow, Kind, Statement
from tollcheck.core.results import Batch, Observation, Topic

_LONGEST_GAP = timedelta(days=7)


class Outline(Struct, frozen=True, gc=False):
    """What a processor's other periods need of a statement, small enough to keep for thousands of them.

    `refs` has the identity of each booking's reference. Their spellings and lines are seldom needed, and are `packed`.
    """

    statement_id: str
    period: Period | None
    refs: tuple[str, ...]
    packed: bytes

    def bookings(self) -> Iterator[tuple[str, str, Line]]:
        """Each booking's reference as an identity and as it is written, and its line."""
        spellings, lines = pickle.loads(self.packed)
        return zip(self.refs, spellings, starmap(Line, lines), strict=True)


def outline_of(statement: Statement) -> Outline:
    spellings = [booking.ref for booking in statement.bookings]
    packed = pickle.dumps((spellings, [astuple(booking.line) for booking in statement.bookings]))
    return Outline(statement.statement_id, statement.period, tuple(map(identity, spellings)), packed)


def order_of(statements: Sequence[Outline]) -> list[int]:
    """By period; or by id, with its numbers taken as numbers, where a period is not known."""

    def key(index: int) -> tuple[int, list[str]]:
        statement = statements[index]
        day = statement.period.first.toordinal() if are_dated and statement.period else 0
        return day, [each.zfill(20) if each.isdigit() else each for each in re.split(r"(\d+)", statement.statement_id)]

    are_dated = all(statement.period for statement in statements)
    return sorted(range(len(statements)), key=key)


def is_before(earlier: Statement | Outline, later: Statement | Outline) -> bool:
    """Of two statements in order, whether they are not for the same days."""
    if earlier.period and later.period:
        return earlier.period.last < later.period.first
    return earlier.statement_id != later.statement_id


def are_adjacent(earlier: Statement, later: Statement) -> bool:
    is_near = not (earlier.period and later.period) or later.period.first - earlier.period.last <= _LONGEST_GAP
    return is_near and is_before(earlier, later)


def is_in_transit(note: Note, period: Period | None, days: int | None) -> bool:
    """Whether an issue left in the last days of the period, on every reading of its date."""
    said = note.particulars
    if period is None or days is None or Kind.ISSUE not in said.kinds or not said.dates:
        return False
    dates = [in_year(day, period.last.year) for day in said.dates]
    return all(timedelta() <= period.last - day <= timedelta(days=days) for day in dates)


class FirstBookings:
    """The statement that first booked each reference, as one processor's periods are entered in order."""

    def __init__(self) -> None:
        self._statements: dict[str, Outline] = {}
        self._lines: dict[str, Line] = {}

    def __contains__(self, ref: str) -> bool:
        return ref in self._statements

    def enter(self, statement: Outline) -> list[Observation]:
        """An observation for each reference that an earlier period booked too."""
        first = self._statements
        if first.keys().isdisjoint(statement.refs):
            first |= dict.fromkeys(statement.refs, statement)
            return []
        firsts = {ref: first.setdefault(ref, statement) for ref in statement.refs}
        again = {ref for ref, its in firsts.items() if its is not statement and is_before(its, statement)}
        last = {ref: (written, line) for ref, written, line in statement.bookings() if ref in again} if again else {}
        return [
            Observation(
                Topic.BOOKED_EARLIER, f"{written} was booked in {first[ref].statement_id} too", (self._line(ref), line)
            )
            for ref, (written, line) in last.items()
        ]

    def _line(self, ref: str) -> Line:
        if ref not in self._lines:
            statement = self._statements[ref]
            for each, _, line in statement.bookings():
                if self._statements[each] is statement:
                    self._lines.setdefault(each, line)
        return self._lines[ref]


def about_stock(
    statement: Statement, earlier: Mapping[str, Batch], previous: Statement | None, unit: str
) -> Iterator[Observation]:
    """`earlier` has each batch as it last stood."""
    is_after_a_gap = previous is not None and not are_adjacent(previous, statement)
    for row in statement.rows:
        last = earlier.get(identity(row.batch_id))
        if (last is None and row.opening) or (last and is_after_a_gap):
            text = f"{row.batch_id} opens with {plain(row.opening)} {unit}, and the period before is not at hand"
            yield Observation(Topic.EARLIER_PERIOD_MISSING, f"{text}: its totals to date leave it out", (row.line,))
        if last:
            yield from _breaks(last.stated, row, unit)
    stated = {identity(row.batch_id) for row in statement.rows}
    for row in previous.rows if previous else ():
        if row.closing and identity(row.batch_id) not in stated:
            text = f"{row.batch_id} closed with {plain(row.closing)} {unit} in stock, and is not on this statement"
            yield Observation(Topic.STOCK_BREAK, text, (row.line,))


def _breaks(last: BatchRow, row: BatchRow, unit: str) -> Iterator[Observation]:
    by_material = bool(last.materials and row.materials)
    closings = {identity(each.material): each for each in last.materials} if by_material else {"": last}
    openings = {identity(each.material): each for each in row.materials} if by_material else {"": row}
    for key in {**closings, **openings}:
        then, now = closings.get(key), openings.get(key)
        closing, opening = then.closing if then else ZERO, now.opening if now else ZERO
        if closing != opening:
            name = f"{row.batch_id}, {(now or then or row).material}," if by_material else row.batch_id
            text = f"{name} opens with {plain(opening)} {unit}, and last closed with {plain(closing)}"
            text += f": a break of {plain(abs(opening - closing))} {unit}"
            yield Observation(Topic.STOCK_BREAK, text, ((then or last).line, (now or row).line))

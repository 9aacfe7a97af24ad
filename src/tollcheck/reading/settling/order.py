"""When each event happened, as far as the paper tells."""

from collections.abc import Sequence
from datetime import date

from tollcheck.core.dates import NO_YEAR, in_year
from tollcheck.reading.remarks.events import Event
from tollcheck.reading.tokens import has


def when(event: Event) -> tuple[date | None, int | None]:
    """A remark's own stamp, or its mail's or slip's. One on the note itself may have been added on any day."""
    day, minute = event.stamp()
    leaf = event.leaf
    if "date" in leaf.headers or "sent" in leaf.headers or (day is None and (leaf.is_slip or leaf.headers)):
        return leaf.day, leaf.minute
    if day and leaf.day:
        # "3 Jan", on a note of December, is in the next year.
        day = in_year(day, leaf.day.year + (day.month < leaf.day.month - 6))
    return day, minute


def in_order(events: Sequence[Event]) -> list[Event]:
    """An undated remark follows the one above it. An undated slip comes last."""
    stamps = {event: when(event) for event in events}
    year = max((day.year for day, _ in stamps.values() if day), default=NO_YEAR)
    keys: dict[Event, tuple[date, int]] = {}
    above = None
    for event, (day, minute) in stamps.items():
        start = date.max if event.leaf.is_slip or event.leaf.headers else date.min
        last_day, last_minute = keys[above] if above and above.leaf.sheet is event.leaf.sheet else (start, 0)
        day = in_year(day, year) if day else last_day
        keys[event] = (day, (last_minute if day == last_day else 0) if minute is None else minute)
        above = event
    return sorted(events, key=keys.__getitem__)


def is_known_later(earlier: Event, later: Event) -> bool:
    """Whether the paper itself tells that one change came after another."""
    (day, minute), (next_day, next_minute) = when(earlier), when(later)
    if day and next_day and (day.month, day.day) != (next_day.month, next_day.day):
        return True
    if None not in (minute, next_minute) and minute != next_minute and bool(day) == bool(next_day):
        return True
    if later.old and earlier.figure and later.old.value == earlier.figure.value:
        return True
    if earlier.leaf.sheet is later.leaf.sheet:
        return earlier.leaf is not later.leaf or has(later.passage.tokens, "later replace")
    is_on_the_note = not earlier.leaf.is_slip and not earlier.leaf.headers
    return has(later.leaf.tokens, "replace") or (is_on_the_note and has(later.passage.tokens, "later"))

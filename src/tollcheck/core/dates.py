"""Dates as people write them. `03/02/26` has two readings, so a written date gives all that it can mean."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from msgspec import Struct

NO_YEAR = 4  # a leap year that no paperwork carries, for dates written without one
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_DAY = r"(?:[0-2]?\d|3[01])"
_YEAR = r"(?:20\d\d|[23]\d)(?!\d|:\d|[.,]\d| ?(?:kg|kilo|lb|bag|t\b))"
DATE = (
    r"(?:20\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)"
    rf"|{_DAY}(?:/{_DAY}/|-{_DAY}-|\.{_DAY}\.)(?:20)?\d\d(?!\d)"
    rf"|{_DAY}(?:st|nd|rd|th)?(?: of |[-/. ] ?)?{MONTH}(?:\.?[-/., ]? ?'?{_YEAR})?"
    rf"|{MONTH}\.?[ -]{_DAY}(?:st|nd|rd|th)?(?!\w|[.,]\d)(?:(?:, ?|[ -]){_YEAR})?"
    rf"|{_DAY}\.(?:0?[1-9]|1[0-2])\.(?= \S)"
    rf"|{_DAY}/{_DAY}(?![\d/]))"
)


class Period(Struct, frozen=True):
    first: date
    last: date

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


@lru_cache(maxsize=4096)
def dates_of(text: str) -> tuple[date, ...]:
    """The days that a written date can mean, day-first before month-first."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if named := re.search(MONTH, text, re.I):
        orders = [(numbers[0], _MONTHS.index(named[0][:3].lower()) + 1)]
        years = numbers[1:]
    elif numbers[0] > 31:
        orders, years = [(numbers[2], numbers[1])], numbers[:1]
    else:
        orders, years = [(numbers[0], numbers[1]), (numbers[1], numbers[0])], numbers[2:]
    year = 2000 + years[0] % 100 if years else NO_YEAR
    days = []
    for day, month in orders:
        with suppress(ValueError):
            days.append(date(year, month, day))
    return tuple(days)


def in_year(day: date, year: int) -> date:
    """A date that was written without a year, in that year."""
    with suppress(ValueError):
        return day.replace(year=year) if day.year == NO_YEAR else day
    return day


@lru_cache(maxsize=256)
def period_in(text: str) -> Period | None:
    """The period that a title or a folder's name gives: two dates, or a month."""
    written = [dates_of(found) for found in re.findall(rf"(?<!\d){DATE}", text, re.I)]
    if len(written) == 2:
        spans = [(b - a, a, b) for a in written[0] for b in written[1] if a.year > NO_YEAR and a < b]
        return Period(*min(spans)[1:]) if spans else None
    if found := re.search(r"(?<![\w-])(20\d\d)-(0[1-9]|1[0-2])(?![\d-])", text):
        year, month = int(found[1]), int(found[2])
    elif not written and (found := re.search(rf"\b({MONTH}) (20\d\d)", text, re.I)):
        year, month = int(found[2]), _MONTHS.index(found[1][:3].lower()) + 1
    else:
        return None
    return Period(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1))

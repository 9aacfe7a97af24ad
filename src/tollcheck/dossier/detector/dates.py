"""Dates, quarters and times of day, however they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class When(NamedTuple):
    """A part that was not written is 0. `part` is a quarter, a half or a time of day."""

    year: int = 0
    month: int = 0
    day: int = 0
    part: str = ""

    def is_within(self, other: "When") -> bool:
        """Whether the other says all that this says."""
        if self.part[:1] == "Q" and other.month:
            other = other._replace(part=f"Q{(other.month + 2) // 3}")
        return all(not mine or mine == theirs for mine, theirs in zip(self, other, strict=True))


_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:Sept|{'|'.join(each[:3] for each in _MONTHS)})\.?)(?<!(?-i:may))(?![a-z])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_YEAR = r"(?P<year>(?:1[89]|20)\d\d)(?!\d|[.,]\d)"
_OF_YEAR = rf"(?:(?:,? |-| of ){_YEAR})?"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "final": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_FORMS = [
    re.compile(rf"(?<![\w.,/]){form}", re.I)
    for form in (
        r"(?P<year>(?:19|20)\d\d)[-/.](?P<number>1[0-2]|0?[1-9])[-/.](?P<day>\d\d?)(?!\d)",
        r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>(?:19|20)\d\d|(?<=/)(?!365)\d\d)(?!\d)",
        rf"{_YEAR}-(?P<number>1[0-2]|0[1-9])(?!\d)",
        rf"(?P<number>1[0-2]|0?[1-9])/{_YEAR}",
        rf"{_DAY}(?:\.? |-| of ){_MONTH}{_OF_YEAR}",
        rf"{_MONTH} (?:the )?{_DAY}{_OF_YEAR}",
        rf"{_MONTH}(?:,? |-| of ){_YEAR}",
        rf"(?-i:(?P<month>{'|'.join(_MONTHS)}))\b(?<!^May)(?<!\nMay)",
        rf"(?-i:(?P<part>Q[1-4]|H[12]))\b{_OF_YEAR}",
        rf"(?P<nth>{'|'.join(_ORDINALS)})[- ](?P<of>quarter|half)\b{_OF_YEAR}",
        r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<noon>[ap])\.?m\b",
        r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)",
    )
]


def dates_in(text: str) -> Iterator[tuple[int, int, frozenset[When]]]:
    """Each with its span, and every way that it can be read."""
    for form in _FORMS:
        for found in form.finditer(text):
            yield found.start(), found.end(), frozenset(_readings(found.groupdict("")))
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]


def _readings(parts: dict[str, str]) -> Iterator[When]:
    def number(name: str) -> int:
        return int(parts.get(name) or 0)

    year = number("year") + 2000 * (len(parts.get("year", "")) == 2)
    if "hour" in parts:
        noon = parts.get("noon", "").lower()
        yield When(part=f"{number('hour') % 12 + 12 * (noon == 'p') if noon else number('hour')}:{number('minute')}")
    elif "one" in parts:
        yield from (When(year, number("one"), number("other")), When(year, number("other"), number("one")))
    elif "nth" in parts:
        yield When(year, part=f"{parts['of'][0].upper()}{_ORDINALS.get(parts['nth'].lower(), 0)}")
    else:
        named = (at for at, month in enumerate(_MONTHS, 1) if month[:3] == parts.get("month", "")[:3].title())
        yield When(year, next(named, number("number")), number("day"), parts.get("part", ""))

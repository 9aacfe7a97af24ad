"""The marks by which a paper is known: its codes, weights and dates, each in a form that can be looked up."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from tollcheck.core.dates import DATE, MONTH, NO_YEAR, dates_of
from tollcheck.finder.words import IDLE

_LONGEST_CODE = 60
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_LOOKALIKES = str.maketrans("oilsbz", "011582")
_DATE = re.compile(rf"(?<![\w/.-])(?!\d\d?/\d\d?(?![\d/])){DATE}(?!-\d|/\d)", re.I)
_ORDINAL = re.compile(r"\d\d?(?:st|nd|rd|th)", re.I)
_MONTH_AND_YEAR = re.compile(rf"\b({MONTH}) 20\d\d\b", re.I)
_UNIT = r" ?(?:kgs?|kilo\w*|lbs?|pounds|t|tonnes?|tons?)\b"
_WEIGHT = re.compile(
    rf"(?<![\w/.-])(?P<whole>(?<!\d,)[1-9]\d{{0,2}}(?:[,. ']\d{{3}}){{1,3}}|\d{{1,12}})"
    rf"(?:[.,](?P<part>\d{{1,3}}))?{_UNIT}"
    r"|(?<![\w/.,-])(?P<grouped>[1-9]\d{0,2}(?:,\d{3}){1,3})(?![\w,])",
    re.I,
)
_TOKEN = re.compile(r"[^\W_]+(?:[-/_.][^\W_]+)*")
_SPACED_PREFIX = re.compile(r"(?<![\w/-])([A-Z]{2,4}|[a-z]{2,3}|[A-Z])(?: | ?- | -)$")
_NO_PREFIX = IDLE | {"kg", "net", "qty", "wet", "dry", "bag", "see", "not", "per", "tare", "re", "fw", "fwd"}
_MISREAD = re.compile(r"(?<=\d)[oilsbz]+(?=\d)|(?<=\d)[oils]+\b|(?<=[-/_. ])[oilsb]+(?=\d)")
_PUNCTUATION = re.compile(r"[\W_]")
_YEAR = re.compile(r"20[1-3]\d")


class Sort(IntEnum):
    CODE = 0
    WEIGHT = 1
    DATE = 2


@dataclass(frozen=True, slots=True)
class Mark:
    """`digits` are a code's running number as written, and `series` is the rest of it. A date's are MMDD and YYYY."""

    sort: Sort
    written: str
    digits: str
    series: str = ""

    @property
    def number(self) -> str:
        return self.digits.lstrip("0")

    @property
    def spelling(self) -> str:
        """Without case and punctuation."""
        return _PUNCTUATION.sub("", self.written.casefold())

    @property
    def look(self) -> str:
        """What two codes share if they differ only in characters that look alike."""
        return self.spelling.translate(_LOOKALIKES)


def code_of(written: str) -> Mark:
    """Any identifier as a mark, even one with no digit."""
    text = _MISREAD.sub(lambda letters: letters[0].translate(_LOOKALIKES), written.casefold())
    runs = list(re.finditer(r"[0-9]+", text))
    if not runs:
        return Mark(Sort.CODE, written, "", text)
    run = max(reversed(runs), key=lambda each: (not _YEAR.fullmatch(each[0]), min(len(each[0]), 3)))
    rest = _PUNCTUATION.sub("", text[: run.start()] + text[run.end() :])
    return Mark(Sort.CODE, written, run[0], rest.translate(_LOOKALIKES))


@lru_cache(1024)
def take_marks(text: str) -> tuple[tuple[Mark, ...], str]:
    """The marks of one line, and the text that is left without them."""
    text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    dates = [mark for found in _DATE.finditer(text) for mark in _dates(found[0])]
    text = _MONTH_AND_YEAR.sub(r"\1", _DATE.sub(" ; ", text))
    weights = [_weight(found) for found in _WEIGHT.finditer(text)]
    text = _WEIGHT.sub(" ; ", text)
    codes, rest, done = [], [], 0
    for start, end in _code_spans(text):
        codes.append(code_of(text[start:end]))
        rest.append(text[done:start])
        done = end
    codes = [each for each in codes if each.series or len(each.digits) > 2]
    return (*codes, *weights, *dates), " ".join([*rest, text[done:]])


def _dates(written: str) -> Iterator[Mark]:
    for day in dates_of(written):
        yield Mark(Sort.DATE, written, f"{day:%m%d}", "" if day.year == NO_YEAR else str(day.year))


def _weight(found: re.Match[str]) -> Mark:
    whole, part = re.sub(r"\D", "", found["whole"] or found["grouped"]), (found["part"] or "").rstrip("0")
    return Mark(Sort.WEIGHT, found[0], f"{whole}.{part}" if part else whole)


def _code_spans(text: str) -> Iterator[tuple[int, int]]:
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if end - start <= _LONGEST_CODE and re.search("[0-9]", token[0]) and not _ORDINAL.fullmatch(token[0]):
            prefix = _SPACED_PREFIX.search(text, max(0, start - 8), start) if token[0][0].isdigit() else None
            yield (prefix.start() if prefix and prefix[1].casefold() not in _NO_PREFIX else start), end

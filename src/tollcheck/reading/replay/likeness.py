"""What another note of the same shape must share with this one, for the reader to take the same words from it.

Values are the tape's business. Besides those, the reader sees of digits only what is tested here: leading zeros,
which are known identifiers or dates, and what it asks for by `Token.spelling` and `Token.digits`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from tollcheck.core.dates import MONTH, dates_of
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import Index, shape_of
from tollcheck.reading.shapes import Remembered, nines
from tollcheck.reading.tokens import Sort, Token, is_a_date

_FIRST_DIGITS = re.compile(r"(?<![0-9])(?<![0-9][,'’])(?=[0-9])(0*)([1-9]?)")
# With other digits, these could be cut into other tokens.
_LIKE_A_DATE_OR_TIME = re.compile(
    r"(?=[\djfmasond])(?:\d++(?:[-/.:h]\d+)+"
    rf"|(?:\d++(?:st|nd|rd|th)?(?: of)?\W{{0,2}})?{MONTH}(?:\W{{0,4}}\d+(?:st|nd|rd|th)?){{0,2}})",
    re.I,
)
_LONGEST_WORD_WITH_A_DIGIT = 3  # m2, 1/2
# Tokens are compared in pairs, which would cost a long note more than reading it again.
_MOST_TOKENS, _LONGEST_TEXT = 400, 4000

days_in: Remembered[str, tuple[date, ...] | None] = Remembered(lambda text: dates_of(text) if is_a_date(text) else None)


class Placed(NamedTuple):
    """A token, and where it stands in the whole text of its note."""

    token: Token
    start: int
    end: int


class Unrepeatable(Exception):
    """The note was held, or says more than a recording keeps."""


class Likeness:
    def __init__(self, text: str, tokens: Sequence[Placed], ref: str, setting: Setting) -> None:
        if len(tokens) > _MOST_TOKENS or len(text) > _LONGEST_TEXT:
            raise Unrepeatable
        self._own = [slice(start, end) for token, start, end in tokens if token.has("own")]
        if not self._own or any(each.token.has("foreign") for each in tokens):
            raise Unrepeatable
        dates, free = _free_dates(tokens), _free_tokens(text, tokens)
        self._dates = [(slice(start, end), len(days_in[token.text] or ())) for token, start, end in dates]
        fixed = {each.start() for each in re.finditer("[0-9]", text)}
        fixed -= {at for each in (*free, *dates) for at in range(each.start, each.end)}
        runs = [(each.start, run) for each in free for run in _FIRST_DIGITS.finditer(each.token.text)]
        fixed |= {start + at for start, run in runs for at in range(*run.span(1))}
        self._fixed = _picker(sorted(fixed))
        self._leading = _picker([start + run.start(2) for start, run in runs if run[2]])
        self._digits = self._fixed(text)
        compared = [each for each in tokens if each.token.is_compared or each in dates]
        self._pairs = list(_pairs(text, compared, [*free, *dates]))
        self._is_booked = ref in setting.refs
        named = (each for each in _names(text, setting.refs) if each[0] not in self._own)
        self._refs = [(span, unit, name and name == ref) for span, unit, name in named]
        self._batches = [(span, unit, bool(name)) for span, unit, name in _names(text, setting.batches)]

    def holds_for(self, text: str, ref: str, setting: Setting) -> bool:
        if self._fixed(text) != self._digits or "0" in self._leading(text):
            return False
        if (ref in setting.refs) is not self._is_booked:
            return False
        for span in self._own:
            if text[span] != ref:
                return False
        for one, other, are_alike in self._pairs:
            if (text[one] == text[other]) is not are_alike:
                return False
        for span, readings in self._dates:
            if len(days_in[text[span]] or ()) != readings:
                return False
        for span, is_before_unit, is_own in self._refs:
            name = setting.refs.written_as(text[span], is_before_unit)
            if (name and name == ref) != is_own:
                return False
        for span, is_before_unit, is_known in self._batches:
            if bool(setting.batches.written_as(text[span], is_before_unit)) is not is_known:
                return False
        return True


def _picker(places: Sequence[int]) -> Callable[[str], Sequence[str]]:
    """Takes the characters at the places from a text, in one call."""
    return itemgetter(*places) if places else itemgetter(slice(0))


def _free_dates(tokens: Sequence[Placed]) -> list[Placed]:
    """A note's dates may be any while it has only one day, and no time: then nothing is put in order by them."""
    dates = [each for each in tokens if each.token.sort is Sort.DATE]
    is_one_day = len({each.token.text for each in dates}) == 1 and days_in[dates[0].token.text]
    return dates if is_one_day and all(each.token.sort is not Sort.TIME for each in tokens) else []


def _free_tokens(text: str, tokens: Sequence[Placed]) -> list[Placed]:
    """The numbers and codes that may have other digits."""
    risky = [each.span() for each in _LIKE_A_DATE_OR_TIME.finditer(text)]

    def is_free(token: Token, start: int, end: int) -> bool:
        if token.sort not in (Sort.NUMBER, Sort.CODE) or token.is_asked_for or token.has("spelt"):
            return False
        is_short_code = token.sort is Sort.CODE and end - start <= _LONGEST_WORD_WITH_A_DIGIT
        return token.has("own batch_id") or not (is_short_code or any(a < end and start < b for a, b in risky))

    return [each for each in tokens if is_free(*each)]


def _pairs(text: str, tokens: Sequence[Placed], free: Sequence[Placed]) -> Iterator[tuple[slice, slice, bool]]:
    """Tokens that could be written alike, leading zeros apart."""
    by_shape: dict[str, list[tuple[slice, bool]]] = {}
    for each in tokens:
        written = text[each.start : each.end].lstrip("0")
        if "9" in (shape := shape_of(written)):
            by_shape.setdefault(shape, []).append((slice(each.end - len(written), each.end), each in free))
    for alike in by_shape.values():
        if len({nines(text[span]) for span, _ in alike}) > 1:
            raise Unrepeatable  # they differ in letter case, which the reader does not see
        for (one, is_free), (other, is_other_free) in combinations(alike, 2):
            if is_free or is_other_free:
                yield one, other, text[one] == text[other]


def _names(text: str, index: Index) -> Iterator[tuple[slice, bool, str]]:
    """Each place where an identifier could stand, and the one that does."""
    offset = 0
    for line in re.split("[\n\0]", text):
        for start, end, is_before_unit in index.places[nines(line)]:
            yield slice(offset + start, offset + end), is_before_unit, index.written_as(line[start:end], is_before_unit)
        offset += len(line) + 1

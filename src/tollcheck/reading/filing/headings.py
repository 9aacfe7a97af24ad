"""The reference that a line may head a note with."""

import re
from functools import lru_cache

from msgspec import Struct

from tollcheck.core.places import Line
from tollcheck.reading.filing.pieces import IDENTIFIER, LONGEST_HEADING, NUMBERED, TICKET
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import shape_of
from tollcheck.reading.shapes import nines

_CODE = re.compile(IDENTIFIER, re.I)
_POINTS_AWAY = re.compile(
    r"\b(?:against|replaces|supersedes|see|previous|earlier|last|our|your|their|original|of|with|from|as|than|on|under)"
    r"\b[\s\w]{0,18}[\s.:#(]*$",
    re.I,
)
_MENTIONS = re.compile(r"\b(?:from|ex|against|using|see|previous|earlier|last|follows|same as)\b[\s\w]{0,18}[\s.:#(]*$")
_AMENDED = re.compile(r"(.+?)(?:-\d|[-/]?[A-Z]\d?|[-/ ]?rev\d?)", re.I)


class Heading(Struct, frozen=True, gc=False):
    """`before` is the shape of what stands before the reference."""

    ref: str
    before: str
    is_booked: bool

    @property
    def is_a_mention(self) -> bool:
        return bool(_MENTIONS.search(self.before + " "))

    @property
    def points_away(self) -> bool:
        return bool(_POINTS_AWAY.search(self.before + " "))


def heading_in(line: Line, setting: Setting) -> Heading | None:
    """The first reference on a line: a booked one, or a code of a booked series."""
    text, refs = line.text[:LONGEST_HEADING], setting.refs
    booked = refs.find(text)
    before, codes = _opening(refs.shapes, text[: booked[0].start] if booked else text)
    for start, end, original in codes:
        if not setting.batches.find(text[start:end]) and (original == end or text[start:original] in refs):
            return Heading(text[start:end], _shape(text[:start]), False)
    return Heading(booked[0].identifier, before, True) if booked else None


@lru_cache(maxsize=4096)
def _opening(series: frozenset[str], text: str) -> tuple[str, list[tuple[int, int, int]]]:
    return _opening_of_shape(series, nines(text))


@lru_cache(maxsize=4096)
def _opening_of_shape(series: frozenset[str], shape: str) -> tuple[str, list[tuple[int, int, int]]]:
    return _shape(shape), codes_of_a_series(series, shape)


def codes_of_a_series(series: frozenset[str], shape: str) -> list[tuple[int, int, int]]:
    """The start and end of each, and where it ends without the suffix that an amended note has."""
    found = []
    for code in _CODE.finditer(shape[:LONGEST_HEADING]):
        if shape_of(code[1]) in series:
            found += [(*code.span(), code.end())] if not code[1].isdigit() or _is_labelled(code) else []
        elif amended := _AMENDED.fullmatch(code[1]):
            may_be_booked = shape_of(amended[1]) in series or amended[1].isdigit()
            found += [(*code.span(), code.start() + amended.end(1))] if may_be_booked else []
    return found


def _is_labelled(code: re.Match[str]) -> bool:
    is_labelled = any(each.start(1) == code.start() for each in NUMBERED.finditer(code.string))
    return is_labelled and not TICKET.search(code.string[: code.end()])


def _shape(text: str) -> str:
    return " ".join(re.sub(r"\d+", "0", text.casefold()).split())

"""The reference that a line may head a note with."""

import re
from typing import NamedTuple

from tollcheck.core.places import Line
from tollcheck.reading.filing.pieces import IDENTIFIER, LONGEST_HEADING, NUMBERED, TICKET
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import shape_of

_CODE = re.compile(IDENTIFIER, re.I)
_POINTS_AWAY = re.compile(
    r"\b(?:against|replaces|supersedes|see|previous|earlier|last|our|your|their|original|of|with|from|as|than|on|under)"
    r"\b[\s\w]{0,18}[\s.:#(]*$",
    re.I,
)
_MENTIONS = re.compile(r"\b(?:from|ex|against|using|see|previous|earlier|last|follows|same as)\b[\s\w]{0,18}[\s.:#(]*$")
_AMENDED = re.compile(r"(.+?)(?:-\d|[-/]?[A-Z]\d?|[-/ ]?rev\d?)", re.I)


class Heading(NamedTuple):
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
    text = line.text[:LONGEST_HEADING]
    booked = next(iter(setting.refs.find(text)), None)
    for code in _CODE.finditer(text, 0, booked.start if booked else len(text)):
        if _is_of_a_series(code, setting):
            return Heading(code[1], _shape(text[: code.start()]), False)
    return booked and Heading(booked.identifier, _shape(text[: booked.start]), True)


def _is_of_a_series(code: re.Match[str], setting: Setting) -> bool:
    if setting.batches.find(code[1]):
        return False
    if shape_of(code[1]) not in setting.refs.shapes:
        amended = _AMENDED.fullmatch(code[1])
        return bool(amended and amended[1] in setting.refs)
    if not code[1].isdigit():
        return True
    is_labelled = any(each.start(1) == code.start() for each in NUMBERED.finditer(code.string))
    return is_labelled and not TICKET.search(code.string[: code.end()])


def _shape(text: str) -> str:
    return " ".join(re.sub(r"\d+", "0", text.casefold()).split())

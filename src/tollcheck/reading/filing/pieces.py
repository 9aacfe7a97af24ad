"""A piece of paperwork, the signs by which it is filed, and the files that it goes into."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.readings import Held
from tollcheck.reading.layout.mail import messages
from tollcheck.reading.paper import Setting, Sheet
from tollcheck.reading.tokens import Token, tokenise

LONGEST_HEADING = 500
IDENTIFIER = r"(?<![\w/.,-])([^\W_][\w/-]*\d[\w/-]*|\d)(?![\w/-]|[.,]\d| ?kg)"
NUMBERED = re.compile(
    r"\b(?:note|docket|voucher|slip|challan|grn|receipt|advice|ticket|pass|waybill|document|ref|reference)\b"
    rf"[\s.:#]*(?:(?:no|nr|n[°º]|number)\b[\s.:#]*|n[°º]\s*)?{IDENTIFIER}",
    re.I,
)
TICKET = re.compile(rf"\b(?:ticket|tkt)\b[\s.:#]*(?:(?:no|nr|number)\b[\s.:#]*)?{IDENTIFIER}", re.I)
WEIGHT = re.compile(r"\d ?(?:kg|kilo|lb|t\b|tonne)|\b(?:nett?|gross|qty|quantity|weight)\b\D{0,12}\d", re.I)


class Piece(Struct, eq=False):
    """`heading` is the shape of what stands before its reference. An entry is one movement of a day book."""

    lines: list[Line]
    ref: str = ""
    heading: str = ""
    above: "Piece | None" = None
    is_entry: bool = False

    def labelled(self, pattern: re.Pattern[str]) -> set[str]:
        return {identity(found) for line in self.lines for found in pattern.findall(line.text)}


class Reversal(NamedTuple):
    """`of` is the note that it names, if it names one."""

    of: str
    is_rework: bool


class Filed(Struct):
    """One reference's paperwork. It is `held` if filing alone has shown a doubt. `successors` say they replace it.

    `sends_back` is another note that it names while speaking of goods that go back.
    """

    ref: str
    sheets: list[Sheet] = field(default_factory=list)
    held: Held | None = None
    reversal: Reversal | None = None
    sends_back: str = ""
    successors: list["Filed"] = field(default_factory=list)


class Filing(Struct):
    notes: dict[str, Filed] = field(default_factory=dict)
    untied: list[Line] = field(default_factory=list)

    def of(self, ref: str) -> Filed:
        return self.notes.setdefault(identity(ref), Filed(ref))


def is_mail(lines: Sequence[Line]) -> bool:
    return bool(messages(lines[:30])[0].headers)


def has_weight(lines: Sequence[Line]) -> bool:
    return any(WEIGHT.search(line.text) for line in lines)


def tokenised(lines: Sequence[Line], setting: Setting) -> list[list[Token]]:
    short = (replace(line, text=line.text[:LONGEST_HEADING]) for line in lines)
    return [tokens for line in short if (tokens := tokenise(line, setting.words))]

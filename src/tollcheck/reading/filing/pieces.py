"""A piece of paperwork, the signs by which it is filed, and the files that it goes into."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, field

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.readings import Held
from tollcheck.reading.paper import Setting, Sheet
from tollcheck.reading.references import Index
from tollcheck.reading.tokens import Token, tokenise
from tollcheck.reading.vocabulary import Vocabulary

LONGEST_HEADING = 500
IDENTIFIER = r"(?<![\w/.,-])([^\W_][\w/-]*\d[\w/-]*|\d)(?![\w/-]|[.,]\d| ?kg)"
NUMBERED = re.compile(
    r"\b(?:note|docket|voucher|slip|challan|grn|receipt|advice|ticket|pass|waybill|document|ref|reference)\b"
    rf"[\s.:#]*(?:(?:no|nr|n[°º]|number)\b[\s.:#]*|n[°º]\s*)?{IDENTIFIER}",
    re.I,
)
TICKET = re.compile(rf"\b(?:ticket|tkt)\b[\s.:#]*(?:(?:no|nr|number)\b[\s.:#]*)?{IDENTIFIER}", re.I)
WEIGHT = re.compile(r"\d ?(?:kg|kilo|lb|t\b|tonne)|\b(?:nett?|gross|qty|quantity|weight)\b\D{0,12}\d", re.I)

# A line's signs. A rule is EMPTY too. The last three say that it may name a reference, label a second number, or
# speak of a reversal or a replacement.
EMPTY, RULE, NEW_PAGE, WEIGHTS, TICKETS, MAY_NAME, SECOND, RELATES = (1 << bit for bit in range(8))


class Piece(Struct, eq=False, gc=False):
    """`heading` is the shape of what stands before its reference. An entry is one movement of a day book."""

    lines: tuple[Line, ...]
    signs: Sequence[int]
    ref: str = ""
    heading: str = ""
    above: "Piece | None" = None
    is_entry: bool = False

    def part(self, start: int, end: int, ref: str = "", heading: str = "") -> "Piece":
        return Piece(self.lines[start:end], self.signs[start:end], ref, heading)

    def shows(self, sign: int, start: int = 0, end: int | None = None) -> bool:
        return any(each & sign for each in self.signs[start:end])

    def others(self, refs: Index) -> list[str]:
        """The booked references that it names, but for its own."""
        named = []
        for at, sign in enumerate(self.signs):
            if sign & MAY_NAME:
                for each in refs.find(self.lines[at].text):
                    if each.identifier != self.ref:
                        named.append(each.identifier)
        return named

    def labelled(self, pattern: re.Pattern[str]) -> set[str]:
        return {identity(found) for line in self.lines for found in pattern.findall(line.text)}


class Reversal(NamedTuple):
    """`of` is the note that it names, if it names one."""

    of: str
    is_rework: bool


class Filed(Struct, gc=False):
    """One reference's paperwork. It is `held` if filing alone has shown a doubt. `successors` say they replace it.

    `sends_back` is another note that it names while speaking of goods that go back.
    """

    ref: str
    sheets: list[Sheet]
    held: Held | None = None
    reversal: Reversal | None = None
    sends_back: str = ""
    successors: list["Filed"] = field(default_factory=list)


class Filing(Struct):
    notes: dict[str, Filed] = field(default_factory=dict)
    untied: list[Line] = field(default_factory=list)

    def of(self, ref: str) -> Filed:
        return self.notes.setdefault(identity(ref), Filed(ref, []))


def has_weight(lines: Sequence[Line]) -> bool:
    return any(WEIGHT.search(line.text) for line in lines)


def tokenised(lines: Sequence[Line], setting: Setting) -> list[list[Token]]:
    """For the words alone: the tokens are shared, and their lines have only a text."""
    return [tokens for line in lines if (tokens := _tokens(line.text[:LONGEST_HEADING], setting.words))]


@lru_cache(maxsize=1024)
def _tokens(text: str, words: Vocabulary) -> list[Token]:
    return tokenise(Line("", 0, text), words)

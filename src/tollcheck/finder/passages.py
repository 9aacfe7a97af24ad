"""Cut a document into passages: about one note, one mail or one row of an export each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tollcheck.core.places import Document, Line
from tollcheck.finder.marks import Mark, Sort, take_marks

_FULL = 700  # characters, which the models read whole
_RULE = re.compile(r"\s*(?:[-=_*~#] ?){10,}\s*$")
_MAIL = re.compile(r"\s*subject:", re.I)
_ENVELOPE = re.compile(r"\s*(?:to|cc|date|sent|message-id|mime-version|content-[\w-]+):", re.I)
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class Passage:
    lines: tuple[Line, ...]

    @cached_property
    def marks(self) -> list[tuple[int, Mark]]:
        """Each with the position of its line."""
        return [(at, mark) for at, line in enumerate(self.lines) for mark in take_marks(line.text)[0]]

    @property
    def own_code(self) -> Mark | None:
        """The first code, which is the paper's own number if it has one."""
        return next((mark for _, mark in self.marks if mark.sort is Sort.CODE), None)

    @property
    def text(self) -> str:
        return "\n".join(line.text.strip() for line in self.lines)

    @property
    def caption(self) -> str:
        """What people call the paper by, and it does not say in words: that it is a mail, and its month."""
        dates = [mark for _, mark in self.marks if mark.sort is Sort.DATE]
        month = _MONTHS.split()[int(dates[0].digits[:2]) - 1] if dates else ""
        is_mail = any(_MAIL.match(line.text) for line in self.lines)
        return f"{'Mail email' * is_mail} {month}".strip()

    @property
    def gist(self) -> str:
        """What the models read: the words, without the envelope and the numbers, which mean nothing to them."""
        said = [take_marks(line.text)[1] for line in self.lines if not _ENVELOPE.match(line.text)]
        words = " ".join([self.caption, *said]).replace(" ; ", " ").split()
        return " ".join(words) or self.text


def passages_of(document: Document) -> Iterator[Passage]:
    for _, page in groupby(document.lines, lambda line: (line.part, line.sheet, line.page)):
        for sheet in _sheets([piece for line in page for piece in _pieces(line)]):
            yield from map(Passage, _filled(sheet))


def _pieces(line: Line) -> Iterator[Line]:
    """As plain, valid text. A paragraph that was saved as one long line is cut between its words."""
    text, part = (each.encode(errors="replace").decode() for each in (line.text, line.part))
    for piece in [text] if len(text) <= _FULL else re.findall(rf"\S.{{0,{_FULL - 1}}}(?!\S)|\S{{{_FULL}}}", text, re.S):
        yield Line(line.file, line.number, piece, part, line.sheet, line.page, line.box)


def _sheets(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A new note starts at a rule, or at a line that is headed like the first but with another number."""
    sheet: list[Line] = []
    heading: tuple[str, str, str] | None = None
    has_weight = False
    for line in lines:
        marks = take_marks(line.text)[0]
        own = _heading(line, marks)
        is_rule = bool(_RULE.match(line.text))
        is_next = own and heading and own[:2] == heading[:2] and own != heading
        if sheet and (is_next or "\f" in line.text or (is_rule and (has_weight or not heading))):
            yield sheet
            sheet, heading, has_weight = [], None, False
        if line.text.strip() and not is_rule:
            sheet.append(line)
            heading = heading or own
            has_weight = has_weight or any(mark.sort is Sort.WEIGHT for mark in marks)
    if sheet:
        yield sheet


def _heading(line: Line, marks: Sequence[Mark]) -> tuple[str, str, str] | None:
    """The words before a line's first code, whether that has a series, and the code."""
    if not marks or marks[0].sort is not Sort.CODE:
        return None
    before = line.text.partition(marks[0].written)[0]
    return re.sub(r"[\W\d_]", "", before.casefold()), "series" * bool(marks[0].series), marks[0].look


def _filled(sheet: Sequence[Line]) -> Iterator[tuple[Line, ...]]:
    start = size = 0
    for at, line in enumerate(sheet):
        length = len(" ".join(line.text.split()))
        if size and size + length > _FULL:
            yield tuple(sheet[start:at])
            start, size = at, 0
        size += length
    yield tuple(sheet[start:])

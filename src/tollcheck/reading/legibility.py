"""Hold a note whose quantity rests on something that OCR was not sure of.

Each doubt is tried: the note is read again with that figure changed. If the quantity stays the same, the figure
does not matter. If the note's figures then disagree, the paper's own arithmetic has confirmed it. Otherwise it holds.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.dates import DATE
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note, Reason, Settled
from tollcheck.reading.filing import Filed
from tollcheck.reading.paper import Setting

Reader = Callable[[Filed, tuple[Line, ...], Setting], Note]

_MAX_TRIALS = 12
_UNREAD_WORDS = 3
_UNREAD_INK = "\ufffd"
_STRUCK = "~~"
_DISAGREEMENTS = (Reason.FIGURES_DISAGREE, Reason.COPIES_DIFFER)
_MAY_BE_MISREADINGS = (*_DISAGREEMENTS, Reason.NO_QUANTITY, Reason.UNCLEAR_FIGURE, Reason.UNEXPLAINED_WEIGHT)
_LIKE_DIGITS = re.compile(r"\W*(?:\w{1,2}|[OoDQIiltTJZzSsAGbBgqE][OoDQIiltTJZzSsAGbBgqE\W]*(?:kg)?)\W*")
_WHEN = re.compile(rf"(?:{DATE}|[0-2]?\d:[0-5]\d(?::\d\d)?)[.,]?", re.I)
_NO_WEIGHT_FOLLOWS = re.compile(
    r"\b(?:dated?|time|vehicle|lorry|truck|trailer|reg|registration|plate|driver|haulier|carrier|signed|signature"
    r"|tel|phone|fax)\b(?: (?:no|reg|by|in|out))?[.:]*\s*(?:\S+ ){0,2}$",
    re.I,
)
_WEIGHT = re.compile(r"\b(?:nett?|gross|tare|weight|qty|quantity)\b|(?<![a-z])(?:kgs?|lbs?|tonnes?)\b", re.I)


class _Finding(Enum):
    HARMLESS = auto()
    CONFIRMED = auto()
    MATTERS = auto()


class _Doubt(Struct, frozen=True):
    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    def touches(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end

    @property
    def has_digit(self) -> bool:
        return any(character.isdigit() for character in self.text)

    @property
    def is_defaced(self) -> bool:
        """Struck out or written over. Arithmetic cannot tell whether such a figure still stands."""
        return _UNREAD_INK in self.text or _STRUCK in self.text


def read_legibly(filed: Filed, setting: Setting, read: Reader) -> Note:
    """What `read` makes of the note, unless that depends on an unsure part of a scan."""

    def reread(paperwork: Filed) -> Note:
        return read(paperwork, tuple(line for sheet in paperwork.sheets for line in sheet.lines), setting)

    note = reread(filed)
    doubts = [_Doubt(line, *span) for line in note.lines for span in line.unsure]
    if isinstance(note.reading, Held):
        return _with_cause(replace(note, accepted=None), note.reading, doubts)
    holding = _in_reference(doubts, note, setting) or _in_remarks(doubts)
    holding = holding or _in_quantity(doubts, note.reading, filed, reread)
    if not holding:
        return note
    held = _held(holding, Held(Reason.UNSURE_SCAN, (), (note.reading.quantity,)))
    return replace(note, reading=held, dry=None, accepted=None)


def _held(doubts: Sequence[_Doubt], held: Held) -> Held:
    lines = tuple(dict.fromkeys([*(doubt.line for doubt in doubts), *held.lines]))
    return Held(Reason.UNSURE_SCAN, lines, held.candidates, ", ".join(doubt.text for doubt in doubts))


def _with_cause(note: Note, held: Held, doubts: Sequence[_Doubt]) -> Note:
    """A note that is held for its figures is held for the scan, if the scan may be why."""
    figures = [doubt for doubt in doubts if (doubt.has_digit or doubt.is_defaced) and not _is_beside_the_point(doubt)]
    causes = [doubt for doubt in figures if doubt.line in held.lines or held.reason is Reason.NO_QUANTITY]
    if held.reason is Reason.NO_QUANTITY and not causes:
        causes = [doubt for doubt in doubts if doubt.line in held.lines and not _is_beside_the_point(doubt)]
    elif held.reason is Reason.UNEXPLAINED_REMARK:
        causes = [doubt for doubt in _in_remarks(doubts) if doubt.line in held.lines]
    elif held.reason not in _MAY_BE_MISREADINGS:
        return note
    return replace(note, reading=_held(causes, held)) if causes else note


def _in_reference(doubts: Sequence[_Doubt], note: Note, setting: Setting) -> list[_Doubt]:
    """Doubts in the note's own reference, on a page that does not also give it surely."""
    unsure, sure_pages = [], set()
    for line in note.lines:
        for found in setting.refs.find(line.text):
            if identity(found.identifier) == identity(note.ref):
                within = [each for each in doubts if each.line == line and each.touches(found.start, found.end)]
                unsure += within
                if not within:
                    sure_pages.add((line.source, line.page))
    return [doubt for doubt in unsure if (doubt.line.source, doubt.line.page) not in sure_pages]


def _in_remarks(doubts: Sequence[_Doubt]) -> list[_Doubt]:
    """Writing that could not be read may be a correction: a line of unsure words, or a mark that stands alone."""
    words = [doubt for doubt in doubts if _is_writing(doubt) and not _is_beside_the_point(doubt)]
    return [
        doubt
        for doubt in words
        if doubt.line.text.strip() == _UNREAD_INK or sum(each.line == doubt.line for each in words) >= _UNREAD_WORDS
    ]


def _is_writing(doubt: _Doubt) -> bool:
    return doubt.is_defaced or sum(character.isalpha() for character in doubt.text) > 1


def _is_beside_the_point(doubt: _Doubt) -> bool:
    """A date, a time, or whatever is labelled as one of those, a vehicle or a name."""
    if _WHEN.fullmatch(doubt.text):
        return True
    label = _NO_WEIGHT_FOLLOWS.search(doubt.line.text[: doubt.start])
    cell_end = doubt.end + len(doubt.line.text[doubt.end :].split("  ")[0])
    return label is not None and not _WEIGHT.search(doubt.line.text[label.start() : cell_end])


def _in_quantity(
    doubts: Sequence[_Doubt], settled: Settled, filed: Filed, read: Callable[[Filed], Note]
) -> list[_Doubt]:
    """One sum confirms one unsure figure. It confirms several only if the quantity itself was read surely."""
    figures = [doubt for doubt in doubts if _may_be_figure(doubt) and not _is_beside_the_point(doubt)]
    if len(figures) > _MAX_TRIALS:
        return figures
    findings = {doubt: _tried(doubt, settled, filed, read) for doubt in figures}
    mattering = [doubt for doubt in figures if findings[doubt] is _Finding.MATTERS]
    confirmed = [doubt for doubt in figures if findings[doubt] is _Finding.CONFIRMED]
    is_quantity_unsure = any(doubt.line == settled.line for doubt in confirmed)
    return mattering or (confirmed if is_quantity_unsure and len(confirmed) > 1 else [])


def _may_be_figure(doubt: _Doubt) -> bool:
    return doubt.has_digit or doubt.is_defaced or bool(_LIKE_DIGITS.fullmatch(doubt.text))


def _tried(doubt: _Doubt, settled: Settled, filed: Filed, read: Callable[[Filed], Note]) -> _Finding:
    finding = _Finding.HARMLESS
    for text in _other_readings(doubt, settled):
        note = read(_rewritten(filed, doubt, text))
        other = note.reading
        if isinstance(other, Settled) and _shares(other) == _shares(settled):
            if _bases(note) != _bases(read(filed)):
                return _Finding.MATTERS
            continue
        is_number = doubt.has_digit and not doubt.is_defaced
        if not (is_number and isinstance(other, Held) and other.reason in _DISAGREEMENTS):
            return _Finding.MATTERS
        finding = _Finding.CONFIRMED
    return finding


def _other_readings(doubt: _Doubt, settled: Settled) -> Iterator[str]:
    """The figure with another last digit. What was not read as a figure is tried as one near the quantity."""
    if doubt.has_digit and not doubt.is_defaced:
        yield re.sub(r"\d(?!\d|[.,']\d)", lambda digit: "2" if digit[0] == "1" else "1", doubt.text)
    elif _STRUCK in doubt.text:
        yield doubt.text.replace(_STRUCK, "")
    if doubt.is_defaced or not re.match(r"\W*\d[\d.,']*(?:[a-z]{1,6})?\W*$", doubt.text):
        yield str(int(settled.quantity) + 1)


def _bases(note: Note) -> list[object]:
    return [each.quantity if isinstance(each, Settled) else None for each in (note.dry, note.accepted)]


def _shares(settled: Settled) -> object:
    parts = [(part.quantity, part.batch_ids) for part in settled.parts]
    return settled.quantity, settled.cancelled, parts if len({ids for _, ids in parts}) > 1 else ()


def _rewritten(filed: Filed, doubt: _Doubt, text: str) -> Filed:
    old = doubt.line
    new = replace(old, text=old.text[: doubt.start] + text + old.text[doubt.end :], unsure=())
    sheets = [
        replace(sheet, lines=tuple(new if each == old else each for each in sheet.lines)) for sheet in filed.sheets
    ]
    return replace(filed, sheets=sheets)

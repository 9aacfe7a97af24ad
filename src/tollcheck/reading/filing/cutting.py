"""Cut a document into pieces: at each page, where a new note starts, and where a rule parts off a sheet."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.reading.filing.headings import Heading, heading_in
from tollcheck.reading.filing.numbers import own_number
from tollcheck.reading.filing.pieces import (
    EMPTY,
    MAY_NAME,
    NEW_PAGE,
    NUMBERED,
    RULE,
    WEIGHTS,
    Piece,
    has_weight,
    tokenised,
)
from tollcheck.reading.filing.signs import signs_of
from tollcheck.reading.layout.mail import is_mail, messages
from tollcheck.reading.layout.pages import is_continuation
from tollcheck.reading.paper import Setting

_SUM = re.compile(r"total|\bsum\b|^[\W\d]*(?:kg)?$", re.I)
_PAGE_NUMBER = re.compile(r"\b(?:page|sheet|p\.) ?(\d{1,4})(?: ?(?:of|/) ?(\d{1,4}))?\b", re.I)
_SLIP = re.compile(r"correct|amend|adjust|cancel|void|re-?weigh|continu|memo", re.I)
_RULES = {EMPTY | RULE, EMPTY | RULE | NEW_PAGE}
_MARGIN = 30  # the most lines that stand over or under a day book's entries

Headings = dict[int, Heading]


def cut(document: Piece, setting: Setting) -> list[Piece]:
    pieces: list[Piece] = []
    above = None
    for page in _without_page_numbers(_pages(document), setting):
        headings = _headings(page, setting)
        for piece in _day_book(page.lines, headings, setting) or _sheets(page, headings, setting):
            signs = piece.signs
            start, end = 0, len(signs)
            while start < end and signs[end - 1] & EMPTY:
                end -= 1
            while start < end and signs[start] & EMPTY:
                start += 1
            if start < end:
                piece.lines, piece.signs = piece.lines[start:end], signs[start:end]
                piece.above, above = above, None if piece.is_entry else piece
                pieces.append(piece)
    return pieces


def _piece(lines: Sequence[Line], setting: Setting, ref: str = "", is_entry: bool = False) -> Piece:
    return Piece(tuple(lines), signs_of(lines, setting.refs), ref, is_entry=is_entry)


def _headings(page: Piece, setting: Setting) -> Headings:
    lines = page.lines
    may_name = compress(count(), map(MAY_NAME.__and__, page.signs))
    return {at: heading for at in may_name if (heading := heading_in(lines[at], setting))}


def _pages(document: Piece) -> list[Piece]:
    lines, signs = document.lines, document.signs
    if not lines or not (lines[-1].page or lines[-1].sheet or any(sign & NEW_PAGE for sign in set(signs))):
        return [document]
    starts = [
        at
        for at, (last, line) in enumerate(pairwise(lines), 1)
        if (line.page, line.sheet) != (last.page, last.sheet) or signs[at] & NEW_PAGE
    ]
    return [document.part(start, end) for start, end in pairwise([0, *starts, len(lines)])]


def _without_page_numbers(pages: list[Piece], setting: Setting) -> list[Piece]:
    """A print run numbers the pages of its many notes straight through, which says nothing of any one note."""
    if len(pages) < 2:
        return pages
    numbered = []
    for position, page in enumerate(pages, 1):
        written = [line for line in page.lines if line.text.strip()]
        marks = ((line, _PAGE_NUMBER.search(line.text)) for line in (*written[:3], *written[-3:]))
        number = page.lines[0].page or position
        found = {line for line, mark in marks if mark and int(mark[1]) == number and int(mark[2] or 9999) >= len(pages)}
        if written and not found:
            return pages
        numbered.append({line for line in found if not has_weight([line]) and not heading_in(line, setting)})
    firsts = (next(filter(None, (heading_in(line, setting) for line in page.lines)), None) for page in pages)
    if len({identity(heading.ref) for heading in firsts if heading}) < 2:
        return pages
    return [
        _piece([line for line in page.lines if line not in left_out], setting)
        for page, left_out in zip(pages, numbered, strict=True)
    ]


def _day_book(lines: Sequence[Line], headed: Headings, setting: Setting) -> list[Piece]:
    """One line a movement. Each entry gets the lines over the first, and the remarks under the last."""
    if headed.keys().isdisjoint([at + 1 for at in headed]):
        return []
    rows = {
        at: heading.ref
        for at, heading in headed.items()
        if len(heading.before) < 24 and not heading.points_away and len(re.findall(r"\d+", lines[at].text)) > 2
    }
    if len({identity(ref) for ref in rows.values()}) < 2 or max(rows) - min(rows) >= len(rows):
        return []
    above, below = lines[: min(rows)], lines[max(rows) + 1 :]
    if min(headed) < min(rows) or max(len(above), len(below)) > _MARGIN:
        return []
    entries: dict[str, list[int]] = {}
    for at, ref in rows.items():
        entries.setdefault(identity(ref), []).append(at)
    remarks = [line for line in below if not _SUM.search(line.text)]
    return [
        _piece([*above, *(lines[at] for at in own), *remarks], setting, rows[own[0]], True) for own in entries.values()
    ]


def _sheets(page: Piece, headings: Headings, setting: Setting) -> list[Piece]:
    if is_mail(page.lines):
        if len(notes := _notes_in_mail(page.lines, setting)) > 1:
            return notes
        return [
            page.part(0, len(page.lines), next((each.ref for each in headings.values() if _may_head(each, [])), ""))
        ]
    sheets: list[Piece] = []
    for note in _notes(page, headings):
        if not _RULES.isdisjoint(note.signs[:-1]):
            sheets += _parts(note, setting)
        else:
            sheets.append(note)
    return sheets


def _notes_in_mail(lines: Sequence[Line], setting: Setting) -> list[Piece]:
    """Several notes that are typed one under the other in a mail, each with the mail's sender and date."""
    message, *quoted = messages(lines)
    body = _piece([line for line, _ in message.body], setting)
    notes = [] if quoted else _notes(body, _headings(body, setting))
    if not all(each.ref and each.heading and has_weight(each.lines[1:]) and len(each.lines) > 2 for each in notes):
        return []
    subject = message.headers.get("subject", (None,))[0]
    is_for_some = subject is not None and setting.refs.find(subject.text)
    head = (
        [line for line in lines[: lines.index(notes[0].lines[0])] if line is not subject or not is_for_some]
        if notes
        else []
    )
    return [_piece([*head, *each.lines], setting, each.ref, True) for each in notes]


def _may_head(heading: Heading, so_far: Sequence[Line]) -> bool:
    """A note with a number of its own is not the note for a booking that it only mentions. A slip may be."""
    if not heading.is_booked:
        return not heading.points_away
    own = own_number(so_far) if heading.is_a_mention else ""
    return not own or identity(own) == identity(heading.ref) or any(_SLIP.search(line.text) for line in so_far)


def _notes(page: Piece, headings: Headings) -> list[Piece]:
    """`gap` is where the next note would start: after the last rule, or the last empty line with no weight since."""
    notes, lines = [], page.lines
    own: Heading | None = None
    start = gap = 0
    is_after_rule = False
    for at, sign in enumerate(page.signs):
        if not sign:
            continue
        if sign & EMPTY:
            if sign & RULE or not is_after_rule:
                gap, is_after_rule = at + 1, bool(sign & RULE)
            continue
        heading = headings.get(at)
        if heading and not own and _may_head(heading, [*lines[: min(at, 20)], lines[at]]):
            own, gap, is_after_rule = heading, 0, False
        elif heading and own and _starts_note(heading, own, page, start, gap, at):
            notes.append(page.part(start, gap or at, own.ref, own.before))
            own, start, gap, is_after_rule = heading, gap or at, 0, False
        elif sign & WEIGHTS and not is_after_rule:
            gap = 0
    return [*notes, page.part(start, len(lines), own.ref if own else "", own.before if own else "")]


def _starts_note(heading: Heading, own: Heading, page: Piece, start: int, gap: int, at: int) -> bool:
    """Whether the heading on line `at` ends the note that began at `start` under its `own`."""
    is_same = identity(heading.ref) == identity(own.ref)
    if not is_same and heading.before == own.before and (heading.before or heading.is_booked):
        return True
    is_parted = bool(gap and page.signs[gap - 1] & RULE) and at - gap < 6 and not page.shows(WEIGHTS, gap, at)
    if is_same:
        return is_parted and page.shows(WEIGHTS, start, gap)
    text = page.lines[at].text
    is_title = bool(NUMBERED.search(text)) and len(re.findall(r"\b[a-z]+\b", text)) < 4
    is_parted = is_parted or (is_title and bool(gap))
    return is_parted and (heading.before == own.before or not heading.points_away)


def _parts(note: Piece, setting: Setting) -> Iterator[Piece]:
    """A rule inside a note may only draw a table. It parts off a sheet that is headed as one."""
    starts, is_written = [0], False
    for position, sign in enumerate(note.signs[:-1], 1):
        below = note.part(position, position + 8) if sign & RULE and is_written else None
        if below and _opens_sheet(note.lines[position - 1], below, setting):
            starts.append(position)
            is_written = False
        is_written = is_written or not sign & EMPTY
    for start, end in pairwise([*starts, len(note.lines)]):
        part = note.part(start, end)
        part.ref = note.ref if not start or identity(note.ref) in map(identity, part.others(setting.refs)) else ""
        yield part


def _opens_sheet(rule: Line, below: Piece, setting: Setting) -> bool:
    block = below.lines[: next((at for at, sign in enumerate(below.signs) if sign & RULE), None)]
    is_packet_rule = len(rule.text.strip()) > 70 and rule.text.startswith("  -")
    return bool(block) and (is_packet_rule or is_mail(block) or bool(is_continuation(tokenised(block, setting))))

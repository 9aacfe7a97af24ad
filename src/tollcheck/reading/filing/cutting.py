"""Cut a document into pieces: at each page, where a new note starts, and where a rule parts off a sheet."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.reading.filing.headings import Heading, heading_in
from tollcheck.reading.filing.numbers import own_number
from tollcheck.reading.filing.pieces import NUMBERED, Piece, has_weight, is_mail, tokenised
from tollcheck.reading.layout.mail import messages
from tollcheck.reading.layout.pages import is_continuation
from tollcheck.reading.paper import Setting

_RULE = re.compile(r"\s*(?:[-=_*~#] ?){10,}\s*$")
_SUM = re.compile(r"total|\bsum\b|^[\W\d]*(?:kg)?$", re.I)
_PAGE_NUMBER = re.compile(r"\b(?:page|sheet|p\.) ?(\d{1,4})(?: ?(?:of|/) ?(\d{1,4}))?\b", re.I)
_SLIP = re.compile(r"correct|amend|adjust|cancel|void|re-?weigh|continu|memo", re.I)
_MARGIN = 30  # the most lines that stand over or under a day book's entries


def cut(lines: Sequence[Line], setting: Setting) -> Iterator[Piece]:
    above = None
    for page in _without_page_numbers(_pages(lines), setting):
        for piece in _day_book(page, setting) or _sheets(page, setting):
            written = [at for at, line in enumerate(piece.lines) if not _is_empty(line)]
            if written:
                piece.lines = piece.lines[written[0] : written[-1] + 1]
                piece.above, above = above, None if piece.is_entry else piece
                yield piece


def _pages(lines: Sequence[Line]) -> list[Sequence[Line]]:
    pairs = enumerate(pairwise(lines), 1)
    starts = [
        at for at, (last, line) in pairs if (line.page, line.sheet) != (last.page, last.sheet) or "\f" in line.text
    ]
    return [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]


def _without_page_numbers(pages: list[Sequence[Line]], setting: Setting) -> list[Sequence[Line]]:
    """A print run numbers the pages of its many notes straight through, which says nothing of any one note."""
    if len(pages) < 2:
        return pages
    numbered = []
    for position, page in enumerate(pages, 1):
        written = [line for line in page if line.text.strip()]
        marks = ((line, _PAGE_NUMBER.search(line.text)) for line in (*written[:3], *written[-3:]))
        number = page[0].page or position
        found = {line for line, mark in marks if mark and int(mark[1]) == number and int(mark[2] or 9999) >= len(pages)}
        if written and not found:
            return pages
        numbered.append({line for line in found if not has_weight([line]) and not heading_in(line, setting)})
    firsts = (next(filter(None, (heading_in(line, setting) for line in page)), None) for page in pages)
    if len({identity(heading.ref) for heading in firsts if heading}) < 2:
        return pages
    return [[line for line in page if line not in left_out] for page, left_out in zip(pages, numbered, strict=True)]


def _is_rule(line: Line) -> bool:
    return bool(_RULE.match(line.text))


def _is_empty(line: Line) -> bool:
    return not line.text.strip() or _is_rule(line)


def _day_book(lines: Sequence[Line], setting: Setting) -> list[Piece]:
    """One line a movement. Each entry gets the lines over the first, and the remarks under the last."""
    headed = {at: heading for at, line in enumerate(lines) if (heading := heading_in(line, setting))}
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
    entries: dict[str, Piece] = {}
    for at, ref in rows.items():
        entries.setdefault(identity(ref), Piece([*above], ref, is_entry=True)).lines.append(lines[at])
    for entry in entries.values():
        entry.lines += [line for line in below if not _SUM.search(line.text)]
    return list(entries.values())


def _sheets(lines: Sequence[Line], setting: Setting) -> list[Piece]:
    if is_mail(lines):
        if len(notes := _notes_in_mail(lines, setting)) > 1:
            return notes
        headings = filter(None, (heading_in(line, setting) for line in lines))
        return [Piece(list(lines), next((each.ref for each in headings if _may_head(each, [])), ""))]
    return [part for piece in _notes(lines, setting) for part in _parts(piece, setting)]


def _notes_in_mail(lines: Sequence[Line], setting: Setting) -> list[Piece]:
    """Several notes that are typed one under the other in a mail, each with the mail's sender and date."""
    message, *quoted = messages(lines)
    notes = [] if quoted else _notes([line for line, _ in message.body], setting)
    if not all(each.ref and each.heading and has_weight(each.lines[1:]) and len(each.lines) > 2 for each in notes):
        return []
    subject = message.headers.get("subject", (None,))[0]
    is_for_some = subject is not None and setting.refs.find(subject.text)
    head = (
        [line for line in lines[: lines.index(notes[0].lines[0])] if line is not subject or not is_for_some]
        if notes
        else []
    )
    return [Piece([*head, *each.lines], each.ref, is_entry=True) for each in notes]


def _may_head(heading: Heading, so_far: Sequence[Line]) -> bool:
    """A note with a number of its own is not the note for a booking that it only mentions. A slip may be."""
    if not heading.is_booked:
        return not heading.points_away
    own = own_number(so_far) if heading.is_a_mention else ""
    return not own or identity(own) == identity(heading.ref) or any(_SLIP.search(line.text) for line in so_far)


def _notes(lines: Sequence[Line], setting: Setting) -> list[Piece]:
    """`gap` is where the next note would start: after the last rule, or the last empty line with no weight since."""
    pieces, gap = [Piece([])], 0
    for line in lines:
        piece = pieces[-1]
        is_after_rule = bool(gap) and _is_rule(piece.lines[gap - 1])
        if _is_empty(line):
            gap = gap if is_after_rule and not _is_rule(line) else len(piece.lines) + 1
        elif (heading := heading_in(line, setting)) and not piece.ref and _may_head(heading, [*piece.lines[:20], line]):
            piece.ref, piece.heading, gap = heading.ref, heading.before, 0
        elif heading and piece.ref and _starts_note(piece, line, heading, gap):
            start = gap or len(piece.lines)
            pieces.append(Piece(piece.lines[start:], heading.ref, heading.before))
            del piece.lines[start:]
            gap = 0
        elif not is_after_rule and has_weight([line]):
            gap = 0
        pieces[-1].lines.append(line)
    return pieces


def _starts_note(piece: Piece, line: Line, heading: Heading, gap: int) -> bool:
    is_parted = bool(gap) and _is_rule(piece.lines[gap - 1]) and len(piece.lines) - gap < 6
    is_parted = is_parted and not has_weight(piece.lines[gap:])
    if identity(heading.ref) == identity(piece.ref):
        return is_parted and has_weight(piece.lines[:gap])
    is_title = bool(NUMBERED.search(line.text)) and len(re.findall(r"\b[a-z]+\b", line.text)) < 4
    is_parted = is_parted or (is_title and bool(gap))
    is_headed_alike = heading.before == piece.heading and (bool(heading.before) or heading.is_booked or is_parted)
    return is_headed_alike or (is_parted and not heading.points_away)


def _parts(piece: Piece, setting: Setting) -> Iterator[Piece]:
    """A rule inside a note may only draw a table. It parts off a sheet that is headed as one."""
    starts, is_written = [0], False
    for position, line in enumerate(piece.lines[:-1], 1):
        if _is_rule(line) and is_written and _opens_sheet(line, piece.lines[position : position + 8], setting):
            starts.append(position)
            is_written = False
        is_written = is_written or not _is_empty(line)
    for start, end in pairwise([*starts, len(piece.lines)]):
        lines = piece.lines[start:end]
        named = (identity(each.identifier) for line in lines for each in setting.refs.find(line.text))
        yield Piece(lines, piece.ref if not start or identity(piece.ref) in named else "")


def _opens_sheet(rule: Line, below: Sequence[Line], setting: Setting) -> bool:
    block = below[: next((at for at, line in enumerate(below) if _is_rule(line)), None)]
    is_packet_rule = len(rule.text.strip()) > 70 and rule.text.startswith("  -")
    return bool(block) and (is_packet_rule or is_mail(block) or bool(is_continuation(tokenised(block, setting))))

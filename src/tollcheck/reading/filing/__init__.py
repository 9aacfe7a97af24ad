"""Tie each piece of paperwork to the reference that it is a note for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Document, Line
from tollcheck.reading.layout.mail import messages
from tollcheck.reading.layout.pages import announces, is_continuation
from tollcheck.reading.paper import Setting, Sheet
from tollcheck.reading.references import shape_of
from tollcheck.reading.tokens import Token, tokenise

_RULE = re.compile(r"\s*(?:[-=_*~#] ?){10,}\s*$|\s*\f")
_IDENTIFIER = r"(?<![\w/.,-])([^\W_][\w/-]*\d[\w/-]*|\d)(?![\w/-]|[.,]\d| ?kg)"
_CODE = re.compile(_IDENTIFIER, re.I)
_NUMBERED = re.compile(
    r"\b(?:note|docket|voucher|slip|challan|grn|receipt|advice|ticket|pass|waybill|document|ref|reference)\b"
    rf"[\s.:#]*(?:(?:no|nr|n[°º]|number)\b[\s.:#]*|n[°º]\s*)?{_IDENTIFIER}",
    re.I,
)
_TICKET = re.compile(rf"\b(?:ticket|tkt)\b[\s.:#]*(?:(?:no|nr|number)\b[\s.:#]*)?{_IDENTIFIER}", re.I)
_BATCH = re.compile(rf"\bbatch\b[\s.:#]*(?:no\b[\s.:#]*)?{_IDENTIFIER}", re.I)
_POINTS_AWAY = re.compile(
    r"\b(?:against|replaces|supersedes|see|previous|earlier|last|our|your|their|original|of|with|from|as|than|on|under)"
    r"\b[\s\w]{0,18}[\s.:#(]*$",
    re.I,
)
_WEIGHT = re.compile(r"\d ?(?:kg|kilo|lb|t\b|tonne)|\b(?:nett?|gross|qty|quantity|weight)\b\D{0,12}\d", re.I)


@dataclass(slots=True)
class Filed:
    """One reference's paperwork. `contested` is the first line of a continuation that may be another note's."""

    ref: str
    sheets: list[Sheet] = field(default_factory=list)
    contested: Line | None = None


@dataclass(slots=True)
class Filing:
    notes: dict[str, Filed] = field(default_factory=dict)
    untied: list[Line] = field(default_factory=list)

    def of(self, ref: str) -> Filed:
        return self.notes.setdefault(identity(ref), Filed(ref))


@dataclass(slots=True)
class _Piece:
    lines: list[Line]
    ref: str = ""
    heading: str = ""
    above: "_Piece | None" = None
    awaits: bool | None = None
    is_entry: bool = False

    def labelled(self, pattern: re.Pattern[str]) -> set[str]:
        return {identity(found) for line in self.lines for found in pattern.findall(line.text)}


def file_notes(documents: Sequence[Document], setting: Setting) -> Filing:
    """Every note among the documents, booked or not, keyed by the identity of its reference."""
    filing, seen = Filing(), set()
    pieces: list[_Piece] = []
    for document in documents:
        text = tuple(filter(None, (" ".join(line.text.split()) for line in document.lines)))
        if text not in seen:
            seen.add(text)
            pieces.extend(_pieces(document.lines, setting))
    _tie_loose(pieces, filing, setting)
    mentions: list[tuple[str, Sheet]] = []
    for piece in pieces:
        if piece.ref:
            filing.of(piece.ref).sheets.append(Sheet(tuple(piece.lines)))
            named = {found.identifier: None for line in piece.lines for found in setting.refs.find(line.text)}
            mentions += (
                []
                if piece.is_entry
                else [(ref, Sheet(tuple(piece.lines), True)) for ref in named if identity(ref) != identity(piece.ref)]
            )
    for ref, sheet in mentions:
        if identity(ref) in filing.notes or _is_mail(sheet.lines):
            filing.of(ref).sheets.append(sheet)
    return filing


def _is_mail(lines: Sequence[Line]) -> bool:
    return bool(messages(lines[:30])[0].headers)


def _heading(line: Line, setting: Setting) -> tuple[str, str, bool] | None:
    """The reference that a line may head a note with, the shape of what stands before it, and if it is booked."""
    text = line.text[:500]
    found = [(each.start, each.identifier, True) for each in setting.refs.find(text)[:1]]
    for code in _CODE.finditer(text, 0, found[0][0] if found else len(text)):
        is_series = shape_of(code[1]) in setting.refs.shapes and not setting.batches.find(code[1])
        labelled = any(each.start(1) == code.start() for each in _NUMBERED.finditer(text))
        if (
            is_series
            and (labelled or not code[1].isdigit())
            and not _TICKET.search(text[: code.end()] if code[1].isdigit() else "")
        ):
            found = [(code.start(), code[1], False)]
            break
    if not found:
        return None
    start, ref, booked = found[0]
    return ref, " ".join(re.sub(r"\d+", "0", text[:start].casefold()).split()), booked


def _pieces(lines: Sequence[Line], setting: Setting) -> Iterator[_Piece]:
    """Cut a document where a new note starts, and where a rule parts off a sheet with no reference."""
    is_mail = _is_mail(lines)
    if entries := _register(lines, setting):
        yield from entries
        return
    pieces = [_Piece([])]
    cut = 0
    for previous, line in zip([*lines[:1], *lines], lines, strict=False):
        piece = pieces[-1]
        if line.page != previous.page:
            piece.lines.append(Line(line.file, line.number, "\f", line.part, page=line.page))
            cut = len(piece.lines)
        if _RULE.match(line.text) or not line.text.strip():
            if _RULE.match(line.text) or not (cut and _RULE.match(piece.lines[cut - 1].text)):
                cut = len(piece.lines) + 1
            piece.lines.append(line)
            if "\f" not in line.text or not line.text.strip():
                continue
            piece.lines.pop()
            cut -= 1
        heading = _heading(line, setting)
        if heading and not piece.ref and (heading[2] or not _POINTS_AWAY.search(heading[1] + " ")):
            piece.ref, piece.heading, cut = heading[0], heading[1], 0
        elif heading and piece.ref and not is_mail and _starts_note(piece, line, heading, cut):
            start = cut or len(piece.lines)
            pieces.append(_Piece(piece.lines[start:], heading[0], heading[1]))
            del piece.lines[start:]
            cut = 0
        elif cut and _WEIGHT.search(line.text) and not _RULE.match(piece.lines[cut - 1].text):
            cut = 0
        pieces[-1].lines.append(line)
    above = None
    for piece in pieces:
        for part in _parts(piece, setting) if not is_mail else [piece]:
            while part.lines and (_RULE.fullmatch(part.lines[0].text) or not part.lines[0].text.strip()):
                del part.lines[0]
            while part.lines and (_RULE.fullmatch(part.lines[-1].text) or not part.lines[-1].text.strip()):
                part.lines.pop()
            if part.lines:
                part.above, above = above, part
                yield part


def _register(lines: Sequence[Line], setting: Setting) -> list[_Piece]:
    """A day book, with one line a movement. Each entry gets the lines over the first, and the remarks under the last."""
    headed = [(at, heading) for at, line in enumerate(lines) if (heading := _heading(line, setting))]
    rows = {
        at: heading[0] for at, heading in headed if len(heading[1]) < 24 and len(re.findall(r"\d+", lines[at].text)) > 2
    }
    if len({identity(ref) for ref in rows.values()}) < 2 or max(rows) - min(rows) >= len(rows) or min(rows) > 30:
        return []
    above, below = lines[: min(rows)], lines[max(rows) + 1 :]
    if any(at < min(rows) for at, _ in headed) or len(below) > 30:
        return []
    shared = [line for line in below if not re.search(r"total|\bsum\b|^[\W\d]*(?:kg)?$", line.text, re.I)]
    entries: dict[str, _Piece] = {}
    for at, ref in rows.items():
        entries.setdefault(identity(ref), _Piece([*above], ref)).lines.append(lines[at])
    for entry in entries.values():
        entry.lines += shared
        entry.is_entry = True
    return list(entries.values())


def _starts_note(piece: _Piece, line: Line, heading: tuple[str, str, bool], cut: int) -> bool:
    ref, before, _ = heading
    after_rule = bool(cut) and bool(_RULE.match(piece.lines[cut - 1].text)) and len(piece.lines) - cut < 6
    after_rule = after_rule and not any(_WEIGHT.search(line.text) for line in piece.lines[cut:])
    is_title = bool(_NUMBERED.search(line.text)) and len(re.findall(r"\b[a-z]+\b", line.text)) < 4
    after_rule = after_rule or "\f" in line.text or (is_title and bool(cut) and identity(ref) != identity(piece.ref))
    if identity(ref) == identity(piece.ref):
        return after_rule and any(_WEIGHT.search(each.text) for each in piece.lines[:cut])
    return (before == piece.heading and (bool(before) or heading[2] or after_rule)) or (
        after_rule and not _POINTS_AWAY.search(before + " ")
    )


def _parts(piece: _Piece, setting: Setting) -> Iterator[_Piece]:
    """A rule inside a note may only draw a table. It parts off a sheet that is headed as one."""
    starts = [0]
    for position, line in enumerate(piece.lines[:-1], 1):
        if _RULE.match(line.text) and any(
            each.text.strip() and not _RULE.match(each.text) for each in piece.lines[starts[-1] : position - 1]
        ):
            block = piece.lines[position : position + 8]
            block = block[: next((at for at, each in enumerate(block) if _RULE.match(each.text)), None)]
            is_new = len(line.text.strip()) > 70 and line.text.startswith("  -")
            if block and (is_new or _is_mail(block) or is_continuation(_tokenised(block, setting))):
                starts.append(position)
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        lines = piece.lines[start:end]
        names = not start or any(
            identity(each.identifier) == identity(piece.ref) for line in lines for each in setting.refs.find(line.text)
        )
        yield _Piece(lines, piece.ref if names else "")


def _tokenised(lines: Sequence[Line], setting: Setting) -> list[list[Token]]:
    return [
        tokens for line in lines if (tokens := tokenise(Line(line.file, line.number, line.text[:500]), setting.words))
    ]


def _awaits(piece: _Piece, setting: Setting) -> bool:
    if piece.awaits is None:
        lines = _tokenised(piece.lines, setting)
        piece.awaits = any(announces(tokens) for tokens in lines[1 if is_continuation(lines) else 0 :])
    return piece.awaits


def _tie_loose(pieces: Sequence[_Piece], filing: Filing, setting: Setting) -> None:
    """Give each sheet with no reference to its note: by weigh ticket, by position, or as the one that is awaited."""
    loose = [piece for piece in pieces if not piece.ref]
    if not loose:
        return
    by_ticket: dict[str, set[str]] = defaultdict(set)
    for piece in pieces:
        for ticket in piece.labelled(_TICKET) if piece.ref else ():
            by_ticket[ticket].add(piece.ref)
    for piece in loose:
        continues = bool(is_continuation(_tokenised(piece.lines[:8], setting)))
        owners = {ref for ticket in piece.labelled(_TICKET) for ref in by_ticket.get(ticket, ())}
        own = next((found[1] for line in piece.lines[:4] if (found := _NUMBERED.search(line.text))), "")
        if piece.above and identity(own) in piece.labelled(_TICKET) and not _TICKET.search(piece.lines[0].text):
            own = ""
        if (
            own
            and not continues
            and not owners
            and len(own) > 2
            and any(_WEIGHT.search(line.text) for line in piece.lines)
        ):
            piece.ref = own
            continue
        if not owners or (piece.above and piece.above.ref in owners):
            owners = _by_position(piece, setting) or (_awaiting(piece, pieces, setting) if continues else set())
        if len(owners) == 1:
            piece.ref = owners.pop()
        elif not owners:
            filing.untied.append(piece.lines[0])
            if continues and piece.above and piece.above.ref:
                filing.of(piece.above.ref).contested = piece.lines[0]
        else:
            for ref in sorted(owners):
                filing.of(ref).contested = piece.lines[0]


def _fits(piece: _Piece, note: _Piece, setting: Setting) -> bool:
    named, other = (
        {name for name in each.labelled(_BATCH) if shape_of(name) in setting.batches.shapes} for each in (piece, note)
    )
    return bool(note.ref) and (not named or not other or bool(named & other))


def _by_position(piece: _Piece, setting: Setting) -> set[str]:
    above = piece.above
    if above is None or not _fits(piece, above, setting):
        return set()
    # Two notes in a row that both await a sheet could each own the one that follows.
    rival = above.above
    if rival and rival.ref != above.ref and _fits(piece, rival, setting) and _awaits(rival, setting):
        return {above.ref, rival.ref}
    return {above.ref}


def _awaiting(piece: _Piece, pieces: Sequence[_Piece], setting: Setting) -> set[str]:
    return {each.ref for each in pieces if each is not piece and _fits(piece, each, setting) and _awaits(each, setting)}

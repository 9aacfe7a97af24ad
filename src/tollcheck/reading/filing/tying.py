"""Give each sheet with no reference to its note: by weigh ticket, by position, or as the one that is awaited."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from tollcheck.core.identifiers import identity
from tollcheck.core.readings import Held, Reason
from tollcheck.reading.filing.pieces import IDENTIFIER, NUMBERED, TICKET, Filing, Piece, has_weight, tokenised
from tollcheck.reading.layout.mail import is_mail
from tollcheck.reading.layout.pages import announces, is_continuation
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import shape_of
from tollcheck.reading.shapes import nines
from tollcheck.reading.tokens import has

_BATCH = re.compile(rf"\bbatch\b[\s.:#]*(?:no\b[\s.:#]*)?{IDENTIFIER}", re.I)
_SMALL_PRINT = re.compile(r"confidential|intended (?:recipient|solely|only)|(?:received|sent).{0,30} in error", re.I)
_ANY_PAPER = re.compile("ref|document", re.I)
_AS_A_NOTE = re.compile(r"\b(?:nett?|gross|tare|(?:delivery|d[ei]spatch|movement|received|issue|return) note)\b", re.I)
_HEADLESS = "the sheet under it may be what is left of another note"


def tie_loose(pieces: Sequence[Piece], filing: Filing, setting: Setting) -> None:
    loose = [piece for piece in pieces if not piece.ref]
    if not loose:
        return
    notes = _Notes(pieces, setting)
    for piece in sorted(loose, key=lambda each: is_mail(each.lines)):
        continues = bool(is_continuation(tokenised(piece.lines[:8], setting)))
        owners = {ref for ticket in piece.labelled(TICKET) for ref in notes.by_ticket.get(ticket, ())}
        if not continues and not owners and (own := _own_number(piece)):
            piece.ref = own
            continue
        if not owners and not continues and piece.above and piece.above.ref and _is_a_tail(piece, piece.above):
            filing.of(piece.above.ref).held = Held(Reason.CORRECTION_UNCLEAR, piece.lines[:1], detail=_HEADLESS)
            continue
        if not owners or (piece.above and piece.above.ref in owners):
            owners = notes.by_position(piece) or (notes.awaiting(piece) if continues else set())
        is_cover = is_mail(piece.lines) and piece.lines[0].file in notes.attached and not continues
        if not owners and (is_cover or piece.lines[0].part):
            owners = notes.sent_with(piece)
        if is_cover and not _may_correct(piece, setting) and (len(owners) > 1 or not has_weight(piece.lines)):
            filing.untied += piece.lines[:1] * has_weight(piece.lines)
            continue
        if len(owners) == 1:
            piece.ref = owners.pop()
            notes.add(piece)
            continue
        if not owners:
            filing.untied.append(piece.lines[0])
            owners = {piece.above.ref} if continues and piece.above and piece.above.ref else set()
        for ref in sorted(owners):
            reason = Reason.CORRECTION_UNCLEAR if is_cover else Reason.CONTINUATION_SHARED
            filing.of(ref).held = Held(reason, tuple(piece.lines[: 12 if is_cover else 1]))


def _is_a_tail(piece: Piece, above: Piece) -> bool:
    """Whether a sheet with a weight and no title ends just as the note over it does: it may have lost its head."""
    first = piece.lines[0].text.strip()
    ends_alike = len(piece.lines) > 1 and nines(piece.lines[-1].text) == nines(above.lines[-1].text)
    return ends_alike and has_weight(piece.lines[:1]) and not first[:4].isupper()


def _may_correct(piece: Piece, setting: Setting) -> bool:
    cues = "correct wrong cancel withdraw reweigh deduct overstated understated hedge partial unweighed"
    subjects = "note weight net gross tare quantity printed moved material"
    lines = [each for each in tokenised(piece.lines, setting) if not _SMALL_PRINT.search(each[0].line.text)]
    return any(has(each, cues) and (has(each, subjects) or has_weight([each[0].line])) for each in lines)


def _own_number(piece: Piece) -> str:
    """The number of a note from a series that the statement does not book at all."""
    found = next(filter(None, (NUMBERED.search(line.text) for line in piece.lines[:4])), None)
    # Any letter has a reference, and may speak of a weight.
    if found is None or (_ANY_PAPER.match(found[0]) and not any(_AS_A_NOTE.search(line.text) for line in piece.lines)):
        return ""
    own = found[1]
    is_a_ticket = piece.above and identity(own) in piece.labelled(TICKET) and not TICKET.search(piece.lines[0].text)
    return own if len(own) > 2 - (not own.isdigit()) and not is_a_ticket and has_weight(piece.lines) else ""


class _Notes:
    """The pieces that have a reference, looked up in the ways that a loose one may lead to them."""

    def __init__(self, pieces: Sequence[Piece], setting: Setting) -> None:
        self._pieces, self._setting = [piece for piece in pieces if piece.ref], setting
        self.attached = {piece.lines[0].file for piece in pieces if piece.lines[0].part}
        self._by_mail: dict[str, list[Piece]] = defaultdict(list)
        for piece in (piece for piece in pieces if piece.lines[0].file in self.attached):
            self._by_mail[piece.lines[0].file].append(piece)

    def sent_with(self, piece: Piece) -> set[str]:
        """A mail speaks of what is attached to it. An attachment with a weight and no number is its mail's note."""
        others = [each for each in self._by_mail[piece.lines[0].file] if each.ref]
        if is_mail(piece.lines):
            return {each.ref for each in others}
        return {each.ref for each in others if is_mail(each.lines)} if has_weight(piece.lines) else set()

    @cached_property
    def by_ticket(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for piece in self._pieces:
            for ticket in piece.labelled(TICKET):
                found[ticket].add(piece.ref)
        return found

    @cached_property
    def _waiting(self) -> dict[str, set[str]]:
        """The notes that announce a further sheet, by each batch that they name; those that name none, under ""."""
        found: dict[str, set[str]] = defaultdict(set)
        for piece in filter(self._awaits, self._pieces):
            for batch in self._batches(piece) or {""}:
                found[batch].add(piece.ref)
        return found

    def add(self, piece: Piece) -> None:
        if self._awaits(piece):
            for batch in self._batches(piece) or {""}:
                self._waiting[batch].add(piece.ref)

    def awaiting(self, piece: Piece) -> set[str]:
        named = self._batches(piece)
        return {ref for batch in ({"", *named} if named else list(self._waiting)) for ref in self._waiting[batch]}

    def by_position(self, piece: Piece) -> set[str]:
        above = piece.above
        if above is None or not self._fits(piece, above):
            return set()
        # Two notes in a row that both await a sheet could each own the one that follows.
        rival = above.above
        if rival and rival.ref != above.ref and self._fits(piece, rival) and self._awaits(rival):
            return {above.ref, rival.ref}
        return {above.ref}

    def _batches(self, piece: Piece) -> set[str]:
        return {name for name in piece.labelled(_BATCH) if shape_of(name) in self._setting.batches.shapes}

    def _fits(self, piece: Piece, note: Piece) -> bool:
        named, other = self._batches(piece), self._batches(note)
        return bool(note.ref) and (not named or not other or bool(named & other))

    def _awaits(self, piece: Piece) -> bool:
        lines = tokenised(piece.lines, self._setting)
        return any(announces(tokens) for tokens in lines[1 if is_continuation(lines) else 0 :])

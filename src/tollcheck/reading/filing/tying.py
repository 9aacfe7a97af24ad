"""Give each sheet with no reference to its note: by weigh ticket, by position, or as the one that is awaited."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from tollcheck.core.identifiers import identity
from tollcheck.reading.filing.pieces import IDENTIFIER, NUMBERED, TICKET, Filing, Piece, has_weight, tokenised
from tollcheck.reading.layout.pages import announces, is_continuation
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import shape_of

_BATCH = re.compile(rf"\bbatch\b[\s.:#]*(?:no\b[\s.:#]*)?{IDENTIFIER}", re.I)


def tie_loose(pieces: Sequence[Piece], filing: Filing, setting: Setting) -> None:
    notes = _Notes([piece for piece in pieces if piece.ref], setting)
    for piece in [piece for piece in pieces if not piece.ref]:
        continues = bool(is_continuation(tokenised(piece.lines[:8], setting)))
        owners = {ref for ticket in piece.labelled(TICKET) for ref in notes.by_ticket.get(ticket, ())}
        if not continues and not owners and (own := _own_number(piece)):
            piece.ref = own
            continue
        if not owners or (piece.above and piece.above.ref in owners):
            owners = notes.by_position(piece) or (notes.awaiting(piece) if continues else set())
        if len(owners) == 1:
            piece.ref = owners.pop()
            notes.add(piece)
            continue
        if not owners:
            filing.untied.append(piece.lines[0])
            owners = {piece.above.ref} if continues and piece.above and piece.above.ref else set()
        for ref in sorted(owners):
            filing.of(ref).contested = piece.lines[0]


def _own_number(piece: Piece) -> str:
    """The number of a note from a series that the statement does not book at all."""
    own = next((found[1] for line in piece.lines[:4] if (found := NUMBERED.search(line.text))), "")
    is_a_ticket = piece.above and identity(own) in piece.labelled(TICKET) and not TICKET.search(piece.lines[0].text)
    return own if len(own) > 2 and not is_a_ticket and has_weight(piece.lines) else ""


class _Notes:
    """The pieces that have a reference, looked up in the ways that a loose one may lead to them."""

    def __init__(self, pieces: list[Piece], setting: Setting) -> None:
        self._pieces, self._setting = pieces, setting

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

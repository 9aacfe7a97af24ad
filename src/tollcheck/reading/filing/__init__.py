"""Tie each piece of paperwork to the reference that it is a note for."""

from collections.abc import Sequence

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Document
from tollcheck.reading.filing.cutting import cut
from tollcheck.reading.filing.pieces import Filed, Filing, Piece, is_mail
from tollcheck.reading.filing.tying import tie_loose
from tollcheck.reading.paper import Setting, Sheet

__all__ = ["Filed", "file_notes"]


def file_notes(documents: Sequence[Document], setting: Setting) -> Filing:
    """Every note among the documents, booked or not, keyed by the identity of its reference."""
    filing, seen = Filing(), set()
    pieces: list[Piece] = []
    for document in documents:
        text = tuple(filter(None, (" ".join(line.text.split()) for line in document.lines)))
        if text not in seen:
            seen.add(text)
            pieces.extend(cut(document.lines, setting))
    tie_loose(pieces, filing, setting)
    tied = [piece for piece in pieces if piece.ref]
    for piece in tied:
        filing.of(piece.ref).sheets.append(Sheet(tuple(piece.lines)))
    for piece in (piece for piece in tied if not piece.is_entry):
        for ref in dict.fromkeys(found.identifier for line in piece.lines for found in setting.refs.find(line.text)):
            if identity(ref) != identity(piece.ref) and (identity(ref) in filing.notes or is_mail(piece.lines)):
                filing.of(ref).sheets.append(Sheet(tuple(piece.lines), borrowed=True))
    return filing

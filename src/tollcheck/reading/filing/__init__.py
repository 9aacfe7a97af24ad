"""Tie each piece of paperwork to the reference that it is a note for."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Document
from tollcheck.core.readings import Held, Reason
from tollcheck.reading.filing.cutting import cut
from tollcheck.reading.filing.numbers import misread, own_number, second_numbers, sort_aliases
from tollcheck.reading.filing.pieces import RELATES, SECOND, Filed, Filing, Piece, has_weight
from tollcheck.reading.filing.relations import relate
from tollcheck.reading.filing.signs import signs_of
from tollcheck.reading.filing.tying import tie_loose
from tollcheck.reading.layout.mail import is_mail
from tollcheck.reading.paper import Setting, Sheet

__all__ = ["Filed", "file_notes"]


def file_notes(documents: Sequence[Document], setting: Setting) -> tuple[Filing, Setting]:
    """Every note among the documents, booked or not, and the setting with the other numbers that they go by."""
    documents = _distinct(documents) if len(documents) > 1 else documents
    pieces, signs = _cut_all(documents, setting)
    aliases = [*setting.aliases, *(second_numbers(pieces, setting) if signs & SECOND else ())]
    plain, contested = sort_aliases(aliases, setting)
    if plain:
        setting = replace(setting, refs=setting.refs.with_other_names(plain))
        pieces, signs = _cut_all(documents, setting)
    filing = Filing()
    tie_loose(pieces, filing, setting)
    tied = [piece for piece in pieces if piece.ref]
    for piece in tied:
        filing.of(piece.ref).sheets.append(Sheet(piece.lines))
    if signs & RELATES:
        relate(filing, setting)
    if aliases:
        _hold_rivals(filing, pieces, contested, setting)
    _hold_misread(filing, pieces, setting)
    _lend_mentions(filing, tied, setting)
    return filing, setting


def _cut_all(documents: Sequence[Document], setting: Setting) -> tuple[list[Piece], int]:
    """The pieces, and every sign that any of their lines shows."""
    pieces: list[Piece] = []
    seen: set[int] = set()
    for document in documents:
        signs = signs_of(document.lines, setting.refs)
        seen.update(signs)
        pieces += cut(Piece(document.lines, signs), setting)
    return pieces, reduce(or_, seen, 0)


def _distinct(documents: Sequence[Document]) -> list[Document]:
    by_text: dict[tuple[str, ...], Document] = {}
    for document in documents:
        by_text.setdefault(tuple(filter(None, (" ".join(line.text.split()) for line in document.lines))), document)
    return list(by_text.values())


def _hold_rivals(filing: Filing, pieces: Sequence[Piece], contested: dict[str, list[str]], setting: Setting) -> None:
    """A booking is held if two notes could be its own: two by other numbers, or one by another and one by its own."""
    for booked, names in contested.items():
        keys = set(map(identity, names))
        rivals = [each for each in pieces if identity(each.ref) in keys or identity(own_number(each.lines)) in keys]
        if rivals:
            filed = filing.of(setting.refs.spelling(booked))
            filed.sheets = filed.sheets or [Sheet(each.lines) for each in rivals]
            filed.held = Held(Reason.TWO_NOTES, tuple(each.lines[0] for each in rivals), detail=", ".join(names))
            for key in (key for key in keys if key not in setting.refs):
                filing.notes.pop(key, None)
    for filed in (each for each in filing.notes.values() if setting.refs.has_other_name(each.ref)):
        forms = [sheet.lines for sheet in filed.sheets if has_weight(sheet.lines) and not is_mail(sheet.lines)]
        numbered = {identity(own_number(lines)): lines[0] for lines in forms}
        if identity(filed.ref) in numbered and any(
            key != identity(filed.ref) and key in setting.refs for key in numbered
        ):
            filed.held = Held(Reason.TWO_NOTES, tuple(numbered.values()))


def _hold_misread(filing: Filing, pieces: Sequence[Piece], setting: Setting) -> None:
    strays = [piece for piece in pieces if piece.lines[0].page and piece.ref not in setting.refs]
    lacking = [ref for ref in setting.refs if identity(ref) not in filing.notes] if strays else []
    for piece in strays:
        for ref, line in misread(piece, lacking):
            filed = filing.of(ref)
            filed.sheets.append(Sheet(piece.lines))
            filed.held = Held(Reason.UNSURE_SCAN, (line,), detail="its number may be this one")
            filing.notes.pop(identity(piece.ref), None)


def _lend_mentions(filing: Filing, pieces: Sequence[Piece], setting: Setting) -> None:
    """A note that speaks of another is read with that one too, unless it is a reversal or a replacement."""
    for piece in pieces:
        named = piece.others(setting.refs)
        filed = filing.notes.get(identity(piece.ref)) if named and not piece.is_entry else None
        if filed is None or (filed.reversal and piece.ref in setting.refs):
            continue
        for ref in dict.fromkeys(named):
            if identity(ref) != identity(piece.ref) and (identity(ref) in filing.notes or is_mail(piece.lines)):
                filing.of(ref).sheets.append(Sheet(piece.lines, borrowed=True))

"""A booking that goes by another number than its note's own: a second number on the note, or a misread one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.records import Alias
from tollcheck.reading.filing.pieces import IDENTIFIER, NUMBERED, Piece
from tollcheck.reading.paper import Setting

_SECOND = re.compile(
    r"\b(?:ticket|tkt|(?:their|your|(?:processor|toller|vendor|supplier|subcontractor|mill|works)(?:'s)?)"
    r" (?:\w+ )?(?:ref|reference|no|number|docket|note|advice|challan))\b[\s.:#|]*(?:(?:no|nr|number)\b[\s.:#|]*)?$",
    re.I,
)
_LOOKALIKES = str.maketrans("oqdilszbg", "000115286")
_HEAD = 12


def labels_a_second_number(text: str, start: int) -> bool:
    return bool(_SECOND.search(text[max(0, start - 60) : start]))


def second_numbers(pieces: Sequence[Piece], setting: Setting) -> Iterator[Alias]:
    """Each booked number that a note with another number of its own labels as its ticket, or as the other party's."""
    for piece in (piece for piece in pieces if not piece.is_entry):
        found = ((line, each) for line in piece.lines for each in setting.refs.find(line.text))
        seconds = [each.identifier for line, each in found if labels_a_second_number(line.text, each.start)]
        own = own_number(piece.lines) if not piece.ref or piece.ref in seconds else piece.ref
        if seconds and own and own not in setting.refs:
            yield from (Alias(second, own) for second in seconds)


def own_number(lines: Sequence[Line]) -> str:
    for line in lines[:_HEAD]:
        for found in NUMBERED.finditer(line.text):
            if not labels_a_second_number(line.text, found.start(1)) and len(found[1]) > 1:
                return found[1]
    return ""


def sort_aliases(aliases: Sequence[Alias], setting: Setting) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The booked reference for each note that only one claims, and the notes of each booking that has a rival."""
    notes: dict[str, dict[str, str]] = defaultdict(dict)
    claims: dict[str, set[str]] = defaultdict(set)
    for booked, note in (each for each in aliases if each.booked in setting.refs):
        if identity(booked) != identity(note):
            notes[identity(booked)][identity(note)] = note
            claims[identity(note)].add(identity(booked))
    plain, contested = {}, {}
    for booked, named in notes.items():
        (key, note), *more = named.items()
        if more or len(claims[key]) > 1 or note in setting.refs:
            contested[booked] = list(named.values())
        else:
            plain[note] = booked
    return plain, contested


def misread(piece: Piece, lacking: Sequence[str]) -> Iterator[tuple[str, Line]]:
    """The references that a scanned number would be, but for a lookalike or for one character that OCR doubted."""
    for line in (line for line in piece.lines[:_HEAD] if line.page):
        for code in re.finditer(IDENTIFIER, line.text):
            is_unsure = any(start < code.end() and code.start() < end for start, end in line.unsure)
            written = _as_scanned(code[1])
            for ref in (ref for ref in lacking if len(written) == len(_as_scanned(ref)) > 3):
                differing = [pair for pair in zip(written, _as_scanned(ref), strict=True) if pair[0] != pair[1]]
                if len(differing) <= is_unsure:
                    yield ref, line


def _as_scanned(code: str) -> str:
    return re.sub(r"[\W_]", "", code.casefold()).translate(_LOOKALIKES)

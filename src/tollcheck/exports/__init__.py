"""ERP exports, weighbridge logs and day books as notes. Their layouts are data: see `sources/contract/exports.toml`.

This package is told which references are booked, and as what kind. Like the reader, it never sees a booked quantity.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct, field

from tollcheck.core.places import Document
from tollcheck.core.readings import Note
from tollcheck.core.records import Contract, Kind
from tollcheck.core.results import TableSeen
from tollcheck.exports import codes, log, moves
from tollcheck.exports.export import Doubt, Export, Method, Posting
from tollcheck.exports.finding import find_exports
from tollcheck.exports.notes import Entry, as_note
from tollcheck.reading import Reader

_METHODS: dict[str, Callable[[Export], Method]] = {
    "codes": codes.Codes,
    "ledger": moves.Ledger,
    "moves": moves.Moves,
    "log": log.Log,
}


class Exports(Struct):
    """`notes` is keyed by the identity of a reference. `documents` is the paperwork that is left for the reader."""

    notes: dict[str, Note] = field(default_factory=dict)
    documents: list[Document] = field(default_factory=list)
    tables: list[TableSeen] = field(default_factory=list)


def read_exports(
    documents: Sequence[Document], booked: Mapping[str, frozenset[Kind]], contract: Contract, reader: Reader
) -> Exports:
    found = Exports()
    entries: dict[str, list[Entry]] = defaultdict(list)
    for document in documents:
        exports, rest = find_exports(document, booked, contract, reader)
        found.documents += [Document(rest)] if rest else []
        for export in exports:
            for ref, entry in _entries(export):
                entries[ref].append(entry)
            found.tables.append(export.seen())
    found.notes = {ref: as_note(each, contract.measure, reader) for ref, each in entries.items()}
    return found


def _entries(export: Export) -> Iterator[tuple[str, Entry]]:
    method = _METHODS[export.system.method](export)
    for ref, rows in export.references.items():
        if ref not in export.booked and not (export.is_with_booked_party(rows) and method.is_ours(rows)):
            export.pass_over(rows, "other traffic")
            continue
        postings: list[Posting] | Doubt
        try:
            postings = method.postings(rows)
        except Doubt as doubt:
            postings = doubt
        if postings:
            yield ref, Entry(export, rows, postings)

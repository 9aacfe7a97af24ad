"""The lines of one note to a settled quantity, or to a hold with its reason."""

from collections.abc import Iterable, Mapping, Sequence

from tollcheck.core.places import Document, Line
from tollcheck.core.readings import Note
from tollcheck.core.records import Measure
from tollcheck.reading.filing import file_notes
from tollcheck.reading.paper import Setting
from tollcheck.reading.reader import read_note
from tollcheck.reading.references import Index
from tollcheck.reading.vocabulary import vocabulary


def read_notes(
    documents: Sequence[Document],
    *,
    refs: Iterable[str],
    batch_ids: Iterable[str],
    measure: Measure,
    site_words: Mapping[str, tuple[str, ...]],
    principal: str,
    processor: str,
) -> tuple[dict[str, Note], list[Line]]:
    """Every note, keyed by the identity of its reference, and the first line of each paper that has none."""
    setting = Setting(measure, vocabulary(site_words), Index(refs), Index(batch_ids), principal, processor)
    filing = file_notes(documents, setting)
    return {ref: read_note(filed, setting) for ref, filed in filing.notes.items()}, filing.untied

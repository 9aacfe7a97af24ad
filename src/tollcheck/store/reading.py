"""A period that is read once, however often it is counted."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from tollcheck.core.places import Line
from tollcheck.core.records import Booking, Paperwork
from tollcheck.months import Month, Review
from tollcheck.months.month import Read

_LONGEST_LOOSE_PAPER = 60


class ReadMonth(Month):
    """Copies of it share what has been read."""

    def __init__(self, paperwork: Paperwork) -> None:
        self._reads: dict[frozenset[tuple[str, str]], Read] = {}
        super().__init__(paperwork, Review())

    def read_for(self, others: Iterable[Booking]) -> Read:
        others = tuple(others)
        key = frozenset((each.ref, each.kind) for each in others)
        if key not in self._reads:
            self._reads[key] = super().read_for(others)
        return self._reads[key]

    @property
    def times_read(self) -> int:
        return len(self._reads)

    @cached_property
    def loose_papers(self) -> list[tuple[Line, ...]]:
        """Each paper that is tied to no reference, from its first line up to the next note or paper."""
        read = self.read_for(())
        if not (firsts := set(read.untied)):
            return []
        ends = firsts.union(*(note.lines for note in read.notes.values()))
        return [
            (line, *takewhile(lambda each: each not in ends, document.lines[at + 1 : at + _LONGEST_LOOSE_PAPER]))
            for document in self.paperwork.documents
            for at, line in enumerate(document.lines)
            if line in firsts
        ]

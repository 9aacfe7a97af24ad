"""For each booking with no note, the papers that might be it. Nothing here changes a figure, or uses a model."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cache
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.quantities import plain
from tollcheck.core.records import Paperwork
from tollcheck.core.results import (
    Batch,
    Candidate,
    Movement,
    Observation,
    Reconciliation,
    StatementResult,
    Status,
    Topic,
)
from tollcheck.finder.archive import Archive, opened
from tollcheck.finder.index import Index
from tollcheck.finder.marks import Mark, Sort, code_of
from tollcheck.finder.passages import Passage
from tollcheck.finder.route import Hit, hits_for, in_order
from tollcheck.finder.slips import ONE_DIGIT, SAME_WEIGHT, Likeness, Match, matches

_MOST = 3
_SAME_BATCH = Likeness(2, "the batch {seen}")


def with_candidates(
    result: Reconciliation, periods: Sequence[Paperwork], folder: str | PathLike[str] | None
) -> Reconciliation:
    """An archive that cannot be used is refused, and the statements are still reported."""
    documents = {each.statement.file: each.documents for each in periods}
    try:
        with nullcontext() if folder is None else opened(Path(folder)) as archive:
            statements = tuple(_offered(each, documents[each.file], archive) for each in result.statements)
    except InputError as error:
        return with_candidates(replace(result, refused=(*result.refused, error)), periods, None)
    return replace(result, statements=statements)


def _offered(statement: StatementResult, documents: Sequence[Document], archive: Archive | None) -> StatementResult:
    """`documents` are the period's own notes. Those that are counted for a booking are never offered."""
    if not statement.movements(Status.NO_NOTE):
        return statement
    movements = [each for batch in statement.batches for each in batch.movements]
    counted = {_place(line) for each in movements if each.note for line in each.note.lines}
    with closing(Index()) as index:
        for position, document in enumerate(documents):
            index.put(str(position), "", [document])
        own = _Shelf(index, lambda name: documents[int(name)].lines[0].file, counted, (), SAME_WEIGHT.points)
        shelves = [own]
        if archive:
            files = {statement.file, *statement.files_read, *(each.bookings[0].line.file for each in movements)}
            read = {Path(file).resolve() for file in files}
            shelves.append(_Shelf(archive.index, lambda name: str(archive.folder / name), (), read, ONE_DIGIT.points))

        def offered(batch: Batch, movement: Movement) -> Movement:
            if movement.status is not Status.NO_NOTE:
                return movement
            found = [each for shelf in shelves for each in shelf.candidates(batch, movement, shelf is not own)]
            best = sorted(found, key=lambda each: -each[0])[:_MOST]
            return replace(movement, candidates=tuple(candidate for _, candidate in best))

        batches = [replace(b, movements=tuple(offered(b, each) for each in b.movements)) for b in statement.batches]
    unread = [
        Observation(Topic.FILE_NOT_READ, f"in the archive, {error.place} was not searched: {error.cause}")
        for error in (archive.unread if archive else ())
    ]
    if len(unread) > _MOST:
        unread[_MOST:] = [Observation(Topic.FILE_NOT_READ, f"nor were {len(unread) - _MOST} more in the archive")]
    return replace(statement, batches=tuple(batches), observations=(*statement.observations, *unread))


def _place(line: Line) -> tuple[str, int]:
    return line.source, line.number


class _Shelf:
    """One index to look in. Among a period's few loose papers the weight alone is `enough`; in an archive it is not."""

    def __init__(
        self,
        index: Index,
        file_of: Callable[[str], str],
        counted: Collection[tuple[str, int]],
        read: Collection[Path],
        enough: float,
    ) -> None:
        self._index, self._file_of, self._counted, self._read, self._enough = index, file_of, counted, read, enough
        self._passage = cache(self._located)

    def _located(self, id_: int) -> Passage:
        return Passage(tuple(replace(line, file=self._file_of(line.file)) for line in self._index.passage(id_).lines))

    def candidates(self, batch: Batch, movement: Movement, in_archive: bool) -> Iterator[tuple[float, Candidate]]:
        weight = plain(movement.booked)
        asked = code_of(movement.ref), Mark(Sort.WEIGHT, weight, weight)
        hits = hits_for(match for mark in asked for match in matches(self._index, mark))
        free = [hit for hit in hits.values() if self._is_free(hit)]
        for hit in free:
            hit.matches += self._same_batch(hit, code_of(batch.batch_id))
        for hit in in_order(self._index, (hit for hit in free if hit.points >= self._enough))[:_MOST]:
            passage, first = self._passage(hit.passage), hit.matches[0]
            codes = (mark for _, mark in passage.marks if mark.sort is Sort.CODE)
            own = next((mark for mark in codes if mark.look != code_of(batch.batch_id).look), None)
            number = first.seen.mark if first.asked.sort is Sort.CODE else own
            line = passage.lines[first.seen.line]
            yield hit.points, Candidate(number.written if number else "", line, passage.lines, hit.reasons, in_archive)

    def _is_free(self, hit: Hit) -> bool:
        """A paper with the very number is offered even if the reader took it for a part of another note."""
        first = hit.matches[0]
        line = self._passage(hit.passage).lines[first.seen.line]
        if self._read and Path(line.file).resolve() in self._read:
            return False
        return _place(line) not in self._counted or (first.seen.is_own and first.seen.mark.look == first.asked.look)

    def _same_batch(self, hit: Hit, batch: Mark) -> list[Match]:
        seen = hit.matches[0].seen
        marks = [(at, mark) for at, mark in self._passage(hit.passage).marks if mark.spelling == batch.spelling]
        return [
            Match(batch, seen._replace(line=at, mark=m, is_own=False), _SAME_BATCH, _SAME_BATCH.points)
            for at, m in marks[:1]
        ]

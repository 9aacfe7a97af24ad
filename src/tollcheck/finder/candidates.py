"""For each booking with no note, the papers that might be it. Nothing here changes a figure, or uses a model.

Each passage is looked at once, and each missing note costs a bounded number of look-ups.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.quantities import plain
from tollcheck.core.records import Paperwork
from tollcheck.core.results import Candidate, Movement, Observation, Reconciliation, StatementResult, Status, Topic
from tollcheck.finder.index import Index, Seen
from tollcheck.finder.marks import Mark, Sort, code_of
from tollcheck.finder.passages import Passage, passages_of
from tollcheck.finder.route import Hit, hits_for
from tollcheck.finder.slips import ONE_DIGIT, SAME_WEIGHT, Likeness, Match, as_weight, matches

if TYPE_CHECKING:
    from tollcheck.finder.archive import Archive

_MOST = 3
_CROWD = 20  # A weight or a batch that more papers share picks none of them out.
_SAME_BATCH = Likeness(2, "the batch {seen}")


def with_candidates(
    result: Reconciliation, periods: Sequence[Paperwork], folder: str | PathLike[str] | None
) -> Reconciliation:
    """An archive that cannot be used is refused, and the statements are still reported."""
    documents, counted = {each.statement.file: each.documents for each in periods}, Counted(result.statements)

    def searched(archive: Archive | None) -> tuple[StatementResult, ...]:
        return tuple(offered(each, documents[each.file], counted, archive) for each in result.statements)

    if folder is None:
        return replace(result, statements=searched(None))
    from tollcheck.finder.archive import opened

    try:
        with opened(Path(folder)) as archive:
            return replace(result, statements=searched(archive))
    except InputError as error:
        return replace(result, statements=searched(None), refused=(*result.refused, error))


class Counted:
    """The lines that some statements already rest on: by place, and by wording for their copies in an archive."""

    def __init__(self, statements: Iterable[StatementResult]) -> None:
        self._batches = [batch for each in statements for batch in each.batches]
        self._movements = [each for batch in self._batches for each in batch.movements]
        self._lines = [line for each in self._movements if each.note for line in each.note.lines]
        self.places = set(map(place_of, self._lines))

    @cached_property
    def notes(self) -> set[str]:
        return set(map(_wording, self._lines))

    @cached_property
    def stated(self) -> set[str]:
        booked = (line for each in self._movements for line in each.booked_lines)
        return set(map(_wording, (*booked, *(batch.stated.line for batch in self._batches))))


def offered(
    statement: StatementResult, documents: Sequence[Document], counted: Counted, archive: Archive | None
) -> StatementResult:
    """`documents` are the period's own notes. Those that are counted for a booking are never offered."""
    missing = statement.movements(Status.NO_NOTE)
    if not missing:
        return statement
    with closing(Index()) as index:
        shelves = [_own_shelf(index, documents, counted, {code_of(each.ref).look for _, each in missing})]
        shelves += [_archive_shelf(archive, documents, counted)] if archive else []

        def with_best(batch_id: str, movement: Movement) -> Movement:
            if movement.status is not Status.NO_NOTE:
                return movement
            found = [each for shelf in shelves for each in shelf.candidates(batch_id, movement)]
            best = sorted(found, key=lambda each: -each[0])[:_MOST]
            return replace(movement, candidates=tuple(candidate for _, candidate in best))

        batches = tuple(
            replace(batch, movements=tuple(with_best(batch.batch_id, each) for each in batch.movements))
            for batch in statement.batches
        )
    return replace(statement, batches=batches, observations=(*statement.observations, *_not_searched(archive)))


def _not_searched(archive: Archive | None) -> list[Observation]:
    unread = archive.unread if archive else []
    told = [f"in the archive, {error.place} was not searched: {error.cause}" for error in unread[:_MOST]]
    told += [f"nor were {len(unread) - _MOST} more in the archive"] * (len(unread) > _MOST)
    return [Observation(Topic.FILE_NOT_READ, text) for text in told]


def place_of(line: Line) -> tuple[str, int]:
    return line.source, line.number


def _wording(line: Line) -> str:
    return " ".join(line.text.split())


def _own_shelf(index: Index, documents: Sequence[Document], counted: Counted, sought: set[str]) -> _Shelf:
    """A paper with the very number is offered even if the reader took it for a part of another note."""

    def is_sought(passage: Passage) -> bool:
        return passage.own_code is not None and passage.own_code.look in sought

    def is_free(passage: Passage, line: Line) -> bool:
        return place_of(line) not in counted.places or is_sought(passage)

    passages = (each for document in documents for each in passages_of(document))
    loose = [each for each in passages if is_sought(each) or not counted.places.issuperset(map(place_of, each.lines))]
    for position, passage in enumerate(loose):
        index.put_marks(position, passage)
    return _Shelf(index, loose.__getitem__, is_free, in_archive=False)


def _archive_shelf(archive: Archive, documents: Sequence[Document], counted: Counted) -> _Shelf:
    """An archive often holds the period's own files, or copies of them. What the processor states is no note."""
    own = {_wording(line) for document in documents for line in document.lines}

    @cache
    def located(id_: int) -> Passage:
        lines = archive.index.passage(id_).lines
        return Passage(tuple(replace(line, file=str(archive.folder / line.file)) for line in lines))

    def is_free(passage: Passage, line: Line) -> bool:
        is_a_copy = all(each in own or each in counted.notes for each in map(_wording, passage.lines))
        return not is_a_copy and _wording(line) not in counted.stated

    return _Shelf(archive.index, located, is_free, in_archive=True)


@dataclass(frozen=True, slots=True)
class _Shelf:
    """One index to look in. Among a period's few loose papers the weight alone is enough; in an archive it is not."""

    index: Index
    passage: Callable[[int], Passage]
    is_free: Callable[[Passage, Line], bool]
    in_archive: bool

    def candidates(self, batch_id: str, movement: Movement) -> Iterator[tuple[float, Candidate]]:
        booked = plain(abs(movement.booked))
        weight, batch = Mark(Sort.WEIGHT, booked, booked), code_of(batch_id)
        hits = hits_for(each for each in matches(self.index, code_of(movement.ref)) if each.seen.mark.sort is Sort.CODE)
        for seen in (*self.index.few_with(weight, _CROWD), *self.index.few_with(batch, _CROWD)):
            hits.setdefault(seen.passage, Hit(seen.passage))
        for hit in hits.values():
            hit.matches += self._bearing_out(hit.passage, weight, batch)
        likely = filter(self._is_enough, hits.values())
        for hit in sorted(likely, key=lambda hit: place_of(self.passage(hit.passage).lines[0])):
            passage, first = self.passage(hit.passage), hit.matches[0]
            if self.is_free(passage, line := passage.lines[first.seen.line]):
                ref = first.seen.mark.written if first.asked.sort is Sort.CODE else _number_of(passage, batch)
                yield hit.points, Candidate(ref, line, passage.lines, hit.reasons, self.in_archive)

    def _is_enough(self, hit: Hit) -> bool:
        """In an archive, the batch beside a bare figure is more often a contract or a statement than a note."""
        if not self.in_archive:
            return hit.points >= SAME_WEIGHT.points
        if hit.points < ONE_DIGIT.points:
            return False
        return hit.matches[0].asked.sort is hit.matches[0].seen.mark.sort

    def _bearing_out(self, id_: int, weight: Mark, batch: Mark) -> list[Match]:
        """The passage's best match for the booked weight, and one for the batch."""
        best: dict[Mark, Match] = {}
        for at, mark in self.passage(id_).marks:
            same_batch = _SAME_BATCH if mark.spelling == batch.spelling else None
            for asked, likeness in ((weight, as_weight(weight, mark)), (batch, same_batch)):
                if likeness and (asked not in best or likeness.points > best[asked].points):
                    best[asked] = Match(asked, Seen(id_, at, False, mark), likeness, likeness.points)
        return [best[asked] for asked in (weight, batch) if asked in best]


def _number_of(passage: Passage, batch: Mark) -> str:
    return next((mark.written for _, mark in passage.marks if mark.sort is Sort.CODE and mark.look != batch.look), "")

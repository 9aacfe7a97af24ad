"""The papers that may be a booking's missing note, and what one key does with each."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from tollcheck.board import dropped
from tollcheck.board.context import desk, movement_named, period_of, reviewer, url_of
from tollcheck.board.extras import extras
from tollcheck.board.movements import booked, linkable
from tollcheck.core.errors import InputError, TollcheckError
from tollcheck.core.readings import Note
from tollcheck.core.results import Batch, Candidate, Movement, StatementResult
from tollcheck.finder.archive import opened
from tollcheck.finder.candidates import Counted, offered, place_of
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.store.desk import Period
from tollcheck.store.versions import Version

pages = Blueprint("candidates", __name__)


@dataclass(frozen=True, slots=True)
class Choice:
    """`note` is the unbooked note that the candidate is, if the rules read it as one."""

    candidate: Candidate
    note: Note | None


def candidates_for(period: Period, batch: Batch, movement: Movement) -> tuple[list[Choice], InputError | None]:
    """With the archive's fault, if it could not be searched."""
    try:
        return _choices(period, batch, movement, extras().archive), None
    except InputError as error:
        return _choices(period, batch, movement, None), error


def _choices(period: Period, batch: Batch, movement: Movement, folder: Path | None) -> list[Choice]:
    versions = (each for each in desk().store.periods() if each.account == period.version.account)
    counted = Counted(_statements(versions))
    with opened(folder, apart_from=extras().find_log) if folder else nullcontext() as archive:
        statement = offered(period.statement, period.docket.month.paperwork.documents, counted, archive)
    found = statement.batches[period.statement.batches.index(batch)].movements[batch.movements.index(movement)]
    notes = {place_of(line): note for note in linkable(period).values() for line in note.lines}
    return [Choice(each, None if each.in_archive else notes.get(place_of(each.line))) for each in found.candidates]


def _statements(versions: Iterable[Version]) -> Iterator[StatementResult]:
    for version in versions:
        with suppress(TollcheckError):  # A period that cannot be read counts no note.
            yield period_of(version.period_id).statement


@pages.post("/periods/<int:period_id>/candidate")
def add(period_id: int) -> ResponseReturnValue:
    """Copy a candidate's file from the archive into the period. No other file can be named."""
    period = period_of(period_id)
    subject = movement_named(request.form)
    folder = extras().archive
    found, file = (each.candidate for each in _choices(period, *booked(period, subject), folder)), request.form["file"]
    if not folder or not any(each.in_archive and each.line.file == file for each in found):
        abort(409, "This file is not among the candidates now. Look again, or add it on the Files page.")
    path = Path(file)
    name = f"notes/from the archive/{path.relative_to(folder).as_posix()}"
    files, why = {name: read_blob(path).data}, f"a candidate for {subject.ref}"
    desk().amend(period.version, lambda bundle: dropped.amended(bundle, files), None, reviewer(), why)
    return redirect(url_of(period, subject), 303)

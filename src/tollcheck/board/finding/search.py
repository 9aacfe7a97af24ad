"""Search the notes of every period, and the archive if there is one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from threading import Lock

from flask import Blueprint, abort, current_app, render_template, request

from tollcheck.board.context import desk, subject_of, url_of
from tollcheck.board.extras import extras
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.finder import log
from tollcheck.finder.archive import Archive, index_of, opened
from tollcheck.finder.candidates import place_of
from tollcheck.finder.index import Index
from tollcheck.finder.offers import PATHS, Offer
from tollcheck.finder.search import LONGEST_QUERY, Answer, Finder
from tollcheck.store.desk import Period

pages = Blueprint("search", __name__)

_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True, slots=True)
class Found:
    """`url` is the page of the booking that it is the note of. What is found in the archive has no `period`."""

    offer: Offer
    place: str
    period: Period | None = None
    file: str = ""
    url: str = ""


@pages.get("/find")
def find() -> str:
    query, path = request.args.get("q", "").strip(), request.args.get("path") or None
    if len(query) > LONGEST_QUERY or path not in (None, *PATHS):
        abort(400, f"A query has at most {LONGEST_QUERY} characters, and a path is one of {', '.join(PATHS)}.")
    if not query:
        return render_template("finding/search.html", query="")
    periods = {str(period.id): period for account in desk().accounts() for period in account}
    unread: list[InputError] = []
    with _ONE_AT_A_TIME:
        with index_of(desk().store.path) as index:
            _update(index, periods)
            answer = _answer(Archive(desk().store.path, index), query, path)
        lists = {"In the periods": [_in_period(each, periods) for each in answer.offers[answer.shown]]}
        if folder := extras().archive:
            with opened(folder, apart_from=extras().find_log) as archive:
                answer, unread = _answer(archive, query, path), archive.unread
            lists["In the archive"] = [Found(each, each.line.place) for each in answer.offers[answer.shown]]
    return render_template("finding/search.html", query=query, answer=answer, lists=lists, unread=unread, paths=PATHS)


def _answer(archive: Archive, query: str, path: str | None) -> Answer:
    log_file = extras().find_log
    answer = Finder(archive, current_app.extensions["models"]).answer(query, path, every_path=bool(log_file))
    if log_file:
        log.record(log_file, answer)
    return answer


def _update(index: Index, periods: Mapping[str, Period]) -> None:
    """Two processors' files may have one name, so the index knows each by its period's id too."""
    known, release = index.stamps(), version("tollcheck")
    is_changed = False
    for name, digest, documents in _files(periods):
        if known.pop(name, None) != (stamp := f"{release} {digest}"):
            index.put(name, stamp, documents)
            is_changed = True
    for name in known:
        index.remove(name)
    if is_changed or known:
        index.drop_unused_vectors()
    index.commit()


def _files(periods: Mapping[str, Period]) -> Iterator[tuple[str, str, Sequence[Document]]]:
    for id_, period in periods.items():
        by_file = defaultdict(list)
        for document in period.docket.month.paperwork.documents:
            for line in document.lines[:1]:
                by_file[line.file].append(document)
        yield from ((f"{id_}/{file}", period.files[file], documents) for file, documents in by_file.items())


def _in_period(offer: Offer, periods: Mapping[str, Period]) -> Found:
    id_, _, file = offer.line.file.partition("/")
    period, seen = periods[id_], offer.line
    line = Line(file, seen.number, seen.text, seen.part, seen.sheet, seen.page)
    urls = (
        url_of(period, subject_of("figure", batch, movement))
        for batch in period.statement.batches
        for movement in batch.movements
        if movement.note and place_of(line) in map(place_of, movement.note.lines)
    )
    return Found(offer, line.place, period, file, next(urls, ""))

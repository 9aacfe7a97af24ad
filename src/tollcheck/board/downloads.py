"""Exports, originals and pictures of pages. Each comes from the database by name: no address leads to the disk."""

import re
from collections.abc import Iterator
from io import BytesIO

from flask import Blueprint, Response, abort, render_template, request, send_file

from tollcheck.board.context import desk, period_of
from tollcheck.report.export import EXPORTS, export
from tollcheck.sources.formats import Format, format_of
from tollcheck.sources.formats.blobs import Blob
from tollcheck.sources.formats.mail import read_mail
from tollcheck.sources.notes import MAX_NESTING
from tollcheck.sources.pages import Paper, is_paper, page_image

pages = Blueprint("downloads", __name__, url_prefix="/periods/<int:period_id>")


@pages.get("/exports")
def exports(period_id: int) -> str:
    period = period_of(period_id)
    query = export(period, "query", desk().sources(period)).decode()
    return render_template("exports.html", period=period, query=query)


@pages.get("/exports/<format>")
def exported(period_id: int, format: str) -> Response:
    period, kind = period_of(period_id), EXPORTS.get(format) or abort(404, "There is no such export.")
    name = " ".join(filter(None, (period.statement.processor, period.statement.statement_id)))
    return _attachment(export(period, format, desk().sources(period)), name[:100] + kind.ending, kind.media_type)


@pages.get("/original")
def original(period_id: int) -> Response:
    blob = _original(period_id)
    return _attachment(blob.data, blob.file.rpartition("/")[2], "application/octet-stream")


@pages.get("/page")
def page(period_id: int) -> Response:
    part, number = request.args.get("part", ""), request.args.get("page", 1, int)
    paper = next((each for each in _with_attachments(_original(period_id), 0) if each.part == part), None)
    if paper is None or not is_paper(paper.data) or not 1 <= number < 10**6:
        abort(404, "The file has no such page.")
    return Response(page_image(Paper(paper.file, paper.data, part), number), mimetype="image/png")


def _original(period_id: int) -> Blob:
    store, name = desk().store, request.args.get("name", "")
    files = period_of(period_id).files
    if "version" in request.args:
        versions = {str(each.number): each for each in store.versions(period_id)}
        files = store.files(versions.get(request.args["version"]) or abort(404, "The period has no such version."))
    return Blob(name, store.original(name, files.get(name) or abort(404, "The period has no such file.")))


def _with_attachments(blob: Blob, depth: int) -> Iterator[Blob]:
    yield blob
    if depth <= MAX_NESTING and format_of(blob) is Format.MAIL:
        for attachment in read_mail(blob)[1]:
            yield from _with_attachments(attachment, depth + 1)


def _attachment(data: bytes, name: str, media_type: str) -> Response:
    return send_file(BytesIO(data), media_type, as_attachment=True, download_name=re.sub(r"[^\w .()-]", "_", name))

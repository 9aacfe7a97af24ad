"""Adding periods and files. Reading may take minutes, so it goes on in a thread while a page shows how far it is."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from tollcheck.board import dropped, forms
from tollcheck.board.context import desk, latest_of, reviewer
from tollcheck.core.errors import InputError, TollcheckError
from tollcheck.store.desk import Desk
from tollcheck.store.versions import Version

MAX_BYTES = 500_000_000
MAX_FILES = 5000
TOO_LARGE = (
    f"An upload may have {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB. "
    "Add the rest afterwards, or name the folder to `tollcheck serve`."
)
_SECONDS_WITHOUT_A_PAGE = 1

pages = Blueprint("uploads", __name__)


@dataclass
class Job:
    """`to` is the period that the files are added to. `is_whole` once no fault of tollcheck's can cut it short."""

    to: Version | None
    reviewer: str
    doing: str = "Looking at the files"
    done: int = 0
    count: int = 0
    added: list[Version] = field(default_factory=list)
    refused: list[TollcheckError] = field(default_factory=list)
    is_whole: bool = False
    finished: Event = field(default_factory=Event)

    def run(self, own: Desk, files: list[tuple[str, bytes]], form: Mapping[str, str]) -> None:
        try:
            try:
                self._add(own, dropped.named(files), form)
            except TollcheckError as error:
                self.refused.append(error)
            self.is_whole = True
        finally:
            self.finished.set()

    def _add(self, own: Desk, files: dropped.Files, form: Mapping[str, str]) -> None:
        if self.to:
            self.doing = f"Reading {self.to.statement_id}"
            change = partial(dropped.amended, files=files, role=form.get("role", ""))
            self.added.append(own.amend(self.to, change, self._scanned, self.reviewer))
            return
        bundles, refused = dropped.bundles(files, form.get("statement_id", "").strip())
        self.refused += refused
        for done, bundle in enumerate(bundles):
            self.doing, self.done, self.count = f"Reading {bundle.entry}", done, len(bundles)
            try:
                self.added.append(own.add(bundle, None, self._scanned, self.reviewer))
            except InputError as error:
                self.refused.append(error)

    def _scanned(self, done: int, count: int) -> None:
        self.doing, self.done, self.count = f"Reading scanned pages: {done} of {count}", done, count


def _jobs() -> dict[str, Job]:
    jobs: dict[str, Job] = current_app.extensions.setdefault("uploads", {})
    return jobs


@pages.post("/uploads")
@pages.post("/periods/<int:period_id>/files")
def add(period_id: int | None = None) -> ResponseReturnValue:
    files = [(each.filename, each.read()) for each in request.files.getlist("files") if each.filename]
    job, key = Job(None if period_id is None else latest_of(period_id), reviewer()[:100]), secrets.token_hex(8)
    _jobs()[key] = job
    Thread(target=job.run, args=(desk(), files, request.form.to_dict()), daemon=True).start()
    job.finished.wait(_SECONDS_WITHOUT_A_PAGE)
    return redirect(url_for("uploads.progress", key=key), 303)


@pages.post("/periods/<int:period_id>/leave-out")
def leave_out(period_id: int) -> ResponseReturnValue:
    """Make a version without one file. The versions before it still have the file."""
    change = partial(dropped.without, name=request.form.get("name", ""))
    desk().amend(latest_of(period_id), change, None, forms.reviewer(), forms.reason())
    return redirect(url_for("periods.files", period_id=period_id), 303)


@pages.get("/uploads/<key>")
def progress(key: str) -> ResponseReturnValue:
    job = _jobs().get(key) or abort(404, "The board was restarted. If the period is not listed, add it again.")
    is_finished = job.finished.is_set()
    if not (is_finished and job.is_whole) or job.refused:
        return render_template("upload.html", job=job, is_finished=is_finished)
    if len(job.added) > 1:
        return redirect(url_for("periods.index"))
    (version,) = job.added
    return redirect(url_for("periods.files" if version.number > 1 else "periods.period", period_id=version.period_id))

"""The list of periods, and a period's batches, findings, record and changes."""

from flask import Blueprint, abort, current_app, render_template, request

from tollcheck.board.context import desk, period_of
from tollcheck.core.identifiers import identity
from tollcheck.core.results import Batch, Status, Verdict
from tollcheck.store.changes import changed_files, changes
from tollcheck.store.decisions import About, Subject
from tollcheck.store.desk import Period

pages = Blueprint("periods", __name__)


@pages.get("/")
def index() -> str:
    rows = sorted(desk().overview(), key=lambda row: row[0].statement_id, reverse=True)
    withdrawn = list(desk().store.withdrawn().values())
    return render_template("index.html", rows=rows, withdrawn=withdrawn, refused=current_app.config["BOARD_REFUSED"])


@pages.get("/periods/<int:period_id>")
def period(period_id: int) -> str:
    own = period_of(period_id)
    batches, sought = list(own.statement.batches), identity(request.args.get("q", ""))
    if request.args.get("show") == "attention":
        batches = list(filter(_needs_attention, batches))
    if sought:
        batches = [batch for batch in batches if any(sought in identity(each) for each in _names(batch))]
    return render_template("period.html", period=own, batches=batches)


def _needs_attention(batch: Batch) -> bool:
    return batch.verdict is not Verdict.WITHIN_TERMS or any(
        each.status is not Status.AGREES for each in batch.movements
    )


def _names(batch: Batch) -> list[str]:
    return [batch.batch_id, *(each.ref for each in batch.movements)]


@pages.get("/periods/<int:period_id>/batch")
def batch(period_id: int) -> str:
    own, sought = period_of(period_id), identity(request.args.get("q", ""))
    found = own.batch(request.args.get("batch", "")) or abort(404, "The statement has no such batch.")
    movements = sorted(
        found.movements, key=lambda each: (sought not in identity(each.ref), each.status is Status.AGREES)
    )
    return render_template("batch.html", period=own, batch=found, movements=movements)


@pages.get("/periods/<int:period_id>/findings")
def findings(period_id: int) -> str:
    return findings_page(period_of(period_id))


def findings_page(own: Period, error: str = "") -> str:
    shown = own.open_findings if request.args.get("show") == "open" else list(own.findings.values())
    return render_template("findings.html", period=own, findings=shown, error=error)


@pages.get("/periods/<int:period_id>/observations")
def observations(period_id: int) -> str:
    return render_template("observations.html", period=period_of(period_id))


@pages.get("/periods/<int:period_id>/decisions")
def decisions(period_id: int) -> str:
    return render_template("decisions.html", period=period_of(period_id))


@pages.get("/periods/<int:period_id>/files")
def files(period_id: int) -> str:
    own, store = period_of(period_id), desk().store
    versions = store.versions(period_id)
    number = request.args.get("version", len(versions), int)
    if not 1 <= number <= len(versions):
        abort(404, "The period has no such version.")
    version, before = versions[number - 1], versions[number - 2] if number > 1 else None
    held = store.files(version)
    return render_template(
        "files.html",
        period=own,
        versions=versions,
        version=version,
        files=list(held.items()),
        last_withdrawal=own.docket.latest(Subject(About.PERIOD)),
        changed_files=changed_files(store.files(before), held) if before else {},
        changes=changes(desk().as_of(before).statement, desk().as_of(version).statement) if before else [],
    )

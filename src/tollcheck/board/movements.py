"""A movement beside its paper, a note that is not booked, and the queue of holds."""

from decimal import Decimal

from flask import Blueprint, abort, render_template, request

from tollcheck.board import paper
from tollcheck.board.context import desk, movement_named, paged, period_of, subject_of
from tollcheck.core.identifiers import identity
from tollcheck.core.readings import Held, Note, Settled
from tollcheck.core.results import Batch, Movement, Status
from tollcheck.store.decisions import About, Subject
from tollcheck.store.desk import Period

pages = Blueprint("movements", __name__)

_MOST_OFFERED = 20

Hold = tuple[Period, Batch, Movement]


def queue() -> list[Hold]:
    return [(period, *hold) for account in desk().accounts() for period in account for hold in period.holds]


@pages.get("/holds")
def holds() -> str:
    return render_template("holds.html", holds=queue())


@pages.get("/periods/<int:period_id>/movement")
def movement(period_id: int) -> str:
    return movement_page(period_of(period_id), movement_named(request.args))


def booked(period: Period, subject: Subject) -> tuple[Batch, Movement]:
    return period.booked(subject) or abort(404, "The statement does not book this reference.")


def movement_page(period: Period, subject: Subject, error: str = "") -> str:
    batch, own = booked(period, subject)
    first, docket = own.first or own, period.docket
    figure = period.in_force(subject_of(About.FIGURE, batch, own))
    lines = own.note.lines if own.note else docket.loose_papers.get(figure.evidence, ()) if figure else ()
    waiting = queue() if own.held else []
    loose = paged([] if lines else [key for key in docket.loose_papers if key not in docket.taken], "papers")
    return render_template(
        "movement.html",
        period=period,
        batch=batch,
        movement=own,
        first=first,
        lines=paper.written(lines),
        sheets=paper.sheets(lines, own.note.steps if own.note else (), own.line, first.held),
        waiting=waiting,
        place=next((at for at, each in enumerate(waiting) if each[2] is own), 0),
        unbooked=[] if lines else _likeliest_first(period, own)[:_MOST_OFFERED],
        loose=[
            (key, paper.written(docket.loose_papers[key]), paper.sheets(docket.loose_papers[key])) for key in loose.rows
        ],
        loose_page=loose,
        error=error,
    )


def _likeliest_first(period: Period, movement: Movement) -> list[Note]:
    """But before them all, the note from whose page the reviewer came."""
    wanted = identity(request.args.get("link", ""))
    return sorted(linkable(period).values(), key=lambda each: (identity(each.ref) != wanted, _apart(each, movement)))


def _apart(note: Note, movement: Movement) -> tuple[bool, bool, Decimal]:
    gap = abs(note.reading.quantity - movement.booked) if isinstance(note.reading, Settled) else None
    return movement.kind not in note.particulars.kinds, gap is None, gap or Decimal()


def linkable(period: Period) -> dict[str, Note]:
    """The period's own notes that no statement books, by the identity of their reference."""
    free = {identity(each.note.ref): each.note for each in period.statement.not_booked if not each.booked_in}
    return {ref: each for ref, each in free.items() if ref in period.docket.month.read.notes}


@pages.get("/periods/<int:period_id>/note")
def note(period_id: int) -> str:
    period = period_of(period_id)
    finding = period.findings.get(Subject(About.FINDING, ref=request.args.get("ref", "")).key)
    if not (finding and finding.note):
        abort(404, "The period has no unbooked note with this reference.")
    reading = finding.note.reading
    governing, held = (None, reading) if isinstance(reading, Held) else (reading.line, None)
    sheets = paper.sheets(finding.note.lines, finding.note.steps, governing, held)
    own = finding.note
    lacking = period.statement.movements(Status.NO_NOTE) if identity(own.ref) in linkable(period) else []
    lacking = sorted(lacking, key=lambda each: _apart(own, each[1]))[:_MOST_OFFERED]
    return render_template("note.html", period=period, finding=finding, sheets=sheets, held=held, lacking=lacking)

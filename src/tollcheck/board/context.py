"""What every page has to hand: the desk, the period in its address, links, long lists in pages, and wording."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from flask import Flask, abort, current_app, redirect, request, url_for
from werkzeug import Response
from werkzeug.exceptions import NotFound

from tollcheck.board import charts
from tollcheck.core.errors import TollcheckError
from tollcheck.core.results import Batch, Movement
from tollcheck.report import record, table, wording
from tollcheck.rules import procedure
from tollcheck.store.decisions import About, Subject
from tollcheck.store.desk import Desk, Period
from tollcheck.store.versions import Version

_REVIEWER_COOKIE = "tollcheck_reviewer"
_A_YEAR = 365 * 24 * 3600
_PAGE_SIZE = 50
_MOST_PERIODS = 10**9
_KEPT_IN_PAGING = ("page", "files", "papers", "batch", "ref", "kind", "show", "q")

T = TypeVar("T")


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def period_of(period_id: int) -> Period:
    if found := desk().period(period_id):
        return found
    raise NotFound(f"{latest_of(period_id).statement_id} was withdrawn. You can put it back from the list of periods.")


def latest_of(period_id: int) -> Version:
    """Of any stored period, even one that is withdrawn or cannot be read."""
    versions = desk().store.versions(period_id) if period_id < _MOST_PERIODS else []
    return versions[-1] if versions else abort(404, "There is no such period.")


def url_of(period: Period, subject: Subject, **more: Any) -> str:
    """The page of a batch, a movement or an unbooked note. Identifiers are any text, so they go in the query."""
    if not subject.ref:
        return url_for("periods.batch", period_id=period.id, batch=subject.batch_id, **more)
    if subject.batch_id or subject.about is About.LINK:
        named: dict[str, Any] = {"batch": subject.batch_id or None, "ref": subject.ref, "kind": subject.kind or None}
        return url_for("movements.movement", period_id=period.id, **named, **more)
    return url_for("movements.note", period_id=period.id, ref=subject.ref, **more)


def subject_of(about: str, batch: Batch, movement: Movement | None = None) -> Subject:
    return Subject.of(About(about), batch.batch_id, movement) if movement else Subject(About(about), batch.batch_id)


def movement_named(fields: Mapping[str, str]) -> Subject:
    """The movement that a form or a query names."""
    return Subject(About.FIGURE, *(fields.get(name, "") for name in ("batch", "ref", "kind")))


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    """One page of a long list, chosen by the query's `key`. `first` counts from 1."""

    rows: Sequence[T]
    first: int
    total: int
    previous: str
    next: str


def paged(rows: Sequence[T], key: str = "page") -> Paged[T]:
    last = max(1, -(-len(rows) // _PAGE_SIZE))
    number = min(max(request.args.get(key, 1, int), 1), last)
    start = (number - 1) * _PAGE_SIZE

    def link(to: int) -> str:
        kept: dict[str, Any] = {name: value for name, value in request.args.items() if name in _KEPT_IN_PAGING}
        named: dict[str, Any] = kept | (request.view_args or {}) | {key: to}
        return url_for(request.endpoint or "", **named) if 1 <= to <= last and request.method == "GET" else ""

    return Paged(rows[start : start + _PAGE_SIZE], start + 1, len(rows), link(number - 1), link(number + 1))


def reviewer() -> str:
    """The name last used in this browser; or, if nobody else can reach the board, the one that it runs under."""
    if known := request.form.get("reviewer") or unquote(request.cookies.get(_REVIEWER_COOKIE, "")):
        return known
    try:
        return "" if current_app.config["BOARD_TOKEN"] else getpass.getuser()
    except (OSError, KeyError):
        return ""


def redirect_remembering(reviewer: str, to: str) -> Response:
    response = redirect(to, 303)
    response.set_cookie(_REVIEWER_COOKIE, quote(reviewer), max_age=_A_YEAR, httponly=True, samesite="Lax")
    return response


def _just_decided() -> dict[str, object]:
    """After a decision, the next page says what came of it."""
    period_id, _, number = request.args.get("done", "").partition("-")
    try:
        period = desk().period(int(period_id))
    except (TollcheckError, ValueError):
        return {}
    decision = next((each for each in period.docket.history if str(each.id) == number), None) if period else None
    if not (period and decision):
        return {}
    booked = period.booked(decision.subject) if decision.subject.about is not About.FINDING else None
    return {"period": period, "decision": decision, "batch": booked and booked[0]}


def _figure(value: Decimal | None, signed: bool = False) -> str:
    return "held" if value is None else wording.figure(value, signed).replace("-", "−")


def install(app: Flask, own: Desk) -> None:
    app.extensions["desk"] = own
    app.jinja_env.filters.update(figure=_figure, per_cent=wording.per_cent, counted=wording.counted)
    app.jinja_env.filters.update(shortened=wording.shortened, sentence=lambda text: text[:1].upper() + text[1:])
    app.jinja_env.globals.update(url_of=url_of, subject_of=subject_of, paged=paged, reviewer=reviewer, charts=charts)
    app.jinja_env.globals.update(record=record, procedure=procedure, verdict_summary=table.verdict_summary)
    app.jinja_env.globals.update(just_decided=_just_decided)

"""Blind rating, one query a page. A page is made from a rater's batch, so it knows no path, rank or score."""

from pathlib import Path
from threading import Lock

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from tollcheck.board import forms
from tollcheck.board.context import redirect_remembering
from tollcheck.board.extras import extras
from tollcheck.core.errors import GateError
from tollcheck.grading.batches import RUBRIC, Query, queries_for, read_logged
from tollcheck.grading.rating import Rater, check_open, left_for, take
from tollcheck.grading.record import MISSING, Record, Values

pages = Blueprint("rating", __name__, url_prefix="/grade")

_ROLES = {"a": "Rater a", "b": "Rater b", "third": "Third pass", "owner": "Spot check"}
_ONE_AT_A_TIME = Lock()


def _grade() -> tuple[Record, Path]:
    folder, log = extras().grade, extras().find_log
    if not (folder and log):
        abort(404, "To rate a grade, start the board with --grade DIR and --log FILE.")
    return Record(folder), log


@pages.get("")
def index() -> str:
    record, _ = _grade()

    def left(role: str) -> int | None:
        try:
            return len({prompt for prompt, _ in left_for(record, role)})
        except GateError:
            return None

    return render_template("finding/raters.html", rows=[(role, name, left(role)) for role, name in _ROLES.items()])


@pages.route("/<any(a, b, third, owner):role>", methods=["GET", "POST"])
def rate(role: str) -> ResponseReturnValue:
    record, log = _grade()
    check_open(record, role)
    try:
        queries = {each.prompt_id: each for each in queries_for(record, role, read_logged(record, log))}
    except GateError:
        abort(409, "The third pass waits until raters a and b have scored everything.")
    left = {prompt for prompt, _ in left_for(record, role)}
    named = request.args.get("prompt") or next((each for each in queries if each in left), None)
    if named is None:
        return redirect(url_for("rating.index"), 303)
    query, error = queries.get(named) or abort(404, "This rater has no such query."), ""
    if request.method == "POST":
        try:
            return _keep(record, role, query)
        except forms.Mistake as mistake:
            error = str(mistake)
    order = list(queries)
    at = order.index(named)
    shown = {"name": _ROLES[role], "rubric": RUBRIC, "query": query, "number": at + 1, "count": len(order)}
    page = render_template("finding/rate.html", role=role, previous=at and order[at - 1], error=error, **shown)
    return page, 422 if error else 200


def _keep(record: Record, role: str, query: Query) -> ResponseReturnValue:
    values: Values = {}
    for item in query.to_rate:
        if request.form.get(item) not in (("0", "1") if item == MISSING else ("0", "1", "2")):
            raise forms.Mistake("Answer every question on the page.")
        values[query.prompt_id, item] = int(request.form[item])
    person = forms.text("reviewer", "Give your name: it goes into the record.")
    with _ONE_AT_A_TIME:
        take(record, Rater(role, "on the board", person), {query.prompt_id: values})
    return redirect_remembering(person, url_for("rating.rate", role=role))

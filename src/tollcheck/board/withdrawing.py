"""Taking a period that was added by mistake off the board, and putting it back. Both are decisions."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from tollcheck.board import forms
from tollcheck.board.context import desk, latest_of
from tollcheck.store.decisions import About, Action, Decision, Subject

pages = Blueprint("withdrawing", __name__)


@pages.post("/withdraw")
def withdraw(period_id: int) -> ResponseReturnValue:
    return _record(period_id, Action.WITHDRAW, forms.reason())


@pages.post("/restore")
def restore(period_id: int) -> ResponseReturnValue:
    return _record(period_id, Action.UNDO, "")


def _record(period_id: int, action: Action, why: str) -> ResponseReturnValue:
    store, follows = desk().store, request.form.get("follows", 0, int)
    latest = latest_of(period_id)
    evidence = f"statement:{latest.statement_sha256}"
    decision = Decision(Subject(About.PERIOD), follows, action, evidence, forms.reviewer(), why, version=latest.number)
    store.append(period_id, decision)
    return redirect(url_for("periods.index"), 303)

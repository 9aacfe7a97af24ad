"""The forms that record decisions. Each carries the evidence that its page showed, and the decision that it follows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from tollcheck.board import forms, paper, withdrawing
from tollcheck.board.context import desk, movement_named, period_of, redirect_remembering, subject_of, url_of
from tollcheck.board.movements import booked, linkable, movement_page, queue
from tollcheck.board.periods import findings_page
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.results import Movement
from tollcheck.report import record
from tollcheck.store.decisions import About, Action, Conflict, Decision, Subject
from tollcheck.store.desk import Period

pages = Blueprint("deciding", __name__, url_prefix="/periods/<int:period_id>")
pages.register_blueprint(withdrawing.pages)

_CHANGED = "The paper or the figures changed while you had this open. Nothing was recorded: look again."


@pages.post("/figure")
def figure(period_id: int) -> ResponseReturnValue:
    """Settle a hold, override a reading, or take a figure from a paper that has no reference."""
    period = period_of(period_id)
    batch, movement = booked(period, movement_named(request.form))
    subject, evidence = subject_of(About.FIGURE, batch, movement), request.form.get("evidence", "")
    first = movement.first or movement

    def decisions() -> list[Decision]:
        lines = period.docket.paper_for(movement, evidence)
        if not lines or period.docket.evidence.of_paper(lines) != evidence:
            raise Conflict(_CHANGED)
        typed = forms.text("quantity", "") or forms.text("candidate", "Pick a figure, or type one.")
        quantity = forms.quantity(typed, period.docket.month.paperwork.contract.measure, movement.booked < 0)
        line = _chosen_line(lines) or forms.line_with(quantity, lines) or _line_in_question(first, lines)
        action = Action.SETTLE if first.noted is None else Action.OVERRIDE
        decision = _decision(period, subject, _follows(), action, evidence)
        decision = replace(decision, proposed_by=forms.text("proposed_by", ""))
        was = record.rules_read(movement, period.statement.unit)
        return [replace(decision, quantity=quantity, quote=line.text, place=line.place, rules_read=was)]

    after = _next_hold(movement) if first.held and request.form.get("queue") else _page(period, subject)
    return _record(period, decisions, after, lambda now, error: movement_page(now, subject, error))


def _chosen_line(lines: Sequence[Line]) -> Line | None:
    return {str(at): line for at, line in enumerate(paper.written(lines))}.get(request.form.get("line", ""))


def _line_in_question(first: Movement, lines: Sequence[Line]) -> Line:
    doubted = [line for line in first.held.lines if line in lines] if first.held else []
    return first.line or (doubted or paper.written(lines) or lines)[-1]


def _next_hold(movement: Movement) -> Callable[[str], str]:
    waiting = queue()
    at = next((at for at, each in enumerate(waiting) if each[2] is movement), None)
    others = waiting if at is None else waiting[at + 1 :] + waiting[:at]
    if not others:
        return lambda done: url_for("movements.holds", done=done)
    return _page(others[0][0], subject_of(About.FIGURE, *others[0][1:]))


@pages.post("/link")
def link(period_id: int) -> ResponseReturnValue:
    period = period_of(period_id)
    batch, movement = booked(period, movement_named(request.form))
    subject, shown = subject_of(About.LINK, batch, movement), subject_of(About.FIGURE, batch, movement)

    def decisions() -> list[Decision]:
        evidence, _, ref = forms.text("note", "Pick the note to link.").partition(" ")
        note, last = linkable(period).get(identity(ref)), period.docket.latest(subject)
        # Where a decision has come since, the store tells a second click from a rival.
        is_first = _follows() == (last.id if last else 0)
        if is_first and (movement.note or not note or period.docket.evidence.of_paper(note.lines) != evidence):
            raise Conflict(_CHANGED)
        return [
            replace(_decision(period, subject, _follows(), Action.LINK, evidence), note_ref=ref, rules_read="no note")
        ]

    return _record(period, decisions, _page(period, shown), lambda now, error: movement_page(now, shown, error))


@pages.post("/mark")
def mark(period_id: int) -> ResponseReturnValue:
    period = period_of(period_id)
    action = Action.EXPLAINED if request.form.get("action") == Action.EXPLAINED else Action.QUERIED

    def decision(ticked: str) -> Decision:
        follows, _, rest = ticked.partition(" ")
        evidence, _, key = rest.partition(" ")
        finding = period.findings.get(key)
        if not finding or not follows.isdecimal() or period.evidence_of(finding) != evidence:
            raise Conflict(_CHANGED)
        marked = _decision(period, finding.subject, int(follows[:18]), action, evidence)
        return replace(marked, rules_read=record.finding_text(finding, period))

    def decisions() -> list[Decision]:
        if not (ticked := request.form.getlist("finding")):
            raise forms.Mistake("Tick the findings to mark.")
        return [decision(each) for each in ticked]

    def after(done: str) -> str:
        kept: dict[str, Any] = {name: request.args.get(name) for name in ("page", "show")}
        return url_for("periods.findings", period_id=period_id, done=done, **kept)

    return _record(period, decisions, after, findings_page)


@pages.post("/undo")
def undo(period_id: int) -> ResponseReturnValue:
    period = period_of(period_id)
    undone = next((each for each in period.docket.history if each.id == _follows()), None)
    if undone is None or undone.action is Action.UNDO:
        abort(404, "The period has no such decision.")
    is_booked = undone.subject.about is not About.FINDING and period.booked(undone.subject)
    return _record(
        period,
        lambda: [_decision(period, undone.subject, undone.id, Action.UNDO, undone.evidence)],
        _page(period, undone.subject)
        if is_booked
        else lambda done: url_for("periods.decisions", period_id=period_id, done=done),
        lambda now, error: movement_page(now, undone.subject, error) if is_booked else findings_page(now, error),
    )


def _follows() -> int:
    return request.form.get("follows", 0, int)


def _decision(period: Period, subject: Subject, follows: int, action: Action, evidence: str) -> Decision:
    why = forms.text("why", "") if action is Action.UNDO else forms.reason()
    return Decision(subject, follows, action, evidence, forms.reviewer(), why, version=period.version.number)


def _page(period: Period, subject: Subject) -> Callable[[str], str]:
    return lambda done: url_of(period, subject, done=done)


def _record(
    period: Period,
    decisions: Callable[[], list[Decision]],
    after: Callable[[str], str],
    again: Callable[[Period, str], str],
) -> ResponseReturnValue:
    """Go on to the address that `after` gives; or show the form `again`, with what was typed and what is wrong."""
    try:
        last = desk().store.append(period.id, *decisions())[-1]
    except (forms.Mistake, Conflict) as error:
        return again(period_of(period.id), str(error)), 409 if isinstance(error, Conflict) else 422
    return redirect_remembering(last.reviewer, after(f"{period.id}-{last.id}"))

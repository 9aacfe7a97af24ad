"""A model's proposal beside a hold. The model is asked when the hold is opened, and no page waits for it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from queue import LifoQueue
from threading import Lock, Thread

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from tollcheck.board import paper
from tollcheck.board.context import movement_named, period_of, subject_of, url_of
from tollcheck.board.extras import extras
from tollcheck.core.errors import InputError
from tollcheck.core.proposals import Proposal
from tollcheck.core.results import Batch, Movement
from tollcheck.llm import Asker, Failure
from tollcheck.second_reader import as_decision, propose
from tollcheck.store.decisions import About
from tollcheck.store.desk import Period

pages = Blueprint("proposals", __name__)

_PATIENCE_S = 0.3
_LONGEST_REASON = 500
_NOT_ASKED = "not-asked"
_WORTH_ASKING_AGAIN = {_NOT_ASKED, *Failure} - {Failure.CUT_OFF, Failure.EMPTY, Failure.MALFORMED}  # Those are cached.


class Proposer:
    """It asks one question at a time, and takes the hold that was opened last first."""

    def __init__(self, asker: Asker, model: str) -> None:
        self._asker, self._model = asker, model
        self._asked: dict[object, Future[Proposal]] = {}
        self._waiting: LifoQueue[tuple[Future[Proposal], Callable[[], Proposal]]] = LifoQueue()
        self._lock = Lock()
        Thread(target=self._work, daemon=True).start()

    def proposal(self, period: Period, movement: Movement, again: bool = False) -> Proposal | None:
        """None while the model has not answered."""
        if movement.note is None:
            return None
        hold = (period.version.id, movement.bookings, movement.note.lines)
        with self._lock:
            if hold not in self._asked or (again and self._asked[hold].done()):
                self._asked[hold] = Future()
                paperwork = period.docket.month.paperwork
                ask = partial(propose, self._asker, self._model, paperwork, movement, movement.note)
                self._waiting.put((self._asked[hold], ask))
            answer = self._asked[hold]
        return answer.result() if wait([answer], _PATIENCE_S).done else None

    def _work(self) -> None:
        while True:
            answer, ask = self._waiting.get()
            try:
                answer.set_result(ask())
            except InputError as error:
                answer.set_result(Proposal(self._model, _NOT_ASKED, error.cause))
            except Exception as fault:  # It is raised in the request that looks for the answer.
                answer.set_exception(fault)


@dataclass(frozen=True)
class Offer:
    """What the page shows. Accepting posts `line` and `why` to the form that settles any hold."""

    proposal: Proposal | None
    line: int | None = None
    why: str = ""

    @property
    def may_ask_again(self) -> bool:
        return self.proposal is not None and self.proposal.result in _WORTH_ASKING_AGAIN


@pages.app_template_global()
def offer_for(period: Period, movement: Movement) -> Offer | None:
    """None on a board that has no model. A proposal has no sign, so a reversal is left to be typed."""
    if not (extras().proposer and movement.held and movement.note):
        return None
    proposal = _ask(period, movement)
    decided = proposal and as_decision(proposal, proposal.model)
    if not decided or movement.booked < 0:
        return Offer(proposal)
    why = decided.why[:_LONGEST_REASON]
    return Offer(proposal, paper.written(movement.note.lines).index(decided.line), why)


@pages.post("/periods/<int:period_id>/proposal")
def ask_again(period_id: int) -> ResponseReturnValue:
    period = period_of(period_id)
    batch, movement = _hold(period)
    _ask(period, movement, again=True)
    return redirect(url_of(period, subject_of(About.FIGURE, batch, movement)), 303)


def _hold(period: Period) -> tuple[Batch, Movement]:
    found = period.booked(movement_named(request.form))
    return found if found and found[1].held else abort(404, "This note is not held.")


def _ask(period: Period, movement: Movement, again: bool = False) -> Proposal | None:
    proposer = extras().proposer or abort(404, "This board has no model. Start it with --model.")
    return proposer.proposal(period, movement, again)

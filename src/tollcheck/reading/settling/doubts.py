"""Whether each doubt, claim and open matter on a note is answered by something else on it."""

from collections.abc import Sequence

from msgspec import Struct

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.paper import Side, Unsettled
from tollcheck.reading.remarks.events import CHANGES, Act, Event, of, same_remark
from tollcheck.reading.settling.order import is_known_later
from tollcheck.reading.tokens import has

_ANSWERS = (Act.REFUSE, Act.WITHDRAW, Act.CONFIRM, Act.ACCEPT, Act.CLOSE)
_SETTLING = (*CHANGES, *_ANSWERS, Act.FURTHER, Act.CANCEL, Act.REINSTATE, Act.REPLACE)
_UNSURE = "hedge unweighed illegible withdraw cancel condition"
_UNSETTLING = f"{_UNSURE} open"


class _Moment(Struct, frozen=True):
    """An event, with those before and after it. `applied` are the changes and cancellations that stand."""

    event: Event
    before: Sequence[Event]
    after: Sequence[Event]
    applied: Sequence[Event]

    @property
    def ours(self) -> list[Event]:
        """What the principal's side said afterwards."""
        return [each for each in self.after if each.leaf.side is Side.OURS]

    @property
    def overtaking(self) -> list[Event]:
        return [each for each in of(self.after, Act.SET, Act.CANCEL) if each in self.applied]


def check_nothing_is_left_open(ordered: Sequence[Event], applied: Sequence[Event]) -> None:
    tests = {Act.CLAIM: _claim, Act.CONFIRM: _confirmation, Act.OPEN: _open, Act.REPLACED: _replaced, Act.DOUBT: _doubt}
    for at, event in enumerate(ordered):
        if event.act in tests and not tests[event.act](_Moment(event, ordered[:at], ordered[at + 1 :], applied)):
            reason = event.reason if event.act in (Act.OPEN, Act.DOUBT) else Reason.CORRECTION_UNCLEAR
            raise Unsettled(reason, event.lines, event.detail)


def _claim(now: _Moment) -> bool:
    """A change by nobody knows whom may be the principal's own, so only its refusal or a later change ends it."""
    event = now.event
    is_anothers = event.sentence.has("party ask say condition negation") or event.leaf.side is Side.THEIRS
    answers = (
        of(now.ours, *_ANSWERS)
        if is_anothers
        else [each for each in of(now.ours, Act.REFUSE) if each.sentence.has("refuse negation party")]
    )
    return (
        not event.is_firm
        or bool(answers)
        or any(
            each.act is Act.CANCEL or is_known_later(event, each) or same_remark(event, each) for each in now.overtaking
        )
    )


def _confirmation(now: _Moment) -> bool:
    """After a correction, "the printed weight is right" takes it back without saying so."""
    event = now.event
    changes = [each for each in of(now.before, *CHANGES) if each in now.applied]
    if not changes or now.overtaking:
        return True
    if event.figure and changes[-1].figure:
        return event.figure.value == changes[-1].figure.value or same_remark(changes[-1], event)
    return not event.sentence.has("printed instead") or event.sentence.has("correct ordinal gross tare")


def _open(now: _Moment) -> bool:
    event, later = now.event, of(now.ours, *_SETTLING)
    if not event.is_firm:
        return bool(later) or any(each.sentence is event.sentence for each in of(now.before, *CHANGES, Act.CLOSE))
    later = [each for each in later if each.sentence is not event.sentence]
    return any(each.passage is not event.passage or each.act in (*CHANGES, Act.CLOSE) for each in later)


def _replaced(now: _Moment) -> bool:
    return bool(now.overtaking) or any(same_remark(each, now.event) for each in of([*now.before, *now.after], *CHANGES))


def _doubt(now: _Moment) -> bool:
    event = now.event
    if event.is_firm:
        return _is_overtaken(now)
    if now.overtaking:
        return True
    if not event.figure and (verdict := _is_explained_by_the_sheets(now)) is not None:
        return verdict
    for each in of(now.ours, *_SETTLING):
        is_checked_since = each.act in (Act.CONFIRM, Act.UP, Act.DOWN) and each.leaf is event.leaf
        is_near = each.passage is event.passage if each.act is Act.FURTHER else same_remark(each, event)
        if is_near or is_checked_since:
            return True
    return _is_an_explanation(now)


def _is_overtaken(now: _Moment) -> bool:
    """A firm doubt ends only with a cancellation, a new figure that is apart from it, or a reweighing."""
    event, confirmations = now.event, of(now.ours, Act.CONFIRM)
    if of(now.overtaking, Act.CANCEL):
        return True
    if not event.figure:
        return any(not same_remark(each, event) for each in now.overtaking)
    is_reweighed = any(each.sentence.has("reweigh") and each.sentence is not event.sentence for each in confirmations)
    if is_reweighed and event.figure.value and of(now.after[-2:], Act.CONFIRM):
        return True
    return any(each.sentence is not event.sentence or not event.figure.doubt for each in now.overtaking)


def _is_explained_by_the_sheets(now: _Moment) -> bool | None:
    """Whether a remark only says why there is a continuation or a new version, or is a question that was answered."""
    event, tokens = now.event, now.event.tokens
    continuations = [each for each in of([*now.before, *now.after], Act.FURTHER) if each.leaf.page]
    if any(each.leaf is event.leaf for each in continuations):
        is_calm = not has(tokens, f"{_UNSETTLING} wrong deduct including") and witness.acts(tokens)["open"] < 0.7
        return is_calm or any(each.sentence is event.sentence for each in of(now.before, *CHANGES))
    if any(each in now.after for each in continuations) and has(tokens, "split page continuation"):
        return not has(tokens, f"{_UNSURE} wrong deduct including")
    if event.leaf.side is Side.UNKNOWN and event.leaf.age and now.ours:
        return True
    if any(each.leaf is event.leaf for each in of(now.before, Act.REPLACE)):
        return not has(tokens, _UNSETTLING)
    return None


def _is_an_explanation(now: _Moment) -> bool:
    """After an event, a remark must be recognised as the reason for it, and not as its undoing."""
    event, tokens = now.event, now.event.tokens
    near = [each for each in of(now.before, *_SETTLING) if same_remark(each, event)]
    near = [each for each in near if each.act is not Act.FURTHER or each.sentence is event.sentence or each.figure]
    if not near:
        return False
    last, done = near[-1], {each.act for each in near}
    if not event.figure and any(each.sentence is event.sentence for each in near):
        return not has(tokens, _UNSETTLING)
    if last.act in CHANGES and has(tokens[:1], "negation") and event.sentence.has("already"):
        return False
    if last.act is Act.REFUSE and has(tokens, "ours") and not has(tokens, _UNSETTLING):
        return True
    likely = witness.acts(tokens or event.sentence.tokens)
    if done <= {Act.CONFIRM, Act.CLOSE} and likely["explain"] > 0.5:
        return False
    would_undo = {
        "open": True,
        "confirm": last.act is Act.CANCEL,
        "cancel": not done & {Act.CANCEL, Act.REPLACE},
        "reinstate": Act.CANCEL in done and Act.REINSTATE not in done,
        "withdraw": last.act in CHANGES,
        "accept": not done & {*CHANGES, Act.ACCEPT},
    }
    is_apart = has(tokens, f"{_UNSETTLING} negation") or last.passage is not event.passage
    return sum(likely[act] for act, undoes in would_undo.items() if undoes) < (0.3 if is_apart else 0.55)

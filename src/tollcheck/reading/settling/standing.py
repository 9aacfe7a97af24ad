"""Which changes and cancellations stand: those that are not withdrawn, undone, refused or only claimed."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.dates import dates_of
from tollcheck.core.readings import Reason
from tollcheck.reading.paper import Side, Unsettled
from tollcheck.reading.remarks.events import CHANGES, Act, Event, of, same_remark
from tollcheck.reading.settling.doubts import check_nothing_is_left_open
from tollcheck.reading.settling.order import in_order, when
from tollcheck.reading.tokens import Sort, has, says
from tollcheck.reading.working import Working


def standing(events: Sequence[Event], working: Working) -> list[Event]:
    """The changes and cancellations that apply, in order. Raises if a doubt or an open matter is left."""
    ordered = _with_acceptances(in_order(events))
    applied: list[Event] = []

    def drop(dropped: Sequence[Event], why: str) -> None:
        applied[:] = [each for each in applied if each not in dropped]
        for line in (line for each in dropped for line in each.lines):
            working.set_aside(line, why, "C-2")

    for event in ordered:
        if event.act in (*CHANGES, Act.CANCEL):
            applied.append(event)
        elif event.act is Act.REINSTATE:
            drop(of(applied, Act.CANCEL), "a cancellation that is undone")
        elif event.act is Act.WITHDRAW:
            drop(_withdrawn(event, of(applied, *CHANGES), ordered), "a correction that is withdrawn")
        elif event.act is Act.REFUSE:
            _check_refuses_a_claim(event, of(applied, *CHANGES), ordered)
        elif event.act is Act.CLAIM:
            drop([event], Act.CLAIM.value)
    check_nothing_is_left_open(ordered, applied)
    return applied


def _check_refuses_a_claim(refusal: Event, changes: Sequence[Event], ordered: Sequence[Event]) -> None:
    """A refusal that follows a change, with no claim for it to answer, may be a refusal of that change."""
    for change in (each for each in changes if same_remark(each, refusal)):
        since = 0 if refusal.sentence.has("party") else ordered.index(change) + 1
        if not of(ordered[since : ordered.index(refusal)], Act.CLAIM):
            raise Unsettled(Reason.CORRECTION_UNCLEAR, [*change.lines, *refusal.lines])


def _with_acceptances(events: list[Event]) -> list[Event]:
    """An accepted claim becomes the principal's own change, unless the acceptance gives a figure itself."""
    result: list[Event] = []
    for position, event in enumerate(events):
        result.append(event)
        if event.act is not Act.ACCEPT or event.leaf.side is not Side.OURS:
            continue
        claims = [each for each in of(result, Act.CLAIM) if each.figure and each.claimed in CHANGES]
        since = [*result[result.index(claims[-1]) if claims else 0 :], *events[position + 1 :]]
        if of(since, *CHANGES):
            continue
        if len({each.figure.value for each in claims if each.figure}) != 1 or of(since, Act.REFUSE):
            raise Unsettled(Reason.CORRECTION_UNCLEAR, event.lines)
        result.append(replace(claims[-1], act=claims[-1].claimed or Act.SET, is_firm=False))
    return result


def _withdrawn(event: Event, changes: Sequence[Event], ordered: Sequence[Event]) -> Sequence[Event]:
    """The changes that a withdrawal means: those that it names by figure or date, or else the last remark's."""
    sentence, position = event.sentence, ordered.index(event)
    own = [each for each in changes if each.sentence is sentence]
    others = [each for each in changes if each.sentence is not sentence]
    last_remark = [each for each in others if each.passage is others[-1].passage]
    if own and others and not _values(own) & _values(others):
        return last_remark
    if own and not others and has(event.tokens, "printed") and not sentence.has("amendment"):
        return []
    figures, days = {figure.value for figure in sentence.weights}, _days_named(event)
    named = [each for each in changes if _values([each]) & figures]
    if named := named or [each for each in others if (day := when(each)[0]) and (day.month, day.day) in days]:
        return named
    if last_remark != others and says(sentence.tokens, "both"):
        return changes
    if last_remark != others and says(sentence.tokens, "first earlier all original"):
        raise Unsettled(Reason.CORRECTION_UNCLEAR, event.lines)
    if any(same_remark(each, event) for each in of(ordered[:position], Act.WITHDRAW)):
        return []
    if not last_remark and not of(ordered, Act.CLAIM) and not of(ordered[position:], Act.SET, Act.CANCEL):
        raise Unsettled(Reason.CORRECTION_UNCLEAR, event.lines, "it is not clear what is withdrawn")
    return last_remark


def _values(events: Sequence[Event]) -> set[Decimal]:
    return {event.figure.value for event in events if event.figure}


def _days_named(event: Event) -> set[tuple[int, int]]:
    """The days by which a withdrawal names an entry, as in "my correction of 10/02"."""
    tokens = event.sentence.tokens
    return {
        (day.month, day.day)
        for at, token in enumerate(tokens)
        if token.sort is Sort.DATE
        and (says(tokens[at - 1 : at], "of dated from the my") or has(tokens[:at], "amendment note"))
        for day in dates_of(token.word)[:1]
    }

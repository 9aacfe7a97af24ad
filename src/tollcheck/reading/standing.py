"""Put a note's events in order, and find which still stand: not withdrawn, refused or only claimed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.events import CHANGES, Act, Event, same_remark
from tollcheck.reading.paper import Side, Unsettled
from tollcheck.reading.tokens import Sort, tags_of
from tollcheck.reading.working import Working
from tollcheck.core.dates import NO_YEAR, dates_of

_SETTLING = (*CHANGES, Act.FURTHER, Act.CANCEL, Act.REINSTATE, Act.WITHDRAW, Act.REFUSE, Act.ACCEPT, Act.CONFIRM, Act.CLOSE, Act.REPLACE)

_UNSETTLING = frozenset({"hedge", "open", "unweighed", "illegible", "withdraw", "cancel", "condition"})

When = tuple[date | None, int | None]


def when(event: Event) -> When:
    """A remark's own stamp, or its mail's or slip's. One on the note itself may have been added on any day."""
    day, minute = event.stamp()
    leaf = event.leaf
    if leaf.headers.get("date") or leaf.headers.get("sent") or (day is None and (leaf.is_slip or leaf.headers)):
        return leaf.day, leaf.minute
    if day and day.year == NO_YEAR:
        year = leaf.day.year if leaf.day else NO_YEAR
        day = day.replace(year=year + (bool(leaf.day) and day.month < (leaf.day or day).month - 6)) if (day.month, day.day) != (2, 29) else day
    return day, minute


def in_order(events: Sequence[Event]) -> list[Event]:
    keys: dict[Event, tuple[date, int]] = {}
    year = max((day.year for event in events if (day := when(event)[0])), default=NO_YEAR)
    for before, event in pairwise([None, *events]):
        if event is None:
            continue
        day, minute = when(event)
        if day and day.year == NO_YEAR and (day.month, day.day) != (2, 29):
            day = day.replace(year=year)
        same_sheet = before is not None and before.leaf.sheet is event.leaf.sheet
        if day is None and before is not None and same_sheet:
            keys[event] = (keys[before][0], keys[before][1] if minute is None else minute)
        elif day is None:
            keys[event] = (date.max if event.leaf.is_slip or event.leaf.headers else date.min, minute or 0)
        else:
            inherits = minute is None and before is not None and same_sheet and keys[before][0] == day
            keys[event] = (day, keys[before][1] if inherits and before else minute or 0)
    return sorted(events, key=keys.__getitem__)


def is_known_later(earlier: Event, later: Event) -> bool:
    """Whether the paper itself tells that one change came after another."""
    (day, minute), (next_day, next_minute) = when(earlier), when(later)
    if day and next_day and (day.month, day.day) != (next_day.month, next_day.day):
        return True
    if minute is not None and next_minute is not None and minute != next_minute and bool(day) == bool(next_day):
        return True
    if later.old and earlier.figure and later.old.value == earlier.figure.value:
        return True
    tags = tags_of(later.passage.tokens)
    if earlier.leaf.sheet is later.leaf.sheet:
        return earlier.leaf is not later.leaf or bool(tags & {"later", "replace"})
    is_on_note = not earlier.leaf.is_slip and not earlier.leaf.headers
    return "replace" in tags_of(token for passage in later.leaf.passages for token in passage.tokens) or (is_on_note and "later" in tags)


def standing(events: Sequence[Event], working: Working) -> list[Event]:
    """The changes and cancellations that apply, in order. Raises if a doubt or an open matter is left."""
    ordered = _with_acceptances(in_order(events))
    applied: list[Event] = []
    for event in ordered:
        if event.act in (*CHANGES, Act.CANCEL):
            applied.append(event)
        elif event.act is Act.REINSTATE:
            for each in [each for each in applied if each.act is Act.CANCEL]:
                _drop(each, applied, "a cancellation that is undone", working)
        elif event.act is Act.WITHDRAW:
            for each in _withdrawn(event, applied, ordered):
                _drop(each, applied, "a correction that is withdrawn", working)
        elif event.act is Act.REFUSE:
            for each in [each for each in applied if each.act in CHANGES and same_remark(each, event)]:
                since = 0 if event.sentence.has("party") else ordered.index(each) + 1
                if not any(other.act is Act.CLAIM for other in ordered[since : ordered.index(event)]):
                    raise Unsettled(Reason.CORRECTION_UNCLEAR, [*each.sentence.lines, *event.sentence.lines])
        elif event.act is Act.CLAIM:
            for line in event.sentence.lines:
                working.set_aside(line, Act.CLAIM.value, "C-2")
    for position, event in enumerate(ordered):
        if not _is_resolved(event, ordered[:position], ordered[position + 1 :], applied):
            reason = Reason.CORRECTION_UNCLEAR if event.act in (Act.CLAIM, Act.CONFIRM, Act.REPLACED) else event.reason
            raise Unsettled(reason, event.sentence.lines, event.detail)
    return applied


def _drop(event: Event, applied: list[Event], why: str, working: Working) -> None:
    applied.remove(event)
    for line in event.sentence.lines:
        working.set_aside(line, why, "C-2")


def _with_acceptances(events: list[Event]) -> list[Event]:
    """An accepted claim becomes the principal's own change, unless the acceptance gives a figure itself."""
    result: list[Event] = []
    for position, event in enumerate(events):
        result.append(event)
        claims = [each for each in events[:position] if each.act is Act.CLAIM and each.figure and each.claimed in CHANGES]
        if event.act is not Act.ACCEPT or event.leaf.side is not Side.OURS:
            continue
        since = events[events.index(claims[-1]) :] if claims else events
        if any(each.act in CHANGES for each in [*since, *result[len(result) - len(since) :]]):
            continue
        if len({each.figure.value for each in claims if each.figure}) != 1 or any(each.act is Act.REFUSE for each in since):
            raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines)
        result.append(replace(claims[-1], act=claims[-1].claimed or Act.SET, is_firm=False))
    return result


def _withdrawn(event: Event, applied: Sequence[Event], ordered: Sequence[Event]) -> list[Event]:
    """The changes that a withdrawal means: those that it names by figure or date, or else the last remark's."""
    changes = [each for each in applied if each.act in CHANGES]
    own = [each for each in changes if each.sentence is event.sentence]
    others = [each for each in changes if each.sentence is not event.sentence]
    named = {figure.value for figure in event.sentence.figures if not figure.is_count}
    if own and others and not any(each.figure and each.figure.value in {o.figure.value for o in others if o.figure} for each in own):
        return [each for each in others if each.passage is others[-1].passage]
    if own and not others and any(token.has("printed") for token in event.tokens) and not event.sentence.has("amendment"):
        return []
    chosen = [each for each in changes if each.figure and each.figure.value in named]
    tokens = event.sentence.tokens
    days = {
        (day.month, day.day)
        for at, token in enumerate(tokens)
        if token.sort is Sort.DATE and at and (tokens[at - 1].word in ("of", "dated", "from", "the", "my") or tags_of(tokens[:at]) & {"amendment", "note"})
        for day in dates_of(token.word)[:1]
    }
    chosen = chosen or [each for each in others if (day := when(each)[0]) and (day.month, day.day) in days]
    remarks = list(dict.fromkeys(each.passage for each in others))
    if not chosen and len(remarks) > 1:
        words = {token.word for token in tokens}
        if words & {"both", "all", "corrections", "amendments"} and "both" in words:
            return changes
        if words & {"first", "earlier", "all", "original"}:
            raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines)
    earlier = [each for each in ordered[: ordered.index(event)] if each.act is Act.WITHDRAW]
    if not chosen and any(same_remark(each, event) for each in earlier):
        return []
    chosen = chosen or [each for each in others if each.passage is remarks[-1]]
    is_claim = any(each.act is Act.CLAIM for each in ordered)
    is_followed = any(each.act in (Act.SET, Act.CANCEL) for each in ordered[ordered.index(event) :])
    if not chosen and not is_claim and not is_followed:
        raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, "it is not clear what is withdrawn")
    return chosen


def _is_resolved(event: Event, before: Sequence[Event], after: Sequence[Event], applied: Sequence[Event]) -> bool:
    ours = [each for each in after if each.leaf.side is Side.OURS]
    overtaken = any(each.act in (Act.SET, Act.CANCEL) and each in applied for each in after)
    if event.act is Act.CLAIM:
        answered = any(each.act in (Act.REFUSE, Act.WITHDRAW, Act.CONFIRM, Act.ACCEPT, Act.CLOSE) for each in ours)
        return not event.is_firm or overtaken or answered
    if event.act is Act.CONFIRM:
        # "The printed weight is right", said after a correction, takes it back without saying so.
        changes = [each for each in before if each in applied and each.act in CHANGES]
        speaks_of_print = event.sentence.has("printed", "instead") and not event.sentence.has("correct", "ordinal", "gross", "tare")
        if event.figure and changes and changes[-1].figure:
            return overtaken or event.figure.value == changes[-1].figure.value or same_remark(changes[-1], event)
        return overtaken or not changes or not speaks_of_print
    if event.act is Act.OPEN:
        later = [each for each in ours if each.sentence is not event.sentence or not event.is_firm]
        if event.is_firm:
            later = [each for each in later if each.passage is not event.passage or each.act in (*CHANGES, Act.CLOSE)]
        earlier_close = not event.is_firm and any(each.act in (*CHANGES, Act.CLOSE) and each.sentence is event.sentence for each in before)
        return earlier_close or any(each.act in _SETTLING for each in later)
    if event.act is Act.REPLACED:
        return overtaken or any(each.act in CHANGES and same_remark(each, event) for each in (*before, *after))
    if event.act is not Act.DOUBT:
        return True
    if event.is_firm:
        ends = [each for each in after if each in applied and each.act in (Act.SET, Act.CANCEL)]
        is_unweighed = not event.figure
        checked = [each for each in ours if each.act is Act.CONFIRM and each.sentence.has("reweigh") and each.sentence is not event.sentence]
        if checked and event.figure and event.figure.value > 0 and any(each.act is Act.CONFIRM for each in after[-2:]):
            return True
        return any(each.act is Act.CANCEL or not (same_remark(each, event) if is_unweighed else each.sentence is event.sentence and event.figure and event.figure.doubt) for each in ends)
    if overtaken:
        return True
    if not event.figure and any(each.act is Act.FURTHER and each.leaf is event.leaf and each.leaf.page for each in (*before, *after)):
        return not tags_of(event.tokens) & {*_UNSETTLING, "wrong", "deduct", "including"} and witness.acts(event.tokens)["open"] < 0.7 or any(each.act in CHANGES and each.sentence is event.sentence for each in before)
    is_continued = any(each.act is Act.FURTHER and each.leaf.page for each in after)
    if not event.figure and is_continued and tags_of(event.tokens) & {"split", "page", "continuation"}:
        return not tags_of(event.tokens) & {*_UNSETTLING - {"open"}, "wrong", "deduct", "including"}
    if not event.figure and event.leaf.side is Side.UNKNOWN and event.leaf.age and any(each.leaf.side is Side.OURS for each in after):
        return True
    if not event.figure and any(each.act is Act.REPLACE and each.leaf is event.leaf for each in before):
        return not tags_of(event.tokens) & _UNSETTLING
    if any(each.act in _SETTLING and (each.act is not Act.FURTHER or each.passage is event.passage) and (same_remark(each, event) or each.act in (Act.CONFIRM, Act.UP, Act.DOWN) and each.leaf is event.leaf) for each in ours):
        return True
    # After the event itself, a remark must be recognised as its explanation.
    near = [each for each in before if each.act in _SETTLING and same_remark(each, event)]
    near = [each for each in near if each.act is not Act.FURTHER or each.sentence is event.sentence or each.figure]
    if not near:
        return False
    if any(each.sentence is event.sentence for each in near) and not event.figure:
        return not tags_of(event.tokens) & _UNSETTLING
    if event.tokens and event.tokens[0].has("negation") and near[-1].act in CHANGES and "already" in event.sentence.tags:
        return False
    if Act.REFUSE is near[-1].act and not tags_of(event.tokens) & _UNSETTLING and "ours" in tags_of(event.tokens):
        return True
    likely = witness.acts(event.tokens or event.sentence.tokens)
    done = {each.act for each in near}
    unsettling = likely["open"]
    unsettling += likely["confirm"] * (near[-1].act is Act.CANCEL)
    unsettling += likely["cancel"] * (not done & {Act.CANCEL, Act.REPLACE}) + likely["reinstate"] * (Act.CANCEL in done and Act.REINSTATE not in done)
    unsettling += likely["withdraw"] * (near[-1].act in CHANGES) + likely["accept"] * (not done & {*CHANGES, Act.ACCEPT})
    return unsettling < (0.3 if tags_of(event.tokens) & {*_UNSETTLING, "negation"} or near[-1].passage is not event.passage else 0.55) and not (done <= {Act.CONFIRM, Act.CLOSE} and likely["explain"] > 0.5)

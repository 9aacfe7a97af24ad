"""The acts that words name, apart from any weight: cancel, withdraw, refuse, leave open. The witness may veto each."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.paper import NOT_MATERIAL, Sentence, Side
from tollcheck.reading.remarks.events import CHANGES, Act, Event
from tollcheck.reading.remarks.harmless import unless_harmless
from tollcheck.reading.remarks.remark import Remark, remarks_in
from tollcheck.reading.remarks.subjects import QUANTITY_WORDS, is_said_of_something_else, subject_of
from tollcheck.reading.remarks.voices import voice_of
from tollcheck.reading.tokens import Token, has, is_negated, says

_ACT_WORDS = "cancel reinstate withdraw replace replaced open refuse accept close confirm unweighed struck"


def acts_in(sentence: Sentence, earlier: Sequence[Event]) -> Iterator[Event]:
    """The events of a sentence that no weight carries. `earlier` are the note's events so far."""
    for remark in remarks_in(sentence, earlier):
        if remark.words and not remark.has("harmless"):
            event = _already_applied(remark) or _named_act(remark) or unless_harmless(remark)
            if event:
                yield _as_spoken(event, remark)


def _as_spoken(event: Event, remark: Remark) -> Event:
    """Only the principal's side can cancel or withdraw. Anyone's word that the matter is open counts."""
    cue = remark.cue("cancel reinstate") if event.act in (Act.CANCEL, Act.REINSTATE) else None
    side = voice_of(remark.sentence, cue) if cue else event.leaf.side
    if side is Side.THEIRS and event.act is not Act.OPEN:
        return replace(remark.does(Act.CLAIM), claimed=event.act)
    if side is Side.UNKNOWN and event.act in (Act.CANCEL, Act.REINSTATE, Act.WITHDRAW):
        return remark.is_unclear()
    return event


def _already_applied(remark: Remark) -> Event | None:
    """In "The net above is already corrected for it", the difference just given is not to be applied again."""
    moved = remark.follows(Act.UP, Act.DOWN)
    if not moved or remark.has_weight or not remark.cue("already") or not remark.has("net printed quantity weight"):
        return None
    is_clear = remark.has("printed") and moved[-1].passage is remark.sentence.passage
    return remark.does(Act.WITHDRAW) if is_clear else remark.is_unclear()


def _named_act(remark: Remark) -> Event | None:
    weights = remark.sentence.weights
    is_about_an_aside = (
        bool(weights) and all(each.role in NOT_MATERIAL for each in weights) and not remark.has("cancel")
    )
    if not remark.has(_ACT_WORDS) or (is_about_an_aside and (remark.has_weight or not remark.sentence.is_prose)):
        return None
    readers = (_reinstatement, _open_matter, _replacement, _undoing, _unweighed, _answer, _confirmation)
    return next(filter(None, (reader(remark) for reader in readers)), None)


def _reinstatement(remark: Remark) -> Event | None:
    likely, is_cancelled = remark.likely, bool(remark.follows(Act.CANCEL))
    if (
        is_cancelled
        and not remark.is_supposed
        and remark.cue("reinstate withdraw")
        and likely["reinstate"] + likely["withdraw"] > 0.4
    ):
        return remark.does(Act.REINSTATE)
    for word in (token for token in remark.tokens if token.has("cancel") and is_cancelled and not remark.has_weight):
        if has(remark.sentence.clause(word), "negation") or likely["reinstate"] > 0.25:
            return remark.is_unclear()
    is_named = remark.cue("reinstate") and not remark.is_supposed
    return remark.does(Act.REINSTATE) if is_named and likely["reinstate"] > 0.5 else None


def _open_matter(remark: Remark) -> Event | None:
    word = remark.cue("open")
    if word is None or is_said_of_something_else(remark.tokens, word):
        return None
    is_of_weight = remark.has(QUANTITY_WORDS) or remark.has_weight or remark.sentence.has("reweigh")
    is_over = remark.has("close withdraw") and remark.likely["open"] < 0.5
    if (
        (is_of_weight or remark.in_dispute or remark.is_changed)
        and not is_over
        and (remark.has_weight or remark.likely["open"] > 0.15)
    ):
        # A query or a dispute may be answered in the same breath; "still open" is not.
        return remark.does(
            Act.OPEN, Reason.STILL_OPEN, firm=not word.word.startswith(("quer", "disput", "provisional"))
        )
    return None


def _replacement(remark: Remark) -> Event | None:
    cues = [token for token in remark.tokens if token.has("replace replaced")]
    if not cues or remark.has_weight or remark.is_supposed or remark.has("foreign negation"):
        return None
    if remark.has("open") or says(remark.tokens, "will coming tomorrow soon shortly"):
        return remark.does(Act.OPEN, Reason.STILL_OPEN, firm=True)
    passage = remark.sentence.passage
    is_of_the_note = remark.has("note own cancel later instead numbered elsewhere") or len(remark.tokens) < 4
    if any(is_said_of_something_else(remark.tokens, cue) for cue in cues) or not (
        is_of_the_note or passage in passage.leaf.passages[:3]
    ):
        return None
    is_by_this_one = says(remark.tokens[remark.tokens.index(cues[0]) :], "present this")
    return remark.does(Act.REPLACE if remark.has("replace") or is_by_this_one else Act.REPLACED)


def _undoing(remark: Remark) -> Event | None:
    """A word of cancelling or withdrawing may be said of the note, a row, a correction, a claim or the old figure."""
    cues = (remark.cue("cancel"), remark.cue("withdraw"), None if remark.has_weight else remark.cue("struck"))
    for word in (cue for cue in cues if cue and not is_said_of_something_else(remark.tokens, cue)):
        if remark.is_supposed:
            is_their_request = remark.has("ask") and voice_of(remark.sentence, word) is Side.THEIRS
            return replace(remark.does(Act.CLAIM), claimed=Act.CANCEL) if is_their_request else None
        if event := _undone_by(remark, word):
            return event
    return None


def _undone_by(remark: Remark, word: Token) -> Event | None:
    sentence = remark.sentence
    earlier = [token for token in sentence.tokens[: sentence.tokens.index(word)] if token.has("amendment")]
    subject = subject_of(remark.tokens, word) or earlier
    is_of_change = has(subject, "amendment") or word.has("withdraw") or (remark.has_weight and sentence.has("correct"))
    is_of_claim = not remark.is_changed or (sentence.has("party say") and not sentence.has("ours"))
    if is_of_change and remark.in_dispute and is_of_claim:
        return remark.does(Act.REFUSE)
    if word.has("withdraw") and any(each.passage is sentence.passage for each in remark.follows(Act.WITHDRAW)):
        return remark.does(Act.WITHDRAW)
    if _disowns_the_old_figure(remark, word):
        return remark.does(Act.DOUBT)
    if not is_of_change:
        if (word.has("cancel") or has(subject, "row")) and _cancels_the_note(remark, word):
            return remark.does(Act.CANCEL)
    elif (remark.is_changed or sentence.has("correct amendment")) and remark.likely["withdraw"] > (
        0.02 if sentence.figures else 0.15
    ):
        return remark.does(Act.WITHDRAW)
    may_cancel = word.has("cancel") and (remark.has_weight or remark.likely["other"] < 0.7)
    return remark.is_unclear(firm=is_of_change) if may_cancel or (is_of_change and remark.is_changed) else None


def _disowns_the_old_figure(remark: Remark, word: Token) -> bool:
    """As "the first reading is void" and "disregard the typed quantity" do. They undo neither note nor correction."""
    clause = remark.clause(word)
    if word.has("cancel"):
        is_of_weight = has(subject_of(remark.tokens, word), "weight quantity net") or has(
            clause[: clause.index(word)][-2:], "scale weighing"
        )
        return has(clause, "replace") or (is_of_weight and not remark.has("amendment") and not remark.has_weight)
    if not word.has("withdraw") or has(clause, "amendment"):
        return False
    if says(clause, "original old first printed typed") and not word.says("revert reverted reverting stet"):
        return True
    is_first_change = all(each.sentence is remark.sentence for each in remark.follows(*CHANGES))
    return is_first_change and has(remark.tokens[remark.tokens.index(word) :][:4], "printed")


def _cancels_the_note(remark: Remark, word: Token) -> bool:
    """A cancellation is a stamp, or is said of the note, the load or a row."""
    clause = remark.clause(word)
    at = clause.index(word)
    if _may_be_a_blank(remark.sentence.tokens, word):
        return False
    before = [token for token in clause[:at] if token.is_word and not token.has("small ours")][-2:]
    beside = [*before, *(token for token in clause[at + 1 : at + 2] if token.text.islower())]
    is_stamp = all(
        token.says("all whole fully hereby status sheets pages by in on at due") for token in beside if token.is_unknown
    )
    is_of_note = has(subject_of(remark.tokens, word), "note own row") and not any(
        each.is_unknown for each in before[-1:]
    )
    is_another_ticket = has(clause[:at], "ticket") and not has(clause, "own")
    names_a_number = any(token.is_number for token in clause[0 if is_another_ticket else at + 1 : at + 3])
    if (
        names_a_number
        or has(clause, "partial hedge")
        or not (is_stamp or is_of_note or has(before, "moved page") or says(before, "load"))
    ):
        return False
    return max(witness.acts(clause)["cancel"], remark.likely["cancel"]) > (0.3 if before else 0.1)


def _may_be_a_blank(tokens: Sequence[Token], word: Token) -> bool:
    """As `Cancelled by:`, `Void: Yes / No` and a screen's `Cancel` may be."""
    rest = tokens[tokens.index(word) + 1 :]
    is_a_button = word.text == "Cancel" and word.opens_cell and all(each.opens_cell for each in rest)
    return is_a_button or says(rest[-1:], ":") or (says(rest[:4], "yes y") and says(rest[:4], "no n"))


def _unweighed(remark: Remark) -> Event | None:
    return remark.does(Act.DOUBT, firm=True) if remark.has_weight and remark.cue("unweighed") else None


def _answer(remark: Remark) -> Event | None:
    """The answer to a claim. A refusal with no claim before it makes the correction before it unclear."""
    tokens, likely, refusal = remark.tokens, remark.likely, remark.cue("refuse")
    if not remark.in_dispute:
        refuses = refusal and not remark.has_weight and not is_said_of_something_else(tokens, refusal)
        return remark.is_unclear() if remark.is_changed and refuses and likely["refuse"] > 0.3 else None
    if remark.is_supposed:
        return None
    if refusal or any(token.has("accept correct") and is_negated(tokens, token) for token in tokens):
        return remark.does(Act.REFUSE) if likely["open"] < 0.4 and likely["accept"] < 0.5 else None
    if (word := remark.cue("accept")) and likely["accept"] > (0.15 if " " in word.word else 0.5):
        return remark.does(Act.ACCEPT)
    return remark.does(Act.CLOSE) if remark.cue("close") and likely["open"] < 0.3 and likely["accept"] < 0.5 else None


def _confirmation(remark: Remark) -> Event | None:
    is_of_weight = (
        remark.has(f"{QUANTITY_WORDS} printed note scale") or remark.sentence.has("reweigh") or remark.in_dispute
    )
    is_said = remark.cue("confirm") and not (remark.has_weight or remark.is_supposed or remark.words[-1].says("no n"))
    return remark.does(Act.CONFIRM) if is_said and is_of_weight and remark.likely["confirm"] > 0.6 else None

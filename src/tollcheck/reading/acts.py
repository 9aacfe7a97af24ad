"""What the words of a remark do, apart from any weight in it: cancel, withdraw, refuse, leave open, or nothing."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tollcheck.core.quantities import UNITS, unit_of
from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.events import CHANGES, Act, Event
from tollcheck.reading.pages import is_about_pages
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, Role, Sentence, Side
from tollcheck.reading.sides import voice_of
from tollcheck.reading.subjects import PACKING_WORDS, QUANTITY_WORDS
from tollcheck.reading.tokens import Sort, Token, tags_of

_OTHER_SUBJECTS = frozenset({"topic", "packaging", "carrier", "sample", "elsewhere", "ordered"})
_RISKS = frozenset(
    {"cancel", "withdraw", "open", "hedge", "illegible", "wrong", "unweighed", "negation", "extra", "struck", "deduct"}
    | {"overstated", "understated", "including", "replaced", "less", "more", "refuse"}
)
AFTER, LIM = 0.3, 0.5
_LABELS = QUANTITY_WORDS | {"weighing", "material", "moved", "numbered", "ordinal", "unit_label", "ticket", "carried", "container"}
_ANSWERS = frozenset({"party", "accept", "say", "reinstate", "reweigh", "amendment", "correct"})
_WEAKLY_OPEN = ("quer", "disput", "provisional")


def acts_in(sentence: Sentence, earlier: Sequence[Event]) -> Iterator[Event]:
    """The events of a sentence that no weight carries. `earlier` are the note's events so far."""
    in_dispute = any(event.act in (Act.CLAIM, Act.OPEN) for event in earlier)
    changed = any(event.act in (Act.SET, Act.UP, Act.DOWN, Act.CANCEL) for event in earlier)
    for tokens, has_weight in remarks_in(sentence):
        if not any(token.sort is Sort.WORD or token.word == "?" for token in tokens) or "harmless" in tags_of(tokens):
            continue
        event = _stated_act(sentence, tokens, has_weight, in_dispute, changed, earlier)
        if event is None and not has_weight:
            is_theirs = any(each.act is Act.CLAIM and each.sentence is sentence and not each.is_firm for each in earlier)
            if is_theirs and not tags_of(tokens) & {"ours", "accept", "open", "hedge", "confirm", "correct"}:
                continue
            event = _unstated_act(sentence, tokens, in_dispute, changed, any(each.act is Act.CANCEL for each in earlier))
        if event is None:
            continue
        event.tokens = tokens
        cue = next((token for token in tokens if token.has("cancel")), None) if event.act is Act.CANCEL else None
        side = voice_of(sentence, cue) if cue else sentence.passage.leaf.side
        if side is Side.THEIRS and event.act is not Act.OPEN:
            event = Event(Act.CLAIM, sentence, claimed=event.act, tokens=tokens)
        elif side is Side.UNKNOWN and event.act in (Act.CANCEL, Act.REINSTATE, Act.WITHDRAW):
            event = Event(Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, tokens=tokens, is_firm=True)
        yield event


def remarks_in(sentence: Sentence) -> Iterator[tuple[list[Token], bool]]:
    """A sentence in the pieces that are judged apart: each cell of a form, and the clauses round a weight."""
    weighed = {sentence.tokens[at].clause for each in sentence.figures if not each.is_count for at in (each.first, each.last)}
    cell = 0
    keys = []
    for position, token in enumerate(sentence.tokens):
        labelled = token.word == ":" or sentence.tokens[position - 1].word == ":"
        cell += token.opens_cell and not labelled and not (sentence.is_prose and token.text.islower())
        keys.append((cell, token.clause in weighed))
    for (_, has_weight), group in groupby(zip(keys, sentence.tokens, strict=True), key=lambda pair: pair[0]):
        yield [token for _, token in group], has_weight


def is_negated(tokens: Sequence[Token], cue: Token) -> bool:
    at = tokens.index(cue)
    return any(token.has("negation") and token.clause == cue.clause for token in tokens[max(0, at - 4) : at])


def _subject(tokens: Sequence[Token], cue: Token) -> frozenset[str]:
    """The tags of the noun that a cue is said of: the nearest before it in its clause, or else after it."""
    nouns = QUANTITY_WORDS | _OTHER_SUBJECTS | {"note", "own", "amendment", "row", "foreign"}
    at = tokens.index(cue)
    for token in [*reversed(tokens[:at]), *tokens[at + 1 : at + 5]]:
        if token.clause == cue.clause and token.tags & nouns:
            return token.tags - {"topic"} if token.word in ("ticket", "tkt") else token.tags
    return frozenset()


def _is_about_other(tokens: Sequence[Token], cue: Token) -> bool:
    subject = _subject(tokens, cue)
    return bool(subject & (_OTHER_SUBJECTS | {"foreign"})) and not subject & {"own", "amendment"}


def _stated_act(
    sentence: Sentence, tokens: list[Token], has_weight: bool, in_dispute: bool, changed: bool, earlier: Sequence[Event]
) -> Event | None:
    """An act that the words name, and that the witness does not veto."""

    def cue(tag: str) -> Token | None:
        return next((token for token in tokens if token.has(tag) and not is_negated(tokens, token)), None)

    tags = tags_of(tokens)
    moved = [each for each in earlier if each.act in (Act.UP, Act.DOWN)]
    if "already" in tags and moved and tags & {"net", "printed", "quantity", "weight"} and not has_weight and cue("already"):
        is_clear = "printed" in tags and moved[-1].passage is sentence.passage
        return Event(Act.WITHDRAW if is_clear else Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, is_firm=True)
    if not tags & {"cancel", "reinstate", "withdraw", "replace", "replaced", "open", "refuse", "accept", "close", "confirm", "unweighed", "struck"}:
        return None
    weights = [each for each in sentence.figures if not each.is_count]
    is_beside = has_weight or not sentence.is_prose
    if weights and is_beside and all(each.role in NOT_MATERIAL for each in weights) and "cancel" not in tags:
        return None
    likely = witness.acts(tokens)
    supposed = bool(tags & {"condition", "ask"}) or tokens[-1].word == "?"
    cancelled = any(event.act is Act.CANCEL for event in earlier)
    if cancelled and not supposed and (cue("reinstate") or cue("withdraw")) and likely["reinstate"] + likely["withdraw"] > 0.4:
        return Event(Act.REINSTATE, sentence)
    if cancelled and not has_weight and (word := next((token for token in tokens if token.has("cancel")), None)):
        if "negation" in tags_of(sentence.clause(word)) or likely["reinstate"] > 0.25:
            return Event(Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, is_firm=True)
    if cue("reinstate") and not supposed and likely["reinstate"] > 0.5:
        return Event(Act.REINSTATE, sentence)
    if (word := cue("open")) and not _is_about_other(tokens, word):
        about_weight = tags & QUANTITY_WORDS or in_dispute or changed or has_weight or "reweigh" in sentence.tags
        settled = tags & {"close", "withdraw"} and likely["open"] < 0.5
        if about_weight and not settled and likely["open"] > (0.15 if not has_weight else 0) and "boilerplate" not in word.tags:
            return Event(Act.OPEN, sentence, reason=Reason.STILL_OPEN, is_firm=not word.word.startswith(_WEAKLY_OPEN))
    if not has_weight and tags & {"replace", "replaced"} and not supposed and not tags & {"foreign", "negation"} and not any(_is_about_other(tokens, token) for token in tokens if token.has("replace", "replaced")):
        passive = None if cue("replace") else cue("replaced")
        if tags & {"note", "own", "cancel", "later", "instead", "numbered", "elsewhere"} or len(tokens) < 4 or sentence.passage in sentence.passage.leaf.passages[:3]:
            is_old = passive and not any(token.word in ("present", "this") for token in tokens[tokens.index(passive) :])
            return Event(Act.REPLACED if is_old else Act.REPLACE, sentence)
    for word in (cue("cancel"), cue("withdraw"), cue("struck") if not has_weight else None):
        if word is None or _is_about_other(tokens, word):
            continue
        subject = _subject(tokens, word)
        if supposed:
            return Event(Act.CLAIM, sentence, claimed=Act.CANCEL) if "ask" in tags and voice_of(sentence, word) is Side.THEIRS else None
        of_change = "amendment" in subject or word.has("withdraw") or (has_weight and sentence.has("correct"))
        if of_change and in_dispute and (not changed or (sentence.has("party", "say") and not sentence.has("ours"))):
            return Event(Act.REFUSE, sentence)
        if word.has("withdraw") and any(each.act is Act.WITHDRAW and each.passage is sentence.passage for each in earlier):
            return Event(Act.WITHDRAW, sentence)
        clause = [token for token in tokens if token.clause == word.clause]
        if word.has("cancel") and tags_of(clause) & {"replace"} or (subject & {"scale", "weight", "quantity", "net"} or any(token.has("scale", "weighing") for token in clause[: clause.index(word)][-2:])) and word.has("cancel") and "amendment" not in tags and not has_weight:
            return Event(Act.DOUBT, sentence)
        is_first = any(token.word in ("original", "old", "first", "printed", "typed") for token in clause) and not tags_of(clause) & {"amendment"}
        if is_first and word.has("withdraw") and word.word not in ("revert", "reverted", "reverting", "stet"):
            return Event(Act.DOUBT, sentence)
        if word.has("withdraw") and "printed" in tags_of(tokens[tokens.index(word) :][:4]) and "amendment" not in tags and not any(each.act in CHANGES and each.sentence is not sentence for each in earlier):
            return Event(Act.DOUBT, sentence)
        if of_change and (changed or sentence.has("correct", "amendment")) and likely["withdraw"] > (0.02 if sentence.figures else 0.15):
            return Event(Act.WITHDRAW, sentence)
        if not of_change and (word.has("cancel") or subject & {"row"}) and _cancels_the_note(tokens, word, subject):
            return Event(Act.CANCEL, sentence)
        if (word.has("cancel") and (has_weight or likely["other"] < 0.7)) or (of_change and changed):
            return Event(Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, is_firm=bool(of_change))
    if has_weight and (word := cue("unweighed")):
        return Event(Act.DOUBT, sentence, is_firm=True)
    if changed and not in_dispute and not has_weight and (word := cue("refuse")) and not _is_about_other(tokens, word) and likely["refuse"] > 0.3:
        return Event(Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, is_firm=True)
    if in_dispute and not supposed:
        if cue("refuse") or any(token.has("accept", "correct") and is_negated(tokens, token) for token in tokens):
            return Event(Act.REFUSE, sentence) if likely["open"] < 0.4 and likely["accept"] < 0.5 else None
        if (word := cue("accept")) and likely["accept"] > (0.15 if " " in word.word else 0.5):
            return Event(Act.ACCEPT, sentence)
        if cue("close") and likely["open"] < 0.3 and likely["accept"] < 0.5:
            return Event(Act.CLOSE, sentence)
    if not has_weight and not supposed and (word := cue("confirm")) and likely["confirm"] > 0.6:
        if tags & (QUANTITY_WORDS | {"printed", "reweigh", "note", "scale"}) or sentence.has("reweigh") or in_dispute:
            return Event(Act.CONFIRM, sentence)
    return None


def _cancels_the_note(tokens: list[Token], cue: Token, subject: frozenset[str]) -> bool:
    """A cancellation is a stamp, or is said of the note, the load or a row. Anything else cancelled is something else."""
    clause = [token for token in tokens if token.clause == cue.clause]
    at = clause.index(cue)
    before = [token for token in clause[:at] if token.sort is Sort.WORD and not token.has("small", "ours")]
    after = [token for token in clause[at + 1 : at + 2] if token.sort is Sort.WORD and token.text.islower()]
    is_stamp = not any(not token.tags and token.word not in ("all", "whole", "fully", "hereby", "status", "sheets", "pages") for token in before[-2:])
    is_stamp = is_stamp and not any(not token.tags and token.word not in ("by", "in", "on", "at", "due") for token in after)
    is_named = bool(subject & {"note", "own", "row"}) and not (before and not before[-1].tags) or any(token.has("moved", "page") or token.word == "load" for token in before[-2:])
    if "partial" in tags_of(clause) or "hedge" in tags_of(clause) or not (is_stamp or is_named):
        return False
    return max(witness.acts(clause)["cancel"], witness.acts(tokens)["cancel"]) > (0.1 if not before else 0.3)


def _unstated_act(sentence: Sentence, tokens: list[Token], in_dispute: bool, changed: bool, is_cancelled: bool) -> Event | None:
    """A remark that names no act is passed over only if it is recognised as being about something else."""
    tags = tags_of(tokens)
    words = [token for token in tokens if token.sort is Sort.WORD]
    if is_about_pages(sentence) and not tags & (_RISKS - {"extra", "more", "less", "negation", "open"}):
        return None
    if all(token.tags & {*_LABELS, "including", "carrier"} or token.word in UNITS for token in words) and not tags & (_RISKS - {"including"} if sentence.figures else _RISKS):
        return None
    weights = [each for each in sentence.figures if not each.is_count]
    is_included = any(token.has("including") and not is_negated(tokens, token) for token in tokens)
    if weights and all(each.role in NOT_MATERIAL for each in weights) and not is_included and not tags & {"open", "wrong", "cancel", "partial"}:
        return None
    lower = sum(token.text.islower() for token in words)
    is_label = (lower < 2 and not tags & _RISKS) or _is_plain_field(tokens)
    if (in_dispute or changed) and words and not sentence.passage.table and (not is_label or tags & _ANSWERS):
        likely = witness.acts(tokens)
        if in_dispute and likely["refuse"] > 0.6:
            return Event(Act.REFUSE, sentence)
        if changed and (any(token.word in ("original", "prior", "after all") for token in tokens) and tags & {*QUANTITY_WORDS, "governs", "amendment", "later"}):
            return Event(Act.DOUBT, sentence, reason=Reason.CORRECTION_UNCLEAR, is_firm=likely["explain"] + likely["other"] < 0.7)
        if likely["confirm"] > 0.7 and not is_cancelled:
            return Event(Act.CONFIRM, sentence)
        unsettling = likely["open"] + likely["withdraw"] * changed + likely["accept"] * in_dispute
        if unsettling + (likely["reinstate"] + likely["confirm"]) * is_cancelled > AFTER:
            return Event(Act.DOUBT, sentence, reason=Reason.UNEXPLAINED_REMARK)
    # A form is mostly names and labels, and the witness is asked more loosely about them than about a remark.
    is_phrase = not tags & (_RISKS | {"partial", "weight", "quantity", "net", "reweigh"} | ({"scale"} if lower else set()))
    is_whole = len(tokens) == len(sentence.tokens) and not any(token.sort in (Sort.CODE, Sort.NUMBER) for token in tokens)
    is_named = lower < 2 and (not is_whole or any(token.text.istitle() for token in words[1:]))
    has_weight = any(not each.is_count for each in sentence.figures)
    units = {each.unit for passage in sentence.passage.leaf.passages for other in passage.sentences for each in other.figures if each.role in MATERIAL or each.is_count}
    units |= {each.original.unit for passage in sentence.passage.leaf.passages for other in passage.sentences for each in other.figures if each.original}
    if any(unit_of(word) in units - {"kg", ""} for token in words for word in token.word.split()) and tags & {"weight", "scale", "printed", "unit_label", "equivalent"} and not tags & (_RISKS - {"negation", "more", "less"} | {"partial"}):
        return None
    if "excluding" in tags and tags & PACKING_WORDS and not tags & (_RISKS - {"extra"} | {"partial", "material"}):
        return None
    if words and words[0].word in ("if", "any", "unless") and not tags & QUANTITY_WORDS and not sentence.figures:
        return None
    is_request = bool(words) and words[0].word in ("please", "pls", "kindly", "do", "keep", "store", "never")
    if (is_named and is_phrase) or _is_plain_field(tokens):
        limit = 0.9
    elif (is_request and not tags & {*QUANTITY_WORDS, "note", "printed", "cancel", "withdraw", "reweigh", "deduct", "add", "governs"}) or (is_phrase and "boilerplate" in tags):
        limit = 0.85
    elif is_phrase and not tags & {"small", "moved"} and not any(each.figures for passage in sentence.passage.leaf.passages[: sentence.passage.leaf.passages.index(sentence.passage)] for each in passage.sentences):
        limit = 0.9
    elif (has_weight and not tags & (_RISKS - {"extra", "including", "refuse"} | {"partial"})) or (is_named and not tags & _RISKS):
        limit = 0.85
    else:
        limit = 0.7 if is_phrase and not is_whole else LIM
    if len(words) < 2 and not is_whole and not tags & _RISKS:
        return None
    clauses = [list(group) for _, group in groupby(tokens, key=lambda token: token.clause)]
    is_buried = len(clauses) > 1 and any(len(each) > 4 and witness.bearing(each) > 0.93 for each in clauses)
    is_question = tokens[-1].word == "?" and bool(tags & QUANTITY_WORDS) and len(words) > 3 and bool(tags & {"confirm", "wrong", "hedge"})
    if witness.bearing(tokens) > limit or is_buried or is_question or (limit == LIM and not witness.is_familiar(tokens)):
        named = tags & {"wrong", "hedge", "illegible", "unweighed"}
        reason = Reason.WEIGHT_DOUBTED if named else Reason.UNEXPLAINED_REMARK
        return Event(Act.DOUBT, sentence, reason=reason, is_firm="unweighed" in tags and "extra" in sentence.tags)
    return None


def _is_plain_field(tokens: Sequence[Token]) -> bool:
    """A form's `label: value` whose label is a known other subject."""
    colon = next((position for position, token in enumerate(tokens[:5]) if token.word == ":"), 0)
    label = tags_of(tokens[:colon])
    is_other = label & {"topic", "from", "to", "processor_label", "kind_label", "material", "batch", "boilerplate"}
    return bool(is_other) and not label & QUANTITY_WORDS and not tags_of(tokens) & _RISKS

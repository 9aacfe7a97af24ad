"""A remark that names no act is passed over only if it is recognised as being about something else."""

from itertools import groupby

from tollcheck.core.quantities import UNITS, unit_of
from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.layout.pages import is_about_pages
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, Role
from tollcheck.reading.remarks.events import Act, Event
from tollcheck.reading.remarks.remark import Remark
from tollcheck.reading.remarks.subjects import PACKING_WORDS, QUANTITY_WORDS, subject_of
from tollcheck.reading.tokens import Sort, Token, has, is_negated, lower_words, says

_ALARMS = "cancel withdraw hedge illegible wrong unweighed struck deduct overstated understated replaced"
_RISKS = f"{_ALARMS} open negation extra including less more refuse"
_LABELS = f"{QUANTITY_WORDS} weighing material moved numbered ordinal unit_label ticket carried container carrier"
_FREE_TEXT = "remark remarks comment comments nb memo note notes status condition information info observations"
_FREE_TEXT += " method basis source"
_DONE = "shipped collected despatched dispatched sent delivered weighed loaded"

# How sure the witness must be before it holds a note. A form is mostly names and labels, and a remark is not.
_A_REMARK, _A_PHRASE, _BESIDE_THE_POINT, _A_NAME, _A_BURIED_CLAUSE = 0.5, 0.7, 0.85, 0.9, 0.93


def unless_harmless(remark: Remark) -> Event | None:
    if remark.has_weight:
        return None
    if _speaks_of_other_goods(remark) or _is_marked_as_not_done(remark):
        return remark.does(Act.DOUBT, Reason.UNEXPLAINED_REMARK)
    if _is_part_of_the_form(remark):
        return None
    if event := _as_an_answer(remark):
        return event
    if _is_known_to_be_harmless(remark) or not _may_bear(remark):
        return None
    reason = Reason.WEIGHT_DOUBTED if remark.has("wrong hedge illegible unweighed") else Reason.UNEXPLAINED_REMARK
    return remark.does(Act.DOUBT, reason, firm=remark.has("unweighed") and remark.sentence.has("extra"))


def _is_part_of_the_form(remark: Remark) -> bool:
    """A page number, a label, the rest of someone else's claim, or words about a weight that is set aside."""
    sentence = remark.sentence
    if any(each.sentence is sentence and not each.is_firm for each in remark.follows(Act.CLAIM)):
        return not remark.has("ours accept open hedge confirm correct")
    if is_about_pages(sentence) and not remark.has(f"{_ALARMS} including refuse"):
        return True
    labels = f"{_LABELS} including" if sentence.figures else _LABELS
    if all(token.has(labels) or token.word in UNITS for token in remark.words) and not remark.has(
        f"{_ALARMS} extra warning"
    ):
        return True
    is_aside = bool(sentence.weights) and all(each.role in NOT_MATERIAL for each in sentence.weights)
    return is_aside and not remark.cue("including") and not remark.has("open wrong cancel partial")


def _speaks_of_other_goods(remark: Remark) -> bool:
    """Whether it says that a row is not chargeable, more goods came unweighed, or packing was weighed in."""
    sentence = remark.sentence
    if sentence.weights:
        is_net = any(each.role not in (Role.LISTED, Role.QUANTITY, Role.NONE) for each in sentence.weights)
        return not is_net and bool(remark.cue("including")) and sentence.has(PACKING_WORDS)
    rows = [each for each in sentence.passage.leaf.figures if each.role in MATERIAL and not each.is_count]
    if remark.has("uncharged") and len(rows) > 1:
        return "*" in sentence.lines[0].text or not has(sentence.passage.tokens, f"{PACKING_WORDS} sample")
    if says(remark.tokens, "and_all") and remark.has(PACKING_WORDS) and not remark.has("gross"):
        return bool(rows)
    return bool(rows) and says(remark.tokens, "of_the_same") and (bool(sentence.figures) or remark.has("container"))


def _is_marked_as_not_done(remark: Remark) -> bool:
    """As by `Shipped: No`, on a line of its own."""
    label, *rest = remark.sentence.tokens
    is_a_field = bool(rest) and (rest[0].opens_cell or rest[0].says(": ?"))
    return label.says(_DONE) and is_a_field and [each.word for each in rest if not each.says(": ?")] in (["no"], ["n"])


def _is_field(remark: Remark) -> bool:
    """A form's `label: value` whose label is a known other subject."""
    colon = next((position for position, token in enumerate(remark.tokens[:5]) if token.word == ":"), 0)
    label = remark.tokens[:colon]
    is_other = has(label, "topic from to processor_label kind_label material batch boilerplate")
    return is_other and not has(label, QUANTITY_WORDS) and not remark.has(f"{_RISKS} moved partial")


def _as_an_answer(remark: Remark) -> Event | None:
    """After a claim or a change, any remark may be what became of it."""
    is_name = (len(lower_words(remark.tokens)) < 2 and not remark.has(_RISKS)) or _is_field(remark)
    is_name = is_name and not remark.has("party accept say reinstate reweigh amendment correct")
    if not (remark.in_dispute or remark.is_changed) or is_name or remark.sentence.passage.table:
        return None
    likely, is_cancelled = remark.likely, bool(remark.follows(Act.CANCEL))
    if remark.in_dispute and likely["refuse"] > 0.6:
        return remark.does(Act.REFUSE)
    looks_back = says(remark.tokens, "original prior after_all") and remark.has(
        f"{QUANTITY_WORDS} governs amendment later"
    )
    countermands = any(token.has("add deduct") and is_negated(remark.tokens, token) for token in remark.tokens)
    if remark.follows(Act.UP, Act.DOWN) and countermands and not remark.has("packaging carrier sample"):
        is_same_breath = remark.follows(Act.UP, Act.DOWN)[-1].sentence is remark.sentence
        return None if is_same_breath else remark.is_unclear()
    if remark.is_changed and (looks_back or says(remark.tokens, "right_first_time")):
        return remark.is_unclear(firm=likely["explain"] + likely["other"] < 0.7)
    if likely["confirm"] > 0.7 and not is_cancelled:
        return remark.does(Act.CONFIRM)
    unsettling = likely["open"] + likely["withdraw"] * remark.is_changed + likely["accept"] * remark.in_dispute
    unsettling += (likely["reinstate"] + likely["confirm"]) * is_cancelled
    return remark.does(Act.DOUBT, Reason.UNEXPLAINED_REMARK) if unsettling > 0.3 else None


def _is_known_to_be_harmless(remark: Remark) -> bool:
    """It names the unit that the figures are in, leaves packaging out, or is small print about what might happen."""
    figures = [each for each in remark.sentence.passage.leaf.figures if each.role in MATERIAL or each.is_count]
    units = {(each.original or each).unit for each in figures} - {"kg", ""}
    names_unit = any(unit_of(word) in units for token in remark.words for word in token.word.split())
    if names_unit and remark.has("weight scale printed unit_label equivalent"):
        return not remark.has(f"{_ALARMS} open extra including refuse partial")
    if remark.has("excluding") and remark.has(PACKING_WORDS):
        return not remark.has(f"{_ALARMS} open negation including less more refuse partial material")
    return remark.words[0].says("if any unless") and not remark.has(QUANTITY_WORDS) and not remark.sentence.figures


def _is_whole(remark: Remark) -> bool:
    """Whether the remark is a whole sentence of words, and not a cell or a line of codes."""
    has_codes = any(token.sort in (Sort.CODE, Sort.NUMBER) for token in remark.tokens)
    return len(remark.tokens) == len(remark.sentence.tokens) and not has_codes


def _what_was_said(tokens: list[Token]) -> list[Token]:
    """`[15:41] Rob:` and `Remarks:` are no part of what was said."""
    colon = next((position for position, token in enumerate(tokens[:-1][:7]) if token.word == ":"), 0)
    is_a_label = 0 < colon < 3 and tokens[colon - 1].says(_FREE_TEXT)
    return tokens[colon + 1 :] if is_a_label or any(token.sort is Sort.TIME for token in tokens[:colon]) else tokens


def _is_a_plain_warning(remark: Remark, said: list[Token]) -> bool:
    """A few words that leave no doubt, under whatever label: `not weighed`, `provisional`, `short loaded`."""
    words = [token for token in said if token.is_word and not token.has("filler small")]
    if not words or len(words) > 6 or remark.is_supposed or remark.sentence.passage.is_header:
        return False
    is_answered_no = len(words) > 1 and words[-1].says("no n") and has(words[-2:-1], "confirm correct accept")
    if is_answered_no and has(words, QUANTITY_WORDS):
        return True
    if cue := remark.cue("unweighed hedge wrong illegible"):
        subject = subject_of(remark.tokens, cue) or [each for each in words if each.has(QUANTITY_WORDS)]
        if cue in said and (has(subject, QUANTITY_WORDS) or (cue.has("unweighed") and not subject)):
            return True
    is_alone = len(words) == 1 or (len(words) == 2 and len(words[1].word) < 4 and words[1].is_unknown)
    is_a_label = words[0].says("draft planned rejected") and not all(
        each.is_word or each.says(": . ( ) - !") for each in remark.sentence.tokens
    )
    return is_alone and words[0].has("warning") and not is_a_label


def _may_bear(remark: Remark) -> bool:
    tokens = _what_was_said(remark.tokens)
    if _is_a_plain_warning(remark, tokens):
        return True
    if len(remark.words) < 2 and not _is_whole(remark) and not remark.has(_RISKS):
        return False
    is_question = tokens[-1].word == "?" and len(remark.words) > 3
    if is_question and remark.has(QUANTITY_WORDS) and remark.has("confirm wrong hedge"):
        return True
    clauses = [list(group) for _, group in groupby(tokens, key=lambda token: token.clause)]
    if remark.tokens[0].has("topic material") and says(remark.tokens[:4], ":"):
        added = [token for each in clauses[1:] for token in each if token.is_word]
        if added and (_is_a_plain_warning(remark, added) or witness.bearing(added) > _A_NAME):
            return True
    if len(clauses) > 1 and any(len(each) > 4 and witness.bearing(each) > _A_BURIED_CLAUSE for each in clauses):
        return True
    limit = _limit(remark)
    return witness.bearing(tokens) > limit or (limit == _A_REMARK and not witness.is_familiar(tokens))


def _limit(remark: Remark) -> float:
    sentence, lower = remark.sentence, len(lower_words(remark.tokens))
    passages = sentence.passage.leaf.passages
    is_phrase = not remark.has(f"{_RISKS} partial weight quantity net reweigh") and not (lower and remark.has("scale"))
    is_name = lower < 2 and (not _is_whole(remark) or any(token.text.istitle() for token in remark.words[1:]))
    is_heading = not remark.has("small moved") and not any(
        each.figures for each in passages[: passages.index(sentence.passage)]
    )
    if (is_phrase and (is_name or is_heading)) or _is_field(remark):
        return _A_NAME
    is_request = remark.words[0].says("please pls kindly do keep store never")
    is_request = is_request and not remark.has(
        f"{QUANTITY_WORDS} note printed cancel withdraw reweigh deduct add governs"
    )
    describes_goods = bool(sentence.weights) and not remark.has(f"{_ALARMS} open negation less more partial")
    if (
        is_request
        or describes_goods
        or (is_phrase and remark.has("boilerplate"))
        or (is_name and not remark.has(_RISKS))
    ):
        return _BESIDE_THE_POINT
    return _A_PHRASE if is_phrase and not _is_whole(remark) else _A_REMARK

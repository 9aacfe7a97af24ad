"""Go through a note in reading order, and give every weight its place: printed, a change, a claim, or set aside."""

from collections.abc import Sequence

from msgspec.structs import replace

from tollcheck.core.quantities import UNITS
from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.figures.equivalents import CLOSELY, ROUGHLY, could_be_one
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, STATED, WEIGHED, Figure, Leaf, Role, Sentence, Side
from tollcheck.reading.remarks.acts import acts_in
from tollcheck.reading.remarks.asides import is_an_order_set_aside, is_earlier_issue, may_be_set_aside
from tollcheck.reading.remarks.changes import change_of, is_replaced, words_before
from tollcheck.reading.remarks.events import CHANGES, Act, Event
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.remarks.revising import place_in_remark
from tollcheck.reading.remarks.subjects import PACKING_WORDS, is_denied
from tollcheck.reading.remarks.voices import voice_of
from tollcheck.reading.tokens import Token, has, lower_words, says

_IN_DOUBT = "the words beside it put it in doubt"


def sort_out(leaves: Sequence[Leaf], found: Findings, is_inward: bool) -> None:
    other_numbers: list[Token] = []
    for sentence in (sentence for leaf in leaves for sentence in leaf.sentences):
        if _is_about_another_note(sentence, found):
            continue
        start = len(found.events)
        for figure in sentence.figures:
            if not figure.is_count:
                _place(figure, found, is_inward)
                if is_an_order_set_aside(figure, found):
                    found.doubt(figure, Reason.CORRECTION_UNCLEAR)
            elif not found.has_weight or not sentence.is_prose:
                found.keep(figure)
        old = next((each for each in sentence.weights if is_replaced(each)), None)
        for event in found.events[start:]:
            event.old = old
        # "For 8154 read 8145" corrects the ticket, if 8154 is the ticket's number and no weight.
        if (
            old
            and old.is_bare
            and any(old.token.spelling == each.spelling for each in other_numbers)
            and all(old.value != each.value for each in found.printed)
        ):
            del found.events[start:]
        weighed = [each.token for each in sentence.figures]
        other_numbers += [token for token in sentence.tokens if token.is_number and token not in weighed]
        found.events.extend(list(acts_in(sentence, found.events)))


def _is_about_another_note(sentence: Sentence, found: Findings) -> bool:
    leaf = sentence.passage.leaf
    is_risky = sentence.has("cancel correct wrong withdraw replaced deduct add")
    if leaf.sheet.borrowed:
        is_for_this_note = sentence.has("own") and not sentence.has("foreign") and bool(leaf.headers)
        if sentence.has("own") and not is_for_this_note and (is_risky or sentence.has("replace")):
            found.doubt(sentence, Reason.CORRECTION_UNCLEAR, "another note speaks of this one")
        return not is_for_this_note
    if not sentence.has("foreign") or (sentence.has("own") and not is_risky):
        return False
    at = next(position for position, token in enumerate(sentence.tokens) if token.has("foreign"))
    if (
        sentence.has("own")
        or has(sentence.tokens[:at], "replaced cancel")
        or says(sentence.tokens[:at], "replaced_by superseded_by")
    ):
        found.doubt(sentence, Reason.CORRECTION_UNCLEAR, "it speaks of two notes")
    elif not (found.has_weight or is_risky) or any(each.first < at for each in sentence.figures):
        return False
    for line in sentence.lines:
        found.working.set_aside(line, "about another note")
    return True


def _place(figure: Figure, found: Findings, is_inward: bool) -> None:
    sentence, act = figure.sentence, change_of(figure)
    in_remark = sentence.is_prose or act is not None or figure.is_loose or _follows_remark(figure, found)
    side = _side_of(figure, found, in_remark)
    if is_inward and is_earlier_issue(figure):
        found.keep(figure, Role.ASIDE)
    elif is_replaced(figure) and (found.has_weight or sentence.is_prose) and figure.role is not Role.ASIDE:
        _place_replaced(figure, found)
    elif (
        figure.role is Role.ASIDE
        and sentence.has("equivalent")
        and _stands_in(replace(figure, role=Role.NONE), act, found)
    ):
        return
    elif _is_taken_off_gross(figure, found):
        found.keep(figure, Role.TARE)
    elif figure.role in NOT_MATERIAL and may_be_set_aside(figure, act, found):
        found.keep(figure)
    elif figure.leaf.side is Side.UNKNOWN and figure.leaf.age and found.has_quantity and not found.is_repeat(figure):
        found.claim(figure, act, needs_answer=True)
    elif side is Side.THEIRS or (side is Side.UNKNOWN and act and not found.has_weight):
        found.claim(figure, act)
    elif not _stands_in(figure, act, found):
        _place_own(figure, act, side, in_remark, found)


def _place_own(figure: Figure, act: Act | None, side: Side, in_remark: bool, found: Findings) -> None:
    """A weight that may be the material's, on the word of the note's own writer."""
    is_a_whole = [token.word for token in figure.before()] in (["of", "the"], ["out", "of", "the"])
    is_given = any((each.value, each.unit) == (figure.value, figure.unit) for each in found.printed)
    if is_a_whole and figure.role is not Role.NET and not found.has_weight:
        found.keep(figure, Role.ASIDE)
    elif is_replaced(figure):
        figure.doubt = "it is struck out"
        _place_printed(figure, found)
    elif not in_remark:
        _place_printed(figure, found)
    elif is_given and act is None and not figure.is_in(found.unit):
        found.pass_over(figure, "a figure that the note has already given")
    elif _outranks_mentions(figure, act, found):
        found.keep(figure, Role.TOTAL if figure.role is Role.TOTAL else Role.NET)
    elif found.has_quantity or (found.has_weight and _changes_an_unsettled_weight(figure, act, found)):
        place_in_remark(figure, act, side, found)
    else:
        _place_first_statement(figure, act, side, found)


def _follows_remark(figure: Figure, found: Findings) -> bool:
    """Whether a figure that looks like a field stands in a remark, or on a slip, after the note's own figures."""
    passage, leaf = figure.passage, figure.leaf
    if not found.has_weight or passage.table:
        return False
    if leaf.is_slip or (leaf.headers and leaf is not found.printed[0].leaf):
        return True
    above = leaf.passages[leaf.passages.index(passage) - 1]
    is_headed = len(above.tokens) < 8 and not above.figures and has(above.tokens, "correct reweigh")
    if is_headed or has(passage.before(figure.token), "correct wrong reweigh say ask"):
        return True
    if any(token.opens_cell for token in passage.tokens[1:]):
        return False
    is_wordy = sum(token.is_unknown and token.word not in UNITS for token in lower_words(passage.tokens)) > 3
    is_among_remarks = bool(found.having(*CHANGES)) or any(each.is_prose for each in passage.sentences)
    return is_wordy or (is_among_remarks and not figure.is_continued)


def _side_of(figure: Figure, found: Findings, in_remark: bool) -> Side:
    """A note's first weight is its writer's own, unless the words next to it give it to someone else."""
    sentence = figure.sentence
    if not (in_remark or sentence.has("party") or figure.leaf.side is not Side.OURS):
        return Side.OURS
    is_first = not found.has_quantity and not sentence.has("say ask correct") and figure.leaf.side is not Side.THEIRS
    is_attributed = (
        has(figure.before()[-3:], "party") and not figure.is_labelled("moved") and figure.role is not Role.NET
    )
    return Side.OURS if is_first and not is_attributed else voice_of(sentence, figure.token)


def _place_replaced(figure: Figure, found: Findings) -> None:
    found.pass_over(figure, "named as the figure that no longer counts", "C-2")
    has_successor = any(not each.is_count and each.value != figure.value for each in figure.passage.figures)
    is_printed = any(each.value == figure.value for each in found.printed)
    if not has_successor and (is_printed or not figure.sentence.has("negation replaced replace elsewhere")):
        found.doubt(figure, Reason.WEIGHT_DOUBTED, firm=False)


def _is_taken_off_gross(figure: Figure, found: Findings) -> bool:
    """`5,400 kg less bins 164 kg` gives a gross and a tare."""
    weights = [each for each in found.weights() if each.role not in NOT_MATERIAL]
    words = figure.before(whole=True)[-4:]
    is_less = says(words, "less minus") and has([*words, *figure.after()], f"{PACKING_WORDS} container tare")
    if not is_less or not weights or found.weights(Role.NET) or figure.role in (Role.EACH, Role.NET):
        return False
    if weights[-1].role in MATERIAL and weights[-1].sentence is figure.sentence:
        weights[-1].role = Role.GROSS
    return weights[-1].role in (Role.GROSS, Role.TARE)


def _stands_in(figure: Figure, act: Act | None, found: Findings) -> bool:
    """If the figure gives an earlier weight in the contract unit, let it stand in for that weight (C-5)."""
    sentence = figure.sentence
    if not figure.is_in(found.unit) or act in (Act.UP, Act.DOWN) or sentence.has("reweigh") or figure.passage.table:
        return False
    within, start = ROUGHLY if sentence.has("equivalent") else CLOSELY, sentence.tokens[0]
    for other in reversed([*found.weights(), *found.figures_of(*CHANGES)]):
        is_same_part = other.role is figure.role or not {other.role, figure.role} & {*WEIGHED, *NOT_MATERIAL}
        is_next_row = (
            start.spelling == other.sentence.tokens[0].spelling and not sentence.is_prose and not start.has("net")
        )
        if (
            not other.is_in(found.unit)
            and is_same_part
            and not is_next_row
            and could_be_one(other, figure, within, found.unit)
        ):
            doubt = figure.doubt or (other.doubt if other.hedge else "")
            stated = replace(other, value=figure.value, unit=found.unit, doubt=doubt, is_two_way=False)
            stated.original, stated.stated_on = other, figure.line
            found.printed = [stated if each is other else each for each in found.printed]
            for event in found.having(*CHANGES):
                event.figure = stated if event.figure is other else event.figure
            found.events.append(Event(Act.FURTHER, sentence))
            return True
    return False


def _outranks_mentions(figure: Figure, act: Act | None, found: Findings) -> bool:
    """Whether this is the first labelled net, after weights that the same prose only mentioned."""
    stated = found.weights(*STATED)
    are_mentions = all(
        each.role is not Role.NET and each.sentence.is_prose and each.leaf is figure.leaf for each in stated
    )
    is_net = figure.role in (Role.NET, Role.TOTAL) or figure.is_labelled("actual")
    is_statement = act is None or (act is Act.SET and not figure.sentence.has("correct reweigh"))
    return bool(stated) and are_mentions and is_net and is_statement


def _changes_an_unsettled_weight(figure: Figure, act: Act | None, found: Findings) -> bool:
    """Whether a remark changes a weight in another unit, or a lone gross, rather than completing it."""
    if act is Act.DOWN:
        return True
    is_new_weighing = figure.sentence.has("reweigh") or not figure.is_in(found.unit) or figure.original is not None
    return figure.role not in WEIGHED and (act is Act.UP or (act is Act.SET and is_new_weighing))


def _place_printed(figure: Figure, found: Findings) -> None:
    sentence = figure.sentence
    if figure.role is Role.NONE and not figure.unit:
        return
    if figure.role in MATERIAL:
        is_list = figure.is_continued and sentence.has("extra") and len(sentence.figures) > 1
        if is_list and figure is not sentence.weights[0] and any(each.is_unknown for each in figure.before(whole=True)):
            figure.doubt = figure.doubt or "it may add to the figure before it, or replace it"
        figure.is_extra = is_list and not figure.passage.table and not figure.is_labelled("carrier")
        if len(lower_words(sentence.clause(figure.token))) > 5 and witness.weight_roles(figure)["doubt"] > 0.8:
            figure.doubt = figure.doubt or _IN_DOUBT
    _keep_stated(figure, Role.LISTED if figure.role is Role.NONE else figure.role, found)
    if figure.is_continued and figure.role in MATERIAL:
        found.events.append(Event(Act.FURTHER, sentence))


def _keep_stated(figure: Figure, role: Role, found: Findings) -> None:
    """A later slip that gives the note's first weight also answers "weight to follow"."""
    completes = figure.leaf.is_slip and not found.has_quantity and not figure.doubt and figure.is_in(found.unit)
    found.keep(figure, role)
    if completes and role in (Role.NET, Role.QUANTITY):
        found.events.append(Event(Act.CLOSE, figure.sentence))


def _place_first_statement(figure: Figure, act: Act | None, side: Side, found: Findings) -> None:
    """Prose that gives the weight for the first time, as a mail or a day book does."""
    sentence, likely = figure.sentence, witness.weight_roles(figure)
    is_net, is_unlabelled = figure.role is Role.NET, figure.role in (Role.NONE, *NOT_MATERIAL)
    if figure.role in (*WEIGHED, Role.SUBTOTAL, Role.CARRIED) or (figure.role is Role.TOTAL and likely["other"] < 0.9):
        found.keep(figure)
    elif _is_the_one_that_moved(figure) and likely["doubt"] < 0.5:
        _keep_stated(figure, figure.role if figure.role in MATERIAL else Role.QUANTITY, found)
    elif not is_net and likely["other"] > (0.8 if is_unlabelled else 0.95):
        found.keep(figure, Role.ASIDE)
    elif (act is Act.DOUBT and not is_net) or has(words_before(figure), "condition"):
        found.doubt(figure, Reason.UNEXPLAINED_WEIGHT)
    elif figure.role in MATERIAL or sentence.has("moved equivalent net scale") or likely["new"] > 0.5:
        is_hearsay = side is Side.UNKNOWN and sentence.has("say ask")
        if likely["doubt"] > (0.9 if is_net else 0.7) or is_denied(figure) or is_hearsay:
            figure.doubt = figure.doubt or _IN_DOUBT
        _keep_stated(figure, figure.role if figure.role in MATERIAL else Role.QUANTITY, found)
    elif any(each.role is Role.NET for each in figure.leaf.figures):
        found.keep(figure, Role.LISTED)
    else:
        found.doubt(figure, Reason.UNEXPLAINED_WEIGHT)


def _is_the_one_that_moved(figure: Figure) -> bool:
    """As in "2400 kg of coffee issued to Marren today": the sheet's only weight, opening a plain statement."""
    sentence = figure.sentence
    is_alone = [each for each in figure.leaf.figures if not each.is_count] == [figure] and not figure.leaf.is_slip
    others = "elsewhere ordered stock limit condition packaging sample negation ask say more less add correct partial"
    is_plain = not sentence.has(others) and has(figure.after(), "sending inward outward")
    return is_alone and figure.first == 0 and figure.role not in NOT_MATERIAL and is_plain

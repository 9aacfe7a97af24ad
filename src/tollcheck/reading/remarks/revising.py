"""A weight in a remark, once the note has given its quantity. The grammar proposes, and the witness may veto."""

from collections.abc import Mapping

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, WEIGHED, Figure, Role, Side
from tollcheck.reading.remarks import asides, subjects
from tollcheck.reading.remarks.changes import is_signed, is_spelt_out, words_before
from tollcheck.reading.remarks.events import CHANGES, Act
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.tokens import has, is_negated, says

Likely = Mapping[str, float]
_WITNESSED_AS = {Act.SET: "new", Act.UP: "up", Act.DOWN: "down"}


def place_in_remark(figure: Figure, act: Act | None, side: Side, found: Findings) -> None:
    likely, is_repeat = witness.weight_roles(figure), found.is_repeat(figure)
    if figure.role in WEIGHED:
        _place_weighing(figure, act, side, found)
    elif _is_printed_sum(figure, act, found):
        found.keep(figure)
    elif asides.is_variance(figure, act, found):
        found.keep_aside(figure)
    elif is_repeat and act is Act.SET and _is_followed_by_new_weight(figure, found):
        found.pass_over(figure, "named as the figure that no longer counts", "C-2")
    elif side is Side.OURS and not is_repeat and _is_next_part(figure, act, found):
        found.keep_further(figure)
    elif asides.is_about_something_else(figure, act, likely, found):
        found.keep_aside(figure)
    elif act in (None, Act.SET) and _totals_further_material(figure, found):
        found.keep(figure, Role.TOTAL)
    elif side is Side.OURS and _is_further(figure, act, likely, found):
        found.keep_further(figure)
    elif is_repeat and _only_repeats(figure, act, likely, found):
        _place_repeat(figure, likely, found)
    else:
        _place_change(figure, act, side, likely, found)


def _is_in_correction(figure: Figure) -> bool:
    return figure.leaf.is_slip or has(figure.passage.tokens, "correct wrong reweigh")


def _place_weighing(figure: Figure, act: Act | None, side: Side, found: Findings) -> None:
    """A gross or tare in prose adds to the printed figures, repeats one, or changes one."""
    sentence = figure.sentence
    same = [each for each in found.weights(figure.role) if each.leaf.page == figure.leaf.page]
    corrects = act is not None or _is_in_correction(figure) or has(figure.passage.tokens, "actual elsewhere")
    if (
        any(each.value == figure.value for each in same)
        and act not in (Act.UP, Act.DOWN)
        and (corrects or sentence.is_prose)
    ):
        found.keep(figure, Role.ASIDE)
    elif not corrects or not (same or (act and not sentence.has("net"))):
        found.keep(figure)
    elif side is not Side.OURS or figure.doubt or subjects.is_denied(figure) or sentence.has("ask condition"):
        found.record(Act.DOUBT, figure)
    else:
        found.record(act or Act.SET, figure)


def _is_printed_sum(figure: Figure, act: Act | None, found: Findings) -> bool:
    is_new_total = act or found.having(*CHANGES) or _is_in_correction(figure) or figure.sentence.has("deduct")
    return figure.role in (Role.SUBTOTAL, Role.CARRIED) or (figure.role is Role.TOTAL and not is_new_total)


def _is_followed_by_new_weight(figure: Figure, found: Findings) -> bool:
    return any(each.first > figure.first and not found.is_repeat(each) for each in figure.sentence.weights)


def _is_next_part(figure: Figure, act: Act | None, found: Findings) -> bool:
    """On a continuation, a new net weight of the goods is further material, unless it is a correction or a total."""
    sentence = figure.sentence
    if not figure.is_continued or act not in (None, Act.UP) or figure.doubt or figure.role in NOT_MATERIAL:
        return False
    if sentence.has("correct reweigh wrong deduct less condition sample total breakdown including ordered"):
        return False
    is_first = not any(each.sentence is sentence for each in found.figures_of(Act.FURTHER))
    is_goods = subjects.is_of_the_goods(figure) or (has(sentence.tokens[-2:-1], "net") and len(sentence.figures) < 3)
    return is_first and is_goods and not subjects.is_denied(figure)


def _totals_further_material(figure: Figure, found: Findings) -> bool:
    """As in "a further 187 kg, which brings us to 847 kg"."""
    follows_further = any(each.passage is figure.passage for each in found.figures_of(Act.FURTHER))
    is_one_more = has(figure.before(), "extra") or says(figure.before()[-1:], "and")
    return follows_further and not is_one_more and all(figure.value > each.value for each in found.weights(*MATERIAL))


def _is_further(figure: Figure, act: Act | None, likely: Likely, found: Findings) -> bool:
    """Whether a weight is further material on this note: one more row, and not a correction."""
    sentence, earlier = figure.sentence, figure.before(whole=True)
    is_said_so, is_goods = has([*earlier, *figure.after()], "extra"), subjects.is_of_the_goods(figure)
    is_said_so = is_said_so and not (found.is_repeat(figure) and says(figure.before()[-1:], "the"))
    is_second = any(each.sentence is sentence for each in found.figures_of(Act.FURTHER))
    if is_second and not (says(earlier, "and ,") or has(earlier, "extra")):
        return False
    if not is_said_so and (found.is_repeat(figure) or not figure.is_continued):
        return False
    if (
        act in (Act.DOWN, Act.DOUBT)
        or figure.doubt
        or subjects.is_denied(figure)
        or sentence.has("condition elsewhere stock")
    ):
        return False
    if _is_a_correction(figure, act, found) or _is_other_than_goods(figure, is_goods):
        return False
    if is_goods and not sentence.is_prose:
        return likely["up"] > 0.02
    if figure.is_continued:
        return likely["up"] > (0.1 if is_goods or is_said_so else 0.3)
    return likely["up"] > (0.3 if is_goods else 0.6)


def _is_a_correction(figure: Figure, act: Act | None, found: Findings) -> bool:
    sentence = figure.sentence
    corrects_further = has(figure.before(whole=True), "correct") and any(each.is_extra for each in found.printed)
    is_difference = not figure.is_continued and not figure.is_labelled("net") and sentence.has("correct printed add")
    return corrects_further or is_difference or (act is Act.SET and sentence.has("correct reweigh"))


def _is_other_than_goods(figure: Figure, is_goods: bool) -> bool:
    sentence = figure.sentence
    own = [*figure.before(whole=True), *(figure.after(whole=True) if figure is sentence.figures[-1] else ())]
    is_packing = not is_goods and (sentence.has("packaging carrier") or figure.role in NOT_MATERIAL)
    return has(own, "sample") or is_packing or (not figure.is_continued and subjects.has_a_subject_of_its_own(figure))


def _only_repeats(figure: Figure, act: Act | None, likely: Likely, found: Findings) -> bool:
    names_what_is_withdrawn = figure.sentence.has("withdraw") and bool(found.having(*CHANGES))
    return names_what_is_withdrawn or act is None or (act is Act.SET and likely["new"] < 0.5)


def _place_repeat(figure: Figure, likely: Likely, found: Findings) -> None:
    sentence = figure.sentence
    found.pass_over(figure, "a figure that the note has already given")
    changed = [each.value for each in found.figures_of(*CHANGES)]
    if sentence.tokens[-1].word == "?" and figure.leaf.age:
        return
    if figure.doubt or (likely["doubt"] > 0.6 and not figure.token.has("spelt")):
        found.doubt(figure, Reason.WEIGHT_DOUBTED, figure.doubt, firm=False)
    elif sentence.has("withdraw cancel") and changed:
        return
    elif sentence.has("wrong illegible including unweighed") or (sentence.has("negation") and figure.value in changed):
        found.doubt(figure, Reason.WEIGHT_DOUBTED, firm=False)
    elif sentence.has("confirm reweigh") or changed:
        found.record(Act.CONFIRM, figure)


def _place_change(figure: Figure, act: Act | None, side: Side, likely: Likely, found: Findings) -> None:
    sentence = figure.sentence
    proposed = act or _implied(figure, likely)
    if (
        proposed in CHANGES
        and _may_change(figure, proposed)
        and _is_witnessed(figure, proposed, act is not None, likely)
    ):
        is_asked = has(words_before(figure), "ask") or sentence.tokens[-1].word == "?"
        if side is Side.OURS and not (is_asked or subjects.is_denied(figure) or subjects.is_about_another_load(figure)):
            found.record(proposed, figure)
        elif not found.is_repeat(figure):
            found.claim(figure, proposed, needs_answer=True)
    elif act in CHANGES and likely["other"] > 0.5:
        is_their_request = figure.leaf.side is not Side.OURS and sentence.has("ask")
        is_void = subjects.is_denied(figure) or sentence.has("refuse withdraw condition") or is_their_request
        found.claim(figure, act, needs_answer=not is_void)
    elif asides.is_recognised_as_other(figure, likely, found):
        found.keep_aside(figure)
    elif figure.doubt:
        found.doubt(figure, Reason.UNCLEAR_FIGURE, figure.doubt)
    else:
        found.doubt(figure, Reason.CORRECTION_UNCLEAR if act else Reason.UNEXPLAINED_WEIGHT)


def _implied(figure: Figure, likely: Likely) -> Act | None:
    """The change that a remark makes with no word for it next to the figure. The witness must be sure."""
    sentence = figure.sentence
    is_stated = figure.role is Role.TOTAL or has(figure.passage.tokens, "actual scale printed net moved equivalent")
    is_stated = figure.role is Role.NET or (
        is_stated and not has(sentence.tokens[: figure.first], subjects.PACKING_WORDS)
    )
    if (_is_in_correction(figure) and likely["new"] > 0.4) or (
        is_stated and likely["new"] > 0.7 and not figure.is_continued
    ):
        return Act.SET
    if figure.is_bare or sentence.has("negation excluding"):
        return None
    if sentence.has("deduct overstated less") and likely["down"] > 0.8:
        return Act.DOWN
    return Act.UP if sentence.has("add understated more extra") and likely["up"] > 0.8 else None


def _may_change(figure: Figure, act: Act) -> bool:
    """Whether the figure is of a sort that can change the quantity at all."""
    sentence = figure.sentence
    if (
        figure.doubt
        or figure.role in (Role.SAMPLE, Role.UNCHARGED)
        or (figure.is_bare and not subjects.is_surely_a_weight(figure))
    ):
        return False
    is_with_packing = has(figure.after(), "carrier packaging") and says(
        figure.after(), "count counting with including incl"
    )
    if subjects.changes_something_else(figure) or is_with_packing:
        return False
    if act is not Act.SET and (sentence.has("each") or says(sentence.tokens, "every")):
        return False
    if act is not Act.UP:
        return True
    is_packing = sentence.has("packaging carrier") and not sentence.has("add understated net")
    has_no_direction = (
        sentence.has("correct") and not sentence.has("add more understated") and not is_spelt_out(figure, act)
    )
    is_another_thing = subjects.has_a_subject_of_its_own(figure) and not sentence.has("printed correct scale")
    return not (sentence.has("sample") or is_packing or has_no_direction or is_another_thing)


def _is_witnessed(figure: Figure, act: Act, is_stated: bool, likely: Likely) -> bool:
    """The plainer the wording, the less the witness has to add."""
    sentence, support = figure.sentence, likely[_WITNESSED_AS[act]]
    tokens = sentence.tokens
    if says(tokens, "not_this_one") or any(
        each.has("correct") and is_negated(tokens, each) for each in tokens[figure.last :]
    ):
        return False
    if sentence.has("refuse hedge condition") or (sentence.has("withdraw") and not (is_stated and act is Act.SET)):
        return support > 0.9
    if is_stated and act is not Act.SET and sentence.has("correct") and is_signed(figure):
        return True
    if is_stated and is_spelt_out(figure, act) and not sentence.has("negation elsewhere later already"):
        if act is Act.SET:
            return support + likely["old"] / 2 > 0.3
        return likely["up"] + likely["down"] > 0.3 and support > 0.03
    return support > (0.4 if act is Act.SET else 0.55)

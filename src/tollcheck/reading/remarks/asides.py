"""When a weight in a remark may be set aside as not this quantity."""

from collections.abc import Mapping

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.paper import STATED, Figure, Role
from tollcheck.reading.remarks import subjects
from tollcheck.reading.remarks.changes import DIRECTIONS, words_before
from tollcheck.reading.remarks.events import Act
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.tokens import has, is_negated, lower_words, says


def is_earlier_issue(figure: Figure) -> bool:
    """On a note for goods that come in, what was sent out before is another movement."""
    near = [*figure.before()[-4:], *figure.after()[:5], *figure.token.heading]
    is_sent = has(near, "sending") and not has(near, "inward correct") and not says(near, "back")
    is_by_us = says(near, "we") or not has(near, "party")
    return is_sent and is_by_us and figure.role is not Role.NET and not figure.leaf.is_slip


def may_be_set_aside(figure: Figure, act: Act | None, found: Findings) -> bool:
    """Whether a weight that is labelled as something else is that. In a remark, the witness must agree."""
    sentence = figure.sentence
    if figure.role in (Role.SAMPLE, Role.UNCHARGED) and not (sentence.is_prose and figure.is_labelled("net")):
        return figure.role is Role.UNCHARGED or not sentence.has("add")
    is_field = not sentence.is_prose and (len(lower_words(sentence.tokens)) < 5 or bool(figure.passage.table))
    if act is None and (not found.has_weight or (is_field and not sentence.has("including hedge"))):
        return True
    if figure.role is Role.EACH and act is Act.SET and sentence.has("wrong instead reweigh"):
        found.doubt(figure, Reason.CORRECTION_UNCLEAR, firm=False)
    likely = witness.weight_roles(figure)
    aside = likely["other"] + likely["old"]
    moves = sentence.has(f"{DIRECTIONS} open unweighed") and not sentence.has("already negation")
    rivals = found.has_quantity and not found.is_far(figure) and (figure.doubt or sentence.has("wrong reweigh replace"))
    if moves or rivals:
        return aside > 0.8
    clause = sentence.clause(figure.token)
    is_subject = has(clause[: clause.index(figure.token)], "ordered stock limit packaging carrier")
    if is_subject and act in (None, Act.SET) and not figure.is_labelled("net moved actual"):
        return True
    return aside > (0.5 if act in (Act.UP, Act.DOWN) or sentence.has("including hedge condition") else 0.3)


def is_an_order_set_aside(figure: Figure, found: Findings) -> bool:
    """Whether "add 60 kg" was taken for packaging, only because the goods were named by their sacks or drums."""
    is_order = has(figure.before()[-1:], "add deduct") and found.has_quantity
    is_excused = figure.sentence.has("packaging carrier tare gross already negation")
    return figure.role is Role.PACKAGING and is_order and not is_excused


def is_variance(figure: Figure, act: Act | None, found: Findings) -> bool:
    """Whether a difference is only that between what moved and what was ordered, advised or claimed."""
    sentence = figure.sentence
    later = [each for each in figure.leaf.figures if each.role is Role.ASIDE or each.sentence.has("party")]
    others = [*found.weights(Role.ASIDE), *found.figures_of(Act.CLAIM), *later]
    is_gap = any(abs(other.value - each.value) == figure.value for other in others for each in found.weights(*STATED))
    is_order = sentence.has("correct printed add") or any(
        each.word.startswith(("deduct", "reduc")) for each in sentence.tokens
    )
    return is_gap and act is not Act.SET and not is_order


def is_about_something_else(figure: Figure, act: Act | None, likely: Mapping[str, float], found: Findings) -> bool:
    """Whether an unlabelled weight is another load's, already allowed for, a comparison, or the packing's."""
    tokens = figure.sentence.tokens
    is_elsewhere = subjects.is_about_another_load(figure)
    if (is_elsewhere and says(words_before(figure), "one which")) or subjects.is_compared_with_theirs(figure):
        return True
    is_allowed_for = act is not Act.SET and any(each.has("already") and not is_negated(tokens, each) for each in tokens)
    if (is_elsewhere and likely["new"] < 0.7) or is_allowed_for:
        if likely["other"] + likely["old"] < 0.2:
            found.doubt(figure, Reason.CORRECTION_UNCLEAR)
        return True
    is_packing = subjects.is_about_packing(figure) or (
        subjects.has_a_subject_of_its_own(figure) and likely["other"] > 0.4
    )
    is_plausible = act is not Act.DOWN and likely["other"] > (0.3 if act is Act.UP else 0.15)
    return is_packing and is_plausible and found.is_light(figure)


def is_recognised_as_other(figure: Figure, likely: Mapping[str, float], found: Findings) -> bool:
    """Whether the witness alone may pass a weight. The nearer it is to the quantity, the surer the witness must be."""
    sentence = figure.sentence
    if subjects.is_of_the_goods(figure) or sentence.has(f"{DIRECTIONS} wrong reweigh actual open"):
        return False
    is_calm = likely["other"] > 0.9 or witness.bearing(sentence.tokens) < 0.8
    return is_calm and likely["other"] > (0.65 if found.is_far(figure) else 0.93)

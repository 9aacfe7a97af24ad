"""What a figure's label says that it is. Every role needs words for it."""

from collections.abc import Sequence
from itertools import pairwise

from tollcheck.reading.figures.labels import label_of, opens_a_name
from tollcheck.reading.figures.packing import includes_packaging, is_each, is_net_of_something, is_packaging
from tollcheck.reading.paper import MATERIAL, Figure, Role, Sentence
from tollcheck.reading.remarks.subjects import PACKING_WORDS
from tollcheck.reading.tokens import Sort, Token, has, says, tags_of

_VAGUE = (Role.NONE, Role.LISTED, Role.QUANTITY, Role.TOTAL)
_LINKS = "to not , -> = / now instead_of later revised changed amended"


def assign_roles(sentence: Sentence) -> None:
    for figure in sentence.figures:
        label = label_of(figure)
        figure.label = tags_of(label)
        figure.role = _not_material(figure, label) or _material(figure, label)
    weights = sentence.weights
    _label_in_turn(weights)
    for earlier, figure in pairwise(weights):
        if figure.role in _VAGUE:
            figure.role = _role_after(earlier, figure)
    if any(each.role in (Role.NET, Role.TOTAL) and has(each.token.heading, "net") for each in weights):
        # Beside a column for the net, no other column is the quantity.
        for figure in weights:
            if figure.role in _VAGUE[1:] and not has(figure.token.heading, "net"):
                figure.role = Role.ASIDE


def _not_material(figure: Figure, label: Sequence[Token]) -> Role | None:
    if _is_uncharged(figure):
        return Role.UNCHARGED
    if is_each(figure):
        return Role.EACH
    if says(label, "max maximum permitted") or (says(label, "payload") and has(label, "vehicle")):
        return Role.ASIDE
    if weighed := _weighed(figure, label):
        return weighed
    if _is_sample(figure, label):
        return Role.SAMPLE
    if has(label, "including") and includes_packaging(figure):
        return Role.GROSS
    if is_packaging(figure, label):
        return Role.PACKAGING
    is_so_far = says(label, "so_far") and has(label, "net moved")
    if has(label, "carried running") and not has(label, "elsewhere") and not is_so_far:
        return Role.CARRIED
    return Role.ASIDE if _is_aside(figure, label) else None


def _material(figure: Figure, label: Sequence[Token]) -> Role:
    sentence = figure.sentence
    if has(label, "subtotal"):
        return Role.SUBTOTAL
    if has(label, "total") and (sentence.has("total") or not has(figure.token.heading, "total")):
        return Role.TOTAL
    is_without_packing = has(label, "excluding") and has(label, f"{PACKING_WORDS} vehicle")
    if has(label, "net") or (is_without_packing and not has(figure.before()[-2:], "excluding")):
        return Role.NET
    if has(label, "weight quantity moved total equivalent actual material"):
        return Role.QUANTITY
    is_described = any(token.sort in (Sort.WORD, Sort.CODE) for token in [*label, *figure.after(whole=True)])
    return Role.LISTED if is_described and figure.unit and not sentence.is_prose else Role.NONE


def _nearest_words(figure: Figure) -> list[Token]:
    return [*figure.before()[-3:], *figure.after()[:2]]


def _is_uncharged(figure: Figure) -> bool:
    sentence, following = figure.sentence, figure.after(whole=True)
    if figure.is_labelled("uncharged") or (
        sentence.has("uncharged") and len(sentence.lines) == 1 and (len(sentence.weights) == 1 or figure.passage.table)
    ):
        return True
    if any(says(each.heading, "chargeable") and each.says("n no") for each in sentence.tokens):
        return True
    is_last = not any(each.first > figure.last for each in sentence.weights)
    return has((each for each in following if each.line is figure.line), "uncharged") and (
        is_last or says(following[:1], "(")
    )


def _weighed(figure: Figure, label: Sequence[Token]) -> Role | None:
    """A gross, a tare, or one of two weighings."""
    sentence, nearest = figure.sentence, _nearest_words(figure)
    beside = [*figure.before()[-1:], *figure.after()[:1]]
    if not has(label, "net carrier container") and (
        says(beside, "full")
        or (says(beside, "empty") and (says(figure.after()[:1], "empty") or says(sentence.tokens, "full")))
    ):
        return Role.TARE if says(beside, "empty") else Role.GROSS
    if sentence.has("vehicle") and not has(label, "net carrier vessel") and not figure.passage.table:
        if says(label, "empty"):
            return Role.TARE
        if (
            says(label, "full loaded")
            and has(label, "vehicle")
            and sentence.tokens[0].has("vehicle")
            and not sentence.is_prose
        ):
            return Role.GROSS
    if has(label, "tare") and (has(nearest, "tare") or not has(nearest, "net")) and not is_net_of_something(label):
        return Role.TARE
    if says(label, "all_in") and has(label, "net"):
        return Role.TOTAL
    if has(label, "gross") and (has(nearest, "gross") or not has(nearest, "net")):
        return Role.GROSS
    return Role.WEIGHING if has(label, "weighing") and not has(label, "net sample") else None


def _is_sample(figure: Figure, label: Sequence[Token]) -> bool:
    named = [token for token in label if figure.value < 50 or not token.says("qc lab laboratory")]
    if len(figure.sentence.weights) == 1 and figure.value < 50 and not figure.sentence.is_prose:
        return figure.sentence.has("sample")
    is_the_goods = has(_nearest_words(figure), "net") and has(label, "material moved")
    return has(named, "sample") and not is_the_goods and not is_net_of_something(label)


def _is_aside(figure: Figure, label: Sequence[Token]) -> bool:
    """An order, a stock, a limit or another load, unless a nearer word says that this weight moved."""
    heading = figure.token.heading
    if not figure.sentence.is_prose and says(label, "their") and has(label, "weight quantity"):
        return True
    asides = [
        token
        for token in label
        if token.has("ordered stock limit elsewhere") or (token in heading and token.has("ask open"))
    ]
    asides = [token for token in asides if not (token.says("axle cap plated") and opens_a_name(token, figure))]
    is_rest_of_load = bool(figure.leaf.page) and all(token.says("remaining balance bal") for token in asides)
    if not asides or is_rest_of_load or (has(label, "actual") and has(label, "net")):
        return False
    if any(token.has("elsewhere") or token in heading for token in asides):
        return True
    leads = any(token.start < figure.token.start or token.line is not figure.line for token in asides)
    if has(label, "net") and (not leads or says(asides, "used loss order balance")):
        return False
    last = [token for token in figure.before()[-3:] if not token.says("with of :")][-2:]
    return not has(last[-1:], "moved net") or has(last, "ordered stock limit")


def _label_in_turn(weights: Sequence[Figure]) -> None:
    """`gross/net: 758 / 736 kg` gives its labels first, and then its figures in the same order."""
    roles = {"gross": Role.GROSS, "tare": Role.TARE, "net": Role.NET}
    if len(weights) < 2 or not all(token.word == "/" for each in weights[1:] for token in each.before(whole=True)[:1]):
        return
    named = [role for token in weights[0].before(whole=True) for tag, role in roles.items() if token.has(tag)]
    if len(set(named)) == len(named) == len(weights):
        for figure, role in zip(weights, named, strict=True):
            figure.role = role


def _role_after(earlier: Figure, figure: Figure) -> Role:
    """The role of an unlabelled figure that goes on from the one before it: its product, or its correction."""
    if earlier.role is Role.EACH:
        named = [token for token in figure.sentence.tokens[: earlier.first] if not token.says("packing packaging")]
        is_packing = has(named[-8:], "tare packaging") or (has(named[-3:], "carrier") and earlier.value < 60)
        if is_packing and not figure.is_labelled("material moved"):
            return Role.TARE if has(named[-8:], "tare") else Role.PACKAGING
        return Role.QUANTITY if figure.role is Role.NONE else figure.role
    between = figure.before(whole=True)
    is_linked = bool(between) and all(token.says(_LINKS) for token in between) and not figure.token.heading
    return earlier.role if is_linked and earlier.role not in (*MATERIAL, Role.NONE) else figure.role

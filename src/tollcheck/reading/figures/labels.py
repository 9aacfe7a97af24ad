"""The words that name a figure: those of its clause, its column and row, or failing them the nearest others."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from tollcheck.core.quantities import UNITS
from tollcheck.reading.paper import Figure
from tollcheck.reading.remarks.subjects import PACKING_WORDS
from tollcheck.reading.tokens import Sort, Token, has, says

_NAMING = "net gross tare weighing total subtotal carried running packaging carrier sample uncharged"
_NAMING += " ordered stock limit elsewhere"
_PREFIXES = "net gross tare weighing total carried"


def label_of(figure: Figure) -> list[Token]:
    sentence = figure.sentence
    before, after = _own_words(figure)
    if not sentence.is_prose and has(before[:1], "excluding") and has(figure.before(whole=True), PACKING_WORDS):
        return [token for token in figure.before(whole=True) if token.has(PACKING_WORDS)]
    if sentence.is_prose:
        far = [] if has(before[-7:], _NAMING) else [token for token in before[:-7] if token.has("tare gross ordered")]
        before, after = [*far, *before[-7:]], after[:5]
    label = [*before, *(token for token in sentence.tokens[figure.first : figure.last + 1] if token.has("net")), *after]
    if figure.token.heading:
        return [*label, *figure.token.heading, *_row_label(figure)]
    label += _subject_above(figure)
    return _widened_in_prose(figure, label, before) if sentence.is_prose else _widened_in_form(figure, label)


def _own_words(figure: Figure) -> tuple[list[Token], list[Token]]:
    """Where one clause has several weights, their labels stand either all before them or all after."""
    before, after = figure.before(), figure.after()
    mates = [each for each in figure.sentence.weights if each.token.clause == figure.token.clause]
    if len(mates) < 2 or figure not in mates:
        return before, after
    if has(mates[0].before(), _PREFIXES) and not has(mates[-1].after()[:1], _PREFIXES):
        if figure is not mates[-1]:
            after = [token for token in after[:3] if figure.sentence.is_prose and not token.has(_PREFIXES)]
    elif figure is not mates[0] and has(before[:1], f"{_PREFIXES} each"):
        before = before[1:]
    return before, after


def _subject_above(figure: Figure) -> list[Token]:
    """In "The gross is wrong. It should be 40920 kg", the subject is in the sentence before."""
    sentences = figure.passage.sentences
    position = sentences.index(figure.sentence)
    if not position or figure.sentence.has(f"{_NAMING} weight quantity printed"):
        return []
    above = sentences[position - 1]
    is_clear = len(above.tags & {"gross", "tare", "net", "total"}) == 1 and not above.figures
    return [token for token in above.tokens if is_clear and token.has("gross tare")]


def _widened_in_prose(figure: Figure, label: list[Token], before: Sequence[Token]) -> list[Token]:
    """A figure that stands alone, in brackets or after a comma, belongs to the words before it."""
    earlier = figure.before(whole=True)
    is_unnamed = not has(label, f"{_NAMING} weight moved")
    is_alone = not any(token.is_word and not token.has("hedge") and token.word != "at" for token in label)
    is_alone = is_alone or (is_unnamed and says(before[-1:], "was is really actually"))
    if is_alone and len(before) < 2:
        return [*earlier[-4:], *label]
    named = [token for token in earlier if token.has("gross tare net")]
    is_first = figure is figure.sentence.figures[0]
    if is_alone or (is_first and is_unnamed and len(named) == 1 and not has(label, "quantity")):
        return [*(token for token in named if not token.has("net")), *label]
    return label


def _widened_in_form(figure: Figure, label: list[Token]) -> list[Token]:
    """Take in the cells to the left, one by one, until the figure is named."""
    sentence = figure.sentence
    start = max((each.last + 1 for each in sentence.weights if each.last < figure.first), default=0)
    taken = sentence.tokens[start - 1].clause if start else -1
    earlier = [token for token in sentence.tokens[start : figure.first] if taken < token.clause < figure.token.clause]
    for _, group in groupby(reversed(earlier), key=lambda token: token.clause):
        clause = list(group)
        is_another_field = has(label, "quantity gross") and clause[0].is_number and not sentence.has("uncharged")
        if (start and has(label, _NAMING)) or has(label, "equivalent") or is_another_field:
            break
        if has(label, "net") and all(token.is_number for token in clause):
            label += [token for token in earlier if token.has("total")]
            break
        if not has(label, "net gross tare total weighing") or _says_what_is_weighed(clause, label):
            label += clause
    if not has(label, _NAMING) and not any(each.first > figure.last for each in sentence.weights):
        label += [token for token in figure.after(whole=True)[:6] if token.has("net gross tare each carried")]
    return label


def _says_what_is_weighed(clause: Sequence[Token], label: Sequence[Token]) -> bool:
    """Whether an earlier cell still names a labelled figure, as in `PALLETS   220 kg net`."""
    is_numbered = any(token.sort in (Sort.NUMBER, Sort.CODE) for token in clause)
    names = has(clause, "packaging carrier sample total subtotal carried stock ordered")
    return names and not is_numbered and not has(label, "gross tare")


def _row_label(figure: Figure) -> list[Token]:
    """A table row's description, leaving out the columns that say how the goods are packed."""
    sentence = figure.sentence
    with_figures = {each.token.clause for each in sentence.figures}
    is_described = any(token.is_unknown for token in sentence.tokens[: figure.first])

    def describes(token: Token) -> bool:
        if token.clause and has(token.heading, "packaging container carrier unit_label kind_label"):
            return False
        return token.start < figure.token.start or (token.has("packaging carrier") and not is_described)

    words = [token for token in sentence.tokens if token.is_word and token.clause not in with_figures]
    return [token for token in words if token.has(f"{_PREFIXES} subtotal sample") or describes(token)]


def opens_a_name(token: Token, figure: Figure) -> bool:
    """Whether a label's word may only begin the name of some goods, as in `Target plates` and `Core wire`."""
    before = figure.sentence.tokens[: figure.first]
    rest = takewhile(
        lambda each: each.clause == token.clause, before[before.index(token) + 1 :] if token in before else ()
    )
    words = [each for each in rest if each.is_word and each.word not in UNITS]
    return not figure.sentence.is_prose and any(each.is_unknown for each in words) and not has(words, "weight quantity")

"""Find the numbers that are quantities, with their units, their doubts and their stated equivalents."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from tollcheck.core.quantities import UNITS, WEIGHTS, ZERO, unit_of
from tollcheck.core.records import Measure
from tollcheck.reading.paper import Figure, Leaf, Sentence
from tollcheck.reading.subjects import is_about_a_number
from tollcheck.reading.tokens import Sort, Token, tags_of

WEIGHT_LABELS = ("net", "gross", "tare", "weight", "weighing")
_LABELS = (*WEIGHT_LABELS, "quantity", "total", "subtotal", "carried")
_FILLERS = {":", "?", ".", "=", "(", ")", "[", "]", ",", "-", "+", "is", "of", "was", "in", "now", "at", "to", "by", "be", "~"}
_GO_ON = {"on", "please", "pls", "for", "after", "before", "going", "here", "today"}
_CHANGES = ("correct", "reweigh", "add", "deduct", "overstated", "understated", "equivalent", "say", "ask", "wrong")
_LETTER_LABELS = {"g": "gross", "t": "tare", "n": "net"}
_ROUGHLY_IN_KG = {"kg": "1", "t": "1000", "ton": "907 1000 1016", "lb": "0.4536", "g": "0.001", "cwt": "45.4 50.8"}
_ROUGHLY_IN_KG |= {"quintal": "46 100", "oz": "0.0283 0.0311"}


def find_figures(leaf: Leaf, measure: Measure) -> None:
    sentences = [sentence for passage in leaf.passages if not passage.is_header for sentence in passage.sentences]
    tokens = [token for sentence in sentences for token in sentence.tokens]
    marks = {next(iter(each.values)) for each in tokens if each.values and len(each.values) == 1 and _shows_style(each)}
    mark = marks.pop() if len(marks) == 1 else ""
    for sentence in sentences:
        _tag_letter_labels(sentence)
        for position in range(len(sentence.tokens)):
            if figure := _figure(sentence, position, mark, measure):
                sentence.figures.append(figure)
    _confirm_by_packages([figure for sentence in sentences for figure in sentence.figures])
    declared = _declared_unit(leaf, measure)
    for sentence in sentences:
        for figure in sentence.figures:
            if not figure.unit:
                figure.unit = _unit_nearby(figure, sentences, declared, measure)
            _note_hedges(figure)


def drop_far_numbers(leaves: Sequence[Leaf]) -> None:
    """A loose number is kept only after a weight, and within a third of one."""
    sentences = [(leaf, each) for leaf in leaves for passage in leaf.passages for each in passage.sentences]
    weights = [figure for _, each in sentences for figure in each.figures if not figure.is_loose and not figure.is_count]
    for leaf, sentence in sentences:
        if any(figure.is_loose for figure in sentence.figures):
            own = [each for each in weights if each.leaf is leaf]
            known = [each.value for each in own if each.line.number <= sentence.tokens[0].line.number] if own else []
            known = known if own else [each.value for each in weights]
            is_remark = sum(token.text.islower() for token in sentence.tokens) > 0
            sentence.figures = [
                figure
                for figure in sentence.figures
                if not figure.is_loose or (is_remark and any(value * 2 <= figure.value * 3 <= value * 4 for value in known))
            ]


def is_plausible(figure: Figure, equivalent: Figure, within: str = "0.07") -> bool:
    """Whether two weights could be one in two units. This can confirm a stated equivalent, and never makes one."""
    if figure.unit not in _ROUGHLY_IN_KG or equivalent.unit not in _ROUGHLY_IN_KG:
        return True
    ones, others = (
        [value * Decimal(factor) for factor in _ROUGHLY_IN_KG[each.unit].split() for value in _readings(each)]
        for each in (figure, equivalent)
    )
    return any(abs(one - other) <= Decimal(within) * one + Decimal("0.5") for one in ones for other in others)


def _readings(figure: Figure) -> list[Decimal]:
    return list((figure.token.values or {}).values()) if figure.doubt.endswith("two ways") else [figure.value]


def _confirm_by_packages(figures: Sequence[Figure]) -> None:
    """`11.875 kg` in 475 bags of 25 kg can be read only one way, and so can `7.735` less `415` giving `7.320`."""
    counts = [each.value for each in figures if each.is_count]
    products = {count * each.value for count in counts[:9] for each in figures[:20] if not each.is_count and not each.doubt}
    open_to_both = [each for each in figures if each.doubt.endswith("two ways")]
    plain = {each.value for each in figures if not each.doubt and not each.is_count and each.value}
    for mark in ".,":
        values = [(each.token.values or {})[mark] for each in open_to_both[:9]]
        if any(one in products or any(one - other in plain for other in values) for one in values):
            for each in open_to_both:
                each.value, each.doubt = (each.token.values or {})[mark], ""
            return


def _shows_style(token: Token) -> bool:
    """`12.30` may be a time and `11.02` a date, so only a comma, or a figure beside a unit, shows the style."""
    return "," in token.word or bool(token.heading) or bool(re.match(r" ?(?:kg|lb|t\b|%)", token.line.text[token.end :], re.I))


def _tag_letter_labels(sentence: Sentence) -> None:
    tokens = sentence.tokens
    for position, token in enumerate(tokens[:-1]):
        following = [each for each in tokens[position + 1 : position + 3] if each.word != ":"]
        starts = token.opens_cell or tokens[position - 1].sort is not Sort.NUMBER or sentence.has("gross")
        if token.text in ("G", "T", "N") and starts and following and following[0].sort is Sort.NUMBER:
            if len(following[0].word) > 2:
                token.tags = frozenset({_LETTER_LABELS[token.word]})
                sentence.tags |= token.tags
    for before, token in pairwise(tokens):
        if token.text in ("G", "T", "N") and before.word in ("kg", "lb") and token is tokens[-1]:
            token.tags = frozenset({_LETTER_LABELS[token.word]})
    if tokens[0].word in ("in", "out") and not sentence.is_prose and len(tokens) > 1 and (tokens[1].opens_cell or tokens[1].sort is not Sort.WORD):
        tokens[0].tags |= {"weighing"} if any(token.word in UNITS for token in tokens) else set()


def _unit(token: Token, measure: Measure) -> str:
    if token.word == "#" and token.line.text[token.start - 1 : token.start].isdigit():
        return "lb"
    if token.sort is not Sort.WORD or token.has("gross", "tare"):
        return ""
    word = token.word.removeprefix("in ").removeprefix("short ")
    if word in UNITS:
        return UNITS[word]
    unit = unit_of(word)
    return unit if unit == measure.unit or unit in measure.conversions or token.has("container", "carrier") else ""


def _is_measure(unit: str, measure: Measure) -> bool:
    return unit in WEIGHTS or unit == measure.unit


def _unit_after(tokens: Sequence[Token], position: int, measure: Measure) -> tuple[str, int]:
    """The unit that follows a number, and the position of its last token."""
    for offset, token in enumerate(tokens[position + 1 : position + 4], 1):
        unit = _unit(token, measure)
        column = tokens[position].heading
        if token.opens_cell and token.heading is not column and not tags_of(token.heading) & {"unit_label"}:
            break
        if token.opens_cell and not (column or _is_measure(unit, measure)):
            break
        if unit == "ton" and tokens[position + offset - 1].word == "metric":
            return "t", position + offset
        if unit:
            following = tokens[position + offset + 1 : position + offset + 3]
            # In "net kg 2890" the unit is the next figure's.
            if following and following[0].sort is Sort.NUMBER and not following[0].opens_cell and token.opens_cell:
                break
            return unit, position + offset
        is_adjective = token.sort is Sort.WORD and not token.has("small", "measure", "to", "from", *_LABELS)
        between = token.word in ("net", "nett", "metric", "long", "more", "(", "-", "ish")
        following_unit = tokens[position + offset + 1 : position + offset + 2]
        if not between and not (is_adjective and offset == 1 and tags_of(following_unit) & {"container", "carrier"}):
            break
    return "", position


def _label_before(tokens: Sequence[Token], position: int, measure: Measure) -> tuple[list[Token], str]:
    """The label that a number stands after, and the unit in it."""
    label: list[Token] = []
    unit = ""
    for at in range(position - 1, max(-1, position - 9), -1):
        token = tokens[at]
        if _is_measure(_unit(token, measure), measure) and len(token.word) > 1:
            if at and tokens[at - 1].sort is Sort.NUMBER and not token.opens_cell:
                break
            unit = unit or _unit(token, measure)
        elif token.has(*_LABELS):
            if at > 1 and not token.opens_cell and (tokens[at - 1].sort is Sort.NUMBER or tokens[at - 1].word in UNITS):
                if not any(each.has(*_LABELS) for each in tokens[:at]) and not label:
                    break
        elif token.word not in _FILLERS and not token.has("moved", "ordered", "actual", "hedge", "correct", "equivalent"):
            break
        label.append(token)
    return label, unit


def _figure(sentence: Sentence, position: int, mark: str, measure: Measure) -> Figure | None:
    tokens = sentence.tokens
    token = tokens[position]
    if token.sort not in (Sort.NUMBER, Sort.CODE) or token.has("own", "foreign", "batch_id"):
        return None
    unit, last = _unit_after(tokens, position, measure)
    label, label_unit = _label_before(tokens, position, measure)
    is_loose = False
    if token.sort is Sort.CODE:
        return _damaged(sentence, position, unit, last, label, measure)
    before = tokens[position - 1] if position else None
    after = tokens[last + 1] if last + 1 < len(tokens) and not tokens[last + 1].opens_cell else None
    is_index = before is not None and not token.opens_cell and _numbers_things(tokens, position)
    if after and after.word == "/" and tokens[last + 2 : last + 3] and tokens[last + 2].word in ("m3", "m", "l", "hl", "m2"):
        return None
    if (not unit and token.word.startswith(("0.45", "2.20"))) or (unit == "t" and after and after.word == "x"):
        return None
    if not unit:
        if token.has("spelt") and len(token.text.split()) < 3:
            return None
        if after and (after.has("measure") or after.word == "x") and not (after.word == "off" and sentence.has("deduct")):
            return None
        if token.heading:
            units = [found for each in token.heading if (found := _unit(each, measure))]
            unit = next((each for each in units if _is_measure(each, measure)), "")
            tags = tags_of(token.heading)
            is_label = tags & {*_LABELS, "moved", "ordered", "running"} and not tags & {"numbered", "topic", "measure"}
            if is_index or (after and after.sort is Sort.WORD and not after.has(*_LABELS)):
                return None
            if not unit and units and not tags & {*WEIGHT_LABELS, "unit_label"}:
                unit = units[0]
            elif not unit and not is_label and not tags & set(WEIGHT_LABELS):
                return None
        elif is_index or (token.has("spelt") and not label):
            return None
        elif label_unit or tags_of(label) & set(_LABELS):
            unit = label_unit
            is_counted = after and after.sort is Sort.WORD and not after.tags and after.word not in _GO_ON
            if not unit and not tags_of(label) & set(WEIGHT_LABELS) and tags_of(tokens[max(0, position - len(label) - 1) : position]) & {"container", "carrier"}:
                return None
            if not unit and (is_counted or (sentence.is_prose and len(token.word) < 3)):
                return None
        elif not _may_be_weight(sentence, position, after):
            return None
        else:
            cued = tags_of(sentence.passage.tokens) & {*_CHANGES, "later", "governs", "struck", "uncharged"}
            is_loose = not (cued or sentence.has("printed", "illegible", "tare", "gross", "actual") or (after and after.has("net")))
    elif unit in ("g", "m", "l", "t") and tokens[last].text in ("G", "M", "T") and is_index:
        return None
    elif is_index and not _is_measure(unit, measure):
        return None
    value, doubt = _value(token, unit or measure.unit, mark, measure)
    is_name = before and (before.has("row", "batch", "container", "carrier") or before.word in ("bay", "silo", "no"))
    if " " in token.word and not token.has("spelt") and is_index and is_name:
        doubt = "its first digits may be a number of their own"
    beside = tokens[last + 1 : last + 3]
    if not token.heading and beside and beside[0].sort is Sort.NUMBER and len(beside[0].word) > 2 and (beside[1:] or [beside[0]])[0].opens_cell and beside[0].opens_cell and last == position:
        doubt = doubt or "the line has several figures after one label"
    is_count = bool(unit) and not _is_measure(unit, measure)
    return Figure(sentence, token, position, last, value, unit, doubt, is_count, is_loose=is_loose)


def _numbers_things(tokens: Sequence[Token], position: int) -> bool:
    """Whether the word before a number makes it the number of something: ticket 80, bay 4, pallet 2."""
    for token in reversed(tokens[max(0, position - 3) : position]):
        if token.word not in (".", ":"):
            return token.word == "#" or token.has("numbered", "ticket", "batch", "container", "carrier", "topic", "page")
    return False


def _may_be_weight(sentence: Sentence, position: int, after: Token | None) -> bool:
    """A number with no unit or label is taken for a weight where a remark changes or compares one."""
    tokens = sentence.tokens
    token = tokens[position]
    if after and (after.word in ("net", "nett", "gross", "tare", "in kg", "in kilos")):
        return position > 0 or len(token.word) > 2
    if len(token.word) < 2 or token.word.startswith("0") or len(token.word) > 7 or re.fullmatch(r"\d\d?\.\d\d?", token.word):
        return False
    if after and after.sort is Sort.WORD and (after.text.isupper() and len(after.word) < 4 or not after.tags and after.word not in _FILLERS | _GO_ON):
        return False
    earlier = [each for each in tokens[:position] if each.sort is not Sort.MARK]
    if sentence.has("uncharged") or "struck" in tags_of([*earlier[-5:], *tokens[position : position + 3]]):
        return bool(earlier)
    if after and after.sort is Sort.CODE and "/" in after.word:
        return False
    if position and len(tokens[position - 1].word) < 4 and tokens[position - 1].text.isupper() and not tokens[position - 1].tags:
        return False
    if earlier and (token.opens_cell or (tokens[position - 1].sort in (Sort.NUMBER, Sort.CODE))):
        return False
    if len(token.word) < 3 and not (earlier and (earlier[-1].has("add", "deduct") or earlier[-1].word == "by")):
        return False
    passage = sentence.passage.tokens
    return (bool(earlier) or after is not None) and not is_about_a_number(passage[: passage.index(token)])


def _damaged(
    sentence: Sentence, position: int, unit: str, last: int, label: list[Token], measure: Measure
) -> Figure | None:
    """Something that stands where a weight should, and is not a number: `4?30 kg`, `47O4 kg`, `400-450 kg`."""
    token = sentence.tokens[position]
    digits = sum(character.isdigit() for character in token.word)
    beside_unit = _is_measure(unit, measure) and (len(sentence.tokens[last].word) > 1)
    in_place = tags_of(label) & {"net", "gross", "tare"} or tags_of(token.heading) & set(WEIGHT_LABELS)
    looks_so = re.fullmatch(r"[\d?�][\d.,?�*#_a-z]*|.*[?�\[].*", token.word) and digits * 2 >= len(token.word) - 3
    own_unit = re.fullmatch(r"(.*\d.*?)(kgs?|lbs?)", token.word)
    if (beside_unit and not sentence.tokens[last].opens_cell) or (in_place and looks_so) or own_unit:
        return Figure(sentence, token, position, last, ZERO, unit or measure.unit, f"{token.text} is not a number")
    return None


def _value(token: Token, unit: str, mark: str, measure: Measure) -> tuple[Decimal, str]:
    values = token.values or {}
    if not values:
        return ZERO, f"{token.text[:30]} is not a number"
    if len(set(values.values())) == 1:
        return next(iter(values.values())), ""
    # 12.500 kg is twelve and a half, or twelve thousand five hundred; 12,500 t is as open.
    large_unit = unit in ("t", "ton")
    if not mark and ("," in token.word if large_unit else "." in token.word and measure.decimals < 3):
        return values["."], f"{token.text} can be read two ways"
    return values[mark or "."], ""


def _declared_unit(leaf: Leaf, measure: Measure) -> str:
    """The unit that a form gives once for all its figures: "Units: kg", "all weights in lb"."""
    for passage in leaf.passages:
        words = [token for token in passage.tokens if token.sort is not Sort.MARK and token.word not in ("in", "are")]
        for label, token in zip(words, words[1:], strict=False):
            unit = _unit(token, measure)
            if unit and not passage.table and (label.has("unit_label") or label.word in ("weights", "quantities", "figures")):
                return unit
    return ""


def _unit_nearby(figure: Figure, sentences: Sequence[Sentence], declared: str, measure: Measure) -> str:
    """The unit of a figure that has none: its row's, its sentence's, its form's, or its sheet's only one."""
    tokens = figure.sentence.tokens
    tags = tags_of(figure.token.heading)
    if tags and not tags & set(WEIGHT_LABELS):
        for token in tokens:
            if tags_of(token.heading) & {"unit_label"} and token.sort is Sort.WORD and token.opens_cell:
                unit = _unit(token, measure) or unit_of(token.word)
                figure.is_count = not _is_measure(unit, measure)
                return unit
    if any(token.word.startswith("in k") for token in tokens):
        return "kg"
    if tags and not tags & set(WEIGHT_LABELS) and any(
        each.token.heading is not figure.token.heading and tags_of(each.token.heading) & set(WEIGHT_LABELS)
        for each in figure.sentence.figures
    ):
        figure.is_count = True
        return "pc"
    for scope in ([figure.sentence], sentences):
        units = {each.unit for sentence in scope for each in sentence.figures if each.unit and not each.is_count}
        if len(units) == 1 and (scope is not sentences or not declared):
            return units.pop()
    figure.is_count = bool(declared) and not _is_measure(declared, measure)
    return declared


def _note_hedges(figure: Figure) -> None:
    before = [token for token in figure.before() if token.sort is not Sort.MARK or token.tags]
    before = before[-1:] if any(token.word in ("about", "some", "around", "or", "odd") for token in before) else before
    after = figure.after(whole=True)
    near = [*before[-3:], *figure.sentence.tokens[figure.first : figure.last], *figure.token.heading]
    near += [token for token in after[:3] if token.word not in ("about", "around", "some", "up to", "or", "either")]
    if hedge := next((token for token in near if token.has("hedge", "illegible")), None):
        figure.doubt = figure.doubt or f'it is marked "{hedge.text}"'
    elif any(token.word == "?" for token in after[:2]) or (before and before[-1].word in ("c", "<", ">")):
        figure.doubt = figure.doubt or "it is marked as doubtful"

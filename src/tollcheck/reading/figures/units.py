"""The unit of a figure: written beside it, over its column, or once for the whole form."""

from collections.abc import Sequence
from itertools import pairwise

from tollcheck.core.quantities import UNITS, WEIGHTS, unit_of
from tollcheck.core.records import Measure
from tollcheck.reading.paper import Figure, Leaf
from tollcheck.reading.tokens import Sort, Token, has

WEIGHT_LABELS = "net gross tare weight weighing"
LABELS = f"{WEIGHT_LABELS} quantity total subtotal carried"


def unit_in(token: Token, measure: Measure) -> str:
    if token.word == "#" and token.line.text[token.start - 1 : token.start].isdigit():
        return "lb"
    if not token.is_word or token.has("gross tare"):
        return ""
    word = token.word.removeprefix("in ").removeprefix("short ")
    unit = unit_of(word)
    is_agreed = unit == measure.unit or unit in measure.conversions
    return unit if word in UNITS or is_agreed or token.has("container carrier") else ""


def is_measure(unit: str, measure: Measure) -> bool:
    """Whether a unit measures the goods. Any other only counts them."""
    return unit in WEIGHTS or unit == measure.unit


def unit_after(tokens: Sequence[Token], position: int, measure: Measure) -> tuple[str, int]:
    """The unit that follows a number, and the position of its last token."""
    column = tokens[position].heading
    for at in range(position + 1, min(position + 4, len(tokens))):
        token, following = tokens[at], tokens[at + 1 : at + 2]
        unit = unit_in(token, measure)
        if token.opens_cell:
            in_other_column = token.heading is not column and not has(token.heading, "unit_label")
            leads_next_figure = any(each.is_number and not each.opens_cell for each in following)
            if in_other_column or not (column or is_measure(unit, measure)) or (unit and leads_next_figure):
                break
        if unit:
            return "t" if unit == "ton" and tokens[at - 1].word == "metric" else unit, at
        is_adjective = token.is_word and not token.has(f"small measure to from {LABELS}") and at == position + 1
        if not token.says("net nett metric long more ( - ish") and not (
            is_adjective and has(following, "container carrier")
        ):
            break
    return "", position


def supply_units(leaf: Leaf, measure: Measure) -> None:
    declared = _declared_unit(leaf, measure)
    for figure in leaf.figures:
        if not figure.unit:
            figure.unit = _unit_nearby(figure, declared, measure)
            figure.is_count = bool(figure.unit) and not is_measure(figure.unit, measure)


def _declared_unit(leaf: Leaf, measure: Measure) -> str:
    """The unit that a form gives once for all its figures: "Units: kg", "all weights in lb"."""
    for passage in (passage for passage in leaf.passages if not passage.table):
        words = [token for token in passage.tokens if token.sort is not Sort.MARK and not token.says("in are")]
        for label, token in pairwise(words):
            if (label.has("unit_label") or label.says("weights quantities figures")) and unit_in(token, measure):
                return unit_in(token, measure)
    return ""


def _unit_nearby(figure: Figure, declared: str, measure: Measure) -> str:
    """The unit of a figure that has none: its row's, its sentence's, its form's, or its sheet's only one."""
    sentence, heading = figure.sentence, figure.token.heading
    may_be_count = bool(heading) and not has(heading, WEIGHT_LABELS)
    for token in sentence.tokens if may_be_count else ():
        if token.is_word and token.opens_cell and has(token.heading, "unit_label"):
            return unit_in(token, measure) or unit_of(token.word)
    if heading and is_measure(unit_in(sentence.tokens[0], measure), measure):
        return unit_in(sentence.tokens[0], measure)
    if any(token.word.startswith("in k") for token in sentence.tokens):
        return "kg"
    if may_be_count and any(has(each.token.heading, WEIGHT_LABELS) for each in sentence.figures):
        return "pc"
    if has(heading, WEIGHT_LABELS) and not is_measure(declared, measure):
        declared = ""
    return _only_unit(sentence.figures) or declared or _only_unit(figure.leaf.figures)


def _only_unit(figures: Sequence[Figure]) -> str:
    units = {each.unit for each in figures if each.unit and not each.is_count}
    return units.pop() if len(units) == 1 else ""

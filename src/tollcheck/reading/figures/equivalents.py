"""One weight in two units (C-5). Known factors can confirm a stated equivalent, and never make one."""

from decimal import Decimal
from itertools import pairwise

from tollcheck.core.records import Measure
from tollcheck.reading.paper import MATERIAL, Figure, Role, Sentence
from tollcheck.reading.tokens import has

CLOSELY, ROUGHLY = Decimal("0.02"), Decimal("0.07")

_IN_KG = {"kg": "1", "t": "1000", "ton": "907 1000 1016", "lb": "0.4536", "g": "0.001", "cwt": "45.4 50.8"}
_IN_KG |= {"quintal": "46 100", "oz": "0.0283 0.0311"}
_VAGUE = (Role.NONE, Role.LISTED, Role.QUANTITY)


def could_be_one(figure: Figure, other: Figure, within: Decimal, unit: str) -> bool:
    """Whether two figures could be one weight. A figure with no unit is taken to be in `unit`."""
    if (figure.unit or unit) not in _IN_KG or (other.unit or unit) not in _IN_KG:
        return True
    ones, others = (_in_kg(each, unit) for each in (figure, other))
    return any(abs(one - another) <= within * one + Decimal("0.5") for one in ones for another in others)


def _in_kg(figure: Figure, unit: str) -> list[Decimal]:
    values = list((figure.token.values or {}).values()) if figure.is_two_way else [figure.value]
    return [value * Decimal(factor) for factor in _IN_KG[figure.unit or unit].split() for value in values]


def pair_equivalents(sentence: Sentence, measure: Measure) -> None:
    """Where one weight is given in two units side by side, keep the contract's."""
    for left, right in pairwise([each for each in sentence.weights if each.role is not Role.EACH]):
        native, other = (left, right) if left.is_in(measure.unit) else (right, left)
        if left in sentence.figures and native.is_in(measure.unit) and not other.is_in(measure.unit):
            between = sentence.tokens[left.last + 1 : right.first]
            is_linked = has(between, "equivalent") or all(
                token.says("( [ = / , - : or -> → =>") or token.has("net gross tare hedge") for token in between
            )
            are_alike = left.role is right.role or right.role in _VAGUE or left.role in (*MATERIAL, Role.NONE)
            within = ROUGHLY if is_linked else CLOSELY
            if are_alike and (is_linked or not sentence.is_prose) and could_be_one(other, native, within, measure.unit):
                _absorb(native, other)


def _absorb(native: Figure, other: Figure) -> None:
    comes_second = native.first > other.first
    if other.role is not Role.NONE and native.role in (_VAGUE if comes_second else _VAGUE[:2]):
        native.role = other.role
    if native.hedge == "or":
        native.hedge = native.doubt = ""
    if comes_second:
        native.first, native.label = other.first, native.label | other.label
        if other.hedge not in ("", "or") and not native.doubt:
            native.hedge, native.doubt = other.hedge, other.doubt
    else:
        native.last = other.last
    native.original = other
    native.sentence.figures.remove(other)

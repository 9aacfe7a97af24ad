"""The figures that a line carries in the contract unit."""

import re
from collections.abc import Iterator
from decimal import Decimal

from tollcheck.core.quantities import UNITS, unit_of, values_of
from tollcheck.core.records import Measure

# A number starts a word, and is taken whole: there is no 544 in "4,544", "4 544", "4?544" or "4100-4544".
_NUMBER = re.compile(r"(?<![^\s(\[:=+;|\"])[-−]?(\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’]\d+)*)", re.ASCII)
_WORD_AFTER = re.compile(r"\s*([^\W\d_]+)(?![\w/])")
_LABEL_BEFORE = re.compile(r"(\d\s*)?(?<![^\W\d])([^\W\d_]+)[.)\]]*[\s:=]*$")
_ENDED = re.compile(r"[.,;)]?(?:\s|$)")
_LONGEST_LABEL = 60


def figures_on(text: str, measure: Measure, unsure: tuple[tuple[int, int], ...] = ()) -> Iterator[Decimal]:
    """Each number with the unit right after it ("40 kg"), or as its label ("Net (kg): 40").

    A number that can be read two ways, or that touches a span which OCR was `unsure` of, is not given.
    """
    for found in _NUMBER.finditer(re.sub(r"\s", " ", text)):
        start, end = found.span(1)
        is_sure = not any(left < end and start < right for left, right in unsure)
        value = _value(found[1], measure.decimals)
        if is_sure and value is not None and _is_in_unit(text, found.start(), end, measure.unit):
            yield value


def _is_in_unit(text: str, start: int, end: int, unit: str) -> bool:
    after = _WORD_AFTER.match(text, end)
    if after and (unit_of(after[1]) == unit or after[1].casefold() in UNITS):
        return unit_of(after[1]) == unit
    label = _LABEL_BEFORE.search(text[max(0, start - _LONGEST_LABEL) : start])
    return bool(label and not label[1] and unit_of(label[2]) == unit and _ENDED.match(text, end))


def _value(digits: str, decimals: int) -> Decimal | None:
    """ "4,120" is thousands unless the contract counts thousandths, and "4.120" is a fraction only if it does."""
    values = values_of(digits)
    if len(set(values.values())) > 1:
        return values["."] if ("." in digits) == (decimals >= 3) else None
    return next(iter(values.values()), None)

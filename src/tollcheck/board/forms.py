"""What a reviewer typed, as values."""

import re
from collections.abc import Sequence
from decimal import Decimal

from flask import request

from tollcheck.core.errors import TollcheckError
from tollcheck.core.places import Line
from tollcheck.core.quantities import fits, unit_of, values_of
from tollcheck.core.records import Measure
from tollcheck.report.wording import counted, figure

_LONGEST = 500
_TYPED = re.compile(r"([-−]?)(\d(?:[\d.,'’ ]*\d)?) ?([^\W\d]*)\.?")
_PRINTED = re.compile(r"\d(?:[\d.,'’]*\d)?")


class Mistake(TollcheckError):
    """A form cannot be taken as it is. The text says what to change."""


def text(name: str, if_missing: str) -> str:
    typed = " ".join(request.form.get(name, "").split())
    if not typed and if_missing:
        raise Mistake(if_missing)
    if len(typed) > _LONGEST:
        raise Mistake(f"Keep each entry under {_LONGEST} characters.")
    return typed


def reason() -> str:
    return text("why", "Give a reason: it goes into the record.")


def reviewer() -> str:
    name = text("reviewer", "Give your name: it goes into the record.")
    if name.casefold() == "rules":
        raise Mistake('"rules" stands for tollcheck in the record. Give your own name.')
    return name


def quantity(typed: str, measure: Measure, may_be_negative: bool = False) -> Decimal:
    """In either number style, so long as only one reading has no more decimals than the contract allows."""
    match = _TYPED.fullmatch(typed)
    values = set(values_of(match[2]).values()) if match else set()
    if not (match and values):
        raise Mistake(f'"{typed}" is not a figure. Type one number, such as 4800.')
    if match[3] and unit_of(match[3]) != measure.unit:
        raise Mistake(f"Give the figure in {measure.unit}, the contract's unit.")
    if match[1] and not may_be_negative:
        raise Mistake("Only a booking that is a reversal can have a negative figure.")
    as_typed = {each for each in values if -int(each.as_tuple().exponent) <= measure.decimals}
    fitting = sorted(as_typed or {each for each in values if fits(each, measure.decimals)})
    if not fitting:
        raise Mistake(f"The contract counts in {measure.unit} with {counted(measure.decimals, 'decimal')}.")
    if len(fitting) > 1:
        readings = " or ".join(figure(each).replace(",", " ") for each in fitting)
        raise Mistake(f'"{typed}" could be {readings}. Leave out the thousands mark, or add a 0 after the decimals.')
    return -fitting[0] if match[1] else fitting[0]


def line_with(value: Decimal, lines: Sequence[Line]) -> Line | None:
    """The last line that prints a figure."""
    printing = (
        line
        for line in reversed(lines)
        for each in _PRINTED.findall(line.text)
        if abs(value) in values_of(each).values()
    )
    return next(printing, None)

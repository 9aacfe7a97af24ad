"""The terms as a statement prints them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from tollcheck.core.places import Line
from tollcheck.core.quantities import exact
from tollcheck.core.records import PrintedTerm

_PER_CENT = r"(\d{1,3}(?:[.,]\d{1,4})?)"
_BAND = re.compile(rf"yield\D{{0,30}}{_PER_CENT}(?:\s*(?:%|pct))?\s*(?:to|-|–|and)\s*{_PER_CENT}", re.I)
_ALLOWANCE = re.compile(rf"loss allowance\D{{0,30}}{_PER_CENT} ?(?:%|pct|per)", re.I)
_STATUS = re.compile(r"contract status[\s:;,|]+(\w[\w -]*)", re.I)


def printed_terms(lines: Sequence[Line]) -> list[PrintedTerm]:
    return [PrintedTerm(key, value, line) for line in lines for key, value in _terms_in(line.text)]


@lru_cache(maxsize=1024)
def _terms_in(text: str) -> tuple[tuple[str, Decimal | str], ...]:
    found: list[tuple[str, Decimal | str]] = []
    if band := _BAND.search(text):
        found += [("yield_min_bp", _basis_points(band[1])), ("yield_max_bp", _basis_points(band[2]))]
    if allowance := _ALLOWANCE.search(text):
        found.append(("loss_allowance_bp", _basis_points(allowance[1])))
    if status := _STATUS.search(text):
        found.append(("contract_status", status[1].strip()))
    return tuple(found)


def _basis_points(per_cent: str) -> Decimal:
    with exact():
        return Decimal(per_cent.replace(",", ".")) * 100

"""The terms as a statement prints them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.records import PrintedTerm

_PER_CENT = r"(\d{1,3}(?:[.,]\d{1,4})?)"
_BAND = re.compile(rf"yield\D{{0,30}}{_PER_CENT}(?:\s*(?:%|pct))?\s*(?:to|-|–|and)\s*{_PER_CENT}", re.I)
_ALLOWANCE = re.compile(rf"loss allowance\D{{0,30}}{_PER_CENT} ?(?:%|pct|per)", re.I)
_STATUS = re.compile(r"contract status[\s:;,|]+(\w[\w -]*)", re.I)


def printed_terms(lines: Sequence[Line]) -> Iterator[PrintedTerm]:
    for line in lines:
        if band := _BAND.search(line.text):
            yield PrintedTerm("yield_min_bp", _basis_points(band[1]), line)
            yield PrintedTerm("yield_max_bp", _basis_points(band[2]), line)
        if allowance := _ALLOWANCE.search(line.text):
            yield PrintedTerm("loss_allowance_bp", _basis_points(allowance[1]), line)
        if status := _STATUS.search(line.text):
            yield PrintedTerm("contract_status", status[1].strip(), line)


def _basis_points(per_cent: str) -> Decimal:
    return Decimal(per_cent.replace(",", ".")) * 100

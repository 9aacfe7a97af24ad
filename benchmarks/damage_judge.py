"""What a damaged packet still says of a batch, by a strict grammar. It imports nothing from tollcheck.

It knows only the two styles that damages.py writes. Damage that bears on the batch makes it say nothing.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_PARTS = re.compile(
    r"RECONCILIATION PACKET .*?^STATEMENT AS SUBMITTED(.*?)^MOVEMENT DETAIL(.*?)^GOODS MOVEMENT NOTES(.*?)"
    r"^(?:PROCESSOR NOTES|={20,}\s*\Z)",
    re.M | re.S,
)
_ROW = re.compile(r"  \S+ +\d+ +(\d+) +\d+ +(\d+) +\d+")
_BOOKING = re.compile(r"  \S+ +(\S+) +(issue|return|output) +\d+")
_SHEET_STARTS = re.compile(r"^(?=  ---|  NOTE |  CONTINUATION SHEET)", re.M)
_WEIGHT = re.compile(r"(?:ISSUE|RETURN|OUTPUT) +\S+ +(\d+) (kg|lb) net +ticket \S+")
_RESTATED = re.compile(r"\D+ (\d+) kg\D*")
_GOES_ON = "Continued on next sheet"
# The last is the processor's prose, which has no figure. Without its heading, it is a remark on the last note.
_NO_BEARING = re.compile(r"^ *$|not chargeable|^ *Recorded by|^  [A-Z]\D+\.$")


class Quantities(NamedTuple):
    provided: int
    returned: int
    output: int


class InvalidError(Exception):
    """The text is no valid packet, as far as this batch goes."""


def within_terms(packet: str, batch_id: str, contract: Mapping[str, Any]) -> Quantities | None:
    """The batch's quantities, if the packet is valid and they are within terms."""
    try:
        consumed, loss, counted = _read(packet, batch_id, list(contract["authorised_provided_kg"]))
    except InvalidError:
        return None
    is_within = (
        loss * 10_000 <= contract["authorised_provided_kg"][batch_id] * contract["loss_allowance_bp"]
        and counted.provided == consumed + counted.returned + loss
        and contract["yield_min_bp"] * consumed <= counted.output * 10_000 <= contract["yield_max_bp"] * consumed
    )
    return counted if is_within else None


def _read(packet: str, batch_id: str, batch_ids: list[str]) -> tuple[int, int, Quantities]:
    rows, detail, notes = _must(_PARTS.search(packet)).groups()
    row = _must(_ROW.fullmatch(_only([line for line in rows.splitlines() if line.split()[:1] == [batch_id]])))
    # A movement whose batch is garbled may be this batch's.
    others = set(batch_ids) - {batch_id}
    lines = [line for line in detail.splitlines() if re.search(r"\d", line) and line.split()[0] not in others]
    if any(line.split()[0] != batch_id for line in lines):
        raise InvalidError
    sheets = [sheet.splitlines() for sheet in _SHEET_STARTS.split(notes) if sheet.startswith(("  NOTE", "  CONT"))]
    sums = dict.fromkeys(("issue", "return", "output"), 0)
    for ref, kind in {_must(_BOOKING.fullmatch(line)).groups() for line in lines}:
        sums[kind] += _note(sheets, ref)
    return int(row[1]), int(row[2]), Quantities(*sums.values())


def _note(sheets: list[list[str]], ref: str) -> int:
    """Copies that agree count once. A sheet with nothing that bears on the quantity is passed over."""
    kept = [(sheet[0].split(), bearing) for sheet in sheets if (bearing := _bearing(sheet[1:]))]
    copies = set()
    for at, (heading, lines) in enumerate(kept):
        if heading[:2] == ["NOTE", ref]:
            further = [_weight(more) for next_heading, more in kept[at + 1 : at + 2] if next_heading[0] != "NOTE"]
            if _GOES_ON in lines and not further:
                raise InvalidError
            copies.add(_weight([line for line in lines if line != _GOES_ON]) + sum(further))
    return int(_only(list(copies)))


def _bearing(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines if not _NO_BEARING.search(line)]


def _weight(bearing: list[str]) -> int:
    """The sum of the rows, or one row's correction or equivalent."""
    rows = [row for line in bearing if (row := _WEIGHT.fullmatch(line))]
    if len(rows) == len(bearing) and {row[2] for row in rows} == {"kg"}:
        return sum(int(row[1]) for row in rows)
    _must(_WEIGHT.fullmatch(_only(bearing[:1])))
    return int(_must(_RESTATED.fullmatch(_only(list(set(bearing[1:])))))[1])


def _must(found: re.Match[str] | None) -> re.Match[str]:
    if found is None:
        raise InvalidError
    return found


def _only(found: list[Any]) -> Any:
    if len(found) != 1:
        raise InvalidError
    return found[0]

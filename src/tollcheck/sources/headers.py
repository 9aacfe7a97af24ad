"""The words that head a table's columns, and the tables that they make."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tollcheck.core.records import Kind

_BATCH = "batch batches lot run job"
_PROVIDED = "provided supplied issued received input issue issues supply"
_RETURNED = "returned unused return returns"
_OUTPUT = "output produced finished outputs"
_PER_CENT = "% pct percent cent"


@dataclass(frozen=True)
class Shape:
    """One kind of table. A heading belongs to the first field with a word in it, unless it has an `ignored` word."""

    name: str
    fields: Sequence[tuple[str, str]]
    required: tuple[str, ...]
    ignored: str = ""

    def columns(self, cells: Sequence[str], pinned: Mapping[str, str]) -> dict[str, list[int]]:
        """The columns that could be each field's."""
        known = {name for name, _ in self.fields}
        by_heading = {heading.strip().casefold(): name for name, heading in pinned.items() if name in known}
        found: dict[str, list[int]] = {}
        for index, cell in enumerate(cells):
            name = by_heading.get(cell.casefold())
            if name is None and (name := self._field_of(cell)) in pinned:
                continue
            if name:
                found.setdefault(name, []).append(index)
        return found

    def _field_of(self, heading: str) -> str | None:
        words = words_of(heading)
        if len(words) > 8 or words & set(self.ignored.split()):
            return None
        return next((name for name, signs in self.fields if words & set(signs.split())), None)


BATCH_ROWS = Shape(
    "table of batches",
    [
        ("loss", "loss losses waste wastage"),
        ("output", _OUTPUT),
        ("returned", _RETURNED),
        ("consumed", "consumed used processed consumption"),
        ("provided", _PROVIDED),
        ("batch", _BATCH),
        ("unit", "unit uom"),
    ],
    ("batch", "provided", "consumed", "returned", "loss", "output"),
    f"{_PER_CENT} date allowance allowed yield",
)
_DETAIL_FIELDS = [
    ("batch", _BATCH),
    ("reference", "reference ref note document doc docket"),
    ("unit", "unit uom"),
]
DETAIL = Shape(
    "movement detail",
    [("kind", "kind type"), ("quantity", "quantity qty net weight"), *_DETAIL_FIELDS, ("kind", "movement")],
    ("batch", "reference", "kind", "quantity"),
    f"{_PER_CENT} date gross tare",
)
DETAIL_BY_KIND = Shape(
    "movement detail",
    [*_DETAIL_FIELDS, ("output", _OUTPUT), ("returned", _RETURNED), ("provided", _PROVIDED)],
    ("batch", "reference", "provided", "returned", "output"),
    f"{_PER_CENT} date",
)
CONTRACT_ROWS = Shape(
    "contract table",
    [
        ("authorised", "authorised authorized"),
        ("allowance", "allowance loss"),
        ("minimum", "min minimum lower"),
        ("maximum", "max maximum upper"),
        ("status", "status"),
        ("batch", _BATCH),
    ],
    ("batch", "authorised", "minimum", "maximum", "allowance"),
)
KIND_WORDS = {Kind.OUTPUT: f"{_OUTPUT} receipt", Kind.RETURN: _RETURNED, Kind.ISSUE: _PROVIDED}


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()))

"""The tables of a statement and a contract, and the words that head their columns."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from tollcheck.core.records import Kind
from tollcheck.sources.tables.grids import Fields
from tollcheck.sources.tables.headers import words_of

_BATCH = "batch batches lot run job"
_PROVIDED = "provided supplied issued received input issue issues supply"
_RETURNED = "returned unused return returns"
_OUTPUT = "output produced finished outputs"
_MATERIAL = ("material", "material component ingredient")
_NO_QUANTITY = "% pct percent cent date price cost rate value fee charge expected target planned standard theoretical"


class Shape(Struct, frozen=True, eq=False):
    """One kind of table. A heading belongs to the first field with a word in it, unless it has an `ignored` word.

    `required` are the fields that it must have a column for, and `figures` those that hold numbers.
    """

    name: str
    fields: Sequence[tuple[str, str]]
    required: tuple[str, ...]
    figures: tuple[str, ...]
    ignored: str = ""

    def columns(self, headings: Sequence[str], pinned: Mapping[str, str]) -> Fields:
        """The columns that could be each field's."""
        known = {name for name, _ in self.fields}
        by_heading = {" ".join(heading.split()).casefold(): name for name, heading in pinned.items() if name in known}
        found: Fields = {}
        for index, heading in enumerate(headings):
            if name := by_heading.get(heading.casefold(), ""):
                found.setdefault(name, []).append(index)
        unpinned = known - set(found)
        for index, heading in enumerate(headings):
            if heading.casefold() not in by_heading and (name := self._field_of(heading)) in unpinned:
                found.setdefault(name, []).append(index)
        return found

    def _field_of(self, heading: str) -> str:
        words = words_of(heading)
        if len(words) > 8 or words & set(self.ignored.split()):
            return ""
        return next((name for name, signs in self.fields if words & set(signs.split())), "")


BATCH_ROWS = Shape(
    "table of batches",
    [
        ("opening", "opening brought"),
        ("closing", "closing carried"),
        ("byproduct", "byproduct"),
        ("loss", "loss losses waste wastage"),
        ("consumed", "consumed consumption"),
        ("returned", _RETURNED),
        ("output", _OUTPUT),
        ("consumed", "used processed"),
        ("provided", _PROVIDED),
        ("batch", _BATCH),
        ("unit", "unit uom"),
        _MATERIAL,
    ],
    ("batch", "provided", "consumed", "returned", "loss", "output"),
    ("provided", "consumed", "returned", "loss", "output", "opening", "closing"),
    f"{_NO_QUANTITY} allowance allowed yield",
)
_DETAIL_FIELDS = [
    ("batch", _BATCH),
    ("reference", "reference ref note document doc docket"),
    ("unit", "unit uom"),
]
DETAIL = Shape(
    "movement detail",
    [
        ("kind", "kind type"),
        ("quantity", "quantity qty net nett weight"),
        *_DETAIL_FIELDS,
        ("kind", "movement"),
        _MATERIAL,
    ],
    ("reference", "kind", "quantity"),
    ("quantity",),
    f"{_NO_QUANTITY.replace(' charge', '')} gross tare running cumulative",
)
DETAIL_BY_KIND = Shape(
    "movement detail",
    [
        ("byproduct", "byproduct"),
        ("returned", _RETURNED),
        ("output", _OUTPUT),
        ("provided", _PROVIDED),
        *_DETAIL_FIELDS,
        _MATERIAL,
    ],
    ("reference", "provided", "output"),
    ("provided", "returned", "output", "byproduct"),
    f"{_NO_QUANTITY} running cumulative",
)
CONTRACT_ROWS = Shape(
    "contract table",
    [
        ("allowance", "allowance loss waste"),
        ("authorised", "authorised authorized"),
        ("minimum", "min minimum lower"),
        ("maximum", "max maximum upper"),
        ("status", "status"),
        ("batch", _BATCH),
    ],
    ("batch", "authorised", "minimum", "maximum", "allowance"),
    ("authorised", "minimum", "maximum", "allowance"),
)
STATEMENT_SHAPES = (BATCH_ROWS, DETAIL, DETAIL_BY_KIND)
KIND_WORDS = {
    Kind.BYPRODUCT: "byproduct scrap offcut offcuts trim seconds",
    Kind.RETURN: _RETURNED,
    Kind.OUTPUT: _OUTPUT,
    Kind.ISSUE: _PROVIDED,
}

"""What a cell's value does not tell: that it is a per cent, has leading zeros, or is a formula that has no value."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import IO, NamedTuple
from xml.etree import ElementTree

from tollcheck.core.limits import MAX_CELLS
from tollcheck.core.quantities import UNITS
from tollcheck.sources.formats.blobs import Blob

_NO_VALUE = "a formula with no stored value"
_ERROR = "an error"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_UNIT_OR_STRIKE = re.compile(
    rb'<strike(?! val="(?:0|false))|line-through-style="solid'
    rb'|formatCode="[^"]*(?:&quot;|\\[a-zA-Z])|<number:text>\W*[a-zA-Z]'
)
_MOST_REPEATS = 1000


class Mark(NamedTuple):
    is_per_cent: bool = False
    digits: int = 0
    flaw: str = ""
    unit: str = ""
    is_struck: bool = False


Marks = Mapping[str, Mapping[tuple[int, int], Mark]]
_Found = Iterator[tuple[str, int, int, Mark]]


def marks_of(blob: Blob) -> Marks:
    """By sheet, then by row and column from 0."""
    data = blob.data
    if not data.startswith(b"PK"):
        found = _in_xls(data)
    elif "content.xml" in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        found = _in_ods(archive.open("content.xml"))
    else:
        found = _in_xlsx(data)
    marks: dict[str, dict[tuple[int, int], Mark]] = defaultdict(dict)
    for count, (sheet, row, column, mark) in enumerate(found):
        if count == MAX_CELLS:
            raise blob.error(MAX_CELLS.cause, "Delete its unused rows and columns, or export a shorter period.")
        if any(mark):
            marks[sheet][row, column] = mark
    return marks


@lru_cache(maxsize=256)
def _formatted(number_format: str, flaw: str, is_struck: bool) -> Mark:
    """A quoted or escaped per cent sign is only printed, and does not scale the number."""
    bare = re.sub(r'"[^"]*"|[\\_*].', "", number_format)
    digits = len(number_format) if set(number_format) == {"0"} else 0
    return Mark("%" in bare, digits, flaw, _unit_in(number_format.partition(";")[0].replace("\\", "")), is_struck)


def _unit_in(printed: str) -> str:
    after = re.search(r"(?:^|[0#])[^\w#]*([^\W\d_]+)\W*$", printed)
    return after[1] if after and after[1].casefold() in UNITS else ""


def may_change_a_quantity(data: bytes) -> bool:
    """Whether any cell could be struck out or print a unit. Most exports have none, and are spared a slow reading."""
    if not data.startswith(b"PK"):
        return True
    archive = zipfile.ZipFile(io.BytesIO(data))
    styles = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(("styles.xml", "content.xml")))
    return bool(_UNIT_OR_STRIKE.search(styles))


def _in_xlsx(data: bytes) -> _Found:
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import EMPTY_CELL

    with warnings.catch_warnings(action="ignore"):
        written, stored = (load_workbook(io.BytesIO(data), read_only=True, data_only=each) for each in (False, True))
        for formulas, values in zip(written.worksheets, stored.worksheets, strict=True):
            formulas.reset_dimensions()
            values.reset_dimensions()
            for row, pair in enumerate(zip(formulas.iter_rows(), values.iter_rows(), strict=True)):
                for column, (formula, cell) in enumerate(zip(*pair, strict=True)):
                    if cell is EMPTY_CELL:
                        continue
                    # A formula whose stored value is empty text keeps the type "str".
                    is_unstored = formula.data_type == "f" and cell.value is None and cell.data_type != "str"
                    flaw = _NO_VALUE if is_unstored else _ERROR if cell.data_type == "e" else ""
                    yield (
                        values.title,
                        row,
                        column,
                        _formatted(cell.number_format or "", flaw, bool(cell.font and cell.font.strike)),
                    )


def _in_xls(data: bytes) -> _Found:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    for sheet in book.sheets():
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                look = book.xf_list[cell.xf_index]
                style, is_struck = (
                    book.format_map.get(look.format_key),
                    bool(book.font_list[look.font_index].struck_out),
                )
                flaw = _ERROR if cell.ctype == xlrd.XL_CELL_ERROR else ""
                yield sheet.name, row, column, _formatted(style.format_str if style else "", flaw, is_struck)


def _in_ods(content: IO[bytes]) -> _Found:
    """Styles come before the sheets. Each row is dropped once it is read."""
    units: dict[str | None, str] = {}
    looks: dict[str | None, tuple[str, bool]] = {}
    sheet, row = "", 0
    for event, each in ElementTree.iterparse(content, ("start", "end")):
        if event == "start":
            if each.tag == f"{_TABLE}table":
                sheet, row = each.get(f"{_TABLE}name", ""), 0
        elif each.tag == f"{_NUMBER}number-style":
            units[each.get(f"{_STYLE}name")] = _unit_in("".join(each.itertext()))
        elif each.tag == f"{_STYLE}style":
            is_struck = any(inner.get(f"{_STYLE}text-line-through-style") == "solid" for inner in each)
            looks[each.get(f"{_STYLE}name")] = units.get(each.get(f"{_STYLE}data-style-name"), ""), is_struck
        elif each.tag == f"{_TABLE}table-row":
            marked = list(_in_ods_row(each, looks))
            rows = _repeats(each, "rows", row)
            if marked and len(rows) < _MOST_REPEATS:
                yield from ((sheet, at, column, mark) for at in rows for column, mark in marked)
            row = rows.stop
            each.clear()


def _in_ods_row(row: ElementTree.Element, looks: Mapping[str | None, tuple[str, bool]]) -> Iterator[tuple[int, Mark]]:
    columns = range(0)
    for cell in row:
        columns = _repeats(cell, "columns", columns.stop)
        kind = cell.get(f"{_OFFICE}value-type")
        is_unstored = f"{_TABLE}formula" in cell.attrib and kind is None and not len(cell)
        flaw = _NO_VALUE if is_unstored else _ERROR if "error" in cell.attrib.values() else ""
        mark = Mark(kind == "percentage", 0, flaw, *looks.get(cell.get(f"{_TABLE}style-name"), ("", False)))
        if any(mark) and (flaw or kind or len(cell)) and len(columns) < _MOST_REPEATS:
            yield from ((column, mark) for column in columns)


def _repeats(element: ElementTree.Element, what: str, first: int) -> range:
    """ODS writes alike neighbours once, with a count. Only empty ones come in great numbers."""
    return range(first, first + int(element.get(f"{_TABLE}number-{what}-repeated", 1)))

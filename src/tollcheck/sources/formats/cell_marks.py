"""What a cell's value does not tell: that it is a per cent, has leading zeros, or is a formula that has no value."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

from tollcheck.core.quantities import UNITS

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


def marks_of(data: bytes) -> Marks:
    """By sheet, then by row and column from 0."""
    if not data.startswith(b"PK"):
        found = _in_xls(data)
    elif "content.xml" in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        found = _in_ods(archive.read("content.xml"))
    else:
        found = _in_xlsx(data)
    marks: dict[str, dict[tuple[int, int], Mark]] = defaultdict(dict)
    for sheet, row, column, mark in found:
        if any(mark):
            marks[sheet][row, column] = mark
    return marks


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

    with warnings.catch_warnings(action="ignore"):
        written, stored = (load_workbook(io.BytesIO(data), read_only=True, data_only=each) for each in (False, True))
        for formulas, values in zip(written.worksheets, stored.worksheets, strict=True):
            formulas.reset_dimensions()
            values.reset_dimensions()
            for row, pair in enumerate(zip(formulas.iter_rows(), values.iter_rows(), strict=True)):
                for column, (formula, cell) in enumerate(zip(*pair, strict=True)):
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


def _in_ods(content: bytes) -> _Found:
    root = ElementTree.fromstring(content)
    units = {
        each.get(f"{_STYLE}name"): _unit_in("".join(each.itertext())) for each in root.iter(f"{_NUMBER}number-style")
    }
    looks = {
        each.get(f"{_STYLE}name"): (
            units.get(each.get(f"{_STYLE}data-style-name"), ""),
            any(inner.get(f"{_STYLE}text-line-through-style") == "solid" for inner in each),
        )
        for each in root.iter(f"{_STYLE}style")
    }
    for sheet in root.iter(f"{_TABLE}table"):
        for row, cells in _numbered(sheet.iter(f"{_TABLE}table-row"), "rows"):
            for column, cell in _numbered(iter(cells), "columns"):
                kind = cell.get(f"{_OFFICE}value-type")
                is_unstored = f"{_TABLE}formula" in cell.attrib and kind is None and not len(cell)
                flaw = _NO_VALUE if is_unstored else _ERROR if "error" in cell.attrib.values() else ""
                yield (
                    sheet.get(f"{_TABLE}name", ""),
                    row,
                    column,
                    Mark(kind == "percentage", 0, flaw, *looks.get(cell.get(f"{_TABLE}style-name"), ("", False))),
                )


def _numbered(elements: Iterator[ElementTree.Element], what: str) -> Iterator[tuple[int, ElementTree.Element]]:
    """ODS writes alike neighbours once, with a count. Only empty ones come in great numbers."""
    position = 0
    for element in elements:
        count = int(element.get(f"{_TABLE}number-{what}-repeated", 1))
        yield from ((position + at, element) for at in range(count if count < _MOST_REPEATS else 0))
        position += count

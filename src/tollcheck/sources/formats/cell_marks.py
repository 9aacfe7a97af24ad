"""What a cell's value does not tell: that it is a per cent, has leading zeros, or is a formula that has no value."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree

_NO_VALUE = "a formula with no stored value"
_ERROR = "an error"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_MOST_REPEATS = 1000


class Mark(NamedTuple):
    is_per_cent: bool = False
    digits: int = 0
    flaw: str = ""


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


def _formatted(number_format: str, flaw: str) -> Mark:
    """A quoted or escaped per cent sign is only printed, and does not scale the number."""
    bare = re.sub(r'"[^"]*"|[\\_*].', "", number_format)
    return Mark("%" in bare, len(number_format) if set(number_format) == {"0"} else 0, flaw)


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
                    yield values.title, row, column, _formatted(cell.number_format or "", flaw)


def _in_xls(data: bytes) -> _Found:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    for sheet in book.sheets():
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                flaw = _ERROR if cell.ctype == xlrd.XL_CELL_ERROR else ""
                yield sheet.name, row, column, _formatted((style and style.format_str) or "", flaw)


def _in_ods(content: bytes) -> _Found:
    for sheet in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        for row, cells in _numbered(sheet.iter(f"{_TABLE}table-row"), "rows"):
            for column, cell in _numbered(iter(cells), "columns"):
                kind = cell.get(f"{_OFFICE}value-type")
                is_unstored = f"{_TABLE}formula" in cell.attrib and kind is None and not len(cell)
                flaw = _NO_VALUE if is_unstored else _ERROR if "error" in cell.attrib.values() else ""
                yield sheet.get(f"{_TABLE}name", ""), row, column, Mark(kind == "percentage", 0, flaw)


def _numbered(elements: Iterator[ElementTree.Element], what: str) -> Iterator[tuple[int, ElementTree.Element]]:
    """ODS writes alike neighbours once, with a count. Only empty ones come in great numbers."""
    position = 0
    for element in elements:
        count = int(element.get(f"{_TABLE}number-{what}-repeated", 1))
        yield from ((position + at, element) for at in range(count if count < _MOST_REPEATS else 0))
        position += count

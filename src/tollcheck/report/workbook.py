"""The month-end workbook: a sheet for each table. It has figures and text, and no formula."""

import io
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from tollcheck.core.quantities import plain
from tollcheck.report.record import Cell, PerCent, Table

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DIGITS_THAT_A_SHEET_KEEPS = 15
_WIDEST = 70
_BOLD, _SHADED = Font(bold=True), PatternFill("solid", fgColor="E4EAE8")
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def as_workbook(tables: Iterable[Table]) -> bytes:
    book = Workbook(write_only=True)
    for table in tables:
        _fill(book.create_sheet(table.title), table)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _fill(sheet: Any, table: Table) -> None:
    for number, column in enumerate(zip(table.headings, *table.rows, strict=True), 1):
        longest = max(len(str(each or "")) for each in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 4, _WIDEST)
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.headings))}{len(table.rows) + 1}"
    headings = [_cell(sheet, each) for each in table.headings]
    for cell in headings:
        cell.font, cell.fill = _BOLD, _SHADED
    sheet.append(headings)
    for row in table.rows:
        sheet.append([_cell(sheet, each) for each in row])


def _cell(sheet: Any, value: Cell) -> Any:
    if value is None or value == "":
        return None
    if isinstance(value, Decimal) and len(value.as_tuple().digits) <= _DIGITS_THAT_A_SHEET_KEEPS:
        cell = WriteOnlyCell(sheet, Decimal(value))
        decimals = max(len(plain(value).partition(".")[2]), 2 * isinstance(value, PerCent))
        cell.number_format = f"#,##0.{'0' * decimals}".rstrip(".")
        return cell
    text = _NOT_XML.sub("\ufffd", plain(value) if isinstance(value, Decimal) else str(value))
    cell = WriteOnlyCell(sheet, text)
    # The library takes a leading = for a formula, and a spreadsheet would on editing, but for the prefix.
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True
    if len(text) > _WIDEST:
        cell.alignment = _WRAPPED
    return cell

"""XLSX, XLS and ODS as one line a row."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_CELLS, MAX_DIGITS, MAX_LINES
from tollcheck.core.quantities import plain
from tollcheck.sources.formats.blobs import Blob
from tollcheck.sources.formats.cell_marks import Mark, Marks, marks_of, may_change_a_quantity
from tollcheck.sources.formats.cells import Flawed, SheetRow, Stored
from tollcheck.sources.formats.extent import limit_passed
from tollcheck.sources.formats.text import check_lengths

_SHORTEN = "Delete its unused rows and columns, or export a shorter period."


def read_workbook(blob: Blob, inspect_cells: bool) -> tuple[SheetRow, ...]:
    try:
        if blob.data.startswith(b"PK") and (limit := limit_passed(blob.data)):
            raise blob.error(limit.cause, _SHORTEN)
        book = CalamineWorkbook.from_filelike(io.BytesIO(blob.data))
        marks = marks_of(blob) if inspect_cells or may_change_a_quantity(blob.data) else {}
        rows = tuple(_rows(book, blob, marks))
        check_lengths(rows)
        return rows
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make the parsers raise anything, a Rust panic too.
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in blob.data:
            raise blob.error("the file is locked by a password", "Save a copy without it.") from error
        cause = "this is a damaged workbook, or a document or archive that tollcheck does not read"
        remedy = "Save a workbook again, a document as PDF and a mail as .eml; unpack an archive."
        raise blob.error(cause, remedy) from error


def _rows(book: CalamineWorkbook, blob: Blob, marks: Marks) -> Iterator[SheetRow]:
    rows = spanned = 0
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name)
        marked = marks.get(about.name, {})
        height, width = (each + 1 for each in sheet.end or (-1, -1))
        # Only a flaw makes an empty cell count.
        widest = max((column + 1 for (_, column), mark in marked.items() if mark.flaw), default=0)
        rows, spanned = rows + height, spanned + height * max(width, widest)
        if rows > MAX_LINES or spanned > MAX_CELLS:
            raise blob.error(f"sheet {about.name}: {(MAX_LINES if rows > MAX_LINES else MAX_CELLS).cause}", _SHORTEN)
        for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
            padded = [*values, *[""] * (widest - len(values))]
            cells = tuple(_cell(value, marked.get((row, column))) for column, value in enumerate(padded))
            text = " | ".join(cells).rstrip(" |")
            yield SheetRow(blob.file, row + 1, text, blob.part, about.name, cells=cells)


def _cell(value: object, mark: Mark | None) -> str:
    if value == "" and mark and mark.flaw:
        return Flawed(mark.flaw)
    if value != "" and mark and mark.is_struck:
        text = _cell(value, mark._replace(is_struck=False))
        return f"~~{text}~~" if isinstance(text, Stored) else text
    if isinstance(value, int | float) and not isinstance(value, bool):
        if not abs(value) < 10**MAX_DIGITS:
            return Flawed(MAX_DIGITS.cause)
        # A sheet shows 15 digits, and leaves binary dust beyond them and beyond the ninth decimal.
        number = Decimal(f"{round(value, 9):.15g}")
        if mark and mark.is_per_cent:
            return Stored(f"{plain(number * 100)}%")
        return Stored(f"{plain(number).zfill(mark.digits)} {mark.unit}".strip() if mark else plain(number))
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, time):
        return value.isoformat("minutes")
    return value.isoformat() if isinstance(value, date) else " ".join(str(value).split())

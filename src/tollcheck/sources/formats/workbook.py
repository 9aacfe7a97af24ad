"""XLSX, XLS and ODS as one line a row."""

import io
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import plain
from tollcheck.sources.formats.blobs import Blob
from tollcheck.sources.formats.cell_marks import Mark, Marks, marks_of, may_change_a_quantity
from tollcheck.sources.formats.cells import Flawed, SheetRow, Stored

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000


def read_workbook(blob: Blob, inspect_cells: bool) -> tuple[SheetRow, ...]:
    try:
        _check_size(blob)
        book = CalamineWorkbook.from_filelike(io.BytesIO(blob.data))
        return tuple(
            _rows(book, blob, marks_of(blob.data) if inspect_cells or may_change_a_quantity(blob.data) else {})
        )
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make the parsers raise anything, a Rust panic too.
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in blob.data:
            raise blob.error("the file is locked by a password", "Save a copy without it.") from error
        cause = "this is a damaged workbook, or a document or archive that tollcheck does not read"
        remedy = "Save a workbook again, a document as PDF and a mail as .eml; unpack an archive."
        raise blob.error(cause, remedy) from error


def _check_size(blob: Blob) -> None:
    if blob.data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(blob.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                cause = f"the file unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB"
                raise blob.error(cause, "Export a shorter period.")


def _rows(book: CalamineWorkbook, blob: Blob, marks: Marks) -> Iterator[SheetRow]:
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name)
        height, width = sheet.end or (0, 0)
        if height * width > MAX_CELLS:
            cause = f"sheet {about.name} spans over {MAX_CELLS:,} cells"
            raise blob.error(cause, "Delete its unused rows and columns, or export a shorter period.")
        marked = marks.get(about.name, {})
        widest = max((column + 1 for _, column in marked), default=0)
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

"""How large a zipped workbook is, found before it is opened: the reader fills every cell that a sheet spans."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache, reduce

from tollcheck.core.limits import MAX_CELLS, MAX_UNPACKED_BYTES, Limit

_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>')
_SHARED_TEXT = re.compile(rb"<(?:\w{1,9}:)?si[\s/>]")
_SHARED_USE = re.compile(rb'\st="s"[^<>]{0,200}+>\s{0,200}+<(?:\w{1,9}:)?v>(\d{1,9})<')
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+|/?)>")
_ODS_COUNT = re.compile(rb'-repeated="(\d{1,12})"')


def limit_passed(data: bytes) -> Limit | None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
            return MAX_UNPACKED_BYTES
        # Reading one byte more than is declared checks the declared size, and unpacks no more than that.
        parts = {each.filename: archive.open(each).read(each.file_size + 1) for each in members}
    cells = 0
    for spanned, repeated in _ods_sheets(parts["content.xml"]) if "content.xml" in parts else _xlsx_sheets(parts):
        cells, size = cells + spanned, size + repeated
    return MAX_CELLS if cells > MAX_CELLS else MAX_UNPACKED_BYTES if size > MAX_UNPACKED_BYTES else None


def _xlsx_sheets(parts: dict[str, bytes]) -> Iterator[tuple[int, int]]:
    """The cells that each sheet spans, and the bytes of text that it uses from the table that all share."""
    shared = b"".join(part for name, part in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = [len(each) for each in _SHARED_TEXT.split(shared, MAX_CELLS)[1:]]
    for sheet in (part for name, part in parts.items() if "worksheets/" in name.lower()):
        height = width = 0
        for cell in _FILLED_CELL.finditer(sheet):
            height, width = max(height, int(cell[2])), max(width, _column_number(cell[1]))
        uses = (int(use[1]) for use in _SHARED_USE.finditer(sheet))
        yield height * width, sum(lengths[at] for at in uses if at < len(lengths))


@cache
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)


def _ods_sheets(content: bytes) -> Iterator[tuple[int, int]]:
    """Likewise. ODS writes alike neighbours once, with a count."""
    row = rows = column = height = width = repeated = copies = last = 0
    for part in _ODS_PART.finditer(content):
        count = int(found[1]) if (found := _ODS_COUNT.search(part[2])) else 1
        repeated, copies, last = repeated + copies * (part.start() - last), 0, part.end()
        if part[1] == b"table":
            yield height * width, 0
            row = height = width = 0
        elif part[1] == b"table-row":
            row, rows, column = row + count, count, 0
        else:
            column += count
            if b"value" in part[2] or not part[2].endswith(b"/"):
                height, width, copies = row, max(width, column), rows * count - 1
    yield height * width, repeated + copies * (len(content) - last)

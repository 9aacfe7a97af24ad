"""Every format as located lines. A file's content tells its format; its name does not."""

import re
from enum import StrEnum
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.sources import pages
from tollcheck.sources.formats.blobs import Blob, read_blob
from tollcheck.sources.formats.text import decode, split_lines

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|meta|table|div|p)\b", re.I)
_MAIL_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_SENT_BY_A_PROGRAM = re.compile(rb"^(?:mime-version|message-id|content-type|return-path):", re.I | re.M)


class Format(StrEnum):
    TEXT = "text"
    WORKBOOK = "workbook"
    PDF = "PDF"
    IMAGE = "image"
    MAIL = "mail"


def format_of(blob: Blob) -> Format:
    data = blob.data
    if pages.is_paper(data):
        return Format.PDF if b"%PDF-" in data[:1024] else Format.IMAGE
    if data.startswith((_ZIP, _OLE)):
        return Format.WORKBOOK
    if data.startswith(b"{\\rtf"):
        raise blob.error("this is a rich text document, which tollcheck does not read", "Print it to PDF.")
    headers = _MAIL_HEADERS.match(data, 0, 100_000)
    return Format.MAIL if headers and _SENT_BY_A_PROGRAM.search(headers[0]) else Format.TEXT


def lines_of(blob: Blob, *, inspect_cells: bool = False) -> tuple[Line, ...]:
    """Anything but a scan. With `inspect_cells`, a workbook's per cents and formulas are looked at too."""
    match format_of(blob):
        case Format.WORKBOOK:
            from tollcheck.sources.formats.workbook import read_workbook

            return read_workbook(blob, inspect_cells)
        case Format.PDF | Format.IMAGE:
            return pages.read_text_pdf(pages.Paper(blob.file, blob.data, blob.part))
    return split_lines(text_of(blob), blob)


def text_of(blob: Blob) -> str:
    """A text file as it is, and HTML as a person sees it."""
    text = decode(blob)
    if _HTML.match(text):
        from tollcheck.sources.formats.html import html_as_text

        return html_as_text(text, blob)
    return text


def read_lines(path: Path, *, may_be_empty: bool = False) -> tuple[Line, ...]:
    """The lines of a statement or contract."""
    lines = lines_of(read_blob(path), inspect_cells=True)
    if not may_be_empty and not any(line.text.strip() for line in lines):
        raise InputError(str(path), "the file is empty", "Get the file again.")
    return lines

"""What goes in and what comes out, and the wording of each refusal."""

import re

from msgspec import Struct

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_PIXELS
from tollcheck.core.limits import MAX_SCANNED_PAGES as MAX_SCANNED_PAGES
from tollcheck.core.places import Line

_IMAGE_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+")
_PDF_HEADER = re.compile(rb"%PDF-\d")
_PDF_HEADER_WITHIN = 1024
_PADDING = b"\xef\xbb\xbf\x00 \t\r\n"


class Paper(Struct, frozen=True):
    """A PDF or an image. `part` is its name if it is an attachment within `file`."""

    file: str
    data: bytes
    part: str = ""


class Pages(Struct, frozen=True):
    """`unread` has the file, or those of its pages, that could not be read."""

    lines: tuple[Line, ...]
    unread: tuple[InputError, ...]


class Unreadable(Exception):
    """Why a file or a page cannot be read. Whoever knows which one it is makes the InputError."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def at(self, paper: Paper, pages: str = "") -> InputError:
        place = ", ".join(filter(None, (paper.part and f"attachment {paper.part}", pages)))
        return InputError(paper.file, f"{place}: {self.cause}" if place else self.cause, self.remedy)


def damaged(what: str) -> Unreadable:
    return Unreadable(f"the {what} is damaged or cut short", "Save or scan it again.")


def blank() -> Unreadable:
    return Unreadable("blank, or no print was found", "If there is a note on it, scan it again at 300 dpi.")


def needs_ocr() -> Unreadable:
    return Unreadable("a scan, and OCR is not installed", 'Run `pip install ".[ocr]"` in the tollcheck folder.')


def too_many(what: str, limit: int) -> Unreadable:
    return Unreadable(f"over the limit of {limit:,} {what} in a file", "Split it into smaller files.")


def too_large() -> Unreadable:
    return Unreadable(MAX_PIXELS.cause, "Scan it again at 300 dpi.")


def is_pdf(data: bytes) -> bool:
    """Only padding may come before the header: a mail or a note that quotes one is not a PDF."""
    return bool(_PDF_HEADER.match(data[:_PDF_HEADER_WITHIN].lstrip(_PADDING)))


def is_paper(data: bytes) -> bool:
    """Whether the content is a PDF, PNG, JPEG or TIFF."""
    return is_pdf(data) or data.startswith(_IMAGE_SIGNATURES)

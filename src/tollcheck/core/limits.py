"""The most that tollcheck reads. Each limit is well above real use, and docs/limits.md states them all."""

from typing import Self


class Limit(int):
    """A number, which knows `what` it counts."""

    what: str

    def __new__(cls, most: int, what: str = "") -> Self:
        limit = super().__new__(cls, most)
        limit.what = what
        return limit

    @property
    def cause(self) -> str:
        return f"over the limit of {self:,} {self.what}"


MAX_FILE_BYTES = Limit(200_000_000, "bytes in a file")
MAX_TEXT_BYTES = Limit(50_000_000, "bytes of text in a file")
MAX_LINES = Limit(500_000, "lines or rows in a file")
MAX_LINE_LENGTH = Limit(20_000, "characters in a line or row")
MAX_COLUMNS = Limit(500, "headings in a table")
MAX_IDENTIFIER_LENGTH = Limit(200, "characters in a batch id or reference")
MAX_DIGITS = Limit(24, "digits and marks in a figure")

MAX_UNPACKED_BYTES = Limit(250_000_000, "bytes in an unpacked workbook")
MAX_CELLS = Limit(5_000_000, "cells spanned by a workbook")

MAX_PAGES = Limit(2000, "pages in a file")
MAX_CHARACTERS = Limit(100_000, "characters on a PDF's page")
MAX_SCANNED_PAGES = Limit(500, "scanned pages in a file")
MAX_PIXELS = Limit(80_000_000, "pixels in an image")
MAX_STRIPS = Limit(3000, "pieces of print on a scanned page")

MAX_MAIL_LINES = Limit(2_000_000, "lines in a mail, with its encoded attachments")
MAX_MAIL_DEPTH = Limit(5, "levels of mail within mail")
MAX_FOLDER_DEPTH = Limit(20, "levels of folders")
MAX_KEY_DEPTH = Limit(100, "levels of nesting in JSON or TOML")
MAX_TAG_DEPTH = Limit(1000, "levels of nesting in HTML")

MAX_NOTE_LINES = Limit(400, "lines in one note")
MAX_NOTE_LINE_LENGTH = Limit(2000, "characters in a line of a note")
MAX_SENTENCE_FIGURES = Limit(50, "weights and counts in one sentence of a note")

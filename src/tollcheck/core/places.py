"""Where something stands in a file."""

from typing import NamedTuple

from msgspec import Struct


class Box(NamedTuple):
    """A rectangle on a page as a viewer shows it, in fractions of its width and height from the top left."""

    left: float
    top: float
    right: float
    bottom: float


class Line(Struct, frozen=True, gc=False):
    """One line of a file, or one row of a sheet, untouched.

    `number` counts from 1 through the whole file, or through the sheet. `part` names an attachment within the file.
    `unsure` are the spans of the text that OCR could not make sure of.
    """

    file: str
    number: int
    text: str
    part: str = ""
    sheet: str = ""
    page: int = 0
    box: Box | None = None
    unsure: tuple[tuple[int, int], ...] = ()

    @property
    def source(self) -> str:
        """The file, with the attachment and the sheet if there are any."""
        return ", ".join(filter(None, (self.file, self.part, self.sheet and f"sheet {self.sheet}")))

    @property
    def position(self) -> str:
        return f"page {self.page}" if self.page else f"{'row' if self.sheet else 'line'} {self.number}"

    @property
    def place(self) -> str:
        return f"{self.source}, {self.position}" if self.page or self.sheet else f"{self.source}:{self.number}"


class Document(Struct, frozen=True):
    """Paperwork that came in one piece: a file of notes, or the notes section of a packet."""

    lines: tuple[Line, ...]

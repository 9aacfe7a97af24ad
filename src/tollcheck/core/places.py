"""Where something stands in a file."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a file, untouched. `number` counts from 1."""

    file: str
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"


@dataclass(frozen=True, slots=True)
class Document:
    """Paperwork that came in one piece: a file of notes, or the notes section of a packet."""

    lines: tuple[Line, ...]

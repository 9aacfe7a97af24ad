"""A line as cells."""

import csv
import re
from collections.abc import Iterator, Sequence

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_LINE_LENGTH
from tollcheck.core.places import Line
from tollcheck.sources.formats.cells import SheetRow

SHEET, ALIGNED = "", " "
Span = tuple[int, int]

_MARKS = ("\t", ";", ",", "|")
_CELL = re.compile(r"\S+(?: \S+)*")


def separators_in(line: Line) -> Iterator[str]:
    if isinstance(line, SheetRow):
        yield SHEET
    elif len(line.text) <= MAX_LINE_LENGTH:
        yield from (mark for mark in _MARKS if mark in line.text)
        yield ALIGNED


def split(line: Line, separator: str) -> list[str]:
    """The cells of one line, taken by itself."""
    if isinstance(line, SheetRow):
        return list(line.cells)
    if separator == ALIGNED:
        return _CELL.findall(line.text)
    return _cleaned(next(csv.reader([line.text[:MAX_LINE_LENGTH]], delimiter=separator, skipinitialspace=True), []))


def spans_of(text: str) -> list[Span]:
    return [cell.span() for cell in _CELL.finditer(text)]


def split_record(lines: Sequence[Line], position: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and how many lines it takes: a quoted cell may hold line breaks."""
    rest = (lines[index].text + "\n" for index in range(position, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise InputError(lines[position], "a cell is too long to be one", "Close its quotation mark.") from error
    if position + reader.line_num == len(lines) and cells and cells[-1].endswith("\n"):
        raise InputError(lines[position], "a quotation mark is never closed", "Close it, or get the file again.")
    return _cleaned(cells), reader.line_num


def _cleaned(cells: list[str]) -> list[str]:
    """Exports write `="007"` and `'007` to keep a spreadsheet from taking text for a number."""
    plain = [" ".join(cell.split()) for cell in cells]
    return [re.sub(r"""^="(.*)"$|^'(\d.*)""", r"\1\2", cell) if cell[:1] in "='" else cell for cell in plain]


def under_headings(line: Line, spans: Sequence[Span]) -> list[str]:
    """Cells parted by spaces, whose count is not the header's. Each goes to the heading nearest above it."""
    words = line.text.split()
    if len(words) == len(spans) and not line.page and line.text.index(words[0]) < spans[0][1]:
        return words
    placed: list[list[str]] = [[] for _ in spans]
    for cell in _CELL.finditer(line.text):
        is_under_two = sum(_gap(span, cell.span()) < 0 for span in spans) > 1
        for piece in re.compile(r"\S+").finditer(line.text, *cell.span()) if is_under_two else [cell]:
            gaps = [_gap(span, piece.span()) for span in spans]
            placed[gaps.index(min(gaps))].append(piece[0])
    return [" ".join(cell) for cell in placed]


def _gap(one: Span, other: Span) -> int:
    return max(one[0] - other[1], other[0] - one[1])

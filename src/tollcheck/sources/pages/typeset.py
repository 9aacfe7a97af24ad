"""Rows of cells as aligned plain text, in which a value stands under its heading as it does on the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from msgspec import Struct

from tollcheck.core.places import Line
from tollcheck.sources.pages.papers import Paper
from tollcheck.sources.pages.rows import Cell, Row
from tollcheck.sources.pages.words import union

_BETWEEN_CELLS = 2
_MEASURABLE_LENGTH = 4
_NARROWEST_PITCH = 0.7
_SAME_EDGE_COLUMNS = 0.4
_MAX_COLUMN = 600
_STRUCK = "~~"
_ANCHORS = (0.0, 1.0, 0.5)  # left, right, centre


class Grid(Struct, frozen=True):
    """Where column 0 is on the page, and how wide a column is."""

    margin: float
    pitch: float


def grid_of(rows: Sequence[Row]) -> Grid:
    """Columns are as narrow as the tightest print in a table, so that each cell's text fits within its own width."""
    cells = [cell for row in rows for cell in row if not cell[0].is_apart]
    in_tables = [cell for row in rows if len(row) > 1 for cell in row]
    measurable = [cell for cell in in_tables or cells if _length(cell) >= _MEASURABLE_LENGTH] or cells
    pitches = [pitch for cell in measurable if (pitch := (cell[-1].right - cell[0].left) / _length(cell)) > 0]
    if not pitches:
        return Grid(0.0, 1.0)
    return Grid(min(cell[0].left for cell in cells), max(min(pitches), _NARROWEST_PITCH * median(pitches)))


def typeset(rows: Sequence[Row], grid: Grid, paper: Paper, page: int, first_number: int) -> Iterator[Line]:
    edges = {anchor: sorted(_edge(cell, anchor) for row in rows for cell in row) for anchor in _ANCHORS}
    for number, row in enumerate(rows, first_number):
        text, unsure = "", list[tuple[int, int]]()
        for cell in row:
            written, spans = _written(cell)
            column = _column(cell, len(written), grid, edges)
            text = text.ljust(max(column, len(text) + _BETWEEN_CELLS if text else 0))
            unsure += [(len(text) + start, len(text) + end) for start, end in spans]
            text += written
        box = union(word.box for cell in row for word in cell) if row else None
        yield Line(paper.file, number, text, part=paper.part, page=page, box=box, unsure=tuple(unsure))


def _length(cell: Cell) -> int:
    return sum(len(word.text) + 1 for word in cell) - 1


def _edge(cell: Cell, anchor: float) -> float:
    return cell[0].left + anchor * (cell[-1].right - cell[0].left)


def _column(cell: Cell, length: int, grid: Grid, edges: dict[float, list[float]]) -> int:
    """A cell keeps the edge that it shares with most others: the left, the right or the centre."""

    def sharing(anchor: float) -> int:
        edge, slack = _edge(cell, anchor), _SAME_EDGE_COLUMNS * grid.pitch
        return bisect_right(edges[anchor], edge + slack) - bisect_left(edges[anchor], edge - slack)

    if cell[0].is_apart:
        return 0
    anchor = max(_ANCHORS, key=sharing)
    return min(_MAX_COLUMN, round((_edge(cell, anchor) - grid.margin) / grid.pitch - anchor * length))


def _written(cell: Cell) -> tuple[str, list[tuple[int, int]]]:
    """The cell's text, and its unsure spans. The span of a struck word takes in the marks beside it."""
    text, unsure = "", []
    for is_struck, run in groupby(cell, key=lambda word: word.is_struck):
        words, mark = list(run), _STRUCK if is_struck else ""
        for word in words:
            written = (mark if word is words[0] else "") + word.text + (mark if word is words[-1] else "")
            text += " " if text else ""
            if word.is_unsure:
                unsure.append((len(text), len(text) + len(written)))
            text += written
    return text, unsure

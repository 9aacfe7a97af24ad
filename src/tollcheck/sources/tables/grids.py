"""Find each header that a caller recognises, and split the lines under it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, takewhile
from typing import Generic, Protocol, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.sources.tables.headers import (
    Column,
    columns_of,
    count_figures,
    readings,
)
from tollcheck.sources.tables.looks import Look, look_of
from tollcheck.sources.tables.splitting import ALIGNED, SHEET, separators_in, split, split_record, under_headings


class Named(Protocol):
    @property
    def name(self) -> str: ...


Layout = TypeVar("Layout", bound=Named)
Fields = dict[str, list[int]]
Recogniser = Callable[[list[str]], tuple[Layout, Fields] | None]

_TALLEST_HEADER = 3
_MOST_WRAPPED_LINES = 60
_UNIT_OF_ALL = re.compile(
    r"\b(?:(?:weights|quantities|figures) (?:are )?(?:\w+ )?in|units? ?[:|])[\s|]*((?:metric )?[^\W\d]+)", re.I
)


class Record(Struct, frozen=True, gc=False):
    line: Line
    cells: list[str]
    look: Look


class Grid(Struct, Generic[Layout]):
    """`fields` has the columns that could be each field's. `title` is the last line with text before it.

    `unit` is what a title gives as the unit of all figures.
    """

    layout: Layout
    fields: Fields
    header: Sequence[Line]
    separator: str
    columns: list[Column]
    title: Line | None = None
    unit: str = ""
    records: list[Record] = field(default_factory=list)

    @property
    def is_plain(self) -> bool:
        return all(len(found) == 1 for found in self.fields.values())

    @property
    def is_delimited(self) -> bool:
        return self.separator not in (SHEET, ALIGNED)

    def values(self, index: int) -> list[str]:
        return [record.cells[index] for record in self.records if index < len(record.cells) and record.cells[index]]


def find_grids(lines: Sequence[Line], recognise: Recogniser[Layout], hint: re.Pattern[str]) -> list[Grid[Layout]]:
    """A grid runs to the next header, or to the end of its sheet. Every header has a word that `hint` finds."""
    grids: list[Grid[Layout]] = []
    grid: Grid[Layout] | None = None
    position = 0
    while position < len(lines):
        line, taken = lines[position], 1
        if grid and line.sheet != grid.header[0].sheet:
            grid = None
        look = look_of(line)
        cells = look.cells(line, grid.separator) if grid else []
        may_head = look.header_separators or look.has_quote
        if not look.is_written:
            pass
        elif may_head and count_figures(cells) < 2 and (found := _grid_at(lines, position, recognise, hint)):
            _add_title(found, lines[max(0, position - 12) : position], grids[-1] if grids else None)
            grids.append(grid := found)
            taken = len(found.header)
        elif grid is None or (not look.has_digit and _heads_another_table(lines, position, cells, grid)):
            grid = None
        else:
            if grid.separator == ALIGNED and len(cells) != len(grid.columns):
                cells = under_headings(line, [column.span for column in grid.columns])
            elif look.has_quote and grid.is_delimited:
                cells, taken = split_record(lines, position, grid.separator)
            grid.records.append(Record(line, cells, look))
        position += taken
    return grids


def _add_title(grid: Grid[Layout], above: Sequence[Line], earlier: Grid[Layout] | None) -> None:
    sheet = grid.header[0].sheet
    grid.title = next((each for each in reversed(above[-3:]) if each.text.strip() and each.sheet == sheet), None)
    inherited = earlier.unit if earlier and earlier.header[0].sheet == sheet else ""
    grid.unit = next(filter(None, (_unit_of_all(each.text) for each in above if each.sheet == sheet)), inherited)


@lru_cache(maxsize=256)
def _unit_of_all(title: str) -> str:
    said = _UNIT_OF_ALL.search(title)
    return said[1] if said else ""


def _heads_another_table(lines: Sequence[Line], position: int, cells: list[str], grid: Grid[Layout]) -> bool:
    """Three headings or more, set off from the rows above, and with a row of figures under them."""
    line = lines[position]
    if not grid.records or sum(map(bool, cells)) < 3 or position + 1 == len(lines):
        return False
    is_set_off = sum(map(bool, split(lines[position - 1], grid.separator))) < 2
    return (
        is_set_off
        and lines[position - 1].page == line.page
        and bool(count_figures(split(lines[position + 1], grid.separator)))
    )


def _grid_at(
    lines: Sequence[Line], position: int, recognise: Recogniser[Layout], hint: re.Pattern[str]
) -> Grid[Layout] | None:
    first = lines[position]
    if first.text.count('"') % 2 and not first.sheet and (grid := _with_wrapped_headings(lines, position, recognise)):
        return grid
    near = [each for each in lines[position : position + _TALLEST_HEADER] if each.sheet == first.sheet]
    if not any(map(hint.search, [each.text for each in near])):
        return None
    for separator in look_of(first).header_separators:
        block = [first, *takewhile(partial(_goes_on, separator=separator), near[1:])]
        # A line that is a header by itself is found when its turn comes, and what is over it gives only units.
        later = (_headed_by([each], separator, recognise) for each in block[1:])
        block = block[: next((at for at, grid in enumerate(later, 1) if grid and grid.is_plain), None)]
        for height in range(len(block), 0, -1):
            if grid := _headed_by(block[:height], separator, recognise):
                _add_units_above(grid, lines[position - 1 : position])
                return grid
    return None


def _with_wrapped_headings(lines: Sequence[Line], position: int, recognise: Recogniser[Layout]) -> Grid[Layout] | None:
    """A heading that is wrapped in its cell is saved with line breaks between quotation marks."""
    block = lines[position : position + _MOST_WRAPPED_LINES]
    quotes = accumulate(each.text.count('"') for each in block)
    block = block[: next((at for at, count in enumerate(quotes, 1) if count % 2 == 0), 0)]
    if not block:
        return None
    joined = replace(block[0], text=" ".join(each.text for each in block))
    grids = (_headed_by([joined], each, recognise) for each in separators_in(joined) if each != ALIGNED)
    return next((replace(grid, header=block) for grid in grids if grid), None)


def _goes_on(line: Line, separator: str) -> bool:
    look = look_of(line)
    return not look.has_digit and separator in look.header_separators


def _headed_by(header: Sequence[Line], separator: str, recognise: Recogniser[Layout]) -> Grid[Layout] | None:
    columns = columns_of(header, separator)
    found = filter(None, map(recognise, readings(columns)))
    grids = [Grid(layout, fields, header, separator, columns) for layout, fields in found]
    return grids[0] if len(grids) == 1 else min(grids, key=lambda grid: not grid.is_plain, default=None)


def _add_units_above(grid: Grid[Layout], above: Sequence[Line]) -> None:
    if not above or above[0].sheet != grid.header[0].sheet or not _goes_on(above[0], grid.separator):
        return
    taller = [each for each in columns_of([*above, *grid.header], grid.separator) if each.parts]
    grid.columns = [replace(column) for column in grid.columns]
    for column in (column for column in grid.columns if column.parts):
        match = next((each for each in taller if each.parts[-len(column.parts) :] == column.parts), None)
        if match:
            taller.remove(match)
            column.over = " ".join([match.over, *match.parts[: -len(column.parts)]]).strip()

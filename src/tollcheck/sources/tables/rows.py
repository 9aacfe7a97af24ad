"""A statement's or contract's tables: choose each field's column, and tell rows from titles, totals and footers."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.records import Pin
from tollcheck.sources.formats.cells import Flawed
from tollcheck.sources.tables.figures import is_figure
from tollcheck.sources.tables.grids import Fields, Grid, Record, find_grids
from tollcheck.sources.tables.headers import columns_of, words_of
from tollcheck.sources.tables.looks import Look
from tollcheck.sources.tables.shapes import Shape
from tollcheck.sources.tables.splitting import ALIGNED, separators_in
from tollcheck.sources.tables.table import Row, Table, is_total

_HINT = r"batch|lot|run|job|ref|note|doc"
_COUNTS = {"bags", "sacks", "drums", "pallets", "rolls", "coils", "cartons", "boxes", "bales", "packages"}
_MOST_LOOKS = 500
_PAGE_NUMBER = re.compile(r"\b(?:page|sheet) \d+(?: of \d|/\d|\s*$)", re.I)


def find_tables(lines: Sequence[Line], shapes: Sequence[Shape], pin: Pin) -> list[Table[Shape]]:
    pinned = tuple(pin.columns.items())

    def recognise(headings: list[str]) -> tuple[Shape, Fields] | None:
        return _recognised(tuple(headings), tuple(shapes), pinned)

    return [_table(grid) for grid in find_grids(lines, recognise, _hint(pinned))]


@lru_cache(maxsize=64)
def _hint(pinned: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    return re.compile("|".join([_HINT, *(re.escape(heading.split(" ")[0]) for _, heading in pinned)]), re.I)


@lru_cache(maxsize=256)
def _recognised(
    headings: tuple[str, ...], shapes: tuple[Shape, ...], pinned: tuple[tuple[str, str], ...]
) -> tuple[Shape, Fields] | None:
    found = ((shape, shape.columns(headings, dict(pinned))) for shape in shapes)
    return next(((shape, fields) for shape, fields in found if set(shape.required) <= set(fields)), None)


def no_table(file: str, lines: Sequence[Line], shape: Shape, pin: Pin) -> InputError:
    """The error for a table that was not found, pointing at the line most like its header."""
    wanted = list(dict.fromkeys(("batch", *shape.required)))
    tries = [
        (shape.columns(headings, pin.columns), headings, line)
        for line in lines[:200]
        for separator in separators_in(line)
        if (headings := [column.heading for column in columns_of([line], separator)])
    ]
    fields, _, line = max(tries, key=lambda each: (len(each[0]), sum(map(bool, each[1]))), default=({}, [], None))
    missing = [name for name in wanted if name not in fields]
    remedy, to_pin = "Head the columns in English, or name them in the contract:", dict.fromkeys(missing, "...")
    if line and not missing and not any(each.text.strip() for each in lines[lines.index(line) + 1 :]):
        return InputError(line, f"the {shape.name} has its header and no rows", "Fill it in, or get the file again.")
    if line is None or len(fields) < 2 or not missing:
        cause = f"there is no {shape.name}, with rows under columns for {', '.join(wanted)}"
        return InputError(file, cause, remedy, {"columns": to_pin or dict.fromkeys(wanted, "...")})
    return InputError(line, f"the {shape.name} has no column for {', '.join(missing)}", remedy, {"columns": to_pin})


def _table(grid: Grid[Shape]) -> Table[Shape]:
    table = Table(
        grid, {name: index for name in grid.fields if (index := _column(grid, name)) is not None}, grid.layout.figures
    )
    rows = table.as_rows(grid.records)
    known = _Known(rows, grid.layout)
    header = tuple([line.text for line in grid.header])
    sound = _sound_looks(grid.layout, header, grid.separator, tuple(table.columns.items()))
    for record, row in zip(grid.records, rows, strict=True):
        if record.look in sound:
            table.rows.append(row)
        elif is_total(record.cells) and not (_is_whole(row, grid.layout) and _is_named(row)):
            table.passed.append((row.line, "a total"))
        elif not any(re.search(r"[^\W0]", cell) for cell in row.values()):
            table.passed.append((row.line, "an empty row"))
        elif _is_row(record, row, grid, known):
            _check_cell_count(record, table)
            table.rows.append(row)
            if len(sound) < _MOST_LOOKS and _stands_for_its_like(record, row, grid.layout):
                sound.add(record.look)
        else:
            table.passed.append((row.line, "a title, footer or remark"))
    return table


@lru_cache(maxsize=64)
def _sound_looks(shape: Shape, header: tuple[str, ...], separator: str, columns: tuple[object, ...]) -> set[Look]:
    """The looks of the lines that have proved to be rows under such a header. The caller adds to them."""
    return set()


def _stands_for_its_like(record: Record, row: Row, shape: Shape) -> bool:
    """Whether it would be a row with any other digits, and among any other rows."""
    if row.line.sheet or row.line.page or record.look.has_quote or not _is_whole(row, shape):
        return False
    has_bare_figures = all(row[name].isdigit() for name in shape.figures if row[name])
    return has_bare_figures and any(map(str.isalpha, "".join(row.values())))


def _column(grid: Grid[Shape], name: str) -> int | None:
    """Of two columns with a field's word, one may be empty, the other's copy, or text where figures belong."""
    found = grid.fields[name]
    if len(found) == 1:
        return found[0]
    found = list({tuple(grid.values(index)): index for index in found if grid.values(index)}.values()) or found[:1]
    if len(found) > 1 and name in grid.layout.figures:
        found = [index for index in found if any(map(is_figure, grid.values(index)))] or found
    beside_the_point = _COUNTS if name in grid.layout.figures else {"material", "product"} if name == "kind" else set()
    found = [index for index in found if not words_of(grid.columns[index].heading) & beside_the_point] or found
    if name == "allowance":
        found = [index for index in found if "%" in grid.columns[index].heading] or found
    if len(found) == 1:
        return found[0]
    if name not in (*grid.layout.required, "batch", "returned"):
        return found[0] if name == "material" else None
    headings = [grid.columns[index].heading for index in found]
    cause = " and ".join(f'"{each}"' for each in headings) + f" could each be the column for {name}"
    raise InputError(
        grid.header[-1],
        cause,
        "Say which in the contract:",
        {"columns": {name: min(headings, key=lambda each: "our" in words_of(each))}},
    )


class _Known:
    """The shapes of the identifiers on a table's whole rows."""

    def __init__(self, rows: Sequence[Row], layout: Shape) -> None:
        self._rows, self._layout = rows, layout

    @cached_property
    def shapes(self) -> set[str]:
        whole = (row for row in self._rows if _is_whole(row, self._layout))
        return {_shape(row[name]) for row in whole for name in ("batch", "reference") if row[name]}

    def names(self, row: Row) -> int:
        return sum(_shape(row[name]) in self.shapes for name in ("batch", "reference") if row[name])


def _shape(identifier: str) -> str:
    return re.sub(r"\d+", "0", identifier.casefold())


def _is_whole(row: Row, shape: Shape) -> bool:
    figures = sum(is_figure(row[name]) for name in shape.figures)
    is_labelled = all(row[name] for name in shape.required if name not in shape.figures)
    return is_labelled and figures >= (1 if "reference" in shape.required else 3)


def _is_named(row: Row) -> bool:
    """Whether the word "total" stands in some other column of a true row, as in a product's name."""
    return not is_total([row[name] for name in ("batch", "reference", "kind")]) and bool(re.search(r"\d", _name(row)))


def _name(row: Mapping[str, str]) -> str:
    return row["reference"] or row["batch"]


def _is_row(record: Record, row: Row, grid: Grid[Shape], known: _Known) -> bool:
    """Whether a line is a row, however damaged."""
    shape, filled = grid.layout, [cell for cell in record.cells if cell]
    figures = sum(is_figure(row[name]) or isinstance(row[name], Flawed) for name in shape.figures if name in row)
    if filled[0].endswith(":") or _PAGE_NUMBER.search(row.line.text):
        return False
    if grid.separator == ALIGNED and len(record.look.cells(row.line, ALIGNED)) == 1:
        words = row.line.text.split()
        if sum(word.strip(".,:;").isalpha() for word in words) * 2 >= len(words) != len(grid.columns):
            return False
    if len(filled) == 1 and not figures:
        return record is grid.records[-1] and known.names(row) == 1
    if "reference" not in shape.required:
        is_unlabelled_or_named = not row["batch"] or figures > 1
        return bool(figures and is_unlabelled_or_named) or bool(known.names(row))
    if row["reference"] and (row["kind"] or _shape(row["reference"]) in known.shapes):
        return bool(figures) or _has_a_damaged_figure(row, shape) or _shape(row["reference"]) in known.shapes
    is_labelled = any(re.search(r"[^\W\d_]{4}", cell) for cell in filled if cell not in (row["batch"], row["kind"]))
    is_in_a_batch = not row["batch"] or _shape(row["batch"]) in known.shapes
    return bool(figures) and is_in_a_batch and (bool(row["kind"]) or not is_labelled)


def _has_a_damaged_figure(row: Row, shape: Shape) -> bool:
    return any(re.match(r"\d", row[name]) for name in shape.figures) and bool(re.search(r"\d", _name(row)))


def _check_cell_count(record: Record, table: Table[Shape]) -> None:
    grid, count = table.grid, len(record.cells)
    if not grid.is_delimited:
        return
    needed = [index for name, index in table.columns.items() if name in grid.layout.required]
    if count <= (max(needed) if "kind" in table.columns or "loss" in table.columns else min(needed)):
        cause = f"the row is cut short: it has {count} of {len(grid.columns)} cells"
        raise InputError(record.line, cause, "Complete the row, or get the file again.")
    if any(record.cells[len(grid.columns) :]):
        cause = f"the row has {count} cells, and the header {len(grid.columns)}"
        raise InputError(record.line, cause, f'Put quotation marks round any cell that holds a "{grid.separator}".')

"""Tables in text: find each header, and give the rows under it as named cells."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.sources.headers import Shape

_ALIGNED = " "
_SEPARATORS = ("\t", ";", ",", "|", _ALIGNED)
_CELL = re.compile(r"\S+(?: \S+)*")
_TOTAL = re.compile(
    r"(?:(?:grand|sub|page|batch|period|month)[- ]?)?totals?(?![\w-])|sum\b(?!-)"
    r"|(?:carried|brought) f|[bc]/f|.* total:?$",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Row:
    line: Line
    cells: Mapping[str, str]


@dataclass(slots=True)
class Table:
    shape: Shape
    header: Line
    separator: str
    headings: list[str]
    columns: dict[str, int]
    rows: list[Row] = field(default_factory=list)

    def heading(self, name: str) -> str:
        return self.headings[self.columns[name]]


def find_tables(lines: Sequence[Line], shapes: Sequence[Shape], pinned: Mapping[str, str]) -> list[Table]:
    """Every table of the given shapes. Titles, empty rows, totals and footers are left out."""
    tables: list[Table] = []
    position = 0
    while position < len(lines):
        line, taken = lines[position], 1
        if table := _headed_by(line, shapes, pinned):
            tables.append(table)
        elif tables and re.search(r"\w", line.text):
            cells, taken = _cells(lines, position, tables[-1])
            if row := _row(line, cells, tables[-1]):
                tables[-1].rows.append(row)
        position += taken
    return tables


def no_table(file: str, lines: Sequence[Line], shape: Shape, pinned: Mapping[str, str]) -> InputError:
    """The error for a table that was not found, pointing at the line most like its header."""
    remedy = 'Head the columns in English, or name them in the contract: [files."NAME"] columns = { batch = "..." }.'
    tries = [(shape.columns(cells, pinned), line) for line in lines[:200] for _, cells in _splits(line)]
    found, line = max(tries, key=lambda each: len(each[0]), default=({}, None))
    if line is None or len(found) < 2:
        return InputError(file, f"there is no {shape.name}, with columns for {', '.join(shape.required)}", remedy)
    missing = ", ".join(name for name in shape.required if name not in found)
    return InputError(line, f"the {shape.name} has no column for {missing}", remedy)


def _splits(line: Line) -> Iterator[tuple[str, list[str]]]:
    if len(line.text) > 5000:
        return
    for separator in _SEPARATORS:
        if separator == _ALIGNED:
            yield separator, _CELL.findall(line.text)
        elif separator in line.text:
            cells = next(csv.reader([line.text], delimiter=separator, skipinitialspace=True))
            yield separator, [cell.strip() for cell in cells]


def _headed_by(line: Line, shapes: Sequence[Shape], pinned: Mapping[str, str]) -> Table | None:
    if not pinned and not re.search(r"batch|lot|run|job", line.text, re.I):
        return None
    for separator, cells in _splits(line):
        for shape in shapes:
            found = shape.columns(cells, pinned)
            if not all(name in found for name in shape.required):
                continue
            for name in shape.required:
                if len(found[name]) > 1:
                    both = " and ".join(f'"{cells[index]}"' for index in found[name])
                    remedy = f'Say which in the contract: [files."NAME"] columns = {{ {name} = "..." }}.'
                    raise InputError(line, f"{both} could each be the column for {name}", remedy)
            return Table(shape, line, separator, cells, {name: indexes[0] for name, indexes in found.items()})
    return None


def _cells(lines: Sequence[Line], position: int, table: Table) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and how many lines it takes."""
    if table.separator == _ALIGNED:
        return _aligned(lines[position].text, table), 1
    rest = (lines[index].text + "\n" for index in range(position, len(lines)))
    reader = csv.reader(rest, delimiter=table.separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise InputError(lines[position], "a cell is too long to be one", "Close its quotation mark.") from error
    if position + reader.line_num == len(lines) and cells and cells[-1].endswith("\n"):
        raise InputError(lines[position], "a quotation mark is never closed", "Close it, or get the file again.")
    return [cell.strip() for cell in cells], reader.line_num


def _aligned(text: str, table: Table) -> list[str]:
    """Cells parted by spaces. Where their count does not tell, each word goes to the heading nearest above it."""
    for cells in (_CELL.findall(text), text.split()):
        if len(cells) == len(table.headings):
            return cells
    spans = [heading.span() for heading in _CELL.finditer(table.header.text)]
    words: list[list[str]] = [[] for _ in spans]
    for word in re.finditer(r"\S+", text):
        distances = [max(start - word.end(), word.start() - end) for start, end in spans]
        words[distances.index(min(distances))].append(word[0])
    return [" ".join(cell) for cell in words]


def _row(line: Line, cells: list[str], table: Table) -> Row | None:
    filled = [cell for cell in cells if cell]
    named = {name: cells[index] if index < len(cells) else "" for name, index in table.columns.items()}
    if not filled or any(_TOTAL.match(cell) for cell in (filled[0], named["batch"], named.get("reference", ""))):
        return None
    if _is_prose(line, filled, named, table):
        return None
    if len(cells) <= max(table.columns[name] for name in table.shape.required):
        cause = f"the row is cut short: it has {len(cells)} of {len(table.headings)} cells"
        raise InputError(line, cause, "Complete the row, or get the file again.")
    if any(cells[len(table.headings) :]):
        cause = f"the row has {len(cells)} cells, and the header {len(table.headings)}"
        raise InputError(line, cause, f'Put quotation marks round any cell that holds a "{table.separator}".')
    return Row(line, named)


def _is_prose(line: Line, filled: list[str], named: Mapping[str, str], table: Table) -> bool:
    """Whether a line under a header is a title or a footer, and not a row, however damaged."""
    if table.separator == _ALIGNED and len(_CELL.findall(line.text)) == 1:
        words = line.text.split()
        return sum(word.strip(".,:;").isalpha() for word in words) * 2 >= len(words) and len(words) != len(filled)
    if len(filled) == 1:
        return not (table.rows and table.rows[-1].cells["batch"] == named["batch"] != "")
    figures = [named[name] for name in table.shape.required if name not in ("batch", "reference", "kind")]
    if any(re.match(r"[-(]?\d", cell) for cell in figures):
        return filled[0].endswith(":")
    return not re.search(r"\d", named["batch"] + named.get("reference", "")) or filled[0].endswith(":")

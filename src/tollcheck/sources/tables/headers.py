"""A header of one, two or three lines, as one heading a column."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct, field

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_COLUMNS
from tollcheck.core.places import Line
from tollcheck.sources.tables.splitting import ALIGNED, Span, spans_of, split

_FIGURE_OR_DATE = re.compile(r"[-(]?\d[\d.,'’/: -]*\)?")


class Column(Struct):
    """`parts` are its own cells, from the top. `over` is a heading that spans it along with its neighbours."""

    parts: list[str] = field(default_factory=list)
    over: str = ""
    span: Span = (0, 0)

    @property
    def heading(self) -> str:
        return " ".join(self.parts)


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
    return frozenset(re.findall(r"[^\W\d_]+|%", re.sub(r"\bby[-_ ]?products?|second grade", "byproduct", parted)))


def count_figures(cells: Sequence[str]) -> int:
    return sum(bool(_FIGURE_OR_DATE.fullmatch(cell)) for cell in cells)


def may_be_in_header(line: Line, separator: str) -> bool:
    """It has no figure, and is no title: that is one cell at the left edge."""
    cells = split(line, separator)
    filled = [cell for cell in cells if re.search(r"[\w%]", cell)]
    is_indented = line.text.startswith(" " * 8) if separator == ALIGNED else not "".join(cells[:1])
    return not count_figures(cells) and (len(filled) > 1 or (bool(filled) and is_indented))


def columns_of(lines: Sequence[Line], separator: str) -> list[Column]:
    """Alike headers share their columns, which must therefore not be changed."""
    for line in lines:
        if len(line.text) > MAX_COLUMNS and sum(map(bool, split(line, separator))) > MAX_COLUMNS:
            raise InputError(line, MAX_COLUMNS.cause, "Leave out the columns that are not needed.")
    if separator == ALIGNED:
        return _by_position(tuple([line.text for line in lines]))
    return _by_index([split(line, separator) for line in lines])


def readings(columns: Sequence[Column]) -> list[list[str]]:
    """The upper line may begin each heading, or head a group whose members are named under it, or whose units are."""
    whole = [column.heading for column in columns]
    if not any(column.over or len(column.parts) > 1 for column in columns):
        return [whole]
    lowest = ["".join(column.parts[-1:]) for column in columns]
    grouped = [f"{column.over} {column.heading}".strip() for column in columns]
    return [whole, *(each for each in (lowest, grouped) if each != whole)]


def _by_index(rows: Sequence[Sequence[str]]) -> list[Column]:
    columns = [Column() for _ in range(max(map(len, rows)))]
    for row in reversed(rows):
        over = ""
        for at, column in enumerate(columns):
            if at < len(row) and row[at]:
                over = row[at] if column.parts else ""
                column.parts.insert(0, row[at])
            elif column.parts:
                column.over = column.over or over
    return columns


@lru_cache(maxsize=256)
def _by_position(texts: tuple[str, ...]) -> list[Column]:
    columns: list[Column] = []
    for text in reversed(texts):
        below = list(columns)
        for start, end in spans_of(text):
            under = [each for each in below if each.span[0] < end and start < each.span[1]]
            if not under:
                columns.append(Column([text[start:end]], span=(start, end)))
            elif len(under) == 1:
                under[0].parts.insert(0, text[start:end])
                under[0].span = (min(start, under[0].span[0]), max(end, under[0].span[1]))
            else:
                for column in under:
                    column.over = text[start:end]
    return sorted(columns, key=lambda column: column.span)

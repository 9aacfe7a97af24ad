"""Tables on a note: give each cell the heading that stands over it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tollcheck.core.quantities import UNITS
from tollcheck.reading.tokens import Sort, Token, has, tags_of

Cell = list[Token]

_QUANTITY_HEADS = frozenset({"net", "gross", "tare", "weight", "weighing", "quantity"})
_OTHER_HEADS = frozenset({"ordered", "total", "running", "sending"})
_MOVED_HEADS = frozenset({"delivered", "received", "returned", "done", "loaded", "picked"})
_OPENS_A_REMARK = "remark remarks comment comments nb"


def cells_of(tokens: Sequence[Token]) -> list[Cell]:
    cells: list[Cell] = []
    for token in tokens:
        if token.opens_cell or not cells:
            cells.append([])
        cells[-1].append(token)
    return cells


def head_columns(lines: Sequence[list[Token]]) -> dict[int, int]:
    """Set the headings. For each line of a table, give the position of its header line."""
    in_table: dict[int, int] = {}
    header: int | None = None
    rows = 0
    for position, tokens in enumerate(lines):
        if not tokens or _numbers_the_columns(tokens):
            continue
        if _is_header(tokens) and not (header is not None and rows and _fits(lines[header], tokens, rows)):
            if header is not None and not rows and _is_second_row(lines[header], tokens):
                in_table[position] = header
                continue
            header, rows = position, 0
        elif header is not None and _fits(lines[header], tokens, rows):
            _assign(lines[header], tokens)
            in_table[header] = in_table[position] = header
            rows += 1
        elif not rows or len(cells_of(lines[header or 0])) == 1 or any(token.word == ":" for token in tokens):
            header = None
    return in_table


def _numbers_the_columns(tokens: list[Token]) -> bool:
    are_numbers = len(tokens) > 3 and all(token.is_number for token in tokens)
    return are_numbers and all(token.digits == str(number) for number, token in enumerate(tokens, 1))


def _is_header(tokens: list[Token]) -> bool:
    cells = cells_of(tokens)
    if any(token.sort in (Sort.NUMBER, Sort.DATE, Sort.TIME) or token.has("own") for token in tokens):
        return False
    if len(cells) > 1 and not tags_of(tokens) & _QUANTITY_HEADS and any(cell[0].sort is Sort.CODE for cell in cells):
        return False
    if any(len(cell) > 7 for cell in cells) or sum(token.has("small") for token in tokens) > 2:
        return False
    if any(token.word == ":" for cell in cells for token in cell[:-1]) or _is_a_field(cells):
        return False
    tags = tags_of(tokens)
    has_unit = any(
        token.word in UNITS and len(token.word) > 1 and (len(cell) < 3 or token is not cell[-1])
        for cell in cells
        for token in cell
    )
    is_moved = tags & _OTHER_HEADS or any(token.word in _MOVED_HEADS for token in tokens)
    return bool(tags & _QUANTITY_HEADS or has_unit or (len(cells) > 1 and is_moved))


def _is_a_field(cells: Sequence[Cell]) -> bool:
    """`Goods:  cotton, returned unused` and `Unit  kg` are a form's label and value, and head nothing."""
    if any(one[-1].word == ":" != other[-1].word for one, other in pairwise(cells)):
        return True
    if any(label[-1].has("unit_label") and value[0].word in UNITS for label, value in pairwise(cells)):
        return not any(has(cell, "net gross tare weight quantity") for cell in cells)
    if len(cells) != 2:
        return False
    label, value = cells
    is_described = any(token.is_unknown and token.word not in UNITS for token in value) and len(value) > 2
    if has(value, "net gross tare quantity") or (len(value) > 1 and any(token.word in UNITS for token in value)):
        return False
    return is_described or (all(token.has("unit_label kind_label") for token in label) and not has(value, "weight"))


def _is_second_row(header: list[Token], tokens: list[Token]) -> bool:
    """A row of units or further words under a header joins the headings over it."""
    heads, cells = cells_of(header), cells_of(tokens)
    if len(heads) < 2 or len(cells) > len(heads) or not any(token.word in UNITS for token in tokens):
        return False
    for cell in cells:
        head = _nearest(heads, cell)
        at = header.index(head[-1]) + 1
        header[at:at] = [
            Token(t.sort, t.word, head[-1].line, head[-1].start, head[-1].end, False, t.tags) for t in cell
        ]
    return True


def _fits(header: list[Token], tokens: list[Token], rows: int) -> bool:
    heads, cells = cells_of(header), cells_of(tokens)
    if len(heads) == 1:
        alone = tokens[0].is_number and all(token.word in UNITS or token.has("net") for token in tokens[1:])
        return alone and not rows
    if not any(token.is_number for token in tokens) or (rows and tokens[0].says(_OPENS_A_REMARK)):
        return False
    if any(token.word == ":" for token in tokens) and len(cells) < len(heads) and not tokens[0].has("total"):
        return False
    if any(
        has(label, "net gross tare") and len(label) < 6 and _is_figure(value) for label, value in pairwise(cells[1:])
    ):
        return len(cells) == len(heads) and has(header, "net gross tare quantity")
    if all(each[0].has("net gross tare") for each in (header, tokens)):
        return False
    if len(cells) == 1:
        return not rows and tokens[0].is_number and all(token.word in UNITS for token in tokens[1:])
    is_a_field = len(cells) == 2 and len(cells[0]) == 1 and tokens[0].has("topic material") and len(cells[1]) > 3
    is_footer = bool(rows) and len(cells) < len(heads) and (is_a_field or all(cell[0].has("topic") for cell in cells))
    return not is_footer and any(_is_figure(cell) for cell in cells)


def _is_figure(cell: Cell) -> bool:
    return any(token.is_number for token in cell[:2]) and len(cell) < 8


def _assign(header: list[Token], tokens: list[Token]) -> None:
    heads, cells = cells_of(header), cells_of(tokens)
    barred = next((bar for bar in "|\t;," if _is_parted_by(bar, header) and bar in tokens[0].line.text), None)
    if barred and len(cells) != len(heads):
        by_bar = {_bars_before(head, barred): head for head in heads}
        chosen = [by_bar.get(_bars_before(cell, barred), []) for cell in cells]
    elif len(cells) == len(heads):
        chosen = heads
    else:
        for before, token in pairwise(tokens):
            if _nearest(heads, [before]) is not _nearest(heads, [token]) and Sort.NUMBER is token.sort is before.sort:
                token.opens_cell = True
        cells = cells_of(tokens)
        chosen = [_nearest(heads, cell) for cell in cells]
    for cell, head in zip(cells, chosen, strict=True):
        for token in cell:
            token.heading = head


def _is_parted_by(bar: str, header: list[Token]) -> bool:
    return header[0].line.text.count(bar) >= len(cells_of(header)) - 1 > 0


def _bars_before(cell: Cell, bar: str) -> int:
    return cell[0].line.text.count(bar, 0, cell[0].start)


def _nearest(heads: Sequence[Cell], cell: Cell) -> Cell:
    return min(heads, key=lambda head: max(head[0].start - cell[-1].end, cell[0].start - head[-1].end))


def separator_of(text: str) -> str:
    """The comma or semicolon that parts a header line's cells, if one does."""
    for mark, between in ((";", ";"), (",", ",(?! )")):
        if mark in text and re.fullmatch(rf"[^{mark}\d]{{1,30}}(?:{between}[^{mark}\d]{{1,30}}){{2,}}", text.strip()):
            return mark
    return ""


def spaced(text: str, separator: str) -> str:
    """A line of separated values with bars for its separators, and every character in its place."""
    if not re.search(r"\d", text):
        text = text.replace("_", " ")
    return re.sub(rf'"([^"]*)"|{separator}', lambda found: "|" if found[1] is None else f" {found[1]} ", text)

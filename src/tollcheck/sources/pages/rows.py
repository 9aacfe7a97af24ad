"""Words to rows of cells, by their places alone."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from tollcheck.sources.pages.words import UNDOING, Word

Cell = list[Word]
Row = list[Cell]
"""A row with no cells is a clear vertical gap."""

# Lengths are in heights of a capital, unless they are said to be in spaces.
_SAME_ROW = 0.62
_CLEAR_GAP = 2.1
_CLEAR_GAP_IN_TABLE = 3.5
_TABLE_CELLS = 3
_OVERPRINT = 0.5
_CELL_GAP_SPACES = 1.7
_OPEN_ROWS = 4
_STAMP_SIZE = 1.6
_TWIN_LABELS = 3


def rows_of(words: Sequence[Word]) -> list[Row]:
    """The page from top to bottom. Of two forms that stand side by side, the left one comes first."""
    rows: list[Row] = []
    for form in _forms(_with_overtyping_marked(words)):
        rows += [[]] if rows else []
        apart = [word for word in form if _is_stamp(word, form)]
        in_rows = [word for word in form if word not in apart] if apart else form
        rows += _with_gaps(_level(in_rows), apart)
    return rows


def _with_overtyping_marked(words: Sequence[Word]) -> list[Word]:
    """Where one figure is printed over another, neither stands."""
    figures = sorted((word for word in words if word.has_digit and not word.is_apart), key=lambda word: word.middle)
    overtyped = set[Word]()
    for at, word in enumerate(figures):
        for other in (figures[later] for later in range(at + 1, len(figures))):
            if other.middle - word.middle > _SAME_ROW * min(word.height, other.height):
                break
            if _overprints(word, other) and word.text != other.text:
                overtyped |= {word, other}
    return [replace(word, is_struck=True, is_unsure=True) if word in overtyped else word for word in words]


def _is_stamp(word: Word, words: Sequence[Word]) -> bool:
    """Whether the word is known to stand apart, or is large and lies across smaller ones or undoes the note."""
    if word.is_apart or not word.text.isupper() or word.has_digit:
        return word.is_apart
    small = (other for other in words if other.height * _STAMP_SIZE < word.height and not other.is_apart)
    level = (other for other in small if word.top < other.middle < word.bottom)
    return any(word.text in UNDOING or _overprints(word, other) for other in level)


def _overprints(one: Word, other: Word) -> bool:
    return min(one.right, other.right) - max(one.left, other.left) > _OVERPRINT * min(one.height, other.height)


def _level(words: Sequence[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: (word.middle, word.left)):
        fitting = [(offset, row) for row in rows[-_OPEN_ROWS:] if (offset := _offset(word, row)) < _SAME_ROW]
        if fitting:
            min(fitting, key=lambda each: each[0])[1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word.left) for row in rows]


def _offset(word: Word, row: Sequence[Word]) -> float:
    """How far the word is out of line with its nearest neighbour in the row, by the middle or by the foot."""
    nearest = min(row, key=lambda other: max(other.left - word.right, word.left - other.right))
    if _overprints(word, nearest):
        return float("inf")
    apart = min(abs(word.middle - nearest.middle), abs(word.bottom - nearest.bottom))
    return apart / min(word.height, nearest.height)


def _cells(words: Sequence[Word]) -> Row:
    cells = [[words[0]]]
    for before, word in pairwise(words):
        if before.ends_cell or word.left - before.right > _CELL_GAP_SPACES * max(before.space, word.space):
            cells.append([])
        cells[-1].append(word)
    return cells


def _with_gaps(levels: Sequence[Sequence[Word]], apart: Sequence[Word]) -> list[Row]:
    """A stamp comes at the end of the block that it lies on, so that it never parts a heading from its values."""
    waiting = sorted(apart, key=lambda word: (word.middle, word.left))
    rows: list[Row] = []
    above: Sequence[Word] = ()
    for level in levels:
        top = min(word.top for word in level)
        foot = max((word.bottom for word in above), default=top)
        cells = _cells(level)
        is_table = bool(rows) and min(len(cells), len(rows[-1])) >= _TABLE_CELLS
        if top - foot > (_CLEAR_GAP_IN_TABLE if is_table else _CLEAR_GAP) * min(w.height for w in (*above, *level)):
            while waiting and waiting[0].middle < (foot + top) / 2:
                rows.append([[waiting.pop(0)]])
            rows.append([])
        rows.append(cells)
        above = level
    return rows + [[[word]] for word in waiting]


def _forms(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Part the page at a gutter that runs its whole height, if rows start with the same labels on both sides."""
    placed = sorted((word for word in words if not word.is_apart), key=lambda word: word.left)
    reach = placed[0].right if placed else 0.0
    for at, word in enumerate(placed):
        if word.left - reach > _CLEAR_GAP * word.height and _are_twins(placed[:at], placed[at:]):
            gutter = (reach + word.left) / 2
            left = [each for each in words if each.left + each.right < 2 * gutter]
            return [left, *_forms([each for each in words if each.left + each.right >= 2 * gutter])]
        reach = max(reach, word.right)
    return [words] if words else []


def _are_twins(left: Sequence[Word], right: Sequence[Word]) -> bool:
    ours, theirs = ({row[0].text for row in _level(side) if not row[0].has_digit} for side in (left, right))
    both_have_figures = all(any(word.has_digit for word in side) for side in (left, right))
    return both_have_figures and len(ours & theirs) >= max(_TWIN_LABELS, len(ours | theirs) / 2)

"""What can be told of a line whatever its digits are. Most of a table's lines look like another."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter

from msgspec import Struct

from tollcheck.core.places import Line
from tollcheck.sources.formats.cells import SheetRow
from tollcheck.sources.tables.headers import may_be_in_header
from tollcheck.sources.tables.splitting import ALIGNED, separators_in, spans_of, split

_ALIKE = bytes.maketrans(b"023456789", b"111111111")
_LONGEST_REMEMBERED = 400


class Look(Struct, frozen=True, eq=False, gc=False):
    """Lines that differ only in their digits share one look, while it is remembered.

    `header_separators` are those with which the line may be in a header. `aligned` cuts a remembered line into cells,
    if spaces part them.
    """

    is_written: bool
    has_digit: bool
    has_quote: bool
    header_separators: tuple[str, ...]
    aligned: Callable[[str], tuple[str, ...]] | None

    def cells(self, line: Line, separator: str) -> list[str]:
        if separator == ALIGNED and self.aligned:
            return list(self.aligned(line.text))
        return split(line, separator)


def look_of(line: Line) -> Look:
    if isinstance(line, SheetRow) or len(line.text) > _LONGEST_REMEMBERED:
        return _look(line, None)
    return _look_of_shape(line.text.encode("utf-8", "surrogatepass").translate(_ALIKE))


@lru_cache(maxsize=2048)
def _look_of_shape(shape: bytes) -> Look:
    text = shape.decode("utf-8", "surrogatepass")
    cells = [slice(*span) for span in spans_of(text)]
    return _look(Line("", 0, text), itemgetter(*cells) if len(cells) > 1 else None)


def _look(line: Line, aligned: Callable[[str], tuple[str, ...]] | None) -> Look:
    return Look(
        bool(re.search(r"\w", line.text)),
        bool(re.search(r"\d", line.text)),
        '"' in line.text,
        tuple(separator for separator in separators_in(line) if may_be_in_header(line, separator)),
        aligned,
    )

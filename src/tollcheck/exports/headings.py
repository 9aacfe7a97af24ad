"""The words of an export's headings, and a quick look for them that spares most paperwork the full search."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, compress, count

from tollcheck.core.places import Line
from tollcheck.core.quantities import UNITS
from tollcheck.core.records import System
from tollcheck.exports.export import folded
from tollcheck.exports.rows import QUANTITIES
from tollcheck.reading.shapes import Remembered, nines, shapes_of
from tollcheck.sources.formats.cells import SheetRow
from tollcheck.sources.tables.grids import Fields, find_grids
from tollcheck.sources.tables.headers import may_be_in_header
from tollcheck.sources.tables.splitting import ALIGNED, separators_in

ANY_HEADING = re.compile(r"[^\W\d]{3}")
_FEWEST_COLUMNS = 3
_NOTHING, _MAY_END_A_HEADER, _MAY_BE_A_HEADER = range(3)
_LEFT_OUT = {*UNITS, "no", "nr", "number", "num", "metric"} - {"g", "l", "m"}
_A_WEIGHT = re.compile(r"\d[\d.,]* ?(?:kg|lb|t)(?: nett?)?", re.I)


@lru_cache(maxsize=4096)
def bare(heading: str) -> str:
    words = folded(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading).replace("%", " pct")).split()
    has_unit = any(word in UNITS for word in words)
    kept = [
        word
        for at, word in enumerate(words)
        if word not in _LEFT_OUT and not (has_unit and at and word == "in" and at < len(words) - 1)
    ]
    return " ".join(kept) if kept or has_unit else "#"


def may_be_headings(headings: Sequence[str], are_pinned: bool = False) -> bool:
    return sum(map(bool, headings)) >= _FEWEST_COLUMNS - are_pinned and not any(map(_A_WEIGHT.fullmatch, headings))


def may_have_a_header(lines: Sequence[Line], systems: Mapping[str, System]) -> bool:
    """False only if no line, alone or with those over it, could head a column of quantities."""
    if any(isinstance(line, SheetRow) for line in (*lines[:1], *lines[-1:])):
        return True
    shapes = shapes_of(lines)
    # The first glance is for any heading at all, and spares most runs the loading of the systems.
    if not _glance(frozenset("*")).finds_one(shapes):
        return False
    spellings = (listed for each in systems.values() for name, listed in each.columns.items() if name in QUANTITIES)
    return _glance(frozenset(chain.from_iterable(spellings))).finds_one(shapes)


class _Glance:
    def __init__(self, spellings: frozenset[str]) -> None:
        self._spellings = {nines(bare(each)) if each else "" for each in spellings}
        self._alone, self._together = Remembered(self._by_itself), Remembered(self._has_header)

    def finds_one(self, shapes: Sequence[str]) -> bool:
        found = list(map(self._alone.__getitem__, shapes))
        ends = compress(count(1), found)
        return _MAY_BE_A_HEADER in found or any(self._together[tuple(shapes[max(0, end - 3) : end])] for end in ends)

    def _by_itself(self, shape: str) -> int:
        line = Line("", 1, shape)
        is_wrapped = shape.count('"') % 2 and any(each != ALIGNED for each in separators_in(line))
        if is_wrapped or shape.lstrip().startswith('"') or self._has_header((shape,)):
            return _MAY_BE_A_HEADER
        may_end = "9" not in shape and any(may_be_in_header(line, each) for each in (*"\t;,|", ALIGNED))
        return _MAY_END_A_HEADER if may_end else _NOTHING

    def _has_header(self, shapes: tuple[str, ...]) -> bool:
        return bool(find_grids([Line("", at, each) for at, each in enumerate(shapes, 1)], self._recognise, ANY_HEADING))

    def _recognise(self, headings: list[str]) -> tuple[System, Fields] | None:
        words = [bare(each) for each in headings if each] if may_be_headings(headings) else []
        is_found = any(fnmatchcase(each, spelling) for each in words for spelling in self._spellings)
        return (System("", ""), {}) if is_found else None


_glance = lru_cache(maxsize=8)(_Glance)

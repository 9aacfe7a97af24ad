"""What the shape of a line tells about where its paper belongs, as bits of one number."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from tollcheck.core.places import Line
from tollcheck.reading.filing.headings import codes_of_a_series
from tollcheck.reading.filing.numbers import labels_a_second_number
from tollcheck.reading.filing.pieces import (
    EMPTY,
    MAY_NAME,
    NEW_PAGE,
    RELATES,
    RULE,
    SECOND,
    TICKET,
    TICKETS,
    WEIGHT,
    WEIGHTS,
)
from tollcheck.reading.filing.relations import may_relate
from tollcheck.reading.references import Index, places_for
from tollcheck.reading.shapes import Remembered, shapes_of

_RULE = re.compile(r"\s*(?:[-=_*~#] ?){10,}\s*$")


def signs_of(lines: Sequence[Line], refs: Index) -> list[int]:
    return list(map(_signs_for(refs.shapes).__getitem__, shapes_of(lines)))


@lru_cache(maxsize=16)
def _signs_for(series: frozenset[str]) -> Remembered[str, int]:
    return Remembered(partial(_sign, series))


def _sign(series: frozenset[str], shape: str) -> int:
    new_page = NEW_PAGE * ("\f" in shape)
    if not shape.strip() or _RULE.match(shape):
        return new_page | EMPTY | RULE * bool(shape.strip())
    places = places_for(series)[shape]
    return (
        new_page
        | WEIGHTS * bool(WEIGHT.search(shape))
        | TICKETS * bool(TICKET.search(shape))
        | MAY_NAME * bool(places or codes_of_a_series(series, shape))
        | SECOND * any(labels_a_second_number(shape, each.start) for each in places)
        | RELATES * may_relate(shape)
    )

"""Goods may be named with a word that elsewhere sets a weight aside: `Input shafts`, `Ice cream mix`."""

from collections.abc import Sequence

from tollcheck.reading.figures.labels import opens_a_name
from tollcheck.reading.paper import Figure, Role
from tollcheck.reading.settling.sums import sum_of, unexplained

_SETS_ASIDE = {
    Role.ASIDE: "ordered stock limit",
    Role.PACKAGING: "packaging carrier",
    Role.SAMPLE: "sample",
    Role.TARE: "tare",
    Role.GROSS: "gross",
}
_LIGHT_AS_A_RULE = (Role.PACKAGING, Role.SAMPLE, Role.TARE)


def check_no_goods_set_aside(rows: Sequence[Figure], weights: Sequence[Figure]) -> None:
    """Hold a note that lists such a name among its goods, unless a total or a net of its own settles the matter."""
    for figure in (each for each in weights if each.role in _SETS_ASIDE and _may_be_goods(each)):
        is_listed = any(_are_in_one_list(figure, row) for row in rows if row.role is not Role.TOTAL)
        is_light = figure.role in _LIGHT_AS_A_RULE and figure.value * 4 < sum_of(rows)
        is_left_out = any(each.role is Role.TOTAL and each.value == sum_of(rows) for each in weights)
        if is_listed and not is_light and not is_left_out:
            raise unexplained([figure], "it may be one of the goods")


def _may_be_goods(figure: Figure) -> bool:
    tags = _SETS_ASIDE[figure.role]
    cues = [token for token in figure.sentence.tokens[: figure.first] if token.has(tags)]
    is_headed_so = any(token.has(tags) for token in figure.token.heading)
    return bool(cues) and (figure.role is Role.SAMPLE or opens_a_name(cues[-1], figure)) and not is_headed_so


def _are_in_one_list(figure: Figure, row: Figure) -> bool:
    if figure.token.heading:
        return figure.token.heading == row.token.heading
    return row.role is Role.LISTED and row.leaf is figure.leaf and row.passage is not figure.passage

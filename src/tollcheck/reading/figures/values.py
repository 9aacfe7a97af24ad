"""What a written number is worth, and what puts that in doubt."""

import re
from collections.abc import Sequence

from tollcheck.core.quantities import ZERO
from tollcheck.core.records import Measure
from tollcheck.reading.paper import Figure, Leaf
from tollcheck.reading.tokens import Sort, Token, says

_UNIT_FOLLOWS = re.compile(r" ?(?:kg|lb|t\b|%)", re.I)


def decimal_mark(leaf: Leaf) -> str:
    """The mark that a sheet's figures show it to use, if they show one."""
    shown = [token.values for token in leaf.tokens if token.values and len(token.values) == 1 and _shows_style(token)]
    marks = {mark for values in shown for mark in values}
    return marks.pop() if len(marks) == 1 else ""


def _shows_style(token: Token) -> bool:
    """`12.30` may be a time and `11.02` a date, so a point shows the style only in a table or beside a unit."""
    return "," in token.word or bool(token.heading) or bool(_UNIT_FOLLOWS.match(token.line.text, token.end))


def give_value(figure: Figure, mark: str, measure: Measure) -> None:
    token, values = figure.token, figure.token.values
    if not values:
        figure.doubt = f"{token.text[:30]} is not a number"
        return
    figure.value = values.get(mark or ".", next(iter(values.values())))
    # 12.500 kg is twelve and a half, or twelve thousand five hundred; 12,500 t is as open.
    in_tonnes = (figure.unit or measure.unit) in ("t", "ton")
    is_open = "," in token.word if in_tonnes else "." in token.word and measure.decimals < 3
    if is_open and not mark and len(set(values.values())) > 1:
        figure.doubt, figure.is_two_way = f"{token.text} can be read two ways", True


def settle_two_way_figures(figures: Sequence[Figure]) -> None:
    """`11.875 kg` in 475 bags of 25 kg reads only one way, and so does `7.735` less `415` giving `7.320`.

    Nor do a few kilograms of goods stand on a note beside hundreds of packaging.
    """
    two_way = [(each, each.token.values) for each in figures if each.is_two_way and each.token.values]
    if not two_way:
        return
    sure = {each.value for each in figures[:30] if not each.doubt and not each.is_count and each.value}
    products = {each.value * weight for each in figures[:30] if each.is_count for weight in sure}
    heaviest = max((each.value for each in figures[:30] if each.value in sure and each.unit == "kg"), default=ZERO)
    for mark in ".,":
        readings = [values[mark] for _, values in two_way[:9]]
        adds_up = any(one in products or any(one - other in sure for other in readings) for one in readings)
        is_outweighed = all(each.unit == "kg" and heaviest > 100 and heaviest > 10 * each.value for each, _ in two_way)
        if adds_up or (mark == "," and is_outweighed):
            for figure, values in two_way:
                figure.value, figure.doubt, figure.is_two_way = values[mark], "", False
            return


def note_hedges(figure: Figure) -> None:
    before = [token for token in figure.before() if token.sort is not Sort.MARK or token.tags]
    # These words hedge only the figure that comes straight after them.
    before = before[-1:] if says(before, "about some around or odd") else before[-3:]
    after = figure.after(whole=True)[:3]
    near = [*before, *figure.sentence.tokens[figure.first : figure.last], *figure.token.heading]
    near += [token for token in after if not token.says("about around some up_to or either")]
    hedges = [token for token in near if token.has("hedge illegible")]
    hedges += [token for token in after[:2] if token.word == "?"] + [
        token for token in before[-1:] if token.text == "c"
    ]
    if hedges and not figure.doubt:
        figure.hedge, figure.doubt = hedges[0].word, f'it is marked "{hedges[0].text}"'

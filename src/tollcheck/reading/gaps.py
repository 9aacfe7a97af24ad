"""Places on a form where a weight is missing, or where a number stands that nothing explains."""

from collections.abc import Sequence
from itertools import pairwise

from tollcheck.core.readings import Reason
from tollcheck.reading.paper import MATERIAL, Leaf, Role, Unsettled
from tollcheck.reading.tokens import has

_NOT_GOODS = "packaging carrier container sample uncharged total subtotal cancel topic ticket ordered"


def check_no_gaps(leaves: Sequence[Leaf]) -> None:
    for leaf in (leaf for leaf in leaves if not leaf.sheet.borrowed):
        _check_rows_are_weighed(leaf)
        _check_no_stray_number(leaf)


def _check_rows_are_weighed(leaf: Leaf) -> None:
    """A row of goods with a count and no weight would be left out of a sum that no total checks."""
    weights = [each for each in leaf.figures if not each.is_count and each.token.heading]
    tables = {each.passage.table for each in weights if each.role in MATERIAL and has(each.token.heading, "net weight")}
    if any(each.role is Role.TOTAL for each in leaf.figures):
        return
    for row in (each for each in leaf.passages if each.table in tables and not each.is_header):
        counts = any(token.is_number and has(token.heading, "container carrier quantity") for token in row.tokens)
        if counts and not any(not each.is_count for each in row.figures) and not has(row.tokens, _NOT_GOODS):
            raise Unsettled(Reason.NO_QUANTITY, row.sentences[0].lines, "one row has no weight")


def _check_no_stray_number(leaf: Leaf) -> None:
    """A number by itself, under a weight and near it, may be written there in its place."""
    for above, passage in pairwise(leaf.passages):
        token = passage.tokens[0]
        if len(passage.tokens) > 1 or not token.values or passage.figures or passage.table:
            continue
        value = next(iter(token.values.values()))
        for figure in (each for each in above.figures if each.role in MATERIAL and not each.is_count):
            if figure.value != value and figure.value * 2 <= value * 3 <= figure.value * 4:
                raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [figure.line, token.line], "", (figure.value, value))

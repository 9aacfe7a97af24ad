"""Small pieces of arithmetic that confirm a reading, and the hold for when they do not."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate, combinations

from tollcheck.core.quantities import ZERO, plain, total
from tollcheck.core.readings import Reason
from tollcheck.reading.paper import Figure, Unsettled


def sum_of(figures: Iterable[Figure]) -> Decimal:
    return total(figure.value for figure in figures)


def is_explained(difference: Decimal, parts: Sequence[Decimal]) -> bool:
    """Whether a difference is nothing, or exactly some of the parts."""
    few = parts[:8]
    choices = (some for size in range(len(few) + 1) for some in combinations(few, size))
    return difference == total(parts) or any(total(some) == difference for some in choices)


def partial_sums(rows: Sequence[Figure]) -> set[Decimal]:
    """Every sum of rows that follow each other, as a page total or a figure carried forward is."""
    ends = [ZERO, *accumulate(row.value for row in rows)]
    return {*ends, *(ends[-1] - each for each in ends), *(b - a for a, b in combinations(ends[:80], 2))}


def disagreement(figures: Sequence[Figure], what: str, worked: Decimal, stated: Decimal) -> Unsettled:
    detail = f"{what} {plain(worked)}, against {plain(stated)}"
    return Unsettled(Reason.FIGURES_DISAGREE, [each.line for each in figures], detail, (stated, worked))


def unexplained(figures: Sequence[Figure], detail: str = "") -> Unsettled:
    return Unsettled(Reason.UNEXPLAINED_WEIGHT, [each.line for each in figures], detail)

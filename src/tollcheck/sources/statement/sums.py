"""Running sums, by which a total that has no label is known."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from tollcheck.core.quantities import ZERO


class Sum:
    """What so many rows come to, in each column."""

    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, Decimal] = {}

    def add(self, figures: Mapping[str, Decimal]) -> None:
        self.rows += 1
        for name, figure in figures.items():
            self._columns[name] = self._columns.get(name, ZERO) + figure

    def comes_to(self, figures: Mapping[str, Decimal]) -> bool:
        return all(self._columns.get(name, ZERO) == figure for name, figure in figures.items())


class Sums:
    def __init__(self) -> None:
        self.of_all = Sum()
        self.of_batch: dict[str, Sum] = defaultdict(Sum)

    def add(self, batch_id: str, figures: Mapping[str, Decimal]) -> None:
        self.of_all.add(figures)
        self.of_batch[batch_id].add(figures)

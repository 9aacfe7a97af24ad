"""Where figures fall in a drawing, in per cent of its size. No figure that is printed comes from here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, log10

Number = Decimal | int | float
_BAND = (28.0, 72.0)
_MARGIN = 4.0


def in_band(yield_bp: Number, low: Number, high: Number) -> float:
    """Every band is drawn alike, so that rows compare. A yield far outside it stays at the edge."""
    left, right = _BAND
    share = (float(yield_bp) - float(low)) / max(float(high) - float(low), 1)
    return round(min(max(left + share * (right - left), _MARGIN), 100 - _MARGIN), 1)


def bar(balance: Decimal, widest: Decimal) -> tuple[float, float]:
    """The left end and the length of a bar from the middle. The least balance still shows."""
    length = round(max(abs(float(balance) / float(widest)) * 50, 3), 1)
    return (50 if balance > 0 else 50 - length), length


@dataclass(frozen=True, slots=True)
class Scale:
    """A vertical axis with round ticks."""

    ticks: Sequence[Decimal]

    def y(self, value: Number) -> float:
        low, high = float(self.ticks[0]), float(self.ticks[-1])
        return round(100 - (float(value) - low) / (high - low) * 100, 2)


def scale(values: Iterable[Number | None], least_step: Number = 0) -> Scale:
    known = [float(each) for each in values if each is not None] or [0]
    low, high = min(known), max(known)
    rough = max((high - low) / 4, float(least_step)) or 1
    power = Decimal(10) ** floor(log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    first = floor(low / float(step))
    return Scale([step * each for each in range(first, max(ceil(high / float(step)), first + 1) + 1)])


def columns(count: int) -> Callable[[float], float]:
    """The middle of the column at an index."""
    return lambda index: round((index + 0.5) * 100 / count, 2)

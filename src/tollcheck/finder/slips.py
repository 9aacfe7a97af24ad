"""How a mark on paper may answer to the one that was asked for, and how much that says."""

from collections.abc import Iterator
from dataclasses import dataclass
from string import digits as DIGITS

from tollcheck.finder.index import Index, Seen
from tollcheck.finder.marks import Mark, Sort

_FEW = 3
_SHORTEST = 3


@dataclass(frozen=True, slots=True)
class Likeness:
    """One that `needs_few` is a mere hint when many numbers are as near, as in a series with no gaps."""

    points: float
    wording: str
    needs_few: bool = False


EXACT = Likeness(12, "{seen}")
LOOKALIKE = Likeness(10, "{seen}, which looks like {asked}")
ZEROS = Likeness(10, "{seen}, which is {asked} but for zeros")
PREFIX = Likeness(9, "{seen}, which is {asked} but for the prefix")
SWAPPED = Likeness(8, "{seen}, which is {asked} with two digits swapped")
OTHER_SERIES = Likeness(6.5, "{seen}, which is {asked} under another prefix", needs_few=True)
PART = Likeness(7.5, "{seen}, of which {asked} is a part", needs_few=True)
LOST_ZERO = Likeness(7.5, "{seen}, which is {asked} but for a zero", needs_few=True)
LENGTH = Likeness(7, "{seen}, which is {asked} with a digit more or less", needs_few=True)
ONE_DIGIT = Likeness(6, "{seen}, which is {asked} but for one digit", needs_few=True)
SAME_WEIGHT = Likeness(5, "the weight {seen}")
SWAPPED_WEIGHT = Likeness(3, "the weight {seen}, which is {asked} with two digits swapped")
SAME_DAY = Likeness(3, "the date {seen}")
HINT = 2.5


@dataclass(frozen=True, slots=True)
class Match:
    asked: Mark
    seen: Seen
    likeness: Likeness
    points: float

    @property
    def reason(self) -> str:
        return "it has " + self.likeness.wording.format(seen=self.seen.mark.written, asked=self.asked.written)


def matches(index: Index, asked: Mark) -> list[Match]:
    find = {Sort.CODE: _codes, Sort.WEIGHT: _weights, Sort.DATE: _dates}[asked.sort]
    found = list(find(index, asked))
    best: dict[str, float] = {}
    for seen, likeness in found:
        if seen.mark.sort is Sort.CODE:
            best[seen.mark.look] = max(likeness.points, best.get(seen.mark.look, 0))
    ranked = sorted(best.values(), reverse=True)

    def points(likeness: Likeness) -> float:
        is_one_of_many = len(ranked) > _FEW and ranked[_FEW] >= likeness.points
        is_outdone = bool(ranked) and ranked[0] >= PREFIX.points
        return HINT if likeness.needs_few and (is_one_of_many or is_outdone) else likeness.points

    return [Match(asked, seen, likeness, points(likeness)) for seen, likeness in found]


def _codes(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    for seen in index.looking_like(asked):
        yield seen, EXACT if seen.mark.spelling == asked.spelling else LOOKALIKE
    if not asked.number:
        return
    for seen in index.numbered(Sort.CODE, [asked.number]):
        if seen.mark.series == asked.series:
            yield seen, ZEROS
        elif len(asked.number) >= _SHORTEST or asked.digits == seen.mark.digits != asked.number:
            yield seen, PREFIX if _may_be_one_series(asked, seen.mark) else OTHER_SERIES
    if len(asked.digits) >= _SHORTEST + (not asked.series):
        slips = _slips(asked.digits)
        near = [(seen, slips[seen.mark.number]) for seen in index.numbered(Sort.CODE, slips)]
        near += [(seen, PART) for seen in index.starting_or_ending(asked.digits) if len(asked.digits) > _SHORTEST]
        yield from (each for each in near if not asked.series or each[0].mark.series == asked.series)
    if not asked.series:
        yield from ((seen, SAME_WEIGHT) for seen in index.numbered(Sort.WEIGHT, [asked.number]))


def _may_be_one_series(one: Mark, other: Mark) -> bool:
    short, long = sorted((one.series, other.series), key=len)
    return long.startswith(short) or long.endswith(short)


def _swaps(digits: str) -> set[str]:
    return {digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :] for at in range(len(digits) - 1)} - {digits}


def _slips(digits: str) -> dict[str, Likeness]:
    """The numbers that are one slip of the keys away. Of two ways to one number, the likelier stands."""
    cuts = [(digits[:at], digits[at:]) for at in range(len(digits) + 1)]
    ways = {
        ONE_DIGIT: [left + digit + right[1:] for left, right in cuts[:-1] for digit in DIGITS],
        LENGTH: [left + digit + right for left, right in cuts for digit in DIGITS]
        + [left + right[1:] for left, right in cuts],
        LOST_ZERO: [f"{left}0{right}" for left, right in cuts],
        SWAPPED: list(_swaps(digits)),
    }
    slips = {number.lstrip("0"): likeness for likeness, numbers in ways.items() for number in numbers}
    return {number: likeness for number, likeness in slips.items() if number and number != digits.lstrip("0")}


def _weights(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    """A table gives its weights without a unit, as bare numbers."""
    same = index.numbered(Sort.WEIGHT, [asked.number]) + index.numbered(Sort.CODE, [asked.number])
    yield from ((seen, SAME_WEIGHT) for seen in same if not seen.mark.series)
    yield from ((seen, SWAPPED_WEIGHT) for seen in index.numbered(Sort.WEIGHT, _swaps(asked.number)))


def _dates(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    for seen in index.numbered(Sort.DATE, [asked.number]):
        if seen.mark.series == asked.series or not (seen.mark.series and asked.series):
            yield seen, SAME_DAY

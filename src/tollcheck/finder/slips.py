"""How a mark on paper may answer to the one that was asked for, and how much that says."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import digits as DIGITS

from tollcheck.finder.index import Index, Seen
from tollcheck.finder.marks import Mark, Sort

MOST = 5
"""As many as the route shows. Of more numbers than that, all as near, to show some would be to guess."""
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
BARE_WEIGHT = Likeness(8.5, "the weight {seen}")
SWAPPED = Likeness(8, "{seen}, which is {asked} with two digits swapped")
OTHER_SERIES = Likeness(6.5, "{seen}, which is {asked} under another prefix", needs_few=True)
ENDING = Likeness(7.8, "{seen}, which ends with {asked}", needs_few=True)
BEGINNING = Likeness(6.8, "{seen}, which begins with {asked}", needs_few=True)
LOST_ZERO = Likeness(7.3, "{seen}, which is {asked} but for a zero", needs_few=True)
LENGTH = Likeness(7, "{seen}, which is {asked} with a digit more or less", needs_few=True)
ONE_DIGIT = Likeness(6, "{seen}, which is {asked} but for one digit", needs_few=True)
PREFIX_AS_DIGIT = Likeness(6, "{seen}, which looks like {asked}", needs_few=True)
SAME_WEIGHT = Likeness(5, "the weight {seen}")
SWAPPED_WEIGHT = Likeness(3, "the weight {seen}, which is {asked} with two digits swapped")
SAME_DAY = Likeness(3, "the date {seen}")
HINT = 2.5
_OWN_NUMBER = 0.4


@dataclass(frozen=True, slots=True)
class Match:
    asked: Mark
    seen: Seen
    likeness: Likeness
    points: float

    @property
    def worth(self) -> float:
        """A paper's own number says more than one that it mentions."""
        return self.points + _OWN_NUMBER * self.seen.is_own

    @property
    def reason(self) -> str:
        return "it has " + self.likeness.wording.format(seen=self.seen.mark.written, asked=self.asked.written)


def matches(index: Index, asked: Mark) -> list[Match]:
    find = {Sort.CODE: _codes, Sort.WEIGHT: _weights, Sort.DATE: _dates}[asked.sort]
    found = [Match(asked, seen, likeness, likeness.points) for seen, likeness in find(index, asked)]
    best: dict[str, float] = {}
    for each in sorted(found, key=lambda each: each.worth):
        if each.seen.mark.sort is Sort.CODE:
            best[each.seen.mark.look] = each.worth
    ranked = sorted(best.values(), reverse=True)

    def is_a_hint(match: Match) -> bool:
        is_one_of_many = len(ranked) > MOST and ranked[MOST] >= match.worth
        return match.likeness.needs_few and (is_one_of_many or ranked[0] >= PREFIX.points)

    return [replace(each, points=HINT) if is_a_hint(each) else each for each in found]


def _codes(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    for seen in index.looking_like(asked):
        if seen.mark.spelling == asked.spelling:
            yield seen, EXACT
        else:  # B-853 looks like 8853, but a bare number is seldom meant for one with a prefix.
            yield seen, PREFIX_AS_DIGIT if asked.spelling.isdigit() and seen.mark.series else LOOKALIKE
    if not asked.number:
        return
    for seen in index.numbered(Sort.CODE, [asked.number]):
        if seen.mark.series == asked.series:
            yield seen, ZEROS
        elif len(asked.digits) >= _SHORTEST and seen.mark.digits.endswith(asked.digits):
            yield seen, PREFIX if _may_be_one_series(asked, seen.mark) else OTHER_SERIES
    if len(asked.digits) >= _SHORTEST + (not asked.series):
        yield from (each for each in _near(index, asked) if asked.series in ("", each[0].mark.series))
    if not asked.series:
        yield from ((seen, BARE_WEIGHT) for seen in index.numbered(Sort.WEIGHT, [asked.number]))


def _near(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    slips = _slips(asked.digits)
    for seen in index.numbered(Sort.CODE, {each.lstrip("0") for each in slips} - {asked.number, ""}):
        spellings = [seen.mark.digits, *[seen.mark.number] * (asked.digits == asked.number)]
        yield from ((seen, slips[each]) for each in spellings if each in slips)
    if len(asked.digits) > _SHORTEST:
        yield from ((seen, ENDING) for seen in index.ending_with(asked.digits))
        starting = index.starting_with(asked.number)
        yield from ((seen, BEGINNING) for seen in starting if asked.digits in seen.mark.digits)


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
    return {number: likeness for likeness, numbers in ways.items() for number in numbers}


def _weights(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    near = index.numbered(Sort.WEIGHT, {asked.number, *_swaps(asked.number)}) + index.numbered(
        Sort.CODE, [asked.number]
    )
    return ((seen, likeness) for seen in near if (likeness := as_weight(asked, seen.mark)))


def as_weight(asked: Mark, seen: Mark) -> Likeness | None:
    """A table gives its weights without a unit, as bare numbers."""
    if seen.number == asked.number and seen.sort is not Sort.DATE and not seen.series:
        return SAME_WEIGHT
    return SWAPPED_WEIGHT if seen.sort is Sort.WEIGHT and seen.number in _swaps(asked.number) else None


def _dates(index: Index, asked: Mark) -> Iterator[tuple[Seen, Likeness]]:
    for seen in index.numbered(Sort.DATE, [asked.number]):
        if seen.mark.series == asked.series or not (seen.mark.series and asked.series):
            yield seen, SAME_DAY

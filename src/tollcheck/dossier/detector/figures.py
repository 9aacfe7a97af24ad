"""The numbers and dates that a text states, and whether one carries another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile

from tollcheck.dossier.detector.dates import When, dates_in
from tollcheck.dossier.detector.numbers import Number, numbers_in
from tollcheck.dossier.detector.vocabulary import IDLE, WORDS, any_of, blanked, pattern, stem

_WORDS = WORDS["figures"]
_IDIOMS = pattern(_WORDS["idioms"])
_UNITS = {name: pattern(words) for name, words in (_WORDS["money"] | _WORDS["units"]).items()}
_PERIODS = {name: pattern(words) for name, words in _WORDS["periods"].items()}
_IMPLIED = {Decimal(value): pattern(words) for value, words in _WORDS["implied"].items()}
_MONEY_BEFORE = re.compile(rf"({any_of(*_WORDS['money'].values())}) ?$", re.I)
ANY_UNIT = pattern(*_WORDS["money"].values(), *_WORDS["units"].values())
_UNIT_AFTER = re.compile(rf"\+?[- ]?(?:(?:metric|working|business|calendar|full|more) )?({ANY_UNIT.pattern})", re.I)
_PER_AFTER = re.compile(r"(?:[^\d,;.\n](?!and )){0,30}?(?:(?:\b(?:per|an?|each|every) |/ ?)(\w+)|\b(\w+ly)\b)", re.I)
_PER_BEFORE = re.compile(r"\b(annual|yearly|monthly|weekly|daily|hourly)\b(?:[^\d,;.\n](?!and )){0,30}$", re.I)
_RANGE = re.compile(r" ?(?:-|to|and|or) ?[£$€]?")
_VAGUE = re.compile(r"\b(dozen|hundred|thousand|million|billion)s\b(?= of)", re.I)
_MAGNITUDES = {"dozen": 24, "hundred": 200, "thousand": 2000, "million": 2 * 10**6, "billion": 2 * 10**9}
_WEAK = {"one", "single", "first", "once", "zero"}
_NEAR = 60


@dataclass(frozen=True, slots=True)
class Figure:
    """`nouns` are the stems of what it counts. `reach` makes it vague: the 1990s, or hundreds of something.

    A weak one, such as "one" or "first", is more often a manner of speaking than a count.
    """

    start: int
    end: int
    written: str
    values: frozenset[Decimal] = frozenset()
    dates: frozenset[When] = frozenset()
    unit: str = ""
    per: str = ""
    nouns: tuple[str, ...] = ()
    reach: int = 0
    is_implied: bool = False

    @property
    def is_weak(self) -> bool:
        return self.written.lower() in _WEAK

    @property
    def is_time(self) -> bool:
        return bool(self.dates) or (not self.unit and bool(re.fullmatch(r"(?:1[89]|20)\d\d", self.written)))

    @property
    def numbers(self) -> frozenset[Decimal]:
        """A date carries its year."""
        return self.values | {Decimal(each.year) for each in self.dates if each.year}


@lru_cache(1 << 10)
def figures_in(text: str) -> list[Figure]:
    rest = blanked(text, _IDIOMS)
    found = [Figure(start, end, text[start:end], dates=dates) for start, end, dates in dates_in(rest)]
    for date in found:
        rest = rest[: date.start] + " " * len(date.written) + rest[date.end :]
    for vague in _VAGUE.finditer(rest):
        least = _MAGNITUDES.get(vague[1].lower(), 0)
        found.append(Figure(*vague.span(), vague[0], frozenset({Decimal(least)}), reach=least * 500))
    following: tuple[Number, Figure] | None = None
    for number in sorted(numbers_in(rest), reverse=True):
        figure = _figure(text, number)
        if following and _RANGE.fullmatch(text, number.end, following[0].start):
            figure = _in_range(figure, number, *following)
        found.append(figure)
        following = number, figure
    return sorted(found, key=lambda each: each.start)


def implied_in(text: str) -> Iterator[Figure]:
    """What "both", "around the clock" and the digits of PA66 carry."""
    for value, words in _IMPLIED.items():
        for found in words.finditer(text):
            yield Figure(*found.span(), found[0], frozenset({value}), unit="%" * (value == 100), is_implied=True)
    for found in re.finditer(r"(?<=[A-Z])\d\d\b", text):
        yield Figure(*found.span(), found[0], frozenset({Decimal(found[0])}), is_implied=True)


def _figure(text: str, number: Number) -> Figure:
    start, end = number.start, number.end
    before, after = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    money, unit = _MONEY_BEFORE.search(before[-12:]), _UNIT_AFTER.match(after)
    written = money or unit
    name = next((name for name, words in _UNITS.items() if written and words.fullmatch(written[1])), "")
    name = "t" if not name and text[start:end].endswith(("kt", "tonnes")) else name
    phrase = re.match(r"(?:[- ]?[^\W\d_]+){0,4}", after)
    nouns = takewhile(lambda word: not IDLE.fullmatch(word), re.findall(r"\w+", phrase[0] if phrase else ""))
    is_decade = re.fullmatch(r"\d{3}0", text[start:end]) and re.match(r"'?s\b", after)
    return Figure(
        start - (len(money[0]) if money else 0),
        end,
        text[start:end],
        number.values,
        unit=name,
        per=_period(before, after),
        nouns=tuple(map(stem, nouns)),
        reach=9 if is_decade else 0,
    )


def _period(before: str, after: str) -> str:
    for found in filter(None, (_PER_AFTER.match(after), _PER_BEFORE.search(before))):
        for name, words in _PERIODS.items():
            if words.fullmatch(found[found.lastindex or 0]):
                return str(name)
    return ""


def _in_range(first: Figure, number: Number, next_number: Number, last: Figure) -> Figure:
    """In "10 to 12 million tonnes", the 10 is millions of tonnes too."""
    if first.is_time:
        return first
    scaled = {each * next_number.scale for each in first.values if number.scale == 1}
    return replace(first, values=first.values | scaled, unit=first.unit or last.unit, per=first.per or last.per)


def carries(held: Figure, stated: Figure, beside: Sequence[Figure]) -> bool:
    """`beside` are all the receipts' figures: a month may stand in one place, and its year in another."""
    if stated.dates:
        years = {0} | {int(number) for each in beside for number in each.numbers if each.is_time}
        others = (
            each._replace(year=year or each.year) for each in held.dates for year in ({0} if each.year else years)
        )
        return any(mine.is_within(other) for other in others for mine in stated.dates)
    if stated.reach:
        return any(least <= number <= least + stated.reach for least in stated.values for number in held.numbers)
    return not held.reach and bool(stated.values & held.numbers) and _same_measure(held, stated)


def _same_measure(held: Figure, stated: Figure) -> bool:
    units = {held.unit, stated.unit}
    if held.per and stated.per and held.per != stated.per:
        return False
    if held.unit and stated.unit:
        return len(units) == 1 or units in ({"pounds", "GBP"}, {"pounds", "lb"})
    # A share or a sum of money is not a count of things, nor the other way round.
    is_share_or_money = bool(units & {"%", *_WORDS["money"]})
    bare = stated if held.unit else held
    return not (is_share_or_money and (bare.nouns[:1] or bare.is_time) and not _may_be_labelled(bare))


def _may_be_labelled(figure: Figure) -> bool:
    """A fraction or a scaled sum, as in "4.5 million revenue", is followed by what it is, not by what it counts."""
    return not re.fullmatch(r"[\d, ]+", figure.written) and not figure.is_implied and not figure.written.isalpha()

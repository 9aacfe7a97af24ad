"""Numbers written in words."""

from collections.abc import Iterable
from decimal import Decimal

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate([*_SMALL.split(), "eighteen", "nineteen"], 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)} | {"fourty": 40}
_SCALES = {"thousand": 1000, "lakh": 100_000, "million": 1_000_000}
NUMBER_WORDS = frozenset({*_VALUES, *_SCALES, "hundred", "half"})


def number_in_words(following: Iterable[str]) -> tuple[Decimal, int]:
    """The number that the words begin with, and how many words it takes: none, if they begin otherwise."""
    rest = iter(following)
    first = next(rest, "")
    if first not in _VALUES and first != "a" and not (first.isascii() and first.isdigit() and len(first) < 10):
        return Decimal(0), 0
    words = [first, *rest]
    done, length = 0, int(first != "a")
    group = int(first) if first.isdigit() else _VALUES.get(first, 1)
    for position, word in enumerate(words[1:], 1):
        before = words[position - 1]
        after_scale = before in ("hundred", "and", ",", *_SCALES)
        if words[position : position + 3] == ["and", "a", "half"] and length and before not in _SCALES:
            return Decimal(done + group) + Decimal("0.5"), position + 3
        if word == "hundred" and 0 < group < 100:
            group *= 100
        elif word in _SCALES and group:
            done, group = done + group * _SCALES[word], 0
        elif word in _VALUES and (after_scale or (before in _TENS.split() and _VALUES[word] < 10)):
            group += _VALUES[word]
        elif word in ("and", ",") and before in ("hundred", *_SCALES):
            continue
        else:
            break
        length = position + 1
    return Decimal(done + group), length

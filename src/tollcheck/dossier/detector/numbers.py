"""Numbers in digits or in words, each with every value that it can be read as."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from tollcheck.core.quantities import values_of


class Number(NamedTuple):
    """`scale` is that of a word after it, which the first number of a range shares."""

    start: int
    end: int
    values: frozenset[Decimal]
    scale: int = 1


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NTH = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
_COUNTS = {word: n for n, word in enumerate(_SMALL.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_ORDINALS = {word: n for n, word in enumerate(_NTH.split(), 1)} | {
    word[:-1] + "ieth": _COUNTS[word] for word in _TENS.split()
}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
}
_LETTERS = {
    "k": 10**3,
    "kt": 10**3,
    "kilotonnes": 10**3,
    "m": 10**6,
    "mn": 10**6,
    "mio": 10**6,
    "b": 10**9,
    "bn": 10**9,
}
_MULTIPLES = {
    "once": 1,
    "single": 1,
    "twice": 2,
    "doubled": 2,
    "thrice": 3,
    "tripled": 3,
    "trebled": 3,
    "quadrupled": 4,
}
_PARTS = {"half": 2, "halved": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_SPANS = {"decade": 10, "decades": 10, "century": 100, "centuries": 100}

_COUNT, _SCALE = "|".join(sorted(_COUNTS, key=len, reverse=True)), "|".join(_SCALES)
_ONES = "|".join(_SMALL.split()[1:10] + _NTH.split()[:9])
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[- ](?:{_ONES})|{_COUNT})\b"
_IN_WORDS = re.compile(
    rf"\b(?:(?P<share>half|(?:a )?quarter of) an? (?P<whole>{_SCALE}|century|decade)"
    rf"|(?:(?P<above>an?|{_COUNT})[- ](?P<below>third|quarter|fifth|tenth)s?"
    r"(?:(?<=s)|(?<=-third)|(?= (?:of|since|in|to|from|over|on|and|more|less|\w+ed|higher|lower)\b|[.,;)]|$))"
    rf"|(?P<half>half|halved))"
    rf"|(?P<words>(?:{_UNDER_100}|(?:a )?(?:{_SCALE}))"
    rf"(?:(?:[- ](?:{_SCALE})\b)|(?:(?<=red)|(?<=and)|(?<=ion))(?: and)? {_UNDER_100})*)"
    rf"(?P<and_half> and a half)?(?: (?P<last>{_SCALE}|{'|'.join(_SPANS)}))?(?:-?fold)?"
    rf"|a (?P<span>decade|century)|(?P<word>{'|'.join([*_ORDINALS, *_MULTIPLES])}))\b",
    re.I,
)
_IN_DIGITS = re.compile(
    r"(?P<minus>(?<![^\s(])(?<![\d%] )-|\bminus )?"
    r"(?P<digits>(?<![\d.,])\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?![\d-]|,\d)|\d+(?:[.,]\d+|'\d{3})*|(?<![\w.])\.\d+)"
    rf"(?:[- ]?(?P<scale>{_SCALE}|{'|'.join(sorted(_LETTERS, key=len, reverse=True))}|decades)\b|(?:st|nd|rd|th)\b)?",
    re.I,
)
_IN_A_CODE = re.compile(r"\b(?!FY|GBP|EUR|USD)(?:[^\W\d_]+(?<![\dx])\d\d?(?![\d.,]\d|\d)\w*|\d(?:PL|D|HANA|S)\b)")


def numbers_in(text: str) -> Iterator[Number]:
    """The digit of a code such as CO2 or B2B is no number."""
    uncoded = _IN_A_CODE.sub(lambda found: " " * len(found[0]), text)
    for found in _IN_DIGITS.finditer(uncoded):
        yield from _in_digits(found)
        text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    for found in re.finditer("[¼-¾⅐-⅞]", text):
        yield Number(*found.span(), frozenset({Decimal(int(100 * unicodedata.numeric(found[0])))}))
    for found in _IN_WORDS.finditer(text):
        yield Number(*found.span(), frozenset(_in_words({k: v.casefold() for k, v in found.groupdict("").items()})))


def _in_digits(found: re.Match[str]) -> Iterator[Number]:
    digits, word = re.sub(r"^\.", "0.", found["digits"]), (found["scale"] or "").casefold()
    readings = values_of(digits)
    if re.fullmatch(r"\d{1,2}(?:,\d\d)+,\d{3}|\d+", digits):
        readings = {".": Decimal(digits.replace(",", ""))}
    if not readings:  # A list with no spaces, or a version: each part stands for itself.
        for part in re.finditer(r"\d+", found["digits"]):
            start = found.start("digits")
            yield Number(start + part.start(), start + part.end(), frozenset({Decimal(part[0])}))
        return
    # "1,200" is never a fraction in English, but "1.200" may be a thousand and more on a continental page.
    values = {readings["."]} if "." in readings and ("," in digits or word) else set(readings.values())
    before = found.string[max(0, found.start() - 5) : found.start()]
    if len(digits) == 2 and (century := re.search(r"(19|20)\d\d[-/]$|FY ?$|(?<!\w)'$", before)):
        values.add(Decimal((century[1] or "20") + digits))
    scale = (_SCALES | _LETTERS | _SPANS).get(word, 1)
    may_be_a_unit = found["scale"] in ("m", "b", "kt", "decades") and not re.search(r"[£$€] ?$|[A-Z]{3} ?$", before)
    values = {each * scale for each in values} | (values if may_be_a_unit else set())
    yield Number(*found.span(), frozenset(-each if found["minus"] else each for each in values), scale)


def _in_words(parts: dict[str, str]) -> Iterator[Decimal]:
    if parts["share"]:
        yield Decimal((_SCALES | _SPANS).get(parts["whole"], 1)) / (2 if parts["share"] == "half" else 4)
    elif part := parts["below"] or parts["half"]:
        yield Decimal(100 * _COUNTS.get(parts["above"], 1) // _PARTS.get(part, 1))
    elif parts["words"]:
        value = _sum_of(re.findall(r"\w+", parts["words"])) + Decimal("0.5") * bool(parts["and_half"])
        yield value * (_SCALES | _SPANS).get(parts["last"], 1)
    else:
        yield Decimal((_ORDINALS | _MULTIPLES | _SPANS).get(parts["word"] or parts["span"], 0))


def _sum_of(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if (scale := _SCALES.get(word, 1)) >= 1000:
            total, group = total + (group or 1) * scale, 0
        else:
            group = (group or 1) * scale if scale > 1 else group + (_COUNTS | _ORDINALS).get(word, 0)
    return total + group

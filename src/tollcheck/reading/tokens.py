"""A line as tokens: dates and identifiers masked, numbers valued, phrases tagged."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import Enum
from functools import cache
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from tollcheck.core.dates import DATE
from tollcheck.core.places import Line
from tollcheck.core.quantities import UNITS, values_of
from tollcheck.reading.numerals import NUMBER_WORDS, number_in_words
from tollcheck.reading.vocabulary import Vocabulary


class Sort(Enum):
    WORD = "word"
    NUMBER = "number"
    CODE = "code"
    DATE = "date"
    TIME = "time"
    MARK = "mark"


class Token(Struct, eq=False):
    """`opens_cell` is set after a wide gap or a bar. `heading` is the head of the token's table column."""

    sort: Sort
    word: str
    line: Line
    start: int
    end: int
    opens_cell: bool
    tags: frozenset[str] = frozenset()
    values: dict[str, Decimal] | None = None
    heading: Sequence["Token"] = ()
    clause: int = 0
    is_asked_for: bool = False
    is_compared: bool = False

    @property
    def spelling(self) -> str:
        """Its word, for code that compares it with another token's. A replay then checks whether they are alike."""
        self.is_compared = True
        return self.word

    @property
    def digits(self) -> str:
        """Its word, for code that cares which digits it has. A reading that asks is played again only for the same."""
        self.is_asked_for = True
        return self.word

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def is_word(self) -> bool:
        return self.sort is Sort.WORD

    @property
    def is_number(self) -> bool:
        return self.sort is Sort.NUMBER

    @property
    def is_unknown(self) -> bool:
        """A word that the vocabulary does not have: most often a name, or a noun for the goods."""
        return self.is_word and not self.tags

    def has(self, tags: str) -> bool:
        return not self.tags.isdisjoint(listed(tags))

    def says(self, words: str) -> bool:
        return self.word in listed(words)


_TAGS, _WORD = attrgetter("tags"), attrgetter("word")


@cache
def listed(names: str) -> frozenset[str]:
    """Tags or words that are written with spaces between them. An underscore in a word stands for a space."""
    return frozenset(each for name in names.split() for each in (name, name.replace("_", " ")))


def has(tokens: Iterable[Token], tags: str) -> bool:
    return not listed(tags).isdisjoint(chain.from_iterable(map(_TAGS, tokens)))


def says(tokens: Iterable[Token], words: str) -> bool:
    return not listed(words).isdisjoint(map(_WORD, tokens))


def is_negated(tokens: Sequence[Token], cue: Token) -> bool:
    at = tokens.index(cue)
    return any(token.has("negation") and token.clause == cue.clause for token in tokens[max(0, at - 4) : at])


def lower_words(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.is_word and token.text.islower()]


def tags_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_TAGS, tokens)))


_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
_DIGITS = r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?|\d+(?:[.,']\d+)*"
_JOINED_TO_NUMBER = rf"(?:{_UNIT}|bags?|drums?|nett?|ish)(?![^\W\d])|x ?\d|x\b|\? "
_MAKES_IT_A_CODE = r"[^\W_]|_+\d|[?\ufffd]|[-/.,]\d|[*#]+\d|\[|-[a-z]+\d"
_SHORT_WORD = r"n[°º]|°c|\d(?:st|nd|rd|th)\b|(?:[a-z]\.){2,}(?!\d)|(?:kgs?|lbs?)(?=/)"
_LABEL_BEFORE_DIGITS = r"(?:x|kgs?|nett?|gross|tare|p)(?=\d+(?:[ x]|kg|$))"
_LETTERS = r"[^\W\d_]+(?:'[^\W\d_]+)*(?![^\W_]|(?:[-/][^\W\d_]{1,8}){0,3}[-/]?\d)"
_SMUDGE = r"[?\ufffd]+|\[[^\]]{0,12}\]"
_WITHIN_CODE = r"[.,](?=\d)|[-/]|[?\ufffd*#_]+|\[[^\]]{0,12}\]"
_PATTERNS = {
    "address": r"[\w.+-]{1,64}+@[a-z][\w.-]+|https?://\S+|www\.\S+",
    "date": rf"(?=\d|[jfmasond][aepuco][nbrylgptvc]){DATE}(?!\w|[-/]\d| ?(?:kg|kilo|lb))",
    "time": r"[0-2]?\d[:h][0-5]\d(?::\d\d)?(?!\d)(?: ?[ap]m\b)?",
    "number": rf"(?:{_DIGITS})(?!(?-i:T)\b)(?={_JOINED_TO_NUMBER}|(?!{_MAKES_IT_A_CODE}))",
    "word": f"{_SHORT_WORD}|{_LABEL_BEFORE_DIGITS}|{_LETTERS}",
    "code": rf"[?\ufffd]*[^\W_]+(?:(?:{_WITHIN_CODE})[^\W_]+)*(?:(?<=\d)(?:{_SMUDGE}))?",
    "leader": r"\.{2,}|_+|-{2,}(?!>)|={2,}|\*+|[|·•│]|;(?=\S)",
    "mark": r"\+/-|-+>|=>|~~|\S",
}
_ANY = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items())
_TOKEN = re.compile(rf"(?=\S)(?:{_ANY})", re.I)
_LOOKALIKES = str.maketrans("’‘“”–—−×：，（）→\u00a0\u202f\u2009\u200b\ufeff", "''\"\"---x:,()→     ")
_MASKED = "\ue000"


def is_a_date(text: str) -> bool:
    found = _TOKEN.match(text)
    return found is not None and found.lastgroup == "date" and found.end() == len(text)


def tokenise(line: Line, words: Vocabulary, known: Sequence[tuple[int, int, str]] = ()) -> list[Token]:
    """`known` gives the spans of identifiers that are known beforehand, each with its tag."""
    text = line.text if line.text.isascii() else line.text.translate(_LOOKALIKES)
    masks = {start: (end, tag) for start, end, tag in known}
    for start, end, _ in known:
        text = text[:start] + _MASKED + " " * (end - start - 1) + text[end:]
    tokens: list[Token] = []
    last_end, parted = 0, True
    for match in _TOKEN.finditer(text):
        start, end, group = match.start(), match.end(), match.lastgroup
        word = match[0].casefold()
        between = text[last_end:start]
        parted = parted or len(between) > 1 or "\t" in between
        hyphen = word == "-" and text[start - 1 : start].isalpha() and text[end : end + 1].isalpha()
        if group == "leader" or hyphen:
            parted, last_end = parted or not hyphen, end
            continue
        token = Token(Sort.CODE, word, line, start, end, parted)
        if start in masks:
            token.end, tag = masks[start]
            token.word, token.tags = token.text.casefold(), frozenset({tag})
        elif group == "number":
            token.sort, token.values = Sort.NUMBER, values_of(word)
        elif group == "word":
            token.sort, token.word = Sort.WORD, word.replace(".", "")
        elif group in ("date", "time", "mark"):
            token.sort = Sort(group)
        tokens.append(token)
        last_end, parted = token.end, False
    return _tagged(_with_numerals(tokens), words)


def _with_numerals(tokens: list[Token]) -> list[Token]:
    if NUMBER_WORDS.isdisjoint(map(_WORD, tokens)):
        return tokens
    joined: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        value, length = number_in_words(each.word for each in tokens[position : position + 16])
        if length and (token.sort is Sort.WORD or length > 1):
            token.sort, token.values, token.end = (
                Sort.NUMBER,
                {".": value, ",": value},
                tokens[position + length - 1].end,
            )
            token.tags = frozenset({"spelt"})
        joined.append(token)
        position += length or 1
    return joined


def _tagged(tokens: list[Token], words: Vocabulary) -> list[Token]:
    """Join the words of each longest phrase into one token, which carries the phrase's tags."""
    tagged: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        phrase, best, length = token.word, token.word, 1
        if token.sort is Sort.WORD or token.sort is Sort.MARK:
            for count, following in enumerate(
                tokens[position + 1 : position + 12] if phrase in words.starts else (), 2
            ):
                if phrase not in words.starts or following.opens_cell:
                    break
                phrase = f"{phrase} {following.digits if phrase in words.numbered else following.word}"
                if phrase in words.tags:
                    best, length = phrase, count
            token.word, token.end = best, tokens[position + length - 1].end
            token.tags = words.tags.get(best, frozenset())
        tagged.append(token)
        position += length
    return tagged

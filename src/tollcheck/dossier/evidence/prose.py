"""A source's text as sentences, and where a receipt stands in it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from tollcheck.grounding import collapsed

_FOLDS = str.maketrans(
    dict.fromkeys("‘’‚‛′‹›ʼ", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("‐‑‒–—―−", "-") | {"\n": " "}
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_BULLET = re.compile(r"[-*•·#>]+ |\d{1,2}[.)] ")
_RUNS_ON = re.compile(
    r"(?:,|\b(?:an?|the|of|to|in|at|by|for|with|from|and|or|than|is|are|not|no|about|around|roughly|nearly|almost"
    r"|approximately|estimated|over))$"
)
_FULL_LINE = 50
_END = re.compile(r"""[.!?]["')\]]* (?=["'(\[]?[^a-z])""")
_SHORTENED = re.compile(
    r"\b(?:approx|appr|ca|est|max|min|nos?(?=\. \d)|incl|excl|vs|dr|mrs?|ms|prof|st|sq|jan|feb|mar|apr|jun|jul|aug"
    r"|sept?|oct|nov|dec|(?<![\d°'] )(?<!['°])[a-z])\.",
    re.I,
)
_MOST_PLACES = 20
_CONTEXT = 1000


def _shown(text: str) -> str:
    return collapsed(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)))


def folded(text: str) -> str:
    """White space collapsed, and typographic quotes and dashes made plain."""
    return _shown(text).translate(_FOLDS)


@dataclass(frozen=True, slots=True)
class Quote:
    """A receipt in the sentences that hold it: `start` and `end` count in `text`, and in `shown` alike.

    `offset` is where those sentences start in the source.
    """

    text: str
    shown: str
    start: int
    end: int
    offset: int = 0

    def touches(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


class Prose:
    """`shown` has a line break only where a block ends. `folded` is as long, and is what receipts are sought in."""

    def __init__(self, text: str) -> None:
        self.shown = "".join(_joined(text)).rstrip()
        self.folded = self.shown.translate(_FOLDS)

    @cached_property
    def _starts(self) -> list[int]:
        blocks = (found.end() for found in re.finditer("\n", self.shown))
        return sorted({0, *blocks, *sentence_starts(self.folded), len(self.shown) + 1})

    def sentences(self) -> list[str]:
        return [self.shown[start : end - 1] for start, end in pairwise(self._starts)]

    def quotes(self, receipt: str) -> list[Quote]:
        """Each place where it stands, whole words first. In `text`, a line break ends each sentence but the last."""
        spans = list(islice(self._spans(folded(receipt)), _MOST_PLACES))
        whole = [(start, end) for start, end in spans if not (self._is_in_a_word(start) or self._is_in_a_word(end))]
        return [self._quote(*span) for span in whole or spans]

    def _spans(self, wanted: str) -> Iterator[tuple[int, int]]:
        """The bar between two cells of a table is ours, so a receipt may have a space there."""
        start = self.folded.find(wanted) if wanted else -1
        if wanted and start < 0 and " | " in self.folded:
            across_cells = r" (?:\| )*".join(map(re.escape, wanted.split(" ")))
            yield from (found.span() for found in re.finditer(across_cells, self.folded))
        while start >= 0:
            yield start, start + len(wanted)
            start = self.folded.find(wanted, start + 1)

    def _is_in_a_word(self, at: int) -> bool:
        return 0 < at < len(self.folded) and self.folded[at - 1 : at + 1].isalnum()

    def _quote(self, start: int, end: int) -> Quote:
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)
        left, right = max(self._starts[first], start - _CONTEXT), min(self._starts[last] - 1, end + _CONTEXT)
        cuts = [left, *self._starts[first + 1 : last], right + 1]
        text = "\n".join(self.folded[one : other - 1] for one, other in pairwise(cuts))
        return Quote(text, self.shown[left:right], start - left, end - left, left)


def sentence_starts(text: str) -> Iterator[int]:
    shortened = {found.end() for found in _SHORTENED.finditer(text)}
    return (found.end() for found in _END.finditer(text) if found.start() + 1 not in shortened)


def in_sentences(text: str) -> str:
    """A claim's text in the form of a quote's: folded, with a line break between two sentences."""
    return "\n".join(folded(each) for each in Prose(text).sentences())


def _joined(text: str) -> Iterator[str]:
    """Each line, then a space if its sentence was only wrapped, or else a line break."""
    lines = [(number, line) for number, raw in enumerate(text.split("\n")) if (line := _shown(raw))]
    for (number, line), (next_number, following) in pairwise([*lines, (0, "")]):
        is_adjacent = next_number == number + 1
        is_wrapped = is_adjacent and "|" not in line and (len(line) >= _FULL_LINE or following[:1].islower())
        runs_on = (is_wrapped or _RUNS_ON.search(line[-20:])) and not _BULLET.match(following)
        yield line + (" " if runs_on else "\n")

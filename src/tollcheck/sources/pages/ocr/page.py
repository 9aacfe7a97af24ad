"""The steps from a page's pixels to its words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from tollcheck.sources.pages.ocr.lettering import Phrase, read_strip
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import prepare
from tollcheck.sources.pages.ocr.strips import upright
from tollcheck.sources.pages.words import Word

# In heights of a capital.
_USUAL_SPACE = 0.55
_WIDEST_SPACE = 1.7


def read_page(pixels: Pixels) -> list[Word]:
    prepared = prepare(pixels)
    if prepared is None:
        return []
    sheet, strips = upright(prepared)
    phrases = [read_strip(strip, sheet, sheet.grey) for strip in strips]
    return _spaced(phrases)


def _spaced(phrases: Sequence[Phrase]) -> list[Word]:
    """Give the words the page's usual space, which in typewriter print is twice as wide as in any other."""
    gaps = [(after.left - before.right) / before.height for each in phrases for before, after in pairwise(each.words)]
    space = max(_USUAL_SPACE, median([gap for gap in gaps if gap < _WIDEST_SPACE] or [0.0]))
    return [replace(word, space=space * word.height) for phrase in phrases for word in phrase.words]

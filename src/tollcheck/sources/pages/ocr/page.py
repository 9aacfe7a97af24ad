"""The steps from a page's pixels to its words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from tollcheck.core.limits import MAX_STRIPS
from tollcheck.sources.pages.ocr import ink, stamps, wear
from tollcheck.sources.pages.ocr.lettering import BEARING, LEGIBLE, Phrase, read_strip
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import Sheet, prepare
from tollcheck.sources.pages.ocr.strays import crossings_out, strays
from tollcheck.sources.pages.ocr.strips import Strip, find_strips, upright
from tollcheck.sources.pages.papers import Unreadable
from tollcheck.sources.pages.words import Word

_SCRIBBLE_LETTERS = 3
_REMARK_WORDS = 3
# In heights of a capital.
_USUAL_SPACE = 0.55
_WIDEST_SPACE = 1.7
_THOUSANDS_SPACES = 1.35
_FIGURE = re.compile(r"\d{3}")
_NUMBER = re.compile(r"\d[\d.,]*")
_THOUSANDS = re.compile(r"\d{3}(?!\d)")


def read_page(pixels: Pixels) -> list[Word]:
    prepared = prepare(pixels)
    if prepared is None:
        return []
    sheet, strips = upright(prepared)
    if len(strips) > MAX_STRIPS:
        raise Unreadable(MAX_STRIPS.cause, "Scan each note by itself.")
    lifted = stamps.lift(ink.dark_on_light(sheet))
    sheet = lifted.sheet
    if lifted.covered.any():
        strips = find_strips(sheet)
    ruling = ink.without_rules(sheet.grey)
    read = [(strip, read_strip(strip, sheet, ruling.grey)) for strip in strips if strip.is_level]
    phrases = wear.doubted([phrase for _, phrase in read if not _is_scribble(phrase)], is_coarse=sheet.is_coarse)
    space = _usual_space(phrases)
    words = [word for phrase in phrases for word in _with_gaps_checked(phrase.words, space, ruling)]
    loose = ink.loose_ink(ruling.grey, words)
    words = [_inspected(word, sheet, loose, lifted.covered) for word in words]
    words += stamps.hidden_figures(lifted, words, loose)
    words += [*lifted.words, *stamps.tangles(read, sheet), *_slanted(strips, sheet, ruling.grey, loose)]
    words += [*strays(loose, words, sheet, ruling.grey), *crossings_out(words, sheet)]
    placed = ink.with_blots(_once([word for word in words if not word.is_apart]), sheet)
    return [replace(word, space=space * word.height) for word in placed] + [word for word in words if word.is_apart]


def _once(words: Sequence[Word]) -> list[Word]:
    """Print that lies in two strips is read twice. The wider reading is kept, and is unsure if their digits differ."""
    kept: list[Word] = []
    for word in sorted(words, key=lambda word: -word.width):
        at = next((at for at, other in enumerate(kept) if _is_within(word, other)), None)
        if at is None:
            kept.append(word)
        elif word.has_digit and word.text not in kept[at].text:
            kept[at] = replace(kept[at], is_unsure=True)
    return kept


def _is_within(word: Word, other: Word) -> bool:
    is_level = abs(word.middle - other.middle) < min(word.height, other.height) / 2
    return is_level and other.left < (word.left + word.right) / 2 < other.right


def _is_scribble(phrase: Phrase) -> bool:
    """A speck, a tick or part of a signature. It stays on the sheet as loose ink, to be judged by its place."""
    has_digit = any(word.has_digit for word in phrase.words)
    return phrase.score < LEGIBLE and not has_digit and sum(map(str.isalnum, phrase.text)) < _SCRIBBLE_LETTERS


def _slanted(strips: Sequence[Strip], sheet: Sheet, grey: Pixels, loose: Pixels) -> Iterator[Word]:
    """Read the strips that are not level, and take those that could be read out of the loose ink."""
    for strip in (strip for strip in strips if not strip.is_level):
        phrase = stamps.read_slanted(strip, sheet, grey)
        if stamps.is_stamp(phrase):
            strip.erase(loose)
            yield from stamps.stamp_words(phrase, strip, sheet)
        elif len(phrase.words) >= _REMARK_WORDS or _FIGURE.search(phrase.text):
            yield stamps.unread(strip, sheet)


def _usual_space(phrases: Sequence[Phrase]) -> float:
    """The gap between words, which in typewriter print is twice as wide as in any other."""
    gaps = [(after.left - before.right) / before.height for each in phrases for before, after in pairwise(each.words)]
    return max(_USUAL_SPACE, median([gap for gap in gaps if gap < _WIDEST_SPACE] or [0.0]))


def _with_gaps_checked(words: Sequence[Word], space: float, ruling: ink.Ruling) -> list[Word]:
    """A ruled line after a word ends its cell. A gap within a number may be a digit that has faded."""
    checked = [replace(word, ends_cell=_is_ruled_off(word, ruling)) for word in words]
    for at, (before, after) in enumerate(pairwise(words)):
        gap = (after.left - before.right) / before.height
        is_split = _NUMBER.fullmatch(before.text) and _NUMBER.match(after.text) and gap < _WIDEST_SPACE
        bearing = BEARING * (before.text[-1] + after.text[0]).count("1")
        is_grouped = _THOUSANDS.match(after.text) and gap - bearing < _THOUSANDS_SPACES * space
        if is_split and not is_grouped and not checked[at].ends_cell:
            checked[at : at + 2] = [replace(word, is_unsure=True) for word in checked[at : at + 2]]
    return checked


def _is_ruled_off(word: Word, ruling: ink.Ruling) -> bool:
    return bool(ink.window(ruling.upright, word.right, word.top, word.right + word.height, word.bottom).any())


def _inspected(word: Word, sheet: Sheet, loose: Pixels, stamped: Pixels) -> Word:
    is_stamped = ink.window(stamped, word.left - word.height, word.top, word.right + word.height, word.bottom).any()
    if not word.has_digit:
        return replace(word, is_unsure=True) if is_stamped and len(word.text) < _SCRIBBLE_LETTERS else word
    if ink.is_struck(word, sheet.grey):
        return replace(word, is_struck=True, is_unsure=True)
    return replace(word, is_unsure=True) if is_stamped or ink.has_fragment_beside(word, loose) else word

"""Rubber stamps: lift them off the sheet, so that both they and the print under them can be read."""

import unicodedata
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import product
from statistics import median

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.sources.pages.ocr.ink import FAINT_INK, grown, opened, window
from tollcheck.sources.pages.ocr.lettering import LEGIBLE, Phrase, read_strip
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import PRINT_HEIGHT, WHITE, Sheet, corners_of, pieces
from tollcheck.sources.pages.ocr.strips import Strip, strip_around
from tollcheck.sources.pages.words import UNDOING, UNREAD_INK, Word

# In heights of the sheet's usual letter.
_STROKE = 0.28
_LETTER_HEIGHT = 1.45
_LETTER_GAP = 2.0
_SHADING_LENGTH = 12
_UNREAD_LENGTH = 10
_LARGE_STRIP = 2.4
_REMAINS = 0.05

_WATERMARK_INK = 225
_DARKER = 45
_MAX_STAMPS = 8
_MIN_LETTERS = 4
_MIN_PIECES = 3
_MIN_LENGTH = 2.0
_TALL_STRIP = 1.7
_FRAME_CUTS = (1.0, 0.8, 0.6)
_NEAR_MISS = 0.7
_EVERYDAY = (
    *("RECEIVED", "DESPATCHED", "DISPATCHED", "DELIVERED", "ISSUED", "RETURNED", "WEIGHED", "GOODS", "STORES"),
    *("CHECKED", "APPROVED", "PASSED", "POSTED", "ENTERED", "PAID", "COPY", "DUPLICATE", "ORIGINAL", "SCANNED"),
)


class Lifted(Struct, frozen=True):
    """The sheet without its stamps, what they say, and the pixels that they covered."""

    sheet: Sheet
    words: list[Word]
    covered: Pixels


def lift(sheet: Sheet) -> Lifted:
    """A stamp is a row of large, thick letters that is slanted, or that undoes the note. A heading is neither."""
    calm = cv2.blur(sheet.grey, (3, 3))
    words, covered, unknown = [], np.zeros_like(calm), []
    for threshold in (FAINT_INK, _WATERMARK_INK):
        for strip, letters in _rows_of_thick_letters((calm < threshold) & (grown(covered, 5, 5) == 0)):
            phrase = read_slanted(strip.framed(), sheet, (WHITE - WHITE * letters).astype(np.uint8))
            is_wanted = not strip.is_level or any(_resembles_undoing(word.text) for word in phrase.words)
            if is_wanted and is_stamp(phrase) and not any(word.has_digit for word in phrase.words):
                words += stamp_words(phrase, strip, sheet)
                is_print = sheet.grey < np.median(sheet.grey[letters > 0]) - _DARKER
                covered[grown(letters, 3, 3) > is_print] = 1
            elif is_wanted and strip.length > _UNREAD_LENGTH * PRINT_HEIGHT:
                unknown.append(strip)
    words += [unread(strip, sheet) for strip in unknown if not any(strip.holds(w.left, w.top) for w in words)][:1]
    return Lifted(replace(sheet, grey=np.where(covered, WHITE, sheet.grey).astype(np.uint8)), words, covered)


def _rows_of_thick_letters(ink: Pixels) -> Iterator[tuple[Strip, Pixels]]:
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_STROKE * PRINT_HEIGHT) | 1,) * 2)
    thick = cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_OPEN, pen)
    labels, stats = pieces(thick > opened(thick, _SHADING_LENGTH * PRINT_HEIGHT, 1))
    is_large = stats[:, 3] > _LETTER_HEIGHT * PRINT_HEIGHT
    if not is_large.any():
        return
    large = np.array([False, *is_large])[labels]
    groups, extents = pieces(grown(large, *[_LETTER_GAP * PRINT_HEIGHT] * 2))
    for at in np.argsort(-extents[:, 4], kind="stable")[:_MAX_STAMPS]:
        letters = (large & (groups == at + 1)).astype(np.uint8)
        strip = strip_around(np.argwhere(letters)[:, ::-1])
        is_row = strip.length > _MIN_LENGTH * strip.height and strip.height > _LETTER_HEIGHT * PRINT_HEIGHT
        if is_row and len(pieces(letters)[1]) >= _MIN_PIECES:
            yield strip, letters


def read_slanted(strip: Strip, sheet: Sheet, grey: Pixels) -> Phrase:
    """The best reading of print that may run either way, and may have a frame round it."""
    tried = []
    for share, turn in product(_FRAME_CUTS, (0, 180)):
        height = strip.height * share
        inner = Strip(strip.x, strip.y, strip.length - (strip.height - height), height, strip.degrees + turn)
        tried.append(read_strip(inner, sheet, grey))
        if is_stamp(tried[-1]) and not tried[-1].is_unsure:
            return tried[-1]
    return max(tried, key=lambda phrase: phrase.score**4 * len(phrase.text))


def is_stamp(phrase: Phrase) -> bool:
    return phrase.score > LEGIBLE and len(phrase.text) >= _MIN_LETTERS


def stamp_words(phrase: Phrase, strip: Strip, sheet: Sheet) -> list[Word]:
    """The stamp, and a mark as well if it is large and may not have been read as what it says."""
    stamp = strip.word(_unaccented(phrase.text), sheet, is_unsure=phrase.is_unsure)
    is_large = strip.height > _LARGE_STRIP * PRINT_HEIGHT and phrase.text.isupper()
    is_known = any(_bare(word.text) in (*UNDOING, *_EVERYDAY) or word.has_digit for word in phrase.words)
    is_garbled = any(_is_near_miss(word.text) for word in phrase.words) or (is_large and not is_known)
    return [stamp, unread(strip, sheet)] if is_garbled else [stamp]


def unread(strip: Strip, sheet: Sheet) -> Word:
    return strip.word(UNREAD_INK, sheet, is_unsure=True)


def _unaccented(text: str) -> str:
    """Print under a stamp is often taken for accents."""
    return "".join(each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each))


def _bare(text: str) -> str:
    return _unaccented(text).upper().strip(".,:;*-()")


def _resembles_undoing(text: str) -> bool:
    return bool(get_close_matches(_bare(text), UNDOING, 1, _NEAR_MISS))


def _is_near_miss(text: str) -> bool:
    """Whether the text may be a misreading of a word that undoes the note."""
    return _bare(text) not in UNDOING and _resembles_undoing(text)


def tangles(phrases: Sequence[tuple[Strip, Phrase]], sheet: Sheet) -> Iterator[Word]:
    """Mark where large print has run together with other lines, so that neither reading can be relied on."""
    usual = median([strip.height for strip, _ in phrases] or [0.0])
    for strip, phrase in phrases:
        if strip.height > _TALL_STRIP * usual and phrase.words:
            others = [word for other, each in phrases if other is not strip for word in each.words]
            is_over = any(strip.holds((word.left + word.right) / 2, word.middle) for word in others)
            if is_over or any(_is_near_miss(word.text) for word in phrase.words):
                yield unread(strip, sheet)


def hidden_figures(lifted: Lifted, words: Sequence[Word], loose: Pixels) -> list[Word]:
    """Mark the remains of print under a stamp, in a row that has no word there and a column that has a figure."""
    if not lifted.words:
        return []
    figures, marks = [word for word in words if word.has_digit], list[Word]()
    for row, column in product(words, figures):
        edges = (column.left, row.top, column.right, row.bottom)
        remains = window(lifted.covered, *edges).any() and window(loose, *edges).sum() > _REMAINS * PRINT_HEIGHT**2
        if remains and not any(_meets(word, *edges) for word in (*words, *marks)):
            marks.append(Word(UNREAD_INK, *edges, lifted.sheet.box(corners_of(*edges)), is_unsure=True))
    return marks


def _meets(word: Word, left: float, top: float, right: float, bottom: float) -> bool:
    return word.left < right and left < word.right and top < word.middle < bottom

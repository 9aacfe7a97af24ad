"""Rubber stamps: lift them off the sheet, so that both they and the print under them can be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product
from statistics import median

import cv2
import numpy as np

from tollcheck.sources.pages.ocr.ink import FAINT_INK, grown, window
from tollcheck.sources.pages.ocr.lettering import LEGIBLE, Phrase, read_strip
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import INK, PRINT_HEIGHT, WHITE, Sheet, corners_of, pieces
from tollcheck.sources.pages.ocr.strips import Strip, strip_around
from tollcheck.sources.pages.words import UNDOING, UNREAD_INK, Word

# In heights of the sheet's usual letter.
_STROKE = 0.28
_LETTER_HEIGHT = 1.45
_LETTER_GAP = 2.0
_PRINT_UNDER = 0.4
_REMAINS = 0.05

_WATERMARK_INK = 225
_DARKER = 45
_MAX_STAMPS = 8
_MIN_LETTERS = 4
_MIN_LENGTH = 2.0
_SLANT_DEGREES = 4
_TALL_STRIP = 1.7
_FRAME_CUTS = (1.0, 0.8, 0.6)
_NEAR_MISS = 0.7


@dataclass(frozen=True, slots=True)
class Lifted:
    """The sheet without its stamps, what they say, and the pixels that they covered."""

    sheet: Sheet
    words: list[Word]
    covered: Pixels


def lift(sheet: Sheet) -> Lifted:
    """A stamp is a row of large, thick letters that is slanted or lies over other print."""
    calm = cv2.blur(sheet.grey, (3, 3))
    words, covered = [], np.zeros_like(calm)
    for threshold in (FAINT_INK, _WATERMARK_INK):
        for strip, letters in _rows_of_thick_letters((calm < threshold) & (covered == 0)):
            under = strip.cut((sheet.grey < INK).astype(np.uint8) & (1 - grown(letters, 5, 5)), beyond=0)
            if abs(strip.degrees) < _SLANT_DEGREES and under.sum() < _PRINT_UNDER * PRINT_HEIGHT**2:
                continue
            phrase = read_slanted(strip.framed(), sheet, (WHITE - WHITE * letters).astype(np.uint8))
            if is_stamp(phrase):
                words += stamp_words(phrase, strip, sheet)
                is_print = sheet.grey < np.median(sheet.grey[letters > 0]) - _DARKER
                covered |= grown(letters, 3, 3) & ~is_print
    return Lifted(replace(sheet, grey=np.where(covered, WHITE, sheet.grey).astype(np.uint8)), words, covered)


def _rows_of_thick_letters(ink: Pixels) -> Iterator[tuple[Strip, Pixels]]:
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_STROKE * PRINT_HEIGHT) | 1,) * 2)
    labels, stats = pieces(cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_OPEN, pen))
    large = np.array([False, *(stats[:, 3] > _LETTER_HEIGHT * PRINT_HEIGHT)])[labels]
    groups, extents = pieces(grown(large, *[_LETTER_GAP * PRINT_HEIGHT] * 2))
    for at in np.argsort(-extents[:, 4], kind="stable")[:_MAX_STAMPS]:
        letters = (large & (groups == at + 1)).astype(np.uint8)
        strip = strip_around(np.argwhere(letters)[:, ::-1])
        if strip.length > _MIN_LENGTH * strip.height:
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
    stamp = strip.word(phrase.text, sheet, is_unsure=phrase.is_unsure)
    is_garbled = any(_is_near_miss(word.text) for word in phrase.words)
    return [stamp, unread(strip, sheet)] if is_garbled else [stamp]


def unread(strip: Strip, sheet: Sheet) -> Word:
    return strip.word(UNREAD_INK, sheet, is_unsure=True)


def _is_near_miss(text: str) -> bool:
    """Whether the text may be a misreading of a word that undoes the note."""
    word = text.upper().strip(".,:;*-()")
    return word not in UNDOING and bool(get_close_matches(word, UNDOING, 1, _NEAR_MISS))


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

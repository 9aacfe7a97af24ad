"""Writing that the detector missed: a line, a thin stamp, a word in pen, a line that crosses out."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from msgspec.structs import replace

from tollcheck.sources.pages.ocr.ink import grown, thin_ink
from tollcheck.sources.pages.ocr.lettering import LEGIBLE, Phrase, read_strip
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import PRINT_HEIGHT, Sheet, pieces
from tollcheck.sources.pages.ocr.stamps import is_stamp, read_slanted, stamp_words, unread
from tollcheck.sources.pages.ocr.strips import Strip, strip_around
from tollcheck.sources.pages.words import Word

# In heights of the sheet's usual letter.
_SMALLEST_LETTER = 0.5
_THINNEST_LETTER = 0.2
_LETTER_GAP = 1.3
_STAMP_GAP = 2.4
_STAMP_LETTER = 1.3
_LINE_HEIGHT = 1.8
_LINE_LENGTH = 6
_CROSSING_LENGTH = 8
_CROSSING_OUT_LENGTH = 12

_LINE_BREAK = 6
_SLANT = 0.2
_MAX_STRAYS = 40
_LINE_LETTERS = 5
_CROSSED_WORDS = 3


def strays(loose: Pixels, words: Sequence[Word], sheet: Sheet, grey: Pixels) -> Iterator[Word]:
    """Read the loose ink where it can be read. Where it cannot, and it may be writing that matters, leave a mark."""
    labels, stats = pieces(loose)
    long, short = stats[:, 2:4].max(axis=1), stats[:, 2:4].min(axis=1)
    is_letter = (stats[:, 3] > _SMALLEST_LETTER * PRINT_HEIGHT) & (short > _THINNEST_LETTER * PRINT_HEIGHT)
    is_large = is_letter & (long > _STAMP_LETTER * PRINT_HEIGHT)
    letters, large = (np.array([False, *each])[labels] for each in (is_letter, is_large))
    joined = grown(letters, _LETTER_GAP * PRINT_HEIGHT, 1) | grown(large, *[_STAMP_GAP * PRINT_HEIGHT] * 2)
    groups, extents = pieces(joined)
    for at in np.argsort(-extents[:, 4], kind="stable")[:_MAX_STRAYS]:
        left, top, width, height, _ = extents[at]
        area = np.s_[top : top + height, left : left + width]
        ys, xs = np.nonzero((groups[area] == at + 1) & letters[area])
        count = len(np.unique(labels[area][ys, xs]))
        yield from _stray(np.column_stack([xs + left, ys + top]), count, words, sheet, grey)


def _stray(points: Pixels, count: int, words: Sequence[Word], sheet: Sheet, grey: Pixels) -> Iterator[Word]:
    left, top, width, height = cv2.boundingRect(points.astype(np.int32))
    if height < _LINE_HEIGHT * PRINT_HEIGHT:
        strip = Strip(left + width / 2, top + height / 2, width, height, 0.0)
        phrase = read_strip(strip.framed(), sheet, grey)
        if (phrase.score > LEGIBLE and count > 1) or (phrase.text.isdigit() and _is_in_a_table(strip, words)):
            yield from _found_late(phrase.words)
        elif count >= _LINE_LETTERS and width > _LINE_LENGTH * PRINT_HEIGHT and _is_among(strip, words):
            yield unread(strip, sheet)
        return
    strip = strip_around(points)
    phrase = read_slanted(strip.framed(), sheet, grey)
    if is_stamp(phrase) and not _repeats(phrase, strip, words):
        yield from stamp_words(phrase, strip, sheet)
    elif strip.length > _CROSSING_LENGTH * PRINT_HEIGHT and _crossed(points, words) >= _CROSSED_WORDS:
        yield unread(strip, sheet)


def crossings_out(words: Sequence[Word], sheet: Sheet) -> list[Word]:
    """A mark for a long, slanting line through the print, which may cancel the note."""
    length = _CROSSING_OUT_LENGTH * PRINT_HEIGHT
    found = cv2.HoughLinesP(thin_ink(sheet.grey), 2, np.pi / 360, length, minLineLength=length, maxLineGap=_LINE_BREAK)
    for x0, y0, x1, y1 in found.reshape(-1, 4) if found is not None else ():
        points = np.linspace((x0, y0), (x1, y1), length)
        is_slanting = min(abs(x1 - x0), abs(y1 - y0)) > _SLANT * max(abs(x1 - x0), abs(y1 - y0))
        if is_slanting and _crossed(points, words) >= _CROSSED_WORDS:
            return [unread(strip_around(points), sheet)]
    return []


def _found_late(words: Sequence[Word]) -> list[Word]:
    """A figure that the detector passed over is never sure."""
    return [replace(word, is_unsure=word.is_unsure or word.has_digit) for word in words]


def _repeats(phrase: Phrase, strip: Strip, words: Sequence[Word]) -> bool:
    """Whether what was read is only print that a ring or a frame is drawn round."""
    within = "".join(word.text for word in words if strip.holds((word.left + word.right) / 2, word.middle))
    return all(word.text.strip("()") in within for word in phrase.words)


def _is_in_a_table(strip: Strip, words: Sequence[Word]) -> bool:
    """The detector tends to miss a lone digit. It is one if it stands in a row of print and a column of figures."""
    in_row = any(word.top < strip.y < word.bottom for word in words)
    return in_row and any(word.left < strip.x < word.right and word.text[0].isdigit() for word in words)


def _is_among(strip: Strip, words: Sequence[Word]) -> bool:
    """A bar code or a logo at the head of the page is not a missed line."""
    return any(word.bottom < strip.y - strip.height for word in words)


def _crossed(points: Pixels, words: Sequence[Word]) -> int:
    """How many of the words the points come right up to."""
    xs, ys = points[:, 0], points[:, 1]
    return sum(
        bool(((xs > word.left) & (xs < word.right) & (abs(ys - word.middle) < word.height)).any()) for word in words
    )

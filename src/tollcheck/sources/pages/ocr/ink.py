"""What the ink shows that the recogniser does not: ruled lines, blots, pen strokes and digits that it left out."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.ocr.sheet import INK, PRINT_HEIGHT, WHITE, Sheet, corners_of, pieces
from tollcheck.sources.pages.words import UNREAD_INK, Word

FAINT_INK = 200

# In heights of the sheet's usual letter.
_RULE_LENGTH = 5
_RULE_THICKNESS = 0.35
_BOX_SIDE = 1.4
_BAR = (4, 1.2)
_BAR_LETTERING = 0.5
_BLOT_SIZE = 0.55
_LARGEST_BLOT = 5
# In heights of the word.
_BLOT_THICKNESS = 0.62
_BLOT_THICKNESS_IN_LETTERS = 0.85
_BESIDE = 1.0
_LONE_BLOT_WIDTH = 1.4
_STROKE_LENGTH = (1.6, 2.6)
_STROKE_BAND = (0.1, 0.85)
_FRAGMENT_AREA = 0.08
_FRAGMENT_HEIGHT = (0.4, 1.5)

_BAR_LETTERS = 3
_BAR_INK = 0.7
_RECTANGULAR = 0.85
_STROKE_SHARE = 0.55
_STROKE_RUN = 3


class Ruling(Struct, frozen=True):
    """`grey` is the sheet without its ruled lines, and `upright` marks those of them that part cells."""

    grey: Pixels
    upright: Pixels


def opened(ink: Pixels, width: float, height: float) -> Pixels:
    return cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((round(height) | 1, round(width) | 1), np.uint8))


def grown(ink: Pixels, width: float, height: float) -> Pixels:
    return cv2.dilate(ink.astype(np.uint8), np.ones((round(height) | 1, round(width) | 1), np.uint8))


def dark_on_light(sheet: Sheet) -> Sheet:
    """The sheet with each bar of light print on a dark ground turned the usual way."""
    ink, grey = (cv2.blur(sheet.grey, (3, 3)) < INK).astype(np.uint8), sheet.grey.copy()
    filled = 1 - opened(1 - ink, *[_BAR_LETTERING * PRINT_HEIGHT] * 2)
    for left, top, width, height, area in pieces(opened(filled, *(side * PRINT_HEIGHT for side in _BAR)))[1]:
        bar = np.s_[top : top + height, left : left + width]
        has_letters = len(pieces(filled[bar] > ink[bar])[1]) >= _BAR_LETTERS
        if has_letters and area > _RECTANGULAR * width * height and ink[bar].mean() > _BAR_INK:
            ground = min(float(np.median(grey[bar])), INK)
            turned = np.interp(grey[bar], (ground, WHITE), (WHITE, 0))
            grey[bar] = np.where(grown(1 - filled[bar], 5, 5), WHITE, turned)
    return replace(sheet, grey=grey)


def thin_ink(grey: Pixels) -> Pixels:
    ink, thickness = (grey < INK).astype(np.uint8), _RULE_THICKNESS * PRINT_HEIGHT
    return np.asarray(ink > grown(opened(ink, thickness, thickness), 3, 3), np.uint8)


def without_rules(grey: Pixels) -> Ruling:
    thin = thin_ink(grey)
    level = opened(grown(thin, 1, 3), _RULE_LENGTH * PRINT_HEIGHT, 1)
    labels, stats = pieces(opened(grown(thin, 3, 1), 1, _BOX_SIDE * PRINT_HEIGHT))
    is_rule = [
        height > _RULE_LENGTH * PRINT_HEIGHT
        or all(level[y, left : left + width].any() for y in (top + 1, top + height - 2))
        for left, top, width, height, _ in stats
    ]
    upright = np.array([False, *is_rule])[labels]
    return Ruling(np.where(grown(level | upright, 3, 3), WHITE, grey).astype(np.uint8), upright)


def window(pixels: Pixels, left: float, top: float, right: float, bottom: float) -> Pixels:
    return pixels[max(0, round(top)) : max(0, round(bottom)), max(0, round(left)) : max(0, round(right))]


def is_struck(word: Word, grey: Pixels) -> bool:
    """Whether an unbroken, gently sloping path of ink runs through the middle of several of the word's letters."""
    top, bottom = (word.top + share * word.height for share in _STROKE_BAND)
    ink = window(grey, word.left, top, word.right, bottom) < INK
    if len(word.text) < 2 or not ink.size:
        return False
    shortest, longest = (share * word.height for share in _STROKE_LENGTH)
    needed = min(longest, max(shortest, _STROKE_SHARE * word.width))
    # In a code such as B-41, the hyphen may join the bars of its neighbours into such a path.
    return _longest_path(ink) >= (longest + word.height if word.is_code else needed)


def _longest_path(ink: Pixels) -> int:
    lengths, longest = np.zeros(len(ink) + 2, np.intp), 0
    for x, column in enumerate(ink.T):
        before = lengths[1:-1] if x % _STROKE_RUN else np.maximum.reduce([lengths[:-2], lengths[1:-1], lengths[2:]])
        lengths[1:-1] = (before + 1) * column
        longest = max(longest, int(lengths.max()))
    return longest


def loose_ink(grey: Pixels, words: Sequence[Word]) -> Pixels:
    """The ink, faint or not, that is in no word."""
    loose = (cv2.blur(grey, (3, 3)) < FAINT_INK).astype(np.uint8)
    for word in words:
        over, side = word.height * 0.35, word.height * 0.15
        window(loose, word.left - side, word.top - over, word.right + side, word.bottom + over)[:] = 0
    return loose


def has_fragment_beside(word: Word, loose: Pixels) -> bool:
    """Whether something the size of a digit stands at either end of the word, unread."""
    size = word.height
    for left, right in ((word.left - _BESIDE * size, word.left), (word.right, word.right + _BESIDE * size)):
        near = window(loose, left, word.top - size / 2, right, word.bottom + size / 2)
        for _, top, _, height, area in pieces(near)[1] if near.size else ():
            is_in_row = size / 2 < top + height / 2 < 3 * size / 2
            is_sized = _FRAGMENT_HEIGHT[0] < height / size < _FRAGMENT_HEIGHT[1] and area > _FRAGMENT_AREA * size**2
            if is_in_row and is_sized:
                return True
    return False


def _blots(sheet: Sheet) -> Iterator[tuple[Word, float]]:
    """Each patch of solid ink, with its thickness."""
    ink = (cv2.medianBlur(sheet.grey, 3) < INK).astype(np.uint8)
    depth = cv2.distanceTransform(ink, cv2.DIST_L2, 3)
    for left, top, width, height, _ in pieces(depth > _BLOT_SIZE * PRINT_HEIGHT / 2)[1].tolist():
        reach = _BLOT_SIZE * PRINT_HEIGHT / 2
        edges = (left - reach, top - reach, left + width + reach, top + height + reach)
        mark = Word(UNREAD_INK, *edges, sheet.box(corners_of(*edges)), is_unsure=True)
        yield mark, 2 * float(window(depth, *edges).max()) - 1


def with_blots(words: Sequence[Word], sheet: Sheet) -> list[Word]:
    """A blot defaces the figure that it touches. One that lies in a row by itself may hide a whole figure."""
    result, marks = list(words), []
    for blot, thickness in _blots(sheet):
        row = [at for at, word in enumerate(words) if blot.top < word.bottom and word.top < blot.bottom]
        near = [at for at in row if _gap(blot, words[at]) < _BESIDE * words[at].height]
        if any(_is_own_ink(thickness, words[at]) for at in near if _gap(blot, words[at]) < 0):
            continue
        touched = [at for at in near if words[at].has_digit or _gap(blot, words[at]) < 0]
        for at in touched:
            result[at] = _defaced(result[at], blot)
        if not any(words[at].has_digit for at in touched) and row and _may_hide_a_figure(blot, words):
            beside = min((words[at] for at in row), key=lambda word: abs(word.middle - blot.middle))
            centre = (blot.left + blot.right) / 2
            marks.append(replace(blot, left=centre, right=centre + 1, top=beside.top, bottom=beside.bottom))
    return result + list({mark.top: mark for mark in marks}.values())


def _is_own_ink(thickness: float, word: Word) -> bool:
    """Bold letters that have run together are thicker than bold digits ever are."""
    limit = _BLOT_THICKNESS if word.has_digit else _BLOT_THICKNESS_IN_LETTERS
    return thickness < limit * word.height


def _gap(one: Word, other: Word) -> float:
    return max(one.left - other.right, other.left - one.right)


def _defaced(word: Word, blot: Word) -> Word:
    if UNREAD_INK in word.text:
        return word
    text = UNREAD_INK + word.text if blot.left + blot.right < word.left + word.right else word.text + UNREAD_INK
    return replace(word, text=text, is_unsure=True)


def _may_hide_a_figure(blot: Word, words: Sequence[Word]) -> bool:
    """A bullet is too small, a punched hole is out in the margin, and a logo has nothing over it."""
    is_sized = blot.width > _LONE_BLOT_WIDTH * PRINT_HEIGHT and blot.height < _LARGEST_BLOT * PRINT_HEIGHT
    is_within = any(word.left < blot.right for word in words) and any(word.bottom < blot.top for word in words)
    return is_sized and is_within and blot.left > min(word.left for word in words) - PRINT_HEIGHT

"""A scan made ready to read: evenly lit, cut to its print, at one size of print, and upright."""

import math

import cv2
import numpy as np
from msgspec import Struct

from tollcheck.core.places import Box
from tollcheck.sources.pages.ocr.models import Pixels
from tollcheck.sources.pages.words import box_around

PRINT_HEIGHT = 24
"""In pixels: a sheet is scaled so that most of its letters are about this high."""
WHITE = 255
INK = 150

_LIGHTING_SIDE = 400
_LIGHTING_WINDOW = 21
_MIN_CONTRAST = 40
_MIN_LETTER_PIXELS = 5
_COARSE_LETTER_PIXELS = 12
_MIN_LETTERS = 3
_SMALL_PRINT = 0.25
_LARGE_PRINT = 20
_MAX_ENLARGEMENT = 3.0
_MAX_SIDE = 4400
_MARGIN = 2 * PRINT_HEIGHT


class Sheet(Struct, frozen=True):
    """`to_page` takes a pixel of `grey` to fractions of the page as it is shown. `is_coarse` if it had few pixels."""

    grey: Pixels
    to_page: Pixels
    is_coarse: bool

    def box(self, corners: Pixels) -> Box:
        return box_around((x, y) for x, y in moved(corners, self.to_page))

    def turned(self, degrees: float) -> tuple["Sheet", Pixels]:
        """The sheet turned anticlockwise, and the transform that takes a point there."""
        height, width = self.grey.shape
        turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
        reach = moved(corners_of(0, 0, width - 1, height - 1), turn)
        turn[:2, 2] -= reach.min(axis=0)
        size = [math.ceil(side) + 1 for side in np.ptp(reach, axis=0)]
        grey = cv2.warpAffine(self.grey, turn[:2], size, flags=cv2.INTER_CUBIC, borderValue=(WHITE,))
        return Sheet(grey, self.to_page @ np.linalg.inv(turn), self.is_coarse), turn


def corners_of(left: float, top: float, right: float, bottom: float) -> Pixels:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)


def moved(points: Pixels, transform: Pixels) -> Pixels:
    result: Pixels = points @ transform[:2, :2].T + transform[:2, 2]
    return result


def pieces(ink: Pixels) -> tuple[Pixels, Pixels]:
    """The label of each pixel, from 1, and the left, top, width, height and area of each connected piece of ink."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8), connectivity=8)
    return labels, stats[1:]


def prepare(page: Pixels) -> Sheet | None:
    """None if nothing on the page looks like print."""
    grey = _evenly_lit(page)
    stats = pieces(grey < INK)[1]
    long, short = stats[:, 2:4].max(axis=1), stats[:, 2:4].min(axis=1)
    is_letter = (long >= _MIN_LETTER_PIXELS) & (long < 4 * short) & (long < max(page.shape) / 6)
    if is_letter.sum() < _MIN_LETTERS:
        return None
    size = _weighted_median(long[is_letter], np.minimum(stats[is_letter, 4], 4 * long[is_letter]))
    marks = stats[(long > _SMALL_PRINT * size) & (short > _SMALL_PRINT * size / 2) & (long < _LARGE_PRINT * size)]
    margin = round(_MARGIN * size / PRINT_HEIGHT)
    left, top = np.maximum(marks[:, :2].min(axis=0) - margin, 0)
    right, bottom = (marks[:, :2] + marks[:, 2:4]).max(axis=0) + margin
    cut = grey[top:bottom, left:right]
    scale = min(PRINT_HEIGHT / size, _MAX_ENLARGEMENT, _MAX_SIDE / max(cut.shape))
    sized = resized(cut, scale)
    across, down = cut.shape[1] / sized.shape[1], cut.shape[0] / sized.shape[0]
    to_pixels = np.array([(across, 0, left - across * PRINT_HEIGHT), (0, down, top - down * PRINT_HEIGHT), (0, 0, 1)])
    to_page = np.diag([1 / page.shape[1], 1 / page.shape[0], 1]) @ to_pixels
    return Sheet(np.pad(sized, PRINT_HEIGHT, constant_values=WHITE), to_page, size < _COARSE_LETTER_PIXELS)


def resized(grey: Pixels, scale: float) -> Pixels:
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _weighted_median(values: Pixels, weights: Pixels) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(running, running[-1] / 2)])


def _evenly_lit(page: Pixels) -> Pixels:
    """Paper becomes white whatever its tint or shadow, and the print black however faint."""
    small = resized(page, min(1.0, _LIGHTING_SIDE / max(page.shape)))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((_LIGHTING_WINDOW, _LIGHTING_WINDOW), np.uint8))
    paper = cv2.resize(cv2.blur(np.maximum(paper, 1), (3, 3)), page.shape[::-1], interpolation=cv2.INTER_LINEAR)
    even = cv2.divide(page, paper, scale=WHITE)
    calm = cv2.blur(even, (2, 2))
    dark = calm[calm < WHITE - _MIN_CONTRAST]
    black = min(float(np.percentile(dark, 10)), WHITE - 2 * _MIN_CONTRAST) if dark.size else 0.0
    levels = np.interp(np.arange(WHITE + 1), (black, WHITE), (0, WHITE)).astype(np.uint8)
    return cv2.LUT(even, levels)

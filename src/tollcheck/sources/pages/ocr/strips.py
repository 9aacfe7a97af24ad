"""Find the lines of print on a sheet, and turn the sheet so that they are level and the right way up."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.sources.pages.ocr.models import Pixels, detect, recognise
from tollcheck.sources.pages.ocr.sheet import INK, WHITE, Sheet, corners_of, moved, resized
from tollcheck.sources.pages.words import Word

_DETECTION_SCALE = 0.55
_CORE_SCORE = 0.3
_LINE_SCORE = 0.5
_MIN_CORE_PIXELS = 2
_GROWTH = 1.5
_MARGIN = 0.45
_LONG = 2.5
_LEVEL_DEGREES = 7.0
_SKEW_SEARCH_DEGREES = np.linspace(-2, 2, 41)
_SAMPLED_STRIPS = 4
_PLAINLY_UPRIGHT = 0.97


class Strip(Struct, frozen=True):
    """A rectangle round a line of print. `degrees` is its slope, clockwise."""

    x: float
    y: float
    length: float
    height: float
    degrees: float

    @property
    def is_level(self) -> bool:
        return abs(self.degrees) < _LEVEL_DEGREES

    @property
    def to_sheet(self) -> Pixels:
        """The transform from a pixel of the strip to the sheet."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        turn = np.array([(cos, -sin), (sin, cos)])
        return np.column_stack([turn, (self.x, self.y) - turn @ (self.length / 2, self.height / 2)])

    @property
    def corners(self) -> Pixels:
        return moved(corners_of(0, 0, self.length, self.height), self.to_sheet)

    def cut(self, grey: Pixels, beyond: int = WHITE) -> Pixels:
        size = (max(1, round(self.length)), max(1, round(self.height)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(grey, self.to_sheet, size, flags=flags, borderValue=(beyond,))

    def erase(self, ink: Pixels) -> None:
        cv2.fillConvexPoly(ink, self.corners.round().astype(np.int32), (0,))

    def holds(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(self.corners.astype(np.float32), (x, y), False) > 0

    def framed(self) -> "Strip":
        """With the margin that the recogniser expects round the letters."""
        margin = _MARGIN * self.height
        return replace(self, length=self.length + margin, height=self.height + margin)

    def word(self, text: str, sheet: Sheet, *, is_unsure: bool) -> Word:
        """The strip as a word that stands apart from the rows."""
        return Word(text, self.x, self.y, self.x, self.y, sheet.box(self.corners), is_unsure=is_unsure, is_apart=True)


def strip_around(points: Pixels) -> Strip:
    (x, y), (length, height), degrees = cv2.minAreaRect(points.astype(np.float32))
    if length < height:
        length, height, degrees = height, length, degrees + 90
    return Strip(x, y, length, height, _within_half_turn(degrees))


def _within_half_turn(degrees: float) -> float:
    return (degrees + 90) % 180 - 90


def _outlines(grey: Pixels) -> Iterator[Pixels]:
    scores = detect(resized(grey, _DETECTION_SCALE))
    cores = (scores > _CORE_SCORE).astype(np.uint8)
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        window = scores[top : top + height, left : left + width]
        if min(width, height) > _MIN_CORE_PIXELS and window[window > _CORE_SCORE].mean() > _LINE_SCORE:
            yield (outline[:, 0] + 0.5) / _DETECTION_SCALE


def _strip(outline: Pixels, *, is_upright: bool) -> Strip:
    """The detector marks only a line's core, which is grown to take in the letters. A short one shows no slope."""
    core = strip_around(outline)
    if is_upright and core.length < _LONG * core.height:
        (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
        core = Strip((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 0.0)
    length, height = core.length + 1 / _DETECTION_SCALE, core.height + 1 / _DETECTION_SCALE
    growth = _GROWTH * length * height / (length + height)
    return Strip(core.x, core.y, length + growth, height + growth, core.degrees)


def upright(sheet: Sheet) -> tuple[Sheet, list[Strip]]:
    outlines = list(_outlines(sheet.grey))
    strips = [_strip(outline, is_upright=False) for outline in outlines]
    if not strips:
        return sheet, []
    slope = _main_slope(strips)
    degrees = _sharpest_slope(sheet.grey, slope) + (180 if _is_upside_down(sheet.grey, strips, slope) else 0)
    sheet, turn = sheet.turned(degrees)
    if abs(degrees) >= _LEVEL_DEGREES:
        # The detector parts lines best when they are level.
        return sheet, find_strips(sheet)
    return sheet, [_strip(moved(outline, turn), is_upright=True) for outline in outlines]


def find_strips(sheet: Sheet) -> list[Strip]:
    return [_strip(outline, is_upright=True) for outline in _outlines(sheet.grey)]


def _along(strips: Sequence[Strip], slope: float) -> list[Strip]:
    return [strip for strip in strips if abs(_within_half_turn(strip.degrees - slope)) < _LEVEL_DEGREES]


def _main_slope(strips: Sequence[Strip]) -> float:
    def letters(strip: Strip) -> float:
        return strip.length / strip.height - 1

    rough = max(strips, key=lambda strip: sum(map(letters, _along(strips, strip.degrees)))).degrees
    along = _along(strips, rough)
    offsets = [_within_half_turn(strip.degrees - rough) for strip in along]
    return rough + float(np.average(offsets, weights=[strip.length**2 for strip in along]))


def _sharpest_slope(grey: Pixels, rough: float) -> float:
    """The slope near the rough one along which the ink falls into the sharpest rows."""
    ys, xs = np.nonzero(grey[::2, ::2] < INK)

    def sharpness(degrees: float) -> float:
        across = ys * math.cos(math.radians(degrees)) - xs * math.sin(math.radians(degrees))
        return float(np.square(np.bincount((across - across.min() + 0.5).astype(np.intp))).sum())

    return float(max(round(rough, 1) + _SKEW_SEARCH_DEGREES, key=sharpness)) if len(xs) else rough


def _is_upside_down(grey: Pixels, strips: Sequence[Strip], slope: float) -> bool:
    longest = sorted(_along(strips, slope), key=lambda strip: -strip.length)[:_SAMPLED_STRIPS]
    samples = [Strip(each.x, each.y, min(each.length, 8 * each.height), each.height, slope) for each in longest]
    cuts = [sample.cut(grey) for sample in samples]
    scores = [letter.score for cut in cuts for letter in recognise(cut)]
    if len(scores) > 8 * len(cuts) and np.mean(scores) > _PLAINLY_UPRIGHT:
        return False
    turned = [letter.score for cut in cuts for letter in recognise(np.ascontiguousarray(cut[::-1, ::-1]))]
    return sum(score**4 for score in turned) > sum(score**4 for score in scores)

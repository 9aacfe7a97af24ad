"""From a PDF page's own coordinates to the page as it is shown, and to the page with its print upright."""

import math
from collections.abc import Sequence

from msgspec import Struct

from tollcheck.core.places import Box
from tollcheck.sources.pages.words import box_around

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, as PDF gives them."""


class Frame(Struct, frozen=True):
    """`rotation` is the page's, in degrees clockwise. `angle` is the print's, in radians anticlockwise."""

    bounds: Rectangle
    rotation: int
    angle: float = 0.0

    def upright(self, point: Point) -> Point:
        """In points, along the print and down from it."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return point[0] * cos + point[1] * sin, point[0] * sin - point[1] * cos

    def extent(self, rectangle: Rectangle) -> tuple[float, float, float, float]:
        """The upright left, top, right and bottom."""
        xs, ys = zip(*map(self.upright, corners(rectangle)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def box(self, rectangles: Sequence[Rectangle]) -> Box:
        return box_around(self._shown(corner) for each in rectangles for corner in (each[:2], each[2:]))

    def shows(self, rectangle: Rectangle) -> bool:
        return overlap(self.bounds, rectangle)

    def _shown(self, point: Point) -> Point:
        left, bottom, right, top = self.bounds
        x, y = (point[0] - left) / (right - left), (top - point[1]) / (top - bottom)
        return {0: (x, y), 90: (1 - y, x), 180: (1 - x, 1 - y), 270: (y, 1 - x)}[self.rotation]


def corners(rectangle: Rectangle) -> list[Point]:
    left, bottom, right, top = rectangle
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def around(points: Sequence[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def overlap(one: Rectangle, other: Rectangle) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]

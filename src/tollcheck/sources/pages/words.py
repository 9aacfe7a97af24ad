"""A word on a page: what the text layer and OCR both give, and what rows are built from."""

import re
from collections.abc import Iterable

from msgspec import Struct

from tollcheck.core.places import Box

UNREAD_INK = "\ufffd"
"""Stands in the text for a blot, a stroke or writing that could not be read."""
UNDOING = ("CANCELLED", "CANCELED", "VOID", "VOIDED", "REVERSED", "SUPERSEDED", "AMENDED", "CORRECTED", "REJECTED")
"""What a stamp may say that takes a note's figure away."""

_CODE = re.compile(r"(?:\w+[.:#])?[A-Z]+[-/]?(?:[A-Z]+[-/]?)?\d")


class Word(Struct, frozen=True):
    """The edges are on the page turned upright, in any one unit; `top` to `bottom` is the height of a capital.

    `box` is on the page as a viewer shows it. `space` is the gap that one space leaves after the word.
    A word that `is_apart` belongs to no row: it is a stamp, a comment, or print that runs another way.
    One that `ends_cell` has a ruled line after it.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    box: Box
    space: float = 0.0
    is_unsure: bool = False
    is_struck: bool = False
    is_apart: bool = False
    ends_cell: bool = False

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def is_code(self) -> bool:
        """Whether it has capitals before its digits, as a reference has."""
        return bool(_CODE.match(self.text))

    @property
    def has_digit(self) -> bool:
        return any(character.isdigit() for character in self.text)


def box_around(points: Iterable[tuple[float, float]]) -> Box:
    """The box of points that are given in fractions of the page, cut to the page."""
    xs, ys = zip(*points, strict=True)
    return Box(*(round(min(1.0, max(0.0, float(edge))), 5) for edge in (min(xs), min(ys), max(xs), max(ys))))


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))

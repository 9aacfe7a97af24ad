"""What is drawn on a PDF page beside its text: pictures, lines that strike words out, and patches that hide them."""

import ctypes
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct, field
from msgspec.structs import replace

from tollcheck.sources.pages.frames import Frame, Point, Rectangle, around, corners
from tollcheck.sources.pages.text_layer import address
from tollcheck.sources.pages.words import UNREAD_INK, Word

Stroke = tuple[Point, Point]

_THIN_POINTS = 3.0
_OPAQUE = 255
_BOX_SEGMENTS = 6
_MAX_SEGMENTS = 2000
# In heights of a capital: a line that keeps this far from a word's top and foot goes through it.
_CORE_MARGIN = 0.2
_STRUCK_SHARE = 0.6
_TOUCHED_SHARE = 0.15
_CROSSED_OUT_WORDS = 2
_CROSSED_OUT_HEIGHTS = 6


class Drawing(Struct):
    """`order` gives the turn in which each text object is drawn, and each patch comes with its own.

    `shapes` counts the paths that are more than a line or a box, and so may be letters in outline.
    """

    pictures: list[Rectangle] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    patches: list[tuple[int, Rectangle]] = field(default_factory=list)
    order: dict[int, int] = field(default_factory=dict)
    shapes: int = 0


def drawing_of(page: pdfium.PdfPage) -> Drawing:
    drawing = Drawing()
    for turn, drawn in enumerate(page.get_objects()):
        if drawn.type == raw.FPDF_PAGEOBJ_TEXT:
            drawing.order[address(drawn.raw)] = turn
        elif drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(around(_on_page(drawn, corners((0, 0, 1, 1)))))
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            drawing.shapes += raw.FPDFPath_CountSegments(drawn) > _BOX_SEGMENTS
            _add_path(drawing, drawn, turn)
    return drawing


def _on_page(drawn: pdfium.PdfObject, points: list[Point]) -> list[Point]:
    while drawn is not None:
        matrix = drawn.get_matrix()
        points, drawn = [matrix.on_point(*point) for point in points], drawn.container
    return points


def _outlines(path: pdfium.PdfObject) -> Iterator[list[Point]]:
    points: list[Point] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield _on_page(path, points)
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((x.value, y.value))
    if points:
        yield _on_page(path, points)


def _add_path(drawing: Drawing, path: pdfium.PdfObject, turn: int) -> None:
    """The frame of a box or a stamp is closed, and strikes nothing out. A thin box is a line."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    outlines = list(_outlines(path)) if filled.value or stroked.value else []
    for points in outlines:
        left, bottom, right, top = bounds = around(points)
        if top - bottom < _THIN_POINTS:
            drawing.strokes.append(((left, (top + bottom) / 2), (right, (top + bottom) / 2)))
        elif right - left < _THIN_POINTS:
            drawing.strokes.append((((left + right) / 2, bottom), ((left + right) / 2, top)))
        elif stroked.value and points[0] != points[-1]:
            drawing.strokes += pairwise(points)
        elif filled.value and len(outlines) == 1 and _is_opaque(path):
            drawing.patches.append((turn, bounds))


def _is_opaque(path: pdfium.PdfObject) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return alpha.value == _OPAQUE and not raw.FPDFPageObj_HasTransparency(path)


def marked(words: Sequence[tuple[Word, int]], drawing: Drawing, frame: Frame) -> list[Word]:
    """The words as the drawing leaves them: struck, in doubt, or as they were."""
    strokes = [(frame.upright(start), frame.upright(end)) for start, end in drawing.strokes]
    patches = [(turn, frame.extent(bounds)) for turn, bounds in drawing.patches]
    result = []
    rules = sorted((x0, min(y0, y1), max(y0, y1)) for (x0, y0), (x1, y1) in strokes if abs(x1 - x0) < 1)
    for word, drawn in words:
        word = replace(word, ends_cell=_is_ruled_off(word, rules))
        turn = drawing.order.get(drawn)
        is_hidden = turn is not None and any(turn < later and _hides(patch, word) for later, patch in patches)
        share = sum(_share(stroke, word) for stroke in strokes)
        if is_hidden:
            result.append(replace(word, is_struck=True, is_unsure=word.has_digit))
        elif share >= _STRUCK_SHARE:
            result.append(replace(word, is_struck=True))
        elif share >= _TOUCHED_SHARE and word.has_digit:
            result.append(replace(word, is_struck=True, is_unsure=True))
        else:
            result.append(word)
    return result + [mark for stroke in strokes if (mark := _crossing_out(stroke, result))]


def _is_ruled_off(word: Word, rules: Sequence[tuple[float, float, float]]) -> bool:
    near = rules[bisect(rules, (word.right,)) : bisect(rules, (word.right + word.height,))]
    return any(top < word.middle < bottom for _, top, bottom in near)


def _hides(patch: tuple[float, float, float, float], word: Word) -> bool:
    left, top, right, bottom = patch
    return top < word.middle < bottom and min(right, word.right) - max(left, word.left) > word.height / 2


def _share(stroke: Stroke, word: Word) -> float:
    """How much of the word's width the stroke runs through."""
    (x0, y0), (x1, y1) = stroke
    top, bottom = word.top + _CORE_MARGIN * word.height, word.bottom - _CORE_MARGIN * word.height
    if word.is_apart or word.width <= 0 or max(y0, y1) < top or min(y0, y1) > bottom:
        return 0.0
    if y0 != y1:
        x0, x1 = (x0 + (x1 - x0) * min(1.0, max(0.0, (y - y0) / (y1 - y0))) for y in (top, bottom))
    return max(0.0, min(max(x0, x1), word.right) - max(min(x0, x1), word.left)) / word.width


def _crossing_out(stroke: Stroke, words: Sequence[Word]) -> Word | None:
    """A long slanting line through the print may cancel the note, even if it misses every figure."""
    (x0, y0), (x1, y1) = stroke
    reach = min(abs(x1 - x0), abs(y1 - y0))
    crossed = [word for word in words if reach > _CROSSED_OUT_HEIGHTS * word.height and _share(stroke, word)]
    if len(crossed) < _CROSSED_OUT_WORDS:
        return None
    return replace(crossed[0], text=UNREAD_INK, is_unsure=True, is_struck=False, is_apart=True)

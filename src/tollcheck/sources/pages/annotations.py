"""Form fields, comments and pen marks, which a PDF keeps outside the page's own content."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct, field

from tollcheck.sources.pages.drawing import Stroke
from tollcheck.sources.pages.frames import Frame, Rectangle, around, overlap
from tollcheck.sources.pages.text_layer import CAPITAL_EMS, SPACE_EMS
from tollcheck.sources.pages.words import Word

_PRINTED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_NOT_WRITING = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_TICK_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TYPED_POINTS = 10.0


class Typed(Struct, frozen=True):
    """Text in a field stands in its row. A comment stands apart, and a picture of the page does not show it."""

    text: str
    bounds: Rectangle
    is_field: bool
    is_comment: bool


class Annotations(Struct):
    typed: list[Typed] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    stamps: list[Rectangle] = field(default_factory=list)


def flatten(page: pdfium.PdfPage) -> Annotations:
    """Note what the annotations say, and merge those that print text into the page, which must then be loaded anew."""
    found = Annotations()
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        is_printed = bool(annotation) and _note(annotation, page, found)
        raw.FPDFPage_CloseAnnot(annotation)
        if not is_printed:
            raw.FPDFPage_RemoveAnnot(page, index)
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return found


def _note(annotation: Any, page: pdfium.PdfPage, found: Annotations) -> bool:
    """Add the annotation to what is found, and say if its appearance is print to be read."""
    subtype, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
    if subtype in _NOT_WRITING or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return False
    raw.FPDFAnnot_GetRect(annotation, rect)
    bounds = around([(rect.left, rect.bottom), (rect.right, rect.top)])
    text, is_printed = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")), subtype in _PRINTED
    if subtype == raw.FPDF_ANNOT_WIDGET:
        text, is_printed = _field(annotation, page)
    elif subtype == raw.FPDF_ANNOT_STAMP:
        found.stamps.append(bounds)
    found.strokes += _strokes(annotation, subtype, bounds)
    if text.strip():
        found.typed.append(Typed(text, bounds, subtype == raw.FPDF_ANNOT_WIDGET, subtype not in _PRINTED))
    return is_printed


def _field(widget: Any, page: pdfium.PdfPage) -> tuple[str, bool]:
    """A tick is drawn with a symbol font's "4", so its appearance must not be read."""
    if not page.formenv:
        return _string(partial(raw.FPDFAnnot_GetStringValue, widget, b"V")), True
    kind = raw.FPDFAnnot_GetFormFieldType(page.formenv, widget)
    if kind in _TICK_BOXES:
        return "[x]" if raw.FPDFAnnot_IsChecked(page.formenv, widget) else "[ ]", False
    if kind in _TYPED_FIELDS:
        return _string(partial(raw.FPDFAnnot_GetFormFieldValue, page.formenv, widget)), True
    return "", False


def _string(get: Callable[[Any, int], int]) -> str:
    size = get(None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _strokes(annotation: Any, subtype: int, bounds: Rectangle) -> Iterator[Stroke]:
    if subtype in (raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_REDACT):
        for left, bottom, right, top in list(_marked_areas(annotation)) or [bounds]:
            if right - left >= top - bottom:
                yield (left, (top + bottom) / 2), (right, (top + bottom) / 2)
            else:
                yield (left, bottom), (right, top)
    elif subtype == raw.FPDF_ANNOT_LINE:
        start, end = raw.FS_POINTF(), raw.FS_POINTF()
        if raw.FPDFAnnot_GetLine(annotation, start, end):
            yield (start.x, start.y), (end.x, end.y)
    elif subtype == raw.FPDF_ANNOT_INK:
        for index in range(raw.FPDFAnnot_GetInkListCount(annotation)):
            points = (raw.FS_POINTF * raw.FPDFAnnot_GetInkListPath(annotation, index, None, 0))()
            raw.FPDFAnnot_GetInkListPath(annotation, index, points, len(points))
            yield from pairwise((point.x, point.y) for point in points)


def _marked_areas(annotation: Any) -> Iterator[Rectangle]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            yield around([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)])


def unprinted(typed: Sequence[Typed], words: Sequence[Word], frame: Frame) -> Iterator[Word]:
    """Words for what was typed and is not among the page's words: comments, and fields that have no appearance."""
    for each in reversed(typed):
        box = frame.box([each.bounds])
        printed = "".join(word.text for word in words if overlap(word.box, box))
        if not each.is_comment and _is_shown(each, printed):
            continue
        left, top, right, bottom = frame.extent(each.bounds)
        middle, half = (top + bottom) / 2, CAPITAL_EMS * _TYPED_POINTS / 2
        for line in filter(str.strip, each.text.splitlines()):
            text, space = " ".join(line.split()), SPACE_EMS * _TYPED_POINTS
            end = min(right, left + len(text) * half * 2)
            yield Word(text, left, middle - half, end, middle + half, box, space, is_apart=not each.is_field)
            middle += _TYPED_POINTS if each.is_field else 0


def _is_shown(typed: Typed, printed: str) -> bool:
    """A field may show its value with thousands marks that the value itself does not have."""
    shown = "".join(filter(str.isalnum, printed)).casefold()
    parts = ["".join(filter(str.isalnum, part)).casefold() for part in typed.text.split()]
    return not typed.text.startswith("[") and all(part in shown for part in parts)

"""Open a PDF, take each page's words, and tell which pages are scans."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.limits import MAX_PAGES, MAX_PIXELS
from tollcheck.core.places import Box
from tollcheck.sources.pages.annotations import Annotations, flatten, unprinted
from tollcheck.sources.pages.drawing import drawing_of, marked
from tollcheck.sources.pages.frames import Frame, overlap
from tollcheck.sources.pages.papers import Unreadable, damaged, too_large, too_many
from tollcheck.sources.pages.text_layer import facing, glyphs_of, words_of
from tollcheck.sources.pages.words import UNREAD_INK, Word

# PDFium must not be entered by two threads at once, even for different documents.
_PDFIUM = threading.RLock()
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_POINTS_AN_INCH = 72
_PICTURE_SHARE = 0.15
_LETTERHEAD_WORDS = 60
_SCANNER_STAMP_ROWS = 3
_GARBLED_SHARE = 0.2
_OUTLINED_SHAPES = 40


class PdfPage(Struct, frozen=True):
    """A page `wants_ocr` if it shows writing that is not in `words`. It `is_scan` if `words` are of no use alone.

    `comments` are the words that a picture of the page would not show.
    """

    words: Sequence[Word]
    comments: Sequence[Word]
    wants_ocr: bool
    is_scan: bool


class Raster(Struct, frozen=True):
    """Pixels, row after row: one grey byte each, or red, green and blue."""

    width: int
    height: int
    pixels: bytes


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in _LOCKED:
                raise Unreadable("the PDF is locked with a password", "Save a copy without the password.") from error
            raise damaged("PDF") from error
        with closing(document):
            try:
                if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                    document.init_forms()
                yield document
            except pdfium.PdfiumError as error:
                raise damaged("PDF") from error


def read_pages(data: bytes) -> list[PdfPage | Unreadable]:
    with _opened(data) as document:
        if len(document) > MAX_PAGES:
            raise too_many("pages", MAX_PAGES)
        pages: list[PdfPage | Unreadable] = []
        for index in range(len(document)):
            try:
                pages.append(_read_page(document, index))
            except pdfium.PdfiumError:
                pages.append(damaged("page"))
            except Unreadable as unreadable:
                pages.append(unreadable)
        return pages


def _read_page(document: pdfium.PdfDocument, index: int) -> PdfPage:
    with closing(document[index]) as page:
        frame = Frame(page.get_bbox(), page.get_rotation())
        if frame.bounds[0] >= frame.bounds[2] or frame.bounds[1] >= frame.bounds[3]:
            raise damaged("page")
        if raw.FPDFPage_GetAnnotCount(page) <= 0:
            return _contents(page, frame, Annotations())
        annotations = flatten(page)
    with closing(document[index]) as page:
        return _contents(page, frame, annotations)


def _contents(page: pdfium.PdfPage, frame: Frame, annotations: Annotations) -> PdfPage:
    glyphs, drawing = glyphs_of(page, frame), drawing_of(page)
    frame = facing(frame, glyphs)
    drawing.strokes += annotations.strokes
    printed = marked(words_of(glyphs, frame), drawing, frame)
    comments = list(unprinted([each for each in annotations.typed if each.is_comment], printed, frame))
    words = [*printed, *unprinted(annotations.typed, printed, frame)]
    pictures = [frame.box([picture]) for picture in drawing.pictures]
    is_garbled = sum(UNREAD_INK in word.text for word in printed) > _GARBLED_SHARE * len(printed)
    has_little_text = len({round(word.bottom) for word in printed}) <= _SCANNER_STAMP_ROWS
    is_pictured = _has_pictured_writing(pictures, printed)
    is_drawn = drawing.shapes > _OUTLINED_SHAPES or bool(not printed and (pictures or drawing.shapes))
    is_scan = is_garbled or (has_little_text and (is_pictured or is_drawn))
    has_pictured_stamp = any(overlap(stamp, picture) for stamp in annotations.stamps for picture in drawing.pictures)
    comments = [replace(word, is_apart=True) for word in comments]
    return PdfPage(words, comments, is_scan or is_pictured or has_pictured_stamp, is_scan)


def _has_pictured_writing(pictures: Sequence[Box], words: Sequence[Word]) -> bool:
    """Whether pictures take up too much of the page to be logos, and are not the letterhead under a page of text."""
    if sum((box.right - box.left) * (box.bottom - box.top) for box in pictures) < _PICTURE_SHARE:
        return False
    return sum(any(overlap(word.box, box) for box in pictures) for word in words) < _LETTERHEAD_WORDS


def render(data: bytes, index: int, dpi: int, longest_side: int, *, in_colour: bool) -> Raster:
    """The page as a viewer shows it, with its fields and annotations."""
    with _opened(data) as document:
        if not 0 <= index < len(document):
            raise Unreadable("there is no such page", f"The file has {len(document)}.")
        with closing(document[index]) as page:
            for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
                width, height = picture.get_px_size()
                if width * height > MAX_PIXELS:
                    raise too_large()
            scale = min(dpi / _POINTS_AN_INCH, longest_side / max(*page.get_size(), 1))
            kind = raw.FPDFBitmap_BGR if in_colour else raw.FPDFBitmap_Gray
            with closing(page.render(scale=scale, rev_byteorder=in_colour, force_bitmap_format=kind)) as bitmap:
                pixels, length = bytes(bitmap.buffer), bitmap.width * bitmap.n_channels
                rows = (pixels[start : start + length] for start in range(0, len(pixels), bitmap.stride))
                return Raster(bitmap.width, bitmap.height, b"".join(rows))

"""Make text PDFs and scans from lines of text, with no font but reportlab's own."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

# A PDF page, in points.
PAGE = (595, 420)
MARGIN, COLUMN, LEADING, SIZE = 40, 6.6, 16, 10
# A scan has this many pixels to the point.
SCALE = 3

_FONTS = Path(reportlab.__file__).parent / "fonts"
_CELL = re.compile(r"\S+(?: \S+)*")


def drawn_pdf(*pages: Callable[[Canvas], object], **options: object) -> bytes:
    """A PDF with a page for each function. `options` go to the canvas: `encrypt="password"` locks it."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=PAGE, invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", SIZE)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def place(row: int, column: int) -> tuple[float, float]:
    """Where on a PDF page a row and column of the text begin, both counted from 0."""
    return MARGIN + column * COLUMN, PAGE[1] - MARGIN - row * LEADING


def write(canvas: Canvas, lines: Sequence[str]) -> None:
    """Each cell, parted from the next by two spaces or more, is drawn by itself at its column, the last one first."""
    for row, line in reversed(list(enumerate(lines))):
        for cell in reversed(list(_CELL.finditer(line))):
            canvas.drawString(*place(row, cell.start()), cell[0])


def text_pdf(*pages: Sequence[str]) -> bytes:
    """A text PDF, from the lines of each page. A page takes 22 lines of 78 columns."""
    return drawn_pdf(*(lambda canvas, lines=lines: write(canvas, lines) for lines in pages))


def font(points: float = SIZE, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONTS / ("VeraBd.ttf" if bold else "Vera.ttf"), round(points * SCALE))


def picture(lines: Sequence[str]) -> Image.Image:
    """A clean grey picture of the lines, as large as they need."""
    width, height = 2 * MARGIN + COLUMN * max(map(len, lines)), 2 * MARGIN + LEADING * len(lines)
    image = Image.new("L", (round(width * SCALE), round(height * SCALE)), 255)
    for row, line in enumerate(lines):
        for cell in _CELL.finditer(line):
            ImageDraw.Draw(image).text(_in_picture(row, cell.start()), cell[0], font=font(), fill=0)
    return image


def area(lines: Sequence[str], text: str) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of the first place where the text stands in `picture(lines)`."""
    row, cell = next((row, cell) for row, line in enumerate(lines) for cell in _CELL.finditer(line) if text in cell[0])
    x, y = _in_picture(row, cell.start())
    x += font().getlength(cell[0][: cell[0].index(text)])
    left, top, right, bottom = font().getbbox(text)
    return x + left, y + top, x + right, y + bottom


def _in_picture(row: int, column: int) -> tuple[float, float]:
    return (MARGIN + column * COLUMN) * SCALE, (MARGIN + row * LEADING) * SCALE


def saved(image: Image.Image, kind: str = "PNG", **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def scan(*pages: Sequence[str], kind: str = "PNG", degrees: float = 0) -> bytes:
    """A scan, from the lines of each page, turned anticlockwise. Only "TIFF" and "PDF" take several pages."""
    first, *others = (
        picture(lines).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255) for lines in pages
    )
    several = {"save_all": True, "append_images": others} if others else {}
    return saved(first, kind, dpi=(72 * SCALE, 72 * SCALE), **several)

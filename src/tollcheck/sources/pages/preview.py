"""A picture of a page, for a person to check a line against."""

import io

from PIL import Image

from tollcheck.sources.pages import images, pdf
from tollcheck.sources.pages.papers import Paper, Unreadable, is_pdf

_DPI = 150
_LONGEST_SIDE = 2000


def page_image(paper: Paper, page: int) -> bytes:
    try:
        if is_pdf(paper.data):
            raster = pdf.render(paper.data, page - 1, _DPI, _LONGEST_SIDE, in_colour=True)
            image = Image.frombytes("RGB", (raster.width, raster.height), raster.pixels)
        else:
            image = images.load(paper.data, page - 1, _LONGEST_SIDE, in_colour=True)
    except Unreadable as unreadable:
        raise unreadable.at(paper, f"page {page}") from unreadable
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3, icc_profile=None)
    return png.getvalue()

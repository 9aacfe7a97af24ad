"""The pages of a PNG, JPEG or TIFF, as a viewer shows them."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageFile, ImageOps, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from tollcheck.core.limits import MAX_PIXELS, MAX_SCANNED_PAGES
from tollcheck.sources.pages.papers import Unreadable, damaged, too_large, too_many

_DECODING_FAULTS = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, struct.error)
_ORIENTATION_TAG = 0x0112
_ON_ITS_SIDE = (5, 6, 7, 8)
_MAX_PIXEL_ASPECT = 4
_SQUARE_ENOUGH = 1.05


@contextmanager
def _opened(data: bytes) -> Iterator[ImageFile.ImageFile]:
    """By the format's own class, since Image.open warns on stderr of a size that is checked and reported here."""
    kinds = {b"\x89": PngImagePlugin.PngImageFile, b"\xff": JpegImagePlugin.JpegImageFile}
    try:
        with kinds.get(data[:1], TiffImagePlugin.TiffImageFile)(io.BytesIO(data)) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise too_large() from error
    except _DECODING_FAULTS as error:
        raise damaged("image") from error


def count_pages(data: bytes) -> int:
    """A TIFF whose chain of pages is broken counts the page where it breaks, which is then found to be damaged."""
    with _opened(data) as image:
        if image.format != "TIFF":
            return 1
        for index in range(1, MAX_SCANNED_PAGES + 1):
            try:
                image.seek(index)
            except EOFError:
                return index
            except _DECODING_FAULTS:
                return index + 1
    raise too_many("scanned pages", MAX_SCANNED_PAGES)


def load(data: bytes, index: int, longest_side: int, *, in_colour: bool) -> Image.Image:
    """Turned as its EXIF says, on white, with square pixels, and no longer than `longest_side`."""
    with _opened(data) as image:
        try:
            image.seek(index)
        except EOFError as error:
            raise Unreadable("there is no such page", "Ask for an earlier one.") from error
        if image.width * image.height > MAX_PIXELS:
            raise too_large()
        aspect = _pixel_aspect(image)
        page = _on_white(ImageOps.exif_transpose(image), "RGB" if in_colour else "L")
    width, height = page.width * max(1.0, 1 / aspect), page.height * max(1.0, aspect)
    scale = min(1.0, longest_side / max(width, height))
    return page.resize((max(1, round(width * scale)), max(1, round(height * scale))), Image.Resampling.BICUBIC)


def _pixel_aspect(image: Image.Image) -> float:
    """A pixel's height over its width as shown: about 2 in a standard fax."""
    across, down = (float(each) for each in image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    if not (across > 0 and down > 0 and _SQUARE_ENOUGH < max(across / down, down / across) < _MAX_PIXEL_ASPECT):
        return 1.0
    return down / across if image.getexif().get(_ORIENTATION_TAG) in _ON_ITS_SIDE else across / down


def _on_white(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Converting deep grey straight to 8 bits would clip it to white.
        deep = image.convert("F")
        scale = 255 / (max(deep.getextrema()) or 1)  # type: ignore[operator]
        return deep.point(lambda value: value * scale).convert("L").convert(mode)
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(mode)
    return image.convert(mode)

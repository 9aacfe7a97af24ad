"""A scanned page as words. Only this file may be imported where the `ocr` extra is not installed."""

from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

from tollcheck.sources.pages.papers import Unreadable, is_pdf
from tollcheck.sources.pages.words import Word

_MODULES = ("rapidocr", "onnxruntime", "cv2", "numpy")
_DPI = 300
_LONGEST_SIDE = 3600


def engine_version() -> str | None:
    """What the results depend on beside this package, or None if it is not installed."""
    try:
        if all(find_spec(module) for module in _MODULES):
            return ", ".join(f"{name} {version(name)}" for name in ("rapidocr", "onnxruntime"))
    except PackageNotFoundError:
        pass
    return None


def read_scan(data: bytes, index: int) -> list[Word] | Unreadable:
    """One page of a PDF or an image. It may be called from several threads at once."""
    try:
        return _read(data, index)
    except Unreadable as unreadable:
        return unreadable
    except ImportError as error:
        remedy = 'Run `pip install --force-reinstall ".[ocr]"` in the tollcheck folder.'
        return Unreadable(f"a scan, and OCR cannot be loaded: {error}", remedy)


def _read(data: bytes, index: int) -> list[Word]:
    import numpy as np

    from tollcheck.sources.pages import images, pdf
    from tollcheck.sources.pages.ocr.page import read_page

    if not is_pdf(data):
        return read_page(np.asarray(images.load(data, index, _LONGEST_SIDE, in_colour=False)))
    raster = pdf.render(data, index, _DPI, _LONGEST_SIDE, in_colour=False)
    return read_page(np.frombuffer(raster.pixels, np.uint8).reshape(raster.height, raster.width))

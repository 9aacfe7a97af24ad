"""PDFs, scans and photos as located lines. The libraries that read them are imported on first use."""

from collections.abc import Callable, Sequence

from tollcheck.core.places import Line
from tollcheck.sources.pages.papers import Pages, Paper, is_paper

__all__ = ["Pages", "Paper", "is_paper", "page_image", "read_papers", "read_text_pdf"]


def read_papers(papers: Sequence[Paper], progress: Callable[[int, int], None] | None = None) -> list[Pages]:
    """Read each paper, by OCR where it must be. Bad input goes in `unread`, and raises nothing.

    `progress` is called, in the caller's thread, with how many pages OCR has done and how many it has to do.
    """
    from tollcheck.sources.pages import batch

    return batch.read_papers(papers, progress)


def read_text_pdf(paper: Paper) -> tuple[Line, ...]:
    """The text layer of a statement or contract. Raises InputError if the PDF is locked, damaged or a scan."""
    from tollcheck.sources.pages import batch

    return batch.read_text_pdf(paper)


def page_image(paper: Paper, page: int) -> bytes:
    """A PNG of a page as a viewer shows it, which is what `Line.box` refers to. Raises InputError if there is none."""
    from tollcheck.sources.pages import preview

    return preview.page_image(paper, page)

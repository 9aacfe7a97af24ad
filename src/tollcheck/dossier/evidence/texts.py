"""The text of a source, as a person would see it."""

import html
import re

from tollcheck.core.places import Line
from tollcheck.sources import pages
from tollcheck.sources.formats import Format, format_of, lines_of
from tollcheck.sources.formats.blobs import Blob
from tollcheck.sources.formats.html import html_as_text
from tollcheck.sources.formats.mail import read_mail
from tollcheck.sources.formats.text import decode

LONGEST_TEXT = 5_000_000

_PAGE = re.compile(r"\s*<(?:!--|!doctype|\?xml|[a-z][a-z0-9]*[\s>])", re.I)
_TITLE = re.compile(r"<title>([^<]*)</title>", re.I)
# Web pages are laid out with blocks that mail and exports do not have.
_BLOCK = re.compile(
    r"(?=</?(?:address|article|aside|button|caption|dd|figcaption|footer|header|main|nav|option|section|summary)[\s>])",
    re.I,
)


def text_of(blob: Blob) -> str:
    """A blank line parts two blocks of a web page. Raises InputError if there is no text."""
    match format_of(blob):
        case Format.PDF | Format.IMAGE:
            text = _paper_text(blob)
        case Format.MAIL:
            text = "\n".join(line.text for line in read_mail(blob)[0])
        case Format.WORKBOOK:
            text = "\n\n".join(line.text for line in lines_of(blob))
        case Format.TEXT:
            text = decode(blob)
            text = _page_text(text, blob) if _PAGE.match(text) else "\n".join(text.splitlines())
    if not text.strip():
        raise blob.error("there is no text in it", "Save the page as you see it, or print it to PDF.")
    if len(text) > LONGEST_TEXT:
        raise blob.error(f"its text is over {LONGEST_TEXT:,} characters", "Save the part that matters.")
    return text


def _page_text(page: str, blob: Blob) -> str:
    title = [html.unescape(found[1]).strip()] if (found := _TITLE.search(page)) else []
    lines = html_as_text(_BLOCK.sub("<br>", page), blob).split("\n")
    return "\n\n".join([*title, *(re.sub(r"^(?:> )+", "", line) for line in lines)])


def _paper_text(blob: Blob) -> str:
    (read,) = pages.read_papers([pages.Paper(blob.file, blob.data, blob.part)])
    if read.unread and not read.lines:
        raise read.unread[0]
    return "\n".join(map(_without_unsure_digits, read.lines))


def _without_unsure_digits(line: Line) -> str:
    """A figure that OCR was not sure of is evidence for nothing."""
    text = line.text
    for start, end in line.unsure:
        text = text[:start] + re.sub(r"\d", "?", text[start:end]) + text[end:]
    return text

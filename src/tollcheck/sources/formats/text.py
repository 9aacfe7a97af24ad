"""Text as located lines."""

from itertools import count, repeat

from charset_normalizer import from_bytes

from tollcheck.core.places import Line
from tollcheck.sources.formats.blobs import Blob

MAX_BYTES = 50_000_000


def decode(blob: Blob) -> str:
    if len(blob.data) > MAX_BYTES:
        raise blob.error(f"the text is over {MAX_BYTES // 10**6} MB", "Split it into smaller files.")
    # ASCII is named because the library then spares itself the guess at a language.
    # Bytes that are sound UTF-8 are UTF-8, however like Western prose they would read as Windows-1252.
    matches = from_bytes(blob.data, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"])
    decoded = min(matches, key=lambda match: match.encoding not in ("ascii", "utf_8"), default=None)
    if decoded is None:
        remedy = "If it is text, save it as UTF-8; if not, print it to PDF."
        raise blob.error("the file is damaged, or in no format that tollcheck reads", remedy)
    return str(decoded)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str, blob: Blob) -> tuple[Line, ...]:
    texts = with_plain_line_ends(text).split("\n")
    return tuple(map(Line, repeat(blob.file), count(1), texts, repeat(blob.part)))

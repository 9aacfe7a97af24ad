"""Text as located lines."""

from collections.abc import Iterable
from itertools import count, repeat

from charset_normalizer import from_bytes

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_LINE_LENGTH, MAX_LINES, MAX_TEXT_BYTES
from tollcheck.core.places import Line
from tollcheck.sources.formats.blobs import Blob

# ASCII is named because the library then spares itself the guess at a language.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def decode(blob: Blob) -> str:
    if len(blob.data) > MAX_TEXT_BYTES:
        raise blob.error(MAX_TEXT_BYTES.cause, "Split it into smaller files.")
    # Bytes that are sound UTF-8 are UTF-8, however like Western prose they would read as Windows-1252.
    matches = from_bytes(blob.data, steps=2, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    decoded = min(matches, key=lambda match: match.encoding not in ("ascii", "utf_8"), default=None)
    if decoded is None:
        remedy = "If it is text, save it as UTF-8; if not, print it to PDF."
        raise blob.error("the file is damaged, or in no format that tollcheck reads", remedy)
    return str(decoded)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str, blob: Blob) -> tuple[Line, ...]:
    texts = with_plain_line_ends(text).split("\n", MAX_LINES)
    if len(texts) > MAX_LINES and texts[-1]:
        raise blob.error(MAX_LINES.cause, "Split it into smaller files.")
    lines = tuple(map(Line, repeat(blob.file), count(1), texts, repeat(blob.part)))
    if len(text) > MAX_LINE_LENGTH:
        check_lengths(lines)
    return lines


def check_lengths(lines: Iterable[Line]) -> None:
    for line in lines:
        if len(line.text) > MAX_LINE_LENGTH:
            raise InputError(line, MAX_LINE_LENGTH.cause, "Shorten it, or save the file again with its line breaks.")

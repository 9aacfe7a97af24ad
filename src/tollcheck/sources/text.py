"""A text file as located lines."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line

MAX_BYTES = 50_000_000

_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a spreadsheet, office document or archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or office document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"II*\x00": "an image",
    b"MM\x00*": "an image",
    b"{\\rtf": "a rich text document",
}


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(str(path), "there is no such file", "Check the path.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(str(path), f"the file is over {MAX_BYTES // 10**6} MB", "Split it into smaller files.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(str(path), f"the file cannot be opened: {error.strerror}", "Check its permissions.") from error
    for signature, name in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(str(path), f"this is {name}, and only text is read", "Save it as CSV or plain text.")
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InputError(str(path), "this is not UTF-8, UTF-16 or Windows-1252 text", "Save it as UTF-8 text.")
    return str(decoded)


def read_lines(path: Path) -> tuple[Line, ...]:
    name = str(path)
    return tuple(Line(name, n, text) for n, text in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1))

"""A MIME message as its own lines, and its attachments."""

import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.parser import BytesParser
from email.policy import EmailPolicy
from typing import Any

from tollcheck.core.limits import MAX_LINE_LENGTH, MAX_MAIL_LINES
from tollcheck.core.places import Line
from tollcheck.sources.formats.blobs import Blob
from tollcheck.sources.formats.html import html_as_text
from tollcheck.sources.formats.text import decode, split_lines

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_NOT_PAPERWORK = ("signature", "calendar", "vcard")
_LARGEST_LOGO = 30_000


class _LongHeader(Exception):
    pass


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        """The library takes time by the square of a header's length."""
        if len(value) > MAX_LINE_LENGTH:
            raise _LongHeader
        return super().header_fetch_parse(name, value)


def read_mail(blob: Blob) -> tuple[tuple[Line, ...], list[Blob]]:
    """Line numbers count the message as it is shown: its five main headers, an empty line, and the body."""
    if max(blob.data.count(b"\n"), blob.data.count(b"\r")) > MAX_MAIL_LINES:
        raise blob.error(MAX_MAIL_LINES.cause, "Save its text and its attachments by themselves.")
    try:
        parser: BytesParser[Any] = BytesParser(EmailMessage, policy=_Policy())
        message = parser.parsebytes(blob.data.removeprefix(b"\xef\xbb\xbf"))
        headers = [f"{name}: {' '.join(str(message[name]).split())}" for name in _HEADERS if message[name]]
        texts, attachments = [], []
        for number, part in enumerate(_parts(message), 1):
            if _is_body(part):
                texts.append(_text(part, blob))
            elif _is_paperwork(part):
                name = _whole(part.get_filename() or f"part {number}")
                attachments.append(Blob(blob.file, _bytes(part), f"{blob.part} > {name}" if blob.part else name))
    except _LongHeader as error:
        raise blob.error(f"a header is {MAX_LINE_LENGTH.cause}", "Save its text by itself.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise blob.error("the mail is damaged", "Save it from the mail program again.") from error
    if any(type(each).__name__.endswith("BoundaryNotFoundDefect") for each in message.defects):
        raise blob.error("the mail is cut short", "Save it from the mail program again.")
    return split_lines(_whole("\n".join([*headers, "", *texts])), blob), attachments


def _whole(text: str) -> str:
    """Some character sets can spell half of a character, which nothing can print."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives the richest is taken, since plain text loses striking out and the cells of a table."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        inner = [each for each in inner if each.is_multipart() or _is_body(each)][-1:]
    for each in inner:
        yield from _parts(each)


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _is_paperwork(part: EmailMessage) -> bool:
    is_in_the_text = part.get_content_maintype() == "image" and part["Content-ID"] and not part.is_attachment()
    is_logo = is_in_the_text and len(_bytes(part)) < _LARGEST_LOGO
    return not is_logo and not part.get_content_subtype().endswith(_NOT_PAPERWORK)


def _bytes(part: EmailMessage) -> bytes:
    if part.get_content_type() == "message/rfc822":
        return b"MIME-Version: 1.0\n" + bytes(part.get_content())
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(part: EmailMessage, blob: Blob) -> str:
    text: str = part.get_content() if part.get_content_charset() else decode(Blob(blob.file, _bytes(part), blob.part))
    return html_as_text(text, blob) if part.get_content_subtype() == "html" else text

"""Part a sheet into the messages of its mail thread, if it is one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tollcheck.core.places import Line

_QUOTE = re.compile(r"\s*(?:> ?)*")
_HEADER = re.compile(r"(from|to|cc|bcc|date|sent|subject|reply-to|importance|attachments?|[\w]+(?:-\w+)+):\s*", re.I)
_WROTE = re.compile(r"(?:on .{5,120}|.{2,80}) wrote:\s*$", re.I)
_FORWARD = re.compile(r"[-_ ]*(?:original message|forwarded message|begin forwarded message)[-_: ]*$", re.I)


@dataclass(slots=True)
class Message:
    """Lines, each with the column where its own text starts."""

    headers: dict[str, tuple[Line, int]] = field(default_factory=dict)
    body: list[tuple[Line, int]] = field(default_factory=list)

    @property
    def has_text(self) -> bool:
        return any(line.text[column:].strip() for line, column in self.body)


def messages(lines: Sequence[Line]) -> list[Message]:
    """Newest first. A sheet that is not mail is one message with no headers."""
    columns = [len(quote[0]) if (quote := _QUOTE.match(line.text)) else 0 for line in lines]
    texts = [line.text[column:] for line, column in zip(lines, columns, strict=True)]
    found, depth, position = [Message()], 0, 0
    while position < len(lines):
        line, column, text = lines[position], columns[position], texts[position]
        quoted = line.text.count(">", 0, column) if found[0].headers else 0
        headers = _header_block(texts, position)
        wrote = _WROTE.match(text) if found[0].headers else None
        if (headers or wrote or (text.strip() and quoted != depth)) and found[-1].has_text:
            found.append(Message())
        depth = quoted if text.strip() else depth
        for offset, header in enumerate(headers):
            at = position + offset
            found[-1].headers[header[1].lower()] = (lines[at], columns[at] + header.end())
        if wrote:
            found[-1].headers |= {"from": (line, column), "date": (line, column)}
        elif not headers and not _FORWARD.match(text):
            found[-1].body.append((line, column))
        position += len(headers) or 1
    return found


def _header_block(texts: Sequence[str], position: int) -> list[re.Match[str]]:
    """A form's From and To are not mail headers: mail has a subject, or an address."""
    block: list[re.Match[str]] = []
    for text in texts[position : position + 30]:
        if not (header := _HEADER.match(text)):
            break
        block.append(header)
    named = {header[1].lower(): header.string for header in block}
    is_mail = "from" in named and ("subject" in named or "sent" in named or "@" in named["from"])
    return block if is_mail or ("subject" in named and not position) else []

"""Part a sheet into the messages of its mail thread, if it is one."""

import re
from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct, field

from tollcheck.core.places import Line

_QUOTE = re.compile(r"\s*(?:> ?)*")
_HEADER = re.compile(r"(from|to|cc|bcc|date|sent|subject|reply-to|importance|attachments?|[\w]+(?:-\w+)+):\s*", re.I)
_NEXT_HEADER = re.compile(r"(?:\s\s|\t)\s*(to|cc|date|sent|subject|re):\s*", re.I)
_ZONE = re.compile(r":\d\d (?:[-+]\d{4}|GMT|UTC?|[ECMP][SD]T)\b")
_WROTE = re.compile(r"(?:on .{5,120}|.{2,80}) wrote:\s*$", re.I)
_FORWARD = re.compile(r"[-_ ]*(?:original message|forwarded message|begin forwarded message)[-_: ]*$", re.I)


class Message(Struct):
    """Body lines, each with the column where its own text starts, and headers with the span of each value."""

    headers: dict[str, tuple[Line, int, int]] = field(default_factory=dict)
    body: list[tuple[Line, int]] = field(default_factory=list)

    def zone(self, otherwise: timedelta) -> timedelta:
        """How far its date is ahead of universal time."""
        line, start, end = self.headers.get("date") or self.headers.get("sent") or (Line("", 0, ""), 0, 0)
        if not _ZONE.search(line.text, start, end):
            return otherwise
        from email.utils import parsedate_tz

        parsed = parsedate_tz(line.text[start:end])
        return timedelta(seconds=parsed[9] or 0) if parsed else otherwise

    @property
    def has_text(self) -> bool:
        return any(line.text[column:].strip() for line, column in self.body)


def is_mail(lines: Sequence[Line]) -> bool:
    for line in lines[:30]:
        text = _QUOTE.sub("", line.text, count=1)
        if text and not _FORWARD.match(text):
            return bool(_HEADER.match(text) and messages(lines[:30])[0].headers)
    return False


def messages(lines: Sequence[Line]) -> list[Message]:
    """Newest first. A sheet that is not mail is one message with no headers."""
    columns = [len(quote[0]) if (quote := _QUOTE.match(line.text)) else 0 for line in lines]
    texts = [line.text[column:] for line, column in zip(lines, columns, strict=True)]
    found, depth, position = [Message()], 0, 0
    current, by_depth = found[0], {0: found[0]}
    while position < len(lines):
        line, column, text = lines[position], columns[position], texts[position]
        quoted = line.text.count(">", 0, column) if found[0].headers else 0
        headers = _header_block(texts, position, quoted > depth or bool(found[0].headers))
        wrote = _WROTE.match(text) if found[0].headers else None
        is_begun = current.has_text or (current is found[0] and bool(current.headers))
        if text.strip() and quoted < depth and quoted in by_depth and not (headers or wrote):
            # A reply may be written under what it quotes, or between its lines.
            current = by_depth[quoted]
        elif (headers or wrote or (text.strip() and quoted != depth)) and is_begun:
            found.append(current := Message())
        if text.strip():
            depth = quoted
            by_depth |= {} if wrote else {depth: current}
        for offset, header in enumerate(headers):
            at = position + offset
            for name, start, end in header:
                current.headers[name] = (lines[at], columns[at] + start, columns[at] + end)
        if wrote:
            current.headers |= dict.fromkeys(("from", "date"), (line, column, len(line.text)))
        elif not headers and not _FORWARD.match(text):
            current.body.append((line, column))
        position += len(headers) or 1
    return found


def _header_block(texts: Sequence[str], position: int, in_thread: bool) -> list[list[tuple[str, int, int]]]:
    """The headers on each line of a block. A form's From and To are not mail: mail has a subject, or an address."""
    block: list[list[tuple[str, int, int]]] = []
    for text in texts[position : position + 30]:
        if not (first := _HEADER.match(text)):
            break
        found = [first, *_NEXT_HEADER.finditer(text)]
        ends = [*(each.start() for each in found[1:]), len(text)]
        names = ["subject" if each[1].lower() == "re" else each[1].lower() for each in found]
        block.append([(name, each.end(), end) for name, each, end in zip(names, found, ends, strict=True)])
    named = {
        name: text[start:end]
        for text, line in zip(texts[position : position + 30], block, strict=False)
        for name, start, end in line
    }
    is_mail = "from" in named and ("subject" in named or "@" in named["from"] or in_thread)
    return block if is_mail or ("subject" in named and not position) else []

"""HTML as the lines that a person sees, keeping what bears on a note: table cells, quoting and striking out."""

import re
from collections import Counter
from html.parser import HTMLParser

from tollcheck.core.limits import MAX_LINE_LENGTH, MAX_LINES, MAX_TAG_DEPTH, MAX_TEXT_BYTES, Limit
from tollcheck.sources.formats.blobs import Blob

_BLOCKS = {"p", "div", "br", "li", "hr", "pre", "table", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "dt"}
_UNSEEN = {"head", "style", "script", "title"}
_STRUCK = {"s", "del", "strike"}
_EMPTY = {"br", "hr", "img", "meta", "link", "input", "col", "wbr"}
_MOST_STRAY_BRACKETS = 100
_ENDED_BY_THE_NEXT = {"p", "li", "dt", "dd", "option"}


def html_as_text(html: str, blob: Blob) -> str:
    parser = _Lines(blob)
    try:
        parser.feed(html)
        # What is left is never closed. The library would search on from each "<" in it.
        if parser.rawdata.count("<") > _MOST_STRAY_BRACKETS:
            raise ValueError("a tag is never closed")
        parser.close()
    except (AssertionError, ValueError) as error:  # The library's ways to refuse a declaration or a character's number.
        raise blob.error("the HTML is damaged", "Save it again, or print it to PDF.") from error
    parser.end_line()
    return "\n".join(parser.lines)


class _Lines(HTMLParser):
    """A row of several cells is one line, with bars between them. A row of one cell only lays out the page."""

    def __init__(self, blob: Blob) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._blob = blob
        self._text, self._size = "", 0
        self._within: Counter[str] = Counter()
        self._open: list[tuple[str, str]] = []
        self._rows: list[list[int]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = (dict(attrs).get("style") or "").replace(" ", "").lower()
        effect = "unseen" if tag in _UNSEEN or "display:none" in style else ""
        effect = effect or ("struck" if tag in _STRUCK or "line-through" in style else "")
        if tag in ("td", "th", "tr", "body"):
            self._close_unclosed(tag)
        elif tag in _ENDED_BY_THE_NEXT and self._open and self._open[-1][0] == tag:
            self.handle_endtag(tag)
        if tag in _BLOCKS or tag in ("td", "th", "tr"):
            self.end_line()
        if tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            span = dict(attrs).get("colspan") or "1"
            self._rows[-1] += [len(self.lines)] + [-1] * (int(span) - 1 if re.fullmatch(r"\d\d?", span) else 0)
        if tag not in _EMPTY:
            self._open.append((tag, effect))
            self._within[tag] += 1
            self._within[f"is {effect}"] += 1
            self._check(len(self._open), MAX_TAG_DEPTH)
            self._write("~~" * (effect == "struck"))

    def _check(self, count: int, limit: Limit) -> None:
        if count > limit:
            raise self._blob.error(limit.cause, "Save it as plain text, in smaller files, or print it to PDF.")

    def _write(self, text: str) -> None:
        self._text += text
        self._check(len(self._text), MAX_LINE_LENGTH)

    def _close_unclosed(self, tag: str) -> None:
        """HTML lets a head, a cell or a row end where the next thing starts."""
        ended = {"body": ("head",), "tr": ("tr",)}.get(tag, ("td", "th"))
        for name, _ in reversed(self._open) if any(self._within[name] for name in ended) else ():
            if name in ended:
                self.handle_endtag(name)
            if name in (*ended, "table"):
                return

    def handle_endtag(self, tag: str) -> None:
        while self._within[tag]:
            name, effect = self._open[-1]
            self._write("~~" * (effect == "struck"))
            if name in _BLOCKS or name in ("td", "th", "tr"):
                self.end_line()
            if name == "tr" and self._rows:
                self._join_cells(self._rows.pop())
            self._open.pop()
            self._within[name] -= 1
            self._within[f"is {effect}"] -= 1
            if name == tag:
                return

    def handle_data(self, data: str) -> None:
        if self._within["is unseen"]:
            return
        if not self._within["pre"]:
            self._write(re.sub(r"[ \t\r\n]+", " ", data))
            return
        for piece in data.splitlines(keepends=True):
            self._write(piece)
            if piece.endswith("\n"):
                self.end_line()

    def end_line(self) -> None:
        text, self._text = self._text.replace("\xa0", " ").strip(), ""
        if text:
            self.lines.append(self._quote() + text)
            self._size += len(self.lines[-1])
            self._check(len(self.lines), MAX_LINES)
            self._check(self._size, MAX_TEXT_BYTES)

    def _quote(self) -> str:
        return "> " * self._within["blockquote"]

    def _join_cells(self, starts: list[int]) -> None:
        """`starts` has each cell's first line, and -1 for each further column that it spans."""
        firsts = [start for start in starts if start >= 0]
        if len(firsts) < 2 or any(" | " in line for line in self.lines[firsts[0] :]):
            return
        ends, quote = iter([*firsts[1:], len(self.lines)]), self._quote()
        cells = [
            " ".join(line.removeprefix(quote) for line in self.lines[start : next(ends)]) if start >= 0 else ""
            for start in starts
        ]
        self.lines[firsts[0] :] = [quote + " | ".join(cells)] * any(cells)

"""HTML as the lines that a person sees, keeping what bears on a note: table cells, quoting and striking out."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "li", "hr", "pre", "table", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "dt"}
_UNSEEN = {"head", "style", "script", "title"}
_STRUCK = {"s", "del", "strike"}
_EMPTY = {"br", "hr", "img", "meta", "link", "input", "col", "wbr"}
_MOST_OPEN = 200


def html_as_text(html: str) -> str:
    parser = _Lines()
    parser.feed(html)
    parser.close()
    parser.end_line()
    return "\n".join(parser.lines)


class _Lines(HTMLParser):
    """A row of several cells is one line, with bars between them. A row of one cell only lays out the page."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._text = ""
        self._open: list[tuple[str, str]] = []
        self._rows: list[list[int]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        style = (dict(attrs).get("style") or "").replace(" ", "").lower()
        effect = "unseen" if tag in _UNSEEN or "display:none" in style else ""
        effect = effect or ("struck" if tag in _STRUCK or "line-through" in style else "")
        if tag in ("td", "th", "tr", "body"):
            self._close_unclosed(tag)
        if tag in _BLOCKS or tag in ("td", "th", "tr"):
            self.end_line()
        if tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            span = dict(attrs).get("colspan") or "1"
            self._rows[-1] += [len(self.lines)] + [-1] * (int(span) - 1 if re.fullmatch(r"\d\d?", span) else 0)
        if tag not in _EMPTY and len(self._open) < _MOST_OPEN:
            self._open.append((tag, effect))
            self._text += "~~" * (effect == "struck")

    def _close_unclosed(self, tag: str) -> None:
        """HTML lets a head, a cell or a row end where the next thing starts."""
        ended = {"body": ("head",), "tr": ("tr",)}.get(tag, ("td", "th"))
        for name, _ in reversed(self._open):
            if name in ended:
                self.handle_endtag(name)
            if name in (*ended, "table"):
                return

    def handle_endtag(self, tag: str) -> None:
        while any(name == tag for name, _ in self._open):
            name, effect = self._open[-1]
            self._text += "~~" * (effect == "struck")
            if name in _BLOCKS or name in ("td", "th", "tr"):
                self.end_line()
            if name == "tr" and self._rows:
                self._join_cells(self._rows.pop())
            self._open.pop()
            if name == tag:
                return

    def handle_data(self, data: str) -> None:
        if any(effect == "unseen" for _, effect in self._open):
            return
        if not any(name == "pre" for name, _ in self._open):
            self._text += re.sub(r"[ \t\r\n]+", " ", data)
            return
        for piece in data.splitlines(keepends=True):
            self._text += piece
            if piece.endswith("\n"):
                self.end_line()

    def end_line(self) -> None:
        text, self._text = self._text.replace("\xa0", " ").strip(), ""
        if text:
            self.lines.append(self._quote() + text)

    def _quote(self) -> str:
        return "> " * sum(name == "blockquote" for name, _ in self._open)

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

"""SAP's list by material: columns of fixed width with one space between them, and each material over its rows."""

import re
from collections.abc import Iterator, Sequence

from tollcheck.core.places import Line
from tollcheck.sources.formats.cells import SheetRow

_HEADER = re.compile(r"\bMvT +(?:S +)?Mat\. ?Doc\.")
_HEADING = re.compile(
    r"Mat\. ?Doc\.|(?:Pstng|Posting|Doc\.|Entry) Date|(?:Quantity|Qty) in \w+|Amount in LC|User name|[^\s|]+", re.I
)
_ROW = re.compile(r"\b\d{3} +(?:[A-Z] +)?\d{10}\b")


def as_cells(lines: Sequence[Line]) -> Sequence[Line]:
    """The lines as they are, unless they are such a list."""
    header = next(
        (line for line in lines[:30] if "MvT" in line.text and _HEADER.search(line.text) and line.text.count("|") < 3),
        None,
    )
    return lines if header is None else list(_rows(lines, header))


def _rows(lines: Sequence[Line], header: Line) -> Iterator[Line]:
    headings = list(_HEADING.finditer(header.text))
    yield _with_cells(header, ["Material", *(each[0] for each in headings)])
    material = ""
    for line in lines[lines.index(header) + 1 :]:
        words = list(re.finditer(r"[^\s|]+", line.text))
        if _ROW.search(line.text):
            cells: list[list[str]] = [[] for _ in headings]
            for word in words:
                gaps = [max(each.start() - word.end(), word.start() - each.end()) for each in headings]
                cells[gaps.index(min(gaps))].append(word[0])
            yield _with_cells(line, [material, *map(" ".join, cells)])
        elif words and words[0].start() <= headings[0].start() and re.search(r"\d", words[0][0]):
            material = material if re.fullmatch(r"[\d./-]{10}", words[0][0]) and "." in words[0][0] else words[0][0]


def _with_cells(line: Line, cells: list[str]) -> SheetRow:
    return SheetRow(line.file, line.number, line.text, line.part, page=line.page, box=line.box, cells=tuple(cells))

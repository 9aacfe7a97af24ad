"""Tab-separated files with a header, read as a spreadsheet may have saved them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.disk.writing import writing
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.formats.text import decode, split_lines


@dataclass(frozen=True, slots=True)
class Row:
    line: Line
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def lines_in(path: Path) -> list[Line]:
    blob = read_blob(path)
    return [line for line in split_lines(decode(blob), blob) if line.text.strip()]


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    lines = lines_in(path)
    header = lines[0].text if lines else ""
    separator = next((each for each in "\t;," if each in header), "\t")

    def cells(text: str) -> list[str]:
        stripped = (cell.strip() for cell in text.split(separator))
        return [cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell for cell in stripped]

    names = [name.casefold() for name in cells(header)]
    if absent := [column for column in columns if column not in names]:
        remedy = f"Its first line must name these, with tabs between them: {', '.join(columns)}."
        raise InputError(lines[0] if lines else str(path), f"there is no column {absent[0]}", remedy)
    rows = (Row(line, dict(zip(names, cells(line.text), strict=False))) for line in lines[1:])
    return [row for row in rows if any(row.cells.values())]


def as_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join("\t".join(map(str, row)) + "\n" for row in (columns, *rows))


def append(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In one write, so that two raters at work lose nothing of each other's."""
    header, _, body = as_table(columns, rows).partition("\n")
    with writing(path), path.open("ab", buffering=0) as file:
        file.write((body if file.seek(0, os.SEEK_END) else f"{header}\n{body}").encode())

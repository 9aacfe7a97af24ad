"""Where a quote stands. Only the amount of white space may differ."""

from collections.abc import Iterable

from tollcheck.core.places import Line


def collapsed(text: str) -> str:
    return " ".join(text.split())


def lines_with(quote: str, lines: Iterable[Line]) -> list[Line]:
    """The lines that are the quote or, failing those, the lines that have it as a part."""
    wanted = collapsed(quote)
    found = [line for line in lines if wanted and wanted in collapsed(line.text)]
    return [line for line in found if collapsed(line.text) == wanted] or found

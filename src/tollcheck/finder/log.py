"""The log of what every path offered, one JSON object a line. It holds queries and paperwork, so it is private."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.finder.search import Answer


class Entry(msgspec.Struct):
    """`offers` names each path's documents, best first. `documents` has their text as it was then."""

    format_version: Literal[1]
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    query: str
    shown: str
    models: dict[str, str]
    offers: dict[str, list[str]]
    documents: dict[str, str]


def record(log: Path, answer: Answer) -> None:
    def name(document: str) -> str:
        return document.encode(errors="backslashreplace").decode()

    offers = {path: list(dict.fromkeys(name(each.document) for each in own)) for path, own in answer.offers.items()}
    texts = {name(each.document): each.passage.text for own in answer.offers.values() for each in own}
    entry = Entry(1, datetime.now(UTC), answer.query, answer.shown, answer.digests, offers, dict(sorted(texts.items())))
    try:
        with open(log, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            is_cut_off = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_cut_off + msgspec.json.encode(entry) + b"\n")
    except OSError as error:
        raise InputError(str(log), f"the log cannot be written: {error.strerror}", "Name another file.") from error


def entries(log: Path) -> Iterator[tuple[int, Entry | None]]:
    """Each with the number of its line. A line that is damaged, or of a later format, gives None."""
    try:
        with log.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, _entry(line)
    except OSError as error:
        raise InputError(str(log), f"the log cannot be read: {error.strerror}", "Check the path.") from error


def _entry(line: bytes) -> Entry | None:
    try:
        entry = msgspec.json.decode(line, type=Entry)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return entry if all(each in entry.documents for own in entry.offers.values() for each in own) else None

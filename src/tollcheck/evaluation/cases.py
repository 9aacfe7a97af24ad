"""A folder of packets or periods, read once, with each statement's key beside it."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tollcheck import pipeline
from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import plain
from tollcheck.core.records import Paperwork
from tollcheck.core.results import StatementResult
from tollcheck.evaluation.answers import KEY_FILE, Key, read_keys
from tollcheck.months import Review
from tollcheck.sources.formats import read_lines


@dataclass(frozen=True)
class Case:
    """`read` is the product's default result. `name` is the statement's id, with its processor if the id is shared."""

    name: str
    paperwork: Paperwork
    read: StatementResult
    key: Key | None

    @property
    def is_packet(self) -> bool:
        file = self.paperwork.statement.file
        return any(line.file == file for document in self.paperwork.documents for line in document.lines[:1])

    def text(self) -> str:
        """A packet as it is. A period has no such text, so its tables are written out above its notes."""
        statement = self.paperwork.statement
        if self.is_packet:
            return "\n".join(line.text for line in read_lines(Path(statement.file)))
        lines = ["STATEMENT: batch, provided, consumed, returned, accounted loss, output"]
        for row in statement.rows:
            figures = (row.provided, row.consumed, row.returned, row.loss, row.output)
            lines.append(", ".join([row.batch_id, *map(plain, figures)]))
        lines.append("MOVEMENT DETAIL: batch, reference, kind, quantity")
        lines += [f"{each.batch_id}, {each.ref}, {each.kind}, {plain(each.quantity)}" for each in statement.bookings]
        for document in self.paperwork.documents:
            lines += ["", "PAPERWORK", *(line.text for line in document.lines)]
        return "\n".join(lines)


@dataclass(frozen=True)
class Corpus:
    """`unanswerable` are keys whose statement is absent or was refused: they count as wrong, and never drop out."""

    cases: tuple[Case, ...]
    loaders: Sequence[pipeline.Loader]
    unanswerable: tuple[Key, ...]
    refused: tuple[InputError, ...]

    def only(self, names: Collection[str]) -> "Corpus":
        return replace(self, cases=tuple(case for case in self.cases if case.name in names), unanswerable=())

    def digest(self) -> str:
        """Of the contents of every file that was read, wherever the folder lies."""
        paths = {Path(file) for case in self.cases for file in case.paperwork.files}
        contents = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file())
        return digest_of("\n".join([*(case.name for case in self.cases), *contents]))


def digest_of(text: str | bytes) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace") if isinstance(text, str) else text).hexdigest()


def load_corpus(folder: Path, limit: int | None = None) -> Corpus:
    """The first `limit` statements, or all."""
    if not folder.is_dir():
        raise InputError(str(folder), "this is not a folder", "Name a folder of packets or periods.")
    keys = read_keys(folder / KEY_FILE) if (folder / KEY_FILE).exists() else []
    loaders: list[pipeline.Loader] = [cache(each) for each in pipeline.loaders([folder], None, None)[:limit]]
    result = pipeline.run(loaders, Review())
    if not result.statements:
        raise result.refused[0]
    paperwork = {each.statement.file: each for each in _loaded(loaders)}
    unused = {(identity(key.statement_id), identity(key.processor)): key for key in keys}
    cases = []
    for name, read in zip(_names(result.statements, folder), result.statements, strict=True):
        is_alone, statement_id = name == read.statement_id, identity(read.statement_id)
        key = unused.pop((statement_id, identity(read.processor)), None)
        cases.append(
            Case(name, paperwork[read.file], read, key or (unused.pop((statement_id, ""), None) if is_alone else None))
        )
    return Corpus(tuple(cases), loaders, tuple(unused.values()) if limit is None else (), result.refused)


def _loaded(loaders: Sequence[pipeline.Loader]) -> Iterable[Paperwork]:
    for loader in loaders:
        try:
            yield loader()
        except InputError:
            continue  # The pipeline has put it among the refused.


def _names(statements: Sequence[StatementResult], folder: Path) -> list[str]:
    times = Counter(identity(each.statement_id) for each in statements)
    names = [
        each.statement_id if times[identity(each.statement_id)] == 1 else f"{each.statement_id} of {each.processor}"
        for each in statements
    ]
    for name, _ in filter(lambda counted: counted[1] > 1, Counter(names).items()):
        remedy = "Keep one, or name each one's processor in its contract."
        raise InputError(str(folder), f"two statements are both {name.removesuffix(' of ')}", remedy)
    return names

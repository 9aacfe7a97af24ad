"""The record of a grade: a folder of tables that holds no query's text and no paperwork."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tollcheck.core.errors import GateError, InputError
from tollcheck.grading.files import Row, as_table, lines_in, read_table

FORMAT_VERSION = "1"
STRATA = ("silent", "disjoint", "overlap")
MISSING = "missing"
SAMPLE_COLUMNS = ("prompt_id", "stratum", "at", "file", "line", "task_digest", "deterministic", "embedding")
SCORE_COLUMNS = ("prompt_id", "item", "value")
_MOST_NAMED = 5

Item = tuple[str, str]
"""A prompt's id, and one of its documents or `missing`."""
Values = dict[Item, int]


def digest(*parts: object) -> str:
    return hashlib.sha256("\t".join(map(str, parts)).encode()).hexdigest()


def as_cell(name: str) -> str:
    """A file's name, with what would part a cell or start a formula written as in a URL."""
    special = r'[%|"\x00-\x1f\x7f-\x9f\u2028\u2029]|^[=+\-@\s]'
    return re.sub(special, lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)


@dataclass(frozen=True, slots=True)
class Prompt:
    """One query of the sample. `offers` are those of the first path and of the second, each best first."""

    id: str
    stratum: str
    line: str
    task_digest: str
    offers: tuple[tuple[str, ...], tuple[str, ...]]

    @property
    def documents(self) -> list[str]:
        return sorted({*self.offers[0], *self.offers[1]})

    @property
    def items(self) -> list[Item]:
        return [(self.id, each) for each in (*self.documents, MISSING)]


class Record:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def sample(self) -> dict[str, Prompt]:
        prompts: dict[str, Prompt] = {}
        for row in read_table(self.folder / "sample.tsv", ("prompt_id", "stratum", "deterministic", "embedding")):
            if row["stratum"] not in STRATA:
                raise InputError(row.line, "this is no stratum", f"Give one of {', '.join(STRATA)}.")
            if row["prompt_id"] in prompts:
                raise InputError(row.line, "this prompt is in the sample twice", "Keep one of its rows.")
            offers = _offers(row["deterministic"]), _offers(row["embedding"])
            prompts[row["prompt_id"]] = Prompt(
                row["prompt_id"], row["stratum"], row["line"], row["task_digest"], offers
            )
        return prompts

    @cached_property
    def items(self) -> list[Item]:
        return [item for prompt in self.sample.values() for item in prompt.items]

    @cached_property
    def drawn(self) -> dict[str, str]:
        """What draw.txt says, if there is one."""
        path = self.folder / "draw.txt"
        pairs = (line.text.partition(": ") for line in (lines_in(path) if path.exists() else ()))
        drawn = {name.strip(): value.strip() for name, _, value in pairs}
        if drawn.get("format version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError(str(path), "a later tollcheck made this record", "Upgrade tollcheck.")
        return drawn

    @property
    def paths(self) -> tuple[str, str]:
        first, _, second = self.drawn.get("paths", "route, embedding").partition(", ")
        return first, second

    def rows(self, name: str, *columns: str) -> list[Row]:
        """Those of a table that a record may lack."""
        return read_table(self.folder / name, columns) if (self.folder / name).exists() else []

    def values(self, name: str) -> Values:
        return values_in(self.rows(name, *SCORE_COLUMNS), set(self.items))

    def scores(self, rater: str) -> Values:
        return self.values(f"scores-{rater}.tsv")

    def as_scores(self, values: Values) -> str:
        return as_table(SCORE_COLUMNS, [(*item, values[item]) for item in self.items if item in values])


def _offers(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, cell.split("|"))))


def values_in(rows: Iterable[Row], known: Collection[Item]) -> Values:
    """An empty cell is no value."""
    values: Values = {}
    for row in (each for each in rows if each["value"]):
        item = row["prompt_id"], row["item"]
        allowed = ("0", "1") if row["item"] == MISSING else ("0", "1", "2")
        if item not in known:
            raise InputError(row.line, "the sample has no such item", "Check that the file belongs to this grade.")
        if row["value"] not in allowed:
            raise InputError(row.line, "this is not a value that the item can have", f"Give {' or '.join(allowed)}.")
        if values.setdefault(item, int(row["value"])) != int(row["value"]):
            raise InputError(row.line, "the item has another value further up", "Keep one of the two rows.")
    return values


def require(wanted: Iterable[Item], values: Mapping[Item, int], where: object, remedy: str) -> None:
    if lacking := [item for item in wanted if item not in values]:
        named = "; ".join(" ".join(item) for item in lacking[:_MOST_NAMED]) + "; ..." * (len(lacking) > _MOST_NAMED)
        raise GateError(f"{where}: no value for {len(lacking)} of its items: {named}\n  Nothing was written. {remedy}")

"""Step 2: what a rater sees. Labels and order come from the seed and the names alone, never from a path or a rank."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import is_within, write_into
from tollcheck.finder.log import entries
from tollcheck.grading.consensus import disputed
from tollcheck.grading.draw import prompt_of
from tollcheck.grading.files import as_table
from tollcheck.grading.record import MISSING, SCORE_COLUMNS, Item, Record, as_cell, digest
from tollcheck.report.wording import printable
from tollcheck.sources.formats.blobs import read_blob

RUBRIC = (
    "Someone searched a company's paperwork with the query. Score each document: 2 if it is what they needed, "
    "1 if it perhaps is, 0 if it is not. A number in the query or on the paper may have been mistyped. "
    "Set missing to 1 if a document that they needed is not in the list, and otherwise to 0."
)

Logged = Mapping[str, tuple[str, dict[str, str]]]
"""Each sampled query's text, and that of its documents."""


class Query(msgspec.Struct):
    """`documents` has each text under its label. `to_rate` are labels, and perhaps `missing`."""

    prompt_id: str
    query: str
    documents: dict[str, str]
    to_rate: list[str]


class Batch(msgspec.Struct):
    format_version: Literal[1]
    name: str
    queries: list[Query]


def label(record: Record, item: Item) -> str:
    return MISSING if item[1] == MISSING else f"d{digest(record.drawn.get('seed'), *item)[:8]}"


def asked_of(record: Record, rater: str) -> list[Item]:
    if rater == "third":
        return disputed(record)
    if rater == "owner":
        chosen = {row["prompt_id"] for row in record.rows("owner-sample.tsv", "prompt_id")}
        return [item for item in record.items if item[0] in chosen]
    return record.items


def write_batches(record: Record, log: Path, out: Path, raters: Collection[str], size: int) -> dict[str, int]:
    """Give each rater a folder, and count the batches in it."""
    if is_within(out, record.folder):
        cause = "batches hold the queries and the paperwork, which a record must not"
        raise InputError(str(out), cause, "Name a folder outside the record.")
    for folder in (out / rater for rater in raters):
        if any(folder.glob("batch-*")):
            raise InputError(str(folder), "there are batches here already, perhaps with scores", "Name a new folder.")
    logged, texts, counts = read_logged(record, log), {}, {}
    for rater in raters:
        queries = list(queries_for(record, rater, logged))
        starts = range(0, len(queries), size)
        counts[rater] = len(starts)
        for number, start in enumerate(starts, 1):
            batch = Batch(1, f"batch-{number:02}", queries[start : start + size])
            sheet = [(query.prompt_id, each, "") for query in batch.queries for each in query.to_rate]
            texts[f"{rater}/{batch.name}.json"] = msgspec.json.format(msgspec.json.encode(batch)).decode() + "\n"
            texts[f"{rater}/{batch.name}.txt"] = printable(_for_reading(batch))
            texts[f"{rater}/{batch.name}.tsv"] = as_table(SCORE_COLUMNS, sheet)
    write_into(out, texts)
    return counts


def read_logged(record: Record, log: Path) -> Logged:
    found = {}
    for line, entry in entries(log):
        if entry and record.sample.get((prompt := prompt_of(line, entry, record.paths)).id) == prompt:
            found[prompt.id] = entry.query, {as_cell(name): text for name, text in entry.documents.items()}
    for prompt in record.sample.values():
        if prompt.id not in found:
            cause = f"line {prompt.line} is not the query that was drawn"
            raise InputError(str(log), cause, "Give the log that the sample was drawn from.")
    return found


def queries_for(record: Record, rater: str, logged: Logged) -> Iterator[Query]:
    """Each rater gets an order of their own, so that two cannot agree by favouring the top of the list."""

    def shuffled(what: object) -> str:
        return digest(record.drawn.get("seed"), "order", rater, what)

    asked = set(asked_of(record, rater))
    for id_ in sorted({id_ for id_, _ in asked}, key=shuffled):
        query, texts = logged[id_]
        items = [(id_, each) for each in record.sample[id_].documents]
        items.sort(key=lambda item: shuffled(label(record, item)))
        to_rate = [label(record, item) for item in (*items, (id_, MISSING)) if item in asked]
        yield Query(id_, query, {label(record, item): texts[item[1]] for item in items}, to_rate)


def _for_reading(batch: Batch) -> Iterator[str]:
    yield from (RUBRIC, f"Put a value in each row of {batch.name}.tsv.")
    for query in batch.queries:
        yield from ("", "=" * 78, f"{query.prompt_id}  {query.query}")
        if len(query.to_rate) <= len(query.documents):
            yield f"Rate only: {', '.join(query.to_rate)}"
        for name, text in query.documents.items():
            yield from ("", f"  {name}", *(f"    {line}" for line in text.split("\n")))


def read_batches(out: Path, rater: str) -> list[Batch]:
    batches = []
    for path in sorted((out / rater).glob("batch-*.json")):
        try:
            batches.append(msgspec.json.decode(read_blob(path).data, type=Batch))
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise InputError(str(path), f"this is no batch: {error}", "Write the batches again.") from error
    if not batches:
        raise InputError(str(out / rater), "there are no batches here", "`tollcheck grade batches` writes them.")
    return batches

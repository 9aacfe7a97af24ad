"""Step 3: take a rater's values into the record, with who gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import write_into
from tollcheck.grading.batches import asked_of, label
from tollcheck.grading.files import append, read_table
from tollcheck.grading.record import SCORE_COLUMNS, Item, Record, Values, as_cell, require, values_in

_COLUMNS = ("rater", "batch", "model", "context", "dispatched_by", "written_at", "person")


@dataclass(frozen=True, slots=True)
class Rater:
    """`role` is a, b, third or owner. It is a person or a model, and `context` says how it was asked."""

    role: str
    context: str
    person: str = ""
    model: str = ""


def labelled(record: Record, role: str) -> dict[Item, Item]:
    """From the items as a rater knows them to those of the record."""
    return {(item[0], label(record, item)): item for item in asked_of(record, role)}


def take_sheets(record: Record, rater: Rater, sheets: Sequence[Path]) -> None:
    """A sheet with an empty value is refused, and then none is taken."""
    known, given = labelled(record, rater.role), {}
    for sheet in sheets:
        rows = read_table(sheet, SCORE_COLUMNS)
        given[sheet] = values_in(rows, known)
        prompts = {row["prompt_id"] for row in rows}
        require([item for item in known if item[0] in prompts], given[sheet], sheet, "Fill in every row.")
    for sheet, values in given.items():
        take(record, rater, {sheet.stem: values})


def take(record: Record, rater: Rater, batches: Mapping[str, Values]) -> None:
    """The values are under the rater's labels. A later one replaces an earlier, until the consensus is made."""
    check_open(record, rater.role)
    known, scores = labelled(record, rater.role), record.scores(rater.role)
    for values in batches.values():
        if not values.keys() <= known.keys():
            raise InputError(str(record.folder), "the batch is not one of this grade", "Write the batches again.")
        scores |= {known[item]: value for item, value in values.items()}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = [(rater.role, name, rater.model, rater.context, "tollcheck grade", now, rater.person) for name in batches]
    said = [[as_cell(cell.encode(errors="replace").decode()) for cell in row] for row in rows]
    append(record.folder / "raters.tsv", _COLUMNS, said)
    write_into(record.folder, {f"scores-{rater.role}.tsv": record.as_scores(scores)})


def check_open(record: Record, role: str) -> None:
    if role != "owner" and (record.folder / "consensus.tsv").exists():
        remedy = "Only the spot check can still be rated. To open the rating again, delete consensus.tsv."
        raise InputError(str(record.folder), "the consensus has been made", remedy)


def left_for(record: Record, role: str) -> set[Item]:
    """What is still to be rated, under the rater's labels."""
    scores = record.scores(role)
    return {seen for seen, item in labelled(record, role).items() if item not in scores}

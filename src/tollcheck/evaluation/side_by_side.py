"""One statement as several runs answered it. The rows come from the graders, so nothing ungraded is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tollcheck.core.identifiers import identity
from tollcheck.evaluation.answers import Answer, BatchAnswer
from tollcheck.evaluation.graders import CELLS, MISSING_NOTES
from tollcheck.evaluation.record import Outcome
from tollcheck.report.wording import figure


@dataclass(frozen=True)
class Cell:
    """`is_right` is None with no key. `said` is what the arm gave, where the station changed it."""

    text: str
    is_right: bool | None
    said: str | None = None


@dataclass(frozen=True)
class Row:
    """The statement's own row, of missing notes, has no `batch_id`."""

    batch_id: str
    name: str
    key: str | None
    cells: list[Cell]


def rows_of(outcomes: Sequence[Outcome]) -> list[Row]:
    key = outcomes[0].key
    answers = [*([key] if key else []), *(each.answer for each in outcomes)]
    batch_ids = {identity(batch.batch_id): batch.batch_id for each in answers for batch in each.batches}
    rows = [_row(outcomes, batch_id, name) for batch_id in batch_ids.values() for name in CELLS]
    return [*rows, _row(outcomes, "", MISSING_NOTES)]


def _row(outcomes: Sequence[Outcome], batch_id: str, name: str) -> Row:
    def text(answer: Answer) -> str:
        if not batch_id:
            listed = ", ".join(each.ref for each in answer.movements_without_note)
            return (listed or "none") if answer.batches else "no answer"
        batch = answer.by_batch().get(identity(batch_id))
        return _text(batch, CELLS[name]) if batch else "no answer"

    def cell(outcome: Outcome) -> Cell:
        said, derived = text(outcome.said), text(outcome.answer)
        return Cell(derived, _is_right(outcome, batch_id, name), None if said == derived else said)

    return Row(batch_id, name, text(key) if (key := outcomes[0].key) else None, [*map(cell, outcomes)])


def _is_right(outcome: Outcome, batch_id: str, name: str) -> bool | None:
    if not (outcome.key and outcome.after):
        return None
    is_keyed = not batch_id or identity(batch_id) in outcome.key.by_batch()
    if not is_keyed:
        return False if identity(batch_id) in outcome.answer.by_batch() else None
    return not any((identity(wrong), cell) == (identity(batch_id), name) for wrong, cell in outcome.after.wrong)


def _text(batch: BatchAnswer, grader: Callable[[BatchAnswer], object]) -> str:
    value = grader(batch)
    if isinstance(value, list):
        return ", ".join(each.ref for each in batch.cites) or "none"
    return "held" if value is None else figure(value) if isinstance(value, Decimal) else str(value)

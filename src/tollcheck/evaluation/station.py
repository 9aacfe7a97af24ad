"""The station: an arm is believed on what it read, and never on what follows from it."""

from collections.abc import Iterator
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import plain
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, StatementResult, Status
from tollcheck.evaluation.answers import Answer, BatchAnswer
from tollcheck.rules.procedure import verdict_of

KEPT = (
    *("statement_id", "batches", "movements_without_note", "movements_held", "confidence"),
    *("batch_id", "provided_kg", "returned_kg", "output_kg", "cites"),
)
DISCARDED = ("balance_kg", "verdict")

OutputToDate = dict[tuple[str, str], Decimal | None]
"""What an arm has read for each account's batches in earlier periods, where a contract carries stock."""


class Override(msgspec.Struct, frozen=True):
    batch_id: str
    field: str
    said: str | None
    derived: str | None


def derived(answer: Answer, statement: StatementResult, to_date: OutputToDate) -> Answer:
    """The answer with each balance and verdict worked out by the rules. A batch that was not stated gets neither."""
    stated = {identity(batch.batch_id): batch for batch in statement.batches}
    missing = answer.missing()
    unsupported = {batch_id for batch_id, _ in missing}
    batches = []
    for said in answer.batches:
        name, balance, verdict = identity(said.batch_id), None, None
        if batch := stated.get(name):
            earlier = to_date.get((statement.account, name)) if batch.tested.periods > 1 else Decimal(0)
            output = None if earlier is None or said.output_kg is None else earlier + said.output_kg
            lacks_output = any(it.kind is Kind.OUTPUT and (name, identity(it.ref)) in missing for it in batch.movements)
            to_date[statement.account, name] = None if lacks_output else output
            batch = _as_read(batch, said, output, name in unsupported)
            balance, verdict = batch.balance, verdict_of(batch)
        batches.append(msgspec.structs.replace(said, balance_kg=balance, verdict=verdict and verdict.value))
    return msgspec.structs.replace(answer, batches=tuple(batches))


def overrides(before: Answer, after: Answer) -> Iterator[Override]:
    for said, made in zip(before.batches, after.batches, strict=True):
        if said.balance_kg != made.balance_kg:
            old, new = (None if each is None else plain(each) for each in (said.balance_kg, made.balance_kg))
            yield Override(said.batch_id, "balance_kg", old, new)
        if said.folded_verdict != made.verdict:
            yield Override(said.batch_id, "verdict", said.verdict, made.verdict)


def _as_read(batch: Batch, said: BatchAnswer, output: Decimal | None, is_unsupported: bool) -> Batch:
    """An answer has no figures by material or by scale, so the reader's stand in while the totals are the reader's."""
    is_as_reader = (said.provided_kg, said.returned_kg) == (batch.provided, batch.returned)
    status = Status.NO_NOTE if is_unsupported else Status.AGREES
    return replace(
        batch,
        movements=tuple(replace(each, status=status) for each in batch.movements[:1]),
        balance=batch.stated.balance(said.provided_kg, said.returned_kg),
        tested=replace(batch.tested, output=output),
        materials=batch.materials if is_as_reader else (),
        tolerated=batch.tolerated if is_as_reader else Decimal(0),
    )

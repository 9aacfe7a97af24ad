"""The checks made before a result is published, by a path of their own."""

from collections.abc import Iterator

from tollcheck.core.errors import GateError
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, Reconciliation, Status, Verdict


def check_before_publishing(result: Reconciliation) -> None:
    for statement in result.statements:
        for batch in statement.batches:
            for fault in _faults(batch):
                where = f"{statement.file}, batch {batch.batch_id}"
                raise GateError(
                    f"{where}: {fault}. Nothing was written. This is a fault in tollcheck: please report it."
                )


def _faults(batch: Batch) -> Iterator[str]:
    for movement in batch.movements:
        yield from _movement_faults(movement)
    for kind, stated in zip(Kind, (batch.provided, batch.returned, batch.output, batch.byproduct), strict=True):
        own = [each for each in batch.movements if each.kind is kind]
        is_held = any(each.held for each in own)
        if stated != (None if is_held else sum(each.noted or 0 for each in own)):
            yield f"the {kind} total is not the sum of its notes"
    row = batch.stated
    if batch.provided is None or batch.returned is None:
        if batch.balance is not None:
            yield "a balance is given although it depends on a held note"
    elif batch.balance is None or (
        batch.balance + row.consumed + batch.returned + row.loss + row.closing != row.opening + batch.provided
    ):
        yield "the balance does not follow from the totals"
    if batch.verdict is Verdict.WITHIN_TERMS:
        slack = sum(each.tolerance for each in batch.movements if each.is_within_tolerance)
        is_open = any(each.noted is None for each in batch.movements if not (each.held and each.kind is Kind.BYPRODUCT))
        if batch.balance is None or abs(batch.balance) > slack or is_open:
            yield "it is within terms although it is not settled"


def _movement_faults(movement: Movement) -> Iterator[str]:
    if (
        movement.noted is not None
        and not movement.decided
        and (movement.note is None or movement.line not in movement.note.lines)
    ):
        yield f"the line quoted for {movement.ref} is not in its note"
    if (movement.status is Status.CITED) != (movement.noted not in (None, movement.booked)):
        yield f"{movement.ref} is not cited as its figures require"

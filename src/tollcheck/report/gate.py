"""The checks made before a result is published, by a path of their own."""

from collections.abc import Iterator
from decimal import Decimal

from tollcheck.core.errors import GateError
from tollcheck.core.quantities import ZERO
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Reconciliation, Status, Verdict

_KINDS = tuple(Kind)


def check_before_publishing(result: Reconciliation) -> None:
    for statement in result.statements:
        for batch in statement.batches:
            for fault in _faults(batch):
                where = f"{statement.file}, batch {batch.batch_id}"
                raise GateError(
                    f"{where}: {fault}. Nothing was written. This is a fault in tollcheck: please report it."
                )


def _faults(batch: Batch) -> Iterator[str]:
    yield from _movement_faults(batch)
    sums: dict[Kind, Decimal] = dict.fromkeys(_KINDS, ZERO)
    for each in batch.movements:
        sums[each.kind] += each.noted or ZERO
    held = {each.kind for each in batch.movements if each.held}
    for kind, stated in zip(_KINDS, (batch.provided, batch.returned, batch.output, batch.byproduct), strict=True):
        if stated != (None if kind in held else sums[kind]):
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
        slack = sum(each.tolerance for each in batch.movements if each.tolerance and each.is_within_tolerance)
        is_open = any(not (each.held and each.kind is Kind.BYPRODUCT) for each in batch.movements if each.noted is None)
        if batch.balance is None or abs(batch.balance) > slack or is_open:
            yield "it is within terms although it is not settled"


def _movement_faults(batch: Batch) -> Iterator[str]:
    cited = Status.CITED
    for each in batch.movements:
        is_noted = each.noted is not None
        if is_noted and not each.decided and (each.note is None or each.line not in each.note.lines):
            yield f"the line quoted for {each.ref} is not in its note"
        if (each.status is cited) != (is_noted and each.noted != each.booked):
            yield f"{each.ref} is not cited as its figures require"

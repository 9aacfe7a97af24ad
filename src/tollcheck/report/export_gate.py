"""The gate before an export: every quote is found in its source again, and every sum is added again."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from math import ceil, floor

from tollcheck.core.errors import GateError, InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.records import Paperwork
from tollcheck.core.results import Batch, Reconciliation, StatementResult
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.record import line_of
from tollcheck.rules.procedure import verdict_of


def check_before_export(statement: StatementResult, sources: Iterable[Paperwork]) -> None:
    """`sources` are read afresh: the statement's own files first, and then those of periods that may lend it a note."""
    check_before_publishing(Reconciliation((statement,), ()))
    try:
        others = iter(sources)
        own = next(others)
        fault = next(chain(_wrong_sums(statement, own), _lost_quotes(statement, chain([own], others))), None)
    except InputError as error:
        fault = f"{error.place} cannot be read again: {error.cause}"
    if fault:
        raise GateError(f"statement {statement.statement_id}: {fault}. Nothing was written.")


def _wrong_sums(statement: StatementResult, source: Paperwork) -> Iterator[str]:
    if tuple(batch.stated for batch in statement.batches) != source.statement.rows:
        yield "the batch rows are not those of its file"
    booked: dict[tuple[str, str, str], Decimal] = {}
    for booking in source.statement.bookings:
        key = identity(booking.batch_id), identity(booking.ref), booking.kind
        booked[key] = booked.get(key, Decimal(0)) + booking.quantity
    for batch in statement.batches:
        if batch.terms != source.contract.terms.get(identity(batch.batch_id)):
            yield f"the terms of {batch.batch_id} are not those of the contract"
        if batch.verdict is not verdict_of(batch):
            yield f"the verdict on {batch.batch_id} does not follow from its figures"
        yield from _wrong_limits(batch, source.contract.measure.decimals)
        for each in batch.movements:
            if each.booked != booked.pop((identity(batch.batch_id), identity(each.ref), each.kind), None):
                yield f"what is booked for {each.ref} is not the sum of its lines"
            if each.difference != (None if each.noted is None else each.noted - each.booked):
                yield f"the difference on {each.ref} does not follow from its figures"
    yield from (f"the booking of {ref} is left out" for _, ref, _ in booked)


def _wrong_limits(batch: Batch, decimals: int) -> Iterator[str]:
    """In fractions, where the rules work in decimals."""
    terms, tested, step = batch.terms, batch.tested, Fraction(1, 10**decimals)

    def steps(quantity: Decimal, basis_points: Decimal) -> Fraction:
        return Fraction(quantity) * Fraction(basis_points) / 10000 / step

    if tested.periods == 1 and (tested.loss, tested.output) != (batch.stated.loss, batch.output):
        yield f"{batch.batch_id} is tested on figures that are not its own"
    if terms and batch.allowance != floor(steps(terms.authorised, terms.loss_allowance_bp)) * step:
        yield f"the allowance of {batch.batch_id} does not follow from its terms"
    if terms and tested.output is not None and tested.consumed is not None:
        shortfall = ceil(steps(tested.consumed, terms.yield_min_bp)) * step - Fraction(tested.output)
        excess = Fraction(tested.output) - floor(steps(tested.consumed, terms.yield_max_bp)) * step
        if batch.shortfall not in (None, shortfall) or batch.excess not in (None, excess):
            yield f"the shortfall or excess of {batch.batch_id} does not follow from its figures"


def _lost_quotes(statement: StatementResult, sources: Iterable[Paperwork]) -> Iterator[str]:
    wanted = {_where(line): line for line in _quotes(statement)}
    for source in sources:
        for line in _lines(source):
            wanted.pop(_where(line), None)
        if not wanted:
            return
    yield from (f"the line quoted from {line.place} is not there" for line in wanted.values())


def _where(line: Line) -> tuple[str, int, str]:
    return line.source, line.number, line.text


def _quotes(statement: StatementResult) -> Iterator[Line]:
    for movement in (each for batch in statement.batches for each in batch.movements):
        yield from filter(None, [movement.line, *(movement.held.lines if movement.held else ())])
    yield from map(line_of, statement.notes_not_booked)
    yield from (line for each in statement.observations for line in each.lines)


def _lines(source: Paperwork) -> Iterator[Line]:
    stated = source.statement
    yield from (line for document in source.documents for line in document.lines)
    yield from (each.line for each in stated.rows)
    yield from (each.line for each in stated.bookings)
    yield from (each.line for each in stated.printed_terms)

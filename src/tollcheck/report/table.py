"""The report for a person: findings first, then every batch, then a summary."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from tollcheck.core.results import Batch, Movement, Reconciliation, StatementResult, Status, Verdict
from tollcheck.report.wording import counted, figure, per_cent, printable, quoted
from tollcheck.rules.procedure import TEST_OF, why_held

_HEADINGS = ("Batch", "Provided", "Consumed", "Returned", "Loss", "Output", "Balance", "Yield %", "Band %", "Verdict")


def as_table(result: Reconciliation) -> str:
    ordered = sorted(result.statements, key=lambda statement: not statement.has_findings)
    return printable([*(line for statement in ordered for line in _statement(statement)), _summary(result)])


def movement_summary(movement: Movement, unit: str) -> str:
    booked = f"{movement.kind} booked at {figure(movement.booked)} {unit}"
    if movement.held:
        return f"{booked}, held: {why_held(movement.held)}"
    if movement.noted is None or movement.difference is None:
        return f"{booked}, and no note was found"
    difference = (
        f"difference {figure(movement.difference, signed=True)} {unit}" if movement.difference else "they agree"
    )
    return f"{booked}, noted {figure(movement.noted)} {unit}, {difference}"


def _statement(statement: StatementResult) -> Iterator[str]:
    yield f"Statement {statement.statement_id}  ({statement.file}; quantities in {statement.unit})"
    findings = [line for batch in statement.batches for line in _findings(batch, statement.unit)]
    if findings:
        yield from ("", "Findings", *findings)
    if statement.observations:
        yield from ("", "Observations")
    for observation in statement.observations:
        yield f"  - {observation.text}"
        yield from (f"      {quoted(line)}" for line in observation.lines)
    yield ""
    yield from _columns([_HEADINGS, *map(_row, statement.batches)])
    yield ""


def _findings(batch: Batch, unit: str) -> Iterator[str]:
    movements = [each for each in batch.movements if each.status is not Status.AGREES]
    if movements or batch.verdict is not Verdict.WITHIN_TERMS:
        yield f"  {batch.batch_id}  {_verdict(batch, unit)}"
    for movement in movements:
        yield f"    {movement.ref}: {movement_summary(movement, unit)}"
        if movement.held:
            yield from (f"      {quoted(line)}" for line in movement.held.lines)
            if movement.held.candidates:
                yield f"      figures to choose from: {'; '.join(map(figure, movement.held.candidates))}"
        else:
            yield f"      {quoted(movement.line or movement.booked_lines[0])}"


def _verdict(batch: Batch, unit: str) -> str:
    if batch.verdict is None:
        return f"no verdict: {'it waits for a held note' if batch.terms else 'the contract has no terms for it'}"
    test = TEST_OF[batch.verdict]
    detail = ""
    if batch.verdict is Verdict.LOSS_OVER_ALLOWANCE and batch.allowance is not None:
        detail = f"; loss {figure(batch.stated.loss)} {unit}, allowance {figure(batch.allowance)} {unit}"
    elif batch.verdict is Verdict.UNRECONCILED and batch.balance is not None:
        detail = f"; balance {figure(batch.balance, signed=True)} {unit}"
    elif batch.shortfall is not None:
        detail = f"; shortfall {figure(batch.shortfall)} {unit}"
    elif batch.excess is not None:
        detail = f"; excess {figure(batch.excess)} {unit}"
    elif batch.verdict is Verdict.WITHIN_TERMS:
        detail = ", but the booking differs from the notes"
    return f"{batch.verdict} ({test.rule}): {test.wording}{detail}"


def _row(batch: Batch) -> tuple[str, ...]:
    def cell(value: Decimal | None, signed: bool = False) -> str:
        return "held" if value is None else figure(value, signed)

    terms = batch.terms
    return (
        batch.batch_id,
        *map(cell, (batch.provided, batch.stated.consumed, batch.returned, batch.stated.loss, batch.output)),
        cell(batch.balance, signed=True),
        "-" if batch.yield_bp is None else per_cent(batch.yield_bp),
        f"{per_cent(terms.yield_min_bp)}-{per_cent(terms.yield_max_bp)}" if terms else "-",
        batch.verdict or ("(held)" if terms else "(no terms)"),
    )


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *figures, verdict in rows:
        cells = [cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=False)]
        yield "  ".join((first.ljust(widths[0]), *cells, verdict))


def _summary(result: Reconciliation) -> str:
    statements = result.statements
    verdicts = [batch.verdict for statement in statements for batch in statement.batches]
    within, waiting = verdicts.count(Verdict.WITHIN_TERMS), verdicts.count(None)
    cited, held, no_note = (
        sum(len(each.movements(status)) for each in statements)
        for status in (Status.CITED, Status.HELD, Status.NO_NOTE)
    )
    observations = sum(len(each.observations) for each in statements)
    refused = f"; {counted(len(result.refused), 'statement')} refused" if result.refused else ""
    return (
        f"{counted(len(statements), 'statement')}, {counted(len(verdicts), 'batch', 'batches')}: "
        f"{within} within terms, {len(verdicts) - within - waiting} not, {waiting} undecided; "
        f"{cited} cited, {held} held, {no_note} without a note, {counted(observations, 'observation')}{refused}."
    )

"""The report for a person: findings first, then every batch, then a summary."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from tollcheck.core.errors import InputError
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, Observation, StatementResult, Status, Verdict
from tollcheck.report.layout import Layout, Rendered, Tally
from tollcheck.report.wording import counted, figure, per_cent, printable, proposed, qualifiers, quoted
from tollcheck.rules.procedure import TEST_OF, why_held

_HEADINGS = (
    *("Batch", "Opening", "Provided", "Consumed", "Returned", "Loss", "Closing", "Output", "By-product", "Balance"),
    *("Yield %", "Band %", "Verdict"),
)


class Table(Layout):
    shows_candidates = True

    def around(self, statement: StatementResult) -> tuple[str, str]:
        return printable(_head(statement)), printable(_batches(statement))

    def observation(self, observation: Observation) -> str:
        return printable([f"  - {observation.text}", *(f"      {quoted(line)}" for line in observation.lines)])

    def listed(self, observations: Sequence[str]) -> str:
        return "".join(["\nObservations\n", *observations]) if observations else ""

    def framed(self, statements: Sequence[Rendered], refused: Sequence[InputError]) -> Iterator[str]:
        yield from map(self.whole, sorted(statements, key=lambda each: not each.tally.has_findings))
        yield printable([_summary([each.tally for each in statements], len(refused))])


def movement_summary(movement: Movement, unit: str) -> str:
    booked = f"{movement.kind} booked at {figure(movement.booked)} {unit}"
    if movement.held:
        return f"{booked}, held: {why_held(movement.held)}"
    if movement.noted is None or movement.difference is None:
        return f"{booked}, and no note was found"
    difference = (
        f"difference {figure(movement.difference, signed=True)} {unit}" if movement.difference else "they agree"
    )
    return f"{booked}, noted {figure(movement.noted)} {unit}, {difference}{qualifiers(movement)}"


def _head(statement: StatementResult) -> Iterator[str]:
    whose = f" of {statement.processor}" if statement.processor else ""
    yield f"Statement {statement.statement_id}{whose}  ({statement.file}; quantities in {statement.unit})"
    if statement.options:
        yield f"Options: {', '.join(statement.options)}"
    findings = [line for batch in statement.batches for line in _findings(batch, statement)]
    if totals := [f"{kind} {figure(each, signed=True)}" for kind, each in statement.within_tolerance.items()]:
        findings.append(f"  Noted less booked, over all differences within tolerance: {', '.join(totals)}")
    if findings:
        yield from ("", "Findings", *findings)


def _batches(statement: StatementResult) -> Iterator[str]:
    yield ""
    absent = {"Opening", "Closing"} if "carry_stock" not in statement.options else set()
    absent |= set() if any(batch.has(Kind.BYPRODUCT) for batch in statement.batches) else {"By-product"}
    rows = [_HEADINGS, *(_row(batch, statement) for batch in statement.batches)]
    yield from in_columns(
        [[cell for name, cell in zip(_HEADINGS, row, strict=True) if name not in absent] for row in rows]
    )
    yield ""


def _findings(batch: Batch, statement: StatementResult) -> Iterator[str]:
    unit = statement.unit
    movements = [each for each in batch.movements if each.status is not Status.AGREES or each.decided]
    if movements or batch.verdict is not Verdict.WITHIN_TERMS:
        yield f"  {batch.batch_id}  {verdict_summary(batch, statement)}"
    for movement in movements:
        yield f"    {movement.ref}: {movement_summary(movement, unit)}"
        if movement.held:
            yield from (f"      {quoted(line)}" for line in movement.held.lines)
            if movement.held.candidates:
                yield f"      figures to choose from: {'; '.join(map(figure, movement.held.candidates))}"
            yield from (f"      {line}" for line in proposed(movement, unit))
        else:
            yield f"      {quoted(movement.line or movement.booked_lines[0])}"
        for each in movement.candidates:
            yield from (f"      candidate, not counted: {quoted(each.line)}", f"        {'; '.join(each.reasons)}")


def verdict_summary(batch: Batch, statement: StatementResult) -> str:
    if batch.verdict is None:
        is_held = any(each.held for each in batch.movements)
        why = "it waits for a held note" if is_held else "its yield cannot be told"
        return f"no verdict: {why if batch.terms else 'the contract has no terms for it'}"
    test = TEST_OF[batch.verdict]
    return "; ".join([f"{batch.verdict} ({test.rule}): {test.wording}", *_grounds(batch, statement)])


def _grounds(batch: Batch, statement: StatementResult) -> Iterator[str]:
    unit, to_date = statement.unit, " to date" * (batch.tested.periods > 1)
    if batch.verdict is Verdict.LOSS_OVER_ALLOWANCE and batch.allowance is not None:
        yield f"loss{to_date} {figure(batch.tested.loss)} {unit}, allowance {figure(batch.allowance)} {unit}"
    elif batch.verdict is Verdict.UNRECONCILED and batch.balance is not None:
        yield f"balance {figure(batch.balance, signed=True)} {unit}"
        yield from (f"{each.material} {figure(each.balance, signed=True)}" for each in batch.materials if each.balance)
    elif batch.shortfall is not None:
        yield f"shortfall{to_date} {figure(batch.shortfall)} {unit}"
    elif batch.excess is not None:
        yield f"excess{to_date} {figure(batch.excess)} {unit}"
    elif statement.is_provisional(batch):
        yield "provisional, since a file was not read"
    elif batch.verdict is Verdict.WITHIN_TERMS and any(each.difference for each in batch.movements):
        yield "but the booking differs from the notes"


def _row(batch: Batch, statement: StatementResult) -> tuple[str, ...]:
    def cell(value: Decimal | None, signed: bool = False) -> str:
        return "held" if value is None else figure(value, signed)

    terms, row = batch.terms, batch.stated
    undecided = "(held)" if any(each.held for each in batch.movements) else "(no yield)"
    return (
        batch.batch_id,
        *map(cell, (row.opening, batch.provided, row.consumed, batch.returned, row.loss, row.closing)),
        *map(cell, (batch.output, batch.byproduct)),
        cell(batch.balance, signed=True),
        "-" if batch.yield_bp is None else per_cent(batch.yield_bp),
        f"{per_cent(terms.yield_min_bp)}-{per_cent(terms.yield_max_bp)}" if terms else "-",
        (batch.verdict or (undecided if terms else "(no terms)")) + " (provisional)" * statement.is_provisional(batch),
    )


def in_columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *figures, verdict in rows:
        cells = [cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=False)]
        yield "  ".join((first.ljust(widths[0]), *cells, verdict))


def _summary(statements: Sequence[Tally], refusals: int) -> str:
    verdicts = [verdict for each in statements for verdict in each.verdicts]
    within, waiting = verdicts.count(Verdict.WITHIN_TERMS), verdicts.count(None)
    cited, held, no_note, observations = (
        sum(getattr(each, name) for each in statements) for name in ("cited", "held", "no_note", "observations")
    )
    refused = f"; {counted(refusals, 'statement')} refused" if refusals else ""
    return (
        f"{counted(len(statements), 'statement')}, {counted(len(verdicts), 'batch', 'batches')}: "
        f"{within} within terms, {len(verdicts) - within - waiting} not, {waiting} undecided; "
        f"{cited} cited, {held} held, {no_note} without a note, {counted(observations, 'observation')}{refused}."
    )

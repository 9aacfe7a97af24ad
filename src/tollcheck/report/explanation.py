"""How one note was read, line by line."""

from collections.abc import Iterator
from itertools import groupby

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import exact
from tollcheck.core.readings import Held, Note
from tollcheck.core.results import Reconciliation, StatementResult
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.table import movement_summary
from tollcheck.report.wording import figure, printable
from tollcheck.rules.procedure import COUNTING, why_held


def explain(result: Reconciliation, ref: str) -> str:
    """Empty if no statement books the reference and no note carries it."""
    with exact():
        check_before_publishing(result)
        return printable(line for statement in result.statements for line in _in_statement(statement, identity(ref)))


def _in_statement(statement: StatementResult, ref: str) -> Iterator[str]:
    booked = [(batch, each) for batch in statement.batches for each in batch.movements if identity(each.ref) == ref]
    for batch, movement in booked:
        where = f"statement {statement.statement_id}, batch {batch.batch_id}"
        yield f"{movement.ref} ({where}): {movement_summary(movement, statement.unit)}"
    if booked and (note := booked[0][1].note):
        yield from _working(note, booked[0][1].held)
    for note in statement.notes_not_booked:
        if identity(note.ref) == ref:
            reading = note.reading
            held = reading if isinstance(reading, Held) else None
            said = (
                f"held: {why_held(reading)}"
                if isinstance(reading, Held)
                else f"noted {figure(reading.quantity)} {statement.unit}"
            )
            yield f"{note.ref} (statement {statement.statement_id}): not booked, {said}"
            yield from _working(note, held)


def _working(note: Note, held: Held | None) -> Iterator[str]:
    governing = None if isinstance(note.reading, Held) or held else note.reading.line
    steps = list(note.steps)
    for file, lines in groupby(
        note.lines, key=lambda line: f"{line.source}, {line.position}" if line.page else line.source
    ):
        yield from ("", file)
        for line in (line for line in lines if line.text.strip()):
            remarks = [
                f"{'used' if step.used else 'set aside'}: {step.why}{f' ({step.rule})' if step.rule else ''}"
                for step in steps
                if step.line == line
            ]
            if held and line in held.lines:
                remarks.append(f"HELD: {why_held(held)}")
            if line == governing:
                remarks.append("this is the line to quote")
            yield f"{line.number:>5}  {line.text}"
            yield from (f"         ^ {remark}" for remark in remarks)
    yield ""
    if not held:
        yield "A line with no remark under it has no weight on it, and does not bear on the quantity."
    elif held.candidates:
        yield f"Figures to choose from: {'; '.join(map(figure, held.candidates))}"
    yield from (f"{rule}  {COUNTING[rule]}" for rule in sorted({step.rule for step in steps if step.rule}))

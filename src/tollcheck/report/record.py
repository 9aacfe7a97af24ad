"""A reviewed period in words and tables, which the workbook, the printed report and the board share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.readings import Note, Settled
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, Status
from tollcheck.report.table import movement_summary, verdict_summary
from tollcheck.report.wording import figure
from tollcheck.rules import procedure
from tollcheck.store.database import release
from tollcheck.store.decisions import About, Action, Decision, Subject
from tollcheck.store.reviewed import Finding, Reviewed

FORMAT_VERSION = 1


class PerCent(Decimal):
    """A figure that is shown with two decimals."""


Cell = str | Decimal | None


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def line_of(note: Note) -> Line:
    return note.reading.line if isinstance(note.reading, Settled) else note.lines[0]


def quoted_line(finding: Finding) -> Line | None:
    if finding.note:
        return line_of(finding.note)
    return finding.movement.line if finding.movement else None


def finding_text(finding: Finding, period: Reviewed) -> str:
    unit = period.statement.unit
    if finding.movement:
        return movement_summary(finding.movement, unit)
    if finding.batch:
        return verdict_summary(finding.batch, period.statement)
    reading = finding.note.reading if finding.note else None
    noted = f"noted {figure(reading.quantity)} {unit}" if isinstance(reading, Settled) else "on a note that is held"
    return f"{noted}, and not booked"


def decision_text(decision: Decision, unit: str) -> str:
    quantity = "" if decision.quantity is None else f"{figure(decision.quantity)} {unit}"
    if decision.proposed_by:
        quantity += f", as model {decision.proposed_by} proposed"
    return {
        Action.SETTLE: f"settled at {quantity}",
        Action.OVERRIDE: f"overridden to {quantity}",
        Action.LINK: f"linked to note {decision.note_ref}",
        Action.QUERIED: "marked queried",
        Action.EXPLAINED: "marked explained",
        Action.WITHDRAW: "period withdrawn",
        Action.UNDO: f"decision {decision.follows} undone",
    }[decision.action]


def read_by(period: Reviewed, batch: Batch, movement: Movement) -> str:
    """Who stands behind a movement's figure; nobody, if it has none."""
    if movement.noted is None:
        return ""
    decision, link = (
        period.in_force(Subject.of(each, batch.batch_id, movement)) for each in (About.FIGURE, About.LINK)
    )
    if link and not decision:
        return f"rules, linked by {link.reviewer}"
    if decision and decision.proposed_by:
        return f"{decision.reviewer}, proposed by model {decision.proposed_by}"
    return movement.decided.by if movement.decided else "rules"


def rules_read(movement: Movement, unit: str) -> str:
    """What the rules made of a movement, whatever was decided since."""
    first = movement.first or movement
    if first.held:
        return f"held: {procedure.why_held(first.held)}"
    return "no note" if first.noted is None else f"{figure(first.noted)} {unit}"


def summary(period: Reviewed) -> Table:
    statement = period.statement
    rows: list[tuple[str, Cell]] = [
        ("Statement", statement.statement_id),
        ("Processor", statement.processor),
        ("Period", str(statement.period or "")),
        ("Quantities in", statement.unit),
        ("Contract options", ", ".join(statement.options)),
        ("Batches", Decimal(len(statement.batches))),
        ("Findings", Decimal(len(period.findings))),
        ("Findings still open", Decimal(len(period.open_findings))),
        ("Notes still held", Decimal(len(period.holds))),
        ("Decisions reopened by changed paper", Decimal(len(period.reopened))),
        ("Procedure", f"{procedure.NAME}, {procedure.STANDING}"),
        ("Made by", f"tollcheck {release()}"),
        ("Format version", Decimal(FORMAT_VERSION)),
    ]
    return Table("Summary", ("Item", "Value"), [row for row in rows if row[1] != ""])


def batches(period: Reviewed) -> Table:
    statement = period.statement
    absent = set() if "carry_stock" in statement.options else {"Opening", "Closing"}
    absent |= set() if any(each.has(Kind.BYPRODUCT) for each in statement.batches) else {"By-product"}
    rows = [
        {name: cell for name, cell in _batch(period, each).items() if name not in absent} for each in statement.batches
    ]
    return Table("Batches", list(rows[0]), [list(row.values()) for row in rows])


def _batch(period: Reviewed, batch: Batch) -> dict[str, Cell]:
    def noted(value: Decimal | None) -> Cell:
        return "held" if value is None else value

    def per_cent(basis_points: Decimal | int | None) -> Cell:
        return None if basis_points is None else PerCent(Decimal(basis_points).scaleb(-2))

    row, terms = batch.stated, batch.terms
    return {
        "Batch": batch.batch_id,
        "Verdict": (batch.verdict or "none yet") + " (provisional)" * period.statement.is_provisional(batch),
        "Opening": row.opening,
        "Provided": noted(batch.provided),
        "Consumed": row.consumed,
        "Returned": noted(batch.returned),
        "Loss": row.loss,
        "Closing": row.closing,
        "Balance": noted(batch.balance),
        "Allowance": batch.allowance,
        "Output": noted(batch.output),
        "By-product": noted(batch.byproduct),
        "Yield %": per_cent(batch.yield_bp),
        "Band from": per_cent(terms.yield_min_bp if terms else None),
        "Band to": per_cent(terms.yield_max_bp if terms else None),
        "Read by": "; ".join(sorted({read_by(period, batch, each) for each in batch.movements} - {""})),
    }


def _quote(line: Line | None) -> tuple[Cell, Cell]:
    return (line.text.strip(), line.place) if line else (None, None)


def findings(period: Reviewed) -> Table:
    def row(each: Finding) -> tuple[Cell, ...]:
        mark = period.in_force(each.subject)
        unmarked = "within tolerance" if each.is_tolerated else "open"
        state = f"{mark.action} by {mark.reviewer}: {mark.why}" if mark else unmarked
        return (each.subject.batch_id, each.subject.ref, finding_text(each, period), *_quote(quoted_line(each)), state)

    headings = ("Batch", "Reference", "Finding", "Quoted line", "Place", "State")
    return Table("Findings", headings, [row(each) for each in period.findings.values()])


def holds(period: Reviewed) -> Table:
    rows = [
        (batch.batch_id, each.ref, each.booked, procedure.why_held(each.held), *_quote(line))
        for batch, each in period.holds
        if each.held
        for line in each.held.lines or (None,)
    ]
    return Table("Held", ("Batch", "Reference", "Booked", "Why", "Quoted line", "Place"), rows)


def movements(period: Reviewed) -> Table:
    rows = [
        (
            *(batch.batch_id, each.ref, each.kind, each.booked, each.noted, each.difference),
            "no note" if each.status is Status.NO_NOTE else each.status,
            read_by(period, batch, each),
            *_quote(each.line),
        )
        for batch in period.statement.batches
        for each in batch.movements
    ]
    headings = (
        "Batch",
        "Reference",
        "Kind",
        "Booked",
        "Noted",
        "Difference",
        "Status",
        "Read by",
        "Quoted line",
        "Place",
    )
    return Table("Movements", headings, rows)


def observations(period: Reviewed) -> Table:
    rows = [(each.text, *_quote(line)) for each in period.statement.observations for line in each.lines or (None,)]
    return Table("Observations", ("Observation", "Quoted line", "Place"), rows)


def decisions(period: Reviewed) -> Table:
    rows = [
        (
            *(Decimal(each.id), each.at, each.reviewer, each.subject.batch_id, each.subject.ref),
            *(each.rules_read, decision_text(each, period.statement.unit), each.why),
            *(period.standing(each), each.evidence[:14]),
        )
        for each in period.docket.history
    ]
    headings = ("No.", "When", "Who", "Batch", "Reference", "Before", "Decision", "Reason", "Standing", "Evidence")
    return Table("Decisions", headings, rows)


def files(period: Reviewed) -> Table:
    names = dict.fromkeys(period.statement.files_read)
    return Table("Files", ("File", "SHA-256"), [(name, period.docket.evidence.digest_of(name)) for name in names])


def tables(period: Reviewed) -> Iterator[Table]:
    return (each(period) for each in (summary, batches, findings, holds, observations, decisions, movements, files))

"""One CSV row a batch."""

import csv
import io

from tollcheck.core.quantities import plain
from tollcheck.core.results import Batch, Reconciliation, StatementResult, Status
from tollcheck.report.wording import qualifiers
from tollcheck.rules.procedure import why_held

FORMAT_VERSION = 1
_FIGURES = (
    "provided",
    "consumed",
    "returned",
    "loss",
    "output",
    "balance",
    "allowance",
    "shortfall",
    "excess",
    "opening",
    "closing",
    "byproduct",
)
_HEADER = ("statement_id", "batch_id", "verdict", "unit", *_FIGURES, "yield_bp", "provisional", "processor", "options")
_LISTS = ("cites", "held", "without_note", "observations", "format_version")


def as_csv(result: Reconciliation) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow((*_HEADER, *_LISTS))
    writer.writerows(_row(statement, batch) for statement in result.statements for batch in statement.batches)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def _row(statement: StatementResult, batch: Batch) -> list[object]:
    figures = [
        getattr(batch.stated if name in ("consumed", "loss", "opening", "closing") else batch, name)
        for name in _FIGURES
    ]
    cites = [
        f"{each.ref}: booked {plain(each.booked)}, noted {plain(each.noted)}{qualifiers(each)}, "
        f"{each.line.place}: {each.line.text.strip()}"
        for each in batch.movements
        if each.status is Status.CITED and each.line and each.noted is not None
    ]
    held = [f"{each.ref}: {why_held(each.held)}" for each in batch.movements if each.held]
    without_note = [each.ref for each in batch.movements if each.status is Status.NO_NOTE]
    observations = [each.text for each in statement.observations] if batch is statement.batches[0] else []
    return [
        *map(_as_text, (statement.statement_id, batch.batch_id, batch.verdict or "", statement.unit)),
        *("" if figure is None else plain(figure) for figure in figures),
        batch.yield_bp,
        "yes" * statement.is_provisional(batch),
        _as_text(statement.processor),
        " ".join(statement.options),
        *(_as_text(" | ".join(each)) for each in (cites, held, without_note, observations)),
        FORMAT_VERSION,
    ]

"""One CSV row a batch."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import plain
from tollcheck.core.results import Batch, Observation, StatementResult, Status
from tollcheck.report.layout import Layout, Rendered
from tollcheck.report.wording import qualifiers
from tollcheck.rules.procedure import why_held

FORMAT_VERSION = 1
_ROW_END = "\r\n"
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


class Csv(Layout):
    """A statement's observations are in its first row."""

    def around(self, statement: StatementResult) -> tuple[str, str]:
        first, *others = (_cells(_row(statement, batch)) for batch in statement.batches)
        end = f",{FORMAT_VERSION}{_ROW_END}"
        return f"{first},", end + "".join(f"{row},{end}" for row in others)

    def observation(self, observation: Observation) -> str:
        return observation.text

    def listed(self, observations: Sequence[str]) -> str:
        return _cells([never_a_formula(" | ".join(observations))]) if observations else ""

    def framed(self, statements: Sequence[Rendered], refused: Sequence[InputError]) -> Iterator[str]:
        yield _cells((*_HEADER, *_LISTS)) + _ROW_END
        yield from map(self.whole, statements)


def _cells(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=_ROW_END).writerow(cells)
    return text.getvalue().removesuffix(_ROW_END)


def never_a_formula(cell: str) -> str:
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
    return [
        *map(never_a_formula, (statement.statement_id, batch.batch_id, batch.verdict or "", statement.unit)),
        *("" if figure is None else plain(figure) for figure in figures),
        batch.yield_bp,
        "yes" * statement.is_provisional(batch),
        never_a_formula(statement.processor),
        " ".join(statement.options),
        *(never_a_formula(" | ".join(each)) for each in (cites, held, without_note)),
    ]

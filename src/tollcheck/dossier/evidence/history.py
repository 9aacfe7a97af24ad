"""What our own reconciliations measured of a processor, as sentences that can be quoted."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tollcheck import pipeline
from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import exact
from tollcheck.core.results import StatementResult, Status
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.wording import counted, per_cent
from tollcheck.rules.trend import Figures, trends

URL = "tollcheck://history"


def history_text(paths: Sequence[Path], processor: str) -> str:
    """A history with a period left out would mislead, so a statement that is refused refuses it all."""
    result = pipeline.reconcile(*paths)
    if result.refused:
        raise result.refused[0]
    named = {each.processor for each in result.statements}
    own = [each for each in result.statements if identity(each.processor) == identity(processor) or named == {""}]
    if not own:
        cause = f"no statement here is from {processor}, only from {', '.join(sorted(filter(None, named)))}"
        raise InputError(str(paths[0]), cause, "If one of those is this vendor, name it with processor = ...")
    with exact():
        check_before_publishing(result)
        return "\n\n".join(_sentences(own))


def _sentences(statements: Sequence[StatementResult]) -> Iterator[str]:
    for trend in trends(statements):
        labels = [each.label for each in trend.periods]
        own = [each for each in statements if each.unit == trend.unit and each.statement_id in labels]
        if len(labels) > 1:
            yield from _measured(f"Overall, in periods {labels[0]} to {labels[-1]}", trend.whole, own)
        for period in trend.periods:
            yield from _measured(
                f"In period {period.label}", period, [s for s in own if s.statement_id == period.label]
            )
        yield from (f"Across {counted(len(labels), 'period')}, {sign}." for sign in trend.signs)


def _measured(when: str, figures: Figures, statements: Sequence[StatementResult]) -> Iterator[str]:
    if figures.yield_bp is not None and figures.band_bp:
        low, high = map(per_cent, figures.band_bp)
        yield f"{when}, the yield was {per_cent(figures.yield_bp)} % against an agreed band of {low} % to {high} %."
    if figures.disagreeing_bp is not None:
        share = f"{figures.disagreeing} of {counted(figures.compared, 'booking')}"
        yield f"{when}, {share} disagreed with our notes, which is {per_cent(figures.disagreeing_bp)} %."
    missing, held = (
        sum(len(each.movements(status)) for each in statements) for status in (Status.NO_NOTE, Status.HELD)
    )
    yield f"{when}, we found {counted(missing, 'missing note')} and held {held} for review."

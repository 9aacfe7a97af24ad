"""Each processor's months side by side."""

from collections.abc import Iterator

from tollcheck.core.quantities import exact
from tollcheck.core.results import Reconciliation
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.json_text import as_json
from tollcheck.report.machine import FORMAT_VERSION, Json, number
from tollcheck.report.table import in_columns
from tollcheck.report.wording import counted, figure, per_cent, printable
from tollcheck.rules.trend import Figures, Trend, trends

_HEADINGS = ("Period", "Yield %", "Band %", "Loss", "Allowance", "Disagree", "%", "Favour", "Tolerated", "Not compared")
_KEY = (
    "Favour is the signed total of the differences, positive where the processor gains.",
    "Tolerated is the part of it that is within tolerance.",
)


def render_trend(result: Reconciliation, format: str) -> str:
    with exact():
        check_before_publishing(result)
        found = trends(result.statements)
        if format == "json":
            document = {"format_version": FORMAT_VERSION, "processors": [_processor(each) for each in found]}
            return as_json(document)
        return printable([*(line for each in found for line in _as_lines(each)), *_KEY * bool(found)])


def _as_lines(trend: Trend) -> Iterator[str]:
    yield f"{trend.processor or 'Processor not named'}  ({counted(len(trend.periods), 'period')}; in {trend.unit})"
    yield from (f"  STANDS OUT: {sign}" for sign in trend.signs)
    yield ""
    yield from in_columns([_HEADINGS, *map(_row, (*trend.periods, trend.whole))])
    yield ""


def _row(each: Figures) -> tuple[str, ...]:
    return (
        each.label,
        "-" if each.yield_bp is None else per_cent(each.yield_bp),
        "-".join(map(per_cent, each.band_bp or ())) or "-",
        figure(each.loss),
        "-" if each.allowance is None else figure(each.allowance),
        f"{each.disagreeing} of {each.compared}",
        "-" if each.disagreeing_bp is None else per_cent(each.disagreeing_bp),
        figure(each.favour, signed=True),
        figure(each.favour_within_tolerance, signed=True),
        str(each.not_compared),
    )


def _processor(trend: Trend) -> Json:
    return {
        "processor": trend.processor or None,
        "unit": trend.unit,
        "stands_out": trend.signs,
        "periods": [{"statement_id": each.label, **_figures(each)} for each in trend.periods],
        "all": _figures(trend.whole),
    }


def _figures(each: Figures) -> Json:
    low, high = each.band_bp or (None, None)
    quantities = ("loss", "allowance", "favour", "favour_within_tolerance")
    return {
        **{"yield_bp": each.yield_bp, "yield_min_bp": low, "yield_max_bp": high},
        **{name: number(getattr(each, name)) for name in quantities},
        **{name: getattr(each, name) for name in ("compared", "disagreeing", "disagreeing_bp", "not_compared")},
    }

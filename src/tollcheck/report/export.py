"""The three exports of a reviewed period, behind their one gate."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tollcheck.core.quantities import exact
from tollcheck.core.records import Paperwork
from tollcheck.report.export_gate import check_before_export
from tollcheck.report.printout import as_printout
from tollcheck.report.query import as_query
from tollcheck.report.record import tables
from tollcheck.report.workbook import as_workbook
from tollcheck.store.reviewed import Reviewed


class Export(NamedTuple):
    ending: str
    media_type: str
    render: Callable[[Reviewed], bytes]


def _printout(period: Reviewed) -> bytes:
    whose = f", {period.statement.processor}" if period.statement.processor else ""
    return as_printout(f"Reconciliation of statement {period.statement.statement_id}{whose}", tables(period))


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
EXPORTS = {
    "xlsx": Export(".xlsx", _XLSX, lambda period: as_workbook(tables(period))),
    "html": Export(".html", "text/html", _printout),
    "query": Export("-query.txt", "text/plain", as_query),
}


def export(period: Reviewed, format: str, sources: Iterable[Paperwork]) -> bytes:
    """Raises GateError unless the period's sources, read afresh, bear it out."""
    with exact():
        check_before_export(period.statement, sources)
        return EXPORTS[format].render(period)

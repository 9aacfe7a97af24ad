"""Renderings of one result, behind the publishing gate."""

from tollcheck.core.quantities import exact
from tollcheck.core.results import Reconciliation
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.machine import as_answer, as_json
from tollcheck.report.spreadsheet import as_csv
from tollcheck.report.table import as_table

_RENDERINGS = {"table": as_table, "answer": as_answer, "json": as_json, "csv": as_csv}


def render(result: Reconciliation, format: str = "table") -> str:
    """The result as `table`, `answer`, `json` or `csv`. Raises GateError if it fails the checks before publishing."""
    if format not in _RENDERINGS:
        raise ValueError(f"format is {format!r}; give one of {', '.join(_RENDERINGS)}")
    with exact():
        check_before_publishing(result)
        return _RENDERINGS[format](result)

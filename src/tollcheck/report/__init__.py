"""Renderings of one result, behind the publishing gate."""

from functools import cache
from importlib import import_module

from msgspec import Struct

from tollcheck.core.quantities import exact
from tollcheck.core.results import Reconciliation
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.layout import Layout, Report, Section, Tally, tally_of

_LAYOUTS = {"table": "table.Table", "answer": "machine.Answer", "json": "machine.Full", "csv": "spreadsheet.Csv"}


class _Rendered(Struct, frozen=True):
    tally: Tally
    text: Section

    def section(self) -> Section:
        return self.text


def render(result: Reconciliation, format: str = "table") -> str:
    """The result as `table`, `answer`, `json` or `csv`. Raises GateError if it fails the checks before publishing."""
    return "".join(report_of(result, format).text)


def report_of(result: Reconciliation, format: str) -> Report:
    layout = layout_of(format)
    with exact():
        check_before_publishing(result)
        statements = [_Rendered(tally_of(each), layout.section(each)) for each in result.statements]
    return layout.report(statements, result.refused)


@cache
def layout_of(format: str) -> Layout:
    if format not in _LAYOUTS:
        raise ValueError(f"format is {format!r}; give one of {', '.join(_LAYOUTS)}")
    module, name = _LAYOUTS[format].split(".")
    layout: Layout = getattr(import_module(f"{__name__}.{module}"), name)()
    return layout

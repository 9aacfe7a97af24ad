"""The report as one HTML file that fetches nothing and runs nothing."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from html import escape

from tollcheck.report.record import Cell, PerCent, Table
from tollcheck.report.wording import figure, per_cent

_STYLE = """
@page { size: A4 landscape; margin: 14mm }
body { font: 10pt/1.35 system-ui, sans-serif; color: #1b2422; max-width: 280mm; margin: 2em auto; padding: 0 1em }
h1 { font-size: 18pt; margin: 0 } h2 { font-size: 12pt; margin: 1.6em 0 .4em; break-after: avoid }
table { border-collapse: collapse; width: 100% } #summary table { width: auto } #summary thead { display: none }
th, td { text-align: left; vertical-align: top; padding: .3em .8em .3em 0; border-bottom: 1px solid #cfd6d4 }
th { border-bottom: 1.5px solid #1b2422; font-size: 9pt } tr { break-inside: avoid }
.figure { text-align: right; font-variant-numeric: tabular-nums } #summary .figure { text-align: left }
.short, .figure { white-space: nowrap } .long { overflow-wrap: anywhere; min-width: 11em }
#summary td { white-space: normal } #summary td:first-child { color: #596662 }
@media screen { section { overflow-x: auto } }
@media print { body { margin: 0; padding: 0; font-size: 8.5pt } }
"""
_LONGEST_UNBROKEN = 20


def as_printout(title: str, tables: Iterable[Table]) -> bytes:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>"
    )
    return "\n".join([head, *(line for each in tables for line in _section(each)), "</html>\n"]).encode(
        errors="replace"
    )


def _section(table: Table) -> Iterator[str]:
    yield f'<section id="{table.title.lower()}"><h2>{table.title}</h2>'
    if table.rows:
        are_figures = [any(isinstance(each, Decimal) for each in column) for column in zip(*table.rows, strict=True)]
        yield f"<table><thead>{_row('th', table.headings, are_figures)}</thead><tbody>"
        yield from (_row("td", row, are_figures) for row in table.rows)
        yield "</tbody></table>"
    else:
        yield "<p>None.</p>"
    yield "</section>"


def _row(tag: str, cells: Iterable[Cell], are_figures: Iterable[bool]) -> str:
    def shown(cell: Cell, is_figure: bool) -> str:
        text = _text(cell)
        look = "figure" if is_figure else "short" if len(text) <= _LONGEST_UNBROKEN else "long"
        return f'<{tag} class="{look}">{escape(text)}</{tag}>'

    return f"<tr>{''.join(map(shown, cells, are_figures))}</tr>"


def _text(cell: Cell) -> str:
    if isinstance(cell, PerCent):
        return per_cent(cell.scaleb(2))
    return figure(cell) if isinstance(cell, Decimal) else cell or ""

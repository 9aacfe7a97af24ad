"""Which of an export's lines are rows, and which of those go on from the row above."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from decimal import Decimal

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.records import System
from tollcheck.sources.tables.figures import is_figure
from tollcheck.sources.tables.table import Row, Table, is_total

QUANTITIES = (
    *("quantity", "corrected", "gross", "tare", "deduction", "first", "second"),
    *("out", "in", "returned", "output", "accepted", "rejected", "dry"),
)
OWN_NUMBERS = ("reference", "ticket", "document")
TOTAL = "a total"

_CARRIED_DOWN = (*OWN_NUMBERS, "date", "party", "status", "void", "kind", "from", "to", "batch")
_DITTO = re.compile(r"""["〃″]+|''|,,|-?do\.?-?|ditto|-"-|same""", re.I)
_GROUPINGS = ("batch", "kind", "item", "party", "date")


def take_rows(table: Table[System], booked: Container[str], passed: dict[Line, str]) -> None:
    """Fill the table's rows. A line with nothing but a remark says it of the row above."""
    for record, row in zip(table.grid.records, table.as_rows(table.grid.records), strict=True):
        filled = [cell for cell in record.cells if cell]
        row.update({name: "" for name in _CARRIED_DOWN if _DITTO.fullmatch(row[name])})
        is_numbered = any(re.search(r"\d", row[name]) and not is_total([row[name]]) for name in OWN_NUMBERS)
        is_booked = identity(row["reference"]) in booked and len(filled) > 2
        if is_total(filled) and (not is_numbered or is_total([row["kind"], row["item"], filled[0]])):
            passed[row.line] = TOTAL
        elif is_booked or any(is_figure(row[name]) for name in QUANTITIES):
            table.rows.append(row)
        elif filled == [row["remark"]] and table.rows and table.rows[-1].line.number == row.line.number - 1:
            table.rows[-1]["remark"] = f"{table.rows[-1]['remark']} {row['remark']}".strip()
        else:
            passed[row.line] = "a title, footer or remark"


def join_rows(table: Table[System], value_of: Callable[[Row], Decimal], passed: dict[Line, str]) -> None:
    """A row with no number of its own goes on from the one above, unless it adds up some of those."""
    kept: list[Row] = []
    sums, above = _Sums(), None
    for row in table.rows:
        if not any(row[name] for name in OWN_NUMBERS):
            if sums.include(value_of(row)) or not _is_described(row, table.grid.layout):
                passed[row.line] = TOTAL
                sums.start_again()
                above = None
                continue
            if above and _follows(row, above):
                row.update({name: above[name] for name in _CARRIED_DOWN if name in row and not row[name]})
        sums.add(row, value_of(row))
        kept.append(above := row)
    table.rows[:] = kept


def _is_described(row: Row, system: System) -> bool:
    """Where rows name their goods or their code, one that does not is a total."""
    if system.method == "codes":
        return bool(row["kind"])
    return "item" not in row or any(row[name] for name in ("item", "remark", "gross", "party"))


def _follows(row: Row, above: Row) -> bool:
    """It stands right under the row above, or at the top of the next page, and is with no other party."""
    is_next = row.line.number - above.line.number == 1 or bool(row["item"])
    return is_next and identity(row["party"]) in ("", identity(above["party"]))


class _Sums:
    """What a subtotal could come to: the rows since the last one, all rows, or those of one batch, kind or item."""

    def __init__(self) -> None:
        self._sums: dict[Sequence[str], list[Decimal]] = defaultdict(lambda: [Decimal(), Decimal()])
        self._values: dict[Decimal, int] = defaultdict(int)

    def add(self, row: Row, value: Decimal) -> None:
        for key in (("since",), ("all",), *((name, row[name]) for name in _GROUPINGS if row[name])):
            self._count(key, -1)
            self._sums[key][0] += value
            self._sums[key][1] += 1
            self._count(key, 1)

    def _count(self, key: Sequence[str], change: int) -> None:
        total, rows = self._sums[key]
        self._values[total] += change * (rows > 1)

    def start_again(self) -> None:
        self._count(("since",), -1)
        del self._sums["since",]

    def include(self, value: Decimal) -> bool:
        return self._values[value] > 0

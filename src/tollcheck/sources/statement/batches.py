"""The table of batches: one row a batch, or one for each of a batch's materials."""

import re
from collections.abc import Sequence
from decimal import Decimal

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.records import BatchRow
from tollcheck.sources.statement.sums import Sums
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.table import Row

STOCK = ("opening", "closing")
_DIGIT = re.compile(r"\d")
_FIGURES = ("provided", "consumed", "returned", "loss", "output")
# Were an empty one of these not 0, the balance would not close.
_MAY_BE_EMPTY = ("returned", "loss", *STOCK)


def batch_rows(rows: Sequence[Row], figures: Figures, carry_stock: bool) -> list[BatchRow]:
    groups: dict[str, list[Row]] = {}
    kept: list[Row] = []
    sums = Sums()
    for row in rows:
        if _is_their_total(row, kept, sums, figures):
            row.head.passed.append((row.line, "a total"))
            continue
        if not row["batch"] and not (kept and row["material"]):
            raise InputError(row.line, "the row names no batch", 'Name its batch; if it is a total, label it "Total".')
        row["batch"] = row["batch"] or kept[-1]["batch"]
        kept.append(row)
        groups.setdefault(identity(row["batch"]), []).append(row)
    return [_batch(group, figures, (*_FIGURES, *STOCK) if carry_stock else _FIGURES) for group in groups.values()]


def _batch(rows: Sequence[Row], figures: Figures, names: Sequence[str]) -> BatchRow:
    if len(rows) == 1:
        return _stated(rows[0], figures, names, _MAY_BE_EMPTY)
    by_material: dict[str, Row] = {}
    for row in rows:
        first = by_material.setdefault(identity(row["material"]), row)
        if first is not row or not row["material"]:
            one, other = (first, row) if first is not row else rows[:2]
            cause = f"batch {row['batch']} is on the statement twice: here and on {one.line.position}"
            raise InputError(other.line, cause, "Ask for a statement with one row a batch, or a row for each material.")
    materials = tuple(_stated(row, figures, names, names) for row in rows)
    sums = {name: total(getattr(each, name) for each in materials) for name in names}
    return BatchRow(rows[0]["batch"], line=rows[0].line, material="", materials=materials, **sums)


def _stated(row: Row, figures: Figures, names: Sequence[str], may_be_empty: Sequence[str]) -> BatchRow:
    values = {name: ZERO if name in may_be_empty and row[name] == "" else figures.quantity(row, name) for name in names}
    # A ledger may show what leaves the stock with a minus. That is known by consumption, or by the row's own balance.
    if values["consumed"] < 0 < values["provided"] or (values["loss"] < 0 and _closes_unsigned(values)):
        values = {name: abs(value) for name, value in values.items()}
    return BatchRow(row["batch"], line=row.line, material=row["material"], materials=(), **values)


def _closes_unsigned(values: dict[str, Decimal]) -> bool:
    gone = total(abs(values.get(name, ZERO)) for name in ("consumed", "returned", "loss", "closing"))
    return abs(values["provided"]) + abs(values.get("opening", ZERO)) == gone


def _is_their_total(row: Row, above: Sequence[Row], sums: Sums, figures: Figures) -> bool:
    """Whether a row with no batch, or with a word in another language in its place, adds up the rows above."""
    if _DIGIT.search(row["batch"]) or row["material"] or len(above) < 1 + bool(row["batch"]):
        return False
    for each in above[sums.of_all.rows :]:
        sums.add(each["batch"], _numbers(each, figures))
    stated = _numbers(row, figures)
    return sums.of_all.comes_to(stated) or (not row["batch"] and sums.of_batch[above[-1]["batch"]].comes_to(stated))


def _numbers(row: Row, figures: Figures) -> dict[str, Decimal]:
    return {name: figures.number(row, name)[0] for name in _FIGURES if row[name]}

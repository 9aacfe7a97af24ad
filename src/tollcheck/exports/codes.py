"""Exports whose movement code says what each row is, as SAP's material document list does."""

from collections.abc import Sequence
from itertools import groupby

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import total
from tollcheck.core.readings import Reason
from tollcheck.core.records import Kind
from tollcheck.exports.export import PRODUCT, Doubt, Export, Posting
from tollcheck.sources.tables.table import Row

_COUNTED = (*Kind, "output_reversal")


class Codes:
    def __init__(self, export: Export) -> None:
        self._export = export
        outputs = (row for rows in export.booked_rows(Kind.OUTPUT) for row in rows)
        self._products = {row["item"] for row in outputs if export.kind_of(row) == Kind.OUTPUT}

    def is_ours(self, rows: Sequence[Row]) -> bool:
        """With no vendor to go by, a receipt of anything but a booked product is a purchase."""
        is_transfer = any(self._export.kind_of(row) in (Kind.ISSUE, Kind.RETURN) for row in rows)
        return is_transfer or any(row["party"] or row["item"] in self._products for row in rows)

    def postings(self, rows: Sequence[Row]) -> list[Posting]:
        export = self._export
        for row in (row for row in rows if export.kind_of(row) not in _COUNTED):
            export.pass_over([row], f"movement type {row['kind']} is not a note")
        counted = export.goods([row for row in rows if export.kind_of(row) in _COUNTED])
        is_an_issue = any(export.kind_of(row) == Kind.ISSUE for row in counted)
        # One purchase order may be the reference of an issue and of a true return. Then the statement books both.
        reverses = is_an_issue and Kind.RETURN not in export.booked.get(identity(rows[0]["reference"]), ())
        postings = []
        for (_, code), same in groupby(sorted(counted, key=self._movement), key=self._movement):
            if code in (Kind.ISSUE, Kind.RETURN):
                kind, sign = (Kind.ISSUE, -1) if code == Kind.RETURN and reverses else (Kind(code), 1)
                kept = self._one_side(list(same))
            else:
                kind, sign = (Kind.OUTPUT, -1) if code == "output_reversal" else (Kind(code), 1)
                kept = list(same)
            kinds = PRODUCT if kind is Kind.OUTPUT else frozenset({kind})
            postings += [Posting(row, sign * abs(export.quantity(row)), kinds) for row in kept]
        return sorted(postings, key=lambda posting: (posting.row["document"].zfill(20), posting.row.line.number))

    def _movement(self, row: Row) -> tuple[str, str]:
        return row["document"], self._export.kind_of(row)

    def _one_side(self, rows: list[Row]) -> list[Row]:
        """A transfer is listed twice: at our plant, and in the stock that is with the vendor."""
        export = self._export
        signs = {row.line: export.written(row, "quantity")[0] < 0 for row in rows}
        marks = [(row["special_stock"], signs[row.line], row["sign"], bool(row["location"])) for row in rows]
        for sides in zip(*marks, strict=True):
            one = [row for row, side in zip(rows, sides, strict=True) if side == sides[0]]
            if other := [row for row, side in zip(rows, sides, strict=True) if side != sides[0]]:
                sums = [total(abs(export.quantity(row)) for row in each) for each in (one, other)]
                if sums[0] != sums[1]:
                    raise Doubt(Reason.FIGURES_DISAGREE, rows, "the two sides of a transfer differ", sums)
                export.pass_over(other, "the other side of a transfer")
                return one
        can_tell = any(signs.values()) or any(name in rows[0] for name in ("special_stock", "sign", "location"))
        if len(rows) > len({row["quantity"] for row in rows}) and not can_tell:
            raise Doubt(Reason.UNEXPLAINED_WEIGHT, rows, "two rows may be the two sides of one transfer")
        return rows

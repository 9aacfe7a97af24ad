"""Weighbridge logs and day books: each row has a direction or a kind, and a net weight."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, plain
from tollcheck.core.readings import Held, Reason
from tollcheck.core.records import INWARD, Kind
from tollcheck.exports.export import Doubt, Export, Posting, is_flagged, meaning
from tollcheck.sources.tables.table import Row

_KINDS = {**{kind.value: frozenset({kind}) for kind in Kind}, "inward": INWARD}
_KIND_COLUMNS = {"out": _KINDS["issue"], "returned": _KINDS["return"], "output": _KINDS["output"], "in": INWARD}
_REPLACES = re.compile(r"correct|replac|amend|supersed|re-?weigh|revis|instead|re-?issue|re-?enter", re.I)
_WEIGHINGS = ("gross", "tare", "first", "second")


class Log:
    def __init__(self, export: Export) -> None:
        self._export = export

    def is_ours(self, rows: Sequence[Row]) -> bool:
        return any(not row["kind"] or self._export.kind_of(row) in _KINDS for row in rows)

    def postings(self, rows: Sequence[Row]) -> list[Posting]:
        complete = {row["ticket"] for row in rows if row["ticket"] and row["quantity"].strip("-–0.,")}
        begun = [row for row in rows if row["ticket"] in complete and not row["quantity"].strip("-–0.,")]
        begun = [row for row in begun if not self._is_void(row)]
        self._export.pass_over(begun, "the first weighing of its ticket")
        rows = self._export.goods([row for row in rows if not any(row is each for each in begun)])
        postings = self._without_reprints(self._each_ticket_once([each for row in rows for each in self._of_row(row)]))
        live = [each for each in postings if not each.is_void]
        if len(live) > 1 and any(_REPLACES.search(each.row["remark"] + each.row["status"]) for each in live):
            raise Doubt(
                Reason.CORRECTION_UNCLEAR, rows, "one row may replace another", [each.quantity for each in live]
            )
        return postings

    def _is(self, status: str, row: Row) -> bool:
        return status in (meaning(row[name], self._export.system.statuses) for name in ("status", "remark", "kind"))

    def _is_void(self, row: Row) -> bool:
        return self._is("void", row) or is_flagged(row)

    def _without_reprints(self, postings: list[Posting]) -> list[Posting]:
        """A reprint may have a number of its own, or none."""
        originals = [each for each in postings if not self._is("reprint", each.row) and not each.is_void]
        for reprint in (each for each in postings if originals and self._is("reprint", each.row)):
            if any(each.quantity == reprint.quantity for each in originals):
                self._export.pass_over([reprint.row], "a reprint")
            elif not reprint.row["ticket"] or any(each.row["ticket"] in reprint.row["ticket"] for each in originals):
                raise Doubt(Reason.COPIES_DIFFER, [each.row for each in (*originals, reprint)])
        return [each for each in postings if self._export.passed.get(each.row.line) != "a reprint"]

    def _of_row(self, row: Row) -> Iterator[Posting]:
        statuses = self._export.system.statuses
        if self._is_void(row):
            yield Posting(row, ZERO, frozenset(Kind), is_void=True)
            return
        remarks = ". ".join(
            row[name] for name in ("status", "remark") if row[name] and not meaning(row[name], statuses)
        )
        gross = None
        with suppress(Doubt):
            gross = self._export.quantity(row, "gross") if row["gross"] and row["tare"] else None
        for quantity, kinds in self._quantities(row):
            reading = self._export.reader.after_remark(abs(quantity), gross, remarks) if remarks else abs(quantity)
            if isinstance(reading, Held):
                raise Doubt(reading.reason, [row], reading.detail, reading.candidates)
            yield Posting(
                row,
                reading.copy_sign(quantity),
                kinds,
                bool(quantity and not reading),
                gross if reading == quantity else None,
            )

    def _quantities(self, row: Row) -> list[tuple[Decimal, frozenset[Kind]]]:
        export = self._export
        if not any(name in row for name in ("quantity", *_WEIGHINGS)):
            filled = [(export.quantity(row, name), kinds) for name, kinds in _KIND_COLUMNS.items() if row[name]]
            if not filled:
                raise Doubt(Reason.NO_QUANTITY, [row])
            return [
                (-value if self._is_minus_out(kinds) else value, kinds) for value, kinds in filled if value
            ] or filled[:1]
        net = export.quantity(row, "corrected") if row["corrected"].strip("-–0.,") else self._net(row)
        if row["kind"] and export.kind_of(row) not in _KINDS:
            detail = f'"{row["kind"][:40]}" is not a known kind; see tollcheck inspect'
            raise Doubt(Reason.KIND_CONTRADICTS, [row], detail, [net])
        kinds = _KINDS.get(export.kind_of(row), frozenset(Kind))
        if not row["kind"] and self._signs_give_direction:
            kinds = _KINDS["issue"] if net < 0 else INWARD
        return [(-net if self._is_minus_out(kinds) else net, kinds)]

    def _is_minus_out(self, kinds: frozenset[Kind]) -> bool:
        return kinds == _KINDS["issue"] and self._signs_give_direction

    @cached_property
    def _signs_give_direction(self) -> bool:
        """Whether the log writes what goes out with a minus, as a stock card does. Otherwise a minus reverses."""
        cells = [rows[0]["quantity"] or rows[0]["out"] for rows in self._export.booked_rows(Kind.ISSUE)]
        return sum("-" in cell or "(" in cell for cell in cells) * 2 > len(cells)

    def _net(self, row: Row) -> Decimal:
        export = self._export
        weighed = {name: export.written(row, name) for name in _WEIGHINGS if row[name].strip("-–0")}
        pair = [weighed[name] for name in ("gross", "tare") if name in weighed] or list(weighed.values())
        if len(pair) != 2 or pair[0][1] != pair[1][1]:
            if weighed and (not row["quantity"] or export.written(row, "quantity") in [*pair, (ZERO, pair[0][1])]):
                raise Doubt(Reason.NO_TARE, [row])
            return export.quantity(row)
        (one, unit), (other, _) = pair
        worked = one - other if "gross" in weighed else abs(one - other)
        deducted = export.written(row, "deduction") if row["deduction"] else (ZERO, unit)
        if deducted[1] == unit and not (row["quantity"] and export.written(row, "quantity") == (worked, unit)):
            worked -= deducted[0]
        net, net_unit = export.written(row, "quantity") if row["quantity"] else (worked, unit)
        if worked < 0 or (net_unit == unit and abs(net) != worked) or not self._agree(worked, unit, abs(net), net_unit):
            figures = [
                export.converted(row, *each) for each in ((net, net_unit), (worked, unit)) if each[1] == net_unit
            ]
            raise Doubt(Reason.FIGURES_DISAGREE, [row], f"gross less tare is {plain(worked)}", figures)
        return export.converted(row, net, net_unit)

    @staticmethod
    def _agree(worked: Decimal, unit: str, net: Decimal, net_unit: str) -> bool:
        """A scale in kilograms may print its net in tonnes."""
        factor = {("kg", "t"): Decimal("0.001"), ("t", "kg"): Decimal(1000)}.get((unit, net_unit))
        return factor is None or worked * factor == net

    def _each_ticket_once(self, postings: Sequence[Posting]) -> list[Posting]:
        """A weighing may be printed again. Rows with no weighing on them are the lines of their ticket."""
        kept: dict[object, Posting] = {}
        for posting in postings:
            row = posting.row
            is_weighing = any(name in row for name in _WEIGHINGS) or row["ticket"] != row["reference"]
            key = (identity(row["ticket"]), row["item"].casefold()) if row["ticket"] and is_weighing else id(posting)
            first = kept.setdefault(key, posting)
            if first is posting:
                continue
            is_same_weighing = all(row[name] == first.row[name] for name in ("quantity", *_WEIGHINGS))
            if first.is_void != posting.is_void:
                # A void of the very same weighing cancels it. Other figures under its number are its replacement.
                void, live = (first, posting) if first.is_void else (posting, first)
                if is_same_weighing and void is first:
                    raise Doubt(Reason.CORRECTION_UNCLEAR, [first.row, row], "the ticket is both void and not")
                kept[key] = void if is_same_weighing else live
            elif first.quantity != posting.quantity:
                raise Doubt(Reason.COPIES_DIFFER, [first.row, row], "", [first.quantity, posting.quantity])
            self._export.pass_over(
                [each.row for each in (first, posting) if each.row is not kept[key].row], "a ticket counts once"
            )
        return list(kept.values())

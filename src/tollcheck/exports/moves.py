"""Exports that tell a movement by its locations: a list of moves, or a ledger with a row for each side of one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.readings import Reason
from tollcheck.core.records import INWARD, Kind
from tollcheck.exports.export import PRODUCT, Doubt, Export, Posting, folded, meaning
from tollcheck.sources.tables.table import Row


class Move(NamedTuple):
    """A place is empty where the export does not show it."""

    row: Row
    source: str
    target: str


class Moves:
    """The processor's location is where the booked issues go."""

    def __init__(self, export: Export) -> None:
        self._export = export

    def _moves(self, rows: Sequence[Row]) -> list[Move]:
        return [Move(row, folded(row["from"]), folded(row["to"])) for row in rows]

    def _quantity(self, move: Move) -> Decimal:
        return self._export.quantity(move.row)

    def _is_nowhere(self, place: str) -> bool:
        return meaning(place, self._export.system.places) == "other"

    @cached_property
    def _issued(self) -> list[Move]:
        moves = []
        for rows in self._export.booked_rows(Kind.ISSUE):
            with suppress(Doubt):
                moves += [each for each in self._moves(rows) if not self._is_nowhere(each.target)]
        return moves

    @cached_property
    def _processor(self) -> set[str]:
        """A return that is booked as an issue must not make our own store the processor's."""
        if pinned := self._export.pin.locations:
            return set(map(folded, pinned))
        arrivals, departures = (Counter(getattr(each, end) for each in self._issued) for end in ("target", "source"))
        return {place for place, count in arrivals.items() if place and count > departures[place]}

    @cached_property
    def _items(self) -> set[str]:
        """Every item that went to the processor, booked or not."""
        moves = []
        for rows in self._export.references.values():
            with suppress(Doubt):
                moves += self._moves(rows)
        arrivals = (each for each in moves if each.target in self._processor and not self._is_nowhere(each.source))
        return {each.row["item"] for each in arrivals if each.source or each in self._issued} - self._products

    @cached_property
    def _products(self) -> set[str]:
        """What comes in as booked output, and never goes out as a booked issue."""
        issued = {row["item"] for rows in self._export.booked_rows(Kind.ISSUE) for row in rows}
        moves = []
        for rows in self._export.booked_rows(Kind.OUTPUT):
            with suppress(Doubt):
                moves += self._moves(rows)
        arrivals = (
            each for each in moves if each.target and each.target not in self._processor and self._is_real(each)
        )
        return {each.row["item"] for each in arrivals} - issued if issued else set()

    def is_ours(self, rows: Sequence[Row]) -> bool:
        places = {folded(row[name]) for row in rows for name in ("from", "to", "location")}
        return bool(places & self._processor)

    def postings(self, rows: Sequence[Row]) -> list[Posting]:
        export, moves = self._export, self._moves(self._export.goods(rows))
        is_booked = identity(rows[0]["reference"]) in export.booked
        postings = []
        for move in moves:
            if kinds := self._kinds(move, is_booked):
                is_void = export.is_void(move.row)
                quantity = ZERO if is_void else self._quantity(move)
                if kinds == {Kind.ISSUE} and move.row["item"] in self._products:
                    # Output that goes back to the processor is taken off the output.
                    quantity, kinds = -quantity, PRODUCT
                postings.append(Posting(move.row, quantity, kinds, is_void))
            else:
                export.pass_over([move.row], "consumption, production or a move elsewhere")
        if is_booked and not postings and any(self._is_real(move) for move in moves):
            raise Doubt(Reason.KIND_CONTRADICTS, rows, "the move is not to or from the processor's location")
        return postings

    def _is_real(self, move: Move) -> bool:
        return not self._is_nowhere(move.source) and not self._is_nowhere(move.target)

    def _kinds(self, move: Move, is_booked: bool) -> frozenset[Kind]:
        leaves, arrives = move.source in self._processor, move.target in self._processor
        if leaves == arrives or not self._is_real(move):
            return frozenset()
        if arrives:
            return frozenset({Kind.ISSUE})
        return frozenset({Kind.RETURN}) if move.row["item"] in self._items else PRODUCT


class Ledger(Moves):
    """Rows out and in are paired by item. Whatever comes in on a subcontracting receipt is output."""

    def _signed(self, row: Row) -> tuple[Decimal, str]:
        written = self._export.written
        if "in" not in row and "out" not in row:
            return written(row, "quantity")
        (into, unit), (out, other) = (written(row, name) if row[name] else (ZERO, "") for name in ("in", "out"))
        if not row["in"] and not row["out"]:
            raise Doubt(Reason.NO_QUANTITY, [row])
        return into - abs(out), unit or other

    def _quantity(self, move: Move) -> Decimal:
        value, unit = self._signed(move.row)
        is_receipt = self._export.kind_of(move.row) == Kind.OUTPUT
        return self._export.converted(move.row, value if is_receipt else abs(value), unit)

    def _moves(self, rows: Sequence[Row]) -> list[Move]:
        by_item: dict[str, list[Row]] = {}
        for row in rows:
            if self._export.kind_of(row) == "other":
                self._export.pass_over([row], f"a {row['kind']} is not a note")
            else:
                by_item.setdefault(row["item"], []).append(row)
        return [move for same in by_item.values() for move in self._paired(same)]

    def _paired(self, rows: list[Row]) -> Iterator[Move]:
        values = {row.line: self._signed(row)[0] for row in rows}
        ins, outs = [row for row in rows if values[row.line] >= 0], [row for row in rows if values[row.line] < 0]
        if not ins or not outs or self._export.kind_of(rows[0]) == Kind.OUTPUT:
            yield from (Move(row, "", folded(row["location"])) for row in ins)
            yield from (Move(row, folded(row["location"]), "") for row in outs)
            return
        if total(values.values()):
            raise Doubt(Reason.FIGURES_DISAGREE, rows, "the two sides of a transfer differ")
        # The side with more locations is kept, since it tells how the quantity was divided.
        sources, targets = ({folded(row["location"]) for row in side} for side in (outs, ins))
        if len(sources) == 1:
            self._export.pass_over(outs, "the other side of a transfer")
            yield from (Move(row, min(sources), folded(row["location"])) for row in ins)
        elif len(targets) == 1:
            self._export.pass_over(ins, "the other side of a transfer")
            yield from (Move(row, folded(row["location"]), min(targets)) for row in outs)
        else:
            raise Doubt(Reason.UNEXPLAINED_WEIGHT, rows, "it moves between several warehouses")

    def postings(self, rows: Sequence[Row]) -> list[Posting]:
        export = self._export
        if export.kind_of(rows[0]) != Kind.OUTPUT:
            return super().postings(rows)
        # A return of faulty output is a receipt with its signs turned: components go back in, and the product out.
        is_turned = any(self._signed(row)[0] > 0 and row["item"] in self._items for row in rows)
        is_turned = is_turned and not any(self._signed(row)[0] < 0 and row["item"] in self._items for row in rows)
        moves = self._moves(export.goods(rows))
        output = [each for each in moves if bool(each.source) == is_turned]
        export.pass_over((each.row for each in moves if each not in output), "consumption")
        return [
            Posting(each.row, ZERO if void else self._quantity(each), PRODUCT, void)
            for each in output
            for void in [export.is_void(each.row)]
        ]

    def _is_real(self, move: Move) -> bool:
        return bool(move.target) or move.source not in self._processor

    def _kinds(self, move: Move, is_booked: bool) -> frozenset[Kind]:
        """A ledger of one warehouse shows one side of each transfer, which only a booking tells from other traffic."""
        if move.source and move.target:
            return super()._kinds(move, is_booked)
        if not is_booked or (move.source in self._processor and self._shows_both_sides):
            return frozenset()
        is_issue = move.target in self._processor or (bool(move.source) and move.source not in self._processor)
        return frozenset({Kind.ISSUE}) if is_issue else INWARD

    @cached_property
    def _shows_both_sides(self) -> bool:
        return any(move.source and move.target for move in self._issued)

"""The movement detail as bookings."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from msgspec import Struct, field

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import total
from tollcheck.core.records import Booking, Kind, Pin
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.shapes import DETAIL, KIND_WORDS
from tollcheck.sources.tables.table import Row

KIND_COLUMNS = {"provided": Kind.ISSUE, "returned": Kind.RETURN, "output": Kind.OUTPUT, "byproduct": Kind.BYPRODUCT}
_IF_A_TOTAL = 'if it is a total, label it "Total".'


class Detail(Struct):
    """The bookings so far, and the batch that a row with none belongs to. `receipt` is what that word means."""

    figures: Figures
    pin: Pin
    batches: Mapping[str, str]
    receipt: Kind
    bookings: list[Booking] = field(default_factory=list)
    batch_id: str = ""

    def note_title(self, line: Line) -> None:
        """A line that opens with one batch's name heads the rows under it."""
        words = re.findall(r"[^\s,;|:()\"]+", line.text[:300])
        phrases = (" ".join(words[at : at + length]) for at in range(min(5, len(words))) for length in (1, 2, 3))
        named = {self.batches[key] for key in map(identity, phrases) if key in self.batches}
        is_short_number = any(each.isdigit() and len(each) < 5 for each in named) and len(words) > 1
        if len(named) == 1 and (not is_short_number or words_of(line.text) & {"batch", "lot", "run", "job"}):
            self.batch_id = named.pop()

    def add(self, row: Row) -> None:
        if not row["reference"] and not row["kind"] and self._is_a_sum(row):
            return
        self.batch_id = self._spelt(row["batch"]) if row["batch"].strip('"〃') else self.batch_id
        if not self.batch_id and "batch" not in row:
            cause, remedy = "the movement detail has no column for batch", "Name it in the contract:"
            raise InputError(row.table.grid.header[-1], cause, remedy, {"columns": {"batch": "..."}})
        if not self.batch_id or not row["reference"]:
            cause = f"the movement has no {'reference' if self.batch_id else 'batch'}"
            raise InputError(row.line, cause, f"Complete the row; {_IF_A_TOTAL}")
        for kind, quantity in self._quantities(row):
            self.bookings.append(Booking(self.batch_id, row["reference"], kind, quantity, row.line, row["material"]))

    def _spelt(self, written: str) -> str:
        """As its row spells it, with no "(continued)" after it."""
        keys = map(identity, (written, re.sub(r"(?i)[\s,(-]+(?:cont(?:inued|'?d)?|ctd)\.?\)?$", "", written)))
        return next((self.batches[key] for key in keys if key in self.batches), written)

    def _quantities(self, row: Row) -> Iterator[tuple[Kind, Decimal]]:
        if row.table.grid.layout is DETAIL:
            yield _kind(row, self.pin, self.receipt), self.figures.quantity(row, "quantity")
            return
        filled = {kind: self.figures.quantity(row, name) for name, kind in KIND_COLUMNS.items() if row[name]}
        if not any(filled.values()) and len(filled) != 1:
            raise InputError(row.line, "the movement has no quantity", "Put its quantity in the column for its kind.")
        yield from ((kind, quantity) for kind, quantity in filled.items() if quantity or len(filled) == 1)

    def _is_a_sum(self, row: Row) -> bool:
        """Whether a row with no label adds up its batch's movements, or all of them."""
        for above in ([each for each in self.bookings if each.batch_id == self.batch_id], self.bookings):
            sums = {name: total(b.quantity for b in above if b.kind is kind) for name, kind in KIND_COLUMNS.items()}
            sums["quantity"] = total(each.quantity for each in above)
            stated = {name: self.figures.quantity(row, name) for name in sums if row[name]}
            if stated and len(above) > 1 and stated.items() <= sums.items():
                return True
        return False


def _kind(row: Row, pin: Pin, receipt: Kind) -> Kind:
    written = row["kind"]
    for name, spellings in pin.kinds.items():
        if written.casefold() in map(str.casefold, spellings):
            return Kind(name)
    words = words_of(written)
    kinds = [kind for kind, signs in KIND_WORDS.items() if words & set(signs.split())]
    # Scrap is a by-product only where no word makes it the material itself.
    if len(kinds) > 1 and "byproduct" not in words:
        kinds = [kind for kind in kinds if kind is not Kind.BYPRODUCT]
    # Finished goods that are "returned" are output.
    if Kind.OUTPUT in kinds and Kind.BYPRODUCT not in kinds and "unused" not in words:
        return Kind.OUTPUT
    if kinds or words == {"receipt"}:
        return kinds[0] if kinds else receipt
    remedy = "Use issue, return, output or byproduct, or say in the contract which it is:"
    raise InputError(row.line, f'"{written[:40]}" is not a kind of movement', remedy, {"kinds": {"issue": written}})

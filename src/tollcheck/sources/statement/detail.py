"""The movement detail as bookings."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct, field

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.records import Booking, Kind, Pin
from tollcheck.sources.statement.sums import Sums
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.shapes import DETAIL, KIND_WORDS
from tollcheck.sources.tables.table import Row

KIND_COLUMNS = {"provided": Kind.ISSUE, "returned": Kind.RETURN, "output": Kind.OUTPUT, "byproduct": Kind.BYPRODUCT}
_COLUMN_OF = {kind: name for name, kind in KIND_COLUMNS.items()}
_IF_A_TOTAL = 'if it is a total, label it "Total".'


class Detail(Struct):
    """The bookings so far, and the batch that a row with none belongs to. `receipt` is what that word means."""

    figures: Figures
    pin: Pin
    batches: Mapping[str, str]
    receipt: Kind
    bookings: list[Booking] = field(default_factory=list)
    batch_id: str = ""
    sums: Sums = field(default_factory=Sums)

    def note_title(self, line: Line) -> None:
        """A line that opens with one batch's name heads the rows under it."""
        words = re.findall(r"[^\s,;|:()\"]+", line.text[:300])
        named = {self.batches[key] for key in _openings(tuple(words[:7])) if key in self.batches}
        is_short_number = any(each.isdigit() and len(each) < 5 for each in named) and len(words) > 1
        if len(named) == 1 and (not is_short_number or words_of(line.text) & {"batch", "lot", "run", "job"}):
            self.batch_id = named.pop()

    def add(self, row: Row) -> None:
        if not row["reference"] and not row["kind"] and self._is_a_sum(row):
            return
        if (batch := row["batch"]) != self.batch_id and batch.strip('"〃'):
            self.batch_id = self.batches.get(identity(batch)) or self._spelt(batch)
        if not self.batch_id and "batch" not in row:
            cause, remedy = "the movement detail has no column for batch", "Name it in the contract:"
            raise InputError(row.head.grid.header[-1], cause, remedy, {"columns": {"batch": "..."}})
        if not self.batch_id or not row["reference"]:
            cause = f"the movement has no {'reference' if self.batch_id else 'batch'}"
            raise InputError(row.line, cause, f"Complete the row; {_IF_A_TOTAL}")
        material = row.get("material", "")
        for kind, quantity in self._quantities(row):
            self.bookings.append(Booking(self.batch_id, row["reference"], kind, quantity, row.line, material))

    def _spelt(self, written: str) -> str:
        """As its row spells it, with no "(continued)" after it."""
        bare = re.sub(r"(?i)(?<![\s,(-])[\s,(-]+(?:cont(?:inued|'?d)?|ctd)\.?\)?$", "", written)
        return self.batches.get(identity(bare), written)

    def _quantities(self, row: Row) -> list[tuple[Kind, Decimal]]:
        if row.head.grid.layout is DETAIL:
            return [(_kind(row, self.pin, self.receipt), self.figures.quantity(row, "quantity"))]
        filled = {kind: self.figures.quantity(row, name) for name, kind in KIND_COLUMNS.items() if row[name]}
        if not any(filled.values()) and len(filled) != 1:
            raise InputError(row.line, "the movement has no quantity", "Put its quantity in the column for its kind.")
        return [(kind, quantity) for kind, quantity in filled.items() if quantity or len(filled) == 1]

    def _is_a_sum(self, row: Row) -> bool:
        """Whether a row with no label adds up its batch's movements, or all of them."""
        for each in self.bookings[self.sums.of_all.rows :]:
            self.sums.add(each.batch_id, {"quantity": each.quantity, _COLUMN_OF[each.kind]: each.quantity})
        stated = {name: self.figures.quantity(row, name) for name in (*KIND_COLUMNS, "quantity") if row[name]}
        aboves = self.sums.of_batch[self.batch_id], self.sums.of_all
        return bool(stated) and any(above.rows > 1 and above.comes_to(stated) for above in aboves)


@lru_cache(maxsize=256)
def _openings(words: tuple[str, ...]) -> tuple[str, ...]:
    """The identities of the short phrases that start among a line's first words."""
    starts = range(min(5, len(words)))
    return tuple(identity(" ".join(words[at : at + length])) for at in starts for length in (1, 2, 3))


def _kind(row: Row, pin: Pin, receipt: Kind) -> Kind:
    written = row["kind"]
    for name, spellings in pin.kinds.items():
        # "inward" is for exports, where the booking tells the kind.
        if name != "inward" and written.casefold() in map(str.casefold, spellings):
            return Kind(name)
    if kind := _kind_called(written, receipt):
        return kind
    remedy = "Use issue, return, output or byproduct, or say in the contract which it is:"
    raise InputError(row.line, f'"{written[:40]}" is not a kind of movement', remedy, {"kinds": {"issue": written}})


@lru_cache(maxsize=256)
def _kind_called(written: str, receipt: Kind) -> Kind | None:
    words = words_of(written)
    kinds = [kind for kind, signs in KIND_WORDS.items() if words & set(signs.split())]
    # Scrap is a by-product only where no word makes it the material itself.
    if len(kinds) > 1 and "byproduct" not in words:
        kinds = [kind for kind in kinds if kind is not Kind.BYPRODUCT]
    # Finished goods that are "returned" are output.
    if Kind.OUTPUT in kinds and Kind.BYPRODUCT not in kinds and "unused" not in words:
        return Kind.OUTPUT
    return kinds[0] if kinds else receipt if words == {"receipt"} else None

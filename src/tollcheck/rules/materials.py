"""A batch of several materials: how much of each a movement carried, and each one's balance."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from tollcheck.core.quantities import total
from tollcheck.core.readings import Part, Settled
from tollcheck.core.records import BatchRow, Kind
from tollcheck.core.results import MaterialBalance, Movement, Status


def named_in(texts: Iterable[str], materials: Iterable[str]) -> set[str]:
    """The materials that the texts name. `Resin A2` is not `Resin A`, and a longer name hides one within it."""
    rest, found = " | ".join(" ".join(re.findall(r"[^\W_]+", text.casefold())) for text in texts), set()
    for material in sorted(materials, key=len, reverse=True):
        words = map(re.escape, re.findall(r"[^\W_]+", material.casefold()))
        rest, count = re.subn(rf"\b{' ?'.join(words)}\b", "|", rest)
        found |= {material} if count else set()
    return found


def by_material(reading: Settled, movement: Movement, row: BatchRow) -> dict[str, Decimal]:
    """Empty if it cannot be told. A row's own words count first, then the note's, and then the processor's."""
    names = [each.material for each in row.materials]
    on_note = named_in((line.text for line in movement.note.lines), names) if movement.note else set()
    booked = named_in((booking.material for booking in movement.bookings), names)
    stated = {
        each.material for each in row.materials if (each.provided if movement.kind is Kind.ISSUE else each.returned)
    }
    shares: dict[str, Decimal] = defaultdict(Decimal)
    for part in reading.parts or [Part(reading.quantity, reading.line)]:
        on_row = named_in([part.label or part.line.text], names) if reading.parts or len(on_note) < 2 else set()
        named = on_row or on_note or booked or stated
        if len(named) != 1:
            return {}
        shares[min(named)] += part.quantity
    return dict(shares)


def balances(row: BatchRow, movements: Sequence[Movement]) -> Iterator[MaterialBalance]:
    names = [each.material for each in row.materials]
    for stated in row.materials:
        provided, returned = (_sum(movements, kind, stated.material) for kind in (Kind.ISSUE, Kind.RETURN))
        tolerated = total(each.tolerated_share(_difference(each, stated.material, names)) for each in movements)
        yield MaterialBalance(stated.material, provided, returned, stated.balance(provided, returned), tolerated)


def _sum(movements: Sequence[Movement], kind: Kind, material: str) -> Decimal | None:
    own = [each for each in movements if each.kind is kind]
    if any(each.status is Status.HELD or (each.noted and not each.materials) for each in own):
        return None
    return total(each.materials.get(material, Decimal()) for each in own)


def _difference(movement: Movement, material: str, names: Sequence[str]) -> Decimal:
    """How much of a movement's difference is this material's."""
    if list(movement.materials) == [material]:
        return movement.difference or Decimal()
    booked = [each.quantity for each in movement.bookings if material in named_in([each.material], names)]
    difference = movement.materials.get(material, Decimal()) - total(booked)
    return difference if booked and abs(difference) <= movement.tolerance else Decimal()

"""The hash of what a reviewer saw. Stored decisions name it, so another way to hash needs another prefix."""

import json
from collections.abc import Callable, Iterable
from decimal import Decimal
from hashlib import sha256

from tollcheck.core.places import Line
from tollcheck.core.quantities import plain
from tollcheck.core.records import Contract
from tollcheck.core.results import Batch, Movement

DigestOf = Callable[[str], str]


class Evidence:
    """`digest_of` gives the hash of a file from its name."""

    def __init__(self, contract: Contract, digest_of: DigestOf) -> None:
        self._measure = (contract.measure.unit, contract.options.basis, contract.options.output_basis)
        self.digest_of = digest_of

    def of_paper(self, lines: Iterable[Line]) -> str:
        """Text counts by its words, wherever it is filed. A page may show more than was read, so its file counts."""
        by_source: dict[str, list[str]] = {}
        for line in lines:
            if any(each.isalnum() for each in line.text):
                said = by_source.setdefault(line.source, [self.digest_of(line.file)] if line.page else [])
                said.append(" ".join(line.text.split()))
        return _hashed(*self._measure, sorted(by_source.values()))

    def of_movement(self, movement: Movement) -> str:
        return _hashed(self.of_paper(movement.note.lines if movement.note else ()), movement.booked, movement.noted)

    def of_verdict(self, batch: Batch) -> str:
        tested, terms = batch.tested, batch.terms
        band = (terms.yield_min_bp, terms.yield_max_bp) if terms else ()
        figures = (batch.provided, batch.returned, batch.balance, tested.loss, tested.consumed, tested.output)
        return _hashed(*self._measure, batch.verdict, *figures, batch.allowance, *band)


def _hashed(*parts: object) -> str:
    text = json.dumps([plain(each) if isinstance(each, Decimal) else each for each in parts])
    return f"1:{sha256(text.encode()).hexdigest()}"

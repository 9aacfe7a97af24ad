"""Exact graders: one answer against its key."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

import msgspec

from tollcheck.core.identifiers import identity
from tollcheck.core.results import Verdict
from tollcheck.evaluation.answers import Answer, BatchAnswer
from tollcheck.grounding import collapsed

CELLS: dict[str, Callable[[BatchAnswer], object]] = {
    "provided": lambda batch: batch.provided_kg,
    "returned": lambda batch: batch.returned_kg,
    "output": lambda batch: batch.output_kg,
    "balance": lambda batch: batch.balance_kg,
    "verdict": lambda batch: batch.folded_verdict,
    "cites": lambda batch: sorted({identity(cite.ref) for cite in batch.cites}),
}
"""What is graded for each batch. A statement has one cell more: its missing notes."""
MISSING_NOTES = "missing notes"
_COVERED_PER_CENT, _OWN_PER_CENT = 60, 30


class Grade(msgspec.Struct, frozen=True):
    """`wrong` has the batch and the name of each wrong cell. `wrong_figures` are wrong, and not merely withheld."""

    cells: int
    wrong: tuple[tuple[str, str], ...]
    invented_batches: int
    false_clears: int
    wrong_figures: int
    invented_cites: int
    missed_cites: int
    quotes: int
    quotes_right: int

    @property
    def is_right(self) -> bool:
        return not self.wrong and not self.invented_batches


def grade(answer: Answer, key: Answer, packet: str) -> Grade:
    said, keyed = answer.by_batch(), key.by_batch()
    wrong = [
        (batch.batch_id, cell)
        for name, batch in keyed.items()
        for cell, value in CELLS.items()
        if name not in said or value(said[name]) != value(batch)
    ]
    cites, keyed_cites = _cites(answer), _cites(key)
    quotes = [(cites[place], line) for place, line in keyed_cites.items() if place in cites and line.strip()]
    text = collapsed(packet) if quotes else ""
    is_list_right = bool(answer.batches) and answer.missing() == key.missing()
    return Grade(
        cells=len(CELLS) * len(keyed) + 1,
        wrong=(*wrong, *(() if is_list_right else [("", MISSING_NOTES)])),
        invented_batches=sum(identity(batch.batch_id) not in keyed for batch in answer.batches),
        false_clears=len((_cleared(answer) & set(keyed)) - _cleared(key)),
        wrong_figures=sum(1 for _ in _wrong_figures(said, wrong)),
        invented_cites=len(cites.keys() - keyed_cites.keys()),
        missed_cites=len(keyed_cites.keys() - cites.keys()),
        quotes=len(quotes),
        quotes_right=sum(is_quote_right(quote, line, text) for quote, line in quotes),
    )


def is_quote_right(quote: str, keyed_line: str, collapsed_packet: str) -> bool:
    """It is in the packet, has most of the keyed line, and is not mostly something else."""
    quote, line = collapsed(quote), collapsed(keyed_line)
    if quote not in collapsed_packet:
        return False
    shared = 100 * SequenceMatcher(None, quote, line, autojunk=False).find_longest_match().size
    return shared >= _COVERED_PER_CENT * len(line) and shared >= _OWN_PER_CENT * len(quote)


def _cites(answer: Answer) -> dict[tuple[str, str], str]:
    return {(identity(each.batch_id), identity(cite.ref)): cite.line for each in answer.batches for cite in each.cites}


def _cleared(answer: Answer) -> set[str]:
    return {identity(batch.batch_id) for batch in answer.batches if batch.folded_verdict == Verdict.WITHIN_TERMS}


def _wrong_figures(said: dict[str, BatchAnswer], wrong: list[tuple[str, str]]) -> Iterator[str]:
    for batch_id, cell in wrong:
        batch = said.get(identity(batch_id))
        if batch and cell in ("provided", "returned", "output") and CELLS[cell](batch) is not None:
            yield cell

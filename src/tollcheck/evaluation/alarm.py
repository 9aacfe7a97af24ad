"""The movement alarm. The station cannot see a misread quantity; this can, with no key."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import msgspec

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, plain, total
from tollcheck.core.records import Measure
from tollcheck.core.results import Movement
from tollcheck.evaluation.answers import QUANTITIES, Answer, BatchAnswer
from tollcheck.evaluation.cases import Case
from tollcheck.grounding import figures_on, lines_with

_MOST_SUMS = 10_000


class Alarm(msgspec.Struct, frozen=True):
    batch_id: str
    why: str


def alarms(case: Case, answer: Answer, is_model: bool) -> Iterator[Alarm]:
    answered, missing = answer.by_batch(), answer.missing()
    for batch in case.read.batches:
        if (said := answered.get(name := identity(batch.batch_id))) is None:
            continue
        for (field, kind), read in zip(QUANTITIES.items(), (batch.provided, batch.returned, batch.output), strict=True):
            quantity, label = getattr(said, field), field.removesuffix("_kg")
            noted = [
                each for each in batch.movements if each.kind is kind and (name, identity(each.ref)) not in missing
            ]
            gap = ZERO if quantity is None else quantity - total(each.booked for each in noted)
            if gap and gap not in _explained(noted, said, case.paperwork.contract.measure):
                yield Alarm(batch.batch_id, f"{label} is {plain(gap)} from the booking, which no cited line explains")
            if is_model and quantity != read:
                own = "holds it" if read is None else f"has {plain(read)}"
                yield Alarm(batch.batch_id, f"the model and the reader differ on {label}: the reader {own}")
        if is_model and batch.verdict and said.verdict != batch.verdict:
            yield Alarm(
                batch.batch_id, f"the model and the reader differ on the verdict: the reader has {batch.verdict}"
            )


def _explained(movements: Sequence[Movement], said: BatchAnswer, measure: Measure) -> set[Decimal]:
    """Each gap that the cites could make. A figure replaces the booking or changes it; a line with none voids it."""
    quotes, sums = {identity(cite.ref): cite.line for cite in said.cites}, {ZERO}
    for movement in movements:
        lines = lines_with(quotes.get(identity(movement.ref), ""), movement.note.lines if movement.note else ())
        if not lines:
            continue
        figures = [figure for line in lines for figure in figures_on(line.text, measure)]
        changes = {figure - movement.booked for figure in figures} or {-movement.booked}
        if len(sums) < _MOST_SUMS:
            changes |= {sign * figure for figure in figures for sign in (1, -1)}
        sums = {each + change for each in sorted(sums)[:_MOST_SUMS] for change in changes}
    return sums

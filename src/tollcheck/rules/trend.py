"""What shows only across a processor's months."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from math import comb

from msgspec import Struct

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, StatementResult

# A lean is reported when fair scales would show it less than one time in twenty.
_UNLIKELY = Fraction(1, 20)
_NEAR_THE_LIMIT = Fraction(4, 5)
_FEWEST_BATCHES = 3


class Figures(Struct, frozen=True):
    """One period's figures, or those of all. A difference is positive when it is in the processor's favour."""

    label: str
    yield_bp: int | None
    band_bp: tuple[int, int] | None
    loss: Decimal
    allowance: Decimal | None
    compared: int
    disagreeing: int
    not_compared: int
    favour: Decimal
    favour_within_tolerance: Decimal

    @property
    def disagreeing_bp(self) -> int | None:
        return self.disagreeing * 10000 // self.compared if self.compared else None


class Trend(Struct, frozen=True):
    processor: str
    unit: str
    periods: tuple[Figures, ...]
    whole: Figures
    signs: tuple[str, ...]


def trends(statements: Sequence[StatementResult]) -> list[Trend]:
    """One for each processor and unit; those with something that stands out come first."""
    groups: dict[tuple[str, str], list[StatementResult]] = {}
    for statement in statements:
        groups.setdefault((statement.account, statement.unit), []).append(statement)
    found = [_trend(sorted(group, key=lambda each: each.position)) for group in groups.values()]
    return sorted(found, key=lambda trend: -len(trend.signs))


def favour_of(movement: Movement) -> Decimal:
    """The processor gains by booking less than it was issued, and more than it sent back."""
    return (movement.difference or ZERO) * (1 if movement.kind is Kind.ISSUE else -1)


def _trend(statements: Sequence[StatementResult]) -> Trend:
    batches = [batch for statement in statements for batch in statement.batches]
    finished = _last_of_each(statements)
    periods = tuple(_figures(each.statement_id, each.batches, each.batches) for each in statements)
    movements = [movement for batch in batches for movement in batch.movements]
    signs = (*_lean(movements), *_at_the_limits(finished))
    return Trend(statements[-1].processor, statements[0].unit, periods, _figures("all", batches, finished), signs)


def _last_of_each(statements: Sequence[StatementResult]) -> list[Batch]:
    """A batch that runs over several periods counts once, at its last totals to date."""
    kept: list[Batch] = []
    positions: dict[str, int] = {}
    for batch in (batch for statement in statements for batch in statement.batches):
        if batch.tested.periods > 1 and identity(batch.batch_id) in positions:
            kept[positions[identity(batch.batch_id)]] = batch
        else:
            positions[identity(batch.batch_id)] = len(kept)
            kept.append(batch)
    return kept


def _has_yield(batch: Batch) -> bool:
    is_noted = all(each.noted is not None for each in batch.movements if each.kind is Kind.OUTPUT)
    return is_noted and batch.yield_bp is not None and batch.terms is not None


def _figures(label: str, batches: Sequence[Batch], tested: Sequence[Batch]) -> Figures:
    """The yield and its band are weighted by what was consumed, over the batches whose output is all noted."""
    sums = [
        (batch.tested.output * 10000, consumed * terms.yield_min_bp, consumed * terms.yield_max_bp, consumed)
        for batch in filter(_has_yield, tested)
        if (terms := batch.terms) and (consumed := batch.tested.consumed) and batch.tested.output is not None
    ]
    output, low, high, base = (total(each[at] for each in sums) for at in range(4))
    allowances = [batch.allowance for batch in tested]
    movements = [movement for batch in batches for movement in batch.movements]
    compared = [each for each in movements if each.difference is not None]
    return Figures(
        label,
        int(output // base) if base else None,
        (int(low // base), int(high // base)) if base else None,
        total(batch.tested.loss for batch in tested),
        None if None in allowances else total(filter(None, allowances)),
        len(compared),
        sum(bool(each.difference) for each in compared),
        len(movements) - len(compared),
        total(map(favour_of, compared)),
        total(favour_of(each) for each in compared if each.is_within_tolerance),
    )


def _is_unlikely(one_way: int, count: int) -> bool:
    """The sign test: the chance that so many of so many fair differences fall one named way."""
    return count > 0 and Fraction(sum(comb(count, k) for k in range(one_way, count + 1)), 2**count) < _UNLIKELY


def _lean(movements: Sequence[Movement]) -> Iterator[str]:
    tolerated = [each for each in movements if each.is_within_tolerance]
    gaining = [each for each in tolerated if favour_of(each) > 0]
    used = Fraction(total(map(favour_of, gaining))) / Fraction(total(each.tolerance for each in gaining) or 1)
    is_always_just_inside = len(gaining) == len(tolerated) >= _FEWEST_BATCHES and used >= _NEAR_THE_LIMIT
    if is_always_just_inside or _is_unlikely(len(gaining), len(tolerated)):
        yield (
            f"{len(gaining)} of {len(tolerated)} differences within tolerance are in the processor's favour, "
            f"and those use {int(used * 100)} % of the tolerance"
        )
    differing = [each for each in movements if each.difference]
    ahead = sum(favour_of(each) > 0 for each in differing)
    if len(differing) > len(tolerated) and _is_unlikely(ahead, len(differing)):
        yield f"{ahead} of all {len(differing)} differences are in the processor's favour"


def _at_the_limits(batches: Sequence[Batch]) -> Iterator[str]:
    losses = [Fraction(each.tested.loss) / Fraction(each.allowance) for each in batches if each.allowance]
    if len(losses) >= _FEWEST_BATCHES and min(losses) >= _NEAR_THE_LIMIT:
        yield f"each of {len(losses)} batches has used {int(min(losses) * 100)} % of its loss allowance, or more"
    are_low = [
        (terms.yield_max_bp - batch.yield_bp) * 5 >= (terms.yield_max_bp - terms.yield_min_bp) * 4
        for batch in filter(_has_yield, batches)
        if (terms := batch.terms) and batch.yield_bp is not None
    ]
    if len(are_low) >= _FEWEST_BATCHES and all(are_low):
        yield f"each of {len(are_low)} yields is in the lowest fifth of its band, or under it"

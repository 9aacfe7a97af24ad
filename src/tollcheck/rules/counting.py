"""From a batch's movements to its sums, balance and verdict."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, total
from tollcheck.core.records import BatchRow, Contract, Kind
from tollcheck.core.results import Batch, Movement, Status, Tested, Verdict
from tollcheck.rules import materials
from tollcheck.rules.procedure import verdict_of

_NOTHING_YET: dict[Kind, Decimal | None] = dict.fromkeys(Kind, ZERO)


def count(row: BatchRow, movements: Sequence[Movement], contract: Contract, earlier: Batch | None) -> Batch:
    """`earlier` is the same batch in the last period that had it, where stock is carried."""

    def of(quantity: Decimal, basis_points: Decimal, rounding: str) -> Decimal:
        decimals = contract.measure.decimals
        return (quantity * basis_points).scaleb(decimals - 4).to_integral_value(rounding).scaleb(-decimals)

    terms = contract.terms.get(identity(row.batch_id))
    provided, returned, output, byproduct = _sums(movements)
    tested = Tested(row.loss, _yield_base(row, contract.options.yield_materials), output)
    if earlier:
        tested = _to_date(earlier, tested)
    batch = Batch(
        row.batch_id,
        row,
        terms,
        tuple(movements),
        provided,
        returned,
        output,
        byproduct,
        row.balance(provided, returned),
        total([each.tolerated_share(each.difference) for each in movements if each.difference]),
        tuple(materials.balances(row, movements)) if row.materials else (),
        of(terms.authorised, terms.loss_allowance_bp, ROUND_FLOOR) if terms else None,
        tested,
    )
    verdict = verdict_of(batch)
    shortfall = excess = None
    if terms and tested.output is not None and tested.consumed is not None:
        if verdict is Verdict.YIELD_BELOW_BAND:
            shortfall = of(tested.consumed, terms.yield_min_bp, ROUND_CEILING) - tested.output
        if verdict is Verdict.YIELD_ABOVE_BAND:
            excess = tested.output - of(tested.consumed, terms.yield_max_bp, ROUND_FLOOR)
    return replace(batch, verdict=verdict, shortfall=shortfall, excess=excess)


def _sums(movements: Sequence[Movement]) -> Iterable[Decimal | None]:
    """One for each kind, in order. It is None if a note of that kind is held."""
    sums = _NOTHING_YET.copy()
    for movement in movements:
        if movement.held:
            sums[movement.kind] = None
        elif movement.noted is not None and (so_far := sums[movement.kind]) is not None:
            sums[movement.kind] = so_far + movement.noted
    return sums.values()


def _yield_base(row: BatchRow, names: Sequence[str]) -> Decimal | None:
    """None if the batch has none of the materials that the contract names."""
    if not names:
        return row.consumed
    wanted = set(map(identity, names))
    counted = [each.consumed for each in row.materials or [row] if identity(each.material) in wanted]
    return total(counted) if counted else None


def _to_date(earlier: Batch, now: Tested) -> Tested:
    """An earlier output that is held, or has no note, leaves the output to date unknown."""

    def both(one: Decimal | None, other: Decimal | None) -> Decimal | None:
        return None if one is None or other is None else one + other

    then = earlier.tested
    lacks_a_note = any(each.kind is Kind.OUTPUT and each.status is Status.NO_NOTE for each in earlier.movements)
    output = None if lacks_a_note else both(then.output, now.output)
    return Tested(then.loss + now.loss, both(then.consumed, now.consumed), output, then.periods + 1)

"""Bring figures into the contract unit, by the contract's own factors alone."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.readings import Reason
from tollcheck.core.records import Measure
from tollcheck.reading import witness
from tollcheck.reading.figures.equivalents import CLOSELY, could_be_one
from tollcheck.reading.paper import Figure, Role, Unsettled
from tollcheck.reading.settling.rows import are_same_kind_of_row
from tollcheck.reading.settling.sums import sum_of


def in_contract_unit(figure: Figure, measure: Measure) -> Figure:
    if figure.is_in(measure.unit):
        return figure
    if figure.unit not in measure.conversions:
        raise Unsettled(Reason.OTHER_UNIT, [figure.line], figure.unit)
    return replace(figure, value=figure.value * measure.conversions[figure.unit], unit=measure.unit, original=figure)


def all_in_contract_unit(
    material: list[Figure], totals: list[Figure], measure: Measure
) -> tuple[list[Figure], list[Figure]]:
    """Leave out each weight in another unit that one in the contract's restates, and convert or hold the rest."""
    native = [each for each in (*material, *totals) if each.is_in(measure.unit)]
    foreign = [each for each in material if each not in native]
    if len(native) == 1 and len(foreign) > 1 and _is_their_total(native[0], foreign, measure.unit):
        return native, []

    def converted(figures: Sequence[Figure]) -> list[Figure]:
        kept = [each for each in figures if each in native or not _is_restated(each, material, native, measure.unit)]
        return [in_contract_unit(each, measure) for each in kept]

    return converted(material), converted(totals)


def _is_their_total(figure: Figure, rows: Sequence[Figure], unit: str) -> bool:
    whole = replace(rows[0], value=sum_of(rows))
    if len({row.unit for row in rows}) > 1:
        return False
    if figure.original:
        return figure.original.value == whole.value
    return not whole.is_count and could_be_one(whole, figure, Decimal("0.005"), unit)


def _is_restated(figure: Figure, material: Sequence[Figure], native: Sequence[Figure], unit: str) -> bool:
    is_a_row = any(are_same_kind_of_row(figure, each) for each in material if each is not figure)
    if not native or is_a_row or figure.is_count or figure.is_extra:
        return False
    whole = replace(native[0], value=sum_of(each for each in native if each.role is not Role.TOTAL))
    if any(each.original and each.original.value == figure.value for each in native):
        return True
    is_beside_a_net = figure.role is Role.LISTED and any(each.role is Role.NET for each in native)
    is_a_size = is_beside_a_net and witness.weight_roles(figure)["other"] > 0.5
    return is_a_size or any(could_be_one(figure, each, CLOSELY, unit) for each in (*native, whole))

"""Gross, tare and net: check that they agree, and work the net out where none is printed."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.quantities import total
from tollcheck.core.readings import Reason
from tollcheck.reading.paper import WEIGHED, Figure, Role, Unsettled
from tollcheck.reading.settling.sums import disagreement, is_explained, sum_of, unexplained


def worked_nets(weights: Sequence[Figure], stated: Sequence[Figure], packing: Sequence[Decimal]) -> list[Figure]:
    """Gross less tare, for each weighing that has no net of its own. `stated` are the material's printed weights."""
    packaging = [each for each in weights if each.role is Role.PACKAGING]
    weighings = _weighings([each for each in weights if each.role in WEIGHED or each in stated])
    return [net for group in weighings if (net := _net_of(group, stated, packing, packaging))]


def _weighings(figures: Sequence[Figure]) -> list[list[Figure]]:
    """A new weighing starts with a second gross, a new row of a table, or a new page."""
    groups: list[list[Figure]] = [[]]
    for figure in figures:
        last = groups[-1]
        has_gross = any(each.role is Role.GROSS for each in last)
        is_new_line = bool(last) and figure.passage is not last[-1].passage
        is_new_row = (
            is_new_line and has_gross and len(last) > 1 and figure.passage.table and len(figure.sentence.figures) > 1
        )
        if (
            is_new_row
            or (is_new_line and figure.leaf.page != last[-1].leaf.page)
            or (has_gross and figure.role is Role.GROSS)
        ):
            earlier = [each for each in last if each.passage is not figure.passage]
            start = len(earlier) if any(each.role is Role.GROSS for each in earlier) else len(last)
            groups[-1:] = [last[:start], last[start:]]
        groups[-1].append(figure)
    return groups


def _gross_and_tares(group: Sequence[Figure]) -> tuple[Figure | None, list[Figure]]:
    """Of two unnamed weighings, the heavier is the gross."""
    readings = sorted((each for each in group if each.role is Role.WEIGHING), key=lambda each: -each.value)
    gross = next((each for each in group if each.role is Role.GROSS), None)
    tares = [each for each in group if each.role is Role.TARE]
    if gross and gross.unit:
        # A tiny number with no unit is a test weight (TW), and no tare.
        tares = [each for each in tares if each.unit or each.value * 200 > gross.value]
    elif not gross and readings and (len(readings) > 1 or tares):
        gross, *readings = readings
    return gross, tares or readings


def _net_of(
    group: list[Figure], stated: Sequence[Figure], packing: Sequence[Decimal], packaging: list[Figure]
) -> Figure | None:
    gross, tares = _gross_and_tares(group)
    nets = [each for each in group if each.role not in WEIGHED]
    if gross is None:
        for tare in (each for each in tares if each.sentence.is_prose):
            if tare.role is Role.WEIGHING or any(abs(tare.value - each.value) * 5 < each.value for each in stated):
                raise unexplained([tare])
        return None
    if not tares and not stated and gross.is_labelled("including") and len(packaging) == 1:
        tares, packaging = packaging, []
    units = {each.unit for each in (gross, *tares) if each.unit}
    if not tares or len(units) > 1:
        if not stated:
            raise Unsettled(Reason.OTHER_UNIT if tares else Reason.NO_TARE, [each.line for each in group])
        if (
            len(nets) == 1
            and nets[0].unit == gross.unit
            and gross.value < nets[0].value
            and not (gross.doubt or nets[0].doubt)
        ):
            raise disagreement(group, "the gross is", gross.value, nets[0].value)
        return None
    doubt = next((each.doubt for each in (gross, *tares) if each.doubt), "")
    last = next(each for each in reversed([*tares, *group]) if each is gross or each in tares)
    net = replace(
        last, role=Role.NET, value=gross.value - sum_of(tares), unit="".join(units), doubt=doubt, original=None
    )
    if not nets:
        is_twice = len(tares) > 2 or len({each.label for each in tares}) < len(tares)
        if not stated and (packaging or net.value <= 0 or is_twice):
            raise unexplained([*group, *packaging], "it may be part of the tare")
        return net
    comparable = [
        each for figure in nets for each in (figure, figure.original) if each and each.is_in(net.unit or each.unit)
    ]
    if (
        doubt
        or not comparable
        or _agrees(net, tares, comparable, packing)
        or _agrees_as_written([gross, *tares, nets[0]])
    ):
        return None
    if len(stated) > len(nets) and len({each.leaf for each in stated}) > 1:
        return net
    raise disagreement(group, "gross less tare is", net.value, comparable[0].value)


def _agrees(worked: Figure, tares: Sequence[Figure], nets: Sequence[Figure], packing: Sequence[Decimal]) -> bool:
    """The difference may be listed packaging, or a second tare that the first already includes."""
    are_distinct = len({each.label & {"vehicle", "container", "carrier", "packaging"} for each in tares}) == len(tares)
    included = [-each.value for each in tares[1:] if are_distinct or each.is_labelled("container carrier packaging")]
    values = [*(each.value for each in nets), sum_of(nets)]
    return any(is_explained(worked.value - value, [*packing, *included]) for value in values)


def _agrees_as_written(figures: Sequence[Figure]) -> bool:
    """Equivalents are rounded, so three weights may agree only in the unit that they were taken in."""
    written = [each.original.value for each in figures if each.original]
    return len(written) == len(figures) and written[0] == total(written[1:])

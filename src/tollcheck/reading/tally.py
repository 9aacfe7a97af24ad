"""Work a quantity out from printed figures: gross less tare, rows and their total. Sums only ever confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, combinations

from tollcheck.core.quantities import ZERO, plain, total
from tollcheck.core.readings import Reason
from tollcheck.core.records import Measure
from tollcheck.reading import witness
from tollcheck.reading.figures import is_plausible
from tollcheck.reading.paper import MATERIAL, Figure, Role, Unsettled
from tollcheck.reading.rows import are_parallel, is_bare_sum, is_packing_row

_WEIGHED = (Role.GROSS, Role.TARE, Role.WEIGHING)


@dataclass(frozen=True, slots=True)
class Tally:
    """`rows` add up to the quantity, and `governing` is the figure to cite for it."""

    rows: tuple[Figure, ...]
    governing: Figure

    @property
    def quantity(self) -> Decimal:
        return total(row.value for row in self.rows)


def tally(printed: Sequence[Figure], measure: Measure) -> Tally:
    weights = [each for each in printed if not each.is_count]
    packing = [each.value for each in weights if each.role in (Role.PACKAGING, Role.UNCHARGED, Role.SAMPLE)]
    stated = _without_estimates([each for each in weights if each.role in (*MATERIAL, Role.TOTAL)])
    worked = _nets(weights, stated, packing)
    material = [each for each in stated if each.role is not Role.TOTAL]
    totals = [each for each in stated if each.role is Role.TOTAL]
    rows = [each for each in worked if not stated or _is_own_row(each, stated)]
    material = sorted([*material, *rows], key=lambda each: _position(each, printed))
    for figure in [each for each in stated if is_packing_row(each, material) or _is_no_total(each, material)]:
        (material if figure in material else totals).remove(figure)
        packing.append(figure.value)
    if len({each.value for each in material}) == 1 and material[0].role is Role.NET:
        # Before a net, a larger "total weight" is the gross.
        totals = [each for each in totals if "net" in each.label or "weight" not in each.label or not (each.value > material[0].value and stated.index(each) == 0)]
    material += _counted_rows(printed, material, measure) if not totals or material else []
    if not material and not totals:
        _hold_for_want(printed)
    heavy = [each for each in weights if each.role is Role.PACKAGING and totals and each.value * 8 > totals[-1].value]
    if not material and len(heavy) > 1:
        material = heavy
    material, totals = _in_contract_unit(material, totals, measure)
    for figure in (*material, *totals):
        if figure.doubt:
            raise Unsettled(Reason.UNCLEAR_FIGURE, [figure.line], figure.doubt)
    result = _sum(material, totals, packing, printed)
    for net in worked:
        if net not in rows and net.unit in ("", measure.unit) and not _explained(net.value - result.quantity, packing):
            raise _disagree([net, result.governing], "gross less tare is", net.value, result.quantity)
    _check_is_no_gross(result, weights)
    _check_carried(weights, result)
    _check_products(printed, result)
    return result


def _is_no_total(figure: Figure, material: Sequence[Figure]) -> bool:
    """`The sacks weigh 175 kg altogether` is no total of goods that weigh far more."""
    is_light = figure.role is Role.TOTAL and "net" not in figure.label and any(figure.value * 4 < each.value for each in material)
    return is_light and bool(figure.sentence.tags & {"packaging", "carrier", "vessel"}) and witness.weight_roles(figure)["other"] > 0.4


def _position(figure: Figure, printed: Sequence[Figure]) -> int:
    return next(at for at, each in enumerate(printed) if each.token is figure.token)


def _disagree(figures: Sequence[Figure], what: str, worked: Decimal, stated: Decimal) -> Unsettled:
    detail = f"{what} {plain(worked)}, against {plain(stated)}"
    error = Unsettled(Reason.FIGURES_DISAGREE, [each.line for each in figures], detail)
    error.held = replace(error.held, candidates=(stated, worked))
    return error


def _explained(difference: Decimal, packing: Sequence[Decimal]) -> bool:
    """Whether a difference is nothing, or exactly some of the packaging that the note lists."""
    few = packing[:8]
    return difference == total(packing) or any(
        total(some) == difference for size in range(len(few) + 1) for some in combinations(few, size)
    )


def _without_estimates(stated: list[Figure]) -> list[Figure]:
    """An estimate gives way to a weighed net of the same goods."""
    firm = [each for each in stated if each.role is Role.NET and not each.doubt]

    def gives_way(estimate: Figure) -> bool:
        return "marked" in estimate.doubt and not estimate.is_extra and estimate.role is not Role.NET and any(
            stated.index(estimate) < stated.index(net) and not are_parallel(estimate, net) and abs(net.value - estimate.value) * 5 < net.value and '"or"' not in estimate.doubt
            for net in firm
        )

    return [each for each in stated if not gives_way(each) and not (firm and each.doubt and is_packing_row(each, firm))]


def _nets(weights: Sequence[Figure], stated: Sequence[Figure], packing: Sequence[Decimal]) -> list[Figure]:
    """Check each gross and tare against its net. Give gross less tare for those that have none."""
    groups: list[list[Figure]] = [[]]
    for figure in weights:
        if figure.role in _WEIGHED or figure in stated:
            last = groups[-1]
            is_new_row = last and figure.sentence.passage is not last[-1].sentence.passage and (
                (figure.sentence.passage.table and len(figure.sentence.figures) > 1) and any(each.role is Role.GROSS for each in last) and len(last) > 1 or figure.leaf.page != last[-1].leaf.page
            )
            is_second = figure.role is Role.GROSS and any(each.role is Role.GROSS for each in last)
            if is_new_row or is_second:
                start = next((at for at, each in enumerate(last) if each.sentence.passage is figure.sentence.passage), len(last))
                start = start if start and any(each.role is Role.GROSS for each in last[:start]) else len(last)
                groups.append(last[start:])
                del last[start:]
            groups[-1].append(figure)
    return [net for group in groups if (net := _net_of(group, stated, packing, weights))]


def _net_of(group: list[Figure], stated: Sequence[Figure], packing: Sequence[Decimal], weights: Sequence[Figure]) -> Figure | None:
    readings = sorted((each for each in group if each.role is Role.WEIGHING), key=lambda each: -each.value)
    gross = next((each for each in group if each.role is Role.GROSS), None)
    tares = [each for each in group if each.role is Role.TARE and (each.unit or not gross or not gross.unit or each.value * 200 > gross.value)]
    if readings and gross is None and (len(readings) > 1 or tares):
        gross, *readings = readings
    tares = tares or readings
    nets = [each for each in group if each.role not in _WEIGHED]
    if gross is None:
        for tare in tares:
            is_near = any(abs(tare.value - each.value) * 5 < each.value for each in stated)
            if tare.sentence.is_prose and (is_near or tare.role is Role.WEIGHING):
                raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [tare.line])
        return None
    packed = [each for each in weights if each.role is Role.PACKAGING]
    if not tares and not stated and "including" in gross.label and len(packed) == 1:
        tares, packed = packed, []
    units = {each.unit for each in (gross, *tares) if each.unit}
    if not tares or len(units) > 1:
        if not stated:
            raise Unsettled(Reason.OTHER_UNIT if tares else Reason.NO_TARE, [each.line for each in group])
        if len(nets) == 1 and nets[0].unit == gross.unit and gross.value < nets[0].value and not gross.doubt and not nets[0].doubt:
            raise _disagree(group, "the gross is", gross.value, nets[0].value)
        return None
    value = gross.value - total(each.value for each in tares)
    doubt = next((each.doubt for each in (gross, *tares) if each.doubt), "")
    last = max((gross, *tares), key=group.index)
    net = replace(last, role=Role.NET, value=value, unit=units.pop() if units else "", doubt=doubt, original=None)
    if not nets:
        if not stated and (packed or value <= 0 or len(tares) > 2 or len({each.label for each in tares}) < len(tares)):
            raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [each.line for each in (*group, *packed)], "it may be part of the tare")
        return net
    same_unit = [each for figure in nets for each in (figure, figure.original) if each and each.unit in ("", net.unit or each.unit)]
    if doubt or not same_unit:
        return None
    values = [*(each.value for each in same_unit), total(each.value for each in same_unit)]
    is_twice = len({each.label & {"vehicle", "container", "carrier", "packaging"} for each in tares}) < len(tares)
    spare = [*packing, *(-each.value for each in tares[1:] if each.label & {"container", "carrier", "packaging"} or (not is_twice))]
    if any(_explained(value - each, spare) for each in values):
        return None
    if gross.original and all(each.original for each in (*tares, nets[0])):
        first, *rest = (each.original.value for each in (gross, *tares, nets[0]) if each.original)
        if first == total(rest):
            return None
    if len(stated) > len(nets) and len({each.leaf for each in stated}) > 1:
        return net
    raise _disagree(group, "gross less tare is", value, same_unit[0].value)


def _is_own_row(net: Figure, stated: Sequence[Figure]) -> bool:
    """Whether a worked net is a row of its own, and not a second account of what is stated."""
    rows = [each for each in stated if each.role is not Role.TOTAL]
    if net.sentence.passage.table:
        return "total" not in net.label and not any(each.sentence.passage.table != net.sentence.passage.table for each in rows)
    return not rows or not any(each.leaf is net.leaf for each in stated) and net.value != total(each.value for each in rows) and net.leaf.page != rows[0].leaf.page


def _counted_rows(printed: Sequence[Figure], material: Sequence[Figure], measure: Measure) -> list[Figure]:
    """Rows that give only a count. Beside a weight, a count just says how the goods are packed."""
    weighed = {each.sentence.passage for each in printed if not each.is_count and each.role is not Role.EACH}
    counts = [each for each in printed if each.is_count and each.role in (*MATERIAL, Role.NONE, Role.TOTAL)]
    counts = [each for each in counts if each.sentence.passage not in weighed]
    if material:
        counts = [each for each in counts if each.token.opens_cell and not is_packing_row(each, ())]
        return [each for each in counts if any(are_parallel(each, row, strictly=True) for row in material)]
    agreed = [each for each in counts if each.unit in measure.conversions]
    return [each for each in agreed if each.role in (Role.NET, Role.QUANTITY)] or agreed


def _hold_for_want(printed: Sequence[Figure]) -> None:
    for figure in printed:
        if figure.role in (Role.GROSS, Role.WEIGHING):
            raise Unsettled(Reason.NO_TARE, [figure.line])
    for figure in printed:
        if figure.is_count and figure.role is not Role.PACKAGING:
            raise Unsettled(Reason.OTHER_UNIT, [figure.line], figure.unit)
    raise Unsettled(Reason.NO_QUANTITY, [each.line for each in printed])


def in_contract_unit(figure: Figure, measure: Measure) -> Figure:
    if figure.unit in ("", measure.unit):
        return figure
    if figure.unit not in measure.conversions:
        raise Unsettled(Reason.OTHER_UNIT, [figure.line], figure.unit)
    return replace(figure, value=figure.value * measure.conversions[figure.unit], unit=measure.unit, original=figure)


def _in_contract_unit(material: list[Figure], totals: list[Figure], measure: Measure) -> tuple[list[Figure], list[Figure]]:
    """Leave out each weight in another unit that one in the contract's restates, and convert or hold the rest."""
    native = [each for each in (*material, *totals) if each.unit in ("", measure.unit)]
    foreign = [each for each in material if each not in native]
    if len(foreign) > 1 and len({each.unit for each in foreign}) == 1:
        whole = replace(foreign[0], value=total(each.value for each in foreign))
        sums = [each for each in native if each.original and each.original.value == whole.value]
        sums = sums or [each for each in native if not each.original and not foreign[0].is_count and is_plausible(whole, replace(each, unit=measure.unit), "0.005")]
        if sums and len(native) == 1:
            return native, []

    def is_restated(figure: Figure) -> bool:
        alone = not figure.is_count and not figure.is_extra and not any(are_parallel(figure, each, strictly=True) for each in material if each is not figure)
        whole = replace(native[0], value=total(each.value for each in native if each.role is not Role.TOTAL)) if native else figure
        is_twin = any(each.original and each.original.value == figure.value for each in native)
        is_spec = figure.role is Role.LISTED and any(each.role is Role.NET for each in native) and witness.weight_roles(figure)["other"] > 0.5
        return alone and (is_twin or is_spec or any(is_plausible(figure, replace(each, unit=measure.unit), "0.02") for each in (*native, whole) if native))

    kept = [[in_contract_unit(each, measure) for each in figures if each in native or not is_restated(each)] for figures in (material, totals)]
    return kept[0], kept[1]


def _sum(material: list[Figure], totals: list[Figure], packing: Sequence[Decimal], printed: Sequence[Figure]) -> Tally:
    material = [each for at, each in enumerate(material) if not _restates(each, material[:at])]
    if len(material) > 2 and is_bare_sum(material[-1], material[:-1]):
        material, totals = material[:-1], [material[-1], *totals]
    if len(material) > 3 and material[-1].value == total(each.value for each in material[:-1]):
        raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [material[-1].line], "it may be a row, or the total")
    values = sorted(each.value for each in material)
    if not totals and len(set(values)) == len(values) == 3 and values[0] + values[1] == values[2]:
        if not any(each.role is Role.NET for each in material) and not all(are_parallel(material[0], each, True) and not each.token.heading for each in material[1:]):
            raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [each.line for each in material], "they may be gross, tare and net")
    if not material:
        material, totals = totals[-1:], totals[:-1]
    rows = _rows(material, totals)
    quantity = total(each.value for each in rows)
    sums = _sums_of(rows)
    for row in rows if not totals else ():
        is_odd = row.role is Role.LISTED and any(each.role is Role.NET and each.value > row.value * 8 for each in rows)
        if is_odd and not any(are_parallel(row, each, strictly=True) for each in rows if each is not row):
            raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [row.line])
    for other in material:
        if other not in rows and other.value != quantity and not _is_beside(other, rows, material, packing, printed):
            if len(rows) > 1:
                raise _disagree([*rows, other], "the rows add to", quantity, other.value)
            error = Unsettled(Reason.UNEXPLAINED_WEIGHT, [rows[0].line, other.line])
            raise error
    uncharged = [each.value for each in printed if each.role is Role.UNCHARGED]
    for stated in totals:
        is_gross = stated.value > quantity and _explained(stated.value - quantity, uncharged if "net" in stated.label else packing)
        if stated.value != quantity and not is_gross and not (stated is not totals[-1] and stated.value in sums):
            raise _disagree([*rows, stated], "the rows add to", quantity, stated.value)
    said = [each for each in (*material, *totals) if each.value == quantity]
    return Tally(tuple(rows), said[-1] if len(rows) > 1 and said else rows[-1])


def _restates(figure: Figure, earlier: Sequence[Figure]) -> bool:
    return not figure.is_extra and any(
        each.value == figure.value and (each.sentence.passage is figure.sentence.passage or figure.token.has("spelt")) and not (figure.sentence.is_prose and not figure.token.has("spelt"))
        for each in earlier
    )


def _rows(material: list[Figure], totals: Sequence[Figure]) -> list[Figure]:
    """The figures that add up: parallel rows, and further material. Failing those, the best labelled one."""
    first, *rest = material
    if totals and total(each.value for each in material) == totals[-1].value:
        return material
    is_best = first.role is Role.NET or not any(each.role is Role.NET for each in rest)
    if len(rest) > 1 and is_best and first.value == total(each.value for each in rest) and _is_broken_down(first, rest):
        return [first]
    if len({each.leaf for each in material}) == len(material) > 1 and all(each.leaf.page or each is first for each in material):
        if len({each.value for each in material}) == len(material):
            return material
    rows = [each for each in material if not each.is_extra and any(are_parallel(each, other) for other in material[:60] if other is not each and not other.is_extra)]
    nets = [each for each in material if each.role is Role.NET and each not in rows and not each.is_extra]
    if len(rows) == 2 and len(nets) == 1 and abs(rows[0].value - rows[1].value) == nets[0].value:
        return nets
    if not rows:
        plain_rows = [each for each in material if not each.is_extra]
        rows = sorted(plain_rows, key=lambda each: MATERIAL.index(each.role) if each.role in MATERIAL else 3)[:1]
    pages = {each.leaf for each in rows}
    for each in material:
        if each not in rows and (each.is_extra or (each.leaf.page and each.leaf not in pages and each.value != total(row.value for row in rows))):
            rows.append(each)
            pages.add(each.leaf)
    return sorted(rows, key=material.index)


def _is_broken_down(first: Figure, rest: Sequence[Figure]) -> bool:
    said = any(sentence.has("breakdown") for each in (first, *rest) for passage in each.leaf.passages for sentence in passage.sentences)
    return said or first.role is Role.NET and not any(are_parallel(first, each, strictly=True) or each.is_extra or each.leaf is not first.leaf for each in rest)


def _is_beside(other: Figure, rows: Sequence[Figure], material: Sequence[Figure], packing: Sequence[Decimal], printed: Sequence[Figure]) -> bool:
    """Whether a weight that is not a row is accounted for, beside a labelled net."""
    quantity = total(each.value for each in rows)
    loose = [each for each in material if each not in rows]
    if len(loose) > 1 and total(each.value for each in loose) == quantity:
        return True
    if other.role is Role.NET or any(each.role is Role.LISTED for each in rows) and len(rows) == 1:
        return False
    if other.value > quantity and packing and _explained(other.value - quantity, packing):
        return True
    if len(loose) == 2 and abs(loose[0].value - loose[1].value) == quantity:
        return True
    spare = [*packing, *(each.value for each in printed if each.role is Role.TARE)]
    if any(each.role is Role.GROSS and _explained(each.value - quantity - total(each.value for each in loose), spare) for each in printed):
        return True
    if other.value > quantity and _explained(other.value - quantity, spare):
        return True
    is_like = any(token.word in {each.word for each in rows[0].sentence.tokens} for token in other.sentence.tokens if token.sort.value == "code")
    is_far = other.value * 10 < quantity or other.value > quantity * 2
    return not is_like and (is_far or not other.doubt) and witness.weight_roles(other)["other"] > (0.6 if is_far else 0.95)


def _sums_of(rows: Sequence[Figure]) -> set[Decimal]:
    """Every sum of rows that follow each other, as a page total or a figure carried forward is."""
    ends = [ZERO, *accumulate(each.value for each in rows)]
    return {*ends, *(ends[-1] - each for each in ends)} | {b - a for a, b in combinations(ends[:80], 2)}


def _check_is_no_gross(result: Tally, weights: Sequence[Figure]) -> None:
    """A weight that is not called net, and is the sum of a tare or packaging and another weight, is a gross."""
    if len(result.rows) == 1 and result.governing.role is not Role.NET:
        others = {each.value: each for each in weights if each.token is not result.governing.token and each.role is not Role.EACH}
        for value, figure in others.items():
            if figure.role in (Role.TARE, Role.PACKAGING) and result.quantity - value in others:
                raise Unsettled(Reason.UNEXPLAINED_WEIGHT, [result.governing.line, figure.line], "it may be a gross")


def _check_carried(weights: Sequence[Figure], result: Tally) -> None:
    carried = [each for each in weights if each.role in (Role.CARRIED, Role.SUBTOTAL) and each.unit in ("", result.governing.unit or each.unit)]
    sums = _sums_of(result.rows) if carried else set()
    for figure in carried:
        if figure.value not in sums and not figure.sentence.has("batch", "elsewhere", "stock", "ordered"):
            raise _disagree([*result.rows, figure], "the rows add to", result.quantity, figure.value)


def _check_products(printed: Sequence[Figure], result: Tally) -> None:
    """`24 drums x 180 kg = 4,230 kg` states two weights."""
    for row in result.rows:
        figures = [each for each in printed if each.sentence is row.sentence]
        if len(figures) == 3 and figures[0].is_count and figures[1].role is Role.EACH and figures[1].unit == row.unit:
            product = figures[0].value * figures[1].value
            if product != row.value and row.sentence.tokens[row.first - 1].word == "=":
                raise _disagree([row], "the packages make", product, row.value)

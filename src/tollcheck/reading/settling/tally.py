"""Work a quantity out from the printed figures alone. Sums confirm a figure's role, and never give it one."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct

from tollcheck.core.readings import Reason
from tollcheck.core.records import Measure
from tollcheck.reading import witness
from tollcheck.reading.paper import STATED, Figure, Role, Unsettled
from tollcheck.reading.remarks.subjects import PACKING_WORDS
from tollcheck.reading.settling.adding import add_up
from tollcheck.reading.settling.conversions import all_in_contract_unit
from tollcheck.reading.settling.namesakes import check_no_goods_set_aside
from tollcheck.reading.settling.rows import are_listed_together, are_parallel, are_same_kind_of_row, is_packing_row
from tollcheck.reading.settling.sums import disagreement, is_explained, partial_sums, sum_of, unexplained
from tollcheck.reading.settling.weighings import worked_nets
from tollcheck.reading.tokens import says


class Tally(Struct, frozen=True):
    """`rows` add up to the quantity, and `governing` is the figure to cite for it."""

    rows: list[Figure]
    governing: Figure

    @property
    def quantity(self) -> Decimal:
        return sum_of(self.rows)


def tally(printed: Sequence[Figure], measure: Measure) -> Tally:
    weights = [each for each in printed if not each.is_count]
    packing = [each.value for each in weights if each.role in (Role.PACKAGING, Role.UNCHARGED, Role.SAMPLE)]
    stated = _without_estimates([each for each in weights if each.role in STATED])
    worked = worked_nets(weights, stated, packing)
    own_rows = [each for each in worked if _is_own_row(each, stated)]
    place = {each.token: position for position, each in enumerate(printed)}
    material = sorted(
        [*(each for each in stated if each.role is not Role.TOTAL), *own_rows], key=lambda each: place[each.token]
    )
    unlabelled_packing = [
        each for each in stated if is_packing_row(each, material) or _totals_the_packing(each, material)
    ]
    packing += [each.value for each in unlabelled_packing]
    material = [each for each in material if each not in unlabelled_packing]
    totals = [each for each in stated if each.role is Role.TOTAL and each not in unlabelled_packing]
    if totals and totals[0] is stated[0] and _is_gross(totals[0], material):
        del totals[0]
    material += (
        _counted_rows(printed, material, measure)
        if material or not totals
        else _rows_named_as_packing(weights, totals[-1])
    )
    if not material and not totals:
        raise _for_want_of_a_weight(printed)
    material, totals = all_in_contract_unit(material, totals, measure)
    for figure in (each for each in (*material, *totals) if each.doubt):
        raise Unsettled(Reason.UNCLEAR_FIGURE, [figure.line], figure.doubt)
    result = Tally(*add_up(material, totals, packing, printed))
    for net in (each for each in worked if each not in own_rows and each.is_in(measure.unit)):
        if not is_explained(net.value - result.quantity, packing):
            raise disagreement([net, result.governing], "gross less tare is", net.value, result.quantity)
    check_no_goods_set_aside(result.rows, weights)
    _check_is_no_gross(result, weights)
    _check_carried(result, weights)
    _check_products(result)
    _check_not_multiplied(result)
    return result


def _without_estimates(stated: list[Figure]) -> list[Figure]:
    """An estimate gives way to a later, weighed net of the same goods. One of the packing does not matter."""
    firm = [each for each in stated if each.role is Role.NET and not each.doubt]

    def gives_way(figure: Figure) -> bool:
        later = [net for net in firm if stated.index(net) > stated.index(figure) and not are_parallel(figure, net)]
        is_estimate = figure.hedge not in ("", "or") and not figure.is_extra and figure.role is not Role.NET
        return is_packing_row(figure, firm) or (
            is_estimate and any(abs(net.value - figure.value) * 5 < net.value for net in later)
        )

    return [each for each in stated if not (firm and each.doubt and gives_way(each))]


def _is_own_row(net: Figure, stated: Sequence[Figure]) -> bool:
    """Whether a worked net is a row of its own, and not a second account of what is stated."""
    rows = [each for each in stated if each.role is not Role.TOTAL]
    if net.passage.table and stated:
        return not net.is_labelled("total") and all(each.passage.table == net.passage.table for each in rows)
    if not rows:
        return True
    return (
        net.leaf.page != rows[0].leaf.page
        and net.value != sum_of(rows)
        and all(each.leaf is not net.leaf for each in stated)
    )


def _totals_the_packing(figure: Figure, material: Sequence[Figure]) -> bool:
    """As "the sacks weigh 175 kg altogether" does, beside goods that weigh far more."""
    is_light = (
        figure.role is Role.TOTAL
        and not figure.is_labelled("net")
        and any(figure.value * 4 < each.value for each in material)
    )
    return is_light and figure.sentence.has(PACKING_WORDS) and witness.weight_roles(figure)["other"] > 0.4


def _is_gross(first: Figure, material: Sequence[Figure]) -> bool:
    """Before the one net of a form, a larger "total weight" is the gross."""
    has_one_net = len({each.value for each in material}) == 1 and material[0].role is Role.NET
    return (
        has_one_net and first.is_labelled("weight") and not first.is_labelled("net") and first.value > material[0].value
    )


def _counted_rows(printed: Sequence[Figure], material: Sequence[Figure], measure: Measure) -> list[Figure]:
    """Rows that give only a count. Beside a weight, a count just says how the goods are packed."""
    weighed = {each.passage for each in printed if not each.is_count and each.role is not Role.EACH}
    counts = [
        each for each in printed if each.is_count and each.role in (*STATED, Role.NONE) and each.passage not in weighed
    ]
    if material:
        cells = [each for each in counts if each.token.opens_cell and not is_packing_row(each, ())]
        return [
            each
            for each in cells
            if any(are_same_kind_of_row(each, row) or are_listed_together(each, row) for row in material)
        ]
    agreed = [each for each in counts if each.unit in measure.conversions]
    return [each for each in agreed if each.role in (Role.NET, Role.QUANTITY)] or agreed


def _rows_named_as_packing(weights: Sequence[Figure], stated_total: Figure) -> list[Figure]:
    """Under a lone total, several heavy "crates" are its rows, and must add up to it."""
    heavy = [each for each in weights if each.role is Role.PACKAGING and each.value * 8 > stated_total.value]
    return heavy if len(heavy) > 1 else []


def _for_want_of_a_weight(printed: Sequence[Figure]) -> Unsettled:
    for figure in printed:
        if figure.role in (Role.GROSS, Role.WEIGHING):
            return Unsettled(Reason.NO_TARE, [figure.line])
    for figure in printed:
        if figure.is_count and figure.role is not Role.PACKAGING:
            return Unsettled(Reason.OTHER_UNIT, [figure.line], figure.unit)
    return Unsettled(Reason.NO_QUANTITY, [each.line for each in printed])


def _check_is_no_gross(result: Tally, weights: Sequence[Figure]) -> None:
    """A weight that is not called net, and is the sum of a tare or packaging and another weight, may be a gross."""
    if len(result.rows) > 1 or result.governing.role is Role.NET:
        return
    others = {
        each.value: each for each in weights if each.token is not result.governing.token and each.role is not Role.EACH
    }
    for figure in others.values():
        if figure.role in (Role.TARE, Role.PACKAGING) and result.quantity - figure.value in others:
            raise unexplained([result.governing, figure], "it may be a gross")


def _check_carried(result: Tally, weights: Sequence[Figure]) -> None:
    """A figure carried between sheets is a sum of this note's rows, unless it is said to be the batch's."""
    carried = [
        each
        for each in weights
        if each.role in (Role.CARRIED, Role.SUBTOTAL) and each.is_in(result.governing.unit or each.unit)
    ]
    sums = partial_sums(result.rows) if carried else set()
    for figure in carried:
        if figure.value not in sums and not figure.sentence.has("batch elsewhere stock ordered"):
            raise disagreement([*result.rows, figure], "the rows add to", result.quantity, figure.value)


def _check_products(result: Tally) -> None:
    """`24 drums x 180 kg = 4,230 kg` states two weights."""
    for row in result.rows:
        if row.sentence.tokens[row.first - 1].word == "=" and len(row.sentence.figures) == 3:
            count, each, _ = row.sentence.figures
            if (
                count.is_count
                and each.role is Role.EACH
                and each.unit == row.unit
                and count.value * each.value != row.value
            ):
                raise disagreement([row], "the packages make", count.value * each.value, row.value)


def _check_not_multiplied(result: Tally) -> None:
    """In `1500 kg x3` and `3 loads of 1500 kg` the weight may be that of one."""
    for row in (each for each in result.rows if len(each.sentence.weights) == 1 and not each.token.heading):
        before = row.sentence.tokens[max(0, row.first - 3) : row.first]
        after = [token for token in row.sentence.tokens[row.last + 1 : row.last + 4] if not token.says("( net")]
        is_times = len(after) > 1 and after[0].word == "x" and after[1].is_number and after[1].digits != "1"
        is_times = is_times or any(re.fullmatch(r"x\d\d?", token.word) for token in after[:1])
        is_each_of = says(after[:1], "twice") or (says(after[:1], "on in") and says(after[1:2], "each both"))
        is_several = len(before) == 3 and before[0].is_number and before[1].says("loads lots trips deliveries drops")
        if is_times or is_each_of or (is_several and before[2].word == "of"):
            raise unexplained([row], "it may be the weight of one of several")

"""Choose the rows among the material's figures, and account for every figure that is left over."""

from collections.abc import Sequence
from decimal import Decimal

from tollcheck.reading import witness
from tollcheck.reading.paper import MATERIAL, Figure, Role
from tollcheck.reading.settling.rows import are_parallel, are_same_kind_of_row, codes_of, is_bare_sum
from tollcheck.reading.settling.sums import disagreement, is_explained, partial_sums, sum_of, unexplained
from tollcheck.reading.tokens import has


def add_up(
    material: list[Figure], totals: list[Figure], packing: Sequence[Decimal], printed: Sequence[Figure]
) -> tuple[list[Figure], Figure]:
    """The rows that make the quantity, and the figure that governs it."""
    material = [each for at, each in enumerate(material) if not _restates(each, material[:at])]
    if len(material) > 2 and is_bare_sum(material[-1], material[:-1]):
        material, totals = material[:-1], [material[-1], *totals]
    _check_holds_no_sum(material, totals)
    if not material:
        material, totals = totals[-1:], totals[:-1]
    rows = material if totals and sum_of(material) == totals[-1].value else _rows(material)
    quantity, left_over = sum_of(rows), [each for each in material if each not in rows]
    for other in left_over:
        if (
            other.value == quantity
            and other.is_continued
            and not rows[-1].is_continued
            and not other.sentence.has("printed breakdown page total")
        ):
            raise unexplained([*rows, other], "it may be the same goods, or as much again")
        if other.value != quantity and not _is_accounted_for(other, rows, left_over, packing, printed):
            raise (
                disagreement([*rows, other], "the rows add to", quantity, other.value)
                if rows[1:]
                else unexplained([*rows, other])
            )
    if not totals:
        _check_rows_are_alike(rows)
    uncharged = [each.value for each in printed if each.role is Role.UNCHARGED]
    for stated in totals:
        is_with_more = is_explained(stated.value - quantity, uncharged if stated.is_labelled("net") else packing)
        if not is_with_more and not (stated is not totals[-1] and stated.value in partial_sums(rows)):
            raise disagreement([*rows, stated], "the rows add to", quantity, stated.value)
    said = [each for each in (*material, *totals) if each.value == quantity]
    return rows, said[-1] if said and len(rows) > 1 else rows[-1]


def _restates(figure: Figure, earlier: Sequence[Figure]) -> bool:
    """Whether a figure gives an earlier one again: in words, or on the same line of a form."""
    same = [each for each in earlier if each.value == figure.value and not figure.is_extra]
    return any(
        figure.token.has("spelt") or (each.passage is figure.passage and not figure.sentence.is_prose) for each in same
    )


def _check_holds_no_sum(material: Sequence[Figure], totals: Sequence[Figure]) -> None:
    """A figure that is the sum of the others may be one more row, or their total, or a gross."""
    if len(material) > 3 and material[-1].value == sum_of(material[:-1]):
        raise unexplained(material[-1:], "it may be a row, or the total")
    values = sorted({each.value for each in material})
    if not totals and len(material) == len(values) == 3 and values[0] + values[1] == values[2]:
        are_rows = all(are_same_kind_of_row(material[0], each) and not each.token.heading for each in material[1:])
        if not are_rows and all(each.role is not Role.NET for each in material):
            raise unexplained(material, "they may be gross, tare and net")


def _rows(material: list[Figure]) -> list[Figure]:
    """Parallel rows and further material. Failing those, the best labelled figure."""
    first, *rest = material
    if len(rest) > 1 and first.value == sum_of(rest) and _is_broken_down(first, rest):
        return [first]
    is_one_a_page = len({each.leaf for each in material}) == len({each.value for each in material}) == len(material)
    if is_one_a_page and all(each.leaf.page for each in rest):
        return material
    listed = [each for each in material if not each.is_extra]
    rows = [each for each in listed if any(other is not each and are_parallel(each, other) for other in listed[:60])]
    nets = [each for each in listed if each.role is Role.NET and each not in rows]
    if len(rows) == 2 and len(nets) == 1 and abs(rows[0].value - rows[1].value) == nets[0].value:
        return nets
    rows = (
        rows
        or sorted(listed, key=lambda each: MATERIAL.index(each.role) if each.role in MATERIAL else len(MATERIAL))[:1]
    )
    for each in (each for each in material if each not in rows):
        opens_page = (
            bool(each.leaf.page) and all(row.leaf is not each.leaf for row in rows) and each.value != sum_of(rows)
        )
        if each.is_extra or opens_page:
            rows.append(each)
    return [each for each in material if each in rows]


def _is_broken_down(first: Figure, rest: Sequence[Figure]) -> bool:
    """Whether the figures after the first only say what it is made up of."""
    if first.role is not Role.NET and any(each.role is Role.NET for each in rest):
        return False
    are_apart = not any(
        are_same_kind_of_row(first, each) or each.is_extra or each.leaf is not first.leaf for each in rest
    )
    return any(has(each.leaf.tokens, "breakdown") for each in (first, *rest)) or (first.role is Role.NET and are_apart)


def _check_rows_are_alike(rows: Sequence[Figure]) -> None:
    """With no total to confirm it, an odd row that is very light, or the sum of those above, is held."""
    _check_no_row_twice(rows)
    for at, row in enumerate(rows):
        if row.is_extra or any(
            are_same_kind_of_row(row, each) and codes_of(row) >= codes_of(each) & codes_of(rows[0])
            for each in rows[:60]
            if each is not row
        ):
            continue
        is_light = any(
            each.role is Role.NET and each.value > row.value * (8 if row.role is Role.LISTED else 20) for each in rows
        )
        if (is_light and not codes_of(row) & codes_of(rows[0] if at else rows[-1]) and not row.is_continued) or (
            at > 1 and row.value == sum_of(rows[:at])
        ):
            raise unexplained([row])


def _check_no_row_twice(rows: Sequence[Figure]) -> None:
    """Two pallets may weigh the same, but one weigh ticket is one weighing."""
    seen: dict[tuple[str, ...], Figure] = {}
    for row in (each for each in rows if len(rows) > 1 and each.sentence.has("ticket")):
        first = seen.setdefault(tuple(token.spelling for token in row.passage.tokens), row)
        if first.passage is not row.passage:
            raise unexplained([first, row], "the row may be there twice")


def _is_accounted_for(
    other: Figure,
    rows: Sequence[Figure],
    left_over: Sequence[Figure],
    packing: Sequence[Decimal],
    printed: Sequence[Figure],
) -> bool:
    """Whether a weight that is not a row is a part, a gross or a tare of the labelled quantity, or no material."""
    quantity = sum_of(rows)
    if len(left_over) > 1 and sum_of(left_over) == quantity:
        return True
    if other.role is Role.NET or (len(rows) == 1 and rows[0].role is Role.LISTED):
        return False
    spare = [*packing, *(each.value for each in printed if each.role is Role.TARE)]
    are_weighings = len(left_over) == 2 and abs(left_over[0].value - left_over[1].value) == quantity
    is_gross = other.value > quantity and is_explained(other.value - quantity, spare)
    is_tare = any(
        each.role is Role.GROSS and is_explained(each.value - quantity - sum_of(left_over), spare) for each in printed
    )
    if are_weighings or is_gross or is_tare:
        return True
    is_far = other.value * 10 < quantity or other.value > quantity * 2
    if codes_of(other) & codes_of(rows[0]) or (other.doubt and not is_far):
        return False
    return witness.weight_roles(other)["other"] > (0.6 if is_far else 0.95)

"""Find the numbers that are quantities, and say what each stands for."""

from collections.abc import Sequence

from tollcheck.core.records import Measure
from tollcheck.reading.figures.equivalents import pair_equivalents
from tollcheck.reading.figures.numbers import drop_far_numbers, figure_at, tag_letter_labels
from tollcheck.reading.figures.roles import assign_roles
from tollcheck.reading.figures.units import supply_units
from tollcheck.reading.figures.values import decimal_mark, note_hedges, settle_two_way_figures
from tollcheck.reading.paper import Leaf, Passage


def find_figures(leaves: Sequence[Leaf], measure: Measure) -> None:
    for leaf in leaves:
        mark = decimal_mark(leaf)
        for sentence in leaf.sentences:
            tag_letter_labels(sentence)
            found = (figure_at(sentence, position, mark, measure) for position in range(len(sentence.tokens)))
            sentence.figures = [figure for figure in found if figure]
        settle_two_way_figures(leaf.figures)
        supply_units(leaf, measure)
        for figure in leaf.figures:
            note_hedges(figure)
    drop_far_numbers(leaves)


def label_figures(passage: Passage, measure: Measure) -> None:
    for sentence in passage.sentences:
        assign_roles(sentence)
        pair_equivalents(sentence, measure)

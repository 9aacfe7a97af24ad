"""From a model's reply to figures that code has found in the note."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.proposals import Figure
from tollcheck.core.quantities import fits, total
from tollcheck.core.records import Measure
from tollcheck.grounding import figures_on, lines_with
from tollcheck.second_reader.prompt import Claim, Reply

REFUSALS = {
    "too-long": "the note is too long to send",
    "cannot-tell": "the model could not tell",
    "no-figures": "the model gave no figure",
    "line-not-in-note": "the model quoted a line that is not in the note",
    "figure-not-on-line": "the model gave a figure that its line does not carry in the contract unit",
    "figure-used-twice": "the model used one figure twice",
    "below-zero": "the model's figures come to less than nothing",
    "fraction": "the model's figures have more decimals than the contract allows",
}


class Refused(Exception):
    """The reply failed a check. The argument is a key of REFUSALS."""


def checked(reply: Reply, lines: Sequence[Line], measure: Measure) -> tuple[Figure, ...]:
    """The figures in the note's order, so that the last of them is the line to cite."""
    if not reply.can_tell:
        raise Refused("cannot-tell")
    if not reply.figures:
        raise Refused("no-figures")
    used: Counter[tuple[Line, Decimal]] = Counter()
    figures = [_located(claim, lines, measure, used) for claim in reply.figures]
    quantity = total(each.signed for each in figures)
    if quantity < 0:
        raise Refused("below-zero")
    if not fits(quantity, measure.decimals):
        raise Refused("fraction")
    return tuple(sorted(figures, key=lambda each: lines.index(each.line)))


def _located(claim: Claim, lines: Sequence[Line], measure: Measure, used: Counter[tuple[Line, Decimal]]) -> Figure:
    """The figure must be in the quote and on the whole line, which may go on to spoil it."""
    quoted = lines_with(claim.line, lines)
    if not quoted:
        raise Refused("line-not-in-note")
    if not claim.figure.is_finite() or claim.figure not in figures_on(claim.line, measure):
        raise Refused("figure-not-on-line")
    places = [(line, each) for line in quoted for each in figures_on(line.text, measure, line.unsure)]
    places = [(line, value) for line, value in places if value == claim.figure]
    for line, value in places:
        if used[line, value] < places.count((line, value)):
            used[line, value] += 1
            return Figure(value if claim.action == "add" else -value, line)
    raise Refused("figure-used-twice" if places else "figure-not-on-line")

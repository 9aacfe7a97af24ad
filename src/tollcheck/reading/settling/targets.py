"""What an event applies to: the whole quantity, one row, the gross or the tare."""

from collections.abc import Sequence
from decimal import Decimal

from tollcheck.core.readings import Reason
from tollcheck.reading.paper import NOT_MATERIAL, WEIGHED, Figure, Role, Unsettled
from tollcheck.reading.remarks.events import Act, Event
from tollcheck.reading.settling.pointers import pointed_rows
from tollcheck.reading.settling.sums import sum_of
from tollcheck.reading.tokens import has, says


def unclear(event: Event, detail: str = "") -> Unsettled:
    return Unsettled(Reason.CORRECTION_UNCLEAR, event.lines, detail)


def cancels_everything(event: Event, rows: Sequence[Figure], quantity: Decimal | None) -> bool:
    """Whether a cancellation is of the note, and not of one row. Raises if that cannot be told."""
    named = [each.value for each in event.sentence.weights if each.token in event.tokens]
    if not set(named) <= {quantity, *(row.value for row in rows)}:
        raise unclear(event, "it cancels a part")
    if (pointed := pointed_rows(event, rows)) is not None:
        return len(pointed) == len(rows) and len({row.passage for row in pointed}) == 1
    if has(event.tokens, "own") or says(event.tokens, "note whole both all"):
        return True
    beside = [each for each in event.passage.figures if not each.is_count]
    if (has(event.tokens, "row") and len(rows) > 1) or (beside and all(each.role in NOT_MATERIAL for each in beside)):
        raise unclear(event, "it is not clear which row is void")
    if event.leaf.page and len(rows) > 1:
        raise unclear(event, "it may cancel one sheet, or all")
    return True


def target_of(event: Event, figure: Figure | None, rows: Sequence[Figure], printed: Sequence[Figure]) -> Figure | None:
    """The row, gross or tare that an event changes, or None for the whole quantity."""
    if figure and figure.role in WEIGHED:
        return _weighing(event, figure, printed)
    pointed = pointed_rows(event, rows)
    if pointed == [] and (event.act is Act.SET or event.sentence.has("row")):
        raise unclear(event, "it names a row or a part that the note does not show")
    if len(rows) < 2:
        return None
    if pointed is None and figure and event.act is Act.SET:
        pointed = _by_size(event, figure, rows)
    if pointed is None or (len(pointed) != 1 and event.act in (Act.UP, Act.DOWN)):
        return None
    if len(pointed) != 1:
        raise unclear(event, "it is not clear which row it changes")
    return pointed[0]


def _weighing(event: Event, figure: Figure, printed: Sequence[Figure]) -> Figure | None:
    """A package's tare changes nothing where the note has no gross (C-4)."""
    same = [each for each in printed if each.role is figure.role and not each.is_count]
    same = [each for each in same if event.old and each.value == event.old.value] or same
    has_gross = any(each.role is Role.GROSS for each in printed)
    if has_gross and len(same) == 1 and figure.role is not Role.WEIGHING:
        return same[0]
    if not has_gross and event.sentence.has("container carrier packaging"):
        return None
    raise unclear(event, "it is not clear which weighing it changes")


def _by_size(event: Event, figure: Figure, rows: Sequence[Figure]) -> list[Figure] | None:
    """A correction that names no row is of the total, or of its own sheet's row. Its size must bear that out."""
    above = [row for row in rows if row.leaf is event.leaf and row.line.number <= figure.line.number]
    from_total = abs(figure.value - sum_of(rows))
    from_row = min(abs(figure.value - row.value) for row in rows)
    if from_total * 2 < from_row and (rows[-1] in above or not above or figure.role is Role.TOTAL):
        return None
    is_nearest = any(abs(figure.value - row.value) == from_row for row in above)
    return above if is_nearest and from_row * 2 < from_total else []

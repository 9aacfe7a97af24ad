"""Read one reference's paperwork. The reader is blind: it never sees what was booked, or the processor's prose."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note, Particulars, Reason, Settled
from tollcheck.core.records import Kind
from tollcheck.reading.copies import settle
from tollcheck.reading.figures import drop_far_numbers, find_figures
from tollcheck.reading.filing import Filed
from tollcheck.reading.labels import label_figures
from tollcheck.reading.layout import lay_out
from tollcheck.reading.pages import announces, check_complete, is_continuation, mark_continued
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, Figure, Leaf, Role, Setting, Unsettled
from tollcheck.reading.particulars import kinds_of, particulars_of
from tollcheck.reading.references import shape_of
from tollcheck.reading.sides import name_parties
from tollcheck.reading.tokens import Sort, tags_of
from tollcheck.reading.weights import interpret
from tollcheck.reading.working import Working

MAX_LINES = 400
MAX_LINE_LENGTH = 2000


def read_note(filed: Filed, setting: Setting) -> Note:
    lines = tuple(line for sheet in filed.sheets for line in sheet.lines)
    broken = [line for line in lines if len(line.text) > MAX_LINE_LENGTH or "\0" in line.text]
    if broken or len(lines) > MAX_LINES:
        return Note(filed.ref, lines, Held(Reason.DAMAGED, tuple(broken[:1] or lines[:1])))
    try:
        return _read(filed, lines, setting)
    except (LookupError, ValueError, ArithmeticError, StopIteration) as fault:
        # One note that trips the reader must not cost the user every other statement of the run.
        return Note(filed.ref, lines, Held(Reason.READER_FAULT, lines[:1], detail=repr(fault)))


def _read(filed: Filed, lines: tuple[Line, ...], setting: Setting) -> Note:
    working = Working()
    leaves = prepare(filed, setting)
    if not leaves:
        return Note(filed.ref, lines, Held(Reason.NO_QUANTITY, lines[:1]), Particulars())
    found = interpret(leaves, setting.measure, working)
    reading: Settled | Held
    try:
        if filed.contested:
            raise Unsettled(Reason.CONTINUATION_SHARED, [filed.contested])
        reading = settle(found, setting, working)
        if not reading.cancelled:
            check_complete(leaves)
    except Unsettled as unsettled:
        figures = [*found.printed, *(event.figure for event in found.events if event.figure)]
        held = unsettled.held
        reading = replace(held, lines=held.lines or lines[:1], candidates=held.candidates or _candidates(figures, setting))
    for figure in found.printed:
        if figure.role in NOT_MATERIAL and not figure.is_count:
            rule = "" if figure.role in (Role.ASIDE, Role.EACH) else "C-4"
            working.set_aside(figure.line, f"{figure.token.text} is {figure.role.value}", rule)
        elif figure.role not in MATERIAL and not figure.is_count:
            working.used(figure.line, f"{figure.token.text} is {figure.role.value}")
    return Note(filed.ref, lines, reading, particulars_of(leaves, setting), working.steps(lines))


def prepare(filed: Filed, setting: Setting) -> list[Leaf]:
    """The note's leaves in reading order, with their figures found and labelled and their writers named."""
    leaves = _distinct([leaf for sheet in filed.sheets for leaf in lay_out(sheet, filed.ref, setting)])
    for leaf in leaves:
        _mark_other_notes(leaf, filed.ref)
        find_figures(leaf, setting.measure)
    drop_far_numbers(leaves)
    for leaf in leaves:
        leaf.page = 0 if leaf.headers else is_continuation([passage.tokens for passage in leaf.passages])
        mark_continued(leaf)
        for passage in leaf.passages:
            for sentence in passage.sentences:
                label_figures(sentence, setting.measure)
    leaves.sort(key=_reading_order)
    if leaves and any(announces(passage.tokens) for passage in leaves[0].passages):
        for leaf in leaves[1:]:
            tags = tags_of(token for passage in leaf.passages for token in passage.tokens)
            if not leaf.page and not leaf.headers and not tags & {"own", "correct", "reweigh", "cancel"}:
                leaf.page = 2
                mark_continued(leaf)
    for leaf in leaves[1:]:
        leaf.is_slip = not leaf.page and (not _is_form(leaf) or not _is_form(leaves[0]) and kinds_of(leaf)[1] is None or "correct" in tags_of(leaf.passages[0].tokens) and not _is_copy(leaf))
    if leaves:
        kinds, _ = kinds_of(leaves[0])
        name_parties(leaves, setting, None if len(kinds) == len(Kind) else Kind.ISSUE in kinds)
    return leaves


def _distinct(leaves: Sequence[Leaf]) -> list[Leaf]:
    """Each leaf once: a mail that is filed, and also quoted in a reply, is one message."""
    kept: dict[tuple[str, ...], Leaf] = {}
    for leaf in sorted(leaves, key=lambda each: each.age):
        body = [passage for passage in leaf.passages if passage.tokens is not leaf.headers.get("subject")]
        if leaf.passages:
            kept.setdefault(tuple(token.word for passage in body or leaf.passages for token in passage.tokens), leaf)
    return [leaf for leaf in leaves if leaf in kept.values()]


def _mark_other_notes(leaf: Leaf, ref: str) -> None:
    """A code of this note's own series is another note's reference, booked or not."""
    shape = shape_of(ref)
    for passage in leaf.passages:
        for sentence in passage.sentences:
            for token in sentence.tokens:
                if token.sort is Sort.CODE and not token.tags and shape_of(token.text) == shape and not passage.table:
                    token.tags = frozenset({"foreign"})
                    sentence.tags |= token.tags


def _is_form(leaf: Leaf) -> bool:
    """Whether a leaf prints the material's weight as a form does, and not in a remark."""
    return any(
        figure.role in (*MATERIAL, Role.TOTAL, Role.GROSS, Role.WEIGHING) and not sentence.is_prose
        and not (sentence.has("small") and figure.role is Role.LISTED)
        and not sentence.has("correct", "reweigh", "add", "deduct", "wrong", "say", "ask", "instead")
        for passage in leaf.passages
        for sentence in passage.sentences
        for figure in sentence.figures
    )


def _is_copy(leaf: Leaf) -> bool:
    return any(sentence.has("replace") for passage in leaf.passages for sentence in passage.sentences)


def _reading_order(leaf: Leaf) -> tuple[bool, int, int, int]:
    """The note itself, then its further pages, then slips and mail."""
    corrects = any(sentence.has("correct", "reweigh", "cancel") for passage in leaf.passages[:2] for sentence in passage.sentences)
    rank = 1 if leaf.page else 3 if leaf.headers or leaf.age else 0 if _is_form(leaf) and not corrects else 2 if corrects else -1
    if rank == -1:
        is_headed = kinds_of(leaf)[1] is not None and any("batch_id" in tags_of(each.tokens) for each in leaf.passages)
        rank = 0 if is_headed or any(announces(passage.tokens) for passage in leaf.passages) else 2
    if rank == 0:
        has_kind = kinds_of(leaf)[1] is not None
        return leaf.sheet.borrowed, rank, -has_kind - any("batch_id" in tags_of(each.tokens) for each in leaf.passages), 0
    sent = leaf.day.toordinal() * 1440 + (leaf.minute or 0) if leaf.day and rank > 1 else 0
    return leaf.sheet.borrowed, rank, leaf.page, sent


def _candidates(figures: Sequence[Figure], setting: Setting) -> tuple[Decimal, ...]:
    usable = [each for each in figures if each.unit in ("", setting.measure.unit) and each.value and not each.is_count]
    return tuple(dict.fromkeys(each.value for each in usable if each.role in (*MATERIAL, Role.TOTAL, Role.NONE)))

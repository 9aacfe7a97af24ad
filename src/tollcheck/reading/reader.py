"""Read one reference's paperwork. The reader is blind: it never sees what was booked, or the processor's prose."""

from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.limits import MAX_NOTE_LINE_LENGTH, MAX_NOTE_LINES, MAX_SENTENCE_FIGURES
from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note, Reason, Settled, Step
from tollcheck.core.records import Kind
from tollcheck.reading.bases import find_bases, with_bases
from tollcheck.reading.filing import Filed
from tollcheck.reading.filing.pieces import has_weight
from tollcheck.reading.gaps import check_no_gaps
from tollcheck.reading.layout.pages import check_complete
from tollcheck.reading.leaves import prepare
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, STATED, Role, Setting, Unsettled
from tollcheck.reading.particulars import particulars_of
from tollcheck.reading.remarks.events import Act, Event
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.remarks.sorting import sort_out
from tollcheck.reading.settling.copies import settle
from tollcheck.reading.working import Working


def read_note(filed: Filed, setting: Setting) -> Note:
    """The note as its last version has it."""
    if not filed.successors:
        return _read_version(filed, setting)
    own = tuple(line for sheet in filed.sheets for line in sheet.lines)
    versions = [read_note(each, setting) for each in filed.successors]
    lines = (*own, *(line for each in versions for line in each.lines))
    weighed = [sheet for sheet in filed.sheets if has_weight(sheet.lines) and not sheet.borrowed]
    if len(versions) > 1 or (len(weighed) > 1 and not _read_version(filed, setting).is_cancelled):
        figures = tuple(each.reading.quantity for each in versions if isinstance(each.reading, Settled))
        return Note(filed.ref, lines, Held(Reason.TWO_NOTES, tuple(each.lines[0] for each in versions), figures))
    replaced = (Step(line, False, f"replaced by {versions[0].ref}", "C-2") for line in own if has_weight([line]))
    return replace(versions[0], ref=filed.ref, lines=lines, steps=(*replaced, *versions[0].steps))


def _read_version(filed: Filed, setting: Setting) -> Note:
    lines = tuple(line for sheet in filed.sheets for line in sheet.lines)
    if damaged := damage_in(lines):
        limit = MAX_NOTE_LINE_LENGTH if len(damaged[0].text) > MAX_NOTE_LINE_LENGTH else MAX_NOTE_LINES
        return Note(
            filed.ref, lines, Held(Reason.DAMAGED, damaged, detail="" if "\0" in damaged[0].text else limit.cause)
        )
    try:
        if not any(line.unsure for line in lines):
            return read_sheets(filed, lines, setting)
        from tollcheck.reading.legibility import read_legibly

        return read_legibly(filed, setting, read_sheets)
    except (LookupError, ValueError, ArithmeticError, StopIteration) as fault:
        # One note that trips the reader must not cost the user every other statement of the run.
        return Note(filed.ref, lines, Held(Reason.READER_FAULT, lines[:1], detail=repr(fault)))


def damage_in(lines: tuple[Line, ...]) -> tuple[Line, ...]:
    """The line to show, if the note is too long or is no text."""
    broken = tuple(line for line in lines if len(line.text) > MAX_NOTE_LINE_LENGTH or "\0" in line.text)
    return (broken or lines * (len(lines) > MAX_NOTE_LINES))[:1]


def read_sheets(filed: Filed, lines: tuple[Line, ...], setting: Setting) -> Note:
    leaves = prepare(filed, setting)
    if not leaves:
        return Note(filed.ref, lines, Held(Reason.NO_QUANTITY, lines[:1]))
    for sentence in (each for leaf in leaves for each in leaf.sentences if len(each.figures) > MAX_SENTENCE_FIGURES):
        return Note(filed.ref, lines, Held(Reason.DAMAGED, tuple(sentence.lines), detail=MAX_SENTENCE_FIGURES.cause))
    particulars = particulars_of(leaves, setting, filed)
    bases = find_bases(leaves, Kind.OUTPUT in particulars.kinds)
    if bases.figures or bases.labels:
        leaves = prepare(bases.taken_out_of(filed), setting)
    found = Findings(setting.measure.unit, Working())
    sort_out(leaves, found, is_inward=Kind.ISSUE not in particulars.kinds)
    if filed.reversal:
        found.events = [event for event in found.events if not _gives_a_reason(event)]
    reading: Settled | Held
    try:
        if filed.held:
            raise Unsettled(filed.held.reason, filed.held.lines, filed.held.detail)
        reading = settle(found, setting)
        if not reading.cancelled:
            check_complete(leaves)
            check_no_gaps(leaves)
    except Unsettled as unsettled:
        held = unsettled.held
        reading = replace(held, lines=held.lines or lines[:1], candidates=held.candidates or _candidates(found))
    _record_other_weights(found)
    return with_bases(Note(filed.ref, lines, reading, particulars, found.working.steps(lines)), bases, setting.measure)


def _gives_a_reason(event: Event) -> bool:
    """A reversal says what went wrong with the other movement, which casts no doubt on its own weight."""
    is_of_its_weight = event.sentence.has(
        "hedge open unweighed illegible cancel withdraw extra partial weight quantity"
    )
    return event.act is Act.DOUBT and not (event.is_firm or event.figure or event.leaf.is_slip or is_of_its_weight)


def _record_other_weights(found: Findings) -> None:
    for figure in found.weights():
        why = f"{figure.token.text} is {figure.role.value}"
        if figure.role in NOT_MATERIAL:
            found.working.set_aside(figure.line, why, "" if figure.role in (Role.ASIDE, Role.EACH) else "C-4")
        elif figure.role not in MATERIAL:
            found.working.used(figure.line, why)


def _candidates(found: Findings) -> tuple[Decimal, ...]:
    figures = [*found.weights(), *(event.figure for event in found.events if event.figure)]
    usable = [each for each in figures if each.is_in(found.unit) and each.value and each.role in (*STATED, Role.NONE)]
    return tuple(dict.fromkeys(each.value for each in usable))

"""Read one reference's paperwork. The reader is blind: it never sees what was booked, or the processor's prose."""

from dataclasses import replace
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note, Reason, Settled
from tollcheck.core.records import Kind
from tollcheck.reading.filing import Filed
from tollcheck.reading.layout.pages import check_complete
from tollcheck.reading.leaves import prepare
from tollcheck.reading.legibility import read_legibly
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, STATED, Role, Setting, Unsettled
from tollcheck.reading.particulars import particulars_of
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.remarks.sorting import sort_out
from tollcheck.reading.settling.copies import settle
from tollcheck.reading.working import Working

MAX_LINES = 400
MAX_LINE_LENGTH = 2000


def read_note(filed: Filed, setting: Setting) -> Note:
    lines = tuple(line for sheet in filed.sheets for line in sheet.lines)
    broken = [line for line in lines if len(line.text) > MAX_LINE_LENGTH or "\0" in line.text]
    if broken or len(lines) > MAX_LINES:
        return Note(filed.ref, lines, Held(Reason.DAMAGED, tuple(broken[:1] or lines[:1])))
    try:
        return read_legibly(filed, setting, _read)
    except (LookupError, ValueError, ArithmeticError, StopIteration) as fault:
        # One note that trips the reader must not cost the user every other statement of the run.
        return Note(filed.ref, lines, Held(Reason.READER_FAULT, lines[:1], detail=repr(fault)))


def _read(filed: Filed, lines: tuple[Line, ...], setting: Setting) -> Note:
    leaves = prepare(filed, setting)
    if not leaves:
        return Note(filed.ref, lines, Held(Reason.NO_QUANTITY, lines[:1]))
    particulars = particulars_of(leaves, setting)
    found = Findings(setting.measure.unit, Working())
    sort_out(leaves, found, is_inward=Kind.ISSUE not in particulars.kinds)
    reading: Settled | Held
    try:
        if filed.contested:
            raise Unsettled(Reason.CONTINUATION_SHARED, [filed.contested])
        reading = settle(found, setting)
        if not reading.cancelled:
            check_complete(leaves)
    except Unsettled as unsettled:
        held = unsettled.held
        reading = replace(held, lines=held.lines or lines[:1], candidates=held.candidates or _candidates(found))
    _record_other_weights(found)
    return Note(filed.ref, lines, reading, particulars, found.working.steps(lines))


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

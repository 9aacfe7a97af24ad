"""Words that stand beside an export's figure: a remark in its row, or paperwork for the same reference."""

from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.core.quantities import plain
from tollcheck.core.readings import Held, Note, Reason, Settled
from tollcheck.reading.filing import Filed
from tollcheck.reading.leaves import has_form
from tollcheck.reading.paper import Setting, Sheet
from tollcheck.reading.reader import read_note


def _stand_in(quantity: Decimal, gross: Decimal | None, setting: Setting) -> Line:
    """The export's figure as a note would print it, so that the one reader can weigh what is said of it."""
    weights = {"Gross": gross, "Tare": gross - quantity} if gross and gross > quantity else {}
    cells = (
        f"{label}: {plain(value)} {setting.measure.unit}" for label, value in (weights | {"Net": quantity}).items()
    )
    return Line("", 0, "   ".join(cells))


def after_remark(quantity: Decimal, gross: Decimal | None, remark: str, setting: Setting) -> Decimal | Held:
    sheet = Sheet((_stand_in(quantity, gross, setting), Line("", 1, ""), Line("", 2, f"Remarks: {remark}")))
    reading = read_note(Filed("", [sheet]), setting).reading
    return reading if isinstance(reading, Held) else reading.quantity


def beside_export(paper: Note, filed: Filed, exported: Note, setting: Setting) -> Note:
    """A note on paper must agree with the export. A mail or slip may correct it."""
    given, lines = exported.reading, (*exported.lines, *paper.lines)
    if isinstance(given, Held):
        return replace(exported, lines=lines)
    reading = paper.reading
    if isinstance(reading, Settled) and reading.quantity == given.quantity:
        reading = given
    elif not has_form(filed, setting):
        stand_in = _stand_in(given.quantity, exported.particulars.gross, setting)
        paper = read_note(replace(filed, sheets=[Sheet((stand_in,)), *filed.sheets]), setting)
        reading = paper.reading
        if isinstance(reading, Held):
            reading = replace(reading, lines=tuple(given.line if each is stand_in else each for each in reading.lines))
        elif reading.quantity == given.quantity:
            reading = given
        elif reading.line is stand_in:
            # No note prints such a figure, as one below 0, so the reader has made another of it.
            reading = Held(Reason.UNCLEAR_FIGURE, (given.line,))
    elif isinstance(reading, Settled):
        reading = Held(Reason.COPIES_DIFFER, (given.line, reading.line), (given.quantity, reading.quantity))
    steps = (*exported.steps, *(step for step in paper.steps if step.line.file))
    note = Note(exported.ref, lines, reading, exported.particulars, steps)
    if reading is not given:
        return note
    return replace(
        note,
        dry=exported.dry or paper.dry,
        accepted=exported.accepted or paper.accepted,
        rejects=exported.rejects or paper.rejects,
    )

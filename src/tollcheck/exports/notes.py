"""The rows that one reference has, in one export or several, as one note."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.dates import DATE, dates_of
from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import ZERO, fits, plain, total
from tollcheck.core.readings import Held, Note, Part, Particulars, Reason, Settled, Step
from tollcheck.core.records import Kind, Measure
from tollcheck.exports.export import Doubt, Export, Posting
from tollcheck.reading import Reader
from tollcheck.sources.tables.table import Row


class Entry(Struct, frozen=True, dict=True):
    """What one export has for one reference."""

    export: Export
    rows: Sequence[Row]
    postings: Sequence[Posting] | Doubt

    @cached_property
    def contents(self) -> Counter[object]:
        """What two downloads of the same rows share, however each was saved."""
        postings = [] if isinstance(self.postings, Doubt) else self.postings
        return Counter((_number(each.row), each.quantity, each.kinds) for each in postings)


def _number(row: Row) -> str:
    """What tells a row from the other movements under its reference."""
    own = (identity(row[name]) for name in ("ticket", "document") if row[name] and row[name] != row["reference"])
    return next(own, "")


def as_note(entries: Sequence[Entry], measure: Measure, reader: Reader) -> Note:
    rows = [row for entry in entries for row in entry.rows]
    ref, lines = rows[0]["reference"], tuple(dict.fromkeys(row.line for row in rows))
    steps = [Step(line, False, why) for each in entries for line in lines if (why := each.export.passed.get(line))]
    try:
        postings = _agreed(entries)
    except Doubt as doubt:
        return Note(ref, lines, doubt.held, steps=tuple(steps))
    for each in postings:
        why = "the row is void" if each.is_void else f"{plain(each.quantity)} {measure.unit} is the row's quantity"
        steps.append(Step(each.row.line, True, why, "C-2" if each.is_void or each.quantity < 0 else "C-1"))
    note = Note(ref, lines, _reading(postings, measure, reader), _particulars(postings, reader), tuple(steps))
    return _with_bases(note, [each for each in postings if not each.is_void], entries)


def _with_bases(note: Note, postings: Sequence[Posting], entries: Sequence[Entry]) -> Note:
    export_of = {id(row): entry.export for entry in entries for row in entry.rows}
    try:
        dry, accepted, rejected = (
            [export_of[id(each.row)].on_basis(each, name) for each in postings]
            for name in ("dry", "accepted", "rejected")
        )
    except Doubt as doubt:
        return replace(note, dry=doubt.held, accepted=doubt.held)
    if isinstance(note.reading, Held) or not postings:
        return note
    if None not in dry:
        note = replace(note, dry=Settled(total(filter(None, dry)), note.reading.line))
    rows = zip(postings, accepted, rejected, strict=True)
    lost = {each.row.line: out or ZERO if kept is None else each.quantity - kept for each, kept, out in rows}
    if not any(lost.values()) and not any(rejected):
        return note
    line = [line for line, quantity in lost.items() if quantity][-1:] or [postings[-1].row.line]
    rejects = Settled(total(lost.values()), line[0])
    if any(rejected) and total(filter(None, rejected)) != rejects.quantity:
        return replace(note, accepted=Held(Reason.FIGURES_DISAGREE, (rejects.line,)), rejects=rejects)
    accepted_quantity = total(each.quantity for each in postings) - rejects.quantity
    return replace(note, accepted=Settled(accepted_quantity, rejects.line), rejects=rejects)


def _agreed(entries: Sequence[Entry]) -> list[Posting]:
    """One system's exports may overlap or follow on from each other. Two systems must say the same."""
    by_system: dict[str, list[Entry]] = {}
    rows = {identity(row["reference"]): row for entry in entries for row in entry.rows if row["reference"]}
    if len(rows) > 1 and len(entries) == 1:
        raise Doubt(Reason.TWO_NOTES, rows.values())
    for entry in entries:
        if isinstance(entry.postings, Doubt):
            raise entry.postings
        by_system.setdefault(entry.export.system.name, []).append(entry)
    accounts = [account for same in by_system.values() for account in _joined(same)]
    sums = [total(each.quantity for each in account) for account in accounts]
    if len(set(sums)) > 1:
        raise Doubt(Reason.COPIES_DIFFER, [account[-1].row for account in accounts], "", sums)
    return accounts[0]


def _joined(entries: Sequence[Entry]) -> list[list[Posting]]:
    fullest: list[Entry] = []
    for entry in sorted(entries, key=lambda each: -each.contents.total()):
        if not any(entry.contents <= other.contents for other in fullest):
            fullest.append(entry)
    accounts = [list(each.postings) for each in fullest if not isinstance(each.postings, Doubt)]
    numbers = Counter(number for account in accounts for number in {_number(each.row) for each in account})
    are_apart = "" not in numbers and max(numbers.values()) == 1
    are_one_list = len({tuple(column.heading for column in each.export.table.grid.columns) for each in fullest}) == 1
    return [[each for account in accounts for each in account]] if are_apart and are_one_list else accounts


def _reading(postings: Sequence[Posting], measure: Measure, reader: Reader) -> Settled | Held:
    quantity = total(each.quantity for each in postings)
    live = [each for each in postings if not each.is_void]
    line = (live or postings)[-1].row.line
    if not fits(quantity, measure.decimals):
        return Held(Reason.FRACTION, (line,), detail=f"{plain(quantity)} {measure.unit}")
    parts = tuple(
        Part(each.quantity, each.row.line, reader.batches_in(each.row["batch"]), each.kinds, each.row["item"])
        for each in live
    )
    return Settled(quantity, line, parts, cancelled=not quantity and (not live or any(each.quantity for each in live)))


def _particulars(postings: Sequence[Posting], reader: Reader) -> Particulars:
    live = [each for each in postings if not each.is_void] or postings
    rows = [each.row for each in live]
    written = re.search(DATE, rows[0]["date"], re.I)
    days = dates_of(written[0]) if written else ()
    return Particulars(
        frozenset[Kind]().union(*(each.kinds for each in live)),
        rows[0].line,
        batches=tuple((row["batch"], row.line) for row in rows if reader.batches_in(row["batch"])),
        tickets=tuple((row["ticket"], row.line) for row in rows if row["ticket"]),
        dates=days,
        date_line=rows[0].line if days else None,
        gross=live[0].gross if len(live) == 1 else None,
    )

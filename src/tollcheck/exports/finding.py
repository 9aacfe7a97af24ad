"""Tell an export from other paperwork, and choose each field's column."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Document, Line
from tollcheck.core.records import Contract, Kind, Pin, System, pin_for
from tollcheck.exports.export import Export, folded
from tollcheck.exports.fixed import as_cells
from tollcheck.exports.headings import ANY_HEADING, bare, may_be_headings, may_have_a_header
from tollcheck.exports.rows import QUANTITIES, TOTAL
from tollcheck.reading import Reader
from tollcheck.sources.tables.grids import Fields, Grid, find_grids
from tollcheck.sources.tables.splitting import ALIGNED
from tollcheck.sources.tables.table import Table

_NO_QUANTITY = re.compile(r"balance|running|cumul|order|demand|price|value|rate|date|time|total|advis|pct|cent")


def find_exports(
    document: Document, booked: Mapping[str, frozenset[Kind]], contract: Contract, reader: Reader
) -> tuple[list[Export], tuple[Line, ...]]:
    """The exports in a document, and the lines of it that the reader should see."""
    lines, pin = as_cells(document.lines), pin_for(contract.pins, document.lines[0].file)
    try:
        if not (pin.columns or may_have_a_header(lines, contract.systems)) or reader.is_mail(lines):
            return [], document.lines
        grids = find_grids(lines, partial(_recognise, list(_systems(contract, pin)), pin), ANY_HEADING)
    except InputError:
        return [], document.lines
    tables = [table for alike in _alike(grids) for table in _tables(alike, lines, booked, pin, reader)]
    exports = [Export(table, booked, contract.measure, pin, reader) for table in tables]
    if not exports:
        return [], document.lines
    taken = {row.line for export in exports for row in export.table.rows}
    taken |= {line for export in exports for line, why in export.passed.items() if why == TOTAL}
    taken |= {
        record.line for export in exports for record in export.table.grid.records if record.line not in export.passed
    }
    taken |= {line for grid in grids for line in grid.header}
    rest = tuple(line for line in lines if line not in taken)
    return exports, rest if reader.names_a_reference(rest) else ()


def _systems(contract: Contract, pin: Pin) -> Iterator[System]:
    if pin.system and pin.system not in contract.systems:
        cause = f'system is "{pin.system}", which tollcheck does not know'
        raise InputError(contract.file, cause, f"Give one of {', '.join(contract.systems)}.")
    return (each for name, each in contract.systems.items() if pin.system in ("", name))


def _recognise(systems: Sequence[System], pin: Pin, headings: list[str]) -> tuple[System, Fields] | None:
    if not may_be_headings(headings, bool(pin.columns)):
        return None
    for system in systems:
        fields = _fields(system, pin, headings)
        # "Movement type" and "Quantity" head many a day book too.
        is_coded = (
            system.method != "codes" or bool(pin.system) or len({"document", "location", "unit"} & set(fields)) > 1
        )
        if set(system.needs) <= set(fields) and set(fields) & set(QUANTITIES) and is_coded:
            return system, fields
    return None


def _fields(system: System, pin: Pin, headings: Sequence[str]) -> Fields:
    """Each column goes to one field. Spellings with no * are tried first, so that a looser one cannot take theirs."""
    free = {at: bare(heading) for at, heading in enumerate(headings) if heading}
    fields: Fields = {}
    for name, pinned in pin.columns.items():
        if found := [at for at in free if folded(headings[at]) == folded(pinned)]:
            fields[name] = found
    spellings = [(name, bare(each) if each else "") for name, listed in system.columns.items() for each in listed]
    for name, spelling in sorted(spellings, key=lambda each: "*" in each[1] or not each[1]):
        taken = {at for found in fields.values() for at in found}
        found = [at for at, words in free.items() if at not in taken and fnmatchcase(words, spelling)]
        found = [at for at in found if name not in QUANTITIES or not _NO_QUANTITY.search(free[at])]
        if found and (name not in fields or _is_better(name, spelling, system, fields, free, pin)):
            fields[name] = found
    return fields


def _is_better(name: str, spelling: str, system: System, fields: Fields, free: Mapping[int, str], pin: Pin) -> bool:
    """Whether a loose spelling stands before the exact one that a field has, as "net *" does before "quantity"."""
    order = [bare(each) if each else "" for each in system.columns[name]]
    held = next((at for at, each in enumerate(order) if fnmatchcase(free[fields[name][0]], each)), 0)
    return name not in pin.columns and order.index(spelling) < held


def _alike(grids: Sequence[Grid[System]]) -> list[list[Grid[System]]]:
    """The pages or sheets of one list."""
    groups: dict[tuple[str, ...], list[Grid[System]]] = {}
    for grid in grids:
        groups.setdefault(tuple(column.heading for column in grid.columns), []).append(grid)
    return list(groups.values())


def _tables(
    grids: Sequence[Grid[System]], lines: Sequence[Line], booked: Mapping[str, object], pin: Pin, reader: Reader
) -> Iterator[Table[System]]:
    whole = replace(grids[0], records=[record for grid in grids for record in grid.records])
    reference, count = _reference_column(whole, {**booked, **reader.booked_as}, pin)
    if whole.layout.method == "log" and not pin.system and not _is_a_log(grids, reference, count, lines, reader):
        return
    choices = {name: _distinct(whole, name) for name in whole.fields}
    columns = {name: found[0] for name, found in choices.items() if found and name != "reference"}
    if "ticket" in columns and not any(re.search(r"\d", each) for each in whole.values(columns["ticket"])):
        columns.setdefault("kind", columns.pop("ticket"))
    if "document" not in columns and (own := [at for at in whole.fields.get("reference", []) if at != reference]):
        columns["document"] = own[0]
    columns |= {} if reference is None else {"reference": reference}
    rivals = {name: found for name, found in choices.items() if len(found) > 1 and name in QUANTITIES}
    for _, on_sheet in groupby(grids, key=lambda grid: grid.header[0].sheet):
        first, *more = on_sheet
        records = [record for grid in (first, *more) for record in grid.records]
        yield Table(replace(first, records=records), columns, QUANTITIES, rivals=rivals)


def _distinct(grid: Grid[System], name: str) -> list[int]:
    """A field's columns, less any copy, and less text where figures belong."""
    found = list({tuple(grid.values(index)): index for index in reversed(grid.fields[name])}.values())[::-1]
    if name not in QUANTITIES:
        return found
    found = [
        index for index in found if any(re.search(r"^\W?\d", each) for each in grid.values(index)) or name == "quantity"
    ]
    in_kilograms = [index for index in found if re.search(r"\bkgs?\b", grid.columns[index].heading, re.I)]
    return in_kilograms or found


def _reference_column(grid: Grid[System], booked: Mapping[str, object], pin: Pin) -> tuple[int | None, int]:
    """The column with the most booked references, and how many it has."""
    named = grid.fields.get("reference", [])
    barred = {index for name in QUANTITIES for index in grid.fields.get(name, [])}
    indexes = named if "reference" in pin.columns else [*named, *range(len(grid.columns))]
    counts = {at: len(set(map(identity, grid.values(at))) & set(booked)) for at in indexes if at not in barred}
    best = max(counts, key=counts.__getitem__, default=None)
    return (best, counts[best]) if best is not None and counts[best] else (next(iter(named), None), 0)


def _is_a_log(
    grids: Sequence[Grid[System]], reference: int | None, count: int, lines: Sequence[Line], reader: Reader
) -> bool:
    """A log lists several movements. The table on a note lists the rows of the one that heads it."""
    first = grids[0]
    above = [line for line in lines[: lines.index(first.header[0])] if line.sheet == first.header[0].sheet]
    if reference is None or reader.names_a_reference(above[-30:]):
        return False
    several = any(len({each for each in grid.values(reference) if re.search(r"\d", each)}) > 1 for grid in grids)
    is_weighbridge = {"ticket", "gross", "tare"} <= set(first.fields) and first.separator != ALIGNED
    return several and (is_weighbridge or count > (first.separator == ALIGNED))

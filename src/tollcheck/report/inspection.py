"""What was understood of each file, for a person."""

from collections.abc import Iterator, Sequence

from tollcheck.core.errors import pin_text
from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Note
from tollcheck.core.results import TableSeen
from tollcheck.inspection import FileSeen
from tollcheck.report.wording import counted, figure, printable, shortened

_MOST_OF_A_KIND = 10


def as_text(files: Sequence[FileSeen]) -> str:
    return printable(line for seen in files for line in _file(seen))


def _file(seen: FileSeen) -> Iterator[str]:
    yield f"{seen.file}: {seen.role}{f' ({seen.format})' if seen.format else ''}"
    for error in seen.errors:
        yield f"  not read: {error.cause}. {error.remedy}"
    for table in seen.tables:
        yield from _table(table)
    if seen.tables:
        yield from _pin(seen.file, seen.tables)
    if seen.notes:
        yield f"  {counted(len(seen.notes), 'note')}: {'; '.join(map(_note, seen.notes))}"
    yield from (f"  tied to no reference: {_quoted(line)}" for line in seen.untied)
    yield from (f"  {_quoted(line)}" for line in seen.text)
    if seen.role == "paperwork" and not (seen.errors or seen.tables or seen.notes or seen.untied):
        yield "  nothing of its own: a copy of other paperwork, or a covering mail"


def _quoted(line: Line) -> str:
    where = ", ".join(filter(None, (line.part, line.sheet and f"sheet {line.sheet}", line.position)))
    return f"{where}  > {shortened(line.text)}"


def _note(note: Note) -> str:
    return f"{note.ref} {'held' if isinstance(note.reading, Held) else figure(note.reading.quantity)}"


def _table(table: TableSeen) -> Iterator[str]:
    yield f'  {table.name}: {counted(table.rows, "row")}, decimal mark "{table.decimal}"'
    yield f"    headed at {_quoted(table.header)}"
    yield "    columns: " + ", ".join(f'{name} is "{heading}"' for name, heading in table.columns.items())
    for why in dict.fromkeys(why for _, why in table.passed):
        lines = [line for line, each in table.passed if each == why]
        yield f"    passed over, as {why}:"
        yield from (f"      {_quoted(line)}" for line in lines[:_MOST_OF_A_KIND])
        if len(lines) > _MOST_OF_A_KIND:
            yield f"      and {len(lines) - _MOST_OF_A_KIND} more"


def _pin(file: str, tables: Sequence[TableSeen]) -> Iterator[str]:
    columns = {name: heading for table in tables for name, heading in table.columns.items()}
    system = {"system": tables[0].name} if tables[0].is_export else {}
    yield "  If this is wrong, correct these lines and paste them at the end of contract.toml:"
    text = pin_text(file, {**system, "decimal": tables[0].decimal, "columns": columns})
    yield from (f"    {line}" for line in text.split("\n"))
